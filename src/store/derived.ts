// Writing what linking derives. Only the rows that differ are touched.

import { isDeepStrictEqual } from "node:util";
import type { LinkedGraph } from "../link/link.ts";
import type { Dataset } from "../model/dataset.ts";
import type { GraphGap } from "../model/gap.ts";
import { lastWord } from "../model/names.ts";
import type { Connection } from "./connection.ts";

export function writeDerived(db: Connection, { datasets, gaps, names, twins, superseded }: LinkedGraph): void {
  writeDatasets(db, datasets);
  writeGaps(db, gaps);
  writeNames(db, names);
  db.exec("DELETE FROM twins; DELETE FROM superseded");
  const supersede = db.prepare("INSERT OR IGNORE INTO superseded VALUES (?)");
  for (const step of superseded) supersede.run(step);
  const addTwin = db.prepare("INSERT INTO twins VALUES (?, ?)");
  for (const pair of twins) addTwin.run(pair);
}

function writeNames(db: Connection, names: ReadonlyMap<string, string>): void {
  const old = new Map(db.prepare<[], [string, string | null]>("SELECT key, dataset FROM names").raw().all());
  const put = db.prepare(
    "INSERT INTO names (key, dataset) VALUES (?, ?) ON CONFLICT DO UPDATE SET dataset = excluded.dataset",
  );
  for (const [key, dataset] of names) if (old.get(key) !== dataset) put.run(key, dataset);
  for (const [key, dataset] of old) if (dataset !== null && !names.has(key)) put.run(key, null);
  // A key with no dataset stays while a link has it: a logged step's file is no node while the repository has its twin.
  db.exec(`DELETE FROM names WHERE dataset IS NULL
    AND NOT EXISTS (SELECT 1 FROM links WHERE source = names.id) AND NOT EXISTS (SELECT 1 FROM links WHERE target = names.id)`);
}

function writeDatasets(db: Connection, datasets: readonly Dataset[]): void {
  const old = new Map(db.prepare<[], [string, string]>("SELECT name, details FROM datasets").raw().all());
  const put = db.prepare("INSERT OR REPLACE INTO datasets VALUES (?, ?, ?)");
  for (const dataset of datasets) {
    const details = JSON.stringify(dataset);
    if (old.get(dataset.name) !== details) put.run(dataset.name, lastWord(dataset.name), details);
    old.delete(dataset.name);
  }
  const remove = db.prepare("DELETE FROM datasets WHERE name = ?");
  for (const name of old.keys()) remove.run(name);
}

function writeGaps(db: Connection, gaps: readonly GraphGap[]): void {
  const old = db.prepare<[], string>("SELECT details FROM gaps ORDER BY position").pluck().all();
  const current = gaps.map((gap) => JSON.stringify(gap));
  if (isDeepStrictEqual(old, current)) return;
  db.exec("DELETE FROM gaps; DELETE FROM gap_datasets");
  const addGap = db.prepare("INSERT INTO gaps VALUES (?, ?, ?)");
  const addDataset = db.prepare("INSERT INTO gap_datasets VALUES (?, ?)");
  gaps.forEach((gap, position) => {
    addGap.run(position, Number(gap.projectWide), current[position]);
    for (const dataset of gap.datasets) addDataset.run(dataset, position);
  });
}
