// Which logged statements took effect, and on which tables.

import { expect, test } from "vitest";
import { openGraphAsOf } from "../../src/index.ts";
import { csv, postgresLog, snowflakeLog, snowflakeRows } from "../support/logs.ts";
import { imported, kindsOf, project, scanned, storedBytes, tableEdges } from "../support/project.ts";

const fill = (to, from) => `INSERT INTO ${to} (x) SELECT x FROM ${from}`;
const make = (to, from) => `CREATE TABLE ${to} AS SELECT x FROM ${from}`;
const fails = (sql, severity = "ERROR") => [sql, [1, `${severity}:  it went wrong`], [1, `STATEMENT:  ${sql}`]];

test.each([
  [
    "a failed COMMIT ends its transaction",
    ["BEGIN", fill("s.a", "s.bad"), ...fails("COMMIT"), fill("s.a", "s.ok")],
    ["s.ok -> s.a"],
  ],
  [
    "a batch may commit before it fails",
    fails(`BEGIN; ${fill("s.a", "s.ok")}; COMMIT; SELECT 1 / 0`),
    ["s.ok -> s.a?"],
  ],
  [
    "a connection is ended mid-statement",
    [fill("s.a", "s.ok"), ...fails(fill("s.a", "s.bad"), "FATAL")],
    ["s.ok -> s.a"],
  ],
  [
    "a failure spares an earlier run of its shape",
    [fill("s.a", "s.ok"), ...fails(fill("s.a", "s.ok"))],
    ["s.ok -> s.a"],
  ],
  [
    "AND CHAIN begins again",
    ["BEGIN", fill("s.a", "s.ok"), "COMMIT AND CHAIN", fill("s.a", "s.bad"), "ROLLBACK"],
    ["s.ok -> s.a"],
  ],
  [
    "PREPARE runs nothing",
    [`PREPARE p AS ${fill("s.a", "s.bad")}`, `PREPARE q AS ${fill("s.a", "s.ok")}`, "EXECUTE q"],
    ["s.ok -> s.a"],
  ],
  [
    "ROLLBACK undoes a SET",
    ["SET search_path = s", "BEGIN", "SET search_path = c", "ROLLBACK", make("t", "s.a")],
    ["s.a -> s.t"],
  ],
  ["set_config sets the path", ["SELECT set_config('search_path', 's', false)", make("t", "s.a")], ["s.a -> s.t"]],
  [
    "ON COMMIT DROP uncovers a real table",
    [
      "SET search_path = s",
      "BEGIN",
      "CREATE TEMP TABLE t ON COMMIT DROP AS SELECT x FROM s.a",
      fill("s.p", "t"),
      "COMMIT",
      fill("s.o", "t"),
    ],
    ["s.a -> s.p", "s.t -> s.o"],
  ],
  [
    "IF NOT EXISTS may do nothing",
    [make("s.t", "s.a"), make("IF NOT EXISTS s.t", "s.b")],
    ["s.a -> s.t", "s.b -> s.t?"],
  ],
  [
    "a rebuild outdates earlier inserts",
    [fill("s.t", "s.old"), "DROP TABLE s.t", make("s.t", "s.b")],
    ["s.b -> s.t", "s.old -> s.t?"],
  ],
  [
    "a backup keeps its old source",
    [make("s.t", "s.a"), "ALTER TABLE s.t RENAME TO kept", make("s.t", "s.b")],
    ["s.a -> s.t?", "s.b -> s.t", "s.t -> s.kept?"],
  ],
  [
    "a bare name and a fuller one are both created",
    ["CREATE TABLE t (x int)", "CREATE TABLE s.t (x int)", make("s.o", "t")],
    ["public.t -> s.o"],
  ],
])("%s", async (_, lines, edges) => {
  const made = await imported(postgresLog(lines));
  expect(tableEdges(made.graph()).map((edge) => edge.replaceAll("dw.", ""))).toEqual(edges);
});

test("one bare name in two databases is two tables", async () => {
  const log = postgresLog([make("o", "a"), [2, `LOG:  statement: ${make("o", "b")}`]]).replace(
    "[2] etl@dw",
    "[2] etl@dev",
  );
  expect(tableEdges((await imported(log)).graph())).toEqual([
    "dev.public.b -> dev.public.o",
    "dw.public.a -> dw.public.o",
  ]);
});

test.each([
  ["SUCCESS", ["dw.s.b -> dw.s.a"]],
  ["FAIL", []],
])("a query that was running and ends in %s is settled in either order", async (status, edges) => {
  const files = {
    "1.csv": snowflakeLog([{ sql: fill("s.a", "s.b"), status: "RUNNING" }]),
    "2.csv": snowflakeLog([{ sql: fill("s.a", "s.b"), status }]),
  };
  for (const order of [
    ["1.csv", "2.csv"],
    ["2.csv", "1.csv"],
  ]) {
    const made = project(files);
    await made.import(order);
    expect(tableEdges(made.graph())).toEqual(edges);
  }
});

test("a schema that is swapped, renamed or cloned is a gap on its tables", async () => {
  for (const move of [
    "ALTER SCHEMA prod SWAP WITH stg",
    "ALTER SCHEMA stg RENAME TO prod",
    "CREATE SCHEMA prod CLONE stg",
  ]) {
    const made = await imported(snowflakeLog([make("stg.t", "raw.a"), move, fill("r.report", "prod.t")]));
    expect(made.downstream("raw.a").gaps).toEqual(["unfollowed"]);
    expect(made.upstream("report").gaps).toContain("unfollowed");
  }
});

test("a broken row stays a caveat until its log is forgotten", async () => {
  const rows = snowflakeRows([fill("s.a", "s.b"), fill("s.c", "s.a")]);
  const made = await imported(csv([{ ...rows[0], START_TIME: "yesterday" }, rows[1]]));
  expect(made.downstream("s.a").caveats).toEqual(["truncated"]);
  expect((await made.run("forget", "history.log")).stdout).toContain("Removed  history.log (2026-12-01 02:00");
  expect(made.gaps()).toEqual([]);
});

test("a temporary table that nothing is seen to fill is a gap", async () => {
  const made = await imported(csv([{ sql: fill("g", "#elsewhere") }]), { dialect: "tsql", map: { sql: "sql" } });
  expect(made.upstream("g")).toMatchObject({ complete: false, gaps: ["dynamic-sql"] });
});

test.each([
  ["spark", "INSERT INTO a SELECT * FROM csv.`s3a://key:hidden1@bucket/f`"],
  ["tsql", 'BEGIN EXEC dbo.set_password bob, hidden1, "hidden2" END'],
  ["tsql", 'INSERT INTO a SELECT $777001 FROM b WHERE email = "hidden1@example.com"'],
  ["clickhouse", "INSERT INTO a SELECT * FROM url('https://example.com/f;jsessionid=hidden1#hidden2')"],
  ["clickhouse", "INSERT INTO FUNCTION url('https://hooks.example.com/services/T0/hidden1') SELECT x FROM a"],
])("%s keeps the values out of %s", async (dialect, sql) => {
  const made = await imported(csv([{ sql }]), { dialect, map: { sql: "sql" } });
  expect(storedBytes(made)).not.toMatch(/hidden\d|777001/);
  expect(kindsOf(made.gaps())).not.toContain("unparsed");
});

test("the text of a failed statement is not kept", async () => {
  const made = await imported(
    postgresLog([fill("s.a", "s.b"), ...fails('UPDATE s.a SET x = 1 WHERE name = "hidden"')]),
  );
  expect(storedBytes(made)).not.toContain("hidden");
});

test("a tool's mark counts in a comment, and not in a string", async () => {
  const made = await imported(snowflakeLog(["SELECT x FROM s.a WHERE note = '-- Metabase:: userID: 7'"]));
  expect(made.names()).toEqual(["DW.S.A"]);
});

test.each([
  ["SELECT a.x FROM a LEFT JOIN b ON a.id = b.id", "SELECT a.x FROM a JOIN b ON a.id = b.id"],
  ["SELECT DISTINCT x FROM a", "SELECT x FROM a"],
  ["SELECT x FROM a UNION SELECT x FROM b", "SELECT x FROM a UNION ALL SELECT x FROM b"],
])("drift tells %s from %s", async (committed, ran) => {
  const made = await scanned({
    "q.sql": `INSERT INTO t (x) ${committed};`,
    "h.csv": snowflakeLog([`INSERT INTO t (x) ${ran}`]),
  });
  await made.import(["h.csv"]);
  expect(made.ask((graph) => graph.drift())).toMatchObject({ matching: 0, uncommitted: [{}], neverRun: [{}] });
});

test("--as-of refuses a day that is not one, or that no log reaches back to", async () => {
  const { root } = await imported(snowflakeLog([fill("s.a", "s.b")]));
  await expect(openGraphAsOf("2026-02-30", { cwd: root })).rejects.toThrow("takes a date");
  await expect(openGraphAsOf("2026-02-03", { cwd: root })).rejects.toThrow("logs begin at 2026-12-01");
});
