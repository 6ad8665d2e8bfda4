// FROM lists and joins.

import { wordSet } from "../../../model/collections.ts";
import { type Expression, type FromItem, fromItem, type Join, NONE, plainIdentifier } from "../../ast.ts";
import type { Cursor } from "../../cursor.ts";
import { parseExpression } from "../expression/expressions.ts";
import { atClause, isName } from "../keywords.ts";
import { parseAlias, parseColumnName, parseName, parseOneOrMore } from "../names.ts";
import { atReshape, parseReshapes } from "./reshape.ts";
import { parseTableFunction, parseTableReference, tableFunction } from "./tables.ts";

const JOIN_WORDS =
  wordSet(`INNER LEFT RIGHT FULL OUTER CROSS NATURAL SEMI ANTI ANY ALL ASOF GLOBAL POSITIONAL PASTE ARRAY
  HASH LOOP MERGE REMOTE DIRECTED`);
const SPECIAL_JOINS = wordSet("SEMI ANTI ANY ASOF POSITIONAL PASTE APPLY");
const NOT_JOIN_CONDITIONS = wordSet("CONFLICT DUPLICATE COMMIT");
const SIDES: Readonly<Record<string, Join["side"]>> = {
  LEFT: "left",
  RIGHT: "right",
  FULL: "full",
  SEMI: "semi",
  ANTI: "semi",
};

export function parseFrom(p: Cursor): FromItem[] {
  return parseJoins(p, [parseTableReference(p)]);
}

export function parseJoins(p: Cursor, first: FromItem[]): FromItem[] {
  let items = first;
  // `a JOIN b JOIN c ON … ON …` gives each condition late.
  let awaitingCondition = 0;
  for (;;) {
    if (p.accept(",")) {
      if (p.dialect.trailingCommas && (p.key === ";" || p.key === ")" || p.key === "WHERE")) return items;
      items.push(parseTableReference(p));
    } else if (p.token.kind !== "word") return items;
    else if (awaitingCondition > 0 && parseJoinCondition(p, items)) awaitingCondition--;
    else if (p.accept("LATERAL", "VIEW")) items.push(parseLateralView(p));
    else if (atReshape(p)) items = [parseReshapes(p, items)];
    else {
      const words = takeJoinWords(p);
      if (!words) return items;
      if (words.includes("ARRAY")) for (const item of p.list(parseArrayJoin)) items.push(item);
      else {
        items.push(parseJoined(p, words));
        if (!words.includes("APPLY") && !words.includes("NATURAL")) awaitingCondition++;
      }
    }
  }
}

function takeJoinWords(p: Cursor): string[] | null {
  const words: string[] = [];
  let { token } = p;
  for (; JOIN_WORDS.has(token.key) && words.length < 5; token = p.after(token)) words.push(token.key);
  if (token.key !== "JOIN" && token.key !== "STRAIGHT_JOIN" && !(token.key === "APPLY" && words.length > 0))
    return null;
  words.push(token.key);
  for (const _ of words) p.advance();
  return words;
}

function parseJoined(p: Cursor, words: readonly string[]): FromItem {
  const item = parseTableReference(p);
  const side = words.reduce<Join["side"]>(
    (found, word) => SIDES[word] ?? found,
    words[0] === "OUTER" ? "left" : "inner",
  );
  // ClickHouse's semi joins, and anyone's RIGHT SEMI, do show the right side.
  const shown = side === "semi" && (words.includes("RIGHT") || p.dialect.semiJoinsShowBoth);
  const isSpecial = words.some((word) => SPECIAL_JOINS.has(word));
  item.join = { side: shown ? "inner" : side, natural: words.includes("NATURAL"), isSpecial, on: [], using: NONE };
  if (p.accept("MATCH_CONDITION")) item.join.on.push(parseExpression(p));
  return item;
}

function parseJoinCondition(p: Cursor, items: readonly FromItem[]): boolean {
  const join = items.findLast((item) => item.join)?.join;
  if (!join) return false;
  if (p.key === "ON" && !(NOT_JOIN_CONDITIONS.has(p.peek().key) && p.peek(2).key !== "." && p.peek(2).key !== "=")) {
    p.advance();
    join.on.push(parseExpression(p));
  } else if (p.key === "USING" && p.peek().key !== "SAMPLE") {
    p.advance();
    join.using = p.at("(") || !p.dialect.bareUsingLists ? parseOneOrMore(p, parseColumnName) : p.list(parseColumnName);
    // Postgres's USING (a) AS j names only the shared columns.
    if (p.at("AS") && isName(p.peek()) && p.previous.key === ")") parseAlias(p);
  } else return false;
  return true;
}

/** Hive's LATERAL VIEW explode(a) t AS x, y */
function parseLateralView(p: Cursor): FromItem {
  p.accept("OUTER");
  const item = fromItem(parseTableFunction(p));
  if (p.key !== "AS") item.alias = parseAlias(p);
  if (p.accept("AS") || (p.token.kind === "word" && !atClause(p))) item.columnAliases = p.list(parseName);
  // The alias names the table, and a list's elements are `col` unless they are given a name.
  else if (item.source.kind === "function") item.source.defaultColumn = plainIdentifier("col");
  return item;
}

/** ClickHouse's ARRAY JOIN list AS element. With no alias, the list's name comes to mean its element. */
function parseArrayJoin(p: Cursor): FromItem {
  const list: Expression = parseExpression(p);
  return fromItem(tableFunction(plainIdentifier("unnest"), [list], list), parseAlias(p) ?? plainIdentifier(""));
}
