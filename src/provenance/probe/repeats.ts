// Repeats that come from a source and reach the figure: which step, if any, was meant to remove them.

import { standingRuns } from "../../model/records.ts";
import { counted } from "../../report/text.ts";
import type { Flow } from "../data-flow.ts";
import { isUntouched, type Judge, repeatsText, type Verdict } from "./judge.ts";
import type { Key, Meter, Stop } from "./stops.ts";

/**
 * A step is to blame where something shows that it should remove them: its SQL or name, its earlier runs, or a key in
 * lineage.yaml. With no such sign the source may be at fault as well, and the verdict says so.
 * `isExplained` is true where another finding already accounts for the repeats.
 */
export async function keptRepeats(
  stops: readonly Stop[],
  isExplained: boolean,
  { judge, meter, flow }: { judge: Judge; meter: Meter; flow: Flow },
): Promise<readonly [Stop, Verdict] | undefined> {
  const kept = (certain: boolean, message: string): Verdict => ({ kind: "repeats-kept", certain, message });
  const passing: { readonly stop: Stop; readonly key: Key; readonly repeats: number }[] = [];
  for (const stop of stops) {
    const passage = await judge.passage(stop);
    if (!passage || passage.before.repeats === 0 || stop.traits.expands) continue;
    const { adds, deduplicates } = stop.traits;
    const { before, after } = passage;
    const key = adds ? stop.parents[0]?.key : stop.key;
    const passes = adds
      ? deduplicates && isUntouched(stop, passage)
      : after.repeats <= before.repeats && (await judge.reachesFigure(stop));
    if (key && passes) passing.push({ stop, key, repeats: adds ? before.repeats : after.repeats });
  }
  for (const { stop, key, repeats } of passing) {
    const earlier = rowsOfEarlierRun(stop, flow);
    const sign =
      earlier !== undefined
        ? `From the same input it gave ${counted(earlier, "row")} before`
        : "It is meant to remove repeats";
    if (earlier !== undefined || stop.traits.deduplicates)
      return [stop, kept(key.from !== "guessed" || !isExplained, `${sign}, but ${repeatsText(repeats, key)}.`)];
  }
  if (isExplained) return undefined;
  const promised = passing.find(({ key }) => key.isPromised);
  if (promised) {
    const message = `${repeatsText(promised.repeats, promised.key)}, though lineage.yaml says that it has one row for each.`;
    return [promised.stop, kept(true, `${message} They come from upstream, and no step up to here removes them.`)];
  }
  const advice = "To settle it, give `key` in lineage.yaml to the first dataset that must have no repeats.";
  const first = passing.find(({ stop }) => !stop.traits.isLoad);
  if (first) {
    const source = first.stop.parents[0]?.dataset;
    const message = `${repeatsText(first.repeats, first.key)}. It lets them through from ${source}, and no later step removes them.`;
    return [
      first.stop,
      kept(false, `${message} Either de-duplication is missing here, or ${source} should not have them. ${advice}`),
    ];
  }
  for (const stop of stops.filter(
    ({ table, key, parents }) => table && key && !parents.some((parent) => parent.table),
  )) {
    if (!(await judge.reachesFigure(stop))) continue;
    const message = `${repeatsText((await meter.totals(stop)).repeats, stop.key as Key)}, and no step removes them. ${advice}`;
    return [stop, { kind: "source-repeated", certain: false, message }];
  }
  return undefined;
}

/** Where the script that made a dataset once made fewer rows of it from the very same bytes. */
function rowsOfEarlierRun({ dataset }: Stop, flow: Flow): number | undefined {
  const { records } = flow.workspace;
  const isOwn = ({ name }: { readonly name: string }): boolean => name === flow.dataset(dataset).recordedAs;
  const latest = standingRuns(records).findLast(({ outputs }) => outputs.some(isOwn))?.run;
  const inputsOf = (run: typeof latest): string => String(run?.inputs.map(({ sha256 }) => sha256 ?? run.id));
  const rowsOf = (run: typeof latest): number => run?.outputs.find(isOwn)?.rows ?? Number.NaN;
  const earlier = records.runs.findLast((run) => inputsOf(run) === inputsOf(latest) && rowsOf(run) < rowsOf(latest));
  return earlier && rowsOf(earlier);
}
