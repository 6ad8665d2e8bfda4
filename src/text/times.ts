// The ways that warehouses, spreadsheets and people spell a moment.

import { unique } from "../model/collections.ts";
import { DATE_ORDERS, type DateOrder } from "../model/data.ts";
import { InputError } from "../model/errors.ts";
import { HOUR_MS, hoursAheadIn, offsetHours, ZONE_ABBREVIATIONS } from "./time-zones.ts";

const ZONE = String.raw`([A-Z][\w/]*(?:-[A-Z]+)*)?\s*(?:([+-])(\d\d?):?(\d\d)?)?`;
const YEAR_FIRST = new RegExp(
  String.raw`^(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[T\s]+(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?\s*([AP]M\b)?\s*${ZONE})?$`,
  "i",
);
/** MariaDB's `270104  5:36:47` */
const COMPACT = /^(\d\d)(\d\d)(\d\d)\s+(\d\d?:\d\d:\d\d)$/;
/** `12/25/2026` or `25.12.26`: a date that does not show the order of its parts. */
const SHORT_DATE = /^(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)(?!\d),?/;
const MONTH_NAME = /\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)/i;
/** A zone follows a time of day. The `-2026` of `01-Dec-2026` is none. */
const CLOCK_AND_ZONE = new RegExp(String.raw`(\d:\d\d(?::\d\d)?(?:\.\d+)? ?(?:[AP]M\b)?) ?(${ZONE})`, "i");
/** `46357.08`: what a spreadsheet saves for a time in a cell that is formatted as a number. */
const DAY_NUMBER = /^[3-6]\d{4}(?:[.,]\d+)?$/;
const EPOCH = /^\d+(?:\.\d+)?(?:e\+?\d+)?$/i;
/** As in POSIX, the year 69 is 1969 and 68 is 2068. */
const FIRST_SHORT_YEAR = 69;
const MAX_ABBREVIATIONS_LISTED = 5;

export interface TimeOptions {
  /** How to read a date such as 03/04/2026, where no other date in its file settles that. */
  readonly dateOrder?: DateOrder | undefined;
  /** Such as `Europe/Berlin`: the zone of times that have none, or whose abbreviation is unknown or shared. */
  readonly timeZone?: string | undefined;
}

/** The times that were taken as UTC for want of a zone. */
export interface GuessedZone {
  readonly takenAs: "UTC";
  /** True where some times have no zone at all. */
  readonly withoutZone: boolean;
  /** Those that are unknown, or that several zones share. */
  readonly abbreviations: readonly string[];
}

/** A value that cannot be read as a time. The message speaks of its row: "its time is not a date". */
export class BadTime extends Error {}

/** Reads the times of one file or column. Its dates are all in one order, so a 12/25/2026 tells what 03/04/2026 means. */
export class TimeReader {
  guessedZone: GuessedZone | undefined;
  private readonly options: TimeOptions;
  private readonly orderAdvice: string;
  /** The orders that every date so far fits. */
  private orders: readonly DateOrder[];
  /** The last date that ruled an order out, with its line. */
  private evidence: string | undefined;
  private hasShortDates = false;

  /** `orderSetting` is how the user gives `dateOrder`, for messages. */
  constructor(options: TimeOptions = {}, orderSetting = "--date-order") {
    this.options = options;
    this.orderAdvice = `Give ${orderSetting}`;
    this.orders = options.dateOrder ? [options.dateOrder] : DATE_ORDERS;
  }

  /** True while a later date may still change what an earlier one means. */
  get isUnsettled(): boolean {
    return this.hasShortDates && this.orders.length > 1;
  }

  /** Learns what a value says about the order of dates. `line` is for a message. */
  observe(value: unknown, line?: number): void {
    if (typeof value !== "string" || this.options.dateOrder || /^\d{4}/.test(value)) return;
    const date = SHORT_DATE.exec(plain(value));
    const possible = date ? DATE_ORDERS.filter((order) => dayIn(order, date)) : [];
    if (!date || possible.length === 0) return;
    this.hasShortDates = true;
    const left = this.orders.filter((order) => possible.includes(order));
    if (left.length === this.orders.length) return;
    const found = date[0].replace(",", "") + (line === undefined ? "" : ` in line ${line}`);
    if (left.length === 0)
      throw new InputError(
        `the dates are not all in one order: ${found} does not fit ${this.evidence}. Write them year first. ` +
          `${this.orderAdvice} ${this.orders[0]} or ${possible[0]} to say which order is right.`,
      );
    [this.orders, this.evidence] = [left, found];
  }

  /** Milliseconds since 1970. */
  read(value: unknown): number {
    if (value instanceof Date) return value.getTime();
    const match = YEAR_FIRST.exec(String(value));
    const time = match ? this.fromParts(match) : this.otherSpelling(plain(String(value)));
    if (Number.isNaN(time)) throw new BadTime("its time is not a date. Export times as 2026-12-01 02:00:00");
    return time;
  }

  private fromParts(match: RegExpExecArray | null): number {
    if (!match) return Number.NaN;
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
      zoneMinutes,
    ] = match;
    if (!isDay(Number(year), Number(month), Number(day)) || Number(hour) > 24 || Number(minute) > 59) return Number.NaN;
    const hours = half ? (Number(hour) % 12) + (half.toUpperCase() === "PM" ? 12 : 0) : Number(hour);
    const clock = Date.UTC(Number(year), Number(month) - 1, Number(day), hours, Number(minute), Number(second));
    const ahead = sign ? offsetHours(sign, zoneHours, zoneMinutes) : this.hoursAhead(zone, clock);
    if (Number.isNaN(ahead)) throw new BadTime("its time zone is not known. Export times in UTC");
    return clock - ahead * HOUR_MS + (fraction ? Number(fraction.slice(0, 3).padEnd(3, "0")) : 0);
  }

  private hoursAhead(zone: string | undefined, clock: number): number {
    if (zone?.includes("/")) return hoursAheadIn(zone, clock);
    const abbreviation = zone?.toUpperCase();
    const known = ZONE_ABBREVIATIONS.get(abbreviation ?? "");
    if (known !== undefined) return known;
    if (this.options.timeZone !== undefined) return hoursAheadIn(this.options.timeZone, clock);
    const { withoutZone = false, abbreviations = [] } = this.guessedZone ?? {};
    if (abbreviation === undefined ? !withoutZone : !abbreviations.includes(abbreviation))
      this.guessedZone = {
        takenAs: "UTC",
        withoutZone: withoutZone || abbreviation === undefined,
        abbreviations: abbreviations.concat(abbreviation ?? []).slice(0, MAX_ABBREVIATIONS_LISTED),
      };
    return 0;
  }

  private otherSpelling(text: string): number {
    if (DAY_NUMBER.test(text))
      throw new BadTime("its time is a spreadsheet's number of days. Format that column as 2026-12-01 02:00:00");
    if (EPOCH.test(text)) return fromEpoch(Number(text));
    const yearFirst = text
      .replace(COMPACT, "20$1-$2-$3 $4")
      .replace(SHORT_DATE, (...date: string[]) => this.dayOf(date));
    return this.fromParts(YEAR_FIRST.exec(yearFirst) ?? YEAR_FIRST.exec(withMonthNumber(text)));
  }

  /** A short date as `2026-12-25`. */
  private dayOf(date: readonly string[]): string {
    const written = date[0]?.replace(",", "");
    const fitting = this.orders.filter((order) => dayIn(order, date));
    // Where points separate its parts, the custom everywhere is to put the day first.
    const orders: DateOrder[] = date[2] === "." && fitting.includes("dmy") ? ["dmy"] : fitting;
    const [day, otherDay] = unique(orders.map((order) => dayIn(order, date)));
    if (day === undefined && this.options.dateOrder)
      throw new BadTime(`its date ${written} is not a day in the order ${this.options.dateOrder}`);
    if (otherDay === undefined) return day ?? "";
    const doubt = orders.includes("ymd") ? "the year first or last" : "the day or the month first";
    throw new BadTime(`its date ${written} could have ${doubt}. ${this.orderAdvice} ${orders.join(" or ")}`);
  }
}

/** One value that has no file around it, such as an option's. A time with no zone is UTC. */
export function parseTime(value: unknown): number {
  return new TimeReader().read(value);
}

/** True for `2026-12-01` and `12/25/2026`, which name a day and no moment in it. */
export function isDateAlone(text: string): boolean {
  return !text.includes(":") && !EPOCH.test(text.trim());
}

/** `times with no zone or in CST were taken as UTC` */
export function guessedZoneText({ withoutZone, abbreviations, takenAs }: GuessedZone): string {
  const which = [withoutZone && "with no zone", abbreviations.length > 0 && `in ${abbreviations.join(", ")}`];
  return `times ${which.filter(Boolean).join(" or ")} were taken as ${takenAs}`;
}

/** Without no-break spaces, tabs and full-width digits. */
function plain(text: string): string {
  return (/[^ -~]| {2}/.test(text) ? text.normalize("NFKC").replace(/\s+/g, " ") : text).trim();
}

/** A match of SHORT_DATE as `2026-12-25`, if it is a day when read in this order. */
function dayIn(order: DateOrder, [, first = "", , second = "", third = ""]: readonly string[]): string | undefined {
  const [year = "", month, day] =
    order === "ymd" ? [first, second, third] : order === "mdy" ? [third, first, second] : [third, second, first];
  const century = year.length === 4 ? 0 : Number(year) < FIRST_SHORT_YEAR ? 2000 : 1900;
  const parts = [century + Number(year), Number(month), Number(day)] as const;
  return year.length > 1 && isDay(...parts) ? parts.join("-") : undefined;
}

function isDay(year: number, month: number, day: number): boolean {
  if (month < 1 || month > 12 || day < 1 || day > 31) return false;
  return day <= 28 || Date.UTC(year, month - 1, day) < Date.UTC(year, month, 1);
}

/** `Dec 1, 2026 6:00 AM CET` with the year first. Its zone is kept from `Date.parse`, which knows few and guesses at CST. */
function withMonthNumber(text: string): string {
  if (!MONTH_NAME.test(text) || !/\d{4}/.test(text)) return "";
  const zone = CLOCK_AND_ZONE.exec(text)?.[2] ?? "";
  const clock = new Date(`${text.replace(CLOCK_AND_ZONE, "$1 ")} UTC`);
  return clock.toJSON()?.replace("Z", ` ${zone}`) ?? "";
}

/** Seconds, milliseconds, microseconds or nanoseconds: only one of them falls in this era. */
function fromEpoch(count: number): number {
  const time = [count * 1e3, count, count / 1e3, count / 1e6].find((candidate) => candidate > 3e11 && candidate < 1e13);
  return Math.round(time ?? Number.NaN);
}
