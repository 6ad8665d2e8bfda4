// One pass over text that no source reads, for all that could be a dataset's name.

import { getOrAdd } from "../../model/collections.ts";
import { lastPart } from "../../model/names.ts";
import { isDistinctive, nameDigest, type UnreadText, USE, wordDigest } from "../../model/unread-text.ts";
import { assignedWords, conventionalNames, type PlacedName } from "./conventions.ts";
import { Identifiers } from "./identifiers.ts";
import { lineCounter, type Passage, passagesOf } from "./passages.ts";
import { withSchemas } from "./schemas.ts";
import { SqlPlaces } from "./sql-places.ts";
import { type Standing, Surroundings } from "./surroundings.ts";
import { eachToken, endsInVariable, type SearchToken } from "./tokens.ts";

/** `$name.sql`, `{name}.sql`, `*.sql` or `name + ".sql"` */
const MAKES_SQL_PATH = /(?:[}*"']|\$\w+|%s)\.sql\b/;
const TELLING = USE.table | USE.call | USE.distinctive | USE.listed | USE.alone | USE.schema | USE.tableObject;
/** `/rest/v1/orders` and `/orders?select=id` are tables that PostgREST serves. */
const REST_TABLE = /rest\/v\d\/\0|\0\?(?:\$?select=|\w+=(?:n?eq|[gl]te?|in|is|i?like)\.)/;

/** A source that cannot account for a file, or for a part of one, gives this as its input's `unread`. */
export function searchText(path: string, text: string): UnreadText {
  const found = new Map<string, { name: string; line: number; use: number }>();
  const [words, codeWords] = [new Set<string>(), new Set<string>()];
  const unwanted = MAKES_SQL_PATH.test(text) ? 0 : USE.mayBeScript;
  let hasUnknownTable = false;
  for (const passage of passagesOf(path, text)) {
    const searched = searchPassage(path, passage, words, codeWords);
    const lineAt = lineCounter(passage.text);
    for (const { name: written, start, use: allUses } of searched.names.sort((a, b) => a.start - b.start)) {
      const [name, use] = [written.toLowerCase(), allUses & ~unwanted];
      const line = passage.line + (passage.isOneLine ? 0 : lineAt(start) - 1);
      getOrAdd(found, `${name} ${use}`, () => ({ name, line, use }));
    }
    hasUnknownTable ||= searched.hasUnknownTable;
  }
  // Sorted, so that the order of the words is not kept.
  const digestsOf = (all: readonly string[]): string => all.map(wordDigest).sort().join("");
  const values = digestsOf([...words]);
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
    words: values + digestsOf([...codeWords].filter((word) => !words.has(word))),
    codeWordsAt: values.length,
  };
}

/** Adds each word to `words`, or to `codeWords` if it is a program's variable or key. */
function searchPassage(
  path: string,
  { text, language }: Passage,
  words: Set<string>,
  codeWords: Set<string>,
): { names: PlacedName[]; hasUnknownTable: boolean } {
  const names: PlacedName[] = [];
  const sql = new SqlPlaces(text, language.isSql ?? false);
  const surroundings = new Surroundings(text, language.hasBareValues);
  const identifiers = new Identifiers();
  eachToken(text, language, (token) => {
    const standing = surroundings.take(token);
    if (surroundings.isNewSetting && !language.isSql) sql.endStatement();
    const use = useOf(text, token, standing, sql);
    if (use === undefined) return;
    const name = token.text.toLowerCase();
    const isDotted = name.includes(".");
    const isKey = standing?.role === "key" && !language.hasBareValues && !sql.isInQuery;
    // `geo_inputs.postcode` may well be a column.
    const into = (token.isValue ? isKey : !isDotted) ? codeWords : words;
    if (isDotted) for (const word of name.split(".")) into.add(word);
    else into.add(name);
    if (standing && !token.isValue) identifiers.take(text, token, standing);
    if (!(use & TELLING || (use && isDotted)) || /^[\d.]+$/.test(name)) return;
    names.push({ name, start: token.start, use });
  });
  const { hasUnknownTable } = sql;
  const hasVariable = hasUnknownTable || names.some(({ use }) => use & USE.schema && use & USE.table);
  const assigned = hasVariable && language.hasBareValues && !language.isSql ? assignedWords(text) : [];
  const qualified = withSchemas(text, names.filter(({ use }) => use & (USE.alone | USE.schema)).concat(assigned));
  return {
    names: names.concat(qualified, assigned, identifiers.names(), conventionalNames(path, text)),
    hasUnknownTable,
  };
}

/** The `USE` of a name or a placeholder, which is 0 where it can be no more than a column. `sql` must see every token. */
function useOf(text: string, token: SearchToken, standing: Standing | undefined, sql: SqlPlaces): number | undefined {
  const place = sql.take(token);
  if (typeof place === "number") return place | (endsInVariable(text, token) ? USE.schema : 0);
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
  if (before.endsWith("/") && REST_TABLE.test(`${before}\0${text.slice(token.end, token.end + 70)}`))
    return USE.table | USE.writes | USE.whole;
  const isInPath = /(?<!tables)\/$/.test(before) && !/^\?\w/.test(after);
  // `sql/orders` and `orders-api` are no tables, but `sales/tables/orders` and `my-project.sales.orders` are.
  if (/^(?:\/|-\w)/.test(after) || isInPath || (!isQualified && /\w-$/.test(before))) return 0;
  const isListed = isAlone && role !== "prose" && (isListItem || /name["']?: ["']?$/i.test(before));
  return (
    USE.writes |
    USE.whole |
    (role === "table" ? USE.table : 0) |
    ((role === "schema" && (isAlone || /[= ]$/.test(before))) || endsInVariable(text, token) ? USE.schema : 0) |
    (isDistinctive(lastPart(token.text)) ? USE.distinctive : 0) |
    (isAlone && !isInQuery ? USE.alone | (isListed ? USE.listed : 0) : 0) |
    (role === "key" || (isInQuery && role !== "table") ? USE.mayBeColumn : 0) |
    (isListItem && !isInQuery && !isQualified ? USE.mayBeScript : 0)
  );
}
