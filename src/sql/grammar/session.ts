// Statements that steer a connection: transactions, savepoints and resets. A replay of a log follows them.

import { wordSet } from "../../model/collections.ts";
import type { Cursor } from "../cursor.ts";
import { assign, evaluate, type SessionChange, type StatementNode } from "../statements.ts";
import { parseExpression } from "./expression/expressions.ts";
import { skipStatement } from "./inert.ts";
import { endsStatement, isName, startsAnotherStatement } from "./keywords.ts";
import { parseAnyName } from "./names.ts";

const TRANSACTION_NOUNS = wordSet("TRANSACTION TRAN WORK");
const EXITS = wordSet("EXIT CONTINUE BREAK LEAVE ITERATE");
const REPORTING_VERBS = wordSet("RAISE PRINT ASSERT RAISERROR THROW SIGNAL RESIGNAL");
const SWITCHES = /^'?(?:(0|off|false)|1|on|true)'?$/i;

/** Passes the rest of a statement that makes these changes. */
export function endSessionStatement(p: Cursor, ...changes: SessionChange[]): StatementNode {
  if (p.accept("AND", "CHAIN")) changes.push({ kind: "begin" });
  const rest = skipStatement(p);
  return rest.kind === "inert" ? { kind: "session", changes } : rest;
}

/** A statement that moves no data, from its verb. */
export function parseInert(p: Cursor): StatementNode {
  if (p.key === "GOTO") p.notes.push({ kind: "jump", start: p.token.start });
  if (EXITS.has(p.key)) return parseExit(p);
  // GET DIAGNOSTICS n = ROW_COUNT
  if (p.at("GET", "DIAGNOSTICS") && p.peek(4).key === "ROW_COUNT") {
    const { start, end } = p.peek(4);
    const name = p.textOf(p.peek(2)).toLowerCase();
    p.advance();
    skipStatement(p);
    return assign([name], { kind: "variable", start, end, name: "@@rowcount" });
  }
  const holdsValues = REPORTING_VERBS.has(p.key);
  const change = parseChange(p);
  return change ? endSessionStatement(p, change) : skipStatement(p, holdsValues);
}

/** `EXIT outer WHEN done` */
function parseExit(p: Cursor): StatementNode {
  p.notes.push({ kind: "exit", start: p.advance().start });
  p.acceptIf(p.peek().key === "WHEN");
  return p.accept("WHEN") ? evaluate(parseExpression(p)) : skipStatement(p);
}

function parseChange(p: Cursor): SessionChange | null {
  const verb = p.advance().key;
  const hasNoun = p.acceptAny(TRANSACTION_NOUNS);
  switch (verb) {
    case "XA":
      if (p.accept("START") || p.accept("BEGIN")) return { kind: "begin" };
      return p.accept("COMMIT") ? { kind: "commit" } : p.accept("ROLLBACK") ? { kind: "rollback" } : null;
    // T-SQL's BEGIN DIALOG and END CONVERSATION concern messages.
    case "BEGIN":
      return p.key === "DIALOG" || p.key === "CONVERSATION" ? null : { kind: "begin" };
    case "START":
      return hasNoun ? { kind: "begin" } : null;
    case "COMMIT":
    case "END":
      return p.key === "CONVERSATION" ? null : { kind: "commit" };
    case "ROLLBACK":
    case "ABORT":
      return parseRollback(p, hasNoun);
    case "SAVE":
    case "SAVEPOINT":
      return p.atEnd() ? null : { kind: "savepoint", name: parseAnyName(p).key };
    case "DISCARD":
      if (p.accept("ALL")) return { kind: "disconnect" };
      return p.accept("TEMP") || p.accept("TEMPORARY") ? { kind: "discardTemporary" } : null;
    case "RESET":
      return p.accept("ALL") || p.accept("SEARCH_PATH") ? { kind: "reset" } : null;
    case "LOCK":
      return p.dialect.beginCommits && (p.key === "TABLE" || p.key === "TABLES") ? { kind: "commit" } : null;
    default:
      return null;
  }
}

function parseRollback(p: Cursor, hasNoun: boolean): SessionChange {
  if (p.accept("TO")) {
    p.acceptIf(p.key === "SAVEPOINT" && !endsStatement(p.peek()));
    return { kind: "rollbackTo", name: parseAnyName(p).key };
  }
  const isNamed = hasNoun && isName(p.token) && !startsAnotherStatement(p) && !p.startsLine();
  return isNamed ? { kind: "rollback", name: parseAnyName(p).key } : { kind: "rollback" };
}

/** The settings after SET or ALTER SESSION SET, where one is `autocommit = 0`. Null where none is. */
export function parseAutocommit(p: Cursor): StatementNode | null {
  // Without semicolons the search could run on into later statements, and T-SQL has no such setting.
  if (p.dialect.optionalSemicolons) return null;
  let isGlobal = false;
  for (let token = p.token; !endsStatement(token) && token.key !== "SET"; token = p.after(token)) {
    const word = token.kind === "variable" ? p.textOf(token).toUpperCase().replace("@@", "") : token.key;
    isGlobal ||= word === "GLOBAL";
    if (word !== "AUTOCOMMIT" || isGlobal) continue;
    const [isSwitch, off] = SWITCHES.exec(p.textOf(p.after(p.after(token)))) ?? [];
    return isSwitch ? endSessionStatement(p, { kind: "autocommit", on: !off }) : null;
  }
  return null;
}
