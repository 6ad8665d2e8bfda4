// Lines that a client acts on and the server never sees: psql's, SQL*Plus's, sqlcmd's and the SQLite shell's.

import { wordSet } from "../../model/collections.ts";
import { safeShell } from "../../text/secrets/command.ts";
import { type Query, selectFile } from "../ast.ts";
import { Cursor } from "../cursor.ts";
import { SqlText } from "../sql-text.ts";
import { assign, INERT, insertInto, type StatementNode, unloadTo } from "../statements.ts";
import { foldName } from "./names.ts";
import { parseCopy } from "./write/transfer.ts";

const SQL_PLUS =
  wordSet(`PROMPT PRO REM REMARK SPOOL WHENEVER DEFINE DEF UNDEFINE ACCEPT COLUMN COL VARIABLE VAR CONNECT CONN
  DISCONNECT PAUSE HOST TTITLE BTITLE TIMING QUIT SHOW SET EXIT PRINT DESC DESCRIBE CLEAR BREAK COMPUTE START`);
const SQL_SETTINGS = wordSet("TRANSACTION ROLE CONSTRAINT CONSTRAINTS");
const MYSQL_COMMANDS = wordSet("SOURCE WARNINGS NOWARNING TEE NOTEE CHARSET");
const ARGUMENT = /'((?:[^']|'')*)'|"([^"]*)"|[^\s=;]+/g;
/** `\o | gzip > out.gz` and `\g (format=csv) |gzip`. The rest of the line is a command. */
const PIPE = /^[\\.]\w+\s*(?:\([^()]*\)\s*)?\|(.*)/;

/** Reads the current line if it is a client's command. */
export function parseClientCommand(p: Cursor): StatementNode | null {
  if (!atClientCommand(p)) return null;
  const { start } = p.token;
  const end = p.lexer.lineEnd(start);
  const line = p.source.text.slice(start, end);
  const node = /^\\copy\b/i.test(line) ? parseClientCopy(p, line, start) : interpret(p, line);
  p.seek(end, ";");
  return node;
}

function atClientCommand(p: Cursor): boolean {
  const { kind, key, end } = p.token;
  if (kind === "command") return true;
  if (kind === "variable" || key === "@") return p.dialect.sqlPlus;
  if (key === "." || key === "!" || key === ":") {
    const namesCommand = p.startsLine() && /[A-Za-z!]/.test(p.source.text.charAt(end));
    const assignsBind = key === ":" && p.dialect.plsql;
    return namesCommand && !assignsBind && p.peek(2).key !== ":=";
  }
  if (key === "DFS" && p.peek().key === "-") return true;
  if (key === "DELIMITER" || (p.dialect.mysqlCommands && MYSQL_COMMANDS.has(key))) return p.blockDepth === 0;
  return p.dialect.sqlPlus && p.blockDepth === 0 && SQL_PLUS.has(key) && !SQL_SETTINGS.has(p.peek().key);
}

function interpret(p: Cursor, line: string): StatementNode {
  const included = /^@@?\s*([^\s;]+)/.exec(line)?.[1];
  if (included) return { kind: "include", path: included };
  const [command = "", ...args] = splitArguments(line);
  const [first = "", second] = args;
  switch (command.toLowerCase()) {
    case "delimiter":
      p.lexer.delimiter = /^\S+\s+([^\s;]\S*|;\S+)/.exec(line)?.[1] ?? null;
      return INERT;
    case "\\i":
    case "\\ir":
    case "\\include":
    case "\\include_relative":
    case ".read":
    case ":r":
    case "!source":
    case "source":
    case "start":
      return { kind: "include", path: first };
    case "\\if":
      p.notes.push({ kind: "jump", start: p.token.start });
      return INERT;
    case "\\set":
    case ":setvar":
    case "define":
    case "def":
    case "!define":
      // Backticks run a shell command, whose output is unknown.
      return assign(
        [first.toLowerCase()],
        second === undefined || line.includes("`") ? null : { kind: "text", text: args.slice(1).join("") },
      );
    case "\\o":
    case "\\out":
    case ".output":
    case ".once":
    case ":out":
    case "spool":
      return {
        kind: "spool",
        location: /^(?:|off|out|stdout)$/i.test(first) ? null : (pipedCommand(line) ?? args.at(-1) ?? first),
        once: command === ".once",
      };
    case ".import":
      return parseShellImport(p, args);
    default:
      return INERT;
  }
}

function pipedCommand(line: string): string | undefined {
  const command = PIPE.exec(line)?.[1];
  return command === undefined ? undefined : safeShell(command.trim());
}

function splitArguments(line: string): string[] {
  return [...line.matchAll(ARGUMENT)].map(
    ([whole, single, double]) => single?.replaceAll("''", "'") ?? double ?? whole,
  );
}

/** `.import [--csv] [--skip 1] FILE TABLE` */
function parseShellImport(p: Cursor, args: readonly string[]): StatementNode {
  const [file, table] = args.filter(
    (arg, at) => !arg.startsWith("-") && !/^--?(?:skip|schema)$/.test(args[at - 1] ?? ""),
  );
  if (file === undefined || table === undefined) p.fail("a file and a table");
  const { start, end } = p.token;
  return insertInto(
    { start, end, parts: table.split(".").map((part) => foldName(part, false, p.dialect)) },
    selectFile(file, p.token),
  );
}

function parseClientCopy(p: Cursor, line: string, start: number): StatementNode {
  // The command ends with its line, so it is read from the text up to there.
  const inner = new Cursor(new SqlText(p.source.text.slice(0, start + line.length)), p.dialect, start + 1);
  return parseCopy(inner);
}

/** psql's \g and its kin end a query, and say what to do with its rows. */
export function applyQueryCommand(p: Cursor, query: Query): StatementNode | null {
  if (p.token.kind !== "command") return null;
  const [command, ...args] = splitArguments(p.textOf(p.token));
  const file = pipedCommand(p.textOf(p.token)) ?? args.at(-1);
  if (command === "\\gexec") {
    return { kind: "unreadable", cause: "dynamic", reason: "\\gexec runs the rows of a query as SQL", at: p.token };
  }
  if (command !== "\\g" || file === undefined || file.endsWith(")")) return null;
  p.seek(p.token.end, ";");
  return unloadTo(file, query);
}
