// Column lists from an information_schema.columns export or a JSON file.

import { getOrAdd, unique } from "../../model/collections.ts";
import { InputError } from "../../model/errors.ts";
import { type InputFacts, NO_FACTS } from "../../model/input.ts";
import { datasetRef, splitName } from "../../resolve/names/table-names.ts";
import type { Identifier } from "../../sql/ast.ts";
import type { Dialect } from "../../sql/dialects.ts";
import { foldName } from "../../sql/grammar/names.ts";
import { headerPositions, listsColumns } from "../../text/csv/catalog-header.ts";
import { csvRows, gridOf, isDecoration, TOTAL_LABEL } from "../../text/csv/header.ts";
import { isUnitsRow } from "../../text/csv/units-row.ts";
import { dataFileKind } from "../../text/file-kinds.ts";

interface SchemaTable {
  readonly parts: readonly Identifier[];
  readonly columns: readonly string[];
}

const ROWS_TO_TELL_UNITS = 50;
const JSON_FORM = 'Give {"schema.table": ["column", …]}, or a list of information_schema.columns rows.';

export function isColumnExport(path: string): boolean {
  return dataFileKind(path) === "delimited" || dataFileKind(path) === "json";
}

export function schemaFacts(text: string, path: string, dialect: Dialect): InputFacts {
  const tables =
    dataFileKind(path) === "json"
      ? fromJson(text, path, dialect)
      : fromRows(
          csvRows(text, path, listsColumns).map(({ cells }) => cells),
          path,
          dialect,
        );
  if (tables.length === 0) throw new InputError(`${path} lists no columns. Export them again.`);
  const refs = tables.map(({ parts, columns }) => ({ ...datasetRef(parts, dialect), columns }));
  return {
    ...NO_FACTS,
    datasets: refs.map((ref) => ({ ...ref, columns: [] })),
    events: refs.map(({ key, columns }) => ({
      kind: "create",
      dataset: key,
      columns: unique(columns),
      temporary: false,
    })),
  };
}

function fromRows(rows: readonly (readonly string[])[], path: string, dialect: Dialect): SchemaTable[] {
  const headerAt = rows.findIndex(listsColumns);
  const header = rows[headerAt];
  if (!header) {
    const seen =
      rows
        .find((row) => row.length > 1)
        ?.slice(0, 12)
        .join(", ") ?? "none";
    throw new InputError(
      `${path} needs the headers table_name and column_name, as information_schema.columns has. Its own are: ${seen}.`,
    );
  }
  const at = headerPositions(header);
  const tables = new Map<string, { parts: Identifier[]; columns: (readonly [number, string])[] }>();
  const [first = [], ...others] = rows.slice(headerAt + 1, headerAt + ROWS_TO_TELL_UNITS);
  const dataAt = headerAt + (isUnitsRow(first, others) ? 2 : 1);
  rows.forEach((row, index) => {
    const cell = (position: number): string => (/^null$/i.test(row[position] ?? "") ? "" : (row[position] ?? ""));
    if (index < dataAt || isDecoration(row) || row.join() === header.join() || cell(at.deleted) !== "") return;
    if (cell(at.column) === "" && TOTAL_LABEL.test(row[0] ?? "")) return;
    if (cell(at.table) === "" || cell(at.column) === "")
      throw new InputError(
        `${path}, row ${index + 1}: the table or the column is missing. Fill it in or remove the row.`,
      );
    // MySQL's catalog is always "def".
    const names = [cell(at.catalog).replace(/^def$/, ""), cell(at.schema), cell(at.table)].filter(
      (name) => name !== "",
    );
    const parts = names.map((name) => catalogName(name, dialect));
    const { columns } = getOrAdd(tables, datasetRef(parts, dialect).key, () => ({ parts, columns: [] }));
    columns.push([Number.parseFloat(cell(at.position)), catalogName(cell(at.column), dialect).name]);
  });
  return [...tables.values()].map(({ parts, columns }) => ({
    parts,
    columns: columns.sort(([a], [b]) => a - b || 0).map(([, name]) => name),
  }));
}

/** A catalog shows names as stored. Only one in mixed case must have been quoted. */
function catalogName(name: string, dialect: Dialect): Identifier {
  return foldName(name, name !== name.toLowerCase() && name !== name.toUpperCase(), dialect);
}

function fromJson(text: string, path: string, dialect: Dialect): SchemaTable[] {
  let data: unknown;
  try {
    data = /\.json$/i.test(path)
      ? JSON.parse(text)
      : text
          .split("\n")
          .filter((line) => line.trim() !== "")
          .map((line) => JSON.parse(line));
  } catch (error) {
    throw new InputError(`${path} is not valid JSON: ${(error as Error).message.replace(/\s+/g, " ")}.`);
  }
  return Array.isArray(data) ? fromRows(gridOf(data), path, dialect) : fromMap(data, [], path, dialect);
}

/** `{"s.t": ["a"]}`, `{"s.t": [{"name": "a"}]}` or `{"s": {"t": {"a": "int"}}}` */
function fromMap(value: unknown, parts: readonly Identifier[], path: string, dialect: Dialect): SchemaTable[] {
  const wrong = (): never => {
    throw new InputError(
      `${path}: ${parts.map(({ name }) => name).join(".") || "the file"} is not a list of columns. ${JSON_FORM}`,
    );
  };
  if (typeof value !== "object" || value === null || parts.length > 4) return wrong();
  const entries = Object.entries(value);
  if (parts.length === 0 || (!Array.isArray(value) && !entries.some(([, inner]) => typeof inner === "string"))) {
    return entries.flatMap(([name, inner]) => fromMap(inner, [...parts, ...splitName(name, dialect)], path, dialect));
  }
  const names: unknown[] = Array.isArray(value) ? value.map((column) => column?.name ?? column) : Object.keys(value);
  return [
    { parts, columns: names.map((name) => (typeof name === "string" ? catalogName(name, dialect).name : wrong())) },
  ];
}
