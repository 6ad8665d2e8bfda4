// A command line, cut down to its program, subcommands, the names of its flags, and its paths.

import { announcesSecret, HIDDEN, lineBreaksOf } from "./hidden.ts";
import { fileEndingOf, looksLikePath, PLACEHOLDER, readsAsName } from "./paths.ts";
import { isUrl, safeUrl } from "./url.ts";
import {
  COMMON_FLAGS,
  FILE_TOOLS,
  isKnownProgram,
  JOINED_FLAGS,
  LOGIN_SUBCOMMANDS,
  ONE_DASH_FLAGS,
  OTHER_SUBCOMMANDS,
  SHELLS,
  VARIABLE_SETTERS,
  VERBS,
} from "./vocabulary.ts";

/** A word of a command that is neither a program, a subcommand nor a flag. */
export interface CommandValue {
  readonly value: string;
  /** The flag or the variable that it is the value of, without dashes. */
  readonly flag: string | undefined;
  /** It stands where a password would, as in `-p data`, so having the name of a folder does not clear it. */
  readonly isSuspect: boolean;
}

/** Gives what may be shown of an argument, or nothing. */
export type ValueRule = (argument: CommandValue) => string | undefined;

/** A path, or psql's `:variable`. */
const PROGRAM = /^(?:[A-Za-z]?:)?[\p{L}\d_./\\~+][\p{L}\d_./\\~+-]*$/u;
const ASSIGNMENT = /^([A-Za-z_]\w*)=(.*)$/s;
const LONG_FLAG = /^(--[a-z][a-zA-Z\d_.-]*)(?:=(.*))?$/s;
const PLAIN_ARGUMENT = /^[\p{L}\d_ .,:;/\\~*+=|-]*$/u;
/** The letters that programs choose for a password or a key. */
const SECRET_LETTER = /^-[pPwWakK]$/;
const PLACE_FLAG = /^(?:h|host|port|db|dbname|database|schema|table|collection|bucket|format)$/;
const MAX_DEPTH = 3;

const QUOTED = String.raw`'[^']*'?|"(?:[^"\\]|\\.)*"?`;
/** An operator, a comment or a here-document with all that follows, or a word. A quote that never closes takes the rest. */
const SHELL_TOKEN = new RegExp(
  String.raw`\\\r?\n|([|&;]+|\n)|(<<.*|#[^\n]*)|(\d?[<>]+(?:&\d)?)|(?:${QUOTED}|\{\{[^{}]{0,200}\}\}|\$\([^)]*\)?|${"`[^`]*`?"}|\\[^\r\n]|[^\s|&;<>\\])+`,
  "gs",
);
const QUOTED_PART = new RegExp(QUOTED, "gs");

/** For a command that names a dataset, whose files are on another machine: what has the form of a path or a URL. */
const placesOnly: ValueRule = ({ value, flag, isSuspect }) => {
  if (isSuspect) return undefined;
  if (isUrl(value)) return safeUrl(value);
  const isPlace = flag !== undefined && PLACE_FLAG.test(flag) && /^[\w.-]+$/.test(value);
  return isPlace || looksLikePath(value) ? value : undefined;
};

export function safeCommand(words: readonly string[], rule: ValueRule): string[] {
  const reader = new CommandReader(rule, 0);
  return words.map((word) => reader.safeWord(word));
}

/** For text that a shell would read. Only the dropped words change. */
export function safeShell(text: string, rule: ValueRule = placesOnly, depth = 0): string {
  let reader = new CommandReader(rule, depth);
  return text.replace(SHELL_TOKEN, (token, operator?: string, unread?: string, redirect?: string, at = 0) => {
    if (operator) {
      // `a;b` may be one password on Windows, and a new line may be input to the program before.
      const isSurelyCommand = operator !== "\n" && text[at + token.length] === " ";
      reader = new CommandReader(rule, depth, isSurelyCommand);
    }
    if (unread) return `${unread.startsWith("#") ? "#" : "<<"} ${HIDDEN}${lineBreaksOf(unread)}`;
    if (operator || redirect || /^\\\r?\n$/.test(token)) return token;
    const word = token.replace(QUOTED_PART, withoutQuotes);
    const safe = reader.safeWord(word);
    if (safe === word) return token;
    const quote = safe !== HIDDEN && /^["']/.test(token) ? token.charAt(0) : "";
    return quote + safe + quote + lineBreaksOf(token).slice(lineBreaksOf(safe).length);
  });
}

function withoutQuotes(quoted: string): string {
  return quoted.slice(1, quoted.length > 1 && quoted.endsWith(quoted.charAt(0)) ? -1 : undefined);
}

/** `/usr/bin/curl` and `CURL.EXE` are both `curl`. */
export function programName(path: string): string {
  return (path.split(/[/\\]/).at(-1) as string).toLowerCase().replace(/\.exe$/, "");
}

/** Judges the words of one command in turn. */
class CommandReader {
  private readonly rule: ValueRule;
  private readonly depth: number;
  /** False where the first word may be no program at all. */
  private readonly trustsProgram: boolean;
  private program: string | undefined;
  private isFileTool = false;
  /** The flag just read, whose value the next word may be. */
  private flag: string | undefined;
  private takesSubcommand = true;
  /** After `--`, a word that starts with a dash may be a value. */
  private flagsEnded = false;

  constructor(rule: ValueRule, depth: number, trustsProgram = true) {
    this.rule = rule;
    this.depth = depth;
    this.trustsProgram = trustsProgram;
  }

  safeWord(word: string): string {
    const { flag } = this;
    this.flag = undefined;
    // A log's shape has `?` in place of a value.
    if (word === "" || word === "-" || word === "?") return word;
    if (this.program === undefined && !word.startsWith("-")) return this.firstWord(word);
    this.program ??= "";
    if (word === "--") {
      this.flagsEnded = this.takesSubcommand = true;
      return word;
    }
    if (word.startsWith("-")) return this.flagWord(word, flag);
    if (flag === undefined) return this.operand(word);
    const isScript = SHELLS.has(this.program) && /^-[a-z]*c$/.test(flag) && this.depth < MAX_DEPTH;
    return isScript ? safeShell(word, this.rule, this.depth + 1) : this.value(word, flag);
  }

  private firstWord(word: string): string {
    if (ASSIGNMENT.test(word)) return this.trustsProgram ? this.assignment(word) : HIDDEN;
    const name = programName(word);
    const isWellFormed = PROGRAM.test(word.replace(PLACEHOLDER, "x"));
    const isProgram = isWellFormed && (this.trustsProgram || isKnownProgram(name));
    this.program = isProgram ? name : "";
    this.isFileTool = FILE_TOOLS.has(this.program);
    return isProgram ? word : this.value(word);
  }

  private assignment(word: string): string {
    const [, name = "", value = ""] = ASSIGNMENT.exec(word) ?? [];
    return `${name}=${this.value(value, name)}`;
  }

  private flagWord(word: string, before: string | undefined): string {
    const mayBeSecret = before !== undefined && this.mayTakeSecret(before);
    // A negative number.
    if (/^-[\d.]/.test(word)) return this.value(word, before);
    const [, long, value] = LONG_FLAG.exec(word) ?? [];
    const mayBeValue = mayBeSecret || this.flagsEnded || (before !== undefined && /\d/.test(long ?? ""));
    if (long && (mayBeValue ? COMMON_FLAGS.has(long.slice(2)) : readsAsName(long))) {
      if (value !== undefined) return `${long}=${this.value(value, long)}`;
      this.flag = long;
      return long;
    }
    this.flag = word;
    if (/^-[A-Za-z]$/.test(word)) return word;
    if (mayBeSecret || !/^-[A-Za-z]/.test(word)) return HIDDEN;
    const isAllFlags =
      ONE_DASH_FLAGS.has(word.slice(1).toLowerCase()) || JOINED_FLAGS.get(this.program ?? "")?.test(word);
    if (isAllFlags || (this.isFileTool && PLAIN_ARGUMENT.test(word))) return word;
    // -pSECRET. The rest may also be more of a flag's name, so the next word is still read as a value.
    const [letter, rest] = [word.slice(0, 2), word.slice(2)];
    // Only a known program's -hNAME is a host: rar's -hpSECRET is not.
    const isUnclear = !isKnownProgram(this.program ?? "") && PLACE_FLAG.test(letter.slice(1));
    return letter + (isUnclear ? HIDDEN : this.value(rest, letter));
  }

  private mayTakeSecret(flag: string): boolean {
    return announcesSecret(flag) || (SECRET_LETTER.test(flag) && !this.isFileTool);
  }

  private operand(word: string): string {
    if (VARIABLE_SETTERS.has(this.program ?? "") && ASSIGNMENT.test(word)) return this.assignment(word);
    if (this.takesSubcommand && !this.isFileTool) {
      // sudo -u etl psql, sshpass -p … ssh
      if (isKnownProgram(word)) this.program = word;
      if (LOGIN_SUBCOMMANDS.has(word)) this.takesSubcommand = false;
      if (isKnownProgram(word) || LOGIN_SUBCOMMANDS.has(word) || isSubcommand(word)) return word;
    }
    const safe = this.value(word);
    // python manage.py migrate
    if (fileEndingOf(safe) === "") this.takesSubcommand = false;
    return safe;
  }

  private value(value: string, flag?: string): string {
    const isAnnounced = flag !== undefined && this.mayTakeSecret(flag);
    if (this.isFileTool && !isAnnounced && PLAIN_ARGUMENT.test(value.replace(PLACEHOLDER, "x"))) return value;
    const isSuspect = isAnnounced && fileEndingOf(value) === "";
    return this.rule({ value, flag: flag?.replace(/^-+/, ""), isSuspect }) ?? HIDDEN;
  }
}

function isSubcommand(word: string): boolean {
  const verb = /^([a-z]+)(?:[-_:][a-z]+){0,3}$/.exec(word)?.[1];
  return OTHER_SUBCOMMANDS.has(word) || (verb !== undefined && VERBS.has(verb) && !announcesSecret(word));
}
