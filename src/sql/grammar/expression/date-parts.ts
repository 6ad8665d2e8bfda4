import { wordSet } from "../../../model/collections.ts";
import type { Expression } from "../../ast.ts";
import type { Dialect } from "../../dialects.ts";
import { DATE_PARTS } from "../keywords.ts";

function positions(table: Record<string, number>): ReadonlyMap<string, number> {
  return new Map(
    Object.entries(table).flatMap(([names, at]) => [...wordSet(names)].map((name) => [name, at] as const)),
  );
}

/** Functions that take a date part first, when they have at least this many arguments. */
const PART_FIRST = positions({
  "dateadd datediff datediff_big date_add date_diff date_sub datesub timeadd timediff date_bucket": 3,
  "timestampadd timestampdiff timestamp_add timestamp_diff timestamp_sub": 3,
  "date_part datepart pgdate_part datename date_trunc datetrunc": 2,
});

/** Functions that take it later, and where. */
const PART_LATER = positions({
  "date_trunc datetime_trunc timestamp_trunc time_trunc last_day": 1,
  "date_diff datetime_diff timestamp_diff time_diff": 2,
});

/** Arguments that are keywords in every dialect that has the function. */
const KEYWORD_AT = positions({ "normalize normalize_and_casefold": 1, get_format: 0 });

/** Drops the `day` of `DATEDIFF(day, a, b)`, which looks like a column and is none. */
export function withoutDateParts(name: string, args: Expression[], dialect: Dialect): Expression[] {
  if (args.length < 2) return args;
  const at = KEYWORD_AT.get(name) ?? datePartPosition(name, args, dialect.datePartArgument);
  return at === undefined ? args : args.toSpliced(at, 1);
}

function datePartPosition(name: string, args: Expression[], style: Dialect["datePartArgument"]): number | undefined {
  if (style === "none") return undefined;
  const later = style !== "first" || name === "last_day" ? PART_LATER.get(name) : undefined;
  const first = style !== "last" && args.length >= (PART_FIRST.get(name) ?? Number.POSITIVE_INFINITY);
  // In DATE_TRUNC(d, MONTH) both words could be the part: the spelled-out one is.
  if (later !== undefined && isDatePart(args[later]) && !(first && isDatePart(args[0], 3))) return later;
  return first && isDatePart(args[0]) ? 0 : undefined;
}

function isDatePart(arg: Expression | undefined, shortest = 1): boolean {
  if (arg?.kind === "call") return arg.name[0]?.key === "week" && arg.args.length === 1 && isWeekday(arg.args[0]);
  const word = bareWord(arg);
  return word.length >= shortest && DATE_PARTS.has(word.toUpperCase());
}

function isWeekday(arg: Expression | undefined): boolean {
  return /^(?:sun|mon|tues|wednes|thurs|fri|satur)day$/.test(bareWord(arg));
}

function bareWord(arg: Expression | undefined): string {
  return arg?.kind === "column" && arg.parts.length === 1 && arg.parts[0]?.form === "plain" ? arg.parts[0].key : "";
}
