// Statements that move no data. Any subquery inside one is still read, and so is a field that it shows.

import { wordSet } from "../../model/collections.ts";
import type { Cursor } from "../cursor.ts";
import { INERT, type StatementNode, type VariableAssignment } from "../statements.ts";
import { atLabel, isName, startsAnotherStatement, startsWrite } from "./keywords.ts";
import { parsePath } from "./names.ts";
import { parseQueryInParentheses } from "./query/query.ts";
import { noteSkipped, skipOption } from "./skip.ts";

export const INERT_VERBS =
  wordSet(`COMMIT ROLLBACK SAVE SAVEPOINT RELEASE ABORT START ANALYZE ANALYSE VACUUM REINDEX CLUSTER
  COMMENT SHOW DESCRIBE DESC RESET UNSET LOCK UNLOCK LISTEN UNLISTEN NOTIFY DISCARD CHECKPOINT DEALLOCATE CLOSE PRAGMA ATTACH
  DETACH INSTALL REFRESH MSCK REPAIR OPTIMIZE UNCACHE CLEAR ADD LIST LS REMOVE RM UNDROP FLUSH KILL PURGE CHECK CHECKSUM HELP
  SYSTEM REASSIGN SECURITY BACKUP RESTORE DBCC RECONFIGURE REVERT SETUSER WAITFOR PRINT RAISERROR THROW RAISE SIGNAL RESIGNAL
  ASSERT BREAK CONTINUE LEAVE ITERATE EXIT GOTO NULL MOVE ENABLE DISABLE INVALIDATE COMPUTE FSCK REORG CANCEL XA STOP
  CHANGE SHUTDOWN UNINSTALL FORCE CONVERT GENERATE FLASHBACK ASSOCIATE DISASSOCIATE EXISTS AWAIT`);
const AFTER_PRIVILEGE = wordSet(", ON )");

/** These list privileges, so SELECT and INSERT inside them start nothing. */
export const PERMISSION_VERBS = wordSet("GRANT REVOKE DENY AUDIT NOAUDIT");

const BEFORE_PRIVILEGE = wordSet("FOR , ( GRANT REVOKE ADD DROP BEFORE AFTER SHOW");

/**
 * Passes the rest of a statement. It stops before the next one, or fails, but never passes over it. With `holdsValues`,
 * `r.total` is a record's field, which the statement fails without.
 */
export function skipStatement(p: Cursor, holdsValues = false): StatementNode {
  const assignments: VariableAssignment[] = [];
  let depth = 0;
  let cases = 0;
  while (!p.atEnd()) {
    const listed = BEFORE_PRIVILEGE.has(p.previous.key);
    const isOption = p.at("CREATE", "EXTERNAL", "DATABASE");
    if (depth === 0 && cases === 0 && !listed && !isOption && endsHere(p)) break;
    if (atSubquery(p)) {
      assignments.push({ names: [], value: parseQueryInParentheses(p) });
      continue;
    }
    if (holdsValues && isName(p.token) && p.peek().key === "." && isName(p.peek(2)) && p.previous.key !== ".") {
      const { start } = p.token;
      const parts = parsePath(p);
      if (p.key !== "(") assignments.push({ names: [], value: { kind: "column", start, end: p.end, parts } });
      continue;
    }
    const { key, kind } = p.token;
    if (kind === "unclosed" || (key === "SELECT" && !listed) || startsWrite(p)) p.fail("the statement's end");
    if (key === "(") depth++;
    else if (key === ")" && --depth < 0) p.fail("the statement's end");
    else if (key === "CASE") cases++;
    else if (key === "END" && cases > 0) cases--;
    const before = p.end;
    noteSkipped(p, p.advance().start, before);
  }
  if (depth > 0) p.fail('")"');
  return assignments.length > 0 ? { kind: "assign", assignments } : INERT;
}

function endsHere(p: Cursor): boolean {
  return startsAnotherStatement(p) || (p.dialect.optionalSemicolons && atLabel(p) && p.startsLine());
}

function atSubquery(p: Cursor): boolean {
  return (p.at("(", "SELECT") || p.at("(", "WITH")) && !AFTER_PRIVILEGE.has(p.peek(2).key);
}

/** GRANT and its kin. Up to TO or FROM, words such as SELECT and CREATE are privileges. */
export function skipPermission(p: Cursor): StatementNode {
  const needsGrantee = !p.key.endsWith("AUDIT");
  p.advance();
  let onObject = false;
  while (!p.accept("TO") && !p.accept("FROM")) {
    if (p.atEnd() && !needsGrantee) return INERT;
    if (p.atEnd() || startsWrite(p) || (onObject && startsAnotherStatement(p))) p.fail("TO or FROM");
    onObject ||= p.key === "ON";
    p.advance();
  }
  if (p.atEnd()) p.fail("a name");
  while (!p.atEnd() && !endsHere(p)) {
    if (p.key === "ON" || p.at("WITH", "GRANT")) p.advance();
    if (!p.atEnd()) skipOption(p);
  }
  return INERT;
}
