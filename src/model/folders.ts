// What a file's folder says about it. Paths are from the project root, which is ".".

import { remembering, wordSet } from "./collections.ts";

export function folderOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf("/"))) || ".";
}

/** A folder and those around it, innermost first. */
export function enclosing(folder: string): string[] {
  return folder === "." ? [folder] : [folder, ...enclosing(folderOf(folder))];
}

export function wordsIn(path: string): string[] {
  return path.toLowerCase().match(/[a-z]+|\d+/g) ?? [];
}

const VERSION_NUMBER = /^(?:v|r|release[-_]?)?\d[\d._-]*$/i;
const MIGRATION_FOLDER = /migrat|change|release|version|patch|upgrade/i;
/** Sqitch's folders, and their like. */
const DIRECTIONS = wordSet("deploy revert verify up down rollback undo");

/** `releases/1.2`, `migrations/003_orders` and `revert` hold steps in the life of one database. `01_shop` may be a product. */
export function isStepFolder(folder: string): boolean {
  const [name = "", parent = ""] = folder.split("/").reverse();
  return VERSION_NUMBER.test(name) || DIRECTIONS.has(name) || (/^v?\d/i.test(name) && MIGRATION_FOLDER.test(parent));
}

/** Of the items that lie at some folders, those that share the innermost folder with a path. */
export function nearestTo<Item>(path: string, items: readonly Item[], pathOf: (item: Item) => string): readonly Item[] {
  const around = items.length > 1 ? enclosing(folderOf(path)).slice(0, -1) : [];
  for (const folder of around.slice(around.findLastIndex(isStepFolder) + 1)) {
    const inside = items.filter((item) => pathOf(item).startsWith(`${folder}/`));
    if (inside.length > 0) return inside;
  }
  return items;
}

/** The dialect that reads each engine's SQL best, by the words that people name a folder or a file with. */
const DIALECT_WORDS: Readonly<Record<string, string>> = {
  postgres: "postgres postgresql pg pgsql psql greenplum timescaledb cockroachdb",
  redshift: "redshift",
  snowflake: "snowflake",
  bigquery: "bigquery bq gbq",
  tsql: "tsql mssql sqlserver synapse",
  mysql: "mysql mariadb",
  sqlite: "sqlite",
  duckdb: "duckdb duck",
  spark: "spark sparksql databricks",
  hive: "hive impala",
  trino: "trino presto athena awsathena",
  oracle: "oracle plsql",
  clickhouse: "clickhouse",
  ansi: "hana monetdb drill teradata vertica netezza exasol firebird",
};
const DIALECT_OF = new Map(
  Object.entries(DIALECT_WORDS).flatMap(([dialect, words]) => words.split(" ").map((word) => [word, dialect])),
);
const VENDORS = wordSet("aws amazon apache azure google gcp sap");

/** `postgres` for `concepts_postgres/score/sofa.sql`. The innermost word wins. */
export function dialectInPath(path: string): string | undefined {
  return DIALECT_OF.get(wordsIn(path).findLast((word) => DIALECT_OF.has(word)) ?? "");
}

const engineAndRest = remembering((folder) => {
  const isEngine = (word: string): boolean => DIALECT_OF.has(word) || VENDORS.has(word);
  const words = wordsIn(folder.replace(/sql[-_ ]server/gi, "sqlserver")).filter((word) => word !== "sql");
  return { engine: words.filter(isEngine).join(), rest: words.filter((word) => !isEngine(word)).join() };
});

/** `concepts`, `concepts_postgres` and `duckdb/concepts` hold one product, written for several engines. */
export function differOnlyByEngine(one: string, other: string): boolean {
  const [first, second] = [engineAndRest(one), engineAndRest(other)];
  return first.engine !== second.engine && first.rest === second.rest;
}
