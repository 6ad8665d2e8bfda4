// node-sql-parser, asked only for a statement's tables. It is loaded on first use, one dialect at a time.

import { createRequire } from "node:module";
import { createContext, runInContext } from "node:vm";
import type { Parser } from "node-sql-parser";
import { getOrAdd } from "../model/collections.ts";
import type { Dialect } from "./dialects.ts";

/** Its grammars backtrack, so some statements would never finish. */
const TIME_LIMIT_MS = 500;
const MAX_LENGTH = 100_000;

/** Its nearest grammar for each dialect. */
const BUILDS: Readonly<Record<string, string>> = {
  bigquery: "bigquery",
  hive: "hive",
  mysql: "mysql",
  redshift: "redshift",
  snowflake: "snowflake",
  spark: "hive",
  sqlite: "sqlite",
  trino: "trino",
  tsql: "transactsql",
};

const WRITING_VERBS = new Set(["insert", "replace", "update", "delete", "create"]);
/** It lists CTEs among the tables. */
const CTE_NAME =
  /(?:\bwith(?:\s+recursive)?|,)\s*["`[]?(\w+)["`\]]?\s*(?:\([\w\s,"`]*\)\s*)?as\s*(?:(?:not\s+)?materialized\s*)?\(/gi;

const parsers = new Map<string, Parser>();
let sandbox: { run?: () => string[] } | undefined;

/** Null where it cannot read the statement in time, or at all. */
export function readTables(sql: string, dialect: Dialect): { reads: string[][]; writes: string[][] } | null {
  if (sql.length > MAX_LENGTH) return null;
  const database = BUILDS[dialect.name] ?? "postgresql";
  const parser = getOrAdd(
    parsers,
    database,
    () => new (createRequire(import.meta.url)(`node-sql-parser/build/${database}.js`).Parser)(),
  );
  sandbox ??= createContext({}) as NonNullable<typeof sandbox>;
  sandbox.run = () => parser.tableList(sql, { database });
  let entries: string[];
  try {
    entries = runInContext("run()", sandbox, { timeout: TIME_LIMIT_MS });
  } catch {
    return null;
  }
  const ctes = new Set([...sql.matchAll(CTE_NAME)].map((match) => match[1]?.toLowerCase()));
  const lists = { reads: [] as string[][], writes: [] as string[][] };
  for (const entry of entries) {
    // Each is `verb::schema::table`.
    const [verb = "", ...parts] = entry.split("::").filter((part) => part !== "null" && part !== "undefined");
    if (parts.length === 0 || (parts.length === 1 && ctes.has(parts[0]?.toLowerCase()))) continue;
    if (verb === "select") lists.reads.push(parts);
    else if (WRITING_VERBS.has(verb)) lists.writes.push(parts);
  }
  return lists;
}
