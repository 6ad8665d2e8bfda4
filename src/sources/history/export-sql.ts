// The queries that export a warehouse's history in a layout that `lineage import` recognises.

import { InputError } from "../../model/errors.ts";

/** How a warehouse merges repeated statements. Apart from `dialect` and `notes`, each is SQL over the history's rows. */
interface Grouping {
  readonly dialect: string;
  readonly notes?: readonly string[];
  /** Replaces the history's own `from`. */
  readonly from?: string;
  readonly succeeded?: string;
  readonly text: string;
  /** Equal for statements that differ only in their literals. */
  readonly shape: string;
  /** The aggregate that picks one text of a group. */
  readonly pick: string;
  readonly database?: string;
  readonly schema?: string;
  readonly user?: string;
  readonly client?: string;
  /** Where one row stands for several runs. */
  readonly runs?: string;
  readonly time?: string;
  readonly lastTime?: string;
  readonly utcDay?: string;
  /** A null that the warehouse can group by, for what its history does not record. */
  readonly missing?: string;
}

interface History {
  /** The privilege that it needs and how to save its result. */
  readonly notes: readonly string[];
  readonly columns: readonly string[];
  readonly from: string;
  /** The period starts at midnight UTC, so that two exports agree on the groups of a day that both cover. */
  readonly since?: (days: number) => string;
  readonly groupBy?: string;
  readonly orderBy?: string;
  readonly grouping?: Grouping;
}

const SNOWFLAKE_SAVE = "Download the result as CSV.";
const snowflakeMidnight = (days: number): string =>
  `DATEADD(day, -${days}, DATE_TRUNC(day, CONVERT_TIMEZONE('UTC', CURRENT_TIMESTAMP())))`;

// CLIENT_APPLICATION_ID names only the driver. The program that uses it is in CLIENT_ENVIRONMENT.
const SNOWFLAKE_FROM = `snowflake.account_usage.query_history q
LEFT JOIN (
  SELECT session_id,
    MAX(COALESCE(TRY_PARSE_JSON(client_environment):APPLICATION::varchar, client_application_id)) AS program
  FROM snowflake.account_usage.sessions
  GROUP BY session_id
) s ON s.session_id = q.session_id`;

// Cached results and a script's temporary tables are in datasets whose names start with an underscore.
const BIGQUERY_WRITE = `IF(statement_type = 'SELECT' AND NOT STARTS_WITH(destination_table.dataset_id, '_'),
  CONCAT('INSERT INTO \`', destination_table.project_id, '.', destination_table.dataset_id, '.',
    destination_table.table_id, '\` BY NAME '), '')`;

// LISTAGG fails above 65,535 bytes, which is 16 chunks. A short chunk has lost the blank at its end.
// A text that fills all 16 ends in a comment that is never closed, so that it is a gap even where the rest would parse.
const REDSHIFT_WHOLE_TEXT = `sys_query_history h
JOIN (
  SELECT query_id,
    LISTAGG(CASE WHEN OCTET_LENGTH(chunk) < 4000 THEN chunk || ' ' ELSE chunk END, '')
      WITHIN GROUP (ORDER BY sequence) || CASE WHEN MAX(sequence) = 15 THEN CHR(10) || '/' || '*' ELSE '' END AS whole
  FROM (SELECT DISTINCT query_id, sequence, RTRIM(text)::varchar(4000) AS chunk FROM sys_query_text) chunks
  WHERE sequence < 16
  GROUP BY query_id
) t ON t.query_id = h.query_id`;

const sqlServerUtc = (time: string): string => `SWITCHOFFSET(${time}, '+00:00')`;
/** As ISO text, because PowerShell would write a time in the local style. */
const sqlServerTime = (time: string): string => `CONVERT(varchar(33), ${sqlServerUtc(time)}, 126)`;

const HISTORIES: Readonly<Record<string, History>> = {
  snowflake: {
    notes: ["Needs IMPORTED PRIVILEGES on the SNOWFLAKE database.", SNOWFLAKE_SAVE],
    columns: [
      "q.query_id",
      "q.query_text",
      "q.user_name",
      "q.role_name",
      "s.program AS client_application_id",
      "q.query_tag",
      "CONVERT_TIMEZONE('UTC', q.start_time) AS start_time",
      "q.execution_status",
      "q.session_id::varchar AS session_id",
      "q.database_name",
      "q.schema_name",
    ],
    from: SNOWFLAKE_FROM,
    since: (days) => `q.start_time >= ${snowflakeMidnight(days)}`,
    orderBy: "q.start_time",
    grouping: {
      dialect: "snowflake",
      succeeded: "UPPER(q.execution_status) = 'SUCCESS'",
      text: "q.query_text",
      shape: "COALESCE(q.query_parameterized_hash, MD5(q.query_text))",
      pick: "ANY_VALUE",
      database: "q.database_name",
      schema: "q.schema_name",
      user: "q.user_name",
      client: "TRIM(COALESCE(s.program, '') || ' ' || COALESCE(q.query_tag, ''))",
      time: "CONVERT_TIMEZONE('UTC', q.start_time)",
      utcDay: "TO_DATE(CONVERT_TIMEZONE('UTC', q.start_time))",
    },
  },
  "snowflake-access": {
    notes: ["Needs Enterprise Edition, and IMPORTED PRIVILEGES on the SNOWFLAKE database.", SNOWFLAKE_SAVE],
    columns: [
      "a.query_id",
      "CONVERT_TIMEZONE('UTC', a.query_start_time) AS query_start_time",
      "a.user_name",
      "a.direct_objects_accessed",
      "a.base_objects_accessed",
      "a.objects_modified",
      "a.object_modified_by_ddl",
    ],
    from: "snowflake.account_usage.access_history a",
    since: (days) => `a.query_start_time >= ${snowflakeMidnight(days)}`,
    orderBy: "a.query_start_time",
  },
  bigquery: {
    notes: [
      "Needs roles/bigquery.resourceViewer on the project. Change region-us to your region.",
      "Save the result as newline-delimited JSON.",
    ],
    columns: [
      "job_id",
      "parent_job_id",
      "job_type",
      "statement_type",
      "query",
      "user_email",
      "labels",
      "creation_time",
      "state",
      "error_result",
      "session_info",
      "project_id",
      "destination_table",
    ],
    from: "`region-us`.INFORMATION_SCHEMA.JOBS",
    since: (days) => `creation_time >= TIMESTAMP(DATE_SUB(CURRENT_DATE('UTC'), INTERVAL ${days} DAY), 'UTC')`,
    orderBy: "creation_time",
    grouping: {
      dialect: "bigquery",
      notes: ["Load, extract and copy jobs have no SQL and are left out."],
      succeeded:
        "job_type = 'QUERY' AND state = 'DONE' AND error_result IS NULL AND IFNULL(statement_type, '') != 'SCRIPT'",
      text: `CONCAT(${BIGQUERY_WRITE}, query)`,
      // A cache hit has no hash, and one SELECT can be sent to several destinations.
      shape: `CONCAT(${BIGQUERY_WRITE},\n  COALESCE(query_info.query_hashes.normalized_literals, TO_HEX(MD5(query))))`,
      pick: "ANY_VALUE",
      database: "project_id",
      user: "user_email",
      client: `IF(STARTS_WITH(job_id, 'sheets_dataconnector'), 'sheets_dataconnector',
  (SELECT STRING_AGG(CONCAT(l.key, '=', l.value), ' ' ORDER BY l.key) FROM UNNEST(labels) l))`,
      time: "creation_time",
      utcDay: "DATE(creation_time, 'UTC')",
      missing: "CAST(NULL AS STRING)",
    },
  },
  redshift: {
    notes: [
      "Needs a superuser or SYSLOG ACCESS UNRESTRICTED: other users see only their own queries.",
      "Save the result as CSV with a header.",
    ],
    columns: [
      "h.user_id",
      "TRIM(h.username) AS username",
      "h.query_id",
      "TRIM(h.query_label) AS query_label",
      "h.transaction_id",
      "h.session_id",
      "TRIM(h.database_name) AS database_name",
      "TRIM(h.query_type) AS query_type",
      "TRIM(h.status) AS status",
      "h.start_time",
      "COALESCE(t.sequence, 0) AS sequence",
      "COALESCE(t.text, h.query_text) AS text",
    ],
    from: "sys_query_history h\nLEFT JOIN sys_query_text t ON t.query_id = h.query_id",
    since: (days) => `h.start_time >= DATEADD(day, -${days}, TRUNC(GETDATE()))`,
    orderBy: "h.start_time, h.query_id, t.sequence",
    grouping: {
      dialect: "redshift",
      notes: ["Only a superuser sees which transactions were rolled back. Text is cut at 64,000 bytes."],
      from: REDSHIFT_WHOLE_TEXT,
      succeeded: `TRIM(h.status) = 'success'
  AND h.transaction_id NOT IN (SELECT transaction_id FROM sys_transaction_history WHERE status = 'rolledback')`,
      text: "REPLACE(REPLACE(t.whole, CHR(92) || 'r', CHR(13)), CHR(92) || 'n', CHR(10))",
      // The literals of other statements matter: UNLOAD's whole query is one.
      shape: `COALESCE(CASE WHEN TRIM(h.query_type) IN ('SELECT', 'INSERT', 'UPDATE', 'DELETE', 'CTAS')
  THEN NULLIF(TRIM(h.generic_query_hash), '') END, MD5(t.whole))`,
      pick: "ANY_VALUE",
      database: "TRIM(h.database_name)",
      user: "TRIM(h.username)",
      client: "TRIM(h.query_label)",
      time: "h.start_time",
      utcDay: "TRUNC(h.start_time)",
    },
  },
  databricks: {
    notes: [
      "Needs SELECT on system.query.history. Only account admins and the group databricks_pii_access see the text.",
      "Download the result as CSV.",
    ],
    columns: [
      "statement_id",
      "statement_text",
      "executed_by",
      "client_application",
      "to_json(query_source) AS query_source",
      "start_time",
      "execution_status",
      "session_id",
    ],
    from: "system.query.history",
    since: (days) => `start_time >= timestamp_seconds((unix_timestamp() DIV 86400 - ${days}) * 86400)`,
    orderBy: "start_time",
    grouping: {
      dialect: "spark",
      succeeded: "execution_status = 'FINISHED'",
      text: "statement_text",
      shape: "sha2(statement_text, 256)",
      pick: "any_value",
      user: "executed_by",
      client: "client_application",
      time: "start_time",
      utcDay: "unix_seconds(start_time) DIV 86400",
      missing: "CAST(NULL AS STRING)",
    },
  },
  trino: {
    notes: [
      "Needs the right to view other users' queries. The coordinator keeps only recent ones, so export often.",
      "Save the result with: trino --file history.sql --output-format CSV_HEADER > history.csv",
    ],
    columns: ["query_id", "query", '"user"', "source", "created", "state"],
    from: "system.runtime.queries",
    since: (days) => `created >= date_add('day', -${days}, date_trunc('day', current_timestamp AT TIME ZONE 'UTC'))`,
    orderBy: "created",
    grouping: {
      dialect: "trino",
      succeeded: "state = 'FINISHED'",
      text: "query",
      shape: "query",
      pick: "arbitrary",
      user: '"user"',
      client: "source",
      time: "created",
      utcDay: "date(created AT TIME ZONE 'UTC')",
    },
  },
  clickhouse: {
    notes: [
      "Needs SELECT on system.query_log. Each server of a cluster has its own log.",
      "Save the result with: clickhouse-client --queries-file history.sql --format TSVWithNames > history.tsv",
    ],
    columns: [
      "query_id",
      "query",
      "user",
      "client_name",
      "http_user_agent",
      "log_comment",
      "toTimeZone(query_start_time_microseconds, 'UTC') AS query_start_time_microseconds",
      "type",
      "is_initial_query",
      "current_database",
    ],
    from: "system.query_log",
    // The table is partitioned by event_date, which is in the server's zone.
    since: (days) => `event_date >= today() - ${days + 1}
  AND query_start_time >= toStartOfDay(now('UTC')) - INTERVAL ${days} DAY
  AND type != 'QueryStart' AND is_initial_query = 1`,
    orderBy: "query_start_time_microseconds",
    grouping: {
      dialect: "clickhouse",
      succeeded: "type = 'QueryFinish'",
      text: "query",
      // The hash also blanks names with several digits in them, such as sales_2026.
      shape: "(normalized_query_hash, tables)",
      pick: "any",
      schema: "current_database",
      user: "user",
      client: "trimBoth(concat(client_name, ' ', http_user_agent, ' ', log_comment))",
      time: "toTimeZone(query_start_time_microseconds, 'UTC')",
      utcDay: "toDate(query_start_time, 'UTC')",
      missing: "CAST(NULL AS Nullable(String))",
    },
  },
  sqlserver: {
    notes: [
      "Needs VIEW DATABASE STATE, and Query Store switched on. Run it in each database.",
      "Save the result with: Invoke-Sqlcmd -InputFile history.sql -MaxCharLength 1000000 ... | Export-Csv history.csv",
    ],
    columns: [
      "MIN(r.runtime_stats_id) AS runtime_stats_id",
      "MAX(t.query_sql_text) AS query_sql_text",
      `${sqlServerTime("MIN(r.first_execution_time)")} AS first_execution_time`,
      `${sqlServerTime("MAX(r.last_execution_time)")} AS last_execution_time`,
      "SUM(r.count_executions) AS count_executions",
      "r.execution_type",
      "r.execution_type_desc",
      "DB_NAME() AS database_name",
      "SCHEMA_NAME(c.default_schema_id) AS schema_name",
    ],
    from: `sys.query_store_runtime_stats r
JOIN sys.query_store_plan p ON p.plan_id = r.plan_id
JOIN sys.query_store_query q ON q.query_id = p.query_id
JOIN sys.query_store_query_text t ON t.query_text_id = q.query_text_id
LEFT JOIN sys.query_context_settings c ON c.context_settings_id = q.context_settings_id`,
    since: (days) => `r.last_execution_time >= DATEADD(day, -${days}, CAST(SYSUTCDATETIME() AS date))`,
    // The current interval can have one row on disk and more in memory.
    groupBy: "r.plan_id, r.runtime_stats_interval_id, r.execution_type, r.execution_type_desc, c.default_schema_id",
    orderBy: "first_execution_time",
    grouping: {
      dialect: "tsql",
      succeeded: "r.execution_type = 0",
      text: "t.query_sql_text",
      shape: "q.query_hash",
      pick: "MAX",
      database: "DB_NAME()",
      schema: "SCHEMA_NAME(c.default_schema_id)",
      runs: "r.count_executions",
      time: sqlServerTime("r.first_execution_time"),
      lastTime: sqlServerTime("r.last_execution_time"),
      utcDay: `CAST(${sqlServerUtc("r.first_execution_time")} AS date)`,
    },
  },
  postgres: {
    notes: [
      "Needs PostgreSQL 14 or later, the pg_stat_statements extension and the pg_read_all_stats role.",
      "It has no times, so it covers everything since the statistics were last reset.",
      "Save the result with: psql --csv --file history.sql > history.csv",
    ],
    columns: ["s.userid", "r.rolname", "s.dbid", "d.datname", "s.toplevel", "s.queryid", "s.query", "s.calls"],
    from: `pg_stat_statements s
LEFT JOIN pg_roles r ON r.oid = s.userid
LEFT JOIN pg_database d ON d.oid = s.dbid`,
    grouping: {
      dialect: "postgres",
      text: "s.query",
      // Its constants are already replaced, and a query id can change when a table is rebuilt.
      shape: "md5(s.query)",
      pick: "MAX",
      database: "d.datname",
      user: "r.rolname",
      runs: "s.calls",
    },
  },
};

export const WAREHOUSES: readonly string[] = Object.keys(HISTORIES);

/** The query that exports the history of today and of the `days` UTC days before it. */
export function historySql(warehouse: string, options: { days: number; grouped: boolean }): string {
  const { days, grouped } = options;
  const history = Object.hasOwn(HISTORIES, warehouse) ? HISTORIES[warehouse] : undefined;
  if (!history) throw new InputError(`Unknown warehouse "${warehouse}". Use one of: ${WAREHOUSES.join(", ")}.`);
  if (!Number.isSafeInteger(days) || days < 1) {
    throw new InputError(`The number of days must be a whole number of at least 1, not ${days}.`);
  }
  if (!grouped) return script(history.notes, plainSql(history, days));
  const { grouping } = history;
  if (!grouping) throw new InputError(`${warehouse} has no grouped form. Leave out --grouped.`);
  return script([...history.notes, ...(grouping.notes ?? [])], groupedSql(history, grouping, days));
}

function plainSql({ columns, from, since, groupBy, orderBy }: History, days: number): string {
  return select(columns, { FROM: from, WHERE: since?.(days), "GROUP BY": groupBy, "ORDER BY": orderBy });
}

function groupedSql(history: History, grouping: Grouping, days: number): string {
  const { missing = "CAST(NULL AS varchar)" } = grouping;
  const runs = select(
    [
      `${grouping.text} AS run_text`,
      `${grouping.shape} AS run_shape`,
      `${grouping.database ?? missing} AS database_name`,
      `${grouping.schema ?? missing} AS schema_name`,
      `${grouping.user ?? missing} AS user_name`,
      `${grouping.client ?? missing} AS run_client`,
      `${grouping.runs ?? "1"} AS run_total`,
      `${grouping.time ?? missing} AS run_first`,
      `${grouping.lastTime ?? grouping.time ?? missing} AS run_last`,
      `${grouping.utcDay ?? missing} AS run_day`,
    ],
    {
      FROM: grouping.from ?? history.from,
      WHERE: [history.since?.(days), grouping.succeeded].filter(Boolean).join("\n  AND "),
    },
  );
  return select(
    [
      `'${grouping.dialect}' AS lineage_dialect`,
      `${grouping.pick}(run_text) AS query_text`,
      "database_name",
      "schema_name",
      "user_name",
      "MAX(run_client) AS client",
      "SUM(run_total) AS run_count",
      "MIN(run_first) AS first_time",
      "MAX(run_last) AS last_time",
    ],
    {
      FROM: `(\n${indent(runs)}\n) runs`,
      "GROUP BY": "run_shape, user_name, database_name, schema_name, run_day",
      "ORDER BY": "first_time",
    },
  );
}

/** An empty clause is left out. */
function select(columns: readonly string[], clauses: Readonly<Record<string, string | undefined>>): string {
  const rest = Object.entries(clauses).flatMap(([keyword, body]) => (body ? [`${keyword} ${body}`] : []));
  return ["SELECT", indent(columns.join(",\n")), ...rest].join("\n");
}

function indent(text: string): string {
  return text.replace(/^/gm, "  ");
}

function script(notes: readonly string[], query: string): string {
  return `${notes.map((note) => `-- ${note}\n`).join("")}${query};\n`;
}
