// The exports that differ only in the names of their fields. A new one is a row here.

import { BrokenRow, type LogEntry, type LogFormat, type Outcome, type PassedOver } from "../entry.ts";
import { fromAccessHistory } from "./access-history.ts";
import { fromAuditLog, fromBigQueryJob } from "./bigquery.ts";
import type { Row } from "./row.ts";

export const FIELD_ROLES = [
  "sql",
  "time",
  "id",
  "session",
  "user",
  "client",
  "tag",
  "database",
  "schema",
  "status",
  "count",
  "lastTime",
] as const;
export type FieldRole = (typeof FIELD_ROLES)[number];

/** Each is a list of field paths, with spaces between them. The first that a row has counts. */
export type FieldPaths = Partial<Record<FieldRole, string>> & { readonly sql: string };

export interface LogLayout extends LogFormat {
  /** The fields that identify it. One of each item's alternatives must be there. */
  readonly marks: readonly string[];
  readonly fields: FieldPaths;
  /** The log cuts text at this many characters. */
  readonly textLimit?: number;
  /** Its rows are totals, with no order. */
  readonly totals?: boolean;
  /** A statement comes in pieces of this width, numbered by `sequence`. */
  readonly chunkWidth?: number;
  /** Line breaks in its text are spelled `\n`. */
  readonly escaped?: boolean;
  /** Its client writes TSV, whose escapes stay in the text when a spreadsheet saves that as CSV. */
  readonly mayBeTabEscaped?: boolean;
  /** For what field names cannot say. */
  readonly adjust?: (entry: LogEntry, row: Row) => LogEntry | PassedOver;
}

const SUCCESS = /^(?:success(?:ful)?|succeeded|finished|done|completed?|ok|regular|true)$/;
const FAILURE = /fail|error|cancel|abort|incident|exception|timeout|^false$/;
/** One word with a digit in it, which no statement is. */
const ID = /^\s*(?=[\w.:-]*\d)[\w.:-]+\s*$/;
/** ClickHouse prints an enum as its name or its number. */
const CLICKHOUSE_OUTCOMES: ReadonlyMap<string, Outcome> = new Map([
  ["querystart", "started"],
  ["1", "started"],
  ["queryfinish", "done"],
  ["2", "done"],
  ["3", "failed"],
  ["4", "failed"],
]);

/** Takes a row's keyword. A statement that is still running, or whose status is a word we do not know, is doubtful. */
export function outcomeOf(status: string | undefined): Outcome {
  return status === undefined || SUCCESS.test(status) ? "done" : FAILURE.test(status) ? "failed" : "doubtful";
}

const REDSHIFT_FIELDS = {
  id: "query_id",
  time: "start_time",
  session: "session_id",
  user: "username user_name usename user_id",
  tag: "query_label",
  database: "database_name",
  status: "status",
};
const AUDIT_JOB =
  "protoPayload.metadata protopayload_auditlog.metadataJson protoPayload.serviceData protopayload_auditlog.servicedata_v1_bigquery";

export const LAYOUTS: readonly LogLayout[] = [
  {
    name: "grouped history",
    caveat: "Grouped rows have no order, so a rolled-back write cannot be told from one that was kept.",
    marks: ["lineage_dialect", "query_text", "run_count"],
    fields: {
      sql: "query_text",
      time: "first_time",
      lastTime: "last_time",
      count: "run_count",
      user: "user_name",
      client: "client",
      database: "database_name",
      schema: "schema_name",
    },
    totals: true,
    adjust: (entry, row) => ({ ...entry, dialect: row.keyword("lineage_dialect") }),
  },
  {
    name: "Snowflake QUERY_HISTORY",
    dialect: "snowflake",
    marks: ["query_text", "query_id", "execution_status warehouse_name role_name query_tag schema_name"],
    fields: {
      sql: "query_text",
      id: "query_id",
      time: "start_time query_start_time",
      session: "session_id",
      user: "user_name",
      client: "client_application_id client",
      tag: "query_tag",
      database: "database_name",
      schema: "schema_name",
      status: "execution_status",
    },
    textLimit: 100_000,
  },
  {
    name: "Snowflake ACCESS_HISTORY",
    dialect: "snowflake",
    caveat: "ACCESS_HISTORY has no SQL, so it does not say how a column is derived or which tables were temporary.",
    marks: ["direct_objects_accessed", "query_id"],
    fields: { sql: "query_id", id: "query_id", time: "query_start_time", user: "user_name" },
    adjust: fromAccessHistory,
  },
  {
    name: "BigQuery JOBS",
    dialect: "bigquery",
    marks: ["job_id", "creation_time start_time", "query job_type"],
    fields: {
      sql: "query",
      id: "job_id",
      time: "creation_time start_time",
      session: "session_info.session_id session_id parent_job_id",
      user: "user_email",
      database: "project_id",
    },
    adjust: fromBigQueryJob,
  },
  {
    name: "BigQuery audit log",
    dialect: "bigquery",
    marks: ["protoPayload protopayload_auditlog"],
    fields: {
      sql: "insertId",
      time: "timestamp",
      user: "protoPayload.authenticationInfo.principalEmail protopayload_auditlog.authenticationInfo.principalEmail",
    },
    adjust: (entry, row) => fromAuditLog(entry, row.nested(AUDIT_JOB)),
  },
  {
    name: "Redshift SYS_QUERY_TEXT",
    dialect: "redshift",
    marks: ["text", "sequence", "query_id"],
    fields: { ...REDSHIFT_FIELDS, sql: "text" },
    chunkWidth: 4000,
    escaped: true,
  },
  {
    name: "Redshift STL_QUERYTEXT or SVL_STATEMENTTEXT",
    dialect: "redshift",
    marks: ["text", "sequence", "pid"],
    fields: {
      sql: "text",
      id: "query",
      time: "starttime",
      session: "pid",
      user: "usename username userid",
      tag: "label",
      database: "database",
    },
    chunkWidth: 200,
    escaped: true,
    adjust: (entry, row) => ({ ...entry, outcome: row.flag("aborted") ? "failed" : "done" }),
  },
  {
    name: "Redshift SYS_QUERY_HISTORY",
    dialect: "redshift",
    marks: ["query_text", "query_id", "query_label user_id", "status"],
    fields: { ...REDSHIFT_FIELDS, sql: "query_text" },
    textLimit: 4000,
    escaped: true,
  },
  {
    name: "Databricks system.query.history",
    dialect: "spark",
    marks: ["statement_text", "statement_id executed_by"],
    fields: {
      sql: "statement_text",
      id: "statement_id",
      time: "start_time",
      session: "session_id",
      user: "executed_by",
      client: "client_application",
      tag: "query_source",
      status: "execution_status",
    },
  },
  {
    name: "Athena query executions",
    dialect: "trino",
    marks: ["QueryExecutionId", "Query"],
    fields: {
      sql: "Query",
      id: "QueryExecutionId",
      time: "Status.SubmissionDateTime",
      client: "WorkGroup",
      database: "QueryExecutionContext.Catalog",
      schema: "QueryExecutionContext.Database",
      status: "Status.State",
    },
  },
  {
    name: "ClickHouse system.query_log",
    dialect: "clickhouse",
    marks: ["query", "query_id", "current_database is_initial_query query_start_time event_time"],
    fields: {
      sql: "query",
      id: "query_id",
      time: "query_start_time_microseconds query_start_time event_time",
      user: "initial_user user",
      client: "client_name http_user_agent",
      tag: "log_comment",
      schema: "current_database",
    },
    textLimit: 100_000,
    mayBeTabEscaped: true,
    adjust: (entry, row) => {
      const type = row.keyword("type") ?? "queryfinish";
      const outcome = CLICKHOUSE_OUTCOMES.get(type) ?? outcomeOf(type);
      if (outcome === "started") return "not yet finished";
      return row.flag("is_initial_query") === false ? "parts of another entry" : { ...entry, outcome };
    },
  },
  {
    name: "Trino queries",
    dialect: "trino",
    marks: ["query metadata.query", "query_id metadata.queryId", "state query_state metadata.queryState"],
    fields: {
      sql: "query metadata.query",
      id: "query_id metadata.queryId",
      time: "created create_time createTime started",
      user: "user context.user",
      client: "source context.source",
      database: "catalog context.catalog",
      schema: "schema context.schema",
      status: "state query_state metadata.queryState",
    },
  },
  {
    name: "SQL Server Query Store",
    dialect: "tsql",
    caveat: "Query Store has no order or connections, and keeps no DDL.",
    // By default it leaves out queries that are rare and cheap.
    isSample: true,
    marks: ["query_sql_text"],
    fields: {
      sql: "query_sql_text",
      id: "runtime_stats_id",
      time: "first_execution_time last_execution_time",
      lastTime: "last_execution_time",
      count: "count_executions",
      database: "database_name",
      schema: "schema_name",
      status: "execution_type_desc",
    },
    totals: true,
    adjust: (entry, row) => (row.flag("execution_type") ? { ...entry, outcome: "failed" } : entry),
  },
  {
    name: "pg_stat_statements",
    dialect: "postgres",
    caveat:
      "pg_stat_statements has no times, order or connections. The writes of a user who rolled anything back are uncertain.",
    marks: ["query", "calls", "queryid userid total_exec_time total_time"],
    fields: { sql: "query", id: "queryid", count: "calls", user: "rolname usename userid", database: "datname" },
    totals: true,
  },
];

/** Any table with a column of SQL. These names are tried where --map gives none. */
export const ANY_TABLE: LogLayout = {
  name: "table of queries",
  marks: ["sql sql_text query_text statement_text statement query"],
  fields: {
    sql: "sql sql_text query_text statement_text statement query",
    time: "start_time started_at executed_at event_time timestamp time",
    id: "query_id",
    session: "session_id session",
    user: "user_name username user",
    client: "client application_name",
    database: "database_name database",
    schema: "schema_name schema",
    status: "status execution_status",
  },
  // In Redshift's system tables, among others, the column called `query` is an id.
  adjust: (entry) => {
    if (ID.test(entry.sql))
      throw new BrokenRow("its SQL column holds an id. Export the text too, or name its column with --map sql=COLUMN");
    return entry;
  },
};
