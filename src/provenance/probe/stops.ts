// The columns that a figure passes through, and what a filter on one becomes at the next.

import { getOrAdd, groupBy, unique } from "../../model/collections.ts";
import { spelling } from "../../model/dataset.ts";
import { type Endpoint, type GraphEdge, STAR } from "../../model/edge.ts";
import type { GraphReader } from "../../model/graph-reader.ts";
import type { Formula } from "../../model/row-plan.ts";
import { sourcesFirst } from "../../model/topological-order.ts";
import { hopsFrom } from "../../questions/walk/hops.ts";
import { givesValue } from "../../questions/walk/origins.ts";
import { type Walk, type WalkLink, type WalkNode, walk } from "../../questions/walk/walk.ts";
import type { DataTable } from "../data/table.ts";
import type { DataFlow, Unread } from "../data-flow.ts";
import { problemIn } from "../workspace.ts";
import type { Key } from "./keys.ts";
import type { MeasuredRows, Meter } from "./meter.ts";
import { type BoundRows, enclosed, formulaOver, placeIn } from "./replay/bind.ts";
import { askedOf, noTable, type Replays } from "./replay/replay.ts";
import { type Traits, traitsOf } from "./traits.ts";
import { holding, type TestedValue, type WhereCondition } from "./where.ts";

export interface Stop extends MeasuredRows {
  readonly dataset: string;
  readonly depth: number;
  column: string | null;
  table?: DataTable | undefined;
  unread?: Unread | undefined;
  readonly parents: Stop[];
  readonly children: Stop[];
  /** Those that give it its value. */
  readonly edges: readonly GraphEdge[];
  readonly traits: Traits;
  /** What its SQL gives from its sources, or why that is unknown. */
  readonly replay: BoundRows | string;
  /** Its other columns that later steps filter, join, group or rank by, or that such columns are made from. */
  steering: readonly string[];
  conditions: readonly WhereCondition[];
  key?: Key | undefined;
  /** It holds amounts that could not be read as numbers. */
  hasPartialSum?: boolean;
}

/** What the parts of a probe share. */
export interface Bench {
  readonly flow: DataFlow;
  readonly meter: Meter;
  readonly replays: Replays;
}

/** The way of a column's value. */
export function trailOf(start: Endpoint, graph: GraphReader): Walk {
  // A table and its partition each count as filling the other, and are the same rows.
  const isMutual = ({ step, from, to }: GraphEdge): boolean =>
    from.dataset !== to.dataset &&
    graph.edgesAt(from.dataset, "upstream").some((back) => back.step === step && back.from.dataset === to.dataset);
  return walk(graph, start, "upstream", { follows: (edge) => givesValue(edge) && !isMutual(edge) });
}

/** Where the SQL leaves open which of several tables has a column, the data settles it. */
async function settledLinks({ links, start }: Walk, { flow, replays }: Bench): Promise<Map<WalkNode, WalkLink[]>> {
  const ruledOut = new Set<WalkLink>();
  for (const link of links) {
    const { dataset, column } = link.to;
    const scan = await replays.scanOf(dataset, [column ?? start.column ?? ""]);
    const isOpen = link.edges.every(({ certain, assumed, from }) => !assumed && (!certain || from.column === STAR));
    const isAbsent = column !== null && column !== STAR && "kind" in scan && !spelling(scan.names, column);
    if (column === null ? !givesRows(link, flow) : isOpen && isAbsent) ruledOut.add(link);
  }
  const all = groupBy(links, ({ from }) => from);
  const kept = groupBy(
    links.filter((link) => !ruledOut.has(link)),
    ({ from }) => from,
  );
  // With no source left, the hop would pass for an origin.
  return new Map([...all, ...kept]);
}

/** Origins first. */
export async function stopsOf(walk: Walk, bench: Bench): Promise<Stop[]> {
  const { flow, replays } = bench;
  const linksFrom = await settledLinks(walk, bench);
  const nodes = sourcesFirst([walk.start], (node) => linksFrom.get(node)?.map(({ to }) => to) ?? []);
  const stops = new Map<WalkNode, Stop>();
  for (const node of nodes) {
    const { dataset, depth } = node;
    const links = linksFrom.get(node) ?? [];
    const edges = links.flatMap((link) => link.edges);
    // Any that is not there yet is on a cycle.
    const parents = links.flatMap(({ to }) => (to.dataset === dataset ? [] : (stops.get(to) ?? [])));
    const scan = await replays.scanOf(dataset, [node.column ?? walk.start.column ?? ""]);
    const arrival = walk.links.find(({ to }) => to === node)?.edges[0];
    const named = node.column === STAR ? null : node.column;
    const column = (arrival && flow.realName(dataset, named, arrival)) ?? named;
    const [traits, replay] = [traitsOf(dataset, edges, flow), await replays.rowsOf(dataset)];
    const stop: Stop = {
      dataset,
      depth,
      column,
      parents,
      children: [],
      edges,
      traits,
      replay,
      steering: [],
      conditions: [],
    };
    if (!("kind" in scan)) stop.unread = scan;
    else if (column !== null && spelling(scan.names, column) && !spelling(scan.table.columns, column))
      stop.unread = noTable(`${dataset}.${column}`, "of what its expression uses");
    else stop.table = scan.table;
    for (const parent of parents) parent.children.push(stop);
    stops.set(node, stop);
  }
  const all = [...stops.values()];
  for (const stop of all.toReversed()) stop.steering = steeringOf(stop, flow);
  return all;
}

/** A count is of the rows that a step starts from, and not of those that it looks up with a left join or a function. */
function givesRows({ to: { dataset }, edges }: WalkLink, flow: DataFlow): boolean {
  return edges.some(({ step, opaque }) => {
    const { facts } = flow.step(step);
    const joins = facts?.rowEffects.flatMap((effect) => (effect.type === "join" ? effect : [])) ?? [];
    const isLookedUp = joins.some(
      ({ side, joined, over }) => side === "left" && joined.includes(dataset) && !over.includes(dataset),
    );
    return opaque || !facts || (facts.rowSources.includes(dataset) && !isLookedUp);
  });
}

/** The datasets off the figure's way that its steps join or filter by, and those that such a view shows. */
export async function lookupsOf(stops: readonly Stop[], { flow, replays }: Bench): Promise<Stop[]> {
  const lookups = new Map<string, Stop>();
  const readers = new Set(stops.filter(({ parents }) => parents.length > 0));
  for (const reader of readers)
    for (const dataset of flow.parentsOf(reader.dataset)) {
      if (stops.some((stop) => stop.dataset === dataset)) continue;
      const [scan, replay] = [await replays.scanOf(dataset), await replays.rowsOf(dataset)];
      const edges = flow.edgesInto(dataset).filter(givesValue);
      const table = "kind" in scan ? scan.table : undefined;
      const own = {
        dataset,
        depth: reader.depth + 1,
        column: null,
        table,
        edges,
        traits: traitsOf(dataset, edges, flow),
      };
      const lookup = getOrAdd(
        lookups,
        dataset,
        (): Stop => ({ ...own, replay, parents: [], children: [], steering: [], conditions: [] }),
      );
      lookup.children.push(reader);
      lookup.steering = steeringOf(lookup, flow);
      if (table?.relation.isView) readers.add(lookup);
    }
  return [...lookups.values()].reverse();
}

function steeringOf({ dataset, column, children }: Stop, flow: DataFlow): string[] {
  const used = children.flatMap((child) => {
    const edges = flow.edgesInto(child.dataset);
    const hops = [child.column ?? [], child.steering]
      .flat()
      .flatMap((name) => hopsFrom({ dataset: child.dataset, column: name }, edges, "upstream", false));
    const choosing = edges.filter(({ to, kind }) => to.column === null && kind !== "sort");
    return [...hops.map(({ to }) => to), ...choosing.map(({ from }) => from)];
  });
  const names = used.flatMap(
    (end) => (end.dataset === dataset && spelling(flow.columnsOf(dataset), end.column ?? "")) || [],
  );
  return unique(names).filter((name) => name !== column);
}

/** Whether something holds for a stop, or for one between it and the figure. */
export function holdsBelow(stop: Stop, test: (traits: Traits) => boolean): boolean {
  const below = new Set([stop]);
  for (const { children } of below) for (const child of children) below.add(child);
  return [...below].some(({ traits }) => test(traits));
}

/** The same subject on a source of `child`, or why there is none. */
export async function carried<Own extends TestedValue>(
  subject: Own,
  child: Stop,
  parent: Stop,
  flow: DataFlow,
): Promise<Own | string> {
  const { replay } = child;
  const pieces: Formula[] = [];
  for (const piece of subject.formula ?? [{ column: subject.column }]) {
    if (typeof piece === "string" || !("column" in piece)) {
      pieces.push([piece]);
      continue;
    }
    const name = `${child.dataset}.${piece.column}`;
    const found = flow.counterpart(child.dataset, piece.column, parent.dataset);
    const at = typeof replay === "string" ? -1 : placeIn(replay.names, piece.column);
    const formula =
      found && found.how !== "computed"
        ? [{ column: found.columns[0] as string }]
        : at >= 0 && enclosed(formulaOver(replay as BoundRows, at, parent.dataset));
    if (formula) pieces.push(formula);
    else if (found) return `${name} is computed${found.expression ? ` (${found.expression})` : ""}`;
    else return `${name} does not come from ${parent.dataset}`;
  }
  const formula = pieces.flat();
  const [only] = formula.length === 1 ? formula : [];
  if (typeof only === "object" && "column" in only) return { ...subject, column: only.column, formula: undefined };
  const computed = { ...subject, formula };
  const test = async (table: DataTable): Promise<unknown> =>
    askedOf(table.count(`${(await holding(table, computed)).text(subject.column)} IS NULL`));
  const problem = parent.table && (await test(parent.table).then(() => undefined, problemIn));
  return problem ?? computed;
}
