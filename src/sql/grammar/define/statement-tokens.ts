// The tokens of a statement that has just been read, for finding names in the parts that the grammar passed over.

import type { InputConstraint } from "../../../model/input.ts";
import type { Identifier } from "../../ast.ts";
import type { Cursor } from "../../cursor.ts";
import type { Token } from "../../tokens.ts";
import { toIdentifier } from "../names.ts";

export class StatementTokens {
  readonly p: Cursor;
  readonly tokens: Token[] = [];

  constructor(p: Cursor, first: Token) {
    this.p = p;
    for (let token = first; token.start < p.token.start; token = p.after(token)) this.tokens.push(token);
  }

  note(
    kind: InputConstraint["kind"],
    at: number,
    table: readonly Identifier[],
    words: readonly string[],
    name?: string,
  ): void {
    this.p.notes.push({ kind, start: (this.tokens[at] as Token).start, table, words, name });
  }

  find(key: string): number {
    return this.tokens.findIndex((token) => token.key === key);
  }

  keyAt(at: number): string {
    return this.tokens[at]?.key ?? "";
  }

  nameAt(at: number): Identifier | undefined {
    const token = this.tokens[at];
    return token?.kind === "word" || token?.kind === "quoted" ? toIdentifier(this.p, token) : undefined;
  }

  pathAt(from: number): Identifier[] {
    const path: Identifier[] = [];
    for (let at = from, name = this.nameAt(at); name; at += 2, name = this.nameAt(at)) {
      path.push(name);
      if (this.keyAt(at + 1) !== ".") break;
    }
    return path;
  }

  /** Leaves out the names of functions and of types. */
  wordsIn(from: number, to: number): string[] {
    const words = new Set<string>();
    for (let at = from; at < to; at++) {
      const name = this.nameAt(at);
      if (name && this.keyAt(at - 1) !== "::" && this.keyAt(at + 1) !== "(") words.add(name.key);
    }
    return [...words];
  }

  /** The first place from `from` that holds none of these words. */
  after(from: number, words: ReadonlySet<string>): number {
    let at = from;
    while (words.has(this.keyAt(at))) at++;
    return at;
  }
}

export function closing(tokens: readonly Token[], open: number): number {
  let at = open;
  for (let depth = 1; depth > 0 && ++at < tokens.length; )
    depth += Number(tokens[at]?.key === "(") - Number(tokens[at]?.key === ")");
  return at;
}
