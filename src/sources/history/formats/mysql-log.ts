// MySQL's and MariaDB's general and slow logs.

import type { LogConsumer, LogEntry } from "../entry.ts";
import { DISCONNECTED, type PathChange } from "../reports/report.ts";
import type { LineReader } from "./lines.ts";
import { guarded } from "./records.ts";

const BANNER = /^(?:\S.*, Version: .* started with:|Tcp port: \d+ |TCP Port: \d+|Time\s+Id\s+Command\s+Argument)/;
/** MariaDB prints a time only when the second changes. */
const GENERAL_ENTRY =
  /^(?:(\d{6} +\d\d?:\d\d:\d\d|\d{4}-\d\d-\d\dT\S+)[\t ]|\t\t) *(\d+) ([A-Z][A-Za-z]+(?: [A-Za-z]+)?)(?:\t|$)/;
const CONNECT = /^(\S+?)@\S* (?:as \S+ )?on (\S*)/;
/** The commands whose text may go on in the next lines. */
const HOLDS_SQL = /^(?:Query|Execute|Prepare)$/;
const WRITES_ROWS = /^\s*(?:insert|replace|load)\b/i;

export function isSlowLog(lines: readonly string[]): boolean {
  return lines.some((line) => line.startsWith("# User@Host:"));
}

export function isGeneralLog(lines: readonly string[]): boolean {
  return lines.some((line) => GENERAL_ENTRY.test(line) || BANNER.test(line));
}

function switchTo(database: string): PathChange[] {
  return [{ kind: "use", database: null, schemas: [`"${database}"`], local: false }];
}

export function generalLogReader(consumer: LogConsumer): LineReader {
  consumer.recognised({
    name: "MySQL general log",
    dialect: "mysql",
    caveat: "This log does not record failures, so a write that failed still has its edges.",
  });
  const users = new Map<string, string>();
  let time: number | undefined;
  let current:
    | {
        readonly line: number;
        readonly session: string;
        readonly command: string;
        text: string;
        readonly time: number | undefined;
      }
    | undefined;
  const finish = (): void => {
    if (!current) return;
    const { line, session, command, text } = current;
    const emit = (sql: string, reports?: LogEntry["reports"], implied?: true): void =>
      consumer.entry({
        sql,
        reports,
        implied,
        line,
        outcome: "done",
        time: current?.time,
        session,
        user: users.get(session),
      });
    if (command === "Query" || command === "Execute") emit(text);
    else if (command === "Init DB") emit("", switchTo(text.trim()));
    else if (command === "Quit") {
      emit("", DISCONNECTED);
      users.delete(session);
    } else if (command === "Connect" || command === "Change user") {
      const [, user, database] = CONNECT.exec(text) ?? [];
      if (user) users.set(session, user);
      emit("", DISCONNECTED);
      if (database) emit("", switchTo(database), true);
    } else consumer.passOver("commands that run no SQL");
    current = undefined;
  };
  return {
    line(text, line) {
      const [prefix, stamp, session = "", command = ""] = GENERAL_ENTRY.exec(text) ?? [];
      if (prefix === undefined) {
        if (BANNER.test(text)) {
          finish();
          consumer.passOver("headings or totals");
        } else if (current && HOLDS_SQL.test(current.command)) current.text += `\n${text}`;
        else if (text.trim() !== "") consumer.broken(line, "it is not a line of a MySQL general log");
        return;
      }
      finish();
      if (stamp)
        guarded(consumer, line, () => {
          time = consumer.times.read(stamp);
        });
      current = { line, session, command, text: text.slice(prefix.length), time };
    },
    end: finish,
  };
}

export function slowLogReader(consumer: LogConsumer): LineReader {
  consumer.recognised({
    name: "MySQL slow log",
    dialect: "mysql",
    caveat:
      "This log holds only statements slower than long_query_time. An INSERT that never added a row may have failed, and is uncertain.",
  });
  let header = "";
  let body: string[] = [];
  let start = 0;
  // MySQL prints `use db;` only when it differs from the entry before, whoever wrote that.
  let lastDatabase: string | undefined;
  const finish = (): void => {
    if (header === "") return;
    const [, used] = /^use `?([^`;]+)`?;$/.exec(body[0] ?? "") ?? [];
    lastDatabase = used ?? lastDatabase;
    const stamped = body.findIndex((line) => /^SET .*timestamp=\d/.test(line));
    const sql = body.slice(stamped + 1).join("\n");
    const value = (name: string): string | undefined => new RegExp(`\\b${name}: +?(\\S*)`).exec(header)?.[1];
    const failed = Number(value("(?:Errno|Last_errno)") ?? 0) !== 0;
    const outcome: LogEntry["outcome"] = failed
      ? "failed"
      : value("Rows_affected") === "0" && WRITES_ROWS.test(sql)
        ? "doubtful"
        : "done";
    const entry = {
      line: start,
      duration: 1000 * Number(value("Query_time") ?? Number.MAX_SAFE_INTEGER),
      session: /\b(?:Thread_id|Id): +(\d+)/.exec(header)?.[1],
      user: /User@Host: ([^[\s]*)/.exec(header)?.[1],
      schema: header.includes("Schema:") ? value("Schema") || undefined : lastDatabase,
    };
    const isCommand = sql.startsWith("# administrator command: ");
    const reports = isCommand && sql.includes("Quit") ? DISCONNECTED : undefined;
    const stamp = /timestamp=([\d.]+)/.exec(body[stamped] ?? "")?.[1];
    if (Number(value("Log_slow_rate_limit")) > 1) consumer.sampled();
    if (!reports && (isCommand || sql === "")) consumer.passOver("commands that run no SQL");
    else
      guarded(consumer, start, () =>
        consumer.entry({ ...entry, sql, reports, outcome, time: stamp ? consumer.times.read(stamp) : undefined }),
      );
    header = "";
    body = [];
  };
  return {
    line(text, line) {
      const startsEntry = text.startsWith("# Time: ") || text.startsWith("# User@Host: ");
      const isBanner = BANNER.test(text);
      if ((startsEntry && body.length > 0) || isBanner) finish();
      if (isBanner) return consumer.passOver("headings or totals");
      if (startsEntry && header === "") start = line;
      if (body.length === 0 && text.startsWith("# ") && !text.startsWith("# administrator")) header += `${text}\n`;
      else if (header !== "") body.push(text);
      else if (text.trim() !== "") consumer.broken(line, "it is not a line of a MySQL slow log");
    },
    end: finish,
  };
}
