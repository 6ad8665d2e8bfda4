import fc from "fast-check";
import { expect, test } from "vitest";
import { addReceipt, probe, recordRun } from "../../src/index.ts";
import { parseWhere } from "../../src/provenance/probe/where.ts";
import { project } from "../support/project.ts";
import { LATEST, revenuePipeline, sqlite, succeeding } from "./pipelines.ts";

const COLUMNS = "payment_id, customer_id, paid_on, status, cents / 100.0 AS amount";
const UNCLEANED = `SELECT ${COLUMNS} FROM raw_payments`;
const NO_RETRIES = "DELETE FROM raw_payments WHERE received = 2";
const again = (id, received) =>
  `INSERT INTO raw_payments SELECT ${id}, customer_id, paid_on, status, cents, ${received} FROM raw_payments`;

async function findings(made, name = "monthly.revenue", options = {}) {
  const result = await probe(name, { cwd: made.root, ...options });
  return result.findings.map(({ dataset, kind, certain }) => `${dataset} ${kind}${certain ? "" : "?"}`);
}

test("the command points to a broken de-duplication step, and to a doubled source", async () => {
  const probed = async (options) => (await succeeding(revenuePipeline(options), "probe", "monthly.revenue")).stdout;
  expect(await probed({})).toContain("Nothing moves unexpectedly");
  const broken = await probed({ staging: LATEST.replace("BY payment_id", "BY payment_id, received") });
  expect(broken).toMatch(/→ +stg_payments.amount +64 +60 +5,952.23 +payment_id +sql\/1_staging.sql:1 cents \/ 100.0/);
  expect(broken).toContain(
    "Look at the step sql/1_staging.sql:1, which makes stg_payments: It is meant to remove repeats, but 4 rows",
  );
  const doubled = await probed({ change: again("payment_id", "received") });
  expect(doubled).toMatch(/→ +raw_payments.cents +128 +60 +1,190,446/);
  expect(doubled).toContain("Look at the source raw_payments: Each of its rows is there at least twice");
});

test.each([
  ["DISTINCT", { staging: `SELECT DISTINCT ${COLUMNS} FROM raw_payments` }, []],
  ["GROUP BY", { staging: `${UNCLEANED.replace("cents", "max(cents)")} GROUP BY 1, 2, 3, 4` }, []],
  ["a filter that removes the retries", { staging: `${UNCLEANED} WHERE received = 1` }, []],
  ["no repeats, and no de-duplication", { staging: UNCLEANED, change: NO_RETRIES }, []],
  [
    "DISTINCT over a column that differs",
    { staging: `SELECT DISTINCT ${COLUMNS}, received FROM raw_payments` },
    ["stg_payments repeats-kept"],
  ],
  [
    "de-duplication by the wrong column",
    { staging: LATEST.replace("BY payment_id", "BY customer_id") },
    ["stg_payments rows-lost?"],
  ],
  ["the wrong rank kept", { staging: LATEST.replace("n = 1", "n >= 1") }, ["stg_payments repeats-kept"]],
  ["de-duplication taken out", { staging: UNCLEANED }, ["stg_payments repeats-kept?"]],
  [
    "the same, with a key on the step",
    { staging: UNCLEANED, settings: "datasets: { stg_payments: { key: payment_id } }" },
    ["stg_payments repeats-kept"],
  ],
  [
    "the same, with a key on the source",
    { staging: UNCLEANED, settings: "datasets: { raw_payments: { key: payment_id } }" },
    ["raw_payments source-repeated"],
  ],
  [
    "a doubled source that no step cleans",
    { staging: UNCLEANED, change: `${NO_RETRIES}; ${again("payment_id", "received")}` },
    ["raw_payments source-repeated"],
  ],
  [
    "a second load with its own time",
    { staging: UNCLEANED, change: again("payment_id", "received + 5") },
    ["raw_payments source-repeated"],
  ],
  [
    "a second load under new ids",
    { change: again("payment_id + 1000", "received") },
    ["raw_payments source-repeated?"],
  ],
  [
    "both faults",
    { staging: LATEST.replace("n = 1", "n >= 1"), change: again("payment_id", "received") },
    ["raw_payments source-repeated", "stg_payments repeats-kept"],
  ],
  ["a join that fans out", { change: "INSERT INTO customers VALUES (2, 'CA')" }, ["paid rows-added?"]],
  ["a mart that is loaded twice", { after: "INSERT INTO monthly SELECT * FROM monthly" }, ["monthly sum-changed"]],
  ["a mart that is out of date", { after: "UPDATE monthly SET revenue = revenue / 2" }, ["monthly sum-changed"]],
])("%s", async (_, options, expected) => {
  expect(await findings(revenuePipeline(options))).toEqual(expected);
});

/** A database made by the same SQL that is scanned. */
function built(sources, steps) {
  const made = project({ "lineage.yaml": "data: a.db", "steps.sql": steps });
  sqlite(made.path("a.db"), `${sources}; ${steps}`);
  return made;
}

test.each(["stg_orders", "stg_desktop_orders", "latest_orders", "orders_by_day"])(
  "a faulty de-duplication is found whatever its table is called: %s",
  async (name) => {
    const made = built(
      "CREATE TABLE raw (order_id, shop, amount); INSERT INTO raw VALUES (1, 1, 5), (2, 1, 7), (3, 2, 9), (3, 2, 9)",
      `CREATE TABLE ${name} AS SELECT order_id, amount
       FROM (SELECT *, row_number() OVER (PARTITION BY shop) AS n FROM raw) WHERE n = 1`,
    );
    expect(await findings(made, `${name}.amount`, { key: ["order_id"] })).toEqual([`${name} rows-lost?`]);
  },
);

const SHOP = `CREATE TABLE orders AS SELECT 1 id, 5 shipping UNION ALL SELECT 2, 7 UNION ALL SELECT 3, 9;
  CREATE TABLE products AS SELECT 1 id, 10 price UNION ALL SELECT 2, 25;
  CREATE TABLE items (order_id, product_id, quantity); INSERT INTO items VALUES (1, 1, 2), (1, 2, 2), (2, 1, 3), (3, 2, 1), (3, 1, 4)`;

test.each([
  [
    "a price that is looked up",
    "SELECT i.order_id, i.product_id, p.price * i.quantity AS x FROM items i JOIN products p ON p.id = i.product_id",
    [],
  ],
  ["several items in an order", "SELECT order_id, sum(quantity) AS x FROM items GROUP BY 1", []],
  ["an average", "SELECT avg(quantity) AS x FROM items", []],
  ["a running total", "SELECT id, sum(shipping) OVER (ORDER BY id) AS x FROM orders", []],
  [
    "a lookup in a grouping",
    "SELECT o.id, o.shipping AS x FROM orders o JOIN (SELECT order_id FROM items GROUP BY 1) i ON i.order_id = o.id",
    [],
  ],
  ["a join with no condition", "SELECT o.id, o.shipping AS x, p.price FROM orders o, products p", ["t rows-added"]],
  ["LIMIT", "SELECT id, shipping AS x FROM orders LIMIT 1", []],
  ["HAVING", "SELECT order_id, sum(quantity) AS x FROM items GROUP BY 1 HAVING count(*) > 1", []],
  ["a rescaling in an inner query", "SELECT sum(shipping) AS x FROM (SELECT shipping * 3 AS shipping FROM orders)", []],
  [
    "a sum over a one-to-many join",
    "SELECT sum(o.shipping) AS x FROM orders o JOIN items i ON i.order_id = o.id",
    ["t sum-changed?"],
  ],
  [
    "a join that drops rows",
    "SELECT o.id, o.shipping AS x FROM orders o JOIN products p ON p.id = o.id",
    ["t rows-lost?"],
  ],
  [
    "one table in a union twice",
    "SELECT id, shipping AS x FROM orders UNION ALL SELECT id, shipping FROM orders",
    ["t rows-added?"],
  ],
])("%s", async (_, query, expected) => {
  expect(await findings(built(SHOP, `CREATE TABLE t AS ${query}`), "t.x")).toEqual(expected);
});

test("in any chain of sound steps nothing is found, and a table that is then doubled is the one pointed to", async () => {
  const STEPS = [
    (from) => `SELECT * FROM ${from}`,
    (from) => `SELECT * FROM ${from} WHERE amount > 20`,
    (from) => `SELECT DISTINCT id, shop_id, amount FROM ${from}`,
    (from) => `SELECT id, shop_id, round(amount / 4.0, 2) AS amount FROM ${from}`,
    (from) => `SELECT t.* FROM ${from} t LEFT JOIN shops s ON s.id = t.shop_id`,
    (from) => `SELECT * FROM ${from} ORDER BY id DESC LIMIT 6`,
  ];
  const amounts = fc.uniqueArray(fc.integer({ min: 6000, max: 90_000 }), { minLength: 4, maxLength: 12 });
  const chains = fc.array(fc.constantFrom(...STEPS), { minLength: 1, maxLength: 4 });
  const holds = async (values, chain, pick) => {
    const sources = `CREATE TABLE shops AS SELECT 0 id UNION SELECT 1; CREATE TABLE t0 (id, shop_id, amount);
      INSERT INTO t0 VALUES ${values.map((amount, id) => `(${id}, ${id % 2}, ${amount})`)}`;
    const steps = chain.map((step, at) => `CREATE TABLE t${at + 1} AS ${step(`t${at}`)};\n`);
    const total = `CREATE TABLE total AS SELECT shop_id, sum(amount) AS amount FROM t${chain.length} GROUP BY 1;`;
    expect(await findings(built(sources, steps.join("") + total), "total.amount")).toEqual([]);
    const at = pick % (chain.length + 1);
    const made = project({ "lineage.yaml": "data: a.db", "steps.sql": steps.join("") + total });
    sqlite(
      made.path("a.db"),
      [sources, ...steps.slice(0, at), `INSERT INTO t${at} SELECT * FROM t${at}`, ...steps.slice(at), total].join(";"),
    );
    expect((await findings(made, "total.amount"))[0]).toMatch(new RegExp(`^t${at} `));
  };
  await fc.assert(fc.asyncProperty(amounts, chains, fc.nat(), holds), { seed: 8, numRuns: 20 });
});

test("a script is judged by its own earlier runs, and a source by its earlier receipts", async () => {
  const rows = (...ids) => `sale_id,amount\n${ids.map((id) => `${id},${id * 10}\n`).join("")}`;
  const made = project({ "lineage.yaml": "", "sales.csv": rows(1, 2, 3, 3) });
  const cwd = made.root;
  const tidy = (text) =>
    recordRun({ cwd, name: "tidy", inputs: ["sales.csv"], outputs: ["b.csv"] }, () => made.write({ "b.csv": text }));
  await addReceipt("sales.csv", { cwd });
  await tidy(rows(1, 2, 3));
  expect(await findings(made, "b.csv.amount")).toEqual([]);
  await tidy(rows(1, 2, 3, 3));
  expect((await probe("b.csv.amount", { cwd })).findings).toMatchObject([
    {
      dataset: "b.csv",
      certain: true,
      message: "From the same input it gave 3 rows before, but 1 row repeats an earlier sale_id.",
    },
  ]);
  made.write({ "sales.csv": rows(1, 2, 3, 4, 5, 6, 7, 8) });
  await addReceipt("sales.csv", { cwd });
  await tidy(rows(1, 2, 3, 4, 5, 6, 7, 8));
  expect(await findings(made, "b.csv.amount")).toEqual(["sales.csv source-grew?"]);
});

test("through scripts that rename and add up, the column is found by its sum, and the step that kept repeats is pointed to", async () => {
  const payments = "payment_id,items,amount\n1,1,10\n2,4,25\n2,4,25\n3,2,7\n";
  const made = project({ "lineage.yaml": "", "raw.csv": payments });
  const step = (name, from, to, text, counts = {}) =>
    recordRun({ cwd: made.root, name, inputs: [from], outputs: [to] }, ({ count }) => {
      made.write({ [to]: text });
      for (const entry of Object.entries(counts)) count(...entry);
    });
  await step("extract", "raw.csv", "a.csv", payments);
  await step("clean", "a.csv", "b.csv", payments, { "duplicates removed": 0 });
  await step("report", "b.csv", "c.csv", ",revenue\nall,67\n");
  const { hops } = await probe("c.csv.revenue", { cwd: made.root });
  expect(hops.map(({ column, sum }) => `${column} ${sum}`)).toEqual([
    "amount 67",
    "amount 67",
    "amount 67",
    "revenue 67",
  ]);
  expect(hops[2].notes).toEqual([expect.stringContaining("is a guess, because their sums are equal")]);
  expect(await findings(made, "c.csv.revenue")).toEqual(["b.csv repeats-kept"]);
  await step("clean", "a.csv", "b.csv", "payment_id,items,amount\n1,1,10\n", { "duplicates removed": 3 });
  expect(await findings(made, "b.csv.amount")).toEqual(["b.csv rows-lost?"]);
});

test("a filter is carried through copies and expressions, and stays a value", async () => {
  const made = revenuePipeline();
  const { hops, findings: found } = await probe("monthly.revenue", {
    cwd: made.root,
    where: ["region = 'O''Hare'", "month=2026-08"],
  });
  expect(hops.map(({ dataset, rows, filters }) => [dataset, rows, filters.length])).toEqual([
    ["raw_payments", 33, 1],
    ["stg_payments", 30, 1],
    ["paid", 6, 2],
    ["monthly", 1, 2],
  ]);
  expect(found).toEqual([]);
  expect((await succeeding(made, "probe", "monthly.revenue", "--where", "payments > 5")).stdout).toContain(
    "The filter `payments > 5` could not be carried to paid, because monthly.payments does not come from paid.",
  );
  const dated = await probe("paid.amount", {
    cwd: made.root,
    where: "paid_on BETWEEN 2026-08-01 AND 2026-08-13 and payment_id in (3, 17, 4)",
  });
  expect(dated.hops.map(({ rows }) => rows)).toEqual([4, 2, 2]);
  const quoted = await probe("paid.amount", { cwd: made.root, where: "region = x';--" });
  expect(quoted.hops.at(-1).rows).toBe(0);
});

test("conditions are read as people type them, and any other SQL is refused", () => {
  const parsed = (where) => parseWhere(where).map(({ column, operator, values }) => [column, operator, ...values]);
  expect(parsed(`"a ""b"""='x and y' AND c != 2 and d IS NOT NULL and e NOT IN ('p, q', r) and f like 'A%'`)).toEqual([
    ['a "b"', "=", "x and y"],
    ["c", "<>", "2"],
    ["d", "is not null"],
    ["e", "not in", "p, q", "r"],
    ["f", "like", "A%"],
  ]);
  expect(parsed("order date>=DATE '2026-08-01' and name=O'Brien")).toEqual([
    ["order date", ">=", "2026-08-01"],
    ["name", "=", "O'Brien"],
  ]);
  for (const where of ["", "a = 1 OR b = 2", "lower(a) = 'x'", "a", "a = 'x", "a = 1 AND", "a > now()", "a = b + 1"])
    expect(() => parseWhere(where), where).toThrow("--where takes conditions");
});

test("a wrong call says what to give, and a hop that cannot be read is not passed as sound", async () => {
  const made = revenuePipeline({ after: "DROP TABLE stg_payments" });
  expect((await made.run("probe", "monthly")).stderr).toContain("Give it as monthly.COLUMN.");
  expect((await made.run("probe", "monthly.revenue", "--where", "regon=EU")).stderr).toContain("Did you mean region?");
  expect((await made.run("probe", "monthly.revenue", "--key", "nothing")).stderr).toContain(
    "No hop has the column nothing",
  );
  const { status, stdout } = await made.run("probe", "monthly.revenue");
  expect(status).toBe(2);
  expect(stdout).toMatch(
    /raw_payments.cents +64[\s\S]*error: shop.db has no table stg_payments[\s\S]*1 hop could not be read/,
  );
});
