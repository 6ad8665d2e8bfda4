// Puts each stop through its checks.

import { problemIn } from "../../workspace.ts";
import { type Bench, holdsBelow, type Stop } from "../stops.ts";
import { fillersOf } from "../traits.ts";
import type { Judgement } from "./outcome.ts";
import { reconcile } from "./reconcile.ts";
import { keptRepeats, reachesFigure } from "./repeats.ts";
import { judgePassage, mergedRecords } from "./row-passage.ts";
import { judgeSource } from "./sources.ts";
import { judgeScript, judgeUnseenSql } from "./unseen-steps.ts";

/** `stops` has the origins first. Those that could not be read get no outcome. */
export async function judge(stops: readonly Stop[], bench: Bench): Promise<Map<Stop, Judgement>> {
  const outcomes = new Map<Stop, Judgement>();
  for (const stop of stops.filter(({ table }) => table))
    outcomes.set(stop, await judgeStop(stop, bench).catch(problemIn));
  const isExplained = [...outcomes.values()].some(
    (one) => typeof one === "object" && (one.kind === "rows-added" || (one.kind === "source-repeated" && one.certain)),
  );
  const [stop, kept] = (await keptRepeats(stops, isExplained, bench)) ?? [];
  const own = stop && outcomes.get(stop);
  if (stop && !(typeof own === "object" && own.certain)) outcomes.set(stop, kept);
  return outcomes;
}

/** A table that is only looked up counts where it is not what its SQL gives. One that cannot be told is taken as it is. */
export async function judgeLookups(lookups: readonly Stop[], bench: Bench): Promise<Map<Stop, Judgement>> {
  const outcomes = new Map<Stop, Judgement>();
  for (const lookup of lookups) {
    const { table, replay } = lookup;
    const outcome = table && typeof replay !== "string" && (await reconcile(lookup, replay, bench).catch(problemIn));
    if (typeof outcome === "object") outcomes.set(lookup, outcome);
  }
  return outcomes;
}

async function judgeStop(stop: Stop, bench: Bench): Promise<Judgement> {
  const { parents, children } = stop;
  // A source's sum is spoken of at the step that reads it.
  const unsummed =
    parents.length > 0 || children.length === 0 ? [...parents, stop].find((one) => one.hasPartialSum) : undefined;
  const partial = unsummed && `The sum of ${unsummed.dataset}.${unsummed.column} could not be read in full.`;
  if (!parents.some(({ table }) => table))
    return worst(await judgeSource(stop, bench), partial, parents.length === 0 ? whyNoOrigin(stop, bench) : undefined);
  const unread = parents.find(({ table }) => !table);
  if (unread) return `Its source ${unread.dataset} could not be read.`;
  const outcome = await (stop.traits.isScript ? judgeScript(stop, bench) : judgeSql(stop, bench));
  return partial && (typeof outcome !== "object" || outcome.kind === "sum-changed") ? partial : outcome;
}

/** A column can have no source in the graph, and still be some step's work. */
function whyNoOrigin({ dataset, edges }: Stop, { flow }: Bench): string | undefined {
  if (edges.length > 0) return "It is computed from its own earlier values, which are gone.";
  const filler = fillersOf(dataset, flow).find(({ facts, writes }) =>
    facts?.rowSources.some((name) => !writes.includes(name)),
  );
  return (
    filler && `${filler.file}:${filler.line} fills it from other tables, and is not seen to give this column a source.`
  );
}

async function judgeSql(stop: Stop, bench: Bench): Promise<Judgement> {
  const { replay, key } = stop;
  const merged = await mergedRecords(stop, bench);
  if (typeof replay === "string") return merged ?? judgeUnseenSql(stop, replay, bench);
  const table = await reconcile(stop, replay, bench).catch((error) => judgeUnseenSql(stop, problemIn(error), bench));
  const passage = await judgePassage(stop, replay, bench).catch(
    (error) => `Its rows cannot be followed through its joins, because ${problemIn(error)}.`,
  );
  // Rows that a join repeats do no harm where a later step removes them again.
  const repeats =
    typeof passage === "object" && passage.kind === "rows-added" && key
      ? await bench.meter.keys(stop, key.columns)
      : undefined;
  const mayBeUndone = stop.children.some((child) => holdsBelow(child, ({ deduplicates }) => deduplicates));
  const isUndone = mayBeUndone && key && repeats?.repeats && !(await reachesFigure(stop, key.columns, bench));
  return worst(table, isUndone ? undefined : passage, merged);
}

function worst(...outcomes: Judgement[]): Judgement {
  return outcomes.find((one) => typeof one === "object") ?? outcomes.find(Boolean);
}
