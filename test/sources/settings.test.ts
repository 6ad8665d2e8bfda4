import { describe, expect, test } from "vitest";
import { kindsOf, project, scanned } from "../support/project.ts";

test.each(["\r\n", "\r"])("a lineage.yaml whose lines end in %j is read in full", async (ending) => {
  const yaml = ["\uFEFF# Settings", "sources:", "  - t", ""].join(ending);
  expect((await scanned({ "lineage.yaml": yaml, "q.sql": "SELECT x FROM t" })).dataset("t").source).toBe(true);
});

describe("the dialect", () => {
  test("comes from a header, then a path pattern, then the default", async () => {
    const made = project({
      "lineage.yaml": "dialect: postgres\ndialects: { snow: snowflake }",
      "a.sql": "CREATE TABLE Aa (x int)",
      "snow/b.sql": "CREATE TABLE Bb (x int)",
      "snow/c.sql": "-- lineage: dialect=tsql\nCREATE TABLE Cc (x int)",
    });
    const { dialects } = await made.scan();
    expect(dialects.map(({ name }) => name).sort()).toEqual(["postgres", "snowflake", "tsql"]);
    expect(made.names()).toEqual(["BB", "Cc", "aa"]);
  });

  test.each([
    ["bigquery", "SELECT * EXCEPT (a), SAFE_CAST(b AS INT64) FROM `my-project.data.t`"],
    ["tsql", "SELECT TOP 1 [x] FROM [dbo].[t] WITH (NOLOCK)\nGO\n"],
    ["ansi", "SELECT x FROM t"],
  ])("%s is inferred, and the summary says so", async (name, sql) => {
    expect((await project({ "q.sql": sql }).scan()).dialects).toEqual([{ name, inferred: true, files: 1 }]);
  });

  test("in a header must exist", async () => {
    await expect(project({ "q.sql": "-- lineage: dialect=postgers\nSELECT 1" }).scan()).rejects.toThrow(
      /^q\.sql: .*postgers/,
    );
  });
});

describe("a bare SELECT", () => {
  const path = "sql/marts/sales/query.sql";
  const targets = ["sql/{schema}/{table}/query.sql"];

  test("feeds a query named by its file", async () => {
    const made = await scanned({ [path]: "SELECT x FROM t" });
    expect(made.dataset(path)).toMatchObject({ kind: "query", columns: ["x"] });
  });

  test("fills the table that a target pattern names, whose columns others can use", async () => {
    const made = await scanned({ [path]: "SELECT x FROM t", "a.sql": "SELECT * FROM marts.sales" }, { targets });
    expect(made.edges()).toEqual(["marts.sales.x -> a.sql.x identity", "t.x -> marts.sales.x identity"]);
  });

  test("fills the table that its header names, before any pattern", async () => {
    const config = `targets: ${JSON.stringify(targets)}`;
    const made = await scanned({ "lineage.yaml": config, [path]: "-- lineage: target=other.place\nSELECT x FROM t" });
    expect(made.edges()).toEqual(["t.x -> other.place.x identity"]);
  });
});

describe("Jinja", () => {
  const template = (sql, vars = {}) =>
    scanned({ "lineage.yaml": JSON.stringify({ dialect: "postgres", sources: ["*"], vars }), "q.sql": sql });

  test("is rendered with vars, and edges keep the file's line numbers", async () => {
    const sql = "{# two\nlines #}\nSELECT\n{% for c in columns %}\n  {{ c }},\n{% endfor %}\n  z\nFROM {{ schema }}.t";
    const made = await template(sql, { columns: ["a", "b"], schema: "s" });
    expect(made.graph().edges.map(({ from, line }) => `${from.dataset}.${from.column}:${line}`)).toEqual([
      "s.t.a:5",
      "s.t.b:5",
      "s.t.z:7",
    ]);
    expect(made.gaps()).toEqual([]);
  });

  test("with an unknown value in an expression costs nothing", async () => {
    const made = await template("SELECT x FROM t WHERE day = '{{ ds }}' AND n > {{ least }}");
    expect(made.edges()).toEqual(["t.day -> q.sql filter", "t.n -> q.sql filter", "t.x -> q.sql.x identity"]);
    expect(made.gaps()).toEqual([]);
  });

  test("with an unknown value in a table's name is a gap, and keeps its edges", async () => {
    const made = await template("CREATE TABLE u AS SELECT x FROM {{ schema }}.t");
    expect(made.upstream("u.x")).toMatchObject({
      nodes: [expect.stringMatching(/schema.*\.t\.x$/)],
      gaps: ["template"],
    });
  });

  test("takes one branch of a known condition, and every branch of an unknown one", async () => {
    const sql = "SELECT x FROM {% if full %} a {% elif weekly %} b {% else %} c {% endif %}";
    expect((await template(sql, { full: true })).upstream("q.sql").nodes).toEqual(["a"]);
    expect((await template(sql)).upstream("q.sql").nodes).toEqual(["a", "b", "c"]);
  });

  test.each([
    ["a runaway loop", "{% for a in range(9999) %}{% for b in range(9999) %}{% set c = b %}{% endfor %}{% endfor %}"],
    ["an unclosed tag", "{% if x %}"],
    ["another file", "{% include 'other.sql' %}"],
  ])("with %s is a gap, and the SQL around it is still read", async (_, tags) => {
    const made = await template(`${tags}\nCREATE TABLE u AS SELECT x FROM t`);
    expect(made.upstream("u.x")).toMatchObject({ nodes: ["t.x"], complete: false, gaps: ["template"] });
  });

  test("is not seen in an array literal", async () => {
    const made = await template("SELECT '{{1,2},{3,4}}'::int[] AS grid, x FROM t", { grid: 1 });
    expect(kindsOf(made.gaps())).toEqual([]);
  });
});
