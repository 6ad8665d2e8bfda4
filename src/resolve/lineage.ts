// What the resolver is given, and what it gives back.

import type { ColumnList, DatasetRef } from "../model/dataset.ts";
import type { EdgeFacts, Endpoint } from "../model/edge.ts";
import type { GapText, Touch } from "../model/gap.ts";
import type { Dialect } from "../sql/dialects.ts";
import type { Parameter } from "../sql/statements.ts";

export interface Edge extends EdgeFacts {
  readonly from: Endpoint;
  /** The dataset is null for a bare SELECT. */
  readonly to: { readonly dataset: string | null; readonly column: string | null };
}

export interface Gap extends GapText {
  readonly touches: readonly Touch<string>[];
  /** Dotted names, in lower case, in SQL that was not read. Any of them may be a table. */
  readonly mentions?: readonly string[] | undefined;
}

/** A change to which tables exist, or to their columns. */
export type TableEvent = { readonly dataset: string } & (
  | { readonly kind: "create"; readonly columns: ColumnList; readonly temporary: boolean }
  | { readonly kind: "drop" }
  | { readonly kind: "add" | "remove"; readonly column: string }
  | { readonly kind: "rename"; readonly column: string; readonly to: string }
);

/** One statement. Datasets go by name, which is unique within a script. */
export interface ResolvedStatement {
  readonly line: number;
  /** `insert`, `create view`, `select` and so on. Empty for a statement that moves no data. */
  readonly action: string;
  readonly reads: readonly string[];
  readonly writes: readonly string[];
  /** The written datasets that gain rows, as opposed to being defined, emptied or corrected. */
  readonly fills: readonly string[];
  readonly edges: readonly Edge[];
  readonly gaps: readonly Gap[];
  readonly events: readonly TableEvent[];
  /** The columns of the rows that it gives back, if it gives any. */
  readonly results: ColumnList | null;
  /** The routine whose body it is in. */
  readonly routine: string | null;
  readonly inLoop: boolean;
}

export interface ResolvedScript {
  readonly statements: readonly ResolvedStatement[];
  readonly datasets: ReadonlyMap<string, DatasetRef>;
  readonly routines: readonly RoutineSummary[];
  /** Other scripts that it runs, as their paths were written. */
  readonly includes: readonly { readonly path: string; readonly line: number }[];
}

/** What a call needs to know of a routine: the edges that start or end at something the caller supplies. */
export interface RoutineSummary {
  readonly name: DatasetRef;
  readonly parameters: readonly Parameter[];
  readonly resultColumns: ColumnList;
  readonly edges: readonly Edge[];
  readonly datasets: readonly DatasetRef[];
}

/** What is known from outside the script. */
export interface Catalog {
  columns(table: DatasetRef): ColumnList | undefined;
  /** True where something creates a table of just this name. */
  exists(table: DatasetRef): boolean;
  routine(key: string): RoutineSummary | undefined;
}

/** Tables that another parser found in a statement, each as the parts of its name. */
export interface TableLists {
  readonly reads: readonly (readonly string[])[];
  readonly writes: readonly (readonly string[])[];
}

export interface ResolveOptions {
  readonly dialect: Dialect;
  readonly catalog: Catalog;
  /** Set to complete names from USE, the search path and these defaults, and to join date shards. */
  readonly defaults?: { readonly database?: string | undefined; readonly schema?: string | undefined } | undefined;
  /** Values for placeholders in names. */
  readonly vars?: Readonly<Record<string, unknown>> | undefined;
  /** The table that the script's last bare SELECT fills. */
  readonly target?: string | undefined;
  readonly secondReader?: ((sql: string, dialect: Dialect) => TableLists | null) | undefined;
  /** Asks the second reader about every statement, not only those that the first could not read. */
  readonly crossCheck?: boolean | undefined;
}
