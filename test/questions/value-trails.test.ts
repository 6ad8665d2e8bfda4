import { describe, expect, test } from "vitest";
import { postgresLog } from "../support/logs.ts";
import { nameOf, scanned } from "../support/project.ts";

async function withLog(files, log) {
  const made = await scanned(files);
  await made.write({ "pg.log": postgresLog(log) }).import(["pg.log"]);
  return made;
}

describe("sensitive", () => {
  const TAGS = "dialect: postgres\nsources: [m, d, e]\ndatasets: { m: { columns: { born: { tags: [pii] } } } }";
  async function sightings(sql) {
    const made = await scanned({ "lineage.yaml": TAGS, "q.sql": sql });
    const [trail] = made.ask((graph) => graph.sensitive().trails);
    return trail.sightings.map((seen) => `${nameOf(seen)} ${seen.form}${seen.certain ? "" : "?"}`).sort();
  }

  test.each([
    ["SELECT d.day AS x, d.note FROM m JOIN d ON d.day = m.born", ["o.x copy"]],
    ["SELECT d.day AS x FROM m, d WHERE m.born = d.day", ["o.x copy"]],
    ["SELECT d.born AS x FROM m LEFT JOIN d USING (born)", ["o.x copy"]],
    ["SELECT md5(e.day) AS x FROM m JOIN d ON d.day = m.born JOIN e ON e.day = d.day", ["o.x hashed"]],
    ["WITH c AS (SELECT born AS b FROM m) SELECT d.day AS x FROM c JOIN d ON d.day = c.b", ["o.x copy"]],
    ["SELECT d.day AS x FROM m JOIN d ON d.day = m.born::date", ["o.x copy?"]],
    ["SELECT d.day AS x FROM m JOIN d ON d.id = m.id WHERE lower(d.day) = lower(m.born)", ["o.x copy?"]],
    ["SELECT d.day AS x FROM d LEFT JOIN m ON d.day = m.born", ["o.x copy?"]],
    ["SELECT d.day AS x FROM d WHERE d.day IN (SELECT born FROM m)", ["o.x copy?"]],
    ["SELECT d.day AS x FROM d WHERE EXISTS (SELECT 1 FROM m WHERE m.born = d.day)", ["o.x copy?"]],
    ["SELECT d.day AS x FROM m JOIN d ON d.day > m.born", []],
    ["SELECT d.day AS x FROM m JOIN d ON d.id = m.id WHERE m.born = '2000-01-01'", []],
  ])("through an equality: %s", async (query, expected) => {
    expect(await sightings(`CREATE TABLE o AS ${query};`)).toEqual(expected);
  });

  test("through an equality in an UPDATE, and on from there", async () => {
    const sql =
      "UPDATE e SET x = d.day FROM m JOIN d ON d.day = m.born WHERE m.id = e.id; CREATE VIEW v AS SELECT x FROM e;";
    expect(await sightings(sql)).toEqual(["e.x copy", "v.x copy"]);
  });

  test.each([
    ["CASE WHEN born = '2000-01-01' THEN 'millennium' ELSE 'other' END", true],
    ["CASE extract(year FROM born) WHEN 2000 THEN 1 END", true],
    ["upper(CASE WHEN born < '1960-01-01' AND id IS NOT NULL THEN 'old' END)", true],
    ["max(CASE WHEN born < '1960-01-01' THEN 1 ELSE 0 END)", true],
    ["iif(born < '1960-01-01', 'old', 'young')", true],
    ["sum(CASE WHEN born < '1960-01-01' THEN 1 ELSE 0 END)", false],
    ["CASE WHEN born IS NOT NULL THEN 1 END", false],
    ["CASE WHEN born < '1960-01-01' THEN pension ELSE wage END", false],
    ["string_agg(town, ',' ORDER BY born)", false],
  ])("through %s: %s", async (value, isFollowed) => {
    const expected = isFollowed ? ["o.csv.x transformed", "o.x transformed"] : [];
    const exported = "COPY (SELECT x FROM o) TO 'o.csv';";
    expect(await sightings(`CREATE TABLE o AS SELECT ${value} AS x FROM m; ${exported}`)).toEqual(expected);
    const staged = `CREATE TEMP TABLE t AS SELECT ${value} AS x FROM m; CREATE TABLE o AS SELECT x FROM t;`;
    expect(await sightings(`${staged} ${exported}`)).toEqual(expected);
  });

  test.each([
    "CREATE TEMP TABLE t AS SELECT born AS b FROM m; CREATE TABLE o AS SELECT d.day AS x FROM t JOIN d ON d.day = t.b;",
    "CREATE TEMP TABLE t AS SELECT d.day FROM m JOIN d ON d.day = m.born; CREATE TABLE o AS SELECT day AS x FROM t;",
  ])("through an equality and a temporary table: %s", async (sql) => {
    expect(await sightings(sql)).toEqual(["o.x copy"]);
  });

  test("an ephemeral model is inside the warehouse", async () => {
    const made = await scanned({
      "dbt_project.yml": "name: gym",
      "lineage.yaml": "datasets: { raw_members: { columns: { phone: { tags: [pii] } } } }",
      "seeds/raw_members.csv": "id,phone\n1,555\n",
      "models/members.sql": "{{ config(materialized='ephemeral') }} select id, phone from {{ ref('raw_members') }}",
    });
    expect((await made.run("sensitive")).stdout).toContain("copy: 1; outside the warehouse: 0");
  });
});

test.each([
  ["update raw.payments set amount = amount / 100 where id = 77", ["amount"]],
  ["update raw.payments set amount = gross - fee", ["amount", "fee", "gross"]],
  ["update raw.payments p set amount = f.fixed from raw.fixes f where f.id = p.id", ["amount", "fixed"]],
  ["insert into raw.payments (week, amount) select week, -amount from raw.payments where id = 7", ["amount"]],
  ["update marts.weekly set revenue = revenue * 2", ["amount"]],
])("routes keeps a source's route after: %s", async (sql, origins) => {
  const files = {
    "lineage.yaml": 'dialect: postgres\nsources: ["raw.*"]',
    "q.sql": `create table marts.weekly as select week, sum(amount) as revenue from raw.payments group by 1;
      create table sales.weekly as select week, sum(contract) as revenue from raw.deals group by 1;`,
  };
  const [fork] = (await withLog(files, [sql])).ask((graph) => graph.routes("revenue").forks);
  expect(fork.routes.map((route) => route.origins.map(({ column }) => column).sort()).sort()).toEqual([
    origins,
    ["contract"],
  ]);
});

describe("drift", () => {
  const ranked = (window, test = "rn = 1") =>
    `select id, amount from (select id, amount, row_number() over ${window} as rn from raw.payments) r where ${test}`;
  const LATEST = "(partition by id order by at desc)";
  const named = (window) => `select id, lag(amount) over w as before from raw.payments window w as ${window}`;
  const first = (key, order) => `select distinct on (${key}) id, at, amount from raw.payments order by ${order}`;
  async function matching(committed, ran) {
    const files = { "lineage.yaml": "dialect: postgres", "v.sql": `create view v as ${committed};` };
    return (await withLog(files, [`create view v as ${ran}`])).ask((graph) => graph.drift().matching);
  }

  test.each([
    [ranked(LATEST), ranked("(partition by id, at order by at desc)")],
    [ranked(LATEST), ranked("(partition by id order by at)")],
    [ranked(LATEST, "rn <= 3"), ranked("(partition by at order by id desc)", "rn <= 3")],
    [named(LATEST), named("(partition by id order by at)")],
    [first("id", "id, at desc"), first("id, at", "id, at desc")],
    [first("id", "id, at desc"), first("id", "id, at")],
  ])("tells %s from %s", async (committed, ran) => {
    expect(await matching(committed, ran)).toBe(0);
  });

  test("psql's \\copy is the COPY that the server logs", async () => {
    const query = "(select id from raw.payments order by 1)";
    const files = { "lineage.yaml": "dialect: postgres", "a.sql": `\\copy ${query} to 'a.csv' csv\n` };
    expect((await withLog(files, [`COPY ${query} TO STDOUT csv`])).ask((graph) => graph.drift().matching)).toBe(1);
  });

  test.each([
    [LATEST, 1],
    ["(partition by id, at order by at desc)", 0],
  ])("a dbt model that ran with %s", async (window, count) => {
    const files = {
      "dbt_project.yml": "name: shop",
      "models/s.yml": "sources: [{ name: raw, tables: [{ name: payments }] }]",
      "models/latest.sql": ranked(LATEST).replace("raw.payments", "{{ source('raw', 'payments') }}"),
    };
    const made = await withLog(files, [`create view shop.latest as (${ranked(window)})`]);
    expect(made.ask((graph) => graph.drift().matching)).toBe(count);
  });

  test("layout and qualifiers in a window do not count", async () => {
    expect(await matching(ranked(LATEST), ranked("( PARTITION BY payments.id\n ORDER BY at DESC )"))).toBe(1);
  });
});
