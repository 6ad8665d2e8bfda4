// Function calls, with the keywords that the standard lets stand between their arguments.

import { append, wordSet } from "../../../model/collections.ts";
import {
  type CastType,
  type Expression,
  type Identifier,
  literal,
  NONE,
  operation,
  selectTable,
  subquery,
  type Window,
} from "../../ast.ts";
import type { Cursor } from "../../cursor.ts";
import type { Token } from "../../tokens.ts";
import { isName, startsQuery } from "../keywords.ts";
import { parseAnyName, parseName, parseTableName } from "../names.ts";
import { parseOrdering } from "../query/ordering.ts";
import { continueQuery, continuesQuery, parseQuery } from "../query/query.ts";
import { columnsAsStar } from "../query/star.ts";
import { parseType, skipItem, skipToListEnd } from "../skip.ts";
import { withoutDateParts } from "./date-parts.ts";
import { parseExpression, parseExpressions } from "./expressions.ts";
import { startsOperand } from "./operands.ts";
import { parseOver } from "./windows.ts";

const CASTS = wordSet("cast try_cast safe_cast treat xmlcast parse try_parse xmlserialize");
const CONVERTS = wordSet("convert try_convert");
const TYPE_NAMES = wordSet(
  "VARCHAR NVARCHAR CHAR NCHAR INT BIGINT DECIMAL NUMERIC FLOAT DATE DATETIME DATETIME2 BIT MONEY",
);
/** Functions whose arguments are joined by words: `SUBSTRING(a FROM 2 FOR 3)`. */
const WORDY =
  /^(?:json|xml|extract$|substr|trim$|overlay$|listagg$|convert$|translate$|chr$|char$|to_|position$|ceil$|floor$|normalize|weight_string$|openrowset$|validate_conversion$|collation$|date_part$|changetable$)/;
const LEADING_WORDS = wordSet("LEADING TRAILING BOTH KEY NAME EVALNAME DOCUMENT CONTENT BULK VERSION");
const ENDS = wordSet("FIRST LAST");
const AFTER_FROM_END = wordSet("OVER IGNORE RESPECT");
/** What can follow LANGUAGE in T-SQL's full-text functions. */
const LANGUAGE_TERMS = wordSet("string number variable");
const AGGREGATE_CLAUSES = wordSet("IGNORE RESPECT ORDER LIMIT SEPARATOR LIKE ILIKE COLLATE");
const FUNCTION_SCHEMAS = wordSet("main dbo sys pg_catalog");
const TYPE_METHODS = wordSet("value nodes query exist tostring stastext stdistance stintersects stcontains starea");
const RAISE_ACTIONS = wordSet("IGNORE ABORT FAIL ROLLBACK");
const JOINING_WORDS = wordSet("FROM FOR PLACING VALUE PASSING DEFAULT SIMILAR SEPARATOR FORMAT : ;");
const OPTION_WORDS =
  wordSet(`ON NULL ERROR EMPTY ABSENT WITH WITHOUT WRAPPER ARRAY OBJECT CONDITIONAL UNCONDITIONAL KEEP OMIT
  QUOTES SCALAR STRING UNIQUE KEYS OVERFLOW TRUNCATE COUNT TRUE FALSE UNKNOWN JSON ENCODING UTF8 UTF16 UTF32 CONVERSION PRETTY ASCII STRICT
  LAX BY REF CONTENT PRESERVE STRIP WHITESPACE WELLFORMED NO INDENT MISMATCH`);
const MODEL_WORDS = wordSet("MODEL CONNECTION CHANGES");

interface Arguments {
  readonly args: Expression[];
  distinct: boolean;
  types: readonly CastType[];
  steering: readonly Expression[];
  columns: readonly Identifier[];
}

/** The cursor is at the opening parenthesis. `receiver` is the `x` of `x.f(…)`. */
export function parseCall(p: Cursor, name: readonly Identifier[], start: number, receiver?: Expression): Expression {
  const { key } = name[name.length - 1] as Identifier;
  if (name.length > 1 && isMethod(p, name, key)) {
    return parseCall(p, name.slice(-1), start, { kind: "column", start, end: p.end, parts: name.slice(0, -1) });
  }
  const found: Arguments = {
    args: receiver ? [receiver] : [],
    distinct: false,
    types: NONE,
    steering: NONE,
    columns: NONE,
  };
  const outer = p.inSubscript;
  p.inSubscript = key.startsWith("json_object");
  parseArguments(p, key, found);
  // ClickHouse's quantile(0.9)(x), and MySQL's MATCH (a) AGAINST ('x').
  if ((p.key === "(" && p.adjacent() && p.peek().key !== "+") || (key === "match" && p.accept("AGAINST"))) {
    parseArguments(p, key, found);
  }
  p.inSubscript = outer;
  const [first] = found.args;
  if (CASTS.has(key) || CONVERTS.has(key))
    return operation("cast", found.args, { start, end: p.end }, NONE, found.types);
  if (key === "columns" && name.length === 1 && first) return columnsAsStar(p, first, start);
  const window = p.token.kind === "word" ? parseSuffixes(p, found) : null;
  const args = withoutDateParts(key, found.args, p.dialect);
  const { distinct, steering, columns } = found;
  return { kind: "call", start, end: p.end, name, args, distinct, steering, window, columns };
}

function isMethod(p: Cursor, name: readonly Identifier[], key: string): boolean {
  const { methodCalls } = p.dialect;
  if (!methodCalls || FUNCTION_SCHEMAS.has(name.at(-2)?.key ?? "")) return false;
  return methodCalls === true || TYPE_METHODS.has(key);
}

function parseArguments(p: Cursor, name: string, found: Arguments): void {
  p.expect("(");
  found.distinct = p.accept("DISTINCT");
  if (!found.distinct && (p.key === "ALL" || p.key === "UNIQUE") && startsOperand(p, p.peek())) p.advance();
  if (skipsFirstArgument(p, name, found)) p.advance();
  while (p.key !== ")") {
    if (p.acceptBefore("ORDER", "(")) skipItem(p);
    else if (p.acceptIf(p.key === "LANGUAGE" && LANGUAGE_TERMS.has(p.peek().kind))) p.advance();
    else if (!p.at("ORDER", "BY")) parseArgument(p, name, found);
    while (p.key !== "," && p.key !== ")") parseArgumentClause(p, name, found);
    if (!p.accept(",")) break;
    // MySQL's CONVERT(x, type)
    if (CONVERTS.has(name) && found.args.length === 1 && !p.dialect.convertsTypeFirst && p.token.kind === "word")
      found.types = [parseType(p)];
  }
  p.expect(")");
}

/** Passes a first argument that is a type or a date part, and stops at the word or comma after it. */
function skipsFirstArgument(p: Cursor, name: string, found: Arguments): boolean {
  if (name === "extract" && (p.peek().key === "FROM" || (p.key === "WEEK" && p.peek().key === "("))) {
    while (p.key !== "FROM") skipItem(p);
    return true;
  }
  if (name === "raise" && p.acceptAny(RAISE_ACTIONS)) return p.key === ",";
  const typeFirst =
    CONVERTS.has(name) &&
    (p.dialect.convertsTypeFirst ||
      (TYPE_NAMES.has(p.key) && (p.peek().key === "(" || !TYPE_NAMES.has(p.peek(2).key)) && p.peek().key !== "USING"));
  if (!typeFirst && !(name === "identity" && p.dialect.typedIdentity)) return false;
  found.types = [parseType(p)];
  return p.key === ",";
}

function parseArgument(p: Cursor, name: string, found: Arguments): void {
  if (p.token.kind === "word" && (LEADING_WORDS.has(p.key) || p.key === "FROM") && WORDY.test(name)) {
    const next = p.peek();
    const isWord =
      next.key === "FROM" ? name === "trim" : next.kind !== "symbol" && next.key !== "VALUE" && startsOperand(p, next);
    if (p.key !== "FROM" && isWord) {
      p.advance();
      // XMLELEMENT(NAME tag, …)
      if (p.previous.key === "NAME") return void p.advance();
    }
    p.accept("FROM");
  }
  found.args.push(parseArgumentValue(p));
}

export function parseArgumentValue(p: Cursor): Expression {
  const { start, key, kind } = p.token;
  const next = p.peek();
  if (p.acceptIf(key === "VARIADIC" && isName(next) && next.key !== key)) return parseArgumentValue(p);
  if (next.key === "=>" || (next.key === ":=" && kind !== "variable")) {
    const label = parseAnyName(p);
    p.advance();
    p.enter();
    return p.leave({ kind: "labelled", start, label, value: parseArgumentValue(p), end: p.end });
  }
  if (atTableArgument(key, next)) return parseTableArgument(p);
  if (key === "SELECT" || key === "FROM" || (key === "WITH" && next.key !== "(")) {
    return subquery(parseQuery(p), "value", start, p.end);
  }
  const value = parseLambda(p) ?? parseExpression(p);
  return value.kind === "subquery" && continuesQuery(p) && p.key !== "ORDER" && p.key !== "LIMIT"
    ? subquery(continueQuery(p, value.query), "value", start, p.end)
    : value;
}

function atTableArgument(key: string, next: Token): boolean {
  if (key === "TABLE") return next.key === "(" || isName(next);
  return MODEL_WORDS.has(key) && isName(next) && !AGGREGATE_CLAUSES.has(next.key);
}

/** `TABLE t`, `TABLE(t)`, `TABLE(SELECT …)` or BigQuery's `MODEL m`. */
function parseTableArgument(p: Cursor): Expression {
  const { start, key } = p.advance();
  const wrapped = p.accept("(");
  const query = startsQuery(p) ? parseQuery(p) : selectTable(parseTableName(p));
  if (wrapped) p.expect(")");
  return key === "CONNECTION" ? literal("other", start, p.end) : subquery(query, "table", start, p.end);
}

function parseLambda(p: Cursor): Expression | null {
  const { start } = p.token;
  const keyword = p.key === "LAMBDA" && isName(p.peek());
  if (keyword) p.advance();
  else if (!atLambda(p)) return null;
  const parameters =
    p.key === "(" ? p.parenthesized(parseParameter) : keyword ? p.list(parseName) : [parseParameter(p)];
  p.expect(keyword ? ":" : "->");
  return { kind: "lambda", start, parameters, body: parseExpression(p), end: p.end };
}

function parseParameter(p: Cursor): Identifier {
  const name = parseName(p);
  if (p.token.kind === "word") parseType(p);
  return name;
}

function atLambda(p: Cursor): boolean {
  const { arrow } = p.dialect;
  if (arrow === "json") return false;
  const wrapped = p.key === "(";
  let token = wrapped ? p.peek() : p.token;
  for (let words = 0; isName(token) || (wrapped && token.key === ","); words++) {
    if (!wrapped && words === 2) return false;
    token = p.after(token);
  }
  if (wrapped && token.key !== ")") return false;
  if (wrapped) token = p.after(token);
  if (token.key !== "->") return false;
  const body = p.after(token).kind;
  return arrow === "lambda" || wrapped || (body !== "string" && body !== "number");
}

function parseArgumentClause(p: Cursor, name: string, found: Arguments): void {
  const { args } = found;
  if (p.accept("ORDER", "BY") || p.accept("PARTITION", "BY") || p.accept("GROUP", "BY")) steer(found, parseOrdering(p));
  else if (p.accept("HAVING", "MAX") || p.accept("HAVING", "MIN") || p.accept("LIMIT") || p.accept("WHERE")) {
    steer(found, parseExpressions(p));
  } else if (p.accept("IGNORE", "NULLS") || p.accept("RESPECT", "NULLS")) return;
  else if (p.accept("SEPARATOR")) args.push(parseExpression(p));
  else if (p.accept("AS")) parseArgumentLabel(p, name, found);
  else if (!WORDY.test(name) && !CASTS.has(name)) p.fail('"," or ")"');
  else if (p.accept("RETURNING") || p.accept("USING") || p.accept("TO")) parseType(p);
  else if (p.key === "COLUMNS") found.columns = parseColumnsClause(p);
  else if (p.accept("FORMAT", "JSON") || p.accept("BY", "VALUE") || p.accept("PASSING", "BY")) p.accept("VALUE");
  else if (p.acceptAny(JOINING_WORDS) || p.token.kind === "string") args.push(parseExpression(p));
  else if (!p.acceptAny(OPTION_WORDS))
    args.push(p.previous.key === "REF" || p.previous.key === "VALUE" ? parseExpression(p) : p.fail('"," or ")"'));
}

function parseArgumentLabel(p: Cursor, name: string, found: Arguments): void {
  const { args } = found;
  const value = args.at(-1);
  if (CASTS.has(name) || name === "weight_string" || name === "validate_conversion" || !value)
    found.types = [parseType(p)];
  else args[args.length - 1] = { kind: "labelled", start: value.start, label: parseAnyName(p), value, end: p.end };
}

/** The outputs of JSON_TABLE and XMLTABLE. */
function parseColumnsClause(p: Cursor): Identifier[] {
  p.expect("COLUMNS");
  p.enter();
  return p.leave((p.key === "(" ? p.parenthesized(parseOutputColumn) : p.list(parseOutputColumn)).flat());
}

export function parseOutputColumn(p: Cursor): Identifier[] {
  if (p.key === "NESTED" && (p.peek().key === "PATH" || p.peek().kind === "string")) {
    while (!p.at("COLUMNS")) skipItem(p);
    return parseColumnsClause(p);
  }
  const name = parseAnyName(p);
  if (p.token.kind === "word" && p.key !== "FOR" && p.key !== "AS") parseType(p);
  skipToListEnd(p);
  return [name];
}

function steer(found: Arguments, expressions: readonly Expression[]): void {
  found.steering = found.steering.concat(expressions);
}

/** WITHIN GROUP, FILTER, KEEP, IGNORE NULLS and OVER. */
function parseSuffixes(p: Cursor, found: Arguments): Window | null {
  for (;;) {
    if (p.accept("WITHIN", "GROUP", "(")) {
      p.expect("ORDER");
      p.expect("BY");
      const keys = parseOrdering(p);
      // PERCENTILE_CONT(0.5) and MODE() take their value from the ordering.
      if (!found.args.some((arg) => arg.kind !== "literal")) append(found.args, keys);
      else steer(found, keys);
    } else if (p.accept("FILTER", "(")) {
      p.accept("WHERE");
      steer(found, [parseExpression(p)]);
    } else if (p.accept("KEEP", "(", "DENSE_RANK")) {
      p.advance();
      p.expect("ORDER");
      p.expect("BY");
      steer(found, parseOrdering(p));
    } else if (p.accept("IGNORE", "NULLS") || p.accept("RESPECT", "NULLS") || skipFromEnd(p)) continue;
    else return p.key === "OVER" && (p.peek().key === "(" || isName(p.peek())) ? parseOver(p) : null;
    p.expect(")");
  }
}

/** NTH_VALUE(…) FROM LAST */
function skipFromEnd(p: Cursor): boolean {
  if (p.key !== "FROM" || !ENDS.has(p.peek().key) || !AFTER_FROM_END.has(p.peek(2).key)) return false;
  return p.accept("FROM", p.peek().key);
}
