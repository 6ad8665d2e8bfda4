// Small pipelines, generated into a temporary project and run by the real command.

import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import Database from "better-sqlite3";
import { expect } from "vitest";
import { builtOnce, project, REPOSITORY } from "../support/project.ts";

export const NODE = process.execPath;

export function sqlite(path, sql) {
  const db = new Database(path);
  db.exec(sql);
  db.close();
}

export function read(made, file) {
  return readFileSync(made.path(file), "utf8");
}

export function recordsIn(made, kind) {
  return read(made, `lineage-records/${kind}.jsonl`)
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

export async function succeeding(made, ...args) {
  const result = await made.run(...args);
  expect(result, result.stderr).toMatchObject({ status: 0 });
  return result;
}

export async function json(made, ...args) {
  return JSON.parse((await made.run(...args, "--json")).stdout);
}

const CSV = `
  import fs from "node:fs";
  const read = (file) => {
    const [header, ...rows] = fs.readFileSync(file, "utf8").trim().split("\\n").map((line) => line.split(","));
    return rows.map((row) => Object.fromEntries(header.map((name, at) => [name, row[at]])));
  };
  const write = (file, rows) =>
    fs.writeFileSync(file, [Object.keys(rows[0]), ...rows.map(Object.values)].join("\\n") + "\\n");`;

const ticketProject = builtOnce(async () => {
  const driver = pathToFileURL(join(REPOSITORY, "node_modules/better-sqlite3/lib/index.js"));
  const made = project({
    "lineage.yaml": "datasets:\n  train.csv: { description: Tickets to train the router on., owner: support }\n",
    "extract.mjs": `${CSV}
      import Database from "${driver}";
      const sql = "SELECT ticket_id, body, order_value FROM tickets WHERE status IN (SELECT value FROM json_each(?))";
      write("extract.csv", new Database("support.db", { readonly: true }).prepare(sql).all(JSON.stringify(process.argv.slice(2))));`,
    "clean.mjs": `${CSV}
      const all = read("extract.csv");
      const once = [...new Map(all.map((row) => [row.ticket_id, row])).values()];
      const bad = once.filter((row) => row.body === "");
      write("clean.csv", once.filter((row) => row.body !== "").map((row) => ({ ...row, order_value: row.order_value / 100 })));
      write("quarantine.csv", bad.map((row) => ({ ...row, reason: "no text" })));
      fs.writeFileSync(process.env.LINEAGE_COUNTS, "duplicates removed=" + (all.length - once.length) + "\\nrows quarantined=" + bad.length);`,
    "split.mjs": `${CSV}
      const rows = read("clean.csv");
      const isTest = (row) => row.ticket_id.endsWith("5");
      write("train.csv", rows.filter((row) => !isTest(row)));
      write("test.csv", rows.filter(isTest));`,
  });
  const tickets = [...Array.from({ length: 40 }, (_, at) => at + 1), 7].map((n) => {
    const id = `T-${String(n).padStart(2, "0")}`;
    return `('${id}', '${n === 13 ? "" : `Where is parcel ${n}`}', '${n % 10 === 0 ? "open" : "closed"}', ${n * 815})`;
  });
  sqlite(
    made.path("support.db"),
    `CREATE TABLE tickets (ticket_id text, body text, status text, order_value integer);
     INSERT INTO tickets VALUES ${tickets}; CREATE TABLE agents (name text)`,
  );
  await succeeding(made, "receipt", "add", "support.db", "--publisher", "Help desk", "--licence", "Internal use");
  return [made, await runTicketSteps(made, ["closed"])];
});

/** Resolves to what each step printed. `statuses` are those of the tickets to extract. */
async function runTicketSteps(made, statuses) {
  const steps = [
    ["--in", "support.db#tickets", "--out", "extract.csv", "--", NODE, "extract.mjs", ...statuses],
    ["--in", "extract.csv", "--out", "clean.csv", "--out", "quarantine.csv", "--", NODE, "clean.mjs"],
    ["--in", "clean.csv", "--out", "train.csv", "test.csv", "--", NODE, "split.mjs"],
  ];
  const printed = [];
  for (const args of steps) printed.push((await succeeding(made, "run", ...args)).stderr);
  return printed;
}

/** Of 40 tickets, each tenth is still open. T-07 is there twice, and T-13 has no text. T-04's order is of 3260 cents. */
export async function ticketPipeline() {
  const [made, printed] = await ticketProject();
  return { ...made, printed, runAll: (...statuses) => runTicketSteps(made, statuses) };
}

export const LATEST = `SELECT payment_id, customer_id, paid_on, status, cents / 100.0 AS amount
  FROM (SELECT *, row_number() OVER (PARTITION BY payment_id ORDER BY received DESC) AS n FROM raw_payments) WHERE n = 1`;

/** 60 payments, of which 4 were delivered again. `change` is SQL that alters the sources before the rest is built. */
export function revenuePipeline({ staging = LATEST, change = "", after = "", settings = "" } = {}) {
  const sources = `CREATE TABLE raw_payments (payment_id int, customer_id int, paid_on text, status text, cents int, received int);
    CREATE TABLE customers (id int, region text);`;
  const steps = {
    "sql/1_staging.sql": `CREATE TABLE stg_payments AS ${staging};`,
    "sql/2_paid.sql": `CREATE TABLE paid AS SELECT payment_id, region, paid_on, amount
      FROM stg_payments p JOIN customers c ON c.id = p.customer_id WHERE status = 'ok';`,
    "sql/3_revenue.sql": `CREATE TABLE monthly AS
      SELECT substr(paid_on, 1, 7) AS month, region, sum(amount) AS revenue, count(*) AS payments FROM paid GROUP BY 1, 2;`,
  };
  const made = project({
    "lineage.yaml": `dialect: sqlite\ndata: shop.db\nsources: [raw_payments, customers]\n${settings}`,
    "sql/0_sources.sql": sources,
    ...steps,
  });
  const payment = (n, received) =>
    `(${n}, ${n % 5}, '2026-0${7 + (n % 2)}-${10 + (n % 17)}', '${n % 12 === 0 ? "failed" : "ok"}', ${1000 + n * n * 7}, ${received})`;
  const payments = [
    ...Array.from({ length: 60 }, (_, at) => payment(at + 1, 1)),
    ...[3, 10, 17, 41].map((n) => payment(n, 2)),
  ];
  rmSync(made.path("shop.db"), { force: true });
  sqlite(
    made.path("shop.db"),
    `${sources} INSERT INTO raw_payments VALUES ${payments};
     INSERT INTO customers VALUES (0, 'EU'), (1, 'EU'), (2, 'US'), (3, 'US'), (4, 'O''Hare');
     ${change}; ${Object.values(steps).join("\n")} ${after}`,
  );
  return made;
}

/** Twelve orders with five faults between them. The newest is of 2026-08-14 09:25. */
export const ORDERS = `order_id,ordered_at,product_id,quantity,price
1001,2026-08-10 08:15,P1,1,19.99
1002,2026-08-10 11:40,P2,2,45.00
1003,2026-08-11 09:05,P3,1,
1004,2026-08-11 14:30,P1,3,19.99
1005,2026-08-12 10:10,P2,0,45.00
1006,2026-08-12 16:45,P9,1,32.50
1007,2026-08-13 08:20,P3,2,32.50
1007,2026-08-13 08:21,P3,2,32.50
1008,2026-08-13 12:00,P1,1,1999
1009,2026-08-13 18:35,P2,1,45.00
1011,2026-08-14 09:25,P1,2,19.99
1010,2026-08-14 07:50,P3,4,32.50
`;

export function orderRules(data, products = "products.csv") {
  return `datasets:
  products: { data: ${products} }
  orders:
    data: ${data}
    key: order_id
    expect:
      fresh: { column: ordered_at, within: 24h }
      rows: { min: 5, max: 20 }
      not_null: [price, product_id]
      range:
        quantity: { above: 0 }
      references: { product_id: products.product_id }
      baseline:
        price: { average: 32, tolerance: 25% }
`;
}

export function orderProject(files = {}) {
  return project({
    "lineage.yaml": orderRules("orders.csv"),
    "orders.csv": ORDERS,
    "products.csv": "product_id,name\nP1,Mug\nP2,Lamp\nP3,Chair\n",
    "sales.sql": `CREATE TABLE sales AS SELECT order_id, quantity * price AS total FROM orders;
      CREATE TABLE by_product AS SELECT product_id, count(*) AS n FROM orders GROUP BY 1`,
    ...files,
  });
}
