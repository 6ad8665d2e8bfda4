// Keeps a walk to the order in which statements run: a read sees only the writes that can have come before it.

import { getOrAdd } from "../../model/collections.ts";
import type { GraphEdge } from "../../model/edge.ts";
import type { Direction } from "../../model/gap.ts";
import type { GraphReader } from "../../model/graph-reader.ts";
import { countBefore, type DatasetOrder, type Moment, sees } from "../../model/timeline.ts";
import type { Hop } from "./hops.ts";

/**
 * When a walk is at a dataset. Upstream that is the moment at which it was read. Downstream it is the moment at which
 * `dataset`, which may lie behind some views, was written. Null is at any time.
 */
export type Time = { readonly at: Moment; readonly dataset: string } | null;

export interface TimedHop extends Hop {
  readonly time: Time;
}

interface Lookup extends Pick<DatasetOrder, "reads" | "writes"> {
  readonly resets: ReadonlyMap<string, readonly number[]>;
  readonly views: ReadonlySet<string>;
}

/** Each visit goes through all of a place's edges, so without a bound a long script's cost would grow as its square. */
const MOST_TIMES = 50;

export class Clock {
  private readonly graph: GraphReader;
  private readonly isUpstream: boolean;
  private readonly lookups = new Map<string, Lookup | null>();
  /** For each place and each life of its table, how much the widest visit could see. */
  private readonly visits = new Map<string, number>();
  private readonly times = new Map<string, Set<string>>();

  constructor(graph: GraphReader, direction: Direction) {
    this.graph = graph;
    this.isUpstream = direction === "upstream";
  }

  /** The hops that can be taken at a time, each with the time at which it arrives. */
  openHops(hops: readonly Hop[], time: Time): TimedHop[] {
    return hops.flatMap(({ to, edge }) => {
      const then = this.across(edge, time);
      return then === undefined ? [] : { to, edge, time: then };
    });
  }

  /** The time at the far end of an edge, or undefined where the edge cannot be taken at this one. */
  across({ from, to, step }: GraphEdge, time: Time): Time | undefined {
    const [source, target] = [this.lookup(from.dataset), this.lookup(to.dataset)];
    if (!source && !target) return null;
    const [read, write] = [source?.reads[step], target?.writes[step]];
    const [near, far] = this.isUpstream ? [write, read] : [read, write];
    if (time && near) {
      const [reading, writing] = this.isUpstream ? [time.at, near] : [near, time.at];
      if (!sees(reading, writing, this.resets(this.isUpstream ? to.dataset : time.dataset, reading))) return undefined;
    }
    // A view holds nothing itself. Nor does a change in place, at an unknown time, bring back what a reset removed.
    const isInPlace = from.dataset === to.dataset && write?.[0] !== time?.at[0];
    if (time && (source?.views.has(step) || isInPlace)) return time;
    return far ? { at: far, dataset: this.isUpstream ? from.dataset : to.dataset } : null;
  }

  /** The time at which to go on from a place in `dataset`, or undefined where an earlier visit could see as much. */
  visit(place: string, dataset: string, time: Time): Time | undefined {
    if (this.visits.has(place)) return undefined;
    const [key, reach] = this.viewpoint(place, dataset, time);
    if ((this.visits.get(key) ?? Number.NEGATIVE_INFINITY) >= reach) return undefined;
    if (time && !this.hasRoom(place, `${key}\0${reach}`)) return this.visit(place, dataset, null);
    this.visits.set(key, reach);
    return time;
  }

  /** False for one more of a place's times than are told apart. The place is then taken at any time, which sees all. */
  hasRoom(place: string, timeKey: string): boolean {
    const known = getOrAdd(this.times, place, () => new Set());
    if (known.size < MOST_TIMES) known.add(timeKey);
    return known.has(timeKey);
  }

  /** The place's life between two resets, and how much of it is seen: more by a later read, or of an earlier write. */
  viewpoint(place: string, dataset: string, time: Time): [life: string, reach: number] {
    if (!time) return [place, 0];
    const { at, dataset: own } = time;
    const [series, first, last] = at;
    // Upstream of a view, the resets that count are those of the tables behind it.
    const isView = this.isUpstream && this.graph.dataset(dataset)?.kind === "view";
    const resets = this.resets(this.isUpstream ? dataset : own, at);
    const life = isView ? first : countBefore(resets, this.isUpstream ? first : last);
    return [`${place}\0${series}\0${life}\0${own}`, this.isUpstream ? last : -first];
  }

  private resets(dataset: string, [series]: Moment): readonly number[] {
    return this.lookup(dataset)?.resets.get(series) ?? [];
  }

  private lookup(dataset: string): Lookup | null {
    return getOrAdd(this.lookups, dataset, () => {
      const order = this.graph.dataset(dataset)?.order;
      return order ? { ...order, resets: new Map(order.resets), views: new Set(order.views) } : null;
    });
  }
}
