// Following one record through the datasets upstream of one, and beside it.

import { unique } from "../../model/collections.ts";
import { InputError } from "../../model/errors.ts";
import { sourcesFirst } from "../../model/topological-order.ts";
import type { ProjectOptions } from "../../project/location.ts";
import { type Grounds, groundsOf } from "../../questions/walk/evidence.ts";
import { findEndpoint } from "../../questions/walk/find-name.ts";
import { walk } from "../../questions/walk/walk.ts";
import { type DataRow, DataTable } from "../data/table.ts";
import { DataFlow, type StepRef, type Unread, unreadBy } from "../data-flow.ts";
import { stalenessOf } from "../staleness.ts";
import { inWorkspace } from "../workspace.ts";
import { changesBetween, type RecordRows, type ValueChange } from "./trace-changes.ts";

export interface TraceHop extends Partial<Unread> {
  readonly dataset: string;
  /** A `sibling` is made from something upstream, as a quarantine or another split is. */
  readonly role: "start" | "upstream" | "sibling";
  /** `no-key`: none of its columns is known to hold the key, so the record was not looked for. */
  readonly status: "found" | "absent" | "no-key" | "unread";
  /** The key, by this dataset's names for it. */
  readonly key: Readonly<Record<string, string>>;
  readonly location?: string | undefined;
  readonly count: number;
  /** The first 1,000. */
  readonly rows: readonly DataRow[];
  /** The nearest datasets before it in which the record was looked for, and how often it is in each. */
  readonly before: readonly { readonly dataset: string; readonly count: number }[];
  /** The steps from those to here. With several, any of them may be the cause. */
  readonly steps: readonly StepRef[];
  readonly changes: readonly ValueChange[];
}

export interface Trace extends Grounds {
  readonly dataset: string;
  readonly key: Readonly<Record<string, string>>;
  /** Origins first, and siblings last. */
  readonly hops: readonly TraceHop[];
  /** Where the record is not in `dataset`: each place on the way at which it dropped out. */
  readonly dropped: readonly Drop[];
  /** Data that is no longer what a recorded run read or wrote. With any, the trace is not `complete`. */
  readonly warnings: readonly string[];
}

export interface Drop {
  /** The first dataset that lacks it. */
  readonly dataset: string;
  readonly from: readonly string[];
  readonly steps: readonly StepRef[];
  /** The datasets that got it from the same place. */
  readonly wentTo: readonly string[];
}

interface TraceVisit extends RecordRows, Omit<TraceHop, "before" | "steps" | "changes" | "rows"> {}

/** `doubt` is the expression that computes the key on the way, after which the same value may not be found. */
type Lead = Pick<TraceHop, "key" | "role"> & { readonly doubt?: string | undefined };

const MOST_ROWS = 1000;

/** `key` maps one column, or several, to the record's value in it. */
export async function trace(
  name: string,
  key: Readonly<Record<string, string | number>>,
  options: ProjectOptions = {},
): Promise<Trace> {
  const given = Object.fromEntries(Object.entries(key).map(([column, value]) => [column.trim(), String(value).trim()]));
  if (Object.keys(given).length === 0 || Object.entries(given).flat().includes(""))
    throw new InputError("Name the record as KEY=VALUE, such as order_id=1042.");
  return inWorkspace(options, async (workspace) => {
    const { graph } = workspace;
    const start = findEndpoint(graph, name);
    if (start.column !== null) throw new InputError(`trace takes a dataset, and not a column. Give ${start.dataset}.`);
    const flow = new DataFlow(workspace);
    const own = await flow.read(start.dataset, Object.keys(given));
    if (own instanceof DataTable) for (const column of Object.keys(given)) own.column(column);

    const upstream = sourcesFirst([start.dataset], (dataset) => flow.parentsOf(dataset));
    const leads = await leadsUpstream(upstream, given, flow);
    const visits = new Map<string, TraceVisit>();
    for (const dataset of upstream) visits.set(dataset, await visit(dataset, leads.get(dataset), flow));
    for (const [dataset, lead] of await leadsBeside(upstream, leads, flow))
      visits.set(dataset, await visit(dataset, lead, flow));

    const hops = [...visits.values()].map((here) => compared(here, visits, flow));
    const { gaps } = walk(graph, start, "upstream");
    const grounds = groundsOf(graph, gaps);
    const warnings = await stalenessOf(workspace, [...visits.keys()]);
    return {
      dataset: start.dataset,
      key: given,
      hops,
      dropped: visits.get(start.dataset)?.status === "found" ? [] : dropsIn(hops),
      warnings,
      ...grounds,
      complete: grounds.complete && warnings.length === 0,
    };
  });
}

/** `upstream` ends with the start. */
async function leadsUpstream(
  upstream: readonly string[],
  key: Lead["key"],
  flow: DataFlow,
): Promise<Map<string, Lead>> {
  const leads = new Map<string, Lead>([[upstream.at(-1) as string, { key, role: "start" }]]);
  for (const child of upstream.toReversed()) {
    const lead = leads.get(child);
    if (!lead) continue;
    for (const parent of flow.parentsOf(child).filter((name) => !leads.has(name))) {
      await flow.read(parent, Object.keys(lead.key));
      const found = Object.keys(lead.key).map((column) => flow.counterpart(child, column, parent));
      if (!found.every((one) => one?.columns.length === 1)) continue;
      leads.set(parent, {
        key: Object.fromEntries(Object.values(lead.key).map((value, at) => [found[at]?.columns[0], value])),
        role: "upstream",
        doubt: lead.doubt ?? found.find((one) => one?.how === "computed")?.expression,
      });
    }
  }
  return leads;
}

/** Whatever else gets the key from a dataset upstream, and the other outputs of the scripts on the way. */
async function leadsBeside(
  upstream: readonly string[],
  leads: ReadonlyMap<string, Lead>,
  flow: DataFlow,
): Promise<Map<string, Lead>> {
  const siblings = new Map<string, Lead>();
  const ownSteps = new Set(upstream.flatMap((name) => flow.edgesInto(name).map(({ step }) => step)));
  for (const parent of upstream.slice(0, -1)) {
    const lead = leads.get(parent);
    if (!lead) continue;
    const leaving = flow.workspace.graph.edgesAt(parent, "downstream");
    for (const child of unique(leaving.map(({ to }) => to.dataset))) {
      if (upstream.includes(child) || siblings.has(child) || /^(?:query|routine)$/.test(flow.dataset(child).kind))
        continue;
      await flow.read(child, Object.keys(lead.key));
      const key = Object.entries(lead.key).map(([column, value]) => [flow.heir(parent, column, child), value]);
      if (key.every(([column]) => column !== undefined))
        siblings.set(child, { ...lead, key: Object.fromEntries(key), role: "sibling" });
      else if (leaving.some(({ to, step }) => to.dataset === child && ownSteps.has(step)))
        siblings.set(child, { key: {}, role: "sibling" });
    }
  }
  return siblings;
}

async function visit(dataset: string, lead: Lead | undefined, flow: DataFlow): Promise<TraceVisit> {
  const { key = {}, role = "upstream", doubt } = lead ?? {};
  const nothing = { dataset, role, key, count: 0, rows: [] };
  if (Object.keys(key).length === 0) return { ...nothing, status: "no-key" };
  const table = await flow.read(dataset);
  if (!(table instanceof DataTable)) return { ...nothing, status: "unread", ...table };
  try {
    const conditions: string[] = [];
    for (const [column, value] of Object.entries(key)) conditions.push(await table.hasKey(column, value));
    const where = conditions.join(" AND ");
    const rows = await table.rows(where, MOST_ROWS);
    const count = rows.length < MOST_ROWS ? rows.length : await table.count(where);
    if (count === 0 && doubt !== undefined)
      return {
        ...nothing,
        status: "unread",
        problem: `The key is computed on the way (${doubt}), so it may have another value here.`,
        failed: false,
      };
    const {
      name: location,
      location: { decimal },
    } = table;
    return { ...nothing, status: count > 0 ? "found" : "absent", location, decimal, count, rows };
  } catch (error) {
    return { ...nothing, status: "unread", ...unreadBy(error) };
  }
}

/** A dataset that could not be read is stepped over, and its steps then count among the possible causes. */
function compared(here: TraceVisit, visits: ReadonlyMap<string, TraceVisit>, flow: DataFlow): TraceHop {
  const earlier = new Set<TraceVisit>();
  const links: (readonly [parent: TraceVisit, child: string])[] = [];
  const queue = new Set([here.dataset]);
  for (const child of queue) {
    for (const parent of flow.parentsOf(child).flatMap((name) => visits.get(name) ?? [])) {
      if (parent.status === "no-key" || parent === here) continue;
      links.unshift([parent, child]);
      if (parent.status === "unread") queue.add(parent.dataset);
      else earlier.add(parent);
    }
  }
  const steps = new Map(
    links.flatMap(([parent, child]) => flow.stepsBetween(parent.dataset, child)).map((step) => [step.id, step]),
  );
  const { decimal: _, ...hop } = here;
  return {
    ...hop,
    before: [...earlier].map(({ dataset, count }) => ({ dataset, count })),
    steps: [...steps.values()],
    changes: changesBetween([...earlier], here, flow),
  };
}

function dropsIn(hops: readonly TraceHop[]): Drop[] {
  const holders = ({ before }: TraceHop): string[] =>
    before.filter(({ count }) => count > 0).map(({ dataset }) => dataset);
  const lacking = hops.filter((hop) => hop.role !== "sibling" && hop.status === "absent" && holders(hop).length > 0);
  return lacking.map((hop) => {
    const from = holders(hop);
    const others = hops.filter(
      (other) => other.status === "found" && holders(other).some((name) => from.includes(name)),
    );
    return { dataset: hop.dataset, from, steps: hop.steps, wentTo: others.map(({ dataset }) => dataset) };
  });
}
