// Where the table in a CSV or TSV text starts, what separates its cells, and which of its rows are not data.

import { InputError } from "../../model/errors.ts";
import { csvRecords } from "./reader.ts";

export type Cells = readonly string[];

export interface Header {
  readonly delimiter: string;
  /** How many rows stand above it. */
  readonly above: number;
  readonly cells: Cells;
}

export interface NumberedRow {
  readonly line: number;
  readonly cells: Cells;
}

const DELIMITERS = [",", ";", "\t", "|"];
const ROWS_TO_GUESS_FROM = 50;
const DECORATION = /^\s*(?:[-+=:\s]*|```\w*|\(\d+ rows?.*\))$/;
export const TOTAL_LABEL = /^\s*(?:(?:grand |sub)?totals?|sum)\s*:?\s*$/i;
const REMARK = /^sep=|^\s*(?:#\s|\/\/|```)/;

export function filled(cells: Cells): string[] {
  return cells.map((cell) => cell.trim()).filter((cell) => cell !== "");
}

/** An empty row, a rule, a Markdown fence or psql's count of rows. */
export function isDecoration(cells: Cells): boolean {
  return cells.every((cell) => DECORATION.test(cell));
}

/** The first line that `isKnown`, split at the delimiter that gives it the most cells. */
export function findHeader(lines: readonly string[], isKnown: (cells: Cells) => boolean): Header | undefined {
  for (const [above, line] of lines.entries()) {
    const [widest] = DELIMITERS.map((delimiter) => ({
      delimiter,
      above,
      cells: csvRecords(line, delimiter)[0]?.cells ?? [],
    }))
      .filter(({ cells }) => isKnown(cells))
      .sort((a, b) => b.cells.length - a.cells.length);
    if (widest) return widest;
  }
  return undefined;
}

/** For a header whose names are not known. The delimiter is the one that gives the most rows of the header's width. */
export function guessHeader(start: string): Header & { readonly below: readonly Cells[] } {
  const guesses = DELIMITERS.map((delimiter) => {
    const rows = csvRecords(start, delimiter)
      .slice(0, ROWS_TO_GUESS_FROM)
      .map(({ cells }) => cells);
    const table = rows.filter((cells) => filled(cells).length > 0 && !REMARK.test(cells[0] ?? ""));
    const widths = table.map((cells) => filled(cells).length).sort((a, b) => a - b);
    const usual = widths[Math.floor(widths.length / 2)] ?? 0;
    // A title fills one or two cells, and a header most of them. A first column of row numbers may have no name.
    const cells =
      table.find((row) => row.length >= usual && (filled(row).length + Number(row[0] === "")) * 2 > usual) ?? [];
    const above = Math.max(0, rows.indexOf(cells));
    const score = (cells.length - 1) * table.filter((row) => row.length === cells.length).length;
    return { delimiter, above, cells, below: rows.slice(above + 1), score };
  });
  return guesses.reduce((best, other) => (other.score > best.score ? other : best));
}

/** All the rows of a small file, trimmed. Only the header's own delimiter separates cells: others may separate names in one. */
export function csvRows(text: string, path: string, isHeader: (cells: Cells) => boolean): NumberedRow[] {
  const lines = text.split(/\r\n?|\n/);
  const { delimiter } = findHeader(lines, isHeader) ?? guessHeader(text);
  return csvRecords(lines.join("\n"), delimiter).map(({ cells, line, hasBadQuotes }) => {
    if (hasBadQuotes) throw new InputError(`${path} is not valid CSV: ${unclosedQuote(line)}.`);
    return { line, cells: cells.map((cell) => cell.trim()) };
  });
}

export function unclosedQuote(line: number): string {
  return `a quote on line ${line} is never closed. Close it, or remove it`;
}

/** A list of JSON objects as a header and its rows. */
export function gridOf(records: readonly object[]): string[][] {
  const header = [...new Set(records.flatMap((record) => Object.keys(record ?? {})))];
  const cell = (record: object, key: string): string =>
    [(record as Record<string, unknown>)?.[key] ?? ""].flat().join("\n");
  return [header, ...records.map((record) => header.map((key) => cell(record, key)))];
}
