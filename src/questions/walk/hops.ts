// One step of a walk: which edges lead on from a dataset or a column, and to where.

import { type Endpoint, type GraphEdge, STAR } from "../../model/edge.ts";
import type { Direction } from "../../model/gap.ts";

export interface Hop {
  readonly to: Endpoint;
  readonly edge: GraphEdge;
}

/**
 * `edges` are all those at the dataset in that direction. With `rows`, a column's upstream includes its filters and
 * joins.
 */
export function hopsFrom(at: Endpoint, edges: readonly GraphEdge[], direction: Direction, rows: boolean): Hop[] {
  const { column } = at;
  if (column === null) {
    const far = (edge: GraphEdge): string => (direction === "upstream" ? edge.from.dataset : edge.to.dataset);
    return edges
      .filter((edge) => far(edge) !== at.dataset)
      .map((edge) => ({ to: { dataset: far(edge), column: null }, edge }));
  }
  return direction === "upstream" ? sourcesOf(column, edges, rows) : usesOf(column, edges);
}

function sourcesOf(column: string, edges: readonly GraphEdge[], rows: boolean): Hop[] {
  const hops = edges
    .filter((edge) => fits(edge.to.column, column, edge))
    .map((edge) => ({ to: across(edge.from, edge.to, column), edge }));
  const explained = new Set(hops.map(({ edge }) => edge.step));
  const others = edges.filter((edge) =>
    edge.opaque ? !explained.has(edge.step) : rows && edge.to.column === null && edge.kind !== "reference",
  );
  return [...hops, ...others.map((edge) => ({ to: edge.from, edge }))];
}

function usesOf(column: string, edges: readonly GraphEdge[]): Hop[] {
  return edges
    .filter((edge) => edge.opaque || fits(edge.from.column, column, edge))
    .filter(({ kind, from, to }) => kind !== "reference" || from.dataset !== to.dataset)
    .map((edge) => ({ to: across(edge.to, edge.from, column), edge }));
}

function fits(end: string | null, column: string, { except }: GraphEdge): boolean {
  if (end === null) return false;
  if (end === column || column === STAR) return true;
  return end === STAR && !except?.includes(column.toLowerCase());
}

/** A column keeps its name from star to star. */
function across(far: Endpoint, near: Endpoint, column: string): Endpoint {
  return far.column === STAR && near.column === STAR ? { dataset: far.dataset, column } : far;
}
