// A column's totals at each hop upstream, and the first hop at which they move unexpectedly.

import { unique } from "../../model/collections.ts";
import { spelling } from "../../model/dataset.ts";
import type { Endpoint } from "../../model/edge.ts";
import { InputError } from "../../model/errors.ts";
import type { ProjectOptions } from "../../project/location.ts";
import { type Grounds, groundsOf } from "../../questions/walk/evidence.ts";
import { findEndpoint } from "../../questions/walk/find-name.ts";
import { givesValue } from "../../questions/walk/origins.ts";
import { walk } from "../../questions/walk/walk.ts";
import { counted } from "../../report/text.ts";
import { Table } from "../data/table.ts";
import { Flow, type StepRef, type Unread, unreadBy } from "../data-flow.ts";
import { stalenessOf } from "../staleness.ts";
import { inWorkspace, problemIn } from "../workspace.ts";
import { guessColumn } from "./guess-column.ts";
import { Judge, type Verdict } from "./judge.ts";
import { chooseKey } from "./keys.ts";
import { keptRepeats } from "./repeats.ts";
import { carried, type Key, Meter, type Stop, stopsOf } from "./stops.ts";
import { whyUnjudged } from "./unjudged.ts";
import { type Condition, parseWhere } from "./where.ts";

export interface ProbeOptions extends ProjectOptions {
  /** Conditions on the dataset's own columns. All must hold. */
  readonly where?: string | readonly string[] | undefined;
  /** The columns that name one record, wherever a hop has them. */
  readonly key?: readonly string[] | undefined;
}

export interface ProbeHop extends Endpoint, Partial<Unread> {
  readonly depth: number;
  readonly location?: string | undefined;
  /** The steps that make it, and what they compute it by. */
  readonly steps: readonly StepRef[];
  readonly expression?: string | undefined;
  readonly rows?: number | undefined;
  readonly key?: Omit<Key, "isPromised"> | undefined;
  readonly distinctKeys?: number | undefined;
  readonly sum?: number | undefined;
  /** The conditions that its figures are under. */
  readonly filters: readonly string[];
  /** Those that could not be carried here from the next hop down. */
  readonly lostFilters: readonly { readonly filter: string; readonly reason: string }[];
  /** What to know when reading its figures. */
  readonly notes: readonly string[];
}

export interface Finding extends Verdict, Endpoint {
  /** Empty at a source. */
  readonly steps: readonly StepRef[];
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
  readonly warnings: readonly string[];
}

/** `name` is `dataset.column`. */
export async function probe(name: string, options: ProbeOptions = {}): Promise<Probe> {
  const conditions = [options.where ?? []].flat().flatMap(parseWhere);
  const { key: givenKey = [] } = options;
  return inWorkspace(options, async (workspace) => {
    const { graph } = workspace;
    const flow = new Flow(workspace);
    const start = await columnNamed(name, flow);
    const trail = walk(graph, start, "upstream", { follows: givesValue });
    const stops = await stopsOf(trail, flow);
    const last = stops.at(-1) as Stop;
    last.conditions = conditions.map((one) => ({ ...one, column: last.table?.column(one.column) ?? one.column }));
    const hasKey = ({ dataset }: Stop): boolean =>
      givenKey.every((column) => spelling(flow.columnsOf(dataset), column));
    if (!stops.some(hasKey))
      throw new InputError(`No hop has the column ${givenKey.join(" together with ")}. Correct --key.`);

    const meter = new Meter();
    const hops: ProbeHop[] = [];
    for (const stop of stops.toReversed()) hops.unshift(await measured(stop, givenKey, flow, meter));
    const judge = new Judge(flow, meter);
    const findings = await findingsAt(stops, judge, flow, meter);
    const unjudged = await unjudgedAt(stops, findings, judge, flow);
    const warnings = await stalenessOf(
      workspace,
      stops.map(({ dataset }) => dataset),
    );
    const grounds = groundsOf(graph, trail.gaps);
    return {
      start,
      hops,
      findings,
      unjudged,
      origins: stops.filter(({ parents }) => parents.length === 0).map(({ dataset, column }) => ({ dataset, column })),
      warnings,
      ...grounds,
      complete: grounds.complete && unjudged.length + warnings.length === 0 && !hops.some(({ problem }) => problem),
    };
  });
}

/** The data may have columns that the graph has never seen named. */
async function columnNamed(name: string, flow: Flow): Promise<Endpoint> {
  const { graph } = flow.workspace;
  let found: Endpoint;
  try {
    found = findEndpoint(graph, name);
  } catch (error) {
    const dot = name.lastIndexOf(".");
    const owner = graph.datasets().find((dataset) => dataset.name === name.slice(0, dot));
    const table = owner && (await flow.read(owner.name));
    if (!owner || !(table instanceof Table)) throw error;
    found = { dataset: owner.name, column: table.column(name.slice(dot + 1)) };
  }
  if (found.column === null) throw new InputError(`probe takes a column. Give it as ${found.dataset}.COLUMN.`);
  return found;
}

/** Every stop below this one has been measured. One that fails here counts as unread from then on. */
async function measured(stop: Stop, givenKey: readonly string[], flow: Flow, meter: Meter): Promise<ProbeHop> {
  const [child] = stop.children;
  const guess = child && (await guessColumn(stop, child, flow, meter).catch(problemIn));
  const { dataset, column, depth, edges, table } = stop;
  const tried = child?.conditions.map((one) => ({ filter: one.text, result: carried(one, child, stop, flow) }));
  if (tried) stop.conditions = tried.flatMap(({ result }) => (typeof result === "string" ? [] : result));
  const lost = new Map(tried?.flatMap(({ filter, result }) => (typeof result === "string" ? [[filter, result]] : [])));
  const hop = {
    dataset,
    column,
    depth,
    steps: flow.stepsOf(edges),
    expression:
      stop.traits.isScript || column === null ? undefined : edges.find(({ expression }) => expression)?.expression,
    filters: unique(stop.conditions.map(({ text }) => text)),
    lostFilters: [...lost].map(([filter, reason]) => ({ filter, reason })),
    notes: [],
  };
  try {
    stop.key = await chooseKey(stop, givenKey, flow, meter);
    if (!table) return { ...hop, ...stop.unread };
    const { rows, keys, sum, notNumbers } = await meter.totals(stop);
    const notes = await unfitNotes(table, stop.conditions);
    if (guess) notes.push(guess);
    // A column of words simply has no sum.
    stop.hasPartialSum =
      notNumbers > 0 && (sum !== undefined || (await table.count(table.looksLikeNumber(column as string))) > 0);
    if (stop.hasPartialSum) notes.push(`The sum leaves out ${await table.nonNumbers(column as string, notNumbers)}`);
    if (stop.conditions.length > 0 && child?.traits.isScript)
      notes.push(`Its filter was carried by name through a script, which may change the values that it looks at.`);
    const key = stop.key && { columns: stop.key.columns, from: stop.key.from };
    return { ...hop, location: table.name, rows, key, distinctKeys: keys, sum, notes };
  } catch (error) {
    stop.table = undefined;
    return { ...hop, ...unreadBy(error) };
  }
}

async function unfitNotes(table: Table, conditions: readonly Condition[]): Promise<string[]> {
  const notes: string[] = [];
  for (const { column, operator, values, text } of conditions) {
    const count = /^[<>]=?$/.test(operator) ? await table.count(table.isUnlike(column, values[0] ?? "")) : 0;
    if (count > 0)
      notes.push(`${text} cannot judge ${counted(count, "row")}, where ${column} is not a plain number or ISO date.`);
  }
  return unique(notes);
}

async function unjudgedAt(
  stops: readonly Stop[],
  findings: readonly Finding[],
  judge: Judge,
  flow: Flow,
): Promise<Unjudged[]> {
  const unjudged: Unjudged[] = [];
  for (const stop of stops) {
    const { dataset, column, table, parents, children, edges } = stop;
    // A source's sum is spoken of at the step that reads it.
    const isRead = parents.length === 0 && children.length > 0;
    if (!table || isRead || findings.some((finding) => finding.dataset === dataset)) continue;
    const reason = await whyUnjudged(stop, judge, flow);
    if (reason) unjudged.push({ dataset, column, steps: flow.stepsOf(edges), reason });
  }
  return unjudged;
}

async function findingsAt(stops: readonly Stop[], judge: Judge, flow: Flow, meter: Meter): Promise<Finding[]> {
  const verdicts = new Map<Stop, Verdict>();
  const isFirstRead = ({ parents }: Stop): boolean => !parents.some(({ table }) => table);
  for (const stop of stops.filter(({ table }) => table)) {
    const verdict = await (isFirstRead(stop) ? judge.source(stop) : judge.step(stop));
    // A dataset may be on the way by several columns.
    if (verdict && ![...verdicts.keys()].some(({ dataset }) => dataset === stop.dataset)) verdicts.set(stop, verdict);
  }
  const isExplained = [...verdicts.values()].some(
    ({ kind, certain }) => kind === "rows-added" || (kind === "source-repeated" && certain),
  );
  const kept = await keptRepeats(stops, isExplained, { judge, meter, flow });
  if (kept && !verdicts.get(kept[0])?.certain) verdicts.set(...kept);
  return stops
    .flatMap((stop) => {
      const verdict = verdicts.get(stop);
      const steps = isFirstRead(stop) ? [] : flow.stepsOf(stop.edges);
      return verdict ? { dataset: stop.dataset, column: stop.column, ...verdict, steps } : [];
    })
    .sort((a, b) => Number(b.certain) - Number(a.certain));
}
