// From the events of every import to one description of each job.

import { compareText, groupBy, unique } from "../../model/collections.ts";
import { isoTime, type Runs } from "../../model/runs.ts";
import type { EventClaim } from "./events/claim.ts";
import type { DistinctEvent, EventLog } from "./events/event-log.ts";

type RunEnding = "complete" | "failed" | "unended";

export interface Job extends EventClaim {
  readonly path: string;
  readonly name: string;
  /** False where no run that says anything is known to have finished. */
  readonly certain: boolean;
  /** The last event of its description. */
  readonly file: string;
  readonly line: number;
  readonly runs: Runs | undefined;
}

export interface JobCounts {
  readonly jobs: number;
  readonly runs: Readonly<Record<RunEnding, number>>;
  /** Jobs that are left out, because they only ever failed or because they name no dataset. */
  readonly onlyFailed: number;
  readonly withoutDatasets: number;
}

interface SeenEvent extends DistinctEvent {
  readonly file: string;
  readonly content: EventClaim;
}

/** A job event counts as a run that is complete. */
interface JobRun {
  readonly outcome: RunEnding;
  /** Oldest first. */
  readonly events: readonly SeenEvent[];
  readonly latest: SeenEvent;
}

const TYPE_ORDER: readonly DistinctEvent["type"][] = ["START", "RUNNING", "OTHER", "COMPLETE", "ABORT", "FAIL"];

export function describeJobs(logs: readonly EventLog[]): { jobs: Job[]; counts: JobCounts } {
  const seen = logs.flatMap(({ file, sightings, claims }) =>
    sightings.map((sighting): SeenEvent => ({ ...sighting, file, content: claims[sighting.claim] as EventClaim })),
  );
  const jobs: Job[] = [];
  const counts = { jobs: 0, runs: { complete: 0, failed: 0, unended: 0 }, onlyFailed: 0, withoutDatasets: 0 };
  for (const events of groupBy(seen.sort(inOrder), ({ path }) => path).values()) {
    const runs = [...groupBy(events, ({ runId, claim }) => runId ?? `\0${claim}`).values()].map(runOf);
    runs.sort((a, b) => inOrder(a.latest, b.latest));
    if (!events[0]?.path.startsWith("openlineage:dataset:")) counts.jobs++;
    for (const { outcome, latest } of runs) if (latest.runId !== undefined) counts.runs[outcome]++;
    // A run that names nothing was skipped or not understood, and does not undo the one before it.
    const telling = runs.filter((run) => run.events.some(({ content }) => saysAnything(content)));
    const latestThat = (wanted: RunEnding): JobRun | undefined => telling.findLast(({ outcome }) => outcome === wanted);
    const described = latestThat("complete") ?? latestThat("unended");
    if (described) jobs.push(jobOf(described, runs));
    else counts[telling.length > 0 ? "onlyFailed" : "withoutDatasets"]++;
  }
  return { jobs: jobs.sort((a, b) => compareText(a.path, b.path)), counts };
}

function inOrder(a: SeenEvent, b: SeenEvent): number {
  return (
    a.last - b.last ||
    TYPE_ORDER.indexOf(a.type) - TYPE_ORDER.indexOf(b.type) ||
    compareText(a.claim, b.claim) ||
    compareText(a.runId ?? "", b.runId ?? "") ||
    compareText(a.file, b.file)
  );
}

function saysAnything({ datasets, links, own, extractionFailed }: EventClaim): boolean {
  return datasets.length + links.length > 0 || own !== undefined || extractionFailed === true;
}

/** A COMPLETE does not undo a failure. Only starting again does. */
function runOf(events: readonly SeenEvent[]): JobRun {
  const latest = events.at(-1) as SeenEvent;
  const types = events.map(({ type }) => type);
  const failure = types.findLastIndex((type) => type === "FAIL" || type === "ABORT");
  const since = types.slice(failure + 1);
  if (failure >= 0 && !since.includes("START")) return { outcome: "failed", events, latest };
  return { outcome: latest.runId === undefined || since.includes("COMPLETE") ? "complete" : "unended", events, latest };
}

function jobOf({ outcome, events, latest }: JobRun, all: readonly JobRun[]): Job {
  const { path, name, file, line, runId } = latest;
  const claims = [...new Map(events.map(({ claim, content }) => [claim, content])).values()];
  const last = <Field extends keyof EventClaim>(field: Field): EventClaim[Field] | undefined =>
    claims.findLast((claim) => claim[field] !== undefined)?.[field];
  const ran = all.filter((run) => run.outcome !== "failed" && run.latest.runId !== undefined);
  const sightings = ran.flatMap((run) => run.events);
  const runs = {
    count: ran.length,
    first: isoTime(sightings.reduce((time, { first }) => Math.min(time, first), Number.POSITIVE_INFINITY)),
    last: isoTime(ran.at(-1)?.latest.last ?? 0),
    users: [],
    clients: unique(sightings.flatMap(({ content }) => content.integration ?? [])).sort(),
    file,
    line,
    query: runId,
  };
  return {
    path,
    name,
    file,
    line,
    certain: outcome === "complete",
    runs: ran.length > 0 ? runs : undefined,
    datasets: claims.flatMap(({ datasets }) => datasets),
    links: claims.flatMap(({ links }) => links),
    integration: last("integration"),
    jobType: last("jobType"),
    owner: last("owner"),
    extractionFailed: last("extractionFailed"),
    own: last("own"),
  };
}
