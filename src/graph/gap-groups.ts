// Gaps by cause, with what depends on each.

import { getOrAdd, groupBy, unique } from "../model/collections.ts";
import { type Direction, type GapKind, type GraphGap, rankOf, SEVERITIES, type Severity } from "../model/gap.ts";
import type { GraphReader } from "../model/graph-reader.ts";
import { parentOf } from "../model/names.ts";

/** Gaps that one change would close. */
export interface GapGroup {
  readonly kind: GapKind;
  readonly severity: Severity;
  readonly gaps: readonly GraphGap[];
  /** How many datasets have a trail through them, up to `MOST_COUNTED`. */
  readonly affected: number;
}

/** Counting further would not change what to fix first, and would cost a walk of the whole graph for each cause. */
export const MOST_COUNTED = 500;

/** Worst kind first, and within a kind those that the most depends on. Accepted ones come last. */
export function groupGaps(graph: GraphReader, gaps: readonly GraphGap[]): GapGroup[] {
  const known = new Map<string, string[]>();
  const affectedBy = (group: readonly GraphGap[]): number => {
    // What an export hides is unknown, but every table that leads to it may be used there.
    const direction: Direction = group[0]?.kind === "unmapped-export" ? "upstream" : "downstream";
    const reached = new Set(group.flatMap(({ datasets }) => datasets));
    for (const name of reached) {
      if (reached.size >= MOST_COUNTED) return MOST_COUNTED;
      for (const next of getOrAdd(known, direction + name, () => graph.neighbours(name, direction))) reached.add(next);
    }
    return Math.min(reached.size, MOST_COUNTED);
  };
  const groups = [...groupBy(gaps, (gap) => `${gap.kind} ${gap.severity} ${gap.accepted} ${causeOf(gap)}`).values()];
  const order = ({ kind, severity, gaps: [first] }: GapGroup): number =>
    (first?.accepted === undefined ? SEVERITIES.indexOf(severity) : SEVERITIES.length) * 100 + rankOf(kind);
  return groups
    .map((group): GapGroup => {
      const { kind, severity } = group[0] as GraphGap;
      return { kind, severity, gaps: group, affected: affectedBy(group) };
    })
    .sort((a, b) => order(a) - order(b) || b.affected - a.affected || b.gaps.length - a.gaps.length);
}

function causeOf({ kind, id, message, datasets }: GraphGap): string {
  switch (kind) {
    case "unknown-origin":
      return parentOf(datasets[0] ?? "") || id;
    case "ambiguous-column":
      return unique(datasets).sort().join();
    case "template":
      // One macro, whatever its arguments.
      return message.replace(/\(.*/s, "");
    case "missing-column":
    case "unexpanded-star":
    case "stale-declaration":
      return message;
    default:
      return datasets.length === 0 ? message : id;
  }
}
