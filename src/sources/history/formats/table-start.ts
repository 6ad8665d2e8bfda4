// Finds where the table in a CSV or TSV file starts, what separates its fields, and which log it is.

import Papa from "papaparse";
import type { LogConsumer } from "../entry.ts";
import { isGeneralLog } from "./mysql-log.ts";
import { CSVLOG_POSITIONS, isCsvlogRow, isStderrLog, isStructuredLog, structuredLogReader } from "./postgres-log.ts";
import { type ColumnMap, hasSqlColumn, knownLayout, layoutOf, type RowReader, rowReader } from "./records.ts";
import { type Positions, positionsOf, Row } from "./row.ts";

const DELIMITERS = [",", ";", "\t", "|"];
/** A title may stand above the header. */
const MAX_TITLE_LINES = 20;
/** A number or a time. A row of data has one, and a header does not. */
const VALUE = /^\s*-?\d[\d\s.,/-]*$|\d:\d\d/;
/** A title or a `name, value` line may have two cells. */
const MIN_TABLE_WIDTH = 3;

export interface Table {
  readonly delimiter: string;
  /** A space follows each delimiter, and is no part of the cell. */
  readonly spaced: boolean;
  /** How many lines stand above the first row of data. */
  readonly linesAbove: number;
  readonly header: readonly string[] | null;
  readonly positions: Positions;
  readonly read: RowReader;
}

/** One line, split at one delimiter. */
interface Split {
  readonly at: number;
  readonly delimiter: string;
  readonly cells: readonly string[];
}

/** Where there is no log, gives the names in the likeliest header. */
export function findTable(lines: readonly string[], map: ColumnMap, consumer: LogConsumer): Table | string[] {
  let likeliest: string[] = [];
  // One column's name is weak evidence: a title may be "Query", and so may a value. A known header below it wins.
  let anyTable: Split | undefined;
  let inData = false;
  for (const [at, line] of lines.slice(0, MAX_TITLE_LINES).entries()) {
    const splits = DELIMITERS.map((delimiter): Split => ({ at, delimiter, cells: cellsOf(line, delimiter) }));
    const csvlog = splits.find(({ cells }) => isCsvlogRow(cells));
    if (csvlog) return csvlogTable(csvlog, consumer);
    // The SQL in a server's own log has commas too.
    if (at === 0 && (isStderrLog([line]) || isGeneralLog([line]))) break;
    const split = splits.reduce((best, other) => (other.cells.length > best.cells.length ? other : best));
    const names = filled(split);
    const row = new Row([], positionsOf(split.cells));
    const isKnown = isStructuredLog(row) || knownLayout(row) !== undefined;
    if (isKnown && names.length > (anyTable ? filled(anyTable).length : 0)) return headedTable(split, map, consumer);
    if (anyTable || inData) continue;
    const isData = names.some((name) => VALUE.test(name));
    if (hasSqlColumn(row, map) && (!isData || map.sql !== undefined)) anyTable = split;
    else if (isData) inData = likeliest.length >= MIN_TABLE_WIDTH && names.length >= MIN_TABLE_WIDTH;
    else if (likeliest.length < MIN_TABLE_WIDTH && names.length > likeliest.length) likeliest = names;
  }
  return anyTable ? headedTable(anyTable, map, consumer) : likeliest;
}

function cellsOf(line: string, delimiter: string): string[] {
  return Papa.parse<string[]>(line, { delimiter }).data[0] ?? [];
}

function filled({ cells }: Split): string[] {
  return cells.map((cell) => cell.trim()).filter((cell) => cell !== "");
}

function isSpaced({ cells }: Split): boolean {
  return cells.length > 1 && cells.filter((cell) => cell.startsWith(" ")).length * 2 >= cells.length;
}

function csvlogTable(firstRow: Split, consumer: LogConsumer): Table {
  return {
    delimiter: firstRow.delimiter,
    spaced: isSpaced(firstRow),
    linesAbove: firstRow.at,
    header: null,
    positions: CSVLOG_POSITIONS,
    read: structuredLogReader("csvlog", consumer),
  };
}

function headedTable(split: Split, map: ColumnMap, consumer: LogConsumer): Table {
  const { at, delimiter, cells } = split;
  const positions = positionsOf(cells);
  const row = new Row([], positions);
  const layout = isStructuredLog(row) ? undefined : layoutOf(row, map);
  const read = layout
    ? rowReader(layout, consumer, delimiter === "\t" && layout.chunkWidth === undefined)
    : structuredLogReader("csvlog", consumer);
  const header = cells.map((name) => name.trim());
  return { delimiter, spaced: isSpaced(split), linesAbove: at + 1, header, positions, read };
}
