// DuckDB's own files, and CSV, Parquet and JSON files through it.

import { randomUUID } from "node:crypto";
import { mkdirSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DuckDBInstance } from "@duckdb/node-api";
import { csvRelation } from "./csv.ts";
import { allRows, asCells, type Cell, type DataRelation, type Engine, literal, relationsFrom } from "./engine.ts";

export type DuckFormat = "duckdb" | "parquet" | "json" | "csv";

/** What these formats need is built in. Nothing is ever downloaded, even for a view that asks for it. */
const SETTINGS = {
  autoinstall_known_extensions: "false",
  autoload_known_extensions: "false",
  allow_community_extensions: "false",
};

/** A CSV file up to this size is parsed once and kept in memory. A larger one is parsed for each question. */
const MOST_BYTES_KEPT = 256 << 20;

const TABLES = `SELECT table_schema, table_name, table_type FROM information_schema.tables
  WHERE table_catalog = current_database() ORDER BY 1, 2`;

/** DuckDB takes a path for a pattern, and a folder such as `year=2026` for a column. */
function source(path: string): string {
  return `${literal(path.replace(/[[*?]/g, "[$&]"))}, hive_partitioning = false`;
}

/** A database's views can read any file. With `allowed`, they can read only those files and folders. */
export async function openDuckDb(path: string, format: DuckFormat, allowed?: readonly string[]): Promise<Engine> {
  const folder = join(tmpdir(), `lineage-${randomUUID()}`);
  const settings = { ...SETTINGS, temp_directory: folder };
  const instance = await (format === "duckdb"
    ? DuckDBInstance.create(path, { ...settings, access_mode: "READ_ONLY" })
    : DuckDBInstance.create(":memory:", settings));
  const connection = await instance.connect();
  await connection.run("SET TimeZone = 'UTC'");
  if (format === "duckdb" && allowed) {
    const list = `[${allowed.map(literal)}]`;
    await connection.run(
      `SET allowed_directories = ${list}; SET allowed_paths = ${list}; SET enable_external_access = false`,
    );
  }
  const scratch = (): string => {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    return join(folder, "regular.csv");
  };
  const firstRow = async (sql: string): Promise<readonly Cell[]> => (await allRows(engine, sql))[0] ?? [];
  const load = async (rows: string): Promise<string> => {
    const isKept = statSync(path).size <= MOST_BYTES_KEPT;
    await connection.run(isKept ? `CREATE TABLE loaded AS FROM ${rows}` : `SELECT count(*) FROM ${rows}`);
    return isKept ? "loaded" : rows;
  };
  const find = async (): Promise<DataRelation[]> => {
    if (format === "duckdb") return relationsFrom(await allRows(engine, TABLES), "main");
    if (format === "csv") return [await csvRelation(path, { source, scratch, firstRow, load })];
    return [
      {
        name: "",
        sql: format === "json" ? `read_json(${source(path)}, sample_size = -1)` : `read_parquet(${source(path)})`,
      },
    ];
  };
  let relations: Promise<DataRelation[]> | undefined;
  const engine: Engine = {
    relations: () => (relations ??= find()),
    columnsOf: async (relation) => (await connection.run(`SELECT * FROM ${relation.sql} LIMIT 0`)).columnNames(),
    // The result is whole before its first row is given, so that an error never follows part of an answer.
    async *query(query) {
      for await (const rows of (await connection.run(query)).yieldRows()) yield rows.map(asCells);
    },
    cell: (column) => `CAST(${column} AS TEXT)`,
    matches: (text, pattern) => `regexp_matches(${text}, ${literal(pattern)})`,
    async close() {
      connection.closeSync();
      instance.closeSync();
      rmSync(folder, { recursive: true, force: true });
    },
  };
  return engine;
}
