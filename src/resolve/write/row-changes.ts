// UPDATE, DELETE and MERGE.

import { type Expression, type FromItem, type Identifier, NONE, newStar, type Span, unnamed } from "../../sql/ast.ts";
import type { Assignment, Delete, Merge, MergeAction, Update } from "../../sql/statements.ts";
import { Flow, NOTHING, uncertain } from "../flow/flow.ts";
import { DerivedRelation, isWildcard, type Relation, TableRelation } from "../flow/relation.ts";
import type { Table } from "../flow/table.ts";
import { trace } from "../flow/trace.ts";
import { ResolveLimit } from "../limit.ts";
import { tableNamed } from "../names/computed-names.ts";
import { itemRange, type Range, type Scope } from "../names/scope.ts";
import { addCondition, addFilters, resolveValue } from "../query/expressions.ts";
import { addRange, resolveFrom } from "../query/from.ts";
import { resolveQuery } from "../query/queries.ts";
import { renameColumns, resolveItems } from "../query/select-list.ts";
import { expandStar } from "../query/stars.ts";
import { constantTexts, UNKNOWN_TEXT } from "../routine/constant-strings.ts";
import { insertRows, resolveReturning, targetColumn } from "./inserts.ts";

/** A FROM item that a statement writes, and the table behind it. */
export interface Writable {
  readonly table: Table;
  readonly range: Range;
}

/** Adds a statement's target to its scope. Being written does not make it read. */
export function openTarget(item: FromItem, scope: Scope, rows = new Flow()): Writable {
  const { recorder } = scope;
  const { names } = recorder.session;
  const { source, alias } = item;
  let table: Table | null = null;
  if (source.kind === "file") table = names.file(source.location);
  else if (source.kind === "function")
    table = names.file(constantTexts(source.call.args[0] ?? source.call, scope).values[0] ?? "a computed path");
  else if (source.kind === "table" && !writesCte(source.name.parts, scope)) table = tableNamed(source.name, scope);
  if (!table) {
    if (scope.base === NOTHING) scope.base = new Flow();
    addRange(item, scope, rows);
    return writable(scope.ranges.at(-1) as Range);
  }
  const written = source.kind === "table" ? source.name.parts : NONE;
  const own = itemRange(alias, written, recorder.open(table, source.kind === "table" ? source.name : recorder.span));
  scope.ranges.push(own);
  return { table, range: own };
}

/** Only T-SQL writes through a CTE. Elsewhere the name means the table. */
function writesCte([first, second]: readonly Identifier[], scope: Scope): boolean {
  return (
    !!first &&
    !second &&
    scope.recorder.session.options.dialect.targetsNameSources &&
    scope.nearest((found) => found.ctes?.has(first.key)) !== null
  );
}

/** A view-like target writes the first table under it. */
function writable(own: Range): Writable {
  const { relation } = own;
  const table = relation instanceof TableRelation ? relation.table : trace(relation.base, "identity")[0]?.origin.table;
  if (!table) throw new ResolveLimit("it writes to a query that reads no table");
  return { table, range: own };
}

/** The targets may be tables of their own, or name items of the FROM list as T-SQL's and MySQL's do. */
function openTargets(targets: readonly FromItem[], from: readonly FromItem[], scope: Scope, rows: Flow): Writable[] {
  const repeated = targets.map((target) =>
    target.alias || target.source.kind !== "table" ? null : namesakeIn(from, target.source.name.parts, scope),
  );
  if (repeated.every((names) => names !== null)) {
    resolveFrom(from, scope, rows);
    return repeated.map((names) => writable(scope.findRange(names) as Range));
  }
  const [first, ...joined] = targets as [FromItem, ...FromItem[]];
  const main = first.source.kind === "group" ? null : openTarget(first, scope, rows);
  resolveFrom(main ? joined : targets, scope, rows, 0);
  const others = scope.ranges
    .filter((found) => found !== main?.range && found.relation instanceof TableRelation)
    .map(writable);
  resolveFrom(from, scope, rows, 0);
  return main ? [main, ...others] : others;
}

/** The name in scope of the FROM item that `parts` refer to. */
function namesakeIn(
  from: readonly FromItem[],
  parts: readonly Identifier[],
  scope: Scope,
): readonly Identifier[] | null {
  const items = from.flatMap(function flattened(item): FromItem[] {
    return item.source.kind === "group" && !item.alias ? item.source.items.flatMap(flattened) : [item];
  });
  const aliased = items.find(({ alias }) => parts.length === 1 && alias?.key === parts[0]?.key);
  if (aliased) return parts;
  // In Postgres, UPDATE t … FROM t AS other is a join of two.
  const mayBeAliased = scope.recorder.session.options.dialect.targetsNameSources;
  const same = items.filter(({ source }) => source.kind === "table" && endsAlike(source.name.parts, parts));
  const found = same.find(({ alias }) => !alias) ?? (mayBeAliased && same.length === 1 ? same[0] : undefined);
  return found ? (found.alias ? [found.alias] : parts) : null;
}

function endsAlike(a: readonly Identifier[], b: readonly Identifier[]): boolean {
  return a.length > 0 && a.slice(-b.length).every((part, at, tail) => part.key === b.at(at - tail.length)?.key);
}

export function resolveUpdate(update: Update, outer: Scope): Relation {
  const scope = outer.child();
  const rows = new Flow();
  const targets = openTargets(update.targets, update.from, scope, rows);
  scope.recorder.action ||= "update";
  addFilters(update.conditions, scope, rows);
  const written = applyAssignments(update.assignments, targets, scope);
  for (const table of written) scope.recorder.target(table).rows.add(rows, "identity");
  return resolveReturning(update.returning, targets[0] as Writable, scope, rows);
}

export function resolveDelete(statement: Delete, outer: Scope): Relation {
  const scope = outer.child();
  const rows = new Flow();
  const targets = openTargets(statement.targets, statement.from, scope, rows);
  scope.recorder.action ||= "delete";
  addFilters(statement.conditions, scope, rows);
  const emptied = statement.targets.some(({ join }) => join) ? targets.slice(0, 1) : targets;
  for (const { table } of emptied) scope.recorder.target(table).rows.add(rows, "identity");
  return resolveReturning(statement.returning, targets[0] as Writable, scope, rows);
}

/** Gives the tables that were written. */
export function applyAssignments(
  assignments: readonly Assignment[],
  targets: readonly Writable[],
  scope: Scope,
): Set<Table> {
  const { recorder } = scope;
  const written = new Set<Table>();
  for (const { targets: paths, value } of assignments) {
    if (recorder.session.options.dialect.plsql && paths[0]?.[0]?.key === "row" && targets[0]) {
      insertRows(recorder, targets[0].table, new DerivedRelation(expandStar(newStar(value, value), scope)), {
        listed: NONE,
      });
      continue;
    }
    const flows = paths.length === 1 ? [resolveValue(value, scope)] : rowOf(value, paths, scope);
    for (const [at, path] of paths.entries()) {
      const flow = flows[at] ?? NOTHING;
      if (path[0]?.name.startsWith("@")) {
        recorder.assignments.push([path[0].key, flow, UNKNOWN_TEXT]);
        continue;
      }
      const candidates = path.length === 1 ? possibleOwners(path[0] as Identifier, targets, scope, value) : NONE;
      for (const choice of candidates.length > 1 ? candidates.map((target) => [target]) : [targets]) {
        const [table, name] = assignedColumn(path, choice, scope, value);
        recorder.target(table).feed(name, candidates.length > 1 ? uncertain(flow) : flow);
        written.add(table);
      }
    }
  }
  return written.size > 0 ? written : new Set(targets.slice(0, 1).map(({ table }) => table));
}

/** The values of `SET (a, b) = (SELECT …)` or `= (1, 2)`. */
function rowOf(value: Expression, paths: Assignment["targets"], scope: Scope): Flow[] {
  const { source } = scope.recorder;
  const whole = value.kind === "subquery" ? null : resolveValue(value, scope);
  const relation = value.kind === "subquery" ? resolveQuery(value.query, scope) : whole?.shape;
  if (!relation) return paths.map(() => whole ?? NOTHING);
  const columns = renameColumns(
    relation.columns(source, value),
    paths.map((path) => path[0] as Identifier),
  );
  return columns.map(({ flow }) => new Flow().add(flow, "identity").add(relation.rows, "identity"));
}

/** In MySQL's UPDATE of a join, a bare name may be any table's whose columns are unknown. */
function possibleOwners(
  name: Identifier,
  targets: readonly Writable[],
  { recorder }: Scope,
  span: Span,
): readonly Writable[] {
  if (targets.length < 2 || targets.some(({ range }) => range.relation.named(name, null, null))) return NONE;
  const open = targets.filter(({ range }) => range.relation.wildcards.length > 0);
  if (open.length < 2) return NONE;
  const tables = open.map(({ table }) => table.name);
  recorder.gap("ambiguous-column", span, {
    cause: { type: "ambiguous-column", column: name.name, tables },
    message: `The ${name.name} that is set could be in ${tables.join(" or ")}`,
    fix: "Put the table's name or alias before the column, or give the tables' columns with --schema.",
    touches: tables.map((dataset) => ({ dataset, column: name.name, hides: "upstream" })),
  });
  return open;
}

function assignedColumn(
  path: readonly Identifier[],
  targets: readonly Writable[],
  scope: Scope,
  span: Expression,
): [Table, string] {
  const { recorder } = scope;
  let length = path.length - 1;
  while (length > 0 && !scope.findRange(path, length)) length--;
  const qualifier = length > 0 ? scope.findRange(path, length) : null;
  // A qualifier that is the table's name although it has an alias, or else a struct's field.
  const named = targets.find(
    ({ table }) => path.length > 1 && table.key.toLowerCase().endsWith(path.at(-2)?.key ?? ""),
  );
  const name = (qualifier ? path[length] : named ? path.at(-1) : path[0]) as Identifier;
  const owner =
    targets.find((target) => target.range.relation === qualifier?.relation) ??
    targets.find((target) => target.range.relation.named(name, null, null)) ??
    targets.find((target) => target.range.relation.wildcards.length > 0) ??
    (targets[0] as Writable);
  const behind = owner.range.relation instanceof TableRelation ? null : scope.among([owner.range], name, span)?.origin;
  return behind?.column
    ? [behind.table, behind.column]
    : [owner.table, targetColumn(recorder, owner.table, name, span)];
}

export function resolveMerge(merge: Merge, outer: Scope): Relation {
  const scope = outer.child();
  const { recorder } = scope;
  const rows = new Flow();
  resolveFrom(merge.using, scope, rows);
  const sources = [...scope.ranges];
  const target = openTarget(merge.target, scope, rows);
  recorder.action ||= "merge";
  recorder.target(target.table).rows.add(rows, "identity");
  const on = [addCondition(merge.on, scope, "join", rows)];
  recorder.rowEffects?.join(rows, "left", sources, [target.range], { using: NONE, on });
  const seeing = (sees: MergeAction["sees"]): Scope => {
    const inner = scope.child();
    inner.ranges = sees === "both" ? scope.ranges : sees === "source" ? sources : [target.range];
    return inner;
  };
  for (const { sees, conditions, effect } of merge.actions) {
    addFilters(conditions, seeing(sees), rows);
    if (effect.kind === "update") applyAssignments(effect.assignments, [target], seeing(sees));
    else if (effect.kind !== "none") {
      const values = effect.kind === "insert" ? effect.values : [effect.star];
      const row = new DerivedRelation(resolveItems(values.map(unnamed), seeing("source"), false));
      const byName = effect.kind === "copy" && effect.byName;
      insertRows(recorder, target.table, byName ? sharedWith(row, target) : row, {
        listed: effect.kind === "insert" ? effect.columns : NONE,
        byName,
      });
    }
  }
  return resolveReturning(merge.returning, target, scope, rows);
}

/** `INSERT *` takes the source's columns that the target has, and leaves the rest. */
function sharedWith(row: DerivedRelation, { range: { relation } }: Writable): Relation {
  if (relation.wildcards.length > 0) return row;
  return new DerivedRelation(
    row.columns().filter((found) => isWildcard(found) || relation.named({ ...found, form: "plain" }, null, null)),
  );
}
