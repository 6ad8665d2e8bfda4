import { expect, test } from "vitest";
import { kindsOf, project, scanned } from "../support/project.ts";

const QUERY = { "q/u.sql": "CREATE TABLE u AS SELECT * FROM t" };
const rows = [
  { TABLE_SCHEMA: "s", TABLE_NAME: "t", COLUMN_NAME: "b", ORDINAL_POSITION: 2 },
  { TABLE_SCHEMA: "s", TABLE_NAME: "t", COLUMN_NAME: "a", ORDINAL_POSITION: 1 },
];

test.each([
  ["ddl.sql", "CREATE TABLE s.t (a int, b int);"],
  ["columns.csv", "table_schema,table_name,column_name,ordinal_position\ns,t,b,2\ns,t,a,1\n"],
  ["excel.csv", "\uFEFFColumns;;\r\n;;\r\nTable Schema;Table Name;Column Name\r\ns;t;a\r\ns;t;b\r\n;;\r\n"],
  ["psql.txt", " table_schema | table_name | column_name\n---+---+---\n s | t | a\n s | t | b\n(2 rows)\n"],
  ["cases.csv", "table_schema,table_name,column_name,ordinal_position\ns,t,b,2\nS,T,A,1\n"],
  ["map.json", '{"s.t": ["a", "b"]}'],
  ["nested.json", '{"s": {"t": {"a": "int", "b": "int"}}}'],
  ["rows.json", JSON.stringify(rows)],
  ["rows.jsonl", rows.map((row) => JSON.stringify(row)).join("\n")],
])("--schema %s expands a star", async (name, content) => {
  const made = await scanned({ ...QUERY, [name]: content }, { paths: ["q"], schema: [name], dialect: "postgres" });
  expect(made.edges()).toEqual(["s.t.a -> u.a identity", "s.t.b -> u.b identity"]);
  expect(made.dataset("u").columns).toEqual(["a", "b"]);
  expect(kindsOf(made.gaps())).toEqual(["unknown-origin"]);
});

test.each([
  ["wrong.csv", "id,total\n1,2\n", "needs the headers table_name and column_name"],
  ["hole.csv", "table_name,column_name\nt,a\n,b\n", "row 3"],
  ["cut.json", '{"t": ["a"', "not valid JSON"],
  ["numbers.json", '{"t": [1]}', "t is not a list of columns"],
  ["empty.json", "{}", "lists no columns"],
])("--schema %s is refused with its cause", async (name, content, cause) => {
  await expect(project({ ...QUERY, [name]: content }).scan({ paths: ["q"], schema: [name] })).rejects.toThrow(cause);
});

test("a schema named in lineage.yaml is followed as it changes", async () => {
  const made = await scanned({
    "lineage.yaml": "schema: s.json",
    "s.json": '{"t": ["a"]}',
    "q.sql": "SELECT a FROM t",
  });
  expect(kindsOf(made.gaps())).not.toContain("missing-column");
  await made.write({ "s.json": '{"t": ["b"]}' }).scan();
  expect(kindsOf(made.gaps())).toContain("missing-column");
  await expect(made.write({ "s.json": null }).scan()).rejects.toThrow("Cannot read s.json");
});

test("the repository's DDL wins over an export, and migrations apply in the order of their numbers", async () => {
  const files = {
    "s.json": '{"t": ["old"]}',
    "1.sql": "CREATE TABLE t (a int)",
    "2.sql": "ALTER TABLE t ADD COLUMN b int",
    "10.sql": "ALTER TABLE t RENAME COLUMN b TO c",
  };
  expect((await scanned(files, { schema: ["s.json"] })).dataset("t").columns).toEqual(["a", "c"]);
});
