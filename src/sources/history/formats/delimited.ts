// CSV and TSV. papaparse reads them, because it is twice as fast as csv-parse and says where each record ends.

import Papa from "papaparse";
import type { LogConsumer } from "../entry.ts";
import { MAX_RECORD_MEGABYTES } from "./lines.ts";
import { CSVLOG_POSITIONS, isStructuredLog, structuredLogReader } from "./postgres-log.ts";
import { type ColumnMap, layoutOf, type RowReader, rowReader } from "./records.ts";
import { type Positions, positionsOf, Row } from "./row.ts";

const DELIMITERS = [",", ";", "\t", "|"];
/** A title may stand above the header. */
const MAX_TITLE_LINES = 20;

/** psql's last line. */
const ROW_COUNT = /^\(\d+ rows?.*\)$/;

interface Table {
  readonly delimiter: string;
  /** The header's line, or 0 where there is none. */
  readonly headerLine: number;
  readonly header: readonly string[] | null;
  readonly positions: Positions;
  readonly read: RowReader;
}

export function csvlogTable(consumer: LogConsumer): Table {
  return {
    delimiter: ",",
    headerLine: 0,
    header: null,
    positions: CSVLOG_POSITIONS,
    read: structuredLogReader("csvlog", consumer),
  };
}

/** The first line that, with some delimiter, is the header of a known layout. */
export function findTable(lines: readonly string[], map: ColumnMap, consumer: LogConsumer): Table | string[] {
  let widest: string[] = [];
  for (const [at, line] of lines.slice(0, MAX_TITLE_LINES).entries()) {
    const splits = DELIMITERS.map((delimiter) => ({ delimiter, header: cellsOf(line, delimiter) }));
    const { delimiter, header } = splits.reduce((best, split) =>
      split.header.length > best.header.length ? split : best,
    );
    const positions = positionsOf(header);
    const row = new Row([], positions);
    const layout = isStructuredLog(row) ? undefined : layoutOf(row, map);
    const table = { delimiter, headerLine: at + 1, header, positions };
    if (layout)
      return { ...table, read: rowReader(layout, consumer, delimiter === "\t" && layout.chunkWidth === undefined) };
    if (isStructuredLog(row)) return { ...table, read: structuredLogReader("csvlog", consumer) };
    if (widest.length <= 1 && header.length > widest.length) widest = header;
  }
  return widest;
}

function cellsOf(line: string, delimiter: string): string[] {
  return Papa.parse<string[]>(line, { delimiter }).data[0] ?? [];
}

export async function readTable(chunks: AsyncIterable<string>, table: Table, consumer: LogConsumer): Promise<void> {
  let reader: TableReader | undefined;
  for await (const chunk of chunks) {
    if (reader) reader.add(chunk);
    else {
      reader = new TableReader(table, consumer, chunk.includes("\n") ? "\n" : "\r");
      // A title's own quotes must not reach the parser.
      reader.add(chunk.replace(new RegExp(String.raw`^(?:[^\r\n]*(?:\r\n?|\n|$)){${table.headerLine}}`), ""));
    }
  }
  reader?.drain(true);
}

class TableReader {
  private readonly table: Table;
  private readonly consumer: LogConsumer;
  private readonly newline: "\n" | "\r";
  private readonly width: number;
  private pending = "";
  /** An unfinished record is looked at again only when there is twice as much of it. */
  private enough = 0;
  private line: number;
  /** The lines before this one belong to a broken record that has been reported. */
  private reportedUpTo = 0;

  constructor(table: Table, consumer: LogConsumer, newline: "\n" | "\r") {
    this.table = table;
    this.consumer = consumer;
    this.newline = newline;
    this.width = table.header ? table.header.findLastIndex((name) => name !== "") + 1 : table.positions.size;
    this.line = table.headerLine + 1;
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
    const isBlank = cells.every((cell) => cell.trim() === "");
    const isHeaderAgain = header !== null && cells[0] === header[0] && cells[1] === header[1];
    if (isBlank || isHeaderAgain || (last === 0 && ROW_COUNT.test(cells[0] ?? ""))) return undefined;
    const overflows = header !== null && cells.length > width && cells.slice(width).some((cell) => cell !== "");
    if (cells.length < width || overflows) return `it has ${cells.length} fields, and the header has ${width}`;
    // A good row ends the broken one before it.
    this.reportedUpTo = 0;
    read(new Row(cells, positions), this.line);
    return undefined;
  }
}
