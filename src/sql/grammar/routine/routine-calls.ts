// Calls to routines, and SQL in strings.

import { wordSet } from "../../../model/collections.ts";
import { type Expression, NONE, plainIdentifier, type TableName } from "../../ast.ts";
import type { Cursor } from "../../cursor.ts";
import { stringValue } from "../../literals.ts";
import type { Execute, RoutineCall, StatementNode } from "../../statements.ts";
import { parseArgumentValue } from "../expression/calls.ts";
import { parseExpression } from "../expression/expressions.ts";
import { skipStatement } from "../inert.ts";
import { atLabel, isName, startsAnotherStatement } from "../keywords.ts";
import { foldName, parseAlias, parseAnyName, parseTableName } from "../names.ts";
import { endSessionStatement } from "../session.ts";
import { skipItem, skipParentheses } from "../skip.ts";
import { parseInnerStatement } from "../statement.ts";
import { parseAssignment } from "./variables.ts";

const INERT_EXECUTIONS = wordSet("AS TASK ALERT NOTEBOOK");
const AFTER_ROUTINE_NAME = wordSet("( INTO WITH");
const AFTER_CALLED_NAME = wordSet("( . ;");

/** CALL, EXEC or EXECUTE. `into` is the table of INSERT … EXEC. */
export function parseRoutineCall(p: Cursor, into: RoutineCall["into"]): StatementNode {
  const verb = p.advance().key;
  if (p.accept("IMMEDIATE"))
    return p.accept("FROM") ? { kind: "include", path: p.textOf(p.advance()) + rest(p) } : parseDynamicSql(p, into);
  if (INERT_EXECUTIONS.has(p.key)) return skipStatement(p);
  const inScriptingBlock = p.blockDepth > 0 && p.dialect.blocksExecuteStrings;
  if (verb !== "CALL" && (p.key === "(" || inScriptingBlock)) return parseDynamicSql(p, into);
  const assignment = p.dialect.plsql ? parseAssignment(p) : null;
  if (assignment) return assignment;
  const before = p.token.kind === "variable" && p.peek().key === "=" ? [parseTableName(p)] : NONE;
  if (before.length > 0) p.advance();
  const name = parseTableName(p);
  if (verb !== "CALL" && !p.dialect.executeCalls) {
    // EXECUTE of a prepared statement, which was read where it was prepared.
    return endSessionStatement(p, { kind: "execute", name: name.parts.at(-1)?.key ?? "" });
  }
  const call = parseCallArguments(p, name, into);
  const variables = p.accept("INTO") ? p.list(parseTableName) : before;
  return call.kind === "call" ? { ...call, variables } : call;
}

function rest(p: Cursor): string {
  const { end } = p;
  skipStatement(p);
  return p.source.text.slice(end, p.end);
}

function parseCallArguments(p: Cursor, name: TableName, into: RoutineCall["into"]): StatementNode {
  const bare = !p.atEnd() && !AFTER_ROUTINE_NAME.has(p.key) && !startsAnotherStatement(p) && !atLabel(p);
  const args = p.key === "(" ? p.parenthesized(parseArgumentValue) : bare ? p.list(parseBatchArgument) : NONE;
  skipExecuteOptions(p);
  const [first, ...others] = args.map((arg) => (arg.kind === "labelled" ? arg.value : arg));
  const routine = name.parts.at(-1)?.key;
  if (routine === "sp_executesql" && first)
    return { kind: "execute", sql: first, args: args.slice(2), variables: NONE, into };
  return (routine === "sp_rename" && renaming(p, first, others)) || { kind: "call", name, args, into };
}

/** T-SQL's `@name = value OUTPUT` */
function parseBatchArgument(p: Cursor): Expression {
  const { start } = p.token;
  const label = p.token.kind === "variable" && p.peek().key === "=" ? parseAnyName(p) : null;
  if (label) p.advance();
  const value = parseExpression(p);
  if (!p.accept("OUTPUT")) p.accept("OUT");
  // A bare word here is a string.
  const passed: Expression =
    value.kind === "column" ? { kind: "literal", start: value.start, end: value.end, type: "other" } : value;
  return label ? { kind: "labelled", start, end: p.end, label, value: passed } : passed;
}

function skipExecuteOptions(p: Cursor): void {
  if (p.accept("AS", "USER") || p.accept("AS", "LOGIN")) p.seek(p.peek().end);
  if (p.accept("AT")) {
    p.accept("DATA_SOURCE");
    p.advance();
  }
  p.accept("WITH", "RECOMPILE");
  if (p.accept("WITH", "RESULT", "SETS")) skipItem(p);
}

/** sp_rename 'dbo.old', 'new' and sp_rename 'dbo.t.old', 'new', 'COLUMN' */
function renaming(p: Cursor, first: Expression | undefined, others: readonly Expression[]): StatementNode | null {
  const [old, fresh, kind = "object"] = [first, ...others].map((arg) =>
    arg?.kind === "literal" && arg.type === "string"
      ? stringValue(p.source.text.slice(arg.start, arg.end), p.dialect)
      : undefined,
  );
  if (!first || old === undefined || fresh === undefined) return null;
  const parts = old.split(".").map((part) => foldName(part.replace(/^\[|\]$/g, ""), true, p.dialect));
  const span = { start: first.start, end: first.end };
  const to = foldName(fresh, true, p.dialect);
  if (/^column$/i.test(kind)) {
    return {
      kind: "alterTable",
      name: { ...span, parts: parts.slice(0, -1) },
      changes: [{ kind: "rename", name: parts.at(-1) ?? to, to }],
    };
  }
  return /^object$/i.test(kind)
    ? {
        kind: "rename",
        pairs: [
          [
            { ...span, parts },
            { ...span, parts: [...parts.slice(0, -1), to] },
          ],
        ],
      }
    : null;
}

/** What follows EXECUTE IMMEDIATE. */
export function parseDynamicSql(p: Cursor, into: Execute["into"]): Execute {
  const parsed = parseExpression(p);
  // EXEC ('…', 1) AT server
  const sql = parsed.kind === "struct" ? (parsed.fields[0]?.expression ?? parsed) : parsed;
  let args: readonly Expression[] = NONE;
  let variables: readonly TableName[] = NONE;
  for (;;) {
    if (p.accept("USING")) args = p.list(parseBoundValue);
    else if (p.accept("INTO")) {
      p.accept("STRICT");
      variables = p.list(parseTableName);
    } else if (!p.accept("BULK", "COLLECT") && !p.accept("RETURNING")) break;
  }
  skipExecuteOptions(p);
  return { kind: "execute", sql, args, variables, into };
}

function parseBoundValue(p: Cursor): Expression {
  while (p.accept("IN") || p.accept("OUT"));
  const value = parseExpression(p);
  const name = p.key === "AS" ? parseAlias(p) : null;
  return name
    ? { kind: "labelled", start: value.start, end: p.end, label: plainIdentifier(`@${name.name}`), value }
    : value;
}

/** PREPARE name AS statement, and MySQL's PREPARE name FROM 'text'. */
export function parsePrepare(p: Cursor): StatementNode {
  p.advance();
  if (p.key === "TRANSACTION") return skipStatement(p);
  const name = parseAnyName(p).key;
  skipParentheses(p);
  if (!p.accept("FROM")) p.expect("AS");
  const statement = p.token.kind === "word" && p.peek().key !== ";" ? parseInnerStatement(p) : parseDynamicSql(p, null);
  return { kind: "prepare", name, statement };
}

/** PL/SQL's `package.procedure(1);`, and T-SQL's `sp_who`. Null at anything else. */
export function parseBareCall(p: Cursor): StatementNode | null {
  const inBlock = p.blockDepth > 0 && p.dialect.bareCalls === "inBlocks" && AFTER_CALLED_NAME.has(p.peek().key);
  const isSystem = p.dialect.bareCalls === "system" && /^(?:[SX]P_|SYS$)/.test(p.key);
  return isName(p.token) && (inBlock || isSystem) ? parseCallArguments(p, parseTableName(p), null) : null;
}
