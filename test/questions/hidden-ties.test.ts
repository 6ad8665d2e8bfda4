// What depends on a column or a table with no edge to say so. The oracle in test/oracle found each kind.

import { describe, expect, test } from "vitest";
import { diff } from "../../src/index.ts";
import { committed } from "../support/git.ts";
import { kindsOf, nameOf, scanned } from "../support/project.ts";

const settings = (dialect) => ({ "lineage.yaml": `dialect: ${dialect}\nsources: ["*"]` });
const TABLE = "CREATE TABLE t (id int, a int, b int);";

async function worst(dialect, files, edits) {
  const made = committed({ ...settings(dialect), ...files }).write(edits);
  return (await diff("HEAD", { cwd: made.root })).changes[0]?.class;
}

async function impactOf(made, name) {
  const { breaks, values, rows, complete } = JSON.parse((await made.run("impact", name, "--format", "json")).stdout);
  return { breaks: breaks.flatMap(({ step }) => step.writes), values: values.map(nameOf), rows, complete };
}

test.each([
  ["postgres", "COMMENT ON COLUMN t.b IS 'x';"],
  ["snowflake", "COMMENT ON COLUMN t.b IS 'x';"],
  ["tsql", "GRANT SELECT ON OBJECT::t (b) TO analysts;"],
  ["mysql", "GRANT SELECT (a, b) ON t TO analysts;"],
  ["tsql", "CREATE STATISTICS s ON t (a, b);"],
  ["tsql", "ALTER TABLE t ADD CONSTRAINT positive CHECK (b > 0);"],
  ["oracle", "ALTER TABLE t ADD CONSTRAINT k UNIQUE (a, b);"],
  ["snowflake", "ALTER TABLE t CLUSTER BY (b);"],
  ["oracle", "CREATE TRIGGER g AFTER UPDATE OF a, b ON t BEGIN NULL; END;"],
  ["postgres", "CREATE VIEW v AS SELECT (t).b FROM t;"],
  ["postgres", "CREATE VIEW v (x, y, z) AS SELECT * FROM t;"],
  ["duckdb", "CREATE VIEW v AS SELECT * FROM t ORDER BY 3;"],
  ["bigquery", "BEGIN FOR r IN (SELECT * FROM t) DO INSERT INTO u (x) VALUES (r.b); END FOR; END;"],
])("%s: removing t.b breaks %s", async (dialect, sql) => {
  const edits = { "t.sql": "CREATE TABLE t (id int, a int);" };
  expect(await worst(dialect, { "t.sql": TABLE, "use.sql": sql }, edits)).toBe("breaking");
});

test.each([
  ["CREATE INDEX i ON t (b);", "", "harmless"],
  ["COMMENT ON COLUMN t.b IS 'x';", "", "harmless"],
  ["CREATE POLICY p ON t USING (b > 0);", "", "breaking"],
  ["CREATE POLICY p ON t USING (b > 0);", "DROP POLICY p ON t;", "changing"],
  ["CREATE VIEW v AS SELECT * FROM t;", "", "breaking"],
  ["CREATE VIEW v AS SELECT * FROM t;", "DROP VIEW v;", "harmless"],
])("after %s %s a migration that drops t.b is %s", async (earlier, first, expected) => {
  const files = { "db/1.sql": TABLE, "db/2.sql": earlier };
  expect(await worst("postgres", files, { "db/3.sql": `${first}\nALTER TABLE t DROP COLUMN b;` })).toBe(expected);
});

test("a new column breaks a bare name that two tables now have", async () => {
  const files = {
    "t.sql": TABLE,
    "u.sql": "CREATE TABLE u (id int, c int);",
    "q.sql": "SELECT c FROM t JOIN u USING (id);",
  };
  expect(await worst("mysql", files, { "t.sql": "CREATE TABLE t (id int, a int, b int, c int);" })).toBe("breaking");
  expect(await worst("mysql", files, { "t.sql": "CREATE TABLE t (id int, a int, b int, d int);" })).toBe("harmless");
});

test.each([
  ["snowflake", "CREATE TABLE u AS SELECT count(*) AS n FROM (SELECT DISTINCT * FROM t);"],
  ["trino", "CREATE TABLE u AS SELECT id FROM (SELECT id, b FROM t INTERSECT SELECT id, b FROM s);"],
  ["tsql", "IF EXISTS (SELECT 1 FROM t WHERE b > 0) DELETE FROM u;"],
  ["tsql", "SELECT DISTINCT id, b INTO #w FROM t; SELECT id INTO u FROM #w;"],
  ["tsql", "UPDATE t SET a = 1 WHERE b > 0; IF @@ROWCOUNT > 0 INSERT INTO u (x) VALUES (1);"],
  ["tsql", "CREATE PROCEDURE p AS DELETE FROM u\nGO\nIF (SELECT max(b) FROM t) > 0 EXEC p;"],
  ["mysql", "CREATE TRIGGER g AFTER INSERT ON t FOR EACH ROW BEGIN IF NEW.b > 0 THEN DELETE FROM u; END IF; END;"],
  [
    "oracle",
    "BEGIN FOR r IN (SELECT a, b FROM t) LOOP EXIT WHEN r.b > 3; INSERT INTO u (x) VALUES (1); END LOOP; END;",
  ],
])("%s: t.b, and not t.a, decides the rows of u in %s", async (dialect, sql) => {
  const made = await scanned({ ...settings(dialect), "t.sql": TABLE, "use.sql": sql });
  const rowsOf = async (name) => (await impactOf(made, name)).rows.map((table) => table.toLowerCase());
  expect(await rowsOf("t.b")).toContain("u");
  if (!sql.includes("DISTINCT *")) expect(await rowsOf("t.a")).not.toContain("u");
});

test.each([
  ["snowflake", "CREATE OR REPLACE TEMP TABLE"],
  ["spark", "CREATE OR REPLACE TEMP VIEW"],
])("%s: %s keeps nothing of the one that it replaces", async (dialect, create) => {
  const sql = ["one", "two"].map(
    (name) => `${create} w AS SELECT a FROM src.${name};\nCREATE TABLE rpt.${name} AS SELECT a FROM w;`,
  );
  const made = await scanned({ ...settings(dialect), "a.sql": sql.join("\n") });
  expect(made.upstream("rpt.two.a").nodes.map((name) => name.toLowerCase())).toEqual(["src.two.a"]);
});

describe.each([
  "CREATE TABLE raw.nov PARTITION OF raw.events FOR VALUES IN (11);",
  "CREATE TABLE raw.nov (LIKE raw.events); ALTER TABLE raw.events ATTACH PARTITION raw.nov FOR VALUES IN (11);",
])("%s", (partition) => {
  const files = {
    "db/1.sql": `CREATE TABLE raw.events (email text, month int) PARTITION BY LIST (month);\n${partition}`,
    "marts.sql": "CREATE TABLE marts.nov AS SELECT email FROM raw.nov;",
  };
  const SOURCE = { "lineage.yaml": "dialect: postgres\nsources: [raw.events]" };

  test("a reader of the partition depends on the parent", async () => {
    const made = await scanned({ ...SOURCE, ...files });
    const { breaks, values, complete } = await impactOf(made, "raw.events.email");
    expect([breaks.includes("marts.nov"), values.includes("marts.nov.email"), complete]).toEqual([true, true, true]);
    expect((await impactOf(made, "raw.events")).breaks).toContain("marts.nov");
    expect((await impactOf(made, "raw.events.month")).rows).toContain("marts.nov");
    expect(made.upstream("marts.nov.email")).toMatchObject({ nodes: ["raw.events.email", "raw.nov.email"], gaps: [] });
  });

  test("only the parent can lack an origin", async () => {
    const made = await scanned({ "lineage.yaml": "dialect: postgres", ...files });
    expect(made.gaps().map(({ kind, datasets }) => [kind, datasets])).toEqual([["unknown-origin", ["raw.events"]]]);
    await made.write({ "load.sql": "INSERT INTO raw.nov VALUES ('a', 11);" }).scan();
    expect(made.gaps()).toEqual([]);
  });

  test("what a script writes to the parent later is in the partition", async () => {
    const all = `${files["db/1.sql"]}\nINSERT INTO raw.events SELECT mail, m FROM landing;\n${files["marts.sql"]}`;
    const made = await scanned({ ...settings("postgres"), "all.sql": all });
    expect(made.upstream("marts.nov.email").nodes).toContain("landing.mail");
    expect(made.downstream("landing.mail").nodes).toContain("marts.nov.email");
  });

  test("the partition follows its parent's migrations", async () => {
    const late = { "db/2.sql": "ALTER TABLE raw.events ADD city text;", "q.sql": "SELECT city FROM raw.nov;" };
    const made = await scanned({ ...SOURCE, ...files, ...late });
    expect([kindsOf(made.gaps()), made.downstream("raw.events.city").nodes]).toEqual([
      [],
      ["q.sql.city", "raw.nov.city"],
    ]);
    expect(await worst("postgres", files, { "db/2.sql": "ALTER TABLE raw.events RENAME email TO mail;" })).toBe(
      "breaking",
    );
  });
});

test.each([
  ["ALTER TABLE t ADD c int;", "breaking"],
  ["ALTER TABLE t ADD c int; ALTER TABLE history ADD c int;", "harmless"],
  ["ALTER TABLE history DROP a;", "breaking"],
  ["ALTER TABLE t RENAME a TO c;", "harmless"],
])("an earlier migration's trigger copies whole rows, so %s is %s", async (migration, expected) => {
  const trigger = `CREATE TABLE history (LIKE t);
    CREATE FUNCTION keep() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN INSERT INTO history SELECT NEW.*; RETURN NEW; END $$;
    CREATE TRIGGER kept AFTER INSERT ON t FOR EACH ROW EXECUTE FUNCTION keep();`;
  const files = { "migrations/1.sql": TABLE, "migrations/2.sql": trigger };
  expect(await worst("postgres", files, { "migrations/3.sql": migration })).toBe(expected);
});

test.each([
  ["a, b, count(*) AS n", "1", "breaking"],
  ["count(*) AS n", "1", "breaking"],
  ["a, count(*) AS n, max(b) AS top", "1", "harmless"],
  ["a, b, count(*) AS n", "1, 2", "changing"],
])("a grouped select list that becomes %s, with GROUP BY %s, is %s", async (items, keys, expected) => {
  const view = (list, by) => ({ "v.sql": `CREATE VIEW v AS SELECT ${list} FROM t GROUP BY ${by};` });
  expect(await worst("snowflake", { "t.sql": TABLE, ...view("a, count(*) AS n", "1") }, view(items, keys))).toBe(
    expected,
  );
});

test("a new column is not harmless under an unedited DISTINCT *", async () => {
  const files = { "t.sql": TABLE, "n.sql": "CREATE VIEW n AS SELECT count(*) AS n FROM (SELECT DISTINCT * FROM t) d;" };
  expect(await worst("postgres", files, { "t.sql": "CREATE TABLE t (id int, a int, b int, c int);" })).toBe("changing");
});

test.each([
  ["CREATE TABLE t (id int, b int GENERATED ALWAYS AS (id + 1) STORED);", "CREATE TABLE t (id int);"],
  ["CREATE TABLE t AS SELECT id, b FROM s;", "CREATE TABLE t (id int);"],
])("the column that %s loses is not hidden by the loss of its sources", async (before, after) => {
  expect(await worst("postgres", { "t.sql": before, "v.sql": "SELECT b FROM t;" }, { "t.sql": after })).toBe(
    "breaking",
  );
});

test.each([
  ["CREATE PROCEDURE p() LANGUAGE sql AS $$ INSERT INTO t (a) VALUES (1) $$;", "RENAME TO u", "breaking"],
  ["CREATE VIEW v AS SELECT md5(t::text) AS hash FROM t;", "ADD c int", "changing"],
])("after %s the migration ALTER TABLE t %s is %s", async (earlier, change, expected) => {
  const files = { "migrations/1.sql": TABLE, "migrations/2.sql": earlier };
  expect(await worst("postgres", files, { "migrations/3.sql": `ALTER TABLE t ${change};` })).toBe(expected);
});

test("a DROP in an unrelated job does not free a column from its policy", async () => {
  const files = { "db/1.sql": `${TABLE}\nCREATE POLICY p ON t USING (b > 0);`, "job.sql": "DROP TABLE old CASCADE;" };
  expect(await worst("postgres", files, { "db/2.sql": "ALTER TABLE t DROP b;" })).toBe("breaking");
});

test("a table that is now made only from itself gets an incomplete answer", async () => {
  const swap = "CREATE TABLE n AS SELECT * FROM m WHERE a > 1;\nDROP TABLE m;\nALTER TABLE n RENAME TO m;";
  const script = (name) => ({ "all.sql": `${TABLE}\nCREATE TABLE ${name} AS SELECT * FROM t;\n${swap}` });
  const made = committed({ ...settings("postgres"), ...script("m") }).write(script("m2"));
  expect((await diff("HEAD", { cwd: made.root })).complete).toBe(false);
});

test("removing a column that multiplies the rows is not harmless", async () => {
  const view = (more) => ({ "v.sql": `CREATE VIEW v AS SELECT id${more} FROM t;` });
  expect(await worst("postgres", { "t.sql": TABLE, ...view(", generate_series(1, b) AS n") }, view(""))).toBe(
    "changing",
  );
});
