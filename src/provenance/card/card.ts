// What a dataset's card says. It is all from the records and the graph, and none of it from the data or the clock.

import { compareText, groupBy, unique } from "../../model/collections.ts";
import type { Dataset } from "../../model/dataset.ts";
import type { Endpoint } from "../../model/edge.ts";
import { InputError } from "../../model/errors.ts";
import { type GraphGap, rankOf } from "../../model/gap.ts";
import type { GraphReader } from "../../model/graph-reader.ts";
import {
  type Receipt,
  type RecordedRun,
  type Records,
  RUNS_FILE,
  type Version,
  versionsIn,
} from "../../model/records.ts";
import type { Step } from "../../model/step.ts";
import { sourcesFirst } from "../../model/topological-order.ts";
import { findEndpoint } from "../../questions/walk/find-name.ts";
import { givesValue } from "../../questions/walk/origins.ts";
import { keyOf, walk } from "../../questions/walk/walk.ts";
import { DataFlow } from "../data-flow.ts";
import { outdatedRuns } from "../staleness.ts";
import type { Workspace } from "../workspace.ts";

export interface CardFacts {
  readonly dataset: Dataset;
  /** It and all that is upstream, origins first. */
  readonly lineage: readonly Dataset[];
  /** The datasets that have a receipt, and those where the trail ends with none. */
  readonly origins: readonly { readonly dataset: Dataset; readonly receipt?: Receipt | undefined }[];
  readonly steps: readonly { readonly step: Step; readonly run?: RecordedRun | undefined }[];
  readonly columns: readonly ColumnOrigins[];
  readonly gaps: readonly GraphGap[];
  readonly outdated: readonly string[];
  readonly versions: readonly Version[];
}

export interface ColumnOrigins {
  readonly name: string;
  readonly origins: readonly Endpoint[];
  /** No step on the way is known only by a column's name, or only by its tables. */
  readonly certain: boolean;
}

export function cardFacts(name: string, workspace: Workspace): CardFacts {
  const { graph, records } = workspace;
  const start = findEndpoint(graph, name);
  if (start.column !== null) throw new InputError(`card takes a dataset, and not a column. Give ${start.dataset}.`);
  const flow = new DataFlow(workspace);
  const dataset = flow.dataset(start.dataset);
  const lineage = sourcesFirst([dataset.name], (one) => flow.parentsOf(one).sort()).map((one) => flow.dataset(one));
  const writers = groupBy(
    graph
      .steps()
      .filter(({ reads, kind, origin }) => reads.length > 0 || kind === "insert" || origin === "declared")
      .flatMap((step) => step.writes.map((written) => ({ written, step }))),
    ({ written }) => written,
  );
  const steps = unique(lineage.flatMap((one) => writers.get(one.name)?.map(({ step }) => step) ?? []));
  const walks = [null, ...dataset.columns].map((column) => walk(graph, { ...start, column }, "upstream"));
  const gaps = new Map(walks.flatMap((one) => [...one.gaps, ...one.caveats]).map((gap) => [gap.id, gap]));
  return {
    dataset,
    lineage,
    origins: lineage
      .filter((one) => one.receipt || flow.parentsOf(one.name).length === 0)
      .map((one) => ({ dataset: one, receipt: records.receipts.find(({ id }) => id === one.receipt?.id) })),
    steps: steps.map((step) => ({
      step,
      run: step.file === RUNS_FILE ? firstOfItsKind(step.line, records) : undefined,
    })),
    columns: dataset.columns.map((column) => originsOf({ ...start, column }, graph)),
    gaps: [...gaps.values()].sort((a, b) => rankOf(a.kind) - rankOf(b.kind) || compareText(a.message, b.message)),
    outdated: outdatedRuns(records, new Set(lineage.map(({ recordedAs }) => recordedAs))),
    versions: versionsIn(records).get(dataset.recordedAs ?? "") ?? [],
  };
}

/** The run that first made these versions from those, so that a rerun which changes no bytes changes no card. */
function firstOfItsKind(line: number, { runs }: Records): RecordedRun | undefined {
  const latest = runs.find((run) => run.line === line);
  const work = (run: RecordedRun): string =>
    JSON.stringify([
      run.name,
      ...[run.inputs, run.outputs].map((states) =>
        states.map(({ name, version, sha256 }) => [name, version, sha256]).sort(),
      ),
    ]);
  const alike = runs.filter((run) => latest && run.failure === undefined && work(run) === work(latest));
  return alike.find(({ outputs }) => !outputs.some(({ untouched }) => untouched)) ?? alike[0];
}

function originsOf(start: Endpoint, graph: GraphReader): ColumnOrigins {
  const { nodes, links } = walk(graph, start, "upstream", { follows: givesValue });
  const passed = new Set(links.map(({ from }) => keyOf(from)));
  return {
    name: start.column as string,
    origins: nodes.filter((node) => !passed.has(keyOf(node))).map(({ dataset, column }) => ({ dataset, column })),
    certain: links.every(({ edges }) => edges.some(({ certain, opaque }) => certain && !opaque)),
  };
}
