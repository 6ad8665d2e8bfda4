// Python's `re`, which dbt gives templates as `modules.re`.

import { createContext, Script } from "node:vm";
import { fault, pastLimit } from "./errors.ts";
import { onKnown } from "./python.ts";
import { type Argument, holdsPlaceholder, native, spend, Thing, textOf, Unknown, type Value } from "./values.ts";

const FLAGS = { I: 2, IGNORECASE: 2, M: 8, MULTILINE: 8, S: 16, DOTALL: 16 };
const TIME_LIMIT_MS = 1000;
const STEPS_PER_MS = 300;
const MIN_STEPS = 150;

// A script's time limit is the only thing that stops a pattern which backtracks without end.
const matching = new Script("Array.from(text.matchAll(pattern))");
let scope: object | undefined;

function matchesOf(pattern: Argument, text: string, flags: Argument): RegExpExecArray[] {
  const [inline, letters = ""] = /^\(\?([ims]+)\)/.exec(textOf(pattern)) ?? [""];
  const given = (["I", "M", "S"] as const).filter(
    (flag) => Number(flags) & FLAGS[flag] || letters.includes(flag.toLowerCase()),
  );
  const source = textOf(pattern)
    .slice(inline.length)
    .replace(/\\.|\(\?P</gs, (part) => ({ "(?P<": "(?<", "\\A": "^", "\\Z": "$" })[part] ?? part);
  const started = performance.now();
  try {
    scope ??= createContext();
    Object.assign(scope, { text, pattern: new RegExp(source, `g${given.join("").toLowerCase()}`) });
    return [...matching.runInContext(scope, { timeout: TIME_LIMIT_MS })];
  } catch (error) {
    throw error instanceof SyntaxError
      ? fault("it uses a regular expression that only Python reads")
      : pastLimit("work");
  } finally {
    spend(Math.max(MIN_STEPS, (performance.now() - started) * STEPS_PER_MS));
  }
}

function matchOf(found: RegExpExecArray | undefined): Value {
  if (!found) return null;
  const group = (key: Argument = 0): Value =>
    (typeof key === "number" ? found[key] : found.groups?.[textOf(key)]) ?? null;
  const methods: Record<string, Value> = {
    group: native("key", group),
    groups: () => Array.from(found, (part) => part ?? null).slice(1),
  };
  return new Thing("match", (key) =>
    /^\d+$/.test(key) ? group(Number(key)) : Object.hasOwn(methods, key) ? methods[key] : undefined,
  );
}

/** The text between the matches. */
function around(text: string, matches: readonly RegExpExecArray[]): string[] {
  const starts = [0, ...matches.map((found) => found.index + found[0].length)];
  return starts.map((start, at) => text.slice(start, matches[at]?.index));
}

function substituted(...[pattern, replacement, given, count, flags]: Argument[]): string {
  const text = textOf(given);
  const matches = matchesOf(pattern, text, flags).slice(0, Number(count) || undefined);
  const filled = (found: RegExpExecArray): string =>
    textOf(replacement).replace(
      /\\(\d)|\\g<(\w+)>/g,
      (_, number, name) => found[Number(number ?? name)] ?? found.groups?.[name] ?? "",
    );
  return around(text, matches)
    .map((part, at) => part + (matches[at] ? textOf(filled(matches[at])) : ""))
    .join("");
}

/** A search of text that holds a placeholder may find anything. */
function search(run: (...args: Argument[]) => Value): Value {
  return onKnown(
    native("pattern string flags", (pattern, text = "", flags) =>
      holdsPlaceholder(text) ? new Unknown(text) : run(pattern, text, flags),
    ),
  );
}

export const RE = new Thing("modules.re", {
  ...FLAGS,
  sub: onKnown(native("pattern repl string count flags", substituted)),
  search: search((pattern, text, flags) => matchOf(matchesOf(pattern, textOf(text), flags)[0])),
  match: search((pattern, text, flags) =>
    matchOf(matchesOf(pattern, textOf(text), flags).find(({ index }) => index === 0)),
  ),
  findall: search((pattern, text, flags) =>
    matchesOf(pattern, textOf(text), flags).map((found) =>
      found.length > 2 ? Array.from(found, (part) => part ?? "").slice(1) : (found.at(-1) ?? ""),
    ),
  ),
  escape: onKnown(native("pattern", (text) => textOf(text).replace(/\W/g, "\\$&"))),
});
