// What needs a table without reading it: a command such as LOCK, a type made of its rows, a use of its sequence, or a
// publication of its schema.

import { wordSet } from "../../../model/collections.ts";
import type { Identifier } from "../../ast.ts";
import type { Cursor } from "../../cursor.ts";
import { stringValue } from "../../literals.ts";
import type { StatementNode } from "../../statements.ts";
import type { Token } from "../../tokens.ts";
import { INERT_VERBS } from "../inert.ts";
import { foldName } from "../names.ts";
import { mayBeRowType } from "../skip.ts";
import { StatementTokens } from "./statement-tokens.ts";

/** Upkeep serves the table, and goes with it. Any other command that names a table needs it. */
const UPKEEP_VERBS =
  wordSet(`ANALYZE ANALYSE VACUUM REINDEX CLUSTER COMMENT REFRESH MSCK REPAIR OPTIMIZE UNCACHE FLUSH PURGE
  CHECK SECURITY DBCC INVALIDATE COMPUTE FSCK REORG ENABLE DISABLE`);
/** What these name is a channel, a cursor, a label or a value. */
const TABLELESS_VERBS =
  wordSet(`COMMIT ROLLBACK SAVE SAVEPOINT RELEASE ABORT START XA RESET UNSET DISCARD LISTEN UNLISTEN NOTIFY
  DEALLOCATE CLOSE MOVE PRINT RAISERROR THROW RAISE SIGNAL RESIGNAL ASSERT BREAK CONTINUE LEAVE ITERATE EXIT GOTO UNLOCK KILL
  WAITFOR PRAGMA CHECKPOINT CHANGE INSTALL UNINSTALL`);
const BEFORE_TABLE = wordSet(
  "TABLE TABLES VIEW ONLY FROM IN INTO ON FOR JOIN UPDATE DETAIL HISTORY EXTENDED FORMATTED ,",
);
const NOT_TABLES = wordSet("TABLE TABLES VIEW ONLY FROM IN");
const NAME_IN_STRING = /(?:next|curr)val|regclass/i;
const DRAWING_FUNCTIONS = wordSet("NEXTVAL CURRVAL");
const SHARING_OBJECTS = wordSet("PUBLICATION DATASHARE");
const BEFORE_SEQUENCE = wordSet("IF NOT EXISTS");

/** The statement that starts at `first` has just been read as `node`. */
export function noteNeeds(p: Cursor, first: Token, node: StatementNode): void {
  if (node.kind === "block" || node.kind === "routine" || node.kind === "unreadable") return;
  if (p.dialect.rowTypes && NAME_IN_STRING.test(p.source.text.slice(first.start, p.end)))
    noteNamesInStrings(new StatementTokens(p, first), node);
  if (node.kind !== "inert" && node.kind !== "session") return;
  if (isCommand(first.key)) noteCommand(new StatementTokens(p, first));
  else if (first.key === "CREATE" || first.key === "ALTER" || first.key === "GRANT")
    noteDefinition(new StatementTokens(p, first));
}

function isCommand(verb: string): boolean {
  const isPassedOver = INERT_VERBS.has(verb) || verb === "EXPLAIN" || verb === "CACHE";
  return isPassedOver && !UPKEEP_VERBS.has(verb) && !TABLELESS_VERBS.has(verb);
}

function noteCommand(all: StatementTokens): void {
  for (let at = 1; at < all.tokens.length; at++) {
    const path = all.pathAt(at);
    // In `SHOW users` the word is a setting, or a kind of object.
    const standsAsTable = at === 1 ? all.keyAt(0) !== "SHOW" : BEFORE_TABLE.has(all.keyAt(at - 1));
    if (path.length > 1 || (path.length === 1 && standsAsTable && !NOT_TABLES.has(all.keyAt(at))))
      all.note("command", at, path, []);
    at += Math.max(0, path.length * 2 - 2);
  }
}

/** `nextval('orders_id_seq')` and `'orders'::regclass` */
function noteNamesInStrings(all: StatementTokens, node: StatementNode): void {
  const { p } = all;
  const written = node.kind === "query" && node.query.kind === "insert" ? node.query.target.source : node;
  const filled =
    written.kind === "table" || written.kind === "createTable" || written.kind === "alterTable"
      ? written.name.parts
      : [];
  for (const [at, token] of all.tokens.entries()) {
    const draws = DRAWING_FUNCTIONS.has(all.keyAt(at - 2));
    if (token.kind !== "string" || !(draws || all.keyAt(at + 2) === "REGCLASS")) continue;
    const path = stringValue(p.textOf(token), p.dialect)
      .split(".")
      .map((part) => foldName(part.replaceAll('"', ""), part.startsWith('"'), p.dialect));
    all.note(draws ? "draw" : "command", at, path, [], draws ? dotted(filled) : undefined);
  }
}

function noteDefinition(all: StatementTokens): void {
  const [object, sequence, owned] = [all.keyAt(1), all.find("SEQUENCE"), all.find("OWNED")];
  const isShared = all.keyAt(0) === "GRANT" ? all.keyAt(all.find("TO") + 1) === "SHARE" : SHARING_OBJECTS.has(object);
  if (isShared && all.find("DROP") < 0 && all.find("REMOVE") < 0) notePublished(all);
  else if (sequence > 0 && owned > 0) {
    const owner = all.pathAt(owned + 2);
    const name = dotted(all.pathAt(all.after(sequence + 1, BEFORE_SEQUENCE)));
    if (owner.length > 1) all.note("owned sequence", owned, owner.slice(0, -1), [dotted(owner.slice(-1))], name);
  } else if ((object === "TYPE" || object === "DOMAIN") && all.p.dialect.rowTypes && all.keyAt(0) === "CREATE") {
    // A type follows AS, or the name of a field.
    for (let at = 3; at < all.tokens.length; at++)
      if (all.nameAt(at - 1) && mayBeRowType(all.pathAt(at))) all.note("type", at, all.pathAt(at), []);
  }
}

/** `FOR ALL TABLES`, `TABLES IN SCHEMA a, b`, or `GRANT SELECT ON TABLE t TO SHARE s`. */
function notePublished(all: StatementTokens): void {
  for (const [at, { key }] of all.tokens.entries()) {
    const isOfSchemas = all.keyAt(at + 2) === "SCHEMA";
    if (all.keyAt(0) === "GRANT" && (key === "TABLE" || key === "VIEW"))
      all.note("publication", at, all.pathAt(at + 1), []);
    else if (key === "TABLES" && !isOfSchemas) all.note("published schema", at, [], []);
    for (let next = at + 3; key === "TABLES" && isOfSchemas && all.nameAt(next); ) {
      const path = all.pathAt(next);
      // Which schema is current is not known.
      all.note("published schema", next, [], [], all.keyAt(next) === "CURRENT_SCHEMA" ? undefined : path.at(-1)?.key);
      next += path.length * 2;
      if (all.keyAt(next - 1) !== ",") break;
    }
  }
}

function dotted(path: readonly Identifier[]): string {
  return path.map(({ key }) => key).join(".");
}
