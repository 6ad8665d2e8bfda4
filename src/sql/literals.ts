import type { Dialect } from "./dialects.ts";

const ESCAPED: Readonly<Record<string, string>> = { n: "\n", r: "\r", t: "\t" };

/** The value of a string literal, given as written. */
export function stringValue(literal: string, dialect: Dialect): string {
  if (literal.startsWith("$")) {
    const tagLength = literal.indexOf("$", 1) + 1;
    return literal.slice(tagLength, -tagLength);
  }
  const quoteAt = literal.search(/['"]/);
  const prefix = literal.slice(0, quoteAt).toUpperCase();
  if (prefix.endsWith("Q")) return literal.slice(quoteAt + 2, -2);
  const quote = literal.charAt(quoteAt);
  const width = dialect.tripleQuotes && literal.startsWith(quote.repeat(3), quoteAt) ? 3 : 1;
  const body = literal.slice(quoteAt + width, -width);
  if (prefix.includes("R") && prefix.length <= 2) return body;
  const undoubled = width === 1 ? quote + quote : null;
  if (!dialect.backslashEscapes && prefix !== "E") return undoubled ? body.replaceAll(undoubled, quote) : body;
  return body.replace(/\\(.)|''|""/gs, (match, escaped?: string) =>
    escaped === undefined ? (match === undoubled ? quote : match) : (ESCAPED[escaped] ?? escaped),
  );
}

/** The name inside quotes, backticks or brackets. */
export function unquote(quoted: string): string {
  const close = quoted.charAt(quoted.length - 1);
  return quoted.slice(1, -1).replaceAll(close + close, close);
}
