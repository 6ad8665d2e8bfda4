// Assignments, blocks, calls and SQL in strings.

import type { Expression, Query } from "../../sql/ast.ts";
import { unlabelled } from "../../sql/ast.ts";
import { parseScript } from "../../sql/grammar/script.ts";
import type { Block, Execute, RoutineCall, Statement, VariableAssignment } from "../../sql/statements.ts";
import { type Flow, NOTHING, shapeOf } from "../flow/flow.ts";
import type { Relation } from "../flow/relation.ts";
import { tableNamed } from "../names/computed-names.ts";
import type { Scope } from "../names/scope.ts";
import { resolveValue } from "../query/expressions.ts";
import { resolveQuery } from "../query/queries.ts";
import type { Session } from "../session.ts";
import { runStatements } from "../statements.ts";
import { insertRows } from "../write/inserts.ts";
import { callRoutine } from "./calls.ts";
import { constantTexts, exactText, mentionedNames, UNKNOWN_TEXT } from "./constant-strings.ts";
import { isRecursive, noteCallsForEffect, noteUnknownRoutine } from "./opaque-calls.ts";
import { NO_TEXT, variableName } from "./variables.ts";

const MAX_DYNAMIC_DEPTH = 3;
const MAX_LOOP_PASSES = 8;
/** The engines' own procedures, which move none of the user's data. */
const SYSTEM_ROUTINE =
  /^(?:sp_(?!msforeach)|xp_|dbms_|utl_|sys\.|msdb\.|master\.|system\$|bq\.|raise_application_error$)|\.sp_(?!msforeach)/;

export function isExpression(value: Expression | Query): value is Expression {
  return "start" in value;
}

export function resolveAssignment({ names, value }: VariableAssignment, scope: Scope): void {
  const { recorder } = scope;
  const { variables } = recorder.session;
  const [name] = names;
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
    if (row) variables.assignRow(names, row, recorder);
    else for (const each of names) recorder.assignments.push([each, flow, constantTexts(value, scope)]);
  }
}

export function runBlock(block: Block, session: Session): void {
  session.control.within(() => runControlled(block, session));
}

function runControlled({ flow, heads, bodies }: Block, session: Session): void {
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
    if (!inLoop) {
      for (let pass = 0, sources = -1; pass < MAX_LOOP_PASSES && sources !== session.variables.sourceCount(); pass++) {
        sources = session.variables.sourceCount();
        session.statements = [];
        session.variables.branch(mayRun);
      }
      session.statements = statements;
    }
    session.variables.branch(mayRun);
    session.inLoop = inLoop;
  }
  session.optional = optional;
  session.blockDepth--;
}

export function resolveCall({ name, args, into }: RoutineCall, scope: Scope): void {
  const { recorder } = scope;
  const { session } = recorder;
  const routine = name.parts.length > 0 ? session.findRoutine(name.parts) : undefined;
  const result = routine && callRoutine(routine, args, scope, name);
  recorder.action = "call";
  recorder.noteCall(name.parts, name.start);
  const table = into && tableNamed(into.name, scope);
  if (table) recorder.target(table).fills = true;
  if (table && result) insertRows(recorder, table, result, { listed: into.columns });
  if (result) return;
  for (const arg of args) resolveValue(unlabelled(arg), scope);
  const key = session.routineKey(name.parts);
  if (SYSTEM_ROUTINE.test(key) || isRecursive(name.parts, scope)) return;
  noteUnknownRoutine(name.parts, name, args, scope);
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
    for (const variable of variables) recorder.assignments.push([variableName(variable), NOTHING, UNKNOWN_TEXT]);
    recorder.gap("dynamic-sql", sql, {
      cause: recorder.dynamicCause(sql),
      message: "SQL is put together as it runs, so it could not be read",
      fix: "Declare what it reads and writes as a step in lineage.yaml.",
      excerpt: source.excerpt(sql.start, sql.end),
      touches: [],
      mentions: texts.values.flatMap(mentionedNames),
    });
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
