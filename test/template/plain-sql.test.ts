import { expect, test } from "vitest";
import { analyze } from "../../src/index.ts";

function read(sql, vars = {}) {
  const { statements } = analyze(sql, { dialect: "postgres", vars });
  const edges = statements.flatMap(({ edges }) => edges.map(({ from }) => `${from.dataset}.${from.column}`));
  return {
    count: statements.length,
    sources: [...new Set(edges)].sort(),
    gaps: statements.flatMap(({ gaps }) => gaps.map(({ kind, line }) => `${kind}:${line}`)),
  };
}

const numbered = (count, text) => Array.from({ length: count }, (_, at) => text(at));

test("a placeholder stays as it is written", () => {
  expect(read("{# a #}SELECT x FROM {{ env|lower }}.{{ names.t }}", { names: {} }).sources).toEqual([
    "{{ env|lower }}.{{ names.t }}.x",
  ]);
});

test("two unknown conditions are read in every combination", () => {
  const sql = "SELECT {% if a %}x{% else %}y{% endif %} FROM {% if b %}t{% else %}u{% endif %}";
  expect(read(sql)).toMatchObject({ sources: ["t.x", "t.y", "u.x", "u.y"], gaps: [] });
});

test("a condition and its negation agree", () => {
  const sql = "SELECT x FROM {% if is_init() %}t{% endif %}{% if not is_init() %}u{% endif %}";
  expect(read(sql)).toEqual({ count: 2, sources: ["t.x", "u.x"], gaps: [] });
});

test("an optional clause does not repeat its statement", () => {
  const sql = "SELECT x FROM t {% if a %} WHERE y > 0 {% endif %} {% if b %} AND z > 0 {% endif %}";
  expect(read(sql)).toEqual({ count: 1, sources: ["t.x", "t.y", "t.z"], gaps: [] });
});

test("too many combinations of conditions in one statement are a gap", () => {
  const columns = numbered(6, (n) => `{% if c${n} %}a${n}{% else %}b${n}{% endif %}`);
  expect(read(`SELECT ${columns.join(", ")} FROM {% if t %}t{% else %}u{% endif %}`).gaps).toEqual(["template:1"]);
});

test("every branch of many independent conditions is read", () => {
  const sql = numbered(
    30,
    (n) => `SELECT x FROM {% if c${n} %}{% if d${n} %}a${n}{% else %}b${n}{% endif %}{% else %}e${n}{% endif %};`,
  );
  const { sources, gaps } = read(sql.join("\n"));
  expect([sources.length, gaps]).toEqual([90, []]);
});

test("more branches than renderings are a gap", () => {
  const arms = numbered(20, (n) => `{% elif c${n} %} t${n}`).join(" ");
  expect(read(`SELECT x FROM {% if c %} t ${arms} {% else %} u {% endif %}`).gaps).toEqual(["template:1"]);
});

test.each([
  "names.get(key)",
  "('a' ~ key).startswith('ab')",
  "[key] | select('eq', 'a') | list",
  "key is defined",
  "key and true",
])("a value of %s is not guessed", (expression) => {
  const sql = `{% set chosen = ${expression} %}SELECT x FROM {% if chosen %}t{% else %}u{% endif %}`;
  expect(read(sql, { names: { a: 1 } }).sources).toEqual(["t.x", "u.x"]);
});

test("a loop over an unknown list runs once", () => {
  const sql = "{% for d in days %}SELECT x FROM t WHERE y = '{{ d }}'{{ ' UNION ALL' if not loop.last }}{% endfor %}";
  expect(read(sql)).toEqual({ count: 1, sources: ["t.x", "t.y"], gaps: [] });
});

test.each(["{% import 'm.sql' as m %}", "{% from 'm.sql' import m %}", "{% set a = 1 / 0 %}", "{% endfor %}"])(
  "%s is a gap at its line, and both branches after it are read",
  (tag) => {
    const sql = `{# a #}\n${tag}\n{% if a %}SELECT x FROM t;{% else %}SELECT x FROM u;{% endif %}`;
    expect(read(sql)).toMatchObject({ sources: ["t.x", "u.x"], gaps: ["template:2"] });
  },
);

test("the SQL after a tag that is never closed is read", () => {
  expect(read("{% if a \n; SELECT x FROM t").sources).toEqual(["t.x"]);
});
