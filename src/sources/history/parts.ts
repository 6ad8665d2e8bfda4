// A shape's statements, and what each means to a replay.

import { unique } from "../../model/collections.ts";
import type { Catalog } from "../../resolve/lineage.ts";
import { resolveScript } from "../../resolve/statements.ts";
import { type Span, unlabelled } from "../../sql/ast.ts";
import type { Dialect } from "../../sql/dialects.ts";
import { parseScript } from "../../sql/grammar/script.ts";
import { Lexer } from "../../sql/lexer.ts";
import { stringValue } from "../../sql/literals.ts";
import { Source } from "../../sql/source.ts";
import type { SessionChange, Statement } from "../../sql/statements.ts";
import { redact } from "../../text/secrets/redact.ts";
import { DISCONNECT, HIDDEN_TEXT, UNNAMED_EXPORT } from "./entry.ts";
import { MORE_ROWS, SOME_STRING } from "./shape.ts";

/** A statement that reads or writes. Names are keys, qualified as far as the SQL writes them. */
export interface DataPart {
  readonly kind: "data";
  readonly sql: string;
  readonly action: string;
  readonly reads: readonly string[];
  readonly writes: readonly string[];
  readonly creates: readonly string[];
  readonly temporary: readonly string[];
  readonly drops: readonly string[];
  /** It replaces what the tables that it creates or swaps were made from. */
  readonly redefines?: true | undefined;
  /** IF NOT EXISTS, so it may have done nothing. */
  readonly ifAbsent?: true | undefined;
  readonly exports?: true | undefined;
  /** An INSERT of nothing but VALUES. */
  readonly values?: { readonly several: boolean; readonly bound: boolean } | undefined;
  /** Why it could not be read. Its text then has only keywords and what may be tables. */
  readonly unread?: string | undefined;
  readonly cut?: true | undefined;
  /** A word in double quotes was taken out as a value, and may have been a column. */
  readonly mayHideColumns?: true | undefined;
  /** The name that PREPARE gives it. */
  readonly prepares?: string | undefined;
}

export type Part =
  | DataPart
  | SessionChange
  | {
      readonly kind: "use";
      readonly database: string | null;
      readonly schemas: readonly string[] | null;
      readonly local: boolean;
    };

const NO_CATALOG: Catalog = { columns: () => undefined, exists: () => false, routine: () => undefined };
const NO_EFFECTS = { action: "unread", reads: [], writes: [], creates: [], temporary: [], drops: [] } as const;

const AUTOCOMMIT = /^\s*(?:set|alter\s+session\s+set)\s[^;]{0,40}\bautocommit\s*=\s*'?(\w+)/i;
const SET_CONFIG =
  /^\s*select\s+(?:pg_catalog\.)?set_config\s*\(\s*'search_path'\s*,\s*('[^']+')\s*,\s*(\w+)\s*\)[\s;]*$/i;

/** Settings whose values would be gone from a shape, respelled so that they stay. */
export function spelledOut(sql: string): string {
  if (sql.length >= 200) return sql;
  const [, path, local] = SET_CONFIG.exec(sql) ?? [];
  if (path) return `SET ${/true/i.test(local ?? "") ? "LOCAL " : ""}search_path = ${path}`;
  const value = AUTOCOMMIT.exec(sql)?.[1];
  return value === undefined ? sql : `SET autocommit = ${/^(?:0|off|false)$/i.test(value) ? "OFF" : "ON"}`;
}

/** Statements that neither move data nor steer a replay, such as CREATE USER, leave nothing. */
export function partsOf(shape: string, dialect: Dialect, cut: boolean): Part[] {
  if (shape === DISCONNECT) return [{ kind: "disconnect" }];
  if (shape === HIDDEN_TEXT || shape === UNNAMED_EXPORT)
    return [{ kind: "data", ...NO_EFFECTS, sql: shape, unread: shape }];
  const statements = [...parseScript(new Source(shape), dialect)];
  const parts = statements.flatMap((statement) => partOf(statement, dialect) ?? []);
  const last = parts.at(-1);
  if (!cut) return parts;
  return last?.kind === "data"
    ? parts.with(-1, { ...last, cut: true })
    : [...parts, { kind: "data", ...NO_EFFECTS, sql: "", unread: "it is cut short", cut: true }];
}

function partOf(statement: Statement, dialect: Dialect): Part | Part[] | null {
  const { node, source, start, end } = statement;
  const sql = source.text.slice(start, end);
  if (node.kind === "use") {
    const quoted = ({ name }: { readonly name: string }): string => `"${name}"`;
    return {
      kind: "use",
      database: node.database && quoted(node.database),
      schemas: node.schemas?.map(quoted) ?? null,
      local: node.local ?? false,
    };
  }
  if (node.kind === "session") return [...node.changes];
  if (node.kind === "unreadable") {
    // What was found is a word of the statement, which may be a value.
    return {
      kind: "data",
      ...NO_EFFECTS,
      sql: masked(sql, dialect),
      unread: node.reason.replace(/, but found .*/s, ""),
    };
  }
  return dataPart(statement, dialect.bareArguments ? withoutBareArguments(statement) : sql, dialect);
}

/** In T-SQL's `EXEC set_password bob, hunter2` the words are strings, which only the grammar can tell. */
function withoutBareArguments(statement: Statement): string {
  const bare = ({ node }: Statement): Span[] => {
    if (node.kind === "block" || node.kind === "routine")
      return (node.kind === "block" ? node.bodies.flat() : node.body)
        .filter(({ source }) => source === statement.source)
        .flatMap(bare);
    return node.kind === "call"
      ? node.args.map(unlabelled).filter((arg) => arg.kind === "literal" && arg.type === "other")
      : [];
  };
  const { text } = statement.source;
  const kept = [{ start: 0, end: statement.start }, ...bare(statement), { start: statement.end, end: 0 }];
  return kept
    .slice(1)
    .map(({ start }, at) => text.slice(kept[at]?.end, start))
    .join(SOME_STRING);
}

function dataPart(statement: Statement, sql: string, dialect: Dialect): DataPart | null {
  const node = statement.node.kind === "prepare" ? statement.node.statement : statement.node;
  const script = resolveScript([statement], { dialect, catalog: NO_CATALOG, defaults: {} });
  const own = script.statements.filter(({ routine }) => routine === null);
  const isTable = (name: string): boolean => script.datasets.get(name)?.kind !== "file";
  const keys = (names: readonly string[]): string[] =>
    unique(names.filter(isTable).map((name) => script.datasets.get(name)?.key ?? name));
  const events = own.flatMap((resolved) => resolved.events);
  const isIdle = script.statements.every(
    ({ reads, writes, gaps, events }) => reads.length + writes.length + gaps.length + events.length === 0,
  );
  if (isIdle && node.kind !== "routine") return null;
  // A block or a body with an unreadable statement inside may hold a value anywhere.
  if (script.statements.some(({ gaps }) => gaps.some(({ kind }) => kind === "unparsed"))) {
    return { kind: "data", ...NO_EFFECTS, sql: masked(sql, dialect), unread: "a statement inside it does not parse" };
  }
  const action =
    node.kind === "routine" ? "routine" : (own.findLast((resolved) => resolved.action !== "")?.action ?? "");
  const isValues =
    node.kind === "query" &&
    node.query.kind === "insert" &&
    node.query.query.kind === "values" &&
    own[0]?.reads.length === 0;
  return {
    kind: "data",
    sql,
    action,
    reads: keys(own.flatMap(({ reads }) => reads)),
    writes: keys(own.flatMap(({ writes }) => writes)),
    creates: keys(events.filter(({ kind }) => kind === "create").map(({ dataset }) => dataset)),
    temporary: keys(events.filter((event) => event.kind === "create" && event.temporary).map(({ dataset }) => dataset)),
    drops: keys(events.filter(({ kind }) => kind === "drop").map(({ dataset }) => dataset)),
    redefines:
      action === "swap" ||
      (events.some(({ kind }) => kind === "create") && !(node.kind === "createTable" && node.ifNotExists)) ||
      undefined,
    ifAbsent: (node.kind === "createTable" && node.ifNotExists) || undefined,
    exports: own.some(({ writes }) => !writes.every(isTable)) || undefined,
    values: isValues
      ? {
          several: sql.includes(MORE_ROWS) || /\)\s*,\s*\(/.test(sql),
          bound: /[?]|[$:@]\w|%s/.test(sql.replaceAll(SOME_STRING, "").replaceAll("::", "")),
        }
      : undefined,
    prepares: statement.node.kind === "prepare" ? statement.node.name : undefined,
  };
}

const BEFORE_TABLE = /^(?:FROM|JOIN|INTO|UPDATE|TABLE|VIEW|USING|EXISTS|MERGE|CALL|EXEC)$/;
const STRUCTURE =
  /^(?:SELECT|INSERT|DELETE|CREATE|ALTER|DROP|WITH|AS|SET|VALUES|WHERE|AND|OR|NOT|ON|IF|BY|GROUP|ORDER|UNION|ALL|REPLACE|COPY|TO)$/;

/**
 * In SQL that does not parse, a bare word may be a password, or part of a value whose quotes went wrong.
 * Only keywords and what may be a table are kept.
 */
function masked(sql: string, dialect: Dialect): string {
  const lexer = new Lexer(sql, dialect);
  const pieces: string[] = [];
  let expectsTable = false;
  let inFromList = false;
  let trusted = true;
  for (let token = lexer.scan(0), end = 0; token.kind !== "end"; end = token.end, token = lexer.scan(end)) {
    const { kind, key, start } = token;
    const isName = kind === "word" || kind === "quoted";
    const text = sql.slice(start, token.end);
    if (
      isName &&
      (sql[start - 1] === "'" || sql[token.end] === "'" || /^(?:PASSWORD|IDENTIFIED|CREDENTIALS|SECRET)$/.test(key))
    )
      trusted = false;
    const isKeyword = BEFORE_TABLE.test(key) || STRUCTURE.test(key);
    const isDotted = sql[token.end] === "." || sql[start - 1] === ".";
    const shown =
      kind === "string"
        ? maskedString(text, dialect)
        : kind === "symbol" || kind === "number" || isKeyword || (isName && trusted && (expectsTable || isDotted))
          ? text
          : "_";
    pieces.push(start > end ? " " : "", shown);
    if (isKeyword && key !== "AS") inFromList = key === "FROM";
    expectsTable =
      BEFORE_TABLE.test(key) ||
      (key === "," && inFromList) ||
      (expectsTable && sql[token.end] === "-") ||
      (expectsTable && key === "-");
  }
  return redact(pieces.join(""));
}

/** A shape's strings hold only paths, names and SQL, and the SQL may name tables. */
function maskedString(literal: string, dialect: Dialect): string {
  return /\s/.test(literal) ? `'${masked(stringValue(literal, dialect), dialect).replaceAll("'", "")}'` : SOME_STRING;
}
