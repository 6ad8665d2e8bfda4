// CREATE PROCEDURE, FUNCTION, MACRO and PACKAGE.

import { wordSet } from "../../../model/collections.ts";
import { type Expression, type Identifier, NONE, type Span, type TableName } from "../../ast.ts";
import { Cursor, ParseFailure } from "../../cursor.ts";
import { stringValue } from "../../literals.ts";
import { INERT, type Parameter, type Routine, type Statement, type StatementNode, sequence } from "../../statements.ts";
import type { Token } from "../../tokens.ts";
import { parseArgumentValue, parseOutputColumn } from "../expression/calls.ts";
import { parseExpression } from "../expression/expressions.ts";
import { skipStatement } from "../inert.ts";
import { atLabel, isName, startsNestedQuery } from "../keywords.ts";
import { parseAnyName, parseTableName, toIdentifier } from "../names.ts";
import { parseQuery } from "../query/query.ts";
import { parseQuotedBody, parseStatements } from "../script.ts";
import {
  atTimeZone,
  mayBeRowType,
  parseType,
  phrases,
  skipAngleBrackets,
  skipIfExists,
  skipItem,
  skipPhrase,
} from "../skip.ts";
import { parseBegin, parseOneStatement } from "./blocks.ts";
import { parseRoutineCall } from "./routine-calls.ts";
import { parseDeclarations, parseVariableTable } from "./variables.ts";

const MODES = wordSet("IN OUT INOUT VARIADIC");
const METHOD_WORDS = wordSet("member static constructor map order overriding final not instantiable pragma");
const BODY_STARTS = wordSet("BEGIN RETURN SELECT INSERT UPDATE DELETE REPLACE CALL IF WHILE LOOP REPEAT TRUNCATE");
const SQL_LANGUAGES = new Set(["sql", "plpgsql", ""]);
/** Signs that code in another language runs SQL of its own. */
const RUNS_SQL = /execute|createStatement|\.sql\(|\.table\(|spi_/i;
const NO_ENDERS: ReadonlySet<string> = new Set();
const AFTER_PARAMETER = wordSet(", ) AS");
const BEFORE_OPTION_VALUE = phrases("EXECUTE AS, EXEC AS, ON NULL, RETURNS NULL");

export function newRoutine(name: TableName, body: readonly Statement[]): Routine {
  return {
    kind: "routine",
    sort: "procedure",
    name,
    parameters: NONE,
    resultColumns: NONE,
    resultTable: null,
    trigger: null,
    servesTriggers: false,
    body,
  };
}

/** A type's constructor. It gives each argument as an attribute or, where those are unknown, is made of them all. */
export function newConstructor(name: TableName, attributes: readonly Identifier[], body: Statement[] = []): Routine {
  const parameters = attributes.map(({ key }) => ({ name: key, type: key, output: false }));
  return { ...newRoutine(name, body), sort: "function", parameters, resultColumns: attributes };
}

/** Oracle's `CREATE TYPE t AS OBJECT (a NUMBER)` or `… AS TABLE OF u`, from TYPE. */
export function parseObjectType(p: Cursor): StatementNode {
  const { start } = p.advance();
  const name = parseTableName(p);
  while (!p.atEnd() && p.key !== "(") skipItem(p);
  const members = p.previous.key === "OBJECT" ? p.parenthesized(parseOutputColumn).flat() : NONE;
  while (!p.atEnd()) skipItem(p);
  const attributes = members.filter(({ key }) => !METHOD_WORDS.has(key));
  if (attributes.length === 0 || members.some(({ key }) => key === "constructor")) return newConstructor(name, NONE);
  return newConstructor(name, attributes, [p.statement({ kind: "return", value: null }, start)]);
}

/** The cursor is after PROCEDURE or FUNCTION. */
export function parseRoutine(p: Cursor, sort: "procedure" | "function"): StatementNode {
  skipIfExists(p);
  return parseRoutineDefinition(p, sort, parseTableName(p));
}

/** Snowflake's WITH name AS PROCEDURE … CALL name(…) */
export function parseAnonymousProcedure(p: Cursor): StatementNode {
  const { start } = p.advance();
  const name = parseTableName(p);
  p.expect("AS");
  p.expect("PROCEDURE");
  const definition = p.statement(parseRoutineDefinition(p, "procedure", name), start);
  const call = p.token;
  if (call.key !== "CALL") p.fail("CALL");
  return sequence([definition, p.statement(parseRoutineCall(p, null), call.start)]);
}

function parseRoutineDefinition(p: Cursor, sort: "procedure" | "function", name: TableName): StatementNode {
  if (p.at(";") && p.peek().kind === "number") p.seek(p.peek().end);
  const parameters =
    p.key === "(" ? p.parenthesized(parseParameter) : p.token.kind === "variable" ? p.list(parseParameter) : NONE;
  let routine: Routine = { ...newRoutine(name, NONE), sort, parameters };
  let language = "";
  let quoted: Token | null = null;
  while (!p.atEnd()) {
    const { start } = p.token;
    if (quoted && p.key === "CALL") break;
    if (p.accept("LANGUAGE")) language = parseAnyName(p).key;
    else if (skipPhrase(p, BEFORE_OPTION_VALUE)) p.advance();
    else if (p.accept("RETURNS") || (p.dialect.plsql && p.accept("RETURN"))) routine = parseResult(p, routine);
    else if (p.acceptIf(p.key === "AS" && p.peek().kind === "string")) quoted = p.advance();
    else if (p.accept("AS") || p.accept("IS"))
      return { ...routine, body: [...routine.body, ...parseBody(p, sort, start)] };
    else if (BODY_STARTS.has(p.key) || atLabel(p) || (p.key === "SET" && p.dialect.setBodies)) {
      return { ...routine, body: [...routine.body, ...parseInlineBody(p)] };
    } else skipItem(p);
  }
  // A package's specification only declares it.
  if (!quoted && language === "") return INERT;
  const text = quoted ? stringValue(p.textOf(quoted), p.dialect) : "";
  // Hive's CREATE FUNCTION f AS 'com.example.Class'
  const isClass = language === "" && !p.dialect.expressionBodies && /^[\w.$]+$/.test(text);
  if (!quoted || isClass || !SQL_LANGUAGES.has(language)) {
    if (sort === "function" && !RUNS_SQL.test(text)) return routine;
    return { ...routine, body: [p.statement(foreignBody(language || "another language", name), name.start)] };
  }
  return { ...routine, body: parseBodyAt(p, quoted, sort === "function" && p.dialect.expressionBodies) };
}

function foreignBody(language: string, at: Span): StatementNode {
  return { kind: "unreadable", cause: "dynamic", reason: `a routine written in ${language} may run any SQL`, at };
}

function parseBodyAt(p: Cursor, quoted: Token, isExpression: boolean): Statement[] {
  const { end } = p;
  p.seek(quoted.start);
  const body = (isExpression ? parseQuotedExpression(p) : null) ?? parseQuotedBody(p);
  p.seek(end);
  return body;
}

/** A Snowflake function's body is an expression or a query. */
function parseQuotedExpression(p: Cursor): Statement[] | null {
  const inner = new Cursor(p.source.embed(stringValue(p.textOf(p.token), p.dialect), p.token.start, true), p.dialect);
  if (startsNestedQuery(inner) || inner.key === "BEGIN" || inner.key === "DECLARE") return null;
  try {
    const value = parseExpression(inner);
    return inner.atEnd() ? [inner.statement({ kind: "return", value }, value.start)] : null;
  } catch (error) {
    if (error instanceof ParseFailure) return null;
    throw error;
  }
}

function parseParameter(p: Cursor): Parameter {
  let output = false;
  while (MODES.has(p.key) && p.peek().key !== "," && p.peek().key !== ")")
    output = p.advance().key.endsWith("OUT") || output;
  const { key } = parseAnyName(p);
  if (p.peek().key !== "BEGIN" && !p.startsLine()) p.accept("AS");
  const typed = MODES.has(p.key) ? p.peek(MODES.has(p.peek().key) ? 2 : 1) : p.token;
  noteBorrowedType(p, typed, key);
  const type = typed.kind === "symbol" ? key : p.textOf(typed).toLowerCase();
  while (!AFTER_PARAMETER.has(p.key) && (p.key !== "WITH" || atTimeZone(p))) {
    output ||= p.key === "OUT" || p.key === "OUTPUT";
    if (p.key === "<") skipAngleBrackets(p);
    else skipItem(p);
  }
  return { name: key, type, output };
}

/** Looks ahead at `t.a%TYPE` or `t%ROWTYPE`. In Postgres a table's bare name is its row's type. */
function noteBorrowedType(p: Cursor, first: Token, variable?: string): void {
  const path: Identifier[] = [];
  let token = first;
  for (; isName(token); token = p.after(token)) {
    path.push(toIdentifier(p, token));
    token = p.after(token);
    if (token.key !== ".") break;
  }
  const words = token.key === "%" && p.after(token).key === "TYPE" ? path.splice(-1).map(({ key }) => key) : [];
  if (path.length > 0 && (token.key === "%" || (p.dialect.rowTypes && token.key !== "(" && mayBeRowType(path))))
    p.notes.push({
      kind: words.length > 0 && p.dialect.functionsWrite ? "statement" : "type",
      start: first.start,
      table: path,
      words,
      variable: words.length === 0 ? variable : undefined,
    });
}

function parseResult(p: Cursor, routine: Routine): Routine {
  const { start } = p.token;
  if (p.token.kind === "variable") {
    const resultTable = parseTableName(p);
    return { ...routine, resultTable, body: [p.statement(parseVariableTable(p, resultTable), start)] };
  }
  if (p.accept("TRIGGER")) return { ...routine, servesTriggers: true };
  if (!p.at("TABLE", "(")) {
    noteBorrowedType(p, p.key === "SETOF" ? p.peek() : p.token);
    parseType(p);
    return routine;
  }
  p.advance();
  const resultColumns: Identifier[] = p.parenthesized(parseOutputColumn).flat();
  return { ...routine, resultColumns };
}

function parseInlineBody(p: Cursor): Statement[] {
  p.blockDepth++;
  const body = parseOneStatement(p);
  p.blockDepth--;
  return body;
}

/** What follows AS or IS. */
function parseBody(p: Cursor, sort: "procedure" | "function", start: number): Statement[] {
  if (p.at("EXTERNAL", "NAME") || p.key === "LANGUAGE") {
    const at = p.token;
    skipStatement(p);
    return sort === "procedure" ? [p.statement(foreignBody("another language", at), start)] : [];
  }
  if (p.dialect.plsql) return parseDeclaredBlock(p);
  if (sort === "procedure") return parseBatchBody(p);
  if (p.key === "BEGIN" || p.key === "DECLARE") return parseInlineBody(p);
  p.accept("RETURN");
  const isQuery = p.accept("TABLE") || (p.key !== "(" && startsNestedQuery(p)) || p.dialect.batchBodies;
  const value = isQuery ? parseQuery(p) : parseFunctionValue(p);
  const body = [p.statement({ kind: "return", value }, start)];
  skipStatement(p);
  return body;
}

/** ClickHouse writes a function as a lambda. */
function parseFunctionValue(p: Cursor): Expression {
  return p.dialect.lambdaBodies ? parseArgumentValue(p) : parseExpression(p);
}

/** A T-SQL body runs to the end of its batch. Elsewhere a body is one statement. */
export function parseBatchBody(p: Cursor): Statement[] {
  return p.dialect.batchBodies ? parseStatements(p, NO_ENDERS) : parseInlineBody(p);
}

/** PL/SQL's declarations, then BEGIN … END. */
function parseDeclaredBlock(p: Cursor): Statement[] {
  const statements = parseDeclarations(p);
  const { start } = p.token;
  if (p.key !== "BEGIN") p.fail("BEGIN");
  return [...statements, p.statement(parseBegin(p), start)];
}

export function parsePackage(p: Cursor): StatementNode {
  p.advance();
  p.accept("BODY");
  skipIfExists(p);
  const { parts } = parseTableName(p);
  while (!p.accept("AS") && !p.accept("IS")) skipItem(p);
  const members = parseDeclarations(p).map((member) =>
    member.node.kind === "routine"
      ? {
          ...member,
          node: { ...member.node, name: { ...member.node.name, parts: [...parts, ...member.node.name.parts] } },
        }
      : member,
  );
  const { start } = p.token;
  if (p.key === "BEGIN") return sequence([...members, p.statement(parseBegin(p), start)]);
  p.expect("END");
  if (!p.atEnd()) p.advance();
  return sequence(members);
}

/** Postgres's DO $$ … $$ */
export function parseDo(p: Cursor): StatementNode {
  const keyword = p.advance();
  let language = p.accept("LANGUAGE") ? parseAnyName(p).key : "";
  if (p.token.kind !== "string") return skipStatement(p);
  const quoted = p.advance();
  if (p.accept("LANGUAGE")) language = parseAnyName(p).key;
  return SQL_LANGUAGES.has(language) ? sequence(parseBodyAt(p, quoted, false)) : foreignBody(language, keyword);
}
