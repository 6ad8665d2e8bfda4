import { describe, expect, test } from "vitest";
import { csv, snowflakeRows } from "../support/logs.ts";
import { imported, nameOf, scanned } from "../support/project.ts";

const CREATE = "CREATE TABLE t AS SELECT id, v FROM raw1;";
const FILL = "INSERT INTO t (id, v) SELECT id, v FROM raw1;";
const SNAP = "CREATE TABLE snap AS SELECT id, v FROM t;";
const UPDATE = "UPDATE t SET v = raw2.v FROM raw2 WHERE raw2.id = t.id;";

/** The raw tables that snap.v comes from. The four walks between them must agree. */
function rawsOf(made) {
  const isIn = (nodes, name) => nodes.some((node) => node.toLowerCase().replace("dw.public.", "") === name);
  return ["raw1", "raw2"].filter((raw) => {
    const found = isIn(made.upstream("snap.v").nodes, `${raw}.v`);
    expect(isIn(made.upstream("snap").nodes, raw), `upstream of snap: ${raw}`).toBe(found);
    expect(isIn(made.downstream(`${raw}.v`).nodes, "snap.v"), `downstream of ${raw}.v`).toBe(found);
    expect(isIn(made.downstream(raw).nodes, "snap"), `downstream of ${raw}`).toBe(found);
    return found;
  });
}

const [EARLIER, LATER, BOTH] = [["raw1"], ["raw2"], ["raw1", "raw2"]];
const inPostgres = (files) => scanned(files, { dialect: "postgres" });

describe("in one script", () => {
  test.each([
    ["the table is made afresh", EARLIER, [CREATE, SNAP, UPDATE]],
    ["it is truncated", EARLIER, ["TRUNCATE t;", FILL, SNAP, UPDATE]],
    ["all its rows are deleted", EARLIER, ["DELETE FROM t;", FILL, SNAP, UPDATE]],
    [
      "it is dropped first",
      EARLIER,
      ["DROP TABLE t; CREATE TABLE IF NOT EXISTS t (id int, v int);", FILL, SNAP, UPDATE],
    ],
    [
      "the read is through views",
      EARLIER,
      [CREATE, "CREATE VIEW a AS SELECT * FROM t; CREATE VIEW b AS TABLE a;", SNAP.replace(" t;", " b;"), UPDATE],
    ],
    [
      "a temporary copy is taken in time",
      EARLIER,
      [CREATE, "CREATE TEMP TABLE c AS TABLE t;", UPDATE, SNAP.replace(" t;", " c;")],
    ],
    [
      "it is a procedure's body",
      EARLIER,
      ["CREATE PROCEDURE p() AS $$ BEGIN TRUNCATE t;", FILL, SNAP, UPDATE, "END $$ LANGUAGE plpgsql;"],
    ],
    ["a staging table is used twice", LATER, ["TRUNCATE t;", FILL, "TRUNCATE t;", FILL.replace("raw1", "raw2"), SNAP]],
    ["the write comes first", BOTH, [CREATE, UPDATE, SNAP]],
    ["last night's rows are still there", BOTH, [FILL, SNAP, UPDATE]],
    ["the table is made only if absent", BOTH, ["CREATE TABLE IF NOT EXISTS t (id int, v int);", FILL, SNAP, UPDATE]],
    ["only some rows are deleted", BOTH, ["DELETE FROM t WHERE random() < 0.5;", FILL, SNAP, UPDATE]],
    [
      "the table is emptied under a condition",
      BOTH,
      ["DO $$ BEGIN IF random() < 0.5 THEN TRUNCATE t; END IF; END $$;", FILL, SNAP, UPDATE],
    ],
    ["psql may skip the TRUNCATE", BOTH, ["\\if :full\nTRUNCATE t;\n\\endif", FILL, SNAP, UPDATE]],
    ["the TRUNCATE is rolled back", BOTH, ["BEGIN; TRUNCATE t; ROLLBACK;", FILL, SNAP, UPDATE]],
    ["they are in a loop", BOTH, [CREATE, "DO $$ BEGIN FOR i IN 1..2 LOOP", SNAP, UPDATE, "END LOOP; END $$;"]],
    ["the reader is a view", BOTH, [CREATE, SNAP.replace("TABLE", "VIEW"), UPDATE]],
    [
      "a materialized view lies between",
      BOTH,
      [CREATE, "CREATE MATERIALIZED VIEW m AS TABLE t;", SNAP.replace(" t;", " m;"), UPDATE],
    ],
    [
      "a temporary view is read later",
      BOTH,
      [CREATE, "CREATE TEMP VIEW c AS TABLE t;", UPDATE, SNAP.replace(" t;", " c;")],
    ],
    ["the write is in a procedure", BOTH, [CREATE, SNAP, "CREATE PROCEDURE p() AS $$", UPDATE, "$$ LANGUAGE sql;"]],
    [
      "the read is prepared",
      BOTH,
      [CREATE, "PREPARE s AS INSERT INTO snap (v) SELECT v FROM t;", UPDATE, "EXECUTE s;"],
    ],
    [
      "the table is rebuilt from itself",
      BOTH,
      [
        "TRUNCATE t;",
        FILL,
        UPDATE,
        "CREATE TEMP TABLE c AS SELECT id, v FROM t; TRUNCATE t; INSERT INTO t (id, v) SELECT id, v FROM c;",
        SNAP,
      ],
    ],
    [
      "a variable outlives the rows",
      BOTH,
      [
        "DO $$ DECLARE x int; BEGIN TRUNCATE t;",
        FILL,
        UPDATE,
        "SELECT v INTO x FROM t; TRUNCATE t; INSERT INTO snap (v) SELECT x + v FROM t; END $$;",
      ],
    ],
    ["readers need the columns that CREATE gave", BOTH, [CREATE, "TRUNCATE t;", FILL.replace("raw1", "raw2"), SNAP]],
  ])("where %s, snap comes from %j", async (_, expected, statements) => {
    expect(rawsOf(await inPostgres({ "job.sql": statements.join("\n") }))).toEqual(expected);
  });

  test.each([
    ["tsql", EARLIER, `SELECT id, v INTO t FROM raw1; SELECT id, v INTO snap FROM t; ${UPDATE}`],
    ["tsql", BOTH, `TRUNCATE TABLE t; ${FILL} again: INSERT snap (v) SELECT v FROM t; ${UPDATE} GOTO again;`],
    ["tsql", BOTH, `TRUNCATE TABLE t WITH (PARTITIONS (2)); ${FILL} INSERT snap (v) SELECT v FROM t; ${UPDATE}`],
    ["snowflake", BOTH, `${CREATE} ${UPDATE} CREATE OR REPLACE TABLE t AS SELECT id, v FROM t; ${SNAP}`],
    ["snowflake", BOTH, `TRUNCATE t; ${FILL} ${SNAP.replace(" t;", " t AT (OFFSET => -600);")} ${UPDATE}`],
    ["snowflake", BOTH, `${CREATE} CREATE DYNAMIC TABLE snap TARGET_LAG = '1 hour' AS SELECT v FROM t; ${UPDATE}`],
    [
      "hive",
      BOTH,
      `DROP TABLE t; CREATE EXTERNAL TABLE t (id int, v int) LOCATION '/t'; ${FILL} ${SNAP} ${FILL.replace("raw1", "raw2")}`,
    ],
  ])("in %s, snap comes from %j: %s", async (dialect, expected, sql) => {
    expect(rawsOf(await scanned({ "job.sql": sql }, { dialect }))).toEqual(expected);
  });

  test("the table itself still comes from every write, and a column from what was there when it was set", async () => {
    const made = await inPostgres({ "job.sql": `${CREATE} UPDATE t SET id = v; ${UPDATE}` });
    expect(made.upstream("t.v").nodes).toEqual(["raw1.v", "raw2.v"]);
    expect(made.upstream("t.id").nodes).toEqual(["raw1.id", "raw1.v", "t.v"]);
  });

  test("impact, sensitive and routes keep to the order", async () => {
    const made = await inPostgres({
      "job.sql": [CREATE, SNAP, UPDATE].join("\n"),
      "lineage.yaml": "sources: [raw1, raw2]\ndatasets: { raw2: { columns: { v: { tags: [pii] } } } }",
    });
    expect(made.ask((graph) => graph.impact("raw2.v")).values.map(nameOf)).toEqual(["t.v"]);
    expect(made.ask((graph) => graph.sensitive()).trails[0].sightings.map(nameOf)).toEqual(["t.v"]);
    const [{ routes }] = made.ask((graph) => graph.routes("v")).forks;
    expect(routes.find(({ datasets }) => datasets.includes("snap")).origins.map(nameOf)).toEqual(["raw1.v"]);
    expect(made.exported("json")).not.toContain("resets");
  });

  test("a copy that is taken while a column is hashed is hashed", async () => {
    const made = await inPostgres({
      "job.sql": `CREATE TABLE t AS SELECT id, md5(v) AS v FROM raw2; ${SNAP} ${UPDATE}`,
      "lineage.yaml": "datasets: { raw2: { columns: { v: { tags: [pii] } } } }",
    });
    const { sightings } = made.ask((graph) => graph.sensitive()).trails[0];
    expect(sightings.map((seen) => `${nameOf(seen)} ${seen.form}`)).toEqual(["t.v copy", "snap.v hashed"]);
  });
});

describe("across scripts", () => {
  const named = (...paths) => Object.fromEntries([CREATE, SNAP, UPDATE].map((sql, at) => [paths[at], sql]));
  const [FILES, RUNNER] = [named("c.sql", "b.sql", "a.sql"), "\\i c.sql\n\\i b.sql\n\\i a.sql\n"];

  test.each([
    ["nothing orders them", BOTH, FILES],
    ["a runner does", EARLIER, { ...FILES, "run.sql": RUNNER }],
    [
      "runners are nested",
      EARLIER,
      { ...FILES, "run.sql": "\\ir jobs/first\n\\i a.sql", "jobs/first.sql": "\\ir ../c.sql\n\\i /opt/app/b.sql" },
    ],
    ["the runner has statements of its own", EARLIER, { "b.sql": SNAP, "run.sql": `${CREATE}\n\\i b.sql\n${UPDATE}` }],
    ["the runner updates first", BOTH, { "b.sql": SNAP, "run.sql": `${CREATE}\n${UPDATE}\n\\i b.sql\n` }],
    ["one is run twice", BOTH, { ...FILES, "run.sql": `${RUNNER}\\i b.sql\n` }],
    ["another runner runs one too", BOTH, { ...FILES, "run.sql": RUNNER, "hourly.sql": "\\i b.sql\n" }],
    [
      "runners include each other",
      BOTH,
      { ...FILES, "run.sql": `${RUNNER}\\i b2.sql`, "b2.sql": "\\i b.sql\n\\i run.sql" },
    ],
    ["they are numbered", EARLIER, named("9_c.sql", "10_b.sql", "11_a.sql")],
    [
      "a runner overrules their numbers",
      BOTH,
      { ...named("1.sql", "2.sql", "3.sql"), "run.sql": "\\i 1.sql\n\\i 3.sql\n\\i 2.sql" },
    ],
    ["migrations run once", EARLIER, { "V1__a.sql": FILL, "V2__b.sql": SNAP, "V3__c.sql": UPDATE }],
    ["numbered scripts may run again", BOTH, { "1_a.sql": FILL, "2_b.sql": SNAP, "3_c.sql": UPDATE }],
    [
      "the schema may be made only once",
      BOTH,
      { "0.sql": "CREATE TABLE t (id int, v int)", "1.sql": FILL, "2.sql": SNAP, "3.sql": UPDATE },
    ],
    ["the update is no migration", BOTH, named("V1__a.sql", "V2__b.sql", "nightly.sql")],
    [
      "a later migration replaces the view that was read",
      EARLIER,
      {
        "V1__a.sql": CREATE.replace("TABLE", "VIEW"),
        "V2__b.sql": SNAP,
        "V3__c.sql": "CREATE OR REPLACE VIEW t AS SELECT id, v FROM raw2",
      },
    ],
  ])("where %s, snap comes from %j", async (_, expected, files) => {
    expect(rawsOf(await inPostgres(files))).toEqual(expected);
  });

  test("sqlcmd's :r is a runner", async () => {
    const files = {
      "sql/c.sql": "SELECT id, v INTO t FROM raw1",
      "sql/b.sql": "SELECT v INTO snap FROM t",
      "sql/a.sql": UPDATE,
    };
    const runner = ":r .\\sql\\c.sql\nGO\n:r .\\sql\\b.sql\nGO\n:r .\\sql\\a.sql\n";
    expect(rawsOf(await scanned({ ...files, "run.sql": runner }, { dialect: "tsql" }))).toEqual(EARLIER);
  });
});

describe("in a log", () => {
  const [create, snap] = [CREATE, SNAP].map((sql) => sql.replace("CREATE", "CREATE OR REPLACE"));
  const night = [create, snap, UPDATE];

  test.each([
    ["one night", EARLIER, [night]],
    ["several nights", EARLIER, [night, night, night]],
    ["a table that is never made afresh", BOTH, [[FILL, snap, UPDATE]]],
    ["nights that differ in their order", BOTH, [[create, UPDATE, snap], night]],
    ["an update that runs more often", BOTH, [night, [create, UPDATE, snap, UPDATE]]],
  ])("of %s, snap comes from %j", async (_, expected, nights) => {
    expect(rawsOf(await imported(csv(nights.flatMap((queries, at) => snowflakeRows(queries, at)))))).toEqual(expected);
  });
});
