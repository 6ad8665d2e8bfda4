// A statement's query as plain data, from which `probe` works out the rows that the statement should have given.

import { wordSet } from "./collections.ts";

export interface RowPlan {
  /** What each `table` of the query stands for: a dataset, or the plan that filled a scratch table. */
  readonly tables: readonly (string | RowPlan)[];
  readonly query: PlanNode;
}

export type PlanNode = (
  | { readonly table: number }
  /** UNION ALL. A plain UNION is a DISTINCT around it. */
  | { readonly arms: readonly PlanNode[] }
  | PlanSelect
) & {
  /** New names for its columns, by position: `t (a, b)`, `INSERT INTO t (a, b)`. */
  readonly names?: readonly string[] | undefined;
};

export interface PlanSelect {
  readonly from: readonly PlanRange[];
  readonly items: readonly PlanItem[];
  readonly where?: readonly Formula[] | undefined;
  /** Empty for `SELECT sum(a) FROM t`. */
  readonly groupBy?: readonly Formula[] | "all" | undefined;
  /** HAVING and QUALIFY. */
  readonly having?: readonly Formula[] | undefined;
  readonly distinct?: true | undefined;
  /** It keeps the first `most` rows of each value of `by`: DISTINCT ON, or LIMIT. */
  readonly first?: { readonly most: number; readonly by: readonly Formula[]; readonly order: readonly SortKey[] };
}

export interface PlanRange {
  readonly source: PlanNode;
  /** In lower case. */
  readonly alias: string;
  /** Absent for the first range, and after a comma. */
  readonly join?: "inner" | "left" | "right" | "full" | undefined;
  readonly on?: Formula | undefined;
  readonly using?: readonly string[] | undefined;
}

export type PlanItem =
  /** With no `value`, it is the column of that name, in the range `of`. Most items are, and plans are stored. */
  | { readonly name: string; readonly value?: Formula; readonly of?: string | undefined }
  /** `star` is the alias before `.*`, or empty. */
  | { readonly star: string; readonly except: readonly string[] };

/** `direction` has words such as DESC. */
export type SortKey = readonly [key: Formula, direction: readonly string[]];

/** An expression as a run of pieces: `cents / 100.0` is a column, "/" and "100.0". */
export type Formula = readonly FormulaPiece[];

export type FormulaPiece =
  /** A word, a sign or a number for which `isSafePiece` holds. */
  | string
  | ColumnPiece
  | { readonly text: string }
  | { readonly query: PlanNode }
  /** The end of a `row_number()`'s window, with the words that would start a further sort key. */
  | { readonly ties: "," | "ORDER BY" }
  /** What keeps the formula from being worked out, such as a function's name. It is the formula's only piece. */
  | { readonly unknown: string };

export interface ColumnPiece {
  readonly column: string;
  /** A range's alias. */
  readonly of?: string | undefined;
}

/** Aggregates that count a row again where it is repeated. */
export const ADDING = wordSet("SUM COUNT AVG TOTAL");
export const AGGREGATING = new Set([...ADDING, "MIN", "MAX", "BOOL_AND", "BOOL_OR"]);

/** Nothing here reads the clock, a file or another table, or changes anything. */
const SAFE =
  wordSet(`( ) , + - * / // % || = == <> != < <= > >= ~ !~ AND OR NOT IS NULL TRUE FALSE IN BETWEEN LIKE ILIKE
  ESCAPE EXISTS CASE WHEN THEN ELSE END DISTINCT FROM FOR AS FILTER WHERE OVER PARTITION ORDER BY ASC DESC NULLS FIRST LAST
  ROWS RANGE UNBOUNDED PRECEDING FOLLOWING CURRENT ROW INTERVAL AT TIME ZONE YEAR QUARTER MONTH WEEK DAY HOUR MINUTE SECOND
  CAST TEXT INTEGER BIGINT REAL DOUBLE PRECISION NUMERIC DECIMAL BOOLEAN DATE TIMESTAMP
  ABS ROUND FLOOR CEIL CEILING TRUNC SIGN MOD POWER SQRT GREATEST LEAST COALESCE NULLIF IF IIF
  LOWER UPPER TRIM LTRIM RTRIM LENGTH SUBSTR SUBSTRING LEFT RIGHT REPLACE CONCAT SPLIT_PART MD5
  DATE_TRUNC DATE_PART EXTRACT DATETIME STRFTIME JULIANDAY TO_CHAR TO_DATE ROW_NUMBER RANK DENSE_RANK LAG LEAD`);

export function isSafePiece(piece: string): boolean {
  return SAFE.has(piece) || AGGREGATING.has(piece) || /^(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?$/i.test(piece);
}

/** A scratch table's plan is written out at each use, so a chain of them could grow exponentially. */
const MAX_TABLES = 60;

/** The same plan over other tables. Undefined where one of them is. */
export function planOver(
  plan: RowPlan | undefined,
  tableOf: (dataset: string) => string | RowPlan | undefined,
): RowPlan | undefined {
  const tables = plan?.tables.map((table) => (typeof table === "string" ? tableOf(table) : planOver(table, tableOf)));
  if (!plan || !tables?.every((table) => table !== undefined)) return undefined;
  return countOf(tables) <= MAX_TABLES ? { tables, query: plan.query } : undefined;
}

function countOf(tables: RowPlan["tables"]): number {
  return tables.reduce((count, table) => count + 1 + (typeof table === "string" ? 0 : countOf(table.tables)), 0);
}
