import { expect, test } from "vitest";
import { snowflakeLog } from "../support/logs.ts";
import { project, tableEdges } from "../support/project.ts";

const FILES = {
  "lineage.yaml": "dialect: snowflake\n",
  "sql/tables.sql": "CREATE TABLE raw.payments (id int, cents int, status text);",
  "sql/revenue.sql":
    "insert into marts.revenue (total)\nselect sum(cents) / 100 from raw.payments where status = 'paid';",
  "sql/changed.sql": "create view marts.changed as select cents + 1 as cents from raw.payments;",
  "sql/idle.sql": "create table marts.idle as select * from marts.adhoc;",
  "history.csv": snowflakeLog([
    "INSERT INTO DW.MARTS.REVENUE (TOTAL) SELECT SUM(CENTS) / 100 FROM RAW.PAYMENTS WHERE STATUS = 'open'",
    "CREATE VIEW marts.changed AS SELECT cents * 2 AS cents FROM raw.payments",
    "CREATE TABLE marts.adhoc AS SELECT * FROM raw.payments",
  ]),
};

async function both(importFirst) {
  const made = project(FILES);
  const commands = [() => made.scan({ paths: ["sql"] }), () => made.import(["history.csv"])];
  for (const command of importFirst ? commands.toReversed() : commands) await command();
  return made;
}

test("scan then import is import then scan, with one node for each table", async () => {
  const [made, other] = [await both(false), await both(true)];
  expect(other.graph()).toEqual(made.graph());
  expect(tableEdges(made.graph())).toEqual([
    "dw.marts.adhoc -> marts.idle",
    "dw.raw.payments -> dw.marts.adhoc",
    "dw.raw.payments -> dw.marts.changed",
    "dw.raw.payments -> dw.marts.revenue",
  ]);
  // The file's star expands through the log's, from the file's DDL.
  expect(made.upstream("idle.status").nodes).toEqual(["DW.MARTS.ADHOC.STATUS", "DW.RAW.PAYMENTS.STATUS"]);
});

test("a statement in a file and in a log is one step, until the file is gone", async () => {
  const made = await both(false);
  const writers = () => made.graph().steps.filter(({ writes }) => writes.includes("DW.MARTS.REVENUE"));
  expect(writers()).toMatchObject([
    { origin: "file", file: "sql/revenue.sql", runs: { count: 1, file: "history.csv", query: "q-0-0" } },
  ]);
  expect(made.edges().filter((edge) => edge.includes("REVENUE.TOTAL"))).toHaveLength(1);
  await made.write({ "sql/revenue.sql": null }).scan();
  expect(writers()).toMatchObject([{ origin: "log", file: "history.csv" }]);
});

test("drift lists what only the logs have, and what only the repository has", async () => {
  const made = await both(true);
  const { uncommitted, neverRun, matching } = JSON.parse((await made.run("drift", "--json")).stdout);
  expect(uncommitted.flatMap(({ writes }) => writes).sort()).toEqual(["DW.MARTS.ADHOC", "DW.MARTS.CHANGED"]);
  expect(neverRun.map(({ file }) => file)).toEqual(["sql/changed.sql", "sql/idle.sql"]);
  expect(matching).toBe(1);
  expect((await made.run("drift")).stdout).toMatch(
    /CHANGED .*the repository writes it differently[\s\S]*2026-12-01 02:00 to 2026-12-01 02:02 UTC/,
  );
});
