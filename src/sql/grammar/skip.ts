// Passing over options. Each skipper refuses to pass a query, and notes what it passed, so that it cannot hide a table.

import { wordSet } from "../../model/collections.ts";
import type { CastType, Identifier } from "../ast.ts";
import type { Cursor } from "../cursor.ts";
import { INTERVAL_UNIT, startsWrite } from "./keywords.ts";
import { parseAnyName, parsePath } from "./names.ts";

export const GENERIC_TYPES = wordSet("ARRAY STRUCT MAP RANGE TABLE UNIONTYPE");
const TYPE_TAILS = wordSet("PRECISION VARYING UNSIGNED SIGNED ZEROFILL ARRAY");
const TYPE_HEADS = wordSet("UNSIGNED SIGNED NATIONAL LONG SETOF");
const COMMON_TYPES =
  wordSet(`int int2 int4 int8 integer smallint bigint serial bigserial numeric decimal real double float float4 float8
  money bool boolean text char character varchar name bytea date time timestamp timestamptz interval json jsonb uuid xml inet
  point line path oid regclass record void geometry geography`);
const AFTER_TYPE_HEAD = wordSet("INT INTEGER BIG BIGINT CHAR CHARACTER VARCHAR RAW VARBINARY");

/** Passes one token, or one pair of parentheses or brackets with all that is inside. */
export function skipItem(p: Cursor): void {
  const { previous, token: first } = p;
  let depth = 0;
  do {
    const { key, kind } = p.token;
    if (key === "(" || key === "[") depth++;
    else if (depth > 0 && (key === ")" || key === "]")) depth--;
    else if (key === "SELECT" || key === ")" || kind === "unclosed" || p.atEnd() || (depth > 0 && startsWrite(p)))
      p.fail(depth > 0 ? '")"' : "an option");
    p.advance();
  } while (depth > 0);
  noteSkipped(p, first.start, previous.end);
}

/** Notes the text from `start` to the last token taken. It joins skipped text that ends at `before`. */
export function noteSkipped(p: Cursor, start: number, before = start): void {
  const last = p.notes.at(-1);
  const joins = last?.kind === "skipped" && last.end === before;
  if (joins) p.notes.pop();
  p.notes.push({ kind: "skipped", start: joins ? last.start : start, end: p.end });
}

/** Says that the text skipped from `start` on cannot move data, whatever it names: a type, a default, a constraint. */
export function forgetSkipped(p: Cursor, start: number): void {
  for (const note of p.takeNotes(start)) if (note.kind !== "skipped") p.notes.push(note);
}

/** As `skipItem`, among options that the next statement may follow with no semicolon between. */
export function skipOption(p: Cursor): void {
  if (startsWrite(p)) p.fail("an option");
  skipItem(p);
}

export function skipParentheses(p: Cursor): void {
  if (p.key === "(") skipItem(p);
}

/** Passes the rest of an item in a list, up to its comma or closing parenthesis. */
export function skipToListEnd(p: Cursor): void {
  while (p.key !== "," && p.key !== ")") skipItem(p);
}

/** Passes the first of these phrases that comes next. Each has up to three words. */
export function skipPhrase(p: Cursor, phrases: readonly (readonly string[])[]): boolean {
  return phrases.some(([first = "", second, third]) => p.accept(first, second, third));
}

export function phrases(text: string): string[][] {
  return text.split(",").map((phrase) => phrase.trim().split(/\s+/));
}

/** Where a table's name is also a type, any but the engine's common types may be a table's. */
export function mayBeRowType(path: readonly Identifier[]): boolean {
  return path.length > 1 ? path[0]?.key !== "pg_catalog" : path[0] !== undefined && !COMMON_TYPES.has(path[0].key);
}

/** `variable` is the one that it declares. */
export function parseType(p: Cursor, variable?: string): CastType {
  if (TYPE_HEADS.has(p.key) && (p.key === "SETOF" || AFTER_TYPE_HEAD.has(p.peek().key))) p.advance();
  p.acceptBefore("BIG", "INT");
  const { key: head, start } = p.token;
  const path = parsePath(p);
  if (p.dialect.rowTypes && p.key !== "%" && p.key !== "(" && mayBeRowType(path))
    p.notes.push({ kind: "type", start, table: path, words: [], variable });
  if (GENERIC_TYPES.has(head) && p.key === "<") skipAngleBrackets(p);
  if (head === "INTERVAL") skipIntervalUnit(p);
  if (head === "ROW" && p.key === "(" && p.peek(2).kind === "word")
    return { name: head, scale: null, fields: p.parenthesized(parseField) };
  const scaled = p.key === "(" && p.peek(2).key === "," && p.peek(3).kind === "number";
  const type = { name: head, scale: scaled ? Number(p.textOf(p.peek(3))) : null };
  for (;;) {
    if (p.key === "(" && p.peek().key !== "SELECT") skipItem(p);
    else if (p.key === "[" && (p.peek().key === "]" || p.peek(2).key === "]")) skipItem(p);
    else if (atTimeZone(p)) {
      p.advance();
      p.accept("LOCAL");
      p.expect("TIME");
      p.expect("ZONE");
    } else if (p.accept("CHARACTER", "SET") || p.accept("CHARSET")) p.advance();
    else if (p.accept("%", "ROWTYPE")) p.notes.push({ kind: "type", start, table: path, words: [], variable });
    else if (p.accept("%", "TYPE")) {
      const words = path.slice(-1).map(({ key }) => key);
      if (path.length > 1) p.notes.push({ kind: "type", start, table: path.slice(0, -1), words });
    } else if (!p.acceptAny(TYPE_TAILS)) break;
  }
  forgetSkipped(p, start);
  return type;
}

function parseField(p: Cursor): Identifier {
  const { start } = p.token;
  const name = parseAnyName(p);
  skipToListEnd(p);
  forgetSkipped(p, start);
  return name;
}

export function atTimeZone(p: Cursor): boolean {
  return (p.key === "WITH" || p.key === "WITHOUT") && (p.peek().key === "TIME" || p.peek().key === "LOCAL");
}

export function skipAngleBrackets(p: Cursor): void {
  const { start } = p.token;
  let depth = 0;
  do {
    if (p.key === "<") depth++;
    else if (p.key === ">") depth--;
    skipItem(p);
  } while (depth > 0);
  forgetSkipped(p, start);
}

/** `DAY`, `DAY(3) TO SECOND(2)` */
export function skipIntervalUnit(p: Cursor): boolean {
  if (!INTERVAL_UNIT.test(p.key)) return false;
  do {
    p.advance();
    if (p.peek().kind === "number") skipParentheses(p);
  } while (p.acceptIf(p.key === "TO" && INTERVAL_UNIT.test(p.peek().key)));
  return true;
}

const EXISTENCE_TESTS = phrases("IF NOT EXISTS, IF EXISTS");

export function skipIfExists(p: Cursor): boolean {
  return skipPhrase(p, EXISTENCE_TESTS);
}

/** ClickHouse's ON CLUSTER name. */
export function skipCluster(p: Cursor): void {
  if (p.accept("ON", "CLUSTER")) p.advance();
}
