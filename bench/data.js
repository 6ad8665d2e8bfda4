// Times the commands that read data, on a generated file and a SQLite table of ROWS rows: node bench/data.js [ROWS]

import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import Database from "better-sqlite3";

const COMMAND = fileURLToPath(new URL("../bin/lineage.js", import.meta.url));
const count = Number(process.argv[2] ?? 1_000_000);
const cwd = mkdtempSync(join(tmpdir(), "lineage-bench-"));
const header = ["order_id", "ordered_at", "product_id", "quantity", "price"];
const rows = Array.from({ length: count }, (_, n) => [
  n + 1,
  new Date(Date.UTC(2026, 0, 1) + n * 15_000).toISOString().slice(0, 19),
  `P${n % 500}`,
  1 + (n % 4),
  (500 + ((n * 7919) % 9000)) / 100,
]);
writeFileSync(join(cwd, "orders.csv"), `${[header, ...rows].join("\n")}\n`);
const db = new Database(join(cwd, "shop.db")).exec(`CREATE TABLE orders (${header})`);
const insert = db.prepare("INSERT INTO orders VALUES (?, ?, ?, ?, ?)");
db.transaction(() => rows.map((row) => insert.run(row)))();
db.close();
console.log(`${count} rows, ${(statSync(join(cwd, "orders.csv")).size / 1e6).toFixed(0)} MB of CSV`);

function time(label, ...args) {
  const start = performance.now();
  const { status, stderr } = spawnSync(process.execPath, [COMMAND, ...args], { cwd, encoding: "utf8" });
  if (status !== 0) throw new Error(`${label}: ${stderr}`);
  console.log(`${label.padEnd(32)}${((performance.now() - start) / 1000).toFixed(1)} s`);
}

const rules = {
  fresh: { column: "ordered_at", within: "9000d" },
  rows: { min: 1 },
  not_null: "price",
  range: { quantity: { above: 0 } },
  references: { product_id: "copy.csv.product_id" },
  baseline: { price: { average: 50, tolerance: "50%" } },
};
for (const source of ["orders.csv", "shop.db#orders"]) {
  const datasets = { source: { data: source, key: "order_id", expect: rules } };
  writeFileSync(join(cwd, "lineage.yaml"), JSON.stringify({ datasets }));
  rmSync(join(cwd, "lineage-records"), { recursive: true, force: true });
  time(`${source}: receipt add`, "receipt", "add", source.split("#")[0]);
  time(`${source}: run`, "run", "--in", source, "--out", "copy.csv", "--", "cp", "orders.csv", "copy.csv");
  time(`${source}: trace`, "trace", "copy.csv", `order_id=${count}`);
  time(`${source}: probe`, "probe", "copy.csv.price");
  time(`${source}: check --data`, "check", "--data", "--now", "2030-01-01");
}
rmSync(cwd, { recursive: true });
