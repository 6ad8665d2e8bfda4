// A script, or SQL whose rows cannot be worked out. Only its totals can be held against its sources'.

import { RUNS_FILE } from "../../../model/records.ts";
import { counted, figure } from "../../../report/text.ts";
import type { DataFlow } from "../../data-flow.ts";
import { keyAbove } from "../keys.ts";
import { HALF_CENT, type Totals } from "../meter.ts";
import { type Bench, carried, type Stop } from "../stops.ts";
import { changerOf, hasEffect } from "../traits.ts";
import type { WhereCondition } from "../where.ts";
import type { Judgement, Verdict } from "./outcome.ts";

/** A step's totals, and those of all its sources together, over the same rows. */
interface TotalsAround {
  readonly before: Totals;
  readonly after: Totals;
  /** By the step's key, where its sources have that too. */
  readonly repeats?: { readonly before: number; readonly after: number } | undefined;
}

/** Each choice among a run's figures is tried, so their number is bounded. */
const MOST_FIGURES = 12;

/** SQL is sound where it only passes rows on, and the totals show just that. `reason` is why it has no replay. */
export async function judgeUnseenSql(stop: Stop, reason: string, bench: Bench): Promise<Judgement> {
  const { traits } = stop;
  const passage = await passageOf(stop, stop.conditions, bench);
  const { before, after } = passage;
  const { factor = Number.NaN, slack = 0 } = traits.scaling ?? {};
  const isSameSum =
    Math.abs((after.sum ?? 0) - (before.sum ?? 0) * factor) <= slack * before.rows + before.margin + after.margin;
  // A MERGE is there to keep a table like its source, and an UPDATE or a DELETE to make it differ.
  const changer = changerOf(stop.dataset, [stop.column ?? [], stop.steering].flat(), bench.flow);
  const isAltered = changer !== undefined && changer.action !== "merge";
  const chooses =
    isAltered ||
    traits.deduplicates ||
    hasEffect(traits, "filter", "limit", "intersect", "except", "expand", "unknown");
  if (!chooses && after.rows === before.rows && (stop.column === null || isSameSum)) return undefined;
  const added = hasEffect(traits, "expand", "unknown") ? undefined : addedRepeats(stop, passage, false);
  return added ?? `${rowsText(passage)}. What it should give is not known, because ${reason}.`;
}

/** A script may change the values that a filter looks at, and its counts are of all its rows. So all rows decide. */
export async function judgeScript(stop: Stop, bench: Bench): Promise<Judgement> {
  const judged = async (conditions: readonly WhereCondition[]): Promise<Judgement> =>
    scriptOutcome(stop, await passageOf(stop, conditions, bench), bench.flow);
  return (await judged(stop.conditions)) && judged([]);
}

async function passageOf(
  stop: Stop,
  conditions: readonly WhereCondition[],
  { flow, meter }: Bench,
): Promise<TotalsAround> {
  const parents = [...new Map(stop.parents.map((parent) => [parent.dataset, parent])).values()];
  const shared: { readonly own: WhereCondition; readonly above: WhereCondition[] }[] = [];
  for (const own of conditions) {
    const above: (WhereCondition | string)[] = [];
    for (const parent of parents) above.push(await carried(own, stop, parent, flow));
    if (above.every((one) => typeof one !== "string")) shared.push({ own, above });
  }
  const sources: Totals[] = [];
  let repeats: number | undefined;
  for (const [at, parent] of parents.entries()) {
    const selection = { ...parent, conditions: shared.map(({ above }) => above[at] as WhereCondition) };
    sources.push(await meter.totals(selection));
    const key = stop.traits.adds ? undefined : keyAbove(stop.key, stop, parent, flow);
    if (key) repeats = (repeats ?? 0) + (await meter.keys(selection, key.columns)).repeats;
  }
  const own = { ...stop, conditions: shared.map((one) => one.own) };
  const add = (pick: (totals: Totals) => number): number => sources.reduce((sum, totals) => sum + pick(totals), 0);
  return {
    before: {
      rows: add(({ rows }) => rows),
      sum: sources.every(({ sum }) => sum !== undefined) ? add(({ sum = 0 }) => sum) : undefined,
      ceiling: add(({ ceiling }) => ceiling),
      least: Math.min(...sources.map(({ least }) => least)),
      most: Math.max(...sources.map(({ most }) => most)),
      notNumbers: add(({ notNumbers }) => notNumbers),
      margin: add(({ margin }) => margin),
      fineMargin: add(({ fineMargin }) => fineMargin),
      hasFractionsOfCents: sources.some(({ hasFractionsOfCents }) => hasFractionsOfCents),
    },
    after: await meter.totals(own),
    repeats:
      repeats === undefined
        ? undefined
        : { before: repeats, after: (await meter.keys(own, stop.key?.columns ?? [])).repeats },
  };
}

function rowsText({ before, after }: TotalsAround): string {
  return `${counted(before.rows, "row")} in, ${figure(after.rows)} out`;
}

function addedRepeats({ key }: Stop, passage: TotalsAround, certain: boolean): Verdict | undefined {
  const { repeats } = passage;
  if (!repeats || repeats.after <= repeats.before) return undefined;
  const message = `${rowsText(passage)}, and the rows that repeat ${key?.columns.join(", ")} rise from ${figure(repeats.before)} to ${figure(repeats.after)}. Check the step, unless it is meant to.`;
  return { kind: "rows-added", certain, message };
}

function scriptOutcome(stop: Stop, passage: TotalsAround, flow: DataFlow): Judgement {
  const { before, after, repeats } = passage;
  const added = addedRepeats(stop, passage, stop.key?.from !== "guessed" && after.rows > before.rows);
  if (added) return added;
  const lost = before.rows - after.rows;
  if (repeats && (stop.traits.reported ?? 0) > repeats.before && lost > repeats.before - repeats.after) {
    const message = `${rowsText(passage)}, though only ${figure(repeats.before)} repeat ${stop.key?.columns.join(", ")}. Its de-duplication removes different records, unless they are meant to count as one.`;
    return { kind: "rows-lost", certain: false, message };
  }
  const margin = HALF_CENT * Math.max(before.rows, after.rows) + before.margin;
  const isCount = after.sum === before.rows;
  if (isCount || Math.abs(Number(after.sum) - Number(before.sum)) <= margin) return undefined;
  const hasSums = before.sum !== undefined && after.sum !== undefined;
  const sums = `the sum goes from ${figure(before.sum ?? 0)} to ${figure(after.sum ?? 0)}`;
  const keepsName = stop.parents.every(({ column }) => column?.toLowerCase() === stop.column?.toLowerCase());
  if (hasSums && keepsName && (after.sum ?? 0) > before.ceiling + margin)
    return { kind: "sum-changed", certain: false, message: `In the script, ${sums}. Check it, unless it is meant to.` };
  if (!accountsFor(stop, passage, flow).has(lost))
    return (
      `${rowsText(passage)}${hasSums ? `, and ${sums}` : ""}. ` +
      "No count of its run explains that. If the script is meant to leave rows out, have it report how many."
    );
  if (before.sum === undefined)
    return after.sum === undefined ? undefined : "It is a script, and no sum goes in to hold its own against.";
  // The least and the most that the sum can be once any `lost` of its rows are left out.
  const least = Math.max(before.sum - lost * before.most, before.sum - before.ceiling);
  const most = Math.min(before.sum - lost * before.least, before.ceiling);
  if ((after.sum ?? 0) >= least - margin && (after.sum ?? 0) <= most + margin) return undefined;
  return `The script changes the values: ${sums}. That is right only if it is meant to, as for a change of unit.`;
}

/** The numbers of rows that its counts, its other outputs and the repeats that it removed can stand for. */
function accountsFor({ dataset, edges }: Stop, { repeats }: TotalsAround, flow: DataFlow): Set<number> {
  const lines = flow.stepsOf(edges).flatMap(({ file, line }) => (file === RUNS_FILE ? line : []));
  const { recordedAs } = flow.dataset(dataset);
  const figures = flow.workspace.records.runs
    .filter(({ line }) => lines.includes(line))
    .flatMap(({ counts, outputs }) => [
      ...outputs.map(({ name, rows = 0 }) => (name === recordedAs ? 0 : rows)),
      ...Object.values(counts),
    ]);
  const totals = new Set([0]);
  const removed = repeats ? repeats.before - repeats.after : 0;
  for (const rows of [removed, ...figures].filter((one) => one > 0).slice(0, MOST_FIGURES))
    for (const total of [...totals]) totals.add(total + rows);
  return totals;
}
