// Other tests run the command from its source, in their own process. These start the bundle that users get.

import { expect, test } from "vitest";
import { start } from "../support/command.ts";
import { committed } from "../support/git.ts";
import { snowflakeLog } from "../support/logs.ts";
import { project } from "../support/project.ts";

const FILES = {
  "a.sql": "CREATE TABLE totals AS SELECT id, cents / 100.0 AS euros FROM orders;",
  "orders.csv": "id,cents\n1,250\n",
  "history.csv": snowflakeLog(["SELECT euros FROM totals"]),
  "lineage.yaml": `sources: [orders]
datasets: { orders: { data: orders.csv, key: id, columns: { cents: { tags: [pii] } } } }`,
};

/** A call of each command, something that it prints, and the files that it needs changed after the scan. */
const CALLS = [
  ["init", "lineage.yaml", { "lineage.yaml": null }],
  ["scan", "1 file"],
  ["forget a.sql", "Removed"],
  ["import history.csv", "history.csv"],
  ["history-sql snowflake", "account_usage.query_history"],
  ["upstream totals.euros", "orders.cents"],
  ["downstream orders.cents", "totals.euros"],
  ["gaps", "No gaps"],
  ["impact orders.cents", "totals"],
  ["diff HEAD", "euros", { "a.sql": "CREATE TABLE totals AS SELECT id FROM orders;" }],
  ["unused", "totals"],
  ["sensitive", "totals.euros"],
  ["routes euros", "No two columns"],
  ["coverage", "%"],
  ["check", "Passed"],
  ["drift", "not seen to run"],
  ["receipt add orders.csv", "version 1"],
  ["run --out b.csv --in orders.csv -- cp orders.csv b.csv", "b.csv"],
  ["trace orders id=1", "row 1"],
  ["probe orders.cents", "250"],
  ["card totals", "cards/totals.md"],
  ["export --format dot", "digraph"],
  ["view --no-open", ".html"],
  ["completion", "--get-yargs-completions"],
];

test.for(CALLS)("lineage %s", async ([call, printed, changes = {}]) => {
  const made = call.startsWith("diff") ? committed(FILES) : project(FILES);
  await made.scan({ paths: ["a.sql"] });
  if (call === "drift") await made.import(["history.csv"]);
  const { status, stdout, stderr } = await start(made.write(changes), call.split(" ")).done;
  expect(status, stderr).toBe(0);
  expect(stdout + stderr).toContain(printed);
});

test("every command has a call above", async () => {
  const { stdout } = await project().run("--help");
  const commands = stdout.match(/(?<=^ {2}lineage )[\w-]+/gm);
  expect(new Set(CALLS.map(([call]) => call.split(" ")[0]))).toEqual(new Set(commands));
});
