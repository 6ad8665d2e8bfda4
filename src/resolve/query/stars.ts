// Expanding `*` and `x.*`, with their modifiers.

import { append } from "../../model/collections.ts";
import { STAR } from "../../model/edge.ts";
import { type Identifier, type NamePattern, plainIdentifier, type Span, type Star } from "../../sql/ast.ts";
import { carrier, excluding, type Flow, field, NOTHING, shapeOf, uncertain } from "../flow/flow.ts";
import { type Column, column, isWildcard, wildcard } from "../flow/relation.ts";
import { noteMissing } from "../names/column-gaps.ts";
import type { Range, Scope } from "../names/scope.ts";
import { resolveValue } from "./expressions.ts";

/** No repeated groups and few repeats, so that a pattern that backtracks cannot stall a scan. */
const SAFE_REGEX = /^(?!.*\)[*+{])(?:[^*+]*[*+]){0,4}[^*+]*$/;

export function expandStar(star: Star, scope: Scope): readonly Column[] {
  scope.recorder.hasStar = true;
  const columns = star.of ? columnsOf(star, scope) : allColumns(scope, star);
  for (const table of scope.starred) scope.recorder.starred.add(table);
  const isPlain =
    star.except.length + star.replace.length + star.rename.length === 0 && !star.pattern && !star.transformed;
  return isPlain ? columns : modify(columns, star, scope);
}

function allColumns(scope: Scope, star: Star): Column[] {
  const columns: Column[] = [];
  const { usingColumnsFirst } = scope.recorder.session.options.dialect;
  const unplaced = new Map(scope.shared.map((shared) => [shared.key, shared]));
  for (const item of scope.ranges) {
    if (item.reach === "qualified") continue;
    append(scope.starred, item.relation.starred);
    for (const found of rangeColumns(item, scope, star)) {
      const shared = item.merged.includes(found.key);
      if (!shared)
        columns.push(
          isWildcard(found) && item.merged.length > 0 ? { ...found, flow: excluding(found.flow, item.merged) } : found,
        );
      else if (!usingColumnsFirst && unplaced.has(found.key)) {
        columns.push(unplaced.get(found.key) as Column);
        unplaced.delete(found.key);
      }
    }
  }
  return unplaced.size > 0 ? [...unplaced.values(), ...columns] : columns;
}

function rangeColumns({ relation, names }: Range, scope: Scope, star: Star): readonly Column[] {
  const columns = relation.columns(scope.recorder.source, star);
  // UNNEST(list) AS x gives one column x, unless the elements are structs.
  const isPlainElement =
    relation.element && names[0] && !shapeOf(relation.element) && columns[0] && isWildcard(columns[0]);
  return isPlainElement && relation.element && names[0] ? [column(names[0], relation.element), ...columns] : columns;
}

function columnsOf(star: Star, scope: Scope): readonly Column[] {
  const { of } = star;
  const found = of?.kind === "column" ? scope.findRange(of.parts) : null;
  if (!found) return fieldsOf(of ? resolveValue(of, scope) : NOTHING, scope, star);
  append(scope.starred, found.relation.starred);
  // `element.*` says that the element has fields.
  return found.relation.columns(scope.recorder.source, star).map((each) => (each.weak ? wildcard(each.flow) : each));
}

/** The fields of a struct as columns. Where they are unknown, one wildcard. */
export function fieldsOf(value: Flow, scope: Scope, span: Span): Column[] {
  const { source } = scope.recorder;
  const shape = shapeOf(value);
  if (value.origin?.column === STAR) return [wildcard(value)];
  if (!shape) return [wildcard(carrier(source, span).add(value, "transformation"))];
  return shape
    .columns(source, span)
    .map((found) =>
      isWildcard(found) ? found : column(found, field(value, { ...found, form: "plain" }, source, span)),
    );
}

function modify(columns: readonly Column[], star: Star, scope: Scope): Column[] {
  const { source, named } = scope.recorder;
  const replaced = star.replace.map(({ expression, alias }) =>
    column(alias ?? plainIdentifier(""), resolveValue(expression, scope)),
  );
  const touched = [...star.except, ...replaced, ...star.rename.map(([from]) => from)].map(({ name, key }) => ({
    name,
    key,
    form: "plain" as const,
  }));
  const qualified = star.of?.kind === "column" ? scope.findRange(star.of.parts) : null;
  const ranges = qualified ? [qualified] : scope.ranges;
  const readsTables =
    (!star.of || qualified !== null) && scope.recorder.session.options.details && !columns.some(isWildcard);
  const gone = touched.map(({ key }) => key);
  const old = (name: Identifier): Flow =>
    columns.find(({ key }) => key === name.key)?.flow ??
    scope.fromWildcards(columns.filter(isWildcard), name, star) ??
    (readsTables && !star.pattern ? noteMissing(scope.recorder, ranges, name, star) : NOTHING);
  // Naming a column to leave it out still breaks when it is renamed.
  for (const name of touched) named.add(old(name), "identity");

  const changed = new Map([...replaced.map((found) => [found.key, found] as const)]);
  for (const [from, to] of star.rename) changed.set(from.key, column(to, changed.get(from.key)?.flow ?? old(from)));
  const result: Column[] = [];
  for (const found of columns) {
    const keeps = isWildcard(found) || !star.pattern ? true : matches(star.pattern, found.name);
    if (keeps === false) continue;
    const flow = star.transformed ? carrier(source, star).add(found.flow, "transformation") : found.flow;
    const sure = keeps === true && !(isWildcard(found) && star.pattern) ? flow : uncertain(flow);
    if (isWildcard(found)) result.push({ ...found, flow: excluding(sure, gone) });
    else if (!gone.includes(found.key)) result.push(column(found, sure));
    else if (changed.has(found.key)) result.push(changed.get(found.key) as Column);
    changed.delete(found.key);
  }
  return [...result, ...changed.values()];
}

/** Null where the pattern cannot be tried. */
function matches({ syntax, text, negated }: NamePattern, name: string): boolean | null {
  const pattern =
    syntax === "regex"
      ? text
      : `^${text
          .replace(/[^\w%]/g, "\\$&")
          .replaceAll("_", ".")
          .replaceAll("%", ".*")}$`;
  if (syntax === "computed" || !SAFE_REGEX.test(pattern)) return null;
  try {
    return new RegExp(pattern, syntax === "like" ? "i" : "").test(name) !== negated;
  } catch {
    return null;
  }
}
