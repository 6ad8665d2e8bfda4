// Testing one rule against one table.

import type { Limits, Rule } from "../../model/data.ts";
import type { Dataset } from "../../model/dataset.ts";
import { InputError } from "../../model/errors.ts";
import { findEndpoint } from "../../questions/walk/find-name.ts";
import { counted, figure, minute } from "../../report/text.ts";
import { HOUR_MS } from "../../text/time-zones.ts";
import { type GuessedZone, guessedZoneText, TimeReader } from "../../text/times.ts";
import { literal } from "../data/engine.ts";
import type { DataTable } from "../data/table.ts";
import { rounded } from "../data/values.ts";
import type { Workspace } from "../workspace.ts";

export interface Measured {
  readonly passed: boolean;
  readonly message: string;
  /** The figure that was held against the rule: hours of age, rows, an average or a sum. */
  readonly observed?: number | undefined;
  /** How many rows break it. */
  readonly count?: number | undefined;
  /** Set where `fresh` took times as UTC. The message says so too if another zone could change the verdict. */
  readonly guessedZone?: GuessedZone | undefined;
  /** SQL for the rows to list. */
  readonly where?: string | undefined;
  readonly order?: string | undefined;
}

type RuleOf<Kind> = Rule & { readonly kind: Kind };

/** More than any two zones differ by. */
const MARGIN_MS = 48 * HOUR_MS;
const MOST_HOURS_FROM_UTC = 14;
const MOST_VALUES = 100;
const BOUNDS = [
  ["min", ">=", "at least"],
  ["above", ">", "above"],
  ["max", "<=", "at most"],
  ["below", "<", "below"],
] as const;

export async function measure(rule: Rule, table: DataTable, now: number, workspace: Workspace): Promise<Measured> {
  const [column = ""] = rule.columns;
  switch (rule.kind) {
    case "fresh":
      return freshness(rule, column, table, now);
    case "rows": {
      const [rows, within] = await table.figures([
        "count(*)",
        `CASE WHEN ${boundsSql("count(*)", rule.bounds)} THEN 1 END`,
      ]);
      const message = `${counted(Number(rows), "row")}, ${within ? "within" : "outside"} ${boundsText(rule.bounds)}`;
      return { passed: within !== null, observed: Number(rows), message };
    }
    case "not_null":
      return noRowWith(table, `${table.text(column)} IS NULL`, "no value");
    case "unique":
      return noRowWith(table, table.isRepeated(rule.columns), "a repeated value");
    case "range":
      return onNumbers(table, column, () =>
        outside(table, column, rule.bounds, `a value outside ${boundsText(rule.bounds)}`),
      );
    case "references":
      return references(rule, column, table, workspace);
    case "baseline":
      return onNumbers(table, column, () => baseline(rule, column, table, workspace));
  }
}

async function noRowWith(table: DataTable, where: string, what: string): Promise<Measured> {
  return offenders(await table.count(where), where, what);
}

function offenders(count: number, where: string, what: string): Measured {
  const message =
    count === 0 ? `no row has ${what}` : `${counted(count, "row")} ${count === 1 ? "has" : "have"} ${what}`;
  return {
    passed: count === 0,
    count,
    where,
    message: message.replace("no row has no value", "every row has a value"),
  };
}

/** A missing value is for `not_null` to find. One that is no number is within no bounds. */
function outside(table: DataTable, column: string, bounds: Limits, what: string): Promise<Measured> {
  const within = boundsSql(table.number(column), bounds);
  return noRowWith(table, `${table.text(column)} IS NOT NULL AND NOT COALESCE(${within}, 1 = 0)`, what);
}

/** A stray word is a fault of its row. Numbers that could be read in two ways stop the rule, as no fault of the data. */
async function onNumbers(table: DataTable, column: string, test: () => Promise<Measured>): Promise<Measured> {
  const others = await table.count(table.isUnlike(column, "0"));
  if (others === 0) return test();
  const ambiguous = `${table.isUnlike(column, "0")} AND ${table.hasOnlyDigitsAndMarks(column)}`;
  const count = table.location.decimal === undefined ? await table.count(ambiguous) : 0;
  if (count > 0) throw new InputError(`${column} has ${await table.nonNumbers(column, count, ambiguous)}`);
  const measured = await test();
  return { ...measured, message: `${measured.message}. It has ${await table.nonNumbers(column, others)}` };
}

function boundsSql(value: string, bounds: Limits): string {
  return BOUNDS.flatMap(([key, sign]) => (bounds[key] === undefined ? [] : `${value} ${sign} ${bounds[key]}`)).join(
    " AND ",
  );
}

function boundsText(bounds: Limits): string {
  const { min, max } = bounds;
  if (min !== undefined && max !== undefined && Object.keys(bounds).length === 2)
    return `${figure(min)} to ${figure(max)}`;
  const parts = BOUNDS.flatMap(([key, , words]) =>
    bounds[key] === undefined ? [] : `${words} ${figure(bounds[key])}`,
  );
  return `its bounds (${parts.join(", ")})`;
}

/** A time after `now` does not count, or one mistyped year would keep the data fresh for ever. */
async function freshness(
  { hours, zone, dateOrder }: RuleOf<"fresh">,
  column: string,
  table: DataTable,
  now: number,
): Promise<Measured> {
  const text = table.text(column);
  const dayOf = (time: number): string => literal(new Date(time).toISOString().slice(0, 10));
  // ISO dates sort as text, so of those only the last days need to be fetched.
  const [day, isIso] = [`SUBSTR(${text}, 1, 10)`, `${text} LIKE '____-__-__%'`];
  const [lastDay] = await table.figures([`max(${day})`], `${isIso} AND ${day} <= ${dayOf(now - MARGIN_MS)}`);
  const since = Date.parse(lastDay ?? "");
  const recent = Number.isNaN(since) ? undefined : `(NOT ${isIso} OR ${day} >= ${dayOf(since - MARGIN_MS)})`;
  let newest: { readonly time: number; readonly value: string } | undefined;
  let ahead = 0;
  const times = new TimeReader({ dateOrder, timeZone: zone }, "the rule a date_order of");
  await eachTime(table, column, `NOT ${isIso}`, (value) => times.observe(value));
  await eachTime(table, column, recent, (value, rows) => {
    const time = times.read(value);
    if (time > now) ahead += rows;
    else if (!newest || time > newest.time) newest = { time, value };
  });
  const later = ahead > 0 ? `, leaving out ${counted(ahead, "row")} dated after now` : "";
  if (!newest) return { passed: false, message: `no row has a time${later}` };
  const age = (now - newest.time) / HOUR_MS;
  const observed = Math.round(age * 100) / 100;
  const { guessedZone } = times;
  const zoneMatters = guessedZone && (ahead > 0 || Math.abs(age - hours) <= MOST_HOURS_FROM_UTC);
  const guess = zoneMatters ? `. Its ${guessedZoneText(guessedZone)}, as the rule has no zone` : "";
  return {
    passed: age <= hours,
    observed,
    guessedZone,
    message: `the newest is ${figure(observed)} h old (${minute(new Date(newest.time).toISOString())} UTC), against a limit of ${figure(hours)} h${later}${guess}`,
    where: `${text} = ${literal(newest.value)}`,
  };
}

/** Visits a column's distinct values, and names the first row of one that `visit` cannot read. */
async function eachTime(
  table: DataTable,
  column: string,
  where: string | undefined,
  visit: (value: string, rows: number) => void,
): Promise<void> {
  const text = table.text(column);
  let fault: { readonly value: string; readonly message: string } | undefined;
  const guarded = (value: string, rows: number): void => {
    try {
      if (!fault) visit(value, rows);
    } catch (error) {
      fault = { value, message: (error as Error).message.replace(/\.$/, "") };
    }
  };
  await table.eachValue(text, guarded, where);
  if (!fault) return;
  const [first] = await table.rows(`${text} = ${literal(fault.value)}`, 1);
  throw new InputError(`Row ${first?.row} has "${fault.value}" for ${column}, and ${fault.message}.`);
}

/** The two may be in different engines, so their distinct values are compared here. */
async function references(
  { target }: RuleOf<"references">,
  column: string,
  table: DataTable,
  workspace: Workspace,
): Promise<Measured> {
  const [other, otherColumn] = await columnAt(target, workspace);
  const known = new Set<string>();
  await other.eachValue(other.key(otherColumn), (value) => known.add(value));
  const unknown: string[] = [];
  let count = 0;
  await table.eachValue(table.key(column), (value, rows) => {
    if (known.has(value)) return;
    count += rows;
    if (unknown.length < MOST_VALUES) unknown.push(literal(value));
  });
  return offenders(count, `${table.key(column)} IN (${unknown})`, `a value that is not in ${target}`);
}

async function columnAt(name: string, { graph, data }: Workspace): Promise<[DataTable, string]> {
  const dot = name.lastIndexOf(".");
  const table = await data.of(graph.dataset(findEndpoint(graph, name.slice(0, dot)).dataset) as Dataset);
  return [table, table.column(name.slice(dot + 1))];
}

async function baseline(
  rule: RuleOf<"baseline">,
  column: string,
  table: DataTable,
  workspace: Workspace,
): Promise<Measured> {
  const { of, tolerance } = rule;
  const total = async (source: DataTable, name: string): Promise<number> => {
    const [value] = await source.figures([`${of === "sum" ? "sum" : "avg"}(${source.number(name)})`]);
    if (value === null && of === "average")
      throw new InputError(`${name} of ${source.name} has no numbers to average.`);
    return rounded(Number(value));
  };
  const usual =
    typeof rule.baseline === "number" ? rule.baseline : await total(...(await columnAt(rule.baseline, workspace)));
  const allowed = tolerance.isPercent ? (Math.abs(usual) * tolerance.amount) / 100 : tolerance.amount;
  const bounds = { min: rounded(usual - allowed), max: rounded(usual + allowed) };
  const near = `${figure(tolerance.amount)}${tolerance.isPercent ? "%" : ""}`;
  const base = `the baseline of ${figure(usual)}${typeof rule.baseline === "string" ? ` in ${rule.baseline}` : ""}`;
  if (of === "each") return outside(table, column, bounds, `a value more than ${near} from ${base}`);

  const observed = await total(table, column);
  const passed = observed >= bounds.min && observed <= bounds.max;
  const message = `the ${of} is ${figure(observed)}, ${passed ? "within" : "more than"} ${near} ${passed ? "of" : "from"} ${base}`;
  // No one row breaks a total. Those that pull it furthest are the ones to look at.
  const number = table.number(column);
  const isHigh = observed > usual;
  const [mean] = await table.figures([`avg(${number})`]);
  const edge =
    of === "average" ? (isHigh ? Math.max(bounds.max, observed) : Math.min(bounds.min, observed)) : Number(mean);
  return {
    passed,
    observed,
    message,
    where: `${number} ${isHigh ? ">=" : "<="} ${edge}`,
    order: `${number} ${isHigh ? "DESC" : "ASC"}, 1`,
  };
}
