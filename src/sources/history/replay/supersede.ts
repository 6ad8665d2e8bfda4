// What still stands once tables have been rebuilt.

import { groupBy } from "../../../model/collections.ts";
import type { QualifiedStatement } from "./qualifier.ts";
import type { ReplayedQuery } from "./sequences.ts";

function isLater(query: ReplayedQuery, other: ReplayedQuery): boolean {
  return query.lastTime > other.lastTime || (query.lastTime === other.lastTime && query.lastPlace > other.lastPlace);
}

function lastStatement({ sequence }: ReplayedQuery): QualifiedStatement {
  return sequence.statements.at(-1) as QualifiedStatement;
}

/** Of the queries that define a table, the last to run is kept. Inserts that ran before it become doubtful. */
export function withoutSuperseded(queries: readonly ReplayedQuery[]): ReplayedQuery[] {
  const timed = queries.filter(({ lastTime }) => lastTime > 0);
  const latest = latestDefinitions(timed);
  const isRedefined = (name: string, query: ReplayedQuery): boolean => isLater(latest.get(name) ?? query, query);
  const superseded = new Set(
    timed.filter((query) => query.defines.length > 0 && query.defines.every((name) => isRedefined(name, query))),
  );
  const definers = groupBy(
    timed.flatMap((query) => lastStatement(query).creates.map(({ full }) => ({ full, query }))),
    ({ full }) => full,
  );
  const definersOf = (name: string): ReplayedQuery[] => definers.get(name)?.map(({ query }) => query) ?? [];

  for (const query of timed.filter((candidate) => !superseded.has(candidate))) {
    const { logged, reads, writes, creates } = lastStatement(query);
    if (logged.action === "rename") {
      // After `RENAME t TO backup; CREATE TABLE t …`, the earlier definition of t still describes the backup.
      const before = reads
        .flatMap(({ full }) => definersOf(full))
        .filter((other) => other.first.time <= query.lastTime);
      const moved = before.reduce<ReplayedQuery | undefined>(
        (best, other) => (best && isLater(best, other) ? best : other),
        undefined,
      );
      if (moved && superseded.delete(moved)) moved.doubtful = query.doubtful = true;
    } else if (logged.ifAbsent) {
      query.doubtful ||= creates.some(({ full }) =>
        definersOf(full).some((other) => other.first.time < query.first.time),
      );
    } else if (creates.length === 0 && writes.length > 0 && query.first.outcome !== "total") {
      // The query's rows went with the old table. It stays as doubtful, since the log may end just before it runs again.
      query.doubtful ||= writes.every(
        ({ full }) => isRedefined(full, query) && startsAfresh(latest.get(full) as ReplayedQuery, full),
      );
    }
  }
  keepCopied(timed, superseded);
  return queries.filter((query) => !superseded.has(query));
}

/** A definition still describes what was copied from the table before the next one ran, as from a staging table. */
function keepCopied(timed: readonly ReplayedQuery[], superseded: Set<ReplayedQuery>): void {
  const inOrder = timed.toSorted((a, b) => a.lastTime - b.lastTime || a.lastPlace - b.lastPlace);
  const standing = new Map<string, ReplayedQuery>();
  const sourcesOf = new Map<ReplayedQuery, ReplayedQuery[]>();
  for (const query of inOrder) {
    const { logged, writes } = lastStatement(query);
    const copies = writes.length > 0 && logged.action !== "create view";
    const reads = copies ? query.sequence.statements.flatMap((statement) => statement.reads) : [];
    sourcesOf.set(
      query,
      reads.flatMap(({ full }) => standing.get(full) ?? []),
    );
    for (const name of query.defines) standing.set(name, query);
  }
  for (const query of inOrder.reverse()) {
    for (const source of superseded.has(query) ? [] : (sourcesOf.get(query) ?? [])) {
      // Unless they ran equally often, and so are one job, it may be an older version of the table's code.
      if (superseded.delete(source)) source.doubtful ||= source.count !== query.count;
    }
  }
}

function latestDefinitions(queries: readonly ReplayedQuery[]): Map<string, ReplayedQuery> {
  const latest = new Map<string, ReplayedQuery>();
  // Each day's shard is a table of its own, and a definition that may have failed replaces nothing.
  for (const query of queries.filter(
    ({ doubtful, defines }) => !doubtful && !defines.some((name) => name.endsWith("*")),
  )) {
    for (const name of query.defines)
      if (!latest.has(name) || isLater(query, latest.get(name) as ReplayedQuery)) latest.set(name, query);
  }
  return latest;
}

/** True where the query does not read the table that it redefines, and so keeps none of its earlier rows. */
function startsAfresh({ sequence }: ReplayedQuery, name: string): boolean {
  return !sequence.statements.some(({ reads }) => reads.some(({ full }) => full === name));
}
