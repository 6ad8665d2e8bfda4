// From an expression to the flow of its value.

import { wordSet } from "../../model/collections.ts";
import { combineKinds, type EdgeKind } from "../../model/edge.ts";
import {
  type Access,
  type Call,
  type Case,
  type ColumnRef,
  type Expression,
  type Identifier,
  type Operation,
  plainIdentifier,
  type SelectItem,
  type Span,
  type Star,
  type Subquery,
  type Window,
} from "../../sql/ast.ts";
import { stringValue } from "../../sql/literals.ts";
import { carrier, either, Flow, field, NOTHING, uncertain } from "../flow/flow.ts";
import { asStruct, column, DerivedRelation, findColumn, type Relation, shapedLike } from "../flow/relation.ts";
import { type Condition, keyPart } from "../flow/row-effects.ts";
import { checkField, noteRefusal } from "../names/column-gaps.ts";
import type { Scope } from "../names/scope.ts";
import { splitName } from "../names/table-names.ts";
import { routineValue } from "../routine/calls.ts";
import { constantTexts, onlyText } from "../routine/constant-strings.ts";
import { unknownFunctionValue } from "../routine/opaque-calls.ts";
import { placeholderValue } from "../routine/unknown-variables.ts";
import { lookUp } from "./external-tables.ts";
import {
  CARRIERS,
  isAggregate,
  isSetReturning,
  maskOf,
  PAIR_BUILDERS,
  ROW_TAKERS,
  STRUCT_BUILDERS,
  steersResult,
} from "./functions.ts";
import { macroValue, noteUnknownColumns } from "./placeholders.ts";
import { resolveQuery } from "./queries.ts";
import { renameColumns, resolveItems } from "./select-list.ts";
import { expandStar } from "./stars.ts";

/** These tell how the statement before went: PL/pgSQL's FOUND, T-SQL's @@ROWCOUNT and PL/SQL's SQL%ROWCOUNT. */
const OUTCOMES = wordSet("found sql sqlrowcount sqlfound sqlnotfound @@rowcount @@row_count");

export function resolveValue(expression: Expression, scope: Scope): Flow {
  const { source } = scope.recorder;
  switch (expression.kind) {
    case "column":
      if (scope.ranges.length === 0 && expression.parts.length === 1 && OUTCOMES.has(expression.parts[0]?.key ?? ""))
        return either(
          [scope.column(expression), scope.recorder.session.control.lastOutcome].filter((flow) => flow !== NOTHING),
        );
      return scope.recorder.macros ? resolveMacro(expression, scope, scope.recorder.macros) : scope.column(expression);
    case "literal":
      return NOTHING;
    case "variable":
      return resolveVariable(expression.name, expression, scope);
    case "operation": {
      if (expression.operator === "array") return resolveArray(expression, scope);
      const names = expression.operands.length === 1 ? expression.types[0]?.fields : undefined;
      if (names) return resolveCast(expression, names, scope);
      const flow = new Flow(source, expression);
      for (const operand of expression.operands) collect(operand, scope, "transformation", flow);
      return flow;
    }
    case "call":
      return resolveCall(expression, scope);
    case "case":
      return resolveCase(expression, scope);
    case "subquery":
      return resolveSubquery(expression, scope);
    case "access":
      return resolveAccess(expression, scope);
    case "struct":
      return resolveStruct(expression.fields, expression, scope);
    case "star":
      return resolveStar(expression, scope);
    case "lambda": {
      // A parameter stands for an element of another argument, which already flows into the call.
      const inner = scope.child();
      inner.locals = expression.parameters.map((name) => column(name, NOTHING));
      return resolveValue(expression.body, inner);
    }
    case "labelled": {
      const flow = resolveValue(expression.value, scope);
      const { key } = expression.label;
      if (key.startsWith("@")) scope.recorder.assignments.push([key, flow, constantTexts(expression.value, scope)]);
      return flow;
    }
  }
}

/** Adds the columns of an expression to `into`, with no node of its own where it needs none. */
export function collect(expression: Expression, scope: Scope, kind: EdgeKind, into: Flow): void {
  if (expression.kind === "literal") return;
  if (expression.kind !== "operation" || expression.operator === "array")
    into.add(resolveValue(expression, scope), kind);
  else {
    const inner = combineKinds(kind, "transformation");
    for (const operand of expression.operands) collect(operand, scope, inner, into);
  }
}

/** Adds a WHERE or ON to `rows`. Each part between ANDs or ORs is its own evidence. Gives the parts' flows. */
export function addCondition(condition: Expression, scope: Scope, kind: EdgeKind, rows: Flow): Condition {
  const operands = condition.kind === "operation" && condition.operator === "logic" ? condition.operands : [condition];
  const parts = operands.map((part) => {
    const flow = new Flow(scope.recorder.source, part);
    collect(part, scope, kind, flow);
    if (flow.inputs.length > 0) rows.add(flow, "identity");
    return flow;
  });
  return { expression: condition, parts };
}

/** Adds conditions that leave rows out. */
export function addFilters(conditions: readonly Expression[], scope: Scope, rows: Flow): void {
  for (const condition of conditions) {
    const resolved = addCondition(condition, scope, "filter", rows);
    scope.recorder.rowEffects?.where(rows, scope.base, resolved);
  }
}

/** Adds LIMIT and its kin. */
export function addLimits(limits: readonly Expression[], scope: Scope, rows: Flow, base: Flow): void {
  for (const limit of limits) addCondition(limit, scope, "filter", rows);
  if (limits.length > 0) scope.recorder.rowEffects?.note(rows, base, "limit");
}

/** ClickHouse's `WITH expression AS name` is read where it is used, once for each scope. */
function resolveMacro(ref: ColumnRef, scope: Scope, macros: Map<string, Expression>): Flow {
  const [name] = ref.parts as [Identifier];
  const expression = ref.parts.length === 1 ? macros.get(name.key) : undefined;
  if (!expression || findColumn(scope.locals, name)) return scope.column(ref);
  // Inside its own expression the name is a column.
  macros.delete(name.key);
  const flow = resolveValue(expression, scope);
  macros.set(name.key, expression);
  scope.locals = [...scope.locals, column(name, flow)];
  return flow;
}

function resolveVariable(name: string, span: Expression, scope: Scope): Flow {
  const { session, source } = scope.recorder;
  // Snowflake's $1 is a staged file's first column.
  if (/^\$\d+$/.test(name) && session.options.dialect.stagedColumns && scope.ranges.length > 0) {
    const [{ relation }] = scope.ranges as [Scope["ranges"][number]];
    const [star] = relation.wildcards;
    // A table's columns have names, and which of the unknown ones this is cannot be told.
    if (star?.flow.origin && star.flow.origin.table.kind !== "file") return uncertain(star.flow);
    if (star) return field(star.flow, plainIdentifier(name), source, span);
    return scope.columnAt(relation, name, span);
  }
  if (OUTCOMES.has(name)) return session.control.lastOutcome;
  if (name.startsWith("{{")) return macroValue(span, scope) ?? placeholderValue(span, scope);
  return session.variables.value(name) ?? session.variables.value(name.slice(1)) ?? placeholderValue(span, scope);
}

function resolveStar(star: Star, scope: Scope): Flow {
  const columns = expandStar(star, scope);
  const repetition = star.repeats && scope.repetition;
  if (!repetition) return asStruct(new DerivedRelation(columns), scope.recorder.source, star);
  repetition.columns = columns;
  return columns[repetition.at]?.flow ?? NOTHING;
}

function resolveArray(expression: Operation, scope: Scope): Flow {
  const flow = carrier(scope.recorder.source, expression);
  const elements = expression.operands.map((element) => resolveValue(element, scope));
  for (const element of elements) flow.add(shapedLike(element, elements[0] as Flow), "transformation");
  return flow;
}

function resolveCase(expression: Case, scope: Scope): Flow {
  const flow = carrier(scope.recorder.source, expression);
  // A result that is no column is a code for its condition, unless that only asks whether there is a value.
  const hasCodes = expression.results.some(({ kind }) => kind !== "column");
  for (const condition of expression.conditions)
    collect(condition, scope, "conditional", hasCodes && !testsPresence(condition) ? flow : steering(flow));
  for (const result of expression.results) flow.add(resolveValue(result, scope), "transformation");
  return flow;
}

/** `a IS NULL`, `a <> ''` and their opposites. */
function testsPresence(condition: Expression): boolean {
  if (condition.kind !== "operation") return false;
  const { operator, operands, signs } = condition;
  if (operator === "logic") return operands.every(testsPresence);
  const [, other] = operands;
  if (other)
    return (
      operands.length === 2 && other.kind === "literal" && other.type === "string" && other.end - other.start === 2
    );
  return /^IS(?:NOT)?NULL$/.test(signs.at(-1) ?? "");
}

/** A part of `value` for the inputs that steer it, and cannot be read back from it. */
function steering(value: Flow): Flow {
  const part = new Flow();
  part.mask = "steering";
  value.add(part, "conditional");
  return part;
}

function resolveSubquery(expression: Subquery, scope: Scope): Flow {
  const { source } = scope.recorder;
  const relation = resolveQuery(expression.query, scope);
  const flow = carrier(source, expression).add(relation.rows, "identity");
  // EXISTS is true or false by its rows alone.
  if (expression.use === "exists") return flow.add(relation.base, "conditional");
  return flow.add(rowValue(relation, expression, scope), "identity");
}

/** A row as a value: its one column, or a struct of several. */
export function rowValue(relation: Relation, span: Span, scope: Scope): Flow {
  const { source } = scope.recorder;
  const columns = relation.columns(source, span);
  return relation.element ?? (columns.length === 1 ? (columns[0]?.flow ?? NOTHING) : asStruct(relation, source, span));
}

function resolveAccess(expression: Access, scope: Scope): Flow {
  const { source, session } = scope.recorder;
  const { base } = expression;
  // Oracle's :new.total
  const row = base.kind === "variable" ? session.variables.path([plainIdentifier(base.name.slice(1))]) : null;
  let flow = row ?? resolveValue(base, scope);
  const [first] = expression.steps;
  if (first && !("index" in first)) checkField(scope.recorder, flow, first);
  for (const step of expression.steps) {
    if (!("index" in step)) flow = field(flow, step, source, expression);
    else {
      flow = carrier(source, expression).add(flow, "transformation");
      collect(step.index, scope, "conditional", flow);
    }
  }
  if (session.options.details && (base.kind === "column" || row)) scope.recorder.named.add(flow, "identity");
  return flow;
}

function resolveStruct(fields: readonly SelectItem[], span: Expression, scope: Scope): Flow {
  const inner = scope.child();
  inner.ranges = scope.ranges;
  const columns = resolveItems(
    fields,
    fields.some(({ expression }) => expression.kind === "star") ? inner : scope,
    false,
  );
  return asStruct(new DerivedRelation(columns), scope.recorder.source, span);
}

function resolveCall(call: Call, scope: Scope): Flow {
  const { source, session } = scope.recorder;
  const { args } = call;
  const name = (call.name[call.name.length - 1] as Identifier).key;
  if (name === "identifier" && args.length === 1) return computedColumn(call, scope);
  if (STRUCT_BUILDERS.has(name) || buildsObject(call)) return resolveStruct(structFields(call, scope), call, scope);
  const [first] = args;
  if (name === "values" && first?.kind === "column")
    return scope.recorder.proposedRow?.named(first.parts[0] as Identifier, source, call) ?? NOTHING;
  // PL/SQL's list(i)
  const list = call.name.length === 1 && session.options.dialect.plsql ? session.variables.value(name) : null;
  if (list) return carrier(source, call).add(list, "transformation");
  const found = session.options.dialect.lookupFunctions ? lookUp(call, name, scope) : null;
  if (found) return found;
  scope.recorder.noteCall(call.name, call.start);
  const aggregates = isAggregate(name);
  const routine = aggregates && call.name.length === 1 ? undefined : session.findRoutine(call.name);
  if (routine) return routineValue(routine, args, call, scope);
  if (session.options.details && isSetReturning(name)) scope.recorder.listCalls.expands = true;
  const flow = new Flow(source, call);
  flow.transparent = CARRIERS.has(name);
  if (session.options.details && isSetReturning(name)) scope.expanding.push(flow);
  const mask = session.options.details ? maskOf(name, aggregates) : null;
  flow.mask = mask;
  if (mask !== null) scope.recorder.masks.add(mask);
  const kind = aggregates ? "aggregation" : "transformation";

  const { all, outer } = scope.references;
  if (countsRows(name, args))
    flow.add(scope.nearest((found) => (found.base === NOTHING ? null : found.base)) ?? NOTHING, kind);
  else {
    for (let at = 0; at < args.length; at++) {
      const arg = args[at] as Expression;
      const row = args.length === 1 && arg.kind === "column" && ROW_TAKERS.has(name) ? asWholeRow(arg, scope) : null;
      if (row) flow.add(row, kind);
      else if (steersResult(name, at, args.length)) collect(arg, scope, "conditional", flow);
      else if (flow.transparent) flow.add(resolveValue(arg, scope), kind);
      else collect(arg, scope, kind, flow);
    }
  }
  flow.add(unknownFunctionValue(call, scope), kind);
  for (const key of call.steering) collect(key, scope, "conditional", steering(flow));
  // A name that its own table has lost falls to the outer query's, and takes the aggregate with it.
  if (aggregates && scope.references.outer > outer && scope.references.outer - outer === scope.references.all - all)
    noteRefusal(scope.recorder, "position", `${name} is given only columns of the outer query`, name);
  if (call.window) {
    const partition = addWindow(call.window, scope, flow);
    scope.recorder.rowEffects?.window(flow, name, scope.base, partition);
  } else if (aggregates) scope.recorder.listCalls.aggregates = true;
  return flow;
}

/** `OBJECT_CONSTRUCT('city', town)`, where each key is written out. */
function buildsObject({ name, args }: Call): boolean {
  const hasKeys = args.every((arg, at) => at % 2 === 1 || (arg.kind === "literal" && arg.type === "string"));
  return PAIR_BUILDERS.has(name.at(-1)?.key ?? "") && hasKeys && args.length > 0;
}

/** `IDENTIFIER('rainfall')` */
function computedColumn(call: Call, scope: Scope): Flow {
  const { start, end, args } = call;
  const { source, session } = scope.recorder;
  const text = onlyText(constantTexts(args[0] as Expression, scope));
  if (text) return scope.column({ kind: "column", start, end, parts: splitName(text, session.options.dialect) });
  noteUnknownColumns(call, source.text.slice(start, end), scope);
  return NOTHING;
}

/** `CAST(ROW(lo, hi) AS ROW(x int, y int))` gives the fields new names, in order. */
function resolveCast(cast: Operation, names: readonly Identifier[], scope: Scope): Flow {
  const { source } = scope.recorder;
  const value = resolveValue(cast.operands[0] as Expression, scope);
  const fields = value.shape?.columns(source, cast);
  if (fields?.length !== names.length) return new Flow(source, cast).add(value, "transformation");
  return asStruct(new DerivedRelation(renameColumns(fields, names)), source, cast);
}

function asWholeRow(ref: ColumnRef, scope: Scope): Flow | null {
  return ref.parts.length === 1 ? scope.wholeRow(ref.parts[0] as Identifier, ref) : null;
}

function countsRows(name: string, args: readonly Expression[]): boolean {
  if (name !== "count" && name !== "count_big") return false;
  return args.every((arg) => arg.kind === "literal" || (arg.kind === "star" && arg.of === null));
}

function structFields({ name, args }: Call, scope: Scope): SelectItem[] {
  if (!PAIR_BUILDERS.has(name.at(-1)?.key ?? "")) {
    return args.map((arg) =>
      arg.kind === "labelled" ? { expression: arg.value, alias: arg.label } : { expression: arg, alias: null },
    );
  }
  const { source, session } = scope.recorder;
  return args.flatMap((label, at): SelectItem[] => {
    const expression = args[at + 1];
    if (at % 2 === 1 || !expression) return [];
    const text =
      label.kind === "literal" && label.type === "string"
        ? stringValue(source.text.slice(label.start, label.end), session.options.dialect)
        : "";
    return [{ expression, alias: plainIdentifier(text) }];
  });
}

/** Gives the flows of its PARTITION BY. */
function addWindow(first: Window, scope: Scope, flow: Flow): Flow[] {
  const partition: Flow[] = [];
  const seen = new Set<Window>();
  for (let window: Window | null = first; window && !seen.has(window); ) {
    seen.add(window);
    for (const key of window.partitionBy) {
      const before = flow.inputs.length;
      collect(key, scope, "window", flow);
      if (scope.recorder.rowEffects) partition.push(keyPart(key, flow.inputs.slice(before)));
    }
    for (const key of window.orderBy) collect(key, scope, "window", flow);
    const base: string | undefined = window.base?.key;
    window = base === undefined ? null : scope.nearest((found) => found.windows?.get(base));
  }
  return partition;
}
