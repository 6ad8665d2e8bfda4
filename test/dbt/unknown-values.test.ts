// What a template could not work out is unknown, and never None or empty. No statement of a model's file is dropped.

import { expect, test } from "vitest";
import { scanned } from "../support/project.ts";

const dbt = (model) =>
  scanned({
    "dbt_project.yml": "name: mill\nconfig-version: 2",
    "seeds/birds.csv": "animal,kilos\nowl,2\n",
    "models/m.sql": model,
  });
const OLD = `{% set old = adapter.get_relation(database="mill", schema="archive", identifier="sacks") %}`;

test.each([
  [`${OLD} select kilos from {{ old }}`, []],
  [`${OLD} select kilos from {{ old.schema }}.{{ old.identifier }} union all select kilos from {{ old }}`, []],
  [`${OLD} select kilos from {{ old if old else ref('birds') }}`, ["birds.kilos"]],
  [`${OLD} select kilos from {{ ref('birds') if old is none else old }}`, ["birds.kilos"]],
  [`${OLD} select kilos from {{ ref('birds') if old == none else old }}`, ["birds.kilos"]],
])("a relation that may not exist never prints as None: %s", async (model, others) => {
  const { nodes } = (await dbt(model)).upstream("m.kilos");
  expect(nodes).toEqual([...others, "mill.archive.sacks.kilos"]);
});

test("a relation's columns can be mapped to their names", async () => {
  const made = await dbt(`{% set have = adapter.get_columns_in_relation(ref('birds')) | map(attribute='name') | list %}
    select {{ 'kilos' if 'kilos' in have else 'null' }} as kilos from {{ ref('birds') }}`);
  expect(made.upstream("m.kilos")).toMatchObject({ nodes: ["birds.kilos"], complete: true });
});

test.each([
  "var('column')",
  "target.get('column')",
  "{'dev_a': 'kilos'}[target.name ~ '_a'] or 'null'",
  "{'dev_a': 'kilos'}.get(target.name ~ '_a') or 'null'",
  "fromjson('[' ~ var('columns') ~ ']') or 'null'",
  "(var('n') ~ '0') | int",
])("a column that is %s is not complete", async (value) => {
  const made = await dbt(`select {{ ${value} }} as kilos from {{ ref('birds') }}`);
  expect(made.upstream("m.kilos").complete).toBe(false);
});

test("each statement of a script in a model folder is read", async () => {
  const made = await dbt(`SELECT boat, riders INTO crossings FROM raw_crossings WHERE riders > 0;
    SELECT fare FROM raw_crossings;
    SELECT boat INTO empty_crossings FROM raw_crossings UNION SELECT boat FROM moored;`);
  expect(made.downstream("raw_crossings.riders").nodes).toContain("crossings.riders");
  expect(made.upstream("empty_crossings.boat").nodes).toEqual(["moored.boat", "raw_crossings.boat"]);
  expect(made.upstream("m.fare").nodes).toEqual(["raw_crossings.fare"]);
});

test.each([
  "DROP TABLE IF EXISTS m; SELECT riders INTO m FROM raw_crossings; SELECT boat INTO other FROM raw_crossings;",
  "{{ config(pre_hook='drop table if exists {{ this }}') }} select riders from raw_crossings",
])("a model that drops its own table first is still made: %s", async (model) => {
  expect((await dbt(model)).upstream("m.riders").nodes).toEqual(["raw_crossings.riders"]);
});
