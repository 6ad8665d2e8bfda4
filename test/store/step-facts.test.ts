import { expect, test } from "vitest";
import { StoreReader } from "../../src/store/reader.ts";
import { scanned } from "../support/project.ts";

const FILES = {
  "raw.sql": "CREATE TABLE raw.orders (id int, shop int, cents int);",
  "totals.sql": `CREATE TABLE totals AS SELECT s.id, sum(o.cents) / 100.0 AS total
    FROM orders o JOIN raw.shops s ON s.id = o.shop WHERE s.code <> 'hunter2' GROUP BY s.id;`,
};

test("a step's facts come back under the graph's names, and only its plan holds the values that its edges show", async () => {
  const reader = new StoreReader((await scanned(FILES)).db);
  const { action, facts } = reader.steps().find(({ file }) => file === "totals.sql");
  const { scaling } = reader.edgesAt("totals", "upstream").find(({ to }) => to.column === "total");
  const filter = reader.edgesAt("totals", "upstream").find(({ kind }) => kind === "filter");
  reader.close();
  const [shop, over] = [{ dataset: "raw.shops", column: "id" }, ["raw.orders", "raw.shops"]];
  expect([action, scaling]).toEqual(["create table", { factor: 0.01, slack: 0, truncation: 0, summed: true }]);
  expect(facts.rowEffects).toEqual([
    {
      type: "join",
      side: "inner",
      over: ["raw.orders"],
      joined: ["raw.shops"],
      equal: [[shop, { dataset: "raw.orders", column: "shop" }]],
    },
    { type: "filter", over },
    { type: "group", over, key: { columns: [shop] } },
  ]);
  expect(facts.span).toEqual({ start: 0, end: FILES["totals.sql"].indexOf(";") });
  expect(JSON.stringify({ ...facts, plan: undefined })).not.toContain("hunter2");
  expect(facts.plan.tables).toEqual(over);
  expect(facts.plan.query.where).toEqual([[{ column: "code", of: "s" }, "<>", { text: "hunter2" }]]);
  expect(filter.expression).toBe("s.code <> 'hunter2'");
});

test("exports and answers leave them out", async () => {
  const made = await scanned(FILES);
  for (const command of [
    ["export", "--format", "json"],
    ["upstream", "totals.total", "--json"],
    ["impact", "orders.cents", "--json"],
  ]) {
    const { stdout } = await made.run(...command);
    expect(JSON.parse(stdout)).toBeTypeOf("object");
    expect(stdout).not.toMatch(/"(?:facts|action|scaling|digest)"/);
  }
});

test("two unread statements have ids of their own, which outlast a move and a new layout", async () => {
  const idsOf = async (sql) =>
    (await scanned({ "a.sql": sql }))
      .gaps()
      .filter(({ kind }) => kind === "unparsed")
      .map(({ id }) => id);
  const [first, second] = await idsOf("SELECT a FROM (;\nSELECT b FROM (;");
  expect(await idsOf("-- Both are broken.\nselect b\nfrom (;\n\nSELECT a FROM (;")).toEqual([second, first]);
});
