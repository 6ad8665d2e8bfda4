// Splitting text into statements, and carrying on after one that cannot be read.

import { wordSet } from "../../model/collections.ts";
import type { Span } from "../ast.ts";
import { Cursor, ParseFailure } from "../cursor.ts";
import type { Dialect } from "../dialects.ts";
import type { SqlText } from "../sql-text.ts";
import { INERT, type Statement, type StatementNode } from "../statements.ts";
import type { Token } from "../tokens.ts";
import { atLabel, endsStatement, isName, startsAnotherStatement, startsNestedQuery } from "./keywords.ts";
import { parseStatement } from "./statement.ts";

/** A statement is tried again without at most this many of its placeholders. */
const MAX_IGNORED_PLACEHOLDERS = 12;

const STATEMENT_END_IN_STRING = /;[ \t]*\r?\n/;
const RESUMING_WORDS = wordSet(
  "CREATE INSERT UPDATE DELETE MERGE ALTER DROP TRUNCATE DECLARE EXEC EXECUTE IF WHILE BEGIN PRINT RETURN",
);
const CONTINUING_WORDS = wordSet("WHEN THEN ELSE END AND OR");
const MULTILINE_STRING = /^\w?(?:\$|'''|""")/;

/** Gives each statement as it is read, so that a long script never has to be held whole. */
export function* parseScript(source: SqlText, dialect: Dialect, procedural = false): Generator<Statement> {
  const p = new Cursor(source, dialect);
  p.blockDepth = procedural ? 1 : 0;
  let broken: Statement | undefined;
  while (skipSeparators(p, true)) {
    const mayBeCommand = p.startsLine() && isName(p.token) && !CONTINUING_WORDS.has(p.key) && p.peek().key !== "(";
    const statement = parseOrRecover(p);
    const { node, start, end } = statement;
    // After a stray quote, each semicolon in a string ends a piece that no statement could start as.
    const isPiece =
      node.kind === "inert" || node.kind === "session" || (node.kind === "unreadable" && node.at.start === start);
    if (broken && isPiece && !mayBeCommand) broken = { ...broken, end };
    else {
      if (broken) yield broken;
      broken = node.kind === "unreadable" ? statement : undefined;
      if (!broken) yield statement;
    }
  }
  if (broken) yield broken;
}

/** The statements in a string: a routine's body. */
export function parseQuotedBody(p: Cursor): Statement[] {
  const { start } = p.token;
  const inner = new Cursor(p.source.embed(p.string(), start, true), p.dialect);
  inner.depth = p.depth;
  inner.blockDepth = 1;
  const statements: Statement[] = [];
  while (skipSeparators(inner, true)) statements.push(parseOrRecover(inner));
  return statements;
}

/** The statements of a block, up to one of the words that can end it. */
export function parseStatements(p: Cursor, enders: ReadonlySet<string>): Statement[] {
  const statements: Statement[] = [];
  p.blockDepth++;
  while (skipSeparators(p, false) && !enders.has(p.key)) statements.push(parseOrRecover(p));
  p.blockDepth--;
  return statements;
}

/** False at the end of the text, or of the batch. */
function skipSeparators(p: Cursor, acrossBatches: boolean): boolean {
  while (p.key === ";" || (acrossBatches && p.token.kind === "separator")) p.advance();
  return p.token.kind !== "end" && p.token.kind !== "separator";
}

/** One statement. It never throws on bad SQL: that becomes an `unreadable` statement. */
export function parseOrRecover(p: Cursor): Statement {
  const first = p.token;
  const { depth, blockDepth, ignored } = p;
  const skipped: Span[] = [];
  let firstFailure: ParseFailure | undefined;
  for (;;) {
    try {
      const node = skipped.length > 0 && p.atEnd() ? INERT : parseTerminated(p);
      p.ignored = ignored;
      return p.statement(node, first.start, skipped);
    } catch (error) {
      if (!(error instanceof ParseFailure)) throw error;
      firstFailure ??= error;
      const placeholder = [error.token, p.previous].find(
        (token) => token.kind === "placeholder" && token.start >= first.start,
      );
      Object.assign(p, { depth, blockDepth, inSubscript: false });
      if (!placeholder || skipped.length === MAX_IGNORED_PLACEHOLDERS) {
        p.ignored = ignored;
        return recover(p, first, error, skipped.length > 0 ? firstFailure : null);
      }
      // It may stand for a clause, or for nothing: `FROM t {{ filter }}`.
      skipped.push(placeholder);
      p.ignored = new Set([...(ignored ?? []), ...skipped.map((span) => span.start)]);
      p.seek(first.start);
    }
  }
}

function parseTerminated(p: Cursor): StatementNode {
  p.enter();
  const node = p.leave(parseStatement(p));
  return isTerminated(p) ? node : p.fail("the statement's end");
}

function isTerminated(p: Cursor): boolean {
  if (p.atEnd() || p.previous.key === ";") return true;
  if (p.blockDepth > 0 && (p.key === "END" || (p.key === ")" && endsStatement(p.peek())))) return true;
  const { optionalSemicolons, lenientSemicolons } = p.dialect;
  if (optionalSemicolons && (p.key === "WITH" || atLabel(p) || p.previous.key === "END")) return true;
  if (optionalSemicolons && p.key === "(") return startsNestedQuery(p);
  return (optionalSemicolons || lenientSemicolons) && startsAnotherStatement(p);
}

function recover(p: Cursor, first: Token, failure: ParseFailure, atPlaceholder: ParseFailure | null): Statement {
  const { token: at, message: reason, cause, expected } = atPlaceholder ?? failure;
  p.takeNotes(first.start);
  if (failure.cause === "limit" && p.blockDepth > 0) skipBatch(p);
  else skipToNextStatement(p, first);
  return p.statement(
    { kind: "unreadable", cause: atPlaceholder ? "placeholder" : cause, reason, expected, at },
    first.start,
  );
}

/** Blocks nested too deep leave no way to tell which END is whose. */
function skipBatch(p: Cursor): void {
  while (p.token.kind !== "end" && p.token.kind !== "separator") p.advance();
}

function skipToNextStatement(p: Cursor, first: Token): void {
  if (p.token.start <= first.start) p.advance();
  while (!p.atEnd() && !resumesHere(p)) p.advance();
  // A stray quote turns the statements after it into a string. Go back to the first one that it swallowed.
  const { end } = p;
  for (let token = first; token.start < end; token = p.after(token)) {
    if (token.kind !== "string" && token.kind !== "quoted") continue;
    const text = p.textOf(token);
    const swallowed = MULTILINE_STRING.test(text) ? -1 : text.search(STATEMENT_END_IN_STRING);
    if (swallowed < 0) continue;
    p.seek(token.start + swallowed);
    return;
  }
}

function resumesHere(p: Cursor): boolean {
  if (!p.startsLine() || p.previous.key === "THEN" || !startsAnotherStatement(p)) return false;
  if (!p.dialect.optionalSemicolons) return true;
  // SELECT, SET, ELSE and END also occur inside statements.
  return RESUMING_WORDS.has(p.key);
}
