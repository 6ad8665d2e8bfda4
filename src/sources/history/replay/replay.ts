// From every stored run to the distinct jobs. Connections are replayed one at a time, so memory does not grow with
// the number of runs.

import { groupBy } from "../../../model/collections.ts";
import { sourcesFirst } from "../../../model/order.ts";
import { Connection, type Executed } from "./connection.ts";
import { type Job, JobBuilder, Jobs } from "./jobs.ts";
import type { Run } from "./run.ts";
import { ScratchNames } from "./scratch-names.ts";
import { withoutSuperseded } from "./supersede.ts";
import { type Unit, Units } from "./units.ts";

/** A connection is looked at this many statements at a time. */
const WINDOW = 30_000;
/** A window ends at a pause this long, and not between a CREATE and its DROP, unless none comes. */
const PAUSE_MS = 60_000;
const LONGEST_WINDOW = 3 * WINDOW;

/** `runs` gives them by connection, then in order. It may be asked up to three times. */
export function replay(runs: () => Iterable<Run>): Job[] {
  let pass = new Pass(new Set(), new Set());
  pass.run(runs());
  const contested = pass.units.contestedNames();
  if (contested.size > 0) {
    pass = new Pass(new Set(), contested);
    pass.run(runs());
  }
  // A table that looked like scratch is real if another connection read it.
  if ([...pass.assumedScratch].some((name) => pass.foreignReads.has(name))) {
    pass = new Pass(pass.foreignReads, contested);
    pass.run(runs());
  }
  return withoutSuperseded(pass.jobs.all);
}

class Pass {
  readonly jobs = new Jobs();
  readonly foreignReads = new Set<string>();
  readonly assumedScratch = new Set<string>();
  private readonly real: ReadonlySet<string>;
  readonly units: Units;
  private current: { readonly names: ScratchNames; readonly builder: JobBuilder } | null = null;
  /** Some run of the connection, if it is a user's totals, was a ROLLBACK. */
  private rolledBack = false;

  constructor(real: ReadonlySet<string>, contested: ReadonlySet<string>) {
    this.real = real;
    this.units = new Units(contested);
  }

  run(runs: Iterable<Run>): void {
    let connection: Connection | undefined;
    let pending: Run | undefined;
    let previous: Run | undefined;
    let scripts: Run[] | null = [];
    const endConnection = (): void => {
      // A script counts only where its statements were not logged one by one.
      for (const run of pending ? [pending] : (scripts ?? [])) connection?.run(run);
      connection?.end();
    };
    for (const run of runs) {
      if (run.session !== previous?.session) {
        endConnection();
        connection = new Connection((executed, ended) => this.take(executed, ended));
        [pending, scripts, this.rolledBack] = [undefined, [], false];
      }
      previous = run;
      if (run.outcome === "script") {
        scripts?.push(run);
        continue;
      }
      scripts = null;
      this.rolledBack ||= run.outcome === "total" && (run.shape ?? []).some(({ kind }) => kind === "rollback");
      // Each run waits for the next, which may be the error that it ended in.
      if (pending?.outcome === "started" && run.outcome === "error" && pending.shape === run.shape)
        connection?.runFailed(pending);
      else if (pending) connection?.run(pending);
      const window = run.time - (pending?.time ?? 0) >= PAUSE_MS ? WINDOW : LONGEST_WINDOW;
      if (connection && connection.executed.length >= window && run.outcome !== "total") connection.flush();
      pending = run;
    }
    endConnection();
  }

  private take(executed: readonly Executed[], ended: boolean): void {
    if (executed.length > 0) {
      const names = this.current?.names ?? new ScratchNames(this.real);
      this.current ??= { names, builder: new JobBuilder(this.jobs, names, this.foreignReads) };
      const isOrdered = executed[0]?.run.outcome !== "total";
      const steps = executed.map(({ part, context, run, doubtful }) => ({
        run,
        doubtful,
        unit: this.units.of(part, context, run.actor.dialect),
      }));
      const ordered = isOrdered ? steps : inLikelyOrder(steps);
      names.prepare(
        ordered.map(({ unit }) => unit),
        isOrdered,
      );
      for (const name of names.assumed()) this.assumedScratch.add(name);
      for (const { unit, run, doubtful } of ordered)
        this.current.builder.add(unit, run, doubtful || (this.rolledBack && unit.writes.length > 0));
    }
    if (!ended) return;
    this.current?.builder.end();
    this.current = null;
  }
}

/** Totals in the order that they must have run in to work: a table is created, filled, read, renamed, then dropped. */
function inLikelyOrder<Step extends { readonly unit: Unit }>(steps: readonly Step[]): Step[] {
  const made = new Set(
    steps.flatMap(({ unit }) => (unit.part.action === "rename" ? [] : unit.creates.map(({ full }) => full))),
  );
  const writers = groupBy(
    steps.flatMap((step) => step.unit.writes.map(({ full }) => ({ full, step }))),
    ({ full }) => full,
  );
  const rank = ({ part, reads, drops, creates }: Unit): number => {
    if (part.action === "rename" || part.action === "swap") return reads.some(({ full }) => made.has(full)) ? 3 : 2;
    return drops.length > 0 ? 4 : creates.length > 0 ? 0 : 1;
  };
  const byRank = (a: Step, b: Step): number => rank(a.unit) - rank(b.unit);
  const fillers = ({ unit }: Step): Step[] =>
    unit.reads
      .filter(({ full }) => made.has(full))
      .flatMap(({ full }) => writers.get(full) ?? [])
      .flatMap(({ step }) => (rank(step.unit) <= 1 ? step : []))
      .sort(byRank);
  return sourcesFirst(steps.toSorted(byRank), fillers);
}
