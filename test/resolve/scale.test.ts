import { describe, expect, test } from "vitest";
import { analyze } from "../../src/commands/analyze.ts";
import { MAX_NESTING } from "../../src/sql/cursor.ts";
import { analyzeView, sourceOf } from "./view.ts";

const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));
const feeds = ({ edges }) =>
  [...new Set(edges.filter(({ to }) => to.column).map((edge) => `${sourceOf(edge)} -> ${edge.to.column}`))].sort();
const gapKinds = ({ gaps }) => [...new Set(gaps.map(({ kind }) => kind))];

/** 2,000 CTEs after `first`, each made from the name of the one before. */
function chain(first, next, last) {
  const ctes = times(2000, (at) => `c${at + 1} AS (${next(`c${at}`)})`);
  return `WITH c0 AS (${first}), ${ctes.join(", ")} SELECT ${last} FROM c2000`;
}

describe("long statements", { timeout: 60_000 }, () => {
  test("10,000 UNION arms", () => {
    const lineage = analyzeView(times(10_000, (at) => `SELECT a FROM t${at}`).join(" UNION ALL "));
    expect(feeds(lineage)).toEqual(times(10_000, (at) => `t${at}.a -> a`).sort());
    expect(lineage.gaps).toEqual([]);
  });

  test("10,000 UNION arms of stars", () => {
    const arms = times(10_000, (at) => `SELECT * FROM t${at}`).join(" UNION ALL ");
    expect(feeds(analyzeView(`SELECT a FROM (${arms}) s`))).toEqual(times(10_000, (at) => `t${at}.a -> a`).sort());
  });

  test("100,000 VALUES rows", () => {
    const rows = times(100_000, (at) => `(${at}, 'x')`).join(", ");
    const [lineage] = analyze(`INSERT INTO t (a, b) VALUES ${rows}, (0, (SELECT c FROM u))`).statements;
    expect(lineage).toMatchObject({ reads: ["u"], writes: ["t"], gaps: [] });
    expect(feeds(lineage)).toEqual(["u.c -> b"]);
  });

  test("10,000 terms in one expression", () => {
    const lineage = analyzeView(`SELECT ${times(10_000, (at) => `c${at}`).join(" + ")} AS total FROM t`);
    expect(feeds(lineage)).toEqual(times(10_000, (at) => `t.c${at} -> total`).sort());
  });
});

describe("2,000 CTEs that each use the last one twice", { timeout: 60_000 }, () => {
  test("with named columns", () => {
    const next = (last) => `SELECT l.a + r.a AS a, r.b FROM ${last} l JOIN ${last} r ON l.b = r.b`;
    const lineage = analyzeView(chain("SELECT a, b FROM t", next, "*"));
    expect(feeds(lineage)).toEqual(["t.a -> a", "t.b -> b"]);
    expect(lineage.edges.filter(({ kind }) => kind === "join").map(sourceOf)).toEqual(["t.b"]);
    expect(lineage.gaps).toEqual([]);
  });

  test("a star that doubles the columns each time is a gap", () => {
    const next = (last) => `SELECT * FROM ${last} l JOIN ${last} r USING (k)`;
    expect(gapKinds(analyzeView(chain("SELECT * FROM t", next, "*")))).toEqual([expect.stringMatching(/parsed$/)]);
  });

  describe.each([
    ["a union", (last) => `SELECT * FROM ${last} UNION ALL SELECT * FROM ${last}`],
    ["a join", (last) => `SELECT l.* FROM ${last} l JOIN ${last} r ON l.k = r.k`],
  ])("with stars over an unknown table, in %s", (_, next) => {
    test("a star at the end stays a star", () => {
      const lineage = analyzeView(chain("SELECT * FROM t", next, "*"));
      expect(feeds(lineage)).toEqual(["t.* -> *"]);
      expect(gapKinds(lineage)).toEqual(["unexpanded-star"]);
    });

    test("a column at the end is found", () => {
      expect(feeds(analyzeView(chain("SELECT * FROM t", next, "a")))).toEqual(["t.a -> a"]);
    });
  });
});

describe.each([
  ["subqueries in FROM", (depth) => `${"SELECT a FROM (".repeat(depth)}SELECT a FROM t${") s".repeat(depth)}`],
  ["scalar subqueries", (depth) => `${"SELECT (".repeat(depth)}SELECT a FROM t${") AS a".repeat(depth)}`],
  ["CTEs", (depth) => `${"WITH c AS (".repeat(depth)}SELECT a FROM t${") SELECT a FROM c".repeat(depth)}`],
  ["calls", (depth) => `SELECT ${"abs(".repeat(depth)}a${")".repeat(depth)} AS a FROM t`],
  ["CASE", (depth) => `SELECT ${"CASE WHEN true THEN ".repeat(depth)}a${" END".repeat(depth)} AS a FROM t`],
])("nested %s", { timeout: 60_000 }, (_, nested) => {
  test("are read within the limit", () => {
    expect(feeds(analyzeView(nested(50)))).toEqual(["t.a -> a"]);
  });

  test.each([MAX_NESTING + 1, 20_000])("are a gap at %i levels, and the next statement is read", (depth) => {
    const [deep, next] = analyze(`${nested(depth)}; SELECT b FROM u`).statements;
    expect(gapKinds(deep)).toEqual([expect.stringMatching(/parsed$/)]);
    expect(feeds(next)).toEqual(["u.b -> b"]);
  });
});
