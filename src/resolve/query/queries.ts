// From a query to the relation that it makes.

import { unique } from "../../model/collections.ts";
import type { EdgeKind } from "../../model/edge.ts";
import type { SelectItem } from "../../sql/ast.ts";
import {
  type Cte,
  type Expression,
  NONE,
  type Pipeline,
  plainIdentifier,
  type Query,
  type Select,
  unnamed,
  type Values,
  type With,
  windowKeys,
} from "../../sql/ast.ts";
import { carrier, either, Flow, NOTHING } from "../flow/flow.ts";
import {
  asStruct,
  type Column,
  column,
  DerivedRelation,
  findColumn,
  isWildcard,
  type Relation,
} from "../flow/relation.ts";
import { keyPart } from "../flow/row-effects.ts";
import { encloses } from "../flow/trace.ts";
import { checkList, noteRefusal } from "../names/column-gaps.ts";
import type { Scope } from "../names/scope.ts";
import { resolveInsert, resolveMultiInsert } from "../write/inserts.ts";
import { resolveDelete, resolveMerge, resolveUpdate } from "../write/row-changes.ts";
import { addFilters, addLimits, collect, resolveValue } from "./expressions.ts";
import { resolveFrom } from "./from.ts";
import { renameColumns, resolveItems } from "./select-list.ts";
import { resolveSet } from "./sets.ts";
import { fieldsOf } from "./stars.ts";

/** What CONNECT BY adds to every row. */
const HIERARCHY_COLUMNS = ["level", "connect_by_isleaf", "connect_by_iscycle"].map((name) =>
  column(plainIdentifier(name), NOTHING),
);

export function resolveQuery(query: Query, scope: Scope): Relation {
  const relation = relationOf(query, scope);
  scope.recorder.rowPlans?.noteQuery(query, relation, scope.recorder.source);
  return relation;
}

function relationOf(query: Query, scope: Scope): Relation {
  switch (query.kind) {
    case "select":
      return resolveSelect(query, scope);
    case "set":
      return resolveSet(query, scope);
    case "with":
      return resolveQuery(query.body, bindCtes(query, scope));
    case "values":
      return resolveValues(query, scope);
    case "pipeline":
      return resolvePipeline(query, scope);
    case "insert":
      return resolveInsert(query, scope);
    case "multiInsert":
      return resolveMultiInsert(query, scope);
    case "update":
      return resolveUpdate(query, scope);
    case "delete":
      return resolveDelete(query, scope);
    case "merge":
      return resolveMerge(query, scope);
  }
}

function resolveSelect(select: Select, outer: Scope): Relation {
  const scope = outer.child();
  const { recorder } = scope;
  const { lateralAliases, strictAliases, aliasesAnywhere } = recorder.session.options.dialect;
  const rows = new Flow();
  scope.windows = select.windows;
  if (select.hierarchical) scope.locals = HIERARCHY_COLUMNS;
  resolveFrom(select.from, scope, rows);
  scope.prefersAliases = lateralAliases;
  const { macros } = recorder;
  if (aliasesAnywhere) recorder.macros = new Map([...(macros ?? []), ...aliasedExpressions(select.items)]);
  const { listCalls, rowEffects } = recorder;
  recorder.listCalls = { aggregates: false, expands: false };
  carryRunningValues(select.items, scope);
  const columns = resolveItems(select.items, scope, true);
  addFilters(select.where, scope, rows);
  if (recorder.session.options.details) {
    for (const { flow } of select.distinct === true ? columns : NONE) rows.add(flow, "implied");
    for (const flow of scope.expanding) rows.add(flow, "implied");
  }

  // `SELECT order.id … GROUP BY id`
  select.items.forEach(({ expression, alias }, at) => {
    const own = columns.length === select.items.length && !alias && isPath(expression) ? columns[at] : undefined;
    if (own && !scope.aliases?.has(own.key)) scope.alias(own.key, own.flow);
  });
  scope.prefersAliases = true;
  const groups =
    select.groupBy === "all" ? addAllKeys(columns, rows) : addKeys(select.groupBy, columns, scope, "group_by", rows);
  if (recorder.session.options.details) checkPositions(select, columns, scope);
  scope.prefersAliases = !strictAliases;
  addFilters(select.having, scope, rows);
  const order = addKeys(select.orderBy, columns, scope, "sort", rows);
  addLimits(select.limits, scope, rows, scope.base);
  rowEffects?.select(rows, scope.base, select, { groups, order, ...recorder.listCalls });
  recorder.rowPlans?.noteSelect(select, recorder.listCalls);
  recorder.listCalls = listCalls;
  // A window that no function uses still names its columns.
  if (select.windows) {
    for (const window of select.windows.values()) for (const key of windowKeys(window)) resolveValue(key, scope);
  }
  recorder.macros = macros;
  outer.lastSelect = scope;
  if (select.into) scope.recorder.into = select.into;
  const facts = { rows, base: scope.base, starred: scope.starred.length > 1 ? unique(scope.starred) : scope.starred };
  return select.packing
    ? pack(new DerivedRelation(columns, facts), select.packing, scope)
    : new DerivedRelation(columns, facts);
}

/** After MySQL's `@last := x`, the next row sees `x` in `@last`, even in an earlier item. */
function carryRunningValues(items: readonly SelectItem[], scope: Scope): void {
  const { variables } = scope.recorder.session;
  for (const { expression } of items) {
    if (expression.kind !== "labelled" || scope.recorder.session.options.dialect.equalsSetsVariables) continue;
    const { key } = expression.label;
    variables.assign(key, either([variables.value(key) ?? NOTHING, resolveValue(expression.value, scope)]));
  }
}

function aliasedExpressions(items: readonly SelectItem[]): [string, Expression][] {
  return items.flatMap(({ alias, expression }) => (alias ? [[alias.key, expression]] : []));
}

function isPath(expression: Expression): boolean {
  return expression.kind === "access" || (expression.kind === "column" && expression.parts.length > 1);
}

/** `GROUP BY 1, 2` means other columns once the select list has one more or less. */
function checkPositions({ groupBy, items }: Select, columns: readonly Column[], { recorder }: Scope): void {
  const { source, session } = recorder;
  if (groupBy === "all" || groupBy.length === 0 || groupBy.some(({ kind }) => kind !== "literal")) return;
  const keys = groupBy.flatMap(({ start, end }) => columns[Number(source.text.slice(start, end)) - 1] ?? []);
  if (keys.length < groupBy.length || columns.length !== items.length || columns.some(isWildcard)) return;
  const isKey = ({ flow }: Column): boolean =>
    keys.some((key) => key.flow === flow || (flow.origin && key.flow.origin === flow.origin));
  const wrong = columns.find((found, at) =>
    items[at]?.expression.kind === "column"
      ? !isKey(found) && !session.options.dialect.looseGrouping
      : keys.includes(found) && aggregates(found.flow),
  );
  if (wrong)
    noteRefusal(recorder, "position", `GROUP BY goes by position, and no longer fits ${wrong.name}`, wrong.key);
}

/** GROUP BY ALL */
function addAllKeys(columns: readonly Column[], rows: Flow): Flow[] {
  const keys = columns.map(({ flow }) => flow).filter((flow) => !aggregates(flow));
  for (const key of keys) rows.add(key, "group_by");
  return keys;
}

/** True where the item's own expression holds an aggregate or a window function. */
function aggregates(flow: Flow): boolean {
  return (
    flow.kinds.includes("aggregation") ||
    flow.kinds.includes("window") ||
    flow.inputs.some((input) => encloses(flow, input) && aggregates(input))
  );
}

/** GROUP BY and ORDER BY keys, which may be positions in the select list or its names. Gives the value of each. */
export function addKeys(
  keys: readonly Expression[],
  columns: readonly Column[],
  scope: Scope,
  kind: EdgeKind,
  rows: Flow,
): Flow[] {
  const { source } = scope.recorder;
  return keys.map((key) => {
    const flow = new Flow(source, key);
    const chosen =
      kind === "sort" && key.kind === "column" && key.parts.length === 1 && key.parts[0]
        ? findColumn(columns, key.parts[0])
        : undefined;
    if (chosen) flow.add(chosen.flow, kind);
    else if (key.kind === "literal" && key.type === "number")
      flow.add(columnAt(columns, Number(source.text.slice(key.start, key.end)), scope), kind);
    else collect(key, scope, kind, flow);
    rows.add(flow, "identity");
    return scope.recorder.rowEffects ? keyPart(key, flow.inputs) : flow;
  });
}

function columnAt(columns: readonly Column[], position: number, { recorder }: Scope): Flow {
  const found = columns.slice(0, position).find(isWildcard) ?? columns[position - 1];
  if (!found) noteRefusal(recorder, "position", `The select list has no column number ${position}`, position);
  return found?.flow ?? NOTHING;
}

function pack(relation: Relation, packing: NonNullable<Select["packing"]>, scope: Scope): Relation {
  const { source } = scope.recorder;
  const columns = relation.columns(source, null);
  if (packing === "document")
    return new DerivedRelation(
      [column(plainIdentifier("_col1"), new Flow().add(asStruct(relation, source, null), "aggregation"))],
      relation,
    );
  if (packing === "struct")
    return new DerivedRelation(columns, { ...relation, element: asStruct(relation, source, null) });
  const element = columns[0]?.flow ?? NOTHING;
  return new DerivedRelation(fieldsOf(element, scope, scope.recorder.span), { ...relation, element });
}

function resolveValues({ rows }: Values, scope: Scope): Relation {
  if (rows.length === 1 && rows[0]?.some(({ kind }) => kind === "star"))
    return new DerivedRelation(resolveItems(rows[0].map(unnamed), scope, false));
  const flows: Flow[] = [];
  for (const row of rows) {
    row.forEach((value, at) => {
      flows[at] ??= carrier();
      if (value.kind !== "literal") flows[at].add(resolveValue(value, scope), "identity");
    });
  }
  return new DerivedRelation(flows.map((flow, at) => column(plainIdentifier(`column${at + 1}`), flow)));
}

function resolvePipeline({ input, stages }: Pipeline, outer: Scope): Relation {
  const scope = outer.child();
  let relation = resolveQuery(input, scope);
  for (const stage of stages) {
    scope.previous = { relation, ranges: scope.lastSelect?.ranges ?? NONE };
    relation = resolveQuery(stage, scope);
  }
  return relation;
}

function bindCtes({ ctes, scalars, recursive }: With, outer: Scope): Scope {
  const scope = outer.child();
  const bound = new Map<string, () => Relation>();
  scope.ctes = bound;
  const mayRecur = recursive || scope.recorder.session.options.dialect.implicitRecursion;
  const resolvers = ctes.map((cte) => {
    let relation: Relation | undefined;
    const bind = (found: Relation): Relation => {
      bound.set(cte.name.key, () => found);
      return found;
    };
    return (): Relation => {
      bound.delete(cte.name.key);
      relation ??= resolveCte(cte, scope, mayRecur ? bind : null);
      return bind(relation);
    };
  });
  // Under RECURSIVE a CTE may use a later one.
  if (recursive) ctes.forEach((cte, at) => void bound.set(cte.name.key, resolvers[at] as () => Relation));
  for (const { expression, alias } of scalars) {
    scope.recorder.macros ??= new Map();
    scope.recorder.macros.set(alias?.key ?? "", expression);
  }
  for (const resolve of resolvers) resolve();
  // One that is never used still reads its tables.
  for (const { expression } of scalars) if (expression.kind === "subquery") resolveValue(expression, scope);
  return scope;
}

function resolveCte(
  { query, columns, added }: Cte,
  outer: Scope,
  bind: ((relation: Relation) => void) | null,
): Relation {
  const named = (relation: Relation): Relation => {
    if (columns.length + added.length === 0) return relation;
    checkList(outer.recorder, "A CTE's list", relation, columns.length);
    const extra = added.map((name) => column(name, NOTHING));
    return new DerivedRelation([...renameColumns(relation.columns(null, null), columns), ...extra], relation);
  };
  const scope = query.kind === "with" ? bindCtes(query, outer) : outer;
  const body = query.kind === "with" ? query.body : query;
  if (body.kind !== "set" || !bind) return named(resolveQuery(body, scope));
  const relation = resolveSet(body, scope, (anchor) => bind(named(anchor)));
  scope.recorder.rowPlans?.noteQuery(body, relation, scope.recorder.source);
  return named(relation);
}
