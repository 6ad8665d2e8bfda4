// Ways to write a stand-in.

import { type Argument, type Callable, isGiven, itemsOf, native, type Value } from "../../../template/values.ts";
import type { NodeRendering } from "../compile/node-rendering.ts";

export type StandIn = (rendering: NodeRendering) => Callable;
export type StandIns = Readonly<Record<string, StandIn>>;

export function macro(parameters: string, body: (rendering: NodeRendering, ...args: Argument[]) => Value): StandIn {
  return (rendering) => native(parameters, (...args) => body(rendering, ...args));
}

/** SQL with `$parameter` in it. */
export function sql(parameters: string, text: string): StandIn {
  const names = parameters.split(" ");
  return macro(parameters, (rendering, ...args) =>
    text.replace(/\$(\w+)/g, (_, name: string) => {
      const value = args[names.indexOf(name)];
      return isGiven(value) ? rendering.sql(value) : "null";
    }),
  );
}

/**
 * Macros that compute a value from their arguments, each as a call of a function named after it. A parameter that ends
 * in `!` is a word such as `day`, which must not pass for a column.
 */
export function computed(prefix: string, signatures: Readonly<Record<string, string>>): StandIns {
  const entries = Object.entries(signatures).flatMap(([names, signature]) => {
    const parameters = signature.split(" ");
    return names.split(" ").map((name) => [
      name,
      macro(signature.replaceAll("!", ""), (rendering, ...args) => {
        const written = args.flatMap((arg, at) =>
          !isGiven(arg) ? [] : parameters[at]?.endsWith("!") ? literal(rendering.sql(arg)) : rendering.sql(arg),
        );
        return `${prefix}_${name}(${written.join(", ")})`;
      }),
    ]);
  });
  return Object.fromEntries(entries);
}

export function literal(text: string): string {
  return `'${text.replace(/['\\]/g, "")}'`;
}

export function sqlList(rendering: NodeRendering, list: Argument): string[] {
  return (typeof list === "string" ? [list] : itemsOf(list)).map((item) => rendering.sql(item));
}

/** A query with one row for each period. Its bounds may be subqueries. */
export function spine(rendering: NodeRendering, columns: readonly string[], bounds: readonly Argument[]): string {
  const value = `dbt_series(${bounds.flatMap((bound) => (isGiven(bound) ? rendering.sql(bound) : [])).join(", ")})`;
  return `select ${columns.map((column) => `${value} as ${column}`).join(", ")}`;
}
