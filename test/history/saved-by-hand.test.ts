// The sample logs, saved again as people and spreadsheets save them.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { stringify } from "csv-stringify/sync";
import { describe, expect, test } from "vitest";
import { csv, postgresLog, snowflakeLog, snowflakeRows } from "../support/logs.ts";
import { imported, kindsOf, project, REPOSITORY, tableEdges } from "../support/project.ts";

type Rows = string[][];

const INSERT = "INSERT INTO s.b (x) SELECT x FROM s.a";

function sample(name: string): string {
  return readFileSync(join(REPOSITORY, "fixtures/logs", name), "utf8");
}

function rowsOf(name: string): Rows {
  return parse(sample(name), name.endsWith(".tsv") ? { delimiter: "\t", quote: false } : { bom: true });
}

async function resultOf(log: string): Promise<object> {
  const made = project({ "a.log": log });
  const [{ format, entries, failed, broken, first, last }] = (await made.import(["a.log"])).logs;
  return { format, entries, failed, broken, first, last, edges: tableEdges(made.graph()), gaps: kindsOf(made.gaps()) };
}

function spaced(rows: Rows): string {
  return rows.map((row) => row.map((cell) => stringify([[cell]], { eof: false })).join(", ")).join("\n");
}

function withRow(rows: Rows, at: number, cell: (column: number) => string): string {
  const added = rows[0].map((_, column) => cell(column));
  return stringify(rows.toSpliced(at, 0, added));
}

const SAVED: Record<string, (rows: Rows) => string> = {
  "CR between rows, and LF in cells": (rows) => stringify(rows, { record_delimiter: "\r", quoted_match: /\n/ }),
  "CR doubled before LF": (rows) => stringify(rows, { record_delimiter: "\r\r\n", quoted_match: /\n/ }),
  "semicolons, all quoted": (rows) => stringify(rows, { delimiter: ";", quoted: true, quoted_empty: true }),
  "a space after each comma": spaced,
  "a title that is a column's name": (rows) => `Query,,\n# Exported: 2026-12-02\n\n${stringify(rows)}`,
  "a total": (rows) => withRow(rows, rows.length, (column) => (column === 0 ? "Total" : "")),
  "a row of units": (rows) => withRow(rows, 1, (column) => (column === rows[0].length - 1 ? "ms" : "")),
};

describe.each([
  "snowflake/query_history.csv",
  "redshift/svl_statementtext.csv",
  "postgres/postgresql.csv",
  "postgres/pg_stat_statements.csv",
])("%s", (name) => {
  test.each(Object.entries(SAVED))("with %s", async (_, save) => {
    expect(await resultOf(save(rowsOf(name)))).toEqual(await resultOf(sample(name)));
  });
});

test.each([
  ["postgres/postgresql.csv", "\t"],
  ["clickhouse/query_log.tsv", ","],
])("%s with the separator %j", async (name, delimiter) => {
  expect(await resultOf(stringify(rowsOf(name), { delimiter }))).toEqual(await resultOf(sample(name)));
});

test.each(["bigquery/jobs.ndjson", "athena/query_executions.json", "postgres/postgresql.log", "mariadb/slow.log"])(
  "%s with CR for line ends",
  async (name) => {
    expect(await resultOf(sample(name).replaceAll("\n", "\r"))).toEqual(await resultOf(sample(name)));
  },
);

test("a space after each comma, in a file of several chunks", async () => {
  const [header, ...rows] = rowsOf("redshift/svl_statementtext.csv");
  const long = [header, ...new Array(12).fill(rows).flat()];
  expect(await resultOf(spaced(long))).toEqual(await resultOf(stringify(long)));
});

test.each([
  ["bigquery/jobs.ndjson", /(?<="(?:state|job_type|statement_type)":")\w+/g],
  ["bigquery/audit_log.ndjson", /(?<="(?:jobState|statementType)": ?")\w+/g],
  ["postgres/postgresql.json", /(?<="error_severity":")\w+/g],
  ["clickhouse/query_log.tsv", /^(?:Query|Exception)\w+/gm],
  ["snowflake/access_history.csv", /(?<=""operationType"": ?"")\w+/g],
])("statuses and types in %s are read in any case, with spaces around", async (name, keywords) => {
  const changed = sample(name).replace(keywords, (word) => ` ${word.toLowerCase()} `);
  expect(changed).not.toBe(sample(name));
  expect(await resultOf(changed)).toEqual(await resultOf(sample(name)));
});

const ranAt = (time: string): string => csv([{ ...snowflakeRows([INSERT])[0], START_TIME: time }]);

test.each([
  "2026-12-01\u00a014:00:00",
  "2026-12-01\t14:00:00\u00a0utc",
  "2026-12-01 2:00\u202fpm",
  "01.12.2026\u00a015:00 cet",
  "Dec\u00a01, 2026 6:00 AM PST",
  "2026-12-01 09:00:00.000 America/New_York",
])("%j is a time", async (time) => {
  expect(await resultOf(ranAt(time))).toMatchObject({ first: "2026-12-01T14:00:00.000Z" });
});

const WITHOUT_TEXT = stringify(rowsOf("redshift/svl_statementtext.csv").map((row) => row.toSpliced(8, 1)));

test.each([
  ["a day that does not exist", ranAt("2026-02-30 10:00"), /line 2, its time is not a date/],
  ["an unknown zone", ranAt("2026-12-01 10:00 Europe/Atlantis"), /time zone is not known/],
  ["no text, and QUERY as a value", WITHOUT_TEXT, /Its columns are: userid, .*--map sql=/],
  ["no text, and ids under query", "userid,pid,query,sequence\n100,7,5200,0\n", /SQL column holds an id/],
  ["a rounded id", snowflakeLog([{ sql: INSERT, session: "1.82453E+16" }]), /spreadsheet has rounded/],
  ["a title above JSON", `Jobs\n${sample("bigquery/jobs.ndjson")}`, /JSON starts in line 2/],
])("a log with %s is refused with the cause", async (_, log, message) => {
  await expect(imported(log)).rejects.toThrow(message);
});

test("a run with no text is a gap, and no total", async () => {
  const whole = csv([{ ...snowflakeRows([INSERT])[0], QUERY_TEXT: "" }]);
  for (const log of [whole, "pid,query,sequence,text\n7,5200,0,\n"])
    expect(await resultOf(log)).toMatchObject({ entries: 1, gaps: ["truncated"] });
});

test("a log with no statements says so", async () => {
  const made = project({ "a.csv": snowflakeLog([INSERT]).split("\n")[0], "b.log": postgresLog([[1, "LOG:  ready"]]) });
  expect((await made.run("import", "a.csv", "b.log")).stdout).toMatch(/holds no statements.*filters.*log_statement/s);
});

describe("a PostgreSQL error", () => {
  const KEPT = ["dw.s.a -> dw.s.b"];
  const failure = [1, "ERROR:  division by zero"];

  test.each([
    ["with no statement cancels the last one", [failure], []],
    ["with a cut statement cancels it", [failure, [1, "STATEMENT:  INSERT INTO s.b (x) SEL"]], []],
    ["of another connection does not", [[2, failure[1]]], KEPT],
    ["in a statement that was not logged does not", [failure, [1, "STATEMENT:  SELECT 1 / 0"]], KEPT],
    ["of syntax does not", [[1, 'ERROR:  syntax error at or near "SELCT"']], KEPT],
    ["after the statement's duration does not", [[1, "LOG:  duration: 1.2 ms"], failure], KEPT],
  ])("%s", async (_, after, edges) => {
    expect(await resultOf(postgresLog([INSERT, ...after]))).toMatchObject({ edges });
  });

  test.each([
    ["3/7", "", []],
    ["3/7", "something else", []],
    ["3/8", "", KEPT],
  ])("in transaction %s with the text %j, after a statement in 3/7", async (vxid, statement, edges) => {
    const connection = { timestamp: "2026-12-01 02:00:00.000 UTC", pid: 1, dbname: "dw" };
    const records = [
      { ...connection, vxid: "3/7", error_severity: "LOG", message: `statement: ${INSERT}` },
      { ...connection, vxid, error_severity: "ERROR", message: "division by zero", statement },
    ];
    expect(await resultOf(records.map((record) => JSON.stringify(record)).join("\n"))).toMatchObject({ edges });
  });
});
