// The parts of a period for which the logs do not hold every statement.

import { DAY_MS, dayOf, type ImportedLog, type LogStretch, QUIET_DAYS } from "../../model/runs.ts";

export interface Period {
  readonly since: number;
  readonly until: number;
}

/** A part of the period with no statements, or with only those of a log that leaves some out. */
export interface Hole extends Period {
  /** That log, and what it seems to hold. */
  readonly partial?: { readonly log: string; readonly holds: Exclude<LogStretch["holds"], "all"> } | undefined;
}

interface Stretch extends Period {
  readonly log: string;
  readonly holds: LogStretch["holds"];
}

/** How long before the first statement a period may begin, and how long after the last it may end. */
const EDGE_MS = 1.5 * DAY_MS;

/** The logs of the server that has this database. Logs that share a database are taken to be of one server. */
export function logsOfServer(logs: readonly ImportedLog[], database: string): readonly ImportedLog[] {
  const own = logs.filter(({ databases }) => databases.includes(database.toLowerCase()));
  if (own.length === 0) return logs;
  const [known, dialects] = [new Set(own.flatMap((log) => log.databases)), new Set(own.map((log) => log.dialect))];
  return logs.filter(
    ({ dialect, databases }) =>
      dialects.has(dialect) && (databases.length === 0 || databases.some((name) => known.has(name))),
  );
}

export function holesIn(logs: readonly ImportedLog[], period: Period): Hole[] {
  const stretches = logs.flatMap(({ name, stretches }) =>
    stretches.map(({ first, last, holds }) => ({
      since: Date.parse(first),
      until: Date.parse(last),
      holds,
      log: name,
    })),
  );
  const whole = stretches.filter(({ holds }) => holds === "all");
  // A weekend's log may have only the nightly loads. Beside days that have SELECTs, it is taken to be whole too.
  const quiet = joined(stretches.filter(({ holds }) => holds === "writes")).filter(
    (days) =>
      days.until - days.since < QUIET_DAYS * DAY_MS && whole.some((other) => daysBetween(days, other) < QUIET_DAYS),
  );
  return uncovered(joined([...whole, ...quiet]), period).map((hole) => ({
    ...hole,
    partial: partialIn(hole, stretches),
  }));
}

function partialIn(hole: Period, stretches: readonly Stretch[]): Hole["partial"] {
  for (const { since, until, log, holds } of stretches)
    if (holds !== "all" && since <= hole.until && until >= hole.since) return { log, holds };
  return undefined;
}

/** How many whole days lie between two periods. Negative where they share one. */
function daysBetween(one: Period, other: Period): number {
  return Math.max(dayOf(one.since) - dayOf(other.until), dayOf(other.since) - dayOf(one.until)) - 1;
}

/** In order, with those that no whole day separates made one. */
function joined(periods: readonly Period[]): Period[] {
  const all: Period[] = [];
  for (const period of periods.toSorted((a, b) => a.since - b.since)) {
    const last = all.at(-1);
    if (!last || daysBetween(last, period) > 0) all.push(period);
    else all[all.length - 1] = { since: last.since, until: Math.max(last.until, period.until) };
  }
  return all;
}

function uncovered(covered: readonly Period[], { since, until }: Period): Period[] {
  const edge = Math.min(EDGE_MS, (until - since) / 2);
  const inside = covered.filter((days) => days.until >= since && days.since <= until);
  const starts = [since, ...inside.map((days) => days.until)];
  return starts
    .map((start, at) => ({ since: start, until: inside[at]?.since ?? until }))
    .filter((hole, at) => (at > 0 && at < inside.length) || hole.until - hole.since > edge);
}
