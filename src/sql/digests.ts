// Digests of SQL by its tokens. Comments, layout, the case of words and the quotes around names do not count.

import { getOrAdd, wordSet } from "../model/collections.ts";
import { FNV_PRIME, fnv1a } from "../model/digest.ts";
import type { DefinedColumn, TokenFacts } from "../model/step.ts";
import { LOST_BYTE } from "../text/encodings.ts";
import type { Span } from "./ast.ts";
import type { Dialect } from "./dialects.ts";
import { Lexer } from "./lexer.ts";
import { stringValue, unquote } from "./literals.ts";
import type { SqlText } from "./sql-text.ts";
import type { Statement } from "./statements.ts";
import type { Token } from "./tokens.ts";

/** `CREATE OR REPLACE` and `CREATE TABLE IF NOT EXISTS` define the same table as a plain CREATE. */
const RERUN_WORDS = wordSet("OR REPLACE ALTER IF NOT EXISTS");
const VALUE_KINDS = wordSet("string number variable placeholder");
const PARAMETER_SIGILS = wordSet(": % &");

/** A lexer remembers where its text has no closing quote or comment, so each text has just one. */
const lexers = new WeakMap<SqlText, Lexer>();

function lexerOf(source: SqlText, dialect: Dialect): Lexer {
  return getOrAdd(lexers, source, () => new Lexer(source.text, dialect));
}

function spelling({ kind, key, word, start, end }: Token, { text }: Lexer): string {
  if (word) return word.lower;
  if (kind === "symbol") return key;
  const written = text.slice(start, end);
  if (kind === "quoted") return unquote(written).toLowerCase();
  return kind === "string" || kind === "unclosed" ? written : written.replace(/\s/g, "").toLowerCase();
}

export function statementDigests({ source, start, end, notes = [] }: Statement, dialect: Dialect): TokenFacts {
  const lexer = lexerOf(source, dialect);
  const parts = notes.filter((note) => note.kind === "column");
  const columns: DefinedColumn[] = [];
  let [whole, frame, own, partAt] = [1, 1, 1, 0];
  let token = lexer.scan(start);
  let inHead = token.key === "CREATE";
  const orderings: string[] = [];
  let orderingEnd = start;
  for (; token.start < end && token.kind !== "end"; token = lexer.scan(token.end)) {
    inHead &&= token.key !== "(" && token.key !== "AS" && token.key !== "SELECT";
    if (token.key === ";" || (inHead && RERUN_WORDS.has(token.key))) continue;
    const ordering = token.start >= orderingEnd ? orderingStart(token, lexer) : undefined;
    if (ordering) {
      orderingEnd = clauseEnd(ordering, lexer, end);
      orderings.push(outlineOf(source, { start: ordering.start, end: orderingEnd }, dialect));
    }
    const text = spelling(token, lexer);
    whole = mixed(whole, text);
    const part = parts[partAt];
    if (!part || token.start < part.start) {
      // The comma after a column goes with it.
      if (token.key !== "," || lexer.scan(parts[partAt - 1]?.end ?? start).start !== token.start)
        frame = mixed(frame, text);
      continue;
    }
    own = mixed(own, text);
    if (token.end < part.end) continue;
    if (!part.copies) columns.push({ name: part.name, digest: shown(own), ...part.demands });
    [own, partAt] = [1, partAt + 1];
  }
  return {
    digest: shown(whole),
    frame: shown(frame),
    columns,
    orderings: orderings.length > 0 ? orderings : undefined,
  };
}

/** The first token of `PARTITION BY …`, of `ORDER BY …`, or inside `DISTINCT ON (…)`. */
function orderingStart(token: Token, lexer: Lexer): Token | undefined {
  const { key } = token;
  if (key !== "PARTITION" && key !== "ORDER" && key !== "DISTINCT") return undefined;
  const next = lexer.scan(token.end);
  if (key !== "DISTINCT") return next.key === "BY" ? token : undefined;
  return next.key === "ON" ? lexer.scan(lexer.scan(next.end).end) : undefined;
}

/** Where the brackets around a token close, or its statement ends. */
function clauseEnd(first: Token, lexer: Lexer, limit: number): number {
  let [token, depth] = [first, 0];
  for (; token.start < limit && token.kind !== "end" && token.key !== ";"; token = lexer.scan(token.end)) {
    depth += token.key === "(" ? 1 : token.key === ")" ? -1 : 0;
    if (depth < 0) break;
  }
  return Math.min(token.start, limit);
}

/** A routine's body in `$$` counts by its tokens too. */
export function routineDigest(source: SqlText, span: Span, dialect: Dialect): string {
  const mix = (lexer: Lexer, { start, end }: Span, seed: number): number => {
    let hash = seed;
    for (let token = lexer.scan(start); token.start < end && token.kind !== "end"; token = lexer.scan(token.end)) {
      const text = spelling(token, lexer);
      const body = token.kind === "string" && text.startsWith("$") ? stringValue(text, dialect) : null;
      if (body !== null) hash = mix(new Lexer(body, dialect), { start: 0, end: body.length }, hash);
      else if (token.key !== ";") hash = mixed(hash, text);
    }
    return hash;
  };
  return shown(mix(lexerOf(source, dialect), span, 1));
}

/**
 * Both digests leave out the qualifiers of names, so `o.total` is `total`. The `outline` leaves out values too, so
 * `a IN (1, 2)` in a file has the outline of `a IN ($1)` in a log.
 */
export function expressionDigests(
  source: SqlText,
  { start, end }: Span,
  dialect: Dialect,
): { readonly exact: number; readonly outline: number } {
  const lexer = lexerOf(source, dialect);
  let [exact, outline] = [1, 1];
  // What the outline has seen since its last word: `?` once for any run of values, with their signs and commas.
  let pending = "";
  let previous: Token | undefined;
  for (let token = lexer.scan(start), next: Token; token.start < end && token.kind !== "end"; token = next) {
    next = lexer.scan(token.end);
    const followsValue = previous?.end === token.start && previous.kind !== "symbol";
    const isSigil = PARAMETER_SIGILS.has(token.key) && next.start === token.end && !followsValue;
    const isQualifier = token.key === "." || (next.key === "." && next.start < end && token.kind !== "symbol");
    previous = token;
    if (isQualifier) continue;
    let text = spelling(token, lexer);
    if (isSigil) [text, next] = [text + spelling(next, lexer), lexer.scan(next.end)];
    exact = mixed(exact, text);
    if (isSigil || token.key === "?" || VALUE_KINDS.has(token.kind)) pending = "?";
    else if (token.key === "," && pending === "?") pending = "?,";
    else if (token.key !== "-" || next.kind !== "number")
      [outline, pending] = [mixed(mixed(outline, pending), text), ""];
  }
  return { exact: exact >>> 0, outline: mixed(outline, pending) >>> 0 };
}

export function outlineOf(source: SqlText, span: Span, dialect: Dialect): string {
  return shown(expressionDigests(source, span, dialect).outline);
}

/** Adds a word to a hash. The last step marks its end, so that `a b` and `ab` differ. */
export function mixed(hash: number, word: string): number {
  return Math.imul(fnv1a(word, hash), FNV_PRIME);
}

function shown(hash: number): string {
  return (hash >>> 0).toString(36);
}

/** The first name with a byte that could not be decoded. */
export function garbledNameIn({ source, start, end }: Statement, dialect: Dialect): string | undefined {
  if (!source.hasLostBytes) return undefined;
  const lexer = lexerOf(source, dialect);
  for (let token = lexer.scan(start); token.start < end && token.kind !== "end"; token = lexer.scan(token.end)) {
    const isName = token.kind === "word" || token.kind === "quoted";
    if (isName && spelling(token, lexer).includes(LOST_BYTE)) return source.text.slice(token.start, token.end);
  }
  return undefined;
}
