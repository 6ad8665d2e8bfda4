// Replays one connection: which statements took effect, and under which search path.

import { ACTIONS } from "../../../model/action.ts";
import { getOrAdd } from "../../../model/collections.ts";
import { type Dialect, findDialect } from "../../../sql/dialects.ts";
import { type DataPart, NO_EFFECTS, type Part, unreadPart } from "../parts.ts";
import type { PathChange } from "../reports/report.ts";
import type { Run } from "./run.ts";

/** Names as SQL would write them. */
export interface Context {
  readonly database: string | null;
  readonly schemas: readonly string[];
}

export interface Executed {
  readonly part: DataPart;
  readonly context: Context;
  readonly run: Run;
  /** The log cannot settle whether it took effect. */
  doubtful: boolean;
}

function changesData({ writes, drops, action }: DataPart): boolean {
  return writes.length + drops.length > 0 || action !== "select";
}

function commitsByItself({ action, drops, temporary }: DataPart, { implicitCommits }: Dialect): boolean {
  if (action === "truncate") return implicitCommits !== "none";
  const isDdl = drops.length > 0 || (action !== "" && ACTIONS[action].defines === true);
  return isDdl && (implicitCommits === "ddl" || (implicitCommits === "permanentDdl" && temporary.length === 0));
}

function dialectOf({ actor }: Run): Dialect {
  return findDialect(actor.dialect);
}

export class Connection {
  /** In order. Those from `transactionStart` on are not committed yet. */
  executed: Executed[] = [];
  private transactionStart: number | null = null;
  private readonly savepoints = new Map<string, number>();
  private aborted = false;
  private autocommit = true;
  private readonly prepared = new Map<string, DataPart>();
  /** Each temporary table, and whether it ends with its transaction. */
  private readonly temporary = new Map<string, boolean>();
  /** What USE and SET have said, and the same for only this transaction. */
  private used: Context | null = null;
  private usedLocally: Context | null = null;
  private usedAtBegin: Context | null = null;
  private readonly onEnd: (executed: Executed[], disconnected: boolean) => void;

  constructor(onEnd: (executed: Executed[], disconnected: boolean) => void) {
    this.onEnd = onEnd;
  }

  run(run: Run): void {
    if (run.outcome === "failed" || run.outcome === "error") {
      this.aborted ||= this.transactionStart !== null && dialectOf(run).errorsAbortTransactions;
      return;
    }
    for (const part of run.shape ?? []) this.apply(part, run);
  }

  /** A batch that ended in an error. What it committed before that stands, and where it failed is unknown. */
  runFailed(run: Run): void {
    const parts = run.shape ?? [];
    const lastCommit = parts.findLastIndex(({ kind }) => kind === "commit");
    if (lastCommit < 0) return;
    // A COMMIT that fails rolls its transaction back, and ends it.
    if (parts.length === 1) this.aborted = true;
    else this.doubtTransaction();
    for (const part of parts.slice(0, lastCommit + 1)) this.apply(part, { ...run, outcome: "doubtful" });
    if (parts.slice(lastCommit).some(({ kind }) => kind === "begin")) this.begin();
  }

  /** Hands on what is settled, so that a long connection is not held whole. */
  flush(): void {
    const settled = this.transactionStart ?? this.executed.length;
    this.onEnd(this.executed.splice(0, settled), false);
    if (this.transactionStart !== null) this.transactionStart = 0;
    for (const [name, at] of this.savepoints) this.savepoints.set(name, at - settled);
  }

  /** The log stops. A transaction that is still open may have been committed after it. */
  end(): void {
    if (this.aborted) this.rollBack(this.transactionStart);
    this.doubtTransaction();
    this.onEnd(this.executed, true);
  }

  private doubtTransaction(): void {
    for (const executed of this.executed.slice(this.transactionStart ?? this.executed.length))
      executed.doubtful ||= changesData(executed.part);
  }

  private begin(): void {
    if (this.transactionStart === null) this.usedAtBegin = this.used;
    this.transactionStart ??= this.executed.length;
  }

  private dropTemporary(run: Run, all: boolean): void {
    const drops = [...this.temporary].filter(([, passing]) => all || passing).map(([name]) => name);
    for (const name of drops) this.temporary.delete(name);
    if (drops.length === 0) return;
    const part = getOrAdd(droppings, drops.join(), () => ({ ...NO_EFFECTS, drops }));
    this.executed.push({ part, run, context: this.context(run), doubtful: false });
  }

  private apply(part: Part, run: Run): void {
    // Totals have no order, so nothing can be said to come after a BEGIN or a USE.
    if (run.outcome === "total" && part.kind !== "data") return;
    switch (part.kind) {
      case "data":
        // Totals count a prepared statement's runs under its PREPARE.
        if (part.prepares && run.outcome !== "total") this.prepared.set(part.prepares, part);
        else this.execute(part, run);
        break;
      case "execute":
        this.execute(this.prepared.get(part.name) ?? UNKNOWN_PREPARED, run);
        break;
      case "discardTemporary":
        this.dropTemporary(run, true);
        break;
      case "begin":
        if (dialectOf(run).beginCommits) this.commit();
        this.begin();
        break;
      case "commit":
        this.endTransaction(false, run);
        break;
      case "rollback": {
        const savepoint = this.savepoints.get(part.name ?? "");
        if (savepoint === undefined) this.endTransaction(true, run);
        else this.rollBack(savepoint);
        break;
      }
      case "savepoint":
        this.savepoints.set(part.name, this.executed.length);
        break;
      case "rollbackTo":
        this.rollBack(this.savepoints.get(part.name) ?? null);
        this.aborted = false;
        break;
      case "autocommit":
        this.autocommit = part.on;
        if (part.on) this.commit();
        break;
      case "use":
        this.use(part, run);
        break;
      case "reset":
        this.used = null;
        break;
      case "disconnect":
        this.disconnect();
        break;
    }
  }

  private execute(part: DataPart, run: Run): void {
    if (!this.autocommit) this.transactionStart ??= this.executed.length;
    for (const name of part.temporary) this.temporary.set(name, part.dropsOnCommit ?? false);
    for (const name of part.drops) this.temporary.delete(name);
    this.executed.push({ part, run, context: this.context(run), doubtful: run.outcome === "doubtful" });
    if (commitsByItself(part, dialectOf(run))) this.commit();
  }

  private endTransaction(rollsBack: boolean, run: Run): void {
    this.aborted ||= rollsBack;
    if (this.aborted && this.transactionStart !== null && dialectOf(run).errorsAbortTransactions)
      this.used = this.usedAtBegin;
    this.commit();
    this.dropTemporary(run, false);
  }

  private commit(): void {
    if (this.aborted) this.rollBack(this.transactionStart);
    this.transactionStart = null;
    this.aborted = false;
    this.usedLocally = null;
    this.savepoints.clear();
  }

  /** What was read has been read. */
  private rollBack(from: number | null): void {
    if (from === null) return;
    for (const executed of this.executed.splice(from))
      if (!changesData(executed.part) || (executed.part.exports && executed.part.writes.length === 0))
        this.executed.push(executed);
  }

  private disconnect(): void {
    this.aborted = true;
    this.commit();
    this.onEnd(this.executed, true);
    this.executed = [];
    this.temporary.clear();
    this.used = null;
    this.autocommit = true;
  }

  private use({ database, schemas, local }: PathChange, run: Run): void {
    const context = { database: database ?? this.context(run).database, schemas: schemas ?? [] };
    if (local) this.usedLocally = context;
    else this.used = context;
  }

  /** A log that gives each statement's schema knows better than a replay. */
  private context({ actor }: Run): Context {
    const used = actor.schema === undefined ? (this.usedLocally ?? this.used) : null;
    return used ?? getOrAdd(contexts, actor, () => contextOf(actor));
  }
}

const contexts = new WeakMap<Run["actor"], Context>();

function contextOf(actor: Run["actor"]): Context {
  // A log shows names as stored. Only one in mixed case, or with odd characters, must have been quoted.
  const written = (name: string): string => (/^(?:[a-z_\d$]+|[A-Z_\d$]+)$/.test(name) ? name : `"${name}"`);
  const { database, schema } = actor;
  return {
    database: database === undefined ? null : written(database),
    schemas: schema === undefined ? [] : [written(schema)],
  };
}

/** One part for each list of tables, since a part is resolved once. */
const droppings = new Map<string, DataPart>();

const UNKNOWN_PREPARED = unreadPart("EXECUTE _", "it runs a statement that was prepared outside the log");
