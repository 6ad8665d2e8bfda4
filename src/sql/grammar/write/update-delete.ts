// UPDATE and DELETE, and the clauses that they share with INSERT and MERGE.

import { append, wordSet } from "../../../model/collections.ts";
import {
  clauseAt,
  type Expression,
  type FromItem,
  fromItem,
  type Identifier,
  NONE,
  newSelect,
  operation,
} from "../../ast.ts";
import type { Cursor } from "../../cursor.ts";
import type { Assignment, Delete, Returning, Update } from "../../statements.ts";
import { parseCall } from "../expression/calls.ts";
import { parseExpression } from "../expression/expressions.ts";
import { isName, startsNestedQuery } from "../keywords.ts";
import { parseName, parseOptionalNames, parsePath, parseTableName } from "../names.ts";
import { parseFrom } from "../query/from.ts";
import { parseTail } from "../query/query.ts";
import { parseSelectItems, parseTop } from "../query/select.ts";
import { noteSkipped, skipCluster, skipItem, skipParentheses } from "../skip.ts";

const MODIFIERS = wordSet("LOW_PRIORITY QUICK IGNORE");
const COMPOUND = wordSet("+ - * / % & | ^ ||");

export function parseUpdate(p: Cursor): Update {
  const top = parseVerb(p);
  const targets = parseFrom(p);
  const from = p.accept("FROM") ? parseFrom(p) : [];
  p.expect("SET");
  const assignments = parseAssignments(p);
  const output = parseReturning(p);
  if (p.accept("FROM")) append(from, parseFrom(p));
  return { kind: "update", targets, assignments, from, ...parseRowChoice(p, output, top) };
}

export function parseDelete(p: Cursor): Delete {
  const top = parseVerb(p);
  // MariaDB's DELETE HISTORY FROM t
  if (!p.dialect.targetsNameSources) p.acceptBefore("HISTORY", "FROM");
  p.accept("FROM");
  const targets = p.list(parseDeleteTarget).flat();
  skipCluster(p);
  const output = parseReturning(p);
  const from = p.accept("FROM") || p.accept("USING") ? parseFrom(p) : NONE;
  return { kind: "delete", targets, from, ...parseRowChoice(p, output, top) };
}

function parseDeleteTarget(p: Cursor): FromItem[] {
  // MySQL's DELETE t.* FROM t JOIN …
  if (p.peek().key !== "." || p.peek(2).key !== "*") return parseFrom(p);
  const { start, end } = p.token;
  const name = { start, end, parts: [parseName(p)] };
  p.accept(".", "*");
  return [fromItem({ kind: "table", name })];
}

/** Gives the TOP (n) after it, if there is one. */
export function parseVerb(p: Cursor): readonly Expression[] {
  p.advance();
  if (p.accept("OR")) p.advance();
  const top = p.at("TOP", "(") ? [clauseAt(parseTop(p))] : NONE;
  while (p.acceptAny(MODIFIERS));
  return top;
}

/** WHERE, RETURNING, ORDER BY and LIMIT. */
export function parseRowChoice(
  p: Cursor,
  output: readonly Returning[],
  top: readonly Expression[] = NONE,
): Pick<Update, "conditions" | "returning"> {
  const conditions = [...top];
  if (p.accept("IN", "PARTITION")) conditions.push(clauseAt(parseExpression(p)));
  if (p.accept("WHERE", "CURRENT", "OF")) conditions.push(clauseAt(parseTableName(p)));
  else if (p.accept("WHERE")) conditions.push(parseExpression(p));
  const tail = newSelect(NONE, []);
  parseTail(p, tail);
  const returning = [...output, ...parseReturning(p)];
  parseTail(p, tail);
  skipErrorLogging(p);
  return { conditions: [...conditions, ...tail.orderBy, ...tail.limits], returning };
}

export function parseAssignments(p: Cursor): Assignment[] {
  return p.list(() => {
    const { start } = p.token;
    const assignment = parseAssignment(p);
    p.noteColumn(start, assignment.targets[0]?.at(-1)?.key);
    return assignment;
  });
}

function parseAssignment(p: Cursor): Assignment {
  const { start } = p.token;
  if (p.key === "(") {
    const targets = p.parenthesized(parsePath);
    p.expect("=");
    return { targets, value: parseExpression(p) };
  }
  const target = parsePath(p);
  const old: Expression = { kind: "column", start, end: p.end, parts: target };
  // T-SQL's SET doc.modify(…) and SET text.WRITE(…) change a column in place.
  if (p.key === "(" && target.length > 1) {
    const parts = target.slice(0, -1);
    return { targets: [parts], value: parseCall(p, target.slice(-1), start, { ...old, parts }) };
  }
  const partly = p.key === "[";
  while (p.key === "[" || p.accept(".")) skipItem(p);
  const compound = p.acceptAny(COMPOUND);
  if (!p.accept(":=")) p.expect("=");
  // T-SQL's SET @v = column = value sets both.
  if (target[0]?.name.startsWith("@") && isName(p.token) && p.peek().key === "=" && p.dialect.equalsSetsVariables) {
    const { targets, value } = parseAssignment(p);
    return { targets, value: { kind: "labelled", start: value.start, end: value.end, label: target[0], value } };
  }
  const value = parseExpression(p);
  return {
    targets: [target],
    value: partly || compound ? operation("other", [old, value], { start, end: p.end }) : value,
  };
}

/** RETURNING, and T-SQL's OUTPUT. */
export function parseReturning(p: Cursor): readonly Returning[] {
  const clauses: Returning[] = [];
  while (atReturning(p)) {
    p.accept("THEN");
    const isOutput = p.advance().key === "OUTPUT";
    if (p.accept("WITH")) skipParentheses(p);
    const items = parseSelectItems(p);
    p.accept("BULK", "COLLECT");
    const into = p.accept("INTO");
    if (into) p.accept("STRICT");
    const table = into && isOutput ? { name: parseTableName(p), columns: parseOutputColumns(p) } : null;
    clauses.push({ items, table, variables: into && !isOutput ? p.list(parseTableName) : NONE });
  }
  return clauses;
}

function atReturning(p: Cursor): boolean {
  const { key } = p.token;
  return key === "OUTPUT" || key === "RETURNING" || (key === "RETURN" && p.dialect.plsql) || p.at("THEN", "RETURN");
}

function parseOutputColumns(p: Cursor): readonly Identifier[] {
  return startsNestedQuery(p) ? NONE : parseOptionalNames(p);
}

/** Oracle's LOG ERRORS INTO t ('tag') REJECT LIMIT n. */
export function skipErrorLogging(p: Cursor): void {
  if (!p.accept("LOG", "ERRORS")) return;
  if (p.accept("INTO")) noteSkipped(p, parseTableName(p).start);
  skipParentheses(p);
  if (p.accept("REJECT", "LIMIT")) p.advance();
}
