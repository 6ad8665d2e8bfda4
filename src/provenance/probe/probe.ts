// A column's totals at each hop upstream, and the first hop at which they move unexpectedly.

import { unique } from "../../model/collections.ts";
import { spelling } from "../../model/dataset.ts";
import type { Endpoint } from "../../model/edge.ts";
import { InputError } from "../../model/errors.ts";
import { type Grounds, groundsOf } from "../../questions/walk/evidence.ts";
import { findEndpoint } from "../../questions/walk/find-name.ts";
import { type CalendarUnit, PERIODS } from "../data/periods.ts";
import { DataTable } from "../data/table.ts";
import { DataFlow, type StepRef, type Unread } from "../data-flow.ts";
import { stalenessOf } from "../staleness.ts";
import { inWorkspace, type Workspace, type WorkspaceOptions } from "../workspace.ts";
import { measure } from "./hops.ts";
import { judge, judgeLookups } from "./judge/judge.ts";
import type { Judgement, Verdict } from "./judge/outcome.ts";
import { type PeriodTotals, type Series, seriesOf } from "./jumps.ts";
import type { Key } from "./keys.ts";
import { Meter } from "./meter.ts";
import { type Unmet, unmetConditions } from "./proof.ts";
import { Replays } from "./replay/replay.ts";
import { lookupsOf, type Stop, stopsOf, trailOf } from "./stops.ts";
import { parseWhere } from "./where.ts";

export interface ProbeOptions extends WorkspaceOptions {
  /** Conditions on the dataset's own columns. All must hold. */
  readonly where?: string | readonly string[] | undefined;
  /** The columns that name one record, wherever a hop has them. */
  readonly key?: readonly string[] | undefined;
  /** Also total each hop for each period, and find the one that jumps. */
  readonly by?: CalendarUnit | undefined;
  /** The dataset's column that gives a row its period. By default the first that holds dates. */
  readonly time?: string | undefined;
}

export interface ProbeHop extends Endpoint, Partial<Unread> {
  readonly depth: number;
  readonly location?: string | undefined;
  /** The steps that make it, and what they compute it by. */
  readonly steps: readonly StepRef[];
  readonly expression?: string | undefined;
  readonly rows?: number | undefined;
  readonly key?: Pick<Key, "columns" | "from"> | undefined;
  readonly distinctKeys?: number | undefined;
  readonly sum?: number | undefined;
  /** The conditions that its figures are under. */
  readonly filters: readonly string[];
  /** Those that could not be carried here from the next hop down. */
  readonly lostFilters: readonly { readonly filter: string; readonly reason: string }[];
  /** With `by`, unless the time could not be carried here. */
  readonly periods?: readonly PeriodTotals[] | undefined;
  /** What to know when reading its figures. */
  readonly notes: readonly string[];
}

export interface Finding extends Verdict, Endpoint {
  /** Empty at a source. */
  readonly steps: readonly StepRef[];
  /** With `by`, where it was found in the period that jumps. */
  readonly period?: string | undefined;
}

/** The period that stands out most from its neighbours, and the furthest hop upstream at which it does. */
export interface Jump extends Endpoint {
  readonly period: string;
  /** The probed column's sum for the period, or else its rows, and the usual one of the periods around it. */
  readonly figure: number;
  readonly usual: number;
}

/** A step at which nothing was found, and that cannot be called sound either. */
export interface Unjudged extends Endpoint {
  /** Empty at a source. */
  readonly steps: readonly StepRef[];
  readonly reason: string;
}

/** It is `complete` only if, besides, each hop was read and judged, and there is no warning. */
export interface Probe extends Grounds {
  readonly start: Endpoint;
  /** Origins first. */
  readonly hops: readonly ProbeHop[];
  /** The one to look at first comes first: those that are certain, from the origins down, and then the rest. */
  readonly findings: readonly Finding[];
  readonly unjudged: readonly Unjudged[];
  /** The hops that the figure begins at. */
  readonly origins: readonly Endpoint[];
  /** The tables off the figure's way that its steps join or filter by. What those are made from is not looked at. */
  readonly lookups: readonly string[];
  readonly warnings: readonly string[];
  /** The conditions of "Nothing moves unexpectedly" that fail. */
  readonly unmet: readonly Unmet[];
  /** With `by`: the column that gave the periods. */
  readonly time?: string | undefined;
  readonly jump?: Jump | undefined;
}

/** `name` is `dataset.column`. */
export async function probe(name: string, options: ProbeOptions = {}): Promise<Probe> {
  return inWorkspace(options, (workspace) => probeIn(workspace, name, options));
}

export async function probeIn(workspace: Workspace, name: string, options: ProbeOptions): Promise<Probe> {
  const conditions = [options.where ?? []].flat().flatMap(parseWhere);
  const { key = [], by, time } = options;
  if (by === undefined ? time !== undefined : !PERIODS.includes(by))
    throw new InputError(`Give --by one of ${PERIODS.join(", ")}.`);
  const { graph } = workspace;
  const flow = new DataFlow(workspace);
  const bench = { flow, meter: new Meter(), replays: new Replays(flow) };
  const start = await columnNamed(name, flow);
  const trail = trailOf(start, graph);
  const stops = await stopsOf(trail, bench);
  const datasets = unique(stops.map(({ dataset }) => dataset));
  if (!datasets.some((dataset) => key.every((column) => spelling(flow.columnsOf(dataset), column))))
    throw new InputError(`No hop has the column ${key.join(" together with ")}. Correct --key.`);

  const measured = await measure(stops, conditions, key, bench);
  const lookups = await lookupsOf(stops, bench);
  const outcomes = new Map([...(await judgeLookups(lookups, bench)), ...(await judge(stops, bench))]);
  const series = by && (await seriesOf(stops, by, time, flow));
  const { jump } = series ?? {};
  const findings = findingsIn(outcomes, flow);
  if (jump) {
    // What is a few retries in the whole may be a repeated load in one period.
    const within = await stopsOf(trail, bench);
    await measure(within, [...conditions, ...jump.conditions], key, bench);
    const narrowed = findingsIn(await judge(within, bench), flow).map((one) => ({ ...one, period: jump.period }));
    findings.unshift(...(narrowed.length > 0 ? narrowed : [jumpFinding(jump, flow)]));
  }
  const grounds = groundsOf(
    graph,
    trail.gaps.filter(({ at }) => at.some(({ dataset }) => datasets.includes(dataset))),
  );
  const answer = {
    start,
    hops: measured.map((hop, at) => withPeriods(hop, series?.totals.get(stops[at] as Stop))),
    findings: findings
      .sort((a, b) => Number(b.certain) - Number(a.certain))
      // A dataset may be on the way by several columns.
      .filter((one, at, all) => all.findIndex(({ dataset }) => dataset === one.dataset) === at),
    unjudged: [...outcomes].flatMap(([stop, reason]) =>
      typeof reason === "string" ? { ...placeOf(stop, flow), reason } : [],
    ),
    origins: stops.filter(({ parents }) => parents.length === 0).map(({ dataset, column }) => ({ dataset, column })),
    lookups: lookups.map(({ dataset }) => dataset),
    warnings: await stalenessOf(workspace, datasets),
    time: series?.time,
    jump: jump && {
      dataset: jump.stop.dataset,
      column: jump.stop.column,
      period: jump.period,
      figure: jump.figure,
      usual: jump.usual,
    },
    ...grounds,
  };
  const unmet = unmetConditions(answer);
  return { ...answer, unmet, complete: grounds.complete && unmet.every(({ condition }) => condition === "sound") };
}

/** The data may have columns that the graph has never seen named. */
async function columnNamed(name: string, flow: DataFlow): Promise<Endpoint> {
  const { graph } = flow.workspace;
  let found: Endpoint;
  try {
    found = findEndpoint(graph, name);
  } catch (error) {
    const dot = name.lastIndexOf(".");
    const owner = graph.datasets().find((dataset) => dataset.name === name.slice(0, dot));
    const table = owner && (await flow.read(owner.name));
    if (!owner || !(table instanceof DataTable)) throw error;
    found = { dataset: owner.name, column: table.column(name.slice(dot + 1)) };
  }
  if (found.column === null) throw new InputError(`probe takes a column. Give it as ${found.dataset}.COLUMN.`);
  return found;
}

function placeOf({ dataset, column, edges }: Stop, flow: DataFlow): Omit<Unjudged, "reason"> {
  return { dataset, column, steps: flow.stepsOf(edges) };
}

function findingsIn(outcomes: ReadonlyMap<Stop, Judgement>, flow: DataFlow): Finding[] {
  return [...outcomes].flatMap(([stop, one]) => (typeof one === "object" ? { ...placeOf(stop, flow), ...one } : []));
}

/** For a jump that no fault accounts for. */
function jumpFinding({ stop, period }: NonNullable<Series["jump"]>, flow: DataFlow): Finding {
  const message =
    stop.parents.length === 0
      ? "The jump is in the source's own rows, which may be true."
      : "The jump first shows here. Look at what the step chooses and computes, and at the tables that it joins.";
  return { ...placeOf(stop, flow), kind: "period-jumped", certain: false, message, period };
}

function withPeriods(hop: ProbeHop, periods: readonly PeriodTotals[] | string = ""): ProbeHop {
  if (typeof periods !== "string") return { ...hop, periods };
  return periods ? { ...hop, notes: [...hop.notes, `From here up there are no periods, because ${periods}.`] } : hop;
}
