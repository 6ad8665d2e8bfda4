import { describe, expect, test } from "vitest";
import { scanned } from "../support/project.ts";

function graphOf(sql) {
  return scanned({ "lineage.yaml": "dialect: duckdb\nsources: [raw.*]", "q.sql": sql });
}

const CHAIN = `
  CREATE TABLE raw.a (x int, y int, flag bool);
  CREATE TABLE b AS SELECT x + 1 AS x, y FROM raw.a WHERE flag;
  CREATE TABLE c AS SELECT sum(x) AS total FROM b;`;

test("walks go both ways at both grains", async () => {
  const made = await graphOf(CHAIN);
  expect(made.upstream("c")).toMatchObject({ nodes: ["b", "raw.a"], complete: true });
  expect(made.upstream("c.total").nodes).toEqual(["b.x", "raw.a.x"]);
  expect(made.upstream("c.total", { rows: true }).nodes).toEqual(["b.x", "raw.a.flag", "raw.a.x"]);
  expect(made.downstream("a").nodes).toEqual(["b", "c"]);
  expect(made.downstream("a.y").nodes).toEqual(["b.y"]);
});

test("a column that chooses rows reaches everything after them", async () => {
  expect((await graphOf(CHAIN)).downstream("a.flag").nodes).toEqual(["b", "c"]);
});

test("a depth makes the answer incomplete only where it cuts something off", async () => {
  const made = await graphOf(CHAIN);
  expect(made.upstream("c", { depth: 1 })).toMatchObject({ nodes: ["b"], complete: false });
  expect(made.upstream("c", { depth: 2 }).complete).toBe(true);
});

test("a cycle ends", async () => {
  const made = await graphOf("INSERT INTO a (x) SELECT x FROM b; INSERT INTO b (x) SELECT x + 1 FROM a;");
  expect(made.upstream("a.x").nodes).toEqual(["b.x"]);
  expect(made.downstream("a").nodes).toEqual(["b"]);
});

test("a column passes through stars by name, unless it is left out", async () => {
  const made = await graphOf(`
    CREATE VIEW b AS SELECT * EXCLUDE (secret) FROM raw.a;
    CREATE VIEW c AS SELECT * FROM b;
    CREATE VIEW d AS SELECT email FROM c;`);
  expect(made.upstream("d.email")).toMatchObject({ nodes: ["b.email", "c.email", "raw.a.email"], complete: false });
  expect(made.downstream("raw.a.email").nodes).toEqual(["b.email", "c.email", "d.email"]);
  // The statement names it, so a rename would break b, but no value goes on.
  expect(made.downstream("raw.a.secret").nodes).toEqual(["b"]);
  expect(made.upstream("d").complete).toBe(true);
});

test("an ambiguous column reaches each candidate, and puts only its own walk in doubt", async () => {
  const made = await graphOf("CREATE VIEW v AS SELECT x, a.y FROM raw.a, raw.b");
  expect(made.upstream("v.x")).toMatchObject({ nodes: ["raw.a.x", "raw.b.x"], gaps: ["ambiguous-column"] });
  expect(made.upstream("v.y").complete).toBe(true);
});

test("an unlisted column is followed however each file spells it", async () => {
  const made = await scanned(
    { "1.sql": "SELECT Email FROM a, b", "2.sql": "SELECT EMAIL FROM a, c" },
    { dialect: "tsql" },
  );
  expect(made.downstream("a.email").nodes).toEqual(["1.sql.Email", "2.sql.EMAIL"]);
});

describe("a typed name", () => {
  const sql =
    "CREATE TABLE dw.a.orders (id int, total int); CREATE TABLE dw.b.orders (id int); CREATE TABLE id (x int);";
  const find = async (name) => (await graphOf(sql)).ask((graph) => graph.downstream(name).start);

  test.each([
    ["A.Orders", "dw.a.orders", null],
    ['"b"."orders".ID', "dw.b.orders", "id"],
    ["orders.total", "dw.a.orders", "total"],
  ])("%s is found", async (name, dataset, column) => {
    expect(await find(name)).toMatchObject({ dataset, column });
  });

  test.each([
    ["orders", "could be dw.a.orders or dw.b.orders"],
    ["a.ordrs", "Did you mean dw.a.orders"],
    ["a.orders.totl", "Did you mean dw.a.orders.total?"],
    ["zzzzzz", "Nothing is called zzzzzz"],
  ])("%s is refused with a hint", async (name, hint) => {
    await expect(find(name)).rejects.toThrow(hint);
  });
});
