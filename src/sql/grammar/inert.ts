// Statements that move no data. Any subquery inside one is still read.

import { wordSet } from "../../model/collections.ts";
import type { Cursor } from "../cursor.ts";
import { INERT, type StatementNode, type VariableAssignment } from "../statements.ts";
import { startsAnotherStatement } from "./keywords.ts";
import { parseQueryInParentheses } from "./query.ts";

export const INERT_VERBS =
  wordSet(`COMMIT ROLLBACK SAVE SAVEPOINT RELEASE ABORT START ANALYZE ANALYSE VACUUM REINDEX CLUSTER
  COMMENT SHOW DESCRIBE DESC RESET UNSET LOCK UNLOCK LISTEN UNLISTEN NOTIFY DISCARD CHECKPOINT DEALLOCATE CLOSE PRAGMA ATTACH
  DETACH INSTALL REFRESH MSCK REPAIR OPTIMIZE UNCACHE CLEAR ADD LIST LS REMOVE RM UNDROP FLUSH KILL PURGE CHECK CHECKSUM HELP
  SYSTEM REASSIGN SECURITY BACKUP RESTORE DBCC RECONFIGURE REVERT SETUSER WAITFOR PRINT RAISERROR THROW RAISE SIGNAL RESIGNAL
  ASSERT BREAK CONTINUE LEAVE ITERATE EXIT GOTO NULL MOVE ENABLE DISABLE INVALIDATE COMPUTE FSCK REORG CANCEL XA STOP
  CHANGE SHUTDOWN UNINSTALL FORCE CONVERT GENERATE FLASHBACK ASSOCIATE DISASSOCIATE EXISTS`);

/** These list privileges, so SELECT and INSERT inside them start nothing. */
export const PERMISSION_VERBS = wordSet("GRANT REVOKE DENY AUDIT NOAUDIT");

const BEFORE_PRIVILEGE = wordSet("FOR , ( GRANT REVOKE ADD DROP BEFORE AFTER");

export function skipStatement(p: Cursor): StatementNode {
  const assignments: VariableAssignment[] = [];
  let depth = 0;
  let cases = 0;
  while (!p.atEnd() && (depth > 0 || cases > 0 || !startsAnotherStatement(p) || BEFORE_PRIVILEGE.has(p.previous.key))) {
    const { key, kind } = p.token;
    if (key === "(" && (p.peek().key === "SELECT" || p.peek().key === "WITH") && !/^(?:,|ON|\))$/.test(p.peek(2).key)) {
      assignments.push({ names: [], value: parseQueryInParentheses(p) });
      continue;
    }
    if (kind === "unclosed" || (key === "SELECT" && !BEFORE_PRIVILEGE.has(p.previous.key)))
      p.fail("the statement's end");
    if (key === "(") depth++;
    else if (key === ")" && --depth < 0) p.fail("the statement's end");
    else if (key === "CASE") cases++;
    else if (key === "END" && cases > 0) cases--;
    p.advance();
  }
  if (depth > 0) p.fail('")"');
  return assignments.length > 0 ? { kind: "assign", assignments } : INERT;
}

export function skipPermission(p: Cursor): StatementNode {
  while (!p.atEnd() && !p.accept("TO") && !p.accept("FROM")) p.advance();
  while (!p.atEnd() && (p.previous.key === "WITH" || !startsAnotherStatement(p))) p.advance();
  return INERT;
}
