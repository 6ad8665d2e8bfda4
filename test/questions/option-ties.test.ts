// The columns that a table's options name, in text that the grammar passes over.

import { expect, test } from "vitest";
import { diff } from "../../src/index.ts";
import { committed } from "../support/git.ts";

/** `sql` makes t from `COLUMNS`, or else runs after it is made. */
async function classOfRemoval(dialect, sql, column = "b") {
  const script = sql.includes("COLUMNS FROM") ? sql : `CREATE TABLE t AS SELECT COLUMNS FROM s;\n${sql}`;
  const having = (columns) => ({ "t.sql": script.replace("COLUMNS FROM", `${columns} FROM`) });
  const made = committed({ "lineage.yaml": `dialect: ${dialect}\nsources: ["*"]`, ...having(`a, ${column}`) });
  return (await diff("HEAD", { cwd: made.write(having("a")).root })).changes[0]?.class;
}

test.each([
  ["bigquery", "CREATE TABLE t CLUSTER BY a, b AS SELECT COLUMNS FROM s"],
  ["bigquery", "CREATE TABLE t PARTITION BY DATE(b) OPTIONS (description = 'x') AS (SELECT COLUMNS FROM s)"],
  ["bigquery", "CREATE MATERIALIZED VIEW t CLUSTER BY b AS SELECT COLUMNS FROM s"],
  ["bigquery", "CREATE MODEL m OPTIONS (model_type = 'linear_reg', input_label_cols = ['b']) AS SELECT * FROM t"],
  ["spark", "CREATE TABLE t USING delta COMMENT 'x' PARTITIONED BY (b) AS SELECT COLUMNS FROM s"],
  ["spark", "CREATE TABLE t STORED AS parquet TBLPROPERTIES ('primaryKey' = 'a,b') AS SELECT COLUMNS FROM s"],
  ["spark", "OPTIMIZE t ZORDER BY (a, b)"],
  ["spark", "OPTIMIZE t WHERE b = 1"],
  ["spark", "ANALYZE TABLE t COMPUTE STATISTICS FOR COLUMNS a, b"],
  ["spark", "ALTER TABLE t SET ROW FILTER f ON (b)"],
  ["trino", "CREATE TABLE t WITH (partitioned_by = ARRAY['b']) AS SELECT COLUMNS FROM s"],
  ["redshift", "CREATE TABLE t DISTKEY (a) SORTKEY (b) AS SELECT COLUMNS FROM s"],
  ["postgres", "CREATE TABLE t AS SELECT COLUMNS FROM s DISTRIBUTED BY (b)"],
  ["clickhouse", "CREATE TABLE t ENGINE = ReplacingMergeTree(b) ORDER BY a AS SELECT COLUMNS FROM s"],
  ["tsql", "CREATE TABLE t WITH (DISTRIBUTION = HASH(b)) AS SELECT COLUMNS FROM s"],
  ["mysql", "ANALYZE TABLE t UPDATE HISTOGRAM ON b"],
  ["snowflake", "CREATE VIEW t WITH ROW ACCESS POLICY p ON (b) AS SELECT COLUMNS FROM s"],
  ["snowflake", "ALTER TABLE t MODIFY COLUMN b SET MASKING POLICY p"],
  ["snowflake", "ALTER VIEW t MODIFY COLUMN a SET MASKING POLICY p USING (a, b)"],
  ["snowflake", "ALTER TABLE t ADD ROW ACCESS POLICY p ON (b)"],
  ["snowflake", "ALTER TABLE t ADD SEARCH OPTIMIZATION ON EQUALITY(b)"],
])("%s: removing t.b breaks %s", async (dialect, sql) => {
  expect(await classOfRemoval(dialect, sql)).toBe("breaking");
});

test.each([
  [
    "bigquery",
    "CREATE TABLE t CLUSTER BY a OPTIONS (description = 'b', labels = [('k', 'b')]) AS SELECT COLUMNS FROM s",
    "b",
  ],
  ["spark", "CREATE TABLE t USING delta COMMENT 'delta' AS SELECT COLUMNS FROM s", "delta"],
  ["trino", "CREATE TABLE t WITH (format = 'ORC') AS SELECT COLUMNS FROM s", "format"],
  ["postgres", "CREATE TABLE t AS SELECT COLUMNS FROM s WITH NO DATA", "data"],
  ["snowflake", "ALTER TABLE t MODIFY COLUMN a SET MASKING POLICY email", "email"],
  ["snowflake", "ALTER TABLE t SET COMMENT = 'b'", "b"],
])("%s: %s does not name the column %s", async (dialect, sql, column) => {
  expect(await classOfRemoval(dialect, sql, column)).toBe("harmless");
});
