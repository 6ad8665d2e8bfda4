// Uses of a column that make no edge: messages, positions, and SQL that was not read.

import { describe, expect, test } from "vitest";
import { diff } from "../../src/index.ts";
import { committed } from "../support/git.ts";

const settings = (dialect) => `dialect: ${dialect}\nsources: ["*"]\n`;
const table = (columns) => `CREATE TABLE m.t (${columns.replace(/\w+/g, "$& int")});`;
const compared = (dialect, files, edits) =>
  diff("HEAD", { cwd: committed({ "lineage.yaml": settings(dialect), ...files }).write(edits).root });

/** Whether `sql` breaks where m.t goes from (id, amount, postcode) to these columns. */
async function breaks(dialect, sql, columns) {
  const files = { "t.sql": table("id, amount, postcode"), "use.sql": sql };
  return (await compared(dialect, files, { "t.sql": table(columns) })).breaking;
}

const routine = (body, declared = "r record;") =>
  `CREATE PROCEDURE m.p() LANGUAGE plpgsql AS $$ DECLARE ${declared} BEGIN ${body} END $$;`;
const loop = (body) => routine(`FOR r IN SELECT * FROM m.t LOOP ${body} END LOOP;`);
const trigger = (
  body,
) => `CREATE FUNCTION m.f() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN ${body} RETURN new; END $$;
  CREATE TRIGGER g BEFORE INSERT ON m.t FOR EACH ROW EXECUTE FUNCTION m.f();`;
const oracleTrigger = (body) => `CREATE TRIGGER g BEFORE INSERT ON m.t FOR EACH ROW BEGIN ${body} END;`;

test.each([
  ["postgres", trigger("RAISE NOTICE '%', new.postcode;")],
  ["postgres", trigger("RAISE EXCEPTION 'bad' USING DETAIL = format('%s', old.postcode);")],
  ["postgres", trigger("PERFORM pg_notify('c', new.postcode::text);")],
  ["postgres", loop("RAISE NOTICE '%', r.postcode;")],
  ["postgres", loop("ASSERT r.postcode > 0, 'bad';")],
  ["postgres", loop("OPEN c(r.postcode);")],
  ["postgres", routine("SELECT * INTO r FROM m.t; RAISE NOTICE '%', r.postcode;")],
  ["postgres", routine("RAISE NOTICE '%', r.postcode;", "r m.t%ROWTYPE;")],
  ["postgres", routine("r.postcode := 1;", "r m.t;")],
  ["postgres", "CREATE FUNCTION f(r m.t) RETURNS int LANGUAGE sql AS $$ SELECT r.postcode $$;"],
  ["oracle", "CREATE PROCEDURE p(r IN m.t%ROWTYPE) AS BEGIN dbms_output.put_line(r.postcode); END;"],
  ["oracle", "BEGIN FOR r IN (SELECT * FROM m.t) LOOP dbms_output.put_line('a' || r.postcode); END LOOP; END;"],
  ["oracle", oracleTrigger("dbms_output.put_line(:new.postcode);")],
  ["oracle", oracleTrigger("raise_application_error(-20001, :new.postcode);")],
  ["bigquery", "FOR r IN (SELECT * FROM m.t) DO RAISE USING MESSAGE = r.postcode; END FOR;"],
  ["mysql", oracleTrigger("SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = NEW.postcode;")],
  ["tsql", "PRINT (SELECT max(postcode) FROM m.t);"],
])("%s: only the loss of postcode breaks %s", async (dialect, sql) => {
  expect(await breaks(dialect, sql, "id, amount")).toBe(true);
  expect(await breaks(dialect, sql, "id, postcode")).toBe(false);
});

describe("what goes by position", () => {
  const fetch = (into) => `DECLARE c CURSOR FOR SELECT * FROM m.t; OPEN c; FETCH NEXT FROM c INTO ${into};`;
  test.each([
    ["tsql", fetch("@a, @b, @c"), true],
    ["oracle", "DECLARE a int; b int; c int; BEGIN SELECT * INTO a, b, c FROM m.t; END;", true],
    ["mysql", "SELECT * INTO @a, @b, @c FROM m.t;", true],
    ["postgres", routine("SELECT * INTO a, b, c FROM m.t;", "a int; b int; c int;"), false],
    ["snowflake", "CREATE TABLE m.u AS SELECT $3 AS p FROM m.t;", false],
    ["snowflake", "SELECT id FROM m.t WHERE $3 > 0;", false],
    ["snowflake", "SELECT x.$3 FROM m.t x;", false],
    ["postgres", "CREATE TABLE m.u AS SELECT c FROM m.t x (a, b, c);", false],
    ["postgres", "WITH x (a, b, c) AS (SELECT * FROM m.t) SELECT c FROM x;", false],
    ["postgres", "CREATE VIEW m.v (a, b, c) AS SELECT * FROM m.t;", false],
  ])("%s: %s", async (dialect, sql, needsWidth) => {
    const outcomes = [];
    for (const columns of ["id, amount", "id, k, amount, postcode", "id, postcode, amount", "id, amount, zip"])
      outcomes.push(await breaks(dialect, sql, columns));
    expect(outcomes).toEqual([true, true, true, false]);
    expect(await breaks(dialect, sql, "id, amount, postcode, k")).toBe(needsWidth);
  });

  test("a cursor that is left with one column", async () => {
    expect(await breaks("tsql", fetch("@a, @b, @c"), "id")).toBe(true);
  });
});

describe("SQL that was not read", () => {
  const CRON = "SELECT cron.schedule('0 1 * * *', $$DELETE FROM m.t WHERE postcode IS NULL$$);";
  const files = { "t.sql": table("id, postcode"), "use.sql": CRON };
  test.each([
    [
      "snowflake",
      "CREATE PROCEDURE m.p() RETURNS string LANGUAGE javascript AS $$ snowflake.execute({sqlText: 'select postcode from m.t'}); $$;",
    ],
    ["tsql", "EXEC msdb.dbo.sp_add_jobstep @job_name = N'j', @command = N'select x.[postcode] from [m].[t] x';"],
    ["postgres", CRON],
    ["postgres", routine("EXECUTE 'SELECT postcode FROM m.t WHERE ' || r.test;")],
    ["oracle", "BEGIN dbms_scheduler.create_job(job_name => 'j', job_action => 'update m.t set postcode = 1'); END;"],
    [
      "postgres",
      "CREATE PROCEDURE p(src text) LANGUAGE plpgsql AS $$ BEGIN EXECUTE format('SELECT postcode FROM %s', src); END $$; CALL p('m.t');",
    ],
  ])("%s: fails by the column that it spells out: %s", async (dialect, sql) => {
    expect(await breaks(dialect, sql, "id, amount")).toBe(true);
    expect(await breaks(dialect, sql, "id, postcode")).toBe(false);
  });

  test("fails by its table, and not by a namesake in another schema", async () => {
    expect((await compared("postgres", files, { "t.sql": "" })).breaking).toBe(true);
    expect(await breaks("postgres", CRON.replace("m.t", "other.t"), "id, amount")).toBe(false);
  });

  test("passes once its gap is accepted", async () => {
    const edit = { "t.sql": table("id") };
    const [{ mentions, unmet }] = (await compared("postgres", files, edit)).changes;
    expect([unmet[0], mentions[0].file]).toEqual(["unnamed", "use.sql"]);
    const accepted = `${settings("postgres")}accept:\n  - { gap: ${mentions[0].id}, reason: Retired }`;
    expect((await compared("postgres", files, { ...edit, "lineage.yaml": accepted })).breaking).toBe(false);
  });

  test.each([
    [CRON, true],
    ["DO $$ BEGIN EXECUTE 'UPDATE m.t SET postcode = ' || now(); END $$;", false],
  ])("in an earlier migration: %s", async (sql, expected) => {
    const earlier = { "db/1.sql": files["t.sql"], "db/2.sql": sql };
    const answer = await compared("postgres", earlier, { "db/3.sql": "ALTER TABLE m.t DROP COLUMN postcode;" });
    expect(answer.breaking).toBe(expected);
  });
});

describe("the key of an upsert", () => {
  const PLAIN = table("id, v");
  const INDEX = "CREATE UNIQUE INDEX ux ON m.t (id);";
  const upsert = (clause) => `INSERT INTO m.t (id, v) SELECT id, v FROM s WHERE true ${clause};`;
  const BY_ID = upsert("ON CONFLICT (id) DO NOTHING");

  test.each([
    ["postgres", PLAIN + INDEX, PLAIN, BY_ID, true],
    ["postgres", PLAIN + INDEX, PLAIN + INDEX.replace("UNIQUE", ""), BY_ID, true],
    ["postgres", PLAIN + INDEX, PLAIN + INDEX.replace("(id)", "(id, v)"), BY_ID, true],
    ["postgres", PLAIN + INDEX, `${PLAIN} ALTER TABLE m.t ADD PRIMARY KEY (id);`, BY_ID, false],
    ["postgres", PLAIN + INDEX + INDEX.replace("ux", "uv").replace("(id)", "(v)"), PLAIN + INDEX, BY_ID, false],
    ["sqlite", "CREATE TABLE m.t (id int PRIMARY KEY, v int);", PLAIN, BY_ID, true],
    [
      "postgres",
      `${PLAIN} ALTER TABLE m.t ADD CONSTRAINT k UNIQUE (v, id);`,
      PLAIN,
      upsert("ON CONFLICT ON CONSTRAINT k DO NOTHING"),
      true,
    ],
    [
      "mysql",
      "CREATE TABLE m.t (id int, v int, UNIQUE KEY k (id));",
      PLAIN,
      upsert("ON DUPLICATE KEY UPDATE v = 1"),
      true,
    ],
  ])("%s: %s becomes %s", async (dialect, was, now, sql, expected) => {
    expect((await compared(dialect, { "t.sql": was, "use.sql": sql }, { "t.sql": now })).breaking).toBe(expected);
  });

  test.each([
    [INDEX, "use.sql", "DROP INDEX IF EXISTS m.ux;", true],
    [INDEX, "use.sql", `DROP INDEX m.ux; ${INDEX}`, false],
    [INDEX, "db/2.sql", "DROP INDEX m.ux;", false],
    ["ALTER TABLE m.t ADD PRIMARY KEY (id);", "use.sql", "ALTER TABLE m.t DROP CONSTRAINT t_pkey;", true],
  ])("%s, an upsert in %s, and the migration %s", async (key, file, migration, expected) => {
    const answer = await compared("postgres", { "db/1.sql": PLAIN + key, [file]: BY_ID }, { "db/3.sql": migration });
    expect(answer.breaking).toBe(expected);
  });
});

test("the table that an added column reaches is counted", async () => {
  const use = "CREATE TABLE m.u AS SELECT count(*) AS n FROM (SELECT DISTINCT * FROM m.t) x;";
  const { changes } = await compared("postgres", { "t.sql": table("id"), "use.sql": use }, { "t.sql": table("id, k") });
  expect(changes[0].impact).toMatchObject({ rows: ["m.u"], counts: { table: 1 } });
});
