// The executions of imported logs, which are in the table `runs`. Each import owns its rows, and an execution that
// two imports share counts once.

import Database from "better-sqlite3";
import { getOrAdd } from "../model/collections.ts";
import type { ImportedLog } from "../model/runs.ts";
import type { Outcome } from "../sources/history/entry.ts";
import type { ExecutionWriter, StagedExecution } from "../sources/history/intake.ts";
import type { Actor, Execution, Shape } from "../sources/history/replay/execution.ts";
import type { Connection } from "./connection.ts";
import { parseStored } from "./json.ts";

/** Stored by position, so a new one goes at the end. */
const OUTCOMES: readonly Outcome[] = [
  "done",
  "started",
  "failed",
  "error",
  "doubtful",
  "script",
  "total",
  "reported",
  "defined",
];
const REPORTED = OUTCOMES.indexOf("reported");
const DOUBTFUL = OUTCOMES.indexOf("doubtful");
const FIELDS = 9;
/** Rows for each INSERT: a call into SQLite costs more than a row does. */
const BATCH = 100;

type ExecutionRow = [
  session: number,
  time: number,
  source: number,
  position: number,
  id: string | null,
  shape: number,
  actor: number,
  outcome: number,
  count: number,
  duration: number,
];

export function importedLogs(db: Connection): Map<number, ImportedLog> {
  const rows = db.prepare<[], [number, string]>("SELECT id, details FROM imports ORDER BY id").raw().all();
  return new Map(rows.map(([id, details]) => [id, parseStored(details)]));
}

export class HistoryStore {
  private readonly db: Connection;

  constructor(db: Connection) {
    this.db = db;
  }

  imports(): Map<number, ImportedLog> {
    return importedLogs(this.db);
  }

  newImport(): PendingImport {
    return new PendingImport(this.db);
  }

  remove(id: number): void {
    this.db.prepare("DELETE FROM runs WHERE import = ?").run(id);
    this.db.prepare("DELETE FROM imports WHERE id = ?").run(id);
  }

  /** Removes what only removed imports used. */
  sweep(): void {
    this.db.exec(
      "DELETE FROM shapes WHERE id NOT IN (SELECT shape FROM runs); DELETE FROM actors WHERE id NOT IN (SELECT actor FROM runs)",
    );
  }

  /** By connection, then in order, up to a time. */
  *executions(until: number): Generator<Execution> {
    const { db } = this;
    const imports = this.imports();
    const shapeOf = this.lookup<Shape>("shapes");
    const actorOf = this.lookup<Actor>("actors");
    const rows = db
      .prepare<[number], ExecutionRow>(
        `SELECT session, time, import, position, id, shape, actor, outcome, count, duration FROM runs
        WHERE time <= ? AND (outcome <> ${REPORTED} OR id NOT IN (SELECT id FROM runs WHERE outcome <> ${REPORTED} AND id IS NOT NULL))
          -- A query that was still running in one export may have ended in another.
          AND (outcome <> ${DOUBTFUL} OR NOT EXISTS (SELECT 1 FROM runs AS ended
            WHERE (ended.session, ended.time, ended.id) = (runs.session, runs.time, runs.id) AND ended.outcome <> ${DOUBTFUL}))
        ORDER BY session, time, import, position, arrival`,
      )
      .raw();
    const repeats = new Repeats();
    for (const row of rows.iterate(until)) {
      const [session, time, source, position, id, shape, actor, outcome, , duration] = row;
      const count = repeats.unseen(row);
      // An execution with no time cannot be said to come before any.
      if (count === 0 || (time === 0 && Number.isFinite(until))) continue;
      const file = imports.get(source)?.name ?? "";
      yield {
        session,
        time,
        lastTime: time + duration,
        count,
        outcome: OUTCOMES[outcome] as Outcome,
        shape: shape === 0 ? null : shapeOf(shape),
        actor: actorOf(actor),
        file,
        line: Math.abs(position),
        id,
      };
    }
  }

  private lookup<Value>(table: "shapes" | "actors"): (id: number) => Value {
    const known = new Map<number, Value>();
    const select = this.db.prepare<[number], string>(`SELECT details FROM ${table} WHERE id = ?`).pluck();
    return (id) => getOrAdd(known, id, () => parseStored(select.get(id) ?? ""));
  }
}

/** Among the executions of one connection at one moment, finds those that an earlier import already had. */
class Repeats {
  private first: ExecutionRow | undefined;
  /** For each execution: the highest count that any import has for it, and the count in the import being read. */
  private readonly counts = new Map<string | number, { most: number; source: number; own: number }>();

  /** How much of a row's count is new. */
  unseen(row: ExecutionRow): number {
    const { first } = this;
    if (first?.[0] !== row[0] || first[1] !== row[1]) {
      // Nearly every execution is alone at its moment, and needs no bookkeeping.
      this.first = row;
      if (this.counts.size > 0) this.counts.clear();
      return row[8];
    }
    if (this.counts.size === 0) this.add(first);
    return this.add(row);
  }

  private add([, , source, , id, shape, , outcome, count]: ExecutionRow): number {
    const isTotal = OUTCOMES[outcome] === "total";
    const key = id === null ? shape * 2 + Number(OUTCOMES[outcome] === "error") : isTotal ? `${id} ${shape}` : id;
    const seen = getOrAdd(this.counts, key, () => ({ most: 0, source, own: 0 }));
    // An execution with an id happened once, however many rows say so.
    seen.own = seen.source === source && (id === null || isTotal) ? seen.own + count : count;
    seen.source = source;
    const unseen = Math.max(0, seen.own - seen.most);
    seen.most += unseen;
    return unseen;
  }
}

/** Rows wait in a temporary table, so that they enter the store sorted and only if the file is new. */
export class PendingImport implements ExecutionWriter {
  private readonly db: Connection;
  private readonly findShape: Database.Statement<[string], number>;
  private readonly shapeDetails: Database.Statement<[number], string>;
  private readonly addShape: Database.Statement;
  private readonly addBatch: Database.Statement;
  private values: unknown[] = [];
  private chunks: { readonly db: Connection; readonly add: Database.Statement } | undefined;

  constructor(db: Connection) {
    this.db = db;
    db.exec(
      "DROP TABLE IF EXISTS temp.staged; CREATE TEMP TABLE staged (session, time, line, id, shape, actor, outcome, count, duration)",
    );
    this.findShape = db.prepare<[string], number>("SELECT id FROM shapes WHERE key = ?").pluck();
    this.shapeDetails = db.prepare<[number], string>("SELECT details FROM shapes WHERE id = ?").pluck();
    this.addShape = db.prepare("INSERT INTO shapes (key, details) VALUES (?, ?)");
    this.addBatch = this.insertion(BATCH);
  }

  shapeId(key: string, describe: () => Shape | null): number | null {
    const known = this.findShape.get(key);
    const shape = known === undefined ? describe() : null;
    return shape ? Number(this.addShape.run(key, JSON.stringify(shape)).lastInsertRowid) : (known ?? null);
  }

  shape(id: number): Shape {
    return parseStored(this.shapeDetails.get(id) ?? "");
  }

  actorId(actor: Actor): number {
    const upsert = "INSERT INTO actors (details) VALUES (?) ON CONFLICT DO UPDATE SET details = details RETURNING id";
    return this.db.prepare<[string], number>(upsert).pluck().get(JSON.stringify(actor)) as number;
  }

  stage({ session, time, line, id, shape, actor, outcome, count, lastTime }: StagedExecution): void {
    if (
      this.values.push(session, time, line, id, shape, actor, OUTCOMES.indexOf(outcome), count, lastTime - time) <
      BATCH * FIELDS
    )
      return;
    this.addBatch.run(this.values);
    this.values = [];
  }

  holdChunk(group: string, sequence: number, text: string, entry: string): void {
    if (!this.chunks) {
      // With no name, SQLite makes a private file that is gone when it closes.
      const db = new Database("");
      db.exec("CREATE TABLE chunks (query, sequence, text, entry); BEGIN");
      this.chunks = { db, add: db.prepare("INSERT INTO chunks VALUES (?, ?, ?, ?)") };
    }
    this.chunks.add.run(group, sequence, text, entry);
  }

  *heldChunks(): ReturnType<ExecutionWriter["heldChunks"]> {
    const sql =
      "SELECT entry, min(rowid) AS arrival, json_group_array(json_array(sequence, text) ORDER BY sequence) FROM chunks GROUP BY query ORDER BY arrival";
    for (const [entry, , pieces] of this.chunks?.db.prepare<[], [string, number, string]>(sql).raw().iterate() ?? [])
      yield { entry, pieces: JSON.parse(pieces) };
  }

  keep(log: ImportedLog, newestFirst: boolean): void {
    if (this.values.length > 0) this.insertion(this.values.length / FIELDS).run(this.values);
    const id = this.db.prepare("INSERT INTO imports (details) VALUES (?)").run(JSON.stringify(log)).lastInsertRowid;
    const position = `${newestFirst ? "-" : ""}line`;
    this.db.exec(
      `INSERT INTO runs SELECT session, time, ${id}, ${position}, rowid, id, shape, actor, outcome, count, duration FROM staged ORDER BY 1, 2, 4, 5`,
    );
  }

  close(): void {
    this.chunks?.db.close();
  }

  private insertion(rows: number): Database.Statement {
    const row = `(${new Array(FIELDS).fill("?").join()})`;
    return this.db.prepare(`INSERT INTO staged VALUES ${new Array(rows).fill(row).join()}`);
  }
}
