// PIVOT, UNPIVOT and MATCH_RECOGNIZE.

import {
  type Expression,
  type MatchRecognize,
  type Pivot,
  plainIdentifier,
  type SelectItem,
  type Unpivot,
  unnamed,
} from "../../sql/ast.ts";
import { carrier, excluding, Flow } from "../flow/flow.ts";
import { type Column, column, DerivedRelation, isWildcard, type Relation, wildcard } from "../flow/relation.ts";
import { range, type Scope } from "../names/scope.ts";
import { addFilters, collect, resolveValue } from "./expressions.ts";
import { resolveInput } from "./from.ts";
import { addKeys } from "./queries.ts";
import { resolveItems } from "./select-list.ts";

export function resolvePivot(pivot: Pivot, outer: Scope): Relation {
  const { scope, relation, rows } = resolveInput(pivot.input, outer);
  const { source } = scope.recorder;
  const keys = new Flow();
  for (const key of pivot.keys) collect(key, scope, "transformation", keys);
  const measures = pivot.aggregates.map(({ expression }) =>
    new Flow(source, expression).add(resolveValue(expression, scope), "aggregation").add(keys, "conditional"),
  );
  const used = [...pivot.keys, ...pivot.aggregates.map(({ expression }) => expression)].flatMap(columnKeys);
  const kept = pivot.groupBy
    ? resolveItems(pivot.groupBy.map(unnamed), scope, false)
    : without(relation.columns(source, null), used);
  addGrouping(kept, scope, rows);
  if (!pivot.values) {
    const any = new Flow().add(keys, "conditional");
    for (const measure of measures) any.add(measure, "aggregation");
    return new DerivedRelation([...kept, wildcard(any)], relation);
  }
  const made = pivot.values.flatMap((value) =>
    measures.map((flow, at) => ({ flow, names: pivotNames(value, pivot.aggregates[at], pivot, scope) })),
  );
  const columns = [...kept, ...made.map(({ flow, names }) => column(plainIdentifier(names[0] ?? ""), flow))];
  return new DerivedRelation(
    columns,
    relation,
    made.flatMap(({ flow, names }) => names.slice(1).map((name) => column(plainIdentifier(name), flow))),
  );
}

/** The usual name of a pivoted column first, then those that other engines give it. */
function pivotNames(
  { expression, alias }: SelectItem,
  aggregate: SelectItem | undefined,
  pivot: Pivot,
  scope: Scope,
): string[] {
  const { source, session } = scope.recorder;
  const written = source.text.slice(expression.start, expression.end);
  const value =
    alias?.name ??
    (expression.kind === "column"
      ? (expression.parts.at(-1)?.name ?? "")
      : written.replace(/['"()]/g, "").replace(/,\s*/g, "_"));
  const style = session.options.dialect.pivotNames;
  const measure = aggregate?.alias?.name;
  if (measure === undefined) return style === "quoted" && !alias ? [written, value] : [value, written, `_${value}`];
  if (style === "measureFirst") return [`${measure}_${value}`];
  const suffixed = [`${value}_${measure}`, `${written}_${measure}`];
  return style === "valueAlone" && pivot.aggregates.length === 1 ? [value, ...suffixed] : [...suffixed, value];
}

export function resolveUnpivot(unpivot: Unpivot, outer: Scope): Relation {
  const { scope, relation, rows } = resolveInput(unpivot.input, outer);
  const { source, rowEffects } = scope.recorder;
  rowEffects?.note(rows, scope.base, "expand");
  const values = unpivot.valueColumns.map((name) => column(name, carrier()));
  const label = new Flow();
  const used = unpivot.groups.flat().flatMap(columnKeys);
  for (const group of unpivot.groups) {
    group.forEach((expression, at) => {
      const folded =
        expression.kind === "star"
          ? resolveItems([unnamed(expression)], scope, false)
          : [{ key: "", flow: resolveValue(expression, scope) }];
      for (const { key, flow } of folded) {
        if (key !== "") used.push(key);
        values[at]?.flow.add(flow, "identity");
        label.add(flow, "conditional");
      }
    });
  }
  const names = unpivot.nameColumns.map((name) => column(name, label));
  const kept = without(relation.columns(source, null), used);
  const { unpivotsValuesFirst } = scope.recorder.session.options.dialect;
  return new DerivedRelation(
    unpivotsValuesFirst ? [...kept, ...values, ...names] : [...kept, ...names, ...values],
    relation,
  );
}

export function resolveMatch(match: MatchRecognize, outer: Scope): Relation {
  const { scope, relation, rows } = resolveInput(match.input, outer);
  for (const variable of match.variables) scope.ranges.push(range([variable], relation, "qualified"));
  const keys = resolveItems(match.partitionBy.map(unnamed), scope, false);
  addGrouping(keys, scope, rows);
  addKeys(match.orderBy, [], scope, "sort", rows);
  addFilters(match.definitions, scope, rows);
  // Each partition gives any number of matches.
  scope.recorder.rowEffects?.note(rows, scope.base, "expand");
  const measures = resolveItems(match.measures, scope, false);
  return new DerivedRelation(
    [...(match.allRows ? relation.columns(scope.recorder.source, null) : keys), ...measures],
    relation,
  );
}

function addGrouping(keys: readonly Column[], { recorder, base }: Scope, rows: Flow): void {
  const flows = keys.map(({ flow }) => flow);
  for (const flow of flows) rows.add(flow, "group_by");
  recorder.rowEffects?.keyed(rows, base, "group", flows);
}

function without(columns: readonly Column[], keys: readonly string[]): Column[] {
  return columns.flatMap((found) =>
    keys.includes(found.key) ? [] : isWildcard(found) ? [wildcard(excluding(found.flow, keys))] : [found],
  );
}

/** The columns that an expression names, in lower case. */
function columnKeys(expression: Expression): string[] {
  switch (expression.kind) {
    case "column":
      return [expression.parts.at(-1)?.key ?? ""];
    case "operation":
      return expression.operands.flatMap(columnKeys);
    case "call":
      return [...expression.args, ...expression.steering].flatMap(columnKeys);
    case "case":
      return [...expression.conditions, ...expression.results].flatMap(columnKeys);
    case "access":
      return columnKeys(expression.base);
    case "struct":
      return expression.fields.flatMap((found) => columnKeys(found.expression));
    default:
      return [];
  }
}
