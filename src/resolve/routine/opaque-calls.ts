// Calls that cannot be followed: to a routine that nothing defines, or to one that was not read in full.

import type { Touch } from "../../model/gap.ts";
import {
  type Call,
  type Expression,
  type Identifier,
  type Query,
  type Span,
  type TableName,
  unlabelled,
} from "../../sql/ast.ts";
import { either, type Flow, NOTHING } from "../flow/flow.ts";
import type { Scope } from "../names/scope.ts";
import { datasetRef } from "../names/table-names.ts";
import type { Recorder } from "../recorder.ts";
import type { RoutineSummary } from "../resolved.ts";
import { constantTexts, mentionedNames, UNKNOWN_TEXT } from "./constant-strings.ts";
import { isEngineFunction } from "./engine-functions.ts";
import type { EngineProcedure } from "./engine-procedures.ts";

/** Every function in one of these is the engine's: `net.host(url)`, `dbms_random.value()`. */
const ENGINE_SCHEMA =
  /^(?:pg_catalog|information_schema|sys|sysibm|system|standard|snowflake|(?:dbms|utl|sdo)_\w+|net|safe|hll_count|kll_quantiles|keys|aead|ml|ai|obj|geography|geometry|hierarchyid)$/;
/** Extensions put their functions here, and so do people. */
const EXTENSION_SCHEMA = /^(?:public|extensions|postgis|main)$/;
/** `refresh_marts` and the like, whose names give an order. */
const ORDER =
  /^(?:(?:f|fn|sp|usp)_)?(?:refresh|(?:re)?load|run|(?:re)?build|update|insert|upsert|merge|sync|process|populate|fill|create|archive|import|export|etl)(?:_|$)/;

const ADD_IT =
  "Add the file that creates it to the scan, or declare what it reads and writes as a step in lineage.yaml.";

/** The value of a scalar function that the scan does not define, beyond what its arguments give it. */
export function unknownFunctionValue(call: Call, scope: Scope): Flow {
  if (!isSomeones(call, scope)) return NOTHING;
  const routine = nameOf(call.name, scope);
  return scope.recorder.unknownValue("opaque-call", call, {
    cause: { type: "unknown-routine", routine },
    message: `${routine} is called, and its definition was not found`,
    fix: `${ADD_IT} If it reads no table, accept the gap.`,
    touches: [],
    mentions: namesInArguments(call.args, scope),
    // A bare name is as likely to be an extension's, which reads no table.
    projectWide: call.name.length > 1,
  });
}

/** False for the engine's functions, and for a method of a column or a variable: `shape.area()`. */
function isSomeones({ name, window, distinct, args, start }: Call, scope: Scope): boolean {
  const { options, variables } = scope.recorder.session;
  const [first, last] = [name[0], name.at(-1)] as [Identifier, Identifier];
  if (window || distinct || last.form === "placeholder" || isRecursive(name, scope)) return false;
  // In `parse(text).root()` the method's object stands as its first argument.
  if (options.dialect.plsql && args[0]?.start === start) return false;
  if (name.length === 1) return options.dialect.bareUserFunctions && !isEngineFunction(last.key);
  if (ENGINE_SCHEMA.test(first.key) || (EXTENSION_SCHEMA.test(first.key) && isEngineFunction(last.key))) return false;
  return !variables.value(first.key) && !(name.length > 2 && scope.findRange(name, 1));
}

export function isRecursive(name: readonly Identifier[], { recorder: { session } }: Scope): boolean {
  return `.${session.routine?.name.name}`.toLowerCase().endsWith(`.${session.routineKey(name)}`);
}

/**
 * `SELECT refresh_marts()` is run for what it does, so it counts as a procedure's call. That is taken to be so where
 * the result is thrown away, or where there is no FROM and the function has a schema or its name gives an order.
 */
export function noteCallsForEffect(query: Query, discarded: boolean, scope: Scope): void {
  const { session } = scope.recorder;
  if (!session.options.dialect.functionsWrite || query.kind !== "select" || (query.from.length > 0 && !discarded))
    return;
  for (const { expression: call } of query.items) {
    if (call.kind !== "call") continue;
    const mayWrite =
      (discarded && query.from.length === 0) || call.name.length > 1 || ORDER.test(call.name[0]?.key ?? "");
    if (mayWrite && isSomeones(call, scope) && !session.findRoutine(call.name))
      noteUnknownRoutine(call.name, call, call.args, scope);
  }
}

/** A procedure or a table function that nothing defines. Gives the value of whatever it returns. */
export function noteUnknownRoutine(
  name: readonly Identifier[],
  span: Span,
  args: readonly Expression[],
  scope: Scope,
  touches: readonly Touch<string>[] = [],
): Flow {
  const routine = name.length > 0 ? nameOf(name, scope) : scope.recorder.source.text.slice(span.start, span.end);
  return scope.recorder.unknownValue("dynamic-sql", span, {
    cause: { type: "unknown-routine", routine },
    message: `${routine} is called, and its definition was not found`,
    fix: ADD_IT,
    touches,
    mentions: namesInArguments(args, scope),
  });
}

/** The engine's own procedure, which may use a table that a string names: `xp_cmdshell 'bcp orders out …'`. */
export function noteEngineCall(
  sort: EngineProcedure,
  name: TableName,
  args: readonly Expression[],
  touches: readonly Touch<string>[],
  scope: Scope,
): Flow {
  const { recorder } = scope;
  const mentions = namesInArguments(args, scope);
  const runsSql = sort === "runs SQL";
  return recorder.unknownValue(runsSql ? "dynamic-sql" : "unfollowed", name, {
    cause: runsSql
      ? recorder.dynamicCause(recorder.span)
      : { type: "skipped-name", tokens: recorder.outline(recorder.span) },
    message: `What ${nameOf(name.parts, scope)} does with its arguments is not followed`,
    fix: "Declare what it reads and writes as a step in lineage.yaml, or accept the gap.",
    touches,
    mentions,
    onlyIfTouching: runsSql ? undefined : true,
  });
}

/** What a routine's gaps may add to its result. They may also use any table that a string argument names. */
export function unreadPartOf(routine: RoutineSummary, args: readonly Expression[], scope: Scope, span: Span): Flow {
  if (!routine.partial && !routine.hasUnknowns) return NOTHING;
  const { name } = routine.name;
  return scope.recorder.unknownValue("opaque-call", span, {
    cause: { type: "partly-read-routine", routine: name },
    message: `${name} is called, and not all that it does could be read`,
    fix: "Close the gaps in its body, or declare what the call reads and writes as a step in lineage.yaml.",
    touches: [],
    mentions: namesInArguments(args, scope),
    onlyIfTouching: true,
  });
}

/** Adds an unknown value to those of `names` that are variables. */
export function maySet(names: readonly string[], unknown: Flow, { session, assignments }: Recorder): void {
  for (const name of names) {
    const known = session.variables.value(name) ?? (name.startsWith("@") ? NOTHING : null);
    // Its text stays, so that `log(sql); EXECUTE sql` is still read.
    if (known) assignments.push([name, either([known, unknown]), session.variables.texts(name) ?? UNKNOWN_TEXT]);
  }
}

/** The dotted names in the arguments that are strings, or variables that hold one. */
export function namesInArguments(args: readonly Expression[], scope: Scope): string[] {
  return args.flatMap((arg) => constantTexts(unlabelled(arg), scope).values.flatMap(mentionedNames));
}

function nameOf(parts: readonly Identifier[], { recorder }: Scope): string {
  return datasetRef(parts, recorder.session.options.dialect).name;
}
