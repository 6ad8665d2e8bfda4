/** OpenLineage's kinds, plus `reference` and `table`. docs/graph.md explains each. */
export type EdgeKind = ValueKind | SteeringKind | RowKind | "reference" | "table";

/** The target column's value comes from the source. */
export type ValueKind = "identity" | "transformation" | "aggregation";
/** The source steers the target column's value. */
export type SteeringKind = "conditional" | "window";
/** The source decides which rows the target has, or their order. */
export type RowKind = "filter" | "join" | "group_by" | "sort";

export type Mask = "hash" | "summary";

/** The column name that stands for all of a dataset's unknown columns. */
export const STAR = "*";

/** What is known about an edge apart from its two ends. */
export interface EdgeFacts {
  readonly kind: EdgeKind;
  /** False where the source is one of several candidates. */
  readonly certain: boolean;
  /** The target column's name is the SELECT's, because the target's own columns are unknown. */
  readonly assumed?: true | undefined;
  /** The field inside a struct or JSON source column, such as `address.city`. */
  readonly path?: string | undefined;
  /** Columns, in lower case, that a star edge leaves out. */
  readonly except?: readonly string[] | undefined;
  /** The SQL does not name the source column: a star brought it. */
  readonly starred?: true | undefined;
  /** Every route of the value goes through a hash, or through a count, sum or the like. */
  readonly masked?: Mask | undefined;
  /** A `table` edge behind which any column may flow: a hand-written step, or SQL read only in part. */
  readonly opaque?: true | undefined;
  readonly expression?: string | undefined;
  readonly line?: number | undefined;
}

export interface Endpoint {
  readonly dataset: string;
  /** Null stands for the dataset's rows. */
  readonly column: string | null;
}

/** An edge of the stored graph. */
export interface GraphEdge extends EdgeFacts {
  readonly from: Endpoint;
  readonly to: Endpoint;
  readonly step: string;
  readonly file: string;
  /** The warehouse's id for a logged step's first run. */
  readonly query?: string | undefined;
}

/** Weakest first: of two hops, the stronger kind describes both. */
export const EDGE_KINDS: readonly EdgeKind[] = [
  "identity",
  "transformation",
  "aggregation",
  "conditional",
  "window",
  "filter",
  "join",
  "group_by",
  "sort",
  "table",
  "reference",
];

function strength(kind: EdgeKind): number {
  return EDGE_KINDS.indexOf(isRowKind(kind) ? "filter" : kind === "window" ? "conditional" : kind);
}

export function isValueKind(kind: EdgeKind): kind is ValueKind {
  return kind === "identity" || kind === "transformation" || kind === "aggregation";
}

/** The kind of two hops taken together; `later` is the one nearer the target, and wins a tie. */
export function combineKinds(later: EdgeKind, earlier: EdgeKind): EdgeKind {
  if (earlier === "identity" || earlier === later) return later;
  if (later === "identity") return earlier;
  return strength(earlier) > strength(later) ? earlier : later;
}

export function isRowKind(kind: EdgeKind): kind is RowKind {
  return kind === "filter" || kind === "join" || kind === "group_by" || kind === "sort";
}
