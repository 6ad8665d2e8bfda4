// Where a part of the graph was cut from the rest. Each cut is a gap, so no answer that reaches one is complete.

import { unique } from "../../model/collections.ts";
import { type GraphEdge, STAR } from "../../model/edge.ts";
import type { Direction, GraphGap } from "../../model/gap.ts";
import type { GraphReader } from "../../model/graph-reader.ts";
import { counted } from "../text.ts";

/** No column has this name, so a touch with it affects only walks of the whole dataset. */
const ROWS_ONLY = "";

export function cutsAt(graph: GraphReader, dataset: string, part: ReadonlySet<string>): GraphGap[] {
  const edges = { upstream: graph.edgesAt(dataset, "upstream"), downstream: graph.edgesAt(dataset, "downstream") };
  // A walk can arrive here as `*`, which goes on along every edge.
  const hasStar =
    edges.upstream.some(({ to }) => to.column === STAR) || edges.downstream.some(({ from }) => from.column === STAR);
  return (["upstream", "downstream"] satisfies Direction[]).flatMap((hides): GraphGap[] => {
    const [near, far] = hides === "upstream" ? (["to", "from"] as const) : (["from", "to"] as const);
    const cut = edges[hides].filter((edge) => !part.has(edge[far].dataset));
    if (cut.length === 0) return [];
    const columnOf = (edge: GraphEdge): string | undefined =>
      hasStar || edge.opaque ? undefined : (edge[near].column ?? ROWS_ONLY);
    const others = counted(unique(cut.map((edge) => edge[far].dataset)).length, "dataset");
    return [
      {
        id: `cut:${hides}:${dataset}`,
        kind: "truncated",
        cause: { type: "left-off-page", dataset },
        severity: "info",
        message: `This page leaves out ${others} directly ${hides} of ${dataset}`,
        fix: "Run `lineage view` in the project for the whole graph.",
        datasets: [dataset],
        touches: unique(cut.map(columnOf)).map((column) => ({ dataset, column, hides })),
        projectWide: false,
        onlyInWalks: true,
      },
    ];
  });
}
