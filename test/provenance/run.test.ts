import { once } from "node:events";
import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { addReceipt, cards, recordRun, trace } from "../../src/index.ts";
import { start } from "../support/command.ts";
import { committed, git } from "../support/git.ts";
import { kindsOf, project } from "../support/project.ts";
import { NODE, read, recordsIn, sqlite, succeeding } from "./pipelines.ts";

const FILES = {
  "lineage.yaml": "",
  "a.csv": "id,cents\n1,250\n2,100\n",
  "copy.cjs": 'require("fs").copyFileSync("a.csv", "b.csv")',
};
const COPY = ["run", "--in", "a.csv", "--out", "b.csv", "--"];

/** Records a function that writes `files`. */
function recorded(made, name, inputs, files, more = {}) {
  return recordRun({ cwd: made.root, name, inputs, outputs: Object.keys(files), ...more }, () => made.write(files));
}

test("a run records its data, its code, its commit and its counts, and leaves the script its words and its output", async () => {
  const report =
    'console.log(process.argv.slice(2).join()); require("fs").writeFileSync(process.env.LINEAGE_COUNTS, \'{"kept": 2}\\nno number\')';
  const made = committed({ ...FILES, "copy.cjs": `${FILES["copy.cjs"]}; ${report}` });
  const words = ["007", "1e3", "--help", "--db", "--", "$HOME"];
  const { status, stdout, stderr } = await start(made, [...COPY, NODE, "copy.cjs", ...words]).done;
  expect(status, stderr).toBe(0);
  expect(stdout).toBe("007,1e3,--help,--db,--,$HOME\n");
  expect(stderr).toContain("$LINEAGE_COUNTS:2: A count was left out");
  const state = { rows: 2, version: 1, columns: ["id", "cents"], sha256: expect.stringMatching(/^[\da-f]{64}$/) };
  const [run] = recordsIn(made, "runs");
  expect(run).toMatchObject({
    name: "copy.cjs",
    exitStatus: 0,
    counts: { kept: 2 },
    inputs: [state],
    outputs: [state],
    code: [{ file: "copy.cjs" }],
  });
  expect(run.git).toEqual({ commit: git(made, "rev-parse", "HEAD").trim(), dirty: false });
  expect(run.started < run.finished).toBe(true);
  expect(made.upstream("b.csv")).toMatchObject({ nodes: ["a.csv"], gaps: ["unknown-origin"] });
  expect((await made.run("gaps", "--suggest")).stdout).toContain("sources:\n  - a.csv");

  made.write({ "copy.cjs": FILES["copy.cjs"] });
  await succeeding(made, ...COPY, NODE, "copy.cjs");
  expect(recordsIn(made, "runs")[1]).toMatchObject({ git: { dirty: true }, outputs: [{ version: 1 }] });
});

test("it warns of data that the command names and the run does not, and of an output that was left as it was", async () => {
  const made = project({ ...FILES, "b.csv": "id\n", "c.csv": "id\n" });
  const { stderr } = await succeeding(made, ...COPY, NODE, "-e", "0", "c.csv");
  expect(stderr).toContain("The command names c.csv, which is neither an input nor an output");
  expect(stderr).toContain("b.csv was there before, and this run did not touch it.");
});

test("it does not start when an input no longer matches its receipt, or is not there", async () => {
  const made = project(FILES);
  await addReceipt("a.csv", { cwd: made.root });
  made.write({ "a.csv": "id,cents\n1,251\n" });
  expect(await made.run(...COPY, NODE, "copy.cjs")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("Nothing was run: a.csv no longer matches its receipt"),
  });
  expect((await made.run("run", "--in", "z.csv", "--out", "b.csv", "--", NODE, "copy.cjs")).stderr).toContain(
    "Cannot read z.csv: it does not exist.",
  );
  expect((await made.run(...COPY)).stderr).toContain("Give the command to run after --.");
  expect([existsSync(made.path("b.csv")), existsSync(made.path("lineage-records/runs.jsonl"))]).toEqual([false, false]);
});

test("a run that fails, is stopped or writes nothing is recorded, and makes no edges", async () => {
  const made = project(FILES);
  expect(await made.run(...COPY, NODE, "-e", "0")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("an output is not there"),
  });
  expect((await made.run(...COPY, NODE, "-e", `${FILES["copy.cjs"]}; process.exit(3)`)).status).toBe(3);
  expect((await made.run(...COPY, "./no-such-program")).status).toBe(127);
  const { child, done } = start(made, [...COPY, NODE, "-e", "console.log(1); setTimeout(() => {}, 30000)"]);
  await once(child.stdout, "data");
  child.kill("SIGTERM");
  expect((await done).status).toBe(143);
  const throwing = () => Promise.reject(new RangeError("row 1"));
  await expect(recordRun({ cwd: made.root, inputs: ["a.csv"], outputs: ["b.csv"] }, throwing)).rejects.toThrow("row 1");
  expect(recordsIn(made, "runs").map(({ exitStatus }) => exitStatus)).toEqual([0, 3, 127, 143, 1]);
  expect(made.graph()).toMatchObject({ edges: [], steps: [] });
});

test("runs that start together are all recorded", async () => {
  const made = project(FILES);
  const copy = (n) => [
    "run",
    "--in",
    "a.csv",
    "--out",
    `${n}.csv`,
    "--",
    NODE,
    "-e",
    `require("fs").copyFileSync("a.csv", "${n}.csv")`,
  ];
  const results = await Promise.all([1, 2, 3, 4].map((n) => start(made, copy(n)).done));
  expect(
    results.map(({ status }) => status),
    results.map(({ stderr }) => stderr).join(),
  ).toEqual([0, 0, 0, 0]);
  expect(made.downstream("a.csv").nodes).toHaveLength(4);
});

test("stated columns are certain, and carry a trace through a rename", async () => {
  const made = project({ ...FILES, "lineage.yaml": "sources: a.csv" });
  const columns = { order_id: ["id"], euros: ["cents"], note: [] };
  await recordRun({ cwd: made.root, name: "convert", inputs: ["a.csv"], outputs: ["b.csv"], columns }, ({ count }) => {
    made.write({ "b.csv": "order_id,euros,note\n1,2.5,x\n" });
    count("rows quarantined", 1);
  });
  expect(recordsIn(made, "runs")[0].counts).toEqual({ "rows quarantined": 1 });
  expect(made.upstream("b.csv.euros")).toMatchObject({ nodes: ["a.csv.cents"], complete: true });
  expect(made.upstream("b.csv.note")).toMatchObject({ nodes: [], complete: true });
  expect((await made.run("trace", "b.csv", "order_id=1")).stdout).toContain("euros: cents 250 → 2.5, by convert");

  const { stderr } = await succeeding(
    made,
    ...COPY.toSpliced(1, 0, "--column", "*", "--column", "total=cent"),
    NODE,
    "copy.cjs",
  );
  expect(stderr).toMatch(/No output has the column total.\n.*No input has the column cent./);
  expect(made.upstream("b.csv.cents")).toMatchObject({ nodes: ["a.csv.cents"], complete: true });
});

test("a script joins the SQL on both sides of it, by files and by tables", async () => {
  const made = project({
    "lineage.yaml": "sources: [users]\ndata: w.db",
    "sql/out.sql": "CREATE TABLE users (id int, age int); COPY users TO 'out/users.csv'",
    "sql/in.sql":
      "CREATE TABLE scores (user_id int, score real); COPY scores FROM '../out/scores.csv'; CREATE VIEW top AS SELECT user_id FROM ranks",
    "out/users.csv": "id,age\n1,30\n",
  });
  sqlite(
    made.path("w.db"),
    "CREATE TABLE users AS SELECT 1 id, 30 age; CREATE TABLE scores AS SELECT 1 user_id, 0.5 score",
  );
  await made.scan();
  expect(kindsOf(made.gaps())).toEqual(["unmapped-export", "unmapped-import", "unknown-origin"]);
  await recorded(made, "score", ["out/users.csv"], { "out/scores.csv": "id,p\n1,0.5\n" });
  await recordRun({ cwd: made.root, name: "rank", inputs: ["w.db#scores"], outputs: ["ranks"] }, () =>
    sqlite(made.path("w.db"), "CREATE TABLE ranks AS SELECT user_id, 1 AS place FROM scores"),
  );
  expect(made.upstream("top")).toMatchObject({
    nodes: ["../out/scores.csv", "out/users.csv", "ranks", "scores", "users"],
    complete: true,
  });
  const { hops } = await trace("ranks", { user_id: 1 }, { cwd: made.root });
  expect(hops.map(({ status, key }) => `${status} ${Object.keys(key)}`)).toEqual([
    "found id",
    "found id",
    "found id",
    "found user_id",
    "found user_id",
  ]);
});

test("a run of SQL that was scanned adds its counts, and no guess at columns", async () => {
  const sql = "CREATE TABLE b AS SELECT id, cents / 100.0 AS euros FROM a";
  const made = project({ "lineage.yaml": "sources: a", "b.sql": sql });
  sqlite(made.path("w.db"), "CREATE TABLE a AS SELECT 1 id, 250 cents");
  const options = { cwd: made.root, code: ["b.sql"], inputs: ["w.db#a"], outputs: ["w.db#b"] };
  await recordRun(options, () => sqlite(made.path("w.db"), sql));
  expect(made.upstream("b.euros")).toMatchObject({ nodes: ["a.cents"], complete: true });
  expect((await made.run("trace", "b", "id=1")).stdout).toContain(
    "euros: cents 250 → 2.5 as cents / 100.0, by b.sql:1\n",
  );
  expect((await cards("b", options))[0].markdown).toContain(
    "`w.db#a` (version 1, 1 row) | `w.db#b` (version 1, 1 row)",
  );
});

test("a file is the work of its last writer, and of those before one that reworks it", async () => {
  const made = project({ ...FILES, "c.csv": "id\n3\n", "parts/1.csv": "id\n1\n" });
  await recorded(made, "old", ["a.csv"], { "b.csv": "id\n1\n" });
  await recorded(made, "new", ["c.csv", "parts"], { "b.csv": "id\n3\n" });
  const { run } = await recorded(made, "sort", ["b.csv"], { "b.csv": "id\n3\n4\n" });
  expect([run.inputs[0].version, run.outputs[0].version]).toEqual([2, 3]);
  expect(made.graph().steps.map(({ name }) => name)).toEqual(["new", "sort"]);
  expect(made.upstream("b.csv").nodes).toEqual(["c.csv", "parts"]);
});

test("a card says when its dataset is out of date, keeps users' text as text, and is never rewritten around a lost marker", async () => {
  const made = project({
    ...FILES,
    "README.md": "Ours.\n",
    "lineage.yaml": 'datasets: { b.csv: { description: "<b>x</b>\\n# y" } }',
  });
  const [cwd, out] = [made.root, "README.md"];
  await addReceipt("a.csv", { cwd, licence: "<!-- lineage:end licence -->" });
  await recorded(made, "a|b", ["a.csv"], { "b.csv": "id,x|y\n1,2\n" });
  expect(await made.run("card", "b.csv", "--check")).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("does not exist"),
  });
  const [{ markdown }] = await cards("b.csv", { cwd, out });
  expect(markdown).toMatch(
    /^Ours.\n\n<!-- lineage:card b.csv -->[\s\S]*\\<b\\>x\\<\/b\\> # y[\s\S]*`a\\\|b`[\s\S]*`x\\\|y` \| Made from `a.csv`/,
  );
  made.write({ [out]: markdown.replaceAll(" | ", "   |   ").replaceAll("| --- ", "| ------ ") });
  expect(await cards(undefined, { cwd, check: true })).toMatchObject([{ file: out, upToDate: true }]);

  made.write({ "a.csv": "id,cents\n9,9\n" });
  expect((await cards("b.csv", { cwd, check: true }))[0]).toMatchObject({
    upToDate: true,
    warnings: ["a.csv has changed since version 1 was recorded."],
  });
  await addReceipt("a.csv", { cwd });
  expect((await cards("b.csv", { cwd }))[0].markdown).toContain("read version 1 of a.csv, which is now at version 2");

  const broken = read(made, out).replace("<!-- lineage:end steps -->", "Mine.");
  made.write({ [out]: broken });
  expect(await made.run("card", "b.csv")).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/README.md:\d+: This marker .* lost its partner/),
  });
  expect(read(made, out)).toBe(broken);
});
