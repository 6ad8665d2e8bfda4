// FROM lists: each item becomes a range of the scope, and each join a condition on its rows.

import {
  type FromItem,
  type Identifier,
  type Join,
  NONE,
  newStar,
  plainIdentifier,
  type TableName,
} from "../../sql/ast.ts";
import { either, Flow, NOTHING, uncertain } from "../flow/flow.ts";
import {
  type Column,
  column,
  DerivedRelation,
  EMPTY_RELATION,
  findColumn,
  isWildcard,
  type Relation,
} from "../flow/relation.ts";
import type { Matching } from "../flow/row-effects.ts";
import { checkList, noteMissing } from "../names/column-gaps.ts";
import { tableNamed } from "../names/computed-names.ts";
import { itemRange, type Range, type Scope } from "../names/scope.ts";
import { addCondition, addFilters, resolveValue } from "./expressions.ts";
import { resolveQuery } from "./queries.ts";
import { resolveMatch, resolvePivot, resolveUnpivot } from "./reshape.ts";
import { renameColumns } from "./select-list.ts";
import { expandStar } from "./stars.ts";
import { elementsOf, resolveTableFunction } from "./table-functions.ts";

export function resolveFrom(
  items: readonly FromItem[],
  scope: Scope,
  rows: Flow,
  firstJoined = scope.ranges.length,
): void {
  if (items.length > 0 && scope.base === NOTHING) scope.base = new Flow();
  // A comma binds more loosely than JOIN, so USING looks back only as far as the last one.
  let joinStart = firstJoined;
  for (const item of items) {
    const start = scope.ranges.length;
    if (!item.join && item.source.kind !== "function" && !isPath(item, scope)) joinStart = start;
    if (item.source.kind === "group" && !item.alias) resolveFrom(item.source.items, scope, rows);
    else addRange(item, scope, rows);
    addFilters(item.settings, scope, rows);
    const matching = item.join && resolveJoin(item.join, scope, joinStart, start, rows);
    scope.recorder.rowEffects?.fromItem(
      rows,
      item,
      scope.ranges.slice(firstJoined, start),
      scope.ranges.slice(start),
      matching,
    );
  }
}

export function addRange(item: FromItem, scope: Scope, rows: Flow): void {
  const { source, alias, columnAliases } = item;
  let relation = resolveSource(item, scope);
  if (columnAliases.length > 0 && source.kind !== "function") {
    checkList(scope.recorder, "An alias's list", relation, columnAliases.length);
    relation = new DerivedRelation(
      renameColumns(relation.columns(scope.recorder.source, null), columnAliases),
      relation,
    );
  }
  scope.recorder.rowPlans?.noteItem(item, relation);
  rows.add(relation.rows, "identity");
  scope.base.add(relation.base, "identity");
  const written = source.kind === "table" ? source.name.parts : source.kind === "function" ? source.call.name : NONE;
  if (relation.element && alias && source.kind !== "query") {
    relation = new DerivedRelation(
      relation.columns(null, null).map((found) => (isWildcard(found) ? { ...found, weak: true } : found)),
      relation,
    );
  }
  scope.ranges.push(itemRange(alias, written, relation));
  if (source.kind === "previous") {
    for (const earlier of scope.nearest((found) => found.previous)?.ranges ?? NONE) {
      if (earlier.names.length > 0) scope.ranges.push({ ...earlier, reach: "qualified" });
    }
  }
}

function resolveSource(item: FromItem, scope: Scope): Relation {
  const { recorder } = scope;
  const { source } = item;
  switch (source.kind) {
    case "table":
      return resolveNamed(source.name, item, scope);
    case "query": {
      scope.isClosed = !item.lateral && !recorder.session.options.dialect.implicitLateral;
      const relation = resolveQuery(source.query, seesSiblings(item, scope) ? scope : (scope.parent?.child() ?? scope));
      scope.isClosed = false;
      return relation;
    }
    case "file":
      return recorder.read(recorder.session.names.file(source.location), recorder.span);
    case "previous":
      return scope.nearest((found) => found.previous)?.relation ?? EMPTY_RELATION;
    case "function":
      return resolveTableFunction(source, item, scope);
    case "group":
      return resolveInput(source.items, scope).relation;
    case "pivot":
      return resolvePivot(source, scope);
    case "unpivot":
      return resolveUnpivot(source, scope);
    case "match":
      return resolveMatch(source, scope);
  }
}

/** With no outer query to mean instead, a name can only be a sibling's, LATERAL or not. */
function seesSiblings({ lateral }: FromItem, scope: Scope): boolean {
  if (lateral || scope.ranges.length === 0 || scope.recorder.session.options.dialect.implicitLateral) return true;
  return !scope.parent?.nearest(({ ranges }) => ranges.length > 0);
}

/** A FROM list of its own, and all its columns. */
export function resolveInput(
  items: readonly FromItem[],
  outer: Scope,
): { scope: Scope; relation: Relation; rows: Flow } {
  const scope = outer.child();
  const rows = new Flow();
  resolveFrom(items, scope, rows);
  const columns = expandStar(newStar(scope.recorder.span), scope);
  return { scope, rows, relation: new DerivedRelation(columns, { rows, base: scope.base, starred: scope.starred }) };
}

function resolveNamed(name: TableName, item: FromItem, scope: Scope): Relation {
  const { recorder } = scope;
  const { session } = recorder;
  const [first] = name.parts;
  if (first && name.parts.length === 1) {
    const cte = scope.nearest((found) => found.ctes?.get(first.key));
    if (cte && session.options.crossCheck) session.notTables.add(first.key);
    if (cte) return cte();
    const trigger = session.routine?.trigger;
    if (trigger?.rowNames.includes(first.key)) return recorder.read(trigger.table, name);
    if (first.key === "dual") return EMPTY_RELATION;
    if (recorder.macros?.has(first.key))
      return elementsOf(resolveValue({ ...name, kind: "column" }, scope), scope, name);
    const parameter = session.variables.table(first.key);
    if (parameter) return elementsOf(parameter, scope, name);
  }
  if (!isPath(item, scope)) return recorder.read(tableNamed(name, scope), name);
  if (session.options.crossCheck) session.notTables.add(name.parts.at(-1)?.key ?? "");
  return elementsOf(scope.column({ ...name, kind: "column" }), scope, name);
}

/** `FROM orders o, o.items` ranges over a column. */
function isPath({ source }: FromItem, scope: Scope): boolean {
  if (source.kind !== "table" || source.name.parts.length < 2 || !scope.recorder.session.options.dialect.unnestsPaths)
    return false;
  const { parts } = source.name;
  const { unnestsBarePaths } = scope.recorder.session.options.dialect;
  const found = scope.findRange(parts, 1);
  // A quoted path is always a table, and a table's own name may be a schema's too.
  if (found)
    return (
      parts[0]?.form === "plain" &&
      (found.aliased || found.names.length === 1 || (unnestsBarePaths && found.names.at(-2)?.key !== parts[0]?.key))
    );
  const first = parts[0] as Identifier;
  return (
    unnestsBarePaths &&
    first.form === "plain" &&
    scope.nearest((outer) => outer.ranges.some(({ relation }) => relation.named(first, null, null))) !== null
  );
}

function resolveJoin(join: Join, scope: Scope, leftStart: number, rightStart: number, rows: Flow): Matching {
  const using: [Flow, Flow][] = [];
  if (join.using.length > 0 || join.natural) {
    const left = scope.ranges.slice(leftStart, rightStart);
    const right = scope.ranges.slice(rightStart);
    const names = join.natural ? commonNames(left, right, scope, rows) : join.using;
    const merged = names.map((name) => {
      const sides = matchColumn(name, left, right, scope, rows);
      using.push(sides);
      if (join.side === "left" || join.side === "semi") return column(name, sides[0]);
      return column(name, join.side === "right" ? sides[1] : either(sides));
    });
    const keys = names.map(({ key }) => key);
    for (const item of [...left, ...right]) item.merged = [...item.merged, ...keys];
    scope.shared = [...merged, ...scope.shared.filter(({ key }) => !keys.includes(key))];
  }
  const on = join.on.map((condition) => addCondition(condition, scope, "join", rows));
  if (join.side === "semi")
    scope.ranges = scope.ranges.map((item, at) => (at < rightStart ? item : { ...item, reach: "qualified" }));
  return { using, on };
}

/** A USING column on each side. */
function matchColumn(
  name: Identifier,
  left: readonly Range[],
  right: readonly Range[],
  scope: Scope,
  rows: Flow,
): [Flow, Flow] {
  const { recorder } = scope;
  const find = (ranges: readonly Range[]): Flow => {
    const earlier = ranges.some(({ merged }) => merged.includes(name.key))
      ? findColumn(scope.shared, name)?.flow
      : undefined;
    return earlier ?? scope.among(ranges, name, recorder.span) ?? noteMissing(recorder, ranges, name, recorder.span);
  };
  const [fromLeft, fromRight] = [find(left), find(right)];
  rows.add(fromLeft, "join").add(fromRight, "join");
  recorder.named.add(fromLeft, "identity").add(fromRight, "identity");
  return [fromLeft, fromRight];
}

function commonNames(left: readonly Range[], right: readonly Range[], scope: Scope, rows: Flow): Identifier[] {
  const columnsOf = (ranges: readonly Range[]): Column[] =>
    ranges.flatMap(({ relation }) => relation.columns(scope.recorder.source, null));
  const [mine, theirs] = [columnsOf(left), columnsOf(right)];
  // Any unknown column may be one that both sides have.
  const open = [...mine, ...theirs].filter(isWildcard);
  for (const { flow } of open) rows.add(uncertain(flow), "join");
  scope.possiblyShared = [...scope.possiblyShared, ...open];

  const theirKeys = new Set(theirs.map(({ key }) => key));
  return mine
    .filter((found) => !isWildcard(found) && theirKeys.delete(found.key))
    .map(({ name }) => plainIdentifier(name));
}
