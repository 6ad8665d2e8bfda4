import fc from "fast-check";
import { expect, test } from "vitest";
import { EDGE_KINDS } from "../../src/model/edge.ts";
import { openLineageEvents } from "../../src/report/openlineage/events.ts";
import { isExpressible } from "../../src/report/openlineage/facets.ts";
import { fileIdentity } from "../../src/sources/openlineage/vocabulary.ts";
import { runs } from "../resolve/queries.ts";
import { imported as importedLog, project, scanned, scannedCopy } from "../support/project.ts";
import { described, exported, imported, withoutOwnFacet } from "./support.ts";

const withSql = (sql, files = {}) => scanned({ "a.sql": sql, ...files }, { dialect: "postgres" });
const jobNames = (events) => events.flatMap(({ job }) => job?.name ?? []).sort();

test("a job event has the standard facets", async () => {
  const made = await withSql(
    "create table report -- password 'hunter2'\nas select md5(email) as who from users where active;",
    {
      "lineage.yaml": "datasets: { report: { owner: ana, description: Who, columns: { who: { tags: [pii] } } } }",
    },
  );
  const [event] = await exported(made, "--namespace", "postgres://me:hunter2@db:5432", "--job-namespace", "shop");
  const users = { namespace: "postgres://db:5432", name: "users" };
  const hashed = { type: "DIRECT", subtype: "TRANSFORMATION", masking: true };
  expect(event).toMatchObject({
    job: {
      namespace: "shop",
      name: "a.sql:report",
      facets: { sql: { query: expect.stringMatching(/^create .* '\*\*\*'\nas .* active$/), dialect: "postgres" } },
    },
    inputs: [users],
  });
  expect(event.outputs[0].facets).toMatchObject({
    schema: { fields: [{ name: "who" }] },
    ownership: { owners: [{ name: "ana" }] },
    documentation: { description: "Who" },
    tags: { tags: [{ key: "pii", field: "who" }] },
    columnLineage: {
      fields: { who: { inputFields: [{ ...users, field: "email", transformations: [hashed] }] } },
      dataset: [{ ...users, field: "active", transformations: [{ type: "INDIRECT", subtype: "FILTER" }] }],
    },
  });
  expect(event.inputs[0].facets.schema).toBeUndefined();
});

test("the SQL is a log's without its values, and never that of a file which has changed since", async () => {
  const queryOf = async (made) => (await exported(made))[0].job.facets.sql?.query;
  const log = await importedLog("query\ninsert into t select x from u where ssn = '123-45' and n > 77", {
    map: { sql: "query" },
  });
  expect(await queryOf(log)).toMatch(/^insert into t select x from u where ssn = \D+$/i);
  expect(await queryOf(await withSql("insert into people values ('123-45')"))).toBeUndefined();
  const made = await withSql("create table t as select x from u");
  expect(await queryOf(made.write({ "a.sql": "select 1" }))).toBeUndefined();
});

test.each([
  ["ansi", "sql"],
  ["bq", "bigquery"],
  ["snowflake", "sql:snowflake"],
])("no host is invented for %s", async (dialect, namespace) => {
  const made = await scanned({ "a.sql": "create table t (x int);" }, { dialect });
  expect((await exported(made))[0].outputs[0].namespace).toBe(namespace);
});

test("its options are refused with another format", async () => {
  const { status, stderr } = await (await withSql("select x from t")).run("export", "--namespace", "x");
  expect([status, stderr]).toEqual([2, expect.stringContaining("--namespace needs --format openlineage")]);
});

test.each([
  ["s3a://bucket/dir/f.csv", "s3://bucket", "dir/f.csv"],
  ["gcs://bucket", "gs://bucket", "/"],
  ["hdfs://node:8020/dir/f", "hdfs://node:8020", "/dir/f"],
  ["abfss://box@account.dfs.core.windows.net/f", "abfss://box@account.dfs.core.windows.net", "/f"],
  ["file:///tmp/f.csv", "file", "/tmp/f.csv"],
  ["data/f.csv", "file", "data/f.csv"],
])("%s is named as the spec says", (location, namespace, name) => {
  expect(fileIdentity(location)).toEqual({ namespace, name });
});

test("job names stay when statements move", async () => {
  const statements = ["insert into t select x from a;", "insert into t select x from b;", "select x from t;"];
  const before = jobNames(await exported(await withSql(statements.join("\n"))));
  expect(before).toEqual(["a.sql", "a.sql:t"]);
  expect(jobNames(await exported(await withSql(`\n\n${statements.toReversed().join(" ")}`)))).toEqual(before);
});

test("a guess is no plain fact, and a catalog's reader is told", async () => {
  const [{ job, outputs }] = await exported(await withSql("create table t as select x from a, b;"));
  expect(outputs[0].facets.columnLineage).toBeUndefined();
  expect(job.facets.documentation.description).toMatch(/incomplete:.*ambiguous-column/s);
  expect(job.facets.sqlLineage_details).toMatchObject({ complete: false });
});

test("an export around one column says that it is a part", async () => {
  const made = await scanned({ "a.sql": "create table t as select a.x, b.y from a, b;" });
  const events = await exported(made, "t.x");
  expect(events[0].job.facets.sqlLineage_details).toMatchObject({ complete: false, excerpt: true });
  expect(described((await imported(events)).edges)).toEqual(["a.x -> t.x identity", "b -> t table opaque"]);
});

async function expectRoundTrip(made) {
  const empty = project();
  await made.run("export", "--format", "openlineage", "--out", empty.path("events.jsonl"));
  expect((await empty.run("import", "events.jsonl")).status).toBe(0);
  const [graph, back] = [made.graph(), empty.graph()];
  const datasets = (all) =>
    all.map(({ name, kind, columns, columnsKnown }) => [name, kind, columns.toSorted(), columnsKnown]);
  const gaps = (all) =>
    all.map(({ message, projectWide, touches }) => [
      message,
      projectWide,
      [...new Set(touches.map(({ dataset }) => dataset))].sort(),
    ]);
  expect(described(back.edges)).toEqual(described(graph.edges));
  expect(datasets(back.datasets).sort()).toEqual(datasets(graph.datasets).sort());
  expect(gaps(back.gaps).sort()).toEqual(gaps(graph.gaps).sort());
}

test.each(["queries", "fixtures/shop", "fixtures/dbt/cafe"])("%s comes back whole", async (folder) => {
  const made = await scannedCopy(folder);
  await expectRoundTrip(made);
  const outline = (edges) => described(edges.map(({ from, to, kind }) => ({ from, to, kind, certain: true })));
  const stripped = (await imported(withoutOwnFacet(await exported(made)))).edges.filter(({ opaque }) => !opaque);
  expect(outline(stripped)).toEqual(outline(made.graph().edges.filter(isExpressible)));
});

test("gaps, look-alike names and datasets with no step come back", async () => {
  const sql = `
    copy (select x from "T") to '/tmp/f.csv';
    copy t from '/tmp/f.csv';
    insert into one.u select x from u;
    insert into two.v select x from v join three.v on true;
    frobnicate t now;
    frobnicate;
    create table unused (x int);`;
  await expectRoundTrip(await withSql(sql, { "lineage.yaml": "datasets: { board: { kind: dashboard } }" }));
});

test("any edges come back", async () => {
  const kinds = {
    t: "table",
    T: "table",
    "s.t": "view",
    "a b.{{c}}": "table",
    "s3://b/f": "file",
    "s3a://b/f": "file",
  };
  Object.assign(kinds, {
    "f.csv": "file",
    "f.csv (exported)": "file",
    "q.sql": "query",
    "s.f": "routine",
    d: "dashboard",
  });
  const end = fc.record({
    dataset: fc.constantFrom(...Object.keys(kinds)),
    column: fc.constantFrom(null, "*", "x", "a.b", "__proto__"),
  });
  const rarely = (...values) => fc.constantFrom(...values, ...Array(6).fill(undefined));
  const edge = fc.record({
    from: end,
    to: end,
    kind: fc.constantFrom(...EDGE_KINDS),
    certain: fc.constantFrom(true, true, true, false),
    assumed: rarely(true),
    starred: rarely(true),
    opaque: rarely(true),
    masked: rarely("hash", "summary"),
    path: rarely("p", "p.q"),
    except: rarely(["x"]),
    step: fc.constantFrom("a.sql:1", "a.sql:2", "b.sql:1"),
  });
  const datasets = Object.entries(kinds).map(([name, kind]) => ({ name, kind, columns: [], columnsKnown: false }));
  const dialect = fc.constantFrom(undefined, "postgres", "snowflake", "bigquery", "tsql");
  const property = fc.asyncProperty(fc.array(edge, { maxLength: 60, size: "max" }), dialect, async (edges, dialect) => {
    const steps = [...new Set(edges.map(({ step }) => step))].map((id) => ({
      id,
      kind: "insert",
      reads: [],
      writes: [],
    }));
    const back = await imported([...openLineageEvents({ datasets, steps, edges, gaps: [] }, { dialect })]);
    expect(described(back.edges)).toEqual(described(edges));
  });
  await fc.assert(property, runs(60));
});
