import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { runs } from "../resolve/queries.ts";
import { kindsOf, project, REPOSITORY, storedBytes } from "../support/project.ts";
import { A, dbtProject, gapTexts, importedManifest, into, manifest } from "./support.ts";

const GOOD = { "models/z.sql": `select x from ${A}` };

test.each([
  ["nested loops", "{% for a in range(9999) %}{% for b in range(9999) %}x{% endfor %}{% endfor %}"],
  ["a huge range", "{% for a in range(10 ** 12) %}{% endfor %}"],
  ["recursion", "{{ again() }}"],
  [
    "a string that doubles",
    "{% set n = namespace(s='x') %}{% for a in range(99) %}{% set n.s = n.s ~ n.s %}{% endfor %}{{ n.s }}",
  ],
  ["a huge repetition", "{{ 'x' * 10 ** 11 }}"],
  ["a list that holds itself", "{% set l = [] %}{% do l.append(l) %}{{ l }}"],
  ["a pattern that backtracks", "{{ modules.re.match('(a+)+$', 'a' * 99 ~ 'b') }}"],
  ["deep nesting", `{{ ${"(".repeat(20_000)}1${")".repeat(20_000)} }}`],
])("%s stops, and the next model is read", async (_, template) => {
  const made = await dbtProject({
    ...GOOD,
    "macros/again.sql": "{% macro again() %}{{ again() }}{{ again() }}{% endmacro %}",
    "models/m.sql": `${template} select x from ${A}`,
  });
  expect(made.upstream("m")).toMatchObject({ nodes: ["dw.raw.a"], gaps: ["template"] });
  expect(into(made, "z")).toEqual(["a.x -> z.x identity"]);
});

test.each([
  "{{ ''.constructor.constructor('globalThis.reached = 1')() }}",
  "{{ ref.constructor('globalThis.reached = 1')() }}",
  "{{ adapter.__proto__.constructor.constructor('globalThis.reached = 1')() }}",
  "{% do {}['__proto__'].update({'reached': 1}) %}{{ config({'__proto__': {'reached': 1}}) }}",
  "{% include 'private.txt' %}",
  "{% import '../private.txt' as p %}{{ p }}",
])("%s reaches nothing outside the template", async (template) => {
  const made = await dbtProject({ "private.txt": "hunter2", "models/m.sql": `select x, ${template} as y from ${A}` });
  expect([globalThis.reached, {}.reached]).toEqual([undefined, undefined]);
  expect(storedBytes(made)).not.toContain("hunter2");
  expect(kindsOf(made.gaps())).toContain("template");
});

test("neither the environment nor a profile's credentials reach the store", async () => {
  vi.stubEnv("DBT_TEST_KEY", "hunter2");
  onTestFinished(() => vi.unstubAllEnvs());
  const made = await dbtProject({
    "profiles.yml": `p: { outputs: { default: { type: postgres, password: hunter2, schema: "{{ env_var('DBT_TEST_KEY') }}" } } }`,
    "models/m.sql": `select x || '{{ env_var("DBT_TEST_KEY") }}' || '{{ target.password }}' as y from ${A}`,
  });
  expect(made.upstream("m.y").nodes).toEqual(["raw.a.x"]);
  expect(storedBytes(made)).not.toContain("hunter2");
});

test("a secret that dbt compiled into a manifest does not reach the store", async () => {
  const made = await importedManifest({
    m: {
      raw: `select x from ${A} where token = '{{ env_var("KEY") }}' and md5(x || '{{ env_var("SALT") }}') > ''`,
      compiled: "select x, md5(x || 'pepper77') as h from dw.raw.a where password = 'hunter2' -- hunter2",
      parents: ["source.p.raw.a"],
    },
  });
  expect(into(made, "m")).toContain("a.x -> m.h transformation");
  expect(storedBytes(made)).not.toMatch(/hunter2|pepper77/);
});

test.each([
  ["models/broken.yml", "models:\n  - name: [", 2],
  ["macros/broken.sql", "\n{% macro open() %}", 2],
  ["snapshots/broken.sql", "{% snapshot open %}", 1],
  ["seeds/broken.csv", '"a,b\n', 1],
])("a broken %s is a gap there, and costs nothing else", async (file, text, line) => {
  const made = await dbtProject({ ...GOOD, [file]: text });
  expect(made.gaps()).toMatchObject([{ kind: "unparsed", file, line }]);
  expect(into(made, "z")).toEqual(["a.x -> z.x identity"]);
});

test("files as Windows saves them give the same graph", async () => {
  const files = {
    "seeds/t.csv": "x,y\n1,2\n",
    "models/m.sql": "{{ config(\nalias='n') }}\nselect *\nfrom {{ ref('t') }}",
  };
  const saved = Object.entries(files).map(([path, text]) => [path, `\uFEFF${text.replaceAll("\n", "\r\n")}`]);
  expect((await dbtProject(Object.fromEntries(saved))).graph()).toEqual((await dbtProject(files)).graph());
});

test("a damaged template never stops the scan, or loses its ref in silence", async () => {
  const template = readFileSync(join(REPOSITORY, "fixtures/dbt/cafe/models/marts/customers.sql"), "utf8").replace(
    /ref\('\w+'\)/g,
    "ref('z')",
  );
  const noise = fc.constantFrom("", "{{", "}}", "{%", "%}", "{% endfor %}", "'", "(", "|", "{% if x %}");
  const made = await dbtProject(GOOD);
  const property = fc.asyncProperty(fc.nat(template.length), fc.nat(12), noise, async (at, length, text) => {
    await made.write({ "models/m.sql": template.slice(0, at) + text + template.slice(at + length) }).scan();
    const { nodes, complete } = made.upstream("m");
    expect(nodes.includes("dw.s.z") || !complete).toBe(true);
  });
  await fc.assert(property, runs(60));
});

test.each([
  [manifest({}, { version: 99 }), "is a dbt manifest of version 99, which is not supported: versions 2 to 12 are"],
  [manifest({}).slice(0, -20), "is damaged or cut short"],
  [manifest({}).replace("dbt/manifest/v12", "dbt/run-results/v6"), "is a dbt run-results, and not a manifest"],
])("an artifact that cannot be used is named as such: %#", async (text, message) => {
  const { status, stderr } = await project({ "a.json": text }).run("import", "a.json");
  expect([status, stderr]).toEqual([2, expect.stringContaining(`a.json: it ${message}`)]);
});

test("a manifest's model with bad SQL keeps its dependencies", async () => {
  const made = await importedManifest({ m: { compiled: "select from from", parents: ["source.p.raw.a"] } });
  expect(made.upstream("m")).toMatchObject({ nodes: ["dw.raw.a"], complete: false });
  expect(gapTexts(made)).toHaveLength(1);
});
