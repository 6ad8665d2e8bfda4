import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { parquetWriteBuffer } from "hyparquet-writer";
import { expect, test } from "vitest";
import { analyze, historySql } from "../../src/index.ts";
import { WAREHOUSES } from "../../src/sources/history/export-sql.ts";
import { csv, postgresLog, snowflakeLog, snowflakeRows } from "../support/logs.ts";
import { COMMAND, imported, kindsOf, project, storedBytes, tableEdges } from "../support/project.ts";

const ROWS = snowflakeRows([
  'CREATE TEMP TABLE w AS\n-- a; "b", c\nSELECT x FROM s.a',
  "INSERT INTO s.b (x) SELECT x FROM w",
]);
const EDGES = ["dw.s.a -> dw.s.b"];
const withTimes = (spell) => csv(ROWS.map((row) => ({ ...row, START_TIME: spell(new Date(row.START_TIME)) })));
const parquet = Buffer.from(
  parquetWriteBuffer({
    columnData: Object.keys(ROWS[0]).map((name) => ({
      name,
      data: ROWS.map((row) => (name === "START_TIME" ? new Date(row[name]) : row[name])),
    })),
  }),
);

test.each(
  Object.entries({
    "semicolons and CRLF": csv(ROWS, { delimiter: ";", record_delimiter: "\r\n", quoted: true }),
    "TSV with quotes": csv(ROWS, { delimiter: "\t" }),
    "a title and empty rows": `Query "history\n\n${csv(ROWS)}\n,,,\n`,
    "headers in words": csv(ROWS).replace(/^.*/, (header) => header.toLowerCase().replaceAll("_", " ")),
    "UTF-16": Buffer.from(`\ufeff${csv(ROWS)}`, "utf16le"),
    "epoch seconds": withTimes((time) => time / 1000),
    "another zone": withTimes((time) =>
      new Date(time - 8 * 3_600_000).toISOString().replace("T", " ").replace("Z", " -0800"),
    ),
    gzip: gzipSync(csv(ROWS)),
    "a JSON list": JSON.stringify(ROWS, null, 2),
    "JSON Lines": ROWS.map((row) => JSON.stringify(row)).join("\n"),
    Parquet: parquet,
    "gzipped Parquet": gzipSync(parquet),
  }),
)("%s reads as clean CSV does", async (_, log) => {
  const made = await imported(log);
  expect(tableEdges(made.graph())).toEqual(EDGES);
  expect(made.ask((graph) => graph.logs())).toMatchObject([
    { entries: 2, broken: 0, first: "2026-12-01T02:00:00.000Z", sha256: expect.stringMatching(/^[\da-f]{64}$/) },
  ]);
});

test("a folder, and standard input", async () => {
  const made = project({ "logs/1.csv": csv(ROWS.slice(0, 1)), "logs/2.csv": csv(ROWS.slice(1)), "logs/_SUCCESS": "" });
  await made.import(["logs"]);
  expect(tableEdges(made.graph())).toEqual(EDGES);
  const piped = project();
  const { stdout } = spawnSync(process.execPath, [COMMAND, "import", "-"], {
    cwd: piped.root,
    input: csv(ROWS),
    encoding: "utf8",
  });
  expect(stdout).toContain("standard input as Snowflake QUERY_HISTORY (snowflake): 2 statements");
});

test("an unknown layout lists its columns and makes no store, and --map reads it", async () => {
  const made = project({ "log.csv": "Ran At,Who,Body\n2026-12-01 02:00,ana,INSERT INTO b (x) SELECT x FROM a\n" });
  expect(await made.run("import", "log.csv")).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/^lineage: log.csv: .*Ran At, Who, Body.*--map.*\n$/),
  });
  expect(existsSync(made.db)).toBe(false);
  expect((await made.run("import", "log.csv", "--map", "sql=Body,user=Whom")).stderr).toContain("Whom");
  expect((await made.run("import", "log.csv", "--map", "sql=Body,time=Ran At", "--map", "user=who")).status).toBe(0);
  expect(made.graph().steps).toMatchObject([
    { reads: ["a"], writes: ["b"], runs: { users: ["ana"], first: "2026-12-01T02:00:00.000Z" } },
  ]);
});

test("broken rows are reported by line, and cost no others", async () => {
  const [header, ...rows] = snowflakeLog(
    [..."abcdef"].map((name) => `INSERT INTO s.${name} (x, y) SELECT x, y FROM s.t`),
  ).split("\n");
  const damaged = rows
    .with(0, rows[0].replace('s.t"', "s.t"))
    .with(2, "just,three,fields")
    .with(4, rows[4].replace(/2026.*/, "03/04/2026 10:00"));
  const made = project({ "log.csv": [header, ...damaged].join("\n") });
  const [log] = (await made.import(["log.csv"])).logs;
  expect(log.problems.map(({ line }) => line)).toEqual([2, 4, 6]);
  expect(log.problems[2].reason).toContain("the day or the month first");
  expect(tableEdges(made.graph())).toEqual([..."ace"].map((name) => `dw.s.t -> dw.s.${name}`));
});

test("an import that fails or is killed leaves the store as it was", async () => {
  const made = await imported(csv(ROWS));
  const before = made.graph();
  const more = snowflakeLog(new Array(5000).fill("INSERT INTO s.d (x) SELECT x FROM s.c"), 1);
  made.write({ "more.csv": more, "cut.gz": gzipSync(more).subarray(0, 2000) });
  await expect(made.import(["more.csv", "cut.gz"])).rejects.toThrow(/cut.gz: its gzip data is damaged/);
  const child = spawn(process.execPath, [COMMAND, "import", "more.csv", "-"], { cwd: made.root });
  // A pipe holds far less than this, so the write ends only when the second log is being read.
  await new Promise((resolve) => child.stdin.write(more, resolve));
  child.kill("SIGKILL");
  await once(child, "exit");
  expect(made.graph()).toEqual(before);
  expect(made.ask((graph) => graph.logs())).toHaveLength(1);
});

const LEAKS = [
  "INSERT INTO t (a, b) VALUES ('§', ¤), ('§', ¤)",
  "INSERT INTO t VALUS ('§', ¤)",
  "INSERT INTO t VALUES ('it's §', '§@example.com')",
  "SELECT a FROM t WHERE b = '§",
  "SELECT a /* § */ FROM t WHERE b IS DISTINCT FROM '§' AND c > -¤ AND d IN (¤, ¤) -- §",
  "SELECT CASE WHEN a THEN '§' END, '§' FROM t ORDER BY a LIMIT 1 OFFSET ¤",
  "UPDATE t SET path = '§', location = '§', n = ¤.5 WHERE a LIKE '%§%'",
  "ALTER USER u PASSWORD '§'",
  "ALTR USER u IDENTIFIED BY §",
  "CREATE USER u IDENTIFIED BY §",
  "COPY t FROM 's3://key:§@bucket/a?sig=§' CREDENTIALS 'aws_secret_access_key=§'",
  "COPY (SELECT a FROM t WHERE b SIMILAR TO '§') TO STDOUT",
  "UNLOAD ('SELECT a FROM t WHERE b = ''§''') TO 's3://bucket/a' SECRET_ACCESS_KEY '§'",
  "DO $$ BEGIN INSERT INTO t (a) VALUES ('§'); oops § ; END $$",
  "SELECT a FROM dblink('host=h password=§', 'SELECT a FROM t WHERE b = ¤') AS r (a int)",
  "CALL p('§', ¤)",
  "EXECUTE IMMEDIATE 'DELETE FROM t WHERE a = ''§'''",
];

test("no value from a log reaches the store or an output, even in SQL that is cut anywhere", async () => {
  const fill = (sql) => sql.replaceAll("§", "Zq7hush").replaceAll("¤", "48151623");
  const cuts = fc
    .sample(fc.tuple(fc.constantFrom(...LEAKS), fc.nat(90)), { seed: 9, numRuns: 300 })
    .map(([sql, end]) => sql.slice(0, end + 8));
  const statements = [...LEAKS, ...cuts].map(fill);
  for (const log of [postgresLog(statements), snowflakeLog(statements)]) {
    const made = project({ "a.log": log });
    const outputs = [(await made.run("import", "a.log", "--json")).stdout, made.exported("json")];
    expect(kindsOf(made.gaps())).toContain("unparsed");
    for (const text of [...outputs, storedBytes(made)]) expect(text.match(/.{0,60}(?:zq7hush|48151623)/gi)).toBeNull();
  }
});

test.each(WAREHOUSES)("history-sql %s prints a query that reads the engine's history", (warehouse) => {
  const dialect = warehouse.replace("-access", "");
  const { statements } = analyze(historySql(warehouse, { days: 7, grouped: false }), { dialect });
  expect(statements.flatMap(({ gaps }) => kindsOf(gaps)).filter((kind) => kind.endsWith("parsed"))).toEqual([]);
  expect(statements.at(-1).reads.join()).toMatch(/history|jobs|quer|pg_stat/i);
});

test("import takes the columns that every grouped export has", async () => {
  const row = {
    lineage_dialect: "snowflake",
    query_text: "INSERT INTO b (x) SELECT x FROM a",
    database_name: "DW",
    schema_name: "S",
    user_name: "ETL",
    client: "",
    run_count: 40,
    first_time: "2026-12-01 02:00:00",
    last_time: "2026-12-01 23:00:00",
  };
  for (const warehouse of WAREHOUSES.filter((name) => name !== "snowflake-access")) {
    const { edges, gaps } = analyze(historySql(warehouse, { days: 7, grouped: true }), {
      dialect: warehouse,
    }).statements.at(-1);
    expect(kindsOf(gaps).filter((kind) => kind.endsWith("parsed"))).toEqual([]);
    expect(Object.keys(row)).toEqual(expect.arrayContaining(edges.flatMap(({ to }) => to.column?.toLowerCase() ?? [])));
  }
  const made = await imported(csv([row]));
  await made.write({ "later.csv": csv([{ ...row, run_count: 45 }]) }).import(["later.csv"]);
  expect(made.graph().steps).toMatchObject([
    { writes: ["DW.S.B"], runs: { count: 45, last: "2026-12-01T23:00:00.000Z" } },
  ]);
});
