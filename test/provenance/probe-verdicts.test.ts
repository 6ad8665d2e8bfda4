import { DuckDBInstance } from "@duckdb/node-api";
import { describe, expect, test } from "vitest";
import { probe } from "../../src/index.ts";
import { project, storedBytes } from "../support/project.ts";
import { sqlite, succeeding } from "./pipelines.ts";

const series = (count) => `WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${count})`;

/** `ran` makes the data, where that is not the same SQL as is scanned. */
function built(sources, steps, { ran = steps, dialect = "sqlite", settings = "" } = {}) {
  const made = project({ "lineage.yaml": `dialect: ${dialect}\ndata: a.db\n${settings}`, "steps.sql": steps });
  sqlite(made.path("a.db"), `${sources}; ${ran}`);
  return made;
}

function dbtProject(models, data) {
  const made = project({
    "lineage.yaml": "dialect: postgres\ndata: a.db",
    "dbt_project.yml": "name: shop\nprofile: shop",
    "models/sources.yml": "version: 2\nsources:\n  - name: raw\n    tables: [{ name: payments }, { name: refunds }]",
    ...models,
  });
  sqlite(made.path("a.db"), data);
  return made;
}

/** The findings, or else the conditions that fail. Empty for "Nothing moves unexpectedly". */
async function verdict(made, name, options = {}) {
  const { findings, unmet } = await probe(name, { cwd: made.root, ...options });
  const found = findings.map(({ dataset, kind, certain }) => `${dataset} ${kind}${certain ? "" : "?"}`);
  return (found.length > 0 ? found : unmet.map(({ condition }) => `not ${condition}`)).join(", ");
}

describe("a step's key comes from its own SQL", () => {
  const raw = (charge, resent) => `
    CREATE TABLE raw (id integer PRIMARY KEY, ${charge}, week, amount, loaded_at);
    ${series(100)} INSERT INTO raw SELECT NULL, 'ch_' || i, '2026-W' || (45 + i % 4), 100 + i * 7, '2026-12-01 10:' || (10 + i % 50) FROM n;
    INSERT INTO raw SELECT NULL, ${charge}, week, ${resent}, '2026-12-02 09:00' FROM raw WHERE id % 4 = 0`;
  const ranked = (by, columns = "id, charge_id, week, amount") =>
    `SELECT ${columns} FROM (SELECT *, row_number() OVER (PARTITION BY ${by} ORDER BY loaded_at DESC) AS rn FROM raw) r WHERE rn = 1`;
  const pipeline = (staging, charge = "charge_id", resent = "amount", settings = "") =>
    built(
      raw(charge, resent),
      `CREATE TABLE stg AS ${staging};\nCREATE TABLE weekly AS SELECT week, sum(amount) AS revenue FROM stg GROUP BY week;`,
      { settings },
    );

  test.each([
    ["a sound ranking", ranked("charge_id"), ""],
    ["the load time in the key", ranked("charge_id, loaded_at"), "stg repeats-kept"],
    ["the row id in the key", ranked("id, charge_id", "charge_id, week, amount"), "stg repeats-kept"],
    ["the load time in the key and the output", ranked("charge_id, loaded_at", "*"), "stg repeats-kept?"],
    ["the row id as the key", ranked("id"), "stg repeats-kept"],
    ["neither key in the output", ranked("charge_id, loaded_at", "week, amount"), "stg repeats-kept"],
    ["resends that correct the amount", ranked("charge_id, loaded_at"), "stg repeats-kept?", "charge_id", "amount + 1"],
    ["the same, sound", ranked("charge_id"), "", "charge_id", "amount + 1"],
    ["a key that is not called an id", ranked("charge, loaded_at", "week, amount"), "stg repeats-kept", "charge"],
    ["DISTINCT over the row id", "SELECT DISTINCT id, charge, week, amount FROM raw", "stg repeats-kept", "charge"],
    ["a sound DISTINCT", "SELECT DISTINCT charge, week, amount FROM raw", "", "charge"],
    [
      "a GROUP BY",
      "SELECT week, max(amount) AS amount FROM raw GROUP BY charge_id, loaded_at, week",
      "stg repeats-kept",
    ],
    ["no de-duplication", "SELECT * FROM raw", "stg repeats-kept?"],
  ])("%s", async (_, staging, expected, charge, resent) => {
    expect(await verdict(pipeline(staging, charge, resent), "weekly.revenue")).toBe(expected);
  });

  test("a key on the source's row id does not hide the step", async () => {
    const made = pipeline(ranked("charge_id, loaded_at"), "charge_id", "amount", "datasets: { raw: { key: id } }");
    expect((await succeeding(made, "probe", "weekly.revenue")).stdout).toContain(
      "Look at the step steps.sql:1, which makes stg: It is meant to remove repeats, but 25 rows repeat an earlier charge_id. It goes by loaded_at too",
    );
  });

  test("a key of two columns that both count is left whole", async () => {
    const made = built(
      `CREATE TABLE orders AS ${series(40)} SELECT i / 2 AS order_id, i % 2 AS line_no, i * 3 AS amount FROM n`,
      `CREATE TABLE t AS SELECT order_id, amount FROM
       (SELECT *, row_number() OVER (PARTITION BY order_id, line_no) AS n FROM orders) WHERE n = 1`,
    );
    expect(await verdict(made, "t.amount")).toBe("");
  });
});

const PAYMENTS = `CREATE TABLE payments AS ${series(20)}
    SELECT i AS payment_id, 10 + i AS amount, CASE WHEN i % 5 THEN 'ok' ELSE 'failed' END AS status, '2026-12-' || (10 + i) AS loaded_at FROM n;
  CREATE TABLE refunds (refund_id, payment_id); INSERT INTO refunds VALUES (1, 3), (2, 4)`;

describe("a table is held against what its SQL gives", () => {
  const incremental = {
    "functions.sql":
      "CREATE FUNCTION ops.to_usd(a numeric) RETURNS numeric LANGUAGE sql AS $$ SELECT a * rate FROM ops.rates $$",
    "models/fct.sql": `{{ config(materialized='incremental', unique_key='payment_id') }}
      select payment_id, amount, ops.to_usd(amount) as usd, loaded_at from {{ source('raw', 'payments') }}
      {% if is_incremental() %} where loaded_at > (select max(loaded_at) from {{ this }}) {% endif %}`,
  };
  const filled = `${PAYMENTS}; CREATE TABLE fct AS SELECT *, amount AS usd FROM payments`;

  test.each([
    ["", "Nothing moves unexpectedly"],
    [
      "DELETE FROM payments WHERE payment_id <= 5",
      "15 rows go in and 20 come out. Its sum is 410, where its sources give 345. It is out of date",
    ],
    ["INSERT INTO payments VALUES (21, 9, 'ok', '2026-12-01')", "21 rows go in and 20 come out"],
    ["UPDATE payments SET amount = 0 WHERE payment_id = 1", "Its sum is 410, where its sources give 399"],
  ])("an incremental model, after %j", async (change, expected) => {
    const made = dbtProject(incremental, `${filled}; ${change}`);
    expect((await succeeding(made, "probe", "fct.amount")).stdout).toContain(expected);
  });

  test("a value that a function gives is not cleared", async () => {
    const { unjudged } = await probe("fct.usd", {
      cwd: dbtProject(incremental, `${filled}; CREATE TABLE rates AS SELECT 1 AS rate`).root,
    });
    expect(unjudged).toMatchObject([{ dataset: "fct", reason: expect.stringContaining("it uses ops.to_usd") }]);
  });

  const PAID = "CREATE TABLE t AS SELECT * FROM payments WHERE status = 'ok';";
  const COPY = "CREATE TABLE s AS SELECT * FROM payments;";
  test.each([
    ["a filter", PAID, "", ""],
    ["a row lost behind a filter", PAID, "DELETE FROM t WHERE payment_id = 1", "t rows-lost"],
    ["a row that should no longer pass", PAID, "UPDATE payments SET status = 'x' WHERE amount = 11", "t rows-added"],
    [
      "a stale column that a later step filters by",
      `${COPY} ${PAID.replace("payments", "s")}`,
      "UPDATE payments SET status = 'x' WHERE amount = 11",
      "s values-changed?",
    ],
    [
      "a stale table that is only looked up",
      `CREATE TABLE r AS SELECT payment_id FROM refunds;
       CREATE TABLE t AS SELECT * FROM payments WHERE payment_id NOT IN (SELECT payment_id FROM r)`,
      "INSERT INTO refunds VALUES (3, 7)",
      "r rows-lost",
    ],
    ["a filter on the clock", PAID.replace("status = 'ok'", "loaded_at > date('now', '-90 years')"), "", "not judged"],
    [
      "the same in a view",
      "CREATE VIEW t AS SELECT * FROM payments WHERE loaded_at > date('now', '-90 years')",
      "",
      "",
    ],
    ["an UPDATE of the value", `${PAID}\nUPDATE t SET amount = 0 WHERE amount > 99`, "", "not judged"],
    ["an UPDATE of another column", `${PAID}\nUPDATE t SET status = 'paid'`, "", ""],
    ["a DELETE", `${PAID}\nDELETE FROM t WHERE amount < 15`, "", "not judged"],
    ["two INSERTs", `${PAID}\nINSERT INTO t SELECT * FROM payments WHERE status <> 'ok'`, "", ""],
    ["two that overlap", `${PAID}\nINSERT INTO t SELECT * FROM payments WHERE amount > 25`, "", "t rows-added?"],
    ["a star over a join", "CREATE TABLE t AS SELECT * FROM payments LEFT JOIN refunds USING (payment_id)", "", ""],
    ["an OFFSET", "CREATE TABLE t AS SELECT * FROM payments LIMIT 5 OFFSET 2", "", "not judged"],
    ["an EXCEPT", "CREATE TABLE t AS SELECT amount FROM payments EXCEPT SELECT 11", "", "not judged"],
    [
      "a choice that the order leaves open",
      "CREATE TABLE t AS SELECT status, amount FROM (SELECT *, row_number() OVER (PARTITION BY status) n FROM payments) WHERE n = 1",
      "UPDATE t SET amount = 12 WHERE status = 'ok'",
      "not judged",
    ],
    [
      "a join whose repeats a later step removes",
      `CREATE TABLE s AS SELECT p.* FROM payments p LEFT JOIN refunds r ON r.payment_id >= p.payment_id;
       CREATE TABLE t AS SELECT DISTINCT * FROM s`,
      "",
      "",
    ],
    [
      "a sum under a CASE on the joined table",
      `CREATE TABLE t AS SELECT sum(CASE WHEN r.refund_id > 0 THEN p.amount END) AS amount
       FROM refunds r JOIN payments p ON r.payment_id >= p.payment_id`,
      "",
      "t sum-changed?",
    ],
  ])("%s", async (_, steps, after, expected) => {
    expect(await verdict(built(PAYMENTS, steps, { ran: `${steps}; ${after}` }), "t.amount")).toBe(expected);
  });

  test("the answer names the condition that fails", async () => {
    const made = built(PAYMENTS, PAID.replace("status = 'ok'", "random() <> 0"));
    const { stdout } = await succeeding(made, "probe", "t.amount");
    expect(stdout).toContain("No verdict: 1 hop could not be judged (not judged).");
    expect(stdout).toContain("a filter uses random.");
  });

  test("a table that may be filled by a file that was not read is no origin", async () => {
    const made = built(PAYMENTS, PAID);
    expect(await verdict(made, "payments.amount")).toBe("not traced");
    made.write({ "load.rb": 'db.execute("INSERT INTO payments SELECT * FROM other")' });
    expect(await verdict(made, "t.amount")).toBe("not traced");
  });

  test("a column that an INSERT fills by its position alone is no origin", async () => {
    const made = built(
      `${PAYMENTS}; CREATE TABLE t (a, b)`,
      "INSERT INTO t SELECT payment_id, amount * 2 FROM payments",
    );
    expect(await verdict(made, "t.b")).toContain("not judged");
  });

  test("a partitioned table is one origin, and a count does not follow what is only looked up", async () => {
    const count =
      "CREATE TABLE t AS SELECT count(*) AS n FROM payments p LEFT JOIN refunds r ON r.payment_id = p.payment_id";
    const partitioned = `CREATE TABLE payments (payment_id int, amount int) PARTITION BY RANGE (payment_id);
      CREATE TABLE early PARTITION OF payments FOR VALUES FROM (0) TO (99);`;
    const made = built(PAYMENTS, partitioned + count, { ran: count, dialect: "postgres" });
    expect(await probe("t.n", { cwd: made.root })).toMatchObject({
      hops: [{ dataset: "payments" }, { dataset: "t" }],
      lookups: ["refunds"],
      unmet: [],
    });
  });

  test("a plan keeps no constant that could be a secret", async () => {
    const columns = "'k3y-9f8e7d' AS a, 'opensesame' AS token, pgp_sym_decrypt(status, 'letmein') AS b";
    const made = project({ "a.sql": `CREATE TABLE t AS SELECT ${columns} FROM payments WHERE password = 'hunter2'` });
    await made.scan();
    expect(storedBytes(made)).not.toMatch(/k3y-9f8e7d|opensesame|letmein|hunter2/);
  });

  test("CSV files are read as numbers where a step computes with them", async () => {
    const made = project({ "a.csv": "id,cents\n1,100\n2,2500\n3,900\n" });
    const table = "CREATE TABLE t AS SELECT id, cents / 100.0 AS amount FROM read_csv('a.csv') WHERE cents > 500";
    made.write({ "lineage.yaml": "dialect: duckdb\ndatasets: { t: { data: t.csv } }", "a.sql": table });
    expect(await verdict(made.write({ "t.csv": "id,amount\n2,25\n3,9\n" }), "t.amount")).toBe("not traced");
    expect(await verdict(made.write({ "t.csv": "id,amount\n2,25\n" }), "t.amount")).toBe("t rows-lost");
  });
});

describe("an ephemeral model is worked out from its sources", () => {
  const EPHEMERAL = "{{ config(materialized='ephemeral') }}";
  const joined = "select p.payment_id, p.amount, ops.label(p.status) as label from {{ source('raw', 'payments') }} p";
  const models = (where = "") => ({
    "models/int_paid.sql": `${EPHEMERAL} ${joined} left join {{ source('raw', 'refunds') }} r on r.payment_id = p.payment_id ${where}`,
    "models/int_again.sql": `${EPHEMERAL} select * from {{ ref('int_paid') }}`,
    "models/fct.sql": "{{ config(materialized='table') }} select payment_id, amount from {{ ref('int_again') }}",
  });
  const data = (before, after = "") => `${PAYMENTS}; ${before};
    CREATE TABLE fct AS SELECT p.payment_id, p.amount FROM payments p LEFT JOIN refunds r ON r.payment_id = p.payment_id; ${after}`;

  test.each([
    ["healthy", models(), data(""), ""],
    ["its join fans out", models(), data("INSERT INTO refunds VALUES (3, 3)"), "int_paid rows-added?"],
    ["the table after it is stale", models(), data("", "DELETE FROM payments WHERE amount = 11"), "fct rows-added"],
    ["its filter is unknown", models("where p.loaded_at < current_date"), data(""), "not read"],
  ])("%s", async (_, files, sql, expected) => {
    expect(await verdict(dbtProject(files, sql), "fct.amount")).toBe(expected);
  });
});

describe("periods", () => {
  const SALES = `CREATE TABLE sales AS ${series(364)}
      SELECT i AS sale_id, date('2025-12-31', i || ' days') AS sold_on, 100 + i % 7 AS cents FROM n;
    CREATE TABLE rates AS ${series(12)} SELECT printf('2026-%02d', i) AS month, 1 AS rate FROM n`;
  const steps = (month) => `CREATE TABLE priced AS
      SELECT sale_id, sold_on, cents * rate AS amount FROM sales s JOIN rates r ON r.month = substr(s.sold_on, 1, 7);
    CREATE TABLE monthly AS SELECT ${month} AS month, sum(amount) AS revenue FROM priced GROUP BY 1`;
  const pipeline = (change, month = "date_trunc('month', sold_on)::date", dialect = "postgres") =>
    built(`${SALES}; ${change}`, steps(month), { ran: steps("date(sold_on, 'start of month')"), dialect });
  const AUGUST = "sold_on LIKE '2026-08%'";

  test.each([
    ["date_trunc('month', sold_on)::date", "postgres"],
    ["DATE_TRUNC(sold_on, MONTH)", "bigquery"],
    ["DATETRUNC(month, CAST(sold_on AS date))", "tsql"],
    ["substr(sold_on, 1, 7) || '-01'", "sqlite"],
  ])("--where is carried through %s", async (month, dialect) => {
    const { hops, findings } = await probe("monthly.revenue", {
      cwd: pipeline("", month, dialect).root,
      where: "month = 2026-08-01",
    });
    expect(hops.map(({ dataset, rows }) => `${dataset} ${rows}`).sort()).toEqual([
      "monthly 1",
      "priced 31",
      "rates 12",
      "sales 31",
    ]);
    expect(findings).toEqual([]);
  });

  test.each([
    ["", undefined, ""],
    [`INSERT INTO sales SELECT * FROM sales WHERE ${AUGUST}`, "2026-08 sales", "sales source-repeated"],
    ["INSERT INTO rates VALUES ('2026-08', 1)", "2026-08 priced", "priced rows-added?"],
    ["DELETE FROM rates WHERE month = '2026-08'", "2026-08 priced", "priced rows-lost?"],
    [`UPDATE sales SET cents = cents * 100 WHERE ${AUGUST}`, "2026-08 sales", "sales period-jumped?"],
    ["UPDATE rates SET rate = 2 WHERE month = '2026-12'", "2026-12 priced", "priced period-jumped?"],
    ["DELETE FROM sales WHERE sold_on > '2026-12-05'", undefined, ""],
  ])("--by month after %j", async (change, jumped, expected) => {
    const made = pipeline(change);
    const { jump } = await probe("monthly.revenue", { cwd: made.root, by: "month" });
    expect(jump && `${jump.period} ${jump.dataset}`).toBe(jumped);
    expect((await verdict(made, "monthly.revenue", { by: "month" })).split(", ")[0]).toBe(expected);
  });

  test.each([
    ["day", "sold_on = '2026-08-12'", "2026-08-12"],
    ["week", "sold_on BETWEEN '2026-08-10' AND '2026-08-16'", "2026-08-10"],
    ["quarter", AUGUST, "2026-Q3"],
    ["year", AUGUST, undefined],
  ])("--by %s", async (by, where, period) => {
    const made = pipeline(`UPDATE sales SET cents = cents * 3 WHERE ${where}`);
    expect((await probe("priced.amount", { cwd: made.root, by })).jump?.period).toBe(period);
  });

  test("the command shows each hop's periods, and refuses what it cannot use", async () => {
    const made = pipeline("INSERT INTO rates VALUES ('2026-08', 1)");
    const { stdout } = await succeeding(made, "probe", "monthly.revenue", "--by", "month");
    expect(stdout).toMatch(/→ +2026-08 +3,19\d +6,3\d\d +6,3\d\d/);
    expect(stdout).toMatch(/2026-08 jumps to 6,3\d\d, where .* It first does at priced.amount/);
    expect((await made.run("probe", "monthly.revenue", "--by", "month", "--time", "revenue")).stderr).toContain(
      "revenue is not one",
    );
    expect(stdout).toContain("It joins rates, where 1 row repeats an earlier month");
    expect((await made.run("probe", "monthly.revenue", "--by", "decade")).status).toBe(2);
  });

  test("DuckDB gives the same answers", async () => {
    const sql = `CREATE VIEW latest AS SELECT * FROM sales QUALIFY row_number() OVER (PARTITION BY sale_id ORDER BY cents) = 1;
      CREATE TABLE monthly AS SELECT date_trunc('month', sold_on)::date AS month, sum(cents) // 10 AS revenue FROM latest GROUP BY ALL`;
    const made = project({ "lineage.yaml": "dialect: duckdb\ndata: a.duckdb", "a.sql": sql });
    const instance = await DuckDBInstance.create(made.path("a.duckdb"));
    const connection = await instance.connect();
    await connection.run(`CREATE TABLE sales AS SELECT i AS sale_id, DATE '2026-01-01' + i::int AS sold_on, 100 + i % 7 AS cents
      FROM range(200) t (i); ${sql}; DELETE FROM monthly WHERE month = '2026-03-01'`);
    connection.closeSync();
    instance.closeSync();
    expect(await verdict(made, "monthly.revenue", { where: "month > 2026-03-01" })).toBe("");
    expect(await verdict(made, "monthly.revenue", { by: "month" })).toBe("monthly sum-changed");
  });
});

describe("a semi-join is a join", () => {
  const SHOP = `CREATE TABLE customers AS ${series(6)} SELECT i AS id, CASE WHEN i % 2 THEN 'EU' ELSE 'US' END AS region, 1 AS shop FROM n;
    CREATE TABLE orders AS ${series(20)} SELECT i AS order_id, nullif(i % 6, 0) AS customer_id, 1 AS shop, 10 + i AS amount FROM n`;
  const LOST = `${SHOP}; DELETE FROM customers WHERE id = 3`;
  const where = (test) => `CREATE TABLE t AS SELECT * FROM orders o WHERE ${test}`;
  const EU = "SELECT id FROM customers WHERE region = 'EU'";
  const EXISTS = "EXISTS (SELECT * FROM customers c WHERE o.customer_id = c.id AND c.region = 'EU')";

  test.each([
    "JOIN customers c ON c.id = o.customer_id WHERE c.region = 'EU'",
    "JOIN customers c ON c.id = o.customer_id AND c.region IN ('EU', 'UK') WHERE o.amount > 11",
  ])("a filter on the joined table does not hide unmatched rows: %s", async (join) => {
    const steps = `CREATE TABLE t AS SELECT o.* FROM orders o ${join}`;
    const matched = "DELETE FROM orders WHERE customer_id IS NULL";
    expect(await verdict(built(`${SHOP}; ${matched}`, steps), "t.amount")).toBe("");
    expect(await verdict(built(`${LOST}; ${matched}`, steps), "t.amount")).toBe("not judged");
  });

  test.each([
    where("customer_id IN (SELECT id FROM customers)"),
    where(`customer_id IN (${EU})`),
    where(EXISTS),
    where("(SELECT region FROM customers c WHERE c.id = o.customer_id) = 'EU'"),
    where("(SELECT count(*) FROM customers c WHERE c.id = o.customer_id) > 0"),
    `${where(`customer_id IN (${EU})`)} ORDER BY amount DESC LIMIT 4`,
    `CREATE TABLE t AS SELECT customer_id, sum(amount) AS amount FROM orders GROUP BY 1 HAVING count(*) > 1 AND customer_id IN (${EU})`,
    where(`customer_id IN (${EU}) AND ${EXISTS}`),
    where(`(amount > 12 AND abs(customer_id) IN (${EU})) OR amount = 11`),
    where(`NOT (amount = 11 OR NOT ${EXISTS})`),
    where("(customer_id, shop) IN (SELECT id, shop FROM customers WHERE region = 'EU')"),
    where(`customer_id IN (${EU} UNION SELECT 2)`),
    where("customer_id IN (SELECT id FROM customers GROUP BY id HAVING min(region) = 'EU')"),
    where(
      "customer_id IN (SELECT c.id FROM customers c JOIN orders big ON big.customer_id = c.id AND big.amount > 27)",
    ),
    `CREATE TABLE eu AS ${EU}; ${where("customer_id IN (SELECT id FROM eu)")}`,
    `CREATE VIEW t AS WITH eu AS (${EU}), own AS (SELECT * FROM orders WHERE customer_id IN (SELECT id FROM eu))
     SELECT sum(amount) AS amount FROM own`,
    `CREATE TABLE t AS SELECT o.* FROM orders o JOIN customers c ON c.id = o.customer_id WHERE o.customer_id IN (${EU})`,
  ])("%s", async (steps) => {
    expect(await verdict(built(SHOP, steps), "t.amount")).toBe("");
    expect(await verdict(built(LOST, steps), "t.amount")).toBe("t rows-lost?");
  });

  test.each(["IN", "= ANY", "= SOME"])("the answer for %s counts the unmatched rows alone", async (sign) => {
    const view = (sign) => `CREATE VIEW t AS SELECT * FROM orders WHERE customer_id ${sign} (${EU})`;
    const made = built(LOST, view(sign), { ran: view("IN"), dialect: "postgres" });
    expect((await succeeding(made, "probe", "t.amount")).stdout).toContain(
      "Its filter by customers finds no match for 3 rows",
    );
  });

  test.each([
    `customer_id NOT IN (${EU})`,
    `NOT ${EXISTS}`,
    "(SELECT count(*) FROM customers c WHERE c.id = o.customer_id) = 0",
    "amount > (SELECT avg(amount) FROM orders own WHERE own.customer_id = o.customer_id)",
    `NOT (amount > 0 AND customer_id IN (${EU}))`,
    `customer_id <> 3 AND customer_id IN (${EU})`,
    "order_id IN (SELECT max(order_id) FROM orders GROUP BY customer_id)",
  ])("%s drops no row for want of a match", async (test) => {
    expect(await verdict(built(LOST, where(test)), "t.amount")).toBe("");
  });

  test("a filter for the records that another table mentions is neither accused nor cleared", async () => {
    const steps = "CREATE TABLE t AS SELECT * FROM payments WHERE payment_id IN (SELECT payment_id FROM refunds)";
    expect(await verdict(built(PAYMENTS, steps), "t.amount")).toBe("not judged");
  });

  test("a SEMI JOIN is not cleared", async () => {
    const steps = "CREATE VIEW t AS SELECT o.* FROM orders o SEMI JOIN customers c ON c.id = o.customer_id";
    const ran = `CREATE VIEW t AS SELECT * FROM orders WHERE customer_id IN (SELECT id FROM customers)`;
    expect(await verdict(built(LOST, steps, { ran, dialect: "duckdb" }), "t.amount")).not.toBe("");
  });
});
