// Puts the scripts' timelines together, and notes on each dataset what walks need in order to respect them.

import { addTo, getOrAdd, groupBy } from "../../model/collections.ts";
import { countBefore, type DatasetOrder, MAIN, type Moment, sees, TICK } from "../../model/timeline.ts";
import type { LinkedInput } from "../names/definitions.ts";
import type { Node, Nodes } from "../names/nodes.ts";
import { comparePositions, type RunOrder, type Turn } from "./run-order.ts";

/** Gives a script's moment its place in the series that the script is in. */
type InSeries = (moment: Moment) => Moment;

interface TimedUse {
  readonly at: Moment;
  readonly input: LinkedInput;
}

/** All that is timed about one dataset. */
class Accesses {
  readonly resets: (TimedUse & { readonly keepsColumns?: true | undefined })[] = [];
  readonly writes: (TimedUse & { readonly step: string; readonly creates: boolean })[] = [];
  readonly reads: (TimedUse & { readonly step: string })[] = [];
  readonly views: { readonly step: string; readonly view: Node }[] = [];
}

/** A script has fewer ticks than this between two includes. */
const TICKS_PER_STRETCH = 2 ** 26;

/** `inputs` leave out the logged queries that are in the repository too. */
export function applyOrder(inputs: readonly LinkedInput[], nodes: Nodes, order: RunOrder): void {
  const all = new Map<Node, Accesses>();
  const of = (key: string): Accesses => getOrAdd(all, nodes.byKey.get(key) as Node, () => new Accesses());
  const scripts = inputs.filter(({ facts }) => facts.timeline || facts.includes);
  const turns = new Map(scripts.map((input) => [input, order.turnOf(input.path)]));
  for (const [input, clock] of clocksOf(turns)) {
    const { steps = [], resets = [] } = input.facts.timeline ?? {};
    const { sort, series } = turns.get(input) as Turn;
    // `01_schema.sql` may be run once, and the scripts after it every night.
    const mayRunApart = sort === "numbered" && steps.length === 0;
    for (const { dataset, at, keepsColumns } of resets)
      if (keepsColumns || !mayRunApart) of(dataset).resets.push({ at: clock(at), input, keepsColumns });
    for (const { step, at, writes, reads, creates } of steps) {
      for (const key of writes) {
        of(key).writes.push({ step, at: clock(at), input, creates: creates !== undefined });
        if (sort === "migration") of(key).resets.push({ at: [series, -1, -1], input });
      }
      const view = creates === "view" ? nodes.byKey.get(writes[0] ?? "") : undefined;
      for (const [key, read] of reads) {
        // A log has the time of only the last of the statements that pass a value through a scratch table.
        const isTimed = !input.runs || at[1] - read[1] < TICK.count;
        if (view) of(key).views.push({ step, view });
        else if (isTimed) of(key).reads.push({ step, at: clock(read), input });
      }
    }
  }
  const viewsAreRead = [...all].filter(([node]) => node?.kind === "view").flatMap(([, { reads }]) => reads);
  const viewSeries = new Set(viewsAreRead.map(({ at }) => at[0]));
  // A `Set` also visits what is added to it on the way: the views over each dataset.
  const ordered = new Set([...all.keys()].filter((node) => node && matters(all.get(node) as Accesses, viewSeries)));
  for (const node of ordered) {
    const accesses = all.get(node) as Accesses;
    node.order = orderOf(accesses);
    for (const { view } of accesses.views) ordered.add(view);
  }
}

function clocksOf(turns: ReadonlyMap<LinkedInput, Turn>): [LinkedInput, InSeries][] {
  return [...groupBy(turns, ([, { series }]) => series)].flatMap(([series, members]) => {
    // Includes cut a script into stretches, and the stretches of a series are numbered in the order that they run.
    const stretches = members.flatMap(([input, { position }]) => {
      const cuts = (input.facts.includes ?? []).flatMap(({ at }) => (at === undefined ? [] : at + 1));
      return [0, ...cuts].map((from) => ({ input, from, position: [...position, from], rank: 0 }));
    });
    const byInput = groupBy(stretches, ({ input }) => input);
    for (const [rank, stretch] of stretches.sort((a, b) => comparePositions(a.position, b.position)).entries())
      stretch.rank = rank;
    return [...byInput].map(([input, own]): [LinkedInput, InSeries] => {
      const starts = own.map(({ from }) => from);
      const place = (time: number): number =>
        (own[countBefore(starts, time + 1) - 1]?.rank ?? 0) * TICKS_PER_STRETCH + time;
      const clock: InSeries = ([body, first, last]) => {
        if (body !== MAIN) return [`routine ${input.path} ${body}`, first, last];
        return (input.runs && logged(input, first)) || [series, place(first), place(last)];
      };
      return [input, clock];
    });
  });
}

/** Queries that ran equally often are taken for one job, in the order of their last runs. */
function logged({ runs }: LinkedInput, first: number): Moment | undefined {
  if (runs?.last === undefined) return undefined;
  const time = Date.parse(runs.last) * TICK.count;
  // Times are coarse, so a read sees the writes of its own instant, and only an earlier instant's reset counts.
  const tick = first % TICK.count;
  return [`log ${runs.count}`, time + tick, time + (tick === TICK.read ? TICK.write : tick)];
}

/** True where some read of the dataset, or of a view over it, may miss one of its writes. */
function matters(accesses: Accesses, viewSeries: ReadonlySet<string>): boolean {
  const { reads, writes, views } = accesses;
  const [readsIn, writesIn] = [groupBy(reads, ({ at }) => at[0]), groupBy(writes, ({ at }) => at[0])];
  return resetsOf(accesses).some(([series, times]) => {
    const own = writesIn.get(series) ?? [];
    if (own.length === 0) return false;
    const earliest = own.reduce((time, { at }) => Math.min(time, at[2]), Number.POSITIVE_INFINITY);
    const latest = own.reduce((time, { at }) => Math.max(time, at[1]), 0);
    const misses = ({ at: [, first, last] }: TimedUse): boolean => {
      const since = times[countBefore(times, first) - 1];
      return since !== undefined && (earliest < since || latest > last);
    };
    return (views.length > 0 && viewSeries.has(series)) || (readsIn.get(series) ?? []).some(misses);
  });
}

function resetsOf({ resets, writes, reads }: Accesses): DatasetOrder["resets"] {
  const times = new Map<string, number[]>();
  for (const { at } of resets) addTo(times, at[0], at[1]);
  const logs = groupBy(times.size > 0 ? [...resets, ...writes, ...reads] : [], ({ at }) => at[0]);
  return [...times]
    .filter(([series]) => keepsOneOrder(logs.get(series) ?? []))
    .map(([series, own]) => [series, [...new Set(own)].sort((a, b) => a - b)]);
}

/** Logged queries whose first runs were in another order than their last are not one job. */
function keepsOneOrder(accesses: readonly TimedUse[]): boolean {
  const runs = accesses.filter(({ input }) => input.runs).sort((a, b) => a.at[1] - b.at[1]);
  return runs.every(({ input }, at) => (runs[at - 1]?.input.runs?.first ?? "") <= (input.runs?.first ?? ""));
}

function orderOf(accesses: Accesses): DatasetOrder {
  const { resets, writes, reads, views } = accesses;
  // After a TRUNCATE, readers still depend on the columns that CREATE … AS SELECT gave the table.
  const outlasting = resets.some(({ keepsColumns }) => keepsColumns);
  return {
    resets: resetsOf(accesses),
    writes: byStep(writes.map((write) => (write.creates && outlasting ? { ...write, at: always(write.at) } : write))),
    reads: byStep(reads),
    views: views.map(({ step }) => step),
  };
}

/** One step may read a dataset under two spellings, at two times. */
function byStep(accesses: readonly (TimedUse & { readonly step: string })[]): Record<string, Moment> {
  const moments: Record<string, Moment> = {};
  for (const { step, at } of accesses) {
    const [series, first, last] = moments[step] ?? at;
    moments[step] = [series, Math.min(first, at[1]), Math.max(last, at[2])];
  }
  return moments;
}

function always([series]: Moment): Moment {
  return [series, 0, Number.MAX_SAFE_INTEGER];
}

/** The steps that define a view at a time when a statement reads it, directly or through other views. */
export function readDefinitions(nodes: Nodes): Set<string> {
  const views = nodes.all.flatMap(({ kind, order }) => (kind === "view" && order) || []);
  const definedBy = new Map(views.flatMap((order) => Object.keys(order.writes).map((step) => [step, order] as const)));
  const read = new Set<string>();
  for (const order of views.filter(({ writes }) => Object.keys(writes).length > 1)) {
    const over = new Set([order]);
    for (const { views } of over) for (const step of views) over.add(definedBy.get(step) ?? order);
    const reads = [...over].flatMap((each) => Object.values(each.reads));
    const resets = new Map(order.resets);
    for (const [step, write] of Object.entries(order.writes))
      if (reads.some((at) => at[0] === write[0] && sees(at, write, resets.get(at[0]) ?? []))) read.add(step);
  }
  return read;
}
