import { type ColumnList, type DatasetRef, isComplete } from "../../model/dataset.ts";
import type { InputGap } from "../../model/input.ts";
import type { TracedOrigin } from "./trace.ts";

/** A column of a dataset, or with null its rows. There is one object for each, so that marks can replace sets. */
export class Origin {
  readonly table: Table;
  readonly column: string | null;
  /** Some SQL names it beyond doubt, so the table has it. */
  proven = false;
  /** The last statement that gave it an edge. */
  usedIn: object | null = null;
  /** What the running trace has found for it. */
  traces: TracedOrigin[] | null = null;
  /** Set where it stands for a value that could not be worked out. Whatever the value reaches is touched by this gap. */
  gap: InputGap | null = null;
  /** The gap touches only a column whose value has no other source. */
  countsOnlyAlone = false;

  constructor(table: Table, column: string | null) {
    this.table = table;
    this.column = column;
  }
}

/** A table's known columns, ready for lookup. */
export interface KnownColumns {
  readonly names: ColumnList;
  readonly keys: readonly string[];
  /** It may have other columns too. */
  readonly open: boolean;
}

export function knownColumns(names: ColumnList): KnownColumns {
  return { names, keys: names.map((name) => name.toLowerCase()), open: !isComplete(names) };
}

/** A dataset, as one script sees it. */
export class Table implements DatasetRef {
  readonly name: string;
  readonly key: string;
  kind: string;
  /** Null until the catalog has been asked, or the script defines the table. */
  known: KnownColumns | null = null;
  /** Other scripts may have given it columns since this one defined it. */
  isShared = false;
  /** The script has created it, and has not dropped it since. */
  created = false;
  /** Its schema is the first on a search path, and may be a later one. */
  guessed = false;
  /** Columns, in lower case, that the engine fills, and that an INSERT with no list passes over. */
  automatic: readonly string[] | null = null;
  /** Its partitions, and the tables that inherit from it. */
  readonly heirs: Table[] = [];
  readonly rows: Origin = new Origin(this, null);
  private readonly origins = new Map<string, Origin>();

  constructor(name: string, key: string, kind: string) {
    this.name = name;
    this.key = key;
    this.kind = kind;
  }

  /** `key` tells columns apart. The first spelling seen is the one shown. */
  origin(name: string, key: string): Origin {
    let origin = this.origins.get(key);
    if (!origin) {
      origin = new Origin(this, name);
      this.origins.set(key, origin);
    }
    return origin;
  }

  proves(key: string): boolean {
    return this.origins.get(key)?.proven ?? false;
  }
}

/** Stand-ins that exist only inside a routine. No SQL name can start with a parenthesis. */
export const PARAMETERS = "(parameters)";
export const RESULT = "(result)";
export const TRIGGER_ROW = "(row)";

/** Where the values come from that could not be worked out. No statement reads it, and no edge starts there. */
export const UNKNOWN = "(unknown)";

export function isStandIn(name: string | null): boolean {
  return name === PARAMETERS || name === RESULT || name === TRIGGER_ROW;
}

/** The kind of a table that a replay has found to be scratch. */
export const SCRATCH = "scratch";

/** T-SQL's `#temp` and `@variable` tables. `##global` ones are shared between sessions. */
export function isSessionTable({ name, kind }: DatasetRef): boolean {
  return kind === SCRATCH || (kind !== "file" && /^(?:#(?!#)|@)/.test(name));
}

/** What a routine shares with its caller. */
export function isCallers(dataset: DatasetRef | undefined): boolean {
  return dataset !== undefined && (isStandIn(dataset.name) || isSessionTable(dataset));
}
