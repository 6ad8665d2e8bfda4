import type { ColumnDemands } from "../model/step.ts";
import { NONE, type Span } from "./ast.ts";
import type { Dialect } from "./dialects.ts";
import { Lexer } from "./lexer.ts";
import { stringValue } from "./literals.ts";
import type { SqlText } from "./sql-text.ts";
import type { Note, Statement, StatementNode, Unreadable } from "./statements.ts";
import type { Token } from "./tokens.ts";

/** Parentheses, subqueries and blocks may nest this deep. It keeps the parser and the resolver within the stack. */
export const MAX_NESTING = 300;

/** Not an Error: it never leaves the grammar, and a stack trace would cost more than reading the statement. */
export class ParseFailure {
  readonly message: string;
  readonly token: Token;
  readonly cause: Unreadable["cause"];
  readonly expected: string | undefined;

  constructor(message: string, token: Token, cause: Unreadable["cause"] = "syntax", expected?: string) {
    this.expected = expected;
    this.message = message;
    this.token = token;
    this.cause = cause;
  }
}

/** The grammar's position in the text, and the small moves that every rule makes. */
export class Cursor {
  readonly source: SqlText;
  readonly dialect: Dialect;
  readonly lexer: Lexer;
  token: Token;
  /** The last token taken. */
  previous: Token;
  depth = 0;
  /** How many procedural blocks are open. Inside one, `x := 1` is a statement and INTO names variables. */
  blockDepth = 0;
  /** Inside a subscript, where `a:b` is a slice and not a path. */
  inSubscript = false;
  /** Offsets of placeholders to pass over as if they were comments. */
  ignored: ReadonlySet<number> | null = null;
  /** Those that no finished statement has taken yet. */
  readonly notes: Note[] = [];

  constructor(source: SqlText, dialect: Dialect, offset = 0) {
    this.source = source;
    this.dialect = dialect;
    this.lexer = new Lexer(source.text, dialect);
    this.token = this.lexer.scan(offset);
    this.previous = this.token;
  }

  /** The current word in upper case, or the current symbol. */
  get key(): string {
    return this.token.key;
  }

  /** Where the last token taken ends. */
  get end(): number {
    return this.previous.end;
  }

  advance(): Token {
    const taken = this.token;
    this.previous = taken;
    this.token = taken.next ?? this.scan(taken.end);
    return taken;
  }

  after(token: Token): Token {
    token.next ??= this.scan(token.end);
    return token.next;
  }

  peek(distance = 1): Token {
    let token = this.token;
    for (let i = 0; i < distance; i++) token = this.after(token);
    return token;
  }

  /** Carries on from `offset`, as if all text before it had been taken and had ended in `key`. */
  seek(offset: number, key = ""): void {
    this.previous = { kind: "symbol", key, start: offset, end: offset, word: null, next: null };
    this.token = this.scan(offset);
    this.takeNotes(offset);
  }

  /** True where the next tokens are these. */
  at(first: string, second?: string, third?: string): boolean {
    if (this.token.key !== first) return false;
    if (second === undefined) return true;
    return this.peek().key === second && (third === undefined || this.peek(2).key === third);
  }

  /** Takes the next tokens if they are these. */
  accept(first: string, second?: string, third?: string): boolean {
    if (!this.at(first, second, third)) return false;
    this.advance();
    if (second !== undefined) this.advance();
    if (third !== undefined) this.advance();
    return true;
  }

  acceptAny(keys: ReadonlySet<string>): boolean {
    if (!keys.has(this.token.key)) return false;
    this.advance();
    return true;
  }

  /** Takes `key` if `follower` comes after it, and leaves the follower. */
  acceptBefore(key: string, follower: string): boolean {
    return this.acceptIf(this.at(key, follower));
  }

  /** Takes the current token if the caller has recognised it. */
  acceptIf(recognised: boolean): boolean {
    if (recognised) this.advance();
    return recognised;
  }

  expect(key: string): void {
    if (this.token.key !== key) this.fail(/\w/.test(key) ? key : `"${key}"`);
    this.advance();
  }

  fail(expected: string): never {
    const { token } = this;
    if (token.kind === "unclosed") throw new ParseFailure("a quote or comment opens here and is never closed", token);
    if (this.atEnd()) throw new ParseFailure(`expected ${expected}, but the statement ends`, this.previous);
    const shown = token.kind === "word" || token.kind === "symbol" || token.kind === "placeholder";
    const found = shown ? `"${this.textOf(token)}"` : `a ${token.kind === "quoted" ? "quoted name" : token.kind}`;
    throw new ParseFailure(`expected ${expected}, but found ${found}`, token, "syntax", expected);
  }

  /** True at anything that ends a statement. */
  atEnd(): boolean {
    const { kind, key } = this.token;
    return key === ";" || kind === "end" || kind === "separator" || kind === "command";
  }

  /** True where no white space comes before the current token. */
  adjacent(): boolean {
    return this.token.start === this.previous.end;
  }

  startsLine(): boolean {
    return this.lexer.startsLine(this.token.start);
  }

  textOf(token: Token): string {
    return this.source.text.slice(token.start, token.end);
  }

  /** Takes a string literal and gives its value. */
  string(): string {
    if (this.token.kind !== "string") this.fail("a string");
    return stringValue(this.textOf(this.advance()), this.dialect);
  }

  /** Takes the raw text that the sticky `pattern` matches at the current token. */
  raw(pattern: RegExp): string | null {
    const { start } = this.token;
    const end = this.lexer.matchEnd(pattern, start);
    if (end <= start) return null;
    this.seek(end);
    return this.source.text.slice(start, end);
  }

  /** One or more items with commas between them. */
  list<Item>(parseItem: (p: Cursor) => Item): Item[] {
    const items = [parseItem(this)];
    while (this.accept(",")) items.push(parseItem(this));
    return items;
  }

  /** A list in parentheses, which may be empty or end in a comma. */
  parenthesized<Item>(parseItem: (p: Cursor) => Item): Item[] {
    const items: Item[] = [];
    this.expect("(");
    while (!this.at(")")) {
      items.push(parseItem(this));
      if (!this.accept(",")) break;
    }
    this.expect(")");
    return items;
  }

  /** Makes a statement of `node`, from `start` to the last token taken. */
  statement(node: StatementNode, start: number, skipped: readonly Span[] = NONE): Statement {
    return { start, end: this.end, node, source: this.source, skipped, notes: this.takeNotes(start) };
  }

  /** Notes that one column's item runs from `start` to the last token taken. Any items inside it are part of it. */
  noteColumn(start: number, name?: string, copies = false, demands?: ColumnDemands): void {
    const isNested = (this.notes.at(-1)?.start ?? -1) >= start;
    if (isNested) for (const note of this.takeNotes(start)) if (note.kind !== "column") this.notes.push(note);
    this.notes.push({ kind: "column", start, end: this.end, name, copies, demands });
  }

  /** Takes out the notes from `offset` on. */
  takeNotes(offset: number): readonly Note[] {
    let first = this.notes.length;
    while (first > 0 && (this.notes[first - 1] as Note).start >= offset) first--;
    return first === this.notes.length ? NONE : this.notes.splice(first);
  }

  enter(): void {
    if (++this.depth <= MAX_NESTING) return;
    throw new ParseFailure(`it is nested more than ${MAX_NESTING} levels deep`, this.token, "limit");
  }

  leave<Result>(result: Result): Result {
    this.depth--;
    return result;
  }

  private scan(offset: number): Token {
    let token = this.lexer.scan(offset);
    while (this.ignored?.has(token.start)) token = this.lexer.scan(token.end);
    return token;
  }
}
