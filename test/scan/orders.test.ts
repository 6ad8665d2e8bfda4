// Files, logs, manifests and declarations often describe the same work. The order of scans and imports must not show.

import fc from "fast-check";
import { expect, test } from "vitest";
import { dbtFiles, manifest } from "../dbt/support.ts";
import { postgresLog } from "../support/logs.ts";
import { project } from "../support/project.ts";

test.each([
  ["scan", "import"],
  ["import", "scan"],
])("a committed \\copy and its log are one load, after %s and %s", async (...order) => {
  const made = project({
    "load.sql": "\\copy finance.adjustments from 'adjustments.csv' csv header",
    "pg.log": postgresLog(["COPY  finance.adjustments FROM STDIN csv header"]),
  });
  for (const command of order)
    await (command === "scan" ? made.scan({ dialect: "postgres" }) : made.import(["pg.log"]));
  expect(made.graph().steps).toMatchObject([{ file: "load.sql", kind: "insert", runs: { count: 1 } }]);
  expect(made.gaps()).toMatchObject([{ kind: "unmapped-import" }]);
});

const same = (sql) => [sql, sql];
/** Each gives a statement as a file has it, and as the server logs it. */
const WORK = [
  (t) => [`\\copy ${t} from 'in.csv' csv header`, `COPY  ${t} FROM STDIN csv header`],
  (t, _, c) => [`\\copy ${t} (id, ${c}) from 'out.csv' csv`, `COPY  ${t} ( id, ${c} ) FROM STDIN csv`],
  (t, _, c) => [`\\copy (select ${c} from ${t}) to 'out.csv' csv`, `COPY  ( select ${c} from ${t} ) TO STDOUT csv`],
  (t) => same(`COPY ${t} TO '/data/out.csv';`),
  (t) => same(`COPY ${t} FROM '/data/out.csv';`),
  (t, _, c) => same(`CREATE TABLE ${t} (id int, ${c} int);`),
  (t, u) => same(`CREATE TABLE ${t} AS SELECT * FROM ${u};`),
  (t, u, c) => same(`CREATE OR REPLACE VIEW ${t} AS SELECT id, ${c} FROM ${u};`),
  (t, u, c) => same(`INSERT INTO ${t} SELECT id, ${c} FROM ${u};`),
  (t, _, c) => same(`INSERT INTO ${t} (id, ${c}) VALUES (1, 2), (3, 4);`),
  (t, _, c) => same(`ALTER TABLE ${t} ADD COLUMN ${c} int;`),
  (t, _, c) => same(`SELECT ${c} FROM ${t};`),
  (t) => same(`DROP TABLE IF EXISTS ${t};`),
];
const DECLARATIONS = [
  'sources: ["raw.*"]',
  "steps: [{ name: sheet, reads: [out.csv], writes: [in.csv] }]",
  "steps: [{ name: by hand, reads: [m], writes: [t], columns: { t.x: [m.x] } }]",
  "datasets: { a: { owner: finance, columns: { x: { tags: [pii] } } } }",
];

const table = fc.constantFrom("raw.a", "dw.raw.a", "raw.b", "s.m", "dw.s.m", "m", "t", "public.t");
const column = fc.constantFrom("x", "y");
const work = fc.record({
  sql: fc.tuple(fc.constantFrom(...WORK), table, table, column).map(([shape, ...names]) => shape(...names)),
  places: fc.subarray(["p/1.sql", "q/2.sql", "one.log", "two.log"], { minLength: 1 }),
});

function filesOf(works, declarations, modelColumn, isManifestStale) {
  const sqlIn = (place, form) => works.filter(({ places }) => places.includes(place)).map(({ sql }) => sql[form]);
  const select = (from) => `select id, ${modelColumn} from ${from}`;
  const raw = select("{{ source('raw', 'a') }}");
  const dbt = dbtFiles({
    "models/m.sql": isManifestStale ? `${raw} where id > 0` : raw,
    "target/manifest.json": manifest({ m: { raw, compiled: select("dw.raw.a"), parents: ["source.p.raw.a"] } }),
  });
  return {
    "lineage.yaml": ["dialect: postgres", ...declarations].join("\n"),
    "p/1.sql": sqlIn("p/1.sql", 0).join("\n"),
    "q/2.sql": sqlIn("q/2.sql", 0).join("\n"),
    "one.log": postgresLog([...sqlIn("one.log", 1), `create view dw.s.m as ${select("dw.raw.a")}`]),
    "two.log": postgresLog([...sqlIn("two.log", 1), "select 1"]).replaceAll(/^2026-12-01/gm, "2026-12-02"),
    ...Object.fromEntries(Object.entries(dbt).map(([path, text]) => [`dbt/${path}`, text])),
  };
}

const COMMANDS = ["p", "q", "dbt", "one.log", "two.log", "dbt/target/manifest.json"];

async function graphAfter(files, order) {
  const made = project(files);
  for (const path of order) await (path.includes(".") ? made.import([path]) : made.scan({ paths: [path] }));
  return made.exported("json");
}

test("any order of scans and imports gives one graph", async () => {
  const files = fc
    .tuple(fc.array(work, { minLength: 1, maxLength: 6 }), fc.subarray(DECLARATIONS), column, fc.boolean())
    .map((parts) => filesOf(...parts));
  const order = fc.shuffledSubarray(COMMANDS, { minLength: COMMANDS.length });
  const property = fc.asyncProperty(files, order, async (files, order) => {
    expect(await graphAfter(files, order)).toBe(await graphAfter(files, COMMANDS));
  });
  await fc.assert(property, { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: Number(process.env.FUZZ_RUNS ?? 25) });
});
