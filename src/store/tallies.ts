// How many of each dataset's columns are mapped, kept so that `coverage` need not read every edge of a large graph.

import type { Tally } from "../model/graph-reader.ts";
import type { Connection } from "./connection.ts";

export function storedTallies(db: Connection): [name: string, tally: Tally | undefined][] {
  const sql = `SELECT name, copied, calculated, constant, unmapped
    FROM datasets LEFT JOIN tallies ON dataset = name ORDER BY name`;
  const rows = db.prepare<[], [string, number | null, number, number, number]>(sql).raw().all();
  return rows.map(([name, copied, calculated, constant, unmapped]) => [
    name,
    copied === null ? undefined : { copied, calculated, constant, unmapped },
  ]);
}

export function untallied(db: Connection): number {
  return db.prepare("SELECT (SELECT count(*) FROM datasets) - (SELECT count(*) FROM tallies)").pluck().get() as number;
}

export function addTallies(db: Connection, tallies: Iterable<readonly [string, Tally]>): void {
  const add = db.prepare("INSERT INTO tallies VALUES (?, $copied, $calculated, $constant, $unmapped)");
  for (const [name, tally] of tallies) add.run(name, tally);
}

/** Those of `datasets`, and of all that the inputs with these ids write. */
export function dropTallies(db: Connection, datasets: Iterable<string>, inputs: readonly number[]): void {
  if (db.prepare("SELECT 1 FROM tallies").get() === undefined) return;
  const drop = db.prepare("DELETE FROM tallies WHERE dataset = ?");
  for (const name of datasets) drop.run(name);
  db.prepare(
    `DELETE FROM tallies WHERE dataset IN (
      SELECT dataset FROM json_each(?) changed
      CROSS JOIN steps ON steps.input = changed.value CROSS JOIN json_each(details, '$.writes') written
      CROSS JOIN names ON names.key = written.value)`,
  ).run(JSON.stringify(inputs));
}
