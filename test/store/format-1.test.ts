// A store that the first release wrote opens whole.

import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import Database from "better-sqlite3";
import { expect, test } from "vitest";
import { project, REPOSITORY, tableEdges } from "../support/project.ts";

const FIXTURE = join(REPOSITORY, "fixtures/format-1");
const unzipped = (name) => gunzipSync(readFileSync(join(FIXTURE, name)));
const RELEASED = JSON.parse(unzipped("export.json.gz").toString());

function oldProject() {
  const made = project({ ".lineage/lineage.db": unzipped("lineage.db.gz") });
  cpSync(join(FIXTURE, "project"), made.root, { recursive: true });
  return made;
}

const exported = (made) => JSON.parse(made.exported("json"));
const runCounts = ({ steps }) => steps.flatMap(({ runs }) => (runs ? `${runs.file}:${runs.line} ${runs.count}` : []));
const gapPlaces = ({ gaps }) => gaps.map(({ kind, file, line }) => `${kind} ${file}:${line}`).sort();

test("it gives the same graph before any rescan", () => {
  expect(exported(oldProject())).toMatchObject(RELEASED);
});

test.each([
  [["upstream", "books.closed"], "shop.sales"],
  [["impact", "shop.sales.cents"], "sql/takings.sql"],
  [["gaps", "--all"], "sql/broken.sql"],
  [["unused"], "books.closed"],
  [["sensitive"], "books.takings.email"],
  [["routes"], "revenue"],
  [["coverage"], "mapped"],
  [["drift"], "logs/postgresql.log"],
  [["upstream", "daily_visits", "--as-of", "2027-01-04"], "landing.visits"],
  [["export", "--format", "openlineage"], "select day, count(*) as n"],
  [["export", "--format", "openlineage"], "CREATE TEMP TABLE deduped"],
  [["export", "--format", "html"], "<script"],
  [["receipt", "verify"], "tickets.csv"],
])("it answers %j", async (args, expected) => {
  const { status, stdout, stderr } = await oldProject().run(...args);
  expect({ status, stderr }).toMatchObject({ status: 0 });
  expect(stdout).toContain(expected);
});

test("a rescan and a further import keep its history and its documents", async () => {
  const made = oldProject();
  await made.scan();
  expect(tableEdges(exported(made))).toEqual(tableEdges(RELEASED));
  // Any import replays all the stored history.
  made.write({
    "new.log": "2027-01-04 10:00:00.000 UTC [7] ann@till LOG:  statement: SELECT email FROM shop.customers\n",
  });
  await made.import(["new.log"]);
  await made.forget("new.log");
  const after = exported(made);
  expect(tableEdges(after)).toEqual(tableEdges(RELEASED));
  expect(runCounts(after).sort()).toEqual(runCounts(RELEASED).sort());
  expect(gapPlaces(after)).toEqual(gapPlaces(RELEASED));
  expect(after.datasets.map(({ name, usage }) => [name, usage])).toEqual(
    RELEASED.datasets.map(({ name, usage }) => [name, usage]),
  );
});

test("an import keeps the scanned files, even where they are gone", async () => {
  const made = project({ ".lineage/lineage.db": unzipped("lineage.db.gz") });
  made.write({ "new.log": "2027-01-04 10:00:00.000 UTC [7] ann@till LOG:  statement: SELECT 1 FROM shop.other\n" });
  await made.import(["new.log"]);
  expect(made.upstream("books.takings.total").nodes).toEqual(["till.shop.sales.cents"]);
});

test("it ends up with the tables and indexes of a new store", async () => {
  const shapeOf = async (made) => {
    await made.scan();
    const db = new Database(made.db);
    const sql = `SELECT own.type, own.name, field.name, field.type, field."notnull"
      FROM sqlite_schema own LEFT JOIN pragma_table_info(own.name) field ORDER BY own.name, field.cid`;
    const shape = db.prepare(sql).raw().all();
    db.close();
    return shape;
  };
  expect(await shapeOf(oldProject())).toEqual(await shapeOf(project({ "a.sql": "SELECT 1" })));
});

test("its logs cover the days that they have statements for", () => {
  const logs = oldProject().ask((graph) => graph.logs());
  expect(logs.find(({ name }) => name === "logs/postgresql.log").stretches).toMatchObject([{ holds: "all" }]);
});
