// What is kept of a logged statement that does not parse.

import type { Dialect } from "../../../sql/dialects.ts";
import { Lexer } from "../../../sql/lexer.ts";
import { stringValue } from "../../../sql/literals.ts";
import { redact } from "../../../text/secrets/redact.ts";
import { SOME_STRING } from "./shape.ts";

const BEFORE_TABLE = /^(?:FROM|JOIN|INTO|UPDATE|TABLE|VIEW|USING|EXISTS|MERGE|CALL|EXEC)$/;
const STRUCTURE =
  /^(?:SELECT|INSERT|DELETE|CREATE|ALTER|DROP|WITH|AS|SET|VALUES|WHERE|AND|OR|NOT|ON|IF|BY|GROUP|ORDER|UNION|ALL|REPLACE|COPY|TO)$/;

/**
 * In SQL that does not parse, a bare word may be a password, or part of a value whose quotes went wrong.
 * Only keywords and what may be a table are kept.
 */
export function masked(sql: string, dialect: Dialect): string {
  const lexer = new Lexer(sql, dialect);
  const pieces: string[] = [];
  let expectsTable = false;
  let inFromList = false;
  let trusted = true;
  for (let token = lexer.scan(0), end = 0; token.kind !== "end"; end = token.end, token = lexer.scan(end)) {
    const { kind, key, start } = token;
    const isName = kind === "word" || kind === "quoted";
    const text = sql.slice(start, token.end);
    if (
      isName &&
      (sql[start - 1] === "'" || sql[token.end] === "'" || /^(?:PASSWORD|IDENTIFIED|CREDENTIALS|SECRET)$/.test(key))
    )
      trusted = false;
    const isKeyword = BEFORE_TABLE.test(key) || STRUCTURE.test(key);
    const isDotted = sql[token.end] === "." || sql[start - 1] === ".";
    const shown =
      kind === "string"
        ? maskedString(text, dialect)
        : kind === "symbol" || kind === "number" || isKeyword || (isName && trusted && (expectsTable || isDotted))
          ? text
          : "_";
    pieces.push(start > end ? " " : "", shown);
    if (isKeyword && key !== "AS") inFromList = key === "FROM";
    expectsTable =
      BEFORE_TABLE.test(key) ||
      (key === "," && inFromList) ||
      (expectsTable && sql[token.end] === "-") ||
      (expectsTable && key === "-");
  }
  return redact(pieces.join(""));
}

/** A shape's strings hold only paths, names and SQL, and the SQL may name tables. */
function maskedString(literal: string, dialect: Dialect): string {
  return /\s/.test(literal) ? `'${masked(stringValue(literal, dialect), dialect).replaceAll("'", "")}'` : SOME_STRING;
}
