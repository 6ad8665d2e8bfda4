// Pipe syntax. Each stage becomes the ordinary query that it stands for.

import {
  type FromItem,
  fromItem,
  newSelect,
  newStar,
  type Query,
  type SelectItem,
  type Star,
  selectAll,
  subquery,
  unnamed,
} from "../../ast.ts";
import type { Cursor } from "../../cursor.ts";
import { parseExpression, parseExpressions } from "../expression/expressions.ts";
import { parseAlias, parseColumnName, parseName } from "../names.ts";
import { parseJoins } from "./from.ts";
import { skipDirection } from "./ordering.ts";
import { atSetOperator, parseQueryInParentheses, parseSetOperator, parseTail } from "./query.ts";
import { parseSampleSize, parseSelectClauses, parseSelectItem, parseSelectItems, parseSelectList } from "./select.ts";
import { parseRenaming } from "./star.ts";
import { parseTableFunction } from "./tables.ts";

export function parsePipeline(p: Cursor, input: Query): Query {
  const stages: Query[] = [];
  while (p.accept("|>")) stages.push(parseStage(p));
  return { kind: "pipeline", input, stages };
}

function parseStage(p: Cursor): Query {
  const first = p.token;
  const previous = fromItem({ kind: "previous" });
  const from: FromItem[] = [previous];
  const star = newStar(first);
  const changed = (change: Partial<Star>): Query => newSelect([unnamed({ ...star, ...change })], from);

  if (p.key === "SELECT") return parseSelectClauses(p, { ...parseSelectList(p), from });
  if (p.accept("EXTEND") || p.accept("WINDOW"))
    return parseSelectClauses(p, newSelect([unnamed(star), ...parseSelectItems(p)], from));
  if (p.accept("SET")) return changed({ replace: p.list(parseSetItem) });
  if (p.accept("DROP")) return changed({ except: p.list(parseColumnName) });
  if (p.accept("RENAME")) return changed({ rename: p.list(parseRenaming) });
  if (p.accept("AGGREGATE")) return parseAggregate(p, from);
  if (atSetOperator(p)) {
    const operator = parseSetOperator(p);
    const rest = p.list(parseQueryInParentheses).map((query) => ({ ...operator, query }));
    return { kind: "set", first: selectAll(from, first), rest, orderBy: [], limits: [] };
  }
  if (p.accept("CALL")) {
    const source = parseTableFunction(p);
    const args = [subquery(selectAll(from, first), "table", first.start, first.end), ...source.call.args];
    return selectAll([fromItem({ ...source, call: { ...source.call, args } }, parseAlias(p))], first);
  }
  const select = selectAll(parseJoins(p, from), first);
  if (p.key === "AS") previous.alias = parseAlias(p);
  else if (p.accept("TABLESAMPLE")) select.limits.push(parseSampleSize(p));
  else if (p.accept("ASSERT")) select.where.push(...parseExpressions(p));
  else if (p.accept("DISTINCT")) select.distinct = true;
  else parseTail(p, parseSelectClauses(p, select));
  return p.token === first ? p.fail("a pipe operator") : select;
}

function parseSetItem(p: Cursor): SelectItem {
  const alias = parseName(p);
  p.expect("=");
  return { expression: parseExpression(p), alias };
}

function parseAggregate(p: Cursor, from: FromItem[]): Query {
  const aggregates = p.key === "GROUP" ? [] : p.list(parseOrderedItem);
  const grouped = p.accept("GROUP", "BY") || (p.accept("GROUP", "AND", "ORDER") && p.accept("BY"));
  const keys = grouped ? p.list(parseOrderedItem) : [];
  return { ...newSelect([...keys, ...aggregates], from), groupBy: keys.map((key) => key.expression) };
}

function parseOrderedItem(p: Cursor): SelectItem {
  const item = parseSelectItem(p);
  skipDirection(p);
  return item.alias?.key === "asc" || item.alias?.key === "desc" ? unnamed(item.expression) : item;
}
