// The records of CSV and TSV text. papaparse splits them, because it is fast and says where each one ends.

import Papa from "papaparse";

/** CRLF counts as `\n`, and its reader drops the `\r`. */
export type LineEnding = "\n" | "\r";

/** A longer line or row means that the file is something else: no warehouse logs a statement this long. */
export const MAX_RECORD_MEGABYTES = 64;

export interface CsvRecord {
  readonly cells: string[];
  /** Where it starts. A quoted cell may go on over several lines. */
  readonly line: number;
  readonly lineCount: number;
  readonly hasBadQuotes: boolean;
}

export interface CsvForm {
  readonly delimiter: string;
  /** Set where a program wrote the text. Without it, the text is first made regular: see `regular`. */
  readonly lineEnding?: LineEnding;
  readonly firstLine?: number;
}

/** Takes text in chunks, and hands each record to `take`, which gives false for one that is broken. */
export class CsvReader {
  private readonly form: CsvForm;
  private readonly take: (record: CsvRecord) => boolean;
  private pending = "";
  /** An unfinished record is looked at again only when there is twice as much of it. */
  private enough = 0;
  private line: number;

  constructor(form: CsvForm, take: (record: CsvRecord) => boolean) {
    this.form = form;
    this.take = take;
    this.line = form.firstLine ?? 1;
  }

  add(chunk: string): void {
    this.pending += chunk;
    if (this.pending.length < this.enough) return;
    let stopped = this.parse(this.pending.length > MAX_RECORD_MEGABYTES * 2 ** 20);
    while (stopped) stopped = this.parse(false);
    this.enough = this.pending.length * 2;
  }

  end(): void {
    while (this.parse(true));
  }

  /**
   * True where it stopped at a broken record. One bad quote swallows the rows after it, so reading goes on from its
   * second line. With `toEnd`, a record that has not ended is taken as it is.
   */
  private parse(toEnd: boolean): boolean {
    const { delimiter, lineEnding } = this.form;
    const newline = lineEnding ?? "\n";
    const text = lineEnding ? this.pending : regular(this.pending, delimiter, toEnd);
    let from = 0;
    let stopped = false;
    const step = ({ data: [cells = []], errors, meta }: Papa.ParseStepResult<string[][]>): void => {
      let lineCount = 1;
      for (let at = text.indexOf(newline, from); at >= 0 && at < meta.cursor - 1; at = text.indexOf(newline, at + 1))
        lineCount++;
      stopped = !this.take({ cells, line: this.line, lineCount, hasBadQuotes: errors.length > 0 }) && lineCount > 1;
      this.line += stopped ? 1 : lineCount;
      from = stopped ? text.indexOf(newline, from) + 1 : meta.cursor;
      if (stopped) parser.abort();
    };
    const parser = new Papa.Parser({ delimiter, newline, step });
    parser.parse(text, 0, !toEnd);
    this.pending = text.slice(from);
    return stopped;
  }
}

/** Mends what people type: mixed line ends, spaces before a quoted cell, and a cell such as `"big" nail`. */
function regular(text: string, delimiter: string, isWhole: boolean): string {
  const mark = delimiter.replace(/\W/g, "\\$&");
  const irregular = new RegExp(String.raw`(?<![^${mark}\r\n]) *((?:"[^"]*(?:"|$))+)([^${mark}\r\n]*)|\r\n?`, "g");
  return text.replace(irregular, (found, quoted: string | undefined, rest: string, at: number) => {
    // The next chunk may finish a quoted cell, or bring the LF of a CRLF.
    if (!isWhole && at + found.length === text.length && found !== "\r\n") return found;
    if (quoted === undefined) return "\n";
    // A stray quote that runs on to another line would swallow the rows between, so it is left for the parser to find.
    if (/[\r\n]/.test(quoted) && rest.trim() !== "") return quoted + rest;
    return rest.trim() === "" ? quoted : `"${(quoted + rest).replaceAll('"', '""')}"`;
  });
}

/** All the records of a small text. */
export function csvRecords(text: string, delimiter: string): CsvRecord[] {
  const records: CsvRecord[] = [];
  const reader = new CsvReader({ delimiter }, (record) => records.push(record) > 0);
  reader.add(text);
  reader.end();
  return records;
}

/** Each row ends in a line break. A cell that `formula` matches gets an apostrophe in front. */
export function csvText(rows: unknown[][], formula?: RegExp): string {
  return rows.length === 0 ? "" : `${Papa.unparse(rows, { newline: "\n", escapeFormulae: formula })}\n`;
}
