// Finds where a column's value is one source column times a constant.

import { wordSet } from "../../model/collections.ts";
import type { Scaling } from "../../model/edge.ts";
import type { Call, CastType, Expression, Operation } from "../../sql/ast.ts";
import type { SqlText } from "../../sql/sql-text.ts";
import type { Flow } from "./flow.ts";
import type { Origin } from "./table.ts";

/** A constant, or a multiple of the column. */
interface Term extends Scaling {
  readonly hasColumn: boolean;
  readonly mayBeWhole: boolean;
}

/** The expressions that a value passes through, from the innermost to the written column. */
interface ExpressionPath {
  readonly expression: Operation | Call;
  readonly source: SqlText;
  readonly outer: ExpressionPath | null;
}

const COLUMN: Term = { factor: 1, slack: 0, truncation: 0, hasColumn: true, mayBeWhole: true };
const WHOLE_TYPE = /^(?:U?(?:TINY|SMALL|MEDIUM|BIG|HUGE)?INT(?:EGER|\d*)|(?:UN)?SIGNED|LONG)$/;
const DECIMAL_TYPE = /^(?:(?:BIG)?(?:DECIMAL|NUMERIC)|DEC|NUMBER)$/;
const FLOATING_TYPE = /^(?:(?:BINARY_)?(?:FLOAT\d*|DOUBLE)|REAL|(?:SMALL)?MONEY)$/;
const SUMS = wordSet("sum total");
const DEFAULTS = wordSet("coalesce ifnull isnull nvl");
const CUTS = wordSet("floor ceil ceiling trunc truncate");

/** Null unless every route of the value only scales, rounds, casts or adds up one column. */
export function scalingsIn(value: Flow): Map<Origin, Scaling> | null {
  const terms = new Map<Origin, Term>();
  const routes = new Map<Flow, ExpressionPath | null>([[value, null]]);
  for (const [flow, outer] of routes) {
    const { origin, inputs, kinds, span, source } = flow;
    if (origin) {
      const term = flow.path === null ? along(outer) : undefined;
      if (!term || !scalesAlike(terms.get(origin) ?? term, term)) return null;
      terms.set(origin, term);
      continue;
    }
    const expression = span as Expression | null;
    const isCopy = kinds.every((kind) => kind === "identity");
    const isComputed =
      source && inputs.length === 1 && (expression?.kind === "operation" || expression?.kind === "call");
    if (!isCopy && !isComputed) return null;
    const route = isComputed && !isCopy ? { expression, source, outer } : outer;
    for (const input of inputs) {
      if (routes.has(input) && routes.get(input) !== route) return null;
      routes.set(input, route);
    }
  }
  return new Map(
    Array.from(terms, ([origin, { factor, slack, truncation, summed }]) => [
      origin,
      { factor, slack, truncation, summed },
    ]),
  );
}

/** `later` scales what `earlier` gave. Without one, that hop is a copy. */
export function chained(earlier: Scaling = COLUMN, later: Scaling = COLUMN): Scaling {
  const by = Math.abs(later.factor);
  return {
    factor: earlier.factor * later.factor,
    slack: earlier.slack * by + later.slack,
    truncation: earlier.truncation * by + later.truncation,
    summed: earlier.summed ?? later.summed,
  };
}

export function scalesAlike(a: Scaling | undefined, b: Scaling | undefined): boolean {
  return a?.factor === b?.factor && a?.slack === b?.slack && a?.truncation === b?.truncation && a?.summed === b?.summed;
}

function along(innermost: ExpressionPath | null): Term | undefined {
  let term: Term | undefined = COLUMN;
  for (let route = innermost; route && term; route = route.outer) term = applied(route, term);
  return term?.hasColumn && Number.isFinite(1 / term.factor + term.factor) ? term : undefined;
}

/** `input` is the value of the one column or inner call that the expression holds. */
function applied({ expression, source }: ExpressionPath, input: Term): Term | undefined {
  const termOf = (part: Expression): Term | undefined => {
    if (part.kind === "operation") return operated(part, part.operands.map(termOf));
    if (part.kind !== "literal") return input;
    const written = source.text.slice(part.start, part.end);
    if (part.type !== "number") return undefined;
    return { ...COLUMN, factor: Number(written), hasColumn: false, mayBeWhole: /^\d+$/.test(written) };
  };
  return expression.kind === "call" ? called(expression, expression.args.map(termOf)) : termOf(expression);
}

function operated({ operator, signs, types }: Operation, [first, ...others]: (Term | undefined)[]): Term | undefined {
  if (operator === "cast") return types.length > 0 && others.length === 0 ? types.reduce(cast, first) : undefined;
  if (signs.length !== others.length + 1) return undefined;
  const start: Term = { ...COLUMN, hasColumn: false };
  return [first, ...others].reduce<Term | undefined>(
    (left, right, at) => left && right && multiplied(left, at === 0 ? `*${signs[at]}` : (signs[at] as string), right),
    start,
  );
}

/** `sign` may end in the minus that stands before `right`. */
function multiplied(left: Term, sign: string, right: Term): Term | undefined {
  const operator = sign.replace(/-$/, "");
  const dividesWhole = operator === "//" || operator === "DIV";
  if (operator !== "*" && operator !== "/" && !dividesWhole) return undefined;
  if (right.hasColumn && (left.hasColumn || operator !== "*")) return undefined;
  const [term, constant] = right.hasColumn ? [right, left] : [left, right];
  const factor = (operator === "*" ? constant.factor : 1 / constant.factor) * (operator === sign ? 1 : -1);
  const mayBeWhole = left.mayBeWhole && right.mayBeWhole;
  const truncation = Number(operator === "/" && mayBeWhole);
  return { ...term, ...chained(term, { factor, slack: Number(dividesWhole), truncation }), mayBeWhole };
}

function called({ name, distinct, steering, window }: Call, [term, ...others]: (Term | undefined)[]): Term | undefined {
  const key = name.at(-1)?.key ?? "";
  const [second = { factor: 0, hasColumn: false }] = others;
  if (
    !term ||
    distinct ||
    window ||
    steering.length > 0 ||
    others.length > 1 ||
    others.includes(undefined) ||
    second.hasColumn
  )
    return undefined;
  if (SUMS.has(key)) return { ...term, summed: true };
  if (DEFAULTS.has(key)) return second.factor === 0 ? term : undefined;
  if (key === "round") return rounded(term, 10 ** -second.factor / 2);
  return CUTS.has(key) ? rounded(term, 10 ** -second.factor) : undefined;
}

function cast(term: Term | undefined, { name, scale }: CastType): Term | undefined {
  if (!term) return undefined;
  if (WHOLE_TYPE.test(name)) return { ...rounded(term, 1), mayBeWhole: true };
  // With no scale given, several engines keep no decimals.
  if (DECIMAL_TYPE.test(name)) return { ...rounded(term, 10 ** -(scale ?? 0) / 2), mayBeWhole: false };
  return FLOATING_TYPE.test(name) ? { ...term, mayBeWhole: false } : undefined;
}

function rounded(term: Term, by: number): Term {
  return { ...term, slack: term.slack + by };
}
