// What a gap is about comes from its cause, and never from its wording or from patterns over the template.

import { expect, test } from "vitest";
import { A, B, dbtProject, into } from "./support.ts";

test.each(["load_stock", "load_warehouse_stock"])(
  "a model that fails after calling the unknown %s has a gap of its own",
  async (macro) => {
    const made = await dbtProject({ "models/m.sql": `{% set n = ${macro}() %}{{ 1 / 0 }} select x from ${A}` });
    expect(made.gaps()).toMatchObject([{ cause: { type: "unknown-macro", macro }, projectWide: false }]);
  },
);

test("a model that fails after asking the warehouse may read any table, whatever it met first", async () => {
  const made = await dbtProject({
    "models/m.sql": `{{ one() }}{{ two() }}{{ run_query('select 1') }}{{ 1 / 0 }} select x from ${A}`,
  });
  expect(made.gaps()).toMatchObject([{ kind: "template", projectWide: true }]);
});

test.each([
  [`select x from {{ ref('gone') }}`, { type: "missing-ref", name: "gone" }],
  [`select {% for c in var('all') %}{{ c }},{% endfor %} x from ${A}`, { type: "unknown-value", name: "var.all" }],
  [`select {% if %} x from ${A}`, { type: "template-syntax" }],
  [`{% include 'other.sql' %} select x from ${A}`, { type: "other-template", tag: "include" }],
  [`{{ exceptions.raise_compiler_error('no') }} ${A}`, { type: "template-raises" }],
  [`-- ${B}\nselect x from ${A}`, { type: "unread-dependency", node: "m", table: "dw.raw.b" }],
  ["select x from ops.t", { type: "undeclared-dependency", node: "m", table: "ops.t" }],
])("%s has a typed cause", async (sql, cause) => {
  const made = await dbtProject({ "models/m.sql": sql });
  expect(made.gaps().map((gap) => gap.cause)).toContainEqual(cause);
});

test("a ref is found in a branch that is not taken, and not in a string", async () => {
  const made = await dbtProject({
    "models/m.sql": `{% if false %}{{ source( 'raw', "a", ) }}{% endif %}{{ log("source('raw', 'b')") }} select 1 as x`,
  });
  expect(made.upstream("m").nodes).toEqual(["dw.raw.a"]);
});

test("a Python model's ref is found after an apostrophe, and not in a comment", async () => {
  const made = await dbtProject({
    "models/m.py": `def model(dbt, session):\n  """It's one."""\n  # Don't dbt.source("raw", "b")\n  dbt.config(alias="n", packages=["x"])\n  return dbt.source('raw', 'a')`,
  });
  expect(made.upstream("n").nodes).toEqual(["dw.raw.a"]);
});

test("a query that a macro sends feeds the model no column, and the model needs what it names", async () => {
  const made = await dbtProject({
    "models/m.sql": `{% do run_query("select 'delete' from from") %}{% do run_query("select x from ops.seen") %}
      {% do run_query("select x into ops.copy from ops.t") %} select x from ${A}`,
  });
  expect(into(made, "ops.copy")).toEqual(["ops.t.x -> ops.copy.x identity"]);
  expect(made.edges().filter((edge) => edge.startsWith("ops.seen"))).toEqual([
    expect.stringMatching(/^ops.seen.x -> \S*m reference$/),
  ]);
  expect(made.gaps().map(({ kind }) => kind)).toEqual(["unknown-origin", "unknown-origin"]);
});

test("filters see the attributes of a table's columns", async () => {
  const made = await dbtProject({
    "models/k.sql": `select x, y from ${A}`,
    "models/m.sql": `select {{ adapter.get_columns_in_relation(ref('k')) | map(attribute='name') | reject('eq', 'x') | join(', ') }} from {{ ref('k') }}`,
  });
  expect([into(made, "m"), made.gaps()]).toEqual([["k.y -> m.y identity"], []]);
});
