// Whole queries: WITH, set operations, VALUES, and the ORDER BY and LIMIT that close them.

import { append, wordSet } from "../../../model/collections.ts";
import {
  type Cte,
  clauseAt,
  type Expression,
  type Identifier,
  NONE,
  newStar,
  type Query,
  type Select,
  type SelectItem,
  type SetArm,
  type SetOperation,
  selectTable,
} from "../../ast.ts";
import type { Cursor } from "../../cursor.ts";
import { parseExpression, parseExpressions, parseInsertedValue } from "../expression/expressions.ts";
import { parseOperand } from "../expression/operands.ts";
import { isName, startsNestedQuery } from "../keywords.ts";
import { parseAnyName, parseName, parseOptionalNames, parsePath, parseTableName } from "../names.ts";
import { phrases, skipItem, skipParentheses, skipPhrase } from "../skip.ts";
import { parseInsert } from "../write/insert.ts";
import { parseMerge } from "../write/merge.ts";
import { parseDelete, parseUpdate } from "../write/update-delete.ts";
import { parseOrdering } from "./ordering.ts";
import { parsePipeline } from "./pipe.ts";
import { parsePivotStatement } from "./reshape.ts";
import { parseFromFirst, parseInto, parseSampleSize, parseSelect } from "./select.ts";

const SET_OPERATORS: Readonly<Record<string, SetArm["operator"]>> = {
  UNION: "union",
  INTERSECT: "intersect",
  EXCEPT: "except",
  MINUS: "except",
};
const SET_MODES = wordSet("INNER LEFT FULL OUTER");
const ORDER_WORDS = wordSet("ORDER SORT CLUSTER DISTRIBUTE");
const ROW_WORDS = wordSet("ROW ROWS ONLY PERCENT");
const LOCK_WORDS = wordSet("UPDATE SHARE NO KEY READ FETCH BROWSE");
const LOCK_OPTIONS = phrases("UPDATE, SHARE, NO KEY, KEY, READ, FETCH, ONLY, BROWSE, NOWAIT, SKIP LOCKED");
const DOCUMENT_OPTIONS =
  wordSet(`AUTO PATH RAW EXPLICIT ROOT TYPE ELEMENTS XSINIL ABSENT BINARY BASE64 XMLSCHEMA XMLDATA
  INCLUDE_NULL_VALUES WITHOUT_ARRAY_WRAPPER ,`);
const CTE_BODY_STARTS = wordSet("( NOT MATERIALIZED");
const ACCESS_OPTIONS = phrases("WITH CHECK OPTION, WITH READ ONLY, WITH UR");

export function parseQuery(p: Cursor): Query {
  p.enter();
  return p.leave(p.key === "WITH" ? parseWith(p) : continueQuery(p, parseQueryTerm(p)));
}

export function parseQueryInParentheses(p: Cursor): Query {
  p.expect("(");
  const query = parseQuery(p);
  p.expect(")");
  return query;
}

function parseQueryTerm(p: Cursor): Query {
  switch (p.key) {
    case "SELECT":
      return parseSelect(p);
    case "(":
      return parseQueryInParentheses(p);
    case "WITH":
      return parseQuery(p);
    case "VALUES":
    case "VALUE":
      return parseValues(p);
    case "FROM":
      return parseFromFirst(p);
    case "TABLE":
      p.advance();
      p.accept("ONLY");
      return selectTable(parseTableName(p));
    case "PIVOT":
    case "UNPIVOT":
      return parsePivotStatement(p);
    case "INSERT":
    case "REPLACE":
    case "UPSERT":
      return parseInsert(p);
    case "UPDATE":
      return parseUpdate(p);
    case "DELETE":
      return parseDelete(p);
    case "MERGE":
      return parseMerge(p);
    default:
      return p.fail("a query");
  }
}

/** True after `(SELECT …)` where the query goes on. */
export function continuesQuery(p: Cursor): boolean {
  return atSetOperator(p) || p.at("ORDER", "BY") || p.key === "LIMIT" || p.key === "|>";
}

export function continueQuery(p: Cursor, first: Query): Query {
  let query = parseTail(p, first);
  if (atSetOperator(p)) {
    const rest: SetArm[] = [];
    const set: SetOperation = { kind: "set", first: query, rest, orderBy: [], limits: [] };
    while (atSetOperator(p)) {
      rest.push({ ...parseSetOperator(p), query: parseQueryTerm(p) });
      parseTail(p, set);
    }
    query = set;
  }
  return p.key === "|>" ? parsePipeline(p, query) : query;
}

export function atSetOperator(p: Cursor): boolean {
  let { token } = p;
  if (token.kind !== "word") return false;
  for (let modes = 0; modes < 2 && SET_MODES.has(token.key); modes++) token = p.after(token);
  return token.key in SET_OPERATORS;
}

export function parseSetOperator(p: Cursor): Omit<SetArm, "query"> {
  while (p.acceptAny(SET_MODES));
  const operator = SET_OPERATORS[p.advance().key] as SetArm["operator"];
  const all = p.accept("ALL");
  p.accept("DISTINCT");
  p.accept("STRICT");
  const byName = p.accept("BY", "NAME") || p.accept("CORRESPONDING");
  if (byName && (p.accept("ON") || p.accept("BY"))) skipParentheses(p);
  return { operator, all, byName };
}

/** Clauses after a query's body. Around anything but a SELECT or a set operation they get a set of one arm. */
export function parseTail(p: Cursor, query: Query): Query {
  if (p.token.kind !== "word") return query;
  const own = query.kind === "select" || query.kind === "set";
  const holder: Select | SetOperation = own
    ? query
    : { kind: "set", first: query, rest: NONE, orderBy: [], limits: [] };
  while (parseTailClause(p, holder));
  return own || holder.orderBy.length + holder.limits.length > 0 ? holder : query;
}

function parseTailClause(p: Cursor, query: Select | SetOperation): boolean {
  const { key } = p.token;
  if (ORDER_WORDS.has(key) && (p.accept(key, "BY") || p.accept(key, "SIBLINGS", "BY"))) {
    const keys = parseOrdering(p);
    if (!(keys[0]?.kind === "column" && keys[0].parts[0]?.key === "all")) append(query.orderBy, keys);
    return true;
  }
  switch (key) {
    case "LIMIT":
    case "OFFSET":
      p.advance();
      if (p.peek().key === "%") p.advance();
      else if (!p.accept("ALL")) append(query.limits, parseExpressions(p));
      p.accept("%");
      break;
    case "BY": {
      // ClickHouse's LIMIT 1 BY key
      if (query.limits.length === 0) return false;
      const keepsOne = query.kind === "select" && p.textOf(p.previous) === "1" && query.limits.length === 1;
      p.advance();
      const keys = parseExpressions(p);
      append(query.orderBy, keys);
      if (!keepsOne) break;
      query.distinct = keys;
      query.limits.pop();
      break;
    }
    case "FETCH":
      if (!(p.at(key, "FIRST") || p.at(key, "NEXT") || p.peek().kind === "number") || p.peek(2).key === "FROM")
        return false;
      p.advance();
      if (p.token.kind === "word") p.advance();
      query.limits.push(ROW_WORDS.has(p.key) ? clauseAt(p.token) : parseExpression(p));
      break;
    case "USING":
      if (!p.accept(key, "SAMPLE")) return false;
      query.limits.push(parseSampleSize(p));
      return true;
    case "FOR":
      return parseFor(p, query);
    case "INTO":
      if (query.kind !== "select" && query.first.kind !== "select") return false;
      (query.kind === "select" ? query : (query.first as Select)).into = parseInto(p);
      return true;
    default:
      return skipQueryOptions(p);
  }
  while (p.acceptAny(ROW_WORDS) || p.accept("WITH", "TIES"));
  return true;
}

function parseFor(p: Cursor, query: Select | SetOperation): boolean {
  if (p.accept("FOR", "XML") || p.accept("FOR", "JSON")) {
    if (query.kind === "select") query.packing = "document";
    while (p.acceptAny(DOCUMENT_OPTIONS)) if (p.peek().kind === "string") skipParentheses(p);
    return true;
  }
  if (!LOCK_WORDS.has(p.peek().key)) return false;
  p.advance();
  for (;;) {
    if (p.accept("OF")) p.list(parsePath);
    else if (p.accept("WAIT")) p.advance();
    else if (!skipPhrase(p, LOCK_OPTIONS)) return true;
  }
}

/** Hints and settings, which name no data. */
export function skipQueryOptions(p: Cursor): boolean {
  if (p.acceptBefore("OPTION", "(")) skipItem(p);
  else if (p.acceptIf(p.key === "SETTINGS" && p.peek(2).key === "=")) parseExpressions(p);
  else if (p.acceptIf(p.key === "FORMAT" && p.peek().kind === "word")) p.advance();
  else if (skipPhrase(p, ACCESS_OPTIONS)) return true;
  else if (p.accept("LOCK", "IN", "SHARE")) p.expect("MODE");
  else return false;
  return true;
}

function parseValues(p: Cursor): Query {
  p.advance();
  const rows: Expression[][] = [];
  do {
    if (p.peek().key === "(") p.accept("ROW");
    rows.push(
      p.key === "(" ? p.parenthesized(rows.length === 0 ? parseInsertedValue : parseExpression) : [parseBareRow(p)],
    );
  } while (p.acceptIf(p.key === "," && p.peek().key !== "VALUES") || (p.key === "(" && p.dialect.commalessRows));
  return { kind: "values", rows };
}

/** In PL/SQL, `VALUES record` gives each of its fields. */
function parseBareRow(p: Cursor): Expression {
  const value = parseOperand(p);
  return p.dialect.plsql && value.kind !== "literal" ? newStar(value, value) : value;
}

function parseWith(p: Cursor): Query {
  p.expect("WITH");
  if (p.acceptIf(p.key === "SESSION" && (p.peek(2).key === "=" || p.peek(2).key === "."))) {
    // Trino's session properties.
    parseExpressions(p);
    return parseQuery(p);
  }
  let recursive = false;
  const ctes: Cte[] = [];
  const scalars: SelectItem[] = [];
  do {
    if (p.acceptIf(p.key === "RECURSIVE" && p.peek().key !== "AS")) recursive = true;
    if (p.key === "SELECT" && ctes.length > 0 && p.dialect.trailingCommas) break;
    if (p.accept("XMLNAMESPACES")) skipParentheses(p);
    else if (atCte(p)) ctes.push(parseCte(p));
    else {
      const expression = parseExpression(p);
      p.expect("AS");
      scalars.push({ expression, alias: parseAnyName(p) });
    }
  } while (p.accept(","));
  return { kind: "with", recursive, ctes, scalars, body: parseQuery(p) };
}

/** Anything else is ClickHouse's `WITH expression AS name`. */
function atCte(p: Cursor): boolean {
  if (!p.dialect.scalarCtes) return true;
  if (!isName(p.token)) return false;
  let token = p.peek();
  if (token.key === "(") {
    do token = p.after(token);
    while (isName(token) || token.key === ",");
    token = p.after(token);
  }
  return token.key === "AS" && CTE_BODY_STARTS.has(p.after(token).key);
}

function parseCte(p: Cursor): Cte {
  const name = parseName(p);
  const columns = startsNestedQuery(p) ? NONE : parseOptionalNames(p);
  if (p.accept("USING", "KEY")) skipParentheses(p);
  if (p.key !== "(") p.expect("AS");
  if (!p.accept("NOT", "MATERIALIZED")) p.accept("MATERIALIZED");
  const query = parseQueryInParentheses(p);
  const added: Identifier[] = [];
  while (p.key === "SEARCH" || p.key === "CYCLE") {
    while (!p.accept("SET")) skipItem(p);
    added.push(parseName(p));
    if (p.accept("TO")) parseOperand(p);
    if (p.accept("DEFAULT")) parseOperand(p);
    if (p.accept("USING")) added.push(parseName(p));
  }
  return { name, columns, query, added };
}
