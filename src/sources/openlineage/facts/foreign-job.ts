// What a job from another tool adds to the graph.

import { isComplete, spelling } from "../../../model/dataset.ts";
import { type Endpoint, STAR } from "../../../model/edge.ts";
import { keyFor, roleOf } from "../../../model/keys.ts";
import type { Job } from "../jobs.ts";
import { impliedMask } from "../vocabulary.ts";
import type { Directory } from "./directory.ts";
import { Draft, type JobInput } from "./draft.ts";

export function foreignInput(job: Job, directory: Directory): JobInput {
  const draft = new Draft(job);
  for (const dataset of job.datasets) {
    const use = draft.use(directory.ref(dataset, job));
    if (dataset.isView) use.kind = "view";
    if (dataset.columns) draft.schemas.set(use.key, dataset.columns);
    if (dataset.role !== "described") draft[dataset.role === "read" ? "reads" : "writes"].add(use.key);
  }
  addLinks(job, directory, draft);
  // A test or a report writes nothing, and still breaks when what it reads is changed.
  if (draft.reads.size > 0 && draft.writes.size === 0)
    draft.writes.add(draft.use({ name: job.name, key: keyFor("query", job.path), kind: "query" }).key);
  addUnexplainedPairs(draft);
  const pairs = new Map(
    draft.edges.map(({ from, to }) => [`${from.dataset}\0${to.dataset}`, [from.dataset, to.dataset] as const]),
  );
  for (const [from, to] of pairs.values()) {
    if (from !== to) draft.at(to).filled = true;
    if (roleOf(from) === "import" || roleOf(to) === "export") draft.transfers.push({ from, to, line: job.line });
  }
  addGaps(job, draft);
  return draft.toInput();
}

function addLinks(job: Job, directory: Directory, draft: Draft): void {
  for (const { from, to, kind, masking } of job.links) {
    const [source, target] = [draft.use(directory.ref(from, job)).key, draft.use(directory.ref(to, job)).key];
    draft.reads.add(source);
    draft.writes.add(target);
    if (kind === "table") {
      draft.addOpaqueEdge(source, target, true);
      continue;
    }
    const [{ path, ...start }, { path: _part, ...end }] = [
      located(source, from.column, draft),
      located(target, to.column, draft),
    ];
    draft.addEdge({ from: start, to: end, kind, certain: true, path, masked: masking && impliedMask(kind) });
  }
}

/** `address.city` is a field inside a column, where the schema says so. A name that it lacks shows that it is partial. */
function located(dataset: string, field: string | null, draft: Draft): Endpoint & { path?: string } {
  const columns = draft.schemas.get(dataset);
  if (!columns || field === null || field === STAR) return { dataset, column: field };
  const whole = spelling(columns, field);
  if (whole !== undefined) return { dataset, column: whole };
  const [head = "", ...inner] = field.split(".");
  const column = spelling(columns, head);
  if (column !== undefined) return { dataset, column, path: inner.join(".") };
  if (isComplete(columns)) draft.schemas.set(dataset, [...columns, STAR]);
  return { dataset, column: field };
}

/** An output with no lineage may come from any input, and an input that no lineage names may feed any output. */
function addUnexplainedPairs(draft: Draft): void {
  const { reads, writes, edges } = draft;
  const sources = new Set(edges.map(({ from }) => from.dataset));
  const targets = new Set(edges.map(({ to }) => to.dataset));
  // With several on both sides, the event does not say which feeds which.
  const certain = reads.size === 1 || writes.size === 1;
  for (const from of reads)
    for (const to of writes) if (!sources.has(from) || !targets.has(to)) draft.addOpaqueEdge(from, to, certain);
}

function addGaps({ name, extractionFailed }: Job, draft: Draft): void {
  const { reads, writes, edges } = draft;
  if (extractionFailed) {
    draft.gaps.push({
      kind: reads.size + writes.size > 0 ? "unfollowed" : "unparsed",
      cause: { type: "extraction-failed" },
      message: `The job ${name} reports that some of its lineage could not be extracted`,
      fix: "See the extractionError facet of its run. Scan its SQL, or add the step to lineage.yaml.",
      touches: [
        ...[...reads].map((dataset) => ({ dataset, hides: "downstream" }) as const),
        ...[...writes].map((dataset) => ({ dataset, hides: "upstream" }) as const),
      ],
    });
  }
  for (const dataset of writes) {
    const into = edges.filter(({ to }) => to.dataset === dataset);
    const mapped = new Set(into.map(({ to }) => to.column));
    // A walk goes on through an opaque edge or a star, so nothing is hidden there.
    if (into.length === 0 || mapped.has(STAR) || into.some(({ opaque }) => opaque)) continue;
    const left = (draft.schemas.get(dataset) ?? []).filter((column) => column !== STAR && !mapped.has(column));
    if (left.length === 0) continue;
    const listed = `${left.slice(0, 3).join(", ")}${left.length > 3 ? ` and ${left.length - 3} more` : ""}`;
    draft.gaps.push({
      kind: "unmapped-column",
      cause: { type: "unmapped-job-columns", dataset },
      message: `The job ${name} gives no source for ${listed} of ${draft.at(dataset).name}`,
      fix: "If they are constants, accept this gap in lineage.yaml. If not, scan the job's SQL or declare the columns.",
      touches: left.map((column) => ({ dataset, column, hides: "upstream" })),
    });
  }
}
