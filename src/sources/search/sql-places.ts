// Where a table stands in SQL that may be in pieces, among other text. Nothing is parsed: a few keywords decide.

import { wordSet } from "../../model/collections.ts";
import { USE } from "../../model/unread-text.ts";
import type { SearchToken } from "./tokens.ts";

/** One level of brackets. */
interface BracketLevel {
  clause?: "select" | "from" | "other";
  /** Its select list is there to see, and has no star or placeholder. */
  listsColumns?: boolean;
  /** The CTE that it is the body of. */
  readonly cte?: string | undefined;
}

const BEFORE_TABLE = wordSet(
  "create replace alter drop truncate lock into overwrite temp temporary unlogged external materialized analyze refresh",
);
const BEFORE_JOIN = wordSet("left right inner outer full cross natural");
const SKIPPED = wordSet("if not exists only table lateral");
const AFTER_FROM = wordSet("where group order having limit union intersect except qualify window set returning");
const WHOLE_ROW = /^(?:row_to_json|to_json\w*|jsonb?_agg|columns)$/;
const WRITES_WHOLE = USE.table | USE.writes | USE.whole;

export class SqlPlaces {
  /** True once a placeholder or a variable has stood for a table: `FROM {name}`. */
  hasUnknownTable = false;
  private queries: BracketLevel[] = [{}];
  private readonly ctes = new Set<string>();
  /** The `USE` of the next name, after a keyword that a table or a routine follows. */
  private expected = 0;
  private previous = "";
  private beforePrevious = "";
  private isCommented = false;
  /** The statement is a MERGE or a DELETE, which a table may follow USING in. */
  private isWriting = false;
  private readonly text: string;
  private readonly isSql: boolean;

  constructor(text: string, isSql: boolean) {
    this.text = text;
    this.isSql = isSql;
  }

  /** True between SELECT and the end of its statement. */
  get isInQuery(): boolean {
    return this.isSql || this.queries.length > 1 || this.query.clause !== undefined;
  }

  /** The string or the setting that held the SQL has ended. */
  endStatement(): void {
    this.queries = [{}];
    this.ctes.clear();
    this.isWriting = false;
    this.expected = 0;
  }

  /** The `USE` of a name that stands as a table or a routine, `none` for one that cannot be either, and otherwise undefined. */
  take(token: SearchToken): number | "none" | undefined {
    const { kind, text, isValue } = token;
    if (kind === "newline" || kind === "unquote") this.isCommented = false;
    if (kind === "quote") this.previous = "";
    if (this.isCommented) return "none";
    if (kind === "hole" || (kind === "name" && !isValue)) this.takeHole(token);
    if (!isValue || kind === "newline") return undefined;
    const word = text.toLowerCase();
    const use = kind === "sign" ? this.takeSign(token) : kind === "hole" ? undefined : this.takeName(token, word);
    this.beforePrevious = this.previous;
    this.previous = word;
    return use;
  }

  private get query(): BracketLevel {
    return this.queries[this.queries.length - 1] as BracketLevel;
  }

  private isFollowedBy({ end }: SearchToken, pattern: RegExp): boolean {
    return pattern.test(this.text.slice(end, end + 160));
  }

  private takeHole(token: SearchToken): void {
    if (this.query.clause === "select") this.query.listsColumns = false;
    // A table still follows `${schema}.`
    if (this.isFollowedBy(token, /^[\s+"'`\]]*[.:]/)) return;
    this.hasUnknownTable ||= (this.expected & USE.table) > 0;
    this.expected = 0;
  }

  private takeSign(token: SearchToken): undefined {
    const { query, previous } = this;
    const sign = token.text;
    if (sign === ";") this.endStatement();
    else if (sign === "(" && (this.isInQuery || previous === "as"))
      this.queries.push({ cte: previous === "as" ? this.beforePrevious : undefined });
    else if (sign === ")" && this.queries.length > 1) this.ctes.add(this.queries.pop()?.cte ?? "");
    else if (sign === "*" && previous !== "(") query.listsColumns = false;
    else if (sign === "{" && query.clause === "select") query.listsColumns = false;
    else if (sign === "-" && this.isInQuery) this.isCommented = this.isFollowedBy(token, /^-(?: |-|\w+ \w+ \w)/);
    if (sign === "," && query.clause === "from") this.expected = this.reading();
    else if (!"{[.:-$".includes(sign)) this.expected = 0;
    return undefined;
  }

  private takeName(token: SearchToken, word: string): number | "none" | undefined {
    const { expected, previous } = this;
    // The project of `my-project.sales.orders` and of `project:sales.orders`.
    if (expected && (SKIPPED.has(word) || this.isFollowedBy(token, /^[-:][a-z\d]/i))) return "none";
    this.expected = 0;
    if (token.kind === "ref") return expected || USE.table | USE.whole;
    if (expected && word !== "select") {
      // `raw.{schema}.{name}`
      this.hasUnknownTable ||= (expected & USE.table) > 0 && this.isFollowedBy(token, /^\.[{$][^\s.]+\.[{$]/);
      if (expected & USE.writes)
        return expected & ~(this.isFollowedBy(token, /^\W?\s*\((?!\s*select)/i) ? USE.whole : 0);
      return this.ctes.has(word) ? "none" : this.isFollowedBy(token, /^\(/) ? USE.call : expected;
    }
    this.expected = this.afterKeyword(token, word);
    if (!this.isInQuery) return undefined;
    if (previous === "as" || this.ctes.has(word) || this.isFollowedBy(token, /^\s+as\s*\(/i)) return "none";
    return this.isFollowedBy(token, /^\(/) ? USE.call : undefined;
  }

  private reading(): number {
    return USE.table | (this.query.listsColumns ? 0 : USE.whole);
  }

  private afterKeyword(token: SearchToken, word: string): number {
    const { query, previous } = this;
    // Prose has "from" and "join" too, but not in capitals.
    const isSurelySql = this.isSql || (token.text !== word && token.text === word.toUpperCase());
    if (WHOLE_ROW.test(word)) for (const outer of this.queries.slice(-3)) outer.listsColumns = false;
    if (AFTER_FROM.has(word) && query.clause === "from") query.clause = "other";
    this.isWriting ||= (previous === "merge" && word === "into") || (previous === "delete" && word === "from");
    switch (word) {
      case "select":
        // Not `--select`, nor `df.select(`.
        if (previous !== "-" && previous !== ".") Object.assign(query, { clause: "select", listsColumns: true });
        return 0;
      case "from": {
        if (previous === "delete") return USE.table | USE.writes;
        const isFragment =
          previous === "" && this.isFollowedBy(token, /^ +[\w.]+(?: ?["'`;]| +(?:\w+ +)?(?:where|join|group|order) )/);
        // `EXTRACT(year FROM day)` is in brackets with no SELECT.
        const isClause = query.clause === "select" || (this.queries.length === 1 && (isSurelySql || isFragment));
        if (!isClause || (previous === "distinct" && this.beforePrevious !== "select")) return 0;
        if (query.clause !== "select") query.listsColumns = false;
        query.clause = "from";
        return this.reading();
      }
      case "join":
        return isSurelySql || query.clause === "from" || BEFORE_JOIN.has(previous) ? this.reading() : 0;
      case "using":
        return isSurelySql || this.isWriting ? this.reading() : 0;
      case "references":
        return isSurelySql ? this.reading() : 0;
      case "into":
        return isSurelySql || /^(?:insert|merge|replace|copy|ignore)$/.test(previous) ? WRITES_WHOLE : 0;
      case "table":
      case "view":
        return BEFORE_TABLE.has(previous) ? WRITES_WHOLE : 0;
      case "update":
        return this.isFollowedBy(token, /^\s+(?:\S+\s+){1,3}set\s/i) ? USE.table | USE.writes : 0;
      case "copy":
        return this.isFollowedBy(token, /^\s+\S+\s*(?:\(|(?:from|to)\s+(?:\\?['"$:{%]|std|pstd|program))/i)
          ? WRITES_WHOLE
          : 0;
      case "truncate":
      case "analyze":
      case "vacuum":
        return isSurelySql || this.isFollowedBy(token, /^ +(?:table +)?[\w.]+(?: cascade)?[;"']/)
          ? USE.table | USE.writes
          : 0;
      case "on":
        return this.beforePrevious === "index" || this.beforePrevious === "grant" ? USE.table : 0;
      case "call":
      case "exec":
      case "execute":
      case "perform":
        return isSurelySql || this.isFollowedBy(token, /^ +[\w.]+(?:\(|[;"']| +@)/) ? USE.call : 0;
      default:
        return 0;
    }
  }
}
