// Snowflake's own account of what a query read and wrote.

import { STAR } from "../../../model/edge.ts";
import type { LogEntry, PassedOver } from "../entry.ts";
import {
  access,
  copy,
  type Report,
  type ReportedColumn,
  type TableOrFiles,
  type TablePath,
  tablePath,
  without,
} from "../reports/report.ts";
import type { Row } from "./row.ts";

const TABLE_DOMAIN = /table|view|stream/i;
const LISTS = ["direct_objects_accessed", "base_objects_accessed", "objects_modified"];

export function fromAccessHistory(entry: LogEntry, row: Row): LogEntry | PassedOver {
  const lists = LISTS.map((list) => row.rows(list));
  const [read = [], bases = [], modified = []] = lists.map((objects) => objects.filter(holdsRows));
  const [changed] = row.rows("object_modified_by_ddl").filter(isTable);
  const change = changed ? changeOf(changed, modified.length > 0) : [];
  const writes = modified.flatMap((target) => writeOf(target, read));
  const isPlainRead = change.length + writes.length === 0 && read.length > 0;
  const reports = [...viewsIn(read, bases, modified), ...change, ...writes, ...(isPlainRead ? [readOf(read)] : [])];
  const cut = lists.flat().some(holdsTruncated);
  return reports.length > 0 || cut ? { ...entry, sql: "", reports, cut, outcome: "reported" } : "moving no data";
}

function isTable(object: Row): boolean {
  return TABLE_DOMAIN.test(object.text("objectDomain") ?? "");
}

function holdsRows(object: Row): boolean {
  return isTable(object) || object.has("location") || /stage/i.test(object.text("objectDomain") ?? "");
}

function pathOf(object: Row): TablePath {
  return tablePath(object.text("objectName") ?? "");
}

function placeOf(object: Row): TableOrFiles {
  if (isTable(object)) return pathOf(object);
  return object.text("location") ?? `@${object.text("objectName")?.replace(/[^\w.$%~]/g, "")}`;
}

/** Snowflake puts such an object or column in place of what did not fit in the row. */
function isTruncated(item: Row): boolean {
  return item.text("objectName columnName") === "TRUNCATED" && item.text("objectId columnId") === "-1";
}

function holdsTruncated(item: Row): boolean {
  return isTruncated(item) || item.rows("columns directSources").some(holdsTruncated);
}

function columnsOf(object: Row): Row[] {
  return object.rows("columns").filter((column) => !isTruncated(column));
}

function columnIn(object: Row, column: Row): ReportedColumn {
  return { table: pathOf(object), name: column.text("columnName") ?? "" };
}

function columnsRead(objects: readonly Row[]): ReportedColumn[] {
  return objects.filter(isTable).flatMap((object) => columnsOf(object).map((column) => columnIn(object, column)));
}

function sourcesOf(column: Row, list: "directSources" | "baseSources"): ReportedColumn[] {
  return column.rows(list).flatMap((source) => (isTable(source) ? columnIn(source, source) : []));
}

function readOf(read: readonly Row[]): Report {
  return access(read.map(placeOf), null, [], columnsRead(read));
}

/** Empty for a change that says nothing of lineage. */
function changeOf(object: Row, isFilled: boolean): Report[] {
  // Since Snowflake's bundle 2026_01 a property is its value, and no longer `{"value": …}`.
  const [renamed, swapped] = ["objectName", "swapTargetName"].map((property) =>
    object.text(`properties.${property}.value properties.${property}`),
  );
  const table = pathOf(object);
  const operation = object.keyword("operationType");
  if (operation === "drop") return [{ kind: "drop", table }];
  if (swapped) {
    // A swap has two rows, each the mirror of the other.
    const [from = table, to = table] = [table, tablePath(swapped)].sort();
    return [{ kind: "swap", from, to }];
  }
  if (renamed && operation === "alter") return [{ kind: "rename", from: table, to: tablePath(renamed) }];
  return isFilled && (operation === "create" || operation === "replace") ? [{ kind: "create", table }] : [];
}

function writeOf(target: Row, read: readonly Row[]): Report[] {
  const [from, to, used] = [read.map(placeOf), placeOf(target), columnsRead(read)];
  if (typeof to === "string") {
    const exported = used.map((source) => ({ name: source.name, sources: [source] }));
    return [used.length > 0 ? access(from, to, exported, []) : copy(from, to)];
  }
  const columns = target.rows("columns").map((column) => ({
    name: isTruncated(column) ? STAR : (column.text("columnName") ?? ""),
    sources: sourcesOf(column, "directSources"),
  }));
  const names = columns.map(({ name }) => name);
  if (from.length === 1 && typeof from[0] === "string") return [copy(from, to, names.includes(STAR) ? [] : names)];
  // A DELETE writes no column. Those that it reads count as usage.
  if (names.length === 0) return [access(from, to, [], []), ...(used.length > 0 ? [readOf(read)] : [])];
  return [access(from, to, columns, used)];
}

/** A view is among the direct objects, and its tables are among the base objects. Neither list says which is whose. */
function viewsIn(read: readonly Row[], bases: readonly Row[], modified: readonly Row[]): Report[] {
  const views = without(read.filter(isTable).map(pathOf), bases.map(pathOf));
  const underViews = without(columnsRead(bases), columnsRead(read));
  const tables = [
    ...without(bases.filter(isTable).map(pathOf), read.map(pathOf)),
    ...underViews.map(({ table }) => table),
  ];
  if (tables.length === 0) return [];
  // A written column that has one direct source shows where that column of the view comes from.
  const traced = modified.flatMap(columnsOf).flatMap((column) => {
    const [only, another] = sourcesOf(column, "directSources");
    return only && !another ? { ...only, sources: sourcesOf(column, "baseSources") } : [];
  });
  return views.map((view) => {
    const columns = traced.flatMap(({ table, name, sources }) =>
      table.join() === view.join() && sources.length > 0 ? { name, sources } : [],
    );
    return { ...access(tables, view, columns, underViews), throughView: views.length === 1 ? "surely" : "perhaps" };
  });
}
