import { existsSync, readFileSync, writeFileSync } from "node:fs";
import Database from "better-sqlite3";
import { expect, test } from "vitest";
import { start } from "../support/command.ts";
import { project, scanned } from "../support/project.ts";

const FILES = { "q.sql": "CREATE TABLE revenue AS SELECT x FROM t" };

/** One line with the cause, exit status 2, and the store as it was. */
async function expectRefusal(made, args, cause) {
  const before = readFileSync(made.db);
  const { status, stdout, stderr } = await made.run(...args);
  expect({ status, stdout }).toEqual({ status: 2, stdout: "" });
  expect(stderr).toMatch(/^lineage: [^\n]+\n$/);
  expect(stderr).toContain(cause);
  expect(readFileSync(made.db).equals(before)).toBe(true);
}

test.each([
  ["scan absent", "absent does not exist"],
  ["scan --schema absent.csv", "absent.csv does not exist"],
  ["scan --dialect postgers", "postgers"],
  ["upstream revnue", "Did you mean revenue?"],
  ["upstream revenue --depth 0", "--depth takes a whole number"],
  ["export --format xml", "xml"],
  ["export --out absent/graph.json", "Cannot write absent/graph.json"],
  ["upstrem revenue", "Did you mean upstream?"],
])("lineage %s is refused", async (call, cause) => {
  await expectRefusal(await scanned(FILES), call.split(" "), cause);
});

test("a wrong lineage.yaml stops the scan before anything is stored", async () => {
  const made = (await scanned(FILES)).write({ "new.sql": "SELECT y FROM u", "lineage.yaml": "\nsorces: [t]" });
  await expectRefusal(made, ["scan"], 'lineage.yaml:2: Unknown key "sorces". Did you mean "sources"?');
});

test.each([
  ["sources: [a\nsteps:", /^lineage\.yaml:\d: .* Correct the YAML/],
  ["sources: [*.csv]", /needs quotes/],
  ["- a", /^lineage\.yaml:1: the file must be a map/],
  ["\ndialect: postgers", /^lineage\.yaml:2: .*postgers/],
  ["\ntargets: [query.sql]", /^lineage\.yaml:2: The target pattern/],
  ["paths: [absent]", /^lineage\.yaml:1: absent does not exist/],
  ["steps:\n  - name: a\n    kind: t", /^lineage\.yaml:2: steps > item 1 needs `reads` or `writes`/],
  [
    "steps:\n  - name: a\n    writes: [b, c]\n    columns: { x: [] }",
    /^lineage\.yaml:\d: "x" does not say which dataset/,
  ],
])("the lineage.yaml %j is refused with its place, and makes no store", async (yaml, cause) => {
  const made = project({ ...FILES, "lineage.yaml": yaml });
  await expect(made.scan()).rejects.toThrow(cause);
  expect(existsSync(made.db)).toBe(false);
});

test("a question before any scan says what to run", async () => {
  const made = project(FILES);
  expect(await made.run("gaps")).toMatchObject({ status: 2, stderr: expect.stringContaining("lineage scan") });
  expect(existsSync(made.db)).toBe(false);
});

test("a locked store refuses a scan, and still answers questions", async () => {
  const made = await scanned(FILES);
  const other = new Database(made.db);
  other.exec("BEGIN IMMEDIATE");
  try {
    // Reading the file from this process would release the lock, so the graph is compared and not the bytes.
    expect(await start(made.write({ "q.sql": null }), ["scan"]).done).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/^lineage: .* is locked by another process.*\n$/),
    });
    expect((await start(made, ["upstream", "revenue"]).done).status).toBe(0);
  } finally {
    other.close();
  }
  expect(made.edges()).toEqual(["t.x -> revenue.x identity"]);
});

const altered = (sql) => (path) => new Database(path).exec(sql).close();

test.each([
  ["not a database", (path) => writeFileSync(path, "month,revenue\n".repeat(100)), "is not a lineage store"],
  ["another program's", altered("PRAGMA application_id = 0"), "is not a lineage store"],
  ["newer", altered("PRAGMA user_version = 999"), "Upgrade lineage"],
  ["corrupt", (path) => writeFileSync(path, readFileSync(path).fill(0xff, 4096)), "is damaged"],
  ["missing a table", altered("DROP TABLE gaps"), "is damaged"],
  ["garbled in a row", altered("UPDATE gaps SET details = '{'; UPDATE inputs SET facts = '{'"), "is damaged"],
])("a store that is %s is refused and left alone", async (_, spoil, cause) => {
  const made = await scanned(FILES);
  spoil(made.db);
  await expectRefusal(made.write({ "new.sql": "SELECT y FROM u" }), ["scan"], cause);
  await expectRefusal(made, ["gaps"], cause);
});
