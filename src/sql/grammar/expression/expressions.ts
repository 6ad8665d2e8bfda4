// Operators. Lineage needs no precedence, so an expression is a flat run of operands, and a long one costs no stack.

import { wordSet } from "../../../model/collections.ts";
import { type Expression, type Operation, operation, selectTable, subquery } from "../../ast.ts";
import type { Cursor } from "../../cursor.ts";
import type { Token } from "../../tokens.ts";
import { isName } from "../keywords.ts";
import { parseAnyName, parsePath, parseTableName } from "../names.ts";
import { skipIntervalUnit, skipParentheses } from "../skip.ts";
import { parseOperand, startsOperand } from "./operands.ts";

const OPERATOR_SYMBOLS = wordSet("+ - * / < > = ~ ! @ # % ^ & | ? || -> ->> |>");
const PARAMETER_SIGILS = wordSet("? % &");
const BEFORE_PARAMETER = wordSet("= < > + - * / ||");
const PREFIX_SYMBOLS = wordSet("+ - ~ ! @ | || # NOT");
const PREFIX_WORDS = wordSet("PRIOR CONNECT_BY_ROOT BINARY VARIADIC");
const PATTERN_WORDS = wordSet("LIKE ILIKE RLIKE REGEXP IREGEXP GLOB MATCH LIKEC LIKE2 LIKE4");
const IS_WORDS = wordSet(`NULL TRUE FALSE UNKNOWN NAN INFINITE EMPTY JSON VALUE SCALAR ARRAY OBJECT DOCUMENT NORMALIZED
  NFC NFD NFKC NFKD PRESENT STRICT LAX`);
const MULTISET_WORDS = wordSet("UNION INTERSECT EXCEPT ALL DISTINCT");
const QUANTIFIERS = wordSet("ANY ALL SOME");
const SPACED_COMPARISONS = wordSet("<= >= <> != !< !> ^=");
const NEGATABLE = wordSet("IN BETWEEN SIMILAR MEMBER SUBMULTISET");

export function parseExpression(p: Cursor): Expression {
  p.enter();
  const { start } = p.token;
  const first = parseConjunct(p);
  if (!atLogic(p)) return p.leave(first);
  const operands = [first];
  const signs = [""];
  while (atLogic(p)) {
    signs.push(p.advance().key);
    operands.push(parseConjunct(p));
  }
  return p.leave(operation("logic", operands, { start, end: p.end }, signs));
}

export function parseExpressions(p: Cursor): Expression[] {
  return p.list(parseExpression);
}

/** A value in the row of an INSERT. */
export function parseInsertedValue(p: Cursor): Expression {
  const { start } = p.token;
  const value = parseExpression(p);
  p.noteColumn(start, undefined, value.kind === "column");
  return value;
}

function atLogic(p: Cursor): boolean {
  const { key } = p.token;
  return key === "AND" || key === "OR" || (key === "XOR" && startsOperand(p, p.peek()));
}

/** Everything that binds tighter than AND. */
export function parseConjunct(p: Cursor): Expression {
  const { start } = p.token;
  const prefix = takePrefixes(p);
  const prefixed = prefix !== "";
  const first = parseOperand(p);
  const { key, kind } = p.token;
  if (!prefixed && (key === "," || key === ")" || key === "AS" || (kind !== "symbol" && kind !== "word"))) return first;

  const operands = [first];
  const signs = [prefix];
  let operator: Operation["operator"] | null = prefixed ? "other" : null;
  // The AND of each BETWEEN and the colon of each `a ? b : c` still to come.
  let awaited: string[] | undefined;
  for (;;) {
    const opening = p.token;
    let found: OperatorKind;
    if (awaited !== undefined && p.acceptIf(p.key === awaited.at(-1))) {
      awaited.pop();
      found = "other";
    } else found = p.token.kind === "symbol" ? takeSymbols(p) : takeWords(p, operands);
    if (found === null) break;
    if (found === "between" || found === "choice") {
      awaited ??= [];
      awaited.push(found === "between" ? "AND" : ":");
    }
    operator = found === "concat" && operator !== "other" ? "concat" : "other";
    const sign = keysSince(p, opening);
    signs.push(found === "postfix" ? sign : sign + takePrefixes(p));
    if (found !== "postfix") operands.push(parseOperand(p));
  }
  if (awaited?.includes("AND")) p.fail("AND");
  return operator === null ? first : operation(operator, operands, { start, end: p.end }, signs);
}

type OperatorKind = "concat" | "other" | "between" | "choice" | "postfix" | null;

/** The tokens taken from `first` on, as one operator: `<=`, `ISNOTNULL`. */
function keysSince(p: Cursor, first: Token): string {
  if (p.previous === first) return first.key;
  let keys = "";
  for (let token = first; token.start < p.token.start; token = p.after(token)) keys += token.key;
  return keys;
}

function takePrefixes(p: Cursor): string {
  const first = p.token;
  for (;;) {
    if (p.acceptAny(PREFIX_SYMBOLS)) {
      // Postgres's square and cube roots: |/ and ||/
      if (p.previous.key.startsWith("|")) p.expect("/");
    } else if (PREFIX_WORDS.has(p.key) && p.peek().kind !== "symbol" && startsOperand(p, p.peek())) p.advance();
    else return keysSince(p, first);
  }
}

/** Takes a run of touching symbols as one operator, which covers every dialect's and every extension's. */
function takeSymbols(p: Cursor): OperatorKind {
  const { key } = p.token;
  if (!OPERATOR_SYMBOLS.has(key) || key === "|>") return null;

  // PL/SQL's <<label>>
  if (key === "<" && p.blockDepth > 0 && p.peek().key === "<" && p.peek(3).key === ">") return null;
  const first = p.advance();
  while (continuesOperator(p, first)) p.advance();
  if (key === "!" && p.previous === first && p.dialect.postfixFactorial) return "postfix";
  if (p.previous !== first) return "other";
  if (key === "?") return "choice";
  return key === "+" || key === "||" ? "concat" : "other";
}

function continuesOperator(p: Cursor, first: Token): boolean {
  const { key } = p.token;
  const isSecond = p.previous === first;
  if (key === "=>") return isSecond && first.key === "<";
  if (!OPERATOR_SYMBOLS.has(key)) return false;
  if (!p.adjacent()) return isSecond && SPACED_COMPARISONS.has(first.key + key);
  // In `a=?` and `a<%s` the sigil starts a parameter, but in `a <% b` it does not.
  const mayBeParameter = PARAMETER_SIGILS.has(key) && BEFORE_PARAMETER.has(p.previous.key);
  return !mayBeParameter || (key !== "?" && p.peek().start > p.token.end);
}

function takeWords(p: Cursor, operands: Expression[]): OperatorKind {
  const { key } = p.token;
  switch (key) {
    case "NOT":
      return takeNegated(p, operands);
    case "IS":
      return takeIs(p);
    case "IN":
      return takeIn(p, operands);
    case "GLOBAL":
      if (p.peek().key !== "IN" && !p.at(key, "NOT", "IN")) return null;
      p.advance();
      return takeWords(p, operands);
    case "BETWEEN":
      p.advance();
      if (!p.accept("SYMMETRIC")) p.accept("ASYMMETRIC");
      return "between";
    case "ISNULL":
    case "NOTNULL":
      return p.acceptIf(p.peek().key !== "(") ? "postfix" : null;
    case "UESCAPE":
      if (!p.acceptIf(p.peek().kind === "string")) return null;
      p.advance();
      return "postfix";
    case "WITH":
      return p.accept("WITH", "QUERY", "EXPANSION") ? "postfix" : null;
    case "COLLATE":
      p.advance();
      parsePath(p);
      return "postfix";
    case "AT":
      if (p.accept("AT", "LOCAL")) return "postfix";
      return p.accept("AT", "TIME", "ZONE") ? "other" : null;
    case "SIMILAR":
      return p.accept("SIMILAR", "TO") ? "other" : null;
    case "SOUNDS":
      return p.accept("SOUNDS", "LIKE") ? "other" : null;
    case "MEMBER":
    case "SUBMULTISET":
      return p.accept(key, "OF") ? "other" : null;
    case "MULTISET":
      if (!MULTISET_WORDS.has(p.peek().key)) return null;
      do p.advance();
      while (MULTISET_WORDS.has(p.key));
      return "other";
    case "OPERATOR":
      if (p.peek().key !== "(") return null;
      p.advance();
      skipParentheses(p);
      return "other";
    case "DIV":
    case "MOD":
    case "ESCAPE":
    case "OVERLAPS":
      return takeBeforeOperand(p);
    case "DAY":
    case "YEAR":
      // Oracle's (a - b) DAY TO SECOND
      return (p.peek().key === "TO" || p.peek(4).key === "TO") && skipIntervalUnit(p) ? "postfix" : null;
    case "DAYS":
      // `d + 30 days`, unless it ends a select item and so may be an alias.
      return p.acceptIf(p.previous.kind === "number" && p.peek().key !== "," && p.peek().key !== "FROM")
        ? "postfix"
        : null;
    default:
      return PATTERN_WORDS.has(key) ? takeBeforeOperand(p) : null;
  }
}

/** These words are not reserved, so each is an operator only where an operand follows. */
function takeBeforeOperand(p: Cursor): OperatorKind {
  const next = p.peek();
  if (!startsOperand(p, next) && !(p.key.endsWith("LIKE") && next.key !== "," && next.key !== "FROM")) return null;
  p.advance();
  if (QUANTIFIERS.has(p.key) && p.peek().key === "UNNEST") p.advance();
  return "other";
}

function takeNegated(p: Cursor, operands: Expression[]): OperatorKind {
  if (p.accept("NOT", "NULL")) return "postfix";
  const { key } = p.peek();
  if (!NEGATABLE.has(key) && !PATTERN_WORDS.has(key)) return null;
  p.advance();
  return takeWords(p, operands) ?? p.fail("a value");
}

function takeIs(p: Cursor): OperatorKind {
  p.advance();
  p.accept("NOT");
  if (p.accept("DISTINCT", "FROM")) return "other";
  if (p.accept("A", "SET")) return "postfix";
  if (p.accept("OF")) {
    p.accept("TYPE");
    skipParentheses(p);
    return "postfix";
  }
  // SQLite's `a IS b`
  if (!IS_WORDS.has(p.key)) return "other";
  const first = p.advance();
  if (first.key === "JSON" || first.key.startsWith("NF")) {
    while (p.acceptAny(IS_WORDS));
    if (p.accept("WITH", "UNIQUE") || p.accept("WITHOUT", "UNIQUE")) p.accept("KEYS");
  }
  return "postfix";
}

function takeIn(p: Cursor, operands: Expression[]): OperatorKind {
  // MySQL's MATCH … AGAINST ('x' IN BOOLEAN MODE)
  if (p.at("IN", "BOOLEAN", "MODE") || p.at("IN", "NATURAL", "LANGUAGE")) {
    while (!p.at(")")) parseAnyName(p);
    return "postfix";
  }
  p.advance();
  if (!p.dialect.bareTables || !isName(p.token) || p.peek().key === "(") return "other";
  const name = parseTableName(p);
  operands.push(subquery(selectTable(name), "value", name.start, name.end));
  return "postfix";
}
