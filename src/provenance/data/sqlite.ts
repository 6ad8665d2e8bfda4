import Database from "better-sqlite3";
import { getOrAdd } from "../../model/collections.ts";
import { allRows, asCells, BATCH_ROWS, type Cell, type Engine, identifier, literal } from "./engine.ts";
import { type CalendarUnit, periodStart } from "./periods.ts";

const TABLES =
  "SELECT name, type FROM sqlite_schema WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*' ORDER BY 1";

export function openSqlite(path: string): Engine {
  const db = new Database(path, { readonly: true, fileMustExist: true });
  const patterns = new Map<string, RegExp>();
  db.function("regexp", { deterministic: true }, (pattern: string, text: Cell) =>
    text === null ? null : Number(getOrAdd(patterns, pattern, () => new RegExp(pattern)).test(text)),
  );
  // A warehouse's tables may have been copied here, with its SQL left as it was.
  db.function("date_trunc", { deterministic: true }, (period: CalendarUnit | "hour", time: Cell) =>
    period === "hour" ? time && `${time.slice(0, 13)}:00:00` : (periodStart(time, period) ?? null),
  );
  const engine: Engine = {
    timeType: "TEXT",
    relations: async () =>
      // An index would give the rows in another order, and so other numbers.
      (await allRows(engine, TABLES)).map(([name, type]) => ({
        name: `${name}`,
        sql: `${identifier(`${name}`)} NOT INDEXED`,
        unordered: identifier(`${name}`),
        isView: type === "view",
      })),
    columnsOf: async ({ sql }) =>
      db
        .prepare(`SELECT * FROM ${sql}`)
        .columns()
        .map(({ name }) => name),
    async *query(sql) {
      let batch: Cell[][] = [];
      for (const row of db.prepare<[], unknown[]>(sql).raw().iterate()) {
        if (batch.push(asCells(row)) < BATCH_ROWS) continue;
        yield batch;
        batch = [];
      }
      yield batch;
    },
    cell: (column) => `CASE typeof(${column}) WHEN 'blob' THEN hex(${column}) ELSE CAST(${column} AS TEXT) END`,
    matches: (text, pattern) => `${text} REGEXP ${literal(pattern)}`,
    isNumber: (column) => `typeof(${column}) IN ('integer', 'real')`,
    close: async () => void db.close(),
  };
  return engine;
}
