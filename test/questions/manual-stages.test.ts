import { appendFileSync, cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { snowflakeLog } from "../support/logs.ts";
import { imported, kindsOf, project, REPOSITORY, scanned } from "../support/project.ts";

const EXPORTED = {
  "lineage.yaml": 'sources: ["raw.*"]\nsteps: []\n',
  "revenue.sql": "CREATE TABLE marts.revenue AS SELECT month, sum(amount) AS revenue FROM raw.payments GROUP BY 1;",
  "export.sql": "COPY marts.revenue TO '/share/revenue.csv';",
};
const REIMPORTED = {
  ...EXPORTED,
  "load.sql":
    "CREATE TABLE finance.adjusted (month date, revenue int, why text); COPY finance.adjusted FROM '/inbox/revenue_FINAL.csv';",
  "board.sql": "CREATE VIEW finance.board AS SELECT revenue FROM finance.adjusted;",
};

async function paste(made) {
  appendFileSync(made.path("lineage.yaml"), (await made.run("gaps", "--suggest")).stdout);
  expect((await made.run("scan")).status).toBe(0);
}

const json = async (made, ...args) => JSON.parse((await made.run(...args, "--json")).stdout);

test("a table that is only exported is not unused, and pasting the suggestion carries the trail on", async () => {
  const made = await scanned(EXPORTED);
  expect((await made.run("unused")).stdout).not.toContain("marts.revenue");
  expect((await json(made, "downstream", "marts.revenue")).complete).toBe(false);
  await paste(made);
  expect(await made.run("check")).toMatchObject({ status: 0 });
  const { nodes, complete } = await json(made, "downstream", "raw.payments.amount");
  expect(complete).toBe(true);
  expect(nodes).toContainEqual({ dataset: expect.stringMatching(/^revenue sheet/), column: "revenue", depth: 2 });
});

test("an export and a like import are a suspected stage, and an edge only once the step is pasted", async () => {
  const made = await scanned(REIMPORTED);
  expect((await made.run("gaps")).stdout).toMatch(
    /marts.revenue may come back by hand as finance.adjusted\n.*\n.*named for revenue; both have the columns month, revenue/,
  );
  expect(made.upstream("board.revenue").nodes).not.toContain("raw.payments.amount");
  await paste(made);
  expect((await json(made, "gaps")).gaps).toEqual([]);
  expect(await json(made, "upstream", "board.revenue")).toMatchObject({
    complete: true,
    nodes: expect.arrayContaining([{ dataset: "raw.payments", column: "amount", depth: 5 }]),
  });
});

test.each([
  ["two files", "weekly.csv", "adjusted.csv", "weekly.csv"],
  ["one file", "weekly.csv", "weekly.csv", "weekly.csv (exported)"],
  ["one name in two folders", "weekly.csv", "inbox/weekly.csv", "weekly.csv"],
])("a suggested step makes one chain through %s, and its guesses stay uncertain", async (_, out, back, shown) => {
  const made = await scanned({
    "lineage.yaml": "dialect: postgres\nsources: [marts.weekly]\n",
    "out.sql": `create table marts.weekly (week date, revenue int); copy marts.weekly to '${out}';`,
    "in.sql": `create table finance.adjusted (week date, revenue int, why text); copy finance.adjusted from '${back}';`,
  });
  await paste(made);
  expect(made.gaps()).toEqual([]);
  const { nodes } = await json(made, "upstream", "finance.adjusted.revenue");
  expect(nodes.map(({ dataset, depth }) => [dataset, depth])).toEqual([
    [back, 1],
    [shown, 2],
    ["marts.weekly", 3],
  ]);
  expect((await json(made, "routes", "revenue")).forks).toEqual([]);
  expect((await made.run("upstream", "finance.adjusted.why")).stdout).toContain("uncertain");
  expect((await made.run("impact", "marts.weekly.revenue")).stdout).toMatch(/finance.adjusted: .*\(uncertain: why\)/);
});

const pairs = (made) =>
  made.ask((graph) =>
    graph.gapReport().suspected.map(({ exported, imported }) => `${exported.tables} ${imported.tables}`),
  );
const load = (table, file) => `CREATE TABLE ${table} (gauge text, millimetres int);\nCOPY ${table} FROM '${file}';\n`;
const EXPORT_RAIN = "COPY (SELECT gauge, millimetres FROM raw_rain) TO 'rain.csv';\n";
const TWO_SCRIPTS = {
  "rain/out.sql": EXPORT_RAIN,
  "rain/in.sql": load("rain", "rain.csv"),
  "snow/in.sql": load("snow", "snow.csv"),
};

test.each([
  ["a file that has its own load", TWO_SCRIPTS, ["raw_rain rain"]],
  ["a runner of both", { ...TWO_SCRIPTS, "run.sh": "psql -f rain/out.sql && psql -f rain/in.sql" }, []],
  [
    "a runner that pauses",
    { ...TWO_SCRIPTS, "run.sh": "psql -f rain/out.sql\nread -p Edit\npsql -f rain/in.sql" },
    ["raw_rain rain"],
  ],
  ["one script", { "a.sql": EXPORT_RAIN + load("rain", "./rain.csv") }, []],
  [
    "a layout that several loads have",
    { "a.sql": EXPORT_RAIN, "b.sql": load("hail", "hail.csv") + load("snow", "snow.csv") },
    [],
  ],
  ["an input of the export", { "a.sql": load("raw_rain", "in/rain.csv") + EXPORT_RAIN }, []],
  ["corrections to the export", { "a.sql": load("raw_rain", "rain_fixed.csv") + EXPORT_RAIN }, ["raw_rain raw_rain"]],
])("pairing, with %s", async (_, files, expected) => {
  expect(pairs(await scanned(files, { dialect: "postgres" }))).toEqual(expected);
});

test("committed files that are loaded, and that nothing produces, are listed", async () => {
  const made = await scanned(
    {
      "weather/sql/a.sql":
        load("fixes", "data/fixes.csv") + load("feed", "data/absent.csv") + load("far", "s3://b/data/fixes.csv"),
      "weather/sql/b.sql": EXPORT_RAIN + load("rain", "rain.csv"),
      "weather/data/fixes.csv": "gauge,millimetres\n",
      "weather/rain.csv": "gauge,millimetres\n",
      "dbt/dbt_project.yml": "name: weather",
      "dbt/seeds/gauges.csv": "gauge\n",
    },
    { dialect: "postgres" },
  );
  expect((await json(made, "gaps")).keptByHand).toMatchObject([
    { file: "dbt/seeds/gauges.csv", tables: ["gauges"], gaps: [] },
    { file: "weather/data/fixes.csv", tables: ["fixes"] },
  ]);
  expect((await made.run("gaps")).stdout).toMatch(/kept by hand.*\(2\)\n.*gauges.csv fills gauges/);
});

test("in a log, the same person and the order of events count, and unlike transfers are not paired", async () => {
  const stages = async (queries) =>
    (await imported(snowflakeLog(queries))).ask((graph) => graph.gapReport().suspected.map(({ reasons }) => reasons));
  const out = { sql: "COPY INTO @s/a/budget.csv FROM (SELECT x FROM m.plan)", user: "ANA" };
  const back = { sql: "COPY INTO m.actual FROM @s/b/budget_v2.csv", user: "ANA" };
  expect(await stages([out, back])).toEqual([
    ["both files are named for budget", "ANA ran both", "the import ran after the export"],
  ]);
  expect(await stages([back, out])).toEqual([]);
  expect(await stages([out, { ...back, sql: "COPY INTO m.actual FROM @s/b/weather.csv" }])).toEqual([]);
});

test.each(["snowflake/query_history.csv", "postgres/postgresql.log", "bigquery/jobs.ndjson"])(
  "pasting the suggestions for %s closes its transfers and opens nothing",
  async (log) => {
    const made = project({ "lineage.yaml": "" });
    cpSync(join(REPOSITORY, "fixtures/logs", log), made.path("history"));
    await made.import(["history"]);
    const others = made
      .gaps()
      .filter(({ kind, datasets }) => !/^(?:unmapped-|unknown-origin)/.test(kind) || datasets.length === 0);
    await paste(made);
    expect(made.gaps().map(({ id }) => id)).toEqual(others.map(({ id }) => id));
  },
);

test("odd names survive the suggestion, and unread SQL is never closed by a blind paste", async () => {
  const made = await scanned(
    {
      "lineage.yaml": "",
      "q.sql": `CREATE TABLE "a: #b" AS SELECT "null", "x, y" FROM "[r]"; COPY "a: #b" TO 'it''s.csv'; FROB "[r]";`,
    },
    { dialect: "postgres" },
  );
  await paste(made);
  expect(kindsOf(made.gaps())).toEqual(["unparsed"]);
});

test("gaps of one cause are one entry, and what more depends on comes first", async () => {
  const made = await scanned({
    "q.sql":
      "CREATE TABLE m.a AS SELECT x FROM lone.t; CREATE TABLE m.b AS SELECT s.x FROM crm.s, crm.u; CREATE TABLE m.c AS SELECT x FROM m.b;",
  });
  expect((await made.run("gaps")).stdout).toMatch(
    /2 tables in crm: [su], [su]\. Affects 4 datasets\.\n.*lone\.t is read/,
  );
});

test("an accepted gap fails no check and still shows, and a step can close any gap", async () => {
  const made = await scanned({ ...EXPORTED, "odd.sql": "FROB raw.payments;" });
  const [unparsed, exported] = made.gaps().map(({ id }) => id);
  expect((await made.run("check")).status).toBe(1);
  made.write({
    "lineage.yaml": `sources: ["raw.*"]\naccept: [{ gap: ${exported}, reason: For the auditors }]\nsteps: [{ name: Frob, reads: [raw.payments], writes: [frobbed], closes: [${unparsed}] }]`,
  });
  expect(await made.run("check")).toMatchObject({ status: 0, stdout: expect.stringContaining("1 accepted") });
  expect((await made.run("downstream", "marts.revenue")).stdout).toMatch(
    /\(accepted: For the auditors\)[\s\S]*Incomplete/,
  );
  expect((await made.run("gaps")).stdout).toMatch(/Accepted \(1\)[\s\S]*For the auditors/);
});

test("check takes severities, kinds and a minimum coverage, and annotates for GitHub", async () => {
  const made = await scanned({
    ...EXPORTED,
    "a,b.sql": "CREATE TABLE m.t (a int, b int); INSERT INTO m.t (a) SELECT x FROM elsewhere;",
  });
  const status = async (...args) => (await made.run("check", ...args)).status;
  expect([
    await status("--fail-on", "error"),
    await status("--fail-on", "error,unmapped-export"),
    await status("--fail-on", "eror"),
  ]).toEqual([0, 1, 2]);
  expect([
    await status("--fail-on", "none", "--min-coverage", "75"),
    await status("--fail-on", "none", "--min-coverage", "76"),
  ]).toEqual([0, 1]);
  expect((await made.run("check", "--format", "github")).stdout).toMatch(
    /^::warning file=a%2Cb.sql,line=1,title=unknown-origin \(g\w+\)::elsewhere is read.*%0A/m,
  );
});
