// DuckDB's own files, and CSV, Parquet and JSON files through it.

import { tmpdir } from "node:os";
import { join } from "node:path";
import { DuckDBInstance } from "@duckdb/node-api";
import { csvRelation } from "./csv.ts";
import { allRows, asCells, type Engine, literal, relationsFrom } from "./engine.ts";

export type DuckFormat = "duckdb" | "parquet" | "json" | "csv";

/** What these formats need is built in. Nothing is ever downloaded, even for a view that asks for it. */
const SETTINGS = {
  autoinstall_known_extensions: "false",
  autoload_known_extensions: "false",
  allow_community_extensions: "false",
  temp_directory: join(tmpdir(), `lineage-duckdb-${process.pid}`),
};

const TABLES = `SELECT table_schema, table_name FROM information_schema.tables
  WHERE table_catalog = current_database() ORDER BY 1, 2`;

export async function openDuckDb(path: string, format: DuckFormat): Promise<Engine> {
  // DuckDB takes a path for a pattern, and a folder such as `year=2026` for a column.
  const source = `${literal(path.replace(/[[*?]/g, "[$&]"))}, hive_partitioning = false`;
  const sql =
    format === "csv"
      ? await csvRelation(path, source)
      : format === "json"
        ? `read_json(${source}, sample_size = -1)`
        : `read_parquet(${source})`;
  const instance = await (format === "duckdb"
    ? DuckDBInstance.create(path, { ...SETTINGS, access_mode: "READ_ONLY" })
    : DuckDBInstance.create(":memory:", SETTINGS));
  const connection = await instance.connect();
  await connection.run("SET TimeZone = 'UTC'");
  const engine: Engine = {
    relations: async () =>
      format === "duckdb" ? relationsFrom(await allRows(engine, TABLES), "main") : [{ name: "", sql }],
    columnsOf: async (relation) => (await connection.run(`SELECT * FROM ${relation.sql} LIMIT 0`)).columnNames(),
    // A streamed result can end early on an error without saying so. This one is held in DuckDB until it is whole.
    async *query(query) {
      for await (const rows of (await connection.run(query)).yieldRows()) yield rows.map(asCells);
    },
    cell: (column) => `CAST(${column} AS TEXT)`,
    matches: (text, pattern) => `regexp_matches(${text}, ${literal(pattern)})`,
    async close() {
      connection.closeSync();
      instance.closeSync();
    },
  };
  return engine;
}
