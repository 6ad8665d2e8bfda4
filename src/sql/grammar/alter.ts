// ALTER TABLE, and the other statements that rename tables or move rows between them wholesale.

import { wordSet } from "../../model/collections.ts";
import { fromItem, NONE, selectFile, selectTable, type TableName } from "../ast.ts";
import type { Cursor } from "../cursor.ts";
import { type ColumnChange, type ColumnDefinition, insertInto, newTable, type StatementNode } from "../statements.ts";
import { parseAssignments, parseRowChoice } from "./change.ts";
import { atConstraint, endsWithoutSemicolon, parseColumnDefinition, parseColumnOptions } from "./columns.ts";
import { parseCreatedObject, parseModifiers } from "./create.ts";
import { parseCreateTable } from "./create-table.ts";
import { skipStatement } from "./inert.ts";
import { startsNestedQuery } from "./keywords.ts";
import { isName, parseColumnName, parseName, parseOneOrMore, parsePath, parseTableName } from "./names.ts";
import { parseQuery } from "./query.ts";
import { skipCluster, skipIfExists, skipItem } from "./skip.ts";

const ROUTINES = wordSet("PROCEDURE PROC FUNCTION TRIGGER");
/** What ADD and DROP can be followed by, other than a column. */
const NOT_COLUMNS =
  wordSet(`CONSTRAINT PARTITION PARTITIONS SUBPARTITION INDEX KEY PRIMARY FOREIGN UNIQUE CHECK PERIOD DEFAULT
  SEARCH ROW ALL CLUSTERING PROJECTION STATISTICS STATISTIC FEATURE SYSTEM DETACHED PART SUPPLEMENTAL UNUSED AGGREGATION DATA
  FULLTEXT SPATIAL OVERFLOW`);

export function parseAlter(p: Cursor): StatementNode {
  p.advance();
  const modifiers = parseModifiers(p);
  // T-SQL's ALTER PROCEDURE gives the whole body again.
  if (ROUTINES.has(p.key) && p.dialect.optionalSemicolons) return parseCreatedObject(p, modifiers);
  if (p.key === "TASK" || p.key === "EVENT") return parseAlterJob(p);
  const isView = p.accept("VIEW");
  if (!isView && !p.accept("TABLE")) return p.atEnd() ? p.fail("a kind of object") : skipAlteration(p);
  skipIfExists(p);
  p.accept("ONLY");
  const name = parseTableName(p);
  p.accept("*");
  skipCluster(p);
  if (p.atEnd()) p.fail("a change");
  if (isView && p.dialect.optionalSemicolons) {
    p.seek(name.start);
    return parseCreateTable(p, "view", modifiers);
  }
  const changes: ColumnChange[] = [];
  let verb = "";
  do {
    if (p.key === "PARTITION" && p.peek().key === "(" && p.advance()) skipItem(p);
    const moved = parseMove(p, name);
    if (moved) return moved;
    verb = parseColumnChange(p, verb, changes);
  } while (p.accept(","));
  return { kind: "alterTable", name, changes };
}

/** In T-SQL, `ALTER DATABASE d SET …` and `ALTER ROLE r DROP …` go on past words that start statements. */
function skipAlteration(p: Cursor): StatementNode {
  while (
    !p.atEnd() &&
    (!p.startsLine() ||
      (p.previous.end < p.token.start &&
        /^(?:SET|ADD|DROP|ALTER)$/.test(p.key) &&
        !/^(?:TABLE|VIEW|DATABASE|ROLE|INDEX)$/.test(p.peek().key) &&
        p.peek().kind !== "variable"))
  ) {
    if (p.key === "SELECT") p.advance();
    else skipItem(p);
  }
  return skipStatement(p);
}

function parseAlterJob(p: Cursor): StatementNode {
  const { start } = p.token;
  for (; !p.atEnd(); p.advance()) {
    if (p.key !== "DO" && !p.at("MODIFY", "AS")) continue;
    p.seek(start);
    return parseCreatedObject(p, NONE);
  }
  return skipStatement(p);
}

/** The changes that rename the table or move rows. Null for any other. */
function parseMove(p: Cursor, name: TableName): StatementNode | null {
  const node = parseMoveClause(p, name);
  if (node) skipStatement(p);
  return node;
}

function parseMoveClause(p: Cursor, name: TableName): StatementNode | null {
  const renamesTable =
    p.key === "RENAME" && (p.peek(2).kind === "end" || /^[;.,]$/.test(p.peek(2).key)) && p.peek(4).key !== "TO";
  if ((p.at("RENAME", "TO") && p.peek(2).key !== "PARTITION") || p.at("RENAME", "AS") || renamesTable) {
    p.advance();
    if (!p.accept("TO")) p.accept("AS");
    return { kind: "rename", pairs: [[name, inSameSchema(p, parseTableName(p), name)]] };
  }
  if (p.accept("SET", "SCHEMA"))
    return { kind: "rename", pairs: [[name, { ...name, parts: [parseName(p), ...name.parts.slice(-1)] }]] };
  if (p.accept("SWAP", "WITH")) return { kind: "swap", pairs: [[name, parseTableName(p)]] };
  if (p.accept("MODIFY", "QUERY") || (p.key === "AS" && startsNestedQuery(p, p.peek()) && p.advance()))
    return newTable("view", name, parseQuery(p));
  if (p.accept("APPEND", "FROM")) return insertInto(name, selectTable(parseTableName(p)));
  if (p.accept("INHERIT")) return insertInto(parseTableName(p), selectTable(name));
  if (p.accept("SET", "LOCATION")) return insertInto(name, selectFile(p.string(), name));
  if (p.at("UPDATE") || p.at("DELETE", "WHERE")) return parseMutation(p, name);
  if (
    /^(?:EXCHANGE|SWITCH|ATTACH|REPLACE|MOVE)$/.test(p.key) &&
    (p.key === "SWITCH" || p.peek().key.endsWith("PARTITION"))
  ) {
    return parsePartitionMove(p, name);
  }
  return null;
}

/** A new name with no schema keeps the old one's, except in the dialects that take it from the session. */
function inSameSchema(p: Cursor, to: TableName, from: TableName): TableName {
  const fromSession = p.dialect.stages || (p.dialect.doubleQuotedStrings && p.dialect.intoVariables);
  return to.parts.length === 1 && !fromSession ? { ...to, parts: [...from.parts.slice(0, -1), ...to.parts] } : to;
}

/** ClickHouse's ALTER TABLE t UPDATE … and DELETE WHERE … */
function parseMutation(p: Cursor, name: TableName): StatementNode {
  const targets = [fromItem({ kind: "table", name })];
  if (p.advance().key === "DELETE")
    return { kind: "query", query: { kind: "delete", targets, from: NONE, ...parseRowChoice(p, NONE) } };
  const assignments = parseAssignments(p);
  return { kind: "query", query: { kind: "update", targets, assignments, from: NONE, ...parseRowChoice(p, NONE) } };
}

function parsePartitionMove(p: Cursor, name: TableName): StatementNode {
  const verb = p.advance().key;
  // Postgres's ATTACH PARTITION t makes t's rows the parent's.
  if (verb === "ATTACH" && !p.dialect.bareTables && p.advance())
    return insertInto(name, selectTable(parseTableName(p)));
  while (!p.atEnd()) {
    if (p.accept("WITH", "TABLE") || p.accept("FROM")) return insertInto(name, selectTable(parseTableName(p)));
    if (p.accept("TO", "TABLE") || (verb === "SWITCH" && p.accept("TO")))
      return insertInto(parseTableName(p), selectTable(name));
    skipItem(p);
  }
  return { kind: "alterTable", name, changes: NONE };
}

/** Gives the verb, which carries over a comma in `ADD a int, b int` and `DROP COLUMN a, b`. */
function parseColumnChange(p: Cursor, lastVerb: string, changes: ColumnChange[]): string {
  if (p.accept("WITH", "CHECK") || p.accept("WITH", "NOCHECK")) return parseColumnChange(p, "", changes);
  const continues =
    lastVerb !== "" &&
    !/^(?:ADD|DROP|ALTER|MODIFY|CHANGE|RENAME|SET|OWNER|ALGORITHM|LOCK|ENGINE|ENABLE|DISABLE|VALIDATE|COMMENT)$/.test(
      p.key,
    ) &&
    p.peek().key !== "=";
  if (!continues && p.token.kind !== "word") p.fail("a change");
  const verb = continues ? lastVerb : p.advance().key;
  const explicit = p.accept("COLUMN") || p.accept("COLUMNS");
  skipIfExists(p);
  const isColumn = explicit || (!(NOT_COLUMNS.has(p.key) || atConstraint(p)) && (isName(p.token) || p.key === "("));
  let carried = "";
  if (isColumn && verb === "ADD") {
    for (const column of parseOneOrMore(p, parseAddedColumn).flat()) changes.push({ kind: "add", column });
    carried = verb;
  } else if (isColumn && verb === "DROP" && (explicit || continues || !p.dialect.optionalSemicolons)) {
    for (const [name, field] of parseOneOrMore(p, parsePath)) if (name && !field) changes.push({ kind: "drop", name });
    carried = verb;
  } else if (
    isColumn &&
    (verb === "RENAME" ||
      (verb === "CHANGE" && p.peek(2).kind === "word" && !/^(?:COMMENT|TYPE|SET|DROP)$/.test(p.peek().key)))
  ) {
    const name = parseColumnName(p);
    if (verb === "RENAME") p.expect("TO");
    changes.push({ kind: "rename", name, to: parseColumnName(p) });
  }
  while (p.key !== "," && !p.atEnd() && !(endsWithoutSemicolon(p) && (p.startsLine() || !/^(?:SET|DROP)$/.test(p.key))))
    skipItem(p);
  return carried;
}

function parseAddedColumn(p: Cursor): ColumnDefinition[] {
  // A constraint, or a new field inside a struct column.
  if (!atConstraint(p) && p.peek().key !== ".") return [parseColumnDefinition(p)];
  parseColumnOptions(p);
  return [];
}

/** RENAME TABLE a TO b, c TO d, and ClickHouse's EXCHANGE TABLES a AND b. */
export function parseRename(p: Cursor): StatementNode {
  const swaps = p.advance().key === "EXCHANGE";
  if (/^(?:USER|DATABASE|SCHEMA)$/.test(p.key)) return skipStatement(p);
  if (/^(?:TABLES?|DICTIONARY|DICTIONARIES|VIEW|OBJECT)$/.test(p.key)) p.advance();
  p.accept("::");
  const pairs = p.list((): [TableName, TableName] => {
    const from = parseTableName(p);
    p.expect(swaps ? "AND" : "TO");
    return [from, parseTableName(p)];
  });
  skipCluster(p);
  return { kind: swaps ? "swap" : "rename", pairs };
}
