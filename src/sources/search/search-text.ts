// One pass over text that no source reads, for all that could be a dataset's name.

import { getOrAdd } from "../../model/collections.ts";
import { lastPart } from "../../model/names.ts";
import { isDistinctive, nameDigest, type UnreadText, USE, wordDigest } from "../../model/unread-text.ts";
import { lineCounter, type Passage, passagesOf } from "./passages.ts";
import { SqlPlaces } from "./sql-places.ts";
import { type Standing, Surroundings } from "./surroundings.ts";
import { type SearchToken, tokensOf } from "./tokens.ts";

/** `$name.sql`, `{name}.sql`, `*.sql` or `name + ".sql"` */
const MAKES_SQL_PATH = /(?:[}*"']|\$\w+|%s)\.sql\b/;
const TELLING = USE.table | USE.call | USE.distinctive | USE.listed | USE.alone;

/** A source that cannot account for a file, or for a part of one, gives this as its input's `unread`. */
export function searchText(path: string, text: string): UnreadText {
  const found = new Map<string, { name: string; line: number; use: number }>();
  const words = new Set<string>();
  const unwanted = MAKES_SQL_PATH.test(text) ? 0 : USE.mayBeScript;
  let hasUnknownTable = false;
  for (const passage of passagesOf(path, text)) {
    const lineAt = lineCounter(passage.text);
    const sql = new SqlPlaces(passage.text, passage.language.isSql ?? false);
    for (const [token, allUses] of usesIn(passage, sql)) {
      const [name, use] = [token.text.toLowerCase(), allUses & ~unwanted];
      for (const word of name.split(".")) words.add(word);
      if (!(use & TELLING || (use && name.includes("."))) || /^[\d.]+$/.test(name)) continue;
      const line = passage.line + (passage.isOneLine ? 0 : lineAt(token.start) - 1);
      getOrAdd(found, `${name} ${use}`, () => ({ name, line, use }));
    }
    hasUnknownTable ||= sql.hasUnknownTable;
  }
  // Any string of the file may be what `FROM {name}` is given.
  const asValue = hasUnknownTable ? USE.table | USE.mayBeColumn : 0;
  return {
    names: [...found.values()]
      .map(({ name, line, use }) => ({
        name,
        line,
        use: use & USE.alone && !(use & (USE.table | USE.distinctive | USE.mayBeColumn)) ? use | asValue : use,
      }))
      .filter(({ name, use }) => use & TELLING & ~USE.alone || name.includes("."))
      .map(({ name, line, use }) => [nameDigest(name), line, use]),
    // Sorted, so that the order of the words is not kept.
    words: Array.from(words, wordDigest).sort().join(""),
  };
}

/** Each name and placeholder with its `USE`, which is 0 where it can be no more than a column. */
function* usesIn({ text, language }: Passage, sql: SqlPlaces): Iterable<readonly [SearchToken, number]> {
  const surroundings = new Surroundings(text, language.hasBareValues);
  for (const token of tokensOf(text, language)) {
    const standing = surroundings.take(token);
    if (surroundings.isNewSetting && !language.isSql) sql.endStatement();
    const place = sql.take(token);
    if (typeof place === "number") yield [token, place];
    else if (token.kind === "ref") yield [token, USE.table | USE.whole];
    else if (token.kind === "hole") yield [token, 0];
    else if (standing && (standing.role !== "secret" || sql.isInQuery))
      yield [token, place === "none" || !token.isValue ? 0 : looseUse(text, token, standing, sql.isInQuery)];
  }
}

/** Of a value that SQL's keywords say nothing about. Anything may be done with it. */
function looseUse(
  text: string,
  token: SearchToken,
  { role, isListItem, isLoopItem }: Standing,
  isInQuery: boolean,
): number {
  const [before, after] = [text.slice(Math.max(0, token.start - 8), token.start), text.slice(token.end, token.end + 3)];
  const isQualified = token.text.includes(".");
  // `sql/orders` and `orders-api` are no tables, but `sales/tables/orders` and `my-project.sales.orders` are.
  const isPart = /^(?:\/|-\w)/.test(after) || /(?<!tables)\/$/.test(before) || (!isQualified && /\w-$/.test(before));
  const isAlone = isLoopItem || (/(?:["']|[:-] )$/.test(before) && /^(?:\\?["']|\r?\n|$)/.test(after));
  if (isPart || role === "label" || (role === "column" && !isQualified) || (role === "prose" && !isAlone)) return 0;
  const isListed = role !== "prose" && (isListItem || /name["']?: ["']?$/i.test(before));
  return (
    USE.writes |
    USE.whole |
    (role === "table" ? USE.table : 0) |
    (isDistinctive(lastPart(token.text)) ? USE.distinctive : 0) |
    (isAlone && !isInQuery ? USE.alone | (isListed ? USE.listed : 0) : 0) |
    (role === "key" || (isInQuery && role !== "table") ? USE.mayBeColumn : 0) |
    (isListItem && !isInQuery && !isQualified ? USE.mayBeScript : 0)
  );
}
