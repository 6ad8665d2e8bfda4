// From every stored execution to the distinct logged queries. Connections are replayed one at a time, so memory does
// not grow with the number of executions.

import { addTo } from "../../../model/collections.ts";
import { sourcesFirst } from "../../../model/topological-order.ts";
import { type Applied, ReplayedConnection } from "./connection.ts";
import type { Execution } from "./execution.ts";
import { type QualifiedStatement, Qualifier } from "./qualifier.ts";
import { ScratchNames } from "./scratch-names.ts";
import { ReplayedQueries, type ReplayedQuery, ScratchTracker } from "./sequences.ts";
import { withoutSuperseded } from "./supersede.ts";

/** A long connection is searched for scratch tables in windows of about this many statements. */
const WINDOW = 30_000;
/** A window ends at a pause this long, which seldom lies between a CREATE and its DROP. With no pause, it ends at its longest. */
const PAUSE_MS = 60_000;
const LONGEST_WINDOW = 3 * WINDOW;

/** `executions` gives them by connection, then in order. It is called again when a pass learns that it guessed wrong. */
export function replay(executions: () => Iterable<Execution>): ReplayedQuery[] {
  let pass = new Pass(new Set(), new Set());
  pass.play(executions());
  const contested = pass.qualifier.contestedNames();
  if (contested.size > 0) {
    pass = new Pass(new Set(), contested);
    pass.play(executions());
  }
  // A table that looked like scratch is real if another connection read it.
  if ([...pass.assumedScratch].some((name) => pass.foreignReads.has(name))) {
    pass = new Pass(pass.foreignReads, contested);
    pass.play(executions());
  }
  return withoutSuperseded(pass.queries.all);
}

class Pass {
  readonly queries = new ReplayedQueries();
  /** Tables that some connection read and did not create. */
  readonly foreignReads = new Set<string>();
  /** Tables that were created and dropped again, and so were taken for scratch. */
  readonly assumedScratch = new Set<string>();
  private readonly real: ReadonlySet<string>;
  readonly qualifier: Qualifier;
  private current: { readonly names: ScratchNames; readonly tracker: ScratchTracker } | null = null;
  /** True where a user's totals include a ROLLBACK. Totals have no order, so it may have undone any of that user's writes. */
  private rolledBack = false;

  constructor(real: ReadonlySet<string>, contested: ReadonlySet<string>) {
    this.real = real;
    this.qualifier = new Qualifier(contested);
  }

  play(executions: Iterable<Execution>): void {
    let connection: ReplayedConnection | undefined;
    let pending: Execution | undefined;
    let previous: Execution | undefined;
    let scripts: Execution[] | null = [];
    const endConnection = (): void => {
      // A script counts only where its statements were not logged one by one.
      for (const execution of pending ? [pending] : (scripts ?? [])) connection?.play(execution);
      connection?.end();
    };
    for (const execution of executions) {
      if (execution.session !== previous?.session) {
        endConnection();
        connection = new ReplayedConnection((applied, ended) => this.take(applied, ended));
        [pending, scripts, this.rolledBack] = [undefined, [], false];
      }
      previous = execution;
      if (execution.outcome === "script") {
        scripts?.push(execution);
        continue;
      }
      scripts = null;
      this.rolledBack ||=
        execution.outcome === "total" && (execution.shape ?? []).some(({ kind }) => kind === "rollback");
      // Each execution waits for the next, which may be the error that it ended in.
      if (pending?.outcome === "started" && execution.outcome === "error" && pending.shape === execution.shape)
        connection?.playFailed(pending);
      else if (pending) connection?.play(pending);
      const window = execution.time - (pending?.time ?? 0) >= PAUSE_MS ? WINDOW : LONGEST_WINDOW;
      if (connection && connection.applied.length >= window && execution.outcome !== "total") connection.flush();
      pending = execution;
    }
    endConnection();
  }

  private take(applied: readonly Applied[], ended: boolean): void {
    if (applied.length > 0) {
      const names = this.current?.names ?? new ScratchNames(this.real);
      this.current ??= { names, tracker: new ScratchTracker(this.queries, names, this.foreignReads) };
      const isOrdered = applied[0]?.execution.outcome !== "total";
      const items = applied.map(({ logged, context, execution, doubtful }) => ({
        execution,
        doubtful,
        statement: this.qualifier.of(logged, context, execution.actor.dialect),
      }));
      const ordered = isOrdered ? items : inLikelyOrder(items);
      names.prepare(
        ordered.map(({ statement }) => statement),
        isOrdered,
      );
      for (const name of names.assumed()) this.assumedScratch.add(name);
      for (const { statement, execution, doubtful } of ordered)
        this.current.tracker.add(statement, execution, doubtful || (this.rolledBack && statement.writes.length > 0));
    }
    if (!ended) return;
    this.current?.tracker.end();
    this.current = null;
  }
}

/** Totals in the order that they must have run in to work: a table is created, filled, read, renamed, then dropped. */
function inLikelyOrder<Item extends { readonly statement: QualifiedStatement }>(items: readonly Item[]): Item[] {
  const made = new Set(
    items.flatMap(({ statement }) =>
      statement.logged.action === "rename" ? [] : statement.creates.map(({ full }) => full),
    ),
  );
  const rank = ({ logged, reads, drops, creates }: QualifiedStatement): number => {
    if (logged.action === "rename" || logged.action === "swap") return reads.some(({ full }) => made.has(full)) ? 3 : 2;
    return drops.length > 0 ? 4 : creates.length > 0 ? 0 : 1;
  };
  const byRank = (a: Item, b: Item): number => rank(a.statement) - rank(b.statement);
  const writers = new Map<string, Item[]>();
  for (const item of items)
    for (const { full } of rank(item.statement) <= 1 ? item.statement.writes : []) addTo(writers, full, item);
  const fillers = ({ statement }: Item): Item[] =>
    statement.reads.flatMap(({ full }) => (made.has(full) && writers.get(full)) || []).sort(byRank);
  return sourcesFirst(items.toSorted(byRank), fillers);
}
