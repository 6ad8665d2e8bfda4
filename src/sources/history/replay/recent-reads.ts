// A program that takes rows out and puts others back shows in a log as a SELECT, then an INSERT that reads no table.

import { getOrAdd } from "../../../model/collections.ts";
import { isSystemTable } from "../../../model/dataset.ts";
import type { Execution } from "./execution.ts";
import type { QualifiedStatement } from "./qualifier.ts";
import type { ReplayedQuery, Sequence } from "./sequences.ts";

/** How many distinct SELECTs of a connection are remembered, and for how long. */
const MOST_READS = 8;
const MOST_MS = 6 * 3_600_000;
/** How many are kept for one query, over all its executions. */
const MOST_KEPT = 2 * MOST_READS;

type SequenceRole = "selects" | "inserts" | "other";
const roles = new WeakMap<Sequence, SequenceRole>();

/** One connection's last SELECTs. */
export class RecentReads {
  /** Oldest first, each with its time. */
  private readonly reads = new Map<QualifiedStatement, number>();

  note(query: ReplayedQuery, { outcome, time }: Execution): void {
    const { sequence, readBefore } = query;
    const role = outcome === "total" ? "other" : getOrAdd(roles, sequence, () => roleOf(sequence));
    if (role === "selects") {
      const select = sequence.statements[0] as QualifiedStatement;
      this.reads.delete(select);
      this.reads.set(select, time);
      if (this.reads.size > MOST_READS) this.reads.delete(this.reads.keys().next().value as QualifiedStatement);
    } else if (role === "inserts")
      for (const [select, at] of this.reads)
        if (time - at < MOST_MS && readBefore.length < MOST_KEPT && !readBefore.includes(select))
          readBefore.push(select);
  }
}

function roleOf({ statements, scratch }: Sequence): SequenceRole {
  const { logged } = statements.at(-1) as QualifiedStatement;
  const own = new Set([...scratch, ...statements.flatMap(({ writes }) => writes)].map(({ full }) => full));
  const readsTable = statements.some(({ reads }) =>
    reads.some(({ full, written }) => !own.has(full) && !isSystemTable(written)),
  );
  if (logged.action === "select" || logged.action === "export")
    return readsTable && statements.length === 1 ? "selects" : "other";
  return !readsTable && (logged.action === "insert" || logged.action === "merge") ? "inserts" : "other";
}
