import { expect, test } from "vitest";
import { parse } from "yaml";
import { kindsOf, project } from "../support/project.ts";

const written = async (files) => {
  const { stdout } = await project(files).run("init", "--dry-run");
  return { text: stdout, ...parse(stdout) };
};
const each = (count, line) => Array.from({ length: count }, (_, at) => line(at)).join("\n");

test("init finds the paths, dialects and sources, and leaves check passing", async () => {
  const made = project({
    "dw/a.sql": "CREATE TABLE marts.a AS SELECT x::int AS x FROM raw.t WHERE y ILIKE 'a'; \\echo done",
    "dw/b.sql": "\\set x 1\nCREATE TABLE marts.b AS SELECT a.x::text FROM marts.a JOIN raw.u ON true;",
    "legacy/p.sql":
      "SELECT TOP 1 [x] INTO [dbo].[p] FROM [crm_landing].[q] WITH (NOLOCK)\nGO\nDECLARE @x nvarchar(9) = GETDATE()\nGO",
  });
  expect((await made.run("init")).stdout).toContain("crm_landing.*, raw.*. These are guesses");
  expect((await made.run("scan")).stdout).toMatch(/postgres \(2 files\), tsql \(1 file\)[\s\S]*Gaps +none/);
  expect((await made.run("check")).status).toBe(0);
  expect(await made.run("init")).toMatchObject({ status: 2, stderr: expect.stringContaining("already exists") });
});

test.each([
  ["loads from files", each(5, (at) => `COPY shop.t${at} FROM 't${at}.csv';`), ["shop.*"]],
  ["a loader's columns", "CREATE TABLE m.a AS SELECT x FROM stripe.charge WHERE NOT _fivetran_deleted", ["stripe.*"]],
  ["many tables that no SQL derives", each(5, (at) => `CREATE TABLE m.t${at} AS SELECT x FROM erp.t${at};`), ["erp.*"]],
  ["a name", "CREATE TABLE a AS SELECT x FROM raw_essays", ["raw_essays"]],
])("%s are evidence of a source", async (_, sql, sources) => {
  expect((await written({ "a.sql": sql })).sources).toEqual(sources);
});

test.each([
  ["scored", "CREATE TABLE results AS SELECT mark FROM scored"],
  ["ml.scored", "CREATE TABLE marts.results AS SELECT mark FROM ml.scored"],
  ["marts.by_hand", "CREATE TABLE marts.a AS SELECT x FROM marts.by_hand"],
  ["fixes", "COPY fixes FROM 'fixes.csv'; CREATE TABLE a AS SELECT x FROM fixes"],
])("%s has no evidence, and is only a comment", async (table, sql) => {
  const { sources, text } = await written({ "a.sql": sql });
  expect(sources).toBeNull();
  expect(text).toContain(`# - ${table}\n`);
});

test("a table in the middle of a pipeline stays a gap", async () => {
  const made = project({
    "sql/a.sql": "CREATE TABLE to_score AS SELECT pupil_id, essay FROM raw_essays;",
    "sql/b.sql": "CREATE TABLE results AS SELECT pupil_id, mark FROM scored;",
    "score.py": 'df = pd.read_sql("SELECT pupil_id, essay FROM to_score", conn)\ndf.to_sql("scored", conn)\n',
  });
  await made.run("init");
  await made.scan();
  expect(made.upstream("results.mark")).toMatchObject({
    complete: false,
    gaps: expect.arrayContaining(["unknown-origin"]),
  });
});

test("products that share table names get their scopes", async () => {
  const made = project({
    "bakery/a.sql": "CREATE TABLE checks AS SELECT weight AS score FROM raw.loaves",
    "garage/a.sql": "CREATE TABLE checks AS SELECT mileage AS score FROM raw.cars",
  });
  expect((await made.run("init")).stdout).toMatch(/Scopes +bakery, garage/);
  expect(kindsOf((await made.scan()).gaps)).toEqual([]);
});

test("folders that may well build one table are only suggested as scopes", async () => {
  const { scopes, text } = await written({
    "daily/a.sql": "CREATE TABLE sales AS SELECT total FROM raw.orders WHERE day = current_date",
    "backfill/a.sql": "CREATE TABLE sales AS SELECT total FROM raw.orders",
  });
  expect(scopes).toBeNull();
  expect(text).toContain("# - backfill\n");
});

test("queries that are named after the tables that others read fill those tables", async () => {
  const queries = Array.from({ length: 7 }, (_, at) => [
    `concepts/part${at % 2}/t${at}.sql`,
    `SELECT x FROM ${at === 0 ? "raw.t0" : `derived.t${at - 1}`}`,
  ]);
  const { sources, targets } = await written(Object.fromEntries(queries));
  expect([sources, targets]).toEqual([["raw.*"], ["concepts/**/{table}.sql"]]);
});

test("a file that seems to come back by hand is no part of a delivery", async () => {
  const loads = each(5, (at) => `COPY t${at} FROM 't${at}.csv';`);
  const { sources } = await written({
    "a.sql": `${loads} COPY t0 TO 'budget.csv';`,
    "b.sql": "COPY plan FROM 'budget_FINAL.csv';",
  });
  expect(sources).toEqual(["t0", "t1", "t2", "t3", "t4"]);
});
