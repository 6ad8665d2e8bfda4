// Writing what linking derives. Only the rows that differ are touched.

import { isDeepStrictEqual } from "node:util";
import { getOrAdd } from "../model/collections.ts";
import type { Dataset } from "../model/dataset.ts";
import type { GraphGap } from "../model/gap.ts";
import { lastWord } from "../model/names.ts";
import type { Connection } from "./connection.ts";
import { parseStored } from "./json.ts";

export interface Derived {
  readonly names: ReadonlyMap<string, string>;
  readonly gaps: readonly GraphGap[];
  readonly twins: ReadonlyMap<string, string>;
  readonly superseded: readonly string[];
}

export class DerivedTables {
  /** The datasets whose names, details or gaps have changed. */
  readonly altered = new Set<string>();
  private readonly db: Connection;

  constructor(db: Connection) {
    this.db = db;
  }

  /** Without `whole`, `datasets` are only some, and all else stays. Gives the id of each key. */
  write(datasets: readonly Dataset[], whole: Derived | undefined): { get(key: string): number | undefined } {
    const { db } = this;
    this.writeDatasets(datasets, whole !== undefined);
    if (!whole) return db.prepare<[string], number>("SELECT id FROM names WHERE key = ?").pluck();
    this.writeGaps(whole.gaps);
    db.exec("DELETE FROM twins; DELETE FROM superseded");
    const supersede = db.prepare("INSERT OR IGNORE INTO superseded VALUES (?)");
    for (const step of whole.superseded) supersede.run(step);
    const addTwin = db.prepare("INSERT INTO twins VALUES (?, ?)");
    for (const pair of whole.twins) addTwin.run(pair);
    return this.writeNames(whole.names);
  }

  private writeNames(names: ReadonlyMap<string, string>): Map<string, number> {
    const ids = new Map<string, number>();
    const update = this.db.prepare("UPDATE names SET dataset = ? WHERE id = ?");
    for (const [id, key, dataset] of this.db
      .prepare<[], [number, string, string | null]>("SELECT id, key, dataset FROM names")
      .raw()
      .all()) {
      ids.set(key, id);
      const current = names.get(key) ?? null;
      if (dataset === current) continue;
      update.run(current, id);
      this.altered.add(dataset ?? "").add(current ?? "");
    }
    const insert = this.db.prepare("INSERT INTO names (key, dataset) VALUES (?, ?)");
    for (const [key, dataset] of names) getOrAdd(ids, key, () => Number(insert.run(key, dataset).lastInsertRowid));
    return ids;
  }

  private writeDatasets(datasets: readonly Dataset[], areAll: boolean): void {
    const old = new Map(
      areAll ? this.db.prepare<[], [string, string]>("SELECT name, details FROM datasets").raw().all() : [],
    );
    const put = this.db.prepare("INSERT OR REPLACE INTO datasets VALUES (?, ?, ?)");
    for (const dataset of datasets) {
      const details = JSON.stringify(dataset);
      if (old.get(dataset.name) !== details) {
        put.run(dataset.name, lastWord(dataset.name), details);
        this.altered.add(dataset.name);
      }
      old.delete(dataset.name);
    }
    const remove = this.db.prepare("DELETE FROM datasets WHERE name = ?");
    for (const name of old.keys()) {
      remove.run(name);
      this.altered.add(name);
    }
  }

  private writeGaps(gaps: readonly GraphGap[]): void {
    const old = this.db.prepare<[], string>("SELECT details FROM gaps ORDER BY position").pluck().all();
    const current = gaps.map((gap) => JSON.stringify(gap));
    if (isDeepStrictEqual(old, current)) return;
    const [had, has] = [new Set(old), new Set(current)];
    for (const details of [...old, ...current].filter((gap) => !had.has(gap) || !has.has(gap)))
      for (const dataset of parseStored<GraphGap>(details).datasets) this.altered.add(dataset);
    this.db.exec("DELETE FROM gaps; DELETE FROM gap_datasets");
    const addGap = this.db.prepare("INSERT INTO gaps VALUES (?, ?, ?)");
    const addDataset = this.db.prepare("INSERT INTO gap_datasets VALUES (?, ?)");
    gaps.forEach((gap, position) => {
      addGap.run(position, Number(gap.projectWide), current[position]);
      for (const dataset of gap.datasets) addDataset.run(dataset, position);
    });
  }
}
