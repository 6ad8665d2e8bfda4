import { describe, expect, test } from "vitest";
import { committed } from "../support/git.ts";
import { kindsOf, project, scanned, tableEdges } from "../support/project.ts";

const CONFIG = "dialect: postgres\nsources: [loaves, cars]\n";
const TWO_PRODUCTS = {
  "lineage.yaml": CONFIG,
  "bakery/build.sql": "CREATE TABLE checks AS SELECT loaf_id AS id, weight AS score FROM loaves;",
  "bakery/report.sql": "CREATE TABLE bakery_report AS SELECT id, score FROM checks;",
  "garage/build.sql": "CREATE TABLE checks AS SELECT car_id AS id, mileage AS score FROM cars;",
  "garage/report.sql": "CREATE TABLE garage_report AS SELECT id, score FROM checks;",
};
const postgres = (files) => scanned(files, { dialect: "postgres" });
const sharedNames = (made) => made.gaps().filter(({ cause }) => cause.type === "shared-names");

describe("two folders that each create a table", () => {
  test("have one each, and a reader means the nearest", async () => {
    const made = await scanned(TWO_PRODUCTS);
    expect(tableEdges(made.graph())).toEqual([
      "bakery/checks -> bakery_report",
      "bakery/checks -> garage_report?",
      "cars -> garage/checks",
      "garage/checks -> bakery_report?",
      "garage/checks -> garage_report",
      "loaves -> bakery/checks",
    ]);
    expect(made.gaps()).toMatchObject([{ kind: "ambiguous-name", fix: expect.stringContaining("scopes") }]);
    expect(made.upstream("bakery_report.score").complete).toBe(false);
    expect((await made.run("upstream", "checks")).stderr).toContain("bakery/checks or garage/checks");
  });

  test("are settled as two databases by `scopes`, or as one", async () => {
    const made = await scanned(TWO_PRODUCTS);
    await made.write({ "lineage.yaml": `${CONFIG}scopes: [bakery, garage/]` }).scan();
    expect(made.upstream("bakery_report.score")).toMatchObject({
      nodes: ["bakery/checks.score", "loaves.weight"],
      complete: true,
    });
    await made.write({ "lineage.yaml": `${CONFIG}scopes: .` }).scan();
    expect(made.upstream("bakery_report.score")).toMatchObject({
      nodes: ["cars.mileage", "checks.score", "loaves.weight"],
      complete: true,
    });
  });

  test("are settled by a database for each in `defaults`", async () => {
    const made = await scanned({
      ...TWO_PRODUCTS,
      "bakery/lineage.yaml": "defaults: { database: bakery }",
      "garage/lineage.yaml": "defaults: { database: garage }",
    });
    expect(made.gaps()).toEqual([]);
    expect(made.upstream("garage_report").nodes).toEqual(["cars", "garage/checks"]);
  });

  test("can each be named in lineage.yaml, and in unread code", async () => {
    const made = await scanned({
      ...TWO_PRODUCTS,
      "lineage.yaml": `${CONFIG}scopes: [bakery, garage]\nsteps: [{ name: s, reads: [garage/checks], writes: [plan.xlsx] }]`,
    });
    expect(made.downstream("garage/checks").nodes).toContain("plan.xlsx");
    await made.write({ "bakery/job.rb": 'db.exec("SELECT score FROM checks")' }).scan();
    expect(made.downstream("bakery/checks").gaps).toEqual(["unread-mention"]);
  });

  test("give one gap, however many names they share", async () => {
    const tables = (source) =>
      Array.from({ length: 40 }, (_, at) => `CREATE VIEW v${at} AS SELECT x FROM ${at > 0 ? `v${at - 1}` : source};`);
    const made = await scanned({
      "lineage.yaml": CONFIG,
      "a/sql/all.sql": tables("loaves").join("\n"),
      "b/sql/all.sql": tables("cars").join("\n"),
    });
    expect(made.gaps()).toMatchObject([{ message: expect.stringContaining("and 37 more") }]);
    expect(made.upstream("a/v39").nodes).not.toContain("cars");
  });

  test.each([
    ["DDL and a load in each", "CREATE TABLE stg (x int);", "INSERT INTO stg SELECT x FROM SOURCE;", "stg"],
    ["a schema in the name", "CREATE TABLE work.stg AS SELECT x FROM SOURCE;", "", "work.stg"],
    ["a reader that adds the schema", "CREATE TABLE stg AS SELECT x FROM SOURCE;", "", "public.stg"],
    ["a source of the same name", "CREATE TABLE stg AS SELECT x FROM SOURCE.stg;", "", "stg"],
  ])("stay apart with %s", async (_, create, load, name) => {
    const files = ["a", "b"].flatMap((folder) => [
      [`${folder}/ddl/stg.sql`, create.replace("SOURCE", `raw_${folder}`)],
      [`${folder}/etl/stg.sql`, load.replace("SOURCE", `raw_${folder}`)],
      [`${folder}/etl/out.sql`, `CREATE TABLE out_${folder} AS SELECT * FROM ${name};`],
    ]);
    const made = await postgres({ ...Object.fromEntries(files), "lineage.yaml": "scopes: [a, b]" });
    const { nodes } = made.upstream("out_a.x");
    expect(nodes).toHaveLength(2);
    expect(nodes[1]).toContain("raw_a");
    await made.write({ "lineage.yaml": null }).scan();
    expect(sharedNames(made)).toHaveLength(1);
  });

  test("leave a table that both only read as one", async () => {
    const made = await postgres({
      "a/t.sql": "CREATE TABLE orders AS SELECT x FROM raw.orders",
      "b/t.sql": "CREATE TABLE orders AS SELECT y FROM raw.orders",
    });
    expect(tableEdges(made.graph())).toEqual(["raw.orders -> a/orders", "raw.orders -> b/orders"]);
  });

  test("are both uncertain for a reader that is no nearer to either", async () => {
    const made = await scanned({ ...TWO_PRODUCTS, "adhoc/q.sql": "CREATE TABLE q AS SELECT score FROM checks" });
    expect(tableEdges(made.graph())).toEqual(expect.arrayContaining(["bakery/checks -> q?", "garage/checks -> q?"]));
    expect(kindsOf(made.gaps())).toEqual(["ambiguous-name"]);
    await made.write({ "lineage.yaml": `${CONFIG}scopes: [bakery, garage]` }).scan();
    expect(made.upstream("q").complete).toBe(false);
  });

  test("are told apart by a folder's name where the layout goes by layer", async () => {
    const made = await postgres({
      "ddl/shop/users.sql": "CREATE TABLE users (id int, email text, city text)",
      "ddl/blog/users.sql": "CREATE TABLE users (id int, handle text, bio text)",
      "reports/shop/q.sql": "CREATE TABLE q AS SELECT * FROM users",
    });
    expect(made.dataset("q").columns).toEqual(["id", "email", "city"]);
  });

  test("make no edges between each other where there are hundreds", async () => {
    const files = Array.from({ length: 300 }, (_, at) => [
      [`jobs/j${at}/a.sql`, `CREATE TABLE tmp AS SELECT x FROM in_${at}`],
      [`jobs/j${at}/b.sql`, `CREATE TABLE out_${at} AS SELECT x FROM tmp`],
    ]);
    const made = await postgres(Object.fromEntries(files.flat()));
    expect(made.edges()).toHaveLength(600);
    expect(sharedNames(made)).toHaveLength(1);
  });
});

test.each([
  [
    "migrations",
    {
      "m/1_a/up.sql": "CREATE TABLE t AS SELECT x FROM a",
      "m/2_b/up.sql": "DROP TABLE t; CREATE TABLE t AS SELECT x FROM b",
    },
  ],
  ["DDL apart from its load", { "ddl/t.sql": "CREATE TABLE t (x int)", "etl/t.sql": "INSERT INTO t SELECT x FROM a" }],
  [
    "DDL, and a rebuild",
    { "ddl/t.sql": "CREATE TABLE t (x int)", "etl/t.sql": "DROP TABLE t; CREATE TABLE t AS SELECT x FROM a" },
  ],
  [
    "a dump of the migrations",
    { "db/dump.sql": "CREATE TABLE public.t (x int, y int)", "m/1.sql": "CREATE TABLE t (x int)" },
  ],
  [
    "several engines",
    {
      "sql_pg/t.sql": "CREATE TABLE t AS SELECT x FROM a",
      "sql_duckdb/t.sql": "CREATE TABLE t AS SELECT x + 1 AS x FROM a",
    },
  ],
  [
    "a full name",
    { "p/t.sql": "CREATE TABLE dw.s.t AS SELECT x FROM a", "q/t.sql": "CREATE TABLE dw.s.t AS SELECT x FROM b" },
  ],
  [
    "a temporary table",
    {
      "p/t.sql": "CREATE TABLE t AS SELECT x FROM a",
      "q/t.sql": "CREATE TEMP TABLE t AS SELECT x FROM b; CREATE TABLE u AS SELECT x FROM t",
    },
  ],
])("one table is not split by %s", async (_, files) => {
  const made = await postgres(files);
  expect(made.names().filter((name) => /\bt$/.test(name))).toHaveLength(1);
  expect(sharedNames(made)).toEqual([]);
});

test.each([
  ["releases/1.0/views", "releases/1.1/views"],
  ["migrations/001_init", "migrations/002_more"],
  ["db/deploy", "db/revert"],
])("%s and %s change one table", async (first, second) => {
  const made = await postgres({
    [`${first}/v.sql`]: "CREATE VIEW v AS SELECT x FROM a",
    [`${second}/v.sql`]: "CREATE OR REPLACE VIEW v AS SELECT x FROM b",
  });
  expect(made.names()).toEqual(["a", "b", "v"]);
});

test("a call means the nearest function of its name", async () => {
  const files = ["a", "b"].flatMap((at) => [
    [`${at}/f.sql`, `CREATE FUNCTION rate() RETURNS int LANGUAGE sql AS $$ SELECT max(r) FROM rates_${at} $$`],
    [`${at}/q.sql`, `CREATE TABLE report_${at} AS SELECT rate() AS r`],
  ]);
  expect((await postgres(Object.fromEntries(files))).upstream("report_a.r").nodes).toEqual(["rates_a.r"]);
});

test("a reader sees the columns of its own engine's version of a table", async () => {
  const made = await postgres({
    "postgres/t.sql": "CREATE TABLE t AS SELECT x FROM a",
    "postgres/q.sql": "SELECT y FROM t",
    "duckdb/t.sql": "CREATE TABLE t AS SELECT x, y FROM a",
    "duckdb/q.sql": "SELECT y FROM t",
  });
  expect(made.gaps().filter(({ kind }) => kind === "missing-column")).toMatchObject([{ file: "postgres/q.sql" }]);
});

describe("a log", () => {
  const logged = (sql) => `2026-01-05 10:00:00 UTC [1] ana@bakery LOG:  statement: ${sql}\n`;

  test("never makes a second table", async () => {
    const { "garage/build.sql": _, ...files } = TWO_PRODUCTS;
    const made = await scanned({ ...files, "pg.log": logged("CREATE TABLE checks AS SELECT 1 AS id FROM cars") });
    await made.import(["pg.log"]);
    expect(made.names().filter((name) => name.endsWith("checks"))).toHaveLength(1);
  });

  test("gives the same graph before a scan as after it", async () => {
    const files = { ...TWO_PRODUCTS, "pg.log": logged("CREATE TABLE snap AS SELECT score FROM checks") };
    const [first, second] = [await scanned(files), project(files)];
    await first.import(["pg.log"]);
    await second.import(["pg.log"]);
    await second.scan();
    expect(second.edges()).toEqual(first.edges());
    expect(second.gaps()).toEqual(first.gaps());
    expect(first.downstream("bakery/checks").nodes.join()).toContain("snap");
  });
});

describe("a placeholder's table", () => {
  test.each([
    ["CREATE TABLE :TOPIC.current AS", ":topic.current"],
    ["INSERT INTO {{ schema }}.current (reading)", "current"],
    ["CREATE TABLE :target AS", ":target"],
  ])("belongs to its file: %s", async (start, name) => {
    const made = await postgres({
      "load/tides.sql": `${start} SELECT height AS reading FROM raw_tides;`,
      "load/winds.sql": `${start} SELECT speed AS reading FROM raw_winds;`,
    });
    const [tides] = made.downstream("raw_tides").nodes;
    expect(tides).toMatch(new RegExp(`^load/tides.sql/.*${name}$`));
    expect(made.upstream(tides)).toMatchObject({ nodes: ["raw_tides"], complete: false });
  });

  test("is shared with its readers where one file creates it", async () => {
    const made = await postgres({
      "a.sql": "CREATE TABLE :schema.t (x int)",
      "b.sql": "INSERT INTO :schema.t SELECT x FROM a",
      "c.sql": "CREATE TABLE c AS SELECT * FROM :schema.t",
    });
    expect(made.upstream("c.x").nodes).toEqual([":schema.t.x", "a.x"]);
  });
});

describe("diff", () => {
  const dbt = (name) => ({
    [`${name}/dbt_project.yml`]: `name: ${name}\nversion: "1.0"\nconfig-version: 2`,
    [`${name}/seeds/${name}_wells.csv`]: "well_id,depth\n1,20\n",
    [`${name}/models/clean_wells.sql`]: `select well_id, depth from {{ ref('${name}_wells') }}`,
  });
  const TWO_DBT_PROJECTS = {
    ...dbt("north"),
    ...dbt("south"),
    "north/scripts/deep.sql": "CREATE TABLE deep_wells AS SELECT well_id FROM clean_wells WHERE depth > 10;",
  };
  const diffed = async (files, changes) => {
    const made = committed(files).write(changes);
    const { status, stdout } = await made.run("diff", "HEAD", "--json");
    const { changes: found, newGaps } = JSON.parse(stdout);
    return { made, status, newGaps, changes: found.map((each) => `${each.class} ${each.change} ${each.dataset}`) };
  };

  test("and check catch a column that only the other folder's table still has", async () => {
    const edit = { "bakery/build.sql": TWO_PRODUCTS["bakery/build.sql"].replace("AS score", "AS grams") };
    const { made, status, changes } = await diffed(TWO_PRODUCTS, edit);
    expect([status, changes[0]]).toEqual([1, "breaking renamed bakery/checks"]);
    expect((await made.run("check", "--fail-on", "error")).stdout).toContain("bakery/report.sql");
  });

  test("does not let a reader fall to the other folder's table", async () => {
    const files = { ...TWO_PRODUCTS, "lineage.yaml": `${CONFIG}scopes: [bakery, garage]` };
    expect(await diffed(files, { "bakery/build.sql": null })).toMatchObject({
      status: 1,
      changes: ["breaking removed bakery/checks"],
    });
    expect((await diffed(TWO_PRODUCTS, { "bakery/build.sql": null })).status).toBe(1);
  });

  test("finds no break where a whole product comes or goes", async () => {
    const gone = await diffed(TWO_PRODUCTS, { bakery: null });
    expect(gone.changes.filter((change) => /breaking|garage\/checks/.test(change))).toEqual([]);
    const { "garage/build.sql": build, "garage/report.sql": _, ...alone } = TWO_PRODUCTS;
    const added = await diffed(alone, { "garage/build.sql": build });
    expect(added.changes.filter((change) => /checks/.test(change))).toEqual(["harmless added garage/checks"]);
    expect(kindsOf(added.newGaps)).toEqual(["ambiguous-name"]);
  });

  test("breaks a script beside a dbt project when that project's model goes", async () => {
    const made = project(TWO_DBT_PROJECTS);
    expect((await made.run("init", "--dry-run")).stdout).not.toContain("clean_wells");
    await made.scan();
    expect(made.upstream("deep_wells")).toMatchObject({ nodes: ["north.clean_wells", "north_wells"], complete: true });
    expect(await diffed(TWO_DBT_PROJECTS, { "north/models/clean_wells.sql": null })).toMatchObject({
      status: 1,
      changes: ["breaking removed north.clean_wells"],
    });
  });
});

test("a view that reads its own name binds the same on a rescan as on a first scan", async () => {
  const first = { "p/1.sql": "CREATE TABLE s.a (id int, x int); CREATE VIEW a AS SELECT *, 1 AS x FROM a;" };
  const added = { "y.sql": "CREATE TABLE a (id int, y int);" };
  const made = await postgres(first);
  await made.write(added).scan();
  expect(made.exported("json")).toBe((await postgres({ ...first, ...added })).exported("json"));
});
