// A shape's statements, and what each means to a replay.

import type { Action } from "../../../model/action.ts";
import { unique } from "../../../model/collections.ts";
import { LOGGED_NEEDS } from "../../../model/input.ts";
import type { Catalog, ResolvedScript } from "../../../resolve/resolved.ts";
import { type Interlude, resolveScript } from "../../../resolve/statements.ts";
import { type Expression, type Span, unlabelled } from "../../../sql/ast.ts";
import type { Dialect } from "../../../sql/dialects.ts";
import { parseScript } from "../../../sql/grammar/script.ts";
import { SqlText } from "../../../sql/sql-text.ts";
import type { SessionChange, Statement, StatementNode } from "../../../sql/statements.ts";
import type { LogEntry } from "../entry.ts";
import type { PathChange, Report } from "../reports/report.ts";
import { resolveReport } from "../reports/resolve-report.ts";
import type { Masked } from "./quoted-values.ts";
import { SOME_STRING } from "./shape.ts";
import { masked } from "./unparsed-text.ts";

/** All that is needed to analyse a statement again. */
export interface StatementText {
  /** Its shape. Empty where it has a `report`. */
  readonly sql: string;
  readonly report?: Report | undefined;
  /** Why it could not be read. Its text then has only keywords and what may be tables. */
  readonly unread?: string | undefined;
  /** The log kept only its start. */
  readonly cut?: true | undefined;
  /** A word in double quotes was taken out as a value, and may have been a column. */
  readonly mayHideColumns?: true | undefined;
}

/** A statement that reads or writes. Names are keys, qualified as far as the SQL writes them. */
export interface DataStatement extends StatementText {
  readonly kind: "data";
  readonly action: Action | "";
  readonly reads: readonly string[];
  readonly writes: readonly string[];
  readonly creates: readonly string[];
  readonly temporary: readonly string[];
  readonly drops: readonly string[];
  /** It replaces what the tables that it creates or swaps were made from. */
  readonly redefines?: true | undefined;
  /** IF NOT EXISTS, so it may have done nothing. */
  readonly ifAbsent?: true | undefined;
  /** ON COMMIT DROP */
  readonly dropsOnCommit?: true | undefined;
  /** It writes a file. */
  readonly exports?: true | undefined;
  /** For an INSERT of nothing but VALUES: whether it has several rows, and whether it has parameters. */
  readonly values?: { readonly several: boolean; readonly bound: boolean } | undefined;
  /** The name that PREPARE gives it. */
  readonly prepares?: string | undefined;
}

export type LoggedStatement = DataStatement | SessionChange | PathChange;

const NO_CATALOG: Catalog = { columns: () => undefined, exists: () => false, routine: () => undefined };
export const NO_EFFECTS: DataStatement = {
  kind: "data",
  sql: "",
  action: "",
  reads: [],
  writes: [],
  creates: [],
  temporary: [],
  drops: [],
};

export function unparsedStatement(sql: string, reason: string): DataStatement {
  return { ...NO_EFFECTS, sql, action: "unread", unread: reason };
}

/** Statements that neither move data nor steer a replay, such as CREATE USER, leave nothing. */
export function statementsOf({ text, mayHideColumns }: Masked, dialect: Dialect): LoggedStatement[] {
  return [...parseScript(new SqlText(text), dialect)]
    .flatMap((statement) => statementOf(statement, dialect))
    .map((logged) => (mayHideColumns && logged.kind === "data" ? { ...logged, mayHideColumns } : logged));
}

export function reportedStatements(reports: NonNullable<LogEntry["reports"]>, dialect: Dialect): LoggedStatement[] {
  return reports.map((report) =>
    report.kind === "disconnect" || report.kind === "use"
      ? report
      : { ...effectsOf(resolvedAlone(report, dialect)), report },
  );
}

/** For an entry whose end the log has lost. */
export function cutShort(statements: readonly LoggedStatement[]): LoggedStatement[] {
  const last = statements.at(-1);
  return last?.kind === "data"
    ? statements.with(-1, { ...last, cut: true })
    : [...statements, { ...unparsedStatement("", "it is cut short"), cut: true }];
}

export function holdsCommit(sql: string, dialect: Dialect): boolean {
  return [...parseScript(new SqlText(sql), dialect)].some(
    ({ node }) => node.kind === "session" && node.changes[0]?.kind === "commit",
  );
}

function statementOf(statement: Statement, dialect: Dialect): LoggedStatement | readonly LoggedStatement[] {
  const { node, source, start, end } = statement;
  const sql = source.text.slice(start, end);
  switch (node.kind) {
    case "session":
      // MySQL's LOCK TABLES also commits.
      return needsTable(statement) ? [...node.changes, { ...NO_EFFECTS, sql }] : node.changes;
    case "use": {
      const quoted = ({ name }: { readonly name: string }): string => `"${name}"`;
      const { database, schemas, local = false } = node;
      return { kind: "use", database: database && quoted(database), schemas: schemas?.map(quoted) ?? null, local };
    }
    case "unreadable":
      // What was found is a word of the statement, which may be a value.
      return unparsedStatement(masked(sql, dialect), node.expected ? `expected ${node.expected}` : node.reason);
    default:
      return dataStatement(statement, dialect.bareArguments ? withoutBareArguments(statement) : sql, dialect) ?? [];
  }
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

function dataStatement(statement: Statement, sql: string, dialect: Dialect): DataStatement | null {
  const node = statement.node.kind === "prepare" ? statement.node.statement : statement.node;
  const script = resolvedAlone(statement, dialect);
  const isIdle = script.statements.every(
    ({ reads, writes, gaps, events }) => reads.length + writes.length + gaps.length + events.length === 0,
  );
  if (isIdle && node.kind !== "routine" && !needsTable(statement)) return null;
  // A block or a body with an unreadable statement inside may hold a value anywhere.
  if (script.statements.some(({ gaps }) => gaps.some(({ kind }) => kind === "unparsed")))
    return unparsedStatement(masked(sql, dialect), "a statement inside it does not parse");
  const effects = effectsOf(script);
  const table = node.kind === "createTable" ? node : undefined;
  return {
    ...effects,
    sql,
    redefines: table?.ifNotExists ? undefined : effects.redefines,
    ifAbsent: table?.ifNotExists || undefined,
    dropsOnCommit: table?.dropsOnCommit,
    values: script.statements[0]?.reads.length === 0 ? insertedValues(node) : undefined,
    prepares: statement.node.kind === "prepare" ? statement.node.name : undefined,
  };
}

function needsTable({ node, notes = [] }: Statement): boolean {
  return (
    notes.some(({ kind }) => LOGGED_NEEDS.has(kind)) || (node.kind === "block" && node.bodies.flat().some(needsTable))
  );
}

function resolvedAlone(statement: Statement | Report, dialect: Dialect): ResolvedScript {
  const item: Statement | Interlude = "node" in statement ? statement : (session) => resolveReport(statement, session);
  return resolveScript([item], { dialect, catalog: NO_CATALOG, defaults: {}, parametersAreValues: true });
}

/** What happens when it runs. A routine's body does not run when the routine is created. */
function effectsOf({ statements, datasets }: ResolvedScript): DataStatement {
  const own = statements.filter(({ routine }) => routine === null);
  const isTable = (name: string): boolean => datasets.get(name)?.kind !== "file";
  const keys = (names: readonly string[]): string[] =>
    unique(names.filter(isTable).map((name) => datasets.get(name)?.key ?? name));
  const events = own.flatMap((resolved) => resolved.events);
  const created = events.filter((event) => event.kind === "create");
  const action = own.findLast((resolved) => resolved.action !== "")?.action ?? "";
  return {
    kind: "data",
    sql: "",
    action,
    reads: keys(own.flatMap(({ reads }) => reads)),
    writes: keys(own.flatMap(({ writes }) => writes)),
    creates: keys(created.map(({ dataset }) => dataset)),
    temporary: keys(created.filter(({ temporary }) => temporary).map(({ dataset }) => dataset)),
    drops: keys(events.filter(({ kind }) => kind === "drop").map(({ dataset }) => dataset)),
    redefines: action === "swap" || created.length > 0 || undefined,
    exports: own.some(({ writes }) => !writes.every(isTable)) || undefined,
  };
}

function insertedValues(node: StatementNode): DataStatement["values"] {
  if (node.kind !== "query" || node.query.kind !== "insert" || node.query.query.kind !== "values") return undefined;
  const { rows } = node.query.query;
  return { several: rows.length > 1, bound: rows.flat().some(holdsParameter) };
}

/** `?`, `$1::int` or `lower(:name)` */
function holdsParameter(value: Expression): boolean {
  switch (value.kind) {
    case "operation":
      return value.operands.some(holdsParameter);
    case "call":
      return value.args.map(unlabelled).some(holdsParameter);
    case "case":
      return value.results.some(holdsParameter);
    default:
      return value.kind === "variable";
  }
}
