// The syntax tree of statements.

import type { InputConstraint } from "../model/input.ts";
import type { ColumnDemands } from "../model/step.ts";
import {
  type Expression,
  type FromItem,
  fromItem,
  type Identifier,
  NONE,
  type Query,
  type SelectItem,
  type Span,
  type TableName,
} from "./ast.ts";
import type { SqlText } from "./sql-text.ts";

export interface Statement extends Span {
  readonly node: StatementNode;
  readonly source: SqlText;
  /** Placeholders that stood where no value can, and that the statement was read without. */
  readonly skipped: readonly Span[];
  readonly notes?: readonly Note[];
}

/** What the grammar met in a statement, apart from its tree. */
export type Note = { readonly start: number } & (
  | {
      /** One item of a select list, a column list, a SET list or a table's definition. */
      readonly kind: "column";
      readonly end: number;
      readonly name: string | undefined;
      /** `a AS b` */
      readonly copies: boolean;
      readonly demands: ColumnDemands | undefined;
    }
  /** `words` are in lower case. Those that are columns of the table count. */
  | {
      readonly kind: InputConstraint["kind"];
      readonly table: readonly Identifier[];
      readonly words: readonly string[];
      /** As in `InputConstraint`. */
      readonly name?: string | undefined;
      /** The variable or parameter that has the table's row as its type. */
      readonly variable?: string | undefined;
      /** ON DELETE CASCADE or SET NULL, or the same on update. */
      readonly cascades?: boolean;
    }
  /** The statements after it may not run: a bare RETURN, EXIT, CONTINUE and the like. */
  | { readonly kind: "exit" }
  /** Options and the like, which the grammar passed over. */
  | { readonly kind: "skipped"; readonly end: number }
  /** A call in a default, a check, an index or a policy. */
  | { readonly kind: "call"; readonly name: readonly Identifier[] }
  /** GOTO, psql's `\if`, or a read of a table's past: the order of the text is not the order of effects. */
  | { readonly kind: "jump" }
);

export type StatementNode =
  | { readonly kind: "query"; readonly query: Query }
  | CreateTable
  | AlterTable
  /** `partly` is a TRUNCATE of some partitions. */
  | { readonly kind: "drop" | "truncate"; readonly names: readonly TableName[]; readonly partly?: boolean }
  | { readonly kind: "rename" | "swap"; readonly pairs: readonly (readonly [TableName, TableName])[] }
  /** A whole schema or database is renamed, cloned or swapped. */
  | { readonly kind: "moveAll"; readonly from: TableName; readonly to: TableName; readonly swaps: boolean }
  | Use
  | { readonly kind: "session"; readonly changes: readonly SessionChange[] }
  /** `PREPARE name AS statement`, with the name in lower case. */
  | { readonly kind: "prepare"; readonly name: string; readonly statement: StatementNode }
  | { readonly kind: "assign"; readonly assignments: readonly VariableAssignment[] }
  | Block
  | Routine
  | RoutineCall
  | Execute
  /** With null, the variables that the result is named after. */
  | { readonly kind: "return"; readonly value: Expression | Query | null }
  /** The client sends the rows of later queries to a file, or with null stops doing so. */
  | { readonly kind: "spool"; readonly location: string | null; readonly once: boolean }
  /** Redshift's UNLOAD, whose query stands in a string. */
  | { readonly kind: "unload"; readonly location: string; readonly body: readonly Statement[] }
  | { readonly kind: "include"; readonly path: string }
  /** Moves no data: GRANT, VACUUM, CREATE INDEX. */
  | { readonly kind: "inert" }
  | Unreadable;

export const INERT: StatementNode = { kind: "inert" };

/** USE, or a new search path. */
export interface Use {
  readonly kind: "use";
  readonly database: Identifier | null;
  readonly schemas: readonly Identifier[] | null;
  /** `SET LOCAL search_path`, which ends with the transaction. */
  readonly local?: boolean;
}

/** What a statement does to its connection. Names are in lower case. */
export type SessionChange =
  /** `reset` is RESET ALL, `discardTemporary` is DISCARD TEMP, and `disconnect` is DISCARD ALL. */
  | { readonly kind: "begin" | "commit" | "reset" | "discardTemporary" | "disconnect" }
  /** T-SQL's `ROLLBACK TRAN name` may name a savepoint, or the whole transaction. */
  | { readonly kind: "rollback"; readonly name?: string }
  /** `execute` runs a prepared statement. */
  | { readonly kind: "savepoint" | "rollbackTo" | "execute"; readonly name: string }
  | { readonly kind: "autocommit"; readonly on: boolean };

/** What INSERT, UPDATE, DELETE and MERGE give back. */
export interface Returning {
  readonly items: readonly SelectItem[];
  /** T-SQL's OUTPUT … INTO table. */
  readonly table: { readonly name: TableName; readonly columns: readonly Identifier[] } | null;
  readonly variables: readonly TableName[];
}

export interface Assignment {
  /** Each is `column`, `alias.column` or `column.field`. Several take a row: `(a, b) = (SELECT …)`. */
  readonly targets: readonly (readonly Identifier[])[];
  readonly value: Expression;
}

export interface Insert {
  readonly kind: "insert";
  readonly target: FromItem;
  readonly columns: readonly Identifier[];
  /** Hive's PARTITION (day = '…', hour). One with no value is filled from the end of the select list. */
  readonly partitions: readonly { readonly column: Identifier; readonly value: Expression | null }[];
  readonly query: Query;
  readonly byName: boolean;
  /** A load whose file names its fields, as JSON does, so that their order does not matter. */
  readonly readsNames?: boolean;
  /** ATTACH PARTITION or INHERIT, by which the target shows this table's rows from now on. */
  readonly adopts?: { readonly heir: TableName; readonly isPartition: boolean };
  readonly upserts: readonly Upsert[];
  /** `conflicts` for INSERT IGNORE and REPLACE, and `surplus` for INSERT TOP (n). */
  readonly leavesOut: "conflicts" | "surplus" | null;
  /** MySQL's `VALUES (…) AS new (a, b)`. */
  readonly rowAlias: { readonly name: Identifier; readonly columns: readonly Identifier[] } | null;
  readonly returning: readonly Returning[];
}

export interface Upsert {
  /** MySQL's ON DUPLICATE KEY UPDATE also sees the tables of the SELECT. */
  readonly seesSources?: true;
  readonly keys: readonly Expression[];
  readonly assignments: readonly Assignment[];
  readonly where: Expression | null;
}

export interface Update {
  readonly kind: "update";
  /** MySQL joins tables here; T-SQL may name an alias of `from`. */
  readonly targets: readonly FromItem[];
  readonly assignments: readonly Assignment[];
  readonly from: readonly FromItem[];
  readonly conditions: readonly Expression[];
  readonly returning: readonly Returning[];
}

export interface Delete {
  readonly kind: "delete";
  readonly targets: readonly FromItem[];
  readonly from: readonly FromItem[];
  readonly conditions: readonly Expression[];
  readonly returning: readonly Returning[];
}

export interface Merge {
  readonly kind: "merge";
  readonly target: FromItem;
  readonly using: readonly FromItem[];
  readonly on: Expression;
  readonly actions: readonly MergeAction[];
  readonly returning: readonly Returning[];
}

export interface MergeAction {
  /** Which side's columns the action can see. */
  readonly sees: "both" | "source" | "target";
  readonly conditions: readonly Expression[];
  readonly effect:
    | { readonly kind: "update"; readonly assignments: readonly Assignment[] }
    | { readonly kind: "insert"; readonly columns: readonly Identifier[]; readonly values: readonly Expression[] }
    /** `INSERT ROW`, `INSERT *` and `UPDATE SET *`. */
    | { readonly kind: "copy"; readonly star: Expression; readonly byName: boolean }
    | { readonly kind: "none" };
}

/** Oracle's and Snowflake's INSERT ALL, and Hive's FROM … INSERT … INSERT. */
export interface MultiInsert {
  readonly kind: "multiInsert";
  /** Each reads `input` as its `previous` source. */
  readonly branches: readonly Query[];
  readonly input: Query;
}

export interface ColumnDefinition {
  readonly name: Identifier;
  /** A generated column's expression. */
  readonly computed: Expression | null;
  /** The engine fills it, and an INSERT with no column list passes over it. */
  readonly automatic: boolean;
}

export interface CreateTable {
  /** The table that keeps the earlier versions of its rows. */
  history?: TableName;
  readonly kind: "createTable";
  readonly object: "table" | "view";
  readonly name: TableName;
  temporary: boolean;
  /** ON COMMIT DROP */
  dropsOnCommit?: true;
  /** The engine runs its query again at times of its own: a materialized view, a dynamic table or a stream. */
  selfFilling?: true;
  ifNotExists: boolean;
  readonly columns: ColumnDefinition[];
  query: Query | null;
  /** Tables whose columns it takes, without their rows: LIKE. */
  readonly like: TableName[];
  /** Tables that show its rows as their own: INHERITS and PARTITION OF. */
  readonly parents: TableName[];
  isPartition?: true;
  /** Where an external table's rows are kept. */
  location: string | null;
  /** The table that a ClickHouse materialized view fills. */
  destination: TableName | null;
}

export interface AlterTable {
  readonly kind: "alterTable";
  readonly name: TableName;
  readonly changes: readonly ColumnChange[];
}

/** `ifExists` is set by IF NOT EXISTS too. */
export type ColumnChange = { readonly ifExists?: boolean } & (
  | { readonly kind: "add"; readonly column: ColumnDefinition }
  | { readonly kind: "drop"; readonly name: Identifier }
  /** `… AFTER other`, or with null `… FIRST`. */
  | { readonly kind: "move"; readonly name: Identifier; readonly after: Identifier | null }
  | { readonly kind: "rename"; readonly name: Identifier; readonly to: Identifier }
  /** `ALTER c TYPE int USING value` */
  | { readonly kind: "convert"; readonly name: Identifier; readonly value: Expression }
);

export interface VariableAssignment {
  /** It declares a constant or a cursor, which nothing can set again. */
  readonly isFixed?: boolean;
  /** In lower case. Several take the columns of one row. */
  readonly names: readonly string[];
  readonly value: Expression | Query | { readonly kind: "text"; readonly text: string } | null;
}

/** BEGIN … END, a branch or a loop. */
export interface Block {
  readonly kind: "block";
  readonly flow: "sequence" | "branch" | "loop";
  /** Conditions and loop variables, which run before the bodies. */
  readonly heads: readonly Statement[];
  readonly bodies: readonly (readonly Statement[])[];
}

export interface Parameter {
  /** The first word of its type, which tells overloads apart. */
  readonly type: string;
  readonly name: string;
  readonly output: boolean;
}

/** A procedure, function, macro, trigger or task. */
export interface Routine {
  readonly kind: "routine";
  readonly name: TableName;
  readonly parameters: readonly Parameter[];
  /** The names given by RETURNS TABLE (…). */
  readonly resultColumns: readonly Identifier[];
  /** The table variable that a T-SQL function returns. */
  readonly resultTable: TableName | null;
  /** A trigger's table, which `new`, `old`, `inserted` and `deleted` stand for. */
  readonly trigger: {
    readonly table: TableName;
    readonly rowNames: readonly string[];
    readonly isRule: boolean;
  } | null;
  readonly sort: "procedure" | "function";
  /** RETURNS TRIGGER */
  readonly servesTriggers: boolean;
  readonly body: readonly Statement[];
}

export interface RoutineCall {
  /** The variables that take its result: `EXEC @n = p` or `CALL p() INTO :n`. */
  readonly variables?: readonly TableName[];
  readonly kind: "call";
  readonly name: TableName;
  readonly args: readonly Expression[];
  /** INSERT INTO t EXEC p */
  readonly into: Returning["table"];
}

/** SQL in a string. */
export interface Execute {
  readonly kind: "execute";
  readonly sql: Expression;
  readonly args: readonly Expression[];
  readonly variables: readonly TableName[];
  readonly into: Returning["table"];
}

export interface Unreadable {
  readonly kind: "unreadable";
  readonly cause: "syntax" | "limit" | "placeholder" | "dynamic" | "truncated";
  readonly reason: string;
  /** What the grammar wanted, where `reason` also quotes what it found. */
  readonly expected?: string | undefined;
  /** Where reading stopped. */
  readonly at: Span;
}

export function newInsert(target: FromItem, query: Query, columns: readonly Identifier[] = NONE): Insert {
  return {
    kind: "insert",
    target,
    columns,
    partitions: NONE,
    query,
    byName: false,
    upserts: NONE,
    leavesOut: null,
    rowAlias: null,
    returning: NONE,
  };
}

/** Any statement that comes down to `INSERT INTO table query`. */
export function insertInto(name: TableName, query: Query, columns?: readonly Identifier[]): StatementNode {
  return { kind: "query", query: newInsert(fromItem({ kind: "table", name }), query, columns) };
}

/** Any statement that writes a query's rows to a file. */
export function unloadTo(location: string, query: Query): StatementNode {
  return { kind: "query", query: newInsert(fromItem({ kind: "file", location }), query) };
}

export function newTable(object: CreateTable["object"], name: TableName, query: Query | null = null): CreateTable {
  return {
    kind: "createTable",
    object,
    name,
    temporary: false,
    ifNotExists: false,
    columns: [],
    query,
    like: [],
    parents: [],
    location: null,
    destination: null,
  };
}

export function assign(names: readonly string[], value: VariableAssignment["value"]): StatementNode {
  return { kind: "assign", assignments: [{ names, value }] };
}

/** Evaluates an expression for the tables that it reads. */
export function evaluate(value: Expression | Query): StatementNode {
  return assign(NONE, value);
}

export function sequence(statements: readonly Statement[]): Block {
  return { kind: "block", flow: "sequence", heads: NONE, bodies: [statements] };
}
