// What the commands write. These need no browser.

import { spawnSync } from "node:child_process";
import { chmodSync, existsSync, readFileSync } from "node:fs";
import { delimiter } from "node:path";
import { expect, test } from "vitest";
import { eventually, everythingIn } from "../support/browser.ts";
import { snowflakeLog } from "../support/logs.ts";
import { COMMAND, project, scanned } from "../support/project.ts";

const FILES = { "a.sql": "CREATE TABLE b AS SELECT x FROM a;\nCREATE TABLE unrelated AS SELECT y FROM other;" };
const exported = async (made, ...args) => everythingIn((await made.run("export", ...args, "--format", "html")).stdout);

test("view writes the whole graph beside the store, and prints the path", async () => {
  const made = await scanned(FILES);
  const path = made.path(".lineage/lineage.html");
  expect(await made.run("view", "b.x", "--no-open")).toEqual({ status: 0, stdout: `${path}\n`, stderr: "" });
  const html = readFileSync(path, "utf8");
  expect(html).toBe(made.ask((graph) => graph.page({ name: "b.x" })));
  expect(everythingIn(html)).toContain('"start":{"dataset":"b","column":"x"}');
  expect(everythingIn(html)).toContain("unrelated");
  expect(everythingIn(html)).not.toContain(made.root);
});

test.runIf(process.platform === "linux")("view hands the file to the desktop, or says that there is none", async () => {
  const made = (await scanned(FILES)).write({ "bin/xdg-open": '#!/bin/sh\nprintf %s "$1" > opened' });
  chmodSync(made.path("bin/xdg-open"), 0o755);
  const view = (env) =>
    spawnSync(process.execPath, [COMMAND, "view", "--out", "a b.html"], { cwd: made.root, encoding: "utf8", env });
  expect(view({})).toMatchObject({ status: 0, stderr: expect.stringContaining("No browser could be started") });
  expect(view({ DISPLAY: ":0", PATH: made.path("bin") + delimiter + process.env.PATH }).stderr).toBe("");
  await eventually(() => readFileSync(made.path("opened"), "utf8")).toBe(made.path("a b.html"));
});

test("a wrong name, or no graph, is an error and writes nothing", async () => {
  const made = await scanned(FILES);
  expect((await made.run("view", "nowhere", "--no-open")).status).toBe(2);
  expect(existsSync(made.path(".lineage/lineage.html"))).toBe(false);
  expect(await project().run("view")).toMatchObject({ status: 2, stderr: expect.stringContaining("lineage scan") });
});

test("an export of a name holds only the part around it", async () => {
  expect(await exported(await scanned(FILES), "b")).not.toContain("unrelated");
});

test("the page forbids itself every request", async () => {
  expect(await exported(await scanned(FILES))).toMatch(
    /Content-Security-Policy" content="default-src 'none'; script-src 'sha256-/,
  );
});

test("credentials in files and values in logs do not reach the page", async () => {
  const made = await scanned({
    "lineage.yaml": "dialect: snowflake",
    "a.sql": `CREATE TABLE kept AS
      -- password: hush1
      /* the API key is hush2 */
      SELECT decrypt(card, 'hush3') AS card, 'https://me:hush4@example.com/?sig=hush5' AS link FROM cards;
      COPY INTO 's3://bucket/out' FROM kept CREDENTIALS = (AWS_SECRET_KEY =
        'hush6');
      INSERT INTO people (name) VALUES ('hush7');
      CREATE TABLE names AS SELECT name FROM people;`,
    "history.csv": snowflakeLog([
      "CREATE TABLE logged AS SELECT card || 'hush8' AS card FROM kept WHERE card = 4111111111 -- hush9",
      "INSERT INTO logged SELEC 'hush10' FROM kept",
      "SELECT card FROM logged WHERE card = 'hush11'",
    ]),
  });
  await made.import(["history.csv"]);
  for (const contents of [await exported(made), await exported(made, "--as-of", "2026-12-31")]) {
    expect(contents).toMatch(/FROM cards/);
    expect(contents).toMatch(/logged/i);
    expect(contents.match(/hush\d+|4111111111/g)).toBeNull();
  }
});
