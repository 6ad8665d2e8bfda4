import type { Connection } from "../connection.ts";
import { parseStored } from "../json.ts";

/** Replaces the JSON in one column of a table. `where` is SQL that chooses the rows. */
export function rewrite<Old>(
  db: Connection,
  table: string,
  column: string,
  upgraded: (old: Old) => unknown,
  where = "true",
): void {
  db.function("upgraded", (json) => JSON.stringify(upgraded(parseStored(json as string))));
  db.exec(`UPDATE ${table} SET ${column} = upgraded(${column}) WHERE ${where}`);
}
