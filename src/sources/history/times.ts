// The ways that warehouses, and the programs that save their exports, spell a moment.

import { getOrAdd } from "../../model/collections.ts";
import { BrokenRow } from "./entry.ts";

const YEAR_FIRST =
  /^(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[T\s]+(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?\s*([AP]M\b)?\s*([A-Z][\w/]*(?:-[A-Z]+)*)?\s*(?:([+-])(\d\d?):?(\d\d)?)?)?$/i;
/** MariaDB's `270104  5:36:47` */
const COMPACT = /^(\d\d)(\d\d)(\d\d)\s+(\d\d?:\d\d:\d\d)$/;
const YEAR_LAST = /^(\d\d?)([-/.])(\d\d?)\2(\d{4}),?(.*)$/;
const MONTH_NAME = /\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)/i;
/** The zones that `Date.parse` knows, after a time of day. The `-2026` of `01-Dec-2026` is no zone. */
const ZONE_AFTER_TIME = /:\d\d(?:\.\d+)? ?(?:[AP]M ?)?(?:UTC|GMT|Z|[ECMP][SD]T|[+-]\d\d)/i;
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

const regionOffsets = new Map<string, number>();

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
  if (!isDay(Number(year), Number(month), Number(day)) || Number(hour) > 24 || Number(minute) > 59) return Number.NaN;
  const hours = half ? (Number(hour) % 12) + (half.toUpperCase() === "PM" ? 12 : 0) : Number(hour);
  const local = Date.UTC(Number(year), Number(month) - 1, Number(day), hours, Number(minute), Number(second));
  const ahead = sign
    ? Number(`${sign}1`) * (Number(zoneHours) + Number(zoneMinutes) / 60)
    : zone
      ? hoursAhead(zone, local)
      : 0;
  return local - ahead * HOUR_MS + (fraction ? Number(fraction.slice(0, 3).padEnd(3, "0")) : 0);
}

function isDay(year: number, month: number, day: number): boolean {
  if (month < 1 || month > 12 || day < 1) return false;
  return day <= 28 || Date.UTC(year, month - 1, day) < Date.UTC(year, month, 1);
}

function hoursAhead(zone: string, local: number): number {
  if (zone === "Z" || zone === "UTC") return 0;
  if (!zone.includes("/")) return ZONES[zone.toUpperCase()] ?? 0;
  // Asking Intl is slow, so an answer serves for an hour of the log.
  return getOrAdd(regionOffsets, `${zone} ${Math.floor(local / HOUR_MS)}`, () =>
    regionOffset(zone, local - regionOffset(zone, local) * HOUR_MS),
  );
}

/** Hours ahead of UTC in a zone such as `Europe/Berlin`, which is how Trino prints one. */
function regionOffset(timeZone: string, time: number): number {
  try {
    const named = new Date(time).toLocaleString("en", { timeZone, timeZoneName: "longOffset" });
    const [, sign = "+", hours = "0", minutes = "0"] = /GMT([+-])(\d\d):(\d\d)/.exec(named) ?? [];
    return Number(`${sign}1`) * (Number(hours) + Number(minutes) / 60);
  } catch {
    throw new BrokenRow("its time zone is not known. Export times in UTC");
  }
}

function otherSpelling(text: string): number {
  if (EPOCH.test(text)) return fromEpoch(Number(text));
  // No-break spaces, tabs and full-width digits.
  const plain = text.normalize("NFKC").replace(/\s+/g, " ");
  if (plain !== text) return parseTime(plain);
  if (COMPACT.test(text)) return parseTime(text.replace(COMPACT, "20$1-$2-$3 $4"));
  const [, first, separator, second, year, rest] = YEAR_LAST.exec(text) ?? [];
  if (year === undefined)
    return MONTH_NAME.test(text) && /\d{4}/.test(text)
      ? Date.parse(ZONE_AFTER_TIME.test(text) ? text : `${text} UTC`)
      : Number.NaN;
  if (separator === ".") return parseTime(`${year}-${second}-${first}${rest}`);
  throw new BrokenRow("its date could have the day or the month first. Export times as 2026-12-01 02:00:00");
}

/** Seconds, milliseconds, microseconds or nanoseconds: only one of them falls in this era. */
function fromEpoch(count: number): number {
  const time = [count * 1e3, count, count / 1e3, count / 1e6].find((candidate) => candidate > 3e11 && candidate < 1e13);
  return Math.round(time ?? Number.NaN);
}
