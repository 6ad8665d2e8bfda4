// What one input (a file version, a schema export, a lineage.yaml) contributes. Datasets go by key.

import type { GapCause } from "./causes/index.ts";
import { unique, uniqueValues } from "./collections.ts";
import {
  type ColumnList,
  type Constraint,
  type DatasetNotes,
  type DatasetRef,
  type Removal,
  type Steer,
  UNKNOWN_COLUMNS,
} from "./dataset.ts";
import type { EdgeFacts, Endpoint } from "./edge.ts";
import type { GapText, Touch } from "./gap.ts";
import { keyFor, roleOf } from "./keys.ts";
import type { Step } from "./step.ts";
import type { ScriptOrder, Timeline } from "./timeline.ts";
import type { UnreadText } from "./unread-text.ts";

/**
 * `sql` is a scanned file of code, `schema` a file given with --schema, `config` a file of declarations, `records` one of
 * receipts or recorded runs, `log` a logged query, and `imported` a part of a document such as dbt's manifest. A
 * `searched` file is not read, but only searched for names.
 */
export type InputKind = "sql" | "schema" | "config" | "records" | "log" | "imported" | "searched";

/** The kinds that a scan counts as its files. */
export function isFileKind(kind: InputKind): boolean {
  return kind === "sql" || kind === "schema";
}

/** The kinds whose steps someone stated, so that there is no SQL behind them. */
export function isDeclaring(kind: InputKind): boolean {
  return kind === "config" || kind === "records";
}

export interface InputEdge extends EdgeFacts {
  readonly from: Endpoint;
  readonly to: Endpoint;
}

export interface InputStep extends Omit<Step, "file" | "origin" | "runs"> {
  readonly edges: readonly InputEdge[];
}

export interface InputGap extends GapText {
  readonly cause: GapCause;
  /** Set where it is not in its input's own file. */
  readonly file?: string | undefined;
  readonly touches: readonly Touch<string>[];
  /**
   * Dotted names, in lower case, in SQL that was not read. Any of them may be a table, or a password, so in an
   * input's facts they are `obscured`.
   */
  readonly mentions?: readonly string[] | undefined;
  /** Schemas or databases, all of whose tables it touches. */
  readonly within?: readonly Touch<string>[] | undefined;
  /** What the statement writes, whose sources the gap may hide. */
  readonly writes?: readonly string[] | undefined;
  /** Datasets to list it under, besides those whose walks it affects. */
  readonly concerns?: readonly string[] | undefined;
  /** The SQL is a query, so it cannot write what it mentions. */
  readonly onlyReads?: true | undefined;
  /** Whether it could involve any table. By default, unread SQL that mentions none could. */
  readonly projectWide?: boolean | undefined;
  /** It is a gap only if it touches a known dataset, as `CALL p('orders')` does and `CALL p('fast')` does not. */
  readonly onlyIfTouching?: true | undefined;
}

/** The first of some gaps with one cause, touching what any of them does. */
export function joinedGaps(gaps: readonly InputGap[]): InputGap {
  const [first] = gaps as [InputGap];
  if (gaps.length === 1) return first;
  return {
    ...first,
    touches: uniqueValues(gaps.flatMap(({ touches }) => touches)),
    mentions: unique(gaps.flatMap(({ mentions = [] }) => mentions)),
    writes: unique(gaps.flatMap(({ writes = [] }) => writes)),
  };
}

/** A change to which tables exist, or to their columns. */
export type TableEvent = {
  readonly dataset: string;
  /** Its time in a script that includes others. */
  readonly at?: number | undefined;
} & (
  | {
      readonly kind: "create";
      readonly columns: ColumnList;
      readonly temporary: boolean;
      /** IF NOT EXISTS, which leaves an earlier table as it is. */
      readonly ifAbsent?: true | undefined;
      /** Columns, in lower case, that the engine fills. */
      readonly automatic?: readonly string[] | undefined;
      /** The warehouse had them at some time. SQL that defines the table wins. */
      readonly observed?: true | undefined;
    }
  | { readonly kind: "drop" }
  /** It has its parent's columns, and its parent shows its rows: INHERITS, PARTITION OF or ATTACH PARTITION. */
  | { readonly kind: "inherit"; readonly parent: string; readonly isPartition: boolean }
  /** To just after another column, or with null to the front. */
  | { readonly kind: "move"; readonly column: string; readonly after: string | null }
  | { readonly kind: "add" | "remove"; readonly column: string }
  | { readonly kind: "rename"; readonly column: string; readonly to: string }
);

/** What an input says of keys, sequences and schemas. These do not stay on a dataset as they are. */
const SCHEMA_FACTS = [
  /** A unique index, a unique constraint or a primary key, called `name`. */
  "unique",
  /** `DROP INDEX name` or `DROP CONSTRAINT name` */
  "dropped key",
  /** `ON CONFLICT (words)` or `ON CONFLICT ON CONSTRAINT name`. With neither, any key serves. */
  "upsert",
  /** `SEQUENCE name OWNED BY dataset.word` */
  "owned sequence",
  /** `nextval('dataset')`, in a statement that defines or fills the table `name`. */
  "draw",
  /** A publication of the schema `name`, or of all tables. */
  "published schema",
] as const;

export interface InputConstraint extends Omit<Constraint, "file" | "kind" | "runs"> {
  readonly kind: Constraint["kind"] | (typeof SCHEMA_FACTS)[number];
  readonly dataset: string;
  /** In lower case. */
  readonly name?: string | undefined;
  /** Set on an upsert in a routine's body. */
  readonly inRoutine?: true | undefined;
}

/** A logged statement that has one of these is kept, even where it reads and writes nothing. */
export const LOGGED_NEEDS: ReadonlySet<string> = new Set<InputConstraint["kind"]>([
  "command",
  "type",
  "draw",
  "owned sequence",
  "publication",
  "published schema",
]);

export function isConstraintKind(kind: InputConstraint["kind"]): kind is Constraint["kind"] {
  return !SCHEMA_FACTS.some((fact) => fact === kind);
}

export type InputRemoval = Omit<Removal, "file"> & { readonly dataset: string };

/** How an input uses a dataset. */
export interface DatasetUse extends DatasetRef {
  /** The columns at the ends of its edges. A file leaves them out where the table is defined in full. */
  readonly columns: readonly string[];
  /** Those of them that only a star reads. */
  readonly starred?: readonly string[] | undefined;
  /** The first line that reads it into something else. */
  readonly readAt?: number | undefined;
  /** Some step gives it rows. */
  readonly filled?: true | undefined;
  /** Columns that an INSERT by position is assumed to fill, since the table's own are unknown, and its line. */
  readonly assumed?: { readonly columns: string[]; readonly line: number } | undefined;
  /** The columns, in lower case, that its statements give a value or a default. A `*` stands for all. */
  readonly given?: readonly string[] | undefined;
  /** For a view, the datasets that it shows. */
  readonly bases?: readonly string[] | undefined;
  /** The first line that inserts, updates or deletes its rows. */
  readonly changedAt?: number | undefined;
  readonly steers?: Steer[] | undefined;
  /** A plain SELECT in a log reads it. */
  readonly selected?: true | undefined;
  /** A logged INSERT gives it constants. How often that ran says whether a person typed them. */
  readonly literalRows?: "one" | "several" | undefined;
  /** The input declares it a true origin. */
  readonly source?: true | undefined;
  readonly notes?: DatasetNotes | undefined;
}

/** A table that dbt knows by an identity of its own. Edges use its key, and linking settles its name. */
export interface Resource extends Readonly<DatasetRef> {
  /** The same in a scan and in a manifest: the project's name and dbt's unique id. */
  readonly id: string;
  /** The scanned project's. It tells two projects of one name apart. */
  readonly folder?: string | undefined;
  /** As much of its name in the warehouse as is known. Failing that, or where it fits two tables, `name` is shown. */
  readonly home?: DatasetRef | undefined;
  /** dbt makes it, and does not only read it. */
  readonly built: boolean;
  /** dbt itself gave the name. */
  readonly observed?: true | undefined;
}

/** It ends in the table's own name, as other keys do. */
export function resourceKey(identity: string, name: string): string {
  return keyFor("dbt", `${identity}.${name}`);
}

export function isResourceKey(key: string): boolean {
  return roleOf(key) === "dbt";
}

/** A step that writes, described so that it can be found in a file and in a log. */
export interface Writer extends Pick<Step, "reads" | "writes"> {
  readonly step: string;
  readonly signature: string;
  /** As in its step's facts. */
  readonly orderings?: readonly string[] | undefined;
  /** It is a dbt node's, which has no signature, since what runs is not what was read. */
  readonly builds?: true | undefined;
}

/** Rows going between a file and a table. */
export interface Transfer {
  readonly from: string;
  readonly to: string;
  readonly line: number;
}

/** A function, procedure or trigger, with a digest of its tokens. */
export interface DefinedRoutine {
  readonly name: string;
  readonly line: number;
  readonly digest: string;
}

/** Where a name is called, whether or not the call makes a step. It is in lower case, and may be the engine's own. */
export interface Calls {
  readonly name: string;
  readonly lines: readonly number[];
}

/** Another script that a script runs. */
export interface Include {
  /** As it was written. */
  readonly path: string;
  readonly line: number;
  /** Its time in the runner's timeline, if it runs exactly once. */
  readonly at?: number | undefined;
}

/** All that linking needs of an input, so that an unchanged one's steps never have to be loaded. */
export interface InputFacts {
  readonly datasets: readonly DatasetUse[];
  readonly events: readonly TableEvent[];
  readonly gaps: readonly InputGap[];
  readonly transfers: readonly Transfer[];
  readonly writers: readonly Writer[];
  /** Linking makes one gap of those on a table, unless a step explains it. */
  readonly suspectedScripts?: readonly InputGap[] | undefined;
  readonly constraints?: readonly InputConstraint[] | undefined;
  readonly removals?: readonly InputRemoval[] | undefined;
  /** Faults with the cause `refused`, which only `diff` looks at. */
  readonly refusals?: readonly InputGap[] | undefined;
  /** The names of the scratch tables that it makes, which are no datasets. */
  readonly scratch?: readonly string[] | undefined;
  readonly routines?: readonly DefinedRoutine[] | undefined;
  readonly calls?: readonly Calls[] | undefined;
  /** Names that one statement reads and writes, which are two tables although one ends in the other. */
  readonly apart: readonly (readonly [string, string])[];
  readonly resources?: readonly Resource[] | undefined;
  /** Set by `diff`, for a table that this version lacks: the file that creates it in the other. */
  readonly absentFrom?: string | undefined;
  /** Text that its source could not account for. Each known dataset that it names has a gap. */
  readonly unread?: UnreadText | undefined;
  readonly includes?: readonly Include[] | undefined;
  readonly timeline?: Timeline | undefined;
  readonly order?: ScriptOrder | undefined;
}

export const NO_FACTS: InputFacts = { datasets: [], events: [], gaps: [], transfers: [], writers: [], apart: [] };

export function joinedFacts(all: readonly InputFacts[]): InputFacts {
  return {
    datasets: all.flatMap(({ datasets }) => datasets),
    events: all.flatMap(({ events }) => events),
    gaps: all.flatMap(({ gaps }) => gaps),
    transfers: all.flatMap(({ transfers }) => transfers),
    writers: all.flatMap(({ writers }) => writers),
    constraints: all.flatMap(({ constraints = [] }) => constraints),
    refusals: all.flatMap(({ refusals = [] }) => refusals),
    removals: all.flatMap(({ removals = [] }) => removals),
    calls: all.flatMap(({ calls = [] }) => calls),
    apart: all.flatMap(({ apart }) => apart),
    resources: all.flatMap(({ resources = [] }) => resources),
  };
}

/** A table's columns after an event. */
export function applyEvent(columns: ColumnList, event: TableEvent): ColumnList {
  if (event.kind === "create") return event.columns;
  if (event.kind === "drop") return UNKNOWN_COLUMNS;
  if (event.kind === "inherit") return columns;
  const isSubject = (name: string): boolean => name.toLowerCase() === event.column.toLowerCase();
  if (event.kind === "remove") return columns.filter((name) => !isSubject(name));
  if (event.kind === "rename") return columns.map((name) => (isSubject(name) ? event.to : name));
  if (event.kind === "move") {
    const others = columns.filter((name) => !isSubject(name));
    const at = others.findIndex((name) => name.toLowerCase() === event.after?.toLowerCase()) + 1;
    if (at === 0 && event.after !== null) return columns;
    return [...others.slice(0, at), ...columns.filter(isSubject), ...others.slice(at)];
  }
  return columns.some(isSubject) ? columns : [...columns, event.column];
}
