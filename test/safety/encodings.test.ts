import { expect, test } from "vitest";
import { kindsOf, project, scanned } from "../support/project.ts";

const legacy = (text) => Buffer.from(text, "latin1");
const SETTINGS = 'dialect: tsql\nsources: ["raw.*"]\n';
const FILES = {
  "a.sql": legacy("select [Größe] as x, [Grüße] as y into m.[Umsätze] from raw.k;"),
  "b.sql": "select x into m.b from m.[Umsätze];",
};

test("bytes that are not UTF-8 cost nothing in a comment or a string", async () => {
  const sql = legacy("-- Größe\nselect x, 'Grüße' as y /* é */ into m.b from raw.k where z = N'ä';");
  const made = await scanned({ "lineage.yaml": SETTINGS, "a.sql": sql });
  expect(made.gaps()).toEqual([]);
  expect(made.upstream("m.b.x")).toMatchObject({ nodes: ["raw.k.x"], complete: true });
});

test("in a name they are one gap that names the encoding, also on the table that the name may be", async () => {
  const made = await scanned({ "lineage.yaml": SETTINGS, ...FILES });
  expect(made.gaps().filter(({ kind }) => kind === "unparsed")).toMatchObject([
    { file: "a.sql", message: expect.stringContaining("not in UTF-8"), fix: expect.stringContaining("encoding:") },
  ]);
  expect(made.downstream("raw.k").complete).toBe(false);
  expect(made.upstream("m.b").gaps).toContain("unparsed");
});

test.each([
  ["a column that is read", { "a.sql": legacy("select Größe as x into m.b from raw.k") }],
  ["a column that is only defined", { "a.sql": legacy("create table raw.k (Größe int)") }],
  ["a dbt model", { "dbt_project.yml": "name: shop", "models/m.sql": legacy("select 1 as Größe") }],
  [
    "a list of columns",
    {
      "lineage.yaml": `${SETTINGS}schema: [c.csv]`,
      "c.csv": legacy("table_name,column_name\nk,Größe"),
      "a.sql": "select 1",
    },
  ],
])("so is %s", async (_, files) => {
  const made = await scanned({ "lineage.yaml": SETTINGS, ...files });
  expect(made.gaps().map(({ cause }) => cause.type)).toContain("wrong-encoding");
});

test("two aliases that come to read the same do not hide a source", async () => {
  const sql = "with c as (select a as Größe, b as Grüße from raw.k) select Grüße as x into m.b from c";
  const { nodes, complete } = (await scanned({ "lineage.yaml": SETTINGS, "a.sql": legacy(sql) })).upstream("m.b.x");
  expect(complete ? nodes : ["raw.k.b"]).toEqual(["raw.k.b"]);
});

test("the encoding setting reads the file, beside files in UTF-8", async () => {
  const made = await scanned({ "lineage.yaml": SETTINGS, ...FILES });
  await made.write({ "lineage.yaml": `${SETTINGS}encoding: windows-1252` }).scan();
  expect(made.gaps()).toEqual([]);
  expect(made.upstream("m.b.x")).toMatchObject({ nodes: ["m.Umsätze.x", "raw.k.Größe"], complete: true });
});

test("an encoding that does not exist is an error at its line", async () => {
  const made = project({ "lineage.yaml": `${SETTINGS}encoding: klingon`, "a.sql": "select 1" });
  await expect(made.scan()).rejects.toThrow(/lineage.yaml:3.*no encoding called klingon/s);
});

test("a log is imported again with --encoding", async () => {
  const log = legacy(
    "2027-01-04 14:27:50.000 UTC [11] a@b LOG:  statement: create table größe as select x from raw.k\n",
  );
  const made = project({ "lineage.yaml": 'sources: ["raw.*"]', "pg.log": log });
  await made.run("import", "pg.log");
  expect(made.gaps()).toMatchObject([{ file: "pg.log", fix: expect.stringContaining("--encoding") }]);
  await made.run("import", "pg.log", "--encoding", "latin1");
  expect([kindsOf(made.gaps()), made.downstream("raw.k").nodes]).toEqual([[], [expect.stringMatching(/größe$/)]]);
});
