/** OpenLineage's kinds, plus `reference` and `table`. docs/graph.md explains each. */
export type EdgeKind = ValueKind | SteeringKind | RowKind | "reference" | "table" | Implied;

/** The target column's value comes from the source. */
export type ValueKind = "identity" | "transformation" | "aggregation";
/** The source steers the target column's value. */
export type SteeringKind = "conditional" | "window";
/** The source decides which rows the target has, or their order. */
export type RowKind = "filter" | "join" | "group_by" | "sort";

/**
 * The source decides the target's rows, although no clause says so: a column under DISTINCT, or in an IF around the
 * statement. Only the resolver has edges of this kind. The graph keeps them as a dataset's `steers`.
 */
export type Implied = "implied";

export type Mask = "hash" | "summary";

/** The column name that stands for all of a dataset's unknown columns. */
export const STAR = "*";

/** A value that is its source times a constant: `round(cents / 100.0, 2)`. */
export interface Scaling {
  readonly factor: number;
  /** How far the rounding that the SQL states may move one value. */
  readonly slack: number;
  /** How much further, where the engine divides whole numbers as whole numbers. */
  readonly truncation: number;
  /** The values are added up on the way: `sum(cents) / 100.0`. */
  readonly summed?: true | undefined;
}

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
  /** A `conditional` edge whose source can be read back from the target: `CASE WHEN dx = 'HIV' THEN 'yes' END`. */
  readonly recodes?: true | undefined;
  /** Every route of the value only scales, rounds or sums it. An `identity` edge needs none. */
  readonly scaling?: Scaling | undefined;
  /** A `table` edge behind which any column may flow: a hand-written step, or SQL read only in part. */
  readonly opaque?: true | undefined;
  readonly expression?: string | undefined;
  /** Of the whole expression's tokens, without qualifiers. Code compares this, and never the text. */
  readonly digest?: number | undefined;
  readonly line?: number | undefined;
}

/** Where an edge is built field by field, `satisfies Every<…>` makes a forgotten one a compile error. */
export type Every<Fields> = { readonly [Field in keyof Required<Fields>]: Fields[Field] };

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
  if (later === "implied" || earlier === "implied") return "implied";
  return strength(earlier) > strength(later) ? earlier : later;
}

export function isRowKind(kind: EdgeKind): kind is RowKind {
  return kind === "filter" || kind === "join" || kind === "group_by" || kind === "sort";
}
