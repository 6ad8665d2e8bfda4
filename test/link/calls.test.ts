// What is called and not defined is opaque, unless the engine provides it.

import { expect, test } from "vitest";
import { imported, scanned } from "../support/project.ts";

const sql = (dialect, files) => scanned({ "lineage.yaml": `dialect: ${dialect}\nsources: ["src.*"]`, ...files });
const causes = (made) =>
  made.gaps().map(({ cause }) => [cause.type, cause.routine].filter(Boolean).join(" ").toLowerCase());

test.each([
  ["postgres", "ops.tax"],
  ["postgres", "to_usd"],
  ["snowflake", "map_region"],
  ["mysql", "tax"],
  ["tsql", "dbo.tax"],
  ["bigquery", "udf.sum"],
])("in %s, %s is one gap, on the columns that it feeds", async (dialect, name) => {
  const made = await sql(dialect, {
    "a.sql": `CREATE VIEW a AS SELECT id, ${name}(net) AS due FROM src.bills`,
    "b.sql": `CREATE VIEW b AS WITH c AS (SELECT ${name}(1) AS r, id FROM src.bills) SELECT r + 1 AS rate, id FROM c`,
  });
  expect(causes(made)).toEqual([`unknown-routine ${name}`]);
  expect(made.upstream("a.due")).toMatchObject({ complete: false, nodes: [expect.stringMatching(/net/i)] });
  expect(["b.rate", "a.id", "b.id"].map((column) => made.upstream(column).complete)).toEqual([false, true, true]);
  expect(made.gaps()[0].projectWide).toBe(name.includes("."));
});

test.each([
  ["postgres", "public.st_area(x) + pg_catalog.abs(x) + similarity(x, 'a') + date_part('day', x)"],
  ["bigquery", "safe.parse_date('%F', x) || net.host(x) || some_new_builtin(x)"],
  ["snowflake", "iff(x, zeroifnull(x), try_to_number(x)) + snowflake.cortex.sentiment(x)"],
  ["oracle", "nvl2(x, add_months(x, 1), dbms_random.value(1, 2))"],
])("the functions of %s are no gap", async (dialect, value) => {
  expect(causes(await sql(dialect, { "a.sql": `CREATE VIEW a AS SELECT ${value} AS v FROM src.t` }))).toEqual([]);
});

test("a function in another language is made of its arguments, unless it runs SQL", async () => {
  const made = await sql("snowflake", {
    "a.sql": `CREATE FUNCTION pure(x float) RETURNS float LANGUAGE javascript AS 'return X';
      CREATE FUNCTION busy(x float) RETURNS float LANGUAGE python AS 'session.sql(x)';
      CREATE VIEW a AS SELECT pure(p) AS p, busy(q) AS q FROM src.t`,
  });
  expect(made.upstream("a.p")).toMatchObject({ complete: true, nodes: ["SRC.T.P"] });
  expect(made.upstream("a.q")).toMatchObject({ complete: false, nodes: ["SRC.T.Q"] });
});

test("a logged query's call says which routine it is", async () => {
  const made = await imported(
    "2026-10-01 02:00:03.000 UTC [12] bi@dw LOG:  statement: select ops.tax(country) from raw.members",
  );
  expect(causes(made)).toContain("unknown-routine ops.tax");
});

test.each([
  [
    "a temporary table",
    "SELECT dbo.tax(net) AS due, id INTO #t FROM src.bills\nINSERT INTO a (due, id) SELECT due, id FROM #t",
  ],
  ["a variable", "DECLARE @d int = dbo.tax(1)\nINSERT INTO a (due, id) SELECT @d + net, id FROM src.bills"],
  [
    "a function",
    "CREATE FUNCTION dbo.f(@x int) RETURNS int AS BEGIN RETURN dbo.tax(@x) END\nGO\nINSERT INTO a (due, id) SELECT dbo.f(net), id FROM src.bills",
  ],
])("an opaque value is followed through %s", async (_, text) => {
  const made = await sql("tsql", { "a.sql": text });
  expect(["a.due", "a.id"].map((column) => made.upstream(column).complete)).toEqual([false, true]);
});

const BUILDER = `CREATE PROCEDURE add_stalls(t text) LANGUAGE plpgsql AS $$
  BEGIN EXECUTE format('INSERT INTO all_stalls SELECT stall FROM %I', t); END $$;`;

test.each([
  ["postgres", "CALL add_stalls('stalls')", BUILDER],
  ["postgres", "DO $$ DECLARE n text := 'stalls'; BEGIN CALL add_stalls(t => n); END $$", BUILDER],
  [
    "postgres",
    "CALL outer_one('stalls')",
    `${BUILDER} CREATE PROCEDURE outer_one(t text) LANGUAGE sql AS 'CALL add_stalls(t)'`,
  ],
  ["postgres", "SELECT count_rows('stalls')", ""],
  ["postgres", "SELECT query_to_xml('select * from stalls', true, true, '')", ""],
  ["tsql", "EXEC sp_archive 'stalls'", ""],
  ["tsql", "SELECT * FROM fn_rows('stalls')", ""],
  ["tsql", "EXEC msdb.dbo.sp_send_dbmail @query = 'SELECT * FROM stalls'", ""],
  ["tsql", "EXEC master..xp_cmdshell 'bcp stalls out s.csv'", ""],
  ["oracle", "BEGIN dbms_sql.parse(c, 'select * from stalls', 1); END;", ""],
])("in %s, a table that is named in %s is touched", async (dialect, call, routines) => {
  const made = await sql(dialect, {
    "a.sql": "CREATE TABLE stalls AS SELECT vendor AS stall FROM src.fish; CREATE TABLE other AS SELECT x FROM src.t",
    "b.sql": call,
    "c.sql": routines,
  });
  expect(["src.fish.vendor", "src.t.x"].map((column) => made.downstream(column).complete)).toEqual([false, true]);
});

test("a call that names no table, or only describes one, adds no gap", async () => {
  const made = await sql("tsql", {
    "a.sql": `SELECT x INTO stalls FROM src.t
      EXEC sys.sp_addextendedproperty 'Description', 'Stalls', 'SCHEMA', 'dbo', 'TABLE', 'stalls'
      EXEC xp_cmdshell 'dir'`,
  });
  expect(causes(made)).toEqual([]);
});

test("a value that is handed to an unknown procedure may go anywhere, and may come back changed", async () => {
  const made = await sql("tsql", {
    "a.sql": `DECLARE @mail text, @score int
      SELECT @mail = email FROM src.people
      EXEC rate @mail, @score OUTPUT
      INSERT INTO scores (score, id) SELECT @score, id FROM src.people`,
  });
  expect(made.downstream("src.people.email").complete).toBe(false);
  expect(made.upstream("scores.score").complete).toBe(false);
});

test("overloads in several files are told apart by their arguments, or else all are followed", async () => {
  const define = (parameters, table) =>
    `CREATE FUNCTION label(${parameters}) RETURNS text LANGUAGE sql AS 'SELECT title FROM src.${table}';`;
  const made = await sql("postgres", {
    "1.sql": define("p int", "book"),
    "2.sql": define("p text", "film"),
    "3.sql": define("p int, lang text", "translation"),
    "v.sql": "CREATE VIEW shelf AS SELECT label(1) AS plain, label(1, 'fr') AS french",
  });
  expect(made.upstream("shelf.plain").nodes).toEqual(["src.book.title", "src.film.title"]);
  expect(made.upstream("shelf.french").nodes).toEqual(["src.translation.title"]);
});
