// Writing a query's rows into a table, a file or the statement's result.

import { STAR } from "../../model/edge.ts";
import type { Insertion } from "../../model/step.ts";
import { type Identifier, NONE, plainIdentifier, type Span } from "../../sql/ast.ts";
import type { Insert, MultiInsert, Returning } from "../../sql/statements.ts";
import { either, Flow, field, NOTHING, uncertain } from "../flow/flow.ts";
import {
  type Column,
  column,
  DerivedRelation,
  EMPTY_RELATION,
  isWildcard,
  type Relation,
  wildcard,
} from "../flow/relation.ts";
import type { Table } from "../flow/table.ts";
import { trace } from "../flow/trace.ts";
import { checkWidth, recordMissing } from "../names/column-gaps.ts";
import { tableNamed } from "../names/computed-names.ts";
import { range, type Scope } from "../names/scope.ts";
import { addCondition, resolveValue } from "../query/expressions.ts";
import { resolveQuery } from "../query/queries.ts";
import { renameColumns, resolveItems } from "../query/select-list.ts";
import type { Recorder } from "../recorder.ts";
import { variableName } from "../routine/variables.ts";
import { applyAssignments, openTarget, type Writable } from "./row-changes.ts";
import { noteHeir } from "./table-definitions.ts";

/** Writes the columns under the names that they have. */
export function writeColumns(
  recorder: Recorder,
  table: Table | null,
  columns: readonly Column[],
  rows: Flow,
  assumed = false,
): void {
  const target = recorder.target(table);
  target.fills = true;
  target.rows.add(rows, "identity");
  for (const { name, flow } of columns) target.feed(name, flow, assumed);
}

/** A column of a written table as the table spells it. One that it is known not to have is a gap. */
export function targetColumn(recorder: Recorder, table: Table, name: Identifier, span: Span): string {
  const { names, keys, open } = recorder.session.names.columnsOf(table);
  const known = names.includes(name.name) ? name.name : names[keys.indexOf(name.key)];
  if (known === undefined && !open && name.form !== "placeholder")
    recordMissing(recorder, [table], [table.name], name, names, span);
  return known ?? (table.origin(name.name, name.key).column as string);
}

interface Placement {
  readonly listed: readonly Identifier[];
  readonly byName?: boolean;
  readonly readsNames?: boolean;
  readonly partitions?: Insert["partitions"];
}

/** Writes as INSERT does: to the listed columns, or else to the table's own in order. Gives the row as written. */
export function insertRows(
  recorder: Recorder,
  table: Table,
  relation: Relation,
  placement: Placement,
): readonly Column[] {
  const given = relation.columns(recorder.source, recorder.span);
  const names = placement.byName ? null : targetNames(recorder, table, given, placement);
  const fromFile =
    given.length === 1 && given[0] && isWildcard(given[0]) && given[0].flow.origin?.table.kind === "file"
      ? given[0].flow
      : null;
  if (names && placement.listed.length > 0)
    checkWidth(recorder, `An INSERT into ${table.name}`, given, names.length, true);
  let columns: readonly Column[];
  if (!names)
    columns =
      placement.byName || !recorder.session.options.dialect.partitionsAreColumns
        ? given
        : withPartitionNames(given, placement);
  else if (fromFile) columns = names.map((name) => column(name, field(fromFile, name, null, null)));
  else if (isShort(given, names, placement, recorder)) columns = shifted(recorder, table, given, names);
  else columns = renameColumns(given, names).slice(0, names.length);
  const assumed = fromFile !== null || (!names && !placement.byName && table.kind !== "file");
  const spelled = columns.map((found) =>
    isWildcard(found) || assumed
      ? found
      : { ...found, name: targetColumn(recorder, table, { ...found, form: "plain" }, recorder.span) },
  );
  writeColumns(recorder, table, spelled, relation.rows, assumed);
  // It is the file's column names that are assumed. The table's are written out.
  if (fromFile && recorder.session.options.details)
    for (const name of placement.listed)
      recorder.nameOwn(table.name, targetColumn(recorder, table, name, recorder.span));
  if (names && !given.some(isWildcard) && given.length > names.length)
    noteExtraColumns(recorder, table, given.length, names.length);
  if (recorder.session.options.details && table.kind !== "file" && table.kind !== "stand-in" && given.length > 0)
    recorder.insertions.push(insertionOf(recorder, table, given, names, placement, fromFile !== null));
  return spelled;
}

function insertionOf(
  { session, hasStar }: Recorder,
  table: Table,
  values: readonly Column[],
  names: readonly Identifier[] | null,
  { listed, byName, readsNames }: Placement,
  isLoad: boolean,
): Insertion {
  const dataset = table.name;
  if (byName) return { dataset, columns: values.map(({ key }) => key) };
  const columns =
    names?.map(({ key }) => key) ?? session.names.columnsOf(table).names.map((name) => name.toLowerCase());
  if (readsNames || (listed.length > 0 && (isLoad || !hasStar))) return { dataset, columns };
  const given = names && !values.some(isWildcard) ? values.map(({ key }) => (hasStar ? key : "")) : null;
  const mayBeShort = session.options.dialect.runsShortInserts && !isLoad && listed.length === 0;
  return { dataset, columns, byPosition: { given, mayBeShort } };
}

/** Null where the table's columns, or the query's positions, are unknown. */
function targetNames(
  recorder: Recorder,
  table: Table,
  given: readonly Column[],
  { listed, partitions = NONE }: Placement,
): Identifier[] | null {
  const dynamic = partitions.filter(({ value }) => !value).map((partition) => partition.column);
  if (listed.length > 0) return [...listed, ...dynamic.filter(({ key }) => !listed.some((name) => name.key === key))];
  const known = recorder.session.names.columnsOf(table);
  const onlyStar =
    given.length === 1 && given[0] && isWildcard(given[0]) && given[0].flow.origin?.table.kind !== "file";
  if (known.open || onlyStar) return null;

  // MySQL's PARTITION (p0) names a partition, not a column.
  const filled = dynamic.filter(({ key }) => known.keys.includes(key));
  const all = known.names.map(plainIdentifier);
  if (given.length === all.length && dynamic.length === 0) return all;
  const automatic = table.automatic ?? recorder.session.options.catalog.automatic?.(table) ?? NONE;
  const unfilled = new Set([...automatic, ...partitions.map((partition) => partition.column.key)]);
  return [...all.filter(({ key }) => !unfilled.has(key)), ...filled];
}

/** The last values of `INSERT … PARTITION (day) SELECT …` are the partition's, even where the other columns are unknown. */
function withPartitionNames(given: readonly Column[], { partitions = NONE }: Placement): readonly Column[] {
  const names = partitions.filter(({ value }) => !value).map((partition) => partition.column);
  const first = given.length - names.length;
  if (names.length === 0 || first < 1 || given.slice(first).some(isWildcard)) return given;
  return given.map((found, at) => column(names[at - first] ?? found, found.flow));
}

function isShort(
  given: readonly Column[],
  names: readonly Identifier[],
  { listed }: Placement,
  { session }: Recorder,
): boolean {
  if (session.options.dialect.insertsFillPrefix || listed.length > 0) return false;
  return given.length > 0 && given.length < names.length && !given.some(isWildcard);
}

/** Too few values, where the engine demands all, mean that it fills some columns itself. Which ones is unknown. */
function shifted(recorder: Recorder, table: Table, given: readonly Column[], names: readonly Identifier[]): Column[] {
  const spare = names.length - given.length;
  const columns = names.map((name, at) =>
    column(name, uncertain(either(given.slice(Math.max(0, at - spare), at + 1).map(({ flow }) => flow)))),
  );
  const origins = trace(either(given.map(({ flow }) => flow)), "identity").map(({ origin }) => origin);
  if (origins.length === 0) return [];
  recorder.gap("ambiguous-column", recorder.span, {
    cause: { type: "uneven-insert", table: table.name, given: given.length, wanted: names.length },
    message: `${given.length} values are inserted into the ${names.length} columns of ${table.name}, and which it skips is unknown`,
    fix: "List the columns in the INSERT, or add the table's CREATE TABLE to the scan.",
    touches: origins.map((origin) => ({ dataset: origin.table.name, column: origin.column ?? undefined })),
  });
  return columns;
}

function noteExtraColumns(recorder: Recorder, table: Table, given: number, wanted: number): void {
  recorder.gap("missing-column", recorder.span, {
    cause: { type: "uneven-insert", table: table.name, given, wanted },
    message: `${given} columns are inserted into ${wanted} of ${table.name}`,
    fix: "Correct the statement, or the table's definition if that is out of date.",
    touches: [{ dataset: table.name, column: STAR }],
  });
}

export function resolveInsert(insert: Insert, outer: Scope): Relation {
  const { recorder } = outer;
  recorder.insertedWidth = insert.columns.length;
  const relation = resolveQuery(insert.query, outer);
  const selected = outer.lastSelect;
  const scope = outer.child();
  const writable = openTarget(insert.target, scope);
  const { table } = writable;
  recorder.action ||= table.kind === "file" ? "export" : "insert";
  const { adopts } = insert;
  if (adopts) {
    recorder.action = "alter";
    const { open, keys } = recorder.session.names.columnsOf(table);
    const shared = relation
      .columns(recorder.source, recorder.span)
      .filter((found) => open || isWildcard(found) || keys.includes(found.key));
    writeColumns(recorder, table, shared, relation.rows);
    noteHeir(recorder, tableNamed(adopts.heir, scope), table, adopts.isPartition);
    return EMPTY_RELATION;
  }
  const written = insertRows(recorder, table, relation, { ...insert, listed: insert.columns });
  for (const { column: name, value } of insert.partitions) {
    if (value) recorder.target(table).feed(targetColumn(recorder, table, name, value), resolveValue(value, outer));
  }
  if (insert.leavesOut || insert.upserts.length > 0)
    recorder.rowEffects?.note(
      recorder.target(table).rows,
      relation.base,
      insert.leavesOut === "surplus" ? "limit" : "upsert",
    );
  // With no key named, any value may be the one that clashes.
  if (insert.leavesOut === "conflicts" || insert.upserts.some(({ keys }) => keys.length === 0))
    for (const { flow } of written) recorder.steer(table, flow);
  if (insert.upserts.length > 0) {
    const sources = insert.upserts[0]?.seesSources && insert.query.kind === "select" ? selected : null;
    const inner = (sources ?? outer).child();
    // Unless the table's columns are known, a name that the statement does not write may be a source's.
    inner.ranges = [...scope.ranges, ...((writable.range.relation.wildcards.length > 0 && sources?.ranges) || NONE)];
    const assigned = insert.upserts.flatMap(({ assignments }) => assignments.flatMap(({ targets }) => targets.flat()));
    for (const { name, key } of [...insert.columns, ...assigned]) table.origin(name, key).proven = true;
    resolveUpserts(insert, writable, written, inner);
  }
  return resolveReturning(insert.returning, writable, scope, relation.rows);
}

function resolveUpserts(
  { upserts, rowAlias, columns }: Insert,
  writable: Writable,
  written: readonly Column[],
  scope: Scope,
): void {
  const { recorder } = scope;
  const own = writable.range.relation.columns(recorder.source, recorder.span);
  // A column that the INSERT leaves out takes its default.
  const anyWritten = uncertain(new Flow().add(either(written.map(({ flow }) => flow)), "identity"));
  const unknown =
    own.some(isWildcard) && !written.some(isWildcard) ? [wildcard(columns.length > 0 ? NOTHING : anyWritten)] : NONE;
  const proposed = new DerivedRelation(
    [...written, ...unknown],
    undefined,
    own.map((found) => column(found, NOTHING)),
  );
  const renamed = rowAlias?.columns.length ? new DerivedRelation(renameColumns(written, rowAlias.columns)) : null;
  scope.ranges.push(
    range([rowAlias?.name ?? plainIdentifier("excluded")], renamed ?? proposed, renamed ? "all" : "qualified"),
  );
  recorder.proposedRow = proposed;
  const { rows } = recorder.target(writable.table);
  for (const { keys, assignments, where } of upserts) {
    for (const key of keys) addCondition(key, scope, "join", rows);
    applyAssignments(assignments, [writable], scope);
    if (where) addCondition(where, scope, "filter", rows);
  }
}

export function resolveMultiInsert({ input, branches }: MultiInsert, outer: Scope): Relation {
  const scope = outer.child();
  const relation = resolveQuery(input, scope);
  scope.previous = { relation, ranges: scope.lastSelect?.ranges ?? NONE };
  for (const branch of branches) resolveQuery(branch, scope);
  return EMPTY_RELATION;
}

const ROW_VERSIONS = ["inserted", "deleted", "old", "new"].map(plainIdentifier);

/** The rows that RETURNING or OUTPUT gives back. They are the written table's. */
export function resolveReturning(
  clauses: readonly Returning[],
  writable: Writable,
  scope: Scope,
  rows: Flow,
): Relation {
  const { recorder } = scope;
  const own = writable.range.relation;
  let result = EMPTY_RELATION;
  for (const { items, table, variables } of clauses) {
    for (const name of ROW_VERSIONS) scope.ranges.push(range([name], own, "qualified"));
    const facts = {
      rows: new Flow().add(rows, "identity").add(own.rows, "identity"),
      base: own.base,
      starred: own.starred,
    };
    const relation = new DerivedRelation(resolveItems(items, scope, false), facts);
    if (table) insertRows(recorder, tableNamed(table.name, scope), relation, { listed: table.columns });
    else if (variables.length > 0)
      recorder.session.variables.assignRow(variables.map(variableName), relation, recorder);
    else result = relation;
  }
  return result;
}
