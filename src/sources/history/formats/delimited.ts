// CSV and TSV.

import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { parse } from "csv-parse";
import { parse as parseText } from "csv-parse/sync";
import type { LogConsumer } from "../entry.ts";
import { MAX_RECORD_MEGABYTES } from "./lines.ts";
import { CSVLOG_POSITIONS, isStructuredLog, structuredLogReader } from "./postgres-log.ts";
import { type ColumnMap, layoutOf, type RowReader, rowReader } from "./records.ts";
import { type Positions, positionsOf, Row } from "./row.ts";

const DELIMITERS = [",", ";", "\t", "|"];
/** A title may stand above the header. */
const MAX_TITLE_LINES = 20;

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
  const [cells = []] = parseText(line, { delimiter, relax_quotes: true, skip_records_with_error: true }) as string[][];
  return cells;
}

export async function readTable(chunks: AsyncIterable<string>, table: Table, consumer: LogConsumer): Promise<void> {
  const { delimiter, headerLine, header, positions, read } = table;
  const width = header ? header.findLastIndex((name) => name !== "") + 1 : positions.size;
  let line = headerLine + 1;
  const take = (cells: string[]): void => {
    const isBlank = cells[0] === "" && cells.every((cell) => cell.trim() === "");
    const isHeaderAgain = header !== null && cells[0] === header[0] && cells[1] === header[1];
    if (isBlank || isHeaderAgain || (cells.length === 1 && /^\(\d+ rows?.*\)$/.test(cells[0] ?? ""))) return;
    const overflows = header !== null && cells.length > width && cells.slice(width).some((cell) => cell !== "");
    if (cells.length < width || overflows)
      consumer.broken(line, `it has ${cells.length} fields, and the header has ${width}`);
    else read(new Row(cells, positions), line);
  };
  const parser = parse({
    delimiter,
    record_delimiter: ["\r\n", "\n", "\r"],
    // Warehouses' own tab-separated output has no quoting, so a quote there is part of the SQL.
    relax_quotes: delimiter === "\t",
    relax_column_count: true,
    skip_records_with_error: true,
    max_record_size: MAX_RECORD_MEGABYTES * 2 ** 20,
    on_skip: (error) => {
      consumer.broken(
        line,
        error?.code === "CSV_MAX_RECORD_SIZE"
          ? `it is over the limit of ${MAX_RECORD_MEGABYTES} MB`
          : "its quotes do not pair up",
      );
      line = parser.info.lines + headerLine + 1;
      return undefined;
    },
  });
  parser.on("data", (cells: string[]) => {
    try {
      take(cells);
      line = parser.info.lines + headerLine + 1;
    } catch (error) {
      parser.destroy(error as Error);
    }
  });
  await pipeline(Readable.from(afterLines(chunks, headerLine)), parser);
}

/** A title's own quotes must not reach the parser. */
async function* afterLines(chunks: AsyncIterable<string>, count: number): AsyncGenerator<string> {
  let skipping = new RegExp(String.raw`^(?:[^\r\n]*(?:\r\n?|\n|$)){${count}}`);
  for await (const chunk of chunks) {
    yield chunk.replace(skipping, "");
    skipping = /^/;
  }
}
