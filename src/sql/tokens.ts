import type { Word } from "./words.ts";

export type TokenKind =
  | "word"
  /** A name in quotes, backticks or brackets. */
  | "quoted"
  | "string"
  | "number"
  | "symbol"
  /** `@x`, `@@x`, `$1`, `$x` */
  | "variable"
  /** A word that is or holds a template's placeholder: `{{ x }}`, `sales_${year}`. */
  | "placeholder"
  /** A psql backslash command, to the end of its line. */
  | "command"
  /** `GO`, Oracle's `/`, or the text set by DELIMITER. */
  | "separator"
  /** A string, name or comment that is never closed. */
  | "unclosed"
  | "end";

export interface Token {
  readonly kind: TokenKind;
  /** A word in upper case, or a symbol. Empty for every other kind, so that none can pass for a keyword. */
  readonly key: string;
  readonly start: number;
  readonly end: number;
  readonly word: Word | null;
  /** Set once the following token has been scanned. */
  next: Token | null;
}
