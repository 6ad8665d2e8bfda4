// Which datasets of a large graph to draw around the selection.

import { groupBy, unique } from "../../model/collections.ts";
import type { Direction, GraphGap } from "../../model/gap.ts";
import type { Walk, WalkNode } from "../../questions/walk/walk.ts";
import { isCut } from "../../report/page/contents.ts";
import { bothWays, DIRECTIONS, type LitRoute } from "../lit-route.ts";
import type { PageReader } from "../page-reader.ts";

/** How many neighbours show at first, and how many more each press of a handle adds. */
const HANDFUL = 6;
/** Of a longer way to a gap, only the end at the gap is drawn. */
const LONGEST_WAY = 30;
const ROOM = { datasets: 14, pairs: 20, hops: { dataset: 4, column: 7 } };

/** The nearest neighbours, then a whole hop at a time for as long as the picture stays easy to read. */
export function neighbourhood(graph: PageReader, trace: LitRoute): Set<string> {
  const { subject, next } = trace;
  const shown = new Set([subject.dataset]);
  const fronts = { upstream: [subject.dataset], downstream: [subject.dataset] };
  let hopsLeft = ROOM.hops[subject.column === null ? "dataset" : "column"];
  for (let hop = 1; fronts.upstream.length + fronts.downstream.length > 0; hop++) {
    for (const direction of DIRECTIONS) {
      const onward = unique(fronts[direction].flatMap((name) => [...(next[direction].get(name) ?? [])]));
      const fresh = onward.filter((name) => !shown.has(name));
      const fits = hopsLeft > 0 && isReadable(graph, [...shown, ...fresh]);
      fronts[direction] = hop === 1 ? handful(fresh, trace) : fits ? fresh : [];
      if (fronts[direction].length > 0) hopsLeft--;
      for (const name of fronts[direction]) shown.add(name);
    }
  }
  return shown;
}

function isReadable(graph: PageReader, names: readonly string[]): boolean {
  if (names.length > ROOM.datasets) return false;
  const sources = names.flatMap((name) => graph.neighbours(name, "upstream"));
  return sources.filter((source) => names.includes(source)).length <= ROOM.pairs;
}

/** The datasets on the shortest way from the selection to one of its route's gaps. */
export function wayTo({ id }: GraphGap, { walks }: LitRoute): string[] {
  const met = DIRECTIONS.flatMap((side) => {
    const node = walks[side].gaps.find((gap) => gap.id === id)?.at[0];
    return node ? { node, links: walks[side].links } : [];
  });
  const [nearest] = met.sort((a, b) => a.node.depth - b.node.depth);
  if (!nearest) return [];
  // A walk goes by breadth, so the first link to a node is on its shortest way.
  const before = new Map(nearest.links.toReversed().map(({ from, to }) => [to, from]));
  const way = [nearest.node];
  for (const node of way) if (node.depth > 0) way.push(before.get(node) as WalkNode);
  return way.slice(0, LONGEST_WAY).map(({ dataset }) => dataset);
}

/** Those that carry the value come first. */
export function handful(names: readonly string[], trace: LitRoute | undefined): string[] {
  const carries = (name: string): number => Math.sign(trace?.route.get(name)?.size ?? 0);
  return names.toSorted((a, b) => carries(b) - carries(a)).slice(0, handfulOf(names.length));
}

/** A handle that would hide only one is not worth its press. */
export function handfulOf(count: number): number {
  return count <= HANDFUL + 1 ? count : HANDFUL;
}

/** A dataset's neighbours on one side that are not drawn. While some of them are on the route, only those. */
export interface Handle {
  readonly side: Direction;
  /** Those that lead to a gap come first. */
  readonly hidden: readonly string[];
  readonly isOnRoute: boolean;
  readonly hidesGap: boolean;
}

export function handlesAround(
  graph: PageReader,
  shown: ReadonlySet<string>,
  trace?: LitRoute,
): (name: string) => Handle[] {
  const beforeGap = bothWays((side) => leadingToGaps(trace?.walks[side], shown));
  return (name) =>
    DIRECTIONS.flatMap((side) => {
      const back = side === "upstream" ? "downstream" : "upstream";
      const isOnward = (other: string): boolean => trace?.next[side].get(name)?.has(other) ?? false;
      const hidden = graph.neighbours(name, side).filter((other) => !shown.has(other));
      const onRoute = hidden.filter((other) => isOnward(other) || trace?.next[back].get(other)?.has(name));
      const toGap = onRoute.filter((other) => isOnward(other) && beforeGap[side].has(other));
      const [isOnRoute, hidesGap] = [onRoute.length > 0, toGap.length > 0];
      const offered = isOnRoute ? unique([...toGap, ...onRoute]) : hidden;
      return hidden.length === 0 ? [] : { side, hidden: offered, isOnRoute, hidesGap };
    });
}

/** The datasets outside the picture through which a walk reaches a gap that is outside it too. */
function leadingToGaps(walk: Walk | undefined, shown: ReadonlySet<string>): Set<string> {
  const isHidden = ({ dataset }: WalkNode): boolean => !shown.has(dataset);
  const nodes = new Set(walk?.gaps.flatMap((gap) => (isCut(gap) ? [] : gap.at.filter(isHidden))));
  const linksTo = groupBy(nodes.size > 0 ? (walk?.links ?? []) : [], ({ to }) => to);
  for (const node of nodes) for (const { from } of linksTo.get(node) ?? []) if (isHidden(from)) nodes.add(from);
  return new Set([...nodes].map(({ dataset }) => dataset));
}
