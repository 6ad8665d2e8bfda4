// Column definitions in CREATE TABLE and ALTER TABLE.

import { wordSet } from "../../../model/collections.ts";
import type { ColumnDemands } from "../../../model/step.ts";
import type { Expression, Identifier } from "../../ast.ts";
import type { Cursor } from "../../cursor.ts";
import type { ColumnDefinition } from "../../statements.ts";
import type { Token } from "../../tokens.ts";
import { parseExpression } from "../expression/expressions.ts";
import { isName, startsAnotherStatement } from "../keywords.ts";
import { parseAnyName, toIdentifier } from "../names.ts";
import { forgetSkipped, GENERIC_TYPES, mayBeRowType, skipAngleBrackets } from "../skip.ts";
import { parseConstraintOption } from "./constraints.ts";

const CONSTRAINT_WORDS = wordSet("CONSTRAINT UNIQUE CHECK");
const TWO_WORD_CONSTRAINTS: Readonly<Record<string, string>> = {
  PRIMARY: "KEY",
  FOREIGN: "KEY",
  PERIOD: "FOR",
  SUPPLEMENTAL: "LOG",
  WATERMARK: "FOR",
};
const INDEX_WORDS = wordSet("KEY INDEX FULLTEXT SPATIAL EXCLUDE PROJECTION");
const COMPUTING_WORDS = wordSet("AS MATERIALIZED ALIAS");
const NOT_EXPRESSIONS = wordSet("IDENTITY ROW TRANSACTION_ID SEQUENCE_NUMBER");

/** T-SQL's types and options that an INSERT with no column list passes over. */
const ROW_VERSION = /^\[?(?:timestamp|rowversion)\]?$/i;
const AUTOMATIC_WORDS = wordSet("IDENTITY HIDDEN");
const FILLING_WORDS = wordSet(
  "DEFAULT IDENTITY GENERATED AUTO_INCREMENT AUTOINCREMENT SERIAL SERIAL2 SERIAL4 SERIAL8 SMALLSERIAL BIGSERIAL",
);
const SETTING_WORDS = wordSet("SET DROP");
const SIZED_TYPE = /^(?:N?VAR|N?CHAR|DEC|NUM|ENUM|SET|NULLABLE|LOWCARD|FIXED|ARRAY|MAP|ROW|STRUCT|TUPLE)/;
const COLUMN_OPTIONS = wordSet("NOT NULL PRIMARY DEFAULT COMMENT OPTIONS");
const BEFORE_COLUMN_KEYWORD = wordSet("DELETE UPDATE ROW CHARACTER ON");

export function atConstraint(p: Cursor): boolean {
  const { key } = p.token;
  if (CONSTRAINT_WORDS.has(key) || TWO_WORD_CONSTRAINTS[key] === p.peek().key) return true;
  if (!INDEX_WORDS.has(key)) return false;
  // `KEY by_day (day)` is an index, and `key varchar(10)` a column.
  const next = p.peek();
  if (next.key === "(" || next.key === "USING" || INDEX_WORDS.has(next.key)) return true;
  if (!isName(next) || SIZED_TYPE.test(next.key)) return false;
  const third = p.peek(2);
  if (third.key === "(") return p.peek(3).kind !== "number";
  return key === "INDEX" && third.kind !== "symbol" && !COLUMN_OPTIONS.has(third.key);
}

export function parseColumnDefinition(p: Cursor): ColumnDefinition {
  if (p.key === "SELECT" || p.key === "FROM") p.fail("a column's name");
  const { start } = p.token;
  const name = parseAnyName(p);
  if (p.dialect.rowTypes) noteRowType(p);
  const isRowVersion = ROW_VERSION.test(p.textOf(p.token));
  const { computed, isNotNull, isFilled, isAutomatic } = parseColumnOptions(p);
  const automatic = computed !== null || (p.dialect.insertsSkipIdentity && (isRowVersion || isAutomatic));
  p.noteColumn(start, name.key, false, { notNull: isNotNull || undefined, filled: isFilled || automatic || undefined });
  return { name, computed, automatic };
}

/** Looks ahead at a column's type, which may be a table. */
function noteRowType(p: Cursor): void {
  const table: Identifier[] = [];
  for (let token = p.token; isName(token); token = p.after(p.after(token))) {
    table.push(toIdentifier(p, token));
    if (p.after(token).key !== ".") break;
  }
  if (mayBeRowType(table)) p.notes.push({ kind: "type", start: p.token.start, table, words: [] });
}

/** What the tokens from `first` to the cursor say in `ALTER COLUMN c SET NOT NULL`, `MODIFY c int NULL` and the like. */
export function alteredDemands(p: Cursor, first: Token): ColumnDemands {
  // MySQL's MODIFY and CHANGE define the column afresh.
  const isAfresh = p.dialect.modifyRedefines && !SETTING_WORDS.has(p.after(first).key);
  let [notNull, filled]: (boolean | undefined)[] = isAfresh ? [false, false] : [];
  let [last, beforeLast] = ["", ""];
  for (let token = p.after(first); token.start < p.token.start; token = p.after(token)) {
    const { key } = token;
    if (key === "NULL" && last === "DEFAULT") filled = false;
    else if (key === "NULL" && last !== "IS" && beforeLast !== "IS") notNull = last === "NOT" && beforeLast !== "DROP";
    else if (FILLING_WORDS.has(key)) filled = last !== "DROP";
    [last, beforeLast] = [key, last];
  }
  return { notNull, filled };
}

interface ColumnOptions {
  /** A generated column's expression. */
  computed: Expression | null;
  isNotNull: boolean;
  /** It gets a value where an INSERT gives none. */
  isFilled: boolean;
  isAutomatic: boolean;
}

/** The rest of a column's definition, or of a table's constraint. */
export function parseColumnOptions(p: Cursor): ColumnOptions {
  const options: ColumnOptions = { computed: null, isNotNull: false, isFilled: false, isAutomatic: false };
  const { start, key: first } = p.token;
  while (p.key !== "," && p.key !== ")" && !p.atEnd() && !endsWithoutSemicolon(p)) {
    options.isNotNull ||= p.at("NOT", "NULL") && p.previous.key !== "IS";
    // `ON DELETE SET DEFAULT` gives no default.
    options.isFilled ||= FILLING_WORDS.has(p.key) && p.previous.key !== "SET";
    options.isAutomatic ||= AUTOMATIC_WORDS.has(p.key);
    if (p.acceptIf(COMPUTING_WORDS.has(p.key) && !NOT_EXPRESSIONS.has(p.peek().key)))
      options.computed = parseExpression(p);
    else if (p.acceptIf(GENERIC_TYPES.has(p.key) && p.peek().key === "<")) skipAngleBrackets(p);
    else if (p.key === "FROM" && p.previous.key !== "DISTINCT") p.fail('"," or ")"');
    else parseConstraintOption(p);
  }
  // `(target = orders)` is a list of options that was taken for columns.
  if (first !== "=") forgetSkipped(p, start);
  return options;
}

export function endsWithoutSemicolon(p: Cursor): boolean {
  if (!startsAnotherStatement(p)) return false;
  // `ON DELETE SET NULL`, `AS ROW END` and `SET (option)` start nothing.
  if (BEFORE_COLUMN_KEYWORD.has(p.previous.key) && (p.key === "SET" || p.key === "END")) return false;
  return !p.at("SET", "(");
}
