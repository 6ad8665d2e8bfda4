// The columns at which each column's value begins, for many columns at once.

import { getOrAdd, groupBy, unique } from "../../model/collections.ts";
import { type Endpoint, type GraphEdge, isValueKind, STAR } from "../../model/edge.ts";
import type { GraphReader } from "../../model/graph-reader.ts";
import type { Step } from "../../model/step.ts";
import { Clock, type Time, type TimedHop } from "./clock.ts";
import { hopsFrom } from "./hops.ts";
import { keyOf } from "./walk.ts";

export interface Roots {
  /** The first few keys in order, which is enough to tell two sets apart and keeps the cost linear. */
  readonly keys: readonly string[];
  /** Somewhere on the way it is more than copied. */
  readonly computed: boolean;
  readonly aggregated: boolean;
  readonly derived: boolean;
}

const MOST_KEPT = 64;

export function givesValue({ kind, opaque }: GraphEdge): boolean {
  return isValueKind(kind) || opaque === true;
}

export class Origins {
  private readonly graph: GraphReader;
  private readonly clock: Clock;
  private readonly known = new Map<string, Roots>();
  private readonly unfilled = new Map<string, boolean>();
  private readonly edgesInto = new Map<string, Map<string | null, GraphEdge[]>>();

  constructor(graph: GraphReader) {
    this.graph = graph;
    this.clock = new Clock(graph, "upstream");
  }

  of(start: Endpoint): Roots {
    // Its own stack, because a chain of tables can be longer than the call stack.
    const stack: { readonly to: Endpoint; readonly time: Time; hops?: TimedHop[] }[] = [{ to: start, time: null }];
    const open = new Set<string>();
    for (let top = stack.at(-1); top; top = stack.at(-1)) {
      const key = this.visitOf(top).join();
      if (top.hops) this.known.set(key, this.joined(top.to, top.hops));
      if (this.known.has(key) || open.has(key)) stack.pop();
      else {
        open.add(key);
        top.hops = this.sourcesOf(top.to, top.time);
        for (const { to, time } of top.hops) stack.push({ to, time });
      }
    }
    return this.known.get(this.visitOf({ to: start, time: null }).join()) as Roots;
  }

  /** True where the column's values begin, although an UPDATE may correct some of them. */
  isOrigin({ dataset }: Endpoint): boolean {
    return getOrAdd(this.unfilled, dataset, () => {
      const ids = unique(this.graph.edgesAt(dataset, "upstream").map(({ step }) => step));
      if (ids.length === 0) return true;
      const hasOwnRows =
        this.graph.dataset(dataset)?.source || this.graph.gapsAt(dataset).some(({ kind }) => kind === "unknown-origin");
      // A source that a step loads from elsewhere has that step's origins.
      const loads = ({ action, reads }: Step): boolean =>
        action !== "update" && action !== "delete" && reads.some((read) => read !== dataset);
      return Boolean(hasOwnRows) && !this.graph.stepsNamed(ids).some(loads);
    });
  }

  private joined(at: Endpoint, hops: readonly TimedHop[]): Roots {
    // A source that is not known yet is on a cycle, and adds nothing to it.
    const sources = hops.flatMap((hop) => this.known.get(this.visitOf(hop).join()) ?? []);
    const lists = [
      ...sources.map(({ keys }) => keys),
      ...(hops.length === 0 || this.isOrigin(at) ? [[keyOf(at)]] : []),
    ];
    return {
      keys: lists.length === 1 ? (lists[0] as Roots["keys"]) : firstOf(unique(lists.flat()).sort(), keyOf(at)),
      computed: hops.some(({ edge }) => edge.kind !== "identity") || sources.some(({ computed }) => computed),
      aggregated: hops.some(({ edge }) => edge.kind === "aggregation") || sources.some(({ aggregated }) => aggregated),
      derived: sources.length > 0,
    };
  }

  private visitOf({ to, time }: Pick<TimedHop, "to" | "time">): [life: string, reach: number] {
    return this.clock.viewpoint(keyOf(to), to.dataset, time);
  }

  private sourcesOf(at: Endpoint, time: Time): TimedHop[] {
    if (at.column === null) return [];
    const byColumn = getOrAdd(this.edgesInto, at.dataset, () =>
      groupBy(this.graph.edgesAt(at.dataset, "upstream").filter(givesValue), ({ to }) => to.column),
    );
    const hops = hopsFrom(
      at,
      unique([at.column, STAR, null]).flatMap((column) => byColumn.get(column) ?? []),
      "upstream",
      false,
    );
    // A column that is set from itself has no other origins for that, unless it was read before a reset.
    const [life] = this.visitOf({ to: at, time });
    return this.clock
      .openHops(hops, time)
      .filter((hop) => keyOf(hop.to) !== keyOf(at) || (time !== null && this.visitOf(hop)[0] !== life))
      .map((hop) =>
        !hop.time || this.clock.hasRoom(keyOf(hop.to), this.visitOf(hop).join()) ? hop : { ...hop, time: null },
      );
  }
}

/** A list that is cut ends in its column's own key, so that two which differ only past the cut never pass for one. */
function firstOf(keys: string[], own: string): string[] {
  return keys.length > MOST_KEPT ? [...keys.slice(0, MOST_KEPT), own] : keys;
}
