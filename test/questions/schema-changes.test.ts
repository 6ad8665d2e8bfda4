import { expect, test } from "vitest";
import { diff } from "../../src/index.ts";
import { committed } from "../support/git.ts";
import { kindsOf, nameOf, project, scanned } from "../support/project.ts";

async function changes(files, edits) {
  const made = committed({ "lineage.yaml": 'dialect: postgres\nsources: ["*"]', ...files }).write(edits);
  const answer = await diff("HEAD", { cwd: made.root });
  return answer.changes.map((change) => `${change.class}: ${nameOf(change)} ${change.change}`);
}

const TABLE = "CREATE TABLE t (id int, a int, b int);";
const READER = "CREATE VIEW v AS SELECT b FROM t;";

test.each([
  ["drops a table", TABLE, "DROP TABLE t;", ["breaking: t removed"]],
  ["renames a table", TABLE, "ALTER TABLE t RENAME TO u;", ["breaking: t renamed"]],
  ["drops a column of a table with no DDL", "", "ALTER TABLE t DROP COLUMN b;", ["breaking: t.b removed"]],
  ["renames a column of a table with no DDL", "", "ALTER TABLE t RENAME b TO c;", ["breaking: t.b renamed"]],
  [
    "makes a view again, narrower",
    "CREATE VIEW t AS SELECT a, b FROM s;",
    "DROP VIEW t; CREATE VIEW t AS SELECT a FROM s;",
    ["breaking: t.b removed"],
  ],
  [
    "undoes its drop only in its rollback",
    TABLE,
    "-- +goose Up\nALTER TABLE t DROP COLUMN b;\n-- +goose Down\nALTER TABLE t ADD COLUMN b int;",
    ["breaking: t.b removed"],
  ],
  [
    "drops a column that only an earlier backfill names",
    `${TABLE}\nUPDATE t SET b = a;`,
    "ALTER TABLE t DROP COLUMN a;",
    ["harmless: t.a removed"],
  ],
])("a new migration that %s", async (_, first, second, expected) => {
  expect(await changes({ "db/V2__a.sql": first, "v.sql": READER }, { "db/V10__b.sql": second })).toEqual(expected);
});

test("a migration sees a table as the earlier ones left it, and rollbacks are counted", async () => {
  const made = await scanned({
    "lineage.yaml": "sources: [t]",
    "db/1_a/up.sql": TABLE,
    "db/1_a/down.sql": "DROP TABLE t;",
    "db/2_b/up.sql": "UPDATE t SET b = a;",
    "db/10_c/up.sql": "ALTER TABLE t DROP COLUMN a;",
    "db/10_c/down.sql": "ALTER TABLE t ADD COLUMN a int;",
  });
  expect([made.dataset("t").columns, made.gaps()]).toEqual([["id", "b"], []]);
  expect((await made.run("scan")).stdout).toContain("2 for rolling a migration back");
  await made.write({ "late.sql": "SELECT a FROM t;" }).scan();
  expect(kindsOf(made.gaps())).toEqual(["missing-column"]);
});

test.each([
  "COPY t (id, b) FROM '/x.csv';",
  "COPY t FROM '/x.csv';",
  "-- lineage: dialect=bigquery\nCREATE VIEW v AS SELECT * EXCEPT (b) FROM t;",
  "CREATE UNIQUE INDEX i ON t (lower(b));",
  "CREATE TABLE u (x int REFERENCES t (b));",
  "ALTER TABLE u ADD FOREIGN KEY (x) REFERENCES t (b);",
  "CREATE POLICY p ON t USING (b = 1);",
  "CREATE FUNCTION f() RETURNS int LANGUAGE plpgsql AS $$ DECLARE x t.b%TYPE; BEGIN RETURN 1; END $$;",
  "CREATE TABLE u (id int, a int, b int); CREATE VIEW v AS SELECT * FROM t UNION ALL SELECT * FROM u;",
])("taking a column out breaks %s", async (user) => {
  expect(await changes({ "t.sql": TABLE, "user.sql": user }, { "t.sql": "CREATE TABLE t (id int, a int);" })).toContain(
    "breaking: t.b removed",
  );
});

test("a dashboard that names no columns may use the one that goes", async () => {
  const yaml = "sources: [t]\nsteps:\n  - { name: Board, reads: [t], writes: [board] }";
  expect(
    await changes({ "t.sql": TABLE, "lineage.yaml": yaml }, { "t.sql": "CREATE TABLE t (id int, a int);" }),
  ).toEqual(["changing: t.b removed"]);
});

test("a column in the middle shifts an INSERT from a star", async () => {
  const files = {
    "t.sql": TABLE,
    "h.sql": "CREATE TABLE h (id int, a int, b int, c int);\nINSERT INTO h SELECT * FROM t;",
  };
  expect(await changes(files, { "t.sql": "CREATE TABLE t (id int, n int, a int, b int);" })).toContain(
    "changing: h.a redefined",
  );
});

const double = (factor) => `CREATE FUNCTION f(x int) RETURNS int LANGUAGE sql AS $$ SELECT x * ${factor} $$;`;
const withRate = (rate) =>
  `-- lineage: dialect=snowflake\nSET rate = ${rate};\n\nCREATE TABLE w AS SELECT a * $rate AS r FROM t;`;

test.each([
  ["a function's body", double(2), double(3), ["changing: f redefined"]],
  ["a function that is still called", double(2), "", ["breaking: f removed"]],
  ["a variable's value", withRate(1), withRate(2), ["changing: W redefined"]],
  ["a loader", "INSERT INTO t SELECT * FROM s;", "", ["changing: t unfilled"]],
  ["OR REPLACE", "CREATE VIEW w AS SELECT a FROM t;", "CREATE OR REPLACE VIEW w AS SELECT a FROM t;", []],
  [
    "one of two statements on a line",
    "CREATE TABLE p (a int); CREATE TABLE q (a int);",
    "CREATE TABLE p (a text); CREATE TABLE q (a int);",
    ["changing: p redefined"],
  ],
])("an edit to %s", async (_, before, after, expected) => {
  const files = { "a.sql": before, "v.sql": "CREATE VIEW v AS SELECT f(b) AS c FROM t;" };
  expect(await changes(files, { "a.sql": after })).toEqual(expected);
});

test("what a foreign key, a policy or a load needs is not safe to drop", async () => {
  const made = await scanned({
    "a.sql": `${TABLE}\nCREATE TABLE kinds (id int);\nCREATE TABLE u (kind int REFERENCES kinds (id));
      CREATE POLICY p ON t USING (a = 1);\nINSERT INTO t (b) SELECT x FROM s;\nCREATE VIEW v AS SELECT id FROM t;`,
  });
  const { unused } = made.ask((graph) => graph.unused({ columns: true }));
  expect(Object.fromEntries(unused.map((idle) => [nameOf(idle), idle.reasons[0]]))).toMatchObject({
    kinds: "a foreign key depends on it (a.sql:3)",
    "t.a": "a policy depends on it (a.sql:4)",
    "t.b": "a.sql:5 writes it, and must change first",
  });
});

test.each([
  ["c int NOT NULL", "breaking"],
  ["c numeric(9, 2) NOT NULL DEFAULT 0", "harmless"],
])("adding %s, which an INSERT leaves out, is %s", async (column, verdict) => {
  const files = { "db/1.sql": TABLE, "job.sql": "INSERT INTO t SELECT id, a, b FROM s;" };
  expect(await changes(files, { "db/2.sql": `ALTER TABLE t ADD COLUMN ${column};` })).toEqual([
    `${verdict}: t.c added`,
  ]);
});

test("a view has the edges of its last migration", async () => {
  const made = await scanned({ "db/1.sql": READER, "db/2.sql": "CREATE OR REPLACE VIEW v AS SELECT a FROM t;" });
  expect(made.edges()).toEqual(["t.a -> v.a identity"]);
  await made.write({ "db/2.sql": null }).scan();
  expect(made.edges()).toEqual(["t.b -> v.b identity"]);
});

test("coverage counts the same with and without a limit, after any edit", async () => {
  const made = project();
  const [first, second] = ["INSERT INTO t (id) SELECT x FROM s;", "INSERT INTO dw.t (a) SELECT y + 1 FROM s;"];
  const edits = [
    {
      "ddl.sql": TABLE,
      "one.sql": first,
      "many.sql": `CREATE TABLE w AS SELECT ${Array.from({ length: 70 }, (_, at) => `c${at}`)} FROM s;`,
    },
    { "two.sql": second },
    { "three.sql": "INSERT INTO other.t (a) SELECT y FROM s;" },
    { "three.sql": null, "one.sql": null },
    { "ddl.sql": "CREATE TABLE t (a int);" },
    { "lineage.yaml": "sources: [t]" },
  ];
  for (const edit of edits) {
    await made.write(edit).scan();
    const [limited, whole] = made.ask((graph) => [graph.coverage(undefined, 0), graph.coverage()]);
    expect(limited.counts).toEqual(whole.counts);
  }
});
