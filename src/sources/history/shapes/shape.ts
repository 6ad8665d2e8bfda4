// A query's shape: its text without comments and data values. This is the only form in which logged SQL is kept.

import { wordSet } from "../../../model/collections.ts";
import type { Dialect } from "../../../sql/dialects.ts";
import { Lexer } from "../../../sql/lexer.ts";
import { stringValue } from "../../../sql/literals.ts";
import type { Token } from "../../../sql/tokens.ts";
import { isFileOfRows } from "../../../text/file-kinds.ts";
import { safeShell } from "../../../text/secrets/command.ts";
import { safeLocation } from "../../../text/secrets/redact.ts";

/** They parse wherever a number or a string can stand. Evidence shows both as `?`. */
export const SOME_NUMBER = "0_0";
export const SOME_STRING = "'?'";
/** Stands for every row of a VALUES list after the first. */
export const MORE_ROWS = `, (${SOME_NUMBER})`;

const MAX_DEPTH = 3;
const CONSTANTS = wordSet("NULL TRUE FALSE DEFAULT");
const TRANSFER_VERBS = wordSet("COPY UNLOAD BULK EXPORT IMPORT PUT GET");
const BEFORE_PATH = wordSet("INFILE OUTFILE DUMPFILE INPATH LOCATION DIRECTORY BULK");
const PATH_OPTIONS = wordSet("URI URIS PATH LOCATION EXTERNAL_LOCATION");
const PATH_FUNCTIONS =
  /^(?:READ_\w+|(?!RESULT_)\w+_SCAN|S3|GCS|URL|FILE|HDFS|CLOUD_FILES|IDENTIFIER|TABLE|LOCATION|EXTERNAL_QUERY)$/;
const SQL_FUNCTIONS = wordSet("UNLOAD EXEC EXECUTE OPENQUERY EXTERNAL_QUERY DBLINK CROSSTAB");
const BEFORE_SQL = wordSet("IMMEDIATE EXECUTE DO SP_EXECUTESQL AS");
const STARTS_SQL =
  /^[\s(]*(?:--|\/\*|(?:select|with|insert|update|delete|merge|create|alter|drop|truncate|copy|call|begin|declare)\s)/i;
const REGCLASS = /::regclass\b/iy;
const RELATION_NAME = /^'[\p{L}_"][\p{L}\d_$."]{0,200}'$/u;
const MONEY = /^\$[\d.]/;
const BEFORE_ITEM = wordSet(", = TO");
const RAW_PATH = /[^\s;,()']+/y;
const REST_OF_PROJECT = /[\w-]*\.[A-Za-z_`]/y;
/** The parts of a file's or a staging table's name that change each time. */
const CHANGING_IN_PATH =
  /[\da-f]{8}(?:[-_][\da-f]{4}){3}[-_][\da-f]{12}|(?:19|20)\d\d[-/_]?\d\d[-/_]?\d\d(?:[T_-]?\d{2,9}){0,3}|\d{10,}/gi;
const CHANGING_IN_NAME =
  /(?<=_)[\da-f]{8}(?:[-_]?[\da-f]{4}){3}[-_]?[\da-f]{12}|(?<=__dbt_tmp)\d+|(?<=\b(?:snowpark_temp_\w{1,20}?|g[ex]_te?mp|volt_tt)_)[a-z\d]{8,}\b/gi;

/** Finds the values that only the grammar can tell from names. */
export interface ValueFinder {
  /** What to write in place of a token, by its offset. */
  replacementsIn(text: string): ReadonlyMap<number, string>;
}

export function shapeOf(sql: string, dialect: Dialect, finder?: ValueFinder): string {
  return new Shaper(sql, dialect, finder, 0).run();
}

/** Takes out of a shape the ids that loaders put in the names of their staging tables. */
export function withSteadyNames(shape: string): string {
  return shape.replace(CHANGING_IN_NAME, (changing) => (/^\d+$/.test(changing) ? "" : "x"));
}

class Shaper {
  private readonly text: string;
  private readonly dialect: Dialect;
  private readonly depth: number;
  private readonly lexer: Lexer;
  private readonly finder: ValueFinder | undefined;
  private readonly replacements: ReadonlyMap<number, string> | undefined;
  private shape = "";
  /** The text before this offset is in `shape`, or has been dropped. */
  private copied = 0;
  /** The word before each open parenthesis. */
  private readonly openers: string[] = [];
  private verb = "";
  private previous = "";
  private beforePrevious = "";
  private lastWord = "";
  /** Set in `SET search_path = 'a', 'b'` and the like, whose strings are names. */
  private amongNames = false;
  /** The depth of the GROUP BY or ORDER BY list being read, where a number is a position. */
  private orderingAt = -1;

  constructor(text: string, dialect: Dialect, finder: ValueFinder | undefined, depth: number) {
    this.finder = finder;
    this.replacements = finder?.replacementsIn(text);
    this.text = text;
    this.dialect = dialect;
    this.depth = depth;
    this.lexer = new Lexer(text, dialect);
  }

  run(): string {
    for (let end = 0; ; ) {
      const token = this.lexer.scan(end);
      if (token.kind === "end") {
        const lacksRows = this.dialect.streamedRows && this.previous === "VALUES";
        return `${this.shape}${this.text.slice(this.copied, end)}${lacksRows ? " (?)" : ""}`;
      }
      if (token.start !== end && (token.start > end + 1 || this.text[end] !== " " || end === 0)) {
        this.replace(end, token.start, end === 0 ? "" : this.text.slice(end, token.start).includes("\n") ? "\n" : " ");
      }
      // Whatever follows a quote that never closes may be a value.
      if (token.kind === "unclosed") return `${this.shape}${this.text.slice(this.copied, token.start)}'`;
      end = this.take(token);
      this.beforePrevious = this.previous;
      this.previous = token.key;
    }
  }

  private replace(start: number, end: number, replacement: string): number {
    this.shape += this.text.slice(this.copied, start) + replacement;
    this.copied = end;
    return end;
  }

  /** Gives the offset to go on from. */
  private take(token: Token): number {
    switch (token.kind) {
      case "word":
        return this.word(token);
      case "symbol":
        return this.symbol(token);
      case "number":
        return this.keepsNumber(token) ? token.end : this.replace(token.start, token.end, SOME_NUMBER);
      case "string":
        return this.replace(token.start, token.end, this.string(token));
      case "quoted":
        return this.quotedName(token);
      case "variable":
        if (this.verb === "SET" && this.text.startsWith("@@", token.start))
          this.lastWord = this.text.slice(token.start + 2, token.end).toUpperCase();
        if (this.dialect.moneyLiterals && MONEY.test(this.text.slice(token.start, token.start + 2)))
          return this.replace(token.start, token.end, SOME_NUMBER);
        return this.dialect.stages && this.text[token.start] === "@" ? this.rawPath(token) : token.end;
      case "command":
        return this.replace(token.start, token.end, "\\");
      default:
        return token.end;
    }
  }

  private word(token: Token): number {
    const { key } = token;
    if (this.verb === "") this.verb = key;
    else if (TRANSFER_VERBS.has(this.verb) && this.text.startsWith(":/", token.end)) return this.rawPath(token);
    else if (key === "BY" && this.previous !== "IDENTIFIED") this.orderingAt = this.openers.length;
    // ClickHouse's INSERT … FORMAT CSV has its rows right after it.
    else if (this.previous === "FORMAT" && this.verb === "INSERT" && this.dialect.streamedRows && key !== "VALUES") {
      this.replace(token.end, this.text.length, "");
      return this.text.length;
    }
    this.amongNames =
      key === "SP_RENAME" ||
      (this.verb === "SET" && (key === "SEARCH_PATH" || key === "SCHEMA")) ||
      (this.amongNames && (key === "TO" || BEFORE_ITEM.has(this.previous)));
    this.lastWord = key;
    return token.end;
  }

  private quotedName({ start, end }: Token): number {
    const replacement = this.replacements?.get(start);
    if (replacement) return this.replace(start, end, replacement);
    // Spark writes a path as a name: csv.`s3://bucket/file`
    const text = this.text.slice(start, end);
    return text.includes("://")
      ? this.replace(start, end, `${text[0]}${steadyPath(text.slice(1, -1))}${text.at(-1)}`)
      : end;
  }

  private symbol(token: Token): number {
    const { key } = token;
    if (key === ";") [this.verb, this.amongNames] = ["", false];
    else if (key === ")") {
      if (this.orderingAt === this.openers.length) this.orderingAt = -1;
      if (this.openers.pop() === "SET_CONFIG") this.amongNames = false;
    } else if (key === "(") {
      const listEnd =
        this.previous === "VALUES" || this.previous === "VALUE"
          ? this.rows(token)
          : this.previous === "IN"
            ? this.list(token)
            : -1;
      if (listEnd >= 0) return listEnd;
      this.openers.push(this.previous);
    } else if (key === "@" && this.dialect.stages) return this.rawPath(token);
    return token.end;
  }

  /** Counts the items of a list of constants in parentheses. Null where it holds anything else. */
  private constants(open: Token): { readonly count: number; readonly bound: boolean; readonly end: number } | null {
    let count = 1;
    let bound = false;
    for (let token = this.lexer.scan(open.end); ; token = this.lexer.scan(token.end)) {
      const { kind, key } = token;
      if (key === ")") return { count, bound, end: token.end };
      if (key === ",") count++;
      else if (key === "?" || (kind === "variable" && this.text[token.start] === "$" && !this.dialect.stages))
        bound = true;
      else if (key === "::" || key === "DATE" || key === "TIMESTAMP") token = this.lexer.scan(token.end);
      else if (this.replacements?.has(token.start)) continue;
      else if (kind !== "number" && kind !== "string" && key !== "-" && !CONSTANTS.has(key)) return null;
    }
  }

  /** `IN (1, 2, 3)` has the shape of `IN (1)`. */
  private list(open: Token): number {
    const list = this.openers.at(-1) === "PIVOT" ? null : this.constants(open);
    return list ? this.replace(open.start, list.end, `(${SOME_NUMBER})`) : -1;
  }

  private rows(open: Token): number {
    const first = this.constants(open);
    if (!first) return -1;
    let { end } = first;
    for (let comma = this.lexer.scan(end); comma.key === ","; comma = this.lexer.scan(end)) {
      const next = this.lexer.scan(comma.end);
      const row = next.key === "(" ? this.constants(next) : null;
      if (!row) break;
      end = row.end;
    }
    const row = new Array(first.count).fill(first.bound ? "?" : SOME_NUMBER).join(", ");
    return this.replace(open.start, end, `(${row})${end > first.end ? MORE_ROWS : ""}`);
  }

  /** The value of `SET autocommit = 0`, which a replay needs. */
  private atAutocommit(): boolean {
    return this.lastWord === "AUTOCOMMIT" && this.previous === "=" && (this.verb === "SET" || this.verb === "ALTER");
  }

  /** A position in GROUP BY, digits inside a name, or a setting that a replay needs. */
  private keepsNumber({ start, end }: Token): boolean {
    if (this.atAutocommit()) return end - start === 1;
    const before = this.text[start - 1];
    if (before === ".") return /[\w`"\]]/.test(this.text[start - 2] ?? "");
    if (before === "-" && this.dialect.pathNames && this.lexer.matchEnd(REST_OF_PROJECT, start) > 0) return true;
    return (
      this.orderingAt === this.openers.length && (this.previous === "BY" || this.previous === ",") && end - start <= 3
    );
  }

  private rawPath({ start }: Token): number {
    const end = this.lexer.matchEnd(RAW_PATH, start);
    return this.replace(start, end, steadyPath(this.text.slice(start, end)));
  }

  /** Only a string that carries lineage is kept: a path, a name, or SQL, which is shaped in turn. */
  private string(token: Token): string {
    const { previous } = this;
    if (this.namesRelation(token)) return this.text.slice(token.start, token.end);
    if (previous !== "" && !this.mayCarryLineage()) return SOME_STRING;
    const value = stringValue(this.text.slice(token.start, token.end), this.dialect);
    const opener = this.openers.at(-1) ?? "";
    this.amongNames ||= opener === "SET_CONFIG" && value === "search_path";
    const holdsSql =
      BEFORE_SQL.has(previous) || SQL_FUNCTIONS.has(opener) || (previous === "FROM" && this.verb === "PREPARE");
    if (holdsSql && STARTS_SQL.test(value))
      return this.depth < MAX_DEPTH
        ? this.quoted(new Shaper(value, this.dialect, this.finder, this.depth + 1).run())
        : SOME_STRING;
    if (previous === "PROGRAM" && this.verb === "COPY") return this.quoted(steadyPath(safeShell(value)));
    if (this.namesPath(value, opener)) return this.quoted(steadyPath(value));
    return this.namesSomething(opener) && /^[\w$ .,"[\]-]{1,200}$/.test(value) ? this.quoted(value) : SOME_STRING;
  }

  /** `nextval('orders_id_seq')` or `'orders'::regclass` */
  private namesRelation({ start, end }: Token): boolean {
    if (!this.dialect.rowTypes) return false;
    const isDrawn = this.previous === "(" && (this.beforePrevious === "NEXTVAL" || this.beforePrevious === "CURRVAL");
    return (isDrawn || this.lexer.matchEnd(REGCLASS, end) > 0) && RELATION_NAME.test(this.text.slice(start, end));
  }

  /** Most strings follow a comparison. */
  private mayCarryLineage(): boolean {
    return this.previous !== "=" || this.amongNames || this.atAutocommit() || PATH_OPTIONS.has(this.beforePrevious);
  }

  private namesPath(value: string, opener: string): boolean {
    const { previous } = this;
    const isOutermost = this.openers.length === 0;
    if (previous === "TO" || previous === "FROM" || previous === "INTO") {
      return (
        (TRANSFER_VERBS.has(this.verb) && isOutermost) ||
        (previous === "FROM" && this.beforePrevious !== "DISTINCT" && isFileOfRows(value))
      );
    }
    if (BEFORE_PATH.has(previous) || (previous === "(" && PATH_FUNCTIONS.test(opener))) return true;
    if (isOutermost && (this.verb === "PUT" || this.verb === "GET")) return previous !== "=";
    // A column may be called `path` or `location`, so these count only among options.
    const amongOptions = opener === "OPTIONS" || opener === "FILES" || opener === "WITH";
    return (
      (amongOptions && PATH_OPTIONS.has(this.lastWord)) || (this.beforePrevious === "LOCATION" && value.startsWith("@"))
    );
  }

  /** A schema on the search path, a JSON key, a pivoted column, or a table being renamed. */
  private namesSomething(opener: string): boolean {
    if (this.previous === "->" || this.previous === "->>" || (opener === "IN" && this.openers.at(-2) === "PIVOT"))
      return true;
    return this.amongNames || this.atAutocommit();
  }

  private quoted(value: string): string {
    const { backslashEscapes } = this.dialect;
    return `'${backslashEscapes ? value.replace(/['\\]/g, "\\$&") : value.replaceAll("'", "''")}'`;
  }
}

/** A path without its credentials, or the dates and ids that change each time. */
export function steadyPath(path: string): string {
  return safeLocation(path).replace(CHANGING_IN_PATH, "*");
}
