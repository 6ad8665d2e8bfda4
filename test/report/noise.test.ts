import { expect, test } from "vitest";
import { scanned } from "../support/project.ts";

const files = (count, file) => Object.fromEntries(Array.from({ length: count }, (_, at) => file(at)));

test("the list of gaps opens on one screen, with every kind on it", async () => {
  const script = (at) =>
    `SELECT a FROM WHERE t${at} (;
    CREATE TABLE known${at} (x int); SELECT y${at} FROM known${at};
    COPY in${at} FROM 'in${at}.csv'; COPY known${at} TO 'out${at}.csv';
    CREATE TABLE star${at} AS SELECT * FROM s${at}.far;
    SELECT c FROM l${at}, r${at}; SELECT x FROM :v${at};`;
  const made = await scanned(
    files(12, (at) => [`job_${at}.sql`, script(at)]),
    { dialect: "postgres" },
  );
  const { stdout } = await made.run("gaps");
  expect(stdout.split("\n").length).toBeLessThanOrEqual(50);
  for (const { kind } of made.gaps()) expect(stdout).toContain(`${kind} (`);
  expect((await made.run("gaps", "--all")).stdout).toContain("y11");
});

test("many gaps of one cause that may involve any table are one caveat", async () => {
  const made = await scanned(
    { ...files(6, (at) => [`job_${at}.sql`, `EXEC(@sql${at})`]), "t.sql": "CREATE TABLE t (x int)" },
    { dialect: "tsql" },
  );
  expect(made.gaps()).toHaveLength(6);
  expect(made.ask((graph) => graph.downstream("t").caveats)).toMatchObject([
    { message: expect.stringContaining("5 more gaps like it") },
  ]);
});

test.each([
  ["IMPORT FROM CSV FILE '/in/t.csv' INTO t WITH THREADS 8", "/in/t.csv"],
  ["COPY 100 OFFSET 2 RECORDS INTO t FROM '/in/t.csv' USING DELIMITERS ','", "/in/t.csv"],
  ["CREATE TABLE t AS SELECT x FROM dfs.tmp.`t.csv`", "t.csv"],
])("%s is a load", async (sql, file) => {
  const made = await scanned({ "load.sql": sql });
  expect(made.gaps().filter(({ severity }) => severity !== "info")).toMatchObject([
    { kind: "unmapped-import", datasets: ["t", file] },
  ]);
});

test("Oracle's dictionary is an origin, and a table that only starts like it is not", async () => {
  const made = await scanned(
    { "q.sql": "SELECT 1 FROM dba_indexes, all_tab_columns, user_events" },
    { dialect: "oracle" },
  );
  expect(made.gaps().flatMap(({ datasets }) => datasets)).toEqual(["USER_EVENTS"]);
});

test.each([
  [
    "each folder has its own signs",
    {
      "a/x.sql": "SELECT TOP 1 [x] FROM [dbo].[t] WITH (NOLOCK)",
      "a/y.sql": "",
      "b/z.sql": "SELECT int64(x) FROM `p.d.t`",
    },
    { tsql: 2, bigquery: 1 },
  ],
  [
    "folders are named after engines, and one bears it out",
    { "sql/x.sql": "SELECT int64(x) FROM `p.d.t`", "sql_pg/x.sql": "\\set a 1", "sql_duckdb/x.sql": "SELECT 1" },
    { bigquery: 1, postgres: 1, duckdb: 1 },
  ],
  [
    "a folder is named after where its data came from",
    { "marts/x.sql": "SELECT iff(a, 1, 2) FROM t", "staging/mysql/y.sql": "SELECT 1" },
    { snowflake: 2 },
  ],
])("dialects are inferred where %s", async (_, given, expected) => {
  const { dialects } = await (await scanned(given)).scan();
  expect(Object.fromEntries(dialects.map(({ name, files }) => [name, files]))).toEqual(expected);
});
