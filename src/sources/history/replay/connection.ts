// Replays one connection: which statements took effect, and under which search path.

import { ACTIONS } from "../../../model/action.ts";
import { getOrAdd } from "../../../model/collections.ts";
import { type Dialect, findDialect } from "../../../sql/dialects.ts";
import type { PathChange } from "../reports/report.ts";
import { type DataStatement, type LoggedStatement, NO_EFFECTS, unparsedStatement } from "../shapes/statements.ts";
import type { Execution } from "./execution.ts";

/** A connection's default database and search path, as SQL would write them. */
export interface SessionDefaults {
  readonly database: string | null;
  readonly schemas: readonly string[];
}

export interface Applied {
  readonly logged: DataStatement;
  readonly context: SessionDefaults;
  readonly execution: Execution;
  /** The log cannot settle whether it took effect. */
  doubtful: boolean;
}

function changesData({ writes, drops, action }: DataStatement): boolean {
  return writes.length + drops.length > 0 || action !== "select";
}

function commitsByItself({ action, drops, temporary }: DataStatement, { implicitCommits }: Dialect): boolean {
  if (action === "truncate") return implicitCommits !== "none";
  const isDdl = drops.length > 0 || (action !== "" && ACTIONS[action].defines === true);
  return isDdl && (implicitCommits === "ddl" || (implicitCommits === "permanentDdl" && temporary.length === 0));
}

function dialectOf({ actor }: Execution): Dialect {
  return findDialect(actor.dialect);
}

export class ReplayedConnection {
  /** In order. Those from `transactionStart` on are not committed yet. */
  applied: Applied[] = [];
  private transactionStart: number | null = null;
  private readonly savepoints = new Map<string, number>();
  private aborted = false;
  private autocommit = true;
  private readonly prepared = new Map<string, DataStatement>();
  /** Each temporary table, and whether it ends with its transaction. */
  private readonly temporary = new Map<string, boolean>();
  /** What USE and SET have said, and the same for only this transaction. */
  private used: SessionDefaults | null = null;
  private usedLocally: SessionDefaults | null = null;
  private usedAtBegin: SessionDefaults | null = null;
  private readonly onEnd: (applied: Applied[], disconnected: boolean) => void;

  constructor(onEnd: (applied: Applied[], disconnected: boolean) => void) {
    this.onEnd = onEnd;
  }

  play(execution: Execution): void {
    if (execution.outcome === "failed" || execution.outcome === "error") {
      this.aborted ||= this.transactionStart !== null && dialectOf(execution).errorsAbortTransactions;
      return;
    }
    for (const logged of execution.shape ?? []) this.apply(logged, execution);
  }

  /** A batch that ended in an error. What it committed before that stands, and where it failed is unknown. */
  playFailed(execution: Execution): void {
    const statements = execution.shape ?? [];
    const lastCommit = statements.findLastIndex(({ kind }) => kind === "commit");
    if (lastCommit < 0) return;
    // A COMMIT that fails rolls its transaction back, and ends it.
    if (statements.length === 1) this.aborted = true;
    else this.doubtTransaction();
    for (const logged of statements.slice(0, lastCommit + 1)) this.apply(logged, { ...execution, outcome: "doubtful" });
    if (statements.slice(lastCommit).some(({ kind }) => kind === "begin")) this.begin();
  }

  /** Hands on what is settled, so that a long connection is not held whole. */
  flush(): void {
    const settled = this.transactionStart ?? this.applied.length;
    this.onEnd(this.applied.splice(0, settled), false);
    if (this.transactionStart !== null) this.transactionStart = 0;
    for (const [name, at] of this.savepoints) this.savepoints.set(name, at - settled);
  }

  /** Called where the log stops. A transaction that is still open may have been committed after it. */
  end(): void {
    if (this.aborted) this.rollBack(this.transactionStart);
    this.doubtTransaction();
    this.onEnd(this.applied, true);
  }

  private doubtTransaction(): void {
    for (const applied of this.applied.slice(this.transactionStart ?? this.applied.length))
      applied.doubtful ||= changesData(applied.logged);
  }

  private begin(): void {
    if (this.transactionStart === null) this.usedAtBegin = this.used;
    this.transactionStart ??= this.applied.length;
  }

  private dropTemporary(execution: Execution, all: boolean): void {
    const drops = [...this.temporary].filter(([, passing]) => all || passing).map(([name]) => name);
    for (const name of drops) this.temporary.delete(name);
    if (drops.length === 0) return;
    const logged = getOrAdd(droppings, drops.join(), () => ({ ...NO_EFFECTS, drops }));
    this.applied.push({ logged, execution, context: this.context(execution), doubtful: false });
  }

  private apply(logged: LoggedStatement, execution: Execution): void {
    // Totals have no order, so nothing can be said to come after a BEGIN or a USE.
    if (execution.outcome === "total" && logged.kind !== "data") return;
    switch (logged.kind) {
      case "data":
        // Totals count a prepared statement's executions under its PREPARE.
        if (logged.prepares && execution.outcome !== "total") this.prepared.set(logged.prepares, logged);
        else this.execute(logged, execution);
        break;
      case "execute":
        this.execute(this.prepared.get(logged.name) ?? UNKNOWN_PREPARED, execution);
        break;
      case "discardTemporary":
        this.dropTemporary(execution, true);
        break;
      case "begin":
        if (dialectOf(execution).beginCommits) this.commit();
        this.begin();
        break;
      case "commit":
        this.endTransaction(false, execution);
        break;
      case "rollback": {
        const savepoint = this.savepoints.get(logged.name ?? "");
        if (savepoint === undefined) this.endTransaction(true, execution);
        else this.rollBack(savepoint);
        break;
      }
      case "savepoint":
        this.savepoints.set(logged.name, this.applied.length);
        break;
      case "rollbackTo":
        this.rollBack(this.savepoints.get(logged.name) ?? null);
        this.aborted = false;
        break;
      case "autocommit":
        this.autocommit = logged.on;
        if (logged.on) this.commit();
        break;
      case "use":
        this.use(logged, execution);
        break;
      case "reset":
        this.used = null;
        break;
      case "disconnect":
        this.disconnect();
        break;
    }
  }

  private execute(logged: DataStatement, execution: Execution): void {
    if (!this.autocommit) this.transactionStart ??= this.applied.length;
    for (const name of logged.temporary) this.temporary.set(name, logged.dropsOnCommit ?? false);
    for (const name of logged.drops) this.temporary.delete(name);
    this.applied.push({
      logged,
      execution,
      context: this.context(execution),
      doubtful: execution.outcome === "doubtful",
    });
    if (commitsByItself(logged, dialectOf(execution))) this.commit();
  }

  private endTransaction(rollsBack: boolean, execution: Execution): void {
    this.aborted ||= rollsBack;
    if (this.aborted && this.transactionStart !== null && dialectOf(execution).errorsAbortTransactions)
      this.used = this.usedAtBegin;
    this.commit();
    this.dropTemporary(execution, false);
  }

  private commit(): void {
    if (this.aborted) this.rollBack(this.transactionStart);
    this.transactionStart = null;
    this.aborted = false;
    this.usedLocally = null;
    this.savepoints.clear();
  }

  /** Undoes the writes from this position on. Reads and exports stay, since a rollback cannot take those back. */
  private rollBack(from: number | null): void {
    if (from === null) return;
    for (const applied of this.applied.splice(from))
      if (!changesData(applied.logged) || (applied.logged.exports && applied.logged.writes.length === 0))
        this.applied.push(applied);
  }

  private disconnect(): void {
    this.aborted = true;
    this.commit();
    this.onEnd(this.applied, true);
    this.applied = [];
    this.temporary.clear();
    this.used = null;
    this.autocommit = true;
  }

  private use({ database, schemas, local }: PathChange, execution: Execution): void {
    const context = { database: database ?? this.context(execution).database, schemas: schemas ?? [] };
    if (local) this.usedLocally = context;
    else this.used = context;
  }

  /** Where the log gives a statement's schema, that wins over the USE statements that were replayed. */
  private context({ actor }: Execution): SessionDefaults {
    const used = actor.schema === undefined ? (this.usedLocally ?? this.used) : null;
    return used ?? getOrAdd(contexts, actor, () => contextOf(actor));
  }
}

const contexts = new WeakMap<Execution["actor"], SessionDefaults>();

function contextOf(actor: Execution["actor"]): SessionDefaults {
  // A log shows names as stored. Only one in mixed case, or with odd characters, must have been quoted.
  const written = (name: string): string => (/^(?:[a-z_\d$]+|[A-Z_\d$]+)$/.test(name) ? name : `"${name}"`);
  const { database, schema } = actor;
  return {
    database: database === undefined ? null : written(database),
    schemas: schema === undefined ? [] : [written(schema)],
  };
}

/** One statement for each list of temporary tables that end together, since the qualifier caches by object. */
const droppings = new Map<string, DataStatement>();

const UNKNOWN_PREPARED = unparsedStatement("EXECUTE _", "it runs a statement that was prepared outside the log");
