// What templates take from Python: the methods of strings, lists and dictionaries, formatting, and global functions.

import { wordSet } from "../model/collections.ts";
import { fault } from "./errors.ts";
import {
  type Argument,
  type Callable,
  type Dict,
  holdsPlaceholder,
  isGiven,
  isTrue,
  itemsOf,
  native,
  own,
  spend,
  textOf,
  toData,
  Unknown,
  type Value,
} from "./values.ts";

export type Methods<Self> = Readonly<Record<string, (self: Self) => Callable>>;

const STRING_METHODS: Methods<string> = {
  lower: (self) => () => self.toLowerCase(),
  casefold: (self) => () => self.toLowerCase(),
  upper: (self) => () => self.toUpperCase(),
  capitalize: (self) => () => capitalized(self),
  title: (self) => () => self.replace(/\p{L}+/gu, capitalized),
  strip: (self) => native("chars", (chars) => stripped(self, chars, true, true)),
  lstrip: (self) => native("chars", (chars) => stripped(self, chars, true, false)),
  rstrip: (self) => native("chars", (chars) => stripped(self, chars, false, true)),
  split: (self) => native("sep maxsplit", (separator, most) => split(self, separator, most, false)),
  rsplit: (self) => native("sep maxsplit", (separator, most) => split(self, separator, most, true)),
  splitlines: (self) => () => (self === "" ? [] : self.replace(/\n$/, "").split("\n")),
  join: (self) => native("items", (items) => joined(itemsOf(items), self)),
  replace: (self) => native("old new count", (old, to, most) => joined(split(self, old, most, false), textOf(to))),
  startswith: (self) => native("prefix", (prefix) => [prefix].flat().some((one) => self.startsWith(textOf(one)))),
  endswith: (self) => native("suffix", (suffix) => [suffix].flat().some((one) => self.endsWith(textOf(one)))),
  removeprefix: (self) => native("a", (a) => (self.startsWith(textOf(a)) ? self.slice(textOf(a).length) : self)),
  removesuffix: (self) =>
    native("a", (a) => (self.endsWith(textOf(a)) ? self.slice(0, self.length - textOf(a).length) : self)),
  find: (self) => native("sub start", (sub, start) => self.indexOf(textOf(sub), Number(start ?? 0))),
  index: (self) => native("sub", (sub) => self.indexOf(textOf(sub))),
  rfind: (self) => native("sub", (sub) => self.lastIndexOf(textOf(sub))),
  count: (self) => native("sub", (sub) => self.split(textOf(sub)).length - 1),
  zfill: (self) => native("width", (width) => repeated("0", Number(width) - self.length) + self),
  isdigit: (self) => () => /^\d+$/.test(self),
  isnumeric: (self) => () => /^\p{N}+$/u.test(self),
  isalpha: (self) => () => /^\p{L}+$/u.test(self),
  isalnum: (self) => () => /^[\p{L}\p{N}]+$/u.test(self),
  islower: (self) => () => self === self.toLowerCase() && self !== self.toUpperCase(),
  isupper: (self) => () => self === self.toUpperCase() && self !== self.toLowerCase(),
  format: (self) => (args, named) => {
    let next = 0;
    return self.replace(/\{\{|\}\}|\{(\w*)(?:![rs])?(?::([^{}]*))?\}/g, (field, name?: string, style = "") => {
      if (name === undefined) return field.charAt(0);
      return padded(textOf(named.get(name) ?? args[name === "" ? next++ : Number(name)]), style);
    });
  },
};

const LIST_METHODS: Methods<Value[]> = {
  append: (self) => native("item", (item = null) => nothing(self.push(item))),
  add: (self) => native("item", (item = null) => nothing(self.includes(item) || self.push(item))),
  extend: (self) => native("items", (items) => nothing(itemsOf(items).map((item) => self.push(item)))),
  insert: (self) => native("at item", (at, item = null) => nothing(self.splice(Number(at), 0, item))),
  remove: (self) => native("item", (item) => nothing(self.splice(positionOf(item, self), 1))),
  pop: (self) => native("at", (at) => self.splice(Number(at ?? -1), 1)[0] ?? null),
  clear: (self) => () => nothing(self.splice(0)),
  reverse: (self) => () => nothing(self.reverse()),
  sort: (self) => (_, named) =>
    nothing(self.sort((a, b) => ((a ?? "") < (b ?? "") !== isTrue(named.get("reverse")) ? -1 : 1))),
  copy: (self) => () => itemsOf(self),
  index: (self) => native("item", (item) => positionOf(item, self)),
  count: (self) => native("item", (item) => itemsOf(self).filter((other) => other === item).length),
  union: (self) => native("other", (other) => [...new Set([...itemsOf(self), ...itemsOf(other)])]),
  intersection: (self) => native("other", (other) => self.filter((item) => itemsOf(other).includes(item))),
  difference: (self) => native("other", (other) => self.filter((item) => !itemsOf(other).includes(item))),
};

const DICT_METHODS: Methods<Dict> = {
  get: (self) =>
    native("key default", (key = null, fallback = null) => (self.has(key) ? self.get(key) : fallback) ?? null),
  keys: (self) => () => itemsOf(self),
  values: (self) => () => itemsOf([...self.values()]),
  items: (self) => () => itemsOf([...self]),
  copy: (self) => () => dictOf([self], new Map()),
  clear: (self) => () => nothing(self.clear()),
  update: (self) => (args, named) => nothing([...dictOf(args, named)].map(([key, item]) => self.set(key, item))),
  setdefault: (self) =>
    native("key default", (key = null, item = null) => (self.has(key) ? self : self.set(key, item)).get(key) ?? null),
  pop: (self) =>
    native("key default", (key = null, fallback = null) => {
      const item = self.get(key);
      return self.delete(key) ? (item ?? null) : fallback;
    }),
};

/** What `namespace()` gives. It has no methods, so that `items` and `values` can be its own names. */
class JinjaNamespace extends Map<Value, Value> {}

const KEEPING = wordSet("append add extend insert update setdefault union join format replace default d");

/** True for a method or filter that stores its arguments or pastes them in, and so does not need to know them. */
export function keepsUnknownArguments(name: string): boolean {
  return KEEPING.has(name);
}

export function methodOf(self: Value, name: string): Callable | undefined {
  const method = plainMethod(self, name);
  if (Array.isArray(self) && name !== "append") spend(0, self.length);
  if (!method || keepsUnknownArguments(name)) return method;
  return (args, named) => {
    const [first = null] = args;
    if (first instanceof Unknown) return first;
    if (self instanceof Map && holdsPlaceholder(first) && !self.has(first)) return new Unknown(first);
    const result = method(args, named);
    // `'{{ env }}_sales'.startswith('dev')` may be true or false.
    return typeof result === "boolean" && holdsPlaceholder(self) ? new Unknown(`${self}.${name}()`) : result;
  };
}

function plainMethod(self: Value, name: string): Callable | undefined {
  if (typeof self === "string") return own(STRING_METHODS, name)?.(textOf(self));
  if (Array.isArray(self)) return own(LIST_METHODS, name)?.(self);
  return self instanceof Map && !(self instanceof JinjaNamespace) ? own(DICT_METHODS, name)?.(self) : undefined;
}

export const FUNCTIONS: Readonly<Record<string, Value>> = {
  dict: dictOf,
  namespace: (args, named) => new JinjaNamespace(dictOf(args, named)),
  set: onKnown(distinct),
  set_strict: onKnown(distinct),
  zip: onKnown(zip),
  zip_strict: onKnown(zip),
  tojson: native("value", (value) => JSON.stringify(toData(value))),
  range: onKnown((args) => {
    const [start = 0, stop = 0, step = 1] = (args.length === 1 ? [0, ...args] : args).map(Number);
    const count = Math.max(0, Math.ceil((stop - start) / step) || 0);
    spend(count);
    return Array.from({ length: count }, (_, at) => start + at * step);
  }),
};

/** What rests on an unknown value is unknown. */
export function onKnown(run: Callable): Callable {
  return (args, named) => [...args, ...named.values()].find((arg) => arg instanceof Unknown) ?? run(args, named);
}

function distinct([items]: readonly Value[]): Value {
  return [...new Set(itemsOf(items))];
}

function dictOf([first]: readonly Value[], named: ReadonlyMap<string, Value>): Dict {
  const entries = itemsOf(first instanceof Map ? [...first] : first).map((pair) => itemsOf(pair) as [Value, Value]);
  return new Map([...entries.map(([key, item = key]) => [key, item] as const), ...named]);
}

function zip(args: readonly Value[]): Value {
  const lists = args.map(itemsOf);
  const shortest = Math.min(...lists.map((list) => list.length));
  return (lists[0] ?? []).slice(0, shortest).map((_, at) => lists.map((list) => list[at] ?? null));
}

/** What Python's methods give when they change their object. */
function nothing(_effect: unknown): null {
  return null;
}

function positionOf(item: Argument, list: Value[]): number {
  const at = itemsOf(list).indexOf(item ?? null);
  if (at < 0) throw fault("it looks for an item that its list does not have");
  return at;
}

function capitalized(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1).toLowerCase();
}

export function joined(items: readonly Value[], separator: string): string {
  spend(0, items.length * separator.length);
  return items.map(textOf).join(separator);
}

export function repeated(text: string, times: number): string {
  const count = Math.max(0, times || 0);
  spend(0, text.length * count);
  return text.repeat(count);
}

function padded(text: string, style: string): string {
  return repeated("0", Number(/^0(\d+)/.exec(style)?.[1]) - text.length) + text;
}

function stripped(text: string, chars: Argument, atStart: boolean, atEnd: boolean): string {
  const unwanted = isGiven(chars) ? textOf(chars) : " \t\n\r";
  let [start, end] = [0, text.length];
  while (atStart && start < end && unwanted.includes(text.charAt(start))) start++;
  while (atEnd && end > start && unwanted.includes(text.charAt(end - 1))) end--;
  return text.slice(start, end);
}

function split(text: string, separator: Argument, most: Argument, fromEnd: boolean): string[] {
  const joint = isGiven(separator) ? textOf(separator) : " ";
  const parts = isGiven(separator) ? text.split(joint) : (text.match(/\S+/g) ?? []);
  spend(0, text.length);
  if (typeof most !== "number" || most < 0 || most >= parts.length) return parts;
  const cut = fromEnd ? parts.length - most : most;
  return fromEnd
    ? [parts.slice(0, cut).join(joint), ...parts.slice(cut)]
    : [...parts.slice(0, cut), parts.slice(cut).join(joint)];
}

export function percentFormat(pattern: string, given: Value): string {
  const args = Array.isArray(given) ? [...given] : [given];
  return pattern.replace(/%%|%(?:\((\w+)\))?([\d.+-]*)[sdifr]/g, (field, name: string | undefined, style: string) =>
    field === "%%" ? "%" : padded(textOf(name && given instanceof Map ? given.get(name) : args.shift()), style),
  );
}
