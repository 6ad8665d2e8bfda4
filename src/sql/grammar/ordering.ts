// ORDER BY and GROUP BY lists.

import { wordSet } from "../../model/collections.ts";
import type { Expression } from "../ast.ts";
import type { Cursor } from "../cursor.ts";
import { parseExpression } from "./expressions.ts";
import { phrases, skipParentheses, skipPhrase } from "./skip.ts";

const DIRECTIONS = phrases("ASC, DESC, NULLS FIRST, NULLS LAST");
const FILL_WORDS = wordSet("FROM TO STEP STALENESS");
const TOTALS = phrases("WITH ROLLUP, WITH CUBE, WITH TOTALS");

export function parseOrdering(p: Cursor): Expression[] {
  return p.list(parseOrderKey);
}

export function parseOrderKey(p: Cursor): Expression {
  const key = parseExpression(p);
  skipDirection(p);
  return key;
}

export function skipDirection(p: Cursor): void {
  if (p.token.kind !== "word") return;
  if (p.key === "USING" && p.peek().kind === "symbol" && p.peek().key !== "(") {
    do p.advance();
    while (/^[<>=~]$/.test(p.key));
  }
  while (skipPhrase(p, DIRECTIONS));
  if (p.accept("COLLATE")) p.advance();
  if (p.accept("WITH", "FILL")) while (p.acceptAny(FILL_WORDS)) parseExpression(p);
  if (p.accept("INTERPOLATE")) skipParentheses(p);
}

export function parseGrouping(p: Cursor): Expression[] | "all" {
  if (p.key === "ALL" && p.peek().key !== "(" && p.advance()) {
    // T-SQL's and Postgres's GROUP BY ALL a, b
    if (p.token.kind !== "quoted" && p.peek().key !== "," && p.peek().key !== "." && p.peek().key !== "(") return "all";
  }
  p.accept("DISTINCT");
  const keys: Expression[] = [];
  do addGroupingKeys(p, keys);
  while ((p.accept(",") && !(p.dialect.trailingCommas && endsList(p))) || p.at("GROUPING", "SETS"));
  while (skipPhrase(p, TOTALS));
  if (p.at("GROUPING", "SETS")) addGroupingKeys(p, keys);
  return keys;
}

function endsList(p: Cursor): boolean {
  return p.key === ")" || p.key === ";" || p.key === "HAVING" || p.at("ORDER", "BY");
}

function addGroupingKeys(p: Cursor, keys: Expression[]): void {
  if (
    p.accept("GROUPING", "SETS") ||
    ((p.key === "ROLLUP" || p.key === "CUBE") && p.peek().key === "(" && p.advance())
  ) {
    p.enter();
    p.leave(p.parenthesized(() => addGroupingKeys(p, keys)));
    return;
  }
  const key = parseOrderKey(p);
  if (key.kind === "struct") for (const field of key.fields) keys.push(field.expression);
  else keys.push(key);
}
