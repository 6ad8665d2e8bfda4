// Repeats that a step was given and that reach the figure: which step, if any, was meant to remove them.

import { standingRuns } from "../../../model/records.ts";
import { counted } from "../../../report/text.ts";
import type { DataFlow } from "../../data-flow.ts";
import { problemIn } from "../../workspace.ts";
import { deduplicatedBy, type Key } from "../keys.ts";
import { countMarks } from "../replay/replay.ts";
import type { Bench, Stop } from "../stops.ts";
import { repeatsText, type Verdict } from "./outcome.ts";
import { keyMark, marksOf } from "./row-passage.ts";

/** Repeats that come out of a step. `columns` is their key there, unless the step does not keep it. */
interface Passing {
  readonly stop: Stop;
  readonly from: Stop;
  readonly repeats: number;
  readonly columns: readonly string[] | undefined;
}

/** The steps by which a stop's repeats get to the figure, nearest first. Undefined where none get there. */
async function wayToFigure(
  stop: Stop,
  columns: readonly string[] | undefined,
  repeats: number,
  bench: Bench,
  deadEnds = new Set<Stop>(),
): Promise<Passing[] | undefined> {
  if (repeats === 0 || deadEnds.has(stop)) return undefined;
  if (stop.children.length === 0 || (stop.traits.adds && columns === undefined)) return [];
  for (const child of stop.children) {
    const passing = await passingThrough(child, stop, columns, repeats, bench);
    const rest = await wayToFigure(child, passing.columns, passing.repeats, bench, deadEnds);
    if (rest) return [passing, ...rest];
  }
  deadEnds.add(stop);
  return undefined;
}

async function passingThrough(
  stop: Stop,
  from: Stop,
  key: readonly string[] | undefined,
  given: number,
  { flow, meter }: Bench,
): Promise<Passing> {
  const heirs = stop.traits.adds ? undefined : key?.map((column) => flow.heir(from.dataset, column, stop.dataset));
  const columns = heirs?.every((column) => column !== undefined) ? heirs : undefined;
  if (columns && stop.table) return { stop, from, columns, repeats: (await meter.keys(stop, columns)).repeats };
  if (key && from.table && typeof stop.replay !== "string") {
    const marks = await marksOf(stop, (parent, table) => (parent === from ? keyMark(table, key) : undefined));
    const count = await countMarks(stop.replay, stop.column, { ...marks, isOfOneSource: true }).catch(problemIn);
    if (typeof count !== "string") return { stop, from, columns, repeats: count.repeats };
  }
  // Where the repeats can no longer be told from other rows, they are taken to go on unless the step removes some.
  const size = async (at: Stop): Promise<number> => (at.table ? (await meter.totals(at)).rows : Number.NaN);
  const removes = stop.traits.deduplicates && (await size(from)) - (await size(stop)) >= given && !stop.traits.adds;
  return { stop, from, columns, repeats: removes ? 0 : given };
}

async function wayOf(stop: Stop, columns: readonly string[], bench: Bench): Promise<Passing[] | undefined> {
  return wayToFigure(stop, columns, (await bench.meter.keys(stop, columns)).repeats, bench);
}

/** Whether a stop has repeats that no later step removes. */
export async function reachesFigure(stop: Stop, columns: readonly string[], bench: Bench): Promise<boolean> {
  return (await wayOf(stop, columns, bench)) !== undefined;
}

/**
 * A step is to blame where something shows that it should remove them: its SQL or name, its earlier runs, or a key in
 * lineage.yaml. With no such sign the source may be at fault as well, and the verdict says so.
 * `isExplained` is true where another finding already accounts for the repeats.
 */
export async function keptRepeats(
  stops: readonly Stop[],
  isExplained: boolean,
  bench: Bench,
): Promise<readonly [Stop, Verdict] | undefined> {
  const kept = (certain: boolean, message: string): Verdict => ({ kind: "repeats-kept", certain, message });
  const ways: { readonly start: Stop; readonly key: Key; readonly way: Passing[] }[] = [];
  for (const start of stops) {
    const { key } = start;
    const way = start.table && key && (await wayOf(start, key.columns, bench));
    if (way) ways.push({ start, key, way });
  }
  for (const { key, way } of ways)
    for (const { stop, from, repeats, columns = key.columns } of way) {
      const earlier = rowsOfEarlierRun(stop, bench.flow);
      const isMeantTo = stop.traits.deduplicates || deduplicatedBy(stop, from, bench.flow).length > 0;
      if (earlier === undefined && !isMeantTo) continue;
      const sign =
        earlier === undefined
          ? "It is meant to remove repeats"
          : `From the same input it gave ${counted(earlier, "row")} before`;
      const unless = key.from === "guessed" ? " If they are different records, give it `key` in lineage.yaml." : "";
      const cause = key.surplus ? ` It goes by ${key.surplus} too, in which they differ.${unless}` : "";
      const certain = key.from !== "guessed" || (!isExplained && !key.surplus);
      return [stop, kept(certain, `${sign}, but ${repeatsText(repeats, { ...key, columns })}.${cause}`)];
    }
  if (isExplained) return undefined;
  for (const { start, key } of ways.filter((one) => one.key.isPromised)) {
    const { repeats } = await bench.meter.keys(start, key.columns);
    const message = `${repeatsText(repeats, key)}, though lineage.yaml says that it has one row for each.`;
    return [start, kept(true, `${message} They come from upstream, and no step up to here removes them.`)];
  }
  const advice = "To settle it, give `key` in lineage.yaml to the first dataset that must have no repeats.";
  const { start, key, way } = ways.find((one) => !one.start.parents.some(({ table }) => table)) ?? {};
  if (!start || !key) return undefined;
  const first = way?.find(({ stop }) => !stop.traits.isLoad && !stop.traits.adds && stop.table);
  if (first) {
    const { dataset } = first.from;
    const message = `${repeatsText(first.repeats, key)}. It lets them through from ${dataset}, and no later step removes them.`;
    return [
      first.stop,
      kept(false, `${message} Either de-duplication is missing here, or ${dataset} should not have them. ${advice}`),
    ];
  }
  const message = `${repeatsText((await bench.meter.keys(start, key.columns)).repeats, key)}, and no step removes them. ${advice}`;
  return [start, { kind: "source-repeated", certain: false, message }];
}

/** Where the script that made a dataset once made fewer rows of it from the very same bytes. */
function rowsOfEarlierRun({ dataset }: Stop, flow: DataFlow): number | undefined {
  const { records } = flow.workspace;
  const isOwn = ({ name }: { readonly name: string }): boolean => name === flow.dataset(dataset).recordedAs;
  const latest = standingRuns(records).findLast(({ outputs }) => outputs.some(isOwn))?.run;
  const inputsOf = (run: typeof latest): string => String(run?.inputs.map(({ sha256 }) => sha256 ?? run.id));
  const rowsOf = (run: typeof latest): number => run?.outputs.find(isOwn)?.rows ?? Number.NaN;
  const earlier = records.runs.findLast((run) => inputsOf(run) === inputsOf(latest) && rowsOf(run) < rowsOf(latest));
  return earlier && rowsOf(earlier);
}
