// Jinja's operators, which work as Python's do.

import { compareText } from "../model/collections.ts";
import { fault } from "./errors.ts";
import { joined, methodOf, percentFormat, repeated } from "./python.ts";
import {
  holdsPlaceholder,
  isGiven,
  isNone,
  itemsOf,
  spend,
  Thing,
  textOf,
  Undefined,
  Unknown,
  type Value,
} from "./values.ts";

const OPERATORS: Readonly<Record<string, (a: number, b: number) => number>> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
  "//": (a, b) => Math.floor(a / b),
  "%": (a, b) => ((a % b) + b) % b,
  "**": (a, b) => a ** b,
};

export function arithmetic(operator: string, left: Value, right: Value): Value {
  const sides = [left, right];
  if (operator === "%" && typeof left === "string") return percentFormat(left, right);
  if (operator === "~" || (operator === "+" && sides.some((side) => typeof side === "string")))
    return joined(sides, "");
  if (operator === "+" && sides.some(Array.isArray)) return sides.flatMap(itemsOf);
  const unknown = sides.find((side) => side instanceof Unknown);
  if (unknown) return unknown;
  if (operator === "*" && Array.isArray(left)) return [...repeated(" ", Number(right))].flatMap(() => itemsOf(left));
  if (operator === "*" && typeof left === "string") return repeated(left, Number(right));
  if (operator === "*" && typeof right === "string") return repeated(right, Number(left));
  const result = sides.every(isNumeric) ? OPERATORS[operator]?.(Number(left), Number(right)) : undefined;
  if (!Number.isFinite(result)) throw fault(`it uses ${operator} on values that have no result`);
  return result as number;
}

export function isNumeric(value: Value): value is number | boolean {
  return typeof value === "number" || typeof value === "boolean";
}

/** Negative, zero or positive. NaN for values that are not equal and have no order. */
export function compare(a: Value, b: Value): number {
  spend(1);
  if (isNumeric(a) && isNumeric(b)) return Number(a) - Number(b);
  if (a === null || b === null) return isNone(a) && isNone(b) ? 0 : Number.NaN;
  // A relation is compared by its name.
  const [first, second] = [a, b].map((side) => (side instanceof Thing ? (side.text ?? side) : side));
  if (typeof first === "string" && typeof second === "string") return compareText(textOf(first), second);
  if (Array.isArray(a) && Array.isArray(b)) {
    const orders = a.slice(0, b.length).map((item, at) => compare(item, b[at] ?? null));
    return orders.find((order) => order !== 0) ?? a.length - b.length;
  }
  const isSame =
    a instanceof Map && b instanceof Map
      ? a.size === b.size && [...a].every(([key, item]) => b.has(key) && compare(item, b.get(key) ?? null) === 0)
      : a === b || (a instanceof Undefined && b instanceof Undefined);
  return isSame ? 0 : Number.NaN;
}

export function contains(container: Value, item: Value): boolean {
  if (container instanceof Map && typeof item === "string") return container.has(item);
  if (typeof container === "string" || container instanceof Thing) return textOf(container).includes(textOf(item));
  return itemsOf(container).some((other) => compare(other, item) === 0);
}

/** Python looks for a method first after a dot, and for an item first in brackets. */
export function attributeOf(of: Value, key: Value, prefersItem = false): Value {
  if (of instanceof Unknown) return new Unknown(`${of.expression}.${textOf(key)}`, of.reason);
  if (key instanceof Unknown) return key;
  const name = textOf(key);
  if (of instanceof Thing) {
    const [found, path] = [of.attribute(name), `${of.name}.${name}`];
    if (found !== undefined) return found;
    return new Unknown(path, {
      cause: { type: "only-in-dbt", name: path },
      message: `it uses ${path}, which only dbt has`,
    });
  }
  const isSequence = typeof key === "number" && (Array.isArray(of) || typeof of === "string");
  const item = of instanceof Map ? of.get(key) : isSequence ? of.at(key) : undefined;
  const found = prefersItem && item !== undefined ? item : (methodOf(of, name) ?? item);
  if (found !== undefined) return found;
  // `tables[target.name ~ '_db']`
  if (holdsPlaceholder(key)) return new Unknown(name);
  return new Undefined(of instanceof Undefined ? `${of.name}.${name}` : name);
}

export function sliceOf(of: Value, bounds: readonly Value[]): Value {
  const unknown = [of, ...bounds].find((value) => value instanceof Unknown);
  if (unknown) return unknown;
  const [start, stop, step = 1] = bounds.map((bound) => (isGiven(bound) ? Number(bound) : undefined));
  const items = itemsOf(of instanceof Thing ? textOf(of) : of);
  // Counted from the other end, position 0 is -1 and position -1 is 0.
  const mirrored = (at: number | undefined): number | undefined => (at === undefined ? at : -at - 1);
  const range = step > 0 ? items.slice(start, stop) : items.reverse().slice(mirrored(start), mirrored(stop));
  const chosen = range.filter((_, at) => at % step === 0);
  return Array.isArray(of) ? chosen : chosen.join("");
}
