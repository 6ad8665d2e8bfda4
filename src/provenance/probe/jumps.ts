// `--by`: each hop's totals for each period, the period that stands out, and the hop at which it first does.

import { compareText, getOrAdd, unique } from "../../model/collections.ts";
import { InputError } from "../../model/errors.ts";
import { type CalendarUnit, nextPeriod, periodName, periodStart } from "../data/periods.ts";
import type { DataTable } from "../data/table.ts";
import { rounded } from "../data/values.ts";
import type { DataFlow } from "../data-flow.ts";
import { carried, type Stop } from "./stops.ts";
import { holding, type TestedValue, type WhereCondition, whereSql } from "./where.ts";

export interface PeriodTotals {
  /** 2026, 2026-Q3, 2026-08, or the first day. */
  readonly period: string;
  readonly rows: number;
  readonly sum?: number | undefined;
}

export interface Series {
  /** The start's column that tells the time. */
  readonly time: string;
  /** In order of time. A stop that the time could not be carried to has the reason instead. */
  readonly totals: ReadonlyMap<Stop, readonly PeriodTotals[] | string>;
  readonly jump?: {
    readonly period: string;
    /** The start's figure for the period, and what its neighbours lead one to expect. */
    readonly figure: number;
    readonly usual: number;
    /** The furthest stop upstream that shows it. */
    readonly stop: Stop;
    /** For the start's rows of that period. */
    readonly conditions: readonly WhereCondition[];
  };
}

/** A period is held against this many on each side. */
const NEIGHBOURS = 3;
/** A jump is by at least this share, and this many times what the other periods usually differ by. */
const [LEAST_JUMP, TIMES_USUAL] = [0.1, 5];
/** Beyond this many, periods with no rows are not filled in, since a date such as 9999-12-31 is no real one. */
const MOST_PERIODS = 5000;

export async function seriesOf(
  stops: readonly Stop[],
  by: CalendarUnit,
  time: string | undefined,
  flow: DataFlow,
): Promise<Series | undefined> {
  const start = stops.at(-1) as Stop;
  if (!start.table) return undefined;
  const column = await timeColumn(start, start.table, time);
  const subjects = new Map<Stop, TestedValue | string>([[start, { column }]]);
  const days = new Map<Stop, Map<string, { rows: number; sum?: number; times: string[] }>>();
  for (const stop of stops.toReversed()) {
    const child = stop.children.find((one) => typeof subjects.get(one) === "object");
    if (stop !== start)
      subjects.set(stop, child ? await carried(subjects.get(child) as TestedValue, child, stop, flow) : "");
    const subject = subjects.get(stop) as TestedValue | string;
    if (!stop.table || typeof subject === "string") continue;
    const day = `SUBSTR(${(await holding(stop.table, subject)).text(subject.column)}, 1, 10)`;
    const periods = getOrAdd(days, stop, () => new Map());
    for (const [text = null, rows, sum] of await stop.table.sumsBy(
      day,
      stop.column,
      await whereSql(stop.table, stop.conditions),
    )) {
      const own = getOrAdd(periods, periodStart(text, by) ?? "", () => ({ rows: 0, times: [] }));
      own.rows += Number(rows);
      if (sum) own.sum = rounded((own.sum ?? 0) + Number(sum));
      own.times.push(text ?? "");
    }
  }
  const starts = filled(unique([...days.values()].flatMap((periods) => [...periods.keys()])).filter(Boolean), by);
  const totals = new Map<Stop, PeriodTotals[] | string>();
  for (const [stop, subject] of subjects) {
    const periods = days.get(stop);
    const each = (first: string): PeriodTotals => ({
      period: periodName(first, by),
      rows: periods?.get(first)?.rows ?? 0,
      sum: periods?.get(first)?.sum,
    });
    totals.set(stop, periods ? starts.map(each) : typeof subject === "string" ? subject : "");
  }

  const figures = (stop: Stop): number[] => {
    const own = totals.get(stop) ?? "";
    const hasSums = typeof own !== "string" && own.some(({ sum }) => sum !== undefined);
    return typeof own === "string" ? [] : own.map(({ rows, sum = 0 }) => (hasSums ? sum : rows));
  };
  const own = figures(start);
  const at = outlier(own);
  if (at === undefined) return { time: column, totals };
  const line = new Set([start]);
  for (const stop of line)
    for (const parent of stop.parents) {
      // Of several sources, one may have all of a jump that is only a part of the total.
      const share = departure(figures(parent), at) / departure(own, at);
      if (share >= 0.5) line.add(parent);
    }
  const period = periodName(starts[at] as string, by);
  const times = [...days.values()]
    .flatMap((periods) => periods.get(starts[at] as string)?.times ?? [])
    .sort(compareText);
  const formula = ["SUBSTR", "(", "CAST", "(", { column }, "AS", "TEXT", ")", ",", "1", ",", "10", ")"];
  const bound = (operator: "<=" | ">=", value = period): WhereCondition => ({
    column,
    formula,
    operator,
    values: [value],
    text: period,
  });
  const conditions = [bound(">=", times[0]), bound("<=", times.at(-1))];
  const stop = stops.find((one) => line.has(one)) as Stop;
  return {
    time: column,
    totals,
    jump: { period, figure: own[at] as number, usual: usualAt(own, at), stop, conditions },
  };
}

/** The one asked for, or else the first that holds dates. One of the key is taken before the others. */
async function timeColumn({ key }: Stop, table: DataTable, asked: string | undefined): Promise<string> {
  const columns = asked === undefined ? unique([...(key?.columns ?? []), ...table.columns]) : [table.column(asked)];
  const latest = await table.figures(columns.map((column) => `max(${table.text(column)})`));
  const found = columns.find((_, at) => periodStart(latest[at] ?? null, "day"));
  if (found) return found;
  throw new InputError(
    `--by needs a column of dates such as 2026-08-14, or months such as 2026-08, and ${asked ? `${asked} is not one` : `${table.name} has none`}.`,
  );
}

/** In order, with those between them that have no rows. */
function filled(starts: string[], by: CalendarUnit): string[] {
  const last = starts.sort(compareText).at(-1) ?? "";
  const all = starts.slice(0, 1);
  while (all.length > 0 && all.length <= MOST_PERIODS && (all.at(-1) as string) < last)
    all.push(nextPeriod(all.at(-1) as string, by));
  return all.length > MOST_PERIODS ? starts : all;
}

function median(numbers: readonly number[]): number {
  const sorted = numbers.toSorted((a, b) => a - b);
  return ((sorted[(sorted.length - 1) >> 1] ?? 0) + (sorted[sorted.length >> 1] ?? 0)) / 2;
}

function usualAt(figures: readonly number[], at: number): number {
  return median([...figures.slice(Math.max(0, at - NEIGHBOURS), at), ...figures.slice(at + 1, at + 1 + NEIGHBOURS)]);
}

/** How far a period is from its neighbours, as a share of the larger. So a doubling and a halving count alike. */
function departure(figures: readonly number[], at: number): number {
  const [own = 0, usual] = [figures[at], usualAt(figures, at)];
  return (own - usual) / (Math.max(Math.abs(own), Math.abs(usual)) || 1);
}

/** The first and the last period may not be whole, so that they are low means nothing. */
function outlier(figures: readonly number[]): number | undefined {
  const sizes = figures.map((own, at) => {
    const isPartial = (at === 0 || at === figures.length - 1) && Math.abs(own) < Math.abs(usualAt(figures, at));
    return isPartial ? 0 : Math.abs(departure(figures, at));
  });
  const at = sizes.indexOf(Math.max(...sizes));
  const others = figures.toSpliced(at, 1);
  const usual = median(others.slice(1).map((own, before) => Math.abs(departure([others[before] as number, own], 1))));
  return figures.length > 2 && (sizes[at] as number) > Math.max(LEAST_JUMP, Math.min(0.5, TIMES_USUAL * usual) - 1e-9)
    ? at
    : undefined;
}
