// One record of an export, whatever holds it. Field names match in any case and with any separators.

import { getOrAdd } from "../../../model/collections.ts";
import { BrokenRow } from "../entry.ts";

export const LETTER_OR_DIGIT = /[\p{L}\p{N}]/u;
const ABSENT = /^(?:\s*|null|\\N)$/i;
const TRUTH_VALUES: ReadonlyMap<string, boolean> = new Map([
  ...["true", "t", "yes", "y"].map((word) => [word, true] as const),
  ...["false", "f", "no", "n"].map((word) => [word, false] as const),
]);
const plain = new Map<string, string>();
const split = new Map<string, string[][]>();

/** `QUERY_TEXT`, `Query Text` and `queryText` are one name. */
export function plainName(name: string): string {
  // Only names and keywords are kept here, and an export has few.
  if (plain.size > 10_000) plain.clear();
  return getOrAdd(plain, name, () =>
    name
      .normalize("NFKC")
      .toLowerCase()
      .replace(/[^\p{L}\p{N}]/gu, ""),
  );
}

/** Each alternative as its plain steps, with the whole path as one name first, which is how CSV spells it. */
function pathsOf(paths: string): string[][] {
  return getOrAdd(split, paths, () =>
    paths
      .split(" ")
      .flatMap((path) =>
        path.includes(".") ? [[plainName(path)], path.split(".").map(plainName)] : [[plainName(path)]],
      ),
  );
}

export type HeaderPositions = ReadonlyMap<string, number>;

export function positionsOf(header: readonly string[]): HeaderPositions {
  return new Map(header.map((name, at) => [plainName(name), at] as const).reverse());
}

export class Row {
  readonly cells: readonly unknown[];
  readonly positions: HeaderPositions;

  constructor(cells: readonly unknown[], positions: HeaderPositions) {
    this.cells = cells;
    this.positions = positions;
  }

  static of(record: object): Row {
    return new Row(Object.values(record), positionsOf(Object.keys(record)));
  }

  /** True where it has one of these fields, even an empty one. */
  has(paths: string): boolean {
    return pathsOf(paths).some(
      ([first = "", ...rest]) => this.positions.has(first) && (rest.length === 0 || this.value(paths) !== undefined),
    );
  }

  /** The first of these fields that is not empty. */
  value(paths: string | undefined): unknown {
    if (paths === undefined) return undefined;
    for (const path of pathsOf(paths)) {
      const cell = this.cells[this.positions.get(path[0] as string) ?? -1];
      const found = path.length === 1 ? cell : path.slice(1).reduce(member, cell);
      if (
        found !== undefined &&
        found !== null &&
        !(typeof found === "string" && found.length < 5 && ABSENT.test(found))
      )
        return found;
    }
    return undefined;
  }

  text(paths: string | undefined): string | undefined {
    const found = this.value(paths);
    if (found === undefined || typeof found === "string") return found;
    return typeof found === "object"
      ? JSON.stringify(found, (_, inner) => (typeof inner === "bigint" ? String(inner) : inner))
      : String(found);
  }

  /** A status or a type, as its plain name: ` Done` and `DONE` are both `done`. */
  keyword(paths: string | undefined): string | undefined {
    const text = this.text(paths);
    return text === undefined ? undefined : plainName(text);
  }

  /** Any number but zero is true. */
  flag(path: string): boolean | undefined {
    const text = this.text(path);
    if (text === undefined) return undefined;
    const number = Number(text);
    const flag = Number.isFinite(number) ? number !== 0 : TRUTH_VALUES.get(plainName(text));
    if (flag === undefined) throw new BrokenRow(`its ${path} is not a number, true or false`);
    return flag;
  }

  /** Where a spreadsheet puts the label of a row. */
  firstCell(): unknown {
    return this.cells.find((cell) => cell !== "");
  }

  /** A field that is itself a record. CSV holds one as JSON. */
  nested(paths: string): Row | undefined {
    const found = structured(this.value(paths));
    return typeof found === "object" && found !== null ? Row.of(found) : undefined;
  }

  list(paths: string): readonly unknown[] {
    const found = structured(this.value(paths));
    return Array.isArray(found) ? found : found === undefined ? [] : [found];
  }

  rows(paths: string): Row[] {
    return this.list(paths).flatMap((item) => (typeof item === "object" && item !== null ? [Row.of(item)] : []));
  }
}

function member(holder: unknown, name: string): unknown {
  const record = structured(holder);
  if (typeof record !== "object" || record === null) return undefined;
  return Object.entries(record).find(([key]) => plainName(key) === name)?.[1];
}

function structured(value: unknown): unknown {
  if (typeof value !== "string" || !/^\s*[[{]/.test(value)) return value;
  try {
    return JSON.parse(value);
  } catch {
    throw new BrokenRow("a field that should hold JSON does not");
  }
}
