// One item of a FROM list: a table, a subquery, a function or a file, with its alias and hints.

import { wordSet } from "../../../model/collections.ts";
import {
  type Call,
  clauseAt,
  type Expression,
  type FromItem,
  type FromSource,
  fromItem,
  type Identifier,
  NONE,
  plainIdentifier,
  type Span,
  type TableFunction,
  type TableName,
} from "../../ast.ts";
import type { Cursor } from "../../cursor.ts";
import { parseArgumentValue, parseCall, parseOutputColumn } from "../expression/calls.ts";
import { parseConjunct } from "../expression/expressions.ts";
import { parseOperand } from "../expression/operands.ts";
import { atClause, atLabel, isName, startsNestedQuery, startsQuery, WRITING_VERBS } from "../keywords.ts";
import { parseStage } from "../locations.ts";
import { parseAlias, parseName, parseNames, parseTableName } from "../names.ts";
import { skipItem, skipParentheses } from "../skip.ts";
import { parseFrom } from "./from.ts";
import { continueQuery, continuesQuery, parseQuery } from "./query.ts";
import { atReshape, parseReshapes } from "./reshape.ts";
import { parseSampleSize } from "./select.ts";

const FILE_FORMATS = wordSet("csv json parquet orc avro text delta binaryfile");
const FILE_NAME = /[/\\]|\.(?:csv|tsv|json|jsonl|ndjson|parquet|xlsx)(?:\.\w+)?$/i;
const TABLE_HINTS =
  wordSet(`NOLOCK READUNCOMMITTED READCOMMITTED REPEATABLEREAD SERIALIZABLE HOLDLOCK UPDLOCK ROWLOCK PAGLOCK
  TABLOCK TABLOCKX XLOCK READPAST NOWAIT NOEXPAND`);
const PREFIXES = wordSet("LATERAL ONLY STREAM");
const VERSION_KINDS = wordSet("SYSTEM_TIME SYSTEM_VERSION VERSION TIMESTAMP SYSTEM");
const VERSION_WORDS = wordSet("TIME AS OF FROM TO BETWEEN AND CONTAINED IN SCN TIMESTAMP");
const CLAUSE_WORDS = wordSet("LEFT RIGHT FULL GROUP ORDER LIMIT");

const TRAVEL_WORDS = wordSet("AT BEFORE CHANGES END");
const HINT_WORDS = wordSet("TABLESAMPLE SAMPLE USE FORCE IGNORE INDEXED PARTITION");

export function parseTableReference(p: Cursor): FromItem {
  p.enter();
  const lateral = p.key === "LATERAL" || p.previous.key === "APPLY";
  if (PREFIXES.has(p.key) && (p.peek().key === "(" || (isName(p.peek()) && !isFollowedByClause(p)))) p.advance();
  // DuckDB's `alias: t`, and T-SQL's `::function()`
  const alias = atLabel(p) && p.peek(2).start > p.peek().end ? parseName(p) : null;
  p.accept(alias ? ":" : "::");
  const item = fromItem(parseSource(p), alias);
  item.lateral = lateral;
  parseTableSuffixes(p, item);
  return p.leave(atReshape(p) ? parseReshapes(p, [item]) : item);
}

function isFollowedByClause(p: Cursor): boolean {
  return CLAUSE_WORDS.has(p.peek().key);
}

function parseSource(p: Cursor): FromSource {
  const { token } = p;
  if (token.key === "(") return parseParenthesizedSource(p);
  if (token.key === "VALUES" && startsQuery(p)) return { kind: "query", query: parseQuery(p) };
  if (p.at("TABLE", "(")) return parseTableWrapper(p);
  if (p.accept("ROWS", "FROM"))
    return tableFunction(plainIdentifier("rows"), p.parenthesized(parseRowsFromItem), token);
  if (p.dialect.unnestsPaths && p.acceptIf(token.key === "UNPIVOT" && isName(p.peek()))) {
    // Redshift's UNPIVOT t.object AS value AT name
    const object = parseOperand(p);
    return tableFunction(plainIdentifier("unnest"), [object], object);
  }
  if (p.accept("{", "OJ")) {
    const items = parseFrom(p);
    p.expect("}");
    return { kind: "group", items };
  }
  const location = p.dialect.stages || p.source.text.charAt(token.end) === "/" ? parseStage(p) : null;
  if (location !== null) {
    skipParentheses(p);
    return { kind: "file", location };
  }
  if (token.kind === "string" && !p.dialect.stringTableNames) return { kind: "file", location: p.string() };
  const name = parseTableName(p);
  if (!name.computed && atArguments(p)) {
    const source = callSource(p, name);
    // T-SQL's OPENDATASOURCE(…).db.schema.t
    return p.accept(".") ? { kind: "table", name: parseTableName(p) } : source;
  }
  if (p.key === "*") p.advance();
  return tableOrFile(name);
}

/** Tells a function's arguments from `t (NOLOCK)`, and from a next statement in parentheses. */
function atArguments(p: Cursor): boolean {
  if (p.key !== "(" || TABLE_HINTS.has(p.peek().key)) return false;
  return !(p.dialect.optionalSemicolons && p.startsLine() && startsNestedQuery(p));
}

/** Spark's csv.`/path`, Drill's dfs.tmp.`data.csv` and DuckDB's "data.csv" name files. */
export function tableOrFile(name: TableName): FromSource {
  const last = name.parts.at(-1);
  const prefixed = name.parts.length === 1 || (name.parts.length === 2 && FILE_FORMATS.has(name.parts[0]?.key ?? ""));
  if (last && last.form !== "plain" && prefixed && FILE_NAME.test(last.name))
    return { kind: "file", location: last.name };
  const path =
    name.parts[0]?.key === "dfs"
      ? name.parts
          .slice(2)
          .map((part) => part.name)
          .join(".")
      : "";
  return FILE_NAME.test(path) ? { kind: "file", location: path } : { kind: "table", name };
}

function parseParenthesizedSource(p: Cursor): FromSource {
  p.advance();
  let source: FromSource;
  if (startsQuery(p) || WRITING_VERBS.has(p.key)) source = { kind: "query", query: parseQuery(p) };
  else {
    const items = parseFrom(p);
    const only = items.length === 1 && !items[0]?.alias ? items[0]?.source : undefined;
    if (only?.kind === "query" && continuesQuery(p)) source = { kind: "query", query: continueQuery(p, only.query) };
    else source = only ?? { kind: "group", items };
  }
  p.expect(")");
  return source;
}

/** TABLE(f(x)), TABLE(a_collection), and Snowflake's TABLE('name'). */
function parseTableWrapper(p: Cursor): FromSource {
  const { start } = p.advance();
  p.advance();
  const inner = parseArgumentValue(p);
  p.expect(")");
  if (inner.kind === "call") return { kind: "function", call: inner, columns: inner.columns, position: null };
  if (inner.kind === "literal" || (inner.kind === "variable" && p.dialect.tableLiterals)) {
    return { kind: "table", name: { start, end: p.end, parts: NONE, computed: inner } };
  }
  return tableFunction(plainIdentifier("table"), [inner], { start, end: p.end });
}

function parseRowsFromItem(p: Cursor): Expression {
  const call = parseOperand(p);
  if (p.accept("AS")) skipParentheses(p);
  return call;
}

export function tableFunction(name: Identifier, args: readonly Expression[], { start, end }: Span): TableFunction {
  const plain = { distinct: false, steering: NONE, window: null, columns: NONE };
  const call: Call = { kind: "call", start, end, name: [name], args, ...plain };
  return { kind: "function", call, columns: NONE, position: null };
}

export function parseTableFunction(p: Cursor): TableFunction {
  return callSource(p, parseTableName(p));
}

function callSource(p: Cursor, name: TableName): TableFunction {
  if (name.parts.length === 0) p.fail("a function");
  const call = parseCall(p, name.parts, name.start);
  if (call.kind !== "call") return tableFunction(plainIdentifier("table"), [call], call);
  return { kind: "function", call, columns: call.columns, position: null };
}

/** The alias and all that may stand around it, in any order. */
export function parseTableSuffixes(p: Cursor, item: FromItem): void {
  for (;;) {
    if (p.key === "(" && (TABLE_HINTS.has(p.peek().key) || p.peek().key === "+")) skipItem(p);
    else if (p.dialect.partitionedJoins && p.accept("PARTITION", "BY"))
      item.settings = [...item.settings, ...p.parenthesized(parseConjunct)];
    else if (p.token.kind === "variable" && p.adjacent()) p.advance();
    else if (p.key === "(" && atBareColumnAliases(p, item)) item.columnAliases = parseNames(p);
    else if (p.token.kind !== "word" && p.token.kind !== "quoted") return;
    else if (!parseWithClause(p, item) && !parseVersion(p, item) && !parseHint(p, item) && !parseTableAlias(p, item))
      return;
  }
}

/** Spark's `(VALUES …) (a, b)` */
function atBareColumnAliases(p: Cursor, item: FromItem): boolean {
  return item.source.kind === "query" && !item.alias && isName(p.peek()) && p.peek(2).key === ",";
}

function parseTableAlias(p: Cursor, item: FromItem): boolean {
  if (item.alias || (p.key === "COMMENT" && p.peek().kind === "string")) return false;
  if (p.at("AS", "(") && !startsNestedQuery(p, p.peek())) p.advance();
  else {
    item.alias = parseAlias(p);
    if (!item.alias) return false;
  }
  if (p.key === "(" && !TABLE_HINTS.has(p.peek().key) && !startsNestedQuery(p)) {
    item.columnAliases = p.parenthesized(parseOutputColumn).flat();
  }
  return true;
}

function parseWithClause(p: Cursor, { source }: FromItem): boolean {
  if (p.at("WITH", "(")) {
    p.advance();
    if (source.kind === "function") source.columns = p.parenthesized(parseOutputColumn).flat();
    else skipItem(p);
    return true;
  }
  // OPENXML (…) WITH t takes its columns from a table, and none of its rows.
  if (source.kind === "function" && source.call.name[0]?.key === "openxml" && p.accept("WITH")) {
    parseTableName(p);
    return true;
  }
  if (!p.accept("WITH", "ORDINALITY") && !p.accept("WITH", "OFFSET")) return false;
  const standard = plainIdentifier(p.previous.key.toLowerCase());
  const position = standard.key === "offset" ? (parseAlias(p) ?? standard) : standard;
  if (source.kind === "function") source.position = position;
  return true;
}

/** Time travel: FOR SYSTEM_TIME AS OF x, VERSION AS OF 1, AS OF SCN 1, AT (OFFSET => -60). */
function parseVersion(p: Cursor, item: FromItem): boolean {
  const found = parseVersionClause(p, item);
  if (found) p.notes.push({ kind: "jump", start: p.previous.start });
  return found;
}

function parseVersionClause(p: Cursor, item: FromItem): boolean {
  const next = p.peek().key;
  if (next === "(" && TRAVEL_WORDS.has(p.key) && p.peek(3).key === "=>") {
    p.advance();
    item.settings = [...item.settings, ...p.parenthesized(parseArgumentValue)];
    return true;
  }
  if (p.accept("FOR", "PORTION", "OF")) parseName(p);
  else if (p.accept("BEFORE", "SYSTEM_TIME")) p.accept("TRANSACTION");
  else if (!takeVersionOpening(p)) return false;

  if (p.accept("ALL")) return true;
  do {
    while (p.acceptAny(VERSION_WORDS));
    if (!p.accept("MINVALUE") && !p.accept("MAXVALUE")) item.settings = [...item.settings, parseConjunct(p)];
  } while (p.key === "TO" || p.key === "AND");
  return true;
}

function takeVersionOpening(p: Cursor): boolean {
  if (p.acceptIf(p.key === "FOR" && VERSION_KINDS.has(p.peek().key))) return p.acceptAny(VERSION_KINDS);
  const namesKind = VERSION_KINDS.has(p.key) && p.peek(2).key === "OF";
  return p.acceptIf(namesKind || p.at("AS", "OF") || p.at("VERSIONS", "BETWEEN"));
}

function parseHint(p: Cursor, item: FromItem): boolean {
  const { key } = p.token;
  if (p.acceptIf(key === "FINAL" && p.dialect.finalModifier)) {
    item.settings = [...item.settings, clauseAt(p.previous)];
    return true;
  }
  if (p.accept("NOT", "INDEXED")) return true;
  // Redshift's `t.list AS element AT position`
  if (p.acceptIf(key === "AT" && p.dialect.unnestsPaths && isName(p.peek()))) {
    const { source } = item;
    if (source.kind === "table")
      item.source = tableFunction(plainIdentifier("unnest"), [{ ...source.name, kind: "column" }], source.name);
    const position = parseName(p);
    if (item.source.kind === "function") item.source.position = position;
    return true;
  }

  if (!HINT_WORDS.has(key) || !atClause(p)) return false;
  if (key === "USE" && p.dialect.optionalSemicolons) return false;
  p.advance();
  item.sampled ||= key.endsWith("SAMPLE");
  if (key.endsWith("SAMPLE")) parseSampleSize(p);
  else if (key === "INDEXED" && p.accept("BY")) parseName(p);
  else {
    while (p.key !== "(") skipItem(p);
    skipItem(p);
  }
  return true;
}
