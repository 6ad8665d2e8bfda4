// CSV and TSV. papaparse reads them, because it is twice as fast as csv-parse and says where each record ends.

import Papa from "papaparse";
import type { LogConsumer } from "../entry.ts";
import { type LineEnding, lineEndingOf, MAX_RECORD_MEGABYTES } from "./lines.ts";
import { LETTER_OR_DIGIT, Row } from "./row.ts";
import type { Table } from "./table-start.ts";

/** psql's last line. */
const ROW_COUNT = /^\(\d+ rows?.*\)$/;
const QUOTED = /"[^"]*"/g;

export async function readTable(chunks: AsyncIterable<string>, table: Table, consumer: LogConsumer): Promise<void> {
  const withoutSpaces = table.spaced ? spaceRemover(table.delimiter) : undefined;
  let reader: TableReader | undefined;
  for await (const chunk of chunks) {
    // A title's own quotes must not reach the parser.
    const rows = reader ? chunk : afterLines(chunk, table.linesAbove);
    reader ??= new TableReader(table, consumer, rowEnding(chunk, table));
    reader.add(withoutSpaces ? withoutSpaces(rows) : rows);
  }
  reader?.drain(true);
}

/** A line break inside a quoted cell need not be the kind that ends the rows. */
function rowEnding(firstChunk: string, { header, linesAbove }: Table): LineEnding {
  const fromFirstRow = afterLines(firstChunk, header ? linesAbove - 1 : linesAbove);
  return lineEndingOf(fromFirstRow.replace(QUOTED, '""')) ?? "\n";
}

function afterLines(text: string, count: number): string {
  return text.replace(new RegExp(String.raw`^(?:[^\r\n]*(?:\r\n?|\n|$)){${count}}`), "");
}

/** Takes exactly one space from after each delimiter. Trimming would fuse the words where a statement's pieces meet. */
function spaceRemover(delimiter: string): (chunk: string) => string {
  let inQuotes = false;
  let afterDelimiter = false;
  return (chunk) => {
    const pieces = (afterDelimiter ? chunk.replace(/^ /, "") : chunk).split('"').map((piece, at) => {
      if (at > 0) inQuotes = !inQuotes;
      return inQuotes ? piece : piece.replaceAll(`${delimiter} `, delimiter);
    });
    if (chunk !== "") afterDelimiter = !inQuotes && chunk.endsWith(delimiter);
    return pieces.join('"');
  };
}

class TableReader {
  private readonly table: Table;
  private readonly consumer: LogConsumer;
  private readonly newline: LineEnding;
  private readonly width: number;
  private pending = "";
  /** An unfinished record is looked at again only when there is twice as much of it. */
  private enough = 0;
  private line: number;
  /** The lines before this one belong to a broken record that has been reported. */
  private reportedUpTo = 0;

  constructor(table: Table, consumer: LogConsumer, newline: LineEnding) {
    this.table = table;
    this.consumer = consumer;
    this.newline = newline;
    this.width = table.header ? table.header.findLastIndex((name) => name !== "") + 1 : table.positions.size;
    this.line = table.linesAbove + 1;
  }

  add(chunk: string): void {
    this.pending += chunk;
    if (this.pending.length >= this.enough) this.drain(this.pending.length > MAX_RECORD_MEGABYTES * 2 ** 20, true);
  }

  /** With `giveUp`, a record that has not ended is broken. */
  drain(giveUp: boolean, once = false): void {
    for (let stopped = this.parse(giveUp); stopped; ) stopped = this.parse(giveUp && !once);
    this.enough = this.pending.length * 2;
  }

  /** True where it stopped at a broken record. One bad quote swallows the rows after it, so reading goes on from its second line. */
  private parse(toEnd: boolean): boolean {
    const { pending: text, newline } = this;
    let from = 0;
    let stopped = false;
    const parser = new Papa.Parser({
      delimiter: this.table.delimiter,
      newline,
      step: ({ data, errors, meta }: Papa.ParseStepResult<string[][]>) => {
        const lines = this.countLines(text, from, meta.cursor);
        const problem = errors.length > 0 ? "its quotes do not pair up" : this.take(data[0] ?? []);
        if (problem !== undefined && this.line >= this.reportedUpTo) {
          this.consumer.broken(this.line, problem);
          this.reportedUpTo = this.line + lines;
        }
        stopped = problem !== undefined && lines > 1;
        this.line += stopped ? 1 : lines;
        from = stopped ? text.indexOf(newline, from) + 1 : meta.cursor;
        if (stopped) parser.abort();
      },
    });
    parser.parse(text, 0, !toEnd);
    this.pending = text.slice(from);
    return stopped;
  }

  private countLines(text: string, from: number, to: number): number {
    let count = 1;
    for (let at = text.indexOf(this.newline, from); at >= 0 && at < to - 1; at = text.indexOf(this.newline, at + 1))
      count++;
    return count;
  }

  /** Gives the reason where the record is broken. */
  private take(cells: string[]): string | undefined {
    const { header, positions, read } = this.table;
    const { width } = this;
    const last = cells.length - 1;
    if (cells[last]?.endsWith("\r")) cells[last] = cells[last].slice(0, -1);
    // A rule of dashes says as little as an empty row.
    const isBlank = !cells.some((cell) => LETTER_OR_DIGIT.test(cell));
    const isHeaderAgain = header !== null && cells[0]?.trim() === header[0] && cells[1]?.trim() === header[1];
    if (isBlank || isHeaderAgain || (last === 0 && ROW_COUNT.test(cells[0] ?? ""))) return undefined;
    const overflows = header !== null && cells.length > width && cells.slice(width).some((cell) => cell.trim() !== "");
    if (cells.length < width || overflows)
      return `it has ${cells.length} fields, and ${header ? "the header has" : "a csvlog row has at least"} ${width}`;
    // A good row ends the broken one before it.
    this.reportedUpTo = 0;
    read(new Row(cells, positions), this.line);
    return undefined;
  }
}
