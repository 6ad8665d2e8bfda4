import { describe, expect, test } from "vitest";
import { kindsOf, scanned } from "../support/project.ts";

const postgres = { dialect: "postgres" };

describe("scratch tables", () => {
  test.each([
    ["temporary", "CREATE TEMP TABLE w AS SELECT sum(x) AS x FROM a; CREATE TABLE b AS SELECT x FROM w;"],
    ["dropped", "CREATE TABLE w AS SELECT sum(x) AS x FROM a; CREATE TABLE b AS SELECT x FROM w; DROP TABLE w;"],
  ])("are collapsed where %s", async (_, sql) => {
    const made = await scanned({ "q.sql": sql }, postgres);
    expect(made.edges()).toEqual(["a.x -> b.x aggregation"]);
    expect(made.names()).toEqual(["a", "b"]);
  });

  test("of one name in two files do not meet", async () => {
    const through = (from, to) =>
      `CREATE TEMP TABLE w AS SELECT x FROM ${from}; INSERT INTO ${to} (x) SELECT x FROM w;`;
    const made = await scanned({ "1.sql": through("a", "b"), "2.sql": through("c", "d") }, postgres);
    expect(made.edges()).toEqual(["a.x -> b.x identity", "c.x -> d.x identity"]);
  });

  test("pass on a gap to what they feed", async () => {
    const sql =
      "CREATE TEMP TABLE w (x int); INSERT INTO w SELECT x FROM a WHERE ((; CREATE TABLE b AS SELECT x FROM w;";
    const made = await scanned({ "q.sql": sql }, postgres);
    expect(made.upstream("b.x").complete).toBe(false);
  });

  test("pass on a gap to what feeds them", async () => {
    const sql = "CREATE TEMP TABLE w AS SELECT x FROM a; INSERT INTO b SELECT x FROM w WHERE ((;";
    expect((await scanned({ "q.sql": sql }, postgres)).downstream("a.x").gaps).toEqual(["unparsed"]);
  });
});

test.each([
  ["dropped and rebuilt", "DROP TABLE IF EXISTS t; CREATE TABLE t AS SELECT x FROM a;"],
  [
    "renamed away and replaced",
    "CREATE TABLE t_new AS SELECT x FROM a; ALTER TABLE t RENAME TO t_old; ALTER TABLE t_new RENAME TO t; DROP TABLE t_old;",
  ],
])("a table that is %s stays one node with its readers", async (_, sql) => {
  const made = await scanned({ "build.sql": sql, "read.sql": "CREATE VIEW v AS SELECT * FROM t" }, postgres);
  expect(made.downstream("a.x")).toMatchObject({ nodes: ["t.x", "v.x"], complete: true });
  expect(made.names()).toEqual(["a", "t", "v"]);
});

describe("a routine in another file", () => {
  test("carries a function's sources to its caller, and follows an edit", async () => {
    const rate = (column) =>
      `CREATE FUNCTION rate() RETURNS int AS $$ SELECT max(${column}) FROM rates $$ LANGUAGE sql;`;
    const made = await scanned({ "a.sql": "CREATE TABLE t AS SELECT rate() AS r", "z.sql": rate("eur") }, postgres);
    expect(made.upstream("t.r").nodes).toContain("rates.eur");
    await made.write({ "z.sql": rate("usd") }).scan();
    expect(made.upstream("t.r").nodes).toContain("rates.usd");
    expect(made.upstream("t.r").nodes).not.toContain("rates.eur");
  });

  test("carries an argument into what a procedure writes", async () => {
    const files = {
      "a.sql": "DECLARE @v int; SELECT @v = total FROM dbo.orders; EXEC dbo.record @v;",
      "z.sql": "CREATE PROCEDURE dbo.record @n int AS INSERT INTO dbo.audit (n) VALUES (@n);",
    };
    const made = await scanned(files, { dialect: "tsql" });
    expect(made.upstream("audit.n").nodes).toContain("dbo.orders.total");
  });
});

describe("SQL that is not read in full", () => {
  test("is a gap with its place, on the tables that it names, and the rest of the file is read", async () => {
    const sql =
      "CREATE TABLE a AS SELECT 1 AS x;\nINSERT INTO b SELECT x FROM a WHERE ((;\nCREATE TABLE c AS SELECT 2 AS y;";
    const made = await scanned({ "q.sql": sql }, postgres);
    expect(made.gaps()).toMatchObject([
      { kind: "unparsed", file: "q.sql", line: 2, excerpt: expect.stringContaining("^") },
    ]);
    expect(made.downstream("a.x")).toMatchObject({ complete: false, gaps: ["unparsed"] });
    expect(made.downstream("c")).toMatchObject({ complete: true, caveats: [] });
  });

  test("touches the table that its file is meant to fill", async () => {
    const made = await scanned({ "q.sql": "-- lineage: target=t\nSELECT x FROM a WHERE ((" }, postgres);
    expect(made.upstream("t").gaps).toEqual(["unparsed"]);
  });

  test("is a caveat under every answer where it names no table", async () => {
    const made = await scanned({ "q.sql": "SELECT 1 AS x INTO t;\nEXEC(@sql);" }, { dialect: "tsql" });
    expect(made.downstream("t")).toMatchObject({ complete: true, caveats: ["dynamic-sql"] });
    expect(kindsOf(made.ask((graph) => graph.gaps("t")))).toEqual(["dynamic-sql"]);
  });

  test("keeps the tables that the second reader finds", async () => {
    const made = await scanned({ "q.sql": "INSERT INTO b SELECT x FROM a WHERE x = 1, y = 2" }, { dialect: "mysql" });
    expect(kindsOf(made.gaps())).toContain("partly-parsed");
    expect(made.edges()).toEqual(["a -> b table"]);
    expect(made.downstream("a")).toMatchObject({ nodes: ["b"], complete: false });
  });
});

describe("--cross-check", () => {
  test("adds nothing where the two readers agree", async () => {
    const files = { "q.sql": "INSERT INTO b (x) WITH w AS (SELECT x FROM a) SELECT x FROM w JOIN s.c ON c.id = w.x" };
    const [plain, checked] = [await scanned(files, postgres), await scanned(files, { ...postgres, crossCheck: true })];
    expect(checked.exported("json")).toBe(plain.exported("json"));
  });

  test.each([
    ["bigquery", "DELETE FROM `p.d.orders` WHERE TRUE"],
    ["postgres", "DELETE FROM ONLY orders"],
    ["tsql", "SELECT id FROM ##orders"],
  ])("%s: takes no keyword or symbol for a table in %s", async (dialect, sql) => {
    const made = await scanned({ "q.sql": sql }, { dialect, crossCheck: true });
    expect(kindsOf(made.gaps())).not.toContain("reader-mismatch");
  });

  test("reports where they differ", async () => {
    // The second reader takes the backslash for an escape, and so finds a subquery where Postgres has a string.
    const sql = "SELECT x FROM a WHERE y = 'q\\' OR z = ' OR z IN (SELECT z FROM b) --'\n";
    const made = await scanned({ "q.sql": sql }, { ...postgres, crossCheck: true });
    expect(kindsOf(made.gaps())).toContain("reader-mismatch");
  });
});

test("TRUNCATE empties a scratch table of its sources", async () => {
  const made = await scanned({
    "q.sql": `CREATE TEMP TABLE w AS SELECT x AS v FROM s; INSERT INTO t (a) SELECT v FROM w;
      TRUNCATE w; INSERT INTO w SELECT y FROM s; INSERT INTO t (b) SELECT v FROM w;`,
  });
  expect(made.edges()).toEqual(["s.x -> t.a identity", "s.y -> t.b identity"]);
});

test("an INSERT passes over an identity column that another file defines", async () => {
  const made = await scanned(
    {
      "a.sql": "INSERT INTO dim SELECT name, email FROM c",
      "b.sql": "CREATE TABLE dim (sk int IDENTITY, name text, email text)",
    },
    { dialect: "tsql" },
  );
  expect(made.edges()).toEqual(["c.email -> dim.email identity", "c.name -> dim.name identity"]);
});

test("a reader that uses other names than a positional INSERT's makes both walks incomplete", async () => {
  const made = await scanned({
    "q.sql": "INSERT INTO pos SELECT id, x FROM o; CREATE TABLE r AS SELECT total FROM pos",
  });
  expect(made.upstream("r.total").gaps).toEqual(["ambiguous-column"]);
  expect(made.downstream("o.x").gaps).toEqual(["ambiguous-column"]);
});

test("a write through a view is a gap on the table under it, until a step says where it lands", async () => {
  const made = await scanned({ "q.sql": "CREATE VIEW v AS SELECT a FROM base; INSERT INTO v SELECT x FROM s" });
  expect(made.downstream("s.x").gaps).toEqual(["unfollowed"]);
  await made
    .write({ "lineage.yaml": "steps: [{ name: Through v, reads: [v], columns: { base.a: [v.a] }, writes: [base] }]" })
    .scan();
  expect(made.downstream("s.x")).toMatchObject({ nodes: ["base.a", "v.a"], complete: true });
});
