// PIVOT, UNPIVOT and MATCH_RECOGNIZE.

import { append } from "../../../model/collections.ts";
import {
  type Expression,
  type FromItem,
  type FromSource,
  fromItem,
  type Identifier,
  NONE,
  plainIdentifier,
  type Query,
  type SelectItem,
  selectAll,
} from "../../ast.ts";
import type { Cursor } from "../../cursor.ts";
import { parseExpression, parseExpressions } from "../expression/expressions.ts";
import { parseOperand } from "../expression/operands.ts";
import { atClause, isName, startsQuery } from "../keywords.ts";
import { parseAlias, parseAnyName, parseName, parseNames, parseOneOrMore } from "../names.ts";
import { skipItem } from "../skip.ts";
import { parseFrom } from "./from.ts";
import { parseOrdering } from "./ordering.ts";
import { parseQuery } from "./query.ts";
import { parseTableSuffixes } from "./tables.ts";

export function atReshape(p: Cursor): boolean {
  const { key } = p.token;
  return (key === "PIVOT" || key === "UNPIVOT" || key === "MATCH_RECOGNIZE") && atClause(p);
}

export function parseReshapes(p: Cursor, first: FromItem[]): FromItem {
  const { depth } = p;
  let input = first;
  let item: FromItem;
  do {
    p.enter();
    const { key } = p.advance();
    while (p.key !== "(") skipItem(p);
    p.advance();
    item = fromItem(
      key === "PIVOT" ? parsePivot(p, input) : key === "UNPIVOT" ? parseUnpivot(p, input) : parseMatch(p, input),
    );
    p.expect(")");
    parseTableSuffixes(p, item);
    input = [item];
  } while (atReshape(p));
  p.depth = depth;
  return item;
}

function parseAliased(p: Cursor): SelectItem {
  const expression = parseExpression(p);
  return { expression, alias: p.token.kind === "string" ? parseAnyName(p) : parseAlias(p) };
}

function parsePivot(p: Cursor, input: FromItem[]): FromSource {
  const aggregates = p.list(parseAliased);
  p.expect("FOR");
  const keys: Expression[] = [];
  let values: SelectItem[] | null = null;
  let lists = 0;
  do {
    append(keys, p.key === "(" ? p.parenthesized(parseOperand) : p.list(parseOperand));
    p.expect("IN");
    values = parsePivotValues(p, keys);
    lists++;
  } while (isName(p.token) && p.peek().key === "IN");
  if (p.accept("DEFAULT", "ON", "NULL")) parseOperand(p);
  const groupBy = p.accept("GROUP", "BY") ? parseExpressions(p) : null;
  return { kind: "pivot", input, aggregates, keys, values: lists === 1 ? values : null, groupBy };
}

/** Null where the data decides. A subquery that lists the values joins `keys`, since it steers as they do. */
function parsePivotValues(p: Cursor, keys: Expression[]): SelectItem[] | null {
  if (p.key === "(" && startsQuery(p, p.peek())) keys.push(parseOperand(p));
  else if (p.key !== "(" || p.peek().key === "ANY") skipItem(p);
  else return p.parenthesized(parseAliased);
  return null;
}

function parseUnpivot(p: Cursor, input: FromItem[]): FromSource {
  const valueColumns = p.key === "(" ? parseNames(p) : p.list(parseName);
  p.expect("FOR");
  const nameColumns = parseOneOrMore(p, parseName);
  p.expect("IN");
  return { kind: "unpivot", input, valueColumns, nameColumns, groups: p.parenthesized(parseUnpivotGroup) };
}

function parseUnpivotGroup(p: Cursor): Expression[] {
  const group = parseOneOrMore(p, parseExpression);
  if (p.accept("AS") || p.token.kind === "string" || p.token.kind === "number") skipItem(p);
  else parseAlias(p);
  return group;
}

/** DuckDB's `PIVOT t ON key USING sum(x)` and `UNPIVOT t ON a, b INTO NAME n VALUE v`. */
export function parsePivotStatement(p: Cursor): Query {
  const keyword = p.advance();
  const input = startsQuery(p) ? [fromItem({ kind: "query", query: parseQuery(p) })] : parseFrom(p);
  return selectAll(
    [fromItem(keyword.key === "PIVOT" ? parsePivotClauses(p, input) : parseUnpivotClauses(p, input))],
    keyword,
  );
}

function parsePivotClauses(p: Cursor, input: FromItem[]): FromSource {
  const keys = p.accept("ON") ? parseExpressions(p) : NONE;
  const aggregates = p.accept("USING") ? p.list(parseAliased) : NONE;
  return {
    kind: "pivot",
    input,
    aggregates,
    keys,
    values: null,
    groupBy: p.accept("GROUP", "BY") ? parseExpressions(p) : null,
  };
}

function parseUnpivotClauses(p: Cursor, input: FromItem[]): FromSource {
  p.expect("ON");
  const groups = p.list(parseUnpivotGroup);
  const named = p.accept("INTO", "NAME");
  const nameColumns = [named ? parseName(p) : plainIdentifier("name")];
  const valueColumns =
    named && (p.accept("VALUE") || p.accept("VALUES")) ? p.list(parseName) : [plainIdentifier("value")];
  return { kind: "unpivot", input, valueColumns, nameColumns, groups };
}

function parseMatch(p: Cursor, input: FromItem[]): FromSource {
  const partitionBy = p.accept("PARTITION", "BY") ? parseExpressions(p) : NONE;
  const orderBy = p.accept("ORDER", "BY") ? parseOrdering(p) : NONE;
  const measures = p.accept("MEASURES") ? p.list(parseMeasure) : NONE;
  const allRows = p.at("ALL", "ROWS");
  const variables: Identifier[] = [];
  while (p.key !== "PATTERN") skipItem(p);
  // Every word from here to DEFINE may be a variable. Taking a keyword for one does no harm.
  while (!p.accept("DEFINE")) {
    if (p.atEnd() || p.at("SELECT")) p.fail("DEFINE");
    if (isName(p.token)) variables.push(parseAnyName(p));
    else p.advance();
  }
  const definitions = p.list(() => {
    variables.push(parseName(p));
    p.expect("AS");
    return parseMeasure(p).expression;
  });
  if (p.accept("OPTIONS")) skipItem(p);
  return { kind: "match", input, partitionBy, orderBy, measures, definitions, variables, allRows };
}

function parseMeasure(p: Cursor): SelectItem {
  if ((p.key === "FINAL" || p.key === "RUNNING") && p.peek(2).key === "(") p.advance();
  const expression = parseExpression(p);
  return { expression, alias: p.key === "ONE" || p.key === "ALL" || p.key === "OPTIONS" ? null : parseAlias(p) };
}
