// Finding the commands in SQL text that may not parse: in strings, and on the lines that a client acts on.

import { programName, safeShell } from "./command.ts";
import { safeConnection } from "./connection.ts";
import { HIDDEN, SECRET_WORD } from "./hidden.ts";
import { CLIENTS } from "./vocabulary.ts";

/** What comes right before a string that is a command. */
const BEFORE_COMMAND = [
  // COPY t FROM PROGRAM '…', and file_fdw's OPTIONS (program '…')
  String.raw`(?:\bfrom|\bto|[(,])\s{0,200}\bprogram`,
  String.raw`\bxp_cmdshell\]?(?:\s*@command_string\s*=|\s*\()?`,
  String.raw`\b(?:sys_exec|sys_eval|executable)\s*\(`,
  String.raw`\b(?:archive|restore)_command\s*(?:=|to)`,
  // DuckDB's read_csv('command |') and COPY t TO '| command'
  String.raw`\b(?:read_\w+\s*\(|from|to|import|once|output)(?=\s*'(?:\|\s?[a-z]|[^']{1,1000}\|'))`,
].join("|");
/** Hive's TRANSFORM (a) USING '…', and Greenplum's EXTERNAL WEB TABLE t (…) EXECUTE '…' */
const BEFORE_COMMAND_IN: readonly (readonly [statement: RegExp, before: string])[] = [
  [/\b(?:transform\s*\(|reduce\s|map\s)/i, String.raw`\busing`],
  [/\bweb\s+(?:temp\w*\s+)?table\b/i, String.raw`\bexecute`],
];
/** A variable that is run: `xp_cmdshell @cmd`, or psql's `PROGRAM :'cmd'`. */
const SHELL_VARIABLE = /(?:\bxp_cmdshell\]?\s*(?:@command_string\s*=\s*)?@|\bprogram\s+:'?)(\w+)/gi;
/** Past this many, every variable is taken to hold a command. */
const MAX_SHELL_VARIABLES = 20;

/** Inside another string the quotes are doubled: EXECUTE 'COPY t FROM PROGRAM ''…''' */
const STRING = String.raw`''(?!')(?:[^']|'{4}|'(?!'))*(?:'')?|(?<=E)'(?:[^'\\]|\\.|'')*'?|'(?:[^']|''|'\s*\n\s*')*'?|"[^"]*"?|\$(?<tag>\w*)\$.*?(?:\$\k<tag>\$|$)`;
const DELIMITER = /^(?:''(?!')|['"]|\$\w*\$)/;
/** A string that starts with a program, or with the flags of a command that is put together from pieces. */
const MAY_BE_COMMAND = /(?<![\w'])[EN]?'(?=\s?--?[A-Za-z]|[\w./\\:-]{1,200} )(?:[^']|'')*'?/g;
const FLAG_OR_LOGIN = /\s--?[A-Za-z]|\s\w+\/\S/;
const FLAG = /\s-[A-Za-z]|\s--[a-z][\w-]*=/;

/** psql's `\!` and `\o |`, sqlcmd's `!!` and `:connect`, and the SQLite shell's `.shell` and `.once |` */
const SHELL_LINE =
  /((?<![^\s;])\\!|\\(?:o|out|gx?|w|write)[ \t](?:[ \t]*\([^()\n]{0,200}\))?[ \t]*\||^[ \t]*(?::?!!|(?=:connect\s)|\.(?:shell|system)\b|\.(?:once|output|read)[ \t]+\|))(.*)/gim;
/** SQL*Plus's and MySQL's. They are also the names of columns, and words of a sentence. */
const LIKELY_SHELL_LINE = /^([ \t]*(?:(?:host|system|pager)[ \t]|!))(.*)/gim;
const BACKTICKS_LINE = /\\(?:set|echo)[ \t].*/g;
/** `CONNECT scott/tiger@orcl`, and Teradata's `.LOGON host/user,password` */
const LOGIN_LINE = /^([ \t]*(?:conn(?:ect)?[ \t]+\w+\/|\.logon[ \t]+[^\s,]+,))(?:"[^"\n]*"|\S)+/gim;
const CONNECT_LINE = /(\\c(?:onnect)?[ \t]+)(\w+=.*)/g;
const SETTING_LINE = new RegExp(
  String.raw`((?:\\set(?:env)?|:setvar|^[ \t]*def(?:ine)?)[ \t]+\w{0,40}(?:${SECRET_WORD}|pass|pw)\w{0,20}[ \t=]+)\S.*`,
  "gim",
);

export function withSafeCommandStrings(text: string): string {
  const variables = [...new Set([...text.matchAll(SHELL_VARIABLE)].map(([, name]) => name))];
  const befores = [
    BEFORE_COMMAND,
    ...BEFORE_COMMAND_IN.flatMap(([statement, before]) => (statement.test(text) ? before : [])),
    // SET @cmd = '…'; EXEC xp_cmdshell @cmd
    ...(variables.length > MAX_SHELL_VARIABLES ? ["\\w+"] : variables).map(
      (name) => String.raw`@${name}\b[\w ()]{0,40}\+?=|\\set\s+${name}`,
    ),
  ];
  const command = new RegExp(String.raw`((?:${befores.join("|")})\s*[EN]?)(${STRING})`, "gis");
  return text.replace(command, (_, before: string, string: string) => before + safeString(string));
}

/** For commands in strings that nothing announces, as in `format('… PROGRAM %L', 'curl -u …')`. */
export function withSafeLikelyCommands(text: string): string {
  const runsCommands = /cmdshell|\bprogram\b/i.test(text);
  return text.replace(MAY_BE_COMMAND, (found) => {
    const start = found.indexOf("'");
    const content = found.slice(start + 1);
    const isCommand = startsWithClient(content) || (runsCommands && /^\s?-/.test(content));
    return isCommand ? found.slice(0, start) + safeString(found.slice(start)) : found;
  });
}

function startsWithClient(text: string): boolean {
  return CLIENTS.has(programName(text.trimStart().split(/\s/, 1)[0] as string)) && FLAG_OR_LOGIN.test(text);
}

function safeString(string: string): string {
  const delimiter = DELIMITER.exec(string)?.[0] ?? "";
  const isClosed = string.length >= 2 * delimiter.length && string.endsWith(delimiter);
  const written = string.slice(delimiter.length, isClosed ? -delimiter.length : undefined);
  const quote = delimiter.startsWith("'") ? delimiter + delimiter : "'";
  const command = written.replaceAll(quote, "'").replaceAll("\\'", "'");
  const safe = safeShell(command);
  return safe === command ? string : delimiter + safe.replaceAll("'", quote) + (isClosed ? delimiter : "");
}

export function withSafeClientLines(text: string): string {
  return text
    .replace(SHELL_LINE, (_, lead: string, command: string) => lead + safeShell(command))
    .replace(LIKELY_SHELL_LINE, (line, lead: string, command: string) =>
      startsWithClient(command) || FLAG.test(command) ? lead + safeShell(command) : line,
    )
    .replace(BACKTICKS_LINE, (line) => line.replace(/(?<=`)[^`]+(?=`|$)/g, (command) => safeShell(command)))
    .replace(LOGIN_LINE, `$1${HIDDEN}`)
    .replace(CONNECT_LINE, (_, lead: string, settings: string) => lead + safeConnection(settings))
    .replace(SETTING_LINE, `$1${HIDDEN}`);
}
