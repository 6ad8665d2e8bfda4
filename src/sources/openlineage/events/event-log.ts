// Boils a stream of events down to plain data that can be stored, and combined with other imports in any order.

import { getOrAdd } from "../../../model/collections.ts";
import { digest } from "../../../model/digest.ts";
import type { Identity } from "../vocabulary.ts";
import { claimOf, type EventClaim } from "./claim.ts";
import { eventSchema, type ParsedEvent } from "./schema.ts";

const MAX_PROBLEMS = 20;
const ISO_TIME = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.]*(Z|[+-]\d\d:?\d\d)?$/i;

/** An event, standing for all that say the same of the same run. */
export interface DistinctEvent {
  /** The job's path. */
  readonly path: string;
  readonly name: string;
  /** Absent for job and dataset events. */
  readonly runId?: string | undefined;
  readonly type: NonNullable<ParsedEvent["eventType"]>;
  /** A key of `claims`. */
  readonly claim: string;
  first: number;
  last: number;
  line: number;
}

export interface EventLog {
  readonly file: string;
  /** The events that were read. */
  readonly events: number;
  readonly broken: number;
  /** The first of the broken ones. */
  readonly problems: readonly { readonly line: number; readonly reason: string }[];
  readonly sightings: readonly DistinctEvent[];
  /** By digest, since most runs of a job say the same. */
  readonly claims: Readonly<Record<string, EventClaim>>;
}

export class EventIntake {
  private readonly file: string;
  private readonly sightings = new Map<string, DistinctEvent>();
  private readonly claims: Record<string, EventClaim> = {};
  private readonly problems: { line: number; reason: string }[] = [];
  private readonly counts = { events: 0, broken: 0 };

  constructor(file: string) {
    this.file = file;
  }

  add(record: unknown, line: number): void {
    const { data: event, error } = eventSchema.safeParse(record);
    if (!event) {
      const where = error.issues[0]?.path.join(".");
      this.broken(line, where ? `its ${where} is missing or not valid` : "it is not a JSON object");
      return;
    }
    const time = timeOf(event.eventTime);
    const subject = event.job ?? event.dataset;
    if (Number.isNaN(time)) this.broken(line, "its eventTime is not an ISO 8601 time");
    else if (!subject) this.broken(line, "it has no job or dataset");
    else if (event.job && event.eventType && !event.run) this.broken(line, "it has an eventType but no run");
    else this.keep(event, subject, time, line);
  }

  broken(line: number, reason: string): void {
    if (this.counts.broken++ < MAX_PROBLEMS) this.problems.push({ line, reason });
  }

  finish(): EventLog {
    const { file, counts, problems, claims } = this;
    return { file, ...counts, problems, sightings: [...this.sightings.values()], claims };
  }

  private keep(event: ParsedEvent, { namespace, name }: Identity, time: number, line: number): void {
    this.counts.events++;
    const content = claimOf(event);
    const claim = digest(content);
    this.claims[claim] ??= content;
    const path = `openlineage:${event.job ? "" : "dataset:"}${namespace.replace(/[%/:]/g, encodeURIComponent)}/${name}`;
    const same = { path, name, runId: event.job && event.run?.runId, type: event.eventType ?? "OTHER", claim } as const;
    const sighting = getOrAdd(this.sightings, digest(same), () => ({ ...same, first: time, last: time, line }));
    sighting.first = Math.min(sighting.first, time);
    if (time > sighting.last) Object.assign(sighting, { last: time, line });
  }
}

/** A time with no zone is in UTC, wherever it is imported. */
function timeOf(text: string): number {
  const match = ISO_TIME.exec(text);
  return match ? Date.parse(match[1] ? text : `${text}Z`) : Number.NaN;
}
