// The unique keys that a statement makes or drops, and those that an upsert depends on.

import { wordSet } from "../../../model/collections.ts";
import type { Identifier } from "../../ast.ts";
import type { Cursor } from "../../cursor.ts";
import type { StatementNode } from "../../statements.ts";
import type { Token } from "../../tokens.ts";
import { closing, StatementTokens } from "./statement-tokens.ts";

const OF_KEYS = /\b(?:unique|primary|conflict|duplicate|drop\s+(?:index|constraint|key))\b/i;
const BEFORE_NAME = wordSet("CONCURRENTLY IF NOT EXISTS ONLY KEY INDEX");
const ORDERINGS = wordSet("asc desc nulls first last");
const KEY_WORDS = wordSet("KEY INDEX NULLS NOT DISTINCT CLUSTERED NONCLUSTERED");
const DROPPED = wordSet("INDEX KEY CONSTRAINT PRIMARY");
const BEFORE_ELEMENT = wordSet("ADD COLUMN MODIFY");

/** The statement that starts at `first` has just been read as `node`. */
export function noteUniqueKeys(p: Cursor, first: Token, node: StatementNode): void {
  const table = node.kind === "alterTable" || (node.kind === "createTable" && !node.query) ? node.name.parts : null;
  if (!table && node.kind !== "inert" && node.kind !== "query") return;
  if (!OF_KEYS.test(p.source.text.slice(first.start, p.end))) return;
  const all = new StatementTokens(p, first);
  if (node.kind === "query") noteUpserts(all);
  else {
    noteDropped(all, table ?? []);
    if (table) noteOwnKeys(all, table);
    else if (all.keyAt(0) === "CREATE" && all.keyAt(1) === "UNIQUE") noteIndex(all);
  }
}

/** Sorted, since a key's order does not matter to an upsert. */
function columnsAt(all: StatementTokens, open: number): string[] {
  return all
    .wordsIn(open, closing(all.tokens, open))
    .filter((word) => !ORDERINGS.has(word))
    .sort();
}

function noteUpserts(all: StatementTokens): void {
  let table: Identifier[] = [];
  for (const [at, { key }] of all.tokens.entries()) {
    if (key === "INTO" && all.keyAt(at - 1) === "INSERT") table = all.pathAt(at + 1);
    if ((key !== "CONFLICT" && key !== "DUPLICATE") || all.keyAt(at - 1) !== "ON" || table.length === 0) continue;
    const name = all.keyAt(at + 2) === "CONSTRAINT" ? all.nameAt(at + 3)?.key : undefined;
    all.note("upsert", at, table, all.keyAt(at + 1) === "(" ? columnsAt(all, at + 1) : [], name);
  }
}

function noteIndex(all: StatementTokens): void {
  const [on, open] = [all.find("ON"), all.find("(")];
  const table = all.pathAt(all.after(on + 1, BEFORE_NAME));
  if (on < 0 || open < 0 || table.length === 0) return;
  const words = columnsAt(all, open);
  const name = all.keyAt(on - 1) === "INDEX" ? defaultName(all, table, open, "idx") : all.nameAt(on - 1)?.key;
  all.note("unique", on, table, words, name);
}

function noteOwnKeys(all: StatementTokens, table: readonly Identifier[]): void {
  let [depth, element] = [0, 0];
  const level = all.keyAt(0) === "ALTER" ? 0 : 1;
  for (const [at, { key }] of all.tokens.entries()) {
    depth += Number(key === "(") - Number(key === ")");
    if (depth !== level) continue;
    if (key === "(" || key === "," || (level === 0 && BEFORE_ELEMENT.has(key))) element = at + 1;
    if ((key !== "UNIQUE" && key !== "PRIMARY") || all.keyAt(at - 1) === "DROP") continue;
    const next = all.after(at + 1, KEY_WORDS);
    // MySQL names a key after the word: `UNIQUE KEY by_day (day)`.
    const isNamedAfter = at === element && all.nameAt(next) !== undefined;
    const open = isNamedAfter ? next + 1 : next;
    const isListed = all.keyAt(open) === "(";
    const written = all.nameAt(isNamedAfter ? next : all.keyAt(at - 2) === "CONSTRAINT" ? at - 1 : -1)?.key;
    const name =
      written ?? (key === "PRIMARY" ? primaryName(table) : defaultName(all, table, isListed ? open : element, "key"));
    all.note("unique", at, table, isListed ? columnsAt(all, open) : all.wordsIn(element, element + 1), name);
  }
}

function noteDropped(all: StatementTokens, table: readonly Identifier[]): void {
  for (const [at, { key }] of all.tokens.entries()) {
    if (key !== "DROP" || !DROPPED.has(all.keyAt(at + 1))) continue;
    const name =
      all.keyAt(at + 1) === "PRIMARY" ? primaryName(table) : all.pathAt(all.after(at + 2, BEFORE_NAME)).at(-1)?.key;
    if (name !== undefined) all.note("dropped key", at, table, [], name);
  }
}

function primaryName(table: readonly Identifier[]): string {
  return `${table.at(-1)?.key}_pkey`;
}

/** As PostgreSQL names the key on the column or the list that is `at`: `orders_day_key`. */
function defaultName(all: StatementTokens, table: readonly Identifier[], at: number, ending: string): string {
  const words = all.wordsIn(at, all.keyAt(at) === "(" ? closing(all.tokens, at) : at + 1);
  return [table.at(-1)?.key, ...words, ending].join("_");
}
