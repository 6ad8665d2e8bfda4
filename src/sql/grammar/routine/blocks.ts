// BEGIN … END, branches and loops, in every procedural dialect.

import { wordSet } from "../../../model/collections.ts";
import { type Expression, NONE, operation, type Query } from "../../ast.ts";
import type { Cursor } from "../../cursor.ts";
import { assign, type Block, evaluate, type Statement, type StatementNode } from "../../statements.ts";
import { parseConjunct, parseExpression, parseExpressions } from "../expression/expressions.ts";
import { atLabel, endsStatement, startsQuery, WRITING_VERBS } from "../keywords.ts";
import { parseName, parseTableName } from "../names.ts";
import { parseQuery } from "../query/query.ts";
import { parseOrRecover, parseStatements } from "../script.ts";
import { parseInert } from "../session.ts";
import { skipItem } from "../skip.ts";
import { parseDynamicSql } from "./routine-calls.ts";

const TRANSACTION_WORDS =
  wordSet(`TRANSACTION TRAN WORK DEFERRED IMMEDIATE EXCLUSIVE ISOLATION READ DISTRIBUTED NAME DIALOG
  CONVERSATION`);
const BLOCK_ENDS = wordSet("END EXCEPTION");
const BRANCH_ENDS = wordSet("END ELSE ELSIF ELSEIF WHEN");
const LOOP_ENDS = wordSet("END UNTIL");

/** `name:` or `<<name>>` */
export function skipLabel(p: Cursor): boolean {
  const length = atLabel(p) ? 2 : p.at("<", "<") && p.peek(3).key === ">" ? 5 : 0;
  for (let i = 0; i < length; i++) p.advance();
  return length > 0;
}

export function parseBegin(p: Cursor): StatementNode {
  const next = p.peek();
  const startsTransaction = TRANSACTION_WORDS.has(next.key) && p.peek(2).key !== ":=";
  const standsAlone = endsStatement(next) || next.kind === "command";
  if (startsTransaction || (standsAlone && !p.dialect.bareBeginBlocks)) return parseInert(p);
  p.advance();
  const guard = p.key === "TRY" || p.key === "CATCH" ? p.advance().key : null;
  if ((p.accept("ATOMIC") || p.accept("NOT", "ATOMIC")) && p.acceptBefore("WITH", "(")) skipItem(p);
  const statements = parseStatements(p, BLOCK_ENDS);
  if (p.accept("EXCEPTION")) {
    const { start } = p.token;
    const handlers: Statement[][] = [[]];
    while (p.accept("WHEN")) {
      while (!p.accept("THEN")) skipItem(p);
      handlers.push(parseStatements(p, BRANCH_ENDS));
    }
    statements.push(p.statement({ kind: "block", flow: "branch", heads: NONE, bodies: handlers }, start));
  }
  closeBlock(p, statements, guard);
  return {
    kind: "block",
    flow: guard === "CATCH" ? "branch" : "sequence",
    heads: NONE,
    bodies: guard === "CATCH" ? [statements, []] : [statements],
  };
}

/** Takes END and what may follow it. Where END is missing, the block keeps its statements and gains a gap. */
function closeBlock(p: Cursor, statements: Statement[], closer: string | null): void {
  if (!p.accept("END")) {
    const reason = "a block is never closed with END";
    statements.push(p.statement({ kind: "unreadable", cause: "syntax", reason, at: p.previous }, p.previous.start));
    p.seek(p.end, ";");
    return;
  }
  if (closer !== null && !p.accept(closer) && !p.dialect.bareEnds) p.fail(closer);
  if (p.dialect.optionalSemicolons) {
    if (closer !== null) p.seek(p.end, ";");
  } else if (!p.startsLine() || p.peek().key === ";") {
    if (p.token.kind === "word" || p.token.kind === "quoted") p.advance();
  }
}

function parseCondition(p: Cursor): Statement {
  const { start } = p.token;
  return p.statement(evaluate(operation("other", parseExpressions(p), { start, end: p.end })), start);
}

export function parseIf(p: Cursor): Block {
  p.advance();
  const heads = [parseCondition(p)];
  if (p.key !== "THEN") return parseBareIf(p, heads);
  const bodies: Statement[][] = [];
  for (;;) {
    p.expect("THEN");
    bodies.push(parseStatements(p, BRANCH_ENDS));
    if (!p.accept("ELSIF") && !p.accept("ELSEIF")) return closeBranches(p, heads, bodies, "IF");
    heads.push(parseCondition(p));
  }
}

/** T-SQL's IF condition statement ELSE statement. A chain of ELSE IF is one block, so its length costs no stack. */
function parseBareIf(p: Cursor, heads: Statement[]): Block {
  const bodies: Statement[][] = [];
  for (;;) {
    bodies.push(parseOneStatement(p));
    if (p.at(";", "ELSE")) p.advance();
    if (!p.accept("ELSE", "IF")) break;
    heads.push(parseCondition(p));
  }
  bodies.push(p.accept("ELSE") ? parseOneStatement(p) : []);
  return { kind: "block", flow: "branch", heads, bodies };
}

export function parseOneStatement(p: Cursor): Statement[] {
  if (p.atEnd()) p.fail("a statement");
  const statement = parseOrRecover(p);
  // Recovery may stop anywhere, and the statement around this one ends there too.
  if (statement.node.kind === "unreadable") p.seek(p.end, ";");
  return [statement];
}

export function parseCaseStatement(p: Cursor): Block {
  p.advance();
  const heads = p.key === "WHEN" ? [] : [parseCondition(p)];
  const bodies: Statement[][] = [];
  do {
    p.expect("WHEN");
    heads.push(parseCondition(p));
    p.expect("THEN");
    bodies.push(parseStatements(p, BRANCH_ENDS));
  } while (p.key === "WHEN");
  return closeBranches(p, heads, bodies, "CASE");
}

function closeBranches(p: Cursor, heads: Statement[], bodies: Statement[][], closer: string): Block {
  const otherwise = p.accept("ELSE") ? parseStatements(p, BLOCK_ENDS) : [];
  closeBlock(p, otherwise, closer);
  return { kind: "block", flow: "branch", heads, bodies: [...bodies, otherwise] };
}

export function parseLoop(p: Cursor): Block {
  const { key } = p.advance();
  const heads = key === "WHILE" ? [parseCondition(p)] : key.startsWith("FOR") ? [parseLoopVariable(p)] : [];
  const opener = key === "LOOP" || key === "REPEAT" ? key : p.key === "LOOP" || p.key === "DO" ? p.advance().key : null;
  if (opener === null) return { kind: "block", flow: "loop", heads, bodies: [parseOneStatement(p)] };
  const body = parseStatements(p, LOOP_ENDS);
  if (p.accept("UNTIL")) body.push(parseCondition(p));
  closeBlock(p, body, opener === "DO" ? key : opener);
  return { kind: "block", flow: "loop", heads, bodies: [body] };
}

function parseLoopVariable(p: Cursor): Statement {
  const { start } = p.token;
  const variables = p.list(parseTableName);
  if (p.accept("SLICE")) p.advance();
  if (!p.accept("AS")) p.expect("IN");
  if (p.accept("EXECUTE")) return p.statement({ ...parseDynamicSql(p, null), variables }, start);
  if (!p.accept("REVERSE") && !p.accept("INDICES", "OF") && p.peek().key !== "[") p.accept("ARRAY");
  const value = parseLoopRange(p, p.previous.key === "IN");
  if (p.accept("SAVE")) parseName(p);
  return p.statement(
    assign(
      variables.map((variable) => variable.parts[0]?.key ?? ""),
      value,
    ),
    start,
  );
}

function parseLoopRange(p: Cursor, overRows: boolean): Expression | Query {
  if (startsQuery(p) || WRITING_VERBS.has(p.key)) return parseQuery(p);
  const first = parseConjunct(p);
  if (!p.accept(".", ".") && !p.accept("TO")) {
    // After FOR, only a cursor takes arguments.
    const cursor = first.kind === "call" && overRows && first.name.length === 1 ? first.name[0] : undefined;
    if (cursor) return { kind: "variable", start: first.start, end: first.end, name: cursor.key };
    return first.kind === "subquery" ? first.query : first;
  }
  const bounds = [first, parseExpression(p)];
  if (p.accept("BY")) bounds.push(parseExpression(p));
  return operation("other", bounds, { start: first.start, end: p.end });
}
