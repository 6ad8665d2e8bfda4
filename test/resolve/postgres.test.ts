import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { openBinder } from "./postgres/binder.ts";
import { qualifiedQueries, queries, runs, SCHEMA } from "./queries.ts";
import { analyzeView, sourceOf } from "./view.ts";

const binder = await openBinder(SCHEMA);
afterAll(() => binder.close());

const absent = (items, from) => [...items].filter((item) => !new Set(from).has(item));
const feeding = (edges, name) => edges.filter(({ to }) => to.column === name && to.dataset === "report");

function check(source, differences) {
  const property = fc.asyncProperty(source, async ({ sql }) => {
    expect(differences(sql, await binder.bind(sql))).toEqual([]);
  });
  // Shrinking asks PostgreSQL thousands of times, so it is left to longer searches.
  return fc.assert(property, { ...runs(300), endOnFailure: !process.env.FUZZ_RUNS });
}

test("with a schema, lineage is what PostgreSQL binds", { timeout: 600_000 }, () =>
  check(queries, (sql, truth) => {
    const { reads, edges, gaps } = analyzeView(sql, SCHEMA);
    const columnEdges = edges.filter(({ from }) => from.column !== null);
    const used = columnEdges.map(sourceOf);
    return [
      ...gaps.map(({ message }) => message),
      ...edges.filter(({ certain }) => !certain).map((edge) => `unsure of ${sourceOf(edge)}`),
      ...absent(truth.reads, reads).map((table) => `does not read ${table}`),
      ...absent(reads, truth.reads).map((table) => `should not read ${table}`),
      // PostgreSQL also counts the columns of a star that nothing consumes.
      ...absent(/\*|NATURAL/.test(sql) ? [] : truth.uses, used).map((column) => `does not use ${column}`),
      ...absent(used, truth.uses).map((column) => `should not use ${column}`),
      ...truth.outputs.flatMap(({ name, must, may }) => {
        const sources = feeding(columnEdges, name).map(sourceOf);
        return [
          ...absent(must, sources).map((source) => `missing ${source} -> ${name}`),
          ...absent(sources, [...must, ...may]).map((source) => `unexpected ${source} -> ${name}`),
        ];
      }),
    ];
  }),
);

test("without a schema, an answer with no gap has every source that PostgreSQL binds", { timeout: 600_000 }, () =>
  check(qualifiedQueries, (sql, truth) => {
    // Stars over unknown columns cannot be matched by position.
    if (sql.includes("*") && /UNION|INTERSECT/.test(sql)) return [];
    const { edges, gaps } = analyzeView(sql);
    const faults = gaps.filter(({ kind }) => kind !== "ambiguous-column" && kind !== "unexpanded-star");
    if (gaps.length > 0) return faults.map(({ message }) => message);
    return truth.outputs.flatMap(({ name, must }) =>
      absent(must, feeding(edges, name).map(sourceOf)).map((source) => `missing ${source} -> ${name}`),
    );
  }),
);
