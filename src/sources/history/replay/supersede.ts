// What still stands once tables have been rebuilt.

import { groupBy } from "../../../model/collections.ts";
import type { Job } from "./jobs.ts";
import type { Unit } from "./units.ts";

function isLater(job: Job, other: Job): boolean {
  return job.lastTime > other.lastTime || (job.lastTime === other.lastTime && job.lastLine > other.lastLine);
}

function lastUnit({ chain }: Job): Unit {
  return chain.units.at(-1) as Unit;
}

/** Of the jobs that define a table, only the last to run still describes it. Others that it outdates become doubtful. */
export function withoutSuperseded(jobs: readonly Job[]): Job[] {
  const timed = jobs.filter(({ lastTime }) => lastTime > 0);
  const latest = latestDefinitions(timed);
  const isRedefined = (name: string, job: Job): boolean => isLater(latest.get(name) ?? job, job);
  const superseded = new Set(
    timed.filter((job) => job.defines.length > 0 && job.defines.every((name) => isRedefined(name, job))),
  );
  const definers = groupBy(
    timed.flatMap((job) => lastUnit(job).creates.map(({ full }) => ({ full, job }))),
    ({ full }) => full,
  );
  const definersOf = (name: string): Job[] => definers.get(name)?.map(({ job }) => job) ?? [];

  for (const job of timed.filter((candidate) => !superseded.has(candidate))) {
    const { part, reads, writes, creates } = lastUnit(job);
    if (part.action === "rename") {
      // The renamed table holds what an outdated definition gave it, and its old name now stands for something else.
      const before = reads.flatMap(({ full }) => definersOf(full)).filter((other) => other.first.time <= job.lastTime);
      const moved = before.reduce<Job | undefined>(
        (best, other) => (best && isLater(best, other) ? best : other),
        undefined,
      );
      if (moved && superseded.delete(moved)) moved.doubtful = job.doubtful = true;
    } else if (part.ifAbsent) {
      job.doubtful ||= creates.some(({ full }) => definersOf(full).some((other) => other.first.time < job.first.time));
    } else if (creates.length === 0 && writes.length > 0 && job.first.outcome !== "total") {
      // Its rows went with the old table. It is not dropped, since the log may only end before its next run.
      job.doubtful ||= writes.every(
        ({ full }) => isRedefined(full, job) && startsAfresh(latest.get(full) as Job, full),
      );
    }
  }
  return jobs.filter((job) => !superseded.has(job));
}

function latestDefinitions(jobs: readonly Job[]): Map<string, Job> {
  const latest = new Map<string, Job>();
  // Each day's shard is a table of its own, and a definition that may have failed replaces nothing.
  for (const job of jobs.filter(({ doubtful, defines }) => !doubtful && !defines.some((name) => name.endsWith("*")))) {
    for (const name of job.defines)
      if (!latest.has(name) || isLater(job, latest.get(name) as Job)) latest.set(name, job);
  }
  return latest;
}

/** It keeps none of the table's earlier rows. */
function startsAfresh({ chain }: Job, name: string): boolean {
  return !chain.units.some(({ reads }) => reads.some(({ full }) => full === name));
}
