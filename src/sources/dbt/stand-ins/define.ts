// Ways to write a stand-in.

import { type Callable, isGiven, itemsOf, native, type Value } from "../jinja/values.ts";
import type { Scene } from "../scene.ts";

export type StandIn = (scene: Scene) => Callable;
export type StandIns = Readonly<Record<string, StandIn>>;
export type Argument = Value | undefined;

export function macro(parameters: string, body: (scene: Scene, ...args: Argument[]) => Value): StandIn {
  return (scene) => native(parameters, (...args) => body(scene, ...args));
}

/** SQL with `$parameter` in it. */
export function sql(parameters: string, text: string): StandIn {
  const names = parameters.split(" ");
  return macro(parameters, (scene, ...args) =>
    text.replace(/\$(\w+)/g, (_, name: string) => {
      const value = args[names.indexOf(name)];
      return isGiven(value) ? scene.sql(value) : "null";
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
      macro(signature.replaceAll("!", ""), (scene, ...args) => {
        const written = args.flatMap((arg, at) =>
          !isGiven(arg) ? [] : parameters[at]?.endsWith("!") ? literal(scene.sql(arg)) : scene.sql(arg),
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

export function sqlList(scene: Scene, list: Argument): string[] {
  return (typeof list === "string" ? [list] : itemsOf(list)).map((item) => scene.sql(item));
}

/** A query with one row for each period. Its bounds may be subqueries. */
export function spine(scene: Scene, columns: readonly string[], bounds: readonly Argument[]): string {
  const value = `dbt_series(${bounds.flatMap((bound) => (isGiven(bound) ? scene.sql(bound) : [])).join(", ")})`;
  return `select ${columns.map((column) => `${value} as ${column}`).join(", ")}`;
}
