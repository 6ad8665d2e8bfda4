// A call to a routine: its summary is played back with the caller's values in place of its parameters.

import { getOrAdd } from "../../model/collections.ts";
import { STAR } from "../../model/edge.ts";
import { type Expression, NONE, plainIdentifier, type Span } from "../../sql/ast.ts";
import { carrier, either, Flow, field, NOTHING, uncertain } from "../flow/flow.ts";
import { column, DerivedRelation, findColumn, type Relation, wildcard } from "../flow/relation.ts";
import { isCallers, isStandIn, PARAMETERS, RESULT, type Table, TRIGGER_ROW } from "../flow/table.ts";
import { checkField } from "../names/column-gaps.ts";
import type { Scope } from "../names/scope.ts";
import { collect, resolveValue, rowValue } from "../query/expressions.ts";
import type { Edge, RoutineSummary } from "../resolved.ts";
import { insertRows } from "../write/inserts.ts";
import { UNKNOWN_TEXT } from "./constant-strings.ts";
import { unreadPartOf } from "./opaque-calls.ts";
import { overloadFor } from "./overloads.ts";

/** Gives the rows or the value that the routine returns. */
export function callRoutine(named: RoutineSummary, args: readonly Expression[], scope: Scope, span: Span): Relation {
  const routine = overloadFor(named, args);
  const { recorder } = scope;
  const { names } = recorder.session;
  const given = bindArguments(routine, args);
  const values = new Map([...given].map(([name, arg]) => [name, resolveValue(arg, scope)]));
  const tables = new Map(routine.datasets.map((ref) => [ref.name, ref]));
  const trigger = recorder.session.routine?.trigger;
  const isTriggers = (name: string): boolean => name === TRIGGER_ROW || trigger?.rowNames.includes(name) === true;
  const tableOf = (name: string): Table =>
    isTriggers(name)
      ? (trigger?.table ?? names.standIn(name))
      : names.intern(tables.get(name) ?? { name, key: name, kind: "table" });

  const results = new Map(routine.resultColumns.map((name) => [name, carrier()]));
  const outputs = new Map<string, Flow>();
  const rows = new Flow();
  for (const edge of routine.edges) {
    const { from, to } = edge;
    if (!isTriggers(from.dataset) && !isCallers(tables.get(from.dataset)) && !isCallers(tables.get(to.dataset ?? "")))
      continue;
    if (edge.kind === "reference") {
      recorder.named.add(leaf(tableOf(from.dataset), edge, scope, span), "identity");
      continue;
    }
    if (edge.kind === "implied" && to.dataset !== null && to.dataset !== RESULT && to.dataset !== PARAMETERS) {
      const given = from.column === null ? recorder.session.control.current : parameterValue(edge, values);
      recorder.steer(
        tableOf(to.dataset),
        from.dataset === PARAMETERS ? given : leaf(tableOf(from.dataset), edge, scope, span),
      );
      continue;
    }
    if (trigger && isTriggers(from.dataset) && from.column === STAR && to.column !== null && to.dataset !== null) {
      if (!isStandIn(to.dataset)) feedWholeRow(recorder.open(trigger.table, span), tableOf(to.dataset), edge, scope);
      continue;
    }
    if (from.dataset === PARAMETERS && edge.path !== undefined) {
      for (const path of edge.path.split(", "))
        checkField(recorder, values.get(from.column ?? "") ?? NOTHING, plainIdentifier(path.split(".")[0] ?? ""));
    }
    const input =
      from.dataset === PARAMETERS ? parameterValue(edge, values) : leaf(tableOf(from.dataset), edge, scope, span);
    const isNamed = from.dataset === PARAMETERS ? edge.path !== undefined : from.column !== null && !edge.starred;
    if (isNamed && recorder.session.options.details) recorder.named.add(input, "identity");
    const flow = new Flow(recorder.source, span).add(input, edge.kind);
    flow.certain = edge.certain;
    flow.transparent = from.column === STAR;
    if (to.dataset === RESULT)
      (to.column === null ? rows : getOrAdd(results, to.column, carrier)).add(flow, "identity");
    else if (to.dataset === PARAMETERS) getOrAdd(outputs, to.column ?? "", carrier).add(flow, "identity");
    else if (to.dataset !== null && input !== NOTHING) {
      const target = recorder.target(tableOf(to.dataset));
      if (to.column === null) target.rows.add(flow, "identity");
      else target.feed(to.column, flow, edge.assumed);
    }
  }
  const unread = unreadPartOf(routine, args, scope, span);
  for (const { name } of routine.parameters.filter(({ output }) => output)) {
    const variable = variableOf(given.get(name));
    const flow = carrier()
      .add(unread, "transformation")
      .add(outputs.get(name) ?? NOTHING, "identity")
      .add(outputs.get("") ?? NOTHING, "identity");
    if (variable) recorder.assignments.push([variable, flow, UNKNOWN_TEXT]);
  }
  const columns = [...results].map(([name, flow]) => column(plainIdentifier(name), flow.add(unread, "transformation")));
  // The part that was not read may be all that returns anything.
  if (columns.length === 0 && unread !== NOTHING) columns.push(wildcard(unread));
  return new DerivedRelation(columns, { rows, base: NOTHING, starred: NONE });
}

/** The function knew its trigger's row only as a star. Here its columns are known. */
function feedWholeRow(row: Relation, table: Table, { to, kind, certain }: Edge, { recorder }: Scope): void {
  recorder.hasStar = true;
  if (to.column === STAR) {
    insertRows(recorder, table, row, { listed: NONE });
    return;
  }
  const name = to.column ?? "";
  const columns = row.columns(recorder.source, recorder.span);
  // Where the star's position was unknown, a column of the same name is the likeliest.
  const namesake = certain ? undefined : findColumn(columns, plainIdentifier(name));
  const flow = new Flow(recorder.source, recorder.span);
  for (const found of namesake ? [namesake] : columns) flow.add(found.flow, kind);
  recorder.target(table).feed(name, certain ? flow : uncertain(flow));
}

function bindArguments({ parameters }: RoutineSummary, args: readonly Expression[]): Map<string, Expression> {
  return new Map(
    args.map((arg, at) =>
      arg.kind === "labelled" ? [arg.label.key, arg.value] : [parameters[at]?.name ?? `$${at + 1}`, arg],
    ),
  );
}

function parameterValue({ from, path }: Edge, values: ReadonlyMap<string, Flow>): Flow {
  const value = values.get(from.column ?? "") ?? NOTHING;
  if (path === undefined) return value;
  const fields = path
    .split(", ")
    .map((dotted) => dotted.split(".").reduce((flow, name) => field(flow, plainIdentifier(name), null, null), value));
  return either(fields);
}

function leaf(table: Table, { from, path, except }: Edge, scope: Scope, span: Span): Flow {
  const origin = from.column === null ? table.rows : table.origin(from.column, from.column.toLowerCase());
  return Object.assign(new Flow(scope.recorder.source, span, origin), { path: path ?? null, except: except ?? null });
}

export function variableOf(arg: Expression | undefined): string | undefined {
  return arg?.kind === "variable" ? arg.name.replace(/^:/, "") : arg?.kind === "column" ? arg.parts[0]?.key : undefined;
}

/** A call to a routine in an expression. */
export function routineValue(named: RoutineSummary, args: readonly Expression[], span: Span, scope: Scope): Flow {
  const routine = overloadFor(named, args);
  const { source } = scope.recorder;
  const result = callRoutine(asScalar(routine), args, scope, span);
  const isTraced = routine.resultColumns.length > 0;
  const flow = new Flow(source, span).add(rowValue(result, span, scope), "transformation").add(result.rows, "identity");
  flow.transparent = isTraced;
  if (isTraced && !routine.partial && args.length <= routine.parameters.length) return flow;
  // A body that is not SQL, or was not read in full, may use any argument. So may a VARIADIC parameter.
  const all = new Flow(source, span);
  for (const arg of args) collect(arg, scope, "transformation", all);
  return flow.add(all, "identity");
}

/** In an expression, an argument that only chooses the function's rows steers its value. */
function asScalar(routine: RoutineSummary): RoutineSummary {
  const edges = routine.edges.flatMap((edge): Edge[] => {
    if (
      edge.kind === "implied" ||
      edge.from.dataset !== PARAMETERS ||
      edge.to.dataset !== RESULT ||
      edge.to.column !== null
    )
      return [edge];
    return routine.resultColumns.map((column) => ({ ...edge, to: { dataset: RESULT, column }, kind: "conditional" }));
  });
  return { ...routine, edges };
}
