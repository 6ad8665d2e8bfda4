// Declaring and setting variables and cursors.

import { append, wordSet } from "../../../model/collections.ts";
import {
  type Expression,
  type Identifier,
  NONE,
  newSelect,
  operation,
  type Query,
  subquery,
  type TableName,
  unnamed,
} from "../../ast.ts";
import type { Cursor } from "../../cursor.ts";
import { stringValue } from "../../literals.ts";
import {
  assign,
  evaluate,
  INERT,
  newTable,
  type Statement,
  type StatementNode,
  sequence,
  type Use,
  type VariableAssignment,
} from "../../statements.ts";
import { parseElements } from "../define/create-table.ts";
import { parseOutputColumn } from "../expression/calls.ts";
import { parseExpression } from "../expression/expressions.ts";
import { skipStatement } from "../inert.ts";
import {
  endsStatement,
  isName,
  startsAnotherStatement,
  startsNestedQuery,
  startsQuery,
  startsWrite,
  WRITING_VERBS,
} from "../keywords.ts";
import { foldName, parseAnyName, parseName, parsePath, parseTableName } from "../names.ts";
import { parseFrom } from "../query/from.ts";
import { continueQuery, parseQuery } from "../query/query.ts";
import { parseSelect, parseSelectClauses } from "../query/select.ts";
import { parseAutocommit } from "../session.ts";
import { parseType, skipItem } from "../skip.ts";
import { parseBegin, parseOneStatement } from "./blocks.ts";
import { parseDynamicSql } from "./routine-calls.ts";
import { newConstructor, parseRoutine } from "./routines.ts";

const COMPOUND = wordSet("+ - * / % & | ^");
const CURSOR_OPTIONS = wordSet("BINARY INSENSITIVE ASENSITIVE SCROLL NO");
const TYPE_INTRODUCERS = wordSet("IS AS");
const SETTING_SCOPES = wordSet("SESSION LOCAL VAR VARIABLE");
const CONDITION_VERBS = wordSet("IF WHILE CASE RETURN ASSERT PERFORM");
const TYPE_DECLARATIONS = wordSet("TYPE SUBTYPE");
/** Entries of a search path that hold no table of the user's. */
const IMPLICIT_SCHEMAS = new Set(["", "default", "$user", '"$user"', "pg_catalog", "pg_temp"]);
const SETTING = /([\w.:-]+)[ \t]*=[ \t]*([^;\r\n]*)/y;
const LIST_TYPES = wordSet("TABLE VARRAY VARYING");
const HANDLER_BODIES = wordSet(
  "BEGIN SET SELECT INSERT UPDATE DELETE CALL ROLLBACK RESIGNAL SIGNAL RETURN LEAVE GET CLOSE IF",
);

export function parseDeclare(p: Cursor): StatementNode {
  const { start } = p.advance();
  const isSection = p.dialect.declareSections && (p.blockDepth > 0 || p.dialect.topLevelBlocks);
  if (!isSection) return sequence(p.list(() => p.statement(parseDeclaration(p), start)));
  const statements = parseDeclarations(p);
  if (p.key === "BEGIN") statements.push(p.statement(parseBegin(p), start));
  return sequence(statements);
}

/** PL/SQL's and PL/pgSQL's declarations, up to BEGIN. */
export function parseDeclarations(p: Cursor): Statement[] {
  const statements: Statement[] = [];
  while (!p.atEnd() && p.key !== "BEGIN" && p.key !== "END") {
    p.accept("DECLARE");
    const { start } = p.token;
    statements.push(p.statement(parseDeclaration(p), start));
    if (p.previous.key !== ";" && !p.atEnd()) p.fail('";"');
    p.accept(";");
  }
  return statements;
}

function parseDeclaration(p: Cursor): StatementNode {
  const { key } = p.token;
  const next = p.peek();
  if (p.acceptIf(key === "PROCEDURE" || key === "FUNCTION")) {
    p.enter();
    return p.leave(parseRoutine(p, key === "FUNCTION" ? "function" : "procedure"));
  }
  if (key === "PRAGMA") return skipStatement(p);
  if (TYPE_DECLARATIONS.has(key) && TYPE_INTRODUCERS.has(p.peek(2).key)) return parseTypeDeclaration(p);
  if (next.key === "HANDLER") return parseHandler(p);
  if (p.acceptIf(key === "CURSOR")) return parseCursor(p, parseName(p));
  if (next.key === "TABLE" || (next.key === "AS" && p.peek(2).key === "TABLE")) return parseTableVariable(p);
  if (p.accept("OR", "REPLACE") || key === "VARIABLE") p.accept("VARIABLE");
  const names = p.list(parseAnyName);
  while (p.acceptAny(CURSOR_OPTIONS));
  if (p.key === "CURSOR") return parseCursor(p, names[0] as Identifier);
  if (p.accept("ALIAS", "FOR")) return assign([keyOf(names[0])], parseExpression(p));
  if (p.key === "CONDITION" || p.key === "EXCEPTION") return skipStatement(p);
  const isFixed = p.key === "CONSTANT";
  const value = parseInitialValue(p, keyOf(names[0]));
  return { kind: "assign", assignments: names.map((name) => ({ names: [name.key], value, isFixed })) };
}

/** `TYPE r IS RECORD (total orders.total%TYPE)` matters for the types that it borrows, and a list's for its constructor. */
function parseTypeDeclaration(p: Cursor): StatementNode {
  p.advance();
  const name = parseTableName(p);
  const isList = p.dialect.plsql && LIST_TYPES.has(p.peek().key);
  while (!p.atEnd()) {
    if (p.token.kind === "unclosed" || p.key === "SELECT" || startsWrite(p)) p.fail("the statement's end");
    if (isName(p.token) && (p.peek().key === "%" || (p.peek().key === "." && isName(p.peek(2))))) parseType(p);
    else p.advance();
  }
  return isList ? newConstructor(name, NONE) : INERT;
}

function keyOf(name: Identifier | undefined): string {
  return name?.key ?? "";
}

function parseInitialValue(p: Cursor, variable: string): Expression | Query | null {
  if (!p.accept("AS")) p.accept("CONSTANT");
  if (isName(p.token) && p.key !== "DEFAULT") parseType(p, variable);
  if (p.accept("COLLATE")) p.advance();
  p.accept("NOT", "NULL");
  return p.accept("=") || p.accept(":=") || p.accept("DEFAULT") ? parseValue(p) : null;
}

function parseValue(p: Cursor): Expression | Query {
  if (p.accept("CURSOR")) while (!p.accept("FOR")) skipItem(p);
  if (p.key === "SELECT" || (p.key === "WITH" && p.peek().key !== "(")) return parseQuery(p);
  const value = parseExpression(p);
  // PL/pgSQL's `x := a FROM t` is a query without its SELECT.
  if (p.key !== "FROM") return value;
  p.advance();
  return continueQuery(p, parseSelectClauses(p, newSelect([unnamed(value)], parseFrom(p))));
}

function parseTableVariable(p: Cursor): StatementNode {
  const name = parseTableName(p);
  p.accept("AS");
  return parseVariableTable(p, name);
}

/** The `TABLE (…)` of a T-SQL table variable. */
export function parseVariableTable(p: Cursor, name: TableName): StatementNode {
  p.expect("TABLE");
  const table = { ...newTable("table", name), temporary: true };
  parseElements(p, table);
  return table;
}

function parseCursor(p: Cursor, name: Identifier): StatementNode {
  const parameters: Identifier[] = [];
  while (!p.accept("FOR") && !p.accept("IS")) {
    if (p.atEnd() || p.key === "," || startsAnotherStatement(p)) return assign([name.key], null);
    if (p.key === "(") append(parameters, p.parenthesized(parseOutputColumn).flat());
    else skipItem(p);
  }
  const { start } = p.token;
  const value = startsNestedQuery(p) ? parseQuery(p) : parseExpression(p);
  const cursor: StatementNode = { kind: "assign", assignments: [{ names: [name.key], value, isFixed: true }] };
  if (parameters.length === 0) return cursor;
  const declared = parameters.map(({ key }) => p.statement(assign([key], null), start));
  return sequence([...declared, p.statement(cursor, start)]);
}

/** MySQL's DECLARE EXIT HANDLER FOR condition statement */
function parseHandler(p: Cursor): StatementNode {
  while (!HANDLER_BODIES.has(p.key)) skipItem(p);
  return { kind: "block", flow: "branch", heads: NONE, bodies: [parseOneStatement(p), []] };
}

export function parseLet(p: Cursor): StatementNode {
  p.advance();
  return parseDeclaration(p);
}

/** `x := 1`, `new.total := 1`, `list(i) := 1`, and PL/pgSQL's `x = 1`. Null at any other statement. */
export function parseAssignment(p: Cursor): StatementNode | null {
  let token = p.key === ":" ? p.peek() : p.token;
  if (token.kind !== "word" && token.kind !== "quoted" && token.kind !== "variable") return null;
  let isWhole = true;
  for (let depth = 0, steps = 0; steps < 40; steps++) {
    const before = token;
    token = p.after(token);
    if (token.key === "(" || token.key === "[") depth++;
    else if (token.key === ")" || token.key === "]") depth--;
    else if (depth === 0 && token.key !== "." && before.key !== ".") break;
    isWhole = false;
  }
  const equalsAssigns = p.blockDepth > 0 && p.dialect.equalsAssigns && !CONDITION_VERBS.has(p.key);
  if (token.key !== ":=" && !(token.key === "=" && equalsAssigns)) return null;
  p.accept(":");
  const { start } = p.token;
  const path = parsePath(p);
  while (p.token !== token) p.advance();
  p.advance();
  if (p.accept("(", "EXECUTE", "IMMEDIATE")) {
    // Snowflake's result := (EXECUTE IMMEDIATE …)
    const execute = parseDynamicSql(p, null);
    p.expect(")");
    return { ...execute, variables: [{ start, end: token.start, parts: path }] };
  }
  const value = parseValue(p);
  if (isWhole || path.length > 1) return assign([path.map((part) => part.key).join(".")], value);
  // One element is set, and the others stay.
  const old: Expression = { kind: "column", start, end: token.start, parts: path };
  const added = "start" in value ? value : subquery(value, "value", start, p.end);
  return assign([keyOf(path[0])], operation("other", [old, added], { start, end: p.end }));
}

export function parseSet(p: Cursor): StatementNode {
  p.advance();
  const scope = SETTING_SCOPES.has(p.key) && p.peek().key !== "=" ? p.advance().key : null;
  if (p.accept("SEARCH_PATH") || p.accept("SCHEMA")) return parseSearchPath(p, scope === "LOCAL");
  const autocommit = parseAutocommit(p);
  if (autocommit) return autocommit;
  if (p.key === "(") {
    const names = p.parenthesized(parseAnyName).map((name) => name.key);
    p.expect("=");
    return assign(names, parseExpression(p));
  }
  const isVariable = p.token.kind === "variable" || (p.blockDepth > 0 && isName(p.token)) || p.dialect.bareVariables;
  if (isVariable && atSetOperator(p)) return { kind: "assign", assignments: p.list(parseSetItem) };
  return parseSetting(p);
}

function atSetOperator(p: Cursor): boolean {
  let token = p.peek();
  while (token.key === ".") token = p.after(p.after(token));
  return token.key === "=" || token.key === ":=" || (COMPOUND.has(token.key) && p.after(token).key === "=");
}

function parseSetItem(p: Cursor): VariableAssignment {
  p.acceptIf((SETTING_SCOPES.has(p.key) || p.key === "GLOBAL") && isName(p.peek()));
  const { start } = p.token;
  const name = parsePath(p)
    .map((part) => part.key)
    .join(".");
  const old: Expression = { kind: "variable", start, end: p.end, name };
  const compound = COMPOUND.has(p.key) ? p.advance().key : null;
  if (!p.accept(":=")) p.expect("=");
  if (p.accept("ON")) return { names: [name], value: null };
  if (compound === null) return { names: [name], value: parseValue(p) };
  return {
    names: [name],
    value: operation(compound === "+" ? "concat" : "other", [old, parseExpression(p)], { start, end: p.end }),
  };
}

/** A session setting. Hive's may be used later as `${name}`, so its text is kept. */
function parseSetting(p: Cursor): StatementNode {
  SETTING.lastIndex = p.token.start;
  const [, name, text] = (p.dialect.optionalSemicolons ? null : SETTING.exec(p.source.text)) ?? [];
  if (name === undefined || text === undefined || /\(\s*(?:select\b|with\b|$)/i.test(text) || text === "") {
    if (p.atEnd()) p.fail("a setting");
    p.advance();
    return skipStatement(p);
  }
  p.seek(SETTING.lastIndex);
  skipStatement(p);
  return assign([name.toLowerCase().replace(/^\w+:/, "")], { kind: "text", text: text.trim() });
}

/** `SELECT set_config('search_path', 'a, b', false)`, with nothing beside it. Null at any other query. */
export function parseSetConfig(p: Cursor): StatementNode | null {
  const call = p.peek().key === "PG_CATALOG" ? 3 : 1;
  if (p.peek(call).key !== "SET_CONFIG" || p.textOf(p.peek(call + 2)) !== "'search_path'") return null;
  const [path, isLocal, close] = [p.peek(call + 4), p.peek(call + 6), p.peek(call + 7)];
  if (path.kind !== "string" || p.textOf(path) === "''" || !endsStatement(p.after(close))) return null;
  const use = { ...pathOf(schemasIn(stringValue(p.textOf(path), p.dialect), p)), local: isLocal.key === "TRUE" };
  p.seek(close.end);
  return use;
}

function parseSearchPath(p: Cursor, local: boolean): Use {
  if (!p.accept("TO")) p.accept("=");
  const schemas: Identifier[] = [];
  do {
    if (p.token.kind === "string") append(schemas, schemasIn(p.string(), p));
    else schemas.push(p.accept(":") ? { ...parseAnyName(p), form: "placeholder" } : parseAnyName(p));
  } while (p.accept(","));
  return { ...pathOf(schemas), local };
}

function schemasIn(list: string, { dialect }: Cursor): Identifier[] {
  return list.split(",").map((name) => foldName(name.trim(), true, dialect));
}

function pathOf(schemas: readonly Identifier[]): Use {
  return { kind: "use", database: null, schemas: schemas.filter(({ key }) => !IMPLICIT_SCHEMAS.has(key)) };
}

export function parseOpen(p: Cursor): StatementNode {
  p.advance();
  p.accept(":");
  while (p.acceptAny(CURSOR_OPTIONS) || p.accept("GLOBAL"));
  const cursor = parseTableName(p);
  while (p.acceptAny(CURSOR_OPTIONS));
  if (!p.accept("FOR")) return skipStatement(p, true);
  if (startsNestedQuery(p)) return assign([keyOf(cursor.parts[0])], parseQuery(p));
  p.accept("EXECUTE");
  return { ...parseDynamicSql(p, null), variables: [cursor] };
}

/** FETCH NEXT FROM cursor INTO a, b */
export function parseFetch(p: Cursor): StatementNode {
  p.advance();
  while ((p.peek().key !== "INTO" && p.peek().key !== "BULK") || WRITING_VERBS.has(p.key)) {
    if (p.atEnd() || startsAnotherStatement(p)) return INERT;
    if (startsWrite(p) || p.key === "SELECT") p.fail("INTO");
    p.advance();
  }
  const { start, end } = p.token;
  const cursor: Expression = { kind: "variable", start, end, name: parseAnyName(p).key };
  p.accept("BULK", "COLLECT");
  p.expect("INTO");
  const names = p.list(parseTableName).map((name) => name.parts.map((part) => part.key).join("."));
  if (p.accept("LIMIT")) parseExpression(p);
  return assign(names, cursor);
}

export function parsePerform(p: Cursor): StatementNode {
  return evaluate(continueQuery(p, parseSelect(p)));
}

/** RETURN, PL/pgSQL's RETURN QUERY and RETURN NEXT, and PL/SQL's PIPE ROW. */
export function parseReturn(p: Cursor): StatementNode {
  p.notes.push({ kind: "exit", start: p.advance().start });
  if (p.acceptBefore("NEXT", ";")) return { kind: "return", value: null };
  if (!p.accept("NEXT") && !p.accept("ROW") && p.peek().key !== ";") p.accept("QUERY");
  if (p.acceptIf(p.key === "EXECUTE" && !p.dialect.optionalSemicolons)) return parseDynamicSql(p, null);
  const isQuery = startsQuery(p) && p.key !== "TABLE" && !(p.dialect.optionalSemicolons && p.blockDepth > 0);
  if (isQuery) return { kind: "return", value: parseQuery(p) };
  if (p.atEnd() || p.key === "END" || startsAnotherStatement(p)) return INERT;
  p.accept("TABLE");
  const value = parseValue(p);
  return {
    kind: "return",
    value: value.kind === "subquery" && value.use === "value" ? continueQuery(p, value.query) : value,
  };
}
