// The gaps that arise from a column's name.

import type { Refusal } from "../../model/causes/statement.ts";
import { unique } from "../../model/collections.ts";
import { closest } from "../../model/spelling.ts";
import type { ColumnRef, Identifier, Span } from "../../sql/ast.ts";
import { either, type Flow, uncertain } from "../flow/flow.ts";
import { type Column, isWildcard, type Relation } from "../flow/relation.ts";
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
  const unknown = recordMissing(recorder, tables, where, name, offered, span);
  if (tables.length === 0) return unknown;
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
): Flow {
  const [suggestion] = closest(name.name, offered, 1);
  return recorder.unknownValue("missing-column", span, {
    cause: { type: "missing-column", column: name.name, tables: where },
    message: `${where.join(" or ")} has no column ${name.name}`,
    fix: `${suggestion ? `Did you mean ${suggestion}? ` : ""}Correct the statement, or the table's definition if that is out of date.`,
    excerpt: recorder.source.excerpt(span.start, span.end),
    touches: tables.map((table) => ({ dataset: table.name, column: name.name })),
  });
}

export function noteUnknownQualifier(recorder: Recorder, ref: ColumnRef): Flow {
  const qualifier = ref.parts
    .slice(0, -1)
    .map((part) => part.name)
    .join(".");
  return recorder.unknownValue("missing-column", ref, {
    cause: { type: "unknown-qualifier", qualifier },
    message: `No table in the FROM list is called ${qualifier}`,
    fix: "Correct the name before the column.",
    excerpt: recorder.source.excerpt(ref.start, ref.end),
    touches: [],
  });
}

/** Notes what would make an engine refuse the statement. See the cause `refused`. */
export function noteRefusal(recorder: Recorder, reason: Refusal, message: string, ...names: (string | number)[]): void {
  if (!recorder.session.options.details) return;
  recorder.gap("missing-column", recorder.span, {
    cause: { type: "refused", reason, names },
    message,
    fix: "Correct the statement, or the definition that it depends on.",
    touches: [],
  });
}

/** `given` columns stand where `wanted` are needed, or with `mayBeMore` at least as many. `what` names the place. */
export function checkWidth(
  recorder: Recorder,
  what: string,
  given: readonly Column[],
  wanted: number,
  mayBeMore = false,
): void {
  const { length } = given;
  if (length === 0 || length === wanted || (mayBeMore && length > wanted) || given.some(isWildcard)) return;
  noteRefusal(recorder, "widths", `${what} has ${wanted} columns, and is given ${length}`, what, length, wanted);
}

/** `what` takes `given` by position, so a new order of columns in `tables` would hand it others. */
export function noteTakenByPosition(
  recorder: Recorder,
  what: string,
  given: readonly Column[],
  tables: readonly Table[],
): void {
  if (!recorder.session.options.details || tables.length === 0 || given.some(isWildcard)) return;
  const names = tables.map(({ name }) => name);
  const taken = { site: `${what} ${recorder.ownOutline()}`, columns: given.map(({ key }) => key) };
  recorder.gap("missing-column", recorder.span, {
    cause: { type: "refused", reason: "shifted", names, taken },
    message: `${what} goes by position, and no longer gets the same columns of ${names.join(" and ")}`,
    fix: "Name the columns, or keep their order.",
    touches: [],
  });
}

/** A list such as `t (a, b)` or `INTO a, b`, which takes the first columns of `relation`. */
export function checkList(
  recorder: Recorder,
  what: string,
  relation: Relation,
  length: number,
  mayBeMore = true,
): void {
  if (length === 0) return;
  const given = relation.columns(null, null);
  checkWidth(recorder, what, given, length, mayBeMore);
  if (given.length >= length) noteTakenByPosition(recorder, what, given.slice(0, length), relation.starred);
}

/** For `(t).a` and `record.a`, where a star over known columns made the row. */
export function checkField(recorder: Recorder, { shape }: Flow, name: Identifier): void {
  if (!shape || shape.starred.length === 0 || shape.wildcards.length > 0 || shape.named(name, null, null)) return;
  const tables = shape.starred.map((table) => table.name);
  noteRefusal(
    recorder,
    "no-such-name",
    `A row of ${tables.join(" and ")} has no field ${name.name}`,
    name.key,
    ...tables,
  );
}

/** A routine's stars are expanded each time that it runs, so a later migration can change what stands opposite what. */
export function notePairing(
  recorder: Recorder,
  places: readonly Pick<Column, "key">[],
  given: readonly Column[],
): void {
  const { routine, options } = recorder.session;
  if (!routine || !recorder.hasStar || !options.details || given.some(isWildcard) || places.length !== given.length)
    return;
  const byPosition = { given: given.map(({ key }) => key), mayBeShort: false };
  recorder.insertions.push({ dataset: routine.name.name, columns: places.map(({ key }) => key), byPosition });
}
