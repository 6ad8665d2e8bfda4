import { describe, expect, test } from "vitest";
import { kindsOf, project } from "../support/project.ts";
import { A, dbtFiles, gapTexts, importedManifest, into, manifest } from "./support.ts";

const parents = ["source.p.raw.a"];
const m = { raw: `select x from ${A}`, compiled: 'select x from "dw"."raw"."a"', parents };

test.each([2, 6, 7, 9, 12])("version %i gives column lineage", async (version) => {
  const made = await importedManifest({ m }, { version });
  expect([into(made, "m"), made.gaps()]).toEqual([["a.x -> m.x identity"], []]);
});

test("an ephemeral model is a node, and an exposure a dashboard with its owner", async () => {
  const cte = " __dbt__cte__e as (\nselect x as y from dw.raw.a\n)";
  const exposure = { resource_type: "exposure", package_name: "p", name: "board", original_file_path: "models/e.yml" };
  const made = await importedManifest(
    {
      e: { compiled: "select x as y from dw.raw.a", config: { materialized: "ephemeral" }, parents },
      m: {
        compiled: `with${cte} select y from __dbt__cte__e`,
        extra_ctes: [{ id: "model.p.e", sql: cte }],
        parents: ["model.p.e"],
        tags: ["daily"],
        meta: { owner: "ana" },
      },
    },
    {
      exposures: {
        "exposure.p.board": { ...exposure, owner: { name: "sales" }, depends_on: { nodes: ["model.p.m"] } },
      },
    },
  );
  expect(made.downstream("a.x")).toMatchObject({ nodes: ["board", "dw.s.e.y", "dw.s.m.y"], complete: true });
  expect(made.dataset("board")).toMatchObject({ kind: "dashboard", owner: "sales" });
  expect(made.dataset("dw.s.m")).toMatchObject({ owner: "ana", tags: ["daily"] });
  expect((await made.run("gaps")).stdout).toContain("Evidence: manifest.json");
});

test("the catalog beside it expands stars, and gives a seed its columns", async () => {
  const columns = { columns: { y: { name: "y", index: 2 }, x: { name: "x", index: 1 } } };
  const catalog = {
    metadata: { dbt_schema_version: "https://schemas.getdbt.com/dbt/catalog/v1.json" },
    sources: { "source.p.raw.a": columns },
    nodes: { "seed.p.t": columns },
  };
  const made = await importedManifest(
    {
      m: { compiled: "select * from dw.raw.a", parents },
      t: { resource_type: "seed", original_file_path: "seeds/t.csv" },
    },
    {},
    { "catalog.json": JSON.stringify(catalog) },
  );
  for (const name of ["dw.s.m", "dw.s.t"])
    expect(made.dataset(name)).toMatchObject({ columns: ["x", "y"], columnsKnown: true });
});

test("a model that dbt only parsed is rendered, and the import says so", async () => {
  const made = project({ "manifest.json": manifest({ m: { ...m, compiled: undefined } }) });
  expect((await made.run("import", "manifest.json")).stdout).toContain("dbt had not compiled 1 of its models");
  expect(into(made, "m")).toEqual(["a.x -> m.x identity"]);
});

test("dependencies that differ from the SQL are gaps, and both are edges", async () => {
  const made = await importedManifest({ m: { ...m, parents: ["source.p.raw.b"] } });
  expect(kindsOf(made.gaps())).toEqual(["declared-mismatch", "declared-mismatch"]);
  expect(made.upstream("m").nodes).toEqual(["dw.raw.a", "dw.raw.b"]);
});

test("a later manifest replaces an earlier one, in either order, and forget retires it", async () => {
  const made = project({
    "old.json": manifest({ gone: m }),
    "new.json": manifest({ m }, { time: "2026-02-01T00:00:00Z" }),
  });
  const outcomes = (await made.import(["old.json", "new.json", "old.json"])).documents.map(({ outcome }) => outcome);
  expect(outcomes).toEqual(["added", "replaced", "older"]);
  expect(made.downstream("a").nodes).toEqual(["dw.s.m"]);
  await made.forget("new.json");
  expect(made.names()).toEqual([]);
});

describe("with the project's files", () => {
  const raw = `select {% for c in dbt_utils.get_column_values(source('raw', 'a'), 'k') %}{{ c }}{% endfor %} from ${A}`;
  const both = () => project(dbtFiles({ "models/m.sql": raw, "target/manifest.json": manifest({ m: { ...m, raw } }) }));

  test("it closes a template gap, before or after the scan", async () => {
    const [one, other] = [both(), both()];
    expect(kindsOf((await one.scan()).gaps)).toEqual(["template"]);
    await one.import(["target"]);
    await other.import(["target/manifest.json"]);
    await other.scan();
    expect([into(one, "m"), one.gaps()]).toEqual([["a.x -> m.x identity"], []]);
    expect(other.graph()).toEqual(one.graph());
  });

  test("a model that is newer wins in a scan, which says so", async () => {
    const made = both();
    await made.import(["target"]);
    const { stdout } = await made.write({ "models/m.sql": `select y from ${A}` }).run("scan");
    expect(stdout).toContain("The imported manifest is older than 1 file, and is not used for models/m.sql");
    expect(into(made, "m")).toEqual(["a.y -> m.y identity"]);
  });

  test("so does a macro that is newer", async () => {
    const made = both();
    await made.import(["target"]);
    const { stdout } = await made.write({ "macros/new.sql": "{% macro new() %}{% endmacro %}" }).run("scan");
    expect(stdout).toContain("The imported manifest is older");
    expect(kindsOf(made.gaps())).toEqual(["template"]);
  });

  test("with no scan, a macro that has changed is a gap", async () => {
    const macro = {
      package_name: "p",
      original_file_path: "macros/f.sql",
      macro_sql: "{% macro f() %}1{% endmacro %}",
    };
    const made = both().write({
      "target/manifest.json": manifest({ m: { ...m, raw } }, { macros: { "macro.p.f": macro } }),
      "macros/f.sql": macro.macro_sql,
    });
    expect((await made.import(["target"])).gaps).toEqual([]);
    made.write({ "macros/f.sql": macro.macro_sql.replace("1", "2") });
    expect((await made.import(["target"])).gaps).toMatchObject([{ file: "macros/f.sql", projectWide: true }]);
  });

  test.each([
    ["changed", { "models/m.sql": "select 1" }],
    ["gone", { "models/m.sql": null }],
    ["new", { "models/n.sql": "select 1" }],
  ])("with no scan, a model that is %s is a gap, until there is one", async (_, change) => {
    const made = both().write(change);
    expect((await made.run("import", "target")).stdout).toContain("It is older than 1 of the project's files");
    expect(gapTexts(made)).toEqual([expect.stringMatching(/^stale-declaration: .* since the manifest was made/)]);
    expect(kindsOf((await made.scan()).gaps)).not.toContain("stale-declaration");
  });
});
