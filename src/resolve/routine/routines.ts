// Reading a routine's body, and summing it up for its callers.

import { groupBy, unique, uniqueValues } from "../../model/collections.ts";
import { isValueKind, STAR } from "../../model/edge.ts";
import { isUnread } from "../../model/gap.ts";
import type { InputGap } from "../../model/input.ts";
import { keyFor } from "../../model/keys.ts";
import { type Expression, plainIdentifier } from "../../sql/ast.ts";
import { routineDigest } from "../../sql/digests.ts";
import type { Routine } from "../../sql/statements.ts";
import { Flow, field, NOTHING, shapeOf } from "../flow/flow.ts";
import type { Relation } from "../flow/relation.ts";
import { column, DerivedRelation, isWildcard } from "../flow/relation.ts";
import { isCallers, isStandIn, PARAMETERS, RESULT, TRIGGER_ROW } from "../flow/table.ts";
import { checkWidth, notePairing } from "../names/column-gaps.ts";
import { tableNamed } from "../names/computed-names.ts";
import type { Scope } from "../names/scope.ts";
import { datasetRef } from "../names/table-names.ts";
import { resolveValue } from "../query/expressions.ts";
import { renameColumns } from "../query/select-list.ts";
import { Recorder } from "../recorder.ts";
import type { Edge, ResolvedStatement, RoutineSummary } from "../resolved.ts";
import type { Session } from "../session.ts";
import { runStatements } from "../statements.ts";
import { unreadStatement } from "../unread.ts";
import { writeColumns } from "../write/inserts.ts";
import { collapseScratch, impliedEdges } from "../write/scratch.ts";
import { Control } from "./control.ts";
import { overloaded } from "./overloads.ts";
import { shareVariables } from "./unknown-variables.ts";
import { Variables } from "./variables.ts";

const DEFAULT_ROW_NAMES = ["new", "old"];

export function resolveRoutine(node: Routine, scope: Scope): void {
  const { session, source, span } = scope.recorder;
  const { names, variables, control, routine, blockDepth } = session;
  const ref = datasetRef(node.name.parts, session.options.dialect, "routine");
  const name = names.intern({ ...ref, key: keyFor("routine", ref.key) });
  const trigger = node.trigger && { table: tableNamed(node.trigger.table, scope), rowNames: node.trigger.rowNames };
  const outputs = node.parameters.filter(({ output }) => output).map((parameter) => plainIdentifier(parameter.name));
  // A function's OUT parameters are the columns of its result.
  const returnsOutputs =
    node.sort === "function" && node.resultColumns.length === 0 && outputs.length > 0 && !session.options.dialect.plsql;
  const isExpression = node.sort === "function" && node.body.every((statement) => statement.node.kind !== "block");
  session.routine = { name, trigger, resultColumns: returnsOutputs ? outputs : node.resultColumns, isExpression };
  session.variables = new Variables();
  scope.recorder.bodyVariables = session.variables;
  const outerGaps =
    session.options.dialect.plsql && blockDepth > 0 ? shareVariables(variables, node.name, scope) : undefined;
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
  const key = session.routineKey(node.name.parts);
  session.routines.set(
    key,
    overloaded(summarize(node, name, [...body, ending.finish()], session), session.routines.get(key)),
  );
  for (const gap of outerGaps?.() ?? [])
    session.statements.push({ ...unreadStatement(gap.line ?? 1, gap), action: "" });
  if (session.options.details) {
    const digest = routineDigest(source, { start: node.name.end, end: span.end }, session.options.dialect);
    session.definitions.push({ name: name.name, line: source.lineAt(node.name.start), digest });
  }
  const firing = trigger && ({ kind: node.trigger?.isRule ? "rule" : "trigger", table: trigger.table.name } as const);
  const line = source.lineAt(node.name.start);
  const uncalled = session.options.details ? body.map((statement) => awaitingCall(statement, name.name, line)) : body;
  for (const statement of uncalled.map(withoutStandIns)) {
    const { facts } = statement;
    session.statements.push(firing && facts ? { ...statement, facts: { ...facts, firedBy: firing } } : statement);
  }
  if (trigger) dropTransitionTables(trigger.rowNames, node, session);
  Object.assign(session, { variables, control, routine, blockDepth });
}

/** The columns that only the caller's values fill are named, and have a gap. Linking drops it where a call is known. */
function awaitingCall(statement: ResolvedStatement, routine: string, line: number): ResolvedStatement {
  const values = statement.edges.filter(({ to, kind }) => !isStandIn(to.dataset) && isValueKind(kind));
  const filled = [...groupBy(values, ({ to }) => `${to.dataset}\0${to.column}`).values()].flatMap((into) => {
    const { to, assumed } = into[0] as Edge;
    const isGiven = into.every(({ from }) => isStandIn(from.dataset));
    return isGiven && to.dataset !== null && to.column !== null
      ? { dataset: to.dataset, column: to.column, isNamed: !assumed && to.column !== STAR }
      : [];
  });
  if (filled.length === 0) return statement;
  const references = filled
    .filter(({ isNamed }) => isNamed)
    .map(
      ({ dataset, column }): Edge => ({
        from: { dataset, column },
        to: { dataset, column: null },
        kind: "reference",
        certain: true,
        line: statement.line,
      }),
    );
  const gap: InputGap = {
    kind: "unmapped-column",
    cause: { type: "uncalled-routine", routine },
    line,
    message: `${routine} fills columns with what it is given, and no call to it is known`,
    fix: "Scan or import the SQL that calls it, or add a step to lineage.yaml that says where its values come from.",
    touches: filled.map(({ dataset, column }) => ({ dataset, column, hides: "upstream" })),
  };
  return { ...statement, edges: [...statement.edges, ...references], gaps: [...statement.gaps, gap] };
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

/** `RETURN value` as a row. The fields of PL/SQL's object or record are its columns, as `TABLE(f())` shows them. */
export function returnedValue(value: Expression, scope: Scope): Relation {
  const flow = resolveValue(value, scope);
  const fields = scope.recorder.session.options.dialect.plsql ? shapeOf(flow)?.columns(null, null) : undefined;
  if (!fields || fields.length === 0 || fields.some(isWildcard))
    return new DerivedRelation([column(plainIdentifier("result"), flow)]);
  return new DerivedRelation(
    fields.map((found) => column(found, field(flow, plainIdentifier(found.name), null, null))),
  );
}

/** The rows of a RETURN, or of a bare SELECT in a body. */
export function returnRows(recorder: Recorder, relation: Relation): void {
  const { names, routine } = recorder.session;
  const given = relation.columns(recorder.source, recorder.span);
  if (routine?.resultColumns.length)
    checkWidth(recorder, `The result of ${routine.name.name}`, given, routine.resultColumns.length);
  notePairing(recorder, routine?.resultColumns ?? [], given);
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
