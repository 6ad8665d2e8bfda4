// Values on their way to minijinja and back. It copies what it is given, so it gets a handle for anything with an identity.

import { getOrAdd } from "../model/collections.ts";
import { type Dict, spend, Thing, textOf, Undefined, Unknown, type Value } from "./values.ts";

/** A private-use character. */
const HANDLE = "\uE002";

export class Handles {
  private readonly values: Value[] = [];
  /** A relation or an unknown goes to an operator as its text, and is itself again when that comes back. */
  private readonly byText = new Map<string, Value>();
  /** minijinja sorts keys. The order of each dictionary that it was given, by its sorted keys. */
  private readonly orders = new Map<string, string[]>();

  give(value: Value): unknown {
    return value === null || (typeof value !== "object" && typeof value !== "function")
      ? value
      : HANDLE + (this.values.push(value) - 1);
  }

  /** The value itself, for an operator or a filter. `onLeaf` sees everything in it that is no container. */
  copy(value: Value, onLeaf: (leaf: Value) => void): unknown {
    spend(1, typeof value === "string" ? value.length : 0);
    if (Array.isArray(value)) return value.map((item) => this.copy(item, onLeaf));
    if (value instanceof Map) {
      const entries = [...value].map(([key, item]) => [textOf(key), this.copy(item, onLeaf)] as const);
      const keys = entries.map(([key]) => key);
      getOrAdd(this.orders, keys.toSorted().join(), () => keys);
      return Object.fromEntries(entries);
    }
    onLeaf(value);
    if (value instanceof Undefined) return null;
    const text = value instanceof Thing || value instanceof Unknown ? value.text : undefined;
    if (text !== undefined) this.byText.set(text, value);
    return text ?? this.give(value);
  }

  take(given: unknown): Value {
    spend(1, typeof given === "string" ? given.length : 0);
    if (typeof given === "string")
      return (given.startsWith(HANDLE) ? this.values[Number(given.slice(1))] : this.byText.get(given)) ?? given;
    if (Array.isArray(given)) return given.map((item) => this.take(item));
    return given instanceof Map ? this.dictionary(given) : ((given ?? null) as Value);
  }

  private dictionary(given: ReadonlyMap<string, unknown>): Dict {
    const keys = [...given.keys()];
    return new Map((this.orders.get(keys.toSorted().join()) ?? keys).map((key) => [key, this.take(given.get(key))]));
  }
}
