// OpenLineage events as inputs of the graph, one for each job.

import { Directory } from "./directory.ts";
import type { JobInput } from "./draft.ts";
import type { EventLog } from "./event-log.ts";
import { foreignInput } from "./foreign-job.ts";
import { describeJobs, type JobCounts } from "./jobs.ts";
import { ownInput, type RestoredGaps } from "./own-job.ts";

/** Takes every import's log at once, since a run can span two, and one job's names can depend on another's. */
export function openLineageInputs(logs: readonly EventLog[]): { inputs: JobInput[]; counts: JobCounts } {
  const { jobs, counts } = describeJobs(logs);
  const directory = new Directory(jobs);
  const gaps: RestoredGaps = new Map();
  const inputs = jobs.map((job) => (job.own ? ownInput(job, job.own, directory, gaps) : foreignInput(job, directory)));
  return { inputs, counts };
}
