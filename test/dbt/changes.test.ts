import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { diff } from "../../src/index.ts";
import { commit, committed } from "../support/git.ts";
import { project, REPOSITORY, scanned } from "../support/project.ts";
import { A, dbtFiles } from "./support.ts";

const FILES = dbtFiles({
  ".gitignore": "dbt_packages\n",
  "dbt_packages/kit/dbt_project.yml": "name: kit",
  "dbt_packages/kit/macros/m.sql": "{% macro same(c) %}{{ c }}{% endmacro %}",
  "dbt_packages/kit/models/days.sql": "select 1 as d",
  "macros/net.sql": "{% macro net() %}gross - tax{% endmacro %}",
  "models/m.sql": `select id, {{ net() }} as net from ${A}`,
  "models/n.sql": "select {{ kit.same('net') }} from {{ ref('m') }}",
  "models/o.sql": "select d from {{ ref('days') }}",
});

async function changesAfter(edit, files = {}) {
  const { breaking, changes } = await diff("main", { cwd: committed({ ...FILES, ...files }).write(edit).root });
  return [
    breaking,
    ...changes.map((each) => `${each.class} ${each.change} ${[each.dataset, each.column].filter(Boolean).join(".")}`),
  ];
}

test("diff finds nothing where nothing changed, although packages are not committed", async () => {
  expect(await changesAfter({})).toEqual([false]);
});

test("diff sees through a macro", async () => {
  expect(await changesAfter({ "macros/net.sql": "{% macro net() %}gross{% endmacro %}" })).toEqual([
    false,
    "changing redefined dw.s.m.net",
  ]);
});

test("a renamed column breaks its reader", async () => {
  const edit = { "models/m.sql": FILES["models/m.sql"].replace("as net", "as total") };
  expect(await changesAfter(edit)).toEqual([true, "breaking renamed dw.s.m.net"]);
});

test("a deleted model breaks its reader, even where a missing package might have had one of its name", async () => {
  const files = { "packages.yml": "packages: [{ package: any/thing }]", dbt_packages: null };
  for (const changes of [
    await changesAfter({ "models/m.sql": null }),
    await changesAfter({ "models/m.sql": null }, files),
  ])
    expect(changes.slice(0, 2)).toEqual([true, "breaking removed dw.s.m"]);
});

test.each([
  ["a model", { "models/n.sql": "select id from {{ ref('m') }}" }, 1],
  ["a macro", { "macros/net.sql": "{% macro net() %}gross{% endmacro %}" }, 2],
  // The macro's file is among these, since nothing calls it any more.
  ["a model's columns", { "models/m.sql": `select id from ${A}` }, 3],
  ["a new model", { "models/q.sql": "select * from {{ ref('n') }}" }, 1],
  ["a deleted model", { "models/m.sql": null }, 2],
])("a rescan after a change to %s reads only what it affects, and equals a first scan", async (_, edit, read) => {
  const made = await scanned(FILES);
  expect((await made.write(edit).scan()).files.read).toBe(read);
  expect(made.graph()).toEqual((await scanned({ ...FILES, ...edit })).graph());
});

test("init, scan and check, as a new user runs them in a repository with dbt in a folder", async () => {
  const made = committed({ "README.md": "" });
  cpSync(join(REPOSITORY, "fixtures/dbt/cafe"), made.path("transform"), { recursive: true });
  expect((await made.run("init")).stdout).toMatch(/transform.*postgres/s);
  expect((await commit(made).run("scan")).stdout).toContain("cafe in transform: 5 models");
  expect((await made.run("check")).status).toBe(0);
  expect((await made.write({ "transform/seeds/stores.csv": "store_id,town\n" }).run("check")).status).toBe(1);
  expect((await made.run("diff", "main")).stdout).toContain("**This breaks something**");
});

test("a scan of one folder of models still has the project's macros and sources", async () => {
  const made = project({ ...FILES, "models/part/p.sql": `select {{ net() }} as v from ${A}` });
  await made.scan({ paths: ["models/part"] });
  expect(made.upstream("p.v")).toMatchObject({ nodes: ["dw.raw.a.gross", "dw.raw.a.tax"], complete: true });
});

const PYTHON =
  'def model(dbt, session):\n    dbt.config(schema="ml", alias="scores")\n    session.table("dw.s.o")\n    return dbt.ref("m")';

test("a column that enters a model which was not read has an incomplete answer", async () => {
  const made = await scanned({ ...FILES, "models/bad.sql": "select id {% if from {{ ref('m') }}" });
  expect(made.downstream("m.id")).toMatchObject({ complete: false, gaps: ["template"] });
});

test("a Python model has its configured name, and may read the tables that its strings name", async () => {
  const made = await scanned({ ...FILES, "models/py.py": PYTHON });
  expect(made.upstream("py").nodes).toContain("dw.s.m");
  expect(made.names()).toContain("dw.s_ml.scores");
  expect(made.ask((graph) => graph.unused()).cannotTell.map(({ dataset }) => dataset)).toContain("dw.s.o");
  expect(await changesAfter({ "models/py.py": `${PYTHON}.select("id")` }, { "models/py.py": PYTHON })).toEqual([
    false,
    "changing redefined dw.s_ml.scores",
  ]);
});

test("the model behind an exposure's metric is in use", async () => {
  const yaml = `semantic_models: [{ name: sm, model: "ref('o')" }]
exposures: [{ name: kpi, type: dashboard, depends_on: ["metric('days')"] }]`;
  const made = await scanned({ ...FILES, "models/metrics.yml": yaml });
  expect(made.downstream("o.d")).toMatchObject({ nodes: ["kpi"], gaps: ["unfollowed"] });
});

test.each([
  "{ name: m, config: { unique_key: id } }",
  "{ name: m, config: { contract: { enforced: true } }, columns: [{ name: id }] }",
  "{ name: m, columns: [{ name: id, data_tests: [unique] }] }",
])("taking a column out breaks %s", async (entry) => {
  const edit = { "models/m.sql": FILES["models/m.sql"].replace("id, ", "") };
  expect(await changesAfter(edit, { "models/m.yml": `models: [${entry}]` })).toEqual([
    true,
    "breaking removed dw.s.m.id",
  ]);
});

test("a model that stops rendering has not lost its columns", async () => {
  expect(await changesAfter({ "models/m.sql": `${FILES["models/m.sql"]} {% if` })).toEqual([
    false,
    "changing redefined dw.s.m",
  ]);
});
