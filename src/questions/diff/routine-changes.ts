// Functions and procedures that were removed or edited, and the statements that call them.

import { groupBy } from "../../model/collections.ts";
import { obscured } from "../../model/digest.ts";
import type { ComparedGraph } from "../../model/graph-reader.ts";
import { endsWithParts } from "../../model/names.ts";
import { holdsLine } from "../../model/step.ts";
import type { Break } from "../impact/breaks.ts";
import type { Change } from "./changes.ts";

export function routineChanges(
  before: ComparedGraph,
  after: ComparedGraph,
  unreadable: ReadonlySet<string | undefined>,
): Change[] {
  const byName = (graph: ComparedGraph) =>
    groupBy(
      graph.scripts().flatMap(({ file, facts }) => facts.routines?.map((routine) => ({ ...routine, file })) ?? []),
      ({ name }) => name.toLowerCase(),
    );
  const current = byName(after);
  return [...byName(before)].flatMap(([key, was]): Change[] => {
    const now = current.get(key) ?? [];
    const [old, fresh] = [was, now].map((all) => String(all.map(({ digest }) => digest).sort()));
    const last = now.at(-1) ?? was[0];
    if (old === fresh || !last) return [];
    const { name, file, line } = last;
    const isGone = now.length === 0 && !unreadable.has(file);
    return [{ dataset: name, column: null, change: isGone ? "removed" : "redefined", routine: true, file, line }];
  });
}

/** SQL that was not read, and holds the routine's name, is an uncertain call. */
export function callsOf(routine: string, graph: ComparedGraph): Break[] {
  const stepsIn = groupBy(graph.steps(), ({ file }) => file);
  const [name, hidden] = [routine.toLowerCase(), obscured(routine.toLowerCase())];
  const fits = (a: string, b: string): boolean => endsWithParts(a, b) || endsWithParts(b, a);
  return graph.scripts().flatMap(({ file, facts: { calls = [], gaps } }) => {
    const callAt = (line = 1, uncertain?: true): Break => ({
      // A call through which only constants pass makes no step.
      step: stepsIn.get(file)?.find((found) => holdsLine(found, line)) ?? {
        id: `${file}:${line}`,
        action: "call",
        kind: "call",
        reads: [],
        writes: [],
        file,
        line,
        origin: "file",
      },
      names: { dataset: routine, column: null },
      through: [],
      how: "calls",
      line,
      uncertain,
    });
    return [
      ...calls.flatMap((call) => (fits(call.name, name) ? call.lines.map((line) => callAt(line)) : [])),
      ...gaps.filter((gap) => gap.mentions?.some((other) => fits(other, hidden))).map(({ line }) => callAt(line, true)),
    ];
  });
}
