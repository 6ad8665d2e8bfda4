import { append, wordSet } from "../../../model/collections.ts";
import {
  clauseAt,
  type Expression,
  type Identifier,
  type Into,
  NONE,
  newSelect,
  operation,
  plainIdentifier,
  type Query,
  type Select,
  type SelectItem,
  selectAll,
  unnamed,
} from "../../ast.ts";
import type { Cursor } from "../../cursor.ts";
import { parseExpression, parseExpressions } from "../expression/expressions.ts";
import { parseOperand, startsOperand } from "../expression/operands.ts";
import { parseWindow } from "../expression/windows.ts";
import { atClause, isName } from "../keywords.ts";
import { parseAlias, parseAnyName, parseColumnName, parseName, parseNames, parseTableName } from "../names.ts";
import { skipItem, skipParentheses } from "../skip.ts";
import { parseInsertBranches } from "../write/insert.ts";
import { parseFrom, parseJoins } from "./from.ts";
import { parseGrouping } from "./ordering.ts";

const SELECT_OPTIONS = wordSet(`ALL DISTINCTROW UNIQUE HIGH_PRIORITY STRAIGHT_JOIN SQL_SMALL_RESULT SQL_BIG_RESULT
  SQL_BUFFER_RESULT SQL_CACHE SQL_NO_CACHE SQL_CALC_FOUND_ROWS`);
const DISTINCT_WORDS = wordSet("DISTINCTROW UNIQUE");
const TABLE_OPTIONS = wordSet("TEMP TEMPORARY UNLOGGED GLOBAL LOCAL TABLE STRICT");
const OUTFILE_OPTIONS =
  wordSet(`FIELDS COLUMNS LINES TERMINATED OPTIONALLY ENCLOSED ESCAPED STARTING BY COMPRESSION LEVEL
  APPEND TRUNCATE`);
const COMPOUND_ASSIGNMENT = wordSet("+ - * / % & | ^");
const AFTER_SELECT_LIST = wordSet("FROM ) ; UNION INTERSECT EXCEPT |>");
const COUNT_KINDS = wordSet("number variable placeholder");

export function parseSelect(p: Cursor): Select {
  const select = parseSelectList(p);
  if (p.accept("BULK", "COLLECT") || p.key === "INTO") select.into = parseInto(p);
  if (p.accept("FROM")) select.from = parseFrom(p);
  return parseSelectClauses(p, select);
}

/** `FROM t SELECT a`, and `FROM t` alone. */
export function parseFromFirst(p: Cursor): Query {
  const span = p.advance();
  const from = parseFrom(p);
  if (p.key === "INSERT") return parseInsertBranches(p, selectAll(from, span));
  const select = p.key === "SELECT" ? parseSelectList(p) : selectAll(from, span);
  select.from = from;
  return parseSelectClauses(p, select);
}

/** From SELECT, or PL/pgSQL's PERFORM, to the end of its items. */
export function parseSelectList(p: Cursor): Select {
  p.advance();
  const select = newSelect(NONE, []);
  while (p.token.kind === "word" && parseSelectOption(p, select));
  // Postgres allows SELECT FROM t, and PL/pgSQL SELECT INTO x a FROM t.
  if (p.key === "INTO") select.into = parseInto(p);
  if (p.key !== "FROM" || !p.dialect.emptySelectLists) select.items = parseSelectItems(p);
  return select;
}

function parseSelectOption(p: Cursor, select: Select): boolean {
  if (p.accept("DISTINCT")) {
    select.distinct = p.accept("ON") ? p.parenthesized(parseExpression) : true;
    if (select.distinct !== true) append(select.orderBy, select.distinct);
  } else if (p.accept("AS", "STRUCT")) select.packing = "struct";
  else if (p.accept("AS", "VALUE")) select.packing = "value";
  else if (p.key === "TOP" && (p.peek().key === "(" || COUNT_KINDS.has(p.peek().kind))) {
    select.limits.push(parseTop(p));
  } else if (p.accept("WITH")) {
    // BigQuery's WITH DIFFERENTIAL_PRIVACY OPTIONS (…)
    parseName(p);
    if (p.accept("OPTIONS")) skipParentheses(p);
  } else if (SELECT_OPTIONS.has(p.key) && (startsOperand(p, p.peek()) || p.peek().key === "*")) {
    if (DISTINCT_WORDS.has(p.advance().key)) select.distinct = true;
  } else return false;
  return true;
}

export function parseTop(p: Cursor): Expression {
  p.expect("TOP");
  const count =
    p.key === "("
      ? operation("other", p.parenthesized(parseExpression), p.previous)
      : operation("other", NONE, p.advance());
  p.accept("PERCENT");
  p.accept("WITH", "TIES");
  return count;
}

export function parseSelectItems(p: Cursor): SelectItem[] {
  const items = [parseListedItem(p)];
  while (p.accept(",")) {
    if (p.dialect.trailingCommas && endsSelectList(p, items[0])) break;
    items.push(parseListedItem(p));
  }
  return p.dialect.listExclusions && p.key === "EXCLUDE" ? parseListExclusion(p, items) : items;
}

function parseListedItem(p: Cursor): SelectItem {
  const { start } = p.token;
  const item = parseSelectItem(p);
  p.noteColumn(start, item.alias?.key, item.expression.kind === "column");
  return item;
}

/** After a comma. With no FROM, a list that runs to the end of the text has lost no table. */
function endsSelectList(p: Cursor, first: SelectItem | undefined): boolean {
  return AFTER_SELECT_LIST.has(p.key) || (p.atEnd() && p.dialect.finalCommas && first?.expression.kind === "call");
}

/** Redshift's `SELECT *, a EXCLUDE b` */
function parseListExclusion(p: Cursor, items: readonly SelectItem[]): SelectItem[] {
  p.advance();
  const except = p.key === "(" ? p.parenthesized(parseColumnName) : p.list(parseColumnName);
  return items.flatMap((item) => {
    const { expression, alias } = item;
    if (expression.kind === "star") return [unnamed({ ...expression, except: [...expression.except, ...except] })];
    const name = alias ?? (expression.kind === "column" ? expression.parts.at(-1) : undefined);
    return except.some(({ key }) => key === name?.key) ? [] : [item];
  });
}

export function parseSelectItem(p: Cursor): SelectItem {
  const leading = parseLeadingAlias(p);
  if (leading) return leading;
  if (p.at("TRANSFORM", "(") && p.dialect.scriptTransforms) return parseTransform(p);
  const expression = parseExpression(p);
  if (p.key === "," || p.key === "FROM") return unnamed(expression);
  if (p.acceptBefore("AS", "(")) return { expression, alias: null, aliases: parseNames(p) };
  if (p.token.kind === "string" && p.dialect.stringAliases) return { expression, alias: parseAnyName(p) };
  if (p.key === "EXCLUDE" && p.dialect.listExclusions) return unnamed(expression);
  if (expression.kind === "star" && p.key !== "AS") return unnamed(expression);
  return { expression, alias: parseAlias(p) };
}

/** T-SQL's `total = a + b` and `@total += a`, and DuckDB's `total: a + b`. */
function parseLeadingAlias(p: Cursor): SelectItem | null {
  const { dialect, token } = p;
  if (dialect.equalsSetsVariables && token.kind === "variable") {
    const compound = COMPOUND_ASSIGNMENT.has(p.peek().key) && p.peek(2).key === "=";
    if (!compound && p.peek().key !== "=") return null;
    // `@a += x` reads as the expression `@a += x`, which holds the old value too.
    if (!compound) p.seek(p.peek().end);
    const value = parseExpression(p);
    return unnamed({
      kind: "labelled",
      start: token.start,
      end: p.end,
      label: plainIdentifier(p.textOf(token)),
      value,
    });
  }
  const mark = dialect.equalsAliases ? "=" : dialect.colonPaths ? null : ":";
  if (p.peek().key !== mark || !(isName(token) || token.kind === "string")) return null;
  const alias = parseAnyName(p);
  p.advance();
  return { expression: parseExpression(p), alias };
}

/** Hive's TRANSFORM (a, b) USING 'script' AS (x, y). Spark's transform(list, x -> …) is an ordinary call. */
function parseTransform(p: Cursor): SelectItem {
  const expression = parseExpression(p);
  if (p.key !== "USING" && !p.at("ROW", "FORMAT")) return { expression, alias: parseAlias(p) };
  const skipFormat = (): void => {
    while (p.key !== "AS" && p.key !== "FROM" && p.key !== ")" && !p.atEnd()) skipItem(p);
  };
  const parseOutput = (): Identifier => {
    const name = parseName(p);
    if (p.token.kind === "word" && !atClause(p) && p.key !== "ROW") parseOperand(p);
    return name;
  };
  do skipFormat();
  while (p.previous.key === "DEFINED" && p.accept("AS"));
  let aliases = [plainIdentifier("key"), plainIdentifier("value")];
  if (p.accept("AS")) aliases = p.key === "(" ? p.parenthesized(parseOutput) : p.list(parseOutput);
  if (p.key === "ROW" || p.key === "RECORDREADER") while (!p.at("FROM")) skipItem(p);
  return { expression, alias: null, aliases };
}

export function parseInto(p: Cursor): Into {
  p.expect("INTO");
  if (p.acceptIf((p.key === "OUTFILE" || p.key === "DUMPFILE") && p.peek().kind === "string")) {
    const location = p.string();
    while (p.acceptAny(OUTFILE_OPTIONS) || p.accept("CHARACTER", "SET")) {
      if (p.token.kind === "string" || p.token.kind === "number" || p.previous.key === "SET") p.advance();
    }
    return { kind: "file", location };
  }
  let temporary = false;
  while (TABLE_OPTIONS.has(p.key) && isName(p.peek())) temporary = p.advance().key.startsWith("TEMP") || temporary;
  return { kind: "names", names: p.list(parseTableName), temporary };
}

/** Everything from WHERE to WINDOW, in any order. */
export function parseSelectClauses(p: Cursor, select: Select): Select {
  while (p.token.kind === "word") {
    if (p.accept("WHERE") || p.accept("PREWHERE") || p.accept("START", "WITH")) select.where.push(parseExpression(p));
    else if (p.accept("GROUP", "BY")) parseGrouping(p, select);
    else if (p.accept("HAVING") || p.accept("QUALIFY")) select.having.push(parseExpression(p));
    else if (p.accept("CONNECT", "BY")) {
      p.accept("NOCYCLE");
      select.hierarchical = true;
      append(select.where, parseExpressions(p));
    } else if (p.acceptIf(p.key === "WINDOW" && p.peek(2).key === "AS")) parseNamedWindows(p, select);
    else if (p.at("LATERAL", "VIEW")) parseJoins(p, select.from);
    else if (p.accept("USING", "SAMPLE")) select.limits.push(parseSampleSize(p));
    else if (!p.accept("WITH", "TOTALS")) break;
  }
  return select;
}

function parseNamedWindows(p: Cursor, select: Select): void {
  select.windows ??= new Map();
  do {
    const { key } = parseName(p);
    p.expect("AS");
    select.windows.set(key, parseWindow(p));
  } while (p.accept(","));
}

/** What follows TABLESAMPLE or SAMPLE: `BERNOULLI (10) REPEATABLE (1)`, `10 PERCENT`, `1/10 OFFSET 1/2`. */
export function parseSampleSize(p: Cursor): Expression {
  if (p.token.kind === "word") p.advance();
  if (p.key !== "(") {
    do skipItem(p);
    while (p.accept("/") || p.accept("OFFSET"));
    if (!p.accept("%") && !p.accept("PERCENT")) p.accept("ROWS");
  }
  do skipParentheses(p);
  while (p.accept("REPEATABLE") || p.accept("SEED"));
  return clauseAt(p.previous);
}
