// Functions and procedures that were removed or edited, and the statements that call them.

import { groupBy } from "../model/collections.ts";
import { lastPart } from "../model/names.ts";
import { tokensOf } from "../model/sql-text.ts";
import { holdsLine } from "../model/step.ts";
import type { Break } from "./breaks.ts";
import type { Change, Version } from "./changes.ts";

export interface DefinedRoutine {
  readonly name: string;
  readonly file: string;
  /** A digest of its SQL. */
  readonly body: string;
}

const CALLS = /\b(?:exec|execute|call|perform)\b/;
const DEFINES = /\b(?:create|alter|drop|grant|revoke|comment)\b.*\b(?:function|procedure|proc|macro)\b/;

export function routineChanges(before: Version, after: Version, unreadable: ReadonlySet<string | undefined>): Change[] {
  const byName = ({ routines }: Version) => groupBy(routines, ({ name }) => name.toLowerCase());
  const bodies = (all: readonly DefinedRoutine[]): string => String(all.map(({ body }) => body).sort());
  const current = byName(after);
  return [...byName(before)].flatMap(([key, was]): Change[] => {
    const now = current.get(key) ?? [];
    if (bodies(was) === bodies(now)) return [];
    const { name, file } = (now.at(-1) ?? was[0]) as DefinedRoutine;
    const isGone = now.length === 0 && !unreadable.has(file);
    const line = mentions((isGone ? before : after).linesOf(file), name)[0]?.line;
    return [{ dataset: name, column: null, change: isGone ? "removed" : "redefined", routine: true, file, line }];
  });
}

/** A call makes no edge where only constants pass through it, so calls are looked for in the text. */
export function callsOf(name: string, { graph, files, linesOf }: Version): Break[] {
  const stepsIn = groupBy(graph.steps(), ({ file }) => file);
  return files.flatMap((file) =>
    mentions(linesOf(file), name)
      .filter(({ before, next }) => !DEFINES.test(before) && (next === "(" || CALLS.test(before)))
      .map(({ line }): Break => {
        const step = stepsIn.get(file)?.find((found) => holdsLine(found, line));
        return {
          step: step ?? {
            id: `${file}:${line}`,
            action: "call",
            kind: "call",
            reads: [],
            writes: [],
            file,
            line,
            origin: "file",
          },
          names: { dataset: name, column: null },
          through: [],
          how: "calls",
          line,
        };
      }),
  );
}

function mentions(lines: readonly string[], name: string): { line: number; before: string; next: string }[] {
  const word = lastPart(name).toLowerCase();
  return lines.flatMap((text, index) => {
    const tokens = text.toLowerCase().includes(word) ? tokensOf(text.replace(/[[\]]/g, " ")) : [];
    const at = tokens.indexOf(word);
    return at < 0 ? [] : [{ line: index + 1, before: tokens.slice(0, at).join(" "), next: tokens[at + 1] ?? "" }];
  });
}
