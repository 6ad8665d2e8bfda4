// The values of a template, and the budget of work that it may spend on them.

import { redact } from "../text/secrets/redact.ts";
import { fault, pastLimit, type Reason } from "./errors.ts";

export type Value = null | boolean | number | string | Value[] | Dict | Callable | Thing | Unknown | Undefined;
export type Dict = Map<Value, Value>;
export type Callable = (args: readonly Value[], named: ReadonlyMap<string, Value>) => Value;

/** The work that one rendering may do, so that no loop or recursion goes on for ever. */
const MAX_STEPS = 1_000_000;
const CHARACTERS_PER_STEP = 100;
let steps = 0;

export function resetBudget(): void {
  steps = 0;
}

export function spend(count: number, characters = 0): void {
  steps += count + characters / CHARACTERS_PER_STEP;
  if (steps > MAX_STEPS) throw pastLimit("work");
}

export class Undefined {
  /** What `a if test` gives where the test is false. No value was meant to be there. */
  static readonly OMITTED = new Undefined("");
  readonly name: string;

  constructor(name: string) {
    this.name = name;
  }
}

/** A value that only a real run of the template would have. In SQL it is a placeholder. */
export class Unknown {
  readonly expression: string;
  /** Set where the SQL cannot be right without the value. A date or a setting has no reason. */
  readonly reason: Reason | undefined;

  constructor(expression: string, reason?: Reason) {
    this.expression = redact(expression).replace(/[{}]/g, "").replace(/\s+/g, " ");
    this.reason = reason;
    spend(0, expression.length);
  }

  get text(): string {
    return `{{ ${this.expression} }}`;
  }
}

export function holdsPlaceholder(value: Value): value is string {
  return typeof value === "string" && value.includes("{{ ");
}

/** An object with attributes of its own, such as `loop`, dbt's `adapter` or a relation. */
export class Thing {
  readonly name: string;
  readonly attribute: (name: string) => Value | undefined;
  readonly call: Callable | undefined;
  /** How it prints, if it is meant to. */
  text: string | undefined;
  /** Set where it may be none, as a table that may not exist is. Only a test asks, so it never prints as `None`. */
  exists: (() => boolean) | undefined;

  constructor(name: string, attributes: Readonly<Record<string, Value>> | Thing["attribute"], call?: Callable) {
    this.name = name;
    this.attribute = typeof attributes === "function" ? attributes : (key) => own(attributes, key);
    this.call = call;
  }
}

/** A table's entry, and never what every object inherits. */
export function own<Entry>(table: Readonly<Record<string, Entry>>, key: string): Entry | undefined {
  return Object.hasOwn(table, key) ? table[key] : undefined;
}

/** A function whose arguments may be given by position or by name. */
export function native(parameters: string, run: (...args: (Value | undefined)[]) => Value): Callable {
  const names = parameters.split(" ");
  return (args, named) => run(...names.map((name, at) => (at < args.length ? args[at] : named.get(name))));
}

/** As Python's `str`. */
export function textOf(value: Value | undefined): string {
  const text = typeof value === "string" ? value : describe(value);
  spend(1, text.length);
  return text;
}

function describe(value: Exclude<Value, string> | undefined): string {
  if (value === undefined || value instanceof Undefined) return "";
  if (value === null) return "None";
  if (typeof value === "boolean") return value ? "True" : "False";
  if (typeof value === "number") return String(value);
  if (Array.isArray(value)) return `[${value.map(quoted).join(", ")}]`;
  if (value instanceof Map) return `{${[...value].map((entry) => entry.map(quoted).join(": ")).join(", ")}}`;
  return typeof value === "function" ? "<macro>" : (value.text ?? `<${(value as Thing).name}>`);
}

/** As Python's `repr`. */
export function quoted(value: Value): string {
  if (typeof value !== "string") return textOf(value);
  return value.includes("'") ? `"${textOf(value)}"` : `'${textOf(value)}'`;
}

export function isTrue(value: Value | undefined): boolean {
  if (Array.isArray(value)) return value.length > 0;
  return value instanceof Map ? value.size > 0 : Boolean(value) && !(value instanceof Undefined) && !isNone(value);
}

export function isNone(value: Value | undefined): boolean {
  return value === null || (value instanceof Thing && value.exists?.() === false);
}

/** Neither missing nor none. */
export function isGiven(value: Value | undefined): value is NonNullable<Value> {
  return value !== undefined && value !== null && !(value instanceof Undefined);
}

/** What a loop over the value gives. One unknown item stands for all those of an unknown list. */
export function itemsOf(value: Value | undefined): Value[] {
  if (!isGiven(value)) return [];
  if (value instanceof Unknown) return [value];
  const items = value instanceof Map ? value.keys() : Array.isArray(value) || typeof value === "string" ? value : null;
  if (!items) throw fault("it loops over something that is no list");
  const copy = [...items];
  spend(copy.length);
  return copy;
}

/** A template's value for what YAML or JSON gives. */
export function toValue(data: unknown): Value {
  spend(1);
  if (Array.isArray(data)) return data.map(toValue);
  if (data instanceof Unknown) return data;
  if (data === null || typeof data !== "object") return (data ?? null) as Value;
  return new Map(Object.entries(data).map(([key, item]) => [key, toValue(item)]));
}

export function toData(value: Value | undefined): unknown {
  spend(1);
  if (!isGiven(value)) return null;
  if (Array.isArray(value)) return value.map(toData);
  if (value instanceof Map) return Object.fromEntries([...value].map(([key, item]) => [textOf(key), toData(item)]));
  return typeof value === "object" || typeof value === "function" ? textOf(value) : value;
}

/** Undefined where a call leaves it out. */
export type Argument = Value | undefined;
