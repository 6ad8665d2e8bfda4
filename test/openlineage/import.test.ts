import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { NO_FACTS } from "../../src/model/input.ts";
import { isOpenLineage } from "../../src/sources/openlineage/event-log.ts";
import { readEvents, startsWithEvents } from "../../src/sources/openlineage/read.ts";
import { kindsOf, REPOSITORY } from "../support/project.ts";
import { described, graphOf, imported, logOf } from "./support.ts";

const NIGHTLY = readFileSync(join(REPOSITORY, "fixtures/openlineage/nightly.jsonl"), "utf8");
const nightly = NIGHTLY.trim()
  .split("\n")
  .map((line) => JSON.parse(line));

const table = (name, facets = {}, namespace = "postgres://db:5432") => ({ namespace, name, facets });
const file = (name, facets = {}) => ({ namespace: "s3://lake", name, facets });
const schema = (...names) => ({ schema: { fields: names.map((name) => ({ name, type: "text" })) } });
const field = (name, rest = {}) => ({ namespace: "postgres://db:5432", name: "a", field: name, ...rest });
const event = (eventType, minute, runId, inputs = [], outputs = [], name = "load") => ({
  eventType,
  eventTime: new Date(Date.UTC(2026, 0, 1, 0, minute)).toISOString(),
  run: { runId },
  job: { namespace: "etl", name },
  inputs,
  outputs,
});
const done = (inputs, outputs, name = "load") => event("COMPLETE", 1, name, inputs, outputs, name);
const edgesOf = (...events) => described(imported(events).edges);
const namesOf = ({ datasets }) => datasets.map(({ name }) => name).sort();
const [a, b, c] = [table("a"), table("b"), table("c")];
const sqlUsing = (key) => ({
  path: "x.sql",
  kind: "sql",
  facts: { ...NO_FACTS, datasets: [{ name: key, key, kind: "table", columns: [] }] },
});

test("an Airflow task, a Spark job and the file between them are one trail", () => {
  const { edges, gaps, counts, inputs } = imported(nightly);
  expect(described(edges)).toEqual([
    "s3://lake/landing/orders.amount -> marts.daily_sales.revenue aggregation",
    "s3://lake/landing/orders.placed_at -> marts.daily_sales.day transformation",
    "s3://lake/landing/orders.status -> marts.daily_sales filter",
    "shop.raw.orders -> s3://lake/landing/orders table opaque",
  ]);
  expect(gaps.map(({ message }) => message)).toEqual(["shop.raw.orders is read, but no known step fills it"]);
  expect(counts).toEqual({ jobs: 3, runs: { complete: 2, failed: 1, unended: 0 }, onlyFailed: 1, withoutDatasets: 0 });
  expect(inputs[0]).toMatchObject({
    path: "openlineage:nightly/daily_sales",
    steps: [{ kind: "spark sql_job" }],
    runs: {
      count: 1,
      first: "2026-03-02T01:10:00.000Z",
      last: "2026-03-02T01:20:00.000Z",
      clients: ["spark"],
      line: 4,
    },
  });
});

describe("runs", () => {
  const start = event("START", 0, "r1", [a], [b]);
  test.each([
    ["fails", [event("FAIL", 1, "r1")], []],
    ["is aborted", [event("ABORT", 1, "r1")], []],
    ["says COMPLETE after failing", [event("FAIL", 1, "r1"), event("COMPLETE", 2, "r1")], []],
    ["never ends", [event("RUNNING", 1, "r1")], ["a -> b table? opaque"]],
    [
      "is retried",
      [event("FAIL", 1, "r1"), event("START", 2, "r1"), event("COMPLETE", 3, "r1")],
      ["a -> b table opaque"],
    ],
  ])("one that %s", (_, rest, edges) => expect(edgesOf(start, ...rest)).toEqual(edges));

  test("the latest complete run that names a dataset describes the job", () => {
    const { edges, inputs } = imported([
      event("COMPLETE", 1, "r1", [a], [c]),
      event("COMPLETE", 2, "r2", [b], [c]),
      event("COMPLETE", 3, "r3"),
      event("FAIL", 4, "r4", [a], [c]),
      event("START", 5, "r5", [a], [c]),
    ]);
    expect(described(edges)).toEqual(["b -> c table opaque"]);
    expect(inputs[0].runs).toMatchObject({ count: 4, query: "r2" });
  });

  test("order, repeats and the split into imports change nothing", () => {
    const all = [...nightly, event("COMPLETE", 1, "r1", [a], [c]), event("COMPLETE", 1, "r2", [b], [c])];
    const placeless = ({ inputs, counts }) =>
      JSON.stringify([inputs, counts], (key, value) => (/^(?:line|readAt)$/.test(key) ? 0 : value));
    const shuffled = fc.shuffledSubarray([...all, ...all], { minLength: all.length * 2 });
    const property = fc.property(shuffled, fc.nat(all.length), (events, cut) => {
      expect(placeless(graphOf([logOf(events.slice(cut)), logOf(events.slice(0, cut))]))).toBe(
        placeless(imported(all)),
      );
    });
    fc.assert(property, { seed: 1, numRuns: 50 });
  });

  test("what many runs say alike is kept once", () => {
    const log = logOf(Array.from({ length: 300 }, (_, at) => event("RUNNING", at, `r${at % 3}`, [a], [b])));
    expect([log.sightings.length, Object.keys(log.claims).length]).toEqual([3, 1]);
  });

  test("job and dataset events need no run", () => {
    const { eventType: _, run: __, ...declared } = done([a], [b]);
    const view = table("v", { ...schema("x"), datasetType: { datasetType: "VIEW" } });
    const { inputs, edges, datasets } = imported([declared, { eventTime: declared.eventTime, dataset: view }]);
    expect(inputs.map(({ runs }) => runs)).toEqual([undefined, undefined]);
    expect(described(edges)).toEqual(["a -> b table opaque"]);
    expect(datasets[0]).toMatchObject({ name: "v", kind: "view", columns: ["x"], columnsKnown: true });
  });
});

describe("edges", () => {
  const into = (facets) => edgesOf(done([a], [table("b", facets)]));

  test("each form of column lineage", () => {
    const as = (type, subtype, masking) => ({ transformations: [{ type, subtype, masking }] });
    const fields = {
      same: { inputFields: [field("x")], transformationType: "IDENTITY" },
      hidden: { inputFields: [field("x")], transformationType: "MASKED" },
      unsaid: { inputFields: [field("x")] },
      total: { inputFields: [field("x", as("DIRECT", "AGGREGATION", true)), field("k", as("INDIRECT", "JOIN"))] },
      novel: { inputFields: [field("x", as("INDIRECT", "SAMPLE"))] },
    };
    expect(into({ columnLineage: { fields } })).toEqual([
      "a.k -> b join",
      "a.x -> b.hidden transformation masked=hash",
      "a.x -> b.novel conditional",
      "a.x -> b.same identity",
      "a.x -> b.total aggregation masked=summary",
      "a.x -> b.unsaid transformation",
    ]);
    const inputs = [field("x", { type: "DATASET" }), { type: "JOB" }];
    expect(into({ lineage: { fields: { y: { inputs } } } })).toEqual(["a.x -> b.y transformation"]);
  });

  test("a nested field is a path in its column", () => {
    const output = table("b", { columnLineage: { fields: { y: { inputFields: [field("home.city")] } } } });
    expect(edgesOf(done([table("a", schema("home"))], [output]))).toEqual(["a.home -> b.y transformation path=city"]);
  });

  test("what column lineage leaves out is an opaque edge or a gap", () => {
    const output = table("b", { ...schema("y", "z"), columnLineage: { fields: { y: { inputFields: [field("x")] } } } });
    expect(edgesOf(done([a, c], [output]))).toEqual(["a.x -> b.y transformation", "c -> b table opaque"]);
    expect(imported([done([a], [output])]).gaps.at(-1).message).toBe("The job load gives no source for z of b");
  });

  test("several inputs and several outputs do not say which feeds which", () => {
    expect(imported([done([a, b], [c, table("d")])]).edges.map(({ certain }) => certain)).toEqual(Array(4).fill(false));
  });

  test("a job with no output still shows as a reader, and a dropped table is no output", () => {
    expect(edgesOf(done([a], []))).toEqual(["a -> load table opaque"]);
    expect(
      imported([done([], [table("b", { lifecycleStateChange: { lifecycleStateChange: "DROP" } })])]).datasets,
    ).toEqual([]);
  });

  test("a failed extraction is a gap", () => {
    const run = { runId: "r", facets: { extractionError: { failedTasks: 1, totalTasks: 1 } } };
    expect(imported([{ ...done([], []), run }]).gaps).toMatchObject([{ kind: "unparsed", projectWide: true }]);
  });

  test("a schema without types may be partial", () => {
    const { datasets } = imported([done([], [table("b", { schema: { fields: [{ name: "id" }] } })])]);
    expect(datasets).toMatchObject([{ columns: ["id"], columnsKnown: false }]);
  });
});

describe("names", () => {
  test.each([
    ["snowflake://org-account", "DW.marts.Revenue", "marts.revenue"],
    ["postgres://db:5432", "dw.marts.Revenue", "marts.Revenue"],
    ["bigquery", "dw.Marts.events_20260101", "Marts.events_*"],
    ["mssql://db:1433", "[DW].[Marts].[Revenue]", "marts.revenue"],
    ["arn:aws:glue:eu-west-1:0", "table/marts/revenue", "marts.revenue"],
  ])("%s %s is SQL's %s", (namespace, name, key) => {
    expect(imported([done([], [table(name, {}, namespace)])], [sqlUsing(key)]).datasets).toHaveLength(1);
  });

  test("one name on two servers is two tables, and SQL's is ambiguous", () => {
    const copy = done([table("public.t", {}, "postgres://app")], [table("dw.public.t", {}, "postgres://dw")]);
    const graph = imported([copy], [sqlUsing("public.t")]);
    expect(namesOf(graph)).toEqual(["postgres://app.public.t", "postgres://dw.dw.public.t", "public.t"]);
    expect(kindsOf(graph.gaps)).toContain("ambiguous-name");
  });

  test("two spellings of a server are one", () => {
    const other = table("a", {}, "jdbc:postgresql://me:pw@DB/");
    expect(namesOf(imported([done([a], [b]), done([other], [c], "other")]))).toEqual(["a", "b", "c"]);
  });

  test("a topic is not the table that its name ends in", () => {
    expect(edgesOf(done([table("shop.a", {}, "kafka://broker:9092")], [a]))).toEqual([
      "kafka://broker:9092/shop.a -> a table opaque",
    ]);
  });

  test("one job's symlink names the path for all", () => {
    const symlinks = { identifiers: [{ namespace: "hive://meta:9083", name: "db.t", type: "TABLE" }] };
    const path = { namespace: "s3a://lake", name: "/t/" };
    expect(edgesOf(done([a], [file("t", { symlinks })]), done([path], [b], "next"))).toEqual([
      "a -> db.t table opaque",
      "db.t -> b table opaque",
    ]);
  });

  test("one table at one path is one node, through any catalog", () => {
    const through = (namespace) =>
      file("t", { symlinks: { identifiers: [{ namespace, name: "db.t", type: "TABLE" }] } });
    const events = [done([a], [through("hive://meta:9083")]), done([through("s3://lake")], [b], "next")];
    expect(namesOf(imported(events))).toEqual(["a", "b", "db.t"]);
  });

  test("a chain of files has a gap at each end and none between", () => {
    const { gaps } = imported([1, 2, 3].map((at) => done([file(`f${at}`)], [file(`f${at + 1}`)], `job${at}`)));
    expect(gaps.map(({ message }) => message.split(",")[0])).toEqual([
      "s3://lake/f3 is exported to s3://lake/f4",
      "s3://lake/f2 is loaded from s3://lake/f1",
    ]);
  });
});

test("no credential and no SQL is kept", () => {
  const transformations = [{ type: "DIRECT", subtype: "IDENTITY", description: "ssn = 'hunter2'" }];
  const namespaces = [
    "postgres://me:hunter2@db:5432",
    "jdbc:sqlserver://db;user=me;password=hunter2",
    "oracle:thin:me/hunter2@db",
    "mysql://db?pass=hunter2",
    "s3://KEY:hunter2@lake",
  ];
  const output = table("b", { columnLineage: { fields: { y: { inputFields: [field("x", { transformations })] } } } });
  const secretive = done(
    [...namespaces.map((namespace) => table("t", {}, namespace)), file("f?sig=hunter2")],
    [output],
  );
  secretive.job.facets = { sql: { query: "select 'hunter2'" } };
  const log = logOf([secretive]);
  expect(log.events).toBe(1);
  expect(JSON.stringify([log, graphOf([log])])).not.toContain("hunter2");
});

describe("reading", () => {
  const read = (text) => readEvents("events", [text], text.slice(0, 300));

  test("JSON Lines, a list, and events over many lines", async () => {
    const pretty = nightly.map((each) => JSON.stringify({ data: [1], ...each }, null, 2)).join("\n");
    for (const text of [NIGHTLY, JSON.stringify(nightly), pretty]) {
      expect(startsWithEvents(text)).toBe(true);
      expect(await read(text)).toMatchObject({ events: 6, broken: 0 });
    }
  });

  test("a broken event is named by its line, and costs no others", async () => {
    const good = done([a], [b]);
    const bad = [7, { ...good, eventTime: "May 1" }, { ...good, inputs: [{ name: "a" }] }, { ...good, run: null }];
    const log = await read([...[good, ...bad].map((each) => JSON.stringify(each)), "{"].join("\n"));
    expect(log.events).toBe(1);
    expect(log.problems.map(({ line, reason }) => `${line}: ${reason}`)).toEqual([
      "2: it is not a JSON object",
      "3: its eventTime is not an ISO 8601 time",
      "4: its inputs.0.namespace is missing or not valid",
      "5: it has an eventType but no run",
      "6: it is not valid JSON",
    ]);
    await expect(read('{"job":{}}')).rejects.toThrow("no usable OpenLineage event. In line 1, its eventTime");
  });

  test("a query log is not taken for events", () => {
    const row = { eventTime: "2026-01-01T00:00:00Z", query: JSON.stringify({ _schemaURL: 1, job: { namespace: "" } }) };
    expect([row, null, nightly[0]].map(isOpenLineage)).toEqual([false, false, true]);
    expect(startsWithEvents(JSON.stringify(row))).toBe(false);
  });
});
