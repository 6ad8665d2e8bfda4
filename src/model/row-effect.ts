// What a statement does to rows on their way from its sources to its target.

import type { Endpoint } from "./edge.ts";
import type { RowPlan } from "./row-plan.ts";

export interface RowFacts {
  /** The datasets whose rows its result is made of, as opposed to those that only its subqueries look at. */
  readonly rowSources: readonly string[];
  /** Through all its CTEs and scratch tables. With none, each row of its source gives one row. */
  readonly rowEffects: readonly RowEffect[];
  /** Absent where the statement does more than a plan can hold. */
  readonly plan?: RowPlan | undefined;
  /** Source columns that any of its conditions equates, also through a function or a subquery: `lower(a) = b`, `a IN (SELECT b …)`. */
  readonly matches?: readonly Match[] | undefined;
}

/** Each side has the source columns that its value is made from. */
export type Match = readonly [readonly Endpoint[], readonly Endpoint[]];

/** The source columns that a grouping or a de-duplication goes by. Under a UNION, those of every arm. */
export interface RowKey {
  readonly columns: readonly Endpoint[];
  /** Some part is more than a copy of a column: `GROUP BY lower(email)`. */
  readonly computed?: true | undefined;
}

export type RowEffect = {
  /** The datasets whose rows it acts on. For a join, those on its left. */
  readonly over: readonly string[];
} & (
  | { readonly type: PlainEffect }
  /** `GROUP BY a`, or with no columns `SELECT sum(a) FROM t`. */
  | { readonly type: "group"; readonly key: RowKey }
  /** `DISTINCT ON (a)` or `row_number() OVER (PARTITION BY a …) = 1`. With `rank()`, it `keepsTies`. */
  | { readonly type: "deduplicate"; readonly key: RowKey; readonly keepsTies?: true | undefined }
  | {
      readonly type: "join";
      /** `semi` is an anti join too. `cross` has no condition. */
      readonly side: "inner" | "left" | "right" | "full" | "semi" | "cross";
      /** The datasets on its right. */
      readonly joined: readonly string[];
      /** Source columns that it holds equal: `ON o.customer_id = c.id`. A pair is in no set order. */
      readonly equal: readonly (readonly [Endpoint, Endpoint])[];
    }
);

export type PlainEffect =
  /** WHERE, HAVING or QUALIFY, beyond what joins or de-duplicates. */
  | "filter"
  /** Beside `filter`, where that tests a ranking for more than its first row: `rn <= 3`. */
  | "rank"
  /** LIMIT, OFFSET, TOP, FETCH or a sample. */
  | "limit"
  | "distinct"
  | "union all"
  | "union"
  | "intersect"
  | "except"
  /** One row may become several, or none: UNNEST, UNPIVOT, ROLLUP, a recursive CTE. */
  | "expand"
  /** A row whose key the target already has is left out, or replaces the old one: `ON CONFLICT`, `INSERT IGNORE`. */
  | "upsert"
  /** The rows pass through something that was not seen into, such as a routine or a placeholder. */
  | "unknown";

/** The same effect over other datasets. `datasetsOf` and `columnsOf` say what each now stands for. */
export function restated(
  effect: RowEffect,
  datasetsOf: (dataset: string) => readonly string[],
  columnsOf: (end: Endpoint) => RowKey = ({ dataset, column }) => ({
    columns: datasetsOf(dataset).map((name) => ({ dataset: name, column })),
  }),
): RowEffect {
  const all = (datasets: readonly string[]): string[] => [...new Set(datasets.flatMap(datasetsOf))];
  const over = all(effect.over);
  if (effect.type === "join") {
    const equal = effect.equal.flatMap(([left, right]) => equalPairs(columnsOf(left), columnsOf(right)));
    return { ...effect, over, joined: all(effect.joined), equal };
  }
  if (!("key" in effect)) return { ...effect, over };
  const parts = effect.key.columns.map(columnsOf);
  const computed = effect.key.computed || parts.some((part) => part.computed) || undefined;
  return { ...effect, over, key: { columns: parts.flatMap(({ columns }) => columns), computed } };
}

/** The same matches, where `columnsOf` says what each column now stands for. */
export function restatedMatches(
  { matches }: RowFacts,
  columnsOf: (end: Endpoint) => readonly Endpoint[],
): Match[] | undefined {
  return matches?.map(([left, right]) => [left.flatMap(columnsOf), right.flatMap(columnsOf)]);
}

/** The source columns that `left = right` holds equal. */
export function equalPairs(left: RowKey, right: RowKey): [Endpoint, Endpoint][] {
  if (left.computed || right.computed) return [];
  return left.columns.flatMap((one) => right.columns.map((other): [Endpoint, Endpoint] => [one, other]));
}
