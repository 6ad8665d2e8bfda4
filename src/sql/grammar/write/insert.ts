import { wordSet } from "../../../model/collections.ts";
import {
  type Expression,
  type FromItem,
  fromItem,
  type Identifier,
  NONE,
  newSelect,
  type Query,
  type Select,
  selectAll,
  selectFile,
  unnamed,
} from "../../ast.ts";
import type { Cursor } from "../../cursor.ts";
import { type Insert, type MultiInsert, newInsert, type StatementNode, type Upsert } from "../../statements.ts";
import { parseExpression } from "../expression/expressions.ts";
import { atClause, isName, startsNestedQuery } from "../keywords.ts";
import { parseLocationOption } from "../locations.ts";
import { parseAlias, parseColumnName, parseName, parseOptionalNames, parseTableName } from "../names.ts";
import { parseFrom } from "../query/from.ts";
import { continueQuery, parseQuery, parseQueryInParentheses, skipQueryOptions } from "../query/query.ts";
import { parseSelectClauses, parseSelectList, parseTop } from "../query/select.ts";
import { parseTableFunction, tableOrFile } from "../query/tables.ts";
import { parseRoutineCall } from "../routine/routine-calls.ts";
import { skipIfExists, skipItem, skipToListEnd } from "../skip.ts";
import { parseAssignments, parseReturning, skipErrorLogging } from "./update-delete.ts";

const MODIFIERS = wordSet("LOW_PRIORITY DELAYED HIGH_PRIORITY IGNORE OVERWRITE INTO");
const CONFLICT_WORDS = wordSet("IGNORE REPLACE UPDATE");
const NOT_ALIASES = wordSet("DEFAULT OVERRIDING BY VALUE TABLE REPLACE EXEC EXECUTE PARTITION IF");
const MULTI_INSERT_WORDS = wordSet("ALL FIRST WHEN");

/** INSERT as a whole statement, where it may fill several tables or take a routine's rows. */
export function parseInsertStatement(p: Cursor): StatementNode {
  if (MULTI_INSERT_WORDS.has(p.peek(p.peek().key === "OVERWRITE" ? 2 : 1).key))
    return { kind: "query", query: parseInsertAll(p) };
  const head = parseInsertHead(p);
  const { source } = head.target;
  if (source.kind === "table" && (p.key === "EXEC" || p.key === "EXECUTE")) {
    return parseRoutineCall(p, { name: source.name, columns: head.columns });
  }
  return { kind: "query", query: parseInsertBody(p, head) };
}

export function parseInsert(p: Cursor): Insert {
  return parseInsertBody(p, parseInsertHead(p));
}

type InsertHead = Pick<Insert, "target" | "columns" | "partitions" | "byName" | "leavesOut" | "returning"> & {
  /** Databricks's REPLACE WHERE. */
  readonly replaces: Expression | null;
};

function parseInsertHead(p: Cursor): InsertHead {
  let leavesOut: Insert["leavesOut"] = p.advance().key === "INSERT" ? null : "conflicts";
  if (p.accept("OR") && CONFLICT_WORDS.has(p.advance().key)) leavesOut = "conflicts";
  if (p.at("TOP", "(") && parseTop(p)) leavesOut = "surplus";
  while (p.acceptAny(MODIFIERS)) if (p.previous.key === "IGNORE") leavesOut = "conflicts";
  if (p.key === "TABLE" && !startsNestedQuery(p, p.peek())) p.advance();
  const target = parseTarget(p);
  const head = {
    target,
    columns: NONE,
    partitions: NONE,
    byName: false,
    leavesOut,
    returning: NONE,
    replaces: null,
  } as InsertHead;
  return parseHeadClauses(p, head);
}

function parseHeadClauses(p: Cursor, first: InsertHead): InsertHead {
  let head = first;
  for (;;) {
    if (p.key === "(" && (p.peek().key === ")" || !startsNestedQuery(p)))
      head = { ...head, columns: parseColumnList(p) };
    else if (p.accept("PARTITION")) head = { ...head, partitions: p.parenthesized(parsePartition) };
    else if (p.accept("BY", "NAME")) head = { ...head, byName: true };
    else if (p.accept("REPLACE", "WHERE")) head = { ...head, replaces: parseExpression(p) };
    else if (p.key === "OUTPUT") head = { ...head, returning: parseReturning(p) };
    else if (p.accept("REPLACE", "USING") || p.acceptBefore("WITH", "(")) skipItem(p);
    else if (p.accept("OVERRIDING")) p.accept(p.key, "VALUE");
    else if (p.key === "FORMAT" || !(p.accept("BY", "POSITION") || skipIfExists(p) || skipQueryOptions(p))) return head;
  }
}

function parseColumnList(p: Cursor): readonly Identifier[] {
  if (p.peek().key !== "*") return p.parenthesized(parseInsertedColumn);
  skipItem(p);
  return NONE;
}

export function parseInsertedColumn(p: Cursor): Identifier {
  const { start } = p.token;
  const name = parseColumnName(p);
  if (p.key === "[") skipToListEnd(p);
  p.noteColumn(start);
  return name;
}

function parseTarget(p: Cursor): FromItem {
  if (p.accept("LOCAL", "DIRECTORY") || p.accept("DIRECTORY")) return parseDirectory(p);
  if (p.acceptIf(p.key === "FUNCTION" && p.peek(2).key === "(")) return fromItem(parseTableFunction(p));
  const target = fromItem(
    p.key === "(" ? { kind: "query", query: parseQueryInParentheses(p) } : tableOrFile(parseTableName(p)),
  );
  if (p.key === "AS" ? isName(p.peek()) : isName(p.token) && !atClause(p) && !NOT_ALIASES.has(p.key))
    target.alias = parseAlias(p);
  return target;
}

/** Hive's INSERT OVERWRITE DIRECTORY '/path' STORED AS … */
function parseDirectory(p: Cursor): FromItem {
  let location = p.token.kind === "string" ? p.string() : null;
  while (!startsNestedQuery(p) || p.at("WITH", "SERDEPROPERTIES")) {
    if (p.key === "(") location = parseLocationOption(p) ?? location;
    else skipItem(p);
  }
  return fromItem({ kind: "file", location: location ?? "a directory" });
}

function parsePartition(p: Cursor): Insert["partitions"][number] {
  const column = parseName(p);
  return { column, value: p.accept("=") ? parseExpression(p) : null };
}

function parseInsertBody(p: Cursor, head: InsertHead, parseRows: (p: Cursor) => Query = parseQuery): Insert {
  let { columns } = head;
  let query: Query;
  if (p.accept("DEFAULT", "VALUES")) query = { kind: "values", rows: [[]] };
  else if (p.accept("SET")) {
    const assignments = parseAssignments(p);
    columns = assignments.map(({ targets }) => targets[0]?.at(-1) as Identifier);
    query = { kind: "values", rows: [assignments.map(({ value }) => value)] };
  } else if (p.at("FROM", "INFILE") || (p.key === "FORMAT" && p.peek().key !== "VALUES"))
    query = parseFormattedInput(p);
  else {
    p.accept("FORMAT");
    query = parseRows(p);
  }
  // A script may hold thousands of rows of constants. Each is data, and counts as a whole.
  if (query.kind === "values" && query.rows[0]?.every(({ kind }) => kind === "literal"))
    p.takeNotes(head.target.source.kind === "table" ? head.target.source.name.start : p.end);
  const rowAlias = p.accept("AS") ? { name: parseName(p), columns: parseOptionalNames(p) } : null;
  const upserts: Upsert[] = head.replaces ? [{ keys: NONE, assignments: NONE, where: head.replaces }] : [];
  while (p.key === "ON") upserts.push(parseUpsert(p));
  const returning = [...head.returning, ...parseReturning(p)];
  skipErrorLogging(p);
  const { target, partitions, byName, leavesOut } = head;
  return { kind: "insert", target, columns, partitions, query, byName, upserts, leavesOut, rowAlias, returning };
}

/** ClickHouse's FROM INFILE 'f', and FORMAT CSV with the rows after it or on standard input. */
function parseFormattedInput(p: Cursor): Query {
  const { token } = p;
  const location = p.accept("FROM", "INFILE") ? p.string() : "standard input";
  while (!p.atEnd()) p.advance();
  return selectFile(location, token);
}

function parseUpsert(p: Cursor): Upsert {
  p.expect("ON");
  if (p.accept("DUPLICATE", "KEY", "UPDATE"))
    return { keys: NONE, assignments: parseAssignments(p), where: null, seesSources: true };
  p.expect("CONFLICT");
  const keys = p.key === "(" ? p.parenthesized(parseConflictKey) : [];
  if (p.accept("ON", "CONSTRAINT")) parseName(p);
  if (p.accept("WHERE")) keys.push(parseExpression(p));
  p.expect("DO");
  if (p.accept("NOTHING")) return { keys, assignments: NONE, where: null };
  p.expect("UPDATE");
  p.expect("SET");
  return { keys, assignments: parseAssignments(p), where: p.accept("WHERE") ? parseExpression(p) : null };
}

function parseConflictKey(p: Cursor): Expression {
  const key = parseExpression(p);
  skipToListEnd(p);
  return key;
}

/** INSERT ALL WHEN … THEN INTO a VALUES (…) INTO b SELECT … */
function parseInsertAll(p: Cursor): MultiInsert {
  p.advance();
  p.accept("OVERWRITE");
  if (p.key !== "WHEN") p.advance();
  const branches: Query[] = [];
  const conditions: Expression[] = [];
  let applying: readonly Expression[] = NONE;
  do {
    if (p.accept("WHEN")) {
      applying = [parseExpression(p)];
      conditions.push(...applying);
      p.expect("THEN");
    } else if (p.accept("ELSE")) applying = conditions;
    const keyword = p.token;
    p.expect("INTO");
    const target = parseTarget(p);
    const columns = startsNestedQuery(p) ? NONE : parseOptionalNames(p);
    const from = [fromItem({ kind: "previous" })];
    const rows = p.accept("VALUES")
      ? newSelect(p.parenthesized(parseExpression).map(unnamed), from)
      : selectAll(from, keyword);
    skipErrorLogging(p);
    const query: Select = { ...rows, where: [...applying] };
    branches.push(newInsert(target, query, columns));
  } while (p.key === "WHEN" || p.key === "ELSE" || p.key === "INTO");
  return { kind: "multiInsert", branches, input: parseQuery(p) };
}

/** Hive's FROM t INSERT … SELECT … INSERT … SELECT … */
export function parseInsertBranches(p: Cursor, input: Query): MultiInsert {
  const parseBranch = (): Query => {
    if (p.key !== "SELECT") p.fail("SELECT");
    const select = parseSelectList(p);
    select.from = p.accept("FROM") ? parseFrom(p) : [fromItem({ kind: "previous" })];
    return continueQuery(p, parseSelectClauses(p, select));
  };
  const branches: Query[] = [];
  while (p.key === "INSERT") branches.push(parseInsertBody(p, parseInsertHead(p), parseBranch));
  return { kind: "multiInsert", branches, input };
}
