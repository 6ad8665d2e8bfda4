// Small logs, written out in the formats that warehouses use.

import { stringify } from "csv-stringify/sync";

const START = Date.UTC(2026, 11, 1, 2);
const DAY = 86_400_000;

/** Each query is its SQL, or `{ sql, session, user, status, … }`. They run a minute apart, and are listed newest first. */
export function snowflakeRows(queries, night = 0) {
  return queries
    .map((query, at) => {
      const {
        sql,
        session = 1,
        user = "ETL",
        status = "SUCCESS",
        schema = "PUBLIC",
        tag = "",
      } = query.sql ? query : { sql: query };
      return {
        QUERY_ID: `q-${night}-${at}`,
        QUERY_TEXT: sql,
        SESSION_ID: String(session),
        USER_NAME: user,
        DATABASE_NAME: "DW",
        SCHEMA_NAME: schema,
        QUERY_TAG: tag,
        EXECUTION_STATUS: status,
        START_TIME: new Date(START + night * DAY + at * 60_000).toISOString(),
      };
    })
    .reverse();
}

export function csv(rows, options = {}) {
  return stringify(rows, { header: true, ...options });
}

export function snowflakeLog(queries, night = 0) {
  return csv(snowflakeRows(queries, night));
}

/** Each line is `[pid, message]`, or SQL for process 1. */
export function postgresLog(lines) {
  return lines
    .map((line, at) => {
      const [pid, message] = Array.isArray(line) ? line : [1, `LOG:  statement: ${line}`];
      const time = new Date(START + at * 1000).toISOString().replace("T", " ").replace("Z", " UTC");
      return `${time} [${pid}] etl@dw ${message.replaceAll("\n", "\n\t")}\n`;
    })
    .join("");
}
