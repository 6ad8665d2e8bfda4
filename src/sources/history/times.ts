// The ways that warehouses, and the programs that save their exports, spell a moment.

import { BrokenRow } from "./entry.ts";

const YEAR_FIRST =
  /^(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[T ]+(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?\s*([AP]M)?\s*([A-Za-z][\w/]*)?\s*(?:([+-])(\d\d?):?(\d\d)?)?)?$/;
/** MariaDB's `270104  5:36:47` */
const COMPACT = /^(\d\d)(\d\d)(\d\d) +(\d\d?:\d\d:\d\d)$/;
const YEAR_LAST = /^(\d\d?)([-/.])(\d\d?)\2(\d{4}),?(.*)$/;
const MONTH_NAME = /\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)/i;
const EPOCH = /^\d+(?:\.\d+)?(?:e\+?\d+)?$/i;
const HOUR_MS = 3_600_000;

/** Hours ahead of UTC. An abbreviation that several zones share is left out, and counts as UTC. */
const ZONES: Readonly<Record<string, number>> = {
  EST: -5,
  EDT: -4,
  CDT: -5,
  MST: -7,
  MDT: -6,
  PST: -8,
  PDT: -7,
  CET: 1,
  CEST: 2,
  EET: 2,
  EEST: 3,
  BST: 1,
  JST: 9,
  AEST: 10,
  AEDT: 11,
};

/** Milliseconds since 1970. A time with no zone is taken as UTC. */
export function parseTime(value: unknown): number {
  if (value instanceof Date) return value.getTime();
  const text = String(value).trim();
  const match = YEAR_FIRST.exec(text);
  const time = match ? fromParts(match) : otherSpelling(text);
  if (Number.isNaN(time)) throw new BrokenRow("its time is not a date. Export times as 2026-12-01 02:00:00");
  return time;
}

function fromParts(match: RegExpExecArray): number {
  const [
    ,
    year,
    month,
    day,
    hour = "0",
    minute = "0",
    second = "0",
    fraction,
    half,
    zone,
    sign,
    zoneHours,
    zoneMinutes = "0",
  ] = match;
  if (Number(month) > 12 || Number(day) > 31) return Number.NaN;
  const hours = half ? (Number(hour) % 12) + (half === "PM" ? 12 : 0) : Number(hour);
  const local = Date.UTC(Number(year), Number(month) - 1, Number(day), hours, Number(minute), Number(second));
  const ahead = sign
    ? Number(`${sign}1`) * (Number(zoneHours) + Number(zoneMinutes) / 60)
    : zone
      ? (ZONES[zone] ?? 0)
      : 0;
  return local - ahead * HOUR_MS + (fraction ? Number(fraction.slice(0, 3).padEnd(3, "0")) : 0);
}

function otherSpelling(text: string): number {
  if (EPOCH.test(text)) return fromEpoch(Number(text));
  if (COMPACT.test(text)) return parseTime(text.replace(COMPACT, "20$1-$2-$3 $4"));
  const [, first, separator, second, year, rest] = YEAR_LAST.exec(text) ?? [];
  if (year === undefined)
    return MONTH_NAME.test(text) && /\d{4}/.test(text)
      ? Date.parse(/(?:UTC|GMT|Z|[+-]\d\d:?\d\d)$/.test(text) ? text : `${text} UTC`)
      : Number.NaN;
  if (separator === ".") return parseTime(`${year}-${second}-${first}${rest}`);
  throw new BrokenRow("its date could have the day or the month first. Export times as 2026-12-01 02:00:00");
}

/** Seconds, milliseconds, microseconds or nanoseconds: only one of them falls in this era. */
function fromEpoch(count: number): number {
  const time = [count * 1e3, count, count / 1e3, count / 1e6].find((candidate) => candidate > 3e11 && candidate < 1e13);
  return Math.round(time ?? Number.NaN);
}
