import type { DataLocation, Rule } from "./data.ts";
import { STAR } from "./edge.ts";
import { roleOf } from "./keys.ts";
import type { ReceiptSummary } from "./records.ts";
import type { Activity, Usage } from "./runs.ts";
import type { DatasetOrder } from "./timeline.ts";

/** How a table, view, file or query is named inside one input, before partial names are joined to fuller ones. */
export interface DatasetRef {
  /** The name as shown: unquoted, and folded as its dialect folds it. */
  readonly name: string;
  /** Equal for two spellings of one name, across dialects too. */
  readonly key: string;
  /** `table`, `view`, `file`, `query` or `routine` from SQL; any word from `lineage.yaml`. */
  kind: string;
}

export interface ColumnNotes {
  readonly tags?: readonly string[] | undefined;
  readonly description?: string | undefined;
}

/** Something that names a table, and moves no data. */
export interface Constraint {
  readonly kind:
    | "index"
    | "foreign key"
    | "policy"
    | "trigger"
    /** `%TYPE`, `%ROWTYPE` or `RETURNS SETOF t` */
    | "type"
    /** A check or a key in the table's own definition. */
    | "table constraint"
    | "partition key"
    | "child table"
    /** LOCK, DESCRIBE and the like, in a log or a routine. */
    | "command"
    /** `nextval` on a sequence that it owns, other than to fill the table itself. */
    | "use of its sequence"
    /** It is replicated or shared, by itself or with its schema. */
    | "publication"
    /** COMMENT, GRANT, ANALYZE, ALTER COLUMN and the like. */
    | "statement"
    /** These five are dbt's. */
    | "setting"
    /** A branch of a template that another run may take, and that could not be read as SQL. */
    | "template branch"
    | "unique key"
    | "contract"
    | "test"
    /** Only an input has these two: what a foreign key with no list refers to, and a statement that drops constraints. */
    | "primary key"
    | "release";
  /** The names in it, in lower case. Those of the table's columns are among them. */
  readonly words: readonly string[];
  /** It does not spell them, so it outlives a new name. */
  readonly isImplicit?: true | undefined;
  /** Set for a logged statement, which needs the table only as long as it runs. */
  readonly runs?: Pick<Activity, "last"> | undefined;
  readonly file: string;
  readonly line: number;
}

/** A column, or with null a dataset's rows, decides which rows `dataset` has, although no edge says so. */
export interface Steer {
  readonly column: string | null;
  readonly dataset: string;
}

/** A statement that drops or renames a table or a column, which no later migration brings back. */
export interface Removal {
  readonly column: string | null;
  /** The new name. */
  readonly to?: string | undefined;
  readonly file: string;
  readonly line: number;
}

/** What an input says of a dataset, besides its lineage. */
export interface DatasetNotes extends ColumnNotes {
  readonly owner?: string | undefined;
  /** Documentation, which may leave columns out. */
  readonly columns?: readonly (readonly [name: string, notes: ColumnNotes])[] | undefined;
}

/** What ties a dataset to the data itself. */
export interface DataFacts {
  /** A file needs none where its name is its path. */
  data?: DataLocation | undefined;
  rules?: readonly Rule[] | undefined;
  receipt?: ReceiptSummary | undefined;
  /** Its name in the receipts and recorded runs. */
  recordedAs?: string | undefined;
}

/** A node of the stored graph. */
export interface Dataset extends Readonly<DataFacts> {
  readonly name: string;
  readonly kind: string;
  /** The folder or file that its name starts with, to tell it from another's table: `bakery` in `bakery/checks`. */
  readonly scope?: string | undefined;
  /** The known columns in order, then any others that steps name. */
  readonly columns: readonly string[];
  /** True where `columns` is the whole list, so that any other name is a mistake. */
  readonly columnsKnown: boolean;
  /** Declared as a true origin under `sources`, or known to be one by its receipt. */
  readonly source?: true | undefined;
  readonly owner?: string | undefined;
  readonly description?: string | undefined;
  readonly tags?: readonly string[] | undefined;
  readonly usage?: Usage | undefined;
  readonly constraints?: readonly Constraint[] | undefined;
  readonly removals?: readonly Removal[] | undefined;
  readonly steers?: readonly Steer[] | undefined;
  /** The tables that hold its rows. */
  readonly partitions?: readonly string[] | undefined;
  readonly columnNotes?: Readonly<Record<string, ColumnNotes>> | undefined;
  /** Only for walks. Exports leave it out. */
  readonly order?: DatasetOrder | undefined;
}

/** Its name in SQL. */
export function sqlNameOf({ name, scope }: Pick<Dataset, "name" | "scope">): string {
  return scope === undefined ? name : name.slice(scope.length + 1);
}

/** A table's columns in order. A `*` among them stands for any number of unknown ones. */
export type ColumnList = readonly string[];

export const UNKNOWN_COLUMNS: ColumnList = [STAR];

export function isComplete(columns: ColumnList): boolean {
  return columns.length > 0 && !columns.includes(STAR);
}

/** Tables, views and hand-declared datasets have dotted names, which can be partial. Files and routines do not join. */
export function hasDottedName({ key }: Pick<DatasetRef, "key">): boolean {
  const role = roleOf(key);
  return role === undefined || role === "dbt" || role === "file";
}

const SYSTEM_TABLE =
  /(?:^|\.)(?:information_schema|pg_catalog|sys|account_usage|performance_schema)\.|^(?:system\.|pg_|svv_|stl_|sqlite_)|\.__tables__$/i;

/** Oracle's data dictionary. A table such as `all_orders` or `user_events` is the user's. */
const DICTIONARY_VIEW =
  /^(?:g?v\$|dba_|(?:all|user)_(?:tab|cons|ind|part|mview|scheduler)_|(?:all|user)_(?:tables|views|indexes|constraints|objects|source|sequences|synonyms|triggers|procedures|dependencies|arguments|errors|mviews)$)/i;

/** The engine fills these itself. */
export function isSystemTable(name: string): boolean {
  return SYSTEM_TABLE.test(name) || DICTIONARY_VIEW.test(name);
}

/** The first spelling of each name. */
export function distinct(columns: Iterable<string>): string[] {
  const byKey = new Map<string, string>();
  for (const name of columns) if (!byKey.has(name.toLowerCase())) byKey.set(name.toLowerCase(), name);
  return [...byKey.values()];
}

/** The column as the dataset spells it. */
export function spelling(columns: readonly string[], column: string): string | undefined {
  if (columns.includes(column)) return column;
  const key = column.toLowerCase();
  return columns.find((name) => name.toLowerCase() === key);
}
