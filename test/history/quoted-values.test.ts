// Words in double quotes, which some dialects take for names and for strings.

import Database from "better-sqlite3";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { csv } from "../support/logs.ts";
import { imported, kindsOf, storedBytes } from "../support/project.ts";

const logOf = (dialect, ...statements) => imported(csv(statements.map((sql) => ({ sql }))), { dialect });

const WITH_VALUES = [
  'update users set pw = "hidden1" where name = "hidden2"',
  'UPDATE "users" SET "pw" = "hidden1" WHERE "name" = "hidden2"',
  'select x from users where email in ("hidden1@example.com", "hidden2")',
  'SELECT "x" FROM "users" WHERE "hidden1" = "email" OR "name" LIKE "hidden2"',
  'insert into users (a, b) values ("hidden1", lower("hidden2")), ("hidden3", 1)',
  'INSERT INTO "users" ("a") VALUES ("hidden1")',
  'INSERT INTO "users" ("a") SELECT "hidden1"',
  'INSERT INTO "t" ("a") SELECT "hidden1" AS "label" FROM "users"',
  'insert into t (a, b) select "hidden1", coalesce(nick, "hidden2") from users',
  'insert into t (a) select case kind when "hidden1" then "hidden2" else "hidden3" end from users',
  'delete from users where name between "hidden1" and "hidden2" or x is distinct from "hidden3"',
  'create table t (a text default "hidden1" check (a in ("hidden2")))',
  'create view v as select trim(name, "hidden1") as n from users where site = "https://hidden2.example.com"',
  'merge into t using s on t.id = s.id when not matched then insert (a) values ("hidden1")',
  'begin select "hidden1" from users; update users set pw = "hidden2"; end',
  'create trigger g after insert on users begin insert into log (a) select "hidden1" from users; end',
  'create table c (a int, constraint k check (a <> "hidden1")); create index i on c (a) where a = "hidden2"',
  'insert into users (a) values (1) on conflict (a) do update set pw = "hidden1"',
  'call set_password("hidden1")',
  `execute immediate 'update users set pw = "hidden1"'`,
  'update users set set pw = "hidden1" where x is distinct from "hidden2"',
];

test.each(["sqlite", "tsql", "mysql", "bigquery", "spark", "hive", undefined])(
  "no value reaches the store of a log in %s",
  async (dialect) => {
    expect(storedBytes(await logOf(dialect, ...WITH_VALUES)).match(/.{0,60}hidden\d/gi)).toBeNull();
  },
);

describe.each(["sqlite", "tsql", undefined])("in %s", (dialect) => {
  test.each([
    'INSERT INTO "report" ("total") SELECT "orders"."amount" FROM "orders"',
    'INSERT INTO "report" ("total") SELECT "amount" FROM "orders" WHERE "paid" = ? AND "day" > 1 ORDER BY "id"',
    'INSERT INTO report ("total") SELECT o."amount" AS "Sum" FROM orders o ORDER BY "Sum"',
    'UPDATE "report" SET "total" = "o"."amount" FROM "orders" AS "o" WHERE "o"."id" = "report"."id"',
  ])("a tool's names keep their lineage: %s", async (sql) => {
    const made = await logOf(dialect, sql);
    expect(made.edges()).toContain("orders.amount -> report.total identity");
    expect(kindsOf(made.gaps())).not.toContain("ambiguous-column");
  });

  test("a word that could be either is no column, and the answer says so", async () => {
    const made = await logOf(dialect, 'insert into report (total, kind) select amount, "orders" from orders');
    expect(made.dataset("orders").columns).toEqual(["amount"]);
    expect(made.upstream("report.kind")).toMatchObject({ complete: false, gaps: ["ambiguous-column"] });
    expect(made.downstream("orders.amount").gaps).toEqual(["ambiguous-column"]);
  });

  test("statements that differ only in such values are one step, and VALUES leaves no doubt", async () => {
    const made = await logOf(dialect, ...["a", "b", "c"].map((value) => `insert into t (x) values ("${value}")`));
    expect(made.graph().steps.map(({ runs }) => runs.count)).toEqual([3]);
    expect(made.gaps()).toEqual([]);
  });
});

test("where double quotes hold only names, they all stay", async () => {
  const made = await logOf("postgres", 'update t set a = "B c" where d = "2nd"');
  expect(made.edges()).toEqual(expect.arrayContaining(["t.B c -> t.a identity", "t.2nd -> t filter"]));
});

test("a hand-written statement stores no word that SQLite takes for a string", async () => {
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom('"hidden"', "a", '"b"', "1"),
      fc
        .tuple(
          fc.constantFrom("(@ || #)", "coalesce(@, #)", "(@ IN (#))", "CASE WHEN @ THEN # END"),
          tie("value"),
          tie("value"),
        )
        .map(([form, left, right]) => form.replace("@", left).replace("#", right)),
    ),
  }));
  const forms = ["UPDATE t SET a = @ WHERE #", "INSERT INTO t SELECT @, # FROM t", "SELECT (SELECT @) FROM t WHERE #"];
  const statements = fc
    .sample(fc.tuple(fc.constantFrom(...forms), value, value), { seed: 7, numRuns: 200 })
    .map(([form, left, right]) => form.replace("@", left).replace("#", right));
  // This build of SQLite refuses strings in double quotes, and so confirms that the rest is valid.
  const db = new Database(":memory:").exec("CREATE TABLE t (a, b)");
  for (const sql of statements) db.prepare(sql.replaceAll('"hidden"', "'hidden'"));
  db.close();
  const made = await logOf("sqlite", ...statements);
  expect(storedBytes(made)).not.toContain("hidden");
  expect(kindsOf(made.gaps())).not.toContain("unparsed");
});
