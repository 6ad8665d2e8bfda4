// A delimited file as a relation. Its layout is settled here, because DuckDB's own guess may skip rows in silence.

import { createReadStream } from "node:fs";
import { buffer } from "node:stream/consumers";
import { constants, gunzipSync } from "node:zlib";
import { getBOMEncoding, legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import Papa from "papaparse";
import { groupBy } from "../../model/collections.ts";
import { tidied } from "../../sources/manual/rows.ts";
import { identifier, literal } from "./engine.ts";

const DELIMITERS = [",", ";", "\t", "|"];
const HEAD_BYTES = 1 << 18;
const HEAD_ROWS = 50;
/** What databases write for a missing value. `NA` is left alone: it is also Namibia. */
const NULLS = ["", "NULL", "\\N"];
/** A comment, a rule or a row count, where it is all that a row holds. */
const REMARK = String.raw`^\s*(#\s|//|[-=+]{3,}\s*$|\x60{3}|\(\d+ rows?.*\)\s*$)`;
const VALUE = /^[-+]?\d*[.,]?\d+$|^\d{4}-\d\d-\d\d/;

interface Layout {
  readonly delimiter: string;
  /** How many rows stand above the header. */
  readonly above: number;
  readonly header: readonly string[];
  /** How many of the first rows are as wide as the header. */
  readonly fitting: number;
}

/** `source` is the start of the arguments of `read_csv`. */
export async function csvRelation(path: string, source: string): Promise<string> {
  const start = await buffer(createReadStream(path, { end: HEAD_BYTES }));
  const head = /\.gz$/i.test(path) ? gunzipSync(start, { finishFlush: constants.Z_SYNC_FLUSH }) : start;
  const text = legacyHookDecode(head).replace(/\r\n?/g, "\n");
  const { delimiter, above, header } = DELIMITERS.map((mark) => layoutOf(text, mark)).reduce((best, other) =>
    score(other) > score(best) ? other : best,
  );
  if (header.length === 0) throw new Error("it is empty. It needs at least a header");
  if (header.some((name) => VALUE.test(name)) && VALUE.test(header[0] ?? ""))
    throw new Error("its first row holds values, and not the names of columns. Add a header");
  const names = header.map((name, at) => name || `column${at + 1}`);
  const repeated = [...groupBy(names, (name) => name.toLowerCase()).values()].find((same) => same.length > 1);
  if (repeated) throw new Error(`two columns are called ${repeated[0]}. Rename one`);

  const options = [
    source,
    `columns = {${names.map((name) => `${literal(name)}: 'VARCHAR'`)}}`,
    `delim = ${literal(delimiter)}, skip = ${above}, nullstr = [${NULLS.map(literal)}]`,
    `encoding = '${getBOMEncoding(head) === "utf-16le" ? "utf-16" : "utf-8"}'`,
    // People leave out a row's last empty cells. DuckDB can fill them in only when it reads in one thread.
    `header = true, auto_detect = false, quote = '"', escape = '"', null_padding = true, parallel = false`,
  ];
  const [first, ...others] = names.map(identifier);
  const filled = [
    ...others.map((name) => `trim(${name}) <> ''`),
    `(trim(${first}) <> '' AND NOT regexp_matches(${first}, ${literal(REMARK)}))`,
  ];
  return `(SELECT * FROM read_csv(${options.join(", ")}) WHERE ${filled.join(" OR ")})`;
}

/** A title fills one or two cells, so the header is the first row that fills most of the usual width. */
function layoutOf(text: string, delimiter: string): Layout {
  const rows = Papa.parse<string[]>(text, { delimiter, newline: "\n", preview: HEAD_ROWS }).data;
  const isRemark = (cells: readonly string[]): boolean => /^sep=|^\s*(?:#\s|\/\/|```)/.test(cells[0] ?? "");
  const filled = (cells: readonly string[]): number => cells.filter((cell) => cell.trim() !== "").length;
  const table = rows.filter((cells) => filled(cells) > 0 && !isRemark(cells));
  const widths = table.map(filled).sort((a, b) => a - b);
  const usual = widths[Math.floor(widths.length / 2)] ?? 0;
  const header = table.find((cells) => filled(cells) * 2 > usual) ?? [];
  return {
    delimiter,
    above: Math.max(0, rows.indexOf(header)),
    header: header.map((name) => tidied(name).replace(/^"(.*)"$/, "$1")),
    fitting: table.filter((cells) => cells.length === header.length).length,
  };
}

function score({ header, fitting }: Layout): number {
  return (header.length - 1) * fitting;
}
