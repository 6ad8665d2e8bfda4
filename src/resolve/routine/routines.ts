// Reading a routine's body, and summing it up for its callers.

import { unique, uniqueValues } from "../../model/collections.ts";
import { STAR } from "../../model/edge.ts";
import { isUnread } from "../../model/gap.ts";
import { plainIdentifier } from "../../sql/ast.ts";
import { routineDigest } from "../../sql/digests.ts";
import type { Routine } from "../../sql/statements.ts";
import { Flow, NOTHING } from "../flow/flow.ts";
import type { Relation } from "../flow/relation.ts";
import { column, DerivedRelation } from "../flow/relation.ts";
import { isCallers, isStandIn, PARAMETERS, RESULT, TRIGGER_ROW } from "../flow/table.ts";
import { checkWidth } from "../names/column-gaps.ts";
import { tableNamed } from "../names/computed-names.ts";
import type { Scope } from "../names/scope.ts";
import { datasetRef } from "../names/table-names.ts";
import { renameColumns } from "../query/select-list.ts";
import { Recorder } from "../recorder.ts";
import type { Edge, ResolvedStatement, RoutineSummary } from "../resolved.ts";
import type { Session } from "../session.ts";
import { runStatements } from "../statements.ts";
import { writeColumns } from "../write/inserts.ts";
import { collapseScratch, impliedEdges } from "../write/scratch.ts";
import { Control } from "./control.ts";
import { Variables } from "./variables.ts";

const DEFAULT_ROW_NAMES = ["new", "old"];

export function resolveRoutine(node: Routine, scope: Scope): void {
  const { session, source, span } = scope.recorder;
  const { names, variables, control, routine, blockDepth } = session;
  const ref = datasetRef(node.name.parts, session.options.dialect, "routine");
  const name = names.intern({ ...ref, key: `routine:${ref.key}` });
  const trigger = node.trigger && { table: tableNamed(node.trigger.table, scope), rowNames: node.trigger.rowNames };
  const outputs = node.parameters.filter(({ output }) => output).map((parameter) => plainIdentifier(parameter.name));
  // A function's OUT parameters are the columns of its result.
  const returnsOutputs =
    node.sort === "function" && node.resultColumns.length === 0 && outputs.length > 0 && !session.options.dialect.plsql;
  session.routine = { name, trigger, resultColumns: returnsOutputs ? outputs : node.resultColumns };
  session.variables = new Variables();
  session.blockDepth = 1;
  const parameters = names.standIn(PARAMETERS);
  // The rows of the parameters stand for whatever decides that it is called.
  if (session.options.details)
    session.control = new Control(new Flow(source, span, (trigger?.table ?? parameters).rows));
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
  if (returnsOutputs) returnRows(ending, namedResult(ending));
  for (const { name: output } of outputs) {
    ending.target(parameters).feed(output, session.variables.value(output) ?? NOTHING, true);
  }
  const body = session.statements.splice(first);
  session.routines.set(session.routineKey(node.name.parts), summarize(node, name, [...body, ending.finish()], session));
  if (session.options.details) {
    const digest = routineDigest(source, { start: node.name.end, end: span.end }, session.options.dialect);
    session.definitions.push({ name: name.name, line: source.lineAt(node.name.start), digest });
  }
  const firing = trigger && ({ kind: node.trigger?.isRule ? "rule" : "trigger", table: trigger.table.name } as const);
  for (const statement of body.map(withoutStandIns)) {
    const { facts } = statement;
    session.statements.push(firing && facts ? { ...statement, facts: { ...facts, firedBy: firing } } : statement);
  }
  if (trigger) dropTransitionTables(trigger.rowNames, node, session);
  Object.assign(session, { variables, control, routine, blockDepth });
}

/** The trigger's function, earlier in this script, took the names of the changed rows for tables. */
function dropTransitionTables(rowNames: readonly string[], { body }: Routine, session: Session): void {
  const call = body.at(-1)?.node;
  const called = call?.kind === "call" ? session.findRoutine(call.name.parts) : undefined;
  if (!called?.datasets.some(({ name }) => rowNames.includes(name))) return;
  session.statements.forEach((statement, at) => {
    if (statement.routine === called.name.name)
      session.statements[at] = withoutSources(statement, (name) => rowNames.includes(name));
  });
}

function withoutSources(statement: ResolvedStatement, isDropped: (name: string) => boolean): ResolvedStatement {
  return {
    ...statement,
    edges: statement.edges.filter(({ from }) => !isDropped(from.dataset)),
    reads: statement.reads.filter((name) => !isDropped(name)),
    gaps: statement.gaps.filter(({ touches }) => !touches.some(({ dataset }) => isDropped(dataset))),
  };
}

/** What a bare RETURN NEXT gives: the variables that the result's columns are named after. */
export function namedResult({ session }: Recorder): Relation {
  const names = session.routine?.resultColumns ?? [];
  return new DerivedRelation(names.map((name) => column(name, session.variables.value(name.key) ?? NOTHING)));
}

/** The rows of a RETURN, or of a bare SELECT in a body. */
export function returnRows(recorder: Recorder, relation: Relation): void {
  const { names, routine } = recorder.session;
  const given = relation.columns(recorder.source, recorder.span);
  if (routine?.resultColumns.length)
    checkWidth(recorder, `The result of ${routine.name.name}`, given, routine.resultColumns.length);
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
  const isShared = (dataset: string | null): boolean => isCallers(datasets.get(dataset ?? ""));
  const collapsed = collapseScratch(body, datasets, true);
  const gaps = collapsed.flatMap((statement) => statement.gaps);
  // A field of the trigger's row that goes nowhere is still named.
  const onlyNamed = collapsed
    .flatMap((statement) => (session.options.details ? statement.edges : []))
    .filter(({ from, to, kind }) => from.dataset === TRIGGER_ROW && (to.dataset === null || kind === "reference"))
    .filter(({ from }) => from.column !== null && from.column !== STAR)
    .map(({ from }): Edge => ({ from, to: { dataset: TRIGGER_ROW, column: null }, kind: "reference", certain: true }));
  const edges = [
    ...collapsed.flatMap((statement) => statement.edges),
    ...uniqueValues(impliedEdges(body, datasets, true).flat()),
  ]
    .filter(
      ({ from, to, kind }) =>
        to.dataset !== null &&
        kind !== "reference" &&
        // A bare name in a trigger's function may be one that the trigger gives its changed rows.
        (isShared(from.dataset) || isShared(to.dataset) || (node.servesTriggers && !from.dataset.includes("."))),
    )
    // Where it stands in its own file means nothing to a caller.
    .map(({ line: _line, expression: _expression, digest: _digest, outline: _outline, ...edge }): Edge => edge)
    .concat(uniqueValues(onlyNamed));
  // A trigger writes these tables even where it takes nothing from its row: `INSERT INTO audit VALUES (now())`.
  const written = node.servesTriggers ? unique(collapsed.flatMap(({ writes }) => writes)) : [];
  for (const dataset of written.filter(
    (table) => !isShared(table) && !edges.some(({ to, kind }) => to.dataset === table && kind !== "implied"),
  ))
    edges.push({
      from: { dataset: TRIGGER_ROW, column: null },
      to: { dataset, column: null },
      kind: "table",
      certain: true,
    });
  const used = unique(edges.flatMap(({ from, to }) => [from.dataset, to.dataset ?? ""]));
  return {
    name: { name: name.name, key: session.routineKey(node.name.parts), kind: "routine" },
    parameters: node.parameters,
    partial: gaps.some(({ kind }) => isUnread(kind)),
    hasUnknowns:
      gaps.some(
        ({ kind, touches }) =>
          kind === "opaque-call" || touches.some(({ dataset, hides }) => hides === "upstream" && isShared(dataset)),
      ) || undefined,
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
  const alone = withoutSources(statement, isStandIn);
  const edges = alone.edges.map(
    (edge): Edge =>
      isStandIn(edge.to.dataset)
        ? { ...edge, to: { dataset: null, column: edge.to.column }, assumed: undefined }
        : edge,
  );
  const implied = statement.implied
    ?.filter(({ from }) => !isStandIn(from.dataset))
    .map((edge): Edge => (isStandIn(edge.to.dataset) ? { ...edge, to: { dataset: null, column: null } } : edge));
  return {
    ...alone,
    gaps: statement.gaps,
    edges,
    implied,
    writes: real(statement.writes),
    fills: real(statement.fills),
  };
}
