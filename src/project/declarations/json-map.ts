// Declarations in JSON: a map from each column to its sources, the form of lineage.yaml, or a sheet's rows.

import { InputError } from "../../model/errors.ts";
import { gridOf } from "../../text/csv/header.ts";
import { redact } from "../../text/secrets/redact.ts";
import { CONFIG_KEYS, type Config, checkedConfig, rowsConfig } from "./config.ts";
import { type DeclaredRow, type RowEnd, unquoted } from "./rows.ts";
import { sheetConfig } from "./sheet.ts";
import { type Located, parseLocated } from "./yaml.ts";

const FORM = 'Give {"table.column": ["source.column", …]}, or the keys of lineage.yaml, such as "steps".';

export function parseJson(source: string, path: string): Config {
  const located = parseLocated(source, path, "JSON");
  const { data, lineOf } = located;
  if (Array.isArray(data)) return fromRecords(data, lineOf, path);
  if (typeof data !== "object" || source.trim() === "") throw new InputError(`${path}:1: this is not a map. ${FORM}`);
  const entries = Object.entries(data ?? {}).filter(([key]) => key !== "$schema");
  if (entries.some(([key]) => CONFIG_KEYS.includes(key))) return checkedConfig(located, path);
  const rows = entries.map(([target, sources]): DeclaredRow => {
    const end = (name: unknown, ...keys: number[]): RowEnd => {
      const place = { file: path, line: lineOf(target, ...keys) };
      if (typeof name !== "string" || name.trim() === "")
        throw new InputError(`${path}:${place.line}: "${redact(target)}" needs a list of names. ${FORM}`);
      return { name: unquoted(redact(name)), likelyColumn: true, place };
    };
    const to = end(target);
    return { place: to.place, from: [sources ?? []].flat().map((name, at) => end(name, at)), to: [to] };
  });
  return rowsConfig({ rows, strayRows: [] }, path);
}

function fromRecords(items: readonly unknown[], lineOf: Located["lineOf"], path: string): Config {
  const records = items.map((item, at) => {
    if (typeof item === "object" && item !== null) return item;
    throw new InputError(`${path}:${lineOf(at)}: this is not a row. ${FORM}`);
  });
  const rows = gridOf(records).map((cells, at) => ({ line: at === 0 ? 1 : lineOf(at - 1), cells }));
  return sheetConfig([{ rows }], path);
}
