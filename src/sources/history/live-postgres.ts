// Reads a running PostgreSQL server's tables, views and pg_stat_statements, in a read-only transaction.

import pg from "pg";
import { InputError } from "../../model/errors.ts";
import type { LogConsumer } from "./entry.ts";
import { layoutOf, rowReader } from "./formats/records.ts";
import { Row } from "./formats/row.ts";
import { serverName } from "./server-url.ts";

const CONNECT_TIMEOUT_MS = 10_000;
const QUERY_TIMEOUT_MS = 120_000;

/** Each table and view as the statement that would create it. Objects that belong to an extension are left out. */
const DEFINITIONS = `
  SELECT format('CREATE %s %I.%I (%s)%s',
    CASE WHEN c.relkind IN ('v', 'm') THEN 'VIEW' WHEN c.relkind = 'f' THEN 'FOREIGN TABLE' ELSE 'TABLE' END, n.nspname, c.relname,
    (SELECT string_agg('"' || replace(attname, '"', '""') || '"', ', ' ORDER BY attnum) FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped),
    CASE WHEN c.relkind IN ('v', 'm') THEN ' AS ' || pg_get_viewdef(c.oid)
      ELSE (SELECT ' INHERITS (' || string_agg(inhparent::regclass::text, ', ') || ')' FROM pg_inherits WHERE inhrelid = c.oid) END) AS sql,
    current_database() AS database
  FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
  WHERE c.relkind IN ('r', 'p', 'f', 'v', 'm') AND c.relpersistence <> 't' AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'
    AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e')
  ORDER BY n.nspname, c.relname`;

const STATISTICS_VIEW =
  "SELECT extnamespace::regnamespace || '.pg_stat_statements' AS name FROM pg_extension WHERE extname = 'pg_stat_statements'";

export async function readServer(url: string, consumer: LogConsumer): Promise<void> {
  const { definitions, statistics } = await fetchAll(url);
  const caveat = typeof statistics === "string" ? `Only tables and views were read: ${statistics}.` : undefined;
  consumer.recognised({ name: "PostgreSQL server", dialect: "postgres", caveat });
  const time = Date.now();
  definitions.forEach(
    ({ sql, database }, at) =>
      void consumer.entry({ sql, database, time, line: at + 1, outcome: "defined", session: "catalog" }),
  );
  const rows = typeof statistics === "string" ? [] : statistics.map((record) => Row.of(record));
  const layout = rows[0] && layoutOf(rows[0], {});
  const read = layout && rowReader({ ...layout, name: "PostgreSQL server" }, consumer);
  rows.forEach((row, at) => void read?.(row, definitions.length + at + 1));
}

interface ServerState {
  readonly definitions: readonly { readonly sql: string; readonly database: string }[];
  /** Or why there are none. */
  readonly statistics: readonly object[] | string;
}

async function fetchAll(url: string): Promise<ServerState> {
  let client: pg.Client | undefined;
  try {
    client = new pg.Client({
      connectionString: url,
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
      query_timeout: QUERY_TIMEOUT_MS,
    });
    // The query that is running fails too, and reports it.
    client.on("error", () => {});
    await client.connect();
    // With no search path, view definitions name every table in full.
    await client.query("BEGIN READ ONLY; SET LOCAL search_path = ''");
    const { rows: definitions } = await client.query(DEFINITIONS);
    const statistics = await fetchStatistics(client);
    // A ROLLBACK would show in the statistics, and put this user's writes in doubt.
    await client.query("COMMIT");
    return { definitions, statistics };
  } catch (error) {
    const { message, code } = error as NodeJS.ErrnoException;
    throw new InputError(
      `Cannot read ${serverName(url)}: ${message || code}. Check the address, the user and the password.`,
    );
  } finally {
    await client?.end();
  }
}

async function fetchStatistics(client: pg.Client): Promise<ServerState["statistics"]> {
  const [view] = (await client.query<{ name: string }>(STATISTICS_VIEW)).rows;
  if (!view) return "the pg_stat_statements extension is not installed in this database";
  const sql = `SELECT queryid, query, calls, pg_get_userbyid(userid) AS rolname, datname
    FROM ${view.name} JOIN pg_database d ON d.oid = dbid WHERE datname = current_database()`;
  return client.query(sql).then(
    ({ rows }) => rows,
    (error: Error) => error.message,
  );
}
