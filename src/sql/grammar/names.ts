import { wordSet } from "../../model/collections.ts";
import { type Identifier, NONE, plainIdentifier, type TableName } from "../ast.ts";
import type { Cursor } from "../cursor.ts";
import type { Dialect } from "../dialects.ts";
import { stringValue, unquote } from "../literals.ts";
import type { Token } from "../tokens.ts";
import { parseExpression } from "./expression/expressions.ts";
import { atClause, RESERVED, startsStatementOrClause } from "./keywords.ts";

const DASHED_PROJECT = /[A-Za-z_]\w*(?:-\w+)+(?=\.)/y;
const DASHED_PART = /\w+(?:-\w+)*\*?/y;
const WORD_WITH_DIGITS = /\d+[A-Za-z_]\w*/y;
const COMPUTED_NAMES = wordSet("IDENTIFIER");
const NEVER_ALIASES = wordSet("FROM SELECT WHERE JOIN");
const NAME_SIGILS = wordSet(": & %");

export function foldName(text: string, quoted: boolean, dialect: Dialect): Identifier {
  const cut = text.length > dialect.maxNameBytes ? text.slice(0, dialect.maxNameBytes) : text;
  const fold = quoted && !dialect.foldsQuoted ? "none" : dialect.fold;
  const key = cut.toLowerCase();
  return {
    name: fold === "lower" ? key : fold === "upper" ? cut.toUpperCase() : cut,
    key,
    form: quoted ? "quoted" : "plain",
  };
}

export function toIdentifier(p: Cursor, token: Token): Identifier {
  const { word } = token;
  const { fold, maxNameBytes } = p.dialect;
  if (word && word.raw.length <= maxNameBytes) {
    return {
      name: fold === "lower" ? word.lower : fold === "upper" ? word.upper : word.raw,
      key: word.lower,
      form: "plain",
    };
  }
  const text = p.textOf(token);
  if (token.kind === "word" || token.kind === "number") return foldName(text, false, p.dialect);
  if (token.kind === "variable") return plainIdentifier(text);
  const name = token.kind === "quoted" ? unquote(text) : token.kind === "string" ? stringValue(text, p.dialect) : text;
  if (token.kind === "placeholder" || p.lexer.holdsPlaceholder(name)) return placeholder(name);
  return foldName(name, true, p.dialect);
}

function placeholder(name: string): Identifier {
  return { name, key: name.toLowerCase(), form: "placeholder" };
}

/** A name where only a name can stand, so that even a keyword or a string is one. */
export function parseAnyName(p: Cursor): Identifier {
  const { kind } = p.token;
  if (kind === "symbol" || kind === "unclosed" || p.atEnd()) p.fail("a name");
  return toIdentifier(p, p.advance());
}

export function parseName(p: Cursor): Identifier {
  if (RESERVED.has(p.key) || (p.token.kind === "number" && p.lexer.matchEnd(WORD_WITH_DIGITS, p.token.start) < 0)) {
    p.fail("a name");
  }
  return parseAnyName(p);
}

export function parseNames(p: Cursor): Identifier[] {
  return p.parenthesized(parseName);
}

export function parseOptionalNames(p: Cursor): readonly Identifier[] {
  return p.key === "(" ? parseNames(p) : NONE;
}

/** `a` or `(a, b)` */
export function parseOneOrMore<Item>(p: Cursor, parseItem: (p: Cursor) => Item): Item[] {
  return p.key === "(" ? p.parenthesized(parseItem) : [parseItem(p)];
}

export function parsePath(p: Cursor): Identifier[] {
  const parts = [p.peek().key === "." ? parseAnyName(p) : parseName(p)];
  while (p.accept(".")) parts.push(parseAnyName(p));
  return parts;
}

/** The last part of a dotted name. */
export function parseColumnName(p: Cursor): Identifier {
  return parsePath(p).at(-1) as Identifier;
}

export function parseAlias(p: Cursor): Identifier | null {
  if (p.accept("AS")) {
    const isListed = p.peek().key === "," || p.peek().key === "FROM";
    if ((NEVER_ALIASES.has(p.key) && !isListed) || (p.dialect.optionalSemicolons && startsStatementOrClause(p)))
      p.fail("a name");
    return parseAnyName(p);
  }
  const { kind } = p.token;
  return kind === "quoted" || (kind === "word" && !atClause(p)) ? parseAnyName(p) : null;
}

export function parseTableName(p: Cursor): TableName {
  const { start } = p.token;
  if (COMPUTED_NAMES.has(p.key) && p.peek().key === "(") {
    p.advance();
    const [computed] = p.parenthesized(parseExpression);
    return { start, end: p.end, parts: NONE, computed: computed ?? p.fail("a name") };
  }
  const parts: Identifier[] = [];
  if (p.dialect.omitsLeadingParts) while (p.accept("."));
  if (p.token.kind === "word" && (p.at("GROUP", "BY") || p.at("ORDER", "BY") || startsStatementOrClause(p)))
    p.fail("a table");
  addPart(p, parts, true);
  while (p.accept(".")) {
    // `db..t` leaves out the default schema.
    if (p.key === ".") parts.push(plainIdentifier(p.dialect.defaultSchema ?? ""));
    else addPart(p, parts, false);
  }
  if (p.adjacent() && p.token.kind === "variable" && p.dialect.databaseLinks) parts.push(databaseLink(p, parts.pop()));
  return { start, end: p.end, parts };
}

function addPart(p: Cursor, parts: Identifier[], first: boolean): void {
  const { dialect, token } = p;
  const touching = p.source.text.charAt(token.end);
  if (token.kind === "number" || touching === "-" || touching === "*") {
    const raw = dialect.pathNames ? p.raw(DASHED_PART) : dialect.loosePaths ? p.raw(DASHED_PROJECT) : null;
    if (raw !== null) return void parts.push(foldName(raw, false, dialect));
  }
  if (NAME_SIGILS.has(p.key) && p.peek().start === token.end) {
    const sigil = p.advance().key;
    return void parts.push(placeholder(sigil + parseAnyName(p).name));
  }
  if (token.kind === "variable" && p.textOf(token).startsWith("$"))
    return void parts.push(placeholder(p.textOf(p.advance())));
  const part = first && p.peek().key !== "." ? parseName(p) : parseAnyName(p);
  if (token.kind === "quoted" && (dialect.pathNames || (dialect.loosePaths && p.textOf(token).startsWith("`")))) {
    for (const piece of splitPath(part.name)) {
      parts.push(p.lexer.holdsPlaceholder(piece) ? placeholder(piece) : foldName(piece, true, dialect));
    }
  } else parts.push(part);
}

/** Splits `project.dataset.t` at its dots, but not at those inside a placeholder. */
function splitPath(path: string): string[] {
  return path.match(/(?:\{+[^{}]*\}+|[^.])+/g) ?? [path];
}

/** Oracle's `t@remote` is another database's table, so the link stays in the name. */
function databaseLink(p: Cursor, table: Identifier | undefined): Identifier {
  const link = parsePath(p).map((part) => part.name);
  return foldName(`${table?.name}${link.join(".")}`, false, p.dialect);
}
