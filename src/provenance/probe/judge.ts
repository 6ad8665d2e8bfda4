// Holding each step's totals against its sources' and against what the step may rightly do.

import { unique } from "../../model/collections.ts";
import { versionsIn } from "../../model/records.ts";
import { counted, figure } from "../../report/text.ts";
import type { Table } from "../data/table.ts";
import type { Flow } from "../data-flow.ts";
import { isIdLike, keyIn } from "./keys.ts";
import { carried, type Key, type Meter, type Stop, type Totals } from "./stops.ts";
import { COPY } from "./traits.ts";
import type { Condition } from "./where.ts";

export interface Verdict {
  readonly kind: "source-repeated" | "source-grew" | "repeats-kept" | "rows-added" | "rows-lost" | "sum-changed";
  /** False where the figures have an innocent reading too. The message then gives it. */
  readonly certain: boolean;
  readonly message: string;
}

/** A step's totals and its sources', over the same rows and by the same key. */
export interface Passage {
  readonly before: Totals;
  readonly after: Totals;
  /** The sources have the key too. */
  readonly isKeyed: boolean;
}

/** With fewer kinds of row, that each occurs twice could be chance. */
const FEWEST_KINDS = 4;
const SUSPECT_GROWTH = 1.5;
/** A table's type may round what is put in it to cents. */
export const CENT = 0.005;

export class Judge {
  private readonly flow: Flow;
  private readonly meter: Meter;

  constructor(flow: Flow, meter: Meter) {
    this.flow = flow;
    this.meter = meter;
  }

  /** Undefined where there is no source, or one cannot be read. */
  async passage(stop: Stop, conditions = stop.conditions): Promise<Passage | undefined> {
    const parents = [...new Map(stop.parents.map((parent) => [parent.dataset, parent])).values()];
    if (!stop.table || parents.length === 0 || !parents.every(({ table }) => table)) return undefined;
    const above = (condition: Condition, parent: Stop): Condition | string =>
      carried(condition, stop, parent, this.flow);
    const shared = conditions.filter((one) => parents.every((parent) => typeof above(one, parent) !== "string"));
    const sources: Totals[] = [];
    for (const parent of parents) {
      const key = stop.traits.adds ? parent.key?.columns : keyIn(parent, stop, this.flow);
      const own = shared.map((one) => above(one, parent) as Condition);
      sources.push(await this.meter.totals({ ...parent, key: undefined }, own, key));
    }
    const add = (pick: (totals: Totals) => number): number => sources.reduce((sum, totals) => sum + pick(totals), 0);
    // Of joined tables, the largest sets the number of rows.
    const isStacked = stop.traits.combines || stop.traits.isScript;
    const before = {
      rows: isStacked ? add(({ rows }) => rows) : Math.max(...sources.map(({ rows }) => rows)),
      repeats: add(({ repeats }) => repeats),
      sum: sources.every(({ sum }) => sum !== undefined) ? add(({ sum = 0 }) => sum) : undefined,
      ceiling: add(({ ceiling }) => ceiling),
      least: Math.min(...sources.map(({ least }) => least)),
      most: Math.max(...sources.map(({ most }) => most)),
      notNumbers: add(({ notNumbers }) => notNumbers),
    };
    return {
      before,
      after: await this.meter.totals(stop, shared),
      isKeyed: sources.some(({ keys }) => keys !== undefined),
    };
  }

  /** A script may change the values that a filter looks at, so what the filtered rows show must show in all too. */
  async step(stop: Stop): Promise<Verdict | undefined> {
    const passage = await this.passage(stop);
    const verdict = passage && (await this.movement(stop, passage));
    if (!verdict || !stop.traits.isScript || stop.conditions.length === 0) return verdict;
    return (await this.movement(stop, (await this.passage(stop, [])) as Passage)) && verdict;
  }

  private async movement(stop: Stop, { before, after, isKeyed }: Passage): Promise<Verdict | undefined> {
    const { isScript, isRebuilt, combines, expands, groups, joins, selects, keepsSum } = stop.traits;
    if (expands) return undefined;
    const rows = `${counted(before.rows, "row")} go in and ${figure(after.rows)} come out`;
    const cause = async (): Promise<string> => {
      if (joins) return this.joinCause(stop);
      if (combines) return "Its parts overlap, unless they number their records separately.";
      if (isScript) return "Check the script, unless it is meant to.";
      return isRebuilt ? STALE : "It was loaded more than once, unless it keeps earlier loads.";
    };
    if (!groups && stop.key && isKeyed && after.repeats > before.repeats) {
      const isSure = stop.key.from !== "guessed" && !combines && (!isScript || after.rows > before.rows);
      const message = `${rows}, and the rows that repeat ${keyText(stop.key)} rise from ${figure(before.repeats)} to ${figure(after.repeats)}.`;
      return { kind: "rows-added", certain: isSure, message: `${message} ${await cause()}` };
    }
    if (combines) return undefined;
    const { reported = 0, onlyDeduplicates } = stop.traits;
    const lost = before.rows - before.repeats - (after.rows - after.repeats);
    // A script's count is of all its rows, so a filter's rows cannot be held against it.
    const isTooKeen =
      (onlyDeduplicates && !joins && stop.key?.from !== "guessed") ||
      (reported > before.repeats && stop.conditions.length === 0);
    if (!groups && stop.key && isKeyed && lost > 0 && isTooKeen) {
      const message = `${rows}, though only ${figure(before.repeats)} repeat ${keyText(stop.key)}. Its de-duplication removes different records, unless they are meant to count as one.`;
      return { kind: "rows-lost", certain: false, message };
    }
    if (!groups && !isScript && after.rows > before.rows && !(joins && stop.key))
      return { kind: "rows-added", certain: isRebuilt && !joins, message: `${rows}. ${await cause()}` };
    if (!groups && !selects && after.rows < before.rows)
      return {
        kind: "rows-lost",
        certain: !joins,
        message: `${rows}, though nothing filters them. ${joins ? UNMATCHED : STALE}`,
      };

    // A script is taken to keep a sum only where it has one source, under the same name.
    const isCopy = isScript && stop.parents.every(({ column }) => column?.toLowerCase() === stop.column?.toLowerCase());
    const scaling = keepsSum ?? (isCopy ? COPY : undefined);
    const sum = after.sum ?? (after.notNumbers === 0 ? 0 : undefined);
    if (!scaling || before.sum === undefined || sum === undefined || before.notNumbers > 0) return undefined;
    const { factor, slack, truncation } = scaling;
    // All that follows is in the source's unit.
    const unscaled = sum / factor;
    const overRows = (each: number): number => (each * Math.max(before.rows, after.rows)) / Math.abs(factor);
    const margin = overRows(slack + CENT) + 1e-9 * before.ceiling;
    const [least, most] = sumsAllowed(stop, { before, after, isKeyed });
    const beyond = Math.max(unscaled - most, least - unscaled) - margin;
    if (beyond <= 0) return undefined;
    const ofRows = selects && after.rows < before.rows ? " for all the rows" : "";
    const sums = `The sum goes from ${figure(before.sum)} to ${figure(sum)}${factor === 1 ? "" : `, where its expression gives ${figure(before.sum * factor)}${ofRows}`}`;
    const changed = (certain: boolean, message: string): Verdict => ({ kind: "sum-changed", certain, message });
    if (beyond <= overRows(truncation) && Math.abs(unscaled) < Math.abs(before.sum))
      return changed(false, `${sums}. ${TRUNCATED}`);
    if (unscaled > most) {
      const isReloaded = joins || isScript || groups;
      return changed(isRebuilt && !joins, `${sums}. ${isReloaded ? await cause() : STALE}`);
    }
    const though = ofRows ? "which is more than the rows left out can explain" : "though nothing filters it";
    return changed(!joins, `${sums}, ${though}. ${joins ? UNMATCHED : STALE}`);
  }

  private async joinCause({ dataset, parents }: Stop): Promise<string> {
    const joined = this.flow
      .edgesInto(dataset)
      .filter(({ kind, from }) => kind === "join" && !parents.some((parent) => parent.dataset === from.dataset));
    for (const name of unique(joined.map(({ from }) => from.dataset))) {
      const columns = unique(joined.flatMap(({ from }) => (from.dataset === name && from.column) || []));
      const groups = await this.flow.workspace.data
        .of(this.flow.dataset(name))
        .then((table) => table.repeats(columns))
        .catch(() => []);
      const repeated = [...groups].reduce((sum, [times, values]) => sum + (times > 1 ? values : 0), 0);
      if (repeated > 0)
        return `It joins ${name}, which has several rows for ${counted(repeated, "value")} of ${columns.join(", ")}, so each match counts again.`;
    }
    return "Its join matches some rows more than once.";
  }

  /** Retries repeat some of a source's records. Only a repeated load repeats them all. */
  async source(stop: Stop): Promise<Verdict | undefined> {
    const { columns } = stop.table as Table;
    const { rows, keys, repeats } = await this.meter.totals(stop);
    const copies = async (among: readonly string[], fewest: number): Promise<number | undefined> => {
      const groups = among.length > 0 ? await this.meter.repeats(stop, among) : new Map<number, number>();
      const least = Math.min(...groups.keys());
      return least > 1 && [...groups.values()].reduce((sum, count) => sum + count, 0) >= fewest ? least : undefined;
    };
    const found = (certain: boolean, message: string): Verdict => ({ kind: "source-repeated", certain, message });
    const key = stop.key?.columns;
    if (keys === undefined || rows >= 2 * keys) {
      const whole = await copies(unique([...(key ?? []), ...columns]), key ? 1 : FEWEST_KINDS);
      if (whole)
        return found(key !== undefined, `Each of its rows is there ${timesText(whole)}, as after a repeated load.`);
      const same = key && (await copies(unique([...key, ...(stop.column ? [stop.column] : [])]), 2));
      if (same)
        return found(
          await this.reachesFigure(stop),
          `Each ${keyText(stop.key as Key)} is there ${timesText(same)} with the same value, as after a repeated load.`,
        );
    }
    if (stop.key?.isPromised && repeats > 0)
      return found(true, `${repeatsText(repeats, stop.key)}, though lineage.yaml says that it has one row for each.`);
    const ids = unique([...(key ?? []), ...columns.filter(isIdLike).slice(0, 1)]);
    const renumbered =
      key &&
      (await copies(
        unique([...(stop.column ? [stop.column] : []), ...columns.filter((name) => !ids.includes(name))]),
        FEWEST_KINDS,
      ));
    if (renumbered === 2 || renumbered === 3)
      return found(
        false,
        `Apart from ${ids.join(" and ")}, each of its rows is there ${timesText(renumbered)}, as if loaded again under new ids.`,
      );
    return this.growth(stop);
  }

  private async growth(stop: Stop): Promise<Verdict | undefined> {
    const { recordedAs = "" } = this.flow.dataset(stop.dataset);
    const versions = versionsIn(this.flow.workspace.records).get(recordedAs) ?? [];
    if (versions.length === 0) return undefined;
    const { rows } = await this.meter.totals(stop, []);
    const { rows: earlier, version } = versions.at(versions.at(-1)?.rows === rows ? -2 : -1) ?? {};
    if (!earlier || rows < earlier * SUSPECT_GROWTH) return undefined;
    const message = `It has ${counted(rows, "row")}, where version ${version} had ${figure(earlier)}. That may be true growth.`;
    return { kind: "source-grew", certain: false, message };
  }

  /** Whether a stop has repeats that no later step removes. */
  async reachesFigure(stop: Stop, isKnown = false): Promise<boolean> {
    if (!isKnown && (await this.meter.totals(stop)).repeats === 0) return false;
    if (stop.children.length === 0) return true;
    for (const child of stop.children) {
      const { adds, deduplicates } = child.traits;
      const passage = await this.passage(child);
      const isSameKey = !adds && String(keyIn(stop, child, this.flow)) === String(stop.key?.columns);
      const passes =
        passage && isSameKey ? passage.after.repeats > 0 : !deduplicates || (passage && isUntouched(child, passage));
      if (passes && (adds || (await this.reachesFigure(child, true)))) return true;
    }
    return false;
  }
}

const STALE = "It is out of date, or something else has changed it.";
const UNMATCHED = "Its join finds no match for some rows, which is right only if it is meant to drop them.";

const TRUNCATED =
  "Dividing whole numbers drops each remainder, which is right only if it is meant to. Divide by a number with a point, such as 100.0.";

/** The least and the most that a sum can be once any `lost` of its rows are left out. */
export function sumsLeft({ sum = 0, ceiling, least, most }: Totals, lost: number): [number, number] {
  return [Math.max(sum - lost * most, sum - ceiling), Math.min(sum - lost * least, ceiling)];
}

/** The least and the most that a step which keeps its values may make of its source's sum. */
function sumsAllowed({ traits, children }: Stop, { before, after }: Passage): [number, number] {
  const { isScript, groups, joins, selects } = traits;
  const { sum = 0, ceiling } = before;
  const lost = before.rows - after.rows;
  if (!isScript && !groups && !joins && lost >= 0) return sumsLeft(before, lost);
  // A value that is looked up is rightly in many rows. It is counted too often only once those are added up.
  const isLookup = joins && !groups && !children.some((child) => child.traits.adds && child.traits.keepsSum);
  return [
    !selects && (groups || lost === 0) ? sum : Number.NEGATIVE_INFINITY,
    isLookup ? Number.POSITIVE_INFINITY : selects || joins ? ceiling : sum,
  ];
}

/** Nothing was left out on the way. */
export function isUntouched({ traits }: Stop, { before, after }: Passage): boolean {
  if (!traits.adds) return after.rows >= before.rows;
  const { factor = 0, slack = 0, truncation = 0 } = traits.keepsSum ?? {};
  return (
    factor !== 0 &&
    Math.abs((after.sum ?? 0) - (before.sum ?? 0) * factor) <=
      (slack + truncation + CENT) * after.rows + 1e-9 * before.ceiling
  );
}

function keyText({ columns }: Key): string {
  return columns.join(", ");
}

export function repeatsText(repeats: number, key: Key): string {
  return `${counted(repeats, "row")} ${repeats === 1 ? "repeats" : "repeat"} an earlier ${keyText(key)}`;
}

function timesText(least: number): string {
  return least === 2 ? "at least twice" : `at least ${least} times`;
}
