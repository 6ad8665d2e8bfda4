// ORDER BY and GROUP BY lists.

import { wordSet } from "../../../model/collections.ts";
import type { Expression, Select } from "../../ast.ts";
import type { Cursor } from "../../cursor.ts";
import { parseExpression } from "../expression/expressions.ts";
import { atClause } from "../keywords.ts";
import { phrases, skipParentheses, skipPhrase } from "../skip.ts";

const DIRECTIONS = phrases("ASC, DESC, NULLS FIRST, NULLS LAST");
const FILL_WORDS = wordSet("FROM TO STEP STALENESS");
const TOTALS = phrases("WITH ROLLUP, WITH CUBE, WITH TOTALS");
const AFTER_GROUPING = wordSet(") ; HAVING QUALIFY UNION");
const SORT_OPERATORS = wordSet("< > = ~");

export function parseOrdering(p: Cursor): Expression[] {
  return p.list(parseOrderKey);
}

function parseOrderKey(p: Cursor): Expression {
  const key = parseExpression(p);
  skipDirection(p);
  return key;
}

export function skipDirection(p: Cursor): void {
  if (p.token.kind !== "word") return;
  if (p.key === "USING" && p.peek().kind === "symbol" && p.peek().key !== "(") {
    do p.advance();
    while (SORT_OPERATORS.has(p.key));
  }
  while (skipPhrase(p, DIRECTIONS));
  if (p.accept("COLLATE")) p.advance();
  if (p.accept("WITH", "FILL")) while (p.acceptAny(FILL_WORDS)) parseExpression(p);
  if (p.accept("INTERPOLATE")) skipParentheses(p);
}

export function parseGrouping(p: Cursor, select: Select): void {
  const keys: Expression[] = [];
  select.groupBy = p.acceptIf(p.key === "ALL" && p.peek().key !== "(") && !atKeyAfterAll(p) ? "all" : keys;
  if (select.groupBy === "all") return;
  p.accept("DISTINCT");
  do addGroupingKeys(p, keys, select);
  while ((p.accept(",") && !(p.dialect.trailingCommas && endsList(p))) || p.at("GROUPING", "SETS"));
  while (skipPhrase(p, TOTALS)) select.subtotals = true;
  if (p.at("GROUPING", "SETS")) addGroupingKeys(p, keys, select);
}

/** T-SQL's and Postgres's GROUP BY ALL a, b */
function atKeyAfterAll(p: Cursor): boolean {
  return p.token.kind === "quoted" || (p.token.kind === "word" && !atClause(p));
}

function endsList(p: Cursor): boolean {
  return AFTER_GROUPING.has(p.key) || p.at("ORDER", "BY");
}

function addGroupingKeys(p: Cursor, keys: Expression[], select: Select): void {
  if (p.accept("GROUPING", "SETS") || p.acceptBefore("ROLLUP", "(") || p.acceptBefore("CUBE", "(")) {
    select.subtotals = true;
    p.enter();
    p.leave(p.parenthesized(() => addGroupingKeys(p, keys, select)));
    return;
  }
  const key = parseOrderKey(p);
  if (key.kind === "struct") for (const field of key.fields) keys.push(field.expression);
  else keys.push(key);
}
