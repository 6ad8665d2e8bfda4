// Numbered scripts in one folder run in the order of their numbers, as Flyway, goose, dbmate, Prisma and Diesel run them.

import { compareText, remembering } from "./collections.ts";

/** The folder, then `V2__x.sql`, `002_x.sql` or `20260101_x/up.sql`. */
const NUMBERED = /^(|.*\/)V?\d[^/]*(?:\/(?:up|down|migration)\.sql)?$/i;
const ROLLBACK_FILE = /(?:^|\/)(?:U\d[\d._]*__[^/]*|V?\d[^/]*[./_](?:down|rollback)\.sql)$/;
const ROLLBACK_MARK =
  /^[# \t]*--+[ \t]*(?:\+goose down|\+migrate down|migrate:down|\/\/ ?@undo|!downs|create above \/ drop below)\b/im;

/** What only a migration tool's scripts look like. Other numbered scripts may be a nightly job's. */
const MIGRATION =
  /(?:^|\/)(?:(?:migrations?|migrate|evolutions)\/|V\d[\d._]*__[^/]*$|\d{14}_[^/]*$)|[./](?:up|migration)\.sql$/i;

/** Sorts as text in the order of a path's numbers: `V2__b` before `V2_1__a`, and that before `V10__a`. */
export const runningKey = remembering((path) => {
  const padded = path.toLowerCase().replace(/\d+/g, (digits) => digits.padStart(20, "0"));
  return `${padded.replaceAll("_", " ")}\0${path}`;
});

export function inRunningOrder(a: string, b: string): number {
  return compareText(runningKey(a), runningKey(b));
}

/** The folder of the series that a script is in, if it is in one. */
export function seriesOf(path: string): string | undefined {
  return NUMBERED.exec(path)?.[1];
}

/** True for a numbered script that runs only once. */
export function isMigration(path: string): boolean {
  return MIGRATION.test(path);
}

export function runsBefore(earlier: string, later: string): boolean {
  const series = seriesOf(earlier);
  return series !== undefined && series === seriesOf(later) && inRunningOrder(earlier, later) < 0;
}

/** A migration's rollback says what the warehouse would be if it were undone, so it is no part of the graph. */
export function withoutRollback(path: string, text: string): string {
  if (ROLLBACK_FILE.test(path)) return "";
  return seriesOf(path) === undefined ? text : text.slice(0, ROLLBACK_MARK.exec(text)?.index);
}
