import type { Dialect } from "./dialects.ts";
import {
  AFTER_GO,
  BLANK_REST,
  BRACKET_NAME,
  CONDITIONAL_COMMENT,
  DOLLAR_TAG,
  INNER_PLACEHOLDER,
  LINE_END,
  MINUS_NEGATIVE,
  NUMBER,
  PLACEHOLDER,
  STRING_PREFIX,
  SUBSTITUTION,
} from "./patterns.ts";
import type { Token, TokenKind } from "./tokens.ts";
import { toWord, type Word, wordAt } from "./words.ts";

const code = (character: string): number => character.charCodeAt(0);
const [TAB, NEWLINE, SPACE, BANG, DOUBLE_QUOTE, HASH, DOLLAR, AMPERSAND, QUOTE] = [9, 10, 32, 33, 34, 35, 36, 38, 39];
const [STAR, MINUS, DOT, SLASH, COLON, LESS, EQUALS, GREATER, AT] = [42, 45, 46, 47, 58, 60, 61, 62, 64];
const [BACKSLASH, CLOSE_BRACKET, BACKTICK, OPEN_BRACE, PIPE] = [92, 93, 96, 123, 124];

const [OTHER, LETTER, DIGIT, BLANK] = [0, 1, 2, 3];
const CLASSES = Uint8Array.from({ length: 128 }, (_, c) => {
  const character = String.fromCharCode(c);
  return /[A-Za-z_]/.test(character) ? LETTER : /\d/.test(character) ? DIGIT : c <= SPACE && c > 0 ? BLANK : OTHER;
});
const SYMBOLS = Array.from({ length: 128 }, (_, c) => toWord(String.fromCharCode(c)).raw);

function classOf(c: number): number {
  if (c < 128) return CLASSES[c] as number;
  // No-break and zero-width spaces and byte-order marks arrive with text pasted from documents.
  if (c === 0xa0 || c === 0xfeff || c === 0x3000 || (c >= 0x2000 && c <= 0x200b) || c === 0x2028) return BLANK;
  return c > 127 ? LETTER : OTHER;
}

function isWordCharacter(c: number): boolean {
  const found = classOf(c);
  return found === LETTER || found === DIGIT;
}

function isQuote(c: number): boolean {
  return c === QUOTE || c === DOUBLE_QUOTE;
}

function token(kind: TokenKind, key: string, start: number, end: number, word: Word | null = null): Token {
  return { kind, key, start, end, word, next: null };
}

/** Scans one token at any offset, so the grammar can step over raw text (a path, COPY data) and carry on. */
export class Lexer {
  readonly text: string;
  readonly dialect: Dialect;
  /** The statement ending set by MySQL's DELIMITER. */
  delimiter: string | null = null;
  private readonly conditionalEnds = new Set<number>();
  private firstUnclosedComment = Number.POSITIVE_INFINITY;
  private knownLastCommentEnd: number | undefined;
  /** For each closer, an offset after which it is known to be missing, so that a text full of openers stays linear. */
  private readonly neverClosed = new Map<string, number>();

  constructor(text: string, dialect: Dialect) {
    this.text = text;
    this.dialect = dialect;
  }

  scan(from: number): Token {
    const text = this.text;
    let start = from;
    while (start < text.length) {
      const c = text.charCodeAt(start);
      const found = c === SPACE ? BLANK : classOf(c);
      if (found === BLANK) {
        start++;
        continue;
      }
      if (this.delimiter !== null && text.startsWith(this.delimiter, start)) {
        return token("separator", "", start, start + this.delimiter.length);
      }
      if (found === LETTER) return this.word(start);
      if (found === DIGIT) return this.number(start);
      const afterComment = this.commentEnd(start, c);
      if (afterComment === start) return this.punctuation(start, c);
      if (afterComment < 0) return this.unclosed(start);
      start = afterComment;
    }
    return token("end", "", text.length, text.length);
  }

  lineEnd(from: number): number {
    LINE_END.lastIndex = from;
    return LINE_END.test(this.text) ? LINE_END.lastIndex - 1 : this.text.length;
  }

  startsLine(offset: number): boolean {
    let before = offset - 1;
    while (before >= 0 && (this.text.charCodeAt(before) === SPACE || this.text.charCodeAt(before) === TAB)) before--;
    const c = this.text.charCodeAt(before);
    return before < 0 || c === NEWLINE || c === code("\r") || c === 0xfeff;
  }

  /** The end of a match of the sticky `pattern` at `offset`, or -1. */
  matchEnd(pattern: RegExp, offset: number): number {
    pattern.lastIndex = offset;
    return pattern.test(this.text) ? pattern.lastIndex : -1;
  }

  /** True for a quoted name with a placeholder inside, such as `"${env}_sales"`. */
  holdsPlaceholder(name: string): boolean {
    return INNER_PLACEHOLDER.test(name);
  }

  private word(start: number): Token {
    const text = this.text;
    let end = start;
    let hash = 0;
    let c = 0;
    for (; end < text.length; end++) {
      c = text.charCodeAt(end);
      // Nearly every character of a word is a small letter.
      if ((c < 97 || c > 122) && !isWordCharacter(c)) break;
      hash = (Math.imul(hash, 31) + c) | 0;
    }
    const word = wordAt(text, start, end, hash);
    if (end < text.length && c > SPACE) {
      if (c === QUOTE || (c === DOUBLE_QUOTE && this.dialect.doubleQuotedStrings)) {
        if (STRING_PREFIX.test(word.upper)) return this.prefixedString(start, end, word.upper);
      } else if (c === AMPERSAND && word.upper === "U" && isQuote(text.charCodeAt(end + 1))) {
        return this.unicodeEscaped(start, end + 1);
      } else if ((c >= HASH && c <= AMPERSAND) || c === OPEN_BRACE || c === AT || c === LESS) {
        return this.unusualWord(start, end);
      }
    }
    if (word.upper === "GO" && this.startsLine(start) && this.endsBatch(end)) {
      return token("separator", "", start, this.lineEnd(end));
    }
    return token("word", word.upper, start, end, word);
  }

  /** Postgres's `U&'text'` and `U&"name"`. */
  private unicodeEscaped(start: number, quoteAt: number): Token {
    const quote = this.text.charCodeAt(quoteAt);
    const body = this.enclosed(quote === QUOTE ? "string" : "quoted", start, quoteAt, quote, false);
    return body.kind === "quoted" ? { ...body, start: quoteAt } : body;
  }

  private endsBatch(afterGo: number): boolean {
    return this.dialect.batches && this.matchEnd(AFTER_GO, afterGo) >= 0;
  }

  /** The rest of a word that holds `$`, `#`, `@` or a placeholder. */
  private unusualWord(start: number, from: number, plainKind: TokenKind = "word"): Token {
    const { text, dialect } = this;
    let kind = plainKind;
    let end = from;
    while (end < text.length && !(this.delimiter !== null && text.startsWith(this.delimiter, end))) {
      const c = text.charCodeAt(end);
      const placeholderEnd = isWordCharacter(c) ? -1 : this.placeholderEnd(end, c);
      if (placeholderEnd > 0) {
        kind = "placeholder";
        end = placeholderEnd;
      } else if (
        isWordCharacter(c) ||
        c === DOLLAR ||
        (c === HASH && (dialect.hash === "name" || dialect.hashInNames)) ||
        (c === AT && dialect.atSignInNames)
      ) {
        end++;
      } else break;
    }
    if (kind !== "word") return token(kind, "", start, end);
    const word = toWord(text.slice(start, end));
    return token(kind, word.upper, start, end, word);
  }

  private placeholderEnd(offset: number, c: number): number {
    if (c === AMPERSAND) return this.dialect.sqlPlus ? this.matchEnd(SUBSTITUTION, offset) : -1;
    return this.matchEnd(PLACEHOLDER, offset);
  }

  private number(start: number): Token {
    const text = this.text;
    let end = start;
    while (end < text.length && classOf(text.charCodeAt(end)) === DIGIT) end++;
    const c = text.charCodeAt(end);
    if (c === DOT || classOf(c) === LETTER) {
      // In `t.1.x` and `db.2020_sales` the digits are part of a path.
      if (start === end || text.charCodeAt(start - 1) !== DOT) end = this.matchEnd(NUMBER, start);
      while (end < text.length && isWordCharacter(text.charCodeAt(end))) end++;
    }
    return token("number", "", start, end);
  }

  /** `start` itself where no comment begins there, and -1 for a comment that is never closed. */
  private commentEnd(start: number, c: number): number {
    const { text, dialect } = this;
    if (c === HASH)
      return dialect.hash === "comment" && this.placeholderEnd(start, c) < 0 ? this.lineEnd(start) : start;
    if (dialect.conditionalComments && (c === SLASH || c === STAR)) {
      const markEnd = this.conditionalMarkEnd(start, c);
      if (markEnd > 0) return markEnd;
    }
    if (c !== MINUS && c !== SLASH) return start;
    const following = text.charCodeAt(start + 1);
    if (dialect.doubleMinus && this.subtractsNegative(start)) return start;
    if (following === c && (c === MINUS || dialect.slashComments)) return this.lineEnd(start);
    if (c !== SLASH || following !== STAR) return start;
    if (start >= this.lastCommentEnd()) return -1;
    // After one comment that never closes, nesting is given up, so that a text full of them stays linear.
    const nests = dialect.nestedComments && start <= this.firstUnclosedComment;
    let depth = 1;
    for (let at = start + 2; at < text.length; at++) {
      const here = text.charCodeAt(at);
      if (here === STAR && text.charCodeAt(at + 1) === SLASH) {
        if (--depth === 0) return at + 2;
        at++;
      } else if (here === SLASH && nests && text.charCodeAt(at + 1) === STAR) {
        depth++;
        at++;
      }
    }
    this.firstUnclosedComment = Math.min(start, this.firstUnclosedComment);
    return -1;
  }

  /** mysqldump puts views and triggers in conditional comments. Only their marks are passed over. */
  private conditionalMarkEnd(start: number, c: number): number {
    if (c === STAR) return this.conditionalEnds.has(start) ? start + 2 : -1;
    const end = this.matchEnd(CONDITIONAL_COMMENT, start);
    if (end < 0 || end > this.lastCommentEnd()) return -1;
    this.conditionalEnds.add(this.text.indexOf("*/", end));
    return end;
  }

  private subtractsNegative(start: number): boolean {
    return this.followsValue(start) && this.matchEnd(MINUS_NEGATIVE, start) > 0;
  }

  private lastCommentEnd(): number {
    this.knownLastCommentEnd ??= this.text.lastIndexOf("*/");
    return this.knownLastCommentEnd;
  }

  private punctuation(start: number, c: number): Token {
    const { text, dialect } = this;
    const following = text.charCodeAt(start + 1);
    switch (SYMBOLS[c]) {
      case ",":
      case "(":
      case ")":
        break;
      case ".":
        if (classOf(following) === DIGIT && !this.followsValue(start)) return this.number(start);
        break;
      case "'":
        return this.string(start, start, dialect.backslashEscapes);
      case '"':
        if (dialect.doubleQuotedStrings) return this.string(start, start, dialect.backslashEscapes);
        return this.enclosed("quoted", start, start, DOUBLE_QUOTE, false);
      case "`":
        return this.enclosed("quoted", start, start, BACKTICK, false);
      case "[":
        if (this.opensBracketName(start)) return this.enclosed("quoted", start, start, CLOSE_BRACKET, false);
        break;
      case ":":
        if (following === COLON) return token("symbol", "::", start, start + 2);
        if (following === EQUALS) return token("symbol", ":=", start, start + 2);
        break;
      case "=":
        if (following === GREATER) return token("symbol", "=>", start, start + 2);
        break;
      case "-":
        if (following !== GREATER) break;
        if (text.charCodeAt(start + 2) === GREATER) return token("symbol", "->>", start, start + 3);
        return token("symbol", "->", start, start + 2);
      case "|":
        if (following === PIPE) return token("symbol", "||", start, start + 2);
        if (following === GREATER && text.charCodeAt(start + 2) !== GREATER)
          return token("symbol", "|>", start, start + 2);
        break;
      case "/":
        if (dialect.sqlPlus && this.startsLine(start) && this.matchEnd(BLANK_REST, start + 1) >= 0) {
          return token("separator", "", start, start + 1);
        }
        break;
      case "\\":
        if (following === code("N") && !isWordCharacter(text.charCodeAt(start + 2)))
          return token("number", "", start, start + 2);
        if (classOf(following) === LETTER || following === BANG)
          return token("command", "", start, this.lineEnd(start));
        break;
      case "@":
        return this.atSign(start, following);
      case "$":
      case "#":
      case "{":
      case "%":
      case "<":
      case "&":
        return this.sigil(start, c, following);
    }
    return token("symbol", SYMBOLS[c] ?? "", start, start + 1);
  }

  private atSign(start: number, following: number): Token {
    const nameStart = following === AT ? start + 2 : start + 1;
    const inOperator = this.dialect.customOperators && this.text.charCodeAt(start - 1) === LESS;
    const first = this.text.charCodeAt(nameStart);
    if (first === BACKTICK) return this.enclosed("variable", start, nameStart, BACKTICK, false);
    if (inOperator || !(isWordCharacter(first) || first === DOLLAR)) return token("symbol", "@", start, start + 1);
    return this.unusualWord(start, nameStart, "variable");
  }

  /** Characters that start a placeholder in some template language, and otherwise mean what SQL says. */
  private sigil(start: number, c: number, following: number): Token {
    const { text, dialect } = this;
    if (following > SPACE && this.placeholderEnd(start, c) > 0) return this.unusualWord(start, start);
    if (c === DOLLAR) {
      const tagEnd = dialect.dollarQuotes ? this.matchEnd(DOLLAR_TAG, start) : -1;
      if (tagEnd > 0) {
        const close = this.find(text.slice(start, tagEnd), tagEnd);
        return close < 0 ? this.unclosed(start) : token("string", "", start, close + tagEnd - start);
      }
      if (isWordCharacter(following)) return this.unusualWord(start, start + 1, "variable");
    }
    if (
      c === HASH &&
      dialect.hash === "name" &&
      (isWordCharacter(following) || following === HASH || following === DOLLAR)
    ) {
      return this.unusualWord(start, start + 1);
    }
    return token("symbol", SYMBOLS[c] ?? "", start, start + 1);
  }

  private opensBracketName(start: number): boolean {
    if (this.dialect.bracketNames !== "guess") return this.dialect.bracketNames;
    return !this.followsValue(start) && this.matchEnd(BRACKET_NAME, start) > 0;
  }

  private followsValue(offset: number): boolean {
    const c = this.text.charCodeAt(offset - 1);
    return isWordCharacter(c) || c === code(")") || c === CLOSE_BRACKET || c === DOUBLE_QUOTE || c === BACKTICK;
  }

  private prefixedString(start: number, quoteAt: number, prefix: string): Token {
    if (!prefix.endsWith("Q")) {
      // Spark's raw strings end at the first quote; BigQuery's do not.
      const raw = prefix.includes("R") && prefix.length <= 2 && !this.dialect.rawStringsEscapeQuotes;
      return this.string(start, quoteAt, prefix === "E" || (this.dialect.backslashEscapes && !raw));
    }
    // Oracle's q'[it's]'
    const opener = this.text.charAt(quoteAt + 1);
    const close = this.find(`${"]})>"["[{(<".indexOf(opener)] ?? opener}'`, quoteAt + 2);
    return close < 0 ? this.unclosed(start) : token("string", "", start, close + 2);
  }

  private string(start: number, quoteAt: number, escapes: boolean): Token {
    const text = this.text;
    const quote = text.charCodeAt(quoteAt);
    const isTriple = (at: number): boolean =>
      text.charCodeAt(at) === quote && text.charCodeAt(at + 1) === quote && text.charCodeAt(at + 2) === quote;
    if (!this.dialect.tripleQuotes || !isTriple(quoteAt))
      return this.enclosed("string", start, quoteAt, quote, escapes);
    for (let at = quoteAt + 3; at < text.length; at++) {
      if (text.charCodeAt(at) === BACKSLASH) at++;
      else if (isTriple(at)) return token("string", "", start, at + 3);
    }
    return this.unclosed(start);
  }

  private find(closer: string, from: number): number {
    if (from >= (this.neverClosed.get(closer) ?? Number.POSITIVE_INFINITY)) return -1;
    const at = this.text.indexOf(closer, from);
    if (at < 0) this.neverClosed.set(closer, from);
    return at;
  }

  /** Runs to the first `close` that is neither doubled nor escaped. */
  private enclosed(kind: TokenKind, start: number, openAt: number, close: number, escapes: boolean): Token {
    const text = this.text;
    if (close === CLOSE_BRACKET && this.find("]", openAt) < 0) return this.unclosed(start);
    for (let at = openAt + 1; at < text.length; at++) {
      const c = text.charCodeAt(at);
      if (c === close) {
        if (text.charCodeAt(at + 1) !== close) return token(kind, "", start, at + 1);
        at++;
      } else if (c === BACKSLASH && escapes) at++;
    }
    return this.unclosed(start);
  }

  /** Only the opening character, so that the statements after a stray quote are still read. */
  private unclosed(start: number): Token {
    return token("unclosed", "", start, start + (this.text.charCodeAt(start) === SLASH ? 2 : 1));
  }
}

/** All of a text's tokens, for SQL that cannot be parsed, or that is to be rewritten before it is. */
export function tokensOf(text: string, dialect: Dialect): Token[] {
  const lexer = new Lexer(text, dialect);
  const tokens: Token[] = [];
  for (let next = lexer.scan(0); next.kind !== "end"; next = lexer.scan(Math.max(next.end, next.start + 1)))
    tokens.push(next);
  return tokens;
}
