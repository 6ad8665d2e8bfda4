// The words in a table's options that may be its columns. An unquoted one counts under any option, so that a new option is covered too.

import { unique, wordSet } from "../../../model/collections.ts";
import type { Cursor } from "../../cursor.ts";
import { stringValue } from "../../literals.ts";
import type { Token } from "../../tokens.ts";
import { toIdentifier } from "../names.ts";

/** A word after any other word is a keyword or an object's name, as in `USING delta` and `MASKING POLICY email`. */
const BEFORE_COLUMN = wordSet("BY COLUMN COLUMNS MODIFY ALTER CHANGE ON KEY TTL WHERE AND OR NOT");
/** The values of these options name no column. */
const PROSE_OPTION = /^\W?(?:comment|description|friendly_name|labels?|tags?|location|path)\W?$/i;
/** A string may be a password, so it counts only under an option whose name speaks of columns. */
const COLUMN_OPTION =
  /col|field|partition|cluster|sort|order|bucket|dist|index|(?:primary|unique|merge|record|hash|range).?key/i;
/** `'day'` or `'day, region'` */
const NAME_LIST = /^\s*[\p{L}\p{N}_]+(?:\s*,\s*[\p{L}\p{N}_]+)*\s*$/u;

/** In lower case. */
export function optionWords(p: Cursor, tokens: readonly Token[]): string[] {
  const keyAt = (at: number): string => tokens[at]?.key ?? "";
  const words: string[] = [];
  let depth = 0;
  /** The depth of the prose option that is being passed. */
  let prose: number | undefined;
  /** In `WHERE day = …` and `PARTITION (day = …)`, a column stands before the sign. Elsewhere an option's name does. */
  let compares = false;
  let option = "";
  for (const [at, token] of tokens.entries()) {
    const [{ kind, key }, before, next] = [token, tokens[at - 1], keyAt(at + 1)];
    depth += Number(key === "(" || key === "[") - Number(key === ")" || key === "]");
    if (prose !== undefined && (depth < prose || (depth === prose && (key === "," || kind === "word"))))
      prose = undefined;
    compares ||= key === "WHERE" || (key === "PARTITION" && next === "(");
    const hasValue = next === "=" || next === "(" || tokens[at + 1]?.kind === "string";
    if (hasValue && PROSE_OPTION.test(p.textOf(token))) prose ??= depth;
    if (hasValue && kind !== "symbol") option = p.textOf(token);
    if (prose !== undefined || next === "(" || (next === "=" && !compares)) continue;
    if (kind === "string") {
      const value =
        compares || !COLUMN_OPTION.test(option) ? "" : stringValue(p.textOf(token), p.dialect).toLowerCase();
      if (NAME_LIST.test(value)) for (const name of value.split(",")) words.push(name.trim());
    } else if (before && (kind === "word" || kind === "quoted") && !(key === "COLUMN" || key === "COLUMNS")) {
      if (before.kind === "word" ? BEFORE_COLUMN.has(before.key) : /^(?:[([,+*/<>=-]|[<>!]=|<>|\|\|)$/.test(before.key))
        words.push(toIdentifier(p, token).key);
    }
  }
  return unique(words);
}
