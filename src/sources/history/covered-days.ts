// The days that a log has statements for, and whether it seems to hold all that ran on them.

import { getOrAdd } from "../../model/collections.ts";
import { DAY_MS, dayOf, type LogStretch, QUIET_DAYS } from "../../model/runs.ts";

/** PostgreSQL's threshold for slow statements is in whole milliseconds, so a faster one shows that it is zero. */
const FAST_MS = 1;

export interface Ran {
  readonly time: number;
  /** Later than `time` for a total of many executions. */
  readonly lastTime: number;
  /** It is a plain SELECT of some table. */
  readonly selects: boolean;
  /** As in `LogEntry`. */
  readonly duration?: number | undefined;
}

interface Day {
  first: number;
  last: number;
  /** Some SELECT was logged whatever its duration. */
  selects: boolean;
  /** Some SELECT was logged with its duration, and so perhaps because of it. */
  timedSelects: boolean;
  /** The shortest duration. */
  fastest: number;
}

export class CoveredDays {
  private readonly days = new Map<number, Day>();
  private fastest = Number.POSITIVE_INFINITY;

  add({ time, lastTime, selects, duration }: Ran): void {
    if (time <= 0) return;
    this.fastest = Math.min(this.fastest, duration ?? this.fastest);
    // A total says nothing of the days between its first execution and its last.
    for (const at of lastTime > time ? [time, lastTime] : [time]) {
      const day = getOrAdd(this.days, dayOf(at), () => newDay(at));
      day.first = Math.min(day.first, at);
      day.last = Math.max(day.last, at);
      day.fastest = Math.min(day.fastest, duration ?? day.fastest);
      day[duration === undefined ? "selects" : "timedSelects"] ||= selects;
    }
  }

  /** In order. `isSample` says that the log leaves out statements at random, or by a rule that its entries do not show. */
  stretches(isSample: boolean): LogStretch[] {
    const found: { first: number; last: number; holds: LogStretch["holds"] }[] = [];
    for (const [number, day] of [...this.days].sort(([a], [b]) => a - b)) {
      const holds = holdsOf(day);
      const previous = found.at(-1);
      if (previous?.holds === holds && dayOf(previous.last) === number - 1) previous.last = day.last;
      else found.push({ first: day.first, last: day.last, holds });
    }
    return found.map(({ first, last, holds }) => {
      // A log that has fast statements on other days may have had a few days with none.
      const isQuiet = holds === "slow" && this.fastest < FAST_MS && last - first < QUIET_DAYS * DAY_MS;
      const shown = isQuiet ? "all" : holds;
      return {
        first: new Date(first).toISOString(),
        last: new Date(last).toISOString(),
        holds: isSample && shown !== "slow" ? "sample" : shown,
      };
    });
  }
}

function newDay(time: number): Day {
  return { first: time, last: time, selects: false, timedSelects: false, fastest: Number.POSITIVE_INFINITY };
}

function holdsOf({ selects, timedSelects, fastest }: Day): LogStretch["holds"] {
  if (selects || (timedSelects && fastest < FAST_MS)) return "all";
  return fastest < FAST_MS || fastest === Number.POSITIVE_INFINITY ? "writes" : "slow";
}
