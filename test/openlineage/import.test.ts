import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { kindsOf, project, REPOSITORY, storedBytes } from "../support/project.ts";
import { asLines, described, imported, parsedLines } from "./support.ts";

const NIGHTLY = readFileSync(join(REPOSITORY, "fixtures/openlineage/nightly.jsonl"), "utf8");
const nightly = parsedLines(NIGHTLY);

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
const edgesOf = async (...events) => described((await imported(events)).edges);
const namesOf = ({ datasets }) => datasets.map(({ name }) => name).sort();
const [a, b, c] = [table("a"), table("b"), table("c")];
const sqlUsing = (name) => `-- dialect: bigquery\ncreate table \`${name}\` (x int);`;

test("an Airflow task, a Spark job and the file between them are one trail", async () => {
  const { edges, gaps, counts, steps } = await imported(nightly);
  expect(described(edges)).toEqual([
    "s3://lake/landing/orders.amount -> marts.daily_sales.revenue aggregation",
    "s3://lake/landing/orders.placed_at -> marts.daily_sales.day transformation",
    "s3://lake/landing/orders.status -> marts.daily_sales filter",
    "shop.raw.orders -> s3://lake/landing/orders table opaque",
  ]);
  expect(gaps.map(({ message }) => message)).toEqual(["shop.raw.orders is read, but no known step fills it"]);
  expect(counts).toEqual({ jobs: 3, runs: { complete: 2, failed: 1, unended: 0 }, onlyFailed: 1, withoutDatasets: 0 });
  expect(steps[0]).toMatchObject({
    id: "openlineage:nightly/daily_sales",
    kind: "spark sql_job",
    file: "events.jsonl",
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
  ])("one that %s", async (_, rest, edges) => expect(await edgesOf(start, ...rest)).toEqual(edges));

  test("the latest complete run that names a dataset describes the job", async () => {
    const { edges, steps } = await imported([
      event("COMPLETE", 1, "r1", [a], [c]),
      event("COMPLETE", 2, "r2", [b], [c]),
      event("COMPLETE", 3, "r3"),
      event("FAIL", 4, "r4", [a], [c]),
      event("START", 5, "r5", [a], [c]),
    ]);
    expect(described(edges)).toEqual(["b -> c table opaque"]);
    expect(steps[0].runs).toMatchObject({ count: 4, query: "r2" });
  });

  test("order, repeats and the split into imports change nothing", async () => {
    const all = [...nightly, event("COMPLETE", 1, "r1", [a], [c]), event("COMPLETE", 1, "r2", [b], [c])];
    const placeless = ({ datasets, steps, edges, gaps }) =>
      JSON.stringify([datasets, steps, edges, gaps.map(({ id }) => id).sort()], (key, value) =>
        /^(?:line|file)$/.test(key) ? 0 : value,
      );
    const expected = placeless(await imported(all));
    const shuffled = fc.shuffledSubarray([...all, ...all], { minLength: all.length * 2 });
    const property = fc.asyncProperty(shuffled, fc.integer({ min: 1, max: all.length }), async (events, cut) => {
      const made = project({ one: asLines(events.slice(cut)), two: asLines(events.slice(0, cut)) });
      for (const name of ["one", "two"]) await made.import([name]);
      expect(placeless(made.graph())).toBe(expected);
    });
    await fc.assert(property, { seed: 1, numRuns: 15 });
  });

  test("job and dataset events need no run", async () => {
    const { eventType: _, run: __, ...declared } = done([a], [b]);
    const view = table("v", { ...schema("x"), datasetType: { datasetType: "VIEW" } });
    const { steps, edges, datasets } = await imported([declared, { eventTime: declared.eventTime, dataset: view }]);
    expect(steps).toMatchObject([{ file: "events.jsonl", line: 1, runs: { count: 0 } }]);
    expect(described(edges)).toEqual(["a -> b table opaque"]);
    expect(datasets.at(-1)).toMatchObject({ name: "v", kind: "view", columns: ["x"], columnsKnown: true });
  });
});

describe("edges", () => {
  const into = (facets) => edgesOf(done([a], [table("b", facets)]));

  test("each form of column lineage", async () => {
    const as = (type, subtype, masking) => ({ transformations: [{ type, subtype, masking }] });
    const fields = {
      same: { inputFields: [field("x")], transformationType: "IDENTITY" },
      hidden: { inputFields: [field("x")], transformationType: "MASKED" },
      unsaid: { inputFields: [field("x")] },
      total: { inputFields: [field("x", as("DIRECT", "AGGREGATION", true)), field("k", as("INDIRECT", "JOIN"))] },
      novel: { inputFields: [field("x", as("INDIRECT", "SAMPLE"))] },
    };
    expect(await into({ columnLineage: { fields } })).toEqual([
      "a.k -> b join",
      "a.x -> b.hidden transformation masked=hash",
      "a.x -> b.novel conditional",
      "a.x -> b.same identity",
      "a.x -> b.total aggregation masked=summary",
      "a.x -> b.unsaid transformation",
    ]);
    const inputs = [field("x", { type: "DATASET" }), { type: "JOB" }];
    expect(await into({ lineage: { fields: { y: { inputs } } } })).toEqual(["a.x -> b.y transformation"]);
  });

  test("a nested field is a path in its column", async () => {
    const output = table("b", { columnLineage: { fields: { y: { inputFields: [field("home.city")] } } } });
    expect(await edgesOf(done([table("a", schema("home"))], [output]))).toEqual([
      "a.home -> b.y transformation path=city",
    ]);
  });

  test("what column lineage leaves out is an opaque edge or a gap", async () => {
    const output = table("b", { ...schema("y", "z"), columnLineage: { fields: { y: { inputFields: [field("x")] } } } });
    expect(await edgesOf(done([a, c], [output]))).toEqual(["a.x -> b.y transformation", "c -> b table opaque"]);
    expect((await imported([done([a], [output])])).gaps.at(-1).message).toBe("The job load gives no source for z of b");
  });

  test("several inputs and several outputs do not say which feeds which", async () => {
    expect((await imported([done([a, b], [c, table("d")])])).edges.map(({ certain }) => certain)).toEqual(
      Array(4).fill(false),
    );
  });

  test("a job with no output still shows as a reader, and a dropped table is no output", async () => {
    expect(await edgesOf(done([a], []))).toEqual(["a -> load table opaque"]);
    expect(
      (await imported([done([], [table("b", { lifecycleStateChange: { lifecycleStateChange: "DROP" } })])])).datasets,
    ).toEqual([]);
  });

  test("a failed extraction is a gap", async () => {
    const run = { runId: "r", facets: { extractionError: { failedTasks: 1, totalTasks: 1 } } };
    expect((await imported([{ ...done([], []), run }])).gaps).toMatchObject([{ kind: "unparsed", projectWide: true }]);
  });

  test("a schema without types may be partial", async () => {
    const { datasets } = await imported([done([], [table("b", { schema: { fields: [{ name: "id" }] } })])]);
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
  ])("%s %s is SQL's %s", async (namespace, name, key) => {
    expect((await imported([done([], [table(name, {}, namespace)])], sqlUsing(key))).datasets).toHaveLength(1);
  });

  test("one name on two servers is two tables, and SQL's is ambiguous", async () => {
    const copy = done([table("public.t", {}, "postgres://app")], [table("dw.public.t", {}, "postgres://dw")]);
    const graph = await imported([copy], sqlUsing("public.t"));
    expect(namesOf(graph)).toEqual(["postgres://app.public.t", "postgres://dw.dw.public.t", "public.t"]);
    expect(kindsOf(graph.gaps)).toContain("ambiguous-name");
  });

  test("two spellings of a server are one", async () => {
    const other = table("a", {}, "jdbc:postgresql://me:pw@DB/");
    expect(namesOf(await imported([done([a], [b]), done([other], [c], "other")]))).toEqual(["a", "b", "c"]);
  });

  test("a topic is not the table that its name ends in", async () => {
    expect(await edgesOf(done([table("shop.a", {}, "kafka://broker:9092")], [a]))).toEqual([
      "kafka://broker:9092/shop.a -> a table opaque",
    ]);
  });

  test("one job's symlink names the path for all", async () => {
    const symlinks = { identifiers: [{ namespace: "hive://meta:9083", name: "db.t", type: "TABLE" }] };
    const path = { namespace: "s3a://lake", name: "/t/" };
    expect(await edgesOf(done([a], [file("t", { symlinks })]), done([path], [b], "next"))).toEqual([
      "a -> db.t table opaque",
      "db.t -> b table opaque",
    ]);
  });

  test("one table at one path is one node, through any catalog", async () => {
    const through = (namespace) =>
      file("t", { symlinks: { identifiers: [{ namespace, name: "db.t", type: "TABLE" }] } });
    const events = [done([a], [through("hive://meta:9083")]), done([through("s3://lake")], [b], "next")];
    expect(namesOf(await imported(events))).toEqual(["a", "b", "db.t"]);
  });

  test("a chain of files has a gap at each end and none between", async () => {
    const { gaps } = await imported([1, 2, 3].map((at) => done([file(`f${at}`)], [file(`f${at + 1}`)], `job${at}`)));
    expect(gaps.map(({ message }) => message.split(",")[0])).toEqual([
      "s3://lake/f3 is exported to s3://lake/f4",
      "s3://lake/f2 is loaded from s3://lake/f1",
    ]);
  });
});

test("no credential and no SQL is kept", async () => {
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
  const { made, steps } = await imported([secretive]);
  expect(steps).toHaveLength(1);
  expect(storedBytes(made)).not.toContain("hunter2");
});

describe("the command", () => {
  const good = done([a], [b]);

  test("says what the events came to, and forget takes them out", async () => {
    const made = project({ "nightly.jsonl": NIGHTLY + asLines([done([], [], "sensor")]) });
    const { stdout } = await made.run("import", "nightly.jsonl");
    expect(stdout).toContain("nightly.jsonl as OpenLineage: 7 events");
    expect(stdout).toContain("4 jobs, 3 complete runs, 1 failed run");
    expect(stdout).toContain("1 job that only ever failed, 1 job with no dataset");
    expect((await made.run("upstream", "daily_sales.revenue")).stdout).toMatch(/nightly\.jsonl:4.*shop\.raw\.orders/s);
    expect((await made.run("import", "nightly.jsonl")).stdout).toContain("imported before");
    expect((await made.run("forget", "nightly.jsonl")).stdout).toContain("nightly.jsonl (OpenLineage)");
    expect(made.graph()).toEqual({ datasets: [], steps: [], edges: [], gaps: [] });
  });

  test.each([
    ["a list", JSON.stringify(nightly)],
    ["events over many lines", nightly.map((each) => JSON.stringify({ data: [1], ...each }, null, 2)).join("\n")],
    ["gzip", gzipSync(NIGHTLY)],
    ["UTF-16", Buffer.from(`\uFEFF${NIGHTLY.replaceAll("\n", "\r\n")}`, "utf16le")],
  ])("reads %s", async (_, events) => {
    const { documents } = await project({ events }).import(["events"]);
    expect(documents).toMatchObject([{ counts: { event: 6 }, broken: 0 }]);
  });

  test("a file that is written anew adds to its earlier events, and a scan keeps them", async () => {
    const { made } = await imported([good]);
    await made.write({ "events.jsonl": asLines([done([b], [c], "next")]) }).import(["events.jsonl"]);
    await made.write({ "events.jsonl": null, "d.sql": "create table d as select x from c" }).scan();
    expect(made.upstream("d").nodes).toEqual(["a", "b", "c"]);
    await made.forget("events.jsonl");
    expect(made.names()).toEqual(["c", "d"]);
  });

  test("a broken event is named by its line, costs no others, and is a gap until it is corrected", async () => {
    const bad = [7, { ...good, eventTime: "May 1" }, { ...good, inputs: [{ name: "a" }] }, { ...good, run: null }];
    const made = project({ events: `${asLines([good, ...bad])}{` });
    expect((await made.run("import", "events")).stdout.match(/events:\d.*/g)).toEqual([
      "events:2  it is not a JSON object",
      "events:3  its eventTime is not an ISO 8601 time",
      "events:4  its inputs.0.namespace is missing or not valid",
      "events:5  it has an eventType but no run",
      "events:6  it is not valid JSON",
    ]);
    expect(made.downstream("a")).toMatchObject({ nodes: ["b"], caveats: ["truncated"] });
    await made.write({ events: asLines([good]) }).import(["events"]);
    expect(made.downstream("a").caveats).toEqual([]);
  });

  test("a file with no usable event is refused", async () => {
    const { status, stderr } = await project({ events: asLines([{ ...good, eventTime: 1 }]) }).run("import", "events");
    expect(status).toBe(2);
    expect(stderr).toContain("events: it holds no usable OpenLineage event. In line 1, its eventTime");
  });

  test("a query log is not taken for events, and a job is no drift", async () => {
    const query = `select '${JSON.stringify({ _schemaURL: 1, job: { namespace: "" } })}' from b`;
    const { made } = await imported([good]);
    made.write({ log: asLines([{ eventTime: "2026-01-01T00:00:00Z", query }]) });
    expect(await made.import(["log"], { map: { sql: "query" } })).toMatchObject({
      logs: [{ entries: 1 }],
      documents: [],
    });
    expect(made.ask((graph) => graph.drift()).uncommitted).toEqual([]);
  });
});
