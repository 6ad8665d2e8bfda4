// What names a table or its columns and moves no data: indexes, foreign keys, policies and borrowed types.

import type { Constraint } from "../../model/dataset.ts";
import type { Identifier } from "../ast.ts";
import { Cursor, ParseFailure } from "../cursor.ts";
import type { Dialect } from "../dialects.ts";
import type { Statement } from "../statements.ts";
import { isName } from "./keywords.ts";
import { parseAnyName, parsePath, parseTableName } from "./names.ts";

export interface ConstraintNode {
  readonly kind: Constraint["kind"];
  readonly table: readonly Identifier[];
  /** In lower case. Those that are columns of the table count. */
  readonly words: readonly string[];
  readonly start: number;
}

const MAY_HOLD_ONE = /\b(?:references|index|policy)\b|%\s*(?:row)?type\b/i;

/** The grammar passes over these, so the few statements that hold one are read a second time. */
export function findConstraints({ source, start, end }: Statement, dialect: Dialect): ConstraintNode[] {
  if (!MAY_HOLD_ONE.test(source.text.slice(start, end))) return [];
  const p = new Cursor(source, dialect, start);
  const found: ConstraintNode[] = [];
  const creates = p.at("CREATE");
  let object: "index" | "policy" | undefined;
  try {
    for (let words = 0; p.token.start < end && p.token.kind !== "end"; words++) {
      const at = p.token.start;
      if (creates && words < 5 && (p.key === "INDEX" || p.key === "POLICY"))
        object = p.advance().key === "INDEX" ? "index" : "policy";
      else if (object && p.accept("ON")) {
        if (!p.accept("ONLY")) p.accept("TABLE");
        found.push({ kind: object, table: parseTableName(p).parts, words: wordsUntil(p, end), start: at });
      } else if (p.acceptIf(p.key === "REFERENCES" && isName(p.peek()))) {
        const { parts } = parseTableName(p);
        const columns = p.key === "(" ? p.parenthesized(parseAnyName) : [];
        found.push({ kind: "foreign key", table: parts, words: columns.map(({ key }) => key), start: at });
      } else if (isName(p.token) && (p.peek().key === "." || p.peek().key === "%")) found.push(...borrowedType(p));
      else p.advance();
    }
  } catch (error) {
    // The word was something else, such as a column's name.
    if (!(error instanceof ParseFailure)) throw error;
  }
  return found;
}

function wordsUntil(p: Cursor, end: number): string[] {
  const words = new Set<string>();
  while (p.token.start < end && p.token.kind !== "end") {
    if (p.token.kind === "word" || p.token.kind === "quoted") words.add(parseAnyName(p).key);
    else p.advance();
  }
  return [...words];
}

/** `orders%ROWTYPE` and `orders.total%TYPE` */
function borrowedType(p: Cursor): ConstraintNode[] {
  const { start } = p.token;
  const path = parsePath(p);
  if (p.accept("%", "ROWTYPE")) return [{ kind: "type", table: path, words: [], start }];
  if (path.length < 2 || !p.accept("%", "TYPE")) return [];
  return [{ kind: "type", table: path.slice(0, -1), words: path.slice(-1).map(({ key }) => key), start }];
}
