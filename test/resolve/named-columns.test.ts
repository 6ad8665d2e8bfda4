import fc from "fast-check";
import { expect, test } from "vitest";
import { qualifiedQueries, queries, runs, SCHEMA } from "./queries.ts";
import { analyzeView, sourceOf } from "./view.ts";

test.each([
  ["every table's columns", SCHEMA],
  ["some tables' columns", { t: SCHEMA.t, v: SCHEMA.v }],
  ["no schema", undefined],
])("given %s, each column that a query names is in an edge or a gap", { timeout: 600_000 }, (_, schema) => {
  const property = fc.property(schema === SCHEMA ? queries : qualifiedQueries, ({ sql, named }) => {
    const { edges, gaps } = analyzeView(sql, schema);
    const sources = new Set(edges.map(sourceOf));
    const inGap = (column) => gaps.some(({ message }) => message.startsWith(`${column.split(".")[1]} `));
    expect(named.filter((column) => !sources.has(column) && !inGap(column))).toEqual([]);
  });
  fc.assert(property, runs(500));
});
