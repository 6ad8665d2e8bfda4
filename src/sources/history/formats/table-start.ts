// Finds the table in a CSV or TSV file, and which log it is.

import { type Cells, filled, findHeader, guessHeader, type Header } from "../../../text/csv/header.ts";
import type { LogConsumer } from "../entry.ts";
import { isGeneralLog } from "./mysql-log.ts";
import { CSVLOG_POSITIONS, isCsvlogRow, isStderrLog, isStructuredLog, structuredLogReader } from "./postgres-log.ts";
import { type ColumnMap, hasSqlColumn, knownLayout, layoutOf, type RowReader, rowReader } from "./records.ts";
import { type HeaderPositions, positionsOf, Row } from "./row.ts";

/** A title may stand above the header. */
const MAX_TITLE_LINES = 20;
/** A number or a time. A row of data has one, and a header does not. */
const VALUE = /^\s*-?\d[\d\s.,/-]*$|\d:\d\d/;
/** A title or a `name, value` line may have two cells. */
const MIN_TABLE_WIDTH = 3;

export interface TableStart {
  readonly delimiter: string;
  /** A space follows each delimiter, and is no part of the cell. */
  readonly spaced: boolean;
  /** How many lines stand above the first row of data. */
  readonly linesAbove: number;
  readonly header: readonly string[] | null;
  readonly positions: HeaderPositions;
  readonly read: RowReader;
}

/** Where there is no log, gives the names in the likeliest header. */
export function findTable(lines: readonly string[], map: ColumnMap, consumer: LogConsumer): TableStart | string[] {
  // The SQL in a server's own log has commas too.
  const isServerLog = isStderrLog(lines.slice(0, 1)) || isGeneralLog(lines.slice(0, 1));
  const top = lines.slice(0, isServerLog ? 1 : MAX_TITLE_LINES);
  const known = findHeader(top, (cells) => isCsvlogRow(cells) || (!isServerLog && isKnownHeader(rowUnder(cells))));
  if (known && isCsvlogRow(known.cells)) {
    const read = structuredLogReader("csvlog", consumer);
    return { ...formOf(known, lines), linesAbove: known.above, header: null, positions: CSVLOG_POSITIONS, read };
  }
  if (isServerLog) return [];
  // One column's name is weak evidence: a title may be "Query", and so may a value. So it counts only above the data.
  const likeliest = guessHeader(lines.join("\n"));
  const firstData = findHeader(top, (cells) => filled(cells).length >= MIN_TABLE_WIDTH && hasValue(cells));
  const other = findHeader(
    top.slice(0, Math.max(likeliest.above + 1, firstData?.above ?? top.length)),
    (cells) => hasSqlColumn(rowUnder(cells), map) && (map.sql !== undefined || !hasValue(cells)),
  );
  const isOtherBetter =
    other && known && other.above < known.above && filled(other.cells).length >= filled(known.cells).length;
  const header = isOtherBetter ? other : (known ?? other);
  return header ? headedTable(header, lines, map, consumer) : filled(likeliest.cells);
}

function rowUnder(header: Cells): Row {
  return new Row([], positionsOf(header));
}

function isKnownHeader(row: Row): boolean {
  return isStructuredLog(row) || knownLayout(row) !== undefined;
}

function hasValue(cells: Cells): boolean {
  return filled(cells).some((cell) => VALUE.test(cell));
}

function formOf(
  { delimiter, above, cells }: Header,
  lines: readonly string[],
): Pick<TableStart, "delimiter" | "spaced"> {
  const spaces = (lines[above] ?? "").replace(/"[^"]*"/g, '""').split(`${delimiter} `).length - 1;
  return { delimiter, spaced: spaces * 2 >= cells.length };
}

function headedTable(found: Header, lines: readonly string[], map: ColumnMap, consumer: LogConsumer): TableStart {
  const row = rowUnder(found.cells);
  const layout = isStructuredLog(row) ? undefined : layoutOf(row, map);
  const read = layout
    ? rowReader(layout, consumer, found.delimiter === "\t" && layout.chunkWidth === undefined)
    : structuredLogReader("csvlog", consumer);
  const header = found.cells.map((name) => name.trim());
  return { ...formOf(found, lines), linesAbove: found.above + 1, header, positions: row.positions, read };
}
