// Measures each stop: the conditions that reach it, its key and its totals.

import { unique } from "../../model/collections.ts";
import { counted } from "../../report/text.ts";
import type { DataTable } from "../data/table.ts";
import { unreadBy } from "../data-flow.ts";
import { problemIn } from "../workspace.ts";
import { guessColumn } from "./guess-column.ts";
import { chooseKeys } from "./keys.ts";
import type { ProbeHop } from "./probe.ts";
import { type Bench, carried, type Stop } from "./stops.ts";
import { holding, type WhereCondition } from "./where.ts";

/** `stops` has the origins first. One that fails here counts as unread from then on. */
export async function measure(
  stops: readonly Stop[],
  conditions: readonly WhereCondition[],
  givenKey: readonly string[],
  bench: Bench,
): Promise<ProbeHop[]> {
  const start = stops.at(-1) as Stop;
  start.conditions = conditions.map((one) => ({ ...one, column: start.table?.column(one.column) ?? one.column }));
  const hops: ProbeHop[] = [];
  for (const stop of stops.toReversed()) hops.unshift(await hopAt(stop, bench));
  await chooseKeys(stops, givenKey, bench);
  for (const [at, stop] of stops.entries()) {
    const { columns, from } = stop.key ?? {};
    if (!columns || !from) continue;
    hops[at] = {
      ...(hops[at] as ProbeHop),
      key: { columns, from },
      distinctKeys: (await bench.meter.keys(stop, columns)).keys,
    };
  }
  return hops;
}

/** Every stop below this one has been measured. */
async function hopAt(stop: Stop, bench: Bench): Promise<ProbeHop> {
  const { flow, meter } = bench;
  const [child] = stop.children;
  const guess = child && (await guessColumn(stop, child, flow, meter).catch(problemIn));
  const lostFilters = await carryConditions(stop, bench);
  const { dataset, column, depth, edges, table } = stop;
  const hop = {
    dataset,
    column,
    depth,
    steps: flow.stepsOf(edges),
    expression:
      stop.traits.isScript || column === null ? undefined : edges.find(({ expression }) => expression)?.expression,
    filters: unique(stop.conditions.map(({ text }) => text)),
    lostFilters,
    notes: [],
  };
  if (!table) return { ...hop, ...stop.unread };
  try {
    const { rows, sum, notNumbers } = await meter.totals(stop);
    const notes = await unfitNotes(table, stop.conditions);
    if (guess) notes.push(guess);
    // A column of words simply has no sum.
    stop.hasPartialSum =
      notNumbers > 0 && (sum !== undefined || (await table.count(table.looksLikeNumber(column as string))) > 0);
    if (stop.hasPartialSum) notes.push(`The sum leaves out ${await table.nonNumbers(column as string, notNumbers)}`);
    if (stop.conditions.length > 0 && child?.traits.isScript)
      notes.push(`Its filter was carried by name through a script, which may change the values that it looks at.`);
    const location = flow.dataset(dataset).kind === "ephemeral" ? undefined : table.name;
    return { ...hop, location, rows, sum, notes };
  } catch (error) {
    stop.table = undefined;
    return { ...hop, ...unreadBy(error) };
  }
}

/** Gives a stop the conditions that hold for all that its children take from it, and returns the others. */
async function carryConditions(stop: Stop, { flow }: Bench): Promise<ProbeHop["lostFilters"]> {
  const lost = new Map<string, string>();
  const each: WhereCondition[][] = [];
  for (const child of stop.children) {
    const own: WhereCondition[] = [];
    for (const condition of child.conditions) {
      const result = await carried(condition, child, stop, flow);
      if (typeof result === "string") lost.set(condition.text, result);
      else own.push(result);
    }
    each.push(own);
  }
  const isShared = (one: WhereCondition): boolean =>
    each.every((own) => own.some((other) => JSON.stringify(other) === JSON.stringify(one)));
  for (const { text } of each.flat().filter((one) => !isShared(one)))
    if (!lost.has(text)) lost.set(text, "the figure takes other rows of it by another way");
  stop.conditions = each[0]?.filter(isShared) ?? stop.conditions;
  return [...lost].map(([filter, reason]) => ({ filter, reason }));
}

async function unfitNotes(whole: DataTable, conditions: readonly WhereCondition[]): Promise<string[]> {
  const notes: string[] = [];
  for (const condition of conditions.filter(({ operator }) => /^[<>]=?$/.test(operator))) {
    const { column, values, text } = condition;
    const table = await holding(whole, condition);
    const count = await table.count(table.isUnlike(column, values[0] ?? ""));
    if (count > 0)
      notes.push(`${text} cannot judge ${counted(count, "row")}, where ${column} is not a plain number or ISO date.`);
  }
  return unique(notes);
}
