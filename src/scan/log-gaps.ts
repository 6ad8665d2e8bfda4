import type { LinkedInput } from "../link/definitions.ts";
import { type InputGap, NO_FACTS } from "../model/input.ts";
import type { ImportedLog } from "../model/runs.ts";

/** What the logs hold and the replay left out. It could involve any table. */
export function logGaps(logs: Iterable<ImportedLog>, isAsOf: boolean): LinkedInput[] {
  return [...logs].flatMap(({ name, broken, brokenAt, first }): LinkedInput[] => {
    const gaps: InputGap[] = [];
    const add = (message: string, fix: string, line?: number): number =>
      gaps.push({ kind: "truncated", message, fix, line, touches: [] });
    if (broken > 0)
      add(
        `${broken} of the rows of ${name} could not be read`,
        "Correct the export, `lineage forget` this one, and import it again.",
        brokenAt,
      );
    if (isAsOf && first === undefined) add(`${name} has no times, so --as-of leaves it out`, "Ask without --as-of.");
    return gaps.length === 0 ? [] : [{ path: name, kind: "log", facts: { ...NO_FACTS, gaps } }];
  });
}
