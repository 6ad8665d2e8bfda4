// Reading a routine's body, and summing it up for its callers.

import { unique } from "../model/collections.ts";
import { STAR } from "../model/edge.ts";
import { isUnread } from "../model/gap.ts";
import type { Routine } from "../sql/statements.ts";
import { Flow, NOTHING } from "./flow.ts";
import { writeColumns } from "./inserts.ts";
import type { Edge, ResolvedStatement, RoutineSummary } from "./lineage.ts";
import { datasetRef } from "./names.ts";
import { Recorder } from "./recorder.ts";
import type { Relation } from "./relation.ts";
import type { Scope } from "./scope.ts";
import { collapseScratch } from "./scratch.ts";
import { renameColumns } from "./select-list.ts";
import type { Session } from "./session.ts";
import { runStatements } from "./statements.ts";
import { isSessionTable, isStandIn, PARAMETERS, RESULT, TRIGGER_ROW } from "./table.ts";
import { tableNamed } from "./table-names.ts";
import { Variables } from "./variables.ts";

const DEFAULT_ROW_NAMES = ["new", "old"];

export function resolveRoutine(node: Routine, scope: Scope): void {
  const { session, source, span } = scope.recorder;
  const { names, variables, routine, blockDepth } = session;
  const ref = datasetRef(node.name.parts, session.options.dialect, "routine");
  const name = names.intern({ ...ref, key: `routine:${ref.key}` });
  const trigger = node.trigger && { table: tableNamed(node.trigger.table, scope), rowNames: node.trigger.rowNames };
  session.routine = { name, trigger, resultColumns: node.resultColumns };
  session.variables = new Variables();
  session.blockDepth = 1;
  const parameters = names.standIn(PARAMETERS);
  // Postgres's trigger functions are written apart from their tables.
  const row = new Flow(source, span, (trigger?.table ?? names.standIn(TRIGGER_ROW)).origin(STAR, STAR));
  for (const rowName of trigger?.rowNames ?? DEFAULT_ROW_NAMES) session.variables.declare(rowName, "row", row);
  node.parameters.forEach((parameter, at) => {
    const flow = new Flow(source, node.name, parameters.origin(parameter.name, parameter.name));
    for (const spelling of [parameter.name, `$${at + 1}`, `${node.name.parts.at(-1)?.key}.${parameter.name}`])
      session.variables.declare(spelling, "parameter", flow);
  });

  const first = session.statements.length;
  runStatements(node.body, session);
  const ending = new Recorder(session, source, node.name);
  if (node.resultTable) returnRows(ending, ending.read(tableNamed(node.resultTable, scope), node.resultTable));
  for (const { name: output } of node.parameters.filter((parameter) => parameter.output)) {
    ending.target(parameters).feed(output, session.variables.value(output) ?? NOTHING, true);
  }
  const body = session.statements.splice(first);
  const summary = summarize(node, name, [...body, ending.finish()], session);
  session.routines.set(session.routineKey(node.name.parts), summary);
  for (const statement of body) session.statements.push(withoutStandIns(statement));
  Object.assign(session, { variables, routine, blockDepth });
}

/** The rows of a RETURN, or of a bare SELECT in a body. */
export function returnRows(recorder: Recorder, relation: Relation): void {
  const { names, routine } = recorder.session;
  const given = relation.columns(recorder.source, recorder.span);
  writeColumns(
    recorder,
    names.standIn(RESULT),
    renameColumns(given, routine?.resultColumns ?? []),
    relation.rows,
    true,
  );
  recorder.results = given.map(({ name }, at) => routine?.resultColumns[at]?.name ?? name);
}

function summarize(
  node: Routine,
  name: RoutineSummary["name"],
  body: readonly ResolvedStatement[],
  session: Session,
): RoutineSummary {
  const { datasets } = session.names;
  const isShared = (dataset: string | null): boolean => {
    const ref = datasets.get(dataset ?? "");
    return isStandIn(dataset) || (ref !== undefined && isSessionTable(ref));
  };
  const edges = collapseScratch(body, datasets, true)
    .flatMap((statement) => statement.edges)
    .filter(
      ({ from, to, kind }) =>
        to.dataset !== null && kind !== "reference" && (isShared(from.dataset) || isShared(to.dataset)),
    )
    // Where it stands in its own file means nothing to a caller.
    .map(({ line: _line, expression: _expression, ...edge }): Edge => edge);
  const used = unique(edges.flatMap(({ from, to }) => [from.dataset, to.dataset ?? ""]));
  return {
    name: { name: name.name, key: session.routineKey(node.name.parts), kind: "routine" },
    parameters: node.parameters,
    partial: body.some(({ gaps }) => gaps.some(({ kind }) => isUnread(kind))),
    resultColumns: body.find(({ results }) => results)?.results ?? [],
    edges,
    datasets: used
      .flatMap((dataset) => datasets.get(dataset) ?? [])
      .map(({ name, key, kind }) => ({ name, key, kind })),
  };
}

/** The statement as it stands alone: a parameter is a constant, and what is returned is a bare SELECT's result. */
function withoutStandIns(statement: ResolvedStatement): ResolvedStatement {
  const real = (list: readonly string[]): string[] => list.filter((dataset) => !isStandIn(dataset));
  const edges = statement.edges
    .filter(({ from }) => !isStandIn(from.dataset))
    .map(
      (edge): Edge =>
        isStandIn(edge.to.dataset)
          ? { ...edge, to: { dataset: null, column: edge.to.column }, assumed: undefined }
          : edge,
    );
  return {
    ...statement,
    edges,
    reads: real(statement.reads),
    writes: real(statement.writes),
    fills: real(statement.fills),
  };
}
