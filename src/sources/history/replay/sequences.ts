// Joins each statement to those that filled the scratch tables it reads. The result is a logged query: a small
// script that can be analysed by itself, once, however often it ran.

import { getOrAdd, unique } from "../../../model/collections.ts";
import { digest } from "../../../model/digest.ts";
import type { Sink } from "../entry.ts";
import type { Actor, Execution } from "./execution.ts";
import type { Name, QualifiedStatement } from "./qualifier.ts";
import { RecentReads } from "./recent-reads.ts";
import type { ScratchNames } from "./scratch-names.ts";

/** A statement, after those that filled the scratch tables it reads, without repeats. Equal sequences are one object. */
export interface Sequence {
  readonly key: string;
  readonly statements: readonly QualifiedStatement[];
  readonly scratch: readonly Name[];
  /** One query for each dashboard or spreadsheet that ran the sequence, and one for everyone else. */
  readonly queries: ReplayedQuery[];
}

export interface ReplayedQuery {
  readonly sequence: Sequence;
  readonly sink: Sink | undefined;
  /** `count` is from single executions, and `total` from totals. Both may count the same ones. */
  count: number;
  total: number;
  first: Execution;
  lastTime: number;
  /** Orders two queries whose last executions have the same time. */
  lastPlace: number;
  readonly actors: Set<Actor>;
  /** True where every execution was doubtful, or where the rows that the query wrote may be gone. */
  doubtful: boolean;
  /** The real tables that it defines. */
  readonly defines: readonly string[];
  /** Where it inserts rows that no table gives it: the SELECTs that came before it on some connection. */
  readonly readBefore: QualifiedStatement[];
}

const NO_TABLES: readonly string[] = [];

export class ReplayedQueries {
  readonly all: ReplayedQuery[] = [];
  /** A cache: the sequence of each statement that has run on a connection with no scratch table. */
  readonly plain = new Map<QualifiedStatement, Sequence>();
  private readonly sequences = new Map<string, Sequence>();
  private counted = 0;
  readonly empty: Sequence = this.sequence([], []);

  count(sequence: Sequence, execution: Execution, doubtful: boolean, defines: readonly string[]): ReplayedQuery {
    const sink = sequence.statements.at(-1)?.logged.action === "select" ? execution.actor.sink : undefined;
    let query = sequence.queries.find((candidate) => candidate.sink?.name === sink?.name);
    if (!query) {
      query = {
        sequence,
        sink,
        count: 0,
        total: 0,
        first: execution,
        lastTime: 0,
        lastPlace: 0,
        actors: new Set(),
        doubtful,
        defines,
        readBefore: [],
      };
      sequence.queries.push(query);
      this.all.push(query);
    }
    const { actor, time, lastTime } = execution;
    if (execution.outcome === "total") query.total += execution.count;
    else if (execution.outcome !== "defined") query.count += execution.count;
    if (time !== 0 && (query.first.time === 0 || time < query.first.time)) query.first = execution;
    if (lastTime >= query.lastTime) {
      query.lastTime = lastTime;
      query.lastPlace = this.counted++;
    }
    query.doubtful &&= doubtful;
    query.actors.add(actor);
    return query;
  }

  joined(sequence: Sequence, added: Pick<Sequence, "statements" | "scratch">): Sequence {
    const last = added.statements.at(-1);
    const statements = unique([...sequence.statements, ...added.statements]).filter((statement) => statement !== last);
    const scratch = new Map([...sequence.scratch, ...added.scratch].map((name) => [name.full, name]));
    return this.sequence(last ? [...statements, last] : statements, [...scratch.values()]);
  }

  private sequence(statements: readonly QualifiedStatement[], scratch: readonly Name[]): Sequence {
    const [only] = statements;
    const key =
      only && statements.length + scratch.length === 1
        ? only.key
        : digest([statements.map((statement) => statement.key), scratch.map(({ full }) => full).sort()]);
    return getOrAdd(this.sequences, key, () => ({ key, statements, scratch, queries: [] }));
  }
}

/** What filled a scratch table. */
interface Contents {
  readonly sequence: Sequence;
  readonly execution: Execution;
  readonly doubtful: boolean;
  /** True once a later statement has read the scratch table. */
  used: boolean;
}

/** One connection's scratch tables, and what is in each. */
export class ScratchTracker {
  private readonly queries: ReplayedQueries;
  private readonly names: ScratchNames;
  private readonly contents = new Map<string, Contents>();
  /** Real tables that the connection read and did not create. */
  private readonly foreign: Set<string>;
  private readonly recent = new RecentReads();
  private readonly created = new Set<string>();

  constructor(queries: ReplayedQueries, names: ScratchNames, foreign: Set<string>) {
    this.queries = queries;
    this.names = names;
    this.foreign = foreign;
  }

  add(statement: QualifiedStatement, execution: Execution, isDoubtful: boolean): void {
    const { queries, names } = this;
    const { logged, reads, writes, creates, drops } = statement;
    // Most executions repeat a statement that has nothing to do with scratch tables.
    const isPlain = names.isEmpty() && this.created.size + creates.length + drops.length === 0 && !logged.redefines;
    const known = isPlain ? queries.plain.get(statement) : undefined;
    if (known) {
      this.recent.note(queries.count(known, execution, isDoubtful, NO_TABLES), execution);
      return;
    }
    names.begin(statement);
    for (const { full } of creates) this.created.add(full);
    let sequence = queries.empty;
    let doubtful = isDoubtful;
    const scratchWrites = writes.filter((name) => names.identify(name) !== null);
    // Totals have no order, so every way that a table was created may be what is in it.
    const replaces = execution.outcome !== "total" && (creates.length > 0 || logged.action === "truncate");
    for (const name of reads)
      if (names.identify(name) === null && !this.created.has(name.full)) this.foreign.add(name.full);
    for (const name of replaces ? reads : [...reads, ...scratchWrites]) {
      const held = this.contents.get(names.identify(name) ?? "");
      if (!held) continue;
      held.used = true;
      sequence = sequence === queries.empty ? held.sequence : queries.joined(sequence, held.sequence);
      doubtful ||= held.doubtful || (execution.outcome === "total" && creates.length > 0 && !reads.includes(name));
    }
    sequence = queries.joined(sequence, { statements: [statement], scratch: scratchWrites });
    if (isPlain) queries.plain.set(statement, sequence);
    const onlyScratch = writes.length > 0 && scratchWrites.length === writes.length && !logged.exports;
    const onlyDrops = reads.length + writes.length === 0 && drops.length > 0;
    if (!onlyScratch && !onlyDrops) {
      // A catalog's list of a table's columns says nothing of where its rows came from.
      const defined = logged.action === "swap" ? writes : creates;
      const query = queries.count(
        sequence,
        execution,
        doubtful,
        logged.redefines && (execution.outcome !== "defined" || reads.length > 0)
          ? defined.filter((name) => names.identify(name) === null).map(({ full }) => full)
          : [],
      );
      this.recent.note(query, execution);
    }
    for (const name of scratchWrites) {
      const key = names.identify(name) as string;
      this.release(key);
      this.contents.set(key, { sequence, execution, doubtful, used: !onlyScratch });
    }
    names.finish(statement);
  }

  end(): void {
    for (const key of this.contents.keys()) this.release(key);
  }

  /** A scratch table that nothing read still shows that its sources were used. */
  private release(key: string): void {
    const held = this.contents.get(key);
    const isUse =
      held &&
      !held.used &&
      held.sequence.statements.some(({ reads, logged }) => reads.length > 0 && logged.action !== "rename");
    if (isUse) this.queries.count(held.sequence, held.execution, held.doubtful, []);
  }
}
