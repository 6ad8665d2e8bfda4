import { expect, test } from "vitest";
import { committed } from "../support/git.ts";

const BUILD = `CREATE TABLE visits (visit_id int, postcode text, seen_on date);
CREATE TABLE lookup AS SELECT visit_id, postcode, seen_on FROM visits;
CREATE VIEW lookup_all AS SELECT * FROM lookup;
CREATE PROCEDURE tidy() LANGUAGE sql AS $$ DELETE FROM visits $$;`;
const CONFIG = "dialect: postgres\nsources: [visits]\n";
const READER = 'pd.read_sql("SELECT visit_id, postcode FROM lookup", conn)';
const NO_POSTCODE = { "build.sql": BUILD.replace("postcode, seen_on F", "seen_on F") };
const NO_TABLE = { "build.sql": BUILD.replace(/CREATE TABLE lookup.*\n.*\n/, "") };

const withJob = (code) => committed({ "build.sql": BUILD, "lineage.yaml": CONFIG, "job.py": code });

async function verdict(made) {
  const { status, stdout } = await made.run("diff", "HEAD", "--json");
  const { changes, complete } = JSON.parse(stdout);
  return [status, changes[0]?.class, complete];
}

test.each([
  ["a column that it names", READER, NO_POSTCODE, [1, "breaking", false]],
  ["a table that it names", READER, NO_TABLE, [1, "breaking", false]],
  ["a column that it names through a star", '"SELECT postcode FROM lookup_all"', NO_POSTCODE, [1, "breaking", false]],
  ["a column of a table that it takes whole", 'read_sql_table("lookup")', NO_POSTCODE, [0, "changing", false]],
  ["a column that it picks later", 'read_sql_table("lookup").postcode', NO_POSTCODE, [1, "breaking", false]],
  ["a column that it does not name", '"SELECT visit_id FROM lookup"', NO_POSTCODE, [0, "changing", true]],
  ["a routine that it calls", '"call tidy()"', { "build.sql": BUILD.replace(/.*$/, "") }, [1, "breaking", false]],
  ["a table that only a new file names", "", { ...NO_TABLE, "new.py": READER }, [1, "breaking", false]],
  ["a table that it no longer names", READER, { ...NO_TABLE, "job.py": null }, [0, "harmless", false]],
])("an unread file, and the removal of %s", async (_, code, edits, wanted) => {
  expect(await verdict(withJob(code).write(edits))).toEqual(wanted);
});

test.each([NO_POSTCODE, NO_TABLE])("the new version may accept the gap", async (edits) => {
  const made = withJob(READER).write(edits);
  const [, id] = /Still named in .?job\.py:1.?\. Mend it, or accept (\w+)/.exec(
    (await made.run("diff", "HEAD")).stdout,
  );
  made.write({ "lineage.yaml": `${CONFIG}accept: [{ gap: ${id}, reason: It is retired }]` });
  expect(await verdict(made)).toEqual([0, "changing", false]);
});

test("a model that a var switches on still needs its columns", async () => {
  const made = committed({
    "dbt_project.yml": "name: pool",
    "models/swims.sql": "select 1 as swimmer, 2 as laps",
    "models/totals.sql": "{{ config(enabled=var('totals', false)) }} select laps from {{ ref('swims') }}",
  });
  expect(await verdict(made.write({ "models/swims.sql": "select 1 as swimmer" }))).toEqual([1, "breaking", false]);
  expect(await verdict(made.write({ "models/swims.sql": null }))).toEqual([1, "breaking", false]);
});

test("dbt's tests and semantic models need what they name", async () => {
  const made = committed({
    "dbt_project.yml": "name: pool",
    "models/swimmers.sql": "select 1 as id, 2 as age, 3 as club, 4 as spare",
    "models/lanes.sql": "select 1 as lane",
    "models/swims.sql": "select 1 as swimmer",
    "models/tests.yml": `models:
      - name: swimmers
        data_tests: [{ dbt_utils.expression_is_true: { expression: age > 0 } }]
      - name: swims
        columns:
          - name: swimmer
            data_tests:
              - relationships:
                  to: ref('swimmers')
                  field: id`,
    "models/semantic.yml": "semantic_models:\n  - name: use\n    model: ref('lanes')",
  });
  const columns = ["1 as id", "2 as age", "3 as club", "4 as spare"];
  const without = (gone) => ({ "models/swimmers.sql": `select ${columns.filter((_, at) => at !== gone)}` });
  for (const [gone, status] of [1, 1, 0].entries()) expect((await verdict(made.write(without(gone))))[0]).toBe(status);
  expect((await made.scan()).gaps.map(({ file }) => file)).toEqual(["models/semantic.yml"]);
});

test.each([{}, { "t.sql": "CREATE TABLE t (x int)" }])(
  "removing an unread file of SQL is not complete",
  async (more) => {
    const made = committed({ ...more, "daily.sqlx": `SELECT 1 FROM \${ref("bookings")}` });
    expect(await verdict(made.write({ "daily.sqlx": null }))).toEqual([0, undefined, false]);
  },
);
