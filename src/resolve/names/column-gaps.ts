// The gaps that arise from a column's name.

import { unique } from "../../model/collections.ts";
import { closest } from "../../model/spelling.ts";
import type { ColumnRef, Identifier, Span } from "../../sql/ast.ts";
import { either, type Flow, uncertain } from "../flow/flow.ts";
import type { Table } from "../flow/table.ts";
import { trace } from "../flow/trace.ts";
import type { Recorder } from "../recorder.ts";
import type { Range } from "./scope.ts";

const MAX_CANDIDATES_SHOWN = 4;

export function noteAmbiguous(recorder: Recorder, flow: Flow, name: Identifier, span: Span): void {
  const origins = trace(flow, "identity").map(({ origin }) => origin);
  const candidates = unique(
    origins.map(({ table, column }) =>
      column?.toLowerCase() === name.key ? table.name : `${table.name}.${column ?? "*"}`,
    ),
  );
  recorder.gap("ambiguous-column", span, {
    cause: { type: "ambiguous-column", column: name.name, tables: candidates },
    message: `${name.name} could come from ${candidates.slice(0, MAX_CANDIDATES_SHOWN).join(" or ")}${candidates.length > MAX_CANDIDATES_SHOWN ? " or others" : ""}`,
    fix: "Put the table's name or alias before the column, or give the tables' columns with --schema.",
    touches: origins.map(({ table, column }) => ({ dataset: table.name, column: column ?? undefined })),
  });
}

/** Gives the column that the SQL meant to read, so that the edge to it is not lost. */
export function noteMissing(recorder: Recorder, ranges: readonly Range[], name: Identifier, span: Span): Flow {
  const tables = unique(ranges.flatMap(({ relation }) => relation.starred));
  const offered = ranges.flatMap(({ relation }) => relation.columns(null, null).map((column) => column.name));
  const where =
    tables.length > 0
      ? tables.map((table) => table.name)
      : ranges.map(({ names }) => names.at(-1)?.name ?? "a subquery");
  recordMissing(recorder, tables, where, name, offered, span);
  const flow = either(tables.map((table) => recorder.leaf(table, name, span)));
  return tables.length > 1 ? uncertain(flow) : flow;
}

export function recordMissing(
  recorder: Recorder,
  tables: readonly Table[],
  where: readonly string[],
  name: Identifier,
  offered: readonly string[],
  span: Span,
): void {
  const [suggestion] = closest(name.name, offered, 1);
  recorder.gap("missing-column", span, {
    cause: { type: "missing-column", column: name.name, tables: where },
    message: `${where.join(" or ")} has no column ${name.name}`,
    fix: `${suggestion ? `Did you mean ${suggestion}? ` : ""}Correct the statement, or the table's definition if that is out of date.`,
    excerpt: recorder.source.excerpt(span.start, span.end),
    touches: tables.map((table) => ({ dataset: table.name, column: name.name })),
  });
}

export function noteUnknownQualifier(recorder: Recorder, ref: ColumnRef): void {
  const qualifier = ref.parts
    .slice(0, -1)
    .map((part) => part.name)
    .join(".");
  recorder.gap("missing-column", ref, {
    cause: { type: "unknown-qualifier", qualifier },
    message: `No table in the FROM list is called ${qualifier}`,
    fix: "Correct the name before the column.",
    excerpt: recorder.source.excerpt(ref.start, ref.end),
    touches: [],
  });
}
