// UNION, INTERSECT and EXCEPT.

import { unique } from "../../model/collections.ts";
import { STAR } from "../../model/edge.ts";
import { NONE, plainIdentifier, type SetOperation } from "../../sql/ast.ts";
import { addArm, carrier, either, excluding, Flow, field, NOTHING, uncertain } from "../flow/flow.ts";
import {
  asRow,
  type Column,
  column,
  DerivedRelation,
  isWildcard,
  type Relation,
  shapedLike,
  wildcard,
} from "../flow/relation.ts";
import { checkWidth, notePairing } from "../names/column-gaps.ts";
import { range, type Scope } from "../names/scope.ts";
import type { Recorder } from "../recorder.ts";
import { addLimits } from "./expressions.ts";
import { addKeys, resolveQuery } from "./queries.ts";
import { renameColumns } from "./select-list.ts";

/** `onAnchor` is given the result before the later arms are read, so that a recursive CTE can refer to itself. */
export function resolveSet(set: SetOperation, scope: Scope, onAnchor?: (relation: Relation) => void): Relation {
  const { source, span } = scope.recorder;
  const first = resolveQuery(set.first, scope);
  const columns = first
    .columns(source, span)
    .map((found): Column => ({ ...found, flow: carrier().add(found.flow, "identity") }));
  const element = first.element && carrier().add(first.element, "identity");
  const facts = {
    rows: new Flow().add(first.rows, "identity"),
    base: new Flow().add(first.base, "identity"),
    starred: first.starred,
    element,
  };
  if (onAnchor) {
    const recurring = new Flow().add(facts.rows, "identity");
    scope.recorder.rowEffects?.note(recurring, facts.base, "expand");
    onAnchor(new DerivedRelation(columns, { ...facts, rows: recurring }));
  }
  for (const { operator, all, byName, query } of set.rest) {
    const arm = resolveQuery(query, scope);
    const others = arm.columns(source, span);
    facts.rows.add(arm.rows, "identity");
    scope.recorder.rowEffects?.note(facts.rows, facts.base, operator === "union" && all ? "union all" : operator);
    if (!byName) noteUnevenArms(scope.recorder, [first, arm], [columns, others]);
    if (!byName) notePairing(scope.recorder, columns, others);
    if (operator === "except") {
      for (const { flow } of others) facts.rows.add(flow, "filter");
      continue;
    }
    facts.base.add(arm.base, "identity");
    if (element && arm.element) addArm(element, arm.element);
    if (byName) uniteByName(columns, others);
    else uniteByPosition(columns, others);
    // A column is looked for in this arm by its name, although the arms match by position.
    for (const { flow } of byName ? NONE : arm.wildcards)
      if (flow.origin) scope.recorder.noteStar(flow.origin.table, span);
  }
  if (scope.recorder.session.options.details && set.rest.some(({ operator, all }) => operator !== "union" || !all))
    for (const { flow } of columns) facts.rows.add(flow, "implied");
  const relation = new DerivedRelation(columns, facts);
  if (set.orderBy.length + set.limits.length > 0) {
    // Some engines let ORDER BY see the last arm's tables.
    const inner = (scope.lastSelect ?? scope).child();
    inner.ranges = [range(NONE, relation)];
    addKeys(set.orderBy, columns, inner, "sort", facts.rows);
    addLimits(set.limits, inner, facts.rows, facts.base);
  }
  return relation;
}

/** A star lets a change to a table do this, with no edit to the query. */
function noteUnevenArms(recorder: Recorder, arms: readonly Relation[], lists: readonly (readonly Column[])[]): void {
  const widths = lists.map(({ length }) => length);
  const [first, second] = widths;
  const tables = unique(arms.flatMap(({ starred }) => starred));
  if (first === second || lists.some((list) => list.some(isWildcard))) return;
  if (tables.length === 0) {
    checkWidth(recorder, "A set operation", lists[1] ?? NONE, first ?? 0);
    return;
  }
  recorder.gap("missing-column", recorder.span, {
    cause: { type: "uneven-set", tables: tables.map(({ name }) => name), widths },
    message: `One side of a set operation has ${first} columns, and the other ${second}`,
    fix: "List the columns in place of the star, or correct the table's definition if that is out of date.",
    touches: tables.map(({ name }) => ({ dataset: name, column: STAR })),
  });
}

function uniteByPosition(columns: readonly Column[], others: readonly Column[]): void {
  const aligned =
    columns.length === others.length &&
    columns.every((found, at) => isWildcard(found) === isWildcard(others[at] as Column));
  const star = columns.findIndex(isWildcard);
  if (aligned || star < 0) {
    const matched = aligned
      ? others
      : renameColumns(
          others,
          columns.map(({ name }) => plainIdentifier(name)),
        );
    columns.forEach(({ flow }, at) => void addArm(flow, shapedLike(matched[at]?.flow ?? NOTHING, flow)));
    return;
  }
  // The result's names are unknown from its star on, so the other arm's are the best guide there.
  const known = others.slice(0, star).findIndex(isWildcard);
  const before = known < 0 ? Math.min(star, others.length) : known;
  columns.slice(0, before).forEach(({ flow }, at) => void addArm(flow, (others[at] as Column).flow));
  const rest = others.slice(before);
  for (const { flow } of columns.slice(before, star)) addArm(flow, uncertain(either(rest.map((found) => found.flow))));
  uniteNamesake(columns.slice(star), rest);
}

function uniteNamesake(columns: readonly Column[], others: readonly Column[]): void {
  const unmatched = others.filter((other) => isWildcard(other) || !columns.some(({ key }) => key === other.key));
  for (const found of columns) {
    if (!isWildcard(found)) {
      const namesake = others.find(({ key }) => key === found.key)?.flow;
      addArm(found.flow, namesake ?? uncertain(either(unmatched.map(({ flow }) => flow))));
      continue;
    }
    for (const { flow } of unmatched.filter(isWildcard)) addArm(found.flow, flow);
    const named = unmatched.filter((other) => !isWildcard(other));
    if (named.length > 0) addArm(found.flow, asRow(named));
  }
}

function uniteByName(columns: Column[], others: readonly Column[]): void {
  const fromStars = (list: readonly Column[], { name }: Column): Flow =>
    either(list.filter(isWildcard).map((star) => field(star.flow, plainIdentifier(name), null, null)));
  const byKey = new Map(columns.map((found) => [found.key, found]));
  const otherKeys = new Set(others.map(({ key }) => key));
  const unmatched = columns.filter((found) => !isWildcard(found) && !otherKeys.has(found.key));
  for (const found of unmatched) addArm(found.flow, uncertain(fromStars(others, found)));
  for (const other of others) {
    const flow = isWildcard(other)
      ? excluding(
          other.flow,
          unmatched.map(({ key }) => key),
        )
      : other.flow;
    const namesake = byKey.get(other.key);
    if (namesake) addArm(namesake.flow, flow);
    else if (isWildcard(other)) columns.push(wildcard(carrier().add(flow, "identity")));
    else
      columns.push(
        column(
          other,
          carrier()
            .add(flow, "identity")
            .add(uncertain(fromStars(columns, other)), "identity"),
        ),
      );
  }
}
