import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { COMMAND, project, scanned } from "../support/project.ts";

const FILES = {
  "lineage.yaml": "dialect: postgres\nsources: [a]",
  "q.sql": [
    "CREATE TABLE b AS SELECT x * 2 AS y FROM a;",
    "CREATE TABLE c AS SELECT sum(y) AS z FROM b;",
    "COPY c TO 'c.csv';",
  ].join("\n"),
};

const lastLine = ({ stdout }) => stdout.trimEnd().split("\n").at(-1);

test("scan says what was read, what was not and what to run, and gaps do not fail it", async () => {
  const made = project({ ...FILES, "bad.sql": "SELECT ((", "job.py": "" });
  const { status, stdout, stderr } = await made.run("scan", "--db", "my.db");
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  expect(stdout).toMatch(/^Read +2 files, 4 statements\nDialect +postgres\nSkipped +1 in other languages/);
  expect(stdout).toMatch(/Not read 1 statement.*\n +bad\.sql:1 +unparsed/);
  expect(stdout).toContain("lineage upstream c --db my.db");
  expect(existsSync(made.path(".lineage"))).toBe(false);
});

test("scan passes on its options, and forget undoes it", async () => {
  const made = project({ "sql/m/t.sql": "SELECT * FROM a", "s.json": '{"a": ["x"]}' });
  const options = ["--schema", "s.json", "--target", "{schema}/{table}.sql", "--dialect", "snowflake", "--cross-check"];
  expect(JSON.parse((await made.run("scan", ...options, "sql", "--json")).stdout)).toMatchObject({
    snapshot: 1,
    paths: ["sql"],
  });
  expect(made.edges()).toEqual(["A.X -> M.T.X identity"]);
  expect((await made.run("forget", "sql")).stdout).toMatch(/Removed +2 files/);
});

test("a walk is a tree with each hop's kind, expression and place", async () => {
  expect((await (await scanned(FILES)).run("upstream", "c.z")).stdout.split("\n")).toEqual([
    "c.z",
    "└─ b.y  aggregation  sum(y)  q.sql:2",
    "   └─ a.x (source)  transformation  x * 2  q.sql:1",
    "",
    "Complete: no known gap touches this walk.",
    "",
  ]);
});

test("the last line says why a walk is incomplete", async () => {
  const made = await scanned(FILES);
  expect(lastLine(await made.run("downstream", "a"))).toBe("Incomplete: 1 gap could hide more (1 unmapped-export).");
  expect(lastLine(await made.run("upstream", "c", "--depth", "1"))).toBe("Incomplete: --depth cut the walk short.");
});

test("a cycle and a project-wide caveat are marked", async () => {
  const made = await scanned({ "q.sql": "INSERT INTO a SELECT x FROM b; INSERT INTO b SELECT x FROM a; WHAT;" });
  expect((await made.run("upstream", "a")).stdout).toMatch(/\(cycle\)\n\nCaveat: 1 gap elsewhere/);
});

test("a walk's JSON has the contract's shape", async () => {
  expect(JSON.parse((await (await scanned(FILES)).run("downstream", "b.y", "--json")).stdout)).toMatchObject({
    nodes: [
      { dataset: "c", column: "z", depth: 1 },
      { dataset: "c.csv", column: "z", depth: 2 },
    ],
    complete: false,
    gaps: [{ kind: "unmapped-export" }],
  });
});

test("gaps are grouped worst first, shortened, and filtered", async () => {
  const tables = Array.from({ length: 12 }, (_, at) => `t${at}`);
  const made = await scanned({ "q.sql": `SELECT 1 FROM ${tables.join(", ")};\nSELECT (( t3;` });
  expect((await made.run("gaps")).stdout).toMatch(/^unparsed \(1\).*unknown-origin \(12\).*and 7 more.*\n13 gaps\./s);
  expect(JSON.parse((await made.run("gaps", "--kind", "unknown-origin", "--json")).stdout).gaps).toHaveLength(12);
  expect(lastLine(await made.run("gaps", "t3"))).toMatch(/^2 gaps\./);
  expect(lastLine(await made.run("gaps", "--kind", "template"))).toBe("No gaps of that kind.");
});

test("export writes to standard output or a file, and CSV warns of what it cannot show", async () => {
  const made = await scanned(FILES);
  expect((await made.run("export")).stdout).toBe(made.exported("json"));
  expect((await made.run("export", "c.z", "--format", "dot")).stdout).toContain('label="b.y"');
  expect(await made.run("export", "--format", "csv", "--out", "out.csv")).toEqual({
    status: 0,
    stdout: "",
    stderr: "lineage: 1 gap could hide more edges. See lineage gaps.\n",
  });
  expect(readFileSync(made.path("out.csv"), "utf8")).toBe(made.exported("csv"));
});

test("a reader that closes the pipe early is no error", async () => {
  const columns = Array.from({ length: 4000 }, (_, at) => `column_${at}`);
  const made = await scanned({ "q.sql": `SELECT ${columns.join(", ")} FROM t` });
  const child = spawn(process.execPath, [COMMAND, "export"], { cwd: made.root });
  child.stdout.once("data", () => child.stdout.destroy());
  const [stderr, [status]] = await Promise.all([text(child.stderr), once(child, "close")]);
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
});
