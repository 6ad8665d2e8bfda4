// A delimited file as a relation. Its layout is settled here, because DuckDB's own guess may skip rows in silence.

import { createReadStream, createWriteStream } from "node:fs";
import { basename } from "node:path";
import { PassThrough } from "node:stream";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { constants, createGunzip, gunzipSync } from "node:zlib";
import { getBOMEncoding, legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { groupBy } from "../../model/collections.ts";
import { tidied } from "../../project/declarations/rows.ts";
import { filled, guessHeader, unclosedQuote } from "../../text/csv/header.ts";
import { CsvReader, csvText } from "../../text/csv/reader.ts";
import { isUnitsRow } from "../../text/csv/units-row.ts";
import { type DataRelation, identifier, literal, NoData } from "./engine.ts";
import { isHtml } from "./html.ts";
import { endsInTotals, type FirstRow } from "./totals-row.ts";
import { POINTED_THOUSANDS } from "./values.ts";

const HEAD_BYTES = 1 << 18;
/** What databases and spreadsheets write for a missing value. `NA` is left alone: it is also Namibia. */
const NULLS = ["", "NULL", "null", "\\N", "NaN", "nan", "N/A", "n/a", "#N/A"];
/** Nothing, a comment, a rule or a row count, where it is all that a row holds. */
const REMARK = String.raw`^($|#\s|//|[-=+]{3,}$|\x60{3}|\(\d+ rows?.*\)$)`;
const VALUE = /^[-+]?\d*[.,]?\d+$|^\d{4}-\d\d-\d\d/;

interface CsvLayout {
  readonly delimiter: string;
  /** How many rows stand above the data: titles, the header and its units. */
  readonly above: number;
  readonly header: readonly string[];
}

interface Duck {
  /** The start of the arguments of `read_csv` for a path. */
  source(path: string): string;
  readonly firstRow: FirstRow;
  /** Reads all the rows, so that a fault anywhere shows now. Gives what to read them from afterwards. */
  load(rows: string): Promise<string>;
  /** A path that is removed when the data is closed. */
  scratch(): string;
}

/**
 * DuckDB reads a file in place only where it is strictly regular, since its lenient modes lose rows without a word.
 * One with short rows or mixed line ends is read from a regular copy.
 */
export async function csvRelation(path: string, duck: Duck): Promise<DataRelation> {
  const start = await buffer(createReadStream(path, { end: HEAD_BYTES }));
  const head = isZipped(path) ? gunzipSync(start, { finishFlush: constants.Z_SYNC_FLUSH }) : start;
  const text = legacyHookDecode(head);
  if (isHtml(text)) throw new Error("it is a web page (HTML), and not CSV. Fetch it again");
  const layout = layoutOf(text);
  const encoding = getBOMEncoding(head) ?? "utf-8";
  const names = columnNames(layout, basename(path));
  const inPlace = relation(duck.source(path), names, layout.delimiter, layout.above);
  let rows = encoding === "utf-8" ? await duck.load(inPlace).catch(() => undefined) : undefined;
  if (rows === undefined) {
    const copy = duck.scratch();
    await writeRegular(path, encoding, layout, copy);
    // DuckDB would take a line end inside the first row's quotes for the file's own.
    rows = await duck.load(relation(`${duck.source(copy)}, new_line = '\\n'`, names, ",", 0));
  }
  if (await endsInTotals(rows, names, duck.firstRow))
    throw new Error("its last row looks like a total, which would count everything twice. Remove that row");
  const unclear = layout.delimiter === ";" ? await unclearColumns(rows, names, duck) : [];
  return { name: "", sql: rows, unclear, isText: true };
}

/** Semicolons are used where the decimal mark is a comma. So 1.200 is unclear, unless its column also has a 1.5. */
async function unclearColumns(rows: string, names: readonly string[], duck: Duck): Promise<string[]> {
  const tests = names
    .map(identifier)
    .map(
      (cell) =>
        `bool_and(regexp_matches(trim(${cell}), '${POINTED_THOUSANDS}')) FILTER (regexp_matches(${cell}, '^[-+ 0-9]*[.][0-9. ]+$'))`,
    );
  const answers = await duck.firstRow(`SELECT ${tests} FROM ${rows}`);
  return names.filter((_, at) => answers[at] === "true");
}

function isZipped(path: string): boolean {
  return /\.gz$/i.test(path);
}

function columnNames({ header }: CsvLayout, file: string): string[] {
  if (header.length === 0) throw new NoData(`${file} is empty, without even a header.`);
  if (VALUE.test(header[0] ?? ""))
    throw new Error("its first row holds values, and not the names of columns. Add a header");
  const names = header.map((name, at) => name || `column${at + 1}`);
  const repeated = [...groupBy(names, (name) => name.toLowerCase()).values()].find((same) => same.length > 1);
  if (repeated) throw new Error(`two columns are called ${repeated[0]}. Rename one`);
  return names;
}

/** An empty row, a remark, and the header again where two files were joined are no rows of data. */
function relation(source: string, names: readonly string[], delimiter: string, skipped: number): string {
  const options = [
    source,
    `columns = {${names.map((name) => `${literal(name)}: 'VARCHAR'`)}}`,
    `delim = ${literal(delimiter)}, skip = ${skipped}, nullstr = [${NULLS.map(literal)}]`,
    `header = false, auto_detect = false, quote = '"', escape = '"'`,
  ];
  const [first, ...others] = names.map((name) => `trim(${identifier(name)})`);
  const hasData = [...others.map((cell) => `${cell} <> ''`), `NOT regexp_matches(${first}, ${literal(REMARK)})`];
  const isHeader = names.map((name) => `${identifier(name)} IS NOT DISTINCT FROM ${literal(name)}`).join(" AND ");
  return `(SELECT * FROM read_csv(${options.join(", ")}) WHERE (${hasData.join(" OR ")}) AND NOT (${isHeader}))`;
}

async function writeRegular(path: string, encoding: string, layout: CsvLayout, copy: string): Promise<void> {
  const { delimiter, above, header } = layout;
  const decoder = new TextDecoder(encoding, { fatal: true });
  let skipped = 0;
  const rows: string[][] = [];
  const reader = new CsvReader({ delimiter }, ({ cells, line, hasBadQuotes }) => {
    if (hasBadQuotes) throw new Error(unclosedQuote(line));
    if (skipped++ < above) return true;
    if (filled(cells.slice(header.length)).length > 0)
      throw new Error(
        `line ${line} has more cells than the header. Put quotes around a cell that holds a ${delimiter}`,
      );
    rows.push(header.map((_, at) => cells[at]?.trimStart() ?? ""));
    return true;
  });
  async function* regular(chunks: AsyncIterable<Buffer>): AsyncIterable<string> {
    for await (const chunk of chunks) {
      reader.add(decoder.decode(chunk, { stream: true }));
      yield csvText(rows.splice(0));
    }
    reader.end();
    yield csvText(rows);
  }
  const bytes = isZipped(path) ? createGunzip() : new PassThrough();
  await pipeline(createReadStream(path), bytes, regular, createWriteStream(copy)).catch((error) => {
    throw String(error.code).startsWith("ERR_ENCODING")
      ? new Error('it is not in UTF-8. Save it as "CSV UTF-8"')
      : error;
  });
}

function layoutOf(start: string): CsvLayout {
  const { delimiter, above, cells, below } = guessHeader(start);
  const [first = [], ...others] = below;
  return { delimiter, above: above + (isUnitsRow(first, others) ? 2 : 1), header: cells.map(tidied) };
}
