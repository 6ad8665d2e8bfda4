import { describe, expect, test } from "vitest";
import { kindsOf, project, scanned, scannedCopy } from "../support/project.ts";
import { A, B, dbtFiles, dbtProject, gapTexts, into } from "./support.ts";

const CAFE = "fixtures/dbt/cafe";

describe("the cafe", () => {
  test("each node has the name and the kind that dbt would give it", async () => {
    const made = await scannedCopy(CAFE);
    expect(made.graph().datasets.map(({ name, kind }) => `${name} ${kind}`)).toEqual([
      "dw.analytics.paid_orders ephemeral",
      "dw.analytics.stg_customers view",
      "dw.analytics.stg_orders view",
      "dw.analytics.stores table",
      "dw.analytics_history.customer_history table",
      "dw.analytics_marts.customers table",
      "dw.analytics_marts.sales table",
      "dw.raw.customers table",
      "dw.raw.orders table",
      "weekly_sales dashboard",
    ]);
    expect(made.gaps()).toEqual([]);
    expect(made.dataset("dw.analytics.stores").columns).toEqual(["store_id", "city"]);
    expect(made.dataset("dw.analytics_marts.customers")).toMatchObject({ owner: "growth", tags: ["daily"] });
    expect((await made.run("scan")).stdout).toContain("cafe: 5 models, 1 snapshot, 1 seed, 2 sources, 1 exposure");
  });

  test("a column is traced through a loop, an ephemeral model and a macro, to lines of the template", async () => {
    const made = await scannedCopy(CAFE);
    expect(made.upstream("analytics_marts.customers.lifetime_spend")).toMatchObject({
      nodes: ["dw.analytics.paid_orders.amount", "dw.analytics.stg_orders.amount", "dw.raw.orders.cents"],
      complete: true,
    });
    const lineOf = (column) => made.graph().edges.find(({ to }) => to.column === column).line;
    expect(["card_spend", "cash_spend", "lifetime_spend"].map(lineOf)).toEqual([5, 5, 7]);
  });

  test("a column reaches an exposure and its owner, and a tag its copies", async () => {
    const made = await scannedCopy(CAFE);
    expect((await made.run("impact", "raw.orders.cents")).stdout).toMatch(/1 dashboard.*finance/s);
    expect((await made.run("sensitive")).stdout).toContain("customer_history.email");
    expect((await made.run("unused")).stdout).not.toContain("sales");
  });

  test("a model, its table in a log and a hand-written step are one node", async () => {
    const made = await scannedCopy(CAFE);
    made.write({
      "log.csv": `query,start_time
"create table dw.analytics_marts.sales__dbt_tmp as (select o.order_id, s.city, o.amount, o.placed_at from dw.analytics.stg_orders o join dw.analytics.stores s on s.store_id = o.store_id)",2026-01-01 01:00:00
alter table dw.analytics_marts.sales rename to sales__dbt_backup,2026-01-01 01:00:01
alter table dw.analytics_marts.sales__dbt_tmp rename to sales,2026-01-01 01:00:02
drop table if exists dw.analytics_marts.sales__dbt_backup cascade,2026-01-01 01:00:03
create table dw.ops.by_city as select city from analytics_marts.sales,2026-01-01 02:00:00`,
      "lineage.yaml": "steps: [{ name: Bonus sheet, reads: [sales], writes: [hr.bonuses] }]",
    });
    await made.import(["log.csv"], { dialect: "postgres" });
    await made.scan();
    expect(made.names().filter((name) => name.includes("sales"))).toEqual(["dw.analytics_marts.sales", "weekly_sales"]);
    expect(made.downstream("stores").nodes).toEqual([
      "dw.analytics_marts.sales",
      "dw.ops.by_city",
      "hr.bonuses",
      "weekly_sales",
    ]);
    const drift = made.ask((graph) => graph.drift());
    expect([drift.matching, drift.uncommitted.flatMap(({ writes }) => writes)]).toEqual([1, ["dw.ops.by_city"]]);
  });
});

test("with no profile, a model still joins its table in a log, and a source's namesake stays apart", async () => {
  const made = await dbtProject({
    "profiles.yml": null,
    "models/a.sql": `select x from ${A}`,
    "models/m.sql": "select x from {{ ref('a') }}",
    "log.csv": "query\ncreate table prod.ops.t as select x from prod.marts.m",
  });
  await made.import(["log.csv"]);
  expect(made.upstream("t.x")).toMatchObject({ nodes: ["a.x", "prod.marts.m.x", "raw.a.x"], complete: true });
});

test("the project's naming macro, an alias and a version name a table", async () => {
  const made = await dbtProject({
    "macros/names.sql": "{% macro generate_schema_name(custom, node) %}{{ custom or 'main' }}{% endmacro %}",
    "models/m.sql": "{{ config(schema='gold', alias='n') }} select x from {{ ref('v') }}, {{ ref('v', v=1) }} old",
    "models/v_v1.sql": "select 1 as y",
    "models/v_v2.sql": "select 2 as x",
    "models/v.yml": "models: [{ name: v, versions: [{ v: 1 }, { v: 2 }] }]",
  });
  expect(made.upstream("dw.gold.n").nodes).toEqual(["dw.main.v_v1", "dw.main.v_v2"]);
});

test.each([
  ["default__generate_schema_name(custom, node)", "dw.s_gold.m"],
  ["kit.schema_for(custom, {'quote': '\"'})", "m"],
])("a naming macro that calls %s", async (call, name) => {
  const made = await dbtProject({
    "macros/names.sql": `{% macro generate_schema_name(custom, node) %}{{ ${call} }}{% endmacro %}`,
    "models/m.sql": "{{ config(schema='gold') }} select 1 as x",
    "models/n.sql": "select x from {{ ref('m') }}",
  });
  expect(made.upstream("n.x")).toMatchObject({ nodes: [`${name}.x`], complete: true });
});

test("an installed package's models and macros are read, and what dbt wrote is not", async () => {
  const made = await dbtProject({
    ".gitignore": "dbt_packages\n",
    "dbt_packages/kit/dbt_project.yml": "name: kit",
    "dbt_packages/kit/macros/m.sql": `{% macro twice(c) %}{{ return(adapter.dispatch('twice', 'kit')(c)) }}{% endmacro %}
      {% macro default__twice(c) %}wrong{% endmacro %} {% macro postgres__twice(c) %}2 * {{ c }}{% endmacro %}`,
    "dbt_packages/kit/models/days.sql": "select 1 as d",
    "models/m.sql": "select {{ kit.twice('d') }} as y from {{ ref('days') }}",
    "target/run/m.sql": "create table leftover as select 1",
  });
  expect(into(made, "m")).toEqual(["days.d -> m.y transformation"]);
  expect(made.names()).not.toContain("leftover");
});

test("a disabled model is counted, and `vars` in lineage.yaml enable it", async () => {
  const made = project(
    dbtFiles({
      "dbt_project.yml": "name: p\nprofile: p\nvars: { wanted: no }",
      "models/m.sql": `{{ config(enabled=true if var('wanted') else false) }} select x from ${A}`,
    }),
  );
  expect((await made.scan()).dbt).toMatchObject([{ disabled: 1 }]);
  await made.write({ "lineage.yaml": "vars: { wanted: true }" }).scan();
  expect(into(made, "m")).toEqual(["a.x -> m.x identity"]);
});

test("a model that only a test reads is unused, and the test breaks without it", async () => {
  const made = await dbtProject({
    "models/m.sql": `select x from ${A}`,
    "tests/t.sql": "select 1 from {{ ref('m') }} where x < 0",
  });
  const { unused } = made.ask((graph) => graph.unused());
  expect(unused.find(({ dataset }) => dataset === "dw.s.m").reasons).toContain(
    "tests/t.sql tests it, and must go first",
  );
  expect(made.ask((graph) => graph.impact("m.x")).breaks).toMatchObject([{ step: { file: "tests/t.sql" } }]);
});

test("a hook is a step, and a Python model keeps its refs", async () => {
  const made = await dbtProject({
    "models/m.sql": `{{ config(post_hook="insert into dw.audit.log (x) select x from {{ this }}") }} select x from ${A}`,
    "models/py.py": 'def model(dbt, session):\n    return dbt.ref("m")',
  });
  expect(made.downstream("a.x").nodes).toEqual(["dw.audit.log.x", "dw.s.m.x", "dw.s.py"]);
  expect(made.upstream("py")).toMatchObject({ complete: false, gaps: ["dynamic-sql"] });
});

test("a hook's unknown macro is one gap, which touches the tables that it is given", async () => {
  const made = await dbtProject({
    "models/m.sql": `{{ config(post_hook="{{ kit.copy_to('ops.t', {'k': 1}) }}") }} select x from ${A}`,
    "t.sql": "create table ops.t as select 1 as x",
  });
  expect(made.gaps()).toMatchObject([{ kind: "template", datasets: ["dw.s.m", "ops.t"] }]);
});

test("what is declared and what is read are compared", async () => {
  const made = await dbtProject({ "models/m.sql": `-- depends_on: ${B}\nselect x from dw.old.t` });
  expect(gapTexts(made).filter((text) => text.startsWith("declared"))).toEqual([
    "declared-mismatch: m depends on dw.raw.b, which its SQL does not read",
    "declared-mismatch: m reads dw.old.t with no ref or source, so dbt does not know of it",
  ]);
  expect(made.upstream("m").nodes).toEqual(["dw.old.t", "dw.raw.b"]);
});

test.each([
  ["dbt-labs/dbt_utils", "stale-declaration"],
  ["fivetran/stripe", "template"],
])("a ref to nothing, where %s is not installed, is a %s", async (name, kind) => {
  const made = await dbtProject({
    "packages.yml": `packages: [{ package: ${name} }]`,
    "models/m.sql": "select x from {{ ref('gone') }}",
  });
  expect(kindsOf(made.gaps())[0]).toBe(kind);
});

test("one project's source is another's model", async () => {
  const under = (folder, files) => Object.entries(dbtFiles(files)).map(([path, text]) => [`${folder}/${path}`, text]);
  const made = await scanned(
    Object.fromEntries([
      ...under("one", { "models/m.sql": `select x from ${A}` }),
      ...under("two", {
        "dbt_project.yml": "name: q\nprofile: p",
        "models/sources.yml": "sources: [{ name: s, tables: [{ name: m }] }]",
        "models/n.sql": "select * from {{ source('s', 'm') }}",
      }),
    ]),
  );
  expect(made.upstream("n.x")).toMatchObject({ nodes: ["dw.raw.a.x", "dw.s.m.x"], complete: true });
});
