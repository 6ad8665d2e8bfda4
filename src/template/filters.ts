// Jinja's filters (`a | lower`) and tests (`a is none`), with those that dbt adds.

import { groupBy, wordSet } from "../model/collections.ts";
import { fault } from "./errors.ts";
import { arithmetic, attributeOf, compare, contains, isNumeric, sliceOf } from "./operators.ts";
import { joined, keepsUnknownArguments, type Methods, methodOf, percentFormat } from "./python.ts";
import {
  type Argument,
  type Callable,
  holdsPlaceholder,
  isGiven,
  isNone,
  isTrue,
  itemsOf,
  native,
  own,
  spend,
  Thing,
  textOf,
  toData,
  Undefined,
  Unknown,
  type Value,
} from "./values.ts";

type Tests = Readonly<Record<string, (value: Value, other: Value) => boolean>>;

/** The tests that look inside their values. Each key is all the names of one. */
const COMPARISONS = byEachName<Tests[string]>({
  "== eq equalto": (a, b) => compare(a, b) === 0,
  "!= ne": (a, b) => compare(a, b) !== 0,
  "< lt lessthan": (a, b) => compare(a, b) < 0,
  "<= le": (a, b) => compare(a, b) <= 0,
  "> gt greaterthan": (a, b) => compare(a, b) > 0,
  ">= ge": (a, b) => compare(a, b) >= 0,
  in: (item, container) => contains(container, item),
  lower: (value) => textOf(value) === textOf(value).toLowerCase(),
  upper: (value) => textOf(value) === textOf(value).toUpperCase(),
});

const TESTS = byEachName<Tests[string]>({
  ...COMPARISONS,
  defined: (value) => !(value instanceof Undefined),
  undefined: (value) => value instanceof Undefined,
  none: isNone,
  true: (value) => value === true,
  false: (value) => value === false,
  sameas: (a, b) => a === b,
  boolean: (value) => typeof value === "boolean",
  number: isNumeric,
  integer: (value) => Number.isInteger(value),
  float: (value) => typeof value === "number" && !Number.isInteger(value),
  odd: (value) => arithmetic("%", value, 2) === 1,
  even: (value) => arithmetic("%", value, 2) === 0,
  divisibleby: (value, divisor) => arithmetic("%", value, divisor) === 0,
  string: (value) => typeof value === "string",
  "iterable sequence": (value) => typeof value === "string" || Array.isArray(value) || value instanceof Map,
  mapping: (value) => value instanceof Map || value instanceof Thing,
  callable: (value) => typeof value === "function" || (value instanceof Thing && isGiven(value.call)),
});

const stringMethod =
  (name: string): Methods<Value>[string] =>
  (value) =>
    methodOf(textOf(value), name) as Callable;

const FILTERS = byEachName<Methods<Value>[string]>({
  // Layout and HTML mean nothing to lineage.
  "as_text as_native indent wordwrap center safe escape e": (value) => () => value,
  as_bool: (value) => () => (typeof value === "string" ? /^true$/i.test(value.trim()) : isTrue(value)),
  as_number: (value) => () => Number(textOf(value)),
  "default d": (value) =>
    native("default_value boolean", (fallback = "", ifFalse) =>
      value instanceof Undefined || (isTrue(ifFalse) && !isTrue(value)) ? fallback : value,
    ),
  string: (value) => () => textOf(value),
  tojson: (value) => () => JSON.stringify(toData(value)),
  ...Object.fromEntries(["lower", "upper", "capitalize", "title", "replace"].map((name) => [name, stringMethod(name)])),
  trim: stringMethod("strip"),
  format: (value) => (args, named) => percentFormat(textOf(value), named.size > 0 ? new Map(named) : [...args]),
  int: (value) => native("default", (fallback = 0) => (isNumber(value) ? Math.trunc(Number(value)) : fallback)),
  float: (value) => native("default", (fallback = 0) => (isNumber(value) ? Number(value) : fallback)),
  abs: (value) => () => Math.abs(Number(value)),
  round: (value) =>
    native("precision method", (digits = 0, method) => {
      const scale = 10 ** Number(digits);
      return Math[method === "ceil" || method === "floor" ? method : "round"](Number(value) * scale) / scale;
    }),
  attr: (value) => native("name", (name = null) => attributeOf(value, name)),
  "length count": (value) => () => itemsOf(value).length,
  list: (value) => () => itemsOf(value),
  items: (value) => () => (value instanceof Map ? itemsOf([...value]) : []),
  first: (value) => () => attributeOf(itemsOf(value), 0),
  last: (value) => () => attributeOf(itemsOf(value), -1),
  reverse: (value) => () => sliceOf(typeof value === "string" ? value : itemsOf(value), [null, null, -1]),
  join: (value) => native("d attribute", (separator, path) => joined(fields(value, path), textOf(separator))),
  sum: (value) =>
    native("attribute start", (path, start = 0) =>
      fields(value, path).reduce((sum, item) => arithmetic("+", sum, item), start),
    ),
  sort: (value) => native("reverse case_sensitive attribute", (...options) => sorted(value, ...options)),
  min: (value) => native("case_sensitive attribute", (...options) => attributeOf(sorted(value, false, ...options), 0)),
  max: (value) => native("case_sensitive attribute", (...options) => attributeOf(sorted(value, true, ...options), 0)),
  dictsort: (value) =>
    native("case_sensitive by reverse", (keepsCase, by, reverse) =>
      sorted(value instanceof Map ? [...value] : [], reverse, keepsCase, by === "value" ? 1 : 0),
    ),
  unique: (value) =>
    native("case_sensitive attribute", (...options) => grouped(value, ...options).map(([first = null]) => first)),
  groupby: (value) =>
    native("attribute", (path) =>
      grouped(sorted(value, false, false, path), false, path).map((group) => [field(group[0] ?? null, path), group]),
    ),
  batch: (value) =>
    native("linecount", (size) =>
      [...groupBy(itemsOf(value).entries(), ([at]) => Math.floor(at / Number(size))).values()].map((batch) =>
        batch.map(([, item]) => item),
      ),
    ),
  slice: (value) =>
    native("slices", (count) => {
      const items = itemsOf(value);
      // The first slices take one more item each, where the items do not divide evenly.
      return itemsOf(arithmetic("*", [null], Number(count))).map((_, at) =>
        items.splice(0, Math.ceil(items.length / (Number(count) - at))),
      );
    }),
  map:
    (value) =>
    ([filter, ...args], named) =>
      filter === undefined
        ? fields(value, named.get("attribute")).map((item) =>
            item instanceof Undefined ? (named.get("default") ?? item) : item,
          )
        : itemsOf(value).map((item) => applyFilter(textOf(filter), item, args, named)),
  select: (value) => (args) => selected(value, true, undefined, ...args),
  reject: (value) => (args) => selected(value, false, undefined, ...args),
  selectattr: (value) => (args) => selected(value, true, ...args),
  rejectattr: (value) => (args) => selected(value, false, ...args),
});

/** Their result rests on what a text says, so it is unknown where the text holds a placeholder. */
const READS_TEXT = wordSet("int float abs round as_bool as_number");

/** What is made of an unknown value is unknown, even by a filter that we do not have. */
export function applyFilter(name: string, value: Value, ...[args, named]: Parameters<Callable>): Value {
  const inputs = keepsUnknownArguments(name) ? [value] : [value, ...args, ...named.values()];
  const unknown = inputs.find((input) => input instanceof Unknown);
  const filter = own(FILTERS, name);
  if (unknown) return unknown;
  if (holdsPlaceholder(value) && READS_TEXT.has(name)) return new Unknown(`${value} | ${name}`);
  if (!filter) throw fault(`it uses the unknown filter ${name}`);
  return filter(value)(args, named);
}

export function applyTest(name: string, value: Value, other: Value): boolean {
  const test = own(TESTS, name);
  if (!test) throw fault(`it uses the unknown test ${name}`);
  return test(value, other);
}

/** The values that keep a test from being decided: unknown ones and, in a comparison, text that holds a placeholder. */
export function unknownsIn(test: string, ...operands: readonly Value[]): Value[] {
  const compares = Object.hasOwn(COMPARISONS, test);
  const within = (value: Value): Value[] => {
    spend(1);
    if (compares && (Array.isArray(value) || value instanceof Map)) return [...value].flatMap(within);
    return value instanceof Unknown || (compares && holdsPlaceholder(value)) ? [value] : [];
  };
  return operands.flatMap(within);
}

function byEachName<Entry>(table: Readonly<Record<string, Entry>>): Record<string, Entry> {
  return Object.fromEntries(
    Object.entries(table).flatMap(([names, entry]) => names.split(" ").map((name) => [name, entry])),
  );
}

function isNumber(value: Value): boolean {
  return isNumeric(value) || (typeof value === "string" && value.trim() !== "" && Number.isFinite(Number(value)));
}

/** `path` is a filter's `attribute`, such as `config.tags`. With none, it gives the item itself. */
function field(item: Value, path: Argument): Value {
  const keys = isGiven(path) ? textOf(path).split(".") : [];
  return keys.reduce<Value>((of, key) => attributeOf(of, /^\d+$/.test(key) ? Number(key) : key, true), item);
}

function fields(list: Value, path: Argument): Value[] {
  return itemsOf(list).map((item) => field(item, path));
}

function sortKey(item: Value, keepsCase: Argument, path: Argument): Value {
  const key = field(item, path);
  return typeof key === "string" && !isTrue(keepsCase) ? textOf(key).toLowerCase() : key;
}

function sorted(list: Value, ...[reverse, keepsCase, path]: Argument[]): Value[] {
  const direction = isTrue(reverse) ? -1 : 1;
  return itemsOf(list).sort((a, b) => direction * compare(sortKey(a, keepsCase, path), sortKey(b, keepsCase, path)));
}

function grouped(list: Value, ...[keepsCase, path]: Argument[]): Value[][] {
  return [...groupBy(itemsOf(list), (item) => textOf([sortKey(item, keepsCase, path)])).values()];
}

/** Where the test cannot be decided for some item, the whole list is unknown. */
function selected(list: Value, wanted: boolean, ...[path, test, other = null]: Argument[]): Value {
  const name = textOf(test);
  const [doubt] = fields(list, path).flatMap((item) => unknownsIn(name, item, other));
  if (doubt) return doubt instanceof Unknown ? doubt : new Unknown(textOf(doubt));
  const holds = (item: Value): boolean => (test === undefined ? isTrue(item) : applyTest(name, item, other));
  return itemsOf(list).filter((item) => holds(field(item, path)) === wanted);
}
