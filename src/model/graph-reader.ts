import type { Dataset } from "./dataset.ts";
import type { GraphEdge } from "./edge.ts";
import type { Direction, GraphGap } from "./gap.ts";
import type { InputFacts } from "./input.ts";
import type { ImportedLog } from "./runs.ts";
import type { Step } from "./step.ts";
import type { UnreadText } from "./unread-text.ts";

/** What the graph was made from. */
export interface Evidence {
  /** SQL and schema files. */
  readonly files: number;
  /** The other files that were searched for names, and the folders or paths that were looked through for them. */
  readonly searched: { readonly files: number; readonly paths: readonly string[] };
  /** lineage.yaml and the other files of hand-written steps. */
  readonly declarations: number;
  /** The files of receipts and of recorded runs, where there are any. */
  readonly records?: number | undefined;
  readonly logs: readonly ImportedLog[];
  /** The names of dbt's manifests and OpenLineage's events. */
  readonly documents: readonly string[];
  /** When the graph last changed. */
  readonly updated: string;
}

/** All that a question needs of the graph. A walk asks only for the neighbours of what it reaches. */
export interface GraphReader {
  dataset(name: string): Dataset | undefined;
  /** The datasets whose `lastWord` this is. */
  datasetsEndingIn(word: string): Dataset[];
  /** The edges into a dataset (`upstream`) or out of it. */
  edgesAt(name: string, direction: Direction): readonly GraphEdge[];
  /** The other datasets one hop away, without the cost of their edges. */
  neighbours(name: string, direction: Direction): string[];
  gapsAt(name: string): readonly GraphGap[];
  projectWideGaps(): readonly GraphGap[];

  stepsNamed(ids: readonly string[]): Step[];
  evidence(): Evidence;

  /** Each two different datasets that a step links, without the cost of their edges. */
  pairs(): (readonly [source: string, target: string])[];
  /** By name. */
  datasets(): Dataset[];
  /** By file and line. Their `facts`, which take most of the time to load, may be left out. */
  steps(options?: { readonly withFacts?: boolean }): Step[];
  edges(): Iterable<GraphEdge>;
  logs(): ImportedLog[];
  /** Worst first. */
  gaps(): GraphGap[];
}

/** One of the two graphs that `diff` compares. */
export interface ComparedGraph extends GraphReader {
  /** The SQL and schema files that it was read from. */
  scripts(): readonly { readonly file: string; readonly facts: InputFacts }[];
  /** What was only searched for names. */
  unreadTexts(): readonly { readonly file: string; readonly unread: UnreadText }[];
  /** The dataset that a key of an input's stands for. */
  nameOf(key: string): string | undefined;
  /** All the files that it was read from. */
  files(): readonly { readonly path: string; readonly sha256: string; readonly dialect: string }[];
}

/** What questions about the whole of a large graph ask, so as not to load it all. Lists are by name. */
export interface SurveyReader extends GraphReader {
  /** A name may be started at any of its parts, and in any case. */
  namesStarting(start: string, limit: number): string[];
  /** Those that feed no other. */
  leaves(): Dataset[];
  /** Those that have tags, on themselves or a column, or those that logged SELECTs read. */
  datasetsWith(field: "tags" | "usage"): Dataset[];
}
