// The rows of a log in CSV or TSV.

import { isDecoration } from "../../../text/csv/header.ts";
import { CsvReader, type CsvRecord, type LineEnding } from "../../../text/csv/reader.ts";
import type { LogConsumer } from "../entry.ts";
import { lineEndingOf } from "./lines.ts";
import { LETTER_OR_DIGIT, Row } from "./row.ts";
import type { TableStart } from "./table-start.ts";

const QUOTED = /"[^"]*"/g;

export async function readTable(
  chunks: AsyncIterable<string>,
  table: TableStart,
  consumer: LogConsumer,
): Promise<void> {
  const withoutSpaces = table.spaced ? spaceRemover(table.delimiter) : undefined;
  let reader: CsvReader | undefined;
  for await (const chunk of chunks) {
    // A title's own quotes must not reach the parser.
    const rows = reader ? chunk : afterLines(chunk, table.linesAbove);
    reader ??= new CsvReader(
      { delimiter: table.delimiter, lineEnding: rowEnding(chunk, table), firstLine: table.linesAbove + 1 },
      rowTaker(table, consumer),
    );
    reader.add(withoutSpaces ? withoutSpaces(rows) : rows);
  }
  reader?.end();
}

/** A line break inside a quoted cell need not be the kind that ends the rows. */
function rowEnding(firstChunk: string, { header, linesAbove }: TableStart): LineEnding {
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

/** Reads a record, or reports it and gives false. */
function rowTaker({ header, positions, read }: TableStart, consumer: LogConsumer): (record: CsvRecord) => boolean {
  const width = header ? header.findLastIndex((name) => name !== "") + 1 : positions.size;
  /** The lines before this one belong to a broken record that has been reported. */
  let reportedUpTo = 0;
  const refuse = ({ line, lineCount }: CsvRecord, problem: string): false => {
    if (line < reportedUpTo) return false;
    consumer.broken(line, problem);
    reportedUpTo = line + lineCount;
    return false;
  };
  return (record) => {
    const { cells } = record;
    if (record.hasBadQuotes) return refuse(record, "its quotes do not pair up");
    const last = cells.length - 1;
    if (cells[last]?.endsWith("\r")) cells[last] = cells[last].slice(0, -1);
    const isHeaderAgain = header !== null && cells[0]?.trim() === header[0] && cells[1]?.trim() === header[1];
    if (!cells.some((cell) => LETTER_OR_DIGIT.test(cell))) return true;
    if (isHeaderAgain || isDecoration(cells)) {
      consumer.passOver("headings or totals");
      return true;
    }
    const overflows = header !== null && cells.length > width && cells.slice(width).some((cell) => cell.trim() !== "");
    if (cells.length < width || overflows)
      return refuse(
        record,
        `it has ${cells.length} fields, and ${header ? "the header has" : "a csvlog row has at least"} ${width}`,
      );
    // A good row ends the broken one before it.
    reportedUpTo = 0;
    read(new Row(cells, positions), record.line);
    return true;
  };
}
