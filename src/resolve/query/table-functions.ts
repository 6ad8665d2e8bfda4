// Functions in a FROM list.

import { wordSet } from "../../model/collections.ts";
import {
  type Call,
  type Expression,
  type FromItem,
  type Identifier,
  plainIdentifier,
  type Span,
  type TableFunction,
  unlabelled,
} from "../../sql/ast.ts";
import { carrier, Flow, field, NOTHING, shapeOf } from "../flow/flow.ts";
import { type Column, column, DerivedRelation, isWildcard, type Relation, wildcard } from "../flow/relation.ts";
import type { Scope } from "../names/scope.ts";
import { callRoutine } from "../routine/calls.ts";
import { noteUnknownRoutine } from "../routine/opaque-calls.ts";
import { collect, resolveValue } from "./expressions.ts";
import { readOutside } from "./external-tables.ts";
import { resolveQuery } from "./queries.ts";
import { renameColumns } from "./select-list.ts";
import { fieldsOf } from "./stars.ts";

/** The engines' own. Any other is someone's routine, and may read tables. */
const BUILT_IN =
  /^(?:(?:ml|ai|sys|information_schema|snowflake|pg_catalog|system|dbms_\w+)\.|(?:(?:pos)?explode|inline|json|xml|regexp_|pg_|duckdb_|pragma_|ts_(?!stat)|string_(?:split|to_)|array_|st_|current_|fn_(?:listext|my_perm|builtin_|dblog|trace_|get_audit|virtual|helpcoll|xe_))\w*$|(?:generator|generate_(?:series|subscripts|(?:\w+_)?array)|str_split|unnest|table|rows|range|sequence|stack|values|nodes|glob|repeat|zeros|lateral|split|tumble|hop|session|cumulate|appends|changes|changetable|containstable|freetexttable|predict|validate|vector_search|gap_fill|range_sessionize|variant_explode|parse_url_tuple|exclude_columns|directory|infer_schema|view|aclexplode|now)$)/;
/** They add the bounds of a window of time to a table's own columns. */
const WINDOWING = wordSet("tumble hop session cumulate");
const UNNESTS = wordSet("unnest table rows");

const MAP_ENTRY = ["key", "value"].map(plainIdentifier);

const FIXED_COLUMNS: ReadonlyMap<string, readonly Identifier[]> = new Map(
  Object.entries({
    flatten: "seq key path index value this",
    "split_to_table strtok_split_to_table": "seq index value",
    string_split: "value ordinal",
    openjson: "key value type",
    "json_each_text jsonb_each jsonb_each_text each": "key value",
    "numbers numbers_mt": "number",
  }).flatMap(([names, columns]) =>
    [...wordSet(names)].map((name) => [name, [...wordSet(columns)].map(plainIdentifier)] as const),
  ),
);

export function resolveTableFunction(source: TableFunction, item: FromItem, scope: Scope): Relation {
  const { call, position } = source;
  const { recorder } = scope;
  const name = call.name.at(-1)?.key ?? "";
  const spelled = item.columnAliases.length > 0 ? item.columnAliases : source.columns;
  recorder.noteCall(call.name, call.start);
  const found = recorder.session.findRoutine(call.name);
  const routine = found && (found.partial || found.resultColumns.length > 0) ? found : undefined;
  const given = routine ? callRoutine(routine, call.args, scope, call) : readOutside(call, scope);
  if (routine && given) recorder.rowEffects?.note(given.rows, scope.base, "unknown");
  if (given && spelled.length === 0) return given;
  if (given) return new DerivedRelation(namedColumns(given.columns(recorder.source, call), spelled), given);
  const fixed = FIXED_COLUMNS.get(name);
  const written = call.name.map(({ key }) => key).join(".");
  const isBuiltIn = fixed !== undefined || BUILT_IN.test(written);
  if (!isBuiltIn) noteUnknownRoutine(call.name, call, call.args, scope);

  const rows = new Flow();
  const base = new Flow();
  const passed: Column[] = [];
  const values = call.args.map((arg) => argumentValue(arg, scope, rows, base, passed));
  const all = new Flow(recorder.source, call);
  all.transparent = UNNESTS.has(name) || name.startsWith("explode") || name.startsWith("inline");
  all.certain = !WINDOWING.has(name);
  for (const value of values) all.add(value, "transformation");

  for (const key of call.steering) collect(key, scope, "conditional", all);
  // The rows multiply with the list's length, whether or not an element is selected.
  rows.add(new Flow(recorder.source, call).add(all, "join"), "identity");
  recorder.rowEffects?.note(rows, scope.base, isBuiltIn && base.inputs.length === 0 ? "expand" : "unknown");

  const counter = position ? [column(position, new Flow(recorder.source, call).add(all, "window"))] : [];
  const facts = { rows, base, starred: [] };
  if (spelled.length > 0) {
    const named = position?.key === "ordinality" && spelled.length > values.length ? spelled.slice(0, -1) : spelled;
    const flows = elementColumns(named.length, values, all, scope, call);
    const columns = named.map((alias, at) => column(alias, flows[at] ?? all));
    return new DerivedRelation(
      [...columns, ...counter.map((found) => column(spelled[named.length] ?? found, found.flow))],
      facts,
    );
  }

  if (fixed)
    return new DerivedRelation(
      fixed.map((alias) => column(alias, all)),
      facts,
    );
  // ClickHouse's ARRAY JOIN list: the list's name now means its element.
  const [list] = call.args;
  if (item.alias?.name === "" && list?.kind === "column")
    scope.locals = [...scope.locals, column(list.parts.at(-1) as Identifier, all)];
  if (source.defaultColumn && name.startsWith("explode"))
    return new DerivedRelation(
      [column(source.defaultColumn, all)],
      facts,
      MAP_ENTRY.map((entry) => column(entry, all)),
    );
  const columns = all.transparent ? fieldsOf(all, scope, call) : [...passed, wildcard(all)];
  return new DerivedRelation([...columns, ...counter], { ...facts, element: base.inputs.length > 0 ? null : all });
}

/** A table given as an argument passes its columns on, as far as we can tell. */
function argumentValue(arg: Expression, scope: Scope, rows: Flow, base: Flow, passed: Column[]): Flow {
  const inner = unlabelled(arg);
  if (inner.kind !== "subquery" || inner.use !== "table") return resolveValue(inner, scope);
  const relation = resolveQuery(inner.query, scope);
  rows.add(relation.rows, "identity");
  base.add(relation.base, "identity");
  const flow = new Flow();
  for (const found of relation.columns(scope.recorder.source, inner)) {
    flow.add(found.flow, "transformation");
    if (!isWildcard(found)) passed.push(found);
  }
  return flow;
}

/** `UNNEST(a, b) AS t (x, y)` pairs each list with a name, and a list of structs gives its fields in order. */
function elementColumns(count: number, values: readonly Flow[], all: Flow, scope: Scope, call: Call): Flow[] {
  if (!all.transparent) return [];
  if (values.length === count)
    return values.map((value) => carrier(scope.recorder.source, call).add(value, "transformation"));
  const fields = shapeOf(all) ? fieldsOf(all, scope, call) : [];
  return fields.length === count ? fields.map(({ flow }) => flow) : [];
}

/** The rows of a list that stands in FROM by itself: `FROM t, t.items`. */
export function elementsOf(list: Flow, scope: Scope, span: Span): Relation {
  const { source } = scope.recorder;
  const element = carrier(source, span).add(list, "transformation");
  const rows = new Flow(source, span).add(list, "join");
  scope.recorder.rowEffects?.note(rows, scope.base, "expand");
  return new DerivedRelation(fieldsOf(element, scope, span), { rows, base: NOTHING, starred: [], element });
}

/** A file's columns take the names that the SQL gives them. A query's are renamed in order. */
function namedColumns(given: readonly Column[], names: readonly Identifier[]): Column[] {
  const [only] = given;
  const isFile = given.length === 1 && only?.flow.origin?.table.kind === "file";
  return isFile ? names.map((name) => column(name, field(only.flow, name, null, null))) : renameColumns(given, names);
}
