// Changes that break a statement which never names the column.

import { describe, expect, test } from "vitest";
import { diff } from "../../src/index.ts";
import { committed } from "../support/git.ts";
import { nameOf } from "../support/project.ts";

function outline({ changes }) {
  return changes.map((change) => `${change.class}: ${nameOf(change).toLowerCase()} ${change.change}`);
}

async function compared(dialect, files, edits) {
  const made = committed({ "lineage.yaml": `dialect: ${dialect}\nsources: ["*"]`, ...files }).write(edits);
  return diff("HEAD", { cwd: made.root });
}

const table = (columns, name = "t") => `CREATE TABLE ${name} (${columns.replace(/\w+/g, "$& int")});`;

/** The worst class, with the first condition that fails. */
function verdict({ changes: [worst] }) {
  return [worst.class, worst.unmet[0]].filter(Boolean).join(" ");
}

describe("loads by position", () => {
  const [BREAKS, SAFE] = ["breaking lines-up", "harmless"];
  test.each([
    ["tsql", "BULK INSERT t FROM 'x.csv' WITH (FIRSTROW = 2);", "a, x, b, c", BREAKS],
    ["postgres", "COPY t FROM '/x.csv' CSV;", "a, b, c, x", BREAKS],
    ["postgres", "\\copy t from 'x.csv' csv", "a, c, b", BREAKS],
    ["postgres", "COPY t FROM '/x.csv';", "a, b", BREAKS],
    ["postgres", "COPY t FROM '/x.csv';", "a, x, c", SAFE],
    ["postgres", "COPY t (a, b, c) FROM '/x.csv';", "a, x, b, c", SAFE],
    ["mysql", "LOAD DATA INFILE 'json' INTO TABLE t;", "x, a, b, c", BREAKS],
    ["snowflake", "COPY INTO t FROM @stage;", "a, b, c, x", BREAKS],
    ["snowflake", "COPY INTO t FROM @stage MATCH_BY_COLUMN_NAME = CASE_INSENSITIVE;", "a, x, b, c", SAFE],
    ["snowflake", "COPY INTO t FROM (SELECT $1, $2, $3 FROM @stage);", "a, b, c, x", BREAKS],
    ["redshift", "COPY t FROM 's3://b/x' FORMAT AS PARQUET;", "a, x, b, c", BREAKS],
    ["redshift", "COPY t FROM 's3://b/x' JSON 'auto';", "a, c", SAFE],
    ["bigquery", "LOAD DATA INTO t FROM FILES (format = 'PARQUET', uris = ['gs://b/x']);", "a, x, b, c", SAFE],
    ["postgres", "INSERT INTO t VALUES (1, 2, 3);", "a, b, c, x", SAFE],
    ["postgres", "INSERT INTO t VALUES (1, 2, 3);", "a, x, b, c", BREAKS],
    ["postgres", "INSERT INTO t VALUES (1, 2);", "b, c", BREAKS],
    ["mysql", "INSERT INTO t VALUES (1, 2, 3);", "a, b, c, x", BREAKS],
    ["tsql", "INSERT INTO t SELECT p, q, r FROM s;", "a, b, c, x", BREAKS],
    ["oracle", "INSERT INTO t SELECT * FROM s;", "a, b, c, x", BREAKS],
    ["postgres", "INSERT INTO t SELECT * FROM s;", "a, b, c, x", SAFE],
    ["postgres", "MERGE INTO t USING s ON true WHEN NOT MATCHED THEN INSERT VALUES (p, q, r);", "c, b, a", BREAKS],
  ])("%s: %s, where (a, b, c) becomes (%s)", async (dialect, load, columns, expected) => {
    const answer = await compared(
      dialect,
      { "t.sql": table("a, b, c"), "load.sql": load },
      { "t.sql": table(columns) },
    );
    expect(verdict(answer)).toBe(expected);
  });

  test.each([
    ["a, x, b", "a, x, b", "harmless"],
    ["b", "b", "harmless"],
    ["b, a", "a, b", BREAKS],
    ["a, x, b", "a, b, x", BREAKS],
    ["b", "a, b", BREAKS],
  ])("an INSERT of a star, from (%s) into (%s)", async (from, into, expected) => {
    const files = { "t.sql": table("a, b", "s") + table("a, b"), "load.sql": "INSERT INTO t SELECT * FROM s;" };
    expect(verdict(await compared("postgres", files, { "t.sql": table(from, "s") + table(into) }))).toBe(expected);
  });

  test.each([
    ["ALTER TABLE t MODIFY b int FIRST;", BREAKS],
    ["ALTER TABLE t CHANGE a a int AFTER b;", BREAKS],
    ["ALTER TABLE t MODIFY b bigint AFTER a;", "changing same-data"],
  ])("the migration %s", async (migration, expected) => {
    const files = { "db/1.sql": table("a, b"), "load.sql": "LOAD DATA INFILE 'x.csv' INTO TABLE t;" };
    expect(verdict(await compared("mysql", files, { "db/2.sql": migration }))).toBe(expected);
  });

  test("a load that an earlier migration did, or that is mended along with the table, does not break", async () => {
    const files = { "db/1.sql": table("a, b"), "db/2.sql": "COPY t FROM '/x';", "job.sql": "COPY t FROM '/y';" };
    const edits = { "db/3.sql": "ALTER TABLE t ADD x int;", "job.sql": "COPY t (a, b) FROM '/y';" };
    expect((await compared("postgres", files, edits)).breaking).toBe(false);
  });

  test("the command names the load and the condition, and exits 1", async () => {
    const made = committed({ "t.sql": table("a, b"), "load.sql": "BULK INSERT t FROM 'x.csv';" });
    const { status, stdout } = await made.write({ "t.sql": table("a, x, b") }).run("diff", "HEAD", "--format", "text");
    expect(stdout).toMatch(/goes by position.*load\.sql:1[\s\S]*Not harmless: columns no longer line up/);
    expect(status).toBe(1);
  });
});

test.each([
  ["postgres", "b int", "ALTER COLUMN b SET NOT NULL", true],
  ["postgres", "b int DEFAULT 0", "ALTER COLUMN b SET NOT NULL", false],
  ["postgres", "b int NOT NULL DEFAULT 0", "ALTER b DROP DEFAULT", true],
  ["postgres", "b int NOT NULL DEFAULT 0", "ALTER b SET DEFAULT NULL", true],
  ["postgres", "b int NOT NULL DEFAULT 0", "ALTER b DROP DEFAULT, ALTER b DROP NOT NULL", false],
  ["postgres", "b int DEFAULT 0", "ALTER b DROP DEFAULT", false],
  ["postgres", "b int", "ADD c int NOT NULL DEFAULT 0; ALTER TABLE t ALTER c DROP DEFAULT", true],
  ["postgres", "b int", "ALTER a SET NOT NULL", false],
  ["tsql", "b int", "ALTER COLUMN b int NOT NULL", true],
  ["mysql", "b int DEFAULT 0", "MODIFY b int NOT NULL", true],
  ["mysql", "b int", "CHANGE b b int NOT NULL", true],
  ["oracle", "b int", "MODIFY (a NULL, b NOT NULL)", true],
  ["oracle", "b int DEFAULT 0", "MODIFY b NOT NULL", false],
])("%s: %s, then %s, breaks an INSERT that leaves it out: %s", async (dialect, column, change, breaks) => {
  const files = { "db/1.sql": `CREATE TABLE t (a int, ${column});`, "job.sql": "INSERT INTO t (a) VALUES (1);" };
  expect((await compared(dialect, files, { "db/2.sql": `ALTER TABLE t ${change};` })).breaking).toBe(breaks);
});

describe("dbt", () => {
  const PROJECT = {
    "dbt_project.yml": "name: shop\nprofile: shop",
    "models/sources.yml": "version: 2\nsources:\n  - name: raw\n    tables: [{ name: events }]",
  };
  const select = (columns) => `select ${columns} from {{ source('raw', 'events') }}`;
  const EDITS = ["id, kind, seen, more", "id, seen", "id, kind as sort, seen"];
  const [FAILS, WARNS] = ["breaking no-refresh", "changing no-refresh"];
  const verdicts = async (files, path, text) => {
    const found = [];
    for (const columns of EDITS) {
      const first = { ...PROJECT, ...files, [path]: text("id, kind, seen") };
      found.push(verdict(await compared("postgres", first, { [path]: text(columns) })));
    }
    return found;
  };

  test.each([
    ["unique_key='id'", [WARNS, FAILS, FAILS]],
    ["on_schema_change='fail'", [FAILS, FAILS, FAILS]],
    ["on_schema_change='append_new_columns'", ["harmless", WARNS, WARNS]],
    ["on_schema_change='sync_all_columns'", ["harmless", "harmless", WARNS]],
    ["full_refresh=true", ["harmless", "harmless", "harmless"]],
  ])("a column added to, removed from and renamed in an incremental model with %s", async (setting, expected) => {
    const model = (columns) => `{{ config(materialized='incremental', ${setting}) }}\n${select(columns)}`;
    expect(await verdicts({}, "models/ev.sql", model)).toEqual(expected);
  });

  test("the same, above an incremental select * that the project file configures", async () => {
    const files = {
      "dbt_project.yml": "name: shop\nmodels:\n  shop:\n    marts:\n      +materialized: incremental",
      "models/mid.sql": "select * from {{ ref('stg') }}",
      "models/marts/ev.sql": "with s as (select * from {{ ref('mid') }}) select * from s",
    };
    expect(await verdicts(files, "models/stg.sql", select)).toEqual([WARNS, FAILS, FAILS]);
  });

  test.each([
    ["strategy='timestamp', updated_at='seen'", ["harmless", WARNS, WARNS]],
    ["strategy='check', check_cols='all'", [WARNS, WARNS, WARNS]],
    ["strategy='check', check_cols=['kind']", ["harmless", "breaking unused", "breaking unused"]],
  ])("the same, above a snapshot with %s", async (setting, expected) => {
    const snapshot = `{% snapshot history %}{{ config(unique_key='id', ${setting}) }}
      select * from {{ ref('stg') }}{% endsnapshot %}`;
    expect(await verdicts({ "snapshots/history.sql": snapshot }, "models/stg.sql", select)).toEqual(expected);
  });

  test("the same, above a select * with a contract", async () => {
    const files = {
      "models/ev.sql": "select * from {{ ref('stg') }}",
      "models/ev.yml": `models:
  - name: ev
    config: { contract: { enforced: true } }
    columns: [{ name: id }, { name: kind }, { name: seen }]`,
    };
    expect(await verdicts(files, "models/stg.sql", select)).toEqual([
      "breaking lines-up",
      "breaking unused",
      "breaking unused",
    ]);
  });

  test("a new column that an incremental model ignores breaks the model that reads it", async () => {
    const model = (columns) => `{{ config(materialized='incremental') }}\n${select(columns)}`;
    const edits = { "models/ev.sql": model("id, kind"), "models/kinds.sql": "select kind from {{ ref('ev') }}" };
    const answer = await compared("postgres", { ...PROJECT, "models/ev.sql": model("id") }, edits);
    expect(outline(answer)).toEqual(["breaking: ev.kind added", "harmless: kinds added"]);
  });

  test("a deleted model is one entry", async () => {
    const files = {
      ...PROJECT,
      "models/stg.sql": select("id, kind, seen"),
      "models/stg.yml": "models:\n  - name: stg\n    columns: [{ name: id, tests: [unique] }]",
      "models/a.sql": "select * from {{ ref('stg') }}",
      "models/b.sql": "select id, upper(kind) as kind from {{ ref('stg') }} where seen > 0",
      "models/c.sql": "select a.*, b.kind as loud from {{ ref('a') }} a join {{ ref('b') }} b using (id)",
      "models/d.sql": "select {{ dbt_utils.star(ref('c')) }} from {{ ref('c') }}",
      "models/e.sql": "select loud, seen from {{ ref('d') }}",
      "models/other.sql": select("id"),
    };
    const answer = await compared("postgres", files, {
      "models/stg.sql": null,
      "models/other.sql": select("id, kind"),
    });
    expect(outline(answer)).toEqual(["breaking: stg removed", "harmless: other.kind added"]);
    expect(answer.changes[0].impact.rows.toSorted()).toEqual(["a", "b", "c", "d", "e"]);
    expect(answer.newGaps.map(({ file }) => file)).toEqual(["models/a.sql", "models/b.sql"]);
  });
});

describe("a view's star in a subquery, whose columns go unused", () => {
  const dropping = (dialect, view) =>
    compared(
      dialect,
      { "m/001_t.sql": table("id, spare"), "m/002_v.sql": `CREATE VIEW v AS ${view};` },
      { "m/003_drop.sql": "ALTER TABLE t DROP COLUMN spare;" },
    );

  test.each([
    "SELECT id FROM (SELECT * FROM t) x",
    "WITH c AS (SELECT t.* FROM t) SELECT id FROM c",
    "SELECT k FROM u WHERE EXISTS (SELECT * FROM t WHERE id = k)",
  ])("keeps PostgreSQL from dropping one: %s", async (view) => {
    expect(verdict(await dropping("postgres", view))).toBe("breaking unused");
    expect(verdict(await dropping("snowflake", view))).toBe("harmless");
  });

  test("is not assumed where the view has none", async () => {
    expect(verdict(await dropping("postgres", "SELECT id FROM (SELECT id FROM t) x"))).toBe("harmless");
  });
});
