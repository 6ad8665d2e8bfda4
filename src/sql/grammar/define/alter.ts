// ALTER TABLE, and the other statements that rename tables or move rows between them wholesale.

import { wordSet } from "../../../model/collections.ts";
import { fromItem, type Identifier, NONE, selectFile, selectTable, type TableName } from "../../ast.ts";
import type { Cursor } from "../../cursor.ts";
import {
  type ColumnChange,
  type ColumnDefinition,
  insertInto,
  newInsert,
  newTable,
  type StatementNode,
} from "../../statements.ts";
import type { Token } from "../../tokens.ts";
import { parseExpression } from "../expression/expressions.ts";
import { skipPermission, skipStatement } from "../inert.ts";
import { endsStatement, isName, startsAnotherStatement, startsNestedQuery } from "../keywords.ts";
import { parseColumnName, parseName, parseOneOrMore, parsePath, parseTableName, toIdentifier } from "../names.ts";
import { parseQuery } from "../query/query.ts";
import { forgetSkipped, skipCluster, skipIfExists, skipItem, skipOption } from "../skip.ts";
import { parseAssignments, parseRowChoice } from "../write/update-delete.ts";
import {
  alteredDemands,
  atConstraint,
  endsWithoutSemicolon,
  parseColumnDefinition,
  parseColumnOptions,
} from "./columns.ts";
import { parseConstraintOption } from "./constraints.ts";
import { parseCreatedObject, parseModifiers } from "./create.ts";
import { parseCreateTable, parseHistoryTable } from "./create-table.ts";

const ROUTINES = wordSet("PROCEDURE PROC FUNCTION TRIGGER");
/** What ADD and DROP can be followed by, other than a column. */
const NOT_COLUMNS =
  wordSet(`CONSTRAINT PARTITION PARTITIONS SUBPARTITION INDEX KEY PRIMARY FOREIGN UNIQUE CHECK PERIOD DEFAULT
  SEARCH ROW ALL CLUSTERING PROJECTION STATISTICS STATISTIC FEATURE SYSTEM DETACHED PART SUPPLEMENTAL UNUSED AGGREGATION DATA
  FULLTEXT SPATIAL OVERFLOW`);
const ALTERATION_VERBS = wordSet("SET ADD DROP ALTER");
const ALTERED_OBJECTS = wordSet("TABLE VIEW DATABASE ROLE INDEX");
const PARTITION_MOVES = wordSet("EXCHANGE SWITCH ATTACH REPLACE MOVE");
const CHANGE_VERBS = wordSet(
  "ADD DROP ALTER MODIFY CHANGE RENAME SET OWNER ALGORITHM LOCK ENGINE ENABLE DISABLE VALIDATE COMMENT",
);

/** Changes that move no rows between tables, whatever they name. */
const IDLE_CHANGES = wordSet(
  "ADD DROP ALTER MODIFY CHANGE RENAME OWNER ENABLE DISABLE VALIDATE COMMENT CHECK NOCHECK CLUSTER REPLICA DETACH NO",
);

const SCHEMA_MOVES = wordSet("RENAME SWAP CLONE");
const COLUMN_ACTIONS = wordSet("SET DROP");
const INERT_RENAMES = wordSet("USER DATABASE SCHEMA");
const RENAMED_OBJECTS = wordSet("TABLE TABLES DICTIONARY DICTIONARIES VIEW OBJECT");
/** Once one of these has been seen, a SET or DROP starts the next statement. */
const ALTERATION_ENDS = wordSet("REBUILD REORGANIZE DISABLE ENABLE RESTART TRANSFER");
const NEEDS_OBJECT = wordSet("ADD DROP ALTER MODIFY CHANGE RENAME SET");

export function parseAlter(p: Cursor): StatementNode {
  p.advance();
  const modifiers = parseModifiers(p);
  if (ROUTINES.has(p.key) && p.dialect.alterRedefines) return parseCreatedObject(p, modifiers);
  if (p.key === "TASK" || p.key === "EVENT") return parseAlterJob(p);
  const isView = p.accept("VIEW");
  if (!isView && !p.accept("TABLE"))
    return p.atEnd() ? p.fail("a kind of object") : (parseSchemaMove(p) ?? skipAlteration(p));
  skipIfExists(p);
  p.accept("ONLY");
  const name = parseTableName(p);
  p.accept("*");
  skipCluster(p);
  if (p.atEnd()) p.fail("a change");
  if (isView && p.dialect.alterRedefines) {
    p.seek(name.start);
    return parseCreateTable(p, "view", modifiers);
  }
  const changes: ColumnChange[] = [];
  let verb = "";
  do {
    if (p.acceptBefore("PARTITION", "(")) skipItem(p);
    const moved = parseMove(p, name);
    if (moved) return moved;
    verb = parseColumnChange(p, verb, changes);
  } while (p.accept(","));
  return { kind: "alterTable", name, changes };
}

/** In T-SQL, `ALTER DATABASE d SET …` and `ALTER ROLE r DROP …` go on past words that start statements. */
function skipAlteration(p: Cursor): StatementNode {
  if (p.key === "PRIVILEGES") return skipPermission(p);
  let changed = false;
  while (!p.atEnd() && !(startsAnotherStatement(p) && (changed || !atAlterationVerb(p)))) {
    if (p.key === "(" && startsNestedQuery(p)) break;
    changed ||= ALTERATION_VERBS.has(p.key) || ALTERATION_ENDS.has(p.key);
    if (p.accept("WITH", "ROLLBACK") || p.accept("FOR", "SELECT")) continue;
    skipOption(p);
  }
  return skipStatement(p);
}

function atAlterationVerb(p: Cursor): boolean {
  const next = p.peek();
  return ALTERATION_VERBS.has(p.key) && !ALTERED_OBJECTS.has(next.key) && next.kind !== "variable";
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
  if (atTableRename(p)) {
    p.advance();
    if (!p.accept("TO")) p.accept("AS");
    return { kind: "rename", pairs: [[name, inSameSchema(p, parseTableName(p), name)]] };
  }
  if (p.accept("SET", "SCHEMA"))
    return { kind: "rename", pairs: [[name, { ...name, parts: [parseName(p), ...name.parts.slice(-1)] }]] };
  if (p.accept("SWAP", "WITH")) return { kind: "swap", pairs: [[name, parseTableName(p)]] };
  if (p.accept("MODIFY", "QUERY") || p.acceptIf(p.key === "AS" && startsNestedQuery(p, p.peek())))
    return newTable("view", name, parseQuery(p));
  if (p.accept("APPEND", "FROM")) return insertInto(name, selectTable(parseTableName(p)));
  if (p.accept("INHERIT")) return adoption(parseTableName(p), name, false);
  if (p.at("SET", "(", "SYSTEM_VERSIONING") && p.peek(5).key === "(") {
    p.advance();
    const history = parseHistoryTable(p);
    if (history) return insertInto(history, selectTable(name));
    skipItem(p);
    return { kind: "alterTable", name, changes: NONE };
  }
  if (p.accept("SET", "LOCATION")) return insertInto(name, selectFile(p.string(), name));
  if (p.at("UPDATE") || p.at("DELETE", "WHERE")) return parseMutation(p, name);
  if (PARTITION_MOVES.has(p.key) && (p.key === "SWITCH" || p.peek().key.endsWith("PARTITION"))) {
    return parsePartitionMove(p, name);
  }
  return null;
}

/** `RENAME TO u`, or MySQL's `RENAME u`, and not `RENAME a TO b`. */
function atTableRename(p: Cursor): boolean {
  if (p.key !== "RENAME") return false;
  const third = p.peek(2);
  if (p.at("RENAME", "TO") || p.at("RENAME", "AS")) return third.key !== "PARTITION";
  return endsStatement(third) || third.key === "," || (third.key === "." && p.peek(4).key !== "TO");
}

/** A new name with no schema keeps the old one's, except in the dialects that take it from the session. */
function inSameSchema(p: Cursor, to: TableName, from: TableName): TableName {
  const fromSession = p.dialect.renamesIntoSession;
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

function adoption(parent: TableName, heir: TableName, isPartition: boolean): StatementNode {
  const insert = newInsert(fromItem({ kind: "table", name: parent }), selectTable(heir));
  return { kind: "query", query: { ...insert, adopts: { heir, isPartition } } };
}

function parsePartitionMove(p: Cursor, name: TableName): StatementNode {
  const verb = p.advance().key;
  // Postgres's ATTACH PARTITION t makes t's rows the parent's.
  if (p.acceptIf(verb === "ATTACH" && p.dialect.partitionsAreTables)) return adoption(name, parseTableName(p), true);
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
  const restarts = p.accept("WITH", "CHECK") || p.accept("WITH", "NOCHECK");
  const continues = !restarts && lastVerb !== "" && !CHANGE_VERBS.has(p.key) && p.peek().key !== "=";
  if (!continues && p.token.kind !== "word") p.fail("a change");
  const verb = continues ? lastVerb : p.advance().key;
  const explicit = p.accept("COLUMN") || p.accept("COLUMNS");
  const ifExists = skipIfExists(p);
  if (p.atEnd() && (explicit || NEEDS_OBJECT.has(verb))) p.fail("what to change");
  const isColumn = explicit || (!(NOT_COLUMNS.has(p.key) || atConstraint(p)) && (isName(p.token) || p.key === "("));
  const first = p.token;
  let carried = "";
  if (isColumn && verb === "ADD") {
    for (const column of parseOneOrMore(p, parseAddedColumn).flat()) changes.push({ kind: "add", column, ifExists });
    carried = verb;
  } else if (isColumn && verb === "DROP" && (explicit || continues || !p.dialect.dropsConstraints)) {
    for (const [name, field] of parseOneOrMore(p, parsePath))
      if (name && !field) changes.push({ kind: "drop", name, ifExists });
    carried = verb;
  } else if (isColumn && (verb === "RENAME" || (verb === "CHANGE" && atNewColumnName(p)))) {
    const name = parseColumnName(p);
    if (verb === "RENAME") p.expect("TO");
    changes.push({ kind: "rename", name, to: parseColumnName(p), ifExists });
  }
  const rest = p.token;
  const last = changes.at(-1);
  if (isColumn && verb === "MODIFY" && p.key === "(") p.parenthesized(() => parseAlteredColumn(p, verb, changes));
  else if (isColumn && verb === "CHANGE" && last?.kind === "rename" && rest !== first) {
    p.seek(p.previous.start);
    parseAlteredColumn(p, verb, changes);
  } else if (isColumn && (verb === "ALTER" || verb === "MODIFY") && isName(rest)) parseAlteredColumn(p, verb, changes);
  while (p.key !== "," && !p.atEnd() && !endsChange(p, verb)) parseConstraintOption(p);
  if (IDLE_CHANGES.has(verb)) forgetSkipped(p, rest.start);
  if (carried === "ADD" && last?.kind === "add") notePlace(p, first, last.column.name, changes);
  return carried;
}

/** From the column's name in `ALTER COLUMN c …` or `MODIFY c …`. */
function parseAlteredColumn(p: Cursor, verb: string, changes: ColumnChange[]): void {
  const first = p.token;
  const name = toIdentifier(p, first);
  while (p.key !== "," && p.key !== ")" && !p.atEnd() && !endsChange(p, verb)) {
    if (p.acceptIf(p.key === "USING" && p.token !== first))
      changes.push({ kind: "convert", name, value: parseExpression(p) });
    else parseConstraintOption(p);
  }
  p.noteColumn(first.start, name.key, false, alteredDemands(p, first));
  notePlace(p, first, name, changes);
}

/** A column's definition, from `first` to the cursor, may end in FIRST or `AFTER other`. */
function notePlace(p: Cursor, first: Token, name: Identifier, changes: ColumnChange[]): void {
  const last = p.previous;
  let beforeLast = first;
  while (p.after(beforeLast).start < last.start) beforeLast = p.after(beforeLast);
  if (beforeLast !== first && beforeLast.key === "AFTER")
    changes.push({ kind: "move", name, after: toIdentifier(p, last) });
  else if (last.start > first.start && last.key === "FIRST") changes.push({ kind: "move", name, after: null });
}

/** MySQL's and Hive's `CHANGE old new type`, and not Spark's `CHANGE c COMMENT '…'`. */
function atNewColumnName(p: Cursor): boolean {
  return p.peek(2).kind === "word" && !COLUMN_ACTIONS.has(p.peek().key);
}

/** In `ALTER COLUMN c DROP MASKED`, DROP starts no statement. */
function endsChange(p: Cursor, verb: string): boolean {
  if (!endsWithoutSemicolon(p)) return false;
  return !(verb === "ALTER" && p.key === "DROP" && !p.startsLine() && !ALTERED_OBJECTS.has(p.peek().key));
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
  if (INERT_RENAMES.has(p.key)) return skipStatement(p);
  if (RENAMED_OBJECTS.has(p.key)) p.advance();
  p.accept("::");
  const pairs = p.list((): [TableName, TableName] => {
    const from = parseTableName(p);
    p.expect(swaps ? "AND" : "TO");
    return [from, parseTableName(p)];
  });
  skipCluster(p);
  return { kind: swaps ? "swap" : "rename", pairs };
}

/** `ALTER SCHEMA a RENAME TO b`, `SWAP WITH b` and `CREATE SCHEMA b CLONE a`. With any other, null and nothing is taken. */
export function parseSchemaMove(p: Cursor): StatementNode | null {
  if (p.key !== "SCHEMA" && p.key !== "DATABASE") return null;
  let token = p.peek();
  for (let length = 0; length < 8 && !SCHEMA_MOVES.has(token.key) && !endsStatement(token); length++)
    token = p.after(token);
  if (!SCHEMA_MOVES.has(token.key) || token === p.peek()) return null;
  p.advance();
  skipIfExists(p);
  const name = parseTableName(p);
  const verb = p.advance().key;
  if (verb !== "CLONE" && !p.accept("TO")) p.expect("WITH");
  const other = parseTableName(p);
  skipStatement(p);
  return verb === "CLONE"
    ? { kind: "moveAll", from: other, to: name, swaps: false }
    : { kind: "moveAll", from: name, to: other, swaps: verb === "SWAP" };
}
