import { chmodSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { committed } from "../support/git.ts";
import { project, scanned, storedBytes } from "../support/project.ts";

const WAREHOUSE = {
  "sql/build.sql": `CREATE TABLE orders (id int, total int, placed date);
    CREATE TABLE geo_inputs (id int, postcode text);
    CREATE TABLE sales.refunds (id int, amount int, geo_code text);
    CREATE TABLE geo_code (id int); CREATE TABLE "Order Lines" (id int);`,
  "sql/geo_inputs.sql": "INSERT INTO geo_inputs SELECT id, 'x' FROM orders;",
  "lineage.yaml": "dialect: postgres\npaths: [sql]\nsources: ['*']",
};

const mentionsIn = (gaps) => gaps.filter(({ kind }) => kind === "unread-mention");
const places = (gaps) => mentionsIn(gaps).map(({ datasets, file, line }) => `${datasets} ${file}:${line}`);
const notebook = (cells, indent) =>
  JSON.stringify({ cells: cells.map(([type, ...source]) => ({ cell_type: type, source, outputs: [] })) }, null, indent);

// Each is a file's name, its text, and the dataset that it names on its last line.
const MENTIONS = [
  ["run.sh", 'psql -c "select id from orders"', "orders"],
  ["run.sh", "psql <<EOF\nselect 1\n  from events e,\n  orders o", "orders"],
  ["run.sh", "pg_dump -t orders > out", "orders"],
  ["run.sh", "for table in users orders; do dump $table; done", "orders"],
  ["run.sh", "psql -c \"\\\\copy orders from 'a.csv'\"", "orders"],
  ["run.sh", 'echo "truncate orders;" | psql', "orders"],
  ["run.sh", `bq extract "\${PROJECT}:\${DATASET}.geo_inputs" "$OUT"`, "geo_inputs"],
  ["run.sh", "for f in *.sql; do psql -f $f; done\nexport_table geo_inputs", "geo_inputs"],
  ["Makefile", "dump:\n\tsqoop export --table orders", "orders"],
  ["job.py", 'q = ("SELECT id "\n  "FROM orders")', "orders"],
  ["job.py", 'q = "select id"\nq += " from orders"', "orders"],
  ["job.py", 'q = f"""select id\nfrom {schema}.orders"""', "orders"],
  ["job.py", 'q = "SELECT id\\nFROM orders"', "orders"],
  ["job.py", 'df.to_sql("orders", con)', "orders"],
  ["job.py", 'class Order(Base):\n    __tablename__ = "orders"', "orders"],
  ["job.py", 'TABLES = [\n    "orders"]', "orders"],
  ["job.py", 'run(["sqoop", "--table", "orders"])', "orders"],
  ["job.py", 'load({"source_table": "orders"})', "orders"],
  ["job.py", 'load("public.orders")', "orders"],
  ["job.py", 'load("prod.sales.refunds")', "sales.refunds"],
  ["job.py", 'mask("sales.refunds.amount")', "sales.refunds"],
  ["job.py", 'q = "with orders as (select * from orders) select 1"', "orders"],
  [
    "job.py",
    "# Databricks notebook source\nx = 1\n# COMMAND ----------\n# MAGIC %sql\n# MAGIC select 1 from orders",
    "orders",
  ],
  ["job.ts", "const rows = await db.query(`select id\n from orders`);", "orders"],
  ["job.js", 'knex("orders").select("id");', "orders"],
  ["job.rb", "q = <<~SQL\n  select id from orders", "orders"],
  ["job.R", 'x <- tbl(con, "orders")', "orders"],
  ["Job.java", '@Table(name = "orders")', "orders"],
  ["Job.cs", 'var q = @"select id\n from [dbo].[orders]";', "orders"],
  ["job.go", 'q := "UPDATE \\"sales\\".\\"refunds\\" SET amount = 1"', "sales.refunds"],
  ["job.unheard", "input geo_inputs", "geo_inputs"],
  ["sync.yaml", "tables:\n- name: users\n- name: orders", "orders"],
  ["sync.yaml", "description: It (mostly\ninput: geo_inputs", "geo_inputs"],
  ["sync.yaml", "summary:\n  table: orders", "orders"],
  ["run.sh", 'echo "Took $(count geo_inputs) rows"', "geo_inputs"],
  ["job.py", 'summary = print(load("all of geo_inputs"))', "geo_inputs"],
  ["job.py", 'q = f"select id from {NAME}"\nNAME = "orders"', "orders"],
  ["run.sh", 'for t in users orders; do psql -c "select 1 from $t"; done', "orders"],
  ["job.py", 'q = "merge into users u using orders o on true"', "orders"],
  ["job.py", `q = 'select 1 from "Order Lines"'`, "Order Lines"],
  ["Job.scala", 'read.option("dbtable", "orders")', "orders"],
  ["sync.properties", "table.include.list=users,orders", "orders"],
  ["sync.json", '{"job": {\n"tableName": "orders"}}', "orders"],
  ["sync.toml", 'tables = ["users", "orders"]', "orders"],
  ["mapper.xml", "<select>\nselect id from orders</select>", "orders"],
  ["job.ktr", "<step><table>orders</table></step>", "orders"],
  ["orders.lkml", "view: a {\n  sql_table_name: orders ;;", "orders"],
  ["daily.sqlx", `select 1 from \${ref("orders")}`, "orders"],
  ["adhoc/old.sql", "-- geo_inputs\nselect 1 from `my-project.sales.refunds`", "sales.refunds"],
  ["report.Rmd", "geo_inputs\n```{sql connection=con}\nselect 1 from orders", "orders"],
  ["order.rb", "self.table_name = :orders", "orders"],
  ["job.rb", "DB[:geo_inputs].all", "geo_inputs"],
  ["job.py", "s.query(Base.classes.geo_inputs.postcode)", "geo_inputs"],
  ["job.py", "Order = Base.classes.orders", "orders"],
  ["job.ts", "await db.geo_inputs.findMany()", "geo_inputs"],
  ["Job.java", "dsl.select(GEO_INPUTS.POSTCODE)", "geo_inputs"],
  ["Job.kt", "dsl.selectFrom(ORDERS).fetch()", "orders"],
  ["meltano.yml", "extractors:\n- select:\n  - sales-refunds.amount", "sales.refunds"],
  ["meltano.yml", "extractors:\n- select:\n  - '!sales-refunds.id'\n  - geo_inputs.*", "geo_inputs"],
  ["catalog.json", '{"tap_stream_id": "shop-sales-refunds"}', "sales.refunds"],
  ["job.ts", 'fetch(api + "/rest/v1/orders")', "orders"],
  ["run.sh", "curl $API/orders?id=eq.3", "orders"],
  ["job.py", 'get(f"{api}/geo_inputs?limit=3")', "geo_inputs"],
  ["query.txt", "-- Daily\nselect id\nfrom orders", "orders"],
  ["page.md", "<Table data={all}/>\n```js\n1\n```\n```sql all\nselect id from orders", "orders"],
  ["page.md", "```sql id=all\nselect id from orders", "orders"],
  ["job.R", 'tbl(con, in_schema("sales", "refunds"))', "sales.refunds"],
  ["job.py", 'SCHEMA = "sales"\nload(SCHEMA, "refunds")', "sales.refunds"],
  ["job.py", 'q = f"copy into raw.{schema}.{name}"\nload("orders")', "orders"],
  ["job.go", 'load("sales", "refunds")', "sales.refunds"],
  ["a.tmdl", 'source = Source{[Schema="sales",Item="refunds"]}[Data]', "sales.refunds"],
  ["a.pq", 'Source{[Name="orders",Kind="Table"]}[Data]', "orders"],
  ["sync.yaml", "streams:\n- namespace: sales\n  name: refunds", "sales.refunds"],
  ["sync.json", '{"name": "refunds", "schema": "sales"}', "sales.refunds"],
  ["run.sh", 'run() { psql -c "select id from $T"; }\nexport T=orders', "orders"],
  ["run.sh", 'run() { psql -c "select id from sales.$T"; }\nT=refunds', "sales.refunds"],
  ["Makefile", 'all:\n\tpsql -c "select id from $(T)"\nT ?= users orders', "orders"],
  ["a.lkml", "view: refunds {\n  sql_table_name: other ;;\n}\nview: orders {", "orders"],
  ["schema.prisma", "model orders {", "orders"],
  ["schema.prisma", 'model refunds {\n  @@map("orders")', "orders"],
  ["checks.yml", "checks for orders [daily]:", "orders"],
];

const OTHERS = [
  ["README.md", "SELECT id FROM orders"],
  ["rows.csv", "geo_inputs"],
  ["rows.json", '{"table": "orders"}\n{"table": "orders"}'],
  ["package-lock.json", '{"geo_inputs": 1}'],
  ["dist/app.js", '"select id from orders"'],
  ["app.min.js", '"select id from orders"'],
  ["picture", Buffer.from("\0\0\0\0\0\0 geo_inputs")],
  ["job.py", '# select id from orders\ndef f():\n    """Reads geo_inputs."""\n    geo_inputs = 1'],
  ["job.py", 'from orders import x\nlog("Took 3 rows from orders")\nkind = "orders"'],
  ["job.py", 'print("Building geo_inputs")\nTask(task_id="geo_inputs", sql="sql/geo_inputs.sql")'],
  ["job.py", 'df["geo_code"]; q = "select geo_code from events"'],
  ["job.py", 'q = "with orders as (select 1) select extract(year from orders) from orders"'],
  ["job.py", 'q = """select 1 from events\n-- join orders\n"""; r = "select 1 from archive.refunds"'],
  ["job.js", '/* "geo_inputs" */ import x from "orders"; // "geo_inputs"'],
  ["run.sh", "psql -f geo_inputs.sql; cp geo_inputs.csv out/geo_inputs/ # geo_inputs"],
  ["run.sh", "for name in geo_inputs other; do psql -f $name.sql; done"],
  ["run.sh", "dbt run --select other geo_inputs"],
  ["sync.yaml", "description: |\n  Built from geo_inputs\n  FROM time to time\nname: orders"],
  ["sync.json", '{"geo_code": 3, "table": "orders-api", "kind": "orders"}'],
  ["sync.yaml", "fields:\n- name: geo_inputs\nfriendly_name: All of geo_inputs"],
  ["look.ipynb", notebook([["markdown", "geo_inputs"]])],
  ["job.py", "from jobs.geo_inputs import a\ngeo_inputs = a()\ngeo_inputs.postcode, self.geo_inputs, row.geo_code"],
  ["job.js", "Array.from(orders); jobs.geo_inputs(); fetch('/shop/orders?page=2')"],
  ["notes.txt", "Select a row from orders.\nThen look at geo_inputs"],
  ["guide.md", "Use {id}:\n```sql\nselect id from orders\n```\n```sql title\nselect id from orders\n```"],
  ["run.sh", "MODE=orders\npsql -c 'select 1 from events'"],
  ["job.R", 'file.path("sales", "refunds")'],
  ["sync.yaml", "schema: archive\nname: refunds"],
];

const inFolders = (cases) => Object.fromEntries(cases.map(([name, text], at) => [`${at}/${name}`, text]));

test("a name is a mention where it stands as a table, or is distinctive", async () => {
  const made = await scanned({ ...WAREHOUSE, ...inFolders(MENTIONS) });
  const wanted = MENTIONS.map(([name, text, dataset], at) => `${dataset} ${at}/${name}:${text.split("\n").length}`);
  expect(places(made.gaps()).sort()).toEqual(wanted.sort());
});

test("prose, comments, data, build output, columns and scripts that are run are no mentions", async () => {
  expect(places((await scanned({ ...WAREHOUSE, ...inFolders(OTHERS) })).gaps())).toEqual([]);
});

test("a plain word counts in a list of tables", async () => {
  const made = await scanned({ ...WAREHOUSE, "job.py": 'KEPT = ["orders", "refunds", "geo_inputs"]' });
  expect(mentionsIn(made.gaps()).length).toBe(3);
});

test("a notebook's mention is on its line of the file", async () => {
  const cells = [
    ["code", "%%sql\n", "select 1 from orders"],
    ["code", "!bq extract geo_inputs"],
  ];
  const made = await scanned({ ...WAREHOUSE, "a.ipynb": notebook(cells, 1), "b.ipynb": notebook(cells) });
  expect(places(made.gaps())).toEqual([
    "orders a.ipynb:7",
    "geo_inputs a.ipynb:14",
    "orders b.ipynb:1",
    "geo_inputs b.ipynb:1",
  ]);
});

describe("a mention touches", () => {
  const completeness = async (code) => {
    const made = await scanned({ ...WAREHOUSE, "job.py": code });
    const downstream = ["geo_inputs", "geo_inputs.id", "geo_inputs.postcode"].map((name) => made.downstream(name));
    return [...downstream, made.upstream("geo_inputs")].map(({ complete }) => complete);
  };

  test.each([
    ['"select postcode from geo_inputs"', [false, true, false, true]],
    ['"select count(*) from geo_inputs"', [false, true, true, true]],
    ['"select g.* from geo_inputs g"', [false, false, false, true]],
    ['f"select {wanted} from geo_inputs"', [false, false, false, true]],
    ['"select " + wanted + " from geo_inputs"', [false, false, false, true]],
    ['"insert into geo_inputs (postcode) values (1)"', [false, true, false, false]],
    ['"insert into geo_inputs values (1, 2)"', [false, false, false, false]],
    ['copy("geo_inputs")', [false, false, false, false]],
  ])("only what %s could", async (code, wanted) => {
    expect(await completeness(code)).toEqual(wanted);
  });

  test("impact, unused, sensitive and the evidence", async () => {
    const made = await scanned({
      ...WAREHOUSE,
      "lineage.yaml": `${WAREHOUSE["lineage.yaml"]}\ndatasets: { orders: { columns: { id: { tags: [pii] } } } }`,
      "job.ts": 'query("SELECT id FROM geo_inputs")',
    });
    for (const args of [["impact", "orders.id"], ["unused"], ["sensitive"]]) {
      const answer = JSON.parse((await made.run(...args, "--json")).stdout);
      expect([answer.complete, places(answer.gaps)]).toEqual([false, ["geo_inputs job.ts:1"]]);
    }
    expect((await made.run("impact", "orders.total")).stdout).toMatch(/1 other file searched for names.*\nComplete/);
  });
});

describe("the project is", () => {
  const files = { "sql/t.sql": "CREATE TABLE t (x int)", "sql/a.py": '"SELECT x FROM t"', "b.py": '"SELECT x FROM t"' };

  test("the scanned paths, where there is no lineage.yaml", async () => {
    const made = await scanned(files, { paths: ["sql"] });
    expect(places(made.gaps())).toEqual(["t sql/a.py:1"]);
    expect((await made.run("gaps")).stdout).toContain("1 other file in sql searched for names");
  });

  test("the folder of lineage.yaml, less what it excludes and what git ignores", async () => {
    const more = { "old/c.py": files["b.py"], "d.py": files["b.py"], ".gitignore": "d.py" };
    const made = await scanned({ ...files, ...more, "lineage.yaml": "paths: [sql]\nexclude: [old]" });
    expect(places(made.gaps())).toEqual(["t b.py:1", "t sql/a.py:1"]);
  });
});

test("a step with the file's name accounts for what it reads and writes, and for nothing else", async () => {
  const made = await scanned({
    ...WAREHOUSE,
    "lineage.yaml": `${WAREHOUSE["lineage.yaml"]}\nsteps: [{ name: jobs/enrich.py, reads: [orders], writes: [report] }]`,
    "jobs/enrich.py": '"SELECT 1 FROM orders JOIN geo_inputs"',
  });
  expect(places(made.gaps())).toEqual(["geo_inputs jobs/enrich.py:1"]);
});

test("the suggested step for a file closes its gaps", async () => {
  const made = await scanned({ ...WAREHOUSE, "job.py": '"SELECT 1 FROM orders JOIN geo_inputs"' });
  const { stdout } = await made.run("gaps", "--suggest");
  await made.write({ "lineage.yaml": `${WAREHOUSE["lineage.yaml"]}\n${stdout}` }).scan();
  expect([made.gaps(), made.downstream("geo_inputs").nodes]).toEqual([[], ["job.py"]]);
});

test.each([
  ['run("select id from geo_inputs")\naddress = {"postcode": 1}', 0],
  ['run("select id from geo_inputs")\npostcode = 1', 0],
  ['run("select id from geo_inputs" + " where postcode = 1")', 1],
  ['run("select id from geo_inputs where " + by("postcode"))', 1],
  ['run("select * from geo_inputs")["postcode"]', 1],
  ['run("select id from geo_inputs")\nquery(db.geo_inputs.postcode)', 1],
])("a removed column breaks %s only if it is used, and is in doubt otherwise", async (code, status) => {
  const made = committed({ ...WAREHOUSE, "sql/geo_inputs.sql": "", "job.py": code });
  made.write({ "sql/build.sql": WAREHOUSE["sql/build.sql"].replace(", postcode text", "") });
  const answer = await made.run("diff", "HEAD", "--json");
  expect([answer.status, JSON.parse(answer.stdout).complete]).toEqual([status, false]);
});

test.each([
  ['frame.to_sql(name, con, schema="ml")', false],
  ['run(f"insert into ml.{name} values (1)")', false],
  ['save("ml." + name)', false],
  ['run(f"select 1 from ml.{name}")', true],
])("init takes a schema for a source unless code may fill it: %s", async (code, isSource) => {
  const made = project({ "a.sql": "CREATE TABLE m.r AS SELECT a.x FROM ml.a, ml.b, ml.c, ml.d, ml.e", "job.py": code });
  expect(/^ +- "ml\.\*"/m.test((await made.run("init", "--dry-run")).stdout)).toBe(isSource);
});

test("a name with a schema may also mean a table that is known without one", async () => {
  const made = await scanned({
    "a.sql": "CREATE TABLE east.orders (x int); CREATE TABLE west.orders (x int); CREATE TABLE orders (x int)",
    "job.py": '"SELECT x FROM east.orders"',
  });
  expect(places(made.gaps())).toEqual(["east.orders,orders job.py:1"]);
});

test("dbt's disabled and ignored files are searched, and what it writes is not", async () => {
  const made = await scanned({
    "dbt_project.yml": "name: pool",
    "models/swims.sql": "{{ config(alias='all_swims') }} select 1 as swimmer, 2 as laps",
    "models/totals.sql": "{{ config(enabled=var('totals', false)) }}\nselect laps from {{ ref('swims') }}",
    "models/old.sql": "select laps from prod.all_swims",
    "target/compiled/totals.sql": "select laps from all_swims",
    ".dbtignore": "old.sql",
  });
  expect(mentionsIn(made.gaps()).map(({ file }) => file)).toEqual(["models/old.sql", "models/totals.sql"]);
  expect(["laps", "swimmer"].map((column) => made.downstream(`all_swims.${column}`).complete)).toEqual([false, true]);
});

test("a macro that no node calls is searched, until one does", async () => {
  const made = await scanned({
    "dbt_project.yml": "name: pool",
    "models/swims.sql": "select 1 as laps",
    "macros/all.sql": `{% macro pool() %} {{ ref('swims') }} {% endmacro %}
      {% macro total() %} select sum(laps) as laps from {{ pool() }} {% endmacro %}`,
    "macros/all.yml": "macros:\n  - name: total",
  });
  expect(mentionsIn(made.gaps())).toMatchObject([{ file: "macros/all.sql", line: 1 }]);
  expect(mentionsIn((await made.write({ "models/totals.sql": "{{ total() }}" }).scan()).gaps)).toEqual([]);
});

test("nothing of a searched file can be read in the store", async () => {
  const made = await scanned({
    ...WAREHOUSE,
    "job.py": `connect("hunter_two"); "select 1 from orders where x = 'Ada'"`,
  });
  expect(places(made.gaps())).toEqual(["orders job.py:1"]);
  expect(storedBytes(made)).not.toMatch(/hunter|\bAda\b/);
});

describe("a file that cannot be searched", () => {
  const wide = Buffer.from("select id from orders", "utf16le");

  test.each(["sql/c.sql", "job.py"])("makes every answer incomplete until it is accepted: %s", async (name) => {
    const made = await scanned({ ...WAREHOUSE, [name]: wide });
    expect(JSON.parse((await made.run("impact", "orders.id", "--json")).stdout).complete).toBe(false);
    expect(made.downstream("orders").complete).toBe(false);
    const accept = `accept: [{ gap: ${made.gaps()[0].id}, reason: It is never run }]`;
    await made.write({ "lineage.yaml": `${WAREHOUSE["lineage.yaml"]}\n${accept}` }).scan();
    expect(made.downstream("orders")).toMatchObject({ complete: true, caveats: { length: 1 } });
  });

  test.skipIf(process.getuid?.() === 0)("is a gap whatever its name, where permission is denied", async () => {
    const made = project({ ...WAREHOUSE, nightly: "x" });
    chmodSync(made.path("nightly"), 0);
    expect(mentionsIn((await made.scan()).gaps)).toMatchObject([{ file: "nightly", projectWide: true }]);
  });
});

test("with nothing read, nothing is complete", async () => {
  const made = await scanned({ "definitions/daily.sqlx": `SELECT 1 FROM \${ref("bookings")}` });
  expect((await made.run("unused")).stdout).toMatch(/Incomplete.*\n.*No SQL, log or step has been read/);
});
