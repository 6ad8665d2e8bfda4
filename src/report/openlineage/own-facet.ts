// Our custom facet: all that the standard ones would lose, or would overstate.

import { getOrAdd, groupBy, unique } from "../../model/collections.ts";
import type { GraphEdge } from "../../model/edge.ts";
import type { GraphGap } from "../../model/gap.ts";
import type { OwnDataset, OwnEdges, OwnFacet, OwnGap } from "../../sources/openlineage/events/schema.ts";
import { idOf, impliedMask } from "../../sources/openlineage/vocabulary.ts";
import { isExpressible } from "./facets.ts";
import type { ExportedJob } from "./jobs.ts";
import type { Naming } from "./naming.ts";

/** `unfilled` are the datasets that no step is known to give rows. */
export function ownFacet(job: ExportedJob, naming: Naming, unfilled: ReadonlySet<string>, excerpt: boolean): OwnFacet {
  const gaps = [...job.gaps].map(([gap, touches]): OwnGap => {
    const { id, kind, message, fix, accepted, projectWide } = gap;
    const derived = isDerived(gap, naming) || undefined;
    return { id, kind, message, fix, accepted, projectWide: projectWide || undefined, derived, touches };
  });
  const [reads, writes] = [new Set(job.reads), new Set(job.writes)];
  const touched = gaps.flatMap(({ touches }) => touches.map(({ dataset }) => dataset));
  const datasets = unique([...reads, ...writes, ...touched]).map((name): OwnDataset => {
    const { source, columns, columnsKnown } = naming.dataset(name);
    const written = writes.has(name) || undefined;
    return {
      ...naming.notes(name),
      read: reads.has(name) || undefined,
      written,
      filled: source || (written && !unfilled.has(name)) || undefined,
      someColumns: written && !columnsKnown && columns.length > 0 ? [...columns] : undefined,
    };
  });
  return {
    complete: !excerpt && gaps.length === 0 && job.edges.every(({ certain, assumed }) => certain && !assumed),
    excerpt: excerpt || undefined,
    datasets,
    edges: grouped(needingDetail(job, naming)),
    gaps,
  };
}

/** A table that nothing fills, or a wildcard that may stand for others. */
function isDerived({ kind, touches: [first] }: GraphGap, naming: Naming): boolean {
  if (!first || naming.dataset(first.dataset).kind === "file") return false;
  return kind === "unknown-origin" || (kind === "ambiguous-name" && first.dataset.endsWith("*"));
}

/** An edge here replaces the standard facet's with the same ends and kind, so such edges come all or none. */
function needingDetail({ edges, reads, writes }: ExportedJob, naming: Naming): GraphEdge[] {
  // A file that is loaded and one that is exported can be two nodes with one path.
  const place = (name: string): string => idOf(naming.identity(name));
  const alone = (names: readonly string[]): Set<string> => {
    const groups = [...groupBy(names, place).values()];
    return new Set(groups.flatMap((same) => (same.length === 1 ? same : [])));
  };
  const [sources, targets] = [alone(reads), alone(writes)];
  const isPlain = (edge: GraphEdge, first: GraphEdge): boolean =>
    isExpressible(edge) &&
    !(edge.starred || edge.path || edge.except || edge.opaque) &&
    edge.masked === first.masked &&
    (edge.masked === undefined || (edge.to.column !== null && edge.masked === impliedMask(edge.kind))) &&
    sources.has(edge.from.dataset) &&
    targets.has(edge.to.dataset);
  const outline = ({ from, to, kind }: GraphEdge): string =>
    JSON.stringify([place(from.dataset), from.column, place(to.dataset), to.column, kind]);
  return [...groupBy(edges, outline).values()]
    .filter((same) => !same.every((edge) => isPlain(edge, same[0] as GraphEdge)))
    .flat();
}

function grouped(edges: readonly GraphEdge[]): OwnEdges[] {
  const groups = new Map<string, OwnEdges>();
  for (const { from, to, kind, certain, assumed, starred, opaque, masked, path, except } of edges) {
    const shared = {
      from: from.dataset,
      to: to.dataset,
      kind,
      certain,
      assumed,
      starred,
      opaque,
      masked,
      path,
      except,
    };
    getOrAdd(groups, JSON.stringify(shared), () => ({ ...shared, columns: [] })).columns.push([from.column, to.column]);
  }
  return [...groups.values()];
}
