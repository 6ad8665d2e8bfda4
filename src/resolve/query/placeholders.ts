// Placeholders that stand for SQL among a query's columns, and not for a value.

import { unique, wordSet } from "../../model/collections.ts";
import { type Expression, plainIdentifier, type SelectItem, type Span } from "../../sql/ast.ts";
import { either, Flow, NOTHING, uncertain } from "../flow/flow.ts";
import { type Column, wildcard } from "../flow/relation.ts";
import { trace } from "../flow/trace.ts";
import type { Scope } from "../names/scope.ts";
import { mentionedNames } from "../routine/constant-strings.ts";
import { notePlaceholder } from "../unread.ts";

/** A template pastes text in, where a driver's parameter can only be a value. */
const TEMPLATE = /^(?:\$?\{|<%)/;
const CALL = /^\{\{-?\s*(?:\w+\.)*(\w+)\s*\(/;
const STRING = /'[^']*'|"[^"]*"/g;
/** Calls that dbt, Airflow and Superset have for fetching or formatting a value. */
const VALUE_CALLS = wordSet(
  `var env_var get xcom_pull strftime format replace ds_add ds_format url_param filter_values`,
);

/** True for `SELECT {{ columns }}`, unless the INSERT around it has room for just one value there. */
export function standsForColumns(
  { expression, alias }: SelectItem,
  items: readonly SelectItem[],
  scope: Scope,
): boolean {
  if (alias || expression.kind !== "variable" || !TEMPLATE.test(expression.name)) return false;
  return scope.ranges.length > 0 && items.length !== scope.recorder.insertedWidth;
}

export function unknownColumns(at: Expression, scope: Scope, written = textOf(at, scope)): Column {
  noteUnknownColumns(at, written, scope);
  return wildcard(NOTHING);
}

/** A macro's value, which may come from any column that its arguments name. Null for any other placeholder. */
export function macroValue(placeholder: Expression, scope: Scope): Flow | null {
  const text = textOf(placeholder, scope);
  const callee = CALL.exec(text)?.[1];
  const ranges = scope.nearest((found) => (found.ranges.length > 0 ? found.ranges : null));
  if (callee === undefined || VALUE_CALLS.has(callee) || !ranges) return null;
  const names = mentionedNames((text.match(STRING) ?? []).join(" "));
  if (names.length === 0) return null;
  noteUnknownColumns(placeholder, text, scope);
  const flows = names.map((name) => {
    const parts = name.split(".").map(plainIdentifier);
    const qualified = parts.length > 1 && scope.findRange(parts, parts.length - 1);
    return scope.among(qualified ? [qualified] : ranges, parts.at(-1) ?? plainIdentifier(name), placeholder) ?? NOTHING;
  });
  return new Flow(scope.recorder.source, placeholder).add(uncertain(either(flows)), "transformation");
}

export function noteUnknownColumns(at: Span, written: string, scope: Scope): void {
  const { recorder } = scope;
  const base = scope.nearest((found) => (found.base === NOTHING ? null : found.base)) ?? NOTHING;
  const tables = unique(trace(base, "identity").map(({ origin }) => origin.table.name.toLowerCase()));
  notePlaceholder(
    recorder,
    at,
    written,
    tables,
    (shown) => `${shown} stands for columns that are not known until it is rendered`,
  );
}

function textOf({ start, end }: Span, { recorder }: Scope): string {
  return recorder.source.text.slice(start, end);
}
