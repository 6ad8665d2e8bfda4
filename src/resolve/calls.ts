// A call to a routine: its summary is played back with the caller's values in place of its parameters.

import { getOrAdd } from "../model/collections.ts";
import { STAR } from "../model/edge.ts";
import { type Expression, NONE, plainIdentifier, type Span, unlabelled } from "../sql/ast.ts";
import { resolveValue } from "./expressions.ts";
import { carrier, either, Flow, field, NOTHING } from "./flow.ts";
import type { Edge, RoutineSummary } from "./lineage.ts";
import { column, DerivedRelation, type Relation } from "./relation.ts";
import type { Scope } from "./scope.ts";
import { PARAMETERS, RESULT, type Table, TRIGGER_ROW } from "./table.ts";
import { constantTexts, mentionedNames, UNKNOWN_TEXT } from "./texts.ts";

/** Gives the rows or the value that the routine returns. */
export function callRoutine(routine: RoutineSummary, args: readonly Expression[], scope: Scope, span: Span): Relation {
  const { recorder } = scope;
  const { names } = recorder.session;
  const given = bindArguments(routine, args);
  const values = new Map([...given].map(([name, arg]) => [name, resolveValue(arg, scope)]));
  const tables = new Map(routine.datasets.map((ref) => [ref.name, ref]));
  const tableOf = (name: string): Table =>
    name === TRIGGER_ROW
      ? (recorder.session.routine?.trigger?.table ?? names.standIn(name))
      : names.intern(tables.get(name) ?? { name, key: name, kind: "table" });

  const results = new Map(routine.resultColumns.map((name) => [name, carrier()]));
  const outputs = new Map<string, Flow>();
  const rows = new Flow();
  for (const edge of routine.edges) {
    const { from, to } = edge;
    const input =
      from.dataset === PARAMETERS ? parameterValue(edge, values) : leaf(tableOf(from.dataset), edge, scope, span);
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
  for (const { name } of routine.parameters.filter(({ output }) => output)) {
    const variable = variableOf(given.get(name));
    const flow = carrier()
      .add(outputs.get(name) ?? NOTHING, "identity")
      .add(outputs.get("") ?? NOTHING, "identity");
    if (variable) recorder.assignments.push([variable, flow, UNKNOWN_TEXT]);
  }
  const columns = [...results].map(([name, flow]) => column(plainIdentifier(name), flow));
  return new DerivedRelation(columns, { rows, base: NOTHING, starred: NONE });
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

function variableOf(arg: Expression | undefined): string | undefined {
  return arg?.kind === "variable" ? arg.name.replace(/^:/, "") : arg?.kind === "column" ? arg.parts[0]?.key : undefined;
}

/** In an expression, an argument that only chooses the function's rows steers its value. */
export function asScalar(routine: RoutineSummary): RoutineSummary {
  const edges = routine.edges.flatMap((edge): Edge[] => {
    if (edge.from.dataset !== PARAMETERS || edge.to.dataset !== RESULT || edge.to.column !== null) return [edge];
    return routine.resultColumns.map((column) => ({ ...edge, to: { dataset: RESULT, column }, kind: "conditional" }));
  });
  return { ...routine, edges };
}

export function noteUnknownRoutine(name: string, span: Span, args: readonly Expression[], scope: Scope): void {
  scope.recorder.gap("dynamic-sql", span, {
    message: `${name} is called, and its definition was not found`,
    fix: "Add the file that creates it to the scan, or declare what it reads and writes as a step in lineage.yaml.",
    touches: [],
    mentions: args.flatMap((arg) => constantTexts(unlabelled(arg), scope).values.flatMap(mentionedNames)),
  });
}
