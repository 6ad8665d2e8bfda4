import { STAR } from "../../model/edge.ts";
import type { Direction, GraphGap, Touch } from "../../model/gap.ts";
import type { Evidence, GraphReader } from "../../model/graph-reader.ts";

/** What an answer rests on, and what could make it wrong. */
export interface Grounds {
  readonly evidence: Evidence;
  /** No gap touches it. */
  readonly complete: boolean;
  readonly gaps: readonly GraphGap[];
  /** Gaps in code that names no table, and so could involve any. */
  readonly caveats: readonly GraphGap[];
}

const NOTHING_READ: GraphGap = {
  id: "nothing-read",
  kind: "unparsed",
  cause: { type: "nothing-read" },
  severity: "error",
  message: "No SQL, log or step has been read",
  fix: "Run `lineage scan PATH` where the SQL is, or `lineage import` a log.",
  datasets: [],
  touches: [],
  projectWide: true,
};

export function groundsOf(graph: GraphReader, met: Iterable<GraphGap & { readonly at?: unknown }>): Grounds {
  const evidence = graph.evidence();
  const own = [...[...met].map(({ at: _, ...gap }) => gap), ...(isNothingRead(graph, evidence) ? [NOTHING_READ] : [])];
  const { gaps, caveats } = withProjectWide(
    graph,
    [...new Map(own.map((gap) => [gap.id, gap])).values()],
    (gap) => gap,
  );
  return { evidence, complete: gaps.length === 0, gaps, caveats };
}

/**
 * The one rule for gaps that could involve any table. A file that could not even be searched counts against every
 * answer until it is accepted, since `grep` may know more. Code that was searched and names no table, as `EXEC(@sql)`,
 * gets its names from outside the project, and is a caveat.
 */
export function withProjectWide<Gap extends GraphGap>(
  graph: GraphReader,
  met: readonly Gap[],
  asMet: (gap: GraphGap) => Gap,
): { gaps: Gap[]; caveats: GraphGap[] } {
  const others = graph.projectWideGaps().filter(({ id }) => !met.some((gap) => gap.id === id));
  const isUnseen = ({ cause, accepted }: GraphGap): boolean =>
    (cause.type === "unreadable-file" || cause.type === "unreadable-dbt-file") && accepted === undefined;
  return { gaps: [...met, ...others.filter(isUnseen).map(asMet)], caveats: others.filter((gap) => !isUnseen(gap)) };
}

export function isNothingRead(graph: GraphReader, { files, logs }: Evidence): boolean {
  return files + logs.length === 0 && graph.pairs().length === 0;
}

/** True where a gap is known not to concern a column of the dataset that it touches. */
export function spares({ except }: Touch<string>, column: string | undefined): boolean {
  return column !== undefined && (except?.includes(column.toLowerCase()) ?? false);
}

/** Whether a gap could hide what lies one way from a dataset, or from one of its columns. */
export function hides({ touches }: GraphGap, dataset: string, direction: Direction, column?: string): boolean {
  const fits = (touched: string | undefined): boolean =>
    touched === undefined ||
    (column !== undefined && (touched === STAR || touched.toLowerCase() === column.toLowerCase()));
  return touches.some(
    (touch) =>
      touch.dataset === dataset &&
      (touch.hides ?? direction) === direction &&
      fits(touch.column) &&
      !spares(touch, column),
  );
}
