// The values that operators join: columns, literals, CASE, parentheses, and the paths and casts that follow them.

import { wordSet } from "../../../model/collections.ts";
import {
  type Access,
  type CastType,
  type Expression,
  type Identifier,
  literal,
  NONE,
  operation,
  plainIdentifier,
  type SelectItem,
  subquery,
  windowKeys,
} from "../../ast.ts";
import type { Cursor } from "../../cursor.ts";
import type { Token } from "../../tokens.ts";
import { BATCH_WORDS, INTERVAL_UNIT, isName, RESERVED, startsQuery, startsStatementOrClause } from "../keywords.ts";
import { parseAnyName, parseName, parsePath } from "../names.ts";
import { continueQuery, continuesQuery, parseQuery } from "../query/query.ts";
import { parseStar, patternAsStar } from "../query/star.ts";
import { parseType, skipIntervalUnit } from "../skip.ts";
import { parseCall } from "./calls.ts";
import { parseArray, parseBraces, parseConstructor, parseLocalValues } from "./constructors.ts";
import { parseConjunct, parseExpression } from "./expressions.ts";
import { parseOver } from "./windows.ts";

const REGISTERS = wordSet("DATE TIME TIMESTAMP TIMEZONE USER SCHEMA SERVER SQLID");
const CONSTANTS = wordSet(`NULL TRUE FALSE DEFAULT CURRENT_DATE CURRENT_TIME CURRENT_TIMESTAMP LOCALTIME LOCALTIMESTAMP
  CURRENT_USER SESSION_USER SYSTEM_USER CURRENT_ROLE CURRENT_CATALOG CURRENT_SCHEMA`);
const LITERAL_TYPES =
  wordSet(`DATE TIME TIMESTAMP TIMESTAMPTZ TIMETZ TIMESTAMP_NTZ TIMESTAMP_LTZ TIMESTAMP_TZ DATETIME JSON
  JSONB NUMERIC BIGNUMERIC DECIMAL BIGDECIMAL REAL DOUBLE FLOAT FLOAT8 INT INT4 INT8 INTEGER BIGINT SMALLINT TINYINT BOOLEAN
  BOOL UUID CHAR VARCHAR TEXT BIT BYTEA INET CIDR POINT BOX CIRCLE POLYGON XML IPADDRESS GEOMETRY`);
/** One look-up here spares an ordinary column three. */
const NOT_PLAIN_NAMES = new Set([...CONSTANTS, ...RESERVED, ...BATCH_WORDS, "LIMIT"]);
const OPERAND_SYMBOLS = wordSet("( [ { - + ~ : ? NOT CASE NULL");
const PRINTF_PARAMETER = /%[sdfIL]\b/y;
const QUANTIFIERS = wordSet("ANY ALL SOME");
const CURSOR_ATTRIBUTES = wordSet("ROWCOUNT FOUND NOTFOUND ISOPEN");

export function startsOperand(p: Cursor, token: Token): boolean {
  if (token.kind === "word")
    return !RESERVED.has(token.key) || OPERAND_SYMBOLS.has(token.key) || p.after(token).key === ".";
  if (token.kind === "symbol") return OPERAND_SYMBOLS.has(token.key);
  return token.kind !== "end" && token.kind !== "separator" && token.kind !== "command";
}

export function parseOperand(p: Cursor): Expression {
  const { start } = p.token;
  const { depth } = p;
  let operand = parsePrimary(p);
  while (p.token.kind === "symbol") {
    const longer = parseSuffix(p, operand, start);
    if (!longer) break;
    // Each link of `a::t[1].f()` wraps the last, so a chain counts as nesting.
    p.enter();
    operand = longer;
  }
  p.depth = depth;
  return operand;
}

function parseSuffix(p: Cursor, operand: Expression, start: number): Expression | null {
  switch (p.key) {
    case "::":
      return parseCastSuffix(p, operand, start);
    case "?":
      // Databricks's cast that gives NULL on failure.
      return p.acceptBefore("?", "::") ? parseCastSuffix(p, operand, start) : null;
    case "(":
      // Oracle's outer join mark.
      return p.accept("(", "+", ")") ? operand : null;
    case ":=":
      if (operand.kind !== "variable") return null;
      p.advance();
      return { kind: "labelled", start, label: plainIdentifier(operand.name), value: parseExpression(p), end: p.end };
    case ".":
      return p.acceptBefore(".", "*") ? parseStar(p, operand, start) : parseAccess(p, operand, start);
    case ":":
    case "->":
    case "->>":
    case "[":
      return parseAccess(p, operand, start);
    default:
      return null;
  }
}

function parseCastSuffix(p: Cursor, first: Expression, start: number): Expression {
  // T-SQL's geography::Point(…)
  if (p.acceptIf(p.dialect.staticMethods && p.peek(2).key === "(")) return parseCall(p, [parseName(p)], start);
  const types: CastType[] = [];
  while (p.accept("::")) types.push(parseType(p));
  return operation("cast", [first], { start, end: p.end }, NONE, types);
}

function parseAccess(p: Cursor, base: Expression, start: number): Expression | null {
  const steps: Access["steps"][number][] = [];
  for (;;) {
    const { key } = p.token;
    if (key === "." && p.peek().key !== "*" && p.peek().key !== ".") {
      p.advance();
      if (p.key === "[") continue;
      const field = parseAnyName(p);
      if (p.key === "(") {
        const receiver = steps.length > 0 ? { kind: "access" as const, start, end: p.end, base, steps } : base;
        return parseCall(p, [field], start, receiver);
      }
      steps.push(field);
    } else if (key === ":" && startsColonPath(p, base)) {
      p.advance();
      if (p.key !== "[") steps.push(parseAnyName(p));
    } else if ((key === "->" || key === "->>") && p.peek().kind === "string") {
      p.advance();
      steps.push(plainIdentifier(p.string().replace(/^\$\.?/, "")));
    } else if (key === "[") steps.push(parseSubscript(p));
    else break;
  }
  return steps.length > 0 ? { kind: "access", start, end: p.end, base, steps } : null;
}

function startsColonPath(p: Cursor, base: Expression): boolean {
  if (!p.dialect.colonPaths || base.kind === "literal" || (p.inSubscript && p.dialect.slices)) return false;
  const next = p.peek();
  return next.kind === "word" || next.kind === "quoted" || next.key === "[";
}

function parseSubscript(p: Cursor): Access["steps"][number] {
  const { start } = p.advance();
  if (p.token.kind === "string" && p.peek().key === "]") {
    const field = plainIdentifier(p.string());
    p.advance();
    return field;
  }
  const outer = p.inSubscript;
  p.inSubscript = true;
  const bounds: Expression[] = [];
  do if (p.key !== ":" && p.key !== "::" && p.key !== "]" && !p.accept("*")) bounds.push(parseExpression(p));
  while (p.accept(":") || p.accept("::") || p.accept(","));
  p.inSubscript = outer;
  p.expect("]");
  return { index: operation("other", bounds, { start, end: p.end }) };
}

function parsePrimary(p: Cursor): Expression {
  const { token } = p;
  switch (token.kind) {
    case "word":
      return parseWord(p);
    case "quoted":
      return parseColumnOrCall(p);
    case "number":
      p.advance();
      return literal("number", token.start, token.end);
    case "string":
      p.advance();
      // Strings side by side are one string, unless the second may be an alias.
      if (p.token.kind !== "string" || !p.dialect.joinsAdjacentStrings) {
        return literal("string", token.start, token.end);
      }
      return parseAdjacentStrings(p, token);
    case "placeholder":
      return p.peek().key === "." || p.peek().key === "(" ? parseColumnOrCall(p) : variable(p, p.advance().start);
    case "variable":
      return variable(p, p.advance().start);
    default:
      return parseSymbol(p);
  }
}

function parseAdjacentStrings(p: Cursor, first: Token): Expression {
  const pieces = [literal("string", first.start, first.end)];
  while (p.token.kind === "string") pieces.push(literal("string", p.token.start, p.advance().end));
  return operation("concat", pieces, { start: first.start, end: p.end });
}

function variable(p: Cursor, start: number): Expression {
  return { kind: "variable", start, end: p.end, name: p.source.text.slice(start, p.end).toLowerCase() };
}

function parseSymbol(p: Cursor): Expression {
  const { start, key } = p.token;
  switch (key) {
    case "(":
      return parseParentheses(p);
    case "*":
      return parseStar(p, null);
    case "[":
      return parseArray(p, start);
    case "{":
      return parseBraces(p);

    case "?":
      p.advance();
      if (p.adjacent() && p.token.kind === "number") p.advance();
      return variable(p, start);
    case "%":
      return p.raw(PRINTF_PARAMETER) === null ? p.fail("a value") : variable(p, start);
    case ":":
    case "&":
      while (p.accept(key));
      if (!p.adjacent()) p.fail("a parameter's name");
      parseAnyName(p);
      return variable(p, start);
    default:
      return p.fail("a value");
  }
}

function parseWord(p: Cursor): Expression {
  const { key, start } = p.token;
  const next = p.peek();
  if (next.key === ".") return parseColumnOrCall(p);
  if (next.key === "%" && p.dialect.plsql && CURSOR_ATTRIBUTES.has(p.peek(2).key)) {
    p.seek(p.peek(2).end);
    return literal("other", start, p.end);
  }
  switch (key) {
    case "CASE":
      return parseCase(p);
    case "EXISTS":
      if (next.key !== "(" || !(startsQuery(p, p.peek(2)) || p.peek(2).key === "(")) break;
      p.advance();
      return parseExists(p, start);
    case "INTERVAL":
      if (next.kind === "symbol" ? next.key === "(" || isSign(p, next) : startsOperand(p, next))
        return parseInterval(p);
      break;
    case "ARRAY":
    case "STRUCT":
    case "RANGE":
    case "MAP":
      if (next.key === "[" || next.key === "{" || (next.key === "<" && opensType(p))) return parseConstructor(p);
      break;
    case "NEXT":
    case "PREVIOUS":
      if (!p.accept(key, "VALUE", "FOR")) break;
      parsePath(p);
      if (p.key !== "OVER") return literal("other", start, p.end);
      return operation("other", windowKeys(parseOver(p)), { start, end: p.end });
    // Db2's CURRENT TIMESTAMP
    case "CURRENT":
      if (!REGISTERS.has(next.key)) break;
      p.advance();
      return literal("other", start, p.advance().end);
    case "WITH":
      if (next.key === "(") return parseLocalValues(p);
      break;
    case "DOUBLE":
    case "CHARACTER":
      if (p.peek(2).kind !== "string" || !(p.accept(key, "PRECISION") || p.accept(key, "VARYING"))) break;
      return literal("other", start, p.advance().end);
    case "APPROXIMATE":
    case "NEW":
      // Redshift's APPROXIMATE COUNT(…) and Oracle's NEW point(…)
      p.acceptIf(isName(next) && p.peek(2).key === "(" && p.peek(2).start === next.end);
      break;
    case "TIMESTAMP":
    case "TIME":
      if ((next.key !== "WITH" && next.key !== "WITHOUT") || p.peek(2).key !== "TIME") break;
      parseType(p);
      p.string();
      return literal("other", start, p.end);
    case "GROUP":
    case "ORDER":
      if (next.key === "BY") p.fail("a value");
      break;
    case "END":
      if (p.previous.key !== "," && p.previous.key !== "SELECT" && next.key !== ",") p.fail("a value");
  }
  if (!NOT_PLAIN_NAMES.has(key) && next.kind !== "string" && next.kind !== "placeholder") return parseColumnOrCall(p);
  if (CONSTANTS.has(key) && next.key !== "(") return literal("other", start, p.advance().end);
  if (RESERVED.has(key) || (next.kind !== "symbol" && startsStatementOrClause(p))) p.fail("a value");
  const isType =
    LITERAL_TYPES.has(key) ||
    key.startsWith("_") ||
    (next.kind === "string" && p.dialect.anyTypedLiteral && !p.dialect.stringAliases);
  if ((next.kind === "string" || next.kind === "placeholder") && isType) {
    p.advance();
    return literal("other", start, p.advance().end);
  }
  return parseColumnOrCall(p);
}

/** `INTERVAL -1 DAY`, and not a column in `interval - 1`. */
function isSign(p: Cursor, token: Token): boolean {
  if (token.key === "?" || token.key === ":" || token.key === "%") return true;
  return (token.key === "-" || token.key === "+") && (p.after(token).start === token.end || p.peek(3).kind === "word");
}

/** `ARRAY<INT64>[…]`, and not a column in `range < 5`. */
function opensType(p: Cursor): boolean {
  return p.key === "ARRAY" || p.key === "STRUCT" || (p.peek().start === p.token.end && p.peek(3).key === ">");
}

function parseColumnOrCall(p: Cursor): Expression {
  const { start } = p.token;
  const parts: Identifier[] = [parseAnyName(p)];
  while (p.key === "." && p.peek().kind !== "symbol") {
    p.advance();
    parts.push(parseAnyName(p));
  }
  if (p.dialect.databaseLinks && p.token.kind === "variable" && p.adjacent()) parsePath(p);
  if (p.key === "(" && !p.at("(", "+", ")") && !startsNextStatement(p)) {
    return parseCall(p, parts, start);
  }
  const last = parts[parts.length - 1] as Identifier;
  if (parts.length > 1 && (last.key === "nextval" || last.key === "currval")) return literal("other", start, p.end);
  if (last.form === "quoted" && p.dialect.regexNames && /\.[*+]/.test(last.name)) {
    const span = { start, end: p.end };
    return patternAsStar(
      span,
      parts.length > 1 ? { ...span, kind: "column", parts: parts.slice(0, -1) } : null,
      last.name,
    );
  }
  return { kind: "column", start, end: p.end, parts };
}

function startsNextStatement(p: Cursor): boolean {
  return (
    p.dialect.optionalSemicolons && p.peek().key === "SELECT" && p.startsLine() && !QUANTIFIERS.has(p.previous.key)
  );
}

function parseExists(p: Cursor, start: number): Expression {
  const inner = parseParentheses(p);
  return inner.kind === "subquery" ? subquery(inner.query, "exists", start, p.end) : inner;
}

function parseParentheses(p: Cursor): Expression {
  const { start } = p.advance();
  const outer = p.inSubscript;
  p.inSubscript = false;
  const inner = parseInsideParentheses(p, start);
  p.inSubscript = outer;
  p.expect(")");
  return inner;
}

function parseInsideParentheses(p: Cursor, start: number): Expression {
  if (startsQuery(p) && !(p.key === "VALUES" && atColumnInParentheses(p)))
    return subquery(parseQuery(p), "value", start, p.token.end);
  const fields: SelectItem[] = [];
  while (p.key !== ")") {
    const expression = parseExpression(p);
    if (fields.length === 0) {
      if (p.key === ")") return expression;
      // `((SELECT …) UNION …)` turns out to be a query only now.
      if (expression.kind === "subquery" && continuesQuery(p)) {
        return subquery(continueQuery(p, expression.query), "value", start, p.token.end);
      }
    }
    fields.push({ expression, alias: p.accept("AS") ? parseAnyName(p) : null });
    if (!p.accept(",")) break;
    if (p.key === ")" && !p.dialect.trailingCommas) p.fail("a value");
  }
  return { kind: "struct", start, end: p.token.end, fields };
}

/** MySQL's `VALUES(column)` in an upsert. */
function atColumnInParentheses(p: Cursor): boolean {
  return p.peek().key === "(" && isName(p.peek(2)) && p.peek(3).key === ")" && p.peek(4).key !== ",";
}

function parseCase(p: Cursor): Expression {
  const { start } = p.advance();
  const conditions = p.key === "WHEN" ? [] : [parseExpression(p)];
  const results: Expression[] = [];
  do {
    p.expect("WHEN");
    do conditions.push(parseExpression(p));
    while (p.accept(","));
    p.expect("THEN");
    results.push(parseExpression(p));
  } while (p.key === "WHEN");
  if (p.accept("ELSE")) results.push(parseExpression(p));
  p.expect("END");
  if (p.dialect.plsql) p.accept("CASE");
  return { kind: "case", start, end: p.end, conditions, results };
}

function parseInterval(p: Cursor): Expression {
  const { start } = p.advance();
  p.enter();
  const amounts: Expression[] = [];
  do {
    const quoted = p.token.kind === "string" && p.peek().key !== "::";
    const counted = p.token.kind === "number" && INTERVAL_UNIT.test(p.peek().key);
    amounts.push(
      quoted || counted ? literal(quoted ? "string" : "number", p.token.start, p.advance().end) : parseConjunct(p),
    );
  } while (skipIntervalUnit(p) && atFurtherAmount(p));
  return p.leave(operation("other", amounts, { start, end: p.end }));
}

/** The `2 MONTHS` of `INTERVAL 1 YEAR 2 MONTHS`. */
function atFurtherAmount(p: Cursor): boolean {
  return (p.token.kind === "number" || p.token.kind === "string") && INTERVAL_UNIT.test(p.peek().key);
}
