// A caveat stands under every answer, so one cause gives one, however many files show it.

import { groupBy } from "../../model/collections.ts";
import type { GraphGap } from "../../model/gap.ts";
import { parentOf } from "../../model/names.ts";

/** So few of one cause are each worth a line. */
const MOST_ALIKE = 2;

/** The first gap of a cause speaks for the rest. They stay gaps, and still touch the datasets that they name. */
export function withOneCaveatPerCause(gaps: readonly GraphGap[]): GraphGap[] {
  const alike = groupBy(
    gaps.filter(({ projectWide }) => projectWide),
    keyOf,
  );
  return gaps.map((gap) => {
    const all = gap.projectWide ? (alike.get(keyOf(gap)) ?? []) : [];
    if (all.length <= MOST_ALIKE) return gap;
    if (gap !== all[0]) return { ...gap, projectWide: false };
    return {
      ...gap,
      message: `${gap.message}. ${(all.length - 1).toLocaleString("en")} more gaps like it may also involve any table`,
    };
  });
}

function keyOf({ kind, accepted, cause }: GraphGap): string {
  const subject =
    cause.type === "unknown-routine"
      ? parentOf(cause.routine.toLowerCase())
      : cause.type === "placeholder"
        ? cause.name
        : "";
  return JSON.stringify([kind, accepted !== undefined, cause.type, subject]);
}
