// node-sql-parser, asked only for a statement's tables. It is loaded on first use, one dialect at a time.

import { createRequire } from "node:module";
import { createContext, runInContext } from "node:vm";
import type { Parser } from "node-sql-parser";
import { getOrAdd, wordSet } from "../model/collections.ts";
import type { Dialect } from "./dialects.ts";
import { RESERVED } from "./grammar/keywords.ts";
import { Lexer } from "./lexer.ts";
import { unquote } from "./literals.ts";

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
const BEFORE_TABLES = wordSet(
  "ONLY LATERAL TABLE UNNEST VALUES TOP IGNORE LOW_PRIORITY QUICK OVERWRITE STREAM IF EXISTS SET",
);
/** It lists CTEs among the tables. */
const CTE_NAME =
  /(?:\bwith(?:\s+recursive)?|,)\s*["`[]?(\w+)["`\]]?\s*(?:\([\w\s,"`]*\)\s*)?as\s*(?:(?:not\s+)?materialized\s*)?\(/gi;

const parsers = new Map<string, Parser>();
let sandbox: { run?: () => string[] } | undefined;

/** Where it misreads a statement, it may take a keyword or a symbol for a table: `FROM`, `#`. */
function isWrittenAsName(word: string, sql: string, dialect: Dialect): boolean {
  if (!/[\p{L}\p{N}_]/u.test(word)) return false;
  if (!RESERVED.has(word.toUpperCase()) && !BEFORE_TABLES.has(word.toUpperCase())) return true;
  const lexer = new Lexer(sql, dialect);
  for (let token = lexer.scan(0); token.kind !== "end"; token = lexer.scan(token.end))
    if (token.kind === "quoted" && unquote(sql.slice(token.start, token.end)) === word) return true;
  return false;
}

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
    const [first = ""] = parts;
    if (parts.length <= 1 && (ctes.has(first.toLowerCase()) || !isWrittenAsName(first, sql, dialect))) continue;
    if (verb === "select") lists.reads.push(parts);
    else if (WRITING_VERBS.has(verb)) lists.writes.push(parts);
  }
  return lists;
}
