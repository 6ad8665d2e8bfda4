// Edits whose meaning depends on quoting, comments, layout or a dialect's own words.

import { describe, expect, test } from "vitest";
import { diff } from "../../src/index.ts";
import { committed } from "../support/git.ts";
import { nameOf } from "../support/project.ts";

/** `before` and `after` are two versions of one file, and `others` stays as it is. */
async function changes(dialect, before, after, others = "") {
  const files = { "lineage.yaml": `dialect: ${dialect}\nsources: ["*"]`, "a.sql": before, "b.sql": others };
  const answer = await diff("HEAD", { cwd: committed(files).write({ "a.sql": after }).root });
  return answer.changes.map((change) => `${change.class}: ${nameOf(change).toLowerCase()} ${change.change}`);
}

test.each([
  ["tsql", "[region] int NOT NULL", "breaking"],
  ["tsql", "[region] [nvarchar](20) COLLATE Latin1_General_CI_AS\nNOT /* never */ NULL", "breaking"],
  ["tsql", "[region] int NOT NULL CONSTRAINT df DEFAULT (0)", "harmless"],
  ["tsql", "region int IDENTITY(1, 1) NOT NULL", "harmless"],
  ["tsql", "region rowversion NOT NULL", "harmless"],
  ["mysql", "`region` enum('a', 'default') NOT NULL COMMENT 'no default'", "breaking"],
  ["postgres", "region int NOT NULL REFERENCES r (id) ON DELETE SET DEFAULT", "breaking"],
  ["postgres", "region int CHECK (region IS NULL OR id IS NOT NULL)", "harmless"],
  ["postgres", "region int, CHECK (region IS NOT NULL OR id > 0)", "harmless"],
  ["postgres", "region bigserial NOT NULL", "harmless"],
  ["bigquery", "region STRUCT<code INT64 NOT NULL>", "harmless"],
])("%s: adding %s, which an INSERT leaves out, is %s", async (dialect, column, verdict) => {
  const table = (more) => `CREATE TABLE t (id int${more});`;
  expect(await changes(dialect, table(""), table(`, ${column}`), "INSERT INTO t (id) SELECT id FROM s;")).toEqual([
    `${verdict}: t.region added`,
  ]);
});

describe("a new column", () => {
  const view = (query) => `CREATE VIEW v AS ${query};`;
  const ADDED = ["harmless: v.n added"];

  test.each([
    ["postgres", "SELECT a FROM t", "SELECT a, n FROM t FETCH FIRST 10 ROWS ONLY"],
    ["postgres", "SELECT a FROM t LIMIT 10", "SELECT a, n FROM t LIMIT 10 OFFSET 5"],
    ["postgres", "SELECT a FROM t", "SELECT a, n FROM t TABLESAMPLE SYSTEM (1)"],
    ["postgres", "SELECT a FROM t", "SELECT a, n FROM t WHERE false"],
    ["postgres", "SELECT DISTINCT a FROM t", "SELECT DISTINCT a, n FROM t"],
    ["postgres", "SELECT a, 1 AS k FROM t", "SELECT a, 1 + 1 AS k, n FROM t"],
    ["tsql", "SELECT a FROM t", "SELECT TOP (10) a, n FROM t"],
    ["tsql", "SELECT TOP 10 a FROM t", "SELECT TOP 10 PERCENT a, n FROM t"],
    ["mysql", "SELECT a FROM t", "SELECT DISTINCTROW a, n FROM t"],
  ])("%s: does not hide the rest of %s -> %s", async (dialect, before, after) => {
    expect(await changes(dialect, view(before), view(after))).toEqual(["changing: v redefined", ...ADDED]);
  });

  test.each([
    ["tsql", "SELECT a FROM t", "SELECT [a], t.[top] AS n -- no limit\nFROM [t]"],
    ["postgres", "SELECT upper(a) AS u FROM t", "select n, UPPER( t.a ) as u from t", ["changing: v redefined"]],
    ["postgres", "SELECT upper(a) AS u FROM t", "select n, UPPER( a ) as u from t"],
    ["postgres", "SELECT t.a FROM t JOIN u USING (id)", "SELECT t.a, u.n FROM t JOIN u USING (id)"],
    [
      "postgres",
      "WITH c AS (SELECT a FROM t) SELECT a FROM c",
      "WITH c AS (SELECT a, b * 2 AS twice FROM t) SELECT a, twice + 1 AS n FROM c",
    ],
  ])("%s: is all there is to %s -> %s", async (dialect, before, after, more = []) => {
    expect(await changes(dialect, view(before), view(after))).toEqual([...more, ...ADDED]);
  });

  test("is all there is where it also passes through a scratch table and a MERGE", async () => {
    const load = (n, source, set) => `CREATE TABLE v (id int${n && ", n int"});
      SELECT id${n} INTO #s FROM t;
      MERGE v USING #s s ON s.id = v.id WHEN MATCHED THEN UPDATE SET id = s.id${set}
      WHEN NOT MATCHED THEN INSERT (id${n}) VALUES (s.id${source});`;
    expect(await changes("tsql", load("", "", ""), load(", n", ", s.n", ", n = s.n"))).toEqual(ADDED);
  });
});

test.each([
  ["tsql", "DECLARE @a int = %, @b int;\nSET @b = @a;\nSELECT x * @b AS x INTO v FROM t;"],
  ["tsql", "SELECT TOP % x INTO #s FROM t;\nSELECT x INTO v FROM #s;"],
  ["postgres", "\\set rate %\nCREATE TABLE v AS SELECT x * :'rate' AS x FROM t;"],
  ["bigquery", "DECLARE rate DEFAULT\n  %;\nCREATE TABLE v AS SELECT x * rate AS x FROM t;"],
])("%s: an edit to what a statement draws on redefines its table: %s", async (dialect, sql) => {
  const [before, after] = ["1", "2"].map((value) => sql.replace("%", value));
  expect(await changes(dialect, before, after)).toEqual(["changing: v redefined"]);
});

test("NOT counts in a column, although it does not in IF NOT EXISTS", async () => {
  const before = "CREATE TABLE t (a int NULL);";
  expect(await changes("postgres", before, "CREATE TABLE IF NOT EXISTS t (a int NULL);")).toEqual([]);
  expect(await changes("postgres", before, "CREATE TABLE t (a int NOT NULL);")).toEqual(["changing: t.a redefined"]);
});

describe("a deleted routine", () => {
  const DEFINITIONS = {
    tsql: "CREATE PROCEDURE dbo.refresh_all AS SELECT 1;",
    postgres: "CREATE FUNCTION dbo.refresh_all(x int) RETURNS int LANGUAGE sql AS $$ SELECT 1 $$;",
  };
  test.each([
    ["tsql", "/* Each night we\n call refresh_all\n by hand. */ SELECT 1;", "harmless"],
    ["tsql", "PRINT 'first\nexec refresh_all\n';", "harmless"],
    ["tsql", "EXEC other.refresh_all;", "harmless"],
    ["tsql", "EXEC\n  dbo.refresh_all;", "breaking"],
    ["tsql", "EXECUTE @status = [dbo].[Refresh_All] 1;", "breaking"],
    ["tsql", "EXEC ('EXEC dbo.' + 'refresh_all');", "breaking"],
    ["tsql", "EXEC ('EXEC dbo.refresh_all ' + @day);", "changing"],
    ["postgres", "GRANT EXECUTE ON FUNCTION\n dbo.refresh_all(int) TO a;", "harmless"],
    ["postgres", "SELECT refresh_all\n(1);", "breaking"],
    ["postgres", "DO $$ DECLARE n int; BEGIN n := dbo.refresh_all(1); END $$;", "breaking"],
    ["postgres", "CREATE TABLE u (a int DEFAULT dbo.refresh_all(1));", "breaking"],
    ["postgres", "CREATE INDEX i ON u (dbo.refresh_all(a));", "breaking"],
  ])("%s: %s", async (dialect, user, verdict) => {
    expect(await changes(dialect, DEFINITIONS[dialect], "", user)).toEqual([`${verdict}: dbo.refresh_all removed`]);
  });
});
