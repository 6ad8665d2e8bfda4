// The rows of inputs, with their steps and links.

import { crc32 } from "node:zlib";
import { getOrAdd } from "../model/collections.ts";
import type { Input } from "../sources/source.ts";
import type { Connection } from "./connection.ts";
import type { PackedStep } from "./edge-rows.ts";
import { damage, parseStored } from "./json.ts";

export type FreshInput = Input & { readonly steps: readonly PackedStep[] };

type InputRow = Record<"path" | "source" | "version" | "fingerprint" | "reading" | "facts", string> &
  Record<"stamp" | "sha256" | "dialect" | "runs" | "routines", string | null> &
  Pick<Input, "kind"> & { readonly checksum: number | null };

/** Damage can leave JSON valid, and a scan would then build on wrong facts. A migrated row has no checksum. */
function checksumOf(texts: readonly (string | null | undefined)[]): number {
  return texts.reduce((sum: number, text) => (text ? crc32(text, sum) : sum), 0);
}

/** Without their `sql`, which only exports need. */
export function storedInputs(db: Connection): Map<string, Input> {
  const rows = db.prepare<[], InputRow>(
    "SELECT path, source, kind, version, stamp, fingerprint, sha256, dialect, runs, routines, reading, facts, checksum FROM inputs",
  );
  const inputs = new Map<string, Input>();
  for (const row of rows.iterate()) {
    if (row.checksum !== null && row.checksum !== checksumOf([row.routines, row.reading, row.facts]))
      throw damage("An input's facts do not match their checksum");
    const { lookups, counts, memo } = parseStored<Pick<Input, "lookups" | "counts" | "memo">>(row.reading);
    inputs.set(row.path, {
      path: row.path,
      source: row.source,
      kind: row.kind,
      version: row.version,
      stamp: row.stamp ?? undefined,
      fingerprint: row.fingerprint,
      sha256: row.sha256 ?? undefined,
      dialect: row.dialect ?? undefined,
      runs: row.runs === null ? undefined : parseStored(row.runs),
      routines: row.routines === null ? undefined : parseStored(row.routines),
      facts: parseStored(row.facts),
      lookups,
      counts,
      memo: memo ?? undefined,
    });
  }
  return inputs;
}

export function removeInputs(db: Connection, inputs: readonly Input[]): void {
  const find = db.prepare<[string], number>("SELECT id FROM inputs WHERE path = ?").pluck();
  const removals = [
    "DELETE FROM links WHERE step IN (SELECT id FROM steps WHERE input = ?)",
    "DELETE FROM steps WHERE input = ?",
    "DELETE FROM inputs WHERE id = ?",
  ].map((sql) => db.prepare(sql));
  for (const id of inputs.flatMap(({ path }) => find.get(path) ?? [])) for (const removal of removals) removal.run(id);
}

export function addInputs(db: Connection, inputs: readonly FreshInput[]): void {
  const addInput = db.prepare(
    `INSERT INTO inputs (path, source, kind, version, stamp, fingerprint, sha256, dialect, runs, sql, routines, reading, facts, checksum)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
  );
  const addStep = db.prepare("INSERT INTO steps (input, name, details, facts) VALUES (?, ?, ?, ?)");
  const addLink = db.prepare("INSERT INTO links VALUES (?, ?, ?, ?)");
  const findName = db.prepare<[string], number>("SELECT id FROM names WHERE key = ?").pluck();
  const addName = db.prepare("INSERT INTO names (key) VALUES (?)");
  const ids = new Map<string, number>();
  const idOf = (key: string): number =>
    getOrAdd(ids, key, () => findName.get(key) ?? Number(addName.run(key).lastInsertRowid));
  for (const { path, source, kind, version, stamp, fingerprint, sha256, dialect, sql, ...rest } of inputs) {
    const { runs, routines, lookups, counts, memo, facts, steps } = rest;
    const texts = [routines?.length ? routines : undefined, { lookups, counts, memo }, facts].map((value) =>
      JSON.stringify(value),
    );
    const input = addInput.run(
      [path, source, kind, version, stamp, fingerprint, sha256, dialect, JSON.stringify(runs), sql],
      [...texts, checksumOf(texts)],
    ).lastInsertRowid;
    for (const { id, details, links, facts: stepFacts } of steps) {
      const step = addStep.run(input, id, details, stepFacts).lastInsertRowid;
      for (const [from, to, edges] of links) addLink.run(step, idOf(from), idOf(to), edges);
    }
  }
}

/** Files that were touched and are the same, and logged queries that have run again. */
export function touchInputs(db: Connection, inputs: readonly Input[]): void {
  const update = db.prepare("UPDATE inputs SET stamp = ?, runs = ? WHERE path = ?");
  for (const { path, stamp, runs } of inputs) update.run(stamp, JSON.stringify(runs), path);
}
