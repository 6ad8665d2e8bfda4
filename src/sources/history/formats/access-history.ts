// Snowflake's own account of what a query read and wrote, spelled out as SQL so that it takes the same road.

import { unique } from "../../../model/collections.ts";
import type { LogEntry } from "../entry.ts";
import { Row } from "./row.ts";

const TABLE_DOMAIN = /table|view|stream/i;

const quoted = (name: string): string => `"${name.replaceAll('"', '""')}"`;

/** Snowflake writes a name as SQL would, with quotes where it needs them. */
function nameOf(object: Row): string {
  const name = object.text("objectName location") ?? "";
  if (object.has("location")) return `'${name.replaceAll("'", "")}'`;
  const parts = (name.match(/"(?:[^"]|"")*"|[^.]+/g) ?? []).map((part) => (part.startsWith('"') ? part : quoted(part)));
  return isTable(object) ? parts.join(".") : `@${name.replace(/[^\w.$%~]/g, "")}`;
}

function isTable(object: Row): boolean {
  return TABLE_DOMAIN.test(object.text("objectDomain") ?? "");
}

function holdsRows(object: Row): boolean {
  return isTable(object) || object.has("location") || /stage/i.test(object.text("objectDomain") ?? "");
}

function columnIn(object: Row, column: Row): string {
  return `${nameOf(object)}.${quoted(column.text("columnName") ?? "")}`;
}

export function fromAccessHistory(entry: LogEntry, row: Row): LogEntry | null {
  const read = row.rows("direct_objects_accessed").filter(holdsRows);
  const used = read.flatMap((object) => object.rows("columns").map((column) => columnIn(object, column)));
  const writes = row
    .rows("objects_modified")
    .filter(holdsRows)
    .map((target) => writeSql(target, read, used));
  const [change] = row
    .rows("object_modified_by_ddl")
    .filter(isTable)
    .map((object) => changeSql(object, writes.length > 0));
  if (change) return { ...entry, sql: [change, ...writes].join(";\n"), outcome: "reported" };
  if (read.length + writes.length === 0) return null;
  const sql =
    writes.length > 0
      ? writes.join(";\n")
      : `SELECT ${used.join(", ") || "count(*)"} FROM ${read.map(nameOf).join(", ")}`;
  return { ...entry, sql, outcome: "reported" };
}

/** Empty for a change that says nothing of lineage. */
function changeSql(object: Row, filled: boolean): string {
  const other = (property: string): string | undefined => {
    const objectName = object.text(`properties.${property}.value`);
    return objectName && nameOf(Row.of({ objectName, objectDomain: "Table" }));
  };
  const [name, renamed, swapped] = [nameOf(object), other("objectName"), other("swapTargetName")];
  const operation = object.keyword("operationType");
  if (operation === "drop") return `DROP TABLE ${name}`;
  // A swap has two rows, each the mirror of the other.
  if (swapped) return `ALTER TABLE ${[name, swapped].sort().join(" SWAP WITH ")}`;
  if (renamed && operation === "alter") return `ALTER TABLE ${name} RENAME TO ${renamed}`;
  return filled && (operation === "create" || operation === "replace")
    ? `CREATE TABLE ${name} WITH (columns = unknown)`
    : "";
}

function writeSql(target: Row, read: readonly Row[], used: readonly string[]): string {
  const columns = target.rows("columns").map((column) => ({
    name: quoted(column.text("columnName") ?? ""),
    sources: column.rows("directSources").filter(isTable),
  }));
  const tables = unique([...read, ...columns.flatMap(({ sources }) => sources)].map(nameOf));
  const from = tables.length > 0 ? ` FROM ${tables.join(", ")}` : "";
  if (!isTable(target)) return `COPY INTO ${nameOf(target)} FROM (SELECT ${used.join(", ") || "*"}${from})`;
  const list = columns.length > 0 ? ` (${columns.map(({ name }) => name).join(", ")})` : "";
  const [only] = read;
  if (only && read.length === 1 && !isTable(only)) return `COPY INTO ${nameOf(target)}${list} FROM ${nameOf(only)}`;
  const values = columns.map(
    ({ sources }) => `derived_from(${sources.map((source) => columnIn(source, source)).join(", ")})`,
  );
  const others = used.filter((column) => !values.some((value) => value.includes(column)));
  // A window that nothing uses names the other columns, and claims nothing about how they were used.
  const named = others.length > 0 ? ` WINDOW also_read AS (PARTITION BY ${others.join(", ")})` : "";
  if (columns.length === 0) return `DELETE FROM ${nameOf(target)}${from.replace("FROM", "USING")}`;
  return `INSERT INTO ${nameOf(target)}${list} SELECT ${values.join(", ")}${from}${named}`;
}
