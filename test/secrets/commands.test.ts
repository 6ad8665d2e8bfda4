import { expect, test } from "vitest";
import { recordRun } from "../../src/index.ts";
import { shownLines } from "../../src/project/shown-lines.ts";
import { withoutSecrets } from "../../src/sources/dbt/manifest/stored-sql.ts";
import { findDialect } from "../../src/sql/dialects.ts";
import { readText } from "../../src/text/read-file.ts";
import { NODE, read, recordsIn, succeeding } from "../provenance/pipelines.ts";
import { project, scanned, storedBytes } from "../support/project.ts";
import { COMMANDS, wordsOf } from "./passwords.ts";

/** A plain lower-case word, which no rule can tell from a subcommand by its form. */
const SECRET = "xyzzy";
const commands = COMMANDS.map((command) => command.replaceAll("§", SECRET));
const FORMATS = ["json", "csv", "mermaid", "dot", "markdown", "openlineage", "prov"];

/** The store's bytes, every export and the annotations for CI. */
async function allThatLeaves(made) {
  const texts = [storedBytes(made), (await made.run("check", "--format", "github")).stdout];
  for (const format of FORMATS) texts.push((await succeeding(made, "export", "--format", format)).stdout);
  return texts.join("\n");
}

function leaksIn(text) {
  return text.match(new RegExp(`.{0,60}${SECRET}`, "gi")) ?? [];
}

test("no form of password reaches a run's record, the store or an export", async () => {
  const made = project({ "lineage.yaml": "", "in.csv": "id\n1\n", "tool.sh": "cp in.csv out.csv" });
  const options = { cwd: made.root, inputs: ["in.csv"], outputs: ["out.csv"] };
  for (const command of commands) await recordRun(options, ["sh", "tool.sh", ...wordsOf(command)]);
  await recordRun(options, [`absent -p ${SECRET}`]);
  expect(recordsIn(made, "runs")).toHaveLength(commands.length + 1);
  expect(leaksIn(read(made, "lineage-records/runs.jsonl") + (await allThatLeaves(made)))).toEqual([]);
}, 60_000);

const loads = commands.map((command, at) => `COPY t${at} FROM PROGRAM '${command}';`);

test("no form of password in COPY … PROGRAM reaches the store or an export", async () => {
  const piped = commands.map((command, at) => `\\copy t${at} to program '${command}'\nSELECT 1 AS n \\g |${command}`);
  const made = await scanned({ "lineage.yaml": "dialect: postgres", "q.sql": [...loads, ...piped].join("\n") });
  expect(made.names()).toEqual(expect.arrayContaining(["t0", "sqlcmd -U *** -P ***", `t${commands.length - 1}`]));
  expect(leaksIn(await allThatLeaves(made))).toEqual([]);
});

test("no form of password in an imported log reaches the store or an export", async () => {
  const scan = `INSERT INTO e SELECT x FROM postgres_scan($$host=h password='a ${SECRET}'$$, 's', 't');`;
  const log = [...loads, scan]
    .map((load, at) => `2026-03-01 10:00:00 UTC [${at + 1}] LOG:  statement: ${load}`)
    .join("\n");
  const made = project({ "history.log": log });
  await made.import(["history.log"]);
  expect(made.names()).toEqual(expect.arrayContaining(["e", "sqlcmd -U *** -P ***", `t${commands.length - 1}`]));
  expect(leaksIn(await allThatLeaves(made))).toEqual([]);
});

test.each([
  ["postgres", "CREATE TABLE e AS SELECT http_get('https://example.com', 'Authorization', 'Bearer §', id) AS r FROM a"],
  ["postgres", 'CREATE TABLE e AS SELECT net.http_post(url := u, headers := \'{"k": "§"}\') AS r FROM a'],
  ["postgres", "CREATE TABLE e AS SELECT geocode('https://example.com', '§', id) AS r FROM a"],
  ["postgres", "CREATE TABLE e AS SELECT dblink_exec('host=h password=''a §''', q) AS r FROM a"],
  ["postgres", "CREATE FOREIGN TABLE f (a int) SERVER s OPTIONS (program 'load §')"],
  ["postgres", "\\set k `vault read §`\n\\! load §\n\\o | load §\nSELECT x FROM a;"],
  ["postgres", "\\set command 'load §'\nCOPY t FROM PROGRAM :'command';"],
  ["postgres", "DO $$ BEGIN EXECUTE format('COPY t FROM PROGRAM %L', 'curl -u bob:§ example.com'); END $$"],
  ["postgres", "DO $$ BEGIN EXECUTE 'COPY t FROM PROGRAM ' || quote_literal('curl -u bob:§'); END $$"],
  ["sqlite", ".once '|load §'\nSELECT x FROM a;\n.import '|load §' t\n.shell load §"],
  ["postgres", "DO $$ BEGIN EXECUTE 'COPY t FROM PROGRAM ''load §'''; END $$"],
  ["postgres", "COPY t t FROM PROGRAM\n  'load §' ((;\nCOPY t FROM PROGRAM\n  $$load §$$ WHERE );"],
  ["postgres", "-- Run it with: mysql -u bob -p§ shop\nCREATE TABLE e AS SELECT x FROM a"],
  ["tsql", "EXEC master..xp_cmdshell 'net use z: \\\\files §'; INSERT INTO e SELECT x FROM a"],
  ["tsql", "DECLARE @c varchar(99) = 'load §'; INSERT INTO e EXEC xp_cmdshell @c"],
  ["tsql", "SELECT x INTO e FROM OPENROWSET('MSOLEDBSQL', 'db'; 'sa'; '§', 'SELECT x FROM a') AS r"],
  ["tsql", "SELECT x INTO e FROM OPENDATASOURCE('SQLNCLI', 'Data Source=db;Password=a §').shop.dbo.a"],
  ["hive", "CREATE TABLE e AS SELECT TRANSFORM (x) USING 'parse.py §' AS (y) FROM a"],
  ["spark", "CREATE TABLE s USING jdbc OPTIONS (url 'jdbc:oracle:thin:scott/§@h:1521:o', dbtable 't')"],
  ["spark", "CREATE TABLE s USING jdbc OPTIONS (url 'jdbc:sqlserver://h;pwd={a;§}', user 'u', pw '§')"],
  ["spark", "CREATE TABLE s USING jdbc OPTIONS (url 'jdbc:teradata://h/USER=u,PASSWORD=a,§')"],
  ["duckdb", "ATTACH 'host=h password=a;§' AS p; CREATE TABLE e AS FROM postgres_scan('host=h passwd=a,§', 's', 't')"],
  ["duckdb", "CREATE TABLE e AS FROM read_csv('https://example.com/v3/9aa3d95b3bc440fa§88ea12/x.csv')"],
  ["duckdb", "CREATE TABLE e AS FROM read_csv('https://example.com/x.csv?year=2026&k=§')"],
  ["duckdb", "CREATE TABLE e AS FROM read_csv('load § |')"],
  ["clickhouse", "INSERT INTO e SELECT x FROM url('https://example.com/x', CSV, headers('K' = '§'))"],
  ["clickhouse", "INSERT INTO e SELECT x FROM odbc('DSN=d;UID=u;PWD=a §', 'shop', 'a')"],
  ["clickhouse", "INSERT INTO e SELECT x FROM azureBlobStorage('AccountName=a;SharedKey=§==', 'c', 'x.csv')"],
  ["oracle", "CONNECT scott/§@orcl\nHOST sqlldr scott/§\nCREATE TABLE e AS SELECT x FROM a;"],
])("in %s, the credential of %j is neither stored nor shown", async (dialect, sql) => {
  const made = await scanned({ "lineage.yaml": `dialect: ${dialect}`, "q.sql": sql.replaceAll("§", SECRET) });
  const shown = shownLines(made.path("q.sql"), readText(made.path("q.sql"), "q.sql").sha256, new Set());
  expect(shown).toHaveLength(sql.split("\n").length);
  expect(leaksIn(shown.join("\n") + (await allThatLeaves(made)))).toEqual([]);
});

test("a manifest's compiled SQL is stored with its program, and without the program's password", () => {
  const text = `COPY t FROM PROGRAM 'load -k ${SECRET} https://ann:${SECRET}@example.com/x.csv' CSV`;
  expect(withoutSecrets({ text, lines: [1] }, findDialect("postgres"), "").text).toBe(
    "COPY t FROM PROGRAM 'load -k *** https://***@example.com/x.csv' CSV",
  );
});

test("programs and URLs keep their harmless parts, and stay apart", async () => {
  const plain = ["s3://bucket/exports/2026/orders.csv", "https://example.com/data/x.csv?year=2026"];
  const programs = ["gzip -dc data/x.csv.gz", "gzip -dc data/y.csv.gz | tail -n +2", "aws s3 cp s3://bucket/x.csv -"];
  const sources = [
    ...plain.map((path) => `'${path}'`),
    ...programs.map((program) => `PROGRAM '${program}'`),
    ...["x", "y"].map((name) => `PROGRAM 'curl -sS -u bob:${SECRET} https://example.com/${name}.csv'`),
    ...["0", "1"].map((digit) => `'https://example.com/${digit}f3a9c0de1b24c5d6e7f/x.csv'`),
  ];
  const made = await scanned({ "q.sql": sources.map((source) => `COPY t FROM ${source};`).join("\n") });
  expect(made.names()).toHaveLength(sources.length + 1);
  expect(made.names()).toEqual(
    expect.arrayContaining([...plain, ...programs, "curl -sS -u *** https://example.com/y.csv"]),
  );
});

test("a run records its program, subcommands, flags and paths, and the values that were asked for", async () => {
  const made = project({ "lineage.yaml": "", "data/in.csv": "id\n1\n", "tool.mjs": "", "out.csv": "id\n1\n" });
  const words =
    "tool.mjs load-orders weekly --from data/in.csv --dry-run --year 2026 --region=eu -n5 -p data ../elsewhere";
  const run = (...keep) => succeeding(made, "run", ...keep, "--out", "out.csv", "--", NODE, ...words.split(" "));
  await run();
  await run("--keep", "--year", "--keep=--region", "--keep", "n", "--keep", "weekly");
  expect(recordsIn(made, "runs").map(({ command }) => command.slice(1).join(" "))).toEqual([
    "tool.mjs load-orders *** --from data/in.csv --dry-run --year *** --region=*** -n*** -p *** ***",
    "tool.mjs load-orders weekly --from data/in.csv --dry-run --year 2026 --region=eu -n5 -p *** ***",
  ]);
});
