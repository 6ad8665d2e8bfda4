// Replays one connection: which statements took effect, and under which search path.

import { getOrAdd, wordSet } from "../../../model/collections.ts";
import type { DataPart, Part } from "../parts.ts";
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

/** An error voids the whole transaction, although the client may still send COMMIT. */
const ERRORS_ABORT = wordSet("postgres redshift");
const DDL_COMMITS = wordSet("mysql snowflake oracle");

function changesData({ writes, drops, action }: DataPart): boolean {
  return writes.length + drops.length > 0 || action !== "select";
}

export class Connection {
  /** In order. Those from `transactionStart` on are not committed yet. */
  executed: Executed[] = [];
  private transactionStart: number | null = null;
  private readonly savepoints = new Map<string, number>();
  private aborted = false;
  private autocommit = true;
  private readonly prepared = new Set<string>();
  /** What USE and SET have said, and the same for only this transaction. */
  private used: Context | null = null;
  private usedLocally: Context | null = null;
  private readonly onEnd: (executed: Executed[], disconnected: boolean) => void;

  constructor(onEnd: (executed: Executed[], disconnected: boolean) => void) {
    this.onEnd = onEnd;
  }

  run(run: Run): void {
    if (run.outcome === "failed" || run.outcome === "error") {
      this.aborted ||= this.transactionStart !== null && ERRORS_ABORT.has(run.actor.dialect);
      return;
    }
    for (const part of run.shape ?? []) this.apply(part, run);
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
    for (const executed of this.executed.slice(this.transactionStart ?? this.executed.length))
      executed.doubtful ||= changesData(executed.part);
    this.onEnd(this.executed, true);
  }

  private apply(part: Part, run: Run): void {
    // Totals have no order, so nothing can be said to come after a BEGIN or a USE.
    if (run.outcome === "total" && part.kind !== "data") return;
    switch (part.kind) {
      case "data":
        this.execute(part, run);
        break;
      case "execute":
        if (!this.prepared.has(part.name)) this.execute(UNKNOWN_PREPARED, run);
        break;
      case "begin":
        if (run.actor.dialect === "mysql") this.commit();
        this.transactionStart ??= this.executed.length;
        break;
      case "commit":
        this.commit();
        break;
      case "rollback":
        this.aborted = true;
        this.commit();
        break;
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
    const { dialect } = run.actor;
    const isDdl = /^(?:create|alter|rename|swap|truncate)/.test(part.action) || part.drops.length > 0;
    const commits =
      isDdl &&
      (DDL_COMMITS.has(dialect)
        ? !(dialect === "mysql" && part.temporary.length > 0)
        : dialect === "redshift" && part.action === "truncate");
    if (!this.autocommit) this.transactionStart ??= this.executed.length;
    if (part.prepares) this.prepared.add(part.prepares);
    this.executed.push({ part, run, context: this.context(run), doubtful: run.outcome === "doubtful" });
    if (commits) this.commit();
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
    this.used = null;
    this.autocommit = true;
  }

  private use({ database, schemas, local }: Extract<Part, { kind: "use" }>, run: Run): void {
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

const UNKNOWN_PREPARED: DataPart = {
  kind: "data",
  sql: "EXECUTE _",
  action: "unread",
  unread: "it runs a statement that was prepared outside the log",
  reads: [],
  writes: [],
  creates: [],
  temporary: [],
  drops: [],
};
