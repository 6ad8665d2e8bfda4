// Where the repository and the logs disagree.

import { ACTIONS } from "../../model/action.ts";
import { isUnread } from "../../model/gap.ts";
import type { GraphReader } from "../../model/graph-reader.ts";
import type { ImportedLog } from "../../model/runs.ts";
import type { Step } from "../../model/step.ts";

export interface Drift {
  readonly logs: readonly ImportedLog[];
  /** Writes that ran, and are in no scanned file. */
  readonly uncommitted: readonly Step[];
  /** Writes in scanned files that no imported log shows. */
  readonly neverRun: readonly Step[];
  /** How many are in both. */
  readonly matching: number;
  /** SQL that was not read in full, on either side. Any of it may be the missing half of a pair. */
  readonly unread: number;
}

export function drift(graph: GraphReader): Drift {
  const kinds = new Map(graph.datasets().map(({ name, kind }) => [name, kind]));
  const isStored = (name: string): boolean => !/^(?:query|routine|dashboard)$/.test(kinds.get(name) ?? "");
  const writes = graph.steps().filter(
    ({ action, origin, reported, reads, writes }) =>
      origin !== "declared" &&
      !reported &&
      action !== "select" &&
      writes.some(isStored) &&
      // Any other statement that reads nothing only defines a table.
      (reads.length > 0 || ACTIONS[action].changesRows || action === "truncate"),
  );
  // A catalog's definition of a view adds nothing where the statement that made it is seen to run.
  const ran = new Set(writes.flatMap((step) => (step.runs?.count ? step.writes : [])));
  return {
    logs: graph.logs(),
    uncommitted: writes.filter(
      (step) => step.origin === "log" && (step.runs?.count || !step.writes.every((name) => ran.has(name))),
    ),
    neverRun: writes.filter(({ runs }) => !runs),
    matching: writes.filter(({ origin, runs }) => origin === "file" && runs).length,
    unread: graph.gaps().filter(({ kind }) => isUnread(kind)).length,
  };
}
