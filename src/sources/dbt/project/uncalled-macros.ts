// Macros that no node calls, as those for `dbt run-operation`. Nothing renders them, so they are handed over to be searched.

import { groupBy } from "../../../model/collections.ts";

const MACRO = /\{%[-+]?\s*macro\s+(\w+)[\s\S]*?(?:\{%[-+]?\s*endmacro\b|$)/g;
/** `total(…)`, or `adapter.dispatch('total')` */
const CALL = /\b\w+(?= ?\()|(?<=dispatch\(\s{0,9}['"])\w+/g;

/** `callers` are the texts of the project's other files. The result is each file of macros without the called ones. */
export function uncalledMacros(files: ReadonlyMap<string, string>, callers: readonly string[]): Map<string, string> {
  const bodies = groupBy(
    [...files.values()].flatMap((text) => [...text.matchAll(MACRO)]),
    ([, name = ""]) => calledAs(name),
  );
  const called = new Set(callers.flatMap(callsIn));
  for (const name of called)
    for (const inner of bodies.get(name)?.flatMap(([body]) => callsIn(body)) ?? []) called.add(inner);
  const uncalled = (text: string): string =>
    text.replace(MACRO, (body, name: string) => (called.has(calledAs(name)) ? body.replace(/[^\n]/g, "") : body));
  return new Map([...files].map(([path, text]) => [path, uncalled(text)]));
}

function callsIn(text: string): string[] {
  return Array.from(new Set(text.match(CALL)), calledAs);
}

/** dbt finds `postgres__total` by the name `total`. */
function calledAs(name: string): string {
  return name.replace(/^[a-z]+__/, "");
}
