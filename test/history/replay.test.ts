import fc from "fast-check";
import { expect, test } from "vitest";
import { openGraphAsOf } from "../../src/index.ts";
import { csv, postgresLog, snowflakeLog, snowflakeRows } from "../support/logs.ts";
import { imported, kindsOf, project, tableEdges } from "../support/project.ts";

const NIGHT = [
  "CREATE OR REPLACE TABLE m.revenue_new AS SELECT sum(amount) AS revenue FROM raw.payments",
  "ALTER TABLE m.revenue RENAME TO m.revenue_old",
  "ALTER TABLE m.revenue_new RENAME TO m.revenue",
  "DROP TABLE m.revenue_old",
  "DROP TABLE IF EXISTS m.members",
  "CREATE TABLE m.members AS SELECT email FROM raw.members",
  "DROP TABLE IF EXISTS m.unread",
  "CREATE TABLE m.unread AS SELECT email FROM raw.members",
  { sql: "INSERT INTO m.report (revenue, email) SELECT revenue, email FROM m.revenue, m.members", session: 99 },
];
const NIGHT_EDGES = [
  "dw.m.members -> dw.m.report",
  "dw.m.revenue -> dw.m.report",
  "dw.raw.members -> dw.m.members",
  "dw.raw.members -> dw.m.unread",
  "dw.raw.payments -> dw.m.revenue",
];

const withoutRuns = ({ datasets, steps, edges, gaps }) => ({
  datasets,
  edges,
  gaps,
  steps: steps.map(({ runs: _, ...step }) => step),
});

test.each([
  ["a new connection each night", (night) => night + 1],
  ["one pooled connection", () => 1],
])("over three nights on %s, only the counts grow", async (_, sessionOf) => {
  const made = project();
  const graphs = [];
  for (const night of [0, 1, 2]) {
    made.write({
      [`${night}.csv`]: snowflakeLog(
        NIGHT.map((query) => (query.sql ? query : { sql: query, session: sessionOf(night) })),
        night,
      ),
    });
    await made.import([`${night}.csv`]);
    graphs.push(made.graph());
  }
  expect(tableEdges(graphs[0])).toEqual(NIGHT_EDGES);
  expect(withoutRuns(graphs[2])).toEqual(withoutRuns(graphs[0]));
  expect(graphs.map(({ steps }) => [...new Set(steps.map(({ runs }) => runs.count))])).toEqual([[1], [2], [3]]);
});

test("a table that another connection reads is real, although it is dropped at the end", async () => {
  const made = await imported(
    snowflakeLog([
      "CREATE TABLE w AS SELECT x FROM a",
      { sql: "INSERT INTO b (x) SELECT x FROM w", session: 2 },
      "DROP TABLE w",
    ]),
  );
  expect(tableEdges(made.graph())).toEqual(["dw.public.a -> dw.public.w", "dw.public.w -> dw.public.b"]);
});

test("a loader's staging tables collapse into one step, whatever they are called", async () => {
  const load = (id, session) =>
    [
      `CREATE TABLE s.SEGMENT_${id} AS SELECT x FROM raw.a`,
      `INSERT INTO s.events (x) SELECT x FROM s.SEGMENT_${id}`,
    ].map((sql) => ({ sql, session }));
  const made = await imported(
    snowflakeLog([
      ...load("0a1b2c3d_1111_2222_3333_0123456789ab", 1),
      ...load("ffff2c3d_1111_2222_3333_0123456789cd", 2),
    ]),
  );
  expect(tableEdges(made.graph())).toEqual(["dw.raw.a -> dw.s.events"]);
  expect(made.graph().steps.map(({ runs }) => runs.count)).toEqual([2]);
});

test("any split of a history into overlapping files, in any order, gives the same graph", async () => {
  const rows = [2, 1, 0].flatMap((night) => snowflakeRows(NIGHT, night));
  const outline = (made) => {
    const { steps, ...graph } = made.graph();
    return [tableEdges(graph), steps.map(({ id, runs: { count, first, last } }) => [id, count, first, last])];
  };
  const whole = outline(await imported(csv(rows)));
  const cuts = fc.tuple(fc.integer({ min: 1, max: rows.length - 1 }), fc.nat(10), fc.boolean());
  const property = fc.asyncProperty(cuts, async ([cut, overlap, olderFirst]) => {
    const made = project({ "new.csv": csv(rows.slice(0, cut + overlap)), "old.csv": csv(rows.slice(cut)) });
    for (const file of olderFirst ? ["old.csv", "new.csv"] : ["new.csv", "old.csv"]) await made.import([file]);
    expect(outline(made)).toEqual(whole);
  });
  await fc.assert(property, { seed: 4, numRuns: 15 });
});

test("a file imported twice adds nothing, and a log that has grown adds only its new lines", async () => {
  const insert = "INSERT INTO s.b (x) SELECT x FROM s.a";
  const made = await imported(postgresLog([insert, insert]));
  expect(await made.import(["history.log"])).toMatchObject({ changed: false, logs: [{ repeated: true }] });
  await made.write({ "history.log": postgresLog([insert, insert, insert]) }).import(["history.log"]);
  expect(made.graph().steps.map(({ runs }) => runs.count)).toEqual([3]);
});

test("forgetting an import keeps what another import also had", async () => {
  const [first, second] = ["INSERT INTO s.b (x) SELECT x FROM s.a", "INSERT INTO s.d (x) SELECT x FROM s.c"];
  const made = project({ "one.csv": snowflakeLog([first]), "both.csv": snowflakeLog([first, second]) });
  await made.import(["both.csv", "one.csv"]);
  await made.forget("both.csv");
  expect(tableEdges(made.graph())).toEqual(["dw.s.a -> dw.s.b"]);
});

test("only what a transaction kept makes edges", async () => {
  const insert = (name) => `INSERT INTO s.${name} (x) SELECT x FROM s.a`;
  const error = (sql) => [
    [1, "ERROR:  division by zero"],
    [1, `STATEMENT:  ${sql}`],
  ];
  const made = await imported(
    postgresLog([
      ...["BEGIN", insert("kept"), "SAVEPOINT p", insert("undone"), "ROLLBACK TO SAVEPOINT p", "COMMIT"],
      ...["BEGIN", insert("voided"), "SELECT 1 / 0", ...error("SELECT 1 / 0"), "COMMIT"],
      ...[insert("once_fine"), insert("once_fine"), ...error(insert("once_fine"))],
      ...["BEGIN", insert("abandoned"), [1, "LOG:  disconnection: session time: 0:00:01"]],
      ...[`BEGIN; ${insert("batch")}; COMMIT`, "BEGIN", insert("open")],
    ]),
  );
  expect(tableEdges(made.graph())).toEqual(
    ["batch", "kept", "once_fine", "open?"].map((name) => `dw.s.a -> dw.s.${name}`),
  );
});

test("a search path is uncertain until a schema says which tables exist", async () => {
  const log = postgresLog(["SET search_path TO emea, shared", "INSERT INTO totals (x) SELECT x FROM rates"]);
  const made = await imported(log);
  expect(tableEdges(made.graph())).toEqual(["dw.emea.rates -> dw.emea.totals?"]);
  await made
    .write({ "columns.json": '{"emea.totals": ["x"], "shared.rates": ["x"]}' })
    .import(["history.log"], { schema: ["columns.json"] });
  expect(tableEdges(made.graph())).toEqual(["dw.shared.rates -> dw.emea.totals"]);
});

test("a later definition supersedes an earlier one, which --as-of still shows", async () => {
  const view = (table, night) => snowflakeRows([`CREATE OR REPLACE VIEW s.v AS SELECT x FROM s.${table}`], night);
  const made = await imported(csv([...view("a", 2), ...view("b", 1), ...view("a", 0)]));
  expect(tableEdges(made.graph())).toEqual(["dw.s.a -> dw.s.v"]);
  const then = await openGraphAsOf("2026-12-02", { cwd: made.root });
  expect(tableEdges(then.extract())).toEqual(["dw.s.b -> dw.s.v"]);
  then.close();
  expect((await made.run("upstream", "v", "--as-of", "2026-12-02 12:00")).stdout).toContain("DW.S.B");
  expect(await made.run("upstream", "v", "--as-of", "last week")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("2026-12-01"),
  });
});

test("one shape under two schemas is two steps, and under other literals or layout one", async () => {
  const made = await imported(
    snowflakeLog([
      { sql: "INSERT INTO b (x) SELECT x FROM a WHERE y IN (1, 2) AND z = 'p'", schema: "EMEA", user: "ANA" },
      { sql: "insert into b (x)\nselect x from a -- again\nwhere y in (3) and z = 'q';", schema: "EMEA", user: "BO" },
      { sql: "INSERT INTO b (x) SELECT x FROM a WHERE y IN (1, 2) AND z = 'p'", schema: "AMER" },
    ]),
  );
  const steps = made.graph().steps.map(({ writes, runs }) => [writes[0], runs.count, runs.users, runs.query]);
  expect(steps.sort()).toEqual([
    ["DW.AMER.B", 1, ["ETL"], "q-0-2"],
    ["DW.EMEA.B", 2, ["ANA", "BO"], "q-0-0"],
  ]);
});

test("plain SELECTs are usage, signed ones dashboards, and a spreadsheet's an export", async () => {
  const made = await imported(
    snowflakeLog([
      { sql: "SELECT x FROM s.t WHERE y = 1", user: "ANA" },
      { sql: "SELECT x FROM s.t", user: "BO" },
      { sql: "SELECT z FROM s.t", tag: '{"tableau-query-origins": {"workbook-luid": "w1"}}' },
      { sql: "SELECT x FROM s.u", tag: "Microsoft Excel", user: "CY" },
    ]),
  );
  expect(made.names()).toEqual(["DW.S.T", "DW.S.U", "Excel of CY", "Tableau workbook w1"]);
  const { usage } = made.dataset("DW.S.T");
  expect(usage).toMatchObject({
    count: 3,
    last: "2026-12-01T02:02:00.000Z",
    columns: { X: { count: 2, users: ["ANA", "BO"] }, Y: { count: 1 } },
  });
  expect(made.dataset("Tableau workbook w1").kind).toBe("dashboard");
  expect(made.downstream("u")).toMatchObject({ complete: false, gaps: ["unmapped-export"] });
  expect((await made.run("downstream", "t.y")).stdout).toContain("selected once by ANA");
});

test("typed-in rows are a gap, and an application's inserts an origin", async () => {
  const typed = "INSERT INTO s.typed (a) VALUES (1), (2)";
  const recurring = [1, 2, 3].map((value) => `INSERT INTO s.recurring (a) VALUES (${value})`);
  const made = await imported(snowflakeLog([typed, ...recurring, "INSERT INTO s.bound (a) VALUES (?)"]));
  expect(made.gaps().map(({ kind, datasets }) => [kind, ...datasets])).toEqual([["unmapped-import", "DW.S.TYPED"]]);
});

test("text that the log cut is a gap, whether or not it still parses", async () => {
  const cut = (head, tail) => `${head}${" ".repeat(100_000 - head.length - tail.length)}${tail}`;
  const made = await imported(
    snowflakeLog([cut("INSERT INTO s.b (x) SELECT x", "FROM s.a"), cut("INSERT INTO s.c SELECT x FROM s.a", "JOIN")]),
  );
  expect(tableEdges(made.graph())).toContain("dw.s.a -> dw.s.b");
  expect(made.upstream("b").gaps).toContain("truncated");
  expect(kindsOf(made.gaps()).filter((kind) => kind === "truncated")).toHaveLength(2);
});
