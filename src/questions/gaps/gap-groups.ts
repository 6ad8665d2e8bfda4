// Gaps by cause, with what depends on each.

import { getOrAdd, groupBy, unique } from "../../model/collections.ts";
import type { GraphEdge } from "../../model/edge.ts";
import { type Direction, type GapKind, type GraphGap, rankOf, SEVERITIES, type Severity } from "../../model/gap.ts";
import type { GraphReader } from "../../model/graph-reader.ts";
import { parentOf } from "../../model/names.ts";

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

/** One cause of these kinds can show in many places. */
const SHARED_KINDS: ReadonlySet<GapKind> = new Set([
  "template",
  "missing-column",
  "unexpanded-star",
  "stale-declaration",
]);

/** Worst kind first, and within a kind those that the most depends on. Accepted ones come last. */
export function groupGaps(graph: GraphReader, gaps: readonly GraphGap[]): GapGroup[] {
  const known = new Map<string, string[]>();
  const readers = new Map<string, Map<string, GraphEdge[]>>();
  /** A star or a bare column makes one file's edges approximate, and not those of the table's other readers. */
  const firstAffected = ({ kind, cause, datasets, file = "" }: GraphGap): readonly string[] => {
    if (kind !== "unexpanded-star" && cause.type !== "ambiguous-column") return datasets;
    const edges = datasets.flatMap(
      (name) =>
        getOrAdd(readers, name, () => groupBy(graph.edgesAt(name, "downstream"), (edge) => edge.file)).get(file) ?? [],
    );
    return edges.length > 0 ? edges.map(({ to }) => to.dataset) : datasets;
  };
  const affectedBy = (group: readonly GraphGap[]): number => {
    // What an export hides is unknown, but every table that leads to it may be used there.
    const direction: Direction = group[0]?.kind === "unmapped-export" ? "upstream" : "downstream";
    const reached = new Set(group.flatMap((gap) => firstAffected(gap)));
    for (const name of reached) {
      if (reached.size >= MOST_COUNTED) return MOST_COUNTED;
      for (const next of getOrAdd(known, direction + name, () => graph.neighbours(name, direction))) reached.add(next);
    }
    return Math.min(reached.size, MOST_COUNTED);
  };
  const groups = [...groupBy(gaps, (gap) => `${gap.kind} ${gap.severity} ${gap.accepted} ${keyOf(gap)}`).values()];
  const order = ({ kind, severity, gaps: [first] }: GapGroup): number =>
    (first?.accepted === undefined ? SEVERITIES.indexOf(severity) : SEVERITIES.length) * 100 + rankOf(kind);
  return groups
    .map((group): GapGroup => {
      const { kind, severity } = group[0] as GraphGap;
      return { kind, severity, gaps: group, affected: affectedBy(group) };
    })
    .sort((a, b) => order(a) - order(b) || b.affected - a.affected || b.gaps.length - a.gaps.length);
}

/** Two gaps of one kind with the same key are closed by one change. */
function keyOf({ kind, id, cause, datasets, file }: GraphGap): string {
  if (kind === "unread-mention") return file ?? id;
  if (kind === "unknown-origin") return parentOf(datasets[0] ?? "") || id;
  // A script of loads, or the tables of the same few schemas.
  if (cause.type === "open-transfer") return file ?? id;
  if (cause.type === "contested-name") return cause.type;
  if (cause.type === "partial-name") return unique(datasets.map(parentOf)).sort().join();
  if (kind === "ambiguous-column") return unique(datasets).sort().join();
  if (!SHARED_KINDS.has(kind) && datasets.length > 0) return id;
  // One macro or one way of building SQL, whatever its arguments.
  if (cause.type === "warehouse-answer") return cause.type;
  if (cause.type === "placeholder") return cause.name;
  return cause.type === "dynamic-sql" ? cause.type : JSON.stringify(cause);
}
