// Logs that tell of a statement in fields of their own, with no SQL.

import { expect, test } from "vitest";
import { csv, snowflakeLog } from "../support/logs.ts";
import { imported, kindsOf, storedBytes, tableEdges } from "../support/project.ts";

const object = (name, columns = [], objectDomain = "Table") => ({
  objectDomain,
  objectId: 7,
  objectName: `SHOP.S.${name}`,
  columns: columns.map((column) => (column.columnName ? column : { columnId: 1, columnName: column })),
});
const source = (name, columnName, objectDomain = "Table") => ({
  objectDomain,
  objectName: `SHOP.S.${name}`,
  columnName,
});
const change = (name, operationType, properties = {}) => ({
  OBJECT_MODIFIED_BY_DDL: { ...object(name), operationType, properties },
});
const fill = (to, from) => ({
  DIRECT_OBJECTS_ACCESSED: [object(from, ["X", "KEPT"])],
  BASE_OBJECTS_ACCESSED: [object(from, ["X", "KEPT"])],
  OBJECTS_MODIFIED: [object(to, [{ columnName: "X", directSources: [source(from, "X")] }])],
});
const make = (to, from) => ({ ...fill(to, from), ...change(to, "CREATE") });

const accessHistory = (...rows) =>
  imported(
    rows
      .map((row, at) =>
        JSON.stringify({
          QUERY_ID: `q-${at}`,
          QUERY_START_TIME: new Date(Date.UTC(2026, 2, 2, 1, at)).toISOString(),
          USER_NAME: "LOADER",
          DIRECT_OBJECTS_ACCESSED: [],
          ...row,
        }),
      )
      .join("\n"),
  );
const shortEdges = (made) => tableEdges(made.graph()).map((edge) => edge.replaceAll("shop.s.", ""));

test("ACCESS_HISTORY's lineage has no made-up SQL as its evidence", async () => {
  const made = await accessHistory(fill("B", "A"), fill("B", "A"));
  expect(made.edges()).toEqual(["SHOP.S.A.KEPT -> SHOP.S.B reference", "SHOP.S.A.X -> SHOP.S.B.X transformation"]);
  expect(made.graph().edges.flatMap(({ expression }) => expression ?? [])).toEqual([]);
  expect(made.graph().steps.map(({ kind, runs }) => [kind, runs.count])).toEqual([["insert", 2]]);
  expect(storedBytes(made)).not.toMatch(/derived_from|INSERT INTO "/);
});

test.each([
  ["is its value", (value) => value],
  ["is wrapped", (value) => ({ value })],
])("renames and swaps are replayed where a property %s", async (_, property) => {
  const made = await accessHistory(
    make("NEXT", "FEED"),
    change("NEXT", "ALTER", { swapTargetName: property("SHOP.S.SALES") }),
    change("NEXT", "DROP"),
    make("DAILY_TMP", "FEED"),
    change("DAILY_TMP", "ALTER", { objectName: property("SHOP.S.DAILY") }),
  );
  expect(shortEdges(made)).toEqual(["feed -> daily", "feed -> sales"]);
  expect(made.upstream("SALES.X").nodes).toEqual(["SHOP.S.FEED.X"]);
});

test("a scratch table collapses, and a rebuild outdates what filled the table before", async () => {
  const made = await accessHistory(make("T", "OLD"), make("W", "A"), make("T", "W"), change("W", "DROP"));
  expect(shortEdges(made)).toEqual(["a -> t", "old -> t?"]);
});

test("a table that is read through a view is reached", async () => {
  const through = {
    DIRECT_OBJECTS_ACCESSED: [object("CONTACTS", ["EMAIL"], "View")],
    BASE_OBJECTS_ACCESSED: [object("PEOPLE", ["MAIL"])],
  };
  const column = {
    columnName: "EMAIL",
    directSources: [source("CONTACTS", "EMAIL", "View")],
    baseSources: [source("PEOPLE", "MAIL")],
  };
  const written = await accessHistory({ ...through, OBJECTS_MODIFIED: [object("MAILING", [column])] });
  expect(shortEdges(written)).toEqual(["contacts -> mailing", "people -> contacts"]);
  expect(written.downstream("PEOPLE.MAIL").nodes).toContain("SHOP.S.MAILING.EMAIL");
  expect(written.ask((graph) => graph.drift()).uncommitted.map(({ writes }) => writes)).toEqual([["SHOP.S.MAILING"]]);
  expect(shortEdges(await accessHistory(through))).toEqual(["people -> contacts"]);
});

test("where a query reads two views, their tables are uncertain", async () => {
  const made = await accessHistory({
    DIRECT_OBJECTS_ACCESSED: [object("V", ["X"], "View"), object("W", ["X"], "View")],
    BASE_OBJECTS_ACCESSED: [object("A", ["X"])],
  });
  expect(shortEdges(made)).toEqual(["a -> v?", "a -> w?"]);
});

test.each([
  ["column", object("WIDE", [{ columnId: -1, columnName: "TRUNCATED" }])],
  ["table", { objectDomain: "TRUNCATED", objectId: -1, objectName: "TRUNCATED" }],
])("a truncated %s is a gap, and no name", async (_, modified) => {
  const made = await accessHistory({ DIRECT_OBJECTS_ACCESSED: [object("A", ["X"])], OBJECTS_MODIFIED: [modified] });
  expect(made.downstream("A.X")).toMatchObject({ complete: false, gaps: ["truncated"] });
  expect(JSON.stringify(made.graph().datasets)).not.toContain("TRUNCATED");
});

test("withheld text is a gap, and a statement that only looks like a stand-in for it is not", async () => {
  const made = await imported(snowflakeLog(["<redacted>", "<redacted>"]));
  expect(made.gaps().map(({ cause }) => cause)).toEqual([{ type: "withheld-text" }]);
  expect(kindsOf((await imported(snowflakeLog(["HIDDEN TEXT"]))).gaps())).toEqual(["unparsed"]);
});

test("a BigQuery copy job joins its tables, and an extract job that names none is a gap", async () => {
  const table = (name) => `projects/p/datasets/d/tables/${name}`;
  const jobConfig = { tableCopyConfig: { sourceTables: [table("a"), table("b")], destinationTable: table("c") } };
  const job = { jobName: "projects/p/jobs/1", jobConfig };
  const protoPayload = { metadata: { jobChange: { job } } };
  const copied = await imported(JSON.stringify({ insertId: "a1", timestamp: "2026-03-02T01:00:00Z", protoPayload }));
  expect(tableEdges(copied.graph())).toEqual(["p.d.a -> p.d.c", "p.d.b -> p.d.c"]);
  const extracted = await imported(csv([{ job_id: "1", creation_time: "2026-03-02 01:00:00", job_type: "EXTRACT" }]));
  expect(extracted.gaps().map(({ cause }) => cause)).toEqual([{ type: "unnamed-export" }]);
});
