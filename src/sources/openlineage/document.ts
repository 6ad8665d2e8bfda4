// Imported events as documents of the store, and the inputs that all of those make together.

import { groupBy } from "../../model/collections.ts";
import { digest } from "../../model/digest.ts";
import { type InputGap, NO_FACTS } from "../../model/input.ts";
import type { DocumentContents, DocumentReader, ReadyPart } from "../documents.ts";
import type { DistinctEvent, EventLog } from "./events/event-log.ts";
import { startsWithEvents } from "./events/recognise.ts";
import { Directory } from "./facts/directory.ts";
import { foreignInput } from "./facts/foreign-job.ts";
import { ownInput, type RestoredGaps } from "./facts/own-job.ts";
import { describeJobs } from "./jobs.ts";

export const eventsReader: DocumentReader = {
  recognises: ({ head }) => startsWithEvents(head),
  async read({ name, head, text, sha256 }) {
    const events = await (await import("./events/read.ts")).readEvents(name, text, head);
    return eventsDocument(events, await sha256());
  },
};

/** Its subject is its bytes, so that a file which is written anew each day adds to what it held before. */
function eventsDocument(events: EventLog, sha256: string): DocumentContents {
  return {
    subject: sha256,
    format: "OpenLineage",
    counts: { event: events.events },
    notes: [],
    broken: events.broken,
    problems: events.problems,
    parts: [],
    events,
  };
}

/** True where a file has only grown, or been corrected. */
export function repeatsAll(later: EventLog, earlier: EventLog): boolean {
  const identity = ({ path, runId, type, claim }: DistinctEvent): string => digest([path, runId, type, claim]);
  const seen = new Set(later.sightings.map(identity));
  return earlier.sightings.every((sighting) => seen.has(identity(sighting)));
}

/** Takes every import's events at once, since a run can span two, and one job's names can depend on another's. */
export function eventParts(logs: readonly EventLog[]): ReadyPart[] {
  const { jobs } = describeJobs(logs);
  const directory = new Directory(jobs);
  const restored: RestoredGaps = new Map();
  const damaged = groupBy(
    logs.filter(({ broken }) => broken > 0),
    ({ file }) => file,
  );
  return [
    ...jobs.map((job) => (job.own ? ownInput(job, job.own, directory, restored) : foreignInput(job, directory))),
    ...[...damaged].map(([path, own]) => ({ path, steps: [], facts: { ...NO_FACTS, gaps: own.map(brokenGap) } })),
  ];
}

function brokenGap({ file, broken, problems }: EventLog): InputGap {
  return {
    kind: "truncated",
    cause: { type: "broken-events", count: broken },
    message: `${broken} of the events of ${file} could not be read`,
    fix: "Correct the file, and import it again.",
    line: problems[0]?.line,
    touches: [],
  };
}
