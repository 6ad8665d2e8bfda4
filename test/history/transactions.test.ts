// How each dialect's transactions and settings steer a replay.

import { expect, test } from "vitest";
import { csv } from "../support/logs.ts";
import { imported, kindsOf, storedBytes, tableEdges } from "../support/project.ts";

const [KEPT, UNDONE] = ["kept", "undone"].map((name) => `INSERT INTO s.t (x) SELECT x FROM s.${name}`);
const logOf = (dialect, statements) => imported(csv(statements.map((sql) => ({ sql }))), { dialect });

test.each([
  ["mysql", ["SET autocommit=0", UNDONE, "ROLLBACK", KEPT, "SET @@session.autocommit = 1", "ROLLBACK"]],
  ["mysql", ["SET NAMES utf8, @@autocommit = 'OFF'", UNDONE, "ROLLBACK", KEPT, "COMMIT"]],
  ["mysql", ["SET GLOBAL autocommit = 0", KEPT, "ROLLBACK"]],
  ["mysql", ["START TRANSACTION", KEPT, "LOCK TABLES s.t WRITE", "ROLLBACK"]],
  ["mysql", ["BEGIN", KEPT, "BEGIN", UNDONE, "CREATE TEMPORARY TABLE w (x int)", "ROLLBACK"]],
  ["mysql", [`PREPARE p FROM '${UNDONE}'`, `PREPARE q FROM '${KEPT}'`, "EXECUTE q"]],
  ["mysql", ["XA START 'a'", UNDONE, "XA ROLLBACK 'a'", KEPT]],
  ["snowflake", ["ALTER SESSION SET AUTOCOMMIT = FALSE", UNDONE, "ROLLBACK", KEPT, "DROP TABLE s.w", "ROLLBACK"]],
  ["redshift", ["BEGIN", KEPT, "TRUNCATE s.w", "ROLLBACK"]],
  ["postgres", ["BEGIN", UNDONE, "LOCK TABLE s.t", "ROLLBACK AND NO CHAIN", KEPT, "ROLLBACK"]],
  ["postgres", ["BEGIN", KEPT, "SAVEPOINT p", UNDONE, '/* retry */ ROLLBACK WORK TO "p"', "END"]],
  ["sqlite", ["BEGIN", KEPT, 'SAVEPOINT "a"', UNDONE, 'SAVEPOINT "b"', 'ROLLBACK TO SAVEPOINT "a"', "COMMIT"]],
  ["tsql", [`BEGIN TRAN ${KEPT} SAVE TRAN p ${UNDONE} ROLLBACK TRAN p COMMIT`]],
  ["tsql", [`BEGIN TRAN whole ${UNDONE} ROLLBACK TRAN whole`, `(@p int, @q decimal(9, 2))${KEPT}`]],
])("%s: %j", async (dialect, statements) => {
  const made = await logOf(dialect, statements);
  expect(tableEdges(made.graph())).toEqual(["s.kept -> s.t"]);
  expect(kindsOf(made.gaps())).toEqual(["unknown-origin"]);
});

test.each([
  [["BEGIN", "SET LOCAL search_path = 'a', 'b'", "COMMIT"], "s.a -> t"],
  [["BEGIN", "SELECT pg_catalog.set_config('search_path', 'p', true)"], "s.a -> p.t?"],
  [["SET search_path TO p", "RESET ALL"], "s.a -> t"],
  [["SET search_path TO p", "DISCARD ALL"], "s.a -> t"],
])("after %j a bare name gives %s", async (statements, edge) => {
  const made = await logOf("postgres", [...statements, "CREATE TABLE t AS SELECT x FROM s.a"]);
  expect(tableEdges(made.graph())).toEqual([edge]);
});

test.each([
  "SET search_path = s; INSERT INTO t (a, b) VALUES (now(), 'hidden')",
  "UPDATE t SET autocommit = 'hidden', search_path = 'hidden'",
  "COPY t FROM PROGRAM 'curl -u me:hidden https://example.com/a?key=hidden'",
  "COPY t TO PROGRAM $$mysql -phidden$$",
])("no value of %s is stored", async (sql) => {
  expect(storedBytes(await logOf("postgres", [sql]))).not.toContain("hidden");
});
