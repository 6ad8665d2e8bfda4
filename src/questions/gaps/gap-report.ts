import type { GraphGap } from "../../model/gap.ts";
import type { Evidence, GraphReader } from "../../model/graph-reader.ts";
import { type GapGroup, groupGaps } from "./gap-groups.ts";
import { type KeptFile, keptFiles } from "./kept-files.ts";
import { type SuspectedStage, suspectedStages, type TransferEvidence } from "./manual-stages.ts";
import { type OpenTransfer, openTransfers } from "./transfers.ts";

export interface GapReport {
  readonly groups: readonly GapGroup[];
  readonly suspected: readonly SuspectedStage[];
  readonly keptByHand: readonly KeptFile[];
  readonly exports: readonly OpenTransfer[];
  readonly imports: readonly OpenTransfer[];
  readonly evidence: Evidence;
}

/** A stage is suspected among all the gaps, and shown where either end is one of `chosen`. The page has no `project`. */
export function gapReport(
  graph: GraphReader,
  chosen: readonly GraphGap[],
  all: readonly GraphGap[],
  project?: TransferEvidence,
): GapReport {
  const ids = new Set(chosen.map(({ id }) => id));
  const isChosen = ({ gaps }: OpenTransfer): boolean => gaps.some(({ id }) => ids.has(id));
  const exports = openTransfers(graph, all, "unmapped-export");
  const imports = openTransfers(graph, all, "unmapped-import");
  const suspected = suspectedStages(graph, exports, imports, project);
  // A file that is exported has a producer.
  const exported = new Set(exports.map(({ path }) => path));
  const paired = new Set(suspected.map(({ imported }) => imported));
  const loads = imports.filter((load) => !paired.has(load) && !exported.has(load.path)).flatMap(({ gaps }) => gaps);
  const kept = project ? keptFiles(graph, loads, project) : [];
  return {
    keptByHand: chosen === all ? kept : kept.filter(({ gaps }) => gaps.some((id) => ids.has(id))),
    groups: groupGaps(graph, chosen),
    suspected: suspected.filter(({ exported, imported }) => isChosen(exported) || isChosen(imported)),
    exports: exports.filter(isChosen),
    imports: imports.filter(isChosen),
    evidence: graph.evidence(),
  };
}
