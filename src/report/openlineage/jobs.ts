// Groups steps into the jobs that a catalog will show, and gives each gap to the jobs that it concerns.

import { addTo, getOrAdd, groupBy, unique } from "../../model/collections.ts";
import type { GraphEdge } from "../../model/edge.ts";
import type { GraphGap, Touch } from "../../model/gap.ts";
import { holdsLine, type Step } from "../../model/step.ts";
import type { GraphData } from "../../questions/walk/extract.ts";
import { isExpressible } from "./facets.ts";

/** Holds the gaps that concern no other job. */
const GAPS_JOB = "(gaps)";

export interface ExportedJob {
  readonly name: string;
  readonly steps: readonly Step[];
  readonly reads: readonly string[];
  readonly writes: readonly string[];
  readonly edges: readonly GraphEdge[];
  /** Each with those of its touches that fall to this job. */
  readonly gaps: Map<GraphGap, Touch<string>[]>;
}

export function exportedJobs({ steps, edges, gaps }: GraphData): ExportedJob[] {
  const edgesOf = groupBy(edges, ({ step }) => step);
  const jobs = [...groupBy(steps, jobName)].map(([name, own]): ExportedJob => {
    const ownEdges = unique(own.map(({ id }) => id)).flatMap((id) => edgesOf.get(id) ?? []);
    // Column lineage may name only inputs, so a table that feeds its own columns is one.
    const sources = ownEdges.filter((edge) => edge.from.dataset !== edge.to.dataset || isExpressible(edge));
    const reads = unique([...own.flatMap((step) => step.reads), ...sources.map(({ from }) => from.dataset)]);
    const writes = unique([...own.flatMap((step) => step.writes), ...ownEdges.map(({ to }) => to.dataset)]);
    return { name, steps: own, reads, writes, edges: ownEdges, gaps: new Map() };
  });
  const rest: ExportedJob = { name: GAPS_JOB, steps: [], reads: [], writes: [], edges: [], gaps: new Map() };
  shareOut(gaps, jobs, rest);
  return rest.gaps.size > 0 ? [...jobs, rest] : jobs;
}

/** Where it is and what it writes. A line number or a position would change as the file is edited. */
function jobName({ id, action, name, origin, writes }: Step): string {
  if (origin === "declared") return id;
  const place = id.replace(/:\d+(?:#\d+)?$/, "");
  if (place === id) return id;
  const targets = writes.filter((target) => target !== place && target !== name).sort();
  // A walk trusts a step's column edges over its opaque ones, so SQL that was not read in full stays apart.
  return [place, name, targets.join(","), action === "unread" && "unread"].filter(Boolean).join(":");
}

/** A gap goes to the jobs at its place, and to those that write what it touches, or else read it. */
function shareOut(gaps: readonly GraphGap[], jobs: readonly ExportedJob[], rest: ExportedJob): void {
  const [writers, readers] = [new Map<string, ExportedJob[]>(), new Map<string, ExportedJob[]>()];
  const inFile = new Map<string | undefined, (readonly [Step, ExportedJob])[]>();
  for (const job of jobs) {
    for (const name of job.writes) addTo(writers, name, job);
    for (const name of job.reads) addTo(readers, name, job);
    for (const step of job.steps) addTo(inFile, step.file, [step, job]);
  }
  for (const gap of gaps) {
    const give = (job: ExportedJob): Touch<string>[] => getOrAdd(job.gaps, gap, () => []);
    const line = gap.line ?? 0;
    const here = inFile.get(gap.file)?.filter(([step]) => holdsLine(step, line));
    for (const [, job] of here ?? []) give(job);
    for (const touch of gap.touches)
      for (const job of writers.get(touch.dataset) ?? readers.get(touch.dataset) ?? [rest]) give(job).push(touch);
    if (gap.projectWide || (!here?.length && gap.touches.length === 0)) give(rest);
  }
}
