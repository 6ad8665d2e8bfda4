// PostgreSQL's server log: stderr, csvlog and jsonlog.

import type { LogConsumer, LogEntry, LogFormat } from "../entry.ts";
import { DISCONNECTED } from "../reports/report.ts";
import { type LineReader, plainLine } from "./lines.ts";
import { StartedStatements } from "./postgres-errors.ts";
import { guarded, idIn, type RowReader } from "./records.ts";
import { plainName, positionsOf, type Row } from "./row.ts";

/** One message, in whichever form it was written. */
interface Message {
  readonly line: number;
  /** In lower case. */
  readonly severity: string;
  readonly text: string;
  /** The statement that an error is about. */
  readonly statement?: string | undefined;
  /** The virtual transaction id. */
  readonly transaction?: string | undefined;
  readonly time?: string | undefined;
  readonly pid?: string | undefined;
  readonly user?: string | undefined;
  readonly database?: string | undefined;
  readonly client?: string | undefined;
  readonly implied?: true | undefined;
}

const STATEMENT = /^\s*(?:duration: ([\d.]+) ms\s+)?(?:statement|execute (?!fetch from )[^:\n]*):\s/i;
/** A statement's duration or plan, or a stage before or after its execution. */
const ABOUT_STATEMENT =
  /^\s*(?:duration: [\d.]+ ms\s*(?:$|(?:parse|bind) |plan:|execute fetch from )|execute fetch from )/i;
/** pgAudit's lines, and SQL after a label that is not known, such as a translation of `statement`. */
const OTHER_SQL =
  /^\s*AUDIT:|:\s+\(*(?:select|with|insert|update|delete|merge|create|alter|truncate|copy|call|do|table|execute|refresh)\s/i;
const SAMPLING = /^parameter "log_(?:statement|transaction)_sample_rate" changed to "0?\.\d*[1-9]/;
/** Fewer may be those of transactions that began before the log did. */
const MIN_STRAY_COMMITS = 5;
const MAX_PROCESSES = 100_000;
const CONNECTION = /^\s*(?:connection authorized|disconnection):/i;
const SEVERITY = /^\s*(?:log|error|fatal|panic|warning|notice|info|debug\d?)\s*$/i;
const SESSION_ID = /^\s*"?[\da-f]{8}\.[\da-f]+"?\s*$/i;

function format(kind: string): LogFormat {
  return {
    name: `PostgreSQL ${kind}`,
    dialect: "postgres",
    whenEmpty: "The server logs them with log_statement = 'all', and lc_messages must be English.",
  };
}

/** A connection that is ended while it is idle has no statement to fail. */
function isFailure({ severity, statement }: Message): boolean {
  return severity === "error" || (severity === "fatal" && statement !== undefined);
}

/** The connection goes by its process id, which all three forms have, so that they do not count one execution twice. */
function messageReader(consumer: LogConsumer): (message: Message) => void {
  const started = new StartedStatements();
  const noteTimed = sampleFinder(consumer);
  return (message) => {
    const { line, severity, text, time, pid, user, database, client, implied } = message;
    const [prefix, duration] = (severity === "log" && STATEMENT.exec(text)) || [];
    const emit = (sql: string, outcome: LogEntry["outcome"], reports?: LogEntry["reports"]): void =>
      guarded(consumer, line, () =>
        consumer.entry({
          sql,
          reports,
          outcome,
          line,
          time: time === undefined ? undefined : consumer.times.read(time),
          session: pid,
          user,
          database,
          client,
          implied,
          duration: duration === undefined ? undefined : Number(duration),
        }),
      );
    if (isFailure(message)) return emit(started.failedIn(message), "error");
    if (!SEVERITY.test(severity)) return consumer.passOver("parts of another entry");
    if (severity !== "log" && !text.startsWith("AUDIT:")) return consumer.passOver("server messages");
    // With a duration it was logged after it ran.
    if (prefix && !duration) {
      const sql = text.slice(prefix.length);
      started.add(pid, sql, message.transaction);
      return emit(sql, "started");
    }
    const isConnection = !prefix && CONNECTION.test(text);
    if (isConnection || text.startsWith("duration: ")) started.end(pid);
    if (prefix) {
      const sql = text.slice(prefix.length);
      noteTimed(pid, sql);
      return emit(sql, "done");
    }
    if (isConnection) return emit("", "done", DISCONNECTED);
    if (ABOUT_STATEMENT.test(text)) return consumer.passOver("parts of another entry");
    if (OTHER_SQL.test(text)) return consumer.broken(line, "it holds SQL in a form that is not known");
    if (SAMPLING.test(text)) consumer.sampled();
    consumer.passOver("server messages");
  };
}

/** Takes the statements that are logged with a duration. In a sample of them, most COMMITs have lost their BEGIN. */
function sampleFinder(consumer: LogConsumer): (pid: string | undefined, sql: string) => void {
  const begun = new Set<string | undefined>();
  let strays = 0;
  return (pid, sql) => {
    if (begun.size > MAX_PROCESSES) begun.clear();
    if (/(?:^|;)\s*(?:begin|start transaction)\b/i.test(sql)) begun.add(pid);
    else if (/^\s*commit\b/i.test(sql)) strays += begun.delete(pid) ? -1 : 1;
    if (strays >= MIN_STRAY_COMMITS) consumer.sampled();
  };
}

/** csvlog has no header. These are jsonlog's names for its columns. */
export const CSVLOG_POSITIONS = positionsOf(
  `timestamp user dbname pid remote_host session_id line_num ps session_start vxid txid error_severity state_code message detail hint
  internal_query internal_position context statement cursor_position location application_name`.split(/\s+/),
);

/** Two marks of three are enough: one bad cell must not make the first row pass for a title. */
export function isCsvlogRow(cells: readonly string[]): boolean {
  const cell = (name: string): string => cells[CSVLOG_POSITIONS.get(plainName(name)) ?? -1] ?? "";
  const hasTime = /\d:\d\d/.test(cell("timestamp")) && /\d:\d\d/.test(cell("session_start"));
  return (
    [SESSION_ID.test(cell("session_id")), hasTime, SEVERITY.test(cell("error_severity"))].filter(Boolean).length >= 2
  );
}

export function isStructuredLog(row: Row): boolean {
  return row.has("error_severity") && row.has("message");
}

export function structuredLogReader(kind: "csvlog" | "jsonlog", consumer: LogConsumer): RowReader {
  consumer.recognised(format(kind));
  const sessions = new Map<string | undefined, string | undefined>();
  const report = messageReader(consumer);
  const read: RowReader = (row, line) => {
    const message: Message = {
      line,
      severity: row.keyword("error_severity") ?? "",
      text: row.text("message") ?? "",
      statement: row.text("statement query"),
      transaction: row.text("vxid virtual_transaction_id"),
      time: row.text("timestamp log_time"),
      pid: idIn(row, "pid process_id"),
      user: row.text("user user_name")?.trim(),
      database: row.text("dbname database_name")?.trim(),
      client: row.text("application_name")?.trim(),
    };
    // A process id that comes round again is a new connection.
    const session = row.text("session_id")?.trim();
    if ((sessions.get(message.pid) ?? session) !== session)
      report({ ...message, severity: "log", text: "disconnection:", implied: true });
    if (sessions.size > MAX_PROCESSES) sessions.clear();
    sessions.set(message.pid, session);
    report(message);
  };
  return consumer.times.onceSettled(["timestamp log_time"], (row, line) =>
    guarded(consumer, line, () => read(row, line)),
  );
}

const STDERR_LINE =
  /^(\S.{0,400}?|)\b(LOG|ERROR|FATAL|PANIC|WARNING|NOTICE|INFO|DEBUG\d?|DETAIL|HINT|STATEMENT|CONTEXT|QUERY|LOCATION): {2}(?:(?!AUDIT)[\dA-Z]{5}: )?/;
const PREFIX_TIME =
  /\d{4}-\d\d-\d\d[\sT]\d\d:\d\d:\d\d(?:\.\d+)?(?:\s[A-Z]{3,4}\b|\s?[+-]\d\d(?::?\d\d)?\b|Z)?|^\d{10}\.\d{3}\b/;

export function isStderrLog(lines: readonly string[]): boolean {
  return lines.map(plainLine).some((line) => STDERR_LINE.test(line) && !line.includes('"LOG:'));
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
  const report = messageReader(consumer);
  /** An error waits for the STATEMENT line after it, which the server may be set to leave out. */
  const errors = new Map<string | undefined, Message>();
  const finish = (): void => {
    if (!current) return;
    const { pid, severity, text } = current;
    const error = errors.get(pid);
    if (error && (severity === "statement" || SEVERITY.test(severity))) {
      errors.delete(pid);
      report(severity === "statement" ? { ...error, statement: text } : error);
    }
    if (severity === "error" || severity === "fatal") errors.set(pid, current);
    else report(current);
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
          severity: plainName(match[2] ?? ""),
          text: text.slice(match[0].length),
        };
      } else if (current && (text.startsWith("\t") || text === ""))
        current = { ...current, text: `${current.text}\n${text.slice(1)}` };
      else if (text.trim() !== "") consumer.broken(line, "it is not a line of a PostgreSQL log");
    },
    end() {
      finish();
      for (const error of errors.values()) report(error);
    },
  };
}
