// Each known table that a statement names is in one of its steps, or is touched by a gap.

import { expect, test } from "vitest";
import { scanned } from "../support/project.ts";

const { FUZZ_RUNS = "300", FUZZ_SEED = "1" } = process.env;

/** Each `§` becomes a table of its own, and each `~` a clause or nothing. */
const STATEMENTS = [
  "CREATE TABLE made (a int) ~",
  "CREATE TABLE made ~ AS SELECT a FROM § ~",
  "CREATE VIEW made ~ AS WITH c AS (SELECT a FROM §) SELECT a FROM § ~",
  "INSERT INTO § ~ SELECT a FROM § ~ WHERE a IN (SELECT a FROM §) ~",
  "UPDATE § SET a = 1 ~",
  "DELETE FROM § ~",
  "MERGE INTO § t USING § s ON t.a = s.a WHEN MATCHED THEN DELETE ~",
  "SELECT a FROM § ~",
  "ALTER TABLE § ~",
  "COPY § FROM 'f.csv' ~",
  "CREATE PUBLICATION p FOR TABLE §, § ~",
  "ALTER GADGET g ~",
  "FLASHBACK TABLE § TO BEFORE DROP RENAME TO §",
  "CALL mend('§') ~",
];
const CLAUSES = [
  "MIRROR §",
  "ARCHIVE TO §",
  "WITH (history = §)",
  "OPTIONS (target = '§')",
  "ENGINE = Buffer(§, 16)",
  "SET (versioning = ON (history_table = §))",
  "LOG ERRORS INTO §",
  "FEEDS TABLES (§, §)",
  "USING §",
];
const DIALECTS = ["ansi", "postgres", "tsql", "snowflake", "bigquery", "mysql", "oracle", "spark", "clickhouse"];

test.each(DIALECTS)("in %s, a clause that nobody foresaw hides no table", async (dialect) => {
  let state = Number(FUZZ_SEED) + DIALECTS.indexOf(dialect);
  const random = (below) => {
    state = (state * 48_271) % 2_147_483_647;
    return state % below;
  };
  const tables: { name: string; sql: string }[] = [];
  const files = Array.from({ length: Math.ceil(Number(FUZZ_RUNS) / DIALECTS.length) }, (_, at) => {
    const names: string[] = [];
    const sql = STATEMENTS[random(STATEMENTS.length)]
      .replace("made", `made${at}`)
      .replaceAll("~", () => (random(2) ? CLAUSES[random(CLAUSES.length)] : ""))
      .replaceAll("§", () => names[names.push(`dw.t${at}_${names.length}`) - 1]);
    tables.push(...names.map((name) => ({ name, sql })));
    return [`${at}.sql`, sql];
  });
  const made = await scanned({
    ...Object.fromEntries(files),
    "lineage.yaml": `dialect: ${dialect}\nsources: ["dw.*"]`,
    "tables.sql": tables.map(({ name }) => `CREATE TABLE ${name} (a int);`).join("\n"),
  });
  const steps = made.graph().steps.filter(({ file }) => file !== "tables.sql");
  const seen = [
    ...steps.flatMap(({ reads, writes }) => [...reads, ...writes]),
    ...made.gaps().flatMap(({ datasets }) => datasets),
  ];
  const accounted = new Set(seen.map((name) => name.toLowerCase()));
  expect(tables.filter(({ name }) => !accounted.has(name))).toEqual([]);
});

test.each([
  [
    "postgres",
    "GRANT SELECT ON region TO app; COMMENT ON TABLE region IS 'x'; VACUUM region; CREATE INDEX ON region (a)",
  ],
  ["postgres", "CREATE TABLE t (region int REFERENCES region (a), k text DEFAULT 'region') PARTITION BY LIST (region)"],
  ["postgres", "CREATE TABLE t (a int); ALTER TABLE t OWNER TO region; ALTER SEQUENCE s OWNED BY region.a"],
  ["bigquery", "CREATE TABLE t (s STRUCT<a INT64, region STRING>) OPTIONS (description = 'region')"],
  ["mysql", "LOCK TABLES region WRITE; CREATE TABLE t (a int) COMMENT 'region'"],
])("in %s, what is known to move no data is no gap: %s", async (dialect, sql) => {
  const made = await scanned({ "lineage.yaml": `dialect: ${dialect}`, "a.sql": `CREATE TABLE region (a int); ${sql}` });
  expect(made.gaps()).toEqual([]);
});
