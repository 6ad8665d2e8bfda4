import fc from "fast-check";
import { expect, test } from "vitest";
import { EDGE_KINDS } from "../../src/model/edge.ts";
import { isExpressible } from "../../src/report/openlineage/facets.ts";
import { fileIdentity } from "../../src/sources/openlineage/vocabulary.ts";
import { runs } from "../resolve/queries.ts";
import { scanned, scannedCopy } from "../support/project.ts";
import { described, exported, imported, withoutOwnFacet } from "./support.ts";

const graphOf = async (sql, files = {}) => (await scanned({ "a.sql": sql, ...files }, { dialect: "postgres" })).graph();
const jobNames = (events) => events.flatMap(({ job }) => job?.name ?? []).sort();

test("a job event has the standard facets", async () => {
  const graph = await graphOf("create table report as select md5(email) as who from users where active;", {
    "lineage.yaml": "datasets: { report: { owner: ana, description: Who, columns: { who: { tags: [pii] } } } }",
  });
  const sqlOf = () => "select 1 -- password 'hunter2'";
  const [event] = exported(graph, { namespace: "postgres://me:hunter2@db:5432", jobNamespace: "shop", sqlOf });
  const users = { namespace: "postgres://db:5432", name: "users" };
  const hashed = { type: "DIRECT", subtype: "TRANSFORMATION", masking: true };
  expect(event).toMatchObject({
    eventTime: "2026-03-01T00:00:00.000Z",
    job: { namespace: "shop", name: "a.sql:report", facets: { sql: { query: "select 1 -- password '***'" } } },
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

test("no host is invented", async () => {
  const graph = await graphOf("create table t (x int);");
  const namespaces = [undefined, "bq", "snowflake"].map(
    (dialect) => exported(graph, { dialect })[0].outputs[0].namespace,
  );
  expect(namespaces).toEqual(["sql", "bigquery", "sql:snowflake"]);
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
  const before = jobNames(exported(await graphOf(statements.join("\n"))));
  expect(before).toEqual(["a.sql", "a.sql:t"]);
  expect(jobNames(exported(await graphOf(`\n\n${statements.toReversed().join(" ")}`)))).toEqual(before);
});

test("a guess is no plain fact, and a catalog's reader is told", async () => {
  const [{ job, outputs }] = exported(await graphOf("create table t as select x from a, b;"));
  expect(outputs[0].facets.columnLineage).toBeUndefined();
  expect(job.facets.documentation.description).toMatch(/incomplete:.*ambiguous-column/s);
  expect(job.facets.sqlLineage_details).toMatchObject({ complete: false });
});

test("an export around one column says that it is a part", async () => {
  const made = await scanned({ "a.sql": "create table t as select a.x, b.y from a, b;" });
  const events = exported(made.ask((graph) => graph.extract("t.x")));
  expect(events[0].job.facets.sqlLineage_details).toMatchObject({ complete: false, excerpt: true });
  expect(described(imported(events).edges)).toEqual(["a.x -> t.x identity", "b -> t table opaque"]);
});

function expectRoundTrip(graph, options) {
  const back = imported(exported(graph, options));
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

test.each(["queries", "fixtures/shop"])("%s comes back whole", async (folder) => {
  const graph = (await scannedCopy(folder)).graph();
  expectRoundTrip(graph);
  const outline = (edges) => described(edges.map(({ from, to, kind }) => ({ from, to, kind, certain: true })));
  const stripped = imported(withoutOwnFacet(exported(graph))).edges.filter(({ opaque }) => !opaque);
  expect(outline(stripped)).toEqual(outline(graph.edges.filter(isExpressible)));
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
  expectRoundTrip(await graphOf(sql, { "lineage.yaml": "datasets: { board: { kind: dashboard } }" }), {
    dialect: "postgres",
  });
});

test("any edges come back", () => {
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
  const property = fc.property(fc.array(edge, { maxLength: 60, size: "max" }), dialect, (edges, dialect) => {
    const steps = [...new Set(edges.map(({ step }) => step))].map((id) => ({
      id,
      kind: "insert",
      reads: [],
      writes: [],
    }));
    const back = imported(exported({ datasets, steps, edges, gaps: [] }, { dialect }));
    expect(described(back.edges)).toEqual(described(edges));
  });
  fc.assert(property, runs(300));
});
