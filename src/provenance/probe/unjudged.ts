// The steps that nothing was found at, and that cannot be called sound either.

import { RUNS_FILE } from "../../model/records.ts";
import { counted, figure } from "../../report/text.ts";
import type { Flow } from "../data-flow.ts";
import { CENT, type Judge, type Passage, sumsLeft } from "./judge.ts";
import type { Stop } from "./stops.ts";

/** Each choice among a run's figures is tried, so their number is bounded. */
const MOST_FIGURES = 12;

/** Undefined where the figures show the step to be sound, or its SQL says what it does. */
export async function whyUnjudged(stop: Stop, judge: Judge, flow: Flow): Promise<string | undefined> {
  const unsummed = [...stop.parents, stop].find(({ hasPartialSum }) => hasPartialSum);
  if (unsummed) return `The sum of ${unsummed.dataset}.${unsummed.column} could not be read in full.`;
  const passage = stop.traits.isScript ? await judge.passage(stop) : undefined;
  if (!passage || !unexplained(stop, passage, flow)) return undefined;
  // A script's counts are of all its rows, so a filter's rows cannot be held against them.
  return unexplained(stop, (await judge.passage(stop, [])) as Passage, flow);
}

function unexplained(stop: Stop, passage: Passage, flow: Flow): string | undefined {
  const { before, after } = passage;
  const margin = CENT * Math.max(before.rows, after.rows) + 1e-9 * before.ceiling;
  const isCount = after.sum === before.rows;
  if (isCount || Math.abs(Number(after.sum) - Number(before.sum)) <= margin) return undefined;
  const hasSums = before.sum !== undefined && after.sum !== undefined;
  const sums = `the sum goes from ${figure(before.sum ?? 0)} to ${figure(after.sum ?? 0)}`;
  const lost = before.rows - after.rows;
  if (!accountsFor(stop, passage, flow).has(lost))
    return (
      `${counted(before.rows, "row")} in, ${figure(after.rows)} out${hasSums ? `, and ${sums}` : ""}. ` +
      "No count of its run explains that. If the script is meant to leave rows out, have it report how many."
    );
  if (before.sum === undefined)
    return after.sum === undefined ? undefined : "It is a script, and no sum goes in to hold its own against.";
  const [least, most] = sumsLeft(before, lost);
  if ((after.sum ?? 0) >= least - margin && (after.sum ?? 0) <= most + margin) return undefined;
  return `The script changes the values: ${sums}. That is right only if it is meant to, as for a change of unit.`;
}

/** The numbers of rows that its counts, its other outputs and the repeats that it removed can stand for. */
function accountsFor({ dataset, edges }: Stop, { before, after }: Passage, flow: Flow): Set<number> {
  const lines = flow.stepsOf(edges).flatMap(({ file, line }) => (file === RUNS_FILE ? line : []));
  const { recordedAs } = flow.dataset(dataset);
  const figures = flow.workspace.records.runs
    .filter(({ line }) => lines.includes(line))
    .flatMap(({ counts, outputs }) => [
      ...outputs.map(({ name, rows = 0 }) => (name === recordedAs ? 0 : rows)),
      ...Object.values(counts),
    ]);
  const repeats = after.keys === undefined ? 0 : before.repeats - after.repeats;
  const totals = new Set([0]);
  for (const rows of [repeats, ...figures].filter((one) => one > 0).slice(0, MOST_FIGURES))
    for (const total of [...totals]) totals.add(total + rows);
  return totals;
}
