// The rows of a small delimited file whose header the caller can recognise.

import { parse } from "csv-parse/sync";
import { InputError } from "../../model/errors.ts";
import { redact } from "../../text/secrets/redact.ts";

export interface NumberedRow {
  /** Where the row starts. A quoted cell may go on over several lines. */
  readonly line: number;
  readonly cells: readonly string[];
}

const DELIMITERS = [",", ";", "\t", "|"];

export function csvRows(text: string, path: string, isHeader: (cells: readonly string[]) => boolean): NumberedRow[] {
  const lines = text.split(/\r\n?|\n/);
  // Only the header's own delimiter separates cells. The others may separate the names in one.
  const delimiter = DELIMITERS.find((mark) => lines.some((line) => isHeader(line.split(mark)))) ?? DELIMITERS;
  let line = 1;
  try {
    const records: string[][] = parse(lines.join("\n"), {
      delimiter,
      relax_column_count: true,
      relax_quotes: true,
      trim: true,
    });
    return records.map((cells) => {
      const row = { line, cells };
      line += cells.join().split("\n").length;
      return row;
    });
  } catch (error) {
    throw new InputError(`${path} is not valid CSV: ${redact((error as Error).message)}.`);
  }
}

/** An empty row, a rule, a Markdown fence or a row count. */
export function isDecoration(cells: readonly string[]): boolean {
  return /^(?:[-+=:\s]*|```\w*|\(\d+ rows?.*\))$/.test(cells.join(""));
}
