// SQL that the database runs by itself: triggers, rules, tasks, pipes, events and alerts.

import { wordSet } from "../../../model/collections.ts";
import { NONE } from "../../ast.ts";
import type { Cursor } from "../../cursor.ts";
import { evaluate, type Statement, type StatementNode } from "../../statements.ts";
import { parseExpression } from "../expression/expressions.ts";
import { skipStatement } from "../inert.ts";
import { atLabel } from "../keywords.ts";
import { parseAnyName, parseName, parseTableName } from "../names.ts";
import { parseStatements } from "../script.ts";
import { skipIfExists, skipItem } from "../skip.ts";
import { parseOneStatement } from "./blocks.ts";
import { newRoutine, parseBatchBody } from "./routines.ts";

const ROW_NAMES = ["new", "old", "inserted", "deleted"];
const TRIGGER_BODIES = wordSet("BEGIN DECLARE SET CALL IF REPLACE");
const EVENTS = wordSet("INSERT UPDATE DELETE SELECT TRUNCATE");
const RULE_ENDS = wordSet(")");
const TRIGGER_SCOPES = wordSet("DATABASE SCHEMA ALL");
const BEFORE_EVENT = wordSet("OR , AFTER FOR OF BEFORE");

/** The cursor is after TRIGGER or RULE. */
export function parseTrigger(p: Cursor): StatementNode {
  const isRule = p.previous.key === "RULE";
  skipIfExists(p);
  const name = parseTableName(p);
  // T-SQL's CREATE RULE is a check on a value.
  if (isRule && !p.at("AS", "ON")) return skipStatement(p);
  const watched: string[] = [];
  while (!p.accept(isRule ? "TO" : "ON")) {
    if (p.accept("UPDATE", "OF")) watched.push(...p.list(parseAnyName).map(({ key }) => key));
    else if (!p.acceptAny(EVENTS)) skipItem(p);
  }
  const onTable = !TRIGGER_SCOPES.has(p.key);
  const table = parseTableName(p);
  const rowNames = [...ROW_NAMES];
  const body: Statement[] = [];
  while (!atTriggerBody(p)) {
    const { start } = p.token;
    if (p.accept("WHEN") || p.accept("WHERE")) {
      // Where the condition fails, the rest does not run.
      p.notes.push({ kind: "exit", start });
      body.push(p.statement(evaluate(parseExpression(p)), start));
    } else if (p.accept("EXECUTE", "AS")) p.advance();
    else if (p.accept("NEW") || p.accept("OLD")) {
      p.accept("TABLE");
      p.accept("AS");
      rowNames.push(parseName(p).key);
    } else if (!p.acceptAny(EVENTS)) skipItem(p);
  }
  const actions = parseTriggerBody(p);
  if (onTable) p.notes.push({ kind: "trigger", start: table.start, table: table.parts, words: watched });
  return {
    ...newRoutine(name, [...body, ...actions]),
    trigger: onTable ? { table, rowNames, isRule } : null,
  };
}

function atTriggerBody(p: Cursor): boolean {
  const { key } = p.token;
  if (key === "AS" || key === "DO" || (key === "EXECUTE" && p.peek().key !== "AS")) return true;
  if (p.dialect.batchBodies) return false;
  return TRIGGER_BODIES.has(key) || atLabel(p) || (EVENTS.has(key) && !BEFORE_EVENT.has(p.previous.key));
}

function parseTriggerBody(p: Cursor): readonly Statement[] {
  const { start } = p.token;
  if (p.accept("EXECUTE")) {
    // FUNCTION or PROCEDURE stands where CALL would.
    p.advance();
    const name = parseTableName(p);
    skipItem(p);
    return [p.statement({ kind: "call", name, args: NONE, into: null }, start)];
  }
  if (!p.accept("DO")) {
    p.accept("AS");
    return parseBatchBody(p);
  }
  if (!p.accept("ALSO")) p.accept("INSTEAD");
  if (p.accept("NOTHING")) return NONE;
  if (!p.accept("(")) return parseOneStatement(p);
  const actions = parseStatements(p, RULE_ENDS);
  p.expect(")");
  return actions;
}

/** The cursor is after TASK, PIPE, EVENT or ALERT. */
export function parseJob(p: Cursor): StatementNode {
  skipIfExists(p);
  const name = parseTableName(p);
  const body: Statement[] = [];
  while (!p.accept("AS") && !p.accept("DO") && !p.accept("THEN")) {
    const { start } = p.token;
    if (p.key === "CLONE") return skipStatement(p);
    if (p.accept("IF")) body.push(p.statement(evaluate(parseExpression(p)), start));
    else if (!p.accept("EXECUTE", "AS")) skipItem(p);
  }
  return newRoutine(name, [...body, ...parseBatchBody(p)]);
}
