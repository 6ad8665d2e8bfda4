// Runs a script's statements in order.

import { wordSet } from "../model/collections.ts";
import type { TokenFacts } from "../model/step.ts";
import type { Into, Query } from "../sql/ast.ts";
import { statementDigests } from "../sql/digests.ts";
import type { Statement, StatementNode } from "../sql/statements.ts";
import { carrier, NOTHING } from "./flow/flow.ts";
import { EMPTY_RELATION, type Relation } from "./flow/relation.ts";
import { TRIGGER_ROW } from "./flow/table.ts";
import { ResolveLimit } from "./limit.ts";
import { tableNamed } from "./names/computed-names.ts";
import { Scope } from "./names/scope.ts";
import { splitName } from "./names/table-names.ts";
import { resolveQuery } from "./query/queries.ts";
import { Recorder } from "./recorder.ts";
import type { ResolvedScript, ResolveOptions } from "./resolved.ts";
import { noteCallsForEffect } from "./routine/opaque-calls.ts";
import { isExpression, resolveAssignment, resolveCall, resolveExecute, runBlock } from "./routine/procedural.ts";
import { namedResult, resolveRoutine, returnedValue, returnRows } from "./routine/routines.ts";
import { variableName } from "./routine/variables.ts";
import { Session } from "./session.ts";
import { skippedNameGap } from "./skipped-text.ts";
import { timingOf } from "./timing.ts";
import { crossCheck, noteGarbledName, noteSkipped, resolveUnreadable } from "./unread.ts";
import { writeColumns } from "./write/inserts.ts";
import {
  createFrom,
  noteSchemaMove,
  resolveAlter,
  resolveCreate,
  resolveDrop,
  resolveRename,
} from "./write/table-definitions.ts";

const READING_QUERIES = wordSet("pipeline values");

/** Takes the rows of a bare SELECT. */
type Receiver = (scope: Scope, relation: Relation) => void;

/** Stands among statements, and resolves what is no SQL, such as the lineage that a log reports. */
export type Interlude = (session: Session) => void;

export function resolveScript(items: Iterable<Statement | Interlude>, options: ResolveOptions): ResolvedScript {
  const session = new Session(options);
  const { target } = options;
  const all = target === undefined ? undefined : [...items];
  const last = all?.findLast((item) => "node" in item && item.node.kind === "query" && onlyReads(item.node.query));
  const fill: Receiver = ({ recorder }, relation) =>
    createFrom(recorder, session.names.table(splitName(target ?? "", options.dialect), "permanent"), relation, false);
  for (const item of all ?? items) {
    if ("node" in item) runStatements([item], session, item === last ? fill : null);
    else item(session);
  }
  return {
    statements: session.statements,
    datasets: session.names.datasets,
    routines: [...new Set(session.routines.values())],
    definitions: session.definitions,
    includes: session.includes,
    constraints: session.constraints,
  };
}

function onlyReads(query: Query): boolean {
  if (query.kind === "with") return onlyReads(query.body);
  // `SELECT a INTO t FROM s UNION …` fills `t`.
  if (query.kind === "set") return onlyReads(query.first);
  return query.kind === "select" ? query.into === null : READING_QUERIES.has(query.kind);
}

export function runStatements(
  statements: Iterable<Statement>,
  session: Session,
  receiver: Receiver | null = null,
): void {
  for (const statement of statements) {
    let recorder = new Recorder(session, statement.source, statement);
    const before = session.statements.length;
    session.variables.beginStatement();
    try {
      resolveNode(statement.node, new Scope(recorder, null), receiver);
    } catch (error) {
      // The grammar limits nesting, but names can still chain deeper than the stack: CTEs that each use a later one.
      if (!(error instanceof ResolveLimit || error instanceof RangeError)) throw error;
      recorder = new Recorder(session, statement.source, statement);
      const reason = error instanceof ResolveLimit ? error.message : "its parts depend on each other too deeply";
      resolveUnreadable({ kind: "unreadable", cause: "limit", reason, at: statement }, recorder);
    }
    if (statement.skipped.length > 0) noteSkipped(statement, recorder);
    noteGarbledName(statement, recorder);
    const readEarlier = session.variables.tablesBehindUsed();
    applyAssignments(recorder);
    session.lastResult = recorder.result;
    const resolved = recorder.finish(session.options.details ? readNotes(statement, recorder) : undefined);
    if (session.options.details) followControl(statement, recorder);
    // A block or a routine has added its inner statements, and is no statement besides them.
    if (session.statements.length > before && resolved.edges.length + resolved.gaps.length === 0) continue;
    const mismatch =
      session.options.crossCheck &&
      resolved.action !== "" &&
      resolved.action !== "unread" &&
      crossCheck(statement, resolved, session);
    const timing = session.options.details ? timingOf(statement, resolved, readEarlier, session) : undefined;
    const skipped = session.options.details && skippedNameGap(statement, resolved, recorder);
    const gaps = [...resolved.gaps, mismatch, skipped].filter((gap) => !!gap);
    session.statements.push({ ...resolved, timing, gaps });
  }
}

/** Takes in what the grammar noted, and gives the statement's digests. A block or a routine has those of its parts. */
function readNotes(statement: Statement, recorder: Recorder): TokenFacts | undefined {
  const { names, options, constraints, variables, routine } = recorder.session;
  const { node, source, notes = [] } = statement;
  for (const note of notes) {
    if (note.kind === "call") recorder.noteCall(note.name, note.start);
    else if ("table" in note) {
      const { kind, table, words, start, name, variable } = note;
      // A script's LOCK or DESCRIBE may have run once, long ago. A routine's runs again, and a log says when its own did.
      if (kind === "command" && !routine && !options.parametersAreValues) continue;
      constraints.push({
        kind,
        dataset: table.length > 0 ? names.table(table).key : "",
        words:
          variable === undefined
            ? words
            : (recorder.bodyVariables?.fieldsOf(variable) ?? variables.declareRecord(variable)),
        name,
        inRoutine: kind === "upsert" && routine ? true : undefined,
        line: source.lineAt(start),
      });
      if (note.cascades && (node.kind === "createTable" || node.kind === "alterTable"))
        recorder.steer(names.table(node.name.parts), recorder.open(names.table(table), node.name).base);
    }
  }
  if (node.kind === "block" || node.kind === "routine" || node.kind === "inert") return undefined;
  return variables.endStatement(statementDigests(statement, options.dialect));
}

function followControl({ node, notes = [] }: Statement, recorder: Recorder): void {
  const { control } = recorder.session;
  if (recorder.hasOutcome()) control.lastOutcome = recorder.outcome();
  if (node.kind !== "return" && !notes.some(({ kind }) => kind === "exit" || kind === "jump")) return;
  // `EXIT WHEN done`
  if (node.kind === "assign") control.heedLast();
  control.noteExit();
}

function applyAssignments(recorder: Recorder): void {
  const { variables, routine, names, control, optional, options } = recorder.session;
  for (const [name, flow, texts] of recorder.assignments) {
    const isSteered = optional && options.details && control.current !== NOTHING;
    variables.assign(name, isSteered ? carrier().add(flow, "identity").add(control.current, "identity") : flow, texts);
    // A trigger's `new.total := …` sets a column of its table.
    if (routine && name.startsWith("new."))
      recorder.target(routine.trigger?.table ?? names.standIn(TRIGGER_ROW)).feed(name.slice("new.".length), flow);
  }
}

function resolveNode(node: StatementNode, scope: Scope, receiver: Receiver | null): void {
  const { recorder } = scope;
  const { session } = recorder;
  switch (node.kind) {
    case "query":
      noteCallsForEffect(node.query, false, scope);
      deliver(resolveQuery(node.query, scope), scope, receiver);
      break;
    case "createTable":
      resolveCreate(node, scope);
      break;
    case "alterTable":
      resolveAlter(node, scope);
      break;
    case "drop":
      resolveDrop(node.names, scope);
      break;
    case "truncate":
      recorder.action = "truncate";
      for (const name of node.names) recorder.target(tableNamed(name, scope));
      break;
    case "rename":
    case "swap":
      resolveRename(node.pairs, node.kind === "swap", scope);
      break;
    case "moveAll":
      noteSchemaMove(node, recorder);
      break;
    case "unload":
      runStatements(node.body, session, (inner, relation) => exportRows(node.location, relation, inner.recorder));
      break;
    case "use":
      session.names.use(node.database, node.schemas);
      break;
    case "assign":
      for (const assignment of node.assignments) resolveAssignment(assignment, scope);
      break;
    case "block":
      runBlock(node, recorder);
      break;
    case "routine":
      resolveRoutine(node, scope);
      break;
    case "call":
      resolveCall(node, scope);
      break;
    case "execute":
      resolveExecute(node, scope);
      break;
    case "return": {
      const { value } = node;
      // A trigger that returns no row keeps that row out of its table.
      if (value?.kind === "literal" && session.routine)
        recorder.steer(session.names.standIn(TRIGGER_ROW), session.control.current);
      if (value === null) deliver(namedResult(recorder), scope, null);
      else deliver(isExpression(value) ? returnedValue(value, scope) : resolveQuery(value, scope), scope, null);
      break;
    }
    case "spool":
      session.spool = node.location === null ? null : { location: node.location, once: node.once };
      break;
    case "include":
      session.names.shareAll();
      session.includes.push({ path: node.path, line: recorder.source.lineAt(recorder.span.start) });
      break;
    case "unreadable":
      resolveUnreadable(node, recorder);
      break;
    case "prepare":
      resolveNode(node.statement, scope, receiver);
      break;
    case "session":
    case "inert":
      break;
  }
}

/** Sends a query's rows where the statement, the client or the routine around it says. */
function deliver(relation: Relation, scope: Scope, receiver: Receiver | null): void {
  const { recorder } = scope;
  const { session } = recorder;
  recorder.tested.add(relation.rows, "identity");
  if (recorder.into) deliverInto(recorder.into, relation, scope);
  else if (relation === EMPTY_RELATION) return;
  else if (recorder.assignments.length > 0 && session.options.dialect.equalsSetsVariables) {
    // T-SQL's SELECT @a = x returns nothing, and its WHERE decides the values.
    recorder.assignments.forEach(([name, flow, texts], at) => {
      recorder.assignments[at] = [name, carrier().add(flow, "identity").add(relation.rows, "identity"), texts];
    });
  } else if (receiver) receiver(scope, relation);
  else if (session.spool) {
    exportRows(session.spool.location, relation, recorder);
    if (session.spool.once) session.spool = null;
  } else {
    recorder.action ||= "select";
    recorder.result = relation;
    if (session.routine) returnRows(recorder, relation);
    else {
      const columns = relation.columns(recorder.source, recorder.span);
      writeColumns(recorder, null, columns, relation.rows);
      recorder.results = columns.map(({ name }) => name);
    }
  }
}

function exportRows(location: string, relation: Relation, recorder: Recorder): void {
  recorder.action = "export";
  writeColumns(
    recorder,
    recorder.session.names.file(location),
    relation.columns(recorder.source, recorder.span),
    relation.rows,
  );
}

function deliverInto(into: Into, relation: Relation, scope: Scope): void {
  const { recorder } = scope;
  const { variables, options, blockDepth } = recorder.session;
  if (into.kind === "file") exportRows(into.location, relation, recorder);
  else {
    const names = into.names.map(variableName);
    const [first = ""] = names;
    const inProcedure = blockDepth > 0 && !options.dialect.intoMakesTables && !into.temporary && !first.startsWith("#");
    const isVariable =
      options.dialect.intoVariables ||
      inProcedure ||
      names.length > 1 ||
      first.startsWith("@") ||
      variables.value(first) !== null;
    const [name] = into.names;
    if (isVariable || !name) variables.assignRow(names, relation, recorder);
    else
      createFrom(
        recorder,
        tableNamed(name, scope, into.temporary ? "temporary" : "permanent"),
        relation,
        into.temporary,
      );
  }
}
