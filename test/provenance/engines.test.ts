import { readFileSync } from "node:fs";
import { DuckDBInstance } from "@duckdb/node-api";
import { PGLiteSocketServer } from "@electric-sql/pglite-socket";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { checkData, probe, recordRun, trace } from "../../src/index.ts";
import { openDuckDb } from "../../src/provenance/data/duckdb.ts";
import { allRows } from "../../src/provenance/data/engine.ts";
import { DataSources } from "../../src/provenance/data/sources.ts";
import { emptyPostgres } from "../support/postgres.ts";
import { project, storedBytes } from "../support/project.ts";
import { read, sqlite } from "./pipelines.ts";

const KEY = `the "key's"`;
const TABLE = `CREATE TABLE "it's ""t""" ("the ""key's""" text, id bigint, amount numeric(8, 2), seen timestamp);
  INSERT INTO "it's ""t""" VALUES ('O''Brien \\', 9007199254740993, 32.60, '2026-08-14 09:25:00'), ('007', 9007199254740992, -2, '2026-08-01 00:00:00'),
    ('7', 3, NULL, NULL), ('7', 4, 10, '2026-08-01 00:00:00')`;

async function duck(path, sql) {
  const instance = await DuckDBInstance.create(path);
  const connection = await instance.connect();
  await connection.run(sql);
  connection.closeSync();
  instance.closeSync();
}

async function postgres(sql) {
  const db = await emptyPostgres();
  const server = new PGLiteSocketServer({ db, host: "127.0.0.1", port: 0, maxConnections: 4 });
  await server.start();
  await db.exec(sql);
  vi.stubEnv("SHOP_URL", `postgres://postgres:hunter2@${server.getServerConn()}/postgres`);
  onTestFinished(async () => {
    vi.unstubAllEnvs();
    await server.stop();
    await db.close();
  });
  return { db, server };
}

const asFile = (file, format) => async (made) => {
  made.write({ "day=1/a1 it's.csv": "decoy\n1\n" });
  await duck(
    ":memory:",
    `${TABLE}; COPY "it's ""t""" TO '${made.path(file).replaceAll("'", "''")}' (FORMAT ${format})`,
  );
  return { file };
};

test.each([
  [
    "SQLite",
    async (made) => sqlite(made.path("a.db"), `${TABLE}; CREATE INDEX i ON "it's ""t""" (id)`) ?? { file: "a.db" },
  ],
  ["DuckDB", async (made) => (await duck(made.path("a.duckdb"), TABLE)) ?? { file: "a.duckdb" }],
  ["Postgres", async () => (await postgres(TABLE)) && { env: "SHOP_URL" }],
  ["CSV", asFile("day=1/a[1] it's.csv", "csv")],
  ["Parquet", asFile("day=1/a*.parquet", "parquet")],
  ["JSON", asFile("day=1/a.jsonl", "json")],
])("%s gives the same answers, and quotes in names and keys stay values", async (_, make) => {
  const made = project();
  const location = await make(made);
  const expectations = {
    fresh: { column: "seen", within: "2d" },
    unique: [KEY, "id"],
    not_null: "amount",
    range: { amount: { min: 0 } },
  };
  made.write({
    "lineage.yaml": JSON.stringify({
      datasets: { t: { data: { ...location, table: `it's "t"` }, expect: expectations } },
    }),
  });
  const bytes = () => location.file && readFileSync(made.path(location.file));
  const [cwd, before] = [made.root, bytes()];

  const rowsOf = async (key) => (await trace("t", key, { cwd })).hops[0].rows.map(({ row }) => row);
  expect(await rowsOf({ [KEY]: "O'Brien \\" })).toEqual([1]);
  expect(await rowsOf({ [KEY]: "x' OR '1'='1" })).toEqual([]);
  expect(await rowsOf({ [KEY]: 7 })).toEqual([3, 4]);
  expect(await rowsOf({ id: "9007199254740993", amount: 32.6 })).toEqual([1]);
  expect(await rowsOf({ seen: "2026-08-01" })).toEqual([2, 4]);

  const { results } = await checkData({ cwd, now: "2026-08-16 09:00" });
  expect(results.map(({ status, rows }) => [status, ...rows.map(({ row }) => row)].join(" "))).toEqual([
    "passed",
    "failed 3",
    "failed 3 4",
    "passed",
    "failed 2",
  ]);
  expect(results[0].observed).toBe(47.58);
  expect((await probe("t.amount", { cwd, where: "seen <= 2026-08-01 and id <> 3" })).hops).toMatchObject([
    { rows: 2, distinctKeys: 2, sum: 8 },
  ]);
  expect(bytes()).toEqual(before);
});

test("a Postgres table is versioned by its rows, its URL is never kept, and a server that is down costs only its hop", async () => {
  const { db, server } = await postgres(
    "CREATE TABLE orders AS SELECT n AS id, n * 2 AS total FROM generate_series(1, 10001) n",
  );
  const made = project({ "lineage.yaml": "" });
  const options = { cwd: made.root, name: "copy", inputs: ["$SHOP_URL#orders"], outputs: ["a.csv"] };
  const input = async () => (await recordRun(options, () => made.write({ "a.csv": "id,total\n1,3\n" }))).run.inputs[0];
  expect(await input()).toMatchObject({ name: "$SHOP_URL#public.orders", rows: 10001, version: 1 });
  await db.exec("UPDATE orders SET total = total WHERE id = 1");
  expect((await input()).version).toBe(1);
  await db.exec("UPDATE orders SET total = 0 WHERE id = 2");
  expect((await input()).version).toBe(2);
  expect((await trace("a.csv", { id: 1 }, options)).hops[1].changes).toMatchObject([
    { column: "total", values: ["3"], from: [{ values: ["2"] }] },
  ]);

  await server.stop();
  const { hops } = await trace("a.csv", { id: 1 }, options);
  expect(hops).toMatchObject([
    { status: "unread", failed: true, problem: expect.stringMatching(/^Cannot read \$SHOP_URL: .*ECONNREFUSED/) },
    { status: "found" },
  ]);
  expect(JSON.stringify(hops) + storedBytes(made) + read(made, "lineage-records/runs.jsonl")).not.toContain("hunter2");
  vi.stubEnv("SHOP_URL", "hunter2");
  expect((await trace("a.csv", { id: 1 }, options)).hops[0].problem).toBe(
    "$SHOP_URL is not a postgres:// URL. Set it to the server's URL.",
  );
});

test("a table that Postgres grouped by day in its own time zone is not called out of date", async () => {
  const daily = "CREATE TABLE daily AS SELECT paid_at::date AS day, sum(amount) AS total FROM payments GROUP BY 1";
  await postgres(`SET TimeZone = 'America/New_York'; CREATE TABLE payments AS
    SELECT n AS id, n AS amount, timestamptz '2026-08-01 00:30' + n * interval '1 hour' AS paid_at FROM generate_series(1, 47) n; ${daily}`);
  const made = project({ "lineage.yaml": "dialect: postgres\ndata: { env: SHOP_URL }", "a.sql": daily });
  expect((await probe("daily.total", { cwd: made.root, where: "day = 2026-08-02" })).unmet).toEqual([]);
});

test("DuckDB opens a database read-only, and is told never to fetch an extension", async () => {
  const made = project();
  await duck(made.path("a.duckdb"), TABLE);
  const engine = await openDuckDb(made.path("a.duckdb"), "duckdb");
  onTestFinished(() => engine.close());
  const settings =
    "SELECT current_setting('autoinstall_known_extensions'), current_setting('autoload_known_extensions')";
  expect(await allRows(engine, settings)).toEqual([["false", "false"]]);
  await expect(allRows(engine, "CREATE TABLE b (x int)")).rejects.toThrow("read-only");
});

test.each([
  ["a,b\n1,2\n3,4,5\n", "line 3 has more cells than the header"],
  ['a,b\n1,2\n3,"4\n5,6\n', "a quote on line 3 is never closed"],
  [Buffer.from("a,b\n1,caf\xe9\n", "latin1"), 'it is not in UTF-8. Save it as "CSV UTF-8"'],
  ["a,b,A\n1,2,3\n", "two columns are called a"],
  ["1,2\n3,4\n", "its first row holds values"],
  ["a,b,c\nx,y,2\nTotal,,2\n", "its last row looks like a total"],
  ["", "a.csv is empty"],
])("the CSV %j is refused with its cause", async (csv, cause) => {
  const data = new DataSources(project({ "a.csv": csv }).root);
  onTestFinished(() => data.close());
  await expect(data.open({ file: "a.csv" }).then((table) => table.rows("1 = 1", 9))).rejects.toThrow(cause);
});

test("any text that is written to a CSV file is found again as a key", async () => {
  const made = project();
  const texts = fc
    .string({ unit: fc.constantFrom(..."ab'\",;|\t\\%_$*é\n#"), minLength: 1, maxLength: 8 })
    .map((text) => `k${text}k`);
  const holds = async (values) => {
    made.write({ "a.csv": `n,text\n${values.map((text, n) => `${n},"${text.replaceAll('"', '""')}"\n`).join("")}` });
    const data = new DataSources(made.root);
    const table = await data.open({ file: "a.csv" });
    const found = await table.rows(table.compare("text", "=", values.at(-1)), 9).finally(() => data.close());
    expect(found).toEqual([{ row: values.length, values: { n: `${values.length - 1}`, text: values.at(-1) } }]);
  };
  await fc.assert(fc.asyncProperty(fc.uniqueArray(texts, { minLength: 1, maxLength: 5 }), holds), {
    seed: 8,
    numRuns: 40,
  });
});
