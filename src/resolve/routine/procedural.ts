// Assignments, blocks, calls and SQL in strings.

import { lastPart, parentOf } from "../../model/names.ts";
import type { Expression, Query } from "../../sql/ast.ts";
import { unlabelled } from "../../sql/ast.ts";
import { parseScript } from "../../sql/grammar/script.ts";
import type { Block, Execute, RoutineCall, Statement, VariableAssignment } from "../../sql/statements.ts";
import { either, type Flow, NOTHING, shapeOf, uncertain } from "../flow/flow.ts";
import type { Relation } from "../flow/relation.ts";
import { trace } from "../flow/trace.ts";
import { noteRefusal } from "../names/column-gaps.ts";
import { tableNamed } from "../names/computed-names.ts";
import type { Scope } from "../names/scope.ts";
import { resolveValue } from "../query/expressions.ts";
import { resolveQuery } from "../query/queries.ts";
import type { Recorder } from "../recorder.ts";
import { runStatements } from "../statements.ts";
import { insertRows } from "../write/inserts.ts";
import { callRoutine, variableOf } from "./calls.ts";
import { constantTexts, exactText, mentionedNames, UNKNOWN_TEXT } from "./constant-strings.ts";
import { engineProcedure } from "./engine-procedures.ts";
import {
  isRecursive,
  maySet,
  namesInArguments,
  noteCallsForEffect,
  noteEngineCall,
  noteUnknownRoutine,
} from "./opaque-calls.ts";
import { NO_TEXT, variableName } from "./variables.ts";

const MAX_DYNAMIC_DEPTH = 3;
const MAX_LOOP_PASSES = 8;

export function isExpression(value: Expression | Query): value is Expression {
  return "start" in value;
}

export function resolveAssignment({ names, value, isFixed }: VariableAssignment, scope: Scope): void {
  const { recorder } = scope;
  const { variables } = recorder.session;
  const [name] = names;
  for (const each of names) if (each.includes(".")) variables.noteField(parentOf(each), lastPart(each));
  if (isFixed && name !== undefined) variables.fix(name);
  if (value === null || value.kind === "text") {
    if (name === undefined) return;
    if (value) variables.declare(name, "setting", NOTHING, exactText(value.text.replace(/^'(.*)'$/s, "$1")));
    else variables.assign(name, NOTHING, NO_TEXT);
  } else if (!isExpression(value)) {
    if (name === undefined) noteCallsForEffect(value, true, scope);
    const relation = resolveQuery(value, scope);
    recorder.tested.add(relation.rows, "identity");
    variables.assignRow(names, relation, recorder);
  } else {
    const flow = resolveValue(value, scope);
    if (name === undefined || recorder.session.inHead) recorder.tested.add(flow, "identity");
    const row = names.length > 1 ? shapeOf(flow) : null;
    if (names.length > 1 && !row)
      noteRefusal(recorder, "widths", `${names.length} variables are given one column`, names.join());
    if (row) variables.assignRow(names, row, recorder);
    else for (const each of names) recorder.assignments.push([each, flow, constantTexts(value, scope)]);
  }
}

export function runBlock(block: Block, recorder: Recorder): void {
  recorder.session.control.within(() => runControlled(block, recorder));
}

function runControlled({ flow, heads, bodies }: Block, recorder: Recorder): void {
  const { session } = recorder;
  const runners = bodies.map((body) => (): void => runStatements(body, session));
  session.blockDepth++;
  session.inHead = true;
  for (const head of heads) {
    const { lastOutcome } = session.control;
    runStatements([head], session);
    if (session.control.lastOutcome !== lastOutcome) session.control.heedLast();
  }
  session.inHead = false;
  const { optional } = session;
  session.optional ||= flow !== "sequence";
  if (flow === "sequence") for (const run of runners) run();
  else if (flow === "branch") session.variables.branch(runners);
  else {
    const { inLoop, statements } = session;
    const mayRun = [...runners, (): void => {}];
    session.inLoop = true;
    // Passes whose results are dropped give variables what earlier turns may have left in them, one hop each.
    let sources = -1;
    let passes = 0;
    for (; !inLoop && passes < MAX_LOOP_PASSES && sources !== session.variables.sourceCount(); passes++) {
      sources = session.variables.sourceCount();
      session.statements = [];
      session.variables.branch(mayRun);
    }
    session.statements = statements;
    const isUnsettled = passes === MAX_LOOP_PASSES && sources !== session.variables.sourceCount();
    if (isUnsettled) noteUnsettled(recorder);
    session.variables.branch(mayRun);
    session.inLoop = inLoop;
  }
  session.optional = optional;
  session.blockDepth--;
}

/** Any variable may yet gain any source that one of them has. */
function noteUnsettled(recorder: Recorder): void {
  const { variables } = recorder.session;
  const names = variables.names();
  const origins = trace(either(names.flatMap((name) => variables.value(name) ?? [])), "identity");
  const unknown = recorder.unknownValue("unfollowed", recorder.span, {
    cause: { type: "unsettled-loop" },
    message: `The loop passes values from variable to variable for more than ${MAX_LOOP_PASSES} turns, and no more were followed`,
    fix: "Declare what it reads and writes as a step in lineage.yaml.",
    touches: origins.map(({ origin }) => ({
      dataset: origin.table.name,
      column: origin.column ?? undefined,
      hides: "downstream",
    })),
  });
  for (const name of names) variables.assign(name, either([variables.value(name) ?? NOTHING, unknown]));
}

export function resolveCall({ name, args, into, variables = [] }: RoutineCall, scope: Scope): void {
  const { recorder } = scope;
  const { session } = recorder;
  const routine = name.parts.length > 0 ? session.findRoutine(name.parts) : undefined;
  const result = routine && callRoutine(routine, args, scope, name);
  recorder.action = "call";
  recorder.noteCall(name.parts, name.start);
  const table = into && tableNamed(into.name, scope);
  if (table) recorder.target(table).fills = true;
  if (table && result) insertRows(recorder, table, result, { listed: into.columns });
  const receivers = variables.map(variableName);
  if (result) {
    const value = uncertain(either(result.columns(recorder.source, name).map(({ flow }) => flow)));
    for (const each of receivers) recorder.assignments.push([each, value, UNKNOWN_TEXT]);
    return;
  }
  const given = either(args.map((arg) => resolveValue(unlabelled(arg), scope)));
  // A method of a list or an object: `totals.extend`.
  const owner = name.parts.length > 1 ? name.parts[0]?.key : undefined;
  if (owner !== undefined && session.variables.value(owner)) {
    maySet([owner], uncertain(given), recorder);
    return;
  }
  const sort = engineProcedure(session.routineKey(name.parts));
  if (sort === "idle" || isRecursive(name.parts, scope)) return;
  // Where it sends the values that it is given is not known.
  const touches = trace(given, "identity").flatMap(({ origin: { table, column } }) =>
    column === null ? [] : { dataset: table.name, column, hides: "downstream" as const },
  );
  const unknown = sort
    ? noteEngineCall(sort, name, args, touches, scope)
    : noteUnknownRoutine(name.parts, name, args, scope, touches);
  if (table) recorder.target(table).rows.add(unknown, "identity");
  setOutputs(args, unknown, scope);
  maySet(receivers, unknown, recorder);
}

/** What is not followed may set any variable that it is given. */
function setOutputs(args: readonly Expression[], unknown: Flow, { recorder }: Scope): void {
  maySet(
    args.flatMap((arg) => variableOf(unlabelled(arg)) ?? []),
    unknown,
    recorder,
  );
}

export function resolveExecute({ sql, args, variables, into }: Execute, scope: Scope): void {
  const { recorder } = scope;
  const { session, source } = recorder;
  const texts = constantTexts(sql, scope);
  resolveValue(sql, scope);
  const bound = args.map((arg, at): [string, Flow] =>
    arg.kind === "labelled"
      ? [arg.label.key, resolveValue(arg.value, scope)]
      : [`$${at + 1}`, resolveValue(arg, scope)],
  );
  if (!texts.exact || session.dynamicDepth >= MAX_DYNAMIC_DEPTH) {
    recorder.action = "execute";
    if (into) recorder.target(tableNamed(into.name, scope)).fills = true;
    const unknown = recorder.unknownValue("dynamic-sql", sql, {
      cause: recorder.dynamicCause(sql),
      message: "SQL is put together as it runs, so it could not be read",
      fix: "Declare what it reads and writes as a step in lineage.yaml.",
      excerpt: source.excerpt(sql.start, sql.end),
      touches: [],
      mentions: [...texts.values.flatMap(mentionedNames), ...namesInArguments(args, scope)],
    });
    for (const variable of variables) recorder.assignments.push([variableName(variable), unknown, UNKNOWN_TEXT]);
    setOutputs(args, unknown, scope);
    return;
  }
  for (const [name, flow] of bound) {
    for (const spelling of [name, name.replace("$", ":")]) session.variables.assign(spelling, flow);
  }
  const passed = bound.map(([name]) => session.variables.value(name));
  const receive = (inner: Scope, relation: Relation): void => {
    if (into) insertRows(inner.recorder, tableNamed(into.name, inner), relation, { listed: into.columns });
    else session.variables.assignRow(variables.map(variableName), relation, inner.recorder);
  };
  session.dynamicDepth++;
  for (const text of texts.values) {
    const statements: Iterable<Statement> = parseScript(
      source.embed(text, sql.start, sql.kind === "literal"),
      session.options.dialect,
    );
    runStatements(statements, session, into || variables.length > 0 ? receive : null);
  }
  session.dynamicDepth--;
  // A parameter that the SQL has set is an output, and goes back to the caller's variable.
  bound.forEach(([name], at) => {
    const given = args[at] && unlabelled(args[at]);
    const value = session.variables.value(name);
    if (given?.kind === "variable" && value && value !== passed[at])
      recorder.assignments.push([given.name, value, UNKNOWN_TEXT]);
  });
}
