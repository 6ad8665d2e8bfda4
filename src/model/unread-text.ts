// What is kept of text that no source has read: enough to tell which names it holds, and nothing that can be read back.

import { hash } from "node:crypto";
import { remembering } from "./collections.ts";

/** How a name is used in unread text. One name's uses are joined as bits. */
export const USE = {
  /** It stands where a table would: `FROM orders`, `table: orders`. */
  table: 1,
  /** It is unlikely to be an ordinary word: `geo_inputs`. */
  distinctive: 2,
  /** It may be written, and not only read. */
  writes: 4,
  /** Columns that the text does not name may be used: `SELECT *`, `read_table("orders")`. */
  whole: 8,
  /** `CALL refresh` */
  call: 16,
  /** It is a key, or inside a query, where a column could stand. */
  mayBeColumn: 32,
  /** It is an item of a list, in a file that makes the paths of SQL files: `for t in a b; do psql -f $t.sql`. */
  mayBeScript: 64,
  /** It is the whole of a string or a setting. */
  alone: 128,
  /** Besides, it is an item of a list, or the value of `name:`. */
  listed: 256,
  /** It is given as a schema: `schema="ml"`, `ml.{name}`. */
  schema: 512,
  /** It is an identifier of the file's own language that stands for a table, if one has its name: `from(ORDERS)`. */
  tableObject: 1024,
} as const;

export interface UnreadText {
  /** Each dotted name that may be a dataset's or a routine's, as `nameDigest` gives it, with its first line and its `USE`. */
  readonly names: readonly (readonly [name: string, line: number, use: number])[];
  /** The digests of all its words, one after another. Any of them may be a column. */
  readonly words: string;
  /** Where in `words` those begin that are only a program's variables and keys. */
  readonly codeWordsAt?: number | undefined;
  /** It only tests what it names, and passes no data on. So it matters to `diff`, and is no gap in a walk. */
  readonly onlyTests?: boolean | undefined;
}

/** 48 bits: two words of one project all but never share a digest. */
const DIGEST_LENGTH = 8;

export function wordsOf(text: string): string[] {
  return text.match(/[\p{L}\p{N}_]+/gu) ?? [];
}

/** True for `geo_inputs` and `StockItems`, which no sentence holds by chance. A `stockItems` is more often a variable. */
export function isDistinctive(word: string): boolean {
  return /[\p{L}\p{N}]_+[\p{L}\p{N}]|^\p{Lu}+\p{Ll}+\p{Lu}/u.test(word);
}

export const wordDigest = remembering((word) =>
  hash("sha256", word.toLowerCase(), "base64url").slice(0, DIGEST_LENGTH),
);

/** It can be matched by its parts, as the name can. */
export function nameDigest(name: string): string {
  return name.split(".").map(wordDigest).join(".");
}

/** Gives a test of whether the text has every word of a name. */
export function wordTest({ words }: UnreadText): (name: string) => boolean {
  const digests = new Set(words.match(new RegExp(`.{${DIGEST_LENGTH}}`, "g")));
  return (name) => wordsOf(name).every((word) => digests.has(wordDigest(word)));
}
