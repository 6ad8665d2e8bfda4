// Changing the store. Everything between `begin` and `commit` is one transaction and one snapshot.

import { rmSync } from "node:fs";
import { dirname, relative } from "node:path";
import type { LinkedGraph } from "../link/link.ts";
import { isTracked } from "../project/git.ts";
import type { StoredDocument } from "../sources/documents.ts";
import type { Input } from "../sources/source.ts";
import { type Connection, connect, latestSnapshot } from "./connection.ts";
import { writeDerived } from "./derived.ts";
import { replaceDocuments, storedDocuments } from "./documents.ts";
import { HistoryStore } from "./history.ts";
import { addInputs, type FreshInput, removeInputs, storedInputs, touchInputs } from "./inputs.ts";
import { parseStored } from "./json.ts";
import { StoreReader } from "./reader.ts";

export interface StoreChange {
  readonly command: string;
  readonly root: string;
  readonly scanPaths: ReadonlyMap<string, unknown>;
  /** Each takes the place of the stored input with its path. */
  readonly fresh: readonly FreshInput[];
  readonly removed: readonly Input[];
  /** Undefined where all that is derived stays as it is. */
  readonly graph: LinkedGraph | undefined;
}

/** Copies a store to another folder. The copy is for the same project. */
export async function copyStore(path: string, to: string): Promise<void> {
  const db = connect(path);
  try {
    await db.backup(to);
    const copy = connect(to);
    copy.prepare("UPDATE snapshots SET root = ?").run(latestSnapshot(db, path)?.root ?? "");
    // A store that came with the repository speaks for whoever committed it, and not for the user.
    if (isTracked(path)) copy.exec("DELETE FROM given_paths");
    copy.close();
  } finally {
    db.close();
  }
}

export class StoreWriter {
  private readonly db: Connection;
  private readonly path: string;

  /** Takes the write lock, so that what is read from here on cannot change. */
  constructor(path: string) {
    this.path = path;
    this.db = connect(path);
    try {
      this.db.exec("BEGIN IMMEDIATE");
    } catch (error) {
      this.db.close();
      throw error;
    }
  }

  latest(): { snapshot: number; root: string } | undefined {
    return latestSnapshot(this.db, this.path);
  }

  history(): HistoryStore {
    return new HistoryStore(this.db);
  }

  documents(): StoredDocument[] {
    return storedDocuments(this.db);
  }

  keepDocuments(documents: readonly StoredDocument[]): void {
    replaceDocuments(this.db, documents);
  }

  scanPaths<Options>(): Map<string, Options> {
    const rows = this.db
      .prepare<[], { path: string; options: string }>("SELECT path, options FROM scan_paths ORDER BY path")
      .all();
    return new Map(rows.map(({ path, options }) => [path, parseStored(options)]));
  }

  givenPaths(): Map<string, string> {
    return new Map(this.db.prepare<[], [string, string]>("SELECT path, real_path FROM given_paths").raw().all());
  }

  keepGivenPaths(paths: Iterable<readonly [path: string, realPath: string]>): void {
    this.db.exec("DELETE FROM given_paths");
    for (const pair of paths) this.db.prepare("INSERT INTO given_paths VALUES (?, ?)").run(pair);
  }

  inputs(): Map<string, Input> {
    return storedInputs(this.db);
  }

  touch(inputs: readonly Input[]): void {
    touchInputs(this.db, inputs);
  }

  /** Gives the new snapshot's number. */
  write({ command, root, scanPaths, fresh, removed, graph }: StoreChange): number {
    const { db } = this;
    const addSnapshot = db.prepare("INSERT INTO snapshots (created_at, command, root) VALUES (?, ?, ?)");
    const snapshot = addSnapshot.run(new Date().toISOString(), command, relative(dirname(this.path), root));
    db.exec("DELETE FROM scan_paths");
    const remember = db.prepare("INSERT INTO scan_paths VALUES (?, ?)");
    for (const [path, options] of scanPaths) remember.run(path, JSON.stringify(options));
    removeInputs(db, [...removed, ...fresh]);
    addInputs(db, fresh);
    if (graph) writeDerived(db, graph);
    return Number(snapshot.lastInsertRowid);
  }

  /** It sees what has been written, and must not be closed. */
  reader(): StoreReader {
    return new StoreReader(this.db);
  }

  commit(): void {
    this.db.exec("COMMIT");
  }

  /** After a commit. SQLite leaves deleted rows in free pages and in its log, so the file is written anew. False if a reader still holds the log. */
  erase(): boolean {
    this.db.exec("VACUUM");
    const [{ busy }] = this.db.pragma("wal_checkpoint(TRUNCATE)") as [{ busy: number }];
    return !busy;
  }

  /** Removes a store in which nothing was ever committed. */
  discardIfEmpty(): void {
    if (this.db.inTransaction) this.db.exec("ROLLBACK");
    if (this.latest()) return;
    this.db.close();
    for (const ending of ["", "-wal", "-shm"]) rmSync(this.path + ending, { force: true });
  }

  /** Rolls back whatever was not committed. */
  close(): void {
    this.db.close();
  }
}
