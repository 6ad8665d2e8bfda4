// A graph, or a part of one, in the form that a page holds.

import { getOrAdd } from "../../model/collections.ts";
import type { GraphEdge } from "../../model/edge.ts";
import type { GraphGap } from "../../model/gap.ts";
import type { GraphReader } from "../../model/graph-reader.ts";
import { packEdges } from "../../store/edge-rows.ts";
import type { PackedGraph, PackedLink } from "./contents.ts";
import { cutsAt } from "./cuts.ts";

/** With `part`, only those datasets and the edges between them, and a gap wherever an edge led elsewhere. */
export function packGraph(graph: GraphReader, part?: ReadonlySet<string>): PackedGraph {
  const isKept = (name: string): boolean => part?.has(name) ?? true;
  const datasets = graph.datasets().filter(({ name }) => isKept(name));
  const inside = new Set(
    [...(part ?? [])].flatMap((name) =>
      graph.edgesAt(name, "upstream").flatMap(({ from, step }) => (isKept(from.dataset) ? step : [])),
    ),
  );
  const steps = graph.steps().filter(({ id, writes }) => !part || inside.has(id) || writes.some(isKept));
  const datasetAt = new Map(datasets.map(({ name }, at) => [name, at]));
  const stepAt = new Map(steps.map(({ id }, at) => [id, at]));
  const links: PackedLink[] = [];
  for (const edges of linksIn(graph.edges())) {
    const { from, to, step, query } = edges[0] as GraphEdge;
    const [source, target] = [datasetAt.get(from.dataset), datasetAt.get(to.dataset)];
    if (source === undefined || target === undefined) continue;
    const link = [source, target, stepAt.get(step) as number, packEdges(edges)] as const;
    links.push(query === undefined ? link : [...link, query]);
  }

  const found = datasets.map(({ name }) => [...graph.gapsAt(name), ...(part ? cutsAt(graph, name, part) : [])]);
  const ids = new Set(found.flat().map(({ id }) => id));
  const gaps: GraphGap[] = [];
  const gapAt = new Map<string, number>();
  const placeOf = (gap: GraphGap): number => getOrAdd(gapAt, gap.id, () => gaps.push(gap) - 1);
  for (const gap of graph.gaps()) if (!part || gap.projectWide || ids.has(gap.id)) placeOf(gap);
  return {
    datasets,
    steps: steps.map((step) => ({ ...step, facts: undefined })),
    links,
    gapsAt: found.map((own) => own.map(placeOf)),
    gaps,
    evidence: graph.evidence(),
  };
}

/** Keeps the store's order, on which the order of every answer depends. */
function* linksIn(edges: Iterable<GraphEdge>): Generator<GraphEdge[]> {
  let link: GraphEdge[] = [];
  for (const edge of edges) {
    const [{ step, from, to } = edge] = link;
    if (step !== edge.step || from.dataset !== edge.from.dataset || to.dataset !== edge.to.dataset) {
      yield link;
      link = [];
    }
    link.push(edge);
  }
  if (link.length > 0) yield link;
}
