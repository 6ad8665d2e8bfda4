// The graph as OpenLineage's static events, which describe a job with no run.

import type { Action } from "../../model/action.ts";
import { groupBy, unique } from "../../model/collections.ts";
import type { Step } from "../../model/step.ts";
import type { GraphData } from "../../questions/walk/extract.ts";
import type { OwnFacet } from "../../sources/openlineage/events/schema.ts";
import { idOf, OWN_FACET } from "../../sources/openlineage/vocabulary.ts";
import { redact } from "../../text/secrets/redact.ts";
import { columnLineage, datasetFacets, facet, isExpressible, PRODUCER } from "./facets.ts";
import { type ExportedJob, exportedJobs } from "./jobs.ts";
import { Naming, type NamingOptions } from "./naming.ts";
import { ownFacet } from "./own-facet.ts";

export interface OpenLineageOptions extends NamingOptions {
  /** By default, now. */
  readonly eventTime?: Date | undefined;
  readonly sqlOf?: ((step: Step) => string | undefined) | undefined;
}

const SPEC = "https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs";
const OWN_HEADER = { _producer: PRODUCER, _schemaURL: "urn:sql-lineage-extractor:facets:1-0-0:SqlLineageDetailsFacet" };
const LEAVES_EMPTY: readonly Action[] = ["create table", "alter", "truncate"];
const MAX_CAVEATS = 10;

/** A job event for each job, then a dataset event for each dataset that no job reads or writes. */
export function* openLineageEvents(data: GraphData, options: OpenLineageOptions = {}): Generator<object> {
  const naming = new Naming(data, options);
  const header = { eventTime: (options.eventTime ?? new Date()).toISOString(), producer: PRODUCER };
  const jobs = exportedJobs(data);
  const unfilled = unfilledDatasets(data, jobs);
  for (const job of jobs) {
    const own = ownFacet(job, naming, unfilled, data.centre !== undefined);
    yield {
      ...header,
      schemaURL: `${SPEC}/JobEvent`,
      job: { namespace: naming.jobNamespace, name: job.name, facets: jobFacets(job, own, options) },
      ...inputsAndOutputs(job, naming),
    };
  }
  const used = new Set(jobs.flatMap(({ reads, writes }) => [...reads, ...writes]));
  for (const dataset of data.datasets.filter(({ name }) => !used.has(name))) {
    const { name, source, columns, columnsKnown } = dataset;
    const notes = { ...naming.notes(name), filled: source, someColumns: columnsKnown ? undefined : [...columns] };
    const complete = !data.gaps.some(({ datasets }) => datasets.includes(name));
    const own: OwnFacet = { complete, datasets: [notes], edges: [], gaps: [] };
    const facets = { ...datasetFacets(dataset), [OWN_FACET]: { ...OWN_HEADER, ...own } };
    yield { ...header, schemaURL: `${SPEC}/DatasetEvent`, dataset: { ...naming.identity(name), facets } };
  }
}

/** A gap says so of a table that is read. Of any other, all that is known is that only DDL writes it. */
function unfilledDatasets({ gaps }: GraphData, jobs: readonly ExportedJob[]): Set<string> {
  const inUse = new Set(
    jobs.flatMap(({ steps, reads, writes }) =>
      reads.length === 0 && steps.every(({ action }) => LEAVES_EMPTY.includes(action)) ? [] : [...reads, ...writes],
    ),
  );
  return new Set([
    ...gaps.filter(({ kind }) => kind === "unknown-origin").flatMap(({ datasets }) => datasets),
    ...jobs.flatMap(({ writes }) => writes.filter((name) => !inUse.has(name))),
  ]);
}

function jobFacets(job: ExportedJob, own: OwnFacet, { sqlOf, dialect }: OpenLineageOptions): object {
  const query = unique(job.steps.flatMap((step) => sqlOf?.(step)?.replace(/;\s*$/, "") || [])).join(";\n");
  const owners = unique(job.steps.flatMap(({ owner }) => owner ?? [])).map((name) => ({ name }));
  const jobType = (job.steps.findLast(({ reads }) => reads.length > 0) ?? job.steps[0])?.kind.toUpperCase();
  return {
    jobType: facet("JobTypeJobFacet", { processingType: "BATCH", integration: "SQL", jobType }),
    documentation: facet("DocumentationJobFacet", { description: description(job, own), contentType: "text/plain" }),
    ...(query && { sql: facet("SQLJobFacet", { query: redact(query), dialect }) }),
    ...(owners.length > 0 && { ownership: facet("OwnershipJobFacet", { owners }) }),
    [OWN_FACET]: { ...OWN_HEADER, ...own },
  };
}

/** Catalogs show a description, and may not show a custom facet. */
function description({ steps, edges }: ExportedJob, { gaps, excerpt }: OwnFacet): string {
  const left = edges.filter((edge) => !isExpressible(edge) && edge.kind !== "reference").length;
  const caveats = [
    ...(excerpt ? ["Only the part around one name was exported"] : []),
    ...(left > 0 ? [`Edges that are uncertain or name no column (${left}) are only in the ${OWN_FACET} facet`] : []),
    ...gaps.map(({ kind, message }) => `${kind}: ${message}`),
  ];
  return [
    ...steps.slice(0, 1).map(({ file, line }) => `From ${file}:${line}.`),
    ...(caveats.length > 0 ? ["The lineage shown is incomplete:"] : []),
    ...caveats.slice(0, MAX_CAVEATS).map((caveat) => `- ${caveat}`),
    ...(caveats.length > MAX_CAVEATS ? [`- and ${caveats.length - MAX_CAVEATS} more gaps`] : []),
  ].join("\n");
}

function inputsAndOutputs({ reads, writes, edges }: ExportedJob, naming: Naming): object {
  const identity = (name: string): string => idOf(naming.identity(name));
  const expressible = edges.filter(isExpressible);
  const into = groupBy(expressible, ({ to }) => identity(to.dataset));
  const listed = (names: readonly string[], isOutput: boolean): object[] =>
    [...groupBy(names, identity)].map(([id, [name = ""]]) => {
      const lineage = isOutput && into.get(id);
      const facets = datasetFacets(naming.dataset(name));
      if (lineage) facets.columnLineage = columnLineage(lineage, naming);
      return { ...naming.identity(name), facets };
    });
  return { inputs: listed(reads, false), outputs: listed(writes, true) };
}
