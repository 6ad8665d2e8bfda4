import type { Dataset } from "./dataset.ts";
import type { GraphEdge } from "./edge.ts";
import type { Direction, GraphGap } from "./gap.ts";
import type { ImportedLog } from "./runs.ts";
import type { Step } from "./step.ts";

/** All that a question needs of the graph. A walk asks only for the neighbours of what it reaches. */
export interface GraphReader {
  dataset(name: string): Dataset | undefined;
  /** The datasets whose `lastWord` this is. */
  datasetsEndingIn(word: string): Dataset[];
  /** The edges into a dataset (`upstream`) or out of it. */
  edgesAt(name: string, direction: Direction): readonly GraphEdge[];
  gapsAt(name: string): readonly GraphGap[];
  projectWideGaps(): readonly GraphGap[];

  /** By name. */
  datasets(): Dataset[];
  /** By file and line. */
  steps(): Step[];
  edges(): Iterable<GraphEdge>;
  logs(): ImportedLog[];
  /** Worst first. */
  gaps(): GraphGap[];
}
