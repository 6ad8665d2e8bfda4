// The worksheets of an xlsx file, as text.

import { createHash } from "node:crypto";
import { strFromU8, unzipSync } from "fflate";
import readExcelFile from "read-excel-file/universal";
import { InputError } from "../../model/errors.ts";
import type { ProjectFiles } from "../files.ts";
import type { Sheet } from "./sheet.ts";

const MAX_MEGABYTES = 5;
const MAX_UNPACKED_MEGABYTES = 50;
/** Empty cells count, since the library builds the whole rectangle. */
const MAX_CELLS = 5_000_000;
/** How both an encrypted workbook and an .xls file start. */
const COMPOUND_FILE = "d0cf11e0";

type Address = readonly [row: number, column: number];

/** What the library gives as an empty cell, which as a source would mean "typed in". */
interface SheetMarks {
  readonly merged: readonly (readonly Address[])[];
  /** Formulas that failed, or were saved without a result. */
  readonly failed: readonly (readonly [Address, string])[];
  readonly cellCount: number;
}

export async function readWorkbook(
  files: ProjectFiles,
  path: string,
  shown: string,
): Promise<{ sheets: Sheet[]; sha256: string }> {
  const limit = (size: number, most: number, what: string): void => {
    if (size > most)
      throw new InputError(`${shown} is too large: the limit is ${what}. Copy the steps to a workbook of their own.`);
  };
  try {
    limit(files.status(path)?.size ?? 0, MAX_MEGABYTES * 2 ** 20, `${MAX_MEGABYTES} MB`);
    const bytes = files.read(path, shown);
    if (bytes.toString("hex", 0, 4) === COMPOUND_FILE)
      throw new InputError(`${shown} is encrypted, or is an old .xls file. Save it as .xlsx with no password.`);
    let unpacked = 0;
    const parts = unzipSync(bytes, {
      filter: ({ name, originalSize }) => {
        unpacked += originalSize;
        limit(unpacked, MAX_UNPACKED_MEGABYTES * 2 ** 20, `${MAX_UNPACKED_MEGABYTES} MB unpacked`);
        return /\.(?:xml|rels)$/.test(name);
      },
    });
    const marks = worksheetXml(parts).map(marksIn);
    const cellCount = marks.reduce((sum, own) => sum + own.cellCount, 0);
    limit(cellCount, MAX_CELLS, `${MAX_CELLS.toLocaleString("en")} cells, counting empty ones`);
    // A chart's tab has no data.
    const sheets = (await readExcelFile(bytes)).map(({ sheet, data = [] }, at) => ({
      name: sheet,
      rows: marked(data, marks[at]).map((cells, index) => ({ line: index + 1, cells })),
    }));
    return { sheets, sha256: createHash("sha256").update(bytes).digest("hex") };
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new InputError(
      `${shown} is damaged, or is not an .xlsx workbook: ${(error as Error).message}. Save it again.`,
    );
  }
}

/** In the order of the tabs. */
function worksheetXml(parts: Readonly<Record<string, Uint8Array>>): string[] {
  const xml = (name: string): string => strFromU8(parts[name] ?? new Uint8Array());
  const relations = tags(xml("xl/_rels/workbook.xml.rels"), "Relationship");
  const targets = new Map(relations.map((tag) => [attribute(tag, "Id"), attribute(tag, "Target")]));
  return tags(xml("xl/workbook.xml"), "sheet").map((tag) => {
    const target = targets.get(attribute(tag, "id")) ?? "";
    return xml(target.startsWith("/") ? target.slice(1) : `xl/${target}`);
  });
}

function marksIn(xml: string): SheetMarks {
  const failed: [Address, string][] = [];
  let [height, width] = [0, 0];
  for (const cell of xml.split(/(?=<(?:\w+:)?c\s)/).slice(1)) {
    const tag = cell.slice(0, cell.indexOf(">") + 1);
    if (tag.endsWith("/>")) continue;
    const address = addressOf(attribute(tag, "r"));
    [height, width] = [Math.max(height, address[0] + 1), Math.max(width, address[1] + 1)];
    const value = /<(?:\w+:)?v>([^<]+)/.exec(cell)?.[1];
    const isUnsaved = value === undefined && /<(?:\w+:)?f[\s>]/.test(cell) && attribute(tag, "t") !== "str";
    if (attribute(tag, "t") === "e" || isUnsaved) failed.push([address, value ?? "#UNCALCULATED!"]);
  }
  const lastRow = tags(xml, "row").reduce((last, tag) => Math.max(last, Number(attribute(tag, "r")) || 0), 0);
  const merged = tags(xml, "mergeCell").map((tag) => attribute(tag, "ref").split(":").map(addressOf));
  return { merged, failed, cellCount: Math.max(height * width, lastRow) };
}

/** A merged cell counts in each of its rows. Across columns it is a title or a heading, and counts once. */
function marked(data: readonly (readonly unknown[])[], marks: SheetMarks | undefined): string[][] {
  const grid = data.map((row) =>
    row.map((value) => (value instanceof Date ? (value.toJSON() ?? "").slice(0, 10) : String(value ?? ""))),
  );
  for (const [[row, column], value] of marks?.failed ?? []) if (grid[row]) grid[row][column] = value;
  for (const [[top, column] = [0, 0], [bottom] = [top]] of marks?.merged ?? [])
    for (const row of grid.slice(top + 1, bottom + 1)) row[column] = grid[top]?.[column] ?? "";
  return grid.map((row) => Array.from(row, (cell = "") => cell));
}

function tags(xml: string, name: string): string[] {
  return xml.match(new RegExp(`<(?:\\w+:)?${name}\\s(?:"[^"<]*"|[^"<>])*>`, "g")) ?? [];
}

function attribute(tag: string, name: string): string {
  return new RegExp(`[\\s:]${name}=["']([^"']*)`).exec(tag)?.[1] ?? "";
}

/** `B3` is [2, 1]. */
function addressOf(reference: string): Address {
  const column = [...reference.replace(/\d/g, "")].reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0);
  return [Number(reference.replace(/\D/g, "")) - 1, column - 1];
}
