// CREATE TABLE and CREATE VIEW.

import { wordSet } from "../../../model/collections.ts";
import { selectAll, selectTable, type TableName } from "../../ast.ts";
import type { Cursor } from "../../cursor.ts";
import { type CreateTable, newTable } from "../../statements.ts";
import { parseExpression } from "../expression/expressions.ts";
import { atCommonTable, endsStatement, startsNestedQuery } from "../keywords.ts";
import { parseLocation, parseLocationOption } from "../locations.ts";
import { parseName, parseTableName, toIdentifier } from "../names.ts";
import { parseQuery } from "../query/query.ts";
import { parseTableReference } from "../query/tables.ts";
import { phrases, skipIfExists, skipItem, skipOption, skipParentheses, skipPhrase } from "../skip.ts";
import { atConstraint, endsWithoutSemicolon, parseColumnDefinition, parseColumnOptions } from "./columns.ts";

/** Words that a table's options never hold, so that finding one means a damaged query. */
const QUERY_WORDS = wordSet("FROM JOIN WHERE UNION");
const HARMLESS =
  phrases(`STORED AS, DEFINED AS, EXECUTE AS, VALUES FROM, WITH SERDEPROPERTIES, WITH CHECK, WITH SCHEMABINDING,
  AS FILETABLE, AS NODE, AS EDGE, STORE AS, AS DIRECTORIES, JOIN POLICY, JOIN KEYS, UNION =, FROZEN WHERE, IMMUTABLE WHERE, AS SECUREFILE, DELETE WHERE`);
const AFTER_QUERY = wordSet("WITH DISTRIBUTED NO COMMENT OPTION ON LIMIT PRIMARY UNIQUE");
const FILE_ENGINES =
  /^(?:S3|URL|FILE|HDFS|KAFKA|MYSQL|POSTGRESQL|MONGODB|JDBC|ODBC|RABBITMQ|AZURE|ICEBERG|DELTALAKE|SQLITE)/;
const FILE_FORMAT = /\b(?:using|stored\s+as)\s+(?:parquet|orc|avro|csv|json|text|textfile|hive)\b/i;
const TEMPORARY_WORDS = wordSet("TEMP TEMPORARY VOLATILE");
/** Kinds of table that may be declared by name alone. */
const SELF_FILLING = wordSet("EVENT STREAMING");
const REFRESHED = wordSet("MATERIALIZED DYNAMIC STREAMING LIVE INCREMENTAL INTERACTIVE");
const COPIED_PROPERTIES = wordSet("GRANTS TAGS");
const DANGLING_WORDS = wordSet("BY WITH USING ON = , OPTIONS TBLPROPERTIES PARTITION PARTITIONED CLUSTER ORDER");
const BEFORE_EXPRESSIONS = wordSet("BY KEY TTL");

/** The cursor is after TABLE or VIEW. */
export function parseCreateTable(p: Cursor, object: CreateTable["object"], modifiers: readonly string[]): CreateTable {
  const ifNotExists = skipIfExists(p);
  const table = newTable(object, parseTableName(p));
  const afterName = p.token;
  table.ifNotExists = ifNotExists;
  if (modifiers.some((word) => REFRESHED.has(word))) table.selfFilling = true;
  table.temporary =
    modifiers.some((word) => TEMPORARY_WORDS.has(word)) &&
    !(p.dialect.permanentGlobalTemporaries && modifiers.includes("GLOBAL"));
  while (!table.query && !endsDefinition(p, table)) parseTableClause(p, table);
  if (table.query && AFTER_QUERY.has(p.key) && !endsWithoutSemicolon(p)) {
    while (!p.atEnd() && !endsWithoutSemicolon(p)) skipTableOption(p);
  }
  const filled = table.query || table.location !== null || table.like.length > 0;
  if (p.atEnd() && DANGLING_WORDS.has(p.previous.key)) p.fail("the rest of the option");
  const needsNothing = modifiers.some((word) => SELF_FILLING.has(word));
  const needsQuery = object === "view" && !table.temporary && !filled;
  if (needsQuery || (p.token === afterName && !needsNothing)) p.fail("AS");
  const external = modifiers.includes("EXTERNAL") || modifiers.includes("FOREIGN");
  if (external && !filled) table.location = "an external source";
  // A managed table's LOCATION only says where the warehouse keeps it.
  if (table.query) table.location = null;
  return table;
}

function endsDefinition(p: Cursor, table: CreateTable): boolean {
  if (p.atEnd()) return true;
  if (p.key !== "SELECT" && !atCommonTable(p)) return endsWithoutSemicolon(p);
  // In T-SQL a query after the column list is the next statement.
  return p.dialect.optionalSemicolons && table.object === "table";
}

function parseTableClause(p: Cursor, table: CreateTable): void {
  if (skipPhrase(p, HARMLESS)) return;
  if (p.accept("AS", "REPLICA", "OF") || p.accept("REPLICA", "OF")) {
    table.query = selectTable(parseTableName(p));
    table.selfFilling = true;
  } else if (p.accept("AS")) parseDefinition(p, table);
  else if (p.key === "SELECT" || (p.key === "(" && startsNestedQuery(p)) || atCommonTable(p))
    table.query = parseQuery(p);
  else if (p.key === "(" && table.columns.length === 0 && startsColumns(p, table)) parseElements(p, table);
  else if (p.accept("LIKE")) table.like.push(parseTableName(p));
  else if (p.accept("CLONE") || p.acceptIf(p.key === "COPY" && !COPIED_PROPERTIES.has(p.peek().key))) {
    p.accept("AS");
    table.query = selectTable(parseTableName(p));
    while (!p.atEnd() && !endsWithoutSemicolon(p)) skipTableOption(p);
  } else if (p.accept("INHERITS")) table.parents.push(...p.parenthesized(parseTableName));
  else if (p.accept("PARTITION", "OF")) {
    table.parents.push(parseTableName(p));
    table.isPartition = true;
  } else if (p.accept("PARTITIONED", "BY") || p.accept("WITH", "PARTITION", "COLUMNS")) parsePartitionColumns(p, table);
  else if (table.object === "view" && p.accept("TO")) table.destination = parseTableName(p);
  else if (p.accept("ON", "COMMIT", "DROP")) table.temporary = table.dropsOnCommit = true;
  else if (p.accept("LOCATION")) {
    p.accept("=");
    table.location = p.key === "(" ? (p.parenthesized(parseLocation)[0] ?? null) : parseLocation(p);
  } else if (p.accept("ENGINE")) parseEngine(p, table);
  else if (p.accept("SOURCE", "(")) parseDictionarySource(p, table);
  else if (p.key === "(") parseOptionList(p, table);
  else skipTableOption(p);
}

function parseOptionList(p: Cursor, table: CreateTable): void {
  const history = parseHistoryTable(p);
  if (history) table.history = history;
  else table.location = parseLocationOption(p) ?? table.location;
}

/** SQL Server's `(SYSTEM_VERSIONING = ON (HISTORY_TABLE = t))`. At any other options, null and nothing is taken. */
export function parseHistoryTable(p: Cursor): TableName | null {
  let [last, found] = [p.token, false];
  for (let depth = 1; depth > 0 && !endsStatement(last); ) {
    last = p.after(last);
    depth += Number(last.key === "(") - Number(last.key === ")");
    found ||= last.key === "HISTORY_TABLE";
  }
  if (!found) return null;
  while (!p.accept("HISTORY_TABLE")) p.advance();
  p.expect("=");
  const name = parseTableName(p);
  while (p.token.start < last.start) p.advance();
  p.expect(")");
  return name;
}

function skipTableOption(p: Cursor): void {
  if (QUERY_WORDS.has(p.key)) p.fail("a table option");
  skipOption(p);
}

/** The list comes straight after the name, but for a few clauses. */
function startsColumns(p: Cursor, table: CreateTable): boolean {
  const { end, key, kind } = p.previous;
  return (
    end === table.name.end ||
    end === table.destination?.end ||
    key === "GRANTS" ||
    kind === "string" ||
    (p.dialect.lateColumnLists && !BEFORE_EXPRESSIONS.has(key) && !key.endsWith("TREE"))
  );
}

export function parseElements(p: Cursor, table: CreateTable): void {
  p.parenthesized(() => {
    const { start } = p.token;
    if (p.accept("LIKE")) table.like.push(parseTableName(p));
    else if (!atConstraint(p)) return table.columns.push(parseColumnDefinition(p));
    // A projection repeats the table's own columns.
    if (p.accept("PROJECTION")) {
      parseName(p);
      parseExpression(p);
    }
    parseColumnOptions(p);
    return p.noteColumn(start);
  });
}

function parseDefinition(p: Cursor, table: CreateTable): void {
  if (!p.dialect.bareTables || startsNestedQuery(p)) table.query = parseQuery(p);
  else if (p.peek().key !== "(") table.like.push(parseTableName(p));
  else table.query = selectAll([parseTableReference(p)], table.name);
}

/** Hive's PARTITIONED BY (day string) adds columns; Spark's PARTITIONED BY (day) names some. */
function parsePartitionColumns(p: Cursor, table: CreateTable): void {
  if (p.key !== "(") return;
  const isFileFormat = p.dialect.partitionsAreColumns && FILE_FORMAT.test(p.source.text.slice(table.name.end, p.end));
  p.parenthesized(() => {
    if (p.peek().kind === "word" && table.columns.length > 0) table.columns.push(parseColumnDefinition(p));
    else {
      // Spark moves it to the end of a table of plain files. Delta and Iceberg leave it in place.
      const name = p.peek().key !== "(" && isFileFormat ? toIdentifier(p, p.token).key : undefined;
      const at = table.columns.findIndex((column) => column.name.key === name);
      if (at >= 0) table.columns.push(...table.columns.splice(at, 1));
      parseColumnOptions(p);
    }
  });
}

/** ClickHouse's engines that show rows kept elsewhere. */
function parseEngine(p: Cursor, table: CreateTable): void {
  p.accept("=");
  const engine = p.advance();
  if (p.key !== "(") return;
  if (FILE_ENGINES.test(engine.key)) {
    const first = p.peek();
    table.location = first.kind === "string" ? p.textOf(first).slice(1, -1) : p.textOf(engine);
  } else if (engine.key === "DISTRIBUTED") {
    table.selfFilling = true;
    const [, database, local] = p.parenthesized(parseNameArgument);
    if (local) table.query = selectTable({ ...local, parts: [...(database?.parts ?? []), ...local.parts] });
    while (!p.atEnd() && !endsWithoutSemicolon(p)) skipTableOption(p);
    return;
  }
  skipParentheses(p);
}

function parseNameArgument(p: Cursor): TableName | null {
  const name = p.peek().key === "," || p.peek().key === ")" ? parseTableName(p) : null;
  parseColumnOptions(p);
  return name;
}

function parseDictionarySource(p: Cursor, table: CreateTable): void {
  table.location = `${p.textOf(p.token)} dictionary source`;
  while (!p.accept(")")) skipItem(p);
}
