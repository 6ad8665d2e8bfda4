import { appendFileSync } from "node:fs";
import { expect, test } from "vitest";
import { postgresLog } from "../support/logs.ts";
import { kindsOf, scanned } from "../support/project.ts";

const SELECT = "select member_id, email from raw.members";
const INSERT = "insert into ml.scores (member_id, email, score) values (1, 'a@x.test', 0.3), (2, 'b@x.test', 0.4)";
async function withScript(log, files = {}) {
  const made = await scanned({
    "lineage.yaml":
      "dialect: postgres\nsources: [raw.members]\ndatasets: { raw.members: { columns: { email: { tags: [pii] } } } }\n",
    "a.sql": "create table at_risk as select email from ml.scores;",
    ...files,
  });
  await made.write({ "pg.log": postgresLog(log) }).import(["pg.log"]);
  return [made, made.gaps().map(({ cause }) => cause.type)];
}

test.each([
  ["once", [SELECT, "truncate ml.scores", INSERT], {}],
  ["every night", Array(7).fill([SELECT, INSERT]).flat(), {}],
  [
    "under other names",
    ["select id as member_id, lower(email) as mail from raw.members", INSERT.replace("email", "mail")],
    {},
  ],
  ["in bulk, with only a key in common", [SELECT, INSERT.replace("email", "contact")], {}],
  ["by COPY", [SELECT, "copy ml.scores (member_id, contact) from stdin"], {}],
  ["with parameters", [SELECT, "insert into ml.scores (member_id, email) values ($1, $2)"], {}],
  [
    "through a temporary table",
    [
      SELECT,
      "create temp table t (member_id int, email text)",
      "insert into t values (1, 'a')",
      "insert into ml.scores (member_id, email) select * from t",
    ],
    {},
  ],
  [
    "into a dbt source",
    [SELECT, INSERT],
    {
      "dbt/dbt_project.yml": "name: x",
      "dbt/models/s.yml": "sources: [{ name: ml, tables: [{ name: scores }] }]",
      "dbt/models/m.sql": "select email from {{ source('ml', 'scores') }}",
    },
  ],
])("a connection that reads columns and inserts their namesakes is a suspected script: %s", async (_, log, files) => {
  const [made, causes] = await withScript(log, files);
  expect(causes.filter((type) => type !== "open-transfer")).toEqual(["suspected-script"]);
  expect([made.ask((graph) => graph.sensitive().complete), made.upstream("at_risk.email").complete]).toEqual([
    false,
    false,
  ]);
  appendFileSync(made.path("lineage.yaml"), "steps: [{ name: Churn, reads: [raw.members], writes: [ml.scores] }]");
  await made.scan();
  expect(kindsOf(made.gaps())).not.toContain("unfollowed");
});

test.each([
  ["another connection", [SELECT, [2, `LOG:  statement: ${INSERT}`]]],
  ["the insert first", [INSERT, SELECT]],
  ["only a key in common, for one row", [SELECT, "insert into ml.scores (member_id, score) values (1, 0.3)"]],
  ["its own table", ["select member_id, email from ml.scores", INSERT]],
])("no script is suspected with %s", async (_, log) => {
  expect((await withScript(log))[1]).not.toContain("suspected-script");
});
