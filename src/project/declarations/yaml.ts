// YAML or JSON as data, with the line of everything in it.

import { isAlias, isMap, isNode, isScalar, isSeq, LineCounter, type Pair, parseAllDocuments } from "yaml";
import { InputError } from "../../model/errors.ts";
import { redact } from "../../text/secrets/redact.ts";

export interface Located {
  readonly data: unknown;
  /** The line of a key or list item, or of the nearest thing around it. */
  lineOf(...keys: readonly PropertyKey[]): number;
}

/** These add up where they are repeated, so that more can be appended to a file. */
const REPEATABLE = new Set(["steps", "sources", "datasets", "accept"]);

/** What pasting leaves in a line, for which the library's own message would mislead. */
const CAUSES: readonly (readonly [RegExp, string])[] = [
  [/^\s*```/, "A Markdown fence is not part of the file"],
  [/^\s*\/[/*]/, "Comments with a slash are not allowed"],
  [/(?:^ *|[:-])\u00a0/, "A no-break space stands where a plain space must"],
];

export function parseLocated(source: string, path: string, language: "YAML" | "JSON"): Located {
  const lineCounter = new LineCounter();
  const lineAt = (node: unknown): number => lineCounter.linePos((isNode(node) && node.range?.[0]) || 0).line;
  const fail = (line: number, message: string): never => {
    throw new InputError(`${path}:${line}: ${redact(message)}`);
  };
  const lines = new Map<string, number>();
  const note = (keys: readonly PropertyKey[], at: unknown, value: unknown): void => {
    const first = lines.get(keys.join("\0"));
    if (first !== undefined)
      fail(lineAt(at), `"${String(keys.at(-1))}" is already on line ${first}. Join the two, or remove one.`);
    lines.set(keys.join("\0"), lineAt(at));
    noteInside(keys, value, 0);
  };
  const noteInside = (keys: readonly PropertyKey[], node: unknown, itemsBefore: number): void => {
    if (isSeq(node)) for (const [at, item] of node.items.entries()) note([...keys, itemsBefore + at], item, item);
    if (isMap(node))
      for (const pair of node.items) if (nameOf(pair) !== "<<") note([...keys, nameOf(pair)], pair.key, pair.value);
  };
  const lineOf = (...keys: readonly PropertyKey[]): number =>
    lines.get(keys.join("\0")) ?? (keys.length > 0 ? lineOf(...keys.slice(0, -1)) : 1);

  // A lone carriage return ends a line in YAML, but the library would take it as part of a comment.
  const text = source.replace(/\r\n?/g, "\n");
  const documents = parseAllDocuments(text, {
    lineCounter,
    merge: true,
    prettyErrors: false,
    uniqueKeys: false,
    schema: language === "JSON" ? "json" : "core",
  });
  const merged = new Map<string, unknown>();
  for (const document of documents) {
    const [fault] = document.errors;
    if (fault) {
      const { line } = lineCounter.linePos(fault.pos[0]);
      const [, cause = fault.message] = CAUSES.find(([sign]) => sign.test(text.split("\n")[line - 1] ?? "")) ?? [];
      fail(line, `${cause}. Correct the ${language} there.`);
    }
    const dataOf = (node: unknown): unknown => {
      try {
        return isNode(node) ? node.toJS(document) : null;
      } catch (error) {
        return fail(lineAt(node), `${(error as Error).message}. A value that starts with * needs quotes.`);
      }
    };
    const { contents } = document;
    if (!isMap(contents)) {
      const data = dataOf(contents);
      if (data === null) continue;
      if (documents.length > 1) fail(lineAt(contents), "each document must be a map with keys such as steps.");
      noteInside([], contents, 0);
      return { data, lineOf };
    }
    for (const pair of contents.items) {
      const [key, value] = [nameOf(pair), dataOf(pair.value)];
      const earlier = merged.get(key);
      if (!merged.has(key) || !REPEATABLE.has(key)) {
        note([key], pair.key, pair.value);
        merged.set(key, value);
      } else if (value !== null) {
        const node = isAlias(pair.value) ? pair.value.resolve(document) : pair.value;
        if (key === "datasets") {
          if (!isMap(node) || typeof (earlier ?? {}) !== "object" || Array.isArray(earlier))
            fail(isMap(node) ? lineOf(key) : lineAt(pair.key), "datasets must be a map of names.");
          noteInside([key], node, 0);
          merged.set(key, { ...(earlier as object), ...(value as object) });
        } else {
          const before: unknown[] = [earlier ?? []].flat();
          if (isSeq(node)) noteInside([key], node, before.length);
          else note([key, before.length], node, node);
          merged.set(key, before.concat(value));
        }
      }
    }
  }
  return { data: Object.fromEntries(merged), lineOf };
}

function nameOf({ key }: Pair): string {
  return isScalar(key) && typeof key.value === "symbol" ? "<<" : String(isScalar(key) ? key.value : key);
}
