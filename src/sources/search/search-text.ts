// One pass over text that no source reads, for all that could be a dataset's name.

import { getOrAdd } from "../../model/collections.ts";
import { lastPart } from "../../model/names.ts";
import { isDistinctive, nameDigest, type UnreadText, USE, wordDigest } from "../../model/unread-text.ts";
import { lineCounter, passagesOf } from "./passages.ts";
import { SqlPlaces } from "./sql-places.ts";
import { type Standing, Surroundings } from "./surroundings.ts";
import { eachToken, type SearchToken } from "./tokens.ts";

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
    const surroundings = new Surroundings(passage.text, passage.language.hasBareValues);
    eachToken(passage.text, passage.language, (token) => {
      const standing = surroundings.take(token);
      if (surroundings.isNewSetting && !passage.language.isSql) sql.endStatement();
      const allUses = useOf(passage.text, token, standing, sql);
      if (allUses === undefined) return;
      const name = token.text.toLowerCase();
      const use = allUses & ~unwanted;
      const isDotted = name.includes(".");
      if (isDotted) for (const word of name.split(".")) words.add(word);
      else words.add(name);
      if (!(use & TELLING || (use && isDotted)) || /^[\d.]+$/.test(name)) return;
      const line = passage.line + (passage.isOneLine ? 0 : lineAt(token.start) - 1);
      getOrAdd(found, `${name} ${use}`, () => ({ name, line, use }));
    });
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

/** The `USE` of a name or a placeholder, which is 0 where it can be no more than a column. `sql` must see every token. */
function useOf(text: string, token: SearchToken, standing: Standing | undefined, sql: SqlPlaces): number | undefined {
  const place = sql.take(token);
  if (typeof place === "number") return place;
  if (token.kind === "ref") return USE.table | USE.whole;
  if (token.kind === "hole") return 0;
  if (!standing || (standing.role === "secret" && !sql.isInQuery)) return undefined;
  return place === "none" || !token.isValue ? 0 : looseUse(text, token, standing, sql.isInQuery);
}

/** Of a value that SQL's keywords say nothing about. Anything may be done with it. */
function looseUse(
  text: string,
  token: SearchToken,
  { role, isListItem, isLoopItem }: Standing,
  isInQuery: boolean,
): number {
  const isQualified = token.text.includes(".");
  if (role === "label" || (role === "column" && !isQualified)) return 0;
  const before = text.slice(Math.max(0, token.start - 8), token.start);
  const after = text.slice(token.end, token.end + 3);
  const isAlone = isLoopItem || (/^(?:\\?["']|\r?\n|$)/.test(after) && /(?:["']|[:-] )$/.test(before));
  if (role === "prose" && !isAlone) return 0;
  // `sql/orders` and `orders-api` are no tables, but `sales/tables/orders` and `my-project.sales.orders` are.
  if (/^(?:\/|-\w)/.test(after) || /(?<!tables)\/$/.test(before) || (!isQualified && /\w-$/.test(before))) return 0;
  const isListed = isAlone && role !== "prose" && (isListItem || /name["']?: ["']?$/i.test(before));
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
