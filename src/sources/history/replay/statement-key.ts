import { digest } from "../../../model/digest.ts";
import type { Dialect } from "../../../sql/dialects.ts";
import { Lexer } from "../../../sql/lexer.ts";
import { SOME_NUMBER, SOME_STRING } from "../shapes/shape.ts";

/** The same for two shapes that differ only in case, layout, quoting or the spelling of parameters. */
export function statementKey(shape: string, dialect: Dialect): string {
  const lexer = new Lexer(shape, dialect);
  const words: string[] = [];
  for (let token = lexer.scan(0); token.kind !== "end"; token = lexer.scan(token.end)) {
    const text = token.word?.lower ?? shape.slice(token.start, token.end);
    const isValue =
      text === SOME_NUMBER ||
      text === SOME_STRING ||
      text === "?" ||
      token.kind === "placeholder" ||
      (token.kind === "variable" && !dialect.stages);
    if (isValue && words.at(-1) === "-") words.pop();
    if (token.kind === "word" && words.at(-1) === ":" && !dialect.colonPaths) words.splice(-1, 1, "?");
    // The resolved names are compared apart from this, so how far they are qualified does not matter.
    else if (text === ".") words.pop();
    else if (token.kind === "quoted") words.push(text.slice(Math.max(1, text.lastIndexOf(".") + 1), -1).toLowerCase());
    else if (text !== ";") words.push(isValue ? "?" : text);
  }
  return digest(words.join(" ").replace(/_(?:19|20)\d{6}\b/g, dialect.dateShards ? "_*" : "$&"));
}
