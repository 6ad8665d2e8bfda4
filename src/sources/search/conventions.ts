// Where a tool's own syntax says that a word is a table, as Prisma's `model orders {` does.

import { USE } from "../../model/unread-text.ts";

/** A name in a passage, with its offset and its `USE`. */
export interface PlacedName {
  readonly name: string;
  readonly start: number;
  readonly use: number;
}

interface Convention {
  readonly path: RegExp;
  /** What a file of that tool has, where its path does not show whose it is. */
  readonly marker?: string;
  /** Its groups, joined by dots, are the name. */
  readonly pattern: RegExp;
  readonly use: number;
}

const YAML = /\.ya?ml$/i;
const CONVENTIONS: readonly Convention[] = [
  // A LookML view reads the table of its own name, unless it says otherwise before the next view.
  {
    path: /\.lkml$/i,
    pattern:
      /^[ \t]*view: *(\w+) *\{(?!(?:(?!^[ \t]*view:)[\s\S])*?^[^#\n]{0,99}\b(?:sql_table_name|derived_table|extends|extension):)/gm,
    use: USE.table,
  },
  {
    path: /\.prisma$/i,
    pattern: /^[ \t]*(?:(?:model|view) +(\w+) *\{(?![^{}]*@@map)|@@map\((?:name: *)?"(\w+)")/gm,
    use: USE.table | USE.writes,
  },
  // Soda
  { path: YAML, pattern: /^(?:(?:checks|configurations) for|filter) +"?([\w.]+)"?(?: *\[.*\])?:/gm, use: USE.table },
  // Meltano calls a stream `schema-table`, and selects `stream.column` or `stream.*`.
  {
    path: YAML,
    marker: "extractors:",
    pattern: /^[ \t]*- ["']?(?:(?:\w+-)?(\w+)-)?(\w+)\.\w+["']?[ \t\r]*$/gm,
    use: USE.distinctive,
  },
  {
    path: YAML,
    marker: "extractors:",
    pattern: /^[ \t]*- ["']?(?:(?:\w+-)?(\w+)-)?(\w+)\.\w*\*/gm,
    use: USE.distinctive | USE.whole,
  },
  // Power Query
  {
    path: /\.(?:tmdl|bim|m|pq)$/i,
    pattern: /\[Name ?= ?\\?"(\w+)\\?", ?Kind ?= ?\\?"(?:Table|View)/g,
    use: USE.table | USE.whole,
  },
  { path: /\.json$/i, pattern: /"tap_stream_id": *"(?:\w+-)?(\w+)-(\w+)"/g, use: USE.table | USE.whole },
];

export function conventionalNames(path: string, text: string): PlacedName[] {
  return CONVENTIONS.filter((row) => row.path.test(path) && text.includes(row.marker ?? "")).flatMap(
    ({ pattern, use }) =>
      Array.from(text.matchAll(pattern), (match) => ({
        name: match.slice(1).filter(Boolean).join("."),
        start: match.index,
        use,
      })),
  );
}

/** `T=orders`, `export T=${1:-orders}`, `ALL=(orders users)`, and Make's `ALL := orders users`. */
const ASSIGNMENT =
  /^[ \t]*(?:(?:export|local|readonly|declare(?: -\w+)?|set|SET|ENV|ARG) +)?\w+ *[:?+]?= *["'(]?(?:\$\{\w+:?[-=])?(\w[\w \t]*)(?![\w./=-])/gm;

/** The bare words that a shell script or a Makefile gives to its variables. */
export function assignedWords(text: string): PlacedName[] {
  return [...text.matchAll(ASSIGNMENT)].flatMap(({ 1: words = "", index }) =>
    words
      .trim()
      .split(/\s+/)
      .map((name) => ({ name, start: index, use: USE.alone | USE.writes | USE.whole })),
  );
}
