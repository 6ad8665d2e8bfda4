// Reading one job of the logs into an input.

import { digest } from "../model/digest.ts";
import { jobFacts, type LoggedJob } from "../sources/history/job.ts";
import { VERSION } from "../version.ts";
import type { ScanCatalog } from "./catalog.ts";
import type { FreshInput } from "./file-reader.ts";

export function jobFingerprint({ script }: LoggedJob): string {
  return digest([VERSION, script]);
}

export function readJob(job: LoggedJob, catalog: ScanCatalog): FreshInput {
  const { id, script, runs } = job;
  const recording = catalog.recording(id);
  const { facts, steps, routines } = jobFacts(id, script, recording);
  const reading = {
    fingerprint: jobFingerprint(job),
    dialect: script.dialect,
    lookups: recording.lookups,
    routines,
    includes: [],
    statements: 1,
    unread: 0,
    script,
  };
  return { path: id, kind: "log", sha256: "", stamp: "", facts, steps, reading, runs };
}
