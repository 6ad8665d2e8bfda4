// What only another run of dbt would use, and the columns that settings name.

import { describe, expect, test } from "vitest";
import { diff } from "../../src/index.ts";
import { committed } from "../support/git.ts";
import { A, B, dbtFiles, dbtProject, gapTexts, into } from "./support.ts";

const EV = "{{ ref('ev') }}";
const events = (columns, head = "") => ({ "models/ev.sql": `${head}\nselect ${columns} from ${A}` });

async function classOfRemoval(files, head = "") {
  const made = committed(dbtFiles({ ...events("id, kind, ts", head), ...files })).write(events("id, ts", head));
  const { changes } = await diff("HEAD", { cwd: made.root });
  return changes.find(({ dataset, column }) => dataset === "dw.s.ev" && column === "kind").class;
}

describe("a branch that this run does not take", () => {
  const macros = {
    "macros/m.sql": `{% macro extra(on) %}{% if on %}, kind{% endif %}{% endmacro %}
      {% macro is_dev() %}{{ return(target.name.startswith('dev')) }}{% endmacro %}`,
    "dbt_project.yml": "name: p\nprofile: p\nvars: { wide: false }",
    "models/off.sql": "{{ config(enabled=var('k', false)) }} select 1 as id",
  };

  test.each([
    "{% if var('k', false) %}, kind{% endif %}",
    "{% if var('wide') %}, kind{% endif %}",
    "{% if var('k', true) %}{% else %}, kind{% endif %}",
    "{% if env_var('K', '0') | int > 0 %}, kind{% endif %}",
    "{% if target.name in ['ci', 'dev'] %}, kind{% endif %}",
    "{% if target.schema != 's' %}, kind{% endif %}",
    "{{ ', kind' if var('k', false) }}",
    "{% set b = var('b', false) %}{% if var('a', false) %}{% if b %}, kind{% endif %}{% endif %}",
    "{% set all = [] %}{% if var('k', 0) %}{% do all.append('kind') %}{% endif %}{% for c in all %}, {{ c }}{% endfor %}",
    ", {{ {'prod': 'id', 'ci': 'ts', 'dev': 'kind'}[target.name] }} as v",
    "{{ extra(var('k', false)) }}",
    "{% if is_dev() %}, kind{% endif %}",
    "{% for c in var('more', []) %}, {{ c }} + kind as {{ c }}_k{% endfor %}",
    "{% if var('k', none) %}, kind, {{ var('k') }}{% endif %}",
    "{% if var('k', false) %}, kind, (select max(id) from {{ ref('off') }}) as m{% endif %}",
    "{% if var('k', false) %}, kind, {{ nowhere(id) }} as m{% endif %}",
  ])("uses a column: %s", async (text) => {
    const files = { ...macros, "models/x.sql": `select id ${text} from ${EV}` };
    expect(await classOfRemoval(files)).toBe("breaking");
    expect(gapTexts(await dbtProject({ ...events("id, kind, ts"), ...files }))).toEqual([]);
  });

  test.each([
    `{{ config(post_hook="{% if target.name == 'dev' %}insert into log select kind from ${EV}{% endif %}") }} select id from ${EV}`,
    `{{ config(materialized='incremental' if target.name == 'dev' else 'table') }}
      select id from ${EV} {% if is_incremental() %} where kind > 0 {% endif %}`,
  ])("in a hook or a setting: %s", async (sql) => {
    expect(await classOfRemoval({ "models/x.sql": sql })).toBe("breaking");
  });

  test.each([
    ["{% if var('k', false) %}, ts{% endif %}", {}],
    ["{% if false %}, kind{% endif %}", {}],
    ["{% if target.type == 'snowflake' %}, kind{% endif %}", {}],
    ["{% if var('k', false) %}, kind{% endif %}", { "lineage.yaml": "vars: { k: false }" }],
    ["{% if target.name == 'dev' %}, kind{% endif %}", { "lineage.yaml": "vars: { target: { name: prod } }" }],
  ])("is no use of a column where no run names it: %s %j", async (text, files) => {
    expect(await classOfRemoval({ "models/x.sql": `select id ${text} from ${EV}`, ...files })).toBe("harmless");
  });

  test("gives edges, while a variable that is only printed keeps its value", async () => {
    const made = await dbtProject({
      "models/x.sql": `select {{ var('c', 'id') }} as v from {% if var('k', false) %}${B}{% else %}${A}{% endif %}`,
    });
    const sources = into(made, "x").filter((edge) => edge.includes("x.v"));
    expect(sources.map((edge) => edge.split(" ")[0]).sort()).toEqual(["a.id", "b.id"]);
    expect(gapTexts(made)).toEqual([]);
  });

  test("still needs the model that it refers to", async () => {
    const x = `select 1 as k {% if var('k', false) %} union all select kind from ${EV}{% endif %}`;
    const made = committed(dbtFiles({ ...events("kind"), "models/x.sql": x })).write({ "models/ev.sql": null });
    expect((await diff("HEAD", { cwd: made.root })).changes[0].class).toBe("breaking");
  });
});

describe("a setting", () => {
  test.each([
    ["cluster_by=['kind']", "breaking"],
    ["partition_by={'field': 'kind', 'data_type': 'date'}", "breaking"],
    ["indexes=[{'columns': ['id', 'kind']}]", "breaking"],
    ["event_time='kind'", "breaking"],
    ["sort='lower(KIND)'", "breaking"],
    ["some_adapters_key='id, kind'", "breaking"],
    ["dist='kind' if target.name == 'dev' else 'id'", "breaking"],
    ["post_hook='create index on {{ this }} (kind)'", "breaking"],
    ["tags=['kind'], meta={'about': 'kind'}, description='kind', cluster_by='id'", "harmless"],
    ["partition_by={'field': 'ts', 'granularity': 'kind'}, location_root='s3://b/kind'", "harmless"],
  ])("%s makes a column's removal %s", async (settings, expected) => {
    expect(await classOfRemoval({}, `{{ config(materialized='table', ${settings}) }}`)).toBe(expected);
  });

  test.each([
    [`model: x, given: [{ input: "ref('ev')", rows: [{ id: 1, kind: 2 }] }]`, "breaking"],
    [`model: x, given: [{ input: "ref('ev')", format: csv, rows: "id,kind\\n1,2" }]`, "breaking"],
    ["model: ev, expect: { rows: [{ kind: 1 }] }", "breaking"],
    [
      `model: ev, given: [{ input: "source('raw', 'a')", rows: [{ kind: 2 }] }], expect: { rows: [{ id: kind }] }`,
      "harmless",
    ],
  ])("a unit test with %s makes it %s", async (fields, expected) => {
    const files = { "models/x.sql": `select id from ${EV}`, "models/t.yml": `unit_tests: [{ name: t, ${fields} }]` };
    expect(await classOfRemoval(files)).toBe(expected);
  });
});
