import { expect, test } from "vitest";
import { probe, recordRun } from "../../src/index.ts";
import { project } from "../support/project.ts";
import { sqlite, succeeding } from "./pipelines.ts";

const ORDERS = `CREATE TABLE orders (order_id int, cents int);
  INSERT INTO orders VALUES ${Array.from({ length: 30 }, (_, n) => `(${n}, ${1013 + n * 37})`)}`;

test.each([
  ...["cents/10.0", "cents", "cents/1000.0", "cents/50.0", "cents/100.0 + 1", "NULL"].map((ran) => [
    "cents/100.0",
    ran,
    "",
    ["sum-changed"],
  ]),
  ["0.01 * o.cents", "cents * 0.1", "", ["sum-changed"]],
  ["cast(cents AS real) / 100", "cents / 100.0 + 0.5", "", ["sum-changed"]],
  ["-cents / 100.0", "cents / 100.0", "", ["sum-changed"]],
  ["round(cents / 100.0 * 1.19, 2)", "cents / 100.0", "", ["sum-changed"]],
  ["cents / 100.0", "cents / 1000.0", "WHERE order_id > 3", ["sum-changed"]],
  ["sum(cents)/100.0", "sum(cents)/10.0", "", ["sum-changed"]],
  ["cents/100", undefined, "", ["sum-changed?"]],
  ["round(cents / 100, 2)", undefined, "", ["sum-changed?"]],
  ...[
    "cents/100.0",
    "-cents * 1e-2",
    "round(cents / 100.0)",
    "round(cents / 700.0, 1) * 1000",
    "cast(cents / 100.0 AS integer)",
    "coalesce(cents, 0) / (10 * 10.0)",
    "cents / 100.0 + 1",
    "100.0 / cents",
    "cents * cents",
  ].flatMap((said) => ["", "WHERE order_id > 20"].map((where) => [said, undefined, where, []])),
])("SQL that says %s over data made by %s %s", async (said, ran, where, expected) => {
  const view = (expression) => `CREATE VIEW stg AS SELECT ${expression} AS amount FROM orders o ${where}`;
  const made = project({ "lineage.yaml": "data: a.db", "a.sql": view(said) });
  sqlite(made.path("a.db"), `${ORDERS}; ${view(ran ?? said)}`);
  const { findings } = await probe("stg.amount", { cwd: made.root });
  expect(findings.map(({ kind, certain }) => `${kind}${certain ? "" : "?"}`)).toEqual(expected);
});

const READINGS = "reading_id,kwh\n1,10\n2,25\n3,40\n4,7\n";
const FEWER = "reading_id,kwh\n1,10\n2,25\n3,40\n";

test.each([
  ["copies", READINGS, { "b.csv": READINGS }, {}, undefined],
  ["adds up", READINGS, { "b.csv": "site,kwh\nN,35\nS,47\n" }, {}, undefined],
  ["reports what it drops", READINGS, { "b.csv": FEWER }, { read: 4, rejected: 1 }, undefined],
  ["splits", READINGS, { "b.csv": FEWER, "c.csv": "reading_id,kwh\n4,7\n" }, {}, undefined],
  ["removes repeats", `${READINGS}4,7\n`, { "b.csv": READINGS }, {}, undefined],
  ["drops a row", READINGS, { "b.csv": FEWER }, {}, "4 rows in, 3 out, and the sum goes from 82 to 75"],
  ["drops more than it reports", READINGS, { "b.csv": "reading_id,kwh\n1,10\n" }, { rejected: 1 }, "No count"],
  ["drops a group", READINGS, { "b.csv": "site,kwh\nN,35\n" }, {}, "No count"],
  ["lowers a value", READINGS, { "b.csv": READINGS.replace("40", "4") }, {}, "changes the values"],
  ["reads no plain numbers", "reading_id;kwh\n1;10,5\n", { "b.csv": "reading_id,kwh\n1,10500\n" }, {}, "a.csv.kwh"],
])("a script that %s", async (_, source, outputs, counts, reason) => {
  const made = project({ "lineage.yaml": "", "a.csv": source });
  const options = { cwd: made.root, name: "tidy", inputs: ["a.csv"], outputs: Object.keys(outputs) };
  await recordRun({ ...options, columns: { kwh: ["kwh"], "*": [] } }, ({ count }) => {
    made.write(outputs);
    for (const entry of Object.entries(counts)) count(...entry);
  });
  const { stdout } = await succeeding(made, "probe", "b.csv.kwh");
  expect(stdout.includes("Nothing moves unexpectedly"), stdout).toBe(reason === undefined);
  if (reason === undefined) return;
  expect(stdout).toMatch(new RegExp(`Not judged\n.*the step tidy, which makes b.csv: .*${reason}`));
  expect(stdout).not.toContain("Complete");
});
