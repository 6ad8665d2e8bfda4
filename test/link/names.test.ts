import { expect, test } from "vitest";
import { kindsOf, scanned } from "../support/project.ts";

const make = (name) => `CREATE TABLE ${name} AS SELECT 1 AS x;`;

test("a partial name joins the one fuller name, across dialects", async () => {
  const made = await scanned({
    "a.sql": `-- lineage: dialect=snowflake\n${make("dw.marts.revenue")}`,
    "b.sql": "-- lineage: dialect=postgres\nSELECT x FROM marts.revenue",
  });
  expect(made.edges()).toEqual(["DW.MARTS.REVENUE.X -> b.sql.x identity"]);
  expect(made.gaps()).toEqual([]);
});

test("with a second fuller name it comes apart, and each candidate's downstream is in doubt", async () => {
  const made = await scanned({ "a.sql": make("a.t"), "q.sql": "SELECT x FROM t" });
  expect(made.names()).toEqual(["a.t", "q.sql"]);
  await made.write({ "b.sql": make("b.t") }).scan();
  expect(made.names()).toEqual(["a.t", "b.t", "q.sql", "t"]);
  expect(made.downstream("a.t")).toMatchObject({ nodes: [], complete: false, gaps: ["ambiguous-name"] });
  expect(made.upstream("q.sql.x").gaps).toEqual(["ambiguous-name"]);
  expect(made.upstream("a.t").complete).toBe(true);
});

test.each([
  ["defaults", { "lineage.yaml": "defaults: { schema: b }", "q.sql": "SELECT x FROM t" }],
  ["a search path", { "q.sql": "SET search_path TO b; SELECT x FROM t" }],
])("%s settle which is meant", async (_, files) => {
  const made = await scanned({ "a.sql": make("a.t") + make("b.t"), ...files }, { dialect: "postgres" });
  expect(made.edges()).toEqual(["b.t.x -> q.sql.x identity"]);
});

test("a statement that copies t into archive.t keeps them apart", async () => {
  const made = await scanned({ "q.sql": "CREATE TABLE archive.t AS SELECT x FROM t" });
  expect(made.edges()).toEqual(["t.x -> archive.t.x identity"]);
});

test.each([
  ["INSERT INTO s.t SELECT x FROM raw WHERE NOT EXISTS (SELECT 1 FROM t WHERE t.x = raw.x)", ["raw", "s.t"]],
  ["CREATE TABLE s.t (x int); INSERT INTO s.t SELECT 2 * (SELECT max(x) FROM t)", ["s.t"]],
  ["CREATE TABLE s.t (x int); INSERT INTO s.t SELECT x FROM t", ["s.t", "t"]],
  ["UPDATE s.t AS a SET x = (SELECT b.x FROM t b WHERE b.id = a.id)", ["s.t", "t"]],
  ["DELETE FROM s.t AS a USING t b WHERE a.x = b.x", ["s.t", "t"]],
])("a subquery may look at the table that is written: %s", async (sql, names) => {
  expect((await scanned({ "q.sql": sql })).names()).toEqual(names);
});

test("two declared names that differ are not merged through the SQL's partial one", async () => {
  const made = await scanned({
    "lineage.yaml": "sources: [crm.orders]\nsteps: [{ name: sync, reads: [crm.orders], writes: [dw.orders] }]",
    "t.sql": make("orders"),
  });
  expect(made.edges()).toEqual(["crm.orders -> dw.orders table"]);
  expect(kindsOf(made.gaps())).toEqual(["ambiguous-name"]);
  expect(made.downstream("dw.orders").complete).toBe(false);
});

test("a gap's id stays when its line moves", async () => {
  const made = await scanned({ "q.sql": "SELECT x FROM t WHERE ((;\nSELECT y FROM u;" });
  const before = made.gaps().map(({ id }) => id);
  await made.write({ "q.sql": "\n\nSELECT x FROM t WHERE ((;\nSELECT y FROM u;" }).scan();
  expect(before).toHaveLength(2);
  expect(made.gaps().map(({ id }) => id)).toEqual(before);
});
