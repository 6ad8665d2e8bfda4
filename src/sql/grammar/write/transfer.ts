// Loading from files and unloading to them. Each becomes an INSERT with a file at one end.

import { wordSet } from "../../../model/collections.ts";
import { safeShell } from "../../../text/secrets/command.ts";
import {
  fromItem,
  type Identifier,
  literal,
  NONE,
  newSelect,
  type Query,
  type Select,
  selectFile,
  selectTable,
  type TableName,
  unnamed,
} from "../../ast.ts";
import type { Cursor } from "../../cursor.ts";
import { insertInto, newInsert, type StatementNode, unloadTo } from "../../statements.ts";
import type { Token } from "../../tokens.ts";
import { parseColumnDefinition } from "../define/columns.ts";
import { skipStatement } from "../inert.ts";
import { startsNestedQuery } from "../keywords.ts";
import { parseLocation, parseLocationOption, parseStage } from "../locations.ts";
import { parseOptionalNames, parseTableName } from "../names.ts";
import { parseQuery, parseQueryInParentheses } from "../query/query.ts";
import { parseQuotedBody } from "../script.ts";
import { skipItem } from "../skip.ts";

const END_OF_DATA = /^\\\.[ \t]*\r?$/gm;
const NEXT_STATEMENT = /\s*(?:$|--|\\|(?:SELECT|INSERT|CREATE|COPY|ALTER|DROP|UPDATE|DELETE|WITH|COMMIT|SET)\s)/iy;
const BEFORE_OTHER_LISTS = wordSet("PARTITIONS? OPTIONS COLUMNS BY");

/** Options that match a file's fields to columns by name: Snowflake's and Databricks's own, and formats that name them. */
const NAMING_OPTIONS = wordSet("CASE_SENSITIVE CASE_INSENSITIVE FILEFORMAT JSON AVRO XML NEWLINE_DELIMITED_JSON");
const BEFORE_FORMATS = wordSet("= FORMAT");
/** BigQuery matches these by name too. Redshift and DuckDB go by position. */
const COLUMNAR_FORMATS = wordSet("PARQUET ORC");

/** The cursor is at the end of the statement, whose options lie after `from`. */
function load(
  p: Cursor,
  from: Token,
  target: TableName,
  location: string,
  columns: readonly Identifier[],
): StatementNode {
  let [readsNames, isBigQuery] = [false, false];
  for (let last = from, token = p.after(from); token.start < p.token.start; [last, token] = [token, p.after(token)]) {
    if (last.key === "." || (token.start >= target.start && token.start < target.end)) continue;
    const word =
      token.kind === "string" && BEFORE_FORMATS.has(last.key) ? p.textOf(token).slice(1, -1).toUpperCase() : token.key;
    isBigQuery ||= last.key === "FROM" && word === "FILES";
    readsNames ||= NAMING_OPTIONS.has(word) || (isBigQuery && COLUMNAR_FORMATS.has(word));
  }
  const insert = newInsert(fromItem({ kind: "table", name: target }), selectFile(location, target), columns);
  return { kind: "query", query: { ...insert, readsNames } };
}

export function parseCopy(p: Cursor): StatementNode {
  const verb = p.advance();
  // MonetDB's COPY 100 OFFSET 2 RECORDS INTO t
  if (p.token.kind === "number" || p.key === "OFFSET") while (p.key !== "INTO") skipItem(p);
  if (p.accept("INTO")) return parseCopyInto(p, verb);
  if (p.accept("FILES", "INTO")) return parseFileCopy(p);
  if (p.key === "(") return parseCopyOut(p, parseQueryInParentheses(p));
  p.accept("BINARY");
  const table = parseTableName(p);
  const columns = parseOptionalNames(p);
  if (!p.accept("FROM")) return parseCopyOut(p, selectColumns(table, columns));
  const location = parseEndpoint(p);
  if (p.accept("WHERE")) while (!p.atEnd()) skipItem(p);
  skipStatement(p);
  return location === "standard input" && skipInlineRows(p)
    ? insertInto(
        table,
        { kind: "values", rows: [columns.map(() => literal("other", table.start, table.end))] },
        columns,
      )
    : load(p, verb, table, location, columns);
}

function selectColumns(table: TableName, columns: readonly Identifier[]): Select {
  const all = selectTable(table);
  const items = columns.map((column) =>
    unnamed({ kind: "column", start: table.start, end: table.end, parts: [column] }),
  );
  return columns.length > 0 ? newSelect(items, all.from) : all;
}

function parseEndpoint(p: Cursor): string {
  if (p.accept("STDIN") || p.accept("PSTDIN")) return "standard input";
  if (p.accept("STDOUT") || p.accept("PSTDOUT")) return "standard output";
  return p.accept("PROGRAM") ? safeShell(parseLocation(p)) : parseLocation(p);
}

function parseCopyOut(p: Cursor, query: Query): StatementNode {
  p.expect("TO");
  const node = unloadTo(parseEndpoint(p), query);
  skipStatement(p);
  return node;
}

/** A dump's rows follow COPY … FROM stdin, up to a line with `\.` */
function skipInlineRows(p: Cursor): boolean {
  if (
    p.key !== ";" ||
    (p.lexer.matchEnd(NEXT_STATEMENT, p.token.end) >= 0 &&
      !p.source.text.startsWith("\\.", p.lexer.lineEnd(p.token.end) + 1))
  )
    return false;
  END_OF_DATA.lastIndex = p.token.end;
  if (!END_OF_DATA.test(p.source.text)) return false;
  p.seek(END_OF_DATA.lastIndex, ";");
  return true;
}

/** Snowflake's, Databricks's and Synapse's COPY INTO. */
function parseCopyInto(p: Cursor, verb: Token): StatementNode {
  const file = p.token.kind === "string" ? p.string() : parseStage(p);
  if (file !== null) {
    p.expect("FROM");
    const node = unloadTo(file, p.key === "(" ? parseQueryInParentheses(p) : selectTable(parseTableName(p)));
    skipStatement(p);
    return node;
  }
  const table = parseTableName(p);
  const columns = p.key === "(" ? p.parenthesized(parseColumnDefinition).map((column) => column.name) : NONE;
  const ownStage = `@%${table.parts.at(-1)?.name}`;
  const source = !p.accept("FROM") ? ownStage : p.key === "(" ? parseQueryInParentheses(p) : parseLocation(p);
  skipStatement(p);
  return typeof source === "string" ? load(p, verb, table, source, columns) : insertInto(table, source, columns);
}

function parseFileCopy(p: Cursor): StatementNode {
  const { token } = p;
  const to = parseLocation(p);
  p.expect("FROM");
  const node = unloadTo(to, p.key === "(" ? parseQueryInParentheses(p) : selectFile(parseLocation(p), token));
  skipStatement(p);
  return node;
}

/** Snowflake's PUT file @stage and GET @stage file. */
export function parseStageTransfer(p: Cursor): StatementNode {
  const verb = p.advance();
  const from = parseLocation(p);
  const node = unloadTo(parseLocation(p), selectFile(from, verb));
  skipStatement(p);
  return node;
}

/** Redshift's UNLOAD ('query') TO 's3://…', and Athena's with no quotes. */
export function parseUnload(p: Cursor): StatementNode {
  p.advance();
  if (p.peek().kind !== "string") return parseCopyOut(p, parseQueryInParentheses(p));
  p.expect("(");
  const body = parseQuotedBody(p);
  p.expect(")");
  p.expect("TO");
  const location = parseLocation(p);
  skipStatement(p);
  return { kind: "unload", location, body };
}

/** MySQL's, Hive's and BigQuery's LOAD DATA. */
export function parseLoad(p: Cursor): StatementNode {
  const verb = p.advance();
  if (!p.accept("DATA") && !p.accept("XML")) return skipStatement(p);
  let location: string | null = null;
  while (!p.accept("INTO") && !p.accept("OVERWRITE")) {
    if (p.token.kind === "string") location = p.string();
    else skipItem(p);
  }
  p.accept("INTO");
  if (!p.accept("TEMP", "TABLE")) p.accept("TABLE");
  const table = parseTableName(p);
  let columns: readonly Identifier[] = NONE;
  while (!p.atEnd()) {
    if (p.accept("FROM", "FILES")) location = parseLocationOption(p);
    else if (p.key === "(" && !BEFORE_OTHER_LISTS.has(p.previous.key) && columns.length === 0) {
      columns = p.parenthesized(parseColumnDefinition).flatMap(({ name }) => (name.name.startsWith("@") ? [] : [name]));
    } else if (p.key === "SET" && p.previous.key !== "CHARACTER") skipStatement(p);
    else skipItem(p);
  }
  return load(p, verb, table, location ?? p.fail("a file"), columns);
}

export function parseBulkInsert(p: Cursor): StatementNode {
  const verb = p.advance();
  p.expect("INSERT");
  const table = parseTableName(p);
  p.expect("FROM");
  const location = parseLocation(p);
  skipStatement(p);
  return load(p, verb, table, location, NONE);
}

/** BigQuery's EXPORT DATA, Hive's EXPORT TABLE and DuckDB's EXPORT DATABASE. */
export function parseExport(p: Cursor): StatementNode {
  p.advance();
  if (p.at("TABLE", "METADATA", "FROM")) return skipStatement(p);
  if (p.accept("TABLE")) {
    const table = parseTableName(p);
    while (p.key !== "TO") skipItem(p);
    return parseCopyOut(p, selectTable(table));
  }
  p.expect("DATA");
  while (p.key !== "(") skipItem(p);
  const location = parseLocationOption(p) ?? "an export";
  if (!startsNestedQuery(p)) p.expect("AS");
  return unloadTo(location, parseQuery(p));
}

/** Hive's IMPORT TABLE t FROM 'path', and HANA's IMPORT FROM CSV FILE 'path' INTO t. */
export function parseImport(p: Cursor): StatementNode {
  const verb = p.advance();
  p.accept("EXTERNAL");
  if (p.at("FOREIGN", "SCHEMA")) return skipStatement(p);
  if (p.accept("FROM")) {
    while (p.token.kind !== "string") skipItem(p);
    const file = p.string();
    p.expect("INTO");
    const target = parseTableName(p);
    skipStatement(p);
    return load(p, verb, target, file, NONE);
  }
  p.expect("TABLE");
  const table = parseTableName(p);
  while (!p.accept("FROM")) skipItem(p);
  const location = parseLocation(p);
  skipStatement(p);
  return load(p, verb, table, location, NONE);
}
