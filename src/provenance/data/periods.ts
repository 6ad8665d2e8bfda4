// Days, weeks, months, quarters and years. A period goes by its first day, such as 2026-08-01, and weeks start on Monday.

import type { Cell } from "./engine.ts";

export const PERIODS = ["day", "week", "month", "quarter", "year"] as const;
export type CalendarUnit = (typeof PERIODS)[number];

const MONTHS = { month: 1, quarter: 3, year: 12 };
const DAY_MS = 86_400_000;

/** `time` starts with a day such as 2026-08-14, or is a month or an ISO week: 2026-08, 2026-W33. */
export function periodStart(time: Cell, period: CalendarUnit): string | undefined {
  const [, year, week, month, day = "01"] = /^(\d{4})-(?:W(\d\d)$|(\d\d)(?:$|-(\d\d)))/.exec(time ?? "") ?? [];
  // The 4th of January is always in the first week.
  const date = new Date(week ? `${year}-01-04` : `${year}-${month}-${day}`);
  if (!year || Number.isNaN(date.getTime())) return undefined;
  if (week || period === "week")
    date.setUTCDate(date.getUTCDate() - ((date.getUTCDay() + 6) % 7) + 7 * (Number(week ?? 1) - 1));
  if (period !== "day" && period !== "week")
    date.setUTCMonth(date.getUTCMonth() - (date.getUTCMonth() % MONTHS[period]), 1);
  return date.toISOString().slice(0, 10);
}

export function nextPeriod(start: string, period: CalendarUnit): string {
  const days = period === "day" ? 1 : period === "week" ? 7 : 31 * MONTHS[period];
  return periodStart(new Date(Date.parse(start) + days * DAY_MS).toISOString(), period) ?? "~";
}

/** 2026, 2026-Q3, 2026-08, or the first day. */
export function periodName(start: string, period: CalendarUnit): string {
  if (period === "quarter") return `${start.slice(0, 4)}-Q${Math.ceil(Number(start.slice(5, 7)) / 3)}`;
  return start.slice(0, period === "year" ? 4 : period === "month" ? 7 : 10);
}
