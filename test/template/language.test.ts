import fc from "fast-check";
import { expect, test } from "vitest";
import { Interpreter } from "../../src/template/interpreter.ts";
import { piecesOf } from "../../src/template/pieces.ts";
import { variantsOf } from "../../src/template/variants.ts";
import { runs } from "../resolve/queries.ts";

function rendered(template) {
  const { variants } = variantsOf((run) => new Interpreter(run, () => undefined).render(piecesOf(template), 1).text);
  return variants[0];
}

// Each expected text is what Jinja2 3.1.6 renders.
test.each([
  [
    "sorting",
    "{{ [3,1,2]|sort }} {{ ['b','A','a']|sort }} {{ ['b','A','a']|unique|list }} {{ [1,2,3]|reverse|list }} {{ 'abc'|reverse }}",
    "[1, 2, 3] ['A', 'a', 'b'] ['b', 'A'] [3, 2, 1] cba",
  ],
  [
    "slices",
    "{{ 'abcdef'[1:] }} {{ 'abcdef'[:-2] }} {{ 'abcdef'[::-1] }} {{ 'abcdef'[4:1:-1] }} {{ 'abcdef'[-1::-2] }} {{ [1,2,3,4][::2] }} {{ 'abcdef'[-2:0:-1] }}",
    "bcdef abcd fedcba edc fdb [1, 3] edcb",
  ],
  [
    "arithmetic",
    "{{ 2 ** 3 ** 2 }} {{ -2 ** 2 }} {{ 7 // 2 }} {{ -7 % 3 }} {{ 1 + 2 * 3 ~ '' if false else 'n' }} {{ -3|abs }} {{ 1 < 2 < 3 }} {{ 3 > 2 > 2 }}",
    "64 4 3 2 n 3 True False",
  ],
  [
    "defaults and logic",
    "{{ x is defined }} {{ x|default('d') }} {{ ''|default('d', true) }} {{ none|default('d') }} {{ none or 'a' }} {{ 0 and 1 }} {{ not 1 == 2 }} {{ 'a' not in ['a'] }}",
    "False d d None a 0 True False",
  ],
  [
    "filters by attribute",
    "{% set l = [{'n':'a','v':2},{'n':'b','v':1},{'n':'c','v':2}] %}{{ l|map(attribute='n')|join(',') }} {{ l|selectattr('v','equalto',2)|map(attribute='n')|list }} {{ l|rejectattr('v','in',[2])|list|length }} {{ l|sum(attribute='v') }} {{ (l|sort(attribute='v')|first).n }} {{ (l|max(attribute='v')).n }} {% for k,g in l|groupby('v') %}{{k}}:{{ g|length }} {% endfor %}",
    "a,b,c ['a', 'c'] 1 5 b a 1:1 2:2 ",
  ],
  [
    "map, select and batch",
    "{{ ['a','b']|map('upper')|list }} {{ ['a','b']|map('replace','a','z')|list }} {{ [0,1,2]|select|list }} {{ [1,2,3]|select('odd')|list }} {{ [1,2,3]|reject('>',1)|list }} {{ [1,2,3]|batch(2)|list }}",
    "['A', 'B'] ['z', 'b'] [1, 2] [1, 3] [1] [[1, 2], [3]]",
  ],
  [
    "scopes",
    "{% set x = 1 %}{% for i in [1,2] %}{% set x = x + i %}{{ x }}{% endfor %}{{ x }}{% if true %}{% set y = 5 %}{% endif %}{{ y }}",
    "2315",
  ],
  [
    "namespaces and loop controls",
    "{% set ns = namespace(items=[], n=0) %}{% for i in range(5) %}{% if i == 1 %}{% continue %}{% elif i == 3 %}{% break %}{% endif %}{% set ns.n = ns.n + i %}{% do ns.items.append(i) %}{% endfor %}{{ ns.n }}{{ ns.items }}",
    "2[0, 2]",
  ],
  [
    "the loop variable",
    "{% for i in [1,2,3,4] if i is even %}{{ loop.index }}/{{ loop.length }}{{ loop.cycle('a','b') }}{{ loop.previtem }}{{ ',' if not loop.last }}{% else %}no{% endfor %}{% for i in [] %}a{% else %}e{% endfor %}",
    "1/2a,2/2b2e",
  ],
  [
    "a macro's arguments",
    "{% macro m(a, b=a ~ 'x') %}{{ a }}{{ b }}{{ varargs|length }}{{ kwargs.z }}{% endmacro %}{{ m(1) }} {{ m(1,2,3,z=4) }} {{ m(*[1,2]) }} {{ m(**{'a':7}) }}",
    "11x0 1214 120 77x0",
  ],
  [
    "callers and recursion",
    "{% macro w() %}<{{ caller(1) }}>{% endmacro %}{% call(n) w() %}x{{ n }}{% endcall %}{% macro f(n) %}{{ n }}{{ f(n-1) if n }}{% endmacro %}{{ f(3) }}",
    "<x1>3210",
  ],
  [
    "blocks that capture",
    "{% set a | upper | trim %} x {% endset %}[{{ a }}]{% filter upper|replace('A','b') %}a{% endfilter %}{% with p=1, q=2 %}{{ p+q }}{% endwith %}{{ p }}{% set a, b = 1, 2 %}{{ b }}{% block z %}in{% endblock %}",
    "[X]b32in",
  ],
  [
    "equality",
    "{{ {'b':1,'a':2}|dictsort|map('first')|list }} {{ {'b':1}.get('c', 3) }} {{ {'a':1} == {'a':1} }} {{ [1,[2]] == [1,[2]] }} {{ 'a' in {'a':1} }} {{ 1 == '1' }} {{ none == none }} {{ x == none }} {{ true == 1 }}",
    "['a', 'b'] 3 True True True False True False True",
  ],
  [
    "numbers and strings",
    "{{ '0'|int(5) }} {{ 'x'|int(5) }} {{ '3.7'|int }} {{ 2.567|round(2) }} {{ 'a b'|title }} {{ ' a '|trim }} {{ '%s-%03d'|format('a', 7) }} {{ '{}{b}'.format(1,b=2) }} {{ 'a.b.c'.split('.')[-1] }} {{ \"x\" \"y\" }} {{ 1_000 }}",
    "0 5 3 2.57 A B a a-007 12 c xy 1000",
  ],
  [
    "white space, comments and raw",
    "a {%- if true -%} b {%- endif %} c {# d #} {% raw %}{{ e }}{% endraw %} {{- ' f' }} {{ {'a':{'b':1}}['a'].b }} {{ [[1,2]].0[1] }}",
    "ab c  {{ e }} f 1 2",
  ],
  [
    "tests",
    "{{ 3 is divisibleby 3 }} {{ none is none }} {{ 'a' is string }} {{ [] is iterable }} {{ {} is mapping }} {{ 1 is number }} {{ 1 is not sameas true }} {{ []|first is undefined }} {{ 'a' is in ['a'] }} {{ true is boolean }}",
    "True True True True True True True True True True",
  ],
])("%s", (_, template, expected) => {
  expect(rendered(template).result).toBe(expected);
});

test.each([
  ["{% if %}", "template-syntax"],
  ["{{ a", "template-syntax"],
  ["{% break %}", "template-syntax"],
  ["{{ 1 / 0 }}", "template-fault"],
  ["{{ 1 | constructor }}", "template-fault"],
  ["{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}", "template-limit"],
])("%s fails with the cause %s", (template, type) => {
  expect(rendered(template).failure.cause.type).toBe(type);
});

test("any expression gives a text or a typed failure, and nothing of the host", () => {
  const atoms = "1|'a'|none|x|[1, 'a']|{'a': [2]}|range|range(3)|namespace(a=1)|true".split("|");
  const suffixes = [
    ..."constructor __proto__ length a items() pop() split() sort() update(1) 0".split(" ").map((key) => `.${key}`),
    ..."sort unique first sum list join int round reverse batch(0) map select('odd') groupby('a') dictsort tojson format(1) attr('call')"
      .split(" ")
      .map((filter) => ` | ${filter}`),
    ...["()", "[::0]", "[1:]", " is odd", " in 'a'", " + 1", " * 2", " % 'a'", " < [1]"],
  ];
  const property = fc.property(
    fc.constantFrom(...atoms),
    fc.array(fc.constantFrom(...suffixes), { maxLength: 4 }),
    (atom, rest) => {
      const { result, failure } = rendered(`{{ ${rest.reduce((inner, suffix) => `(${inner})${suffix}`, atom)} }}`);
      expect(result ?? failure.cause.type).not.toMatch(/function|native code|\[object|undefined/);
    },
  );
  fc.assert(property, runs(2000));
});
