import { STAR } from "../../model/edge.ts";
import type { Direction, GraphGap } from "../../model/gap.ts";
import type { Evidence, GraphReader } from "../../model/graph-reader.ts";

/** What an answer rests on, and what could make it wrong. */
export interface Grounds {
  readonly evidence: Evidence;
  /** No gap touches it. */
  readonly complete: boolean;
  readonly gaps: readonly GraphGap[];
  /** Gaps that could involve any table. */
  readonly caveats: readonly GraphGap[];
}

export function groundsOf(graph: GraphReader, met: Iterable<GraphGap & { readonly at?: unknown }>): Grounds {
  const gaps = new Map([...met].map(({ at: _, ...gap }) => [gap.id, gap]));
  const caveats = graph.projectWideGaps().filter(({ id }) => !gaps.has(id));
  return { evidence: graph.evidence(), complete: gaps.size === 0, gaps: [...gaps.values()], caveats };
}

/** Whether a gap could hide what lies one way from a dataset, or from one of its columns. */
export function hides({ touches }: GraphGap, dataset: string, direction: Direction, column?: string): boolean {
  const fits = (touched: string | undefined): boolean =>
    touched === undefined ||
    (column !== undefined && (touched === STAR || touched.toLowerCase() === column.toLowerCase()));
  return touches.some(
    (touch) => touch.dataset === dataset && (touch.hides ?? direction) === direction && fits(touch.column),
  );
}
