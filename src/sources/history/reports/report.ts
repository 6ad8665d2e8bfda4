// What a log says of a statement in its own fields, with no SQL.

import { unique } from "../../../model/collections.ts";
import { steadyPath } from "../shapes/shape.ts";

/** The parts of a table's name, as the warehouse stores them. */
export type TablePath = readonly string[];
/** A table, or the location of files. */
export type TableOrFiles = TablePath | string;

export interface ReportedColumn {
  readonly table: TablePath;
  readonly name: string;
}

export interface ReportedWrite {
  readonly name: string;
  readonly sources: readonly ReportedColumn[];
}

export type Report =
  | AccessReport
  /** Whole rows go from some places to another: a load, an extract or a copy of tables. */
  | {
      readonly kind: "copy";
      readonly from: readonly TableOrFiles[];
      readonly to: TableOrFiles;
      readonly columns: readonly string[];
    }
  | { readonly kind: "rename" | "swap"; readonly from: TablePath; readonly to: TablePath }
  | { readonly kind: "create" | "drop"; readonly table: TablePath }
  /** The log admits that it does not say what ran. */
  | { readonly kind: "withheld-text" | "unnamed-export" };

/** Which columns a query read and wrote. It does not say how one is derived from another. */
export interface AccessReport {
  readonly kind: "access";
  readonly from: readonly TableOrFiles[];
  /** Null for a plain SELECT. */
  readonly to: TableOrFiles | null;
  readonly columns: readonly ReportedWrite[];
  /** Columns that it read, and that are no source of a written one. */
  readonly alsoRead: readonly ReportedColumn[];
  /** Set where `to` is a view that a query read through, and `from` its tables. Under `perhaps`, they may be another view's. */
  readonly throughView?: "surely" | "perhaps" | undefined;
}

/** USE, or a new search path. Names are in double quotes. */
export interface PathChange {
  readonly kind: "use";
  readonly database: string | null;
  readonly schemas: readonly string[] | null;
  /** SET LOCAL */
  readonly local: boolean;
}

/** The end of a connection, or the start of another under the same number. */
export interface Disconnection {
  readonly kind: "disconnect";
}

export const DISCONNECTED: readonly Disconnection[] = [{ kind: "disconnect" }];
export const WITHHELD_TEXT: readonly Report[] = [{ kind: "withheld-text" }];

/** Two queries are one step where their reports are equal, so each report is built in one place. */
export function access(
  from: readonly TableOrFiles[],
  to: TableOrFiles | null,
  columns: readonly ReportedWrite[],
  read: readonly ReportedColumn[],
): AccessReport {
  const sources = columns.flatMap((column) => column.sources);
  const places = unique([...from, ...sources.map(({ table }) => table)].map((place) => JSON.stringify(steady(place))));
  return {
    kind: "access",
    from: places.map((place) => JSON.parse(place)),
    to: to && steady(to),
    columns,
    alsoRead: without(read, sources),
  };
}

export function copy(from: readonly TableOrFiles[], to: TableOrFiles, columns: readonly string[] = []): Report {
  return { kind: "copy", from: from.map(steady), to: steady(to), columns };
}

/** The items that equal none of `others`. */
export function without<Item>(items: readonly Item[], others: readonly Item[]): Item[] {
  const excluded = new Set(others.map((other) => JSON.stringify(other)));
  return items.filter((item) => !excluded.has(JSON.stringify(item)));
}

/** `DB."my schema".T` */
export function tablePath(name: string): TablePath {
  const parts = name.match(/"(?:[^"]|"")*"|[^.]+/g) ?? [];
  return parts.map((part) => (part.startsWith('"') ? part.slice(1, -1).replaceAll('""', '"') : part));
}

function steady(place: TableOrFiles): TableOrFiles {
  return typeof place === "string" ? steadyPath(place) : place;
}
