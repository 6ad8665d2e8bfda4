// A column that one of a table's CREATE statements loses, while another keeps it.

import { expect, test } from "vitest";
import { diff } from "../../src/index.ts";
import { committed } from "../support/git.ts";

const brokenBy = async (files, edits) => {
  const made = committed({ "lineage.yaml": 'dialect: postgres\nsources: ["raw.*"]', ...files }).write(edits);
  const { changes } = await diff("HEAD", { cwd: made.root });
  return changes.flatMap(({ impact }) => impact?.breaks.map(({ step }) => step.file) ?? []).sort();
};
const stage = (region, columns = "id, a") => `CREATE TABLE stg AS SELECT ${columns} FROM raw.${region};`;
const PORTS = {
  "postgres/create.sql": "CREATE TABLE events (id int, kind text);",
  "postgres/load.sql": "INSERT INTO events (id, kind) SELECT id, kind FROM raw.events;",
  "duckdb/create.sql": "CREATE TABLE events (id int, kind text);",
  "duckdb/load.sql": "INSERT INTO events (id, kind) SELECT id, kind FROM raw.events;",
};

test("breaks the readers beside it", async () => {
  const files = { "eu.sql": stage("eu"), "us.sql": stage("us"), "report.sql": "SELECT a FROM stg" };
  expect(await brokenBy(files, { "eu.sql": stage("eu", "id") })).toEqual(["report.sql"]);
});

test("breaks no script that makes the table itself", async () => {
  const files = { "eu.sql": stage("eu"), "us.sql": `${stage("us")} SELECT a FROM stg;` };
  expect(await brokenBy(files, { "eu.sql": stage("eu", "id") })).toEqual([]);
});

test("breaks only the port of a product that was edited", async () => {
  const edits = { "postgres/create.sql": "CREATE TABLE events (id int);" };
  expect(await brokenBy(PORTS, edits)).toEqual(["postgres/load.sql"]);
  expect(
    await brokenBy(PORTS, { ...edits, "postgres/load.sql": "INSERT INTO events (id) SELECT id FROM raw.events;" }),
  ).toEqual([]);
});

test("a script that makes a temporary table is no creator of the table that it inserts into", async () => {
  const files = {
    "make.sql": "CREATE TABLE mart AS SELECT k FROM raw.a;",
    "job.sql": "CREATE TEMP TABLE spare AS SELECT z FROM raw.b; INSERT INTO mart (k) SELECT k FROM raw.b;",
  };
  expect(await brokenBy(files, { "make.sql": "CREATE TABLE other AS SELECT k FROM raw.a;" })).toContain("job.sql");
});
