// Text in any language as names and signs, without its comments.

import { wordsOf } from "../../model/unread-text.ts";
import type { Language } from "./languages.ts";

export interface SearchToken {
  /**
   * A `name` is dotted, without quotes. A `ref` is the name in dbt's or Dataform's `ref('orders')`. A `hole` is a
   * placeholder such as `${schema}`, without its signs. `quote` and `unquote` are the ends of a string, in a language with no bare values.
   */
  readonly kind: "name" | "ref" | "hole" | "sign" | "newline" | "quote" | "unquote";
  readonly text: string;
  readonly start: number;
  readonly end: number;
  /** False for a variable or a keyword of the file's own language. */
  readonly isValue: boolean;
}

const PART = String.raw`[\p{L}\p{N}_]+`;
const QUOTED = String.raw`\\?['"][\w.-]+\\?['"]`;
const TOKEN = new RegExp(
  [
    // Not the `n` of `\nFROM`, nor the `quot` of `&quot;`.
    String.raw`(\\[nrt]|&#?\w{2,4};|\\\r?\n)`,
    String.raw`\b(?:ref|source)\(\s*(${QUOTED}(?:\s*,\s*${QUOTED})?)`,
    String.raw`(\$?\{\{? ?[\w.]* ?\}\}?|\$\w+|\$\(\w+\)|%(?:\(\w+\))?[sI]\b)`,
    String.raw`(${PART}(?:\\?["\`\]]?\.\.?\\?["\`[]?${PART}){0,9})`.replaceAll("\\`", "`"),
    String.raw`[^\s"'\\]|\n`,
  ].join("|"),
  "gu",
);

type Taker = (token: SearchToken) => void;

export function eachToken(text: string, language: Language, take: Taker): void {
  const { commentOrString, hasBareValues } = language;
  let from = 0;
  for (const { 0: found, 1: comment, index } of text.matchAll(commentOrString)) {
    if (comment === undefined && hasBareValues) continue;
    eachTokenIn(text.slice(from, index), from, hasBareValues, take);
    from = index + found.length;
    if (comment !== undefined) continue;
    take({ kind: "quote", text: "", start: index, end: index, isValue: false });
    eachTokenIn(found, index, true, take);
    take({ kind: "unquote", text: "", start: from, end: from, isValue: false });
  }
  eachTokenIn(text.slice(from), from, hasBareValues, take);
}

function eachTokenIn(piece: string, offset: number, isValue: boolean, take: Taker): void {
  // `matchAll` would copy the pattern for each of a file's strings.
  TOKEN.lastIndex = 0;
  for (let match = TOKEN.exec(piece); match; match = TOKEN.exec(piece)) {
    const { 0: found, 1: space, 2: ref, 3: hole, 4: name, index } = match;
    if (space !== undefined || found === "`") continue;
    const kind = ref ? "ref" : hole ? "hole" : name ? "name" : found === "\n" ? "newline" : "sign";
    const dotted = ref ?? hole ?? (name?.includes(".") ? name : undefined);
    const start = offset + index;
    take({
      kind,
      text: dotted === undefined ? found : wordsOf(dotted).join("."),
      start,
      end: start + found.length,
      isValue,
    });
  }
}

/** True for the `ml` of `ml.{name}`, `ml.$NAME` and `"ml." + name`. */
export function endsInVariable(text: string, { end }: SearchToken): boolean {
  return text[end] === "." && /^(?:[{$%]|#\{|["'] ?\+)/.test(text.slice(end + 1, end + 4));
}
