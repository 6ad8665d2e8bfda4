// From/to rows out of a grid of cells, whether it came from CSV, a workbook or JSON.

import { InputError } from "../../model/errors.ts";
import { listsColumns } from "../../text/csv/catalog-header.ts";
import { csvRows, isDecoration, type NumberedRow } from "../../text/csv/header.ts";
import { LOST_BYTE } from "../../text/encodings.ts";
import { redact } from "../../text/secrets/redact.ts";
import { type Config, rowsConfig } from "./config.ts";
import { type HeaderRole, isHeader, layoutOf, roleOf, type SheetLayout, type Side, stacked } from "./headers.ts";
import { type DeclaredRow, type RowEnd, type RowPlace, tidied, unquoted } from "./rows.ts";

export interface Sheet {
  readonly name?: string | undefined;
  readonly rows: readonly NumberedRow[];
}

const NOTHING = /^\(?(?:[-–—]*|n\/a|null|none|typed[ -]in)\)?$/i;
const FAILED_FORMULA = /^#(?:[A-Z/0]+[!?]|N\/A)$/;
/** Under "Source Type" many sheets give a data type. Neither that nor "table" says that a dataset is outside. */
const NOT_A_KIND =
  /^(?:table|view|n?(?:var)?char|text|string|(?:big|small|tiny)?int(?:eger)?|numeric|number|decimal|float|double|real|money|bool(?:ean)?|bit|date|(?:date)?time(?:stamp)?(?:tz)?|uuid|variant)(?![a-z])/i;
const LOG_HEADER = /^(?:query|sql|statement)(?:[\W_]?(?:text|id))?$/i;

export function parseCsv(text: string, path: string): Config {
  return sheetConfig([{ rows: csvRows(text, path, isHeader) }], path);
}

export function sheetConfig(sheets: readonly Sheet[], file: string): Config {
  const rows: DeclaredRow[] = [];
  const strayRows: RowPlace[] = [];
  const headed = sheets.filter((sheet) => sheet.rows.some(({ cells }) => isHeader(cells)));
  if (headed.length === 0) throw new InputError(redact(noHeaders(sheets, file)));
  for (const sheet of headed) {
    const excerpt = sheets.length > 1 ? `Worksheet "${redact(sheet.name ?? "")}"` : undefined;
    const filled = sheet.rows.filter(({ cells }) => !isDecoration(cells));
    let reader: SheetReader | undefined;
    for (let at = 0; at < filled.length; at++) {
      const { line, cells } = filled[at] as NumberedRow;
      const place = { file, line, excerpt };
      if (reader ? reader.isNewHeader(cells) : isHeader(cells)) {
        const joined = stacked(cells, filled[at + 1]?.cells ?? []);
        if (joined) at++;
        reader = new SheetReader(joined ?? cells, cells, place);
      } else if (reader?.isRemark(cells)) strayRows.push(place);
      else if (reader) rows.push(reader.read(cells, place));
    }
  }
  return rowsConfig({ rows, strayRows }, file);
}

/** Reads the rows under one header. */
class SheetReader {
  private readonly layout: SheetLayout;
  private readonly width: number;
  private readonly topRow: readonly string[];
  /** The last value in each column, for the cells that people leave empty to mean "as above". */
  private readonly above = new Map<HeaderRole, string>();

  constructor(header: readonly string[], topRow: readonly string[], place: RowPlace) {
    this.layout = layoutOf(header, (message) => refuse(place, message));
    this.width = header.length;
    this.topRow = topRow;
  }

  /** A row of data may name columns `input` and `output`, so a later header must have nothing new but headings. */
  isNewHeader(cells: readonly string[]): boolean {
    return isHeader(cells) && cells.every((cell) => cell === "" || roleOf(cell) || this.topRow.includes(cell));
  }

  /** A section's title, a comment, a total or a footnote. */
  isRemark(cells: readonly string[]): boolean {
    const [first = "", ...others] = cells.filter((cell) => cell !== "");
    if (/^(?:# |\/\/|-- )/.test(first)) return true;
    const isProse = /^#\p{Ll}|^totals?$/iu.test(first) || (/\s/.test(first) && !/\w\.\w/.test(first));
    if (others.length === 0 && isProse && !FAILED_FORMULA.test(first)) return true;
    return ![...this.layout].some(([role, at]) => / (?:name|table|column)$/.test(role) && cells[at]);
  }

  read(cells: readonly string[], place: RowPlace): DeclaredRow {
    if (cells.slice(this.width).some((cell) => cell !== ""))
      refuse(place, "This row has more cells than the header. Put quotes around a cell that holds several names.");
    const cell = (role: HeaderRole): string => {
      const value = redact(cells[this.layout.get(role) ?? -1] ?? "");
      if (role.includes(" ") && FAILED_FORMULA.test(value))
        refuse(place, `A formula gives ${value} for "${role}". Correct it and save again, or type the name in.`);
      if (role.includes(" ") && value.includes(LOST_BYTE))
        refuse(place, `${value} is not in UTF-8. Save the sheet as "CSV UTF-8" or .xlsx.`);
      return value;
    };
    const optional = (role: HeaderRole): string | undefined => (NOTHING.test(cell(role)) ? undefined : cell(role));
    const [from, to] = [this.ends("from", cell, place), this.ends("to", cell, place)];
    if (to.length === 0) refuse(place, "This row has no target. Fill it in, or remove the row.");
    const [step, kind, owner, description] = (["step", "kind", "owner", "description"] as const).map(optional);
    return { place, step: step && tidied(step), kind, owner, description, from, to };
  }

  private ends(side: Side, cell: (role: HeaderRole) => string, place: RowPlace): RowEnd[] {
    const has = (part: "name" | "table" | "column"): boolean => this.layout.has(`${side} ${part}`);
    // Beside "Source Table", a plain "Source" is the system that the table is in.
    const main: HeaderRole = `${side} ${has("table") ? "table" : has("name") ? "name" : "column"}`;
    const isSplit = has("column") && main !== `${side} column`;
    const ownColumn = isSplit ? cell(`${side} column`) : "";
    // An empty source means typed in, so it is "as above" only beside a column.
    const repeats = cell(main) === "" && (side === "to" || namesIn(ownColumn).length > 0);
    const value = (role: HeaderRole, inherits: boolean): string => {
      const found = cell(role) || (inherits ? (this.above.get(role) ?? "") : "");
      if (cell(role) !== "" || cell(main) !== "") this.above.set(role, found);
      return found;
    };
    const qualifiers = (["database", "schema"] as const).flatMap((part) => namesIn(value(`${side} ${part}`, repeats)));
    const givenKind = value(`${side} kind`, repeats).toLowerCase();
    const kind = NOTHING.test(givenKind) || NOT_A_KIND.test(givenKind) ? undefined : givenKind;
    const names = namesIn(value(main, repeats)).map((name) => [...qualifiers, name].join("."));
    const columns = isSplit ? namesIn(value(`${side} column`, repeats)) : [];

    if (!isSplit) {
      const bare = main === `${side} column` && names.find((name) => !name.includes("."));
      if (bare) refuse(place, `The column ${bare} has no table. Write it as table.column, or add ${side}_table.`);
      const column = has("table") ? null : undefined;
      return names.map((name) => ({ name, column, likelyColumn: main === `${side} column`, kind, place }));
    }
    if (columns.length === 0) return names.map((name) => ({ name, column: null, kind, place }));
    if (names.length === 0) refuse(place, `The column ${ownColumn} has no table. Fill it in.`);
    if (names.length > 1 && columns.length > 1 && names.length !== columns.length)
      refuse(place, `${names.length} tables do not pair with ${columns.length} columns. Give each table a row.`);
    return Array.from({ length: Math.max(names.length, columns.length) }, (_, at) => {
      const [name, column] = [names[at % names.length] as string, columns[at % columns.length] as string];
      const dot = column.lastIndexOf(".");
      // The column's cell may repeat its table.
      const own = names.find((table) => `.${table}`.toLowerCase().endsWith(`.${column.slice(0, dot).toLowerCase()}`));
      return dot > 0 && own ? { name: own, column: column.slice(dot + 1), kind, place } : { name, column, kind, place };
    });
  }
}

/** Quotes keep a name with a comma in one piece. */
function namesIn(cell: string): string[] {
  const names = cell.match(/(?:"[^"]*"|[^,;|\r\n])+/g) ?? [];
  return names.map(unquoted).filter((name) => !NOTHING.test(name));
}

function refuse({ file, line, excerpt }: RowPlace, message: string): never {
  throw new InputError(`${file}:${line}: ${excerpt ? `${excerpt}: ` : ""}${redact(message)}`);
}

function noHeaders(sheets: readonly Sheet[], file: string): string {
  // Under a title, the header is the first of the fullest rows.
  const headers = sheets.map(({ rows }) =>
    rows
      .slice(0, 20)
      .map(({ cells }) => cells.filter((cell) => cell !== ""))
      .reduce((fullest, cells) => (cells.length > fullest.length ? cells : fullest), []),
  );
  const seen = headers.map((cells, at) => {
    const names = cells.slice(0, 12).map((cell) => redact(cell).replace(/\s+/g, " ").slice(0, 40));
    return `${sheets.length > 1 ? `in "${sheets[at]?.name}", ` : ""}${names.join(", ") || "none"}`;
  });
  const advice = headers.some((cells) => cells.some((cell) => LOG_HEADER.test(cell)))
    ? ` It looks like a query log: use \`lineage import ${file}\`.`
    : headers.some(listsColumns)
      ? ` It looks like a list of columns: use \`--schema ${file}\`.`
      : "";
  return `${file} needs the headers from and to, or source_table, source_column, target_table and target_column. Its own are: ${seen.join("; ")}.${advice}`;
}
