// Joins each statement to those that filled the scratch tables it reads. The result is a job: a small script that
// can be analysed by itself, once, however often it ran.

import { getOrAdd, unique } from "../../../model/collections.ts";
import { digest } from "../../../model/digest.ts";
import type { Sink } from "../entry.ts";
import type { Actor, Run } from "./run.ts";
import type { ScratchNames } from "./scratch-names.ts";
import type { Name, Unit } from "./units.ts";

/** Units in the order that they ran, without repeats. There is one object for each such list. */
export interface Chain {
  readonly key: string;
  readonly units: readonly Unit[];
  readonly scratch: readonly Name[];
  /** One for each place that its rows went. */
  readonly jobs: Job[];
}

export interface Job {
  readonly chain: Chain;
  readonly sink: Sink | undefined;
  /** Its runs one by one, and as totals count them. Those may be the same runs. */
  count: number;
  total: number;
  first: Run;
  lastTime: number;
  /** Its place among all runs, for two that have the same time. */
  lastLine: number;
  readonly actors: Set<Actor>;
  /** Every one of its runs was doubtful, or what it wrote may be gone. */
  doubtful: boolean;
  /** The real tables that it defines. */
  readonly defines: readonly string[];
}

const NO_TABLES: readonly string[] = [];

export class Jobs {
  readonly all: Job[] = [];
  /** The chain of a unit that has run with no scratch table in sight. */
  readonly plain = new Map<Unit, Chain>();
  private readonly chains = new Map<string, Chain>();
  private counted = 0;
  readonly empty: Chain = this.chain([], []);

  extended(chain: Chain, addition: Chain | Unit, scratch: readonly Name[] = []): Chain {
    if ("units" in addition && chain === this.empty) return addition;
    return this.joined(chain, "units" in addition ? addition : { units: [addition], scratch });
  }

  count(chain: Chain, run: Run, doubtful: boolean, defines: readonly string[]): void {
    const sink = chain.units.at(-1)?.part.action === "select" ? run.actor.sink : undefined;
    let job = chain.jobs.find((candidate) => candidate.sink?.name === sink?.name);
    if (!job) {
      job = {
        chain,
        sink,
        count: 0,
        total: 0,
        first: run,
        lastTime: 0,
        lastLine: 0,
        actors: new Set(),
        doubtful,
        defines,
      };
      chain.jobs.push(job);
      this.all.push(job);
    }
    const { actor, time, lastTime } = run;
    if (run.outcome === "total") job.total += run.count;
    else if (run.outcome !== "defined") job.count += run.count;
    if (time !== 0 && (job.first.time === 0 || time < job.first.time)) job.first = run;
    if (lastTime >= job.lastTime) [job.lastTime, job.lastLine] = [lastTime, this.counted++];
    job.doubtful &&= doubtful;
    job.actors.add(actor);
  }

  private joined(chain: Chain, added: Pick<Chain, "units" | "scratch">): Chain {
    const last = added.units.at(-1);
    const units = unique([...chain.units, ...added.units]).filter((unit) => unit !== last);
    const scratch = new Map([...chain.scratch, ...added.scratch].map((name) => [name.full, name]));
    return this.chain(last ? [...units, last] : units, [...scratch.values()]);
  }

  private chain(units: readonly Unit[], scratch: readonly Name[]): Chain {
    const [only] = units;
    const key =
      only && units.length + scratch.length === 1
        ? only.key
        : digest([units.map((unit) => unit.key), scratch.map(({ full }) => full).sort()]);
    return getOrAdd(this.chains, key, () => ({ key, units, scratch, jobs: [] }));
  }
}

interface Contents {
  readonly chain: Chain;
  readonly run: Run;
  readonly doubtful: boolean;
  /** Some later statement has read it. */
  used: boolean;
}

/** One connection's scratch tables, and what is in each. */
export class JobBuilder {
  private readonly jobs: Jobs;
  private readonly names: ScratchNames;
  private readonly contents = new Map<string, Contents>();
  /** Real tables that it read and did not create. */
  private readonly foreign: Set<string>;
  private readonly created = new Set<string>();

  constructor(jobs: Jobs, names: ScratchNames, foreign: Set<string>) {
    this.jobs = jobs;
    this.names = names;
    this.foreign = foreign;
  }

  add(unit: Unit, run: Run, doubtfulRun: boolean): void {
    const { jobs, names } = this;
    // Most runs repeat a statement that has nothing to do with scratch tables.
    const isPlain =
      names.isEmpty() && this.created.size + unit.creates.length + unit.drops.length === 0 && !unit.part.redefines;
    const known = isPlain ? jobs.plain.get(unit) : undefined;
    if (known) {
      jobs.count(known, run, doubtfulRun, NO_TABLES);
      return;
    }
    names.begin(unit);
    for (const { full } of unit.creates) this.created.add(full);
    let chain = jobs.empty;
    let doubtful = doubtfulRun;
    const scratchWrites = unit.writes.filter((name) => names.identify(name) !== null);
    // Totals have no order, so every way that a table was created may be what is in it.
    const replaces = run.outcome !== "total" && (unit.creates.length > 0 || unit.part.action === "truncate");
    for (const name of unit.reads)
      if (names.identify(name) === null && !this.created.has(name.full)) this.foreign.add(name.full);
    for (const name of replaces ? unit.reads : [...unit.reads, ...scratchWrites]) {
      const held = this.contents.get(names.identify(name) ?? "");
      if (!held) continue;
      held.used = true;
      chain = jobs.extended(chain, held.chain);
      doubtful ||= held.doubtful || (run.outcome === "total" && unit.creates.length > 0 && !unit.reads.includes(name));
    }
    chain = jobs.extended(chain, unit, scratchWrites);
    if (isPlain) jobs.plain.set(unit, chain);
    const onlyScratch = unit.writes.length > 0 && scratchWrites.length === unit.writes.length && !unit.part.exports;
    const onlyDrops = unit.reads.length + unit.writes.length === 0 && unit.drops.length > 0;
    if (!onlyScratch && !onlyDrops) {
      // A catalog's list of a table's columns says nothing of where its rows came from.
      const defined = unit.part.action === "swap" ? unit.writes : unit.creates;
      jobs.count(
        chain,
        run,
        doubtful,
        unit.part.redefines && (run.outcome !== "defined" || unit.reads.length > 0)
          ? defined.filter((name) => names.identify(name) === null).map(({ full }) => full)
          : [],
      );
    }
    for (const name of scratchWrites) {
      const key = names.identify(name) as string;
      this.release(key);
      this.contents.set(key, { chain, run, doubtful, used: !onlyScratch });
    }
    names.finish(unit);
  }

  end(): void {
    for (const key of this.contents.keys()) this.release(key);
  }

  /** A scratch table that nothing read still shows that its sources were used. */
  private release(key: string): void {
    const held = this.contents.get(key);
    const isUse =
      held && !held.used && held.chain.units.some(({ reads, part }) => reads.length > 0 && part.action !== "rename");
    if (isUse) this.jobs.count(held.chain, held.run, held.doubtful, []);
  }
}
