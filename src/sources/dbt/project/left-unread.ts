// The parts of a dbt project's files that no node accounts for, and that are handed over to be searched. Lines keep their places.

import { groupBy } from "../../../model/collections.ts";

const MACRO = /\{%[-+]?\s*macro\s+(\w+)[\s\S]*?(?:\{%[-+]?\s*endmacro\b|$)/g;
/** `total(…)`, or `adapter.dispatch('total')` */
const CALL = /\b\w+(?= ?\()|(?<=dispatch\(\s{0,9}['"])\w+/g;
const TEST_LINE = /^[\s-]*(?:field:|(?!description)\w+:.*\b(?:ref|source)\()/;
const SEMANTIC_LINE = /^[\s-]*(?:model|expr|name):/;

/** Each file of macros with only those that no node calls, as for `dbt run-operation`. `callers` are the other files' texts. */
export function uncalledMacros(files: ReadonlyMap<string, string>, callers: readonly string[]): Map<string, string> {
  const bodies = groupBy(
    [...files.values()].flatMap((text) => [...text.matchAll(MACRO)]),
    ([, name = ""]) => calledAs(name),
  );
  const called = new Set(callers.flatMap(callsIn));
  for (const name of called)
    for (const inner of bodies.get(name)?.flatMap(([body]) => callsIn(body)) ?? []) called.add(inner);
  const uncalled = (text: string): string =>
    text.replace(MACRO, (body, name: string) => (called.has(calledAs(name)) ? blank(body) : body));
  return new Map([...files].map(([path, text]) => [path, uncalled(text)]));
}

function callsIn(text: string): string[] {
  return Array.from(new Set(text.match(CALL)), calledAs);
}

/** dbt finds `postgres__total` by the name `total`. */
function calledAs(name: string): string {
  return name.replace(/^[a-z]+__/, "");
}

/** The `ref`s and `source`s of tests and semantic models in a properties file, with the columns that those name. */
export function unfollowedProperties(text: string): { text: string; onlyTests: boolean } {
  const sections = text.split(/^(?=\w)/m).map((section) => {
    if (/^(?:semantic_models|metrics):/.test(section)) return { isTests: false, kept: SEMANTIC_LINE, section };
    return { isTests: true, kept: section.startsWith("exposures:") ? /(?!)/ : TEST_LINE, section };
  });
  return {
    text: sections.map(({ section, kept }) => section.replace(/.+/g, (line) => (kept.test(line) ? line : ""))).join(""),
    onlyTests: sections.every(({ isTests }) => isTests),
  };
}

function blank(text: string): string {
  return text.replace(/.+/g, "");
}
