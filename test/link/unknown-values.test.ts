// Each column has sources, or is made of literals that its author wrote. Nothing else ends a walk as complete.

import { expect, test } from "vitest";
import { scanned } from "../support/project.ts";

const sql = (dialect, text, settings = "") =>
  scanned({ "lineage.yaml": `dialect: ${dialect}\nsources: ["src.*"]\n${settings}`, "a.sql": text });
const numbered = (count, write) => Array.from({ length: count }, (_, at) => write(at)).join("\n");

test.each([
  ["a column that a subquery lacks", "postgres", "CREATE VIEW o AS SELECT v, id FROM (SELECT id FROM src.t) s"],
  ["an unknown qualifier", "postgres", "CREATE VIEW o AS SELECT z.v, id FROM (SELECT id FROM src.t) s"],
  ["a variable that nothing sets", "mysql", "INSERT INTO o (v, id) SELECT @rate, id FROM src.t"],
  ["a driver's parameter", "postgres", "INSERT INTO o (v, id) SELECT lower($1), id FROM src.t"],
  ["a placeholder", "snowflake", "CREATE TABLE o AS SELECT {{ column }} AS v, id FROM src.t"],
  ["a computed column name", "spark", "CREATE TABLE o AS SELECT id, IDENTIFIER(:name) AS v FROM src.t"],
  ["a routine's parameter", "tsql", "CREATE PROC p @v int AS INSERT INTO o (v, id) SELECT @v, id FROM src.t"],
  ["dynamic SQL", "postgres", "DO $$ DECLARE x int; BEGIN EXECUTE q INTO x; INSERT INTO o (v) VALUES (x); END $$"],
  ["an unreadable statement", "tsql", "DECLARE @x int;\nSET @x = ) 1;\nINSERT INTO o (v) VALUES (@x)"],
  ["another package's variable", "oracle", "BEGIN INSERT INTO o (v) VALUES (settings.rate); END;"],
  ["nothing", "postgres", "CREATE TABLE o (id int, v int); INSERT INTO o (id) SELECT id FROM src.t"],
])("a column that is filled from %s is not complete", async (_, dialect, text) => {
  expect((await sql(dialect, text)).upstream("o.v").complete).toBe(false);
});

test.each([
  ["a literal", "postgres", "INSERT INTO o (v) SELECT 1 FROM src.t WHERE id > :low"],
  ["a column and a parameter", "postgres", "INSERT INTO o (v) SELECT net * :rate FROM src.t"],
  ["a client's setting", "postgres", "\\set rate 5\nINSERT INTO o (v) SELECT :rate FROM src.t"],
  ["the engine's counter", "tsql", "INSERT INTO o (v) VALUES (@@ROWCOUNT)"],
  ["a sequence", "oracle", "INSERT INTO o (v) VALUES (ids.nextval)"],
  ["a call's literal", "tsql", "CREATE PROC p @v int AS INSERT INTO o (v) VALUES (@v)\nGO\nEXEC p 1"],
  ["a default", "postgres", "CREATE TABLE o (id int, v date DEFAULT now()); INSERT INTO o (id) SELECT id FROM src.t"],
  [
    "an update",
    "postgres",
    "CREATE TABLE o (id int, v int); INSERT INTO o (id) SELECT id FROM src.t; UPDATE o SET v = 0",
  ],
])("a column that is filled from %s is complete", async (_, dialect, text) => {
  expect((await sql(dialect, text)).upstream("o.v")).toMatchObject({ complete: true });
});

test("a gap touches only the columns that the unknown value reaches", async () => {
  const made = await sql(
    "mysql",
    "INSERT INTO o (v, id) SELECT @rate, id FROM src.t; INSERT INTO p (v) VALUES (@rate)",
  );
  expect(made.upstream("o.id").complete).toBe(true);
  expect(made.gaps()).toMatchObject([{ severity: "info", datasets: ["o", "p"] }]);
});

test("a placeholder whose value is a column's name reads that column", async () => {
  const made = await sql("postgres", "INSERT INTO o (v) SELECT :col FROM src.t", "vars: { col: title }");
  expect(made.upstream("o.v")).toMatchObject({ nodes: ["src.t.title"], complete: true });
});

test("a pipelined function's objects are its rows", async () => {
  const made = await sql(
    "oracle",
    `CREATE TYPE pay_row AS OBJECT (ref_no NUMBER, paid NUMBER);
/
CREATE FUNCTION pays RETURN pay_tab PIPELINED IS BEGIN
  FOR r IN (SELECT claim_no, amount FROM src.claim) LOOP PIPE ROW (pay_row(r.claim_no, r.amount)); END LOOP; RETURN; END;
/
CREATE VIEW pay AS SELECT ref_no, paid FROM TABLE(pays());`,
  );
  expect(made.upstream("pay.paid")).toMatchObject({ nodes: ["SRC.CLAIM.AMOUNT"], complete: true });
});

test("a package's cursor is followed, and its variable is a gap on both sides", async () => {
  const made = await sql(
    "oracle",
    `CREATE PACKAGE BODY loads AS
      rate NUMBER; vat CONSTANT NUMBER := 1.2; CURSOR bills IS SELECT net FROM src.bill;
      PROCEDURE run IS BEGIN
        FOR b IN bills LOOP INSERT INTO o (gross, eur) VALUES (b.net * vat, b.net * rate); END LOOP;
      END;
      PROCEDURE prepare IS BEGIN SELECT mid INTO rate FROM src.fx; END;
    END;`,
  );
  expect(made.upstream("o.gross")).toMatchObject({ nodes: ["SRC.BILL.NET"], complete: true });
  expect([made.upstream("o.eur").complete, made.downstream("src.fx.mid").complete]).toEqual([false, false]);
});

test("a table variable of a named type keeps its sources", async () => {
  const made = await sql(
    "tsql",
    "DECLARE @b bills\nINSERT INTO @b SELECT net FROM src.t\nINSERT INTO o (v) SELECT k FROM @b",
  );
  expect(made.upstream("o.v").nodes).toEqual(["src.t.net"]);
});

test.each([
  [4, true],
  [20, false],
])("a loop that hands a value on %i times is followed to its end, or is a gap", async (count, complete) => {
  const made = await sql(
    "tsql",
    `${numbered(count + 1, (n) => `DECLARE @v${n} int`)}
    SELECT @v${count} = x FROM src.t
    WHILE 1 = 1 BEGIN ${numbered(count, (n) => `SET @v${n} = @v${n + 1}`)} END
    INSERT INTO o (v) VALUES (@v0)`,
  );
  expect(made.upstream("o.v")).toMatchObject({ complete, nodes: complete ? ["src.t.x"] : [] });
  expect(made.downstream("src.t.x").complete).toBe(complete);
});

test("a loop's temporary tables are followed for as many turns as they need", async () => {
  const made = await sql(
    "tsql",
    `${numbered(6, (n) => `CREATE TABLE #t${n} (v int)`)}
    INSERT INTO #t5 SELECT x FROM src.t
    WHILE 1 = 1 BEGIN ${numbered(5, (n) => `INSERT INTO #t${n} SELECT v FROM #t${n + 1}`)} END
    INSERT INTO o (v) SELECT v FROM #t0`,
  );
  expect(made.upstream("o.v").nodes).toEqual(["src.t.x"]);
});
