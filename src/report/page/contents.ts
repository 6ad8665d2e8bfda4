// What a page holds: lines of JSON. The first is its `PageContents`. Edges and SQL are most of the bytes, so they are on
// lines of their own, which the page parses only when it needs them.

import type { Dataset } from "../../model/dataset.ts";
import type { Endpoint } from "../../model/edge.ts";
import type { GraphGap } from "../../model/gap.ts";
import type { Evidence } from "../../model/graph-reader.ts";
import type { Step } from "../../model/step.ts";

export type LineNumber = number;

/** One step's edges between two datasets. Its first three numbers are places in the lists. */
export type PackedLink<Edges = string> = readonly [
  source: number,
  target: number,
  step: number,
  edges: Edges,
  query?: string,
];

export interface PackedGraph<Edges = string> {
  readonly datasets: readonly Dataset[];
  readonly steps: readonly Step[];
  readonly links: readonly PackedLink<Edges>[];
  /** Worst first, then those that show only in walks. */
  readonly gaps: readonly GraphGap[];
  /** For each dataset, the gaps at it. */
  readonly gapsAt: readonly (readonly number[])[];
  readonly evidence: Evidence;
}

/** Some of a file's lines by their numbers, or why there are none. */
export type Excerpt = Readonly<Record<string, string>> | "changed" | "withheld" | "full";

export interface PageContents {
  readonly project: string;
  readonly graph: PackedGraph<LineNumber>;
  readonly excerpts: readonly (readonly [file: string, excerpt: LineNumber])[];
  readonly fileOwners: readonly (readonly [file: string, owners: readonly string[]])[];
  /** What is selected when the page opens. */
  readonly start?: Endpoint | undefined;
  /** It holds only the part around `start`. */
  readonly isPart: boolean;
  /** The time that the logs were replayed up to. */
  readonly asOf?: string | undefined;
}

/** True for a gap that stands where a part of the graph was cut from the rest. */
export function isCut({ cause }: GraphGap): boolean {
  return cause.type === "left-off-page";
}
