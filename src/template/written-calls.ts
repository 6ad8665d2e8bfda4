// The calls that a template spells out, such as `ref('orders')`, found without rendering it.

import { TemplateError } from "./errors.ts";
import { TagParser } from "./parse-expression.ts";
import { type Piece, piecesOf } from "./pieces.ts";
import type { Value } from "./values.ts";

export interface WrittenCall {
  readonly name: string;
  /** The name before the dot in `dbt.ref(…)`. */
  readonly owner: string | undefined;
  readonly line: number;
  /** An argument that is no constant is undefined. */
  readonly args: readonly (Value | undefined)[];
  readonly named: ReadonlyMap<string, Value | undefined>;
}

/** Each call is parsed by itself, so that a fault elsewhere in the template costs none. */
export function writtenCalls(pieces: readonly Piece[], ...names: readonly string[]): WrittenCall[] {
  const tags = pieces.filter(({ kind, body }) => kind !== "text" && names.some((name) => body.includes(name)));
  return tags.flatMap(({ body, line: firstLine }) => {
    const tag = new TagParser(body, firstLine);
    let [line, counted] = [firstLine, 0];
    return tag.tokens.flatMap(({ 0: token, index }, at) => {
      for (; counted < index; counted++) if (body[counted] === "\n") line++;
      // A string may be a template itself, as a hook is.
      if (token.includes("{{")) return writtenCalls(piecesOf(token, line), ...names);
      tag.at = at + 1;
      return names.includes(token) && tag.token === "(" ? callAt(tag, token, line) : [];
    });
  });
}

function callAt(tag: TagParser, name: string, line: number): WrittenCall[] {
  try {
    const owner = tag.tokens[tag.at - 2]?.[0] === "." ? tag.tokens[tag.at - 3]?.[0] : undefined;
    const all = tag
      .args()
      .map(({ keyword, value }) => [keyword, value.kind === "constant" ? value.value : undefined] as const);
    const args = all.filter(([keyword]) => keyword === "").map(([, value]) => value);
    return [{ name, owner, line, args, named: new Map(all.filter(([keyword]) => keyword !== "")) }];
  } catch (error) {
    if (error instanceof TemplateError || error instanceof RangeError) return [];
    throw error;
  }
}
