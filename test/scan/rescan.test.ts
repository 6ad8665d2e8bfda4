import { readFileSync, rmSync, statSync, utimesSync } from "node:fs";
import fc from "fast-check";
import { globSync } from "glob";
import { describe, expect, test } from "vitest";
import { writeWarehouse } from "../../bench/generate/warehouse.js";
import { openGraph } from "../../src/index.ts";
import { kindsOf, project, scanned } from "../support/project.ts";

const CHAIN = {
  "1.sql": "CREATE TABLE c AS SELECT * FROM b;",
  "2.sql": "CREATE TABLE b AS SELECT * FROM a;",
  "3.sql": "CREATE TABLE a (x int);",
  "other.sql": "CREATE TABLE z AS SELECT k FROM y;",
};

test("columns are resolved across files whatever their order, or the order of scans", async () => {
  const together = await scanned(CHAIN);
  expect(together.edges()).toEqual(["a.x -> b.x identity", "b.x -> c.x identity", "y.k -> z.k identity"]);
  for (const paths of [Object.keys(CHAIN), Object.keys(CHAIN).reverse()]) {
    const apart = project(CHAIN);
    for (const path of paths) await apart.scan({ paths: [path] });
    expect(apart.exported("json")).toBe(together.exported("json"));
  }
});

test("columns pass down a long chain of files in the worst order", async () => {
  const links = Array.from({ length: 30 }, (_, at) => [
    `${100 + at}.sql`,
    `CREATE VIEW v${at} AS SELECT * FROM v${at + 1}`,
  ]);
  const made = await scanned({ ...Object.fromEntries(links), "z.sql": "CREATE TABLE v30 (x int)" });
  expect(made.dataset("v0")).toMatchObject({ columns: ["x"], columnsKnown: true });
});

test.each([6, 12, 40])("columns pass round a circle of %i files in the worst order", async (length) => {
  const views = Array.from({ length }, (_, at) => [
    `${100 + at}.sql`,
    `CREATE VIEW v${at} AS SELECT * FROM v${at + 1}`,
  ]);
  const ends = `CREATE TABLE v${length} (x int); CREATE TABLE report AS SELECT * FROM v0`;
  const made = await scanned({ ...Object.fromEntries(views), "z.sql": ends });
  expect(made.dataset("report")).toMatchObject({ columns: ["x"], columnsKnown: true });
  expect(kindsOf(made.gaps())).toEqual(["unknown-origin"]);
});

describe("a rescan", () => {
  test("reads nothing and adds no snapshot where files were only saved again", async () => {
    const made = await scanned(CHAIN);
    expect(await made.write(CHAIN).scan()).toMatchObject({ snapshot: 1, changed: false, files: { read: 0 } });
  });

  test("reads a changed file and what depends on it, and nothing else", async () => {
    const made = await scanned(CHAIN);
    expect((await made.write({ "3.sql": "CREATE TABLE a (x int, w int);" }).scan()).files.read).toBe(3);
    expect(made.dataset("c").columns).toEqual(["x", "w"]);
    expect((await made.write({ "3.sql": "CREATE TABLE a (x text, w text);" }).scan()).files.read).toBe(1);
  });

  test("sees an edit that keeps the size and the modified time", async () => {
    const made = await scanned(CHAIN);
    const { atime, mtime } = statSync(made.path("3.sql"));
    made.write({ "3.sql": "CREATE TABLE a (q int);" });
    utimesSync(made.path("3.sql"), atime, mtime);
    await made.scan();
    expect(made.dataset("c").columns).toEqual(["q"]);
  });

  test("drops a deleted file's edges, and what others knew from it", async () => {
    const made = await scanned(CHAIN);
    expect((await made.write({ "3.sql": null, "other.sql": null }).scan()).files.retired).toBe(2);
    expect(made.edges()).toEqual(["a.* -> b.* identity", "b.* -> c.* identity"]);
  });

  test("does not let files in a circle keep a deleted column alive", async () => {
    const made = await scanned({ ...CHAIN, "4.sql": "CREATE TABLE a AS SELECT * FROM c;" });
    expect(made.dataset("c").columns).toEqual(["x"]);
    await made.write({ "3.sql": null }).scan();
    expect(made.dataset("c")).toMatchObject({ columns: [], columnsKnown: false });
  });

  test("retires files only under the paths that it scans", async () => {
    const made = await scanned({ "a/t.sql": "CREATE TABLE t (x int)", "b/u.sql": "CREATE TABLE u (x int)" });
    await made.write({ "a/t.sql": null, "b/u.sql": null }).scan({ paths: ["a"] });
    expect(made.names()).toEqual(["u"]);
  });

  test("repeats each path's options, which folders inside it inherit", async () => {
    const files = { "a/t.sql": "CREATE TABLE t (x int)", "b/u.sql": "CREATE TABLE u (x int)" };
    const made = await scanned(files, { paths: ["a"] });
    await made.scan({ paths: ["b"], dialect: "postgres" });
    await made.scan({ paths: ["."], dialect: "snowflake" });
    expect(made.names()).toEqual(["T", "u"]);
    expect((await made.scan()).changed).toBe(false);
  });

  test("of one file keeps the dialect inferred for its folder", async () => {
    const made = await scanned({
      "a.sql": "SELECT TOP 1 [x] FROM [dbo].[t] WITH (NOLOCK)\nGO\n",
      "b.sql": "SELECT x FROM t",
    });
    const summary = await made.scan({ paths: ["b.sql"] });
    expect(summary).toMatchObject({ dialects: [{ name: "tsql" }], files: { read: 0 } });
  });

  test("follows a change to lineage.yaml alone", async () => {
    const made = await scanned({ "q.sql": "SELECT x FROM t" });
    expect(kindsOf(made.gaps())).toEqual(["unknown-origin"]);
    expect((await made.write({ "lineage.yaml": "sources: t" }).scan()).gaps).toEqual([]);
    await made.write({ "lineage.yaml": null }).scan();
    expect(kindsOf(made.gaps())).toEqual(["unknown-origin"]);
  });
});

describe("forget", () => {
  const files = { "a/t.sql": "CREATE TABLE t (x int)", "b/u.sql": "CREATE TABLE u AS SELECT * FROM t" };

  test("retires a path for good", async () => {
    const made = await scanned(files, { paths: ["a", "b"] });
    await made.forget("a");
    await made.scan();
    expect(made.edges()).toEqual(["t.* -> u.* identity"]);
  });

  test("retires a schema file", async () => {
    const made = await scanned(files, { paths: ["b"], schema: ["a/t.sql"] });
    expect(made.edges()).toEqual(["t.x -> u.x identity"]);
    await made.forget("a/t.sql");
    expect(made.edges()).toEqual(["t.* -> u.* identity"]);
  });

  test("keeps what a wider path takes in too", async () => {
    const made = await scanned(files, { paths: [".", "a"] });
    await made.forget("a");
    expect(made.edges()).toEqual(["t.x -> u.x identity"]);
  });

  test("refuses what would come back, or was never there", async () => {
    const made = await scanned({ ...files, "lineage.yaml": "schema: a/t.sql" }, { paths: ["b"] });
    await expect(made.forget("b/u.sql")).rejects.toThrow("would come back");
    await expect(made.forget("a/t.sql")).rejects.toThrow("listed under `schema`");
    await expect(made.forget("c")).rejects.toThrow("has not been scanned");
  });
});

test("any sequence of edits and rescans gives the graph of one fresh scan", async () => {
  const table = fc.constantFrom("a", "b", "c", "s.a", "r.a", "s.b");
  const column = fc.constantFrom("x", "y", "z");
  const shapes = [
    (t, _, c) => `CREATE TABLE ${t} (id int, ${c} int);`,
    (t, u) => `CREATE TABLE ${t} AS SELECT * FROM ${u};`,
    (t, u, c) => `CREATE VIEW ${t} AS SELECT *, 1 AS ${c} FROM ${u};`,
    (t, u, c) => `INSERT INTO ${t} SELECT id, ${c} FROM ${u};`,
    (t, u, c) => `SELECT ${c} FROM ${t} l JOIN ${u} r USING (id);`,
    (t, _, c) => `ALTER TABLE ${t} ADD COLUMN ${c} int;`,
    (t, _, c) => `ALTER TABLE ${t} DROP COLUMN ${c};`,
    (t, _, c) => `ALTER TABLE ${t} RENAME COLUMN ${c} TO y;`,
    (t) => `DROP TABLE ${t};`,
    (t) => `TRUNCATE ${t};`,
    (_, u, c) => `\\i ${{ x: "x", y: "y", z: "2" }[c]}.sql\nSELECT * FROM ${u};`,
    (_, __, c) => `\\i p/1.sql\n\\i ${c === "x" ? "r/x" : "q/3"}.sql`,
    (t) => `COPY ${t} TO 'out.csv';`,
    (t) => `SELECT FROM WHERE ${t} (;`,
    (t, _, c) => `CREATE FUNCTION f() RETURNS int AS $$ SELECT max(${c}) FROM ${t} $$ LANGUAGE sql;`,
    (t) => `CREATE TABLE ${t} AS SELECT f() AS x;`,
    (t, u, c) => `CREATE TABLE ${t} AS SELECT id, ${c} FROM ${u};`,
    (_, u, c) => `CREATE TABLE :v.a AS SELECT ${c} FROM ${u};`,
    (t) => `INSERT INTO ${t} SELECT * FROM :v.a;`,
  ];
  const statement = fc
    .tuple(fc.constantFrom(...shapes), table, table, column)
    .map(([shape, ...names]) => shape(...names));
  const script = fc.array(statement, { minLength: 1, maxLength: 3 }).map((lines) => lines.join("\n"));
  const config = fc.constantFrom(
    "sources: [a]",
    "defaults: { schema: s }",
    "scopes: [p, q]",
    "scopes: [q/r]",
    "steps: [{ name: sheet, reads: [b], writes: [c] }]",
  );
  const edit = fc.oneof(
    {
      weight: 6,
      arbitrary: fc.tuple(
        fc.constantFrom("p/1.sql", "p/2.sql", "q/3.sql", "q/4.sql", "q/r/x.sql", "y.sql"),
        fc.option(script),
      ),
    },
    { weight: 2, arbitrary: fc.tuple(fc.constantFrom("p/job.sh", "q/job.sh", "job.sh"), fc.option(script)) },
    { weight: 1, arbitrary: fc.tuple(fc.constant("lineage.yaml"), fc.option(config)) },
  );
  const rounds = fc.array(fc.tuple(fc.array(edit, { minLength: 1, maxLength: 4 }), fc.constantFrom(".", "p", "q")), {
    minLength: 2,
    maxLength: 5,
  });
  const property = fc.asyncProperty(rounds, async (sequence) => {
    const empty = { "p/0.sql": "", "q/0.sql": "" };
    const [edited, fresh] = [await scanned(empty, { dialect: "postgres" }), project(empty)];
    for (const [edits, path] of sequence) {
      fresh.write(Object.fromEntries(edits));
      await edited.write(Object.fromEntries(edits)).scan({ paths: [path] });
    }
    await edited.scan();
    await fresh.scan({ dialect: "postgres" });
    expect(edited.exported("json")).toBe(fresh.exported("json"));
    const orders = (made) => made.names().map((name) => made.dataset(name).order);
    expect(orders(edited)).toEqual(orders(fresh));
  });
  await fc.assert(property, {
    seed: Number(process.env.FUZZ_SEED ?? 20_260_813),
    numRuns: Number(process.env.FUZZ_RUNS ?? 80),
  });
});

test("edits to a large repository give the graph of one fresh scan", async () => {
  const made = project();
  writeWarehouse(made.root, 80);
  const files = globSync("models/**/*.sql", { cwd: made.root }).sort();
  const EDITS = [
    ["\nFROM", ", 1 AS added\nFROM"],
    ["account_id,", ""],
    [/\bd\d_staging\.\w+/, "d0_sheets.targets"],
    [/\bd\d_staging\.\w+/, "elsewhere.other"],
    [/^/, "\n\n"],
    ["SELECT", "SELEC"],
    ["CREATE TABLE", "CREATE VIEW"],
  ];
  const edits = fc.sample(fc.tuple(fc.constantFrom(...files), fc.constantFrom(...EDITS)), { seed: 1, numRuns: 25 });
  const fresh = async () => {
    rmSync(made.path("fresh.db"), { force: true });
    await made.scan({ db: "fresh.db" });
    const graph = openGraph({ db: made.path("fresh.db") });
    const data = graph.extract();
    graph.close();
    return JSON.stringify(data);
  };
  await made.scan();
  for (const [file, [old, edited]] of edits) {
    await made.write({ [file]: readFileSync(made.path(file), "utf8").replace(old, edited) }).scan();
    expect(JSON.stringify(made.graph()) === (await fresh()), `${file} ${old}`).toBe(true);
  }
});
