// Which datasets of a large graph to draw around the selection.

import { unique } from "../../model/collections.ts";
import type { Direction } from "../../model/gap.ts";
import type { PageReader } from "../page-reader.ts";
import { DIRECTIONS, type Trace } from "../trace.ts";

/** How many neighbours show at first, and how many more each press of a handle adds. */
const HANDFUL = 6;
const ROOM = { datasets: 14, pairs: 20, hops: { dataset: 4, column: 7 } };

/** The nearest neighbours, then a whole hop at a time for as long as the picture stays easy to read. */
export function neighbourhood(graph: PageReader, trace: Trace): Set<string> {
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

/** Those that carry the value come first. */
export function handful(names: readonly string[], trace: Trace | undefined): string[] {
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
  readonly hidden: readonly string[];
  readonly isOnRoute: boolean;
}

export function handlesOf(graph: PageReader, name: string, shown: ReadonlySet<string>, trace?: Trace): Handle[] {
  return DIRECTIONS.flatMap((side) => {
    const hidden = graph.neighbours(name, side).filter((other) => !shown.has(other));
    const back = side === "upstream" ? "downstream" : "upstream";
    const onRoute = hidden.filter(
      (other) => trace?.next[side].get(name)?.has(other) || trace?.next[back].get(other)?.has(name),
    );
    const isOnRoute = onRoute.length > 0;
    return hidden.length === 0 ? [] : { side, hidden: isOnRoute ? onRoute : hidden, isOnRoute };
  });
}
