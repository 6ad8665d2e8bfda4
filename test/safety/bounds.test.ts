// `check` and `diff` run on strangers' pull requests, so nothing in a repository may lead them out of it.

import { cpSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname } from "node:path";
import { DuckDBInstance } from "@duckdb/node-api";
import { describe, expect, test } from "vitest";
import { run } from "../support/command.ts";
import { commit, git } from "../support/git.ts";
import { project } from "../support/project.ts";

const OUTSIDE = {
  "outside/env": "KEY=CANARY\n",
  "outside/env.sql": "KEY=CANARY\n",
  "outside/env.yaml": "CANARY: 1\n",
  "outside/env.csv": "key,value\nCANARY,\n",
  "outside/CODEOWNERS": "* @CANARY\n",
  "outside/notes.txt": "keep me\n",
};
const QUERY = "create table b as select x from a;";

/** A checkout with secrets beside it. `links` maps each link's path to where it leads. */
function checkout(files, links = {}) {
  const around = project({ ...OUTSIDE, "pr/q.sql": QUERY, "pr/lineage.yaml": "sources: [a]\n" });
  const made = { root: around.path("pr"), around, run: (...args) => run(made, args) };
  git(made, "init", "-qb", "main");
  commit(made);
  for (const [name, text] of Object.entries(files)) around.write({ [`pr/${name}`]: text });
  for (const [name, target] of Object.entries(links)) {
    mkdirSync(dirname(around.path(`pr/${name}`)), { recursive: true });
    symlinkSync(target, around.path(`pr/${name}`));
  }
  return made;
}

const said = ({ stdout, stderr }) => stdout + stderr;
const DBT = { "dbt/dbt_project.yml": "name: shop\n", "dbt/models/m.sql": "select 1 as x" };

describe.each([
  ["a link to a file", {}, { "z.sql": "../outside/env" }],
  ["a link to a folder", {}, { more: "../outside" }],
  ["a link to a link", {}, { "z.sql": "hop", hop: "../outside/env" }],
  ["a link into .git", { ".git/token": "KEY=CANARY" }, { "z.sql": ".git/token" }],
  ["paths", { "lineage.yaml": "paths: [., ../outside]" }, {}],
  ["a pattern in paths", { "lineage.yaml": 'paths: ["../*/env.sql"]' }, {}],
  ["schema", { "lineage.yaml": "schema: [../outside/env]" }, {}],
  ["include", { "lineage.yaml": "include: [../outside/env.yaml]" }, {}],
  ["a linked lineage.yaml", { "sub/q.sql": "select 1" }, { "sub/lineage.yaml": "../../outside/env.yaml" }],
  ["a script's include", { "z.sql": "\\i ../outside/env.sql" }, {}],
  ["linked records", {}, { "lineage-records/runs.jsonl": "../../outside/env" }],
  [
    "a linked CODEOWNERS",
    { "q.sql": "create table b as select y from a; select x from b" },
    { CODEOWNERS: "../outside/CODEOWNERS" },
  ],
  ["dbt's model-paths", { ...DBT, "dbt/dbt_project.yml": "name: shop\nmodel-paths: [../../outside]" }, {}],
  ["a linked dbt seed", DBT, { "dbt/seeds/s.csv": "../../../outside/env" }],
  ["a linked dbt profile", DBT, { "dbt/profiles.yml": "../../outside/env.yaml" }],
])("%s", (_, files, links) => {
  test("prints nothing from outside, in the tree or in a commit", async () => {
    const made = checkout(files, links);
    const inTree = [await made.run("check", "--json"), await made.run("diff", "HEAD"), await made.run("export")];
    commit(made);
    const all = [...inTree, await made.run("diff", "HEAD")];
    expect(all.map(said).join("")).not.toMatch(/canary|bug in lineage/i);
  });
});

test.each([".lineage/.gitignore", ".lineage/lineage.db", ".lineage/lineage.db-wal", ".lineage/lineage.db-journal"])(
  "a link at %s overwrites nothing",
  async (name) => {
    const made = checkout({}, { [name]: "../../outside/notes.txt" });
    expect(said(await made.run("check"))).not.toMatch(/bug in lineage/);
    expect(readFileSync(made.around.path("outside/notes.txt"), "utf8")).toBe("keep me\n");
  },
);

test("a link that is not followed fails the check, and is named", async () => {
  const result = await checkout({}, { "z.sql": "../outside/env" }).run("check");
  expect(result.status).toBe(1);
  expect(result.stdout).toContain("z.sql: it leads out of the repository");
});

test("a path from the command line is read, then and later", async () => {
  const made = checkout({});
  made.around.write({ "outside/more.sql": "create table c as select x from b;" });
  await made.run("scan", ".", "../outside/more.sql");
  expect((await made.run("check")).status).toBe(0);
  expect((await made.run("downstream", "b.x")).stdout).toContain("c.x");
});

test("without git, a CODEOWNERS above the project is not read", async () => {
  const made = project({ CODEOWNERS: "* @CANARY", "own/lineage.yaml": "", "own/q.sql": QUERY });
  const inOwn = (...args) => run({ root: made.path("own") }, args);
  await inOwn("scan");
  const { stdout } = await inOwn("impact", "a.x");
  expect(stdout).toContain("q.sql");
  expect(stdout).not.toContain("CANARY");
});

describe("check --data", () => {
  const rules = (data) => `datasets:\n  a: { data: ${data}, expect: { not_null: value } }\n`;

  test("reads a file outside only with --allow", async () => {
    const made = checkout({ "lineage.yaml": rules("../outside/env.csv") });
    const refused = await made.run("check", "--data");
    expect([refused.status, said(refused)]).toEqual([2, expect.stringContaining("--allow")]);
    expect(said(refused)).not.toContain("CANARY");
    expect((await made.run("check", "--data", "--allow", "../outside")).stdout).toContain("CANARY");
  });

  test("does not follow a database's view out", async () => {
    const made = checkout({ "lineage.yaml": rules("shop.duckdb") });
    const database = await DuckDBInstance.create(made.around.path("pr/shop.duckdb"));
    const connection = await database.connect();
    await connection.run(`CREATE VIEW a AS FROM read_csv('${made.around.path("outside/env.csv")}', header = true)`);
    connection.closeSync();
    database.closeSync();
    expect(said(await made.run("check", "--data"))).not.toContain("CANARY");
    expect((await made.run("check", "--data", "--allow", "../outside")).stdout).toContain("CANARY");
  });
});

test("a store made for another checkout is refused", async () => {
  const made = project({ "one/lineage.yaml": "sources: [a]", "one/q.sql": QUERY });
  await run({ root: made.path("one") }, ["scan", "--db", "../cache.db"]);
  cpSync(made.path("one"), made.path("two"), { recursive: true });
  made.write({ "two/q.sql": "selec broken (" });
  const { status, stderr } = await run({ root: made.path("two") }, ["check", "--db", "../cache.db"]);
  expect([status, stderr]).toEqual([2, expect.stringContaining(`was made for another folder, ${made.path("one")}`)]);
  expect((await run({ root: made.path("one") }, ["check", "--db", "../cache.db"])).status).toBe(0);
});

test("a store that is copied with its checkout checks the copy", async () => {
  const made = project({ "one/lineage.yaml": "sources: [a]", "one/q.sql": QUERY });
  await run({ root: made.path("one") }, ["scan"]);
  cpSync(made.path("one"), made.path("two"), { recursive: true });
  made.write({ "two/q.sql": "selec broken (" });
  expect((await run({ root: made.path("two") }, ["check"])).status).toBe(1);
});

test("after init with a file outside, the scan that it suggests works", async () => {
  const made = project({ "columns.sql": "create table a (x int);", "own/q.sql": QUERY });
  const inOwn = (...args) => run({ root: made.path("own") }, args);
  const [, next] = /Next +lineage (.*)/.exec((await inOwn("init", "--schema", "../columns.sql")).stdout);
  expect(next).toBe("scan --schema ../columns.sql");
  expect((await inOwn(...next.split(" "))).status).toBe(0);
});
