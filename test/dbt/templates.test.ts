import { expect, test } from "vitest";
import { kindsOf } from "../support/project.ts";
import { A, B, dbtProject, gapTexts, into } from "./support.ts";

const KNOWN = { "models/k.sql": `select x, y from ${A}`, "models/j.sql": `select y, z from ${B}` };
const [K, J] = ["{{ ref('k') }}", "{{ ref('j') }}"];

test.each([
  [
    "both sides of is_incremental",
    `{{ config(materialized='incremental') }} select {% if is_incremental() %} x {% else %} y {% endif %} as v from ${A}`,
    ["a.x -> m.v identity", "a.y -> m.v identity"],
  ],
  [
    "both sides of a var with no value",
    `select x from {% if var('fast') %} ${A} {% else %} ${B} {% endif %}`,
    ["a.x -> m.x identity", "b.x -> m.x identity"],
  ],
  [
    "lists that change, and dictionaries in order",
    `{% set all = [] %}{% for k, v in {'y': 'p', 'x': 'q'}.items() %}{% do all.append('%s as %s' % (k, v)) %}{% endfor %}
     select {{ all[0] }} from ${A}`,
    ["a.y -> m.p identity"],
  ],
  [
    "fromyaml and modules.re",
    `{% set c = fromyaml('name: col_x')['name'] %}
     select {{ modules.re.sub('^COL_(.)', '\\\\1', c, 0, modules.re.I) }} as {{ modules.re.findall('(c)o', c)[0] }} from ${A}`,
    ["a.x -> m.c identity"],
  ],
  [
    "star over known columns",
    `select {{ dbt_utils.star(ref('k'), except=['y'], prefix='k_') }} from ${K}`,
    ["k.x -> m.k_x identity"],
  ],
  [
    "union_relations",
    "{{ dbt_utils.union_relations([ref('k'), ref('j')], exclude=['z']) }}",
    ["j.y -> m.y identity", "k.x -> m.x identity", "k.y -> m.y identity"],
  ],
  [
    "a surrogate key",
    `select {{ dbt_utils.generate_surrogate_key(['x', 'y']) }} as id from ${A}`,
    ["a.x -> m.id transformation", "a.y -> m.id transformation"],
  ],
  ["a date helper", `select {{ dbt.dateadd('day', 1, 'x') }} as d from ${A}`, ["a.x -> m.d transformation"]],
  [
    "a loop over a model's columns",
    `select {% for c in adapter.get_columns_in_relation(ref('j')) %}{{ c.name }}{{ ',' if not loop.last }}{% endfor %} from ${J}`,
    ["j.y -> m.y identity", "j.z -> m.z identity"],
  ],
  [
    "Fivetran's staging columns",
    `select {{ fivetran_utils.fill_staging_columns(adapter.get_columns_in_relation(source('raw', 'a')), [{'name': 'x', 'alias': 'v'}]) }} from ${A}`,
    ["a.x -> m.v identity"],
  ],
])("%s", async (_, sql, edges) => {
  const made = await dbtProject({ ...KNOWN, "models/m.sql": sql });
  expect(into(made, "m")).toEqual(edges);
  expect(gapTexts(made)).toEqual([]);
});

test("star over unknown columns is followed by name, from its own table only", async () => {
  const made = await dbtProject({
    "models/m.sql": `select {{ dbt_utils.star(source('raw', 'a'), except=['secret']) }} from ${A} t join ${B} u on t.id = u.id`,
  });
  expect(made.upstream("m.x").nodes).toEqual(["dw.raw.a.x"]);
  expect(made.downstream("a.secret").nodes).not.toContain("dw.s.m.secret");
});

test("the project's own ref and is_incremental", async () => {
  const made = await dbtProject({
    ...KNOWN,
    "macros/own.sql": `{% macro ref(name) %}{{ return(builtins.ref(name).replace_path(database='mirror')) }}{% endmacro %}
      {% macro is_incremental() %}{% set t = adapter.get_relation(this.database, this.schema, this.table) %}
      {{ return(t is not none and t.type == 'table') }}{% endmacro %}`,
    "models/m.sql": `select x from ${K} {% if is_incremental() %} where y > 0 {% endif %}`,
  });
  expect([into(made, "m"), gapTexts(made)]).toEqual([["k.x -> m.x identity", "k.y -> m filter"], []]);
});

test("an unknown macro in an expression gives uncertain edges from its arguments", async () => {
  const made = await dbtProject({ "models/m.sql": `select z, {{ kit.mix('x', more=['y']) }} as v from ${A}` });
  const edges = made
    .graph()
    .edges.filter(({ opaque }) => !opaque)
    .map(({ from, to, certain }) => `${from.column} ${to.column} ${certain}`);
  expect(edges.sort()).toEqual(["x v false", "y v false", "z z true"]);
  expect(made.gaps()).toMatchObject([{ kind: "template", message: expect.stringContaining("kit.mix") }]);
});

test.each([
  [
    "asks the warehouse",
    `select {% for c in run_query('select 1').columns[0] %}{{ c }},{% endfor %} 1 from ${A}, ${K}`,
  ],
  ["is one unknown macro", "{{ kit.build(source('raw', 'a'), ref('k')) }}"],
  [
    "gets columns from an unknown macro",
    `with t as (select x {{ kit.more() }} from ${K}) select extra from t, ${A} where t.more`,
  ],
  ["is not valid Jinja", `select {% if %} x from ${A}, ${K}`],
  ["raises an error", `{{ exceptions.raise_compiler_error('no') }} select x from ${A}, ${K}`],
])("a model that %s keeps its refs, for columns too, and has one gap", async (_, sql) => {
  const made = await dbtProject({ ...KNOWN, "models/m.sql": sql });
  expect(made.upstream("m")).toMatchObject({ nodes: ["dw.raw.a", "dw.s.k"], complete: false });
  expect(made.downstream("k.y").nodes).toContain("dw.s.m");
  expect(kindsOf(made.gaps())).toEqual(["template"]);
  expect(made.gaps()[0].fix).toContain("dbt compile");
});
