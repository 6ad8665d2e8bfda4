// Files of the project that are loaded and that nothing produces. Someone keeps them up by hand.

import { compareText, groupBy, unique } from "../../model/collections.ts";
import type { GraphGap } from "../../model/gap.ts";
import type { GraphReader } from "../../model/graph-reader.ts";
import type { TransferEvidence } from "./manual-stages.ts";

export interface KeptFile {
  /** From the project root. */
  readonly file: string;
  /** The tables that it is loaded into. */
  readonly tables: readonly string[];
  /** The ids of those loads' gaps. A dbt seed has none. */
  readonly gaps: readonly string[];
}

/** `gaps` are the open imports to consider. */
export function keptFiles(graph: GraphReader, gaps: readonly GraphGap[], project: TransferEvidence): KeptFile[] {
  const loads = gaps.flatMap(({ id, datasets: [table, outside], file: script = "" }) => {
    const file = outside === undefined ? undefined : project.keptFile(outside, script);
    return file === undefined ? [] : [{ file, tables: [table as string], gaps: [id] }];
  });
  // A step that writes a seed, or a receipt, says where it comes from.
  const isExplained = (table: string): boolean =>
    graph.dataset(table)?.receipt !== undefined || graph.neighbours(table, "upstream").length > 0;
  const steps = graph.steps({ withFacts: false });
  const declared = new Set(steps.flatMap(({ origin, writes }) => (origin === "declared" ? writes : [])));
  const seeds = steps
    .filter(
      ({ action, writes }) => action === "seed" && !writes.some((name) => declared.has(name) || isExplained(name)),
    )
    .map(({ file, writes }) => ({ file, tables: writes, gaps: [] }));
  return [...groupBy<string, KeptFile>([...loads, ...seeds], ({ file }) => file)]
    .map(([file, all]) => ({
      file,
      tables: unique(all.flatMap(({ tables }) => tables)),
      gaps: all.flatMap(({ gaps }) => gaps),
    }))
    .sort((a, b) => compareText(a.file, b.file));
}
