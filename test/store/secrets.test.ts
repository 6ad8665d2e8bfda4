import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { redact } from "../../src/text/secrets/redact.ts";
import { project } from "../support/project.ts";

const SECRET = "hunter2xyzzy";
const URL = `https://ann:${SECRET}@example.test/a.csv`;
const sql = (dialect, text) => ({ "q.sql": `-- lineage: dialect=${dialect}\n${text}` });

test.each([
  ["a URL", sql("duckdb", `CREATE TABLE t AS SELECT * FROM read_csv('${URL}')`)],
  ["a signed URL", sql("snowflake", `COPY INTO 'azure://example.test/out?sig=${SECRET}' FROM t`)],
  ["a load's options", sql("redshift", `COPY t FROM 's3://b/k' CREDENTIALS 'aws_secret_access_key=${SECRET}'`)],
  ["a program", sql("postgres", `COPY t FROM PROGRAM 'curl ${URL}'`)],
  ["an expression", sql("postgres", `SELECT pgp_sym_encrypt(x, '${SECRET}') AS y FROM t`)],
  [
    "a connection string",
    sql("postgres", `SELECT * FROM dblink('host=h password=${SECRET}', 'SELECT x FROM t') AS r (x int)`),
  ],
  ["SQL that was not read", sql("postgres", `COPY t FROM FROM 'a' PASSWORD '${SECRET}' ((`)],
  ["an unquoted password", sql("oracle", `CREAT USER ann IDENTIFIED BY ${SECRET}`)],
  ["an included script", sql("postgres", `\\i ${URL}\n`)],
  ["a routine's default", sql("tsql", `CREATE PROCEDURE p @password varchar(20) = '${SECRET}' AS SELECT x FROM t`)],
  ["a broken template", sql("postgres", `{% if x %} SELECT x FROM t WHERE password = '${SECRET}'`)],
  ["vars", { "lineage.yaml": `vars: { password: ${SECRET} }`, "q.sql": "SELECT x FROM t" }],
  [
    "a hand-written step",
    {
      "lineage.yaml": JSON.stringify({
        datasets: { [URL]: { kind: "file", description: `From ${URL}` } },
        steps: [{ name: `Fetch ${URL}`, reads: URL, writes: "t", columns: { x: `${URL}.x` } }],
      }),
    },
  ],
])("a credential in %s reaches neither the store nor an output", async (_, files) => {
  const made = project(files);
  const summary = await made.scan();
  expect(summary.datasets + summary.gaps.length).toBeGreaterThan(0);
  const outputs = ["json", "csv", "mermaid", "dot"].map((format) => made.exported(format));
  for (const text of [JSON.stringify(summary), ...outputs, readFileSync(made.db, "latin1")])
    expect(text.toLowerCase().includes(SECRET)).toBe(false);
});

test("a message about bad input does not repeat a credential", async () => {
  const { status, stderr } = await project({ "s.csv": `${URL},id\n` }).run("scan", "--schema", "s.csv");
  expect(status).toBe(2);
  expect(stderr).toContain("example.test");
  expect(stderr).not.toContain(SECRET);
});

test("a secret in a Jinja call inside a string is masked", () => {
  expect(redact("encrypt(a, '{{ env_var('K', 'hunter2') }}'), '{{ var('api_key', 'hunter2') }}'")).not.toContain(
    "hunter2",
  );
});
