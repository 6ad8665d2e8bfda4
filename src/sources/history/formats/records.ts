// From the rows of an export to entries, by its layout.

import { InputError } from "../../../model/errors.ts";
import { TOTAL_LABEL } from "../../../text/csv/header.ts";
import { BadTime, type TimeReader } from "../../../text/times.ts";
import { BrokenRow, type LogConsumer, type LogEntry, type PassedOver } from "../entry.ts";
import { WITHHELD_TEXT } from "../reports/report.ts";
import { ANY_TABLE, FIELD_ROLES, type FieldPaths, LAYOUTS, type LogLayout, outcomeOf } from "./layouts.ts";
import { LETTER_OR_DIGIT, plainName, type Row } from "./row.ts";

/** From a role, such as `sql` or `time`, to the column that has it. */
export type ColumnMap = Readonly<Record<string, string>>;

/** Takes one row of an export. */
export type RowReader = (row: Row, line: number) => void;

const WITHHELD = /^(?:<(?:redacted|insufficient privilege)>|\*\* (?:restricted|encrypted) text \*\*)$/i;
/** What a spreadsheet makes of a long id. */
const SCIENTIFIC = /^(\d)[.,](\d+)E\+(\d+)$/i;
const SPREADSHEET_DIGITS = 15;
/** Plain SQL has backslashes only in its strings. Escaped SQL has one before its first quote. */
const ESCAPE_OUTSIDE_STRING = /^[^'\\]*\\['nrt]/;

export function checkColumnMap(map: ColumnMap): void {
  const unknown = Object.keys(map).find((role) => !FIELD_ROLES.some((known) => known === role));
  if (unknown !== undefined)
    throw new InputError(`--map has no role "${unknown}". Use ROLE=COLUMN with one of: ${FIELD_ROLES.join(", ")}.`);
}

/** The layout with the most marks, of those whose marks are all there. */
export function knownLayout(row: Row): LogLayout | undefined {
  return LAYOUTS.filter(({ marks }) => marks.every((mark) => row.has(mark))).sort(
    (a, b) => b.marks.length - a.marks.length,
  )[0];
}

export function hasSqlColumn(row: Row, map: ColumnMap): boolean {
  return row.has(map.sql === undefined ? ANY_TABLE.fields.sql : pathOf(map.sql));
}

function pathOf(column: string): string {
  return column.split(".").map(plainName).join(".");
}

/** The layout that a header or a first record shows. `map` overrides its fields. */
export function layoutOf(row: Row, map: ColumnMap): LogLayout | undefined {
  const mapped = Object.fromEntries(Object.entries(map).map(([role, column]) => [role, pathOf(column)]));
  const layout = knownLayout(row) ?? (hasSqlColumn(row, map) ? ANY_TABLE : undefined);
  if (!layout) return undefined;
  const missing = Object.entries(mapped).find(([, column]) => !row.has(column));
  if (missing) throw new InputError(`--map names the column ${map[missing[0]]}, which the file does not have.`);
  const fields: FieldPaths = { ...layout.fields, ...mapped };
  return { ...layout, fields, totals: layout.totals ?? mapped.count !== undefined };
}

export function unknownLayout(columns: readonly string[]): InputError {
  // A first row that is data, and no header, may hold anything.
  const names = columns.filter(
    (name) => /^[\p{L}_][\p{L}\p{N}_ .()-]{0,63}$/u.test(name) && name.split(" ").length <= 4,
  );
  const seen =
    names.length === columns.length && names.length > 0
      ? `Its columns are: ${names.slice(0, 40).join(", ")}. Name the one that holds the SQL with --map sql=COLUMN.`
      : "No header was found in its first lines.";
  return new InputError(`it is not a query log in a known layout. ${seen}`);
}

export function rowReader(layout: LogLayout, consumer: LogConsumer, escaped = false): RowReader {
  consumer.recognised(layout);
  return consumer.times.onceSettled([layout.fields.time, layout.fields.lastTime], (row, line) =>
    guarded(consumer, line, () => {
      const entry = entryOf(row, line, layout, escaped, consumer.times);
      if (typeof entry === "string") return consumer.passOver(entry);
      if (layout.chunkWidth === undefined) return consumer.entry(entry);
      const sequence = Number(row.text("sequence"));
      if (!Number.isInteger(sequence)) throw new BrokenRow("its sequence is not a number");
      consumer.chunk(
        entry,
        entry.id ?? `${entry.session} ${row.text(layout.fields.time)} ${row.text("xid")}`,
        sequence,
        layout.chunkWidth,
      );
    }),
  );
}

export function guarded(consumer: LogConsumer, line: number, read: () => void): void {
  try {
    read();
  } catch (error) {
    if (!(error instanceof BrokenRow || error instanceof BadTime)) throw error;
    consumer.broken(line, error.message);
  }
}

function entryOf(
  row: Row,
  line: number,
  layout: LogLayout,
  tabEscaped: boolean,
  times: TimeReader,
): LogEntry | PassedOver {
  const { fields, textLimit = Number.POSITIVE_INFINITY, chunkWidth } = layout;
  const logged = row.text(fields.sql);
  if (!mayBeSql(logged) && isTotalOrUnits(row, fields)) return "headings or totals";
  // A fixed-width export pads its text with NULs.
  const text = logged?.endsWith("\0") ? logged.slice(0, logged.indexOf("\0")) : (logged ?? "");
  const isTabEscaped = tabEscaped || (layout.mayBeTabEscaped && ESCAPE_OUTSIDE_STRING.test(text));
  const sql = isTabEscaped
    ? unescapeTsv(text)
    : layout.escaped && chunkWidth === undefined
      ? unescapeLines(text)
      : text;
  const status = outcomeOf(row.keyword(fields.status));
  const count = Number(row.text(fields.count) ?? 1);
  if (!Number.isSafeInteger(count) || count < 0) throw new BrokenRow("its count is not a whole number");
  const isWithheld = logged === undefined ? chunkWidth === undefined : sql.length < 30 && WITHHELD.test(sql.trim());
  const entry: LogEntry = {
    sql,
    reports: isWithheld ? WITHHELD_TEXT : undefined,
    line,
    outcome: layout.totals && status === "done" ? "total" : status,
    time: timeIn(row, fields.time, times),
    id: idIn(row, fields.id),
    session: idIn(row, fields.session),
    user: row.text(fields.user)?.trim(),
    client: row.text(fields.client)?.trim(),
    tag: row.text(fields.tag),
    database: row.text(fields.database)?.trim().normalize(),
    schema: row.text(fields.schema)?.trim().normalize(),
    cut: isCut(text, textLimit),
    count,
    lastTime: timeIn(row, fields.lastTime, times),
  };
  return layout.adjust ? layout.adjust(entry, row) : entry;
}

function mayBeSql(text: string | undefined): boolean {
  return text !== undefined && (text.length > 20 || (LETTER_OR_DIGIT.test(text) && !TOTAL_LABEL.test(text)));
}

/** A run whose text is withheld still has a time or an id. A total may have a sum in their place, but has its label. */
function isTotalOrUnits(row: Row, { time, id, session }: FieldPaths): boolean {
  const label = row.firstCell();
  if (typeof label === "string" && TOTAL_LABEL.test(label)) return true;
  return ![time, id, session].some((paths) => /\d/.test(row.text(paths) ?? ""));
}

/** A limit may be in bytes, and a cut text may have lost blanks at its end. */
function isCut(text: string, limit: number): boolean {
  return text.length * 3 >= limit && text.length <= limit * 1.03 && Buffer.byteLength(text) >= limit - 3;
}

function timeIn(row: Row, paths: string | undefined, times: TimeReader): number | undefined {
  const value = row.value(paths);
  return value === undefined ? undefined : times.read(value);
}

export function idIn(row: Row, paths: string | undefined): string | undefined {
  const id = row.text(paths)?.trim();
  const scientific = id !== undefined && id.length < 24 ? SCIENTIFIC.exec(id) : null;
  if (!scientific) return id;
  const [, first = "", rest = "", exponent] = scientific;
  const length = Number(exponent) + 1;
  if (rest.length + 1 >= length && length <= SPREADSHEET_DIGITS) return (first + rest).slice(0, length);
  throw new BrokenRow("a spreadsheet has rounded its id. Export it again, and do not save it from a spreadsheet");
}

/** Redshift's. Left as it is, a `--` comment would swallow the rest of the statement. */
export function unescapeLines(text: string): string {
  return text.replaceAll("\\r", "\r").replaceAll("\\n", "\n");
}

const TSV_ESCAPES: Readonly<Record<string, string>> = { n: "\n", r: "\r", t: "\t", "0": "" };

/** ClickHouse's and MySQL's tab-separated output has no quotes. */
function unescapeTsv(text: string): string {
  return text.includes("\n") ? text : text.replace(/\\(.)/g, (_, escaped: string) => TSV_ESCAPES[escaped] ?? escaped);
}
