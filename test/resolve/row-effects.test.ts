import Database from "better-sqlite3";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { collapseScratch } from "../../src/resolve/write/scratch.ts";
import { readScript } from "../../src/sources/script/read-script.ts";
import { findDialect } from "../../src/sql/dialects.ts";

const catalog = { columns: () => undefined, exists: () => false, routine: () => undefined };

function lastWrite(sql, dialect = "ansi") {
  const { statements, datasets } = readScript({ text: sql, dialect: findDialect(dialect) }, { catalog, details: true });
  expect(statements.flatMap(({ gaps }) => gaps).filter(({ kind }) => kind === "unparsed")).toEqual([]);
  return collapseScratch(statements, datasets).findLast(({ edges, writes }) => edges.length + writes.length > 0);
}

const named = ({ dataset, column }) => `${dataset}.${column}`;

function described(effect) {
  const key = effect.key && `by ${effect.key.columns.map(named)}${effect.key.computed ? " computed" : ""}`.trim();
  const join = effect.joined && [effect.side, effect.joined, ...effect.equal.map((pair) => pair.map(named).join("="))];
  return [effect.type, String(effect.over), key, effect.keepsTies && "ties", ...(join ?? [])].filter(Boolean).join(" ");
}

describe("what a statement does to rows", () => {
  const ranked = (over, name = "row_number") => `WITH r AS (SELECT *, ${name}() OVER (${over}) AS rn FROM o)`;
  test.each([
    ["SELECT a, sum(b) OVER (PARTITION BY a) FROM desktop ORDER BY a", []],
    ["SELECT a FROM o WHERE 1 = 0", ["filter o"]],
    ["SELECT a FROM o FETCH FIRST ROW ONLY", ["limit o"]],
    ["SELECT a FROM o LIMIT ALL", []],
    ["SELECT TOP 5 a FROM o", ["limit o"], "tsql"],
    ["SELECT a FROM o TABLESAMPLE SYSTEM (5)", ["limit o"]],
    ["SELECT a FROM o USING SAMPLE 5", ["limit o"], "duckdb"],
    ["SELECT DISTINCT a FROM o", ["distinct o"]],
    ["FROM o |> DISTINCT", ["distinct o"], "bigquery"],
    ["SELECT count(DISTINCT a) FROM o", ["group o by"]],
    ["SELECT a AS x, sum(b) FROM o GROUP BY 1", ["group o by o.a"]],
    ["SELECT a, sum(b) FROM o GROUP BY ALL", ["group o by o.a"], "duckdb"],
    ["SELECT sum(b) FROM o GROUP BY a + 1", ["group o by o.a computed"]],
    ["SELECT a, sum(b) FROM o GROUP BY ROLLUP (a)", ["group o by o.a", "expand o"]],
    ["SELECT a, (SELECT max(b) FROM c WHERE c.a = o.a) FROM o", []],
    ["SELECT a FROM o WHERE a IN (SELECT DISTINCT a FROM c LIMIT 3)", ["filter o"]],
    ["WITH unused AS (SELECT DISTINCT a FROM o) SELECT a FROM o", []],
    [`${ranked("PARTITION BY id ORDER BY at")} SELECT a FROM r WHERE rn = 1`, ["deduplicate o by o.id"]],
    [`${ranked("PARTITION BY lower(e)", "rank")} SELECT a FROM r WHERE 2 > rn`, ["deduplicate o by o.e computed ties"]],
    [`${ranked("PARTITION BY id")} SELECT a FROM r WHERE rn = 1 AND a > 0`, ["deduplicate o by o.id", "filter o"]],
    [`${ranked("PARTITION BY id")} SELECT a FROM r WHERE rn = 1 OR a > 0`, ["filter o"]],
    [`${ranked("PARTITION BY id")} SELECT a FROM r WHERE rn = 2`, ["filter o", "rank o"]],
    [`${ranked("PARTITION BY id")} SELECT a FROM r WHERE NOT rn = 1`, ["filter o"]],
    [
      "SELECT a FROM o QUALIFY row_number() OVER w = 1 WINDOW w AS (PARTITION BY id, k)",
      ["deduplicate o by o.id,o.k"],
      "bigquery",
    ],
    ["SELECT DISTINCT ON (x) id AS x FROM o ORDER BY x, at", ["deduplicate o by o.id"], "postgres"],
    ["SELECT a FROM o ORDER BY at LIMIT 1 BY id", ["deduplicate o by o.id"], "clickhouse"],
    ["SELECT o.a FROM o LEFT JOIN c ON o.c = c.id AND c.on_sale", ["join o left c o.c=c.id"]],
    ["SELECT o.a FROM o JOIN c ON o.c = c.id OR o.d = c.id", ["filter o,c", "join o inner c"]],
    ["SELECT o.a FROM o JOIN (SELECT k + 1 AS id FROM c) s ON o.c = s.id", ["join o inner c"]],
    ["SELECT o.a FROM o FULL JOIN c USING (id)", ["join o full c o.id=c.id"]],
    ["SELECT o.a FROM o, c WHERE o.c = c.id", ["join o inner c o.c=c.id"]],
    ["SELECT o.a FROM o CROSS JOIN c", ["join o cross c"]],
    [
      "SELECT o.a FROM o LEFT JOIN (SELECT id FROM c GROUP BY id) s ON s.id = o.c",
      ["join o left c c.id=o.c", "group c by c.id"],
    ],
    ["SELECT a FROM o UNION ALL SELECT a FROM c", ["union all o,c"]],
    ["SELECT a FROM o UNION SELECT a FROM c EXCEPT SELECT a FROM d", ["union o,c", "except o,c"]],
    ["SELECT x FROM o, UNNEST(o.tags) x", ["expand o"], "bigquery"],
    ["SELECT x FROM o, o.tags x", ["expand o"], "bigquery"],
    ["SELECT unnest(tags) FROM o", ["expand o"], "postgres"],
    ["SELECT v FROM o UNPIVOT (v FOR k IN (a, b))", ["expand o"], "bigquery"],
    [
      "WITH RECURSIVE r AS (SELECT a FROM o UNION ALL SELECT a + 1 FROM r) SELECT a FROM r",
      ["union all o", "expand o"],
    ],
    ["INSERT IGNORE INTO t (a) SELECT a FROM o", ["upsert o"], "mysql"],
    ["INSERT INTO t (a) SELECT a FROM o ON CONFLICT DO NOTHING", ["upsert o"], "postgres"],
    ["DELETE FROM t", []],
    ["DELETE TOP (5) FROM t", ["filter"], "tsql"],
    ["SELECT o.a FROM o, someones_function(1) f", ["unknown o"]],
    [
      `SELECT id AS k, a INTO #s FROM o WHERE a > 0; INSERT INTO #s SELECT id, a FROM c;
       SELECT k, sum(a) AS a INTO t FROM #s GROUP BY k`,
      ["filter o", "union all o,c", "group o,c by o.id,c.id"],
      "tsql",
    ],
    ["SELECT DISTINCT id INTO #s FROM o; SELECT a INTO t FROM o WHERE id IN (SELECT id FROM #s)", ["filter o"], "tsql"],
  ])("%s", (sql, expected, dialect) => {
    expect(lastWrite(sql, dialect).facts.rowEffects.map(described).sort()).toEqual(expected.sort());
  });

  test("a chain with too many effects to trace is unknown", () => {
    const ctes = Array.from({ length: 300 }, (_, at) => `c${at + 1} AS (SELECT a FROM c${at} WHERE a > ${at})`);
    const { facts } = lastWrite(`WITH ${ctes} SELECT a FROM c300`);
    expect(facts.rowEffects.map(described)).toEqual(["unknown c0"]);
  });
});

describe("a column that is only scaled", () => {
  const exact = { slack: 0, truncation: 0 };
  test.each([
    ["SELECT cents / 100.0 AS x FROM o", { ...exact, factor: 0.01 }],
    ["SELECT cents / 100 AS x FROM o", { factor: 0.01, slack: 0, truncation: 1 }],
    ["SELECT cents DIV 100 AS x FROM o", { factor: 0.01, slack: 1, truncation: 0 }],
    ["SELECT -2 * (cents * -3) AS x FROM o", { ...exact, factor: 6 }],
    ["SELECT round(coalesce(cents, 0)::float / 4, 1) AS x FROM o", { factor: 0.25, slack: 0.05, truncation: 0 }],
    ["SELECT CAST(cents AS decimal(9, 1)) AS x FROM o", { factor: 1, slack: 0.05, truncation: 0 }],
    ["SELECT sum(c) * 2 AS x FROM (SELECT cents / 4.0 AS c FROM o) s", { ...exact, factor: 0.5, summed: true }],
    [
      "CREATE TEMP TABLE s AS SELECT cents / 4.0 AS c FROM o; CREATE TABLE t AS SELECT c * 2 AS x FROM s",
      { ...exact, factor: 0.5 },
    ],
    ["SELECT c * 2 AS x FROM (SELECT cents + 1 AS c FROM o) s"],
    ["SELECT cents * 2 AS x FROM o UNION ALL SELECT cents * 3 FROM o"],
    ["SELECT cents * rate AS x FROM o"],
    ["SELECT cents * @rate AS x FROM o"],
    ["SELECT 100 / cents AS x FROM o"],
    ["SELECT cents * 0 AS x FROM o"],
    ["SELECT coalesce(cents, 5) AS x FROM o"],
    ["SELECT cents * 2 IS NULL AS x FROM o"],
    ["SELECT sum(DISTINCT cents) AS x FROM o"],
    ["SELECT sum(cents) OVER () AS x FROM o"],
    ["SELECT avg(cents) AS x FROM o"],
  ])("%s", (sql, expected) => {
    expect(lastWrite(sql).edges.find(({ from }) => from.column === "cents").scaling).toEqual(expected);
  });

  test("SQLite's result is within the stated rounding of the factor times the value", () => {
    const db = new Database(":memory:");
    const layers = [
      "# * 3",
      "-2 * #",
      "# / 7",
      "# / 2.5",
      "round(#)",
      "round(#, 1)",
      "CAST(# AS int)",
      "CAST(# AS real)",
    ];
    const chain = fc.array(fc.constantFrom(...layers), { minLength: 1, maxLength: 5 });
    const property = fc.property(chain, fc.integer({ min: -9999, max: 9999 }), (steps, cents) => {
      const sql = steps.reduce(
        (inner, step) => `SELECT ${step.replace("#", "cents")} AS cents FROM (${inner}) s`,
        "SELECT cents FROM o",
      );
      const { factor, slack, truncation } = lastWrite(sql, "sqlite").edges[0].scaling;
      const value = db.prepare(`WITH o AS (SELECT ${cents} AS cents) ${sql}`).pluck().get();
      expect(Math.abs(value - cents * factor)).toBeLessThanOrEqual(slack + truncation + 1e-6);
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});
