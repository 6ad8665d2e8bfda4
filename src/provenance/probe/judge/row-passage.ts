// How often each source row gets through a step's SQL. It should be once, unless a filter or a de-duplication says no.

import { unique } from "../../../model/collections.ts";
import { spelling } from "../../../model/dataset.ts";
import { counted } from "../../../report/text.ts";
import { literal } from "../../data/engine.ts";
import type { DataTable } from "../../data/table.ts";
import type { DataFlow } from "../../data-flow.ts";
import { deduplicatedBy, isStated, keyAbove, namedKey } from "../keys.ts";
import { type BoundRows, scansIn } from "../replay/bind.ts";
import type { Marks } from "../replay/query-writer.ts";
import { countMarks, type MarkCount } from "../replay/replay.ts";
import { type SearchedTable, semiJoinsIn, withoutLookupFilters } from "../replay/semi-joins.ts";
import { type Bench, holdsBelow, type Stop } from "../stops.ts";
import { fillersOf, hasEffect } from "../traits.ts";
import { whereSql } from "../where.ts";
import type { Judgement, Verdict } from "./outcome.ts";

/** `markOf` gives SQL for the mark of a parent's row, or nothing to pass that parent over. */
export async function marksOf(
  stop: Stop,
  markOf: (parent: Stop, table: DataTable) => string | undefined,
): Promise<Omit<Marks, "choice">> {
  const marks = new Map<string, string>();
  for (const parent of stop.parents) {
    const { dataset, table, conditions } = parent;
    const mark = table && markOf(parent, table);
    if (mark) marks.set(dataset, `CASE WHEN ${await whereSql(table, conditions)} THEN ${mark} END`);
  }
  return { of: ({ dataset }) => marks.get(dataset) ?? "NULL", mayBeLookedUp: !holdsBelow(stop, ({ adds }) => adds) };
}

export function keyMark(table: DataTable, [first = "", ...others]: readonly string[]): string {
  return [`(${table.key(first)})`, ...others.map((column) => `COALESCE(${table.key(column)}, '')`)].join(" || '|' || ");
}

/** A join or a union that gives a row more than once, or an inner join or a semi-join that drops rows. */
export async function judgePassage(stop: Stop, rows: BoundRows, bench: Bench): Promise<Judgement> {
  const { traits, column } = stop;
  const { flow, replays } = bench;
  const { searched, withValue, withMatch } = await semiJoinsIn(rows, async (dataset) =>
    isChosen(dataset, flow) ? replays.rowsOf(dataset) : undefined,
  );
  if (scansIn(rows).length === 1 && searched.length === 0) return undefined;
  const marks = await marksOf(stop, ({ dataset }) => `${literal(`${dataset} `)} || row_number() OVER ()`);
  const once = await countMarks(rows, column, marks);
  if (once.repeats > 0) {
    const isCross = traits.effects.some((effect) => effect.type === "join" && effect.side === "cross");
    const cause = hasEffect(traits, "join") ? await joinCause(stop, rows, bench) : "Its parts overlap.";
    return {
      kind: traits.adds ? "sum-changed" : "rows-added",
      certain: isCross || (stop.key !== undefined && isStated(stop.key) && !traits.adds),
      message: `It counts ${counted(once.repeats, "row")} of its source again. ${cause}`,
    };
  }
  // A join to rows that were chosen is a way to filter.
  const keepsUnmatched = (dataset: string): boolean => !isChosen(dataset, flow);
  const passing = (replaced?: Marks["replaced"]): Promise<MarkCount> =>
    countMarks(rows, column, { ...marks, keepsUnmatched, replaced }, once.choice);
  const dropped = (all: MarkCount, kept: MarkCount): number => all.rows - kept.rows || all.results - kept.results;
  const unjoined = hasEffect(traits, "join") ? dropped(await passing(), once) : 0;
  if (unjoined > 0) return unmatched("Its join", unjoined);
  const isLookup = (joined: BoundRows): boolean =>
    scansIn(joined).every((scan) => !stop.parents.some(({ dataset }) => dataset === scan.dataset));
  const unfiltered = withoutLookupFilters(rows, isLookup);
  const hidden =
    unfiltered.size > 0
      ? dropped(
          await passing(unfiltered),
          await countMarks(rows, column, { ...marks, replaced: unfiltered }, once.choice),
        )
      : 0;
  // The join may be meant as a filter, as one to refunds of a certain kind is.
  if (hidden > 0) return (await overlap(stop, rows, bench)) ?? unmatched("Its join", hidden).message;
  const lost = searched.length > 0 ? dropped(await passing(withValue), await passing(withMatch)) : 0;
  if (lost <= 0) return overlap(stop, rows, bench);
  const verdict = unmatched(`Its filter by ${unique(searched.map(({ dataset }) => dataset)).join(", ")}`, lost);
  // An order should have its customer, but a customer need not have an order.
  if (searched.every((table) => isByKey(table, flow))) return verdict;
  return (await overlap(stop, rows, bench)) ?? verdict.message;
}

function unmatched(subject: string, lost: number): Verdict {
  const message = `${subject} finds no match for ${counted(lost, "row")}, which is right only if it is meant to drop them.`;
  return { kind: "rows-lost", certain: false, message };
}

/** Whether a table is searched by the columns that name its own records. */
function isByKey({ dataset, columns }: SearchedTable, flow: DataFlow): boolean {
  const declared = flow.dataset(dataset).rules?.find(({ kind }) => kind === "unique")?.columns;
  return [declared, [namedKey({ dataset }, flow) ?? "id"], ["id"]].some((key) =>
    key?.every((column) => spelling(columns, column)),
  );
}

/** Whether a filter or a limit has had a part in a dataset's rows. */
function isChosen(dataset: string, flow: DataFlow): boolean {
  const upstream = new Set([dataset]);
  for (const name of upstream)
    for (const { facts } of fillersOf(name, flow)) {
      if (facts && hasEffect({ effects: facts.rowEffects }, "filter", "limit", "intersect", "except")) return true;
      for (const source of facts?.rowSources ?? []) upstream.add(source);
    }
  return false;
}

async function joinCause({ dataset: own, parents }: Stop, rows: BoundRows, { flow, meter }: Bench): Promise<string> {
  const scans = scansIn(rows);
  const ends = flow.edgesInto(own).flatMap(({ kind, from }) => (kind === "join" ? from : []));
  const repeated = parents.length === 1 ? parents[0] : scans[0];
  for (const { dataset, table } of scans.filter((scan) => scan.dataset !== repeated?.dataset)) {
    const columns = unique(
      ends.flatMap((end) => (end.dataset === dataset && spelling(table.columns, end.column ?? "")) || []),
    );
    const count = columns.length > 0 && (await meter.keys({ table, column: null, conditions: [] }, columns));
    if (count && count.repeats > 0)
      return `It joins ${dataset}, where ${counted(count.repeats, "row")} ${count.repeats === 1 ? "repeats" : "repeat"} an earlier ${columns.join(", ")}, and each match counts.`;
  }
  return "Its join matches some rows more than once.";
}

/** Records that two of a union's sources both have, with the same key and value. */
async function overlap(stop: Stop, rows: BoundRows, { flow, meter }: Bench): Promise<Judgement> {
  const { parents } = stop;
  const isStacked = hasEffect(stop.traits, "union", "union all") || rows.kind === "union";
  if (!isStacked || unique(parents.map(({ dataset }) => dataset)).length < 2) return undefined;
  const isKept = ({ dataset, key }: Stop): boolean =>
    key?.columns.every((name) => flow.heir(dataset, name, stop.dataset)) ?? false;
  const keyed = parents.filter((parent) => parent.key && (parent.column !== null || isKept(parent)));
  const recordOf = ({ key, column }: Stop): string[] => unique([key?.columns ?? [], column ?? []].flat());
  const marks = await marksOf(stop, (parent, table) =>
    keyed.includes(parent) ? keyMark(table, recordOf(parent)) : undefined,
  );
  let shared = (await countMarks(rows, stop.column, marks)).repeats;
  for (const parent of keyed) shared -= (await meter.keys(parent, recordOf(parent))).repeats;
  const message = `Its parts share ${counted(shared, "row")} with the same key and value. They overlap, unless they number their records separately.`;
  return shared > 0 ? { kind: "rows-added", certain: false, message } : undefined;
}

/** A de-duplication that goes by less than the key which the table is said to have, or is named after. */
export async function mergedRecords(stop: Stop, { flow, meter }: Bench): Promise<Verdict | undefined> {
  const named = namedKey(stop, flow);
  const key =
    stop.key && isStated(stop.key) ? stop.key : named ? { columns: [named], from: "named" as const } : undefined;
  for (const parent of stop.parents.filter(({ table }) => table)) {
    const record = keyAbove(key, stop, parent, flow)?.columns;
    for (const by of record ? deduplicatedBy(stop, parent, flow) : []) {
      const beyond = async (more: readonly string[]): Promise<number> =>
        (await meter.keys(parent, unique([...by, ...more]))).keys - (await meter.keys(parent, by)).keys;
      const merged = await beyond(record ?? []);
      if (merged === 0 || (parent.column !== null && (await beyond([parent.column])) === 0)) continue;
      const message = `It keeps one row for each ${by.join(", ")}, and so drops ${counted(merged, "record")} with a ${record?.join(", ")} of their own. If they are meant to count as one, give it that key in lineage.yaml.`;
      return { kind: "rows-lost", certain: false, message };
    }
  }
  return undefined;
}
