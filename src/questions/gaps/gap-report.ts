import type { GraphGap } from "../../model/gap.ts";
import type { Evidence, GraphReader } from "../../model/graph-reader.ts";
import { type GapGroup, groupGaps } from "./gap-groups.ts";
import { type SuspectedStage, suspectedStages } from "./manual-stages.ts";
import { type OpenTransfer, openTransfers } from "./transfers.ts";

export interface GapReport {
  readonly groups: readonly GapGroup[];
  readonly suspected: readonly SuspectedStage[];
  readonly exports: readonly OpenTransfer[];
  readonly imports: readonly OpenTransfer[];
  readonly evidence: Evidence;
}

/** A stage is suspected among all the gaps, and shown where either end is one of `chosen`. */
export function gapReport(graph: GraphReader, chosen: readonly GraphGap[], all: readonly GraphGap[]): GapReport {
  const ids = new Set(chosen.map(({ id }) => id));
  const isChosen = ({ gaps }: OpenTransfer): boolean => gaps.some(({ id }) => ids.has(id));
  const exports = openTransfers(graph, all, "unmapped-export");
  const imports = openTransfers(graph, all, "unmapped-import");
  return {
    groups: groupGaps(graph, chosen),
    suspected: suspectedStages(exports, imports).filter(
      ({ exported, imported }) => isChosen(exported) || isChosen(imported),
    ),
    exports: exports.filter(isChosen),
    imports: imports.filter(isChosen),
    evidence: graph.evidence(),
  };
}
