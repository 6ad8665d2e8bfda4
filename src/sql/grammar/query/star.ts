import {
  type Expression,
  type Identifier,
  type NamePattern,
  newStar,
  plainIdentifier,
  type SelectItem,
  type Span,
  type Star,
} from "../../ast.ts";
import type { Cursor } from "../../cursor.ts";
import { stringValue } from "../../literals.ts";
import { parseExpression } from "../expression/expressions.ts";
import { isName, startsNestedQuery } from "../keywords.ts";
import { parseAnyName, parseColumnName, parseOneOrMore } from "../names.ts";
import { skipItem } from "../skip.ts";

const PATTERN_SYNTAX: Readonly<Record<string, NamePattern["syntax"]>> = {
  LIKE: "like",
  ILIKE: "like",
  SIMILAR: "regex",
};

/** `*` or `of.*`, with its modifiers. */
export function parseStar(p: Cursor, of: Expression | null, start = p.token.start): Star {
  const { end } = p.advance();
  // DuckDB's *COLUMNS(…) spreads the columns into arguments.
  if (p.key === "COLUMNS" && p.adjacent()) return { ...(parseExpression(p) as Star), repeats: false };
  return parseStarModifiers(p, newStar({ start, end }, of));
}

/** DuckDB's and ClickHouse's COLUMNS(…), which is a star that chooses. */
export function columnsAsStar(p: Cursor, chooser: Expression, start: number): Star {
  const repeats = p.dialect.repeatsColumns;
  if (chooser.kind === "star") return { ...chooser, start, end: p.end, repeats };
  return parseStarModifiers(p, { ...newStar({ start, end: p.end }), pattern: patternOf(p, chooser), repeats });
}

function patternOf(p: Cursor, chooser: Expression): NamePattern {
  const isList = chooser.kind === "operation" && chooser.operator === "array";
  const given = isList ? chooser.operands : [chooser];
  const texts = given.flatMap((item) =>
    item.kind === "literal" && item.type === "string"
      ? [stringValue(p.source.text.slice(item.start, item.end), p.dialect)]
      : [],
  );
  const text = isList ? `^(?:${texts.map((name) => name.replace(/\W/g, "\\$&")).join("|")})$` : texts.join();
  return { syntax: texts.length === given.length ? "regex" : "computed", text, negated: false };
}

/** Hive's `` `(a|b)?+.+` `` is every column but those, and `` `total_.*` `` those that match. */
export function patternAsStar(span: Span, of: Expression | null, regex: string): Star {
  const excluded = /^(\(.*\))\?\+\.\+$/.exec(regex)?.[1];
  const names = excluded && /^\([\w|]+\)$/.test(excluded) ? excluded.slice(1, -1).split("|") : undefined;
  if (names) return { ...newStar(span, of), except: names.map(plainIdentifier) };
  return {
    ...newStar(span, of),
    pattern: { syntax: "regex", text: `^(?:${excluded ?? regex})$`, negated: excluded !== undefined },
  };
}

function parseStarModifiers(p: Cursor, plain: Star): Star {
  let star = plain;
  while (p.token.kind === "word") {
    const change = parseModifier(p, star);
    if (!change) break;
    star = { ...star, ...change, end: p.end };
  }
  return star;
}

function parseModifier(p: Cursor, star: Star): Partial<Star> | null {
  const { key } = p.token;
  const next = p.peek();
  if (key === "EXCLUDE" || (key === "EXCEPT" && listsColumns(p))) {
    p.advance();
    p.accept("STRICT");
    if (p.token.kind === "string") return { pattern: { syntax: "regex", text: p.string(), negated: true } };
    return { except: [...star.except, ...parseOneOrMore(p, parseColumnName)] };
  }
  if (p.acceptIf(key === "REPLACE")) return { replace: [...star.replace, ...parseOneOrMore(p, parseReplacement)] };
  if (p.acceptIf(key === "RENAME")) return { rename: [...star.rename, ...parseOneOrMore(p, parseRenaming)] };
  if (p.acceptIf(key === "APPLY")) {
    skipItem(p);
    return { transformed: true };
  }
  const negated = key === "NOT";
  const syntax = PATTERN_SYNTAX[negated ? next.key : key];
  if (!syntax) return null;
  p.accept("NOT");
  p.advance();
  p.accept("TO");
  const text = p.string();
  return { pattern: { syntax, text: syntax === "regex" ? `^(?:${text})$` : text, negated } };
}

/** Tells `* EXCEPT (a)` from the set operator. */
function listsColumns(p: Cursor): boolean {
  const next = p.peek();
  if (next.key === "(") return !startsNestedQuery(p, next);
  return next.kind === "string" || (isName(next) && next.key !== "ALL" && !startsNestedQuery(p, next));
}

function parseReplacement(p: Cursor): SelectItem {
  const expression = parseExpression(p);
  p.accept("AS");
  return { expression, alias: parseAnyName(p) };
}

export function parseRenaming(p: Cursor): [Identifier, Identifier] {
  const from = parseColumnName(p);
  p.accept("AS");
  return [from, parseAnyName(p)];
}
