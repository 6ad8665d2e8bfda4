import { describe, expect, test } from "vitest";
import { kindsOf, scanned } from "../support/project.ts";

const SALES = "CREATE TABLE sales AS SELECT 1 AS id, 2 AS total;";

/** JSON is YAML too. */
function declared(config, sql) {
  return scanned({ "lineage.yaml": JSON.stringify({ dialect: "postgres", ...config }), "q.sql": sql });
}

describe("sources", () => {
  test("are origins, matched by suffix and in any case", async () => {
    const made = await declared({ sources: ["RAW.*"] }, "SELECT 1 FROM dw.raw.a, straw.b, pg_catalog.pg_class");
    expect(made.gaps()).toMatchObject([{ kind: "unknown-origin", datasets: ["straw.b"] }]);
  });

  test("that name a schema do not cover a file of that name", async () => {
    const made = await declared({ sources: ["raw.*"] }, "COPY t FROM 'raw.csv'");
    expect(kindsOf(made.gaps())).toEqual(["stale-declaration", "unmapped-import"]);
  });

  test("do not include a table with only DDL, even where nothing reads it", async () => {
    const made = await declared({}, "CREATE TABLE t (x int)");
    expect(made.upstream("t.x")).toMatchObject({ complete: false, gaps: ["unknown-origin"] });
    expect(made.downstream("t").complete).toBe(true);
    expect(made.gaps()).toEqual([]);
  });
});

describe("datasets", () => {
  test("take notes, and tags add up", async () => {
    const datasets = {
      sales: { owner: "finance", columns: { TOTAL: { tags: "money" } } },
      "*": { owner: "data", columns: { total: { tags: ["secret"] } } },
      board: { kind: "dashboard" },
    };
    const made = await declared({ datasets }, `${SALES} CREATE TABLE other AS SELECT 1 AS id;`);
    expect(made.dataset("sales")).toMatchObject({
      owner: "finance",
      columnNotes: { total: { tags: ["secret", "money"] } },
    });
    expect(made.dataset("board")).toMatchObject({ kind: "dashboard", owner: "data", columns: [] });
    expect(made.gaps()).toEqual([]);
  });

  test.each([
    [{ sails: { owner: "x" } }, "Did you mean sales?"],
    [{ sales: { columns: ["totl"] } }, "Did you mean total?"],
    [{ "s*": { columns: ["email"] } }, "Correct the declaration"],
  ])("are stale in %j", async (datasets, fix) => {
    expect((await declared({ datasets }, SALES)).gaps()).toMatchObject([
      { kind: "stale-declaration", file: "lineage.yaml", fix: expect.stringContaining(fix) },
    ]);
  });

  test("with an ambiguous name are not applied by guess", async () => {
    const made = await declared(
      { datasets: { t: { owner: "x" } } },
      "CREATE TABLE a.t (x int); CREATE TABLE b.t (x int)",
    );
    expect(kindsOf(made.gaps())).toEqual(["ambiguous-name"]);
    expect(made.dataset("a.t").owner).toBeUndefined();
  });
});

describe("steps", () => {
  const PLAN = `${SALES} CREATE TABLE plan (target int, note text);`;
  const step = { name: "Planning", reads: "sales", writes: "plan" };

  test("without columns let any column through, and say which are unmapped", async () => {
    const made = await declared({ steps: [step] }, PLAN);
    expect(made.downstream("sales.total")).toMatchObject({ nodes: ["plan"], complete: false });
    expect(made.upstream("plan.target")).toMatchObject({ nodes: ["sales"], gaps: ["unmapped-column"] });
    expect(made.upstream("plan").complete).toBe(true);
  });

  test("with some columns leave only the others in doubt", async () => {
    const made = await declared({ steps: [{ ...step, columns: { target: "total" } }] }, PLAN);
    expect(made.upstream("plan.target")).toMatchObject({ nodes: ["sales.total"], complete: true });
    expect(made.upstream("plan.note").gaps).toEqual(["unmapped-column"]);
    expect(made.downstream("sales.id").gaps).toEqual(["unmapped-column"]);
  });

  test("that misspell what they read do not leave it looking unused", async () => {
    const made = await declared({ steps: [{ name: "Slide", reads: "sails", writes: "board" }] }, SALES);
    expect(made.downstream("sales")).toMatchObject({ nodes: [], gaps: ["stale-declaration"] });
  });

  test("chain in any order", async () => {
    const steps = [
      { name: "Slide", reads: "model.xlsx", writes: "board" },
      { name: "Model", reads: "sales", writes: "model.xlsx" },
    ];
    const made = await declared({ steps }, SALES);
    expect(made.upstream("board")).toMatchObject({ nodes: ["model.xlsx", "sales"], complete: true });
    expect(made.dataset("model.xlsx").kind).toBe("spreadsheet");
  });

  test("go stale when a table or column that they read is gone", async () => {
    const made = await declared({ steps: [{ ...step, columns: { target: "total", note: [] } }] }, PLAN);
    expect(made.gaps()).toEqual([]);
    await made.write({ "q.sql": PLAN.replace("AS total", "AS amount") }).scan();
    expect(made.upstream("plan.target").gaps).toEqual(["stale-declaration"]);
    await made.write({ "q.sql": PLAN.replace("sales", "deals") }).scan();
    expect(made.upstream("plan").gaps).toEqual(["stale-declaration"]);
  });
});

describe.each([
  ["unmapped-export", "TO", "downstream", (name) => ({ name: "Sheet", reads: name, writes: "sheet.xlsx" })],
  ["unmapped-import", "FROM", "upstream", (name) => ({ name: "Sheet", reads: "sheet.xlsx", writes: name })],
])("an %s", (kind, word, direction, stepNaming) => {
  const copies = (...files) => SALES + files.map((file) => `COPY sales ${word} 'out/${file}';`).join("");
  const open = (made) => made.gaps().flatMap((gap) => (gap.kind === kind ? [gap.datasets[1]] : []));

  test("is closed by a step that names its table, if it is the only one", async () => {
    expect(open(await declared({ steps: [stepNaming("sales")] }, copies("a.csv")))).toEqual([]);
    expect(open(await declared({ steps: [stepNaming("sales")] }, copies("a.csv", "b.csv")))).toHaveLength(2);
  });

  test("is closed by a step that names its file, and the others stay open", async () => {
    const made = await declared({ steps: [stepNaming("a.csv")] }, copies("a.csv", "b.csv"));
    expect(open(made)).toEqual(["out/b.csv"]);
    expect(made[direction]("sales").nodes).toContain("sheet.xlsx");
  });

  test("is closed by its id, and the trail goes on through the step", async () => {
    const [{ id }] = (await declared({}, copies("a.csv"))).gaps();
    const made = await declared({ steps: [{ ...stepNaming("other.xlsx"), closes: id }] }, copies("a.csv", "b.csv"));
    expect(open(made)).toEqual(["out/b.csv"]);
    expect(made[direction]("sales").nodes).toContain("sheet.xlsx");
  });

  test("stays open where the id is wrong", async () => {
    const made = await declared({ steps: [{ ...stepNaming("other.xlsx"), closes: "abc" }] }, copies("a.csv"));
    expect(kindsOf(made.gaps())).toEqual(expect.arrayContaining(["stale-declaration", kind]));
  });
});

test("a file that is exported and imported again is not taken to be unedited", async () => {
  const made = await declared({}, `${SALES} COPY sales TO 'a.csv'; COPY back FROM 'a.csv';`);
  expect(made.downstream("sales").nodes).not.toContain("back");
  expect(kindsOf(made.gaps())).toEqual(["unmapped-export", "unmapped-import"]);
});
