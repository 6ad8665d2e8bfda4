import { expect, test } from "vitest";
import { diff } from "../../src/index.ts";
import { commit, committed, git } from "../support/git.ts";
import { snowflakeLog } from "../support/logs.ts";
import { kindsOf, nameOf, project, storedBytes } from "../support/project.ts";

const WAREHOUSE = {
  "lineage.yaml": 'sources: ["raw.*"]\ndatasets:\n  reports.weekly: { owner: finance }\n',
  "raw.sql": "CREATE TABLE raw.payments (id int, amount int, note text);",
  "staging.sql": "CREATE VIEW staging.payments AS SELECT * FROM raw.payments;",
  "marts.sql": "CREATE TABLE marts.payments AS SELECT * FROM staging.payments;",
  "report.sql": "CREATE VIEW reports.weekly AS\nSELECT sum(amount) AS revenue\nFROM marts.payments;",
};

async function changesAfter(edits, files = WAREHOUSE) {
  const { changes } = await diff("HEAD", { cwd: committed(files).write(edits).root });
  return changes.map((change) => `${change.class}: ${nameOf(change)} ${change.change} ${change.to ?? ""}`.trim());
}

test("a rename in a raw table breaks a report three steps down", async () => {
  const made = committed({ ...WAREHOUSE, ".github/CODEOWNERS": "*.sql @everyone\n/report.sql @analysts" });
  await made.run("scan");
  made.write({ "raw.sql": "CREATE TABLE raw.payments (id int, cents int, note text);" });
  const before = [git(made, "status", "--porcelain"), storedBytes(made)];
  const { status, stdout } = await made.run("diff", "HEAD");
  expect(status).toBe(1);
  expect(stdout).toContain("- `raw.payments.amount` is renamed to `cents`");
  expect(stdout).toContain(
    "Breaks: `reports.weekly` names `marts.payments.amount`, which SELECT \\* brings through `staging.payments`, `marts.payments` (report.sql:2)",
  );
  expect(stdout).toContain("Warn: finance, @everyone, @analysts");
  expect([git(made, "status", "--porcelain"), storedBytes(made)]).toEqual(before);
  await made.run("scan");
  expect((await made.run("gaps")).stdout).toMatch(
    /missing-column[\s\S]*marts.payments has no column amount \(report.sql:2/,
  );
});

const raw = (columns) => ({ "raw.sql": `CREATE TABLE raw.payments (${columns});` });
const report = (query) => ({ "report.sql": `CREATE VIEW reports.weekly AS ${query};` });

test.each([
  ["layout and comments", report("select SUM( amount ) as revenue -- all of it\nfrom marts.payments"), []],
  ["a new column", raw("id int, amount int, note text, tax int"), ["harmless: raw.payments.tax added"]],
  ["a dropped column that only stars carry", raw("id int, amount int"), ["changing: raw.payments.note removed"]],
  ["a type", raw("id int, amount text, note text"), ["changing: raw.payments redefined"]],
  [
    "an expression",
    report("SELECT avg(amount) AS revenue FROM marts.payments"),
    ["changing: reports.weekly.revenue redefined"],
  ],
  [
    "a filter",
    report("SELECT sum(amount) AS revenue FROM marts.payments WHERE id > 0"),
    ["changing: reports.weekly redefined"],
  ],
  [
    "a column and DISTINCT",
    report("SELECT DISTINCT sum(amount) AS revenue, 1 AS one FROM marts.payments"),
    ["changing: reports.weekly redefined", "harmless: reports.weekly.one added"],
  ],
  [
    "a deleted leaf",
    { "report.sql": null, "lineage.yaml": 'sources: ["raw.*"]' },
    ["harmless: reports.weekly removed"],
  ],
  ["a deleted table that is read", { "marts.sql": null }, ["breaking: marts.payments removed"]],
  [
    "a renamed table",
    { "marts.sql": "CREATE TABLE marts.paid AS SELECT * FROM staging.payments;" },
    ["breaking: marts.payments renamed marts.paid"],
  ],
  [
    "a migration",
    { "z.sql": "ALTER TABLE raw.payments RENAME COLUMN amount TO cents;" },
    ["breaking: raw.payments.amount renamed cents"],
  ],
  [
    "a rename that the report follows",
    { ...raw("id int, cents int, note text"), ...report("SELECT sum(cents) AS revenue FROM marts.payments") },
    ["changing: raw.payments.amount renamed cents", "changing: reports.weekly.revenue redefined"],
  ],
  [
    "SQL that no longer parses",
    { "marts.sql": "CREATE TABLE marts.payments AS SELECT * FROM (;" },
    ["changing: marts.payments redefined"],
  ],
])("%s", async (_, edits, expected) => {
  expect(await changesAfter(edits)).toEqual(expected);
});

test("with no known columns, a star is followed by name", async () => {
  const files = {
    "a.sql": "CREATE TABLE a AS SELECT *, x + 1 AS total FROM raw.t;",
    "b.sql": "CREATE TABLE b AS SELECT * FROM a; CREATE TABLE c AS SELECT total FROM b;",
  };
  expect(await changesAfter({ "a.sql": "CREATE TABLE a AS SELECT *, x + 1 AS sum FROM raw.t;" }, files)).toEqual([
    "breaking: a.total renamed sum",
  ]);
});

test("a column that goes to an export or a logged query is never harmless to drop", async () => {
  const files = { "t.sql": "CREATE TABLE m.t (a int, b int, c int);", "out.sql": "COPY m.t TO 'out.csv';" };
  const made = committed({
    ...files,
    ".gitignore": "h.csv",
    "h.csv": snowflakeLog(["SELECT b FROM m.t", "SELECT * FROM m.t"]),
  });
  await made.scan();
  await made.import(["h.csv"]);
  const { changes } = await diff("HEAD", { cwd: made.write({ "t.sql": "CREATE TABLE m.t (a int);" }).root });
  expect(changes.map((change) => [change.column, change.class])).toEqual([
    ["b", "breaking"],
    ["c", "changing"],
  ]);
});

test("the logged runs of a statement that is mended do not count against it", async () => {
  const fill = (column) => `INSERT INTO m.r (v) SELECT ${column} FROM m.t`;
  const made = committed({
    "t.sql": "CREATE TABLE m.t (a int);",
    "r.sql": fill("a"),
    "h.csv": snowflakeLog([fill("a")]),
  });
  await made.scan();
  await made.import(["h.csv"]);
  expect(
    await diff("HEAD", { cwd: made.write({ "t.sql": "CREATE TABLE m.t (b int);", "r.sql": fill("b") }).root }),
  ).toMatchObject({ breaking: false, newGaps: [] });
});

test("main... is where the branch left main, and the project may be in a subfolder", async () => {
  const made = committed({ "dw/lineage.yaml": "paths: [sql]", "dw/sql/a.sql": "CREATE TABLE a (x int);" });
  git(made, "branch", "feature");
  commit(made.write({ "dw/sql/later.sql": "CREATE TABLE later (x int);" }));
  git(made, "checkout", "-q", "feature");
  made.write({ "dw/sql/typo.sql": "SELECT y FROM a;" });
  const { changes, newGaps, breaking } = await diff("main...", { cwd: made.path("dw") });
  expect([changes.map(nameOf), kindsOf(newGaps), breaking]).toEqual([
    ["sql/typo.sql"],
    ["missing-column", "unknown-origin"],
    true,
  ]);
});

test("a bad ref, or no repository, is a clear error", async () => {
  expect(await committed(WAREHOUSE).run("diff", "mian")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("git knows no commit called mian"),
  });
  expect(await project(WAREHOUSE).run("diff", "HEAD")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("is not in a git repository"),
  });
});
