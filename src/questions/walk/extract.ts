// The whole graph, or the part around one name, as plain data.

import { unique } from "../../model/collections.ts";
import type { Dataset } from "../../model/dataset.ts";
import type { Endpoint, GraphEdge } from "../../model/edge.ts";
import type { GraphGap } from "../../model/gap.ts";
import type { GraphReader } from "../../model/graph-reader.ts";
import type { Step } from "../../model/step.ts";
import { type WalkOptions, walk } from "./walk.ts";

export interface GraphData<Edges = readonly GraphEdge[]> {
  /** The name that it was extracted around. */
  readonly centre?: Endpoint;
  /** Around a name: `depth` left something out. */
  readonly truncated?: boolean;
  readonly datasets: readonly Dataset[];
  readonly steps: readonly Step[];
  readonly edges: Edges;
  readonly gaps: readonly GraphGap[];
}

/** Its edges can be gone through once. */
export type GraphStream = GraphData<Iterable<GraphEdge>>;

export function wholeGraph<Edges>(graph: GraphReader, edges: Edges): GraphData<Edges> {
  return { datasets: graph.datasets().map(withoutOrder), steps: graph.steps(), edges, gaps: graph.gaps() };
}

/** Everything upstream and downstream of a dataset or column. */
export function graphAround(graph: GraphReader, centre: Endpoint, options: WalkOptions): GraphData {
  const walks = [walk(graph, centre, "upstream", options), walk(graph, centre, "downstream", options)];
  const names = unique([centre, ...walks.flatMap(({ nodes }) => nodes)].map(({ dataset }) => dataset)).sort();
  // In a cycle both walks find the same edge.
  const edges = [
    ...new Map(
      walks.flatMap(({ links }) => links.flatMap((link) => link.edges)).map((edge) => [JSON.stringify(edge), edge]),
    ).values(),
  ];

  const met = walks.flatMap(({ gaps, caveats }) => [...gaps.map(({ at: _at, ...gap }) => gap), ...caveats]);
  return {
    centre,
    truncated: walks.some(({ truncated }) => truncated),
    datasets: names.flatMap((name) => graph.dataset(name) ?? []).map(withoutOrder),
    steps: graph.stepsNamed(unique(edges.map(({ step }) => step))),
    edges,
    gaps: [...new Map(met.map((gap) => [gap.id, gap])).values()],
  };
}

function withoutOrder({ order: _order, steers: _steers, ...shown }: Dataset): Dataset {
  return shown;
}
