// Changing the store. Everything between `begin` and `commit` is one transaction and one snapshot.

import { rmSync } from "node:fs";
import { dirname, relative } from "node:path";
import type { Dataset } from "../model/dataset.ts";
import type { Tally } from "../model/graph-reader.ts";
import type { InputFacts, InputKind } from "../model/input.ts";
import type { Runs } from "../model/runs.ts";
import type { StoredDocument } from "../sources/documents.ts";
import { type Connection, connect, latestSnapshot } from "./connection.ts";
import { type Derived, DerivedTables } from "./derived.ts";
import { replaceDocuments, storedDocuments } from "./documents.ts";
import type { PackedStep } from "./edge-rows.ts";
import { HistoryStore } from "./history.ts";
import { parseStored } from "./json.ts";
import { StoreReader } from "./reader.ts";
import { addTallies, dropTallies, untallied } from "./tallies.ts";

/** `Reading` is whatever its source needs to tell whether it must be read again. */
export interface StoredInput<Reading> {
  readonly path: string;
  readonly kind: InputKind;
  readonly sha256: string;
  /** Its size and times when it was read. */
  readonly stamp: string;
  readonly facts: InputFacts;
  readonly reading: Reading;
  readonly runs?: Runs | undefined;
}

export type AddedInput<Reading> = StoredInput<Reading> & { readonly steps: readonly PackedStep[] };

export interface Change<Reading> {
  readonly command: string;
  readonly root: string;
  readonly scanPaths: ReadonlyMap<string, unknown>;
  /** Each supersedes the current input with its path. */
  readonly added: readonly AddedInput<Reading>[];
  readonly retired: readonly string[];
  /** Without `whole`, only some of them, and all else that is derived stays as it is. */
  readonly datasets: readonly Dataset[];
  readonly whole: Derived | undefined;
}

/** Copies a store, and gives the project root that it was made for. */
export async function copyTo(path: string, copy: string): Promise<string | undefined> {
  const db = connect(path);
  try {
    await db.backup(copy);
    return latestSnapshot(db, path)?.root;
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

  inputs<Reading>(): Map<string, StoredInput<Reading>> {
    type Row = [
      path: string,
      kind: InputKind,
      sha256: string,
      stamp: string,
      facts: string,
      reading: string,
      runs: string | null,
    ];
    const select = "SELECT path, kind, sha256, stamp, facts, reading, runs FROM inputs WHERE retired_in IS NULL";
    const inputs = new Map<string, StoredInput<Reading>>();
    for (const [path, kind, sha256, stamp, facts, reading, runs] of this.db.prepare<[], Row>(select).raw().iterate()) {
      inputs.set(path, {
        path,
        kind,
        sha256,
        stamp,
        facts: parseStored(facts),
        reading: parseStored(reading),
        runs: runs === null ? undefined : parseStored(runs),
      });
    }
    return inputs;
  }

  /** Files that were touched and are the same, and jobs that have run again. */
  touch(inputs: Iterable<Pick<StoredInput<unknown>, "path" | "stamp" | "runs">>): void {
    const update = this.db.prepare("UPDATE inputs SET stamp = ?, runs = ? WHERE path = ? AND retired_in IS NULL");
    for (const { path, stamp, runs } of inputs) update.run(stamp, JSON.stringify(runs) ?? null, path);
  }

  /** Gives the new snapshot's number. */
  write<Reading>(change: Change<Reading>): number {
    const { db } = this;
    const root = relative(dirname(this.path), change.root);
    const snapshot = Number(
      db
        .prepare("INSERT INTO snapshots (created_at, command, root) VALUES (?, ?, ?)")
        .run(new Date().toISOString(), change.command, root).lastInsertRowid,
    );
    const retire = db
      .prepare("UPDATE inputs SET retired_in = ? WHERE path = ? AND retired_in IS NULL RETURNING id")
      .pluck();
    const changed = [...change.retired, ...change.added.map((input) => input.path)].flatMap(
      (path) => retire.all(snapshot, path) as number[],
    );
    // Before the names change, and again after.
    dropTallies(db, [], changed);
    db.exec("DELETE FROM scan_paths");
    const remember = db.prepare("INSERT INTO scan_paths VALUES (?, ?)");
    for (const [path, options] of change.scanPaths) remember.run(path, JSON.stringify(options));
    const derived = new DerivedTables(db);
    const added = this.addInputs(change.added, snapshot, derived.write(change.datasets, change.whole));
    dropTallies(db, derived.altered, added);
    return snapshot;
  }

  /** It sees what has been written, and must not be closed. */
  reader(): StoreReader {
    return new StoreReader(this.db);
  }

  /** Where more than `most` datasets have no tally, adds those that `count` gives. */
  keepTallies(most: number, count: (reader: StoreReader) => Iterable<readonly [string, Tally]>): void {
    if (untallied(this.db) > most) addTallies(this.db, count(this.reader()));
  }

  commit(): void {
    this.db.exec("COMMIT");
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

  private addInputs<Reading>(
    inputs: Change<Reading>["added"],
    snapshot: number,
    ids: { get(key: string): number | undefined },
  ): number[] {
    const addInput = this.db.prepare(
      "INSERT INTO inputs (path, kind, sha256, stamp, facts, reading, runs, added_in) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
    );
    const addStep = this.db.prepare("INSERT INTO steps (input, name, details) VALUES (?, ?, ?)");
    const addLink = this.db.prepare("INSERT INTO links VALUES (?, ?, ?, ?)");
    return inputs.map(({ path, kind, sha256, stamp, facts, reading, runs, steps }) => {
      const input = addInput.run(
        path,
        kind,
        sha256,
        stamp,
        JSON.stringify(facts),
        JSON.stringify(reading),
        JSON.stringify(runs) ?? null,
        snapshot,
      ).lastInsertRowid;
      for (const { id, details, links } of steps) {
        const step = addStep.run(input, id, details).lastInsertRowid;
        for (const [source, target, edges] of links) addLink.run(step, ids.get(source), ids.get(target), edges);
      }
      return Number(input);
    });
  }
}
