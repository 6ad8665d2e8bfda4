import fc from "fast-check";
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
    const { datasets, origins } = routes.find((route) => route.datasets.includes("snap"));
    expect([datasets, origins.map(nameOf)]).toEqual([["snap", "raw1"], ["raw1.v"]]);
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
    ["a staging table that is used twice", EARLIER, Array(2).fill([create, snap, create.replace("raw1", "raw2")])],
    ["a table that is rebuilt from itself", EARLIER, [[create, create.replace("raw1", "t"), snap, UPDATE]]],
    ["a table that is never made afresh", BOTH, [[FILL, snap, UPDATE]]],
    ["nights that differ in their order", BOTH, [[create, UPDATE, snap], night]],
    ["an update that runs more often", BOTH, [night, [create, UPDATE, snap, UPDATE]]],
  ])("of %s, snap comes from %j", async (_, expected, nights) => {
    expect(rawsOf(await imported(csv(nights.flatMap((queries, at) => snowflakeRows(queries, at)))))).toEqual(expected);
  });
});

test("whatever reaches a table over several nights is upstream of it, and no more where each night starts afresh", async () => {
  const TABLES = ["a", "b", "c"];
  const table = fc.constantFrom(...TABLES);
  const statement = fc.record({
    verb: fc.constantFrom("insert", "insert", "replace", "empty", "via temp"),
    to: table,
    from: fc.option(table, { freq: 3 }),
    isViewed: fc.boolean(),
  });
  const property = fc.asyncProperty(
    fc.array(statement, { minLength: 2, maxLength: 9 }),
    fc.boolean(),
    async (statements, isSplit) => {
      const sql = statements.map(({ verb, to, from, isViewed }, at) => {
        const select = `SELECT v FROM ${from === null ? `raw${at}` : isViewed ? `${from}_view` : from}`;
        if (verb === "empty") return `TRUNCATE ${to};`;
        if (verb === "replace") return `CREATE OR REPLACE TABLE ${to} AS ${select};`;
        if (verb === "insert") return `INSERT INTO ${to} (v) ${select};`;
        return `CREATE TEMP TABLE t${at} AS ${select}; TRUNCATE ${to}; INSERT INTO ${to} (v) SELECT v FROM t${at};`;
      });
      // Each table's raw sources, when the statements are really run, and all that it has ever held.
      const [holds, held] = [{}, {}];
      for (const { verb, to, from, at } of Array(10)
        .fill(statements.map((each, at) => ({ ...each, at })))
        .flat()) {
        const rows = verb === "empty" ? [] : from === null ? [`raw${at}.v`] : (holds[from] ?? []);
        holds[to] = [...new Set([...(verb === "insert" ? (holds[to] ?? []) : []), ...rows])];
        held[to] = [...new Set([...(held[to] ?? []), ...rows])].sort();
      }
      const files = isSplit
        ? {
            ...Object.fromEntries(sql.map((text, at) => [`s${at}.sql`, text])),
            "run.sql": sql.map((_, at) => `\\i s${at}.sql`).join("\n"),
          }
        : { "job.sql": sql.join("\n") };
      const views = TABLES.map((name) => `CREATE VIEW ${name}_view AS SELECT v FROM ${name};`).join("\n");
      const made = await inPostgres({ ...files, "views.sql": views });
      const isAfresh = statements.every(
        ({ verb, to, from }, at) =>
          (verb === "empty" ||
            from === null ||
            statements.slice(0, at).some((earlier) => earlier.to === from && earlier.verb !== "insert")) &&
          (verb !== "replace" ||
            statements.every((other) => other.to !== to || other.verb === "replace" || other.verb === "insert")),
      );
      for (const [name, raws] of Object.entries(held)) {
        const found = made.upstream(`${name}.v`).nodes.filter((node) => node.startsWith("raw"));
        expect(found).toEqual(isAfresh ? raws : expect.arrayContaining(raws));
        for (const raw of raws) {
          expect(made.downstream(raw).nodes).toContain(`${name}.v`);
          expect(made.upstream(name).nodes).toContain(raw.slice(0, -2));
          expect(made.downstream(raw.slice(0, -2)).nodes).toContain(name);
        }
      }
    },
  );
  await fc.assert(property, { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: Number(process.env.FUZZ_RUNS ?? 40) });
});
