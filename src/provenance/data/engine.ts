// All that differs between the programs that hold data. Each is opened read-only.

import { InputError } from "../../model/errors.ts";

/** Every value is read as text, so that it looks the same from each engine. */
export type Cell = string | null;

export interface DataRelation {
  /** As people write it: `orders`, or `sales.orders`. */
  readonly name: string;
  /** What follows FROM. */
  readonly sql: string;
  /** The columns in which a point could mark thousands as well as decimals. */
  readonly unclear?: readonly string[] | undefined;
  /** What follows FROM where the order of the rows does not matter, if that differs. */
  readonly unordered?: string | undefined;
  /** The engine works out its rows at each read, so it cannot be out of date. */
  readonly isView?: boolean | undefined;
  /** Every column is text, as in a CSV file. */
  readonly isText?: boolean | undefined;
}

export interface Engine {
  /** A database's tables and views. A plain file has one, with no name. */
  relations(): Promise<DataRelation[]>;
  columnsOf(relation: DataRelation): Promise<string[]>;
  /** The rows, a batch at a time. */
  query(sql: string): AsyncIterable<readonly (readonly Cell[])[]>;
  /** SQL for a column's value as text. */
  cell(column: string): string;
  /** SQL for whether some text matches a regular expression. */
  matches(text: string, pattern: string): string;
  /** SQL for whether a column's value is stored as a number, where that is quicker to ask than `matches`. */
  isNumber?(column: string): string;
  /** The type to cast a time to, where that is not TIMESTAMP. */
  readonly timeType?: string;
  /** The same connection in the server's own time zone, in which its tables were probably built. Otherwise times are in UTC. */
  readonly inOwnZone?: Engine | undefined;
  close(): Promise<void>;
}

/** Nothing is wrong with the data: we have not been told where it is, or there are no rows in it to read. */
export class NoData extends InputError {}

export const BATCH_ROWS = 10_000;

/** All three engines quote as the standard does, and none takes a backslash for an escape. */
export function identifier(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

export function literal(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}

export async function allRows(engine: Pick<Engine, "query">, sql: string): Promise<(readonly Cell[])[]> {
  const batches = [];
  for await (const batch of engine.query(sql)) batches.push(batch);
  return batches.flat();
}

/** From rows of a schema, a table and its type. Those of `defaultSchema` go by their own names. */
export function relationsFrom(rows: readonly (readonly Cell[])[], defaultSchema?: string): DataRelation[] {
  return (rows as [string, string, string][]).map(([schema, table, type]) => ({
    isView: type === "VIEW",
    name: schema === defaultSchema ? table : `${schema}.${table}`,
    sql: `${identifier(schema)}.${identifier(table)}`,
  }));
}

export function asCells(row: readonly unknown[]): Cell[] {
  return row.map((value) => (value === null ? null : String(value)));
}
