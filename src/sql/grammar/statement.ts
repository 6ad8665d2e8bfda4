// Picks the rule for a statement by its first word.

import { wordSet } from "../../model/collections.ts";
import type { Identifier } from "../ast.ts";
import type { Cursor } from "../cursor.ts";
import { INERT, newTable, type StatementNode } from "../statements.ts";
import { applyQueryCommand, parseClientCommand } from "./commands.ts";
import { parseAlter, parseRename } from "./define/alter.ts";
import { parseCreate, parseDrop, parseTruncate } from "./define/create.ts";
import { noteNeeds } from "./define/needs.ts";
import { noteTies } from "./define/ties.ts";
import { noteUniqueKeys } from "./define/unique-keys.ts";
import { INERT_VERBS, PERMISSION_VERBS, skipPermission, skipStatement } from "./inert.ts";
import { endsStatement, startsNestedQuery } from "./keywords.ts";
import { parseTableName } from "./names.ts";
import { parseQuery, parseQueryInParentheses } from "./query/query.ts";
import { parseBegin, parseCaseStatement, parseIf, parseLoop, skipLabel } from "./routine/blocks.ts";
import { parseBareCall, parsePrepare, parseRoutineCall } from "./routine/routine-calls.ts";
import { parseAnonymousProcedure, parseDo } from "./routine/routines.ts";
import {
  parseAssignment,
  parseDeclare,
  parseFetch,
  parseLet,
  parseOpen,
  parsePerform,
  parseReturn,
  parseSet,
  parseSetConfig,
} from "./routine/variables.ts";
import { parseAutocommit, parseInert } from "./session.ts";
import { skipItem, skipParentheses } from "./skip.ts";
import { parseInsertStatement } from "./write/insert.ts";
import {
  parseBulkInsert,
  parseCopy,
  parseExport,
  parseImport,
  parseLoad,
  parseStageTransfer,
  parseUnload,
} from "./write/transfer.ts";

const DIAGNOSTICS_WORDS = wordSet("DIAGNOSTICS STACKED CURRENT");

const AFTER_FINAL_END = new Set([";", "TRANSACTION", "WORK", "CONVERSATION", ""]);
const SESSION_OBJECTS = wordSet("ROLE WAREHOUSE SECONDARY");
const USE_LEVELS = wordSet("DATABASE SCHEMA CATALOG NAMESPACE");
const EXPLAINED_VERBS = wordSet("INSERT UPDATE DELETE MERGE CREATE REPLACE EXECUTE");

export function parseStatement(p: Cursor): StatementNode {
  const first = p.token;
  const node = parseByVerb(p);
  noteTies(p, first, node);
  noteNeeds(p, first, node);
  noteUniqueKeys(p, first, node);
  return node;
}

function parseByVerb(p: Cursor): StatementNode {
  if (p.key === "WITH" && p.peek(3).key === "PROCEDURE") return parseAnonymousProcedure(p);
  if (p.key === "SELECT" || p.key === "WITH") return parseSetConfig(p) ?? parseQueryStatement(p);
  const early = parseClientCommand(p) ?? parseAssignment(p);
  if (early) return early;
  if (skipLabel(p)) return p.atEnd() || p.key === "END" ? INERT : parseInnerStatement(p);
  if (p.acceptBefore("ASYNC", "(")) return { kind: "query", query: parseQueryInParentheses(p) };
  const rule = ruleFor(p);
  if (rule) return rule(p);
  if (PERMISSION_VERBS.has(p.key)) return skipPermission(p);
  if (INERT_VERBS.has(p.key)) return parseInert(p);
  return parseBareCall(p) ?? p.fail("a statement");
}

/** A statement that is part of another: after a label, EXPLAIN or PREPARE. */
export function parseInnerStatement(p: Cursor): StatementNode {
  p.enter();
  return p.leave(parseStatement(p));
}

type StatementParser = (p: Cursor) => StatementNode;

function ruleFor(p: Cursor): StatementParser | null {
  const next = p.peek().key;
  switch (p.key) {
    case "UPDATE":
      return next === "STATISTICS" || next === "EXTENSIONS" ? parseInert : parseQueryStatement;
    case "(":
      return p.peek().kind === "variable" ? skipParameterList : parseQueryStatement;
    case "FROM":
    case "VALUES":
    case "TABLE":
    case "PIVOT":
    case "UNPIVOT":
    case "DELETE":
    case "MERGE":
      return parseQueryStatement;
    case "INSERT":
    case "UPSERT":
      return parseInsertStatement;
    case "REPLACE":
      return next === "TABLE" || next === "VIEW" ? parseCreate : parseInsertStatement;
    case "CREATE":
      return parseCreate;
    case "ALTER":
      return p.at("ALTER", "SESSION", "SET") ? parseAlterSession : parseAlter;
    case "DROP":
      return parseDrop;
    case "TRUNCATE":
      return parseTruncate;
    case "RENAME":
    case "EXCHANGE":
      return parseRename;
    case "CACHE":
      return parseCache;
    case "COPY":
      return parseCopy;
    case "UNLOAD":
      return parseUnload;
    case "LOAD":
      return parseLoad;
    case "BULK":
      return parseBulkInsert;
    // DuckDB's whole-database forms are its BACKUP and RESTORE.
    case "EXPORT":
      return next === "DATABASE" ? parseInert : parseExport;
    case "IMPORT":
      return next === "DATABASE" ? parseInert : parseImport;
    case "PUT":
    case "GET":
      return DIAGNOSTICS_WORDS.has(next) ? parseInert : parseStageTransfer;
    case "USE":
      return parseUse;
    case "EXPLAIN":
    case "SUMMARIZE":
      return parseExplain;
    case "DESCRIBE":
    case "DESC":
      return next === "QUERY" || startsNestedQuery(p, p.peek()) ? parseExplain : parseInert;
    default:
      return proceduralRuleFor(p);
  }
}

function proceduralRuleFor(p: Cursor): StatementParser | null {
  switch (p.key) {
    case "BEGIN":
      return parseBegin;
    case "END":
      // Postgres's other word for COMMIT.
      return p.blockDepth === 0 && AFTER_FINAL_END.has(p.peek().key) ? parseInert : null;
    case "IF":
      return parseIf;
    case "CASE":
      return parseCaseStatement;
    case "WHILE":
    case "LOOP":
    case "REPEAT":
    case "FOR":
    case "FOREACH":
    case "FORALL":
      return parseLoop;
    case "DO":
      return parseDo;
    case "DECLARE":
      return parseDeclare;
    case "LET":
      return parseLet;
    case "SET":
      return parseSet;
    case "OPEN":
      return parseOpen;
    case "FETCH":
      return parseFetch;
    case "PERFORM":
      return parsePerform;
    case "RETURN":
    case "PIPE":
      return parseReturn;
    case "PREPARE":
      return parsePrepare;
    case "CALL":
    case "EXEC":
    case "EXECUTE":
      return (cursor) => parseRoutineCall(cursor, null);
    default:
      return null;
  }
}

/** SQL Server logs a statement's parameters before it: `(@id int)SELECT …` */
function skipParameterList(p: Cursor): StatementNode {
  skipParentheses(p);
  p.seek(p.end, ";");
  return INERT;
}

function parseAlterSession(p: Cursor): StatementNode {
  p.accept("ALTER", "SESSION", "SET");
  return parseAutocommit(p) ?? skipStatement(p);
}

function parseQueryStatement(p: Cursor): StatementNode {
  const query = parseQuery(p);
  return applyQueryCommand(p, query) ?? { kind: "query", query };
}

function parseUse(p: Cursor): StatementNode {
  p.advance();
  if (SESSION_OBJECTS.has(p.key) && !endsStatement(p.peek())) return skipStatement(p);
  const level = USE_LEVELS.has(p.key) && !endsStatement(p.peek()) ? p.advance().key : "";
  const { parts } = parseTableName(p);
  const isDatabase =
    parts.length === 1 && (level === "CATALOG" || (level !== "SCHEMA" && p.dialect.defaultSchema !== null));
  const database: Identifier | null = (isDatabase ? parts[0] : parts.at(-2)) ?? null;
  return { kind: "use", database, schemas: isDatabase ? null : parts.slice(-1) };
}

/** EXPLAIN names its tables without running, unless it is EXPLAIN ANALYZE. */
function parseExplain(p: Cursor): StatementNode {
  const { start, key } = p.advance();
  while (!p.atEnd() && !startsNestedQuery(p) && !EXPLAINED_VERBS.has(p.key)) skipItem(p);
  const runs =
    key === "SUMMARIZE" || /\banaly[sz]e\b(?!\s+(?:false|off|0))/i.test(p.source.text.slice(start, p.token.start));
  if (p.atEnd()) return INERT;
  const node = parseInnerStatement(p);
  return runs || (node.kind === "query" && (node.query.kind === "select" || node.query.kind === "set")) ? node : INERT;
}

/** Spark's CACHE TABLE t AS SELECT … makes a temporary view. */
function parseCache(p: Cursor): StatementNode {
  p.advance();
  p.accept("LAZY");
  if (p.key === "SELECT") return parseQueryStatement(p);
  if (!p.accept("TABLE")) return skipStatement(p);
  const name = parseTableName(p);
  if (p.accept("OPTIONS")) skipParentheses(p);
  if (p.atEnd()) return INERT;
  p.accept("AS");
  return { ...newTable("view", name, parseQuery(p)), temporary: true };
}
