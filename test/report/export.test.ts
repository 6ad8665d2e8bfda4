import { parse } from "csv-parse/sync";
import { describe, expect, test } from "vitest";
import { formatGraph } from "../../src/index.ts";
import { scanned } from "../support/project.ts";

const FILES = {
  "lineage.yaml": "dialect: postgres\nsources: [far]",
  "q.sql": [
    "CREATE VIEW b AS SELECT x + 1 AS y, w FROM a;",
    "CREATE TABLE c AS SELECT y FROM b;",
    "CREATE TABLE away AS SELECT k FROM far;",
  ].join("\n"),
};

test("JSON has the contract's shape", async () => {
  const { datasets, steps, edges, gaps } = JSON.parse((await scanned(FILES)).exported("json"));
  expect(datasets).toContainEqual(expect.objectContaining({ name: "b", kind: "view", columns: ["y", "w"] }));
  expect(steps[0]).toMatchObject({ id: "q.sql:1", reads: ["a"], writes: ["b"] });
  expect(edges[0]).toEqual({
    from: { dataset: "a", column: "x" },
    to: { dataset: "b", column: "y" },
    kind: "transformation",
    certain: true,
    expression: "x + 1",
    step: "q.sql:1",
    file: "q.sql",
    line: 1,
  });
  expect(gaps).toMatchObject([
    {
      id: expect.any(String),
      kind: "unknown-origin",
      severity: "warning",
      datasets: ["a"],
      message: expect.any(String),
    },
  ]);
});

test("CSV has a row for each edge, with the gaps at its ends", async () => {
  const rows = parse((await scanned(FILES)).exported("csv"), { columns: true });
  expect(rows).toHaveLength(4);
  expect(rows[0]).toMatchObject({ from_dataset: "a", to_column: "y", expression: "x + 1", gaps: "unknown-origin" });
});

test("Mermaid draws the datasets and their gaps", async () => {
  expect((await scanned(FILES)).exported("mermaid", "c").split("\n").slice(0, -2)).toEqual([
    "flowchart LR",
    '  n1["c"]',
    '  n2["a"]',
    '  n3("b")',
    '  n4{{"? unknown-origin"}}:::gap',
    "  n3 --> n1",
    "  n2 --> n3",
    "  n4 -.-x n2",
  ]);
});

test("DOT draws columns, with each edge's kind", async () => {
  const dot = (await scanned(FILES)).exported("dot", "c.y", "column");
  expect(dot).toMatch(/^digraph lineage \{\n.*\n\}\n$/s);
  expect([...dot.matchAll(/label="(.*?)"/g)].map(([, label]) => label)).toEqual([
    "c.y",
    "b.y",
    "a.x",
    "? unknown-origin",
    "identity",
    "transformation",
  ]);
});

test.each(["json", "csv", "mermaid", "dot"])("%s is whole, or only what is around a name", async (format) => {
  const made = await scanned(FILES);
  expect(made.exported(format)).toContain("away");
  expect(made.exported(format, "b")).not.toContain("away");
  expect(made.exported(format, "b")).toContain("unknown-origin");
});

test.each([
  ["json", '"truncated": true'],
  ["mermaid", "More lies beyond this depth"],
  ["dot", "More lies beyond this depth"],
])("%s says where a depth cut it short", async (format, sign) => {
  const made = await scanned(FILES);
  const toDepth = (depth) => made.ask((graph) => [...formatGraph(graph.extract("c", { depth }), format)].join(""));
  expect(toDepth(1)).toContain(sign);
  expect(toDepth(2)).not.toContain(sign);
});

test("a diagram shows gaps that have no edge to stand on", async () => {
  const made = await scanned({ "q.sql": "CREATE TABLE t (x int);\nWHAT;", "lineage.yaml": "datasets: { gone: }" });
  expect(made.exported("dot")).toContain("stale-declaration");
  expect(made.exported("dot")).toContain("may involve any table");
  expect(made.exported("dot", "t.x", "column")).toMatch(/"t\.x".*unknown-origin/s);
});

describe("a hostile name stays text", () => {
  const name = '=x"]; n9 --> n8 <b>&lt;\\\n\u001b[2J`%%';
  const hostile = () =>
    scanned(
      { "q.sql": `CREATE TABLE "${name.replace('"', '""')}" AS SELECT 1 AS "__proto__" FROM t` },
      { dialect: "postgres" },
    );

  test("in JSON and CSV", async () => {
    const made = await hostile();
    expect(JSON.parse(made.exported("json")).datasets[0]).toMatchObject({ name, columns: ["__proto__"] });
    expect(parse(made.exported("csv"), { columns: true })[0].to_dataset).toBe(`'${name}`);
  });

  test("in Mermaid and DOT", async () => {
    const made = await hostile();
    expect(made.exported("mermaid").split("\n")[1]).toMatch(/^ {2}n1\["[\w #;-]+"\]$/);
    expect(made.exported("dot")).toContain(
      'n1 [label="=x\\"]; n9 --> n8 <b>&amp;lt;\\\\\uFFFD\uFFFD[2J`%%", shape=box];',
    );
  });

  test("in Markdown", async () => {
    const outsideCode = (await hostile()).exported("markdown").replace(/`` .*? ``|`[^`]*`/g, "");
    expect(outsideCode).toContain("Feeds");
    expect(outsideCode).not.toMatch(/<b>|-->/);
  });

  test("on a terminal", async () => {
    const { stdout } = await (await hostile()).run("downstream", "t");
    expect(stdout).toContain("<b>&lt;\\\uFFFD\uFFFD[2J");
  });
});

test("Markdown lists each dataset with its columns' sources and its gaps", async () => {
  const text = (await scanned({ "a.sql": "CREATE VIEW v AS SELECT x + 1 AS y FROM t;" })).exported("markdown");
  expect(text).toContain("### `v` (view)\n\nReads `t`\n\n- `y` from `t.x`\n");
  expect(text).toContain("- Gap: unknown-origin: t is read");
});
