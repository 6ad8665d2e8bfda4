// PostgreSQL's server log: stderr, csvlog and jsonlog.

import { DISCONNECT, type LogConsumer, type LogEntry, type LogFormat } from "../entry.ts";
import { parseTime } from "../times.ts";
import type { LineReader } from "./lines.ts";
import { guarded, type RowReader } from "./records.ts";
import { positionsOf, type Row } from "./row.ts";

/** One message, in whichever form it was written. */
interface Message {
  readonly line: number;
  readonly severity: string;
  readonly text: string;
  /** The statement that an error is about. */
  readonly statement?: string | undefined;
  readonly time?: string | undefined;
  readonly pid?: string | undefined;
  readonly user?: string | undefined;
  readonly database?: string | undefined;
  readonly client?: string | undefined;
}

const STATEMENT = /^(duration: [\d.]+ ms\s+)?(?:statement|execute (?!fetch from )[^:\n]*): /;
const MAX_PROCESSES = 100_000;
const CONNECTION = /^(?:connection authorized|disconnection):/;

function format(kind: string): LogFormat {
  return { name: `PostgreSQL ${kind}`, dialect: "postgres" };
}

/** The connection goes by its process id, which all three forms have, so that they do not count one run twice. */
function report(
  { line, severity, text, statement, time, pid, user, database, client }: Message,
  consumer: LogConsumer,
): void {
  const emit = (sql: string, outcome: LogEntry["outcome"]): void =>
    guarded(consumer, line, () =>
      consumer.entry({
        sql,
        outcome,
        line,
        time: time === undefined ? undefined : parseTime(time),
        session: pid,
        user,
        database,
        client,
      }),
    );
  if (severity === "ERROR") emit(statement ?? "", "error");
  else if (severity === "LOG") {
    const [prefix, duration] = STATEMENT.exec(text) ?? [];
    // With a duration it was logged after it ran.
    if (prefix) emit(text.slice(prefix.length), duration ? "done" : "started");
    else if (CONNECTION.test(text)) emit(DISCONNECT, "done");
  }
}

/** csvlog has no header. These are jsonlog's names for its columns. */
export const CSVLOG_POSITIONS = positionsOf(
  `timestamp user dbname pid remote_host session_id line_num ps session_start vxid txid error_severity state_code message detail hint
  internal_query internal_position context statement cursor_position location application_name`.split(/\s+/),
);
export const CSVLOG_START = /^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\.\d{3} [\w+:-]+,(?:"[^"]*"|[^,]*),(?:"[^"]*"|[^,]*),\d+,/;

export function isStructuredLog(row: Row): boolean {
  return row.has("error_severity") && row.has("message");
}

export function structuredLogReader(kind: "csvlog" | "jsonlog", consumer: LogConsumer): RowReader {
  consumer.recognised(format(kind));
  const sessions = new Map<string | undefined, string | undefined>();
  return (row, line) => {
    const message = {
      line,
      severity: row.text("error_severity") ?? "",
      text: row.text("message") ?? "",
      statement: row.text("statement query"),
      time: row.text("timestamp log_time"),
      pid: row.text("pid process_id"),
      user: row.text("user user_name"),
      database: row.text("dbname database_name"),
      client: row.text("application_name"),
    };
    // A process id that comes round again is a new connection.
    const session = row.text("session_id");
    if ((sessions.get(message.pid) ?? session) !== session)
      report({ ...message, severity: "LOG", text: "disconnection:" }, consumer);
    if (sessions.size > MAX_PROCESSES) sessions.clear();
    sessions.set(message.pid, session);
    report(message, consumer);
  };
}

const STDERR_LINE =
  /^(\S.{0,400}?|)\b(LOG|ERROR|FATAL|PANIC|WARNING|NOTICE|INFO|DEBUG\d?|DETAIL|HINT|STATEMENT|CONTEXT|QUERY|LOCATION): {2}(?:[\dA-Z]{5}: )?/;
const PREFIX_TIME =
  /\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d(?:\.\d+)?(?: [A-Z]{3,4}\b| ?[+-]\d\d(?::?\d\d)?\b|Z)?|^\d{10}\.\d{3}\b/;

export function isStderrLog(lines: readonly string[]): boolean {
  return lines.some((line) => STDERR_LINE.test(line) && !line.includes('"LOG:'));
}

/** `log_line_prefix` is free-form, so each field is looked for by the way that the usual prefixes write it. */
function prefixFields(prefix: string): Partial<Message> {
  const time = PREFIX_TIME.exec(prefix)?.[0];
  const rest = time === undefined ? prefix : prefix.replace(time, " ");
  const named = (names: string): string | undefined => new RegExp(String.raw`\b(?:${names})=([^,\s]*)`).exec(rest)?.[1];
  const [, user = named("user|usr"), database = named("db|database")] = rest.includes("=")
    ? []
    : (/([^\s:@[\]]+)@([^\s:@[\],]+)/.exec(rest) ?? []);
  const known = (value: string | undefined): string | undefined =>
    value === "" || value === "[unknown]" ? undefined : value;
  const pid = /\[(\d+)(?:-\d+)?\]/.exec(rest)?.[1] ?? named("pid") ?? /\b[\da-f]{8}\.[\da-f]+\b/.exec(rest)?.[0];
  return {
    time,
    pid,
    user: known(user),
    database: known(database),
    client: known(/\bapp=([^,]*)/.exec(rest)?.[1]?.trim()),
  };
}

export function stderrReader(consumer: LogConsumer): LineReader {
  consumer.recognised(format("log"));
  let current: Message | undefined;
  const failing = new Set<string | undefined>();
  const finish = (): void => {
    // An error's own text may hold values. The statement after it is what matters.
    if (current?.severity === "STATEMENT" && failing.delete(current.pid))
      report({ ...current, severity: "ERROR", statement: current.text }, consumer);
    else if (current?.severity === "ERROR") failing.add(current.pid);
    else if (current) report(current, consumer);
    current = undefined;
  };
  return {
    line(text, line) {
      const match = text.startsWith("\t") ? null : STDERR_LINE.exec(text);
      if (match) {
        finish();
        current = {
          ...prefixFields(match[1] ?? ""),
          line,
          severity: match[2] ?? "",
          text: text.slice(match[0].length),
        };
      } else if (current && (text.startsWith("\t") || text === ""))
        current = { ...current, text: `${current.text}\n${text.slice(1)}` };
      else if (text.trim() !== "") consumer.broken(line, "it is not a line of a PostgreSQL log");
    },
    end: finish,
  };
}
