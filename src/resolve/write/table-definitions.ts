// CREATE, ALTER, DROP and RENAME.

import { unique } from "../../model/collections.ts";
import { UNKNOWN_COLUMNS } from "../../model/dataset.ts";
import { STAR } from "../../model/edge.ts";
import { applyEvent, type TableEvent } from "../../model/input.ts";
import { type Identifier, NONE, plainIdentifier, type TableName } from "../../sql/ast.ts";
import type { AlterTable, ColumnDefinition, CreateTable, StatementNode } from "../../sql/statements.ts";
import { field, NOTHING } from "../flow/flow.ts";
import { type Column, column, isWildcard, type Relation } from "../flow/relation.ts";
import { knownColumns, type Table } from "../flow/table.ts";
import { checkList, checkWidth, noteRefusal } from "../names/column-gaps.ts";
import { tableNamed } from "../names/computed-names.ts";
import { range, type Scope } from "../names/scope.ts";
import { isInSessionSchema } from "../names/table-names.ts";
import { resolveValue } from "../query/expressions.ts";
import { resolveQuery } from "../query/queries.ts";
import { renameColumns } from "../query/select-list.ts";
import type { Recorder } from "../recorder.ts";
import { insertRows, writeColumns } from "./inserts.ts";

function record(recorder: Recorder, table: Table, event: TableEvent): void {
  recorder.events.push(event);
  const starts = event.kind === "create" || event.kind === "drop";
  table.known = knownColumns(
    applyEvent(starts ? UNKNOWN_COLUMNS : recorder.session.names.columnsOf(table).names, event),
  );
  if (starts) {
    table.created = event.kind === "create";
    // IF NOT EXISTS keeps the table that earlier runs left.
    table.isShared = event.kind === "create" && event.ifAbsent === true && !event.temporary;
  } else passOn(table, event);
}

function passOn({ heirs }: Table, event: TableEvent, seen = new Set<Table>()): void {
  for (const heir of heirs.filter((found) => !seen.has(found))) {
    if (heir.known) heir.known = knownColumns(applyEvent(heir.known.names, event));
    passOn(heir, event, seen.add(heir));
  }
}

/** The edges from the heir to its parent are written by now. What is done to the parent reaches the heir too. */
export function noteHeir(recorder: Recorder, heir: Table, parent: Table, isPartition: boolean): void {
  const { options, constraints } = recorder.session;
  if (!options.details) return;
  parent.heirs.push(heir);
  // It names none of the columns that they share.
  recorder.hasStar = true;
  recorder.events.push({ kind: "inherit", dataset: heir.name, parent: parent.name, isPartition });
  // An UPDATE of a parent reaches the tables that inherit from it, and an INSERT does not.
  recorder.shareColumns(parent, heir, isPartition);
  if (isPartition) {
    recorder.shareColumns(heir, parent, true);
    recorder.target(parent).fills = false;
  } else {
    const line = recorder.source.lineAt(recorder.span.start);
    constraints.push({ kind: "child table", dataset: parent.key, words: [], line });
  }
}

function define(
  recorder: Recorder,
  table: Table,
  columns: readonly { readonly name: string }[],
  temporary: boolean,
  automatic: readonly string[] = NONE,
): void {
  const names = columns.length > 0 ? unique(columns.map(({ name }) => name)) : UNKNOWN_COLUMNS;
  recorder.target(table);
  table.automatic = automatic;
  record(recorder, table, {
    kind: "create",
    dataset: table.name,
    columns: names,
    temporary,
    automatic: automatic.length > 0 ? automatic : undefined,
    ifAbsent: recorder.createsIfAbsent || undefined,
  });
}

/** CREATE TABLE AS, and anything else that makes a table out of a query's rows. */
export function createFrom(
  recorder: Recorder,
  table: Table,
  relation: Relation,
  temporary: boolean,
  listed: readonly Identifier[] = NONE,
): void {
  const given = relation.columns(recorder.source, recorder.span);
  const columns = listed.length > 0 && !matchesByName(recorder) ? renameColumns(given, listed) : given;
  if (matchesByName(recorder)) checkWidth(recorder, table.name, given, listed.length, true);
  else checkList(recorder, table.name, relation, listed.length);
  checkDistinct(
    recorder,
    table,
    columns.map(({ key }) => key),
  );
  recorder.action ||= table.kind === "view" ? "create view" : "create table";
  writeColumns(recorder, table, columns, relation.rows);
  define(recorder, table, [...columns, ...listed], temporary);
}

function checkDistinct(recorder: Recorder, { name }: Table, keys: readonly string[]): void {
  const seen = new Set<string>();
  const repeated = keys.find((key) => key !== STAR && (seen.has(key) || !seen.add(key)));
  if (repeated)
    noteRefusal(recorder, "repeated-name", `${name} would have two columns called ${repeated}`, name, repeated);
}

/** MySQL matches a column list to the query by name. Everyone else goes by position. */
function matchesByName({ session, action }: Recorder): boolean {
  return session.options.dialect.createListsByName && action !== "create view";
}

export function resolveCreate(node: CreateTable, scope: Scope): void {
  const { recorder } = scope;
  const table = tableNamed(node.name, scope, node.temporary ? "temporary" : "permanent");
  const listed = node.columns.map(({ name }) => name);
  table.kind = node.object;
  recorder.createsIfAbsent = node.ifNotExists;
  recorder.action = `create ${node.object}`;
  const temporary = node.temporary || isInSessionSchema(node.name.parts);
  if (node.query) {
    const relation = resolveQuery(node.query, scope);
    createFrom(recorder, table, relation, temporary, listed);
    const copy = node.destination ?? node.history;
    if (copy) insertRows(recorder, tableNamed(copy, scope), relation, { listed: NONE, byName: true });
    return;
  }
  const models = node.like.map((name) => recorder.read(tableNamed(name, scope), name));
  const parents = node.parents.map((name) => tableNamed(name, scope));
  const borrowed = [...parents.map((parent) => recorder.open(parent, node.name)), ...models].flatMap((model) =>
    model.columns(null, null),
  );
  // A child's column merges with its parent's of the same name, unless it is generated.
  checkDistinct(recorder, table, [
    ...borrowed.map(({ key }) => key),
    ...node.columns.flatMap(({ name, computed }) => (computed ? name.key : [])),
  ]);
  const automatic = node.columns.filter((found) => found.automatic).map(({ name }) => name.key);
  define(recorder, table, [...borrowed, ...listed], temporary, automatic);
  resolveGenerated(node.columns, table, scope);
  const own = recorder.open(table, node.name);
  for (const parent of parents) {
    const { open, keys } = recorder.session.names.columnsOf(parent);
    writeColumns(
      recorder,
      parent,
      own.columns(recorder.source, node.name).filter(({ key }) => open || keys.includes(key)),
      own.rows,
    );
    noteHeir(recorder, table, parent, node.isPartition === true);
  }
  if (node.history) insertRows(recorder, tableNamed(node.history, scope), own, { listed: NONE, byName: true });
  if (node.location !== null) {
    const file = recorder.read(recorder.session.names.file(node.location), node.name);
    const star = (file.wildcards[0] as Column).flow;
    const columns = own
      .columns(null, null)
      .map((found) => column(found, isWildcard(found) ? star : field(star, plainIdentifier(found.name), null, null)));
    writeColumns(recorder, table, columns, file.rows, true);
  }
}

function resolveGenerated(definitions: readonly ColumnDefinition[], table: Table, outer: Scope): void {
  const { recorder } = outer;
  const scope = outer.child();
  for (const { name, computed } of definitions) {
    if (!computed) continue;
    // An external table's columns are computed from the file's one VALUE.
    scope.locals = recorder.session.options.dialect.stagedColumns ? [column(plainIdentifier("value"), NOTHING)] : NONE;
    scope.ranges = [range(NONE, recorder.open(table, computed))];

    recorder.target(table).feed(name.name, resolveValue(computed, scope));
  }
}

export function resolveAlter({ name, changes }: AlterTable, scope: Scope): void {
  const { recorder } = scope;
  const table = tableNamed(name, scope);
  const dataset = table.name;
  recorder.action = "alter";
  recorder.target(table);
  for (const change of changes) {
    const { keys, open } = recorder.session.names.columnsOf(table);
    if (
      (change.kind === "drop" || change.kind === "rename") &&
      !open &&
      !change.ifExists &&
      !keys.includes(change.name.key)
    )
      noteRefusal(recorder, "no-such-name", `${dataset} has no column ${change.name.name}`, change.name.key, dataset);
    if (
      change.kind === "rename" &&
      change.name.key !== change.to.key &&
      [change.name, change.to].every(({ key }) => keys.includes(key))
    )
      noteRefusal(recorder, "name-taken", `${dataset} already has a column ${change.to.name}`, change.to.key, dataset);
    if (change.kind === "add" && !change.ifExists) checkDistinct(recorder, table, [...keys, change.column.name.key]);
    if (change.kind === "add") {
      record(recorder, table, { kind: "add", dataset, column: change.column.name.name });
      if (change.column.automatic) table.automatic = [...(table.automatic ?? NONE), change.column.name.key];
      resolveGenerated([change.column], table, scope);
    } else if (change.kind === "drop") record(recorder, table, { kind: "remove", dataset, column: change.name.name });
    else if (change.kind === "move")
      record(recorder, table, { kind: "move", dataset, column: change.name.name, after: change.after?.name ?? null });
    else if (change.kind === "convert")
      resolveGenerated([{ name: change.name, computed: change.value, automatic: false }], table, scope);
    else if (change.kind === "rename" && change.name.name !== change.to.name) {
      recorder.target(table).feed(change.to.name, recorder.leaf(table, change.name, name));
      record(recorder, table, { kind: "rename", dataset, column: change.name.name, to: change.to.name });
    }
  }
}

export function resolveDrop(names: readonly TableName[], scope: Scope): void {
  for (const name of names) dropTable(scope.recorder, tableNamed(name, scope));
}

function dropTable(recorder: Recorder, table: Table): void {
  record(recorder, table, { kind: "drop", dataset: table.name });
}

export function resolveRename(pairs: readonly (readonly [TableName, TableName])[], swaps: boolean, scope: Scope): void {
  const { recorder } = scope;
  recorder.action = swaps ? "swap" : "rename";
  for (const [fromName, toName] of pairs) {
    const from = tableNamed(fromName, scope);
    const to = tableNamed(toName, scope, swaps ? null : "permanent");
    const moved = recorder.read(from, fromName);
    if (swaps) {
      const back = recorder.read(to, toName);
      writeColumns(recorder, from, back.columns(recorder.source, toName), back.rows);
      writeColumns(recorder, to, moved.columns(recorder.source, fromName), moved.rows);
      [from.known, to.known] = [to.known, from.known];
    } else {
      to.kind = from.kind;
      createFrom(recorder, to, moved, false);
      dropTable(recorder, from);
    }
  }
}

/** Which tables a schema holds is known only once the whole graph is. */
export function noteSchemaMove(
  { from, to, swaps }: Extract<StatementNode, { kind: "moveAll" }>,
  recorder: Recorder,
): void {
  const [source = "", target = ""] = [from, to].map(({ parts }) => parts.map(({ name }) => name).join("."));
  recorder.gap("unfollowed", recorder.span, {
    cause: { type: "schema-move", from: source, to: target },
    message: swaps
      ? `The tables of ${source} and ${target} change places`
      : `The tables of ${source} become those of ${target}`,
    fix: "Add a step to lineage.yaml for each table that is read under its new name.",
    touches: [],
    within: [
      { dataset: source, hides: swaps ? undefined : "downstream" },
      { dataset: target, hides: swaps ? undefined : "upstream" },
    ],
  });
}
