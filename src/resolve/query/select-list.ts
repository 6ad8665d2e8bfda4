// The columns that a select list makes.

import { append } from "../../model/collections.ts";
import { type Expression, type Identifier, NONE, plainIdentifier, type SelectItem } from "../../sql/ast.ts";
import { either, Flow, uncertain } from "../flow/flow.ts";
import { type Column, column, isWildcard } from "../flow/relation.ts";
import { ResolveLimit } from "../limit.ts";
import type { Repetition, Scope } from "../names/scope.ts";
import { resolveValue } from "./expressions.ts";
import { standsForColumns, unknownColumns } from "./placeholders.ts";
import { expandStar } from "./stars.ts";

/** Each `SELECT * FROM t a, t b` doubles the width, so a chain of them must stop somewhere. */
const MAX_COLUMNS = 20_000;

/** With `naming`, each alias becomes visible to the items and clauses after it. */
export function resolveItems(items: readonly SelectItem[], scope: Scope, naming: boolean): Column[] {
  const columns: Column[] = [];
  const outer = scope.repetition;
  const repetition: Repetition = { columns: NONE, at: 0 };
  scope.repetition = repetition;
  for (const item of items) {
    const { expression, alias } = item;
    if (expression.kind === "star") {
      append(
        columns,
        expandStar(expression, scope).filter((found) => !isWildcard(found) || !columns.includes(found)),
      );
      if (columns.length > MAX_COLUMNS) throw new ResolveLimit(`it has more than ${MAX_COLUMNS} columns`);
      continue;
    }
    if (standsForColumns(item, items, scope)) {
      columns.push(unknownColumns(expression, scope));
      continue;
    }
    const flow = resolveItem(item, scope);
    if (repetition.columns.length > 0) append(columns, repeated(item, repetition, scope));
    else if (item.aliases)
      append(
        columns,
        item.aliases.map((name, at, all) => column(name, stacked(expression, at, all.length, scope) ?? flow)),
      );
    else columns.push(column(alias ?? impliedName(expression, columns), flow));
    if (naming && alias) scope.alias(alias.key, flow);
  }
  scope.repetition = outer;
  // A column whose name is a placeholder may be called anything.
  const unnamed = items.find(({ alias }) => alias?.form === "placeholder");
  return unnamed?.alias ? [...columns, unknownColumns(unnamed.expression, scope, unnamed.alias.name)] : columns;
}

/** One column of `stack(2, a, b, c, d) AS (x, y)`, whose values fill the rows in turn. Null for any other call. */
function stacked(call: Expression, at: number, width: number, scope: Scope): Flow | null {
  if (call.kind !== "call" || call.name[0]?.key !== "stack") return null;
  const flow = new Flow(scope.recorder.source, call);
  for (const value of call.args.slice(1).filter((_, place) => place % width === at))
    flow.add(resolveValue(value, scope), "transformation");
  return flow;
}

function repeated(item: SelectItem, repetition: Repetition, scope: Scope): Column[] {
  const columns = repetition.columns.map((chosen, at) => {
    repetition.at = at;
    return column(chosen, resolveItem(item, scope));
  });
  Object.assign(repetition, { columns: NONE, at: 0 });
  return columns;
}

function resolveItem({ expression, alias: own }: SelectItem, scope: Scope): Flow {
  // Where aliases are visible everywhere, the item is the alias's value, and inside it the name is a column.
  if (own && scope.recorder.macros?.get(own.key) === expression)
    return resolveValue({ ...expression, kind: "column", parts: [own] }, scope);
  // A lone name is seldom an alias said twice: `SELECT b AS a, a AS b` swaps two columns.
  if (expression.kind !== "column" || !scope.prefersAliases) return resolveValue(expression, scope);
  const alias = expression.parts.length === 1 ? scope.aliases?.get(expression.parts[0]?.key ?? "") : undefined;
  scope.prefersAliases = !alias?.origin;
  const flow = resolveValue(expression, scope);
  scope.prefersAliases = true;
  return flow;
}

/** A column keeps its name through casts and paths, and a call takes its function's, as in Postgres. */
export function impliedName(expression: Expression, before: readonly Column[]): Identifier {
  let inner = expression;
  while (inner.kind === "operation" && inner.operator === "cast" && inner.operands[0]) inner = inner.operands[0];
  if (inner.kind === "column") return inner.parts[inner.parts.length - 1] as Identifier;
  const last = inner.kind === "access" ? inner.steps.at(-1) : inner.kind === "call" ? inner.name.at(-1) : undefined;
  if (last && !("index" in last) && !before.some(({ key }) => key === last.key)) return last;
  const only =
    inner.kind === "subquery" && inner.query.kind === "select" && inner.use === "value"
      ? inner.query.items[0]
      : undefined;
  return only ? (only.alias ?? impliedName(only.expression, before)) : plainIdentifier(`_col${before.length + 1}`);
}

/** Gives the first columns new names, as `t (a, b)` does. */
export function renameColumns(columns: readonly Column[], names: readonly Identifier[]): Column[] {
  const star = columns.findIndex(isWildcard);
  if (star < 0 || star >= names.length) return columns.map((old, at) => column(names[at] ?? old, old.flow));
  // Past a star, positions are unknown. Count from the end for the columns after the last one.
  const after = columns.slice(columns.findLastIndex(isWildcard) + 1);
  const between = uncertain(either(columns.slice(star, columns.length - after.length).map(({ flow }) => flow)));
  return names.map((name, at) =>
    column(name, (at < star ? columns[at] : after[at - (names.length - after.length)])?.flow ?? between),
  );
}
