// Functions in a FROM list.

import { wordSet } from "../model/collections.ts";
import {
  type Call,
  type Expression,
  type FromItem,
  type Identifier,
  plainIdentifier,
  type Span,
  type TableFunction,
} from "../sql/ast.ts";
import { callRoutine } from "./calls.ts";
import { collect, methodReceiver, resolveValue } from "./expressions.ts";
import { carrier, either, Flow, NOTHING, shapeOf } from "./flow.ts";
import { resolveQuery } from "./queries.ts";
import { type Column, column, DerivedRelation, isWildcard, type Relation, wildcard } from "./relation.ts";
import type { Scope } from "./scope.ts";
import { renameColumns } from "./select-list.ts";
import { fieldsOf } from "./stars.ts";
import { constantTexts, mentionedNames } from "./texts.ts";

const FILE_READERS =
  /^(?:read_\w+|(?:parquet|csv|delta|iceberg|sqlite|postgres|mysql)_scan|st_read|cloud_files|s3|s3cluster|gcs|url|file|hdfs|azureblobstorage|mysql|postgresql|remote|remotesecure|jdbc|odbc|openrowset|opendatasource)$/;
/** They run SQL, given as a string, on another server or in another way. */
const QUERY_RUNNERS = wordSet(
  "openquery external_query dblink crosstab result_scan query query_table to_query postgres_query mysql_query",
);
const UNNESTS = wordSet("unnest table rows");

const FIXED_COLUMNS: ReadonlyMap<string, readonly Identifier[]> = new Map(
  Object.entries({
    flatten: "seq key path index value this",
    "split_to_table strtok_split_to_table": "seq index value",
    string_split: "value ordinal",
    openjson: "key value type",
    "json_each json_each_text jsonb_each jsonb_each_text each": "key value",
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
  const routine = recorder.session.findRoutine(call.name);
  const given = routine
    ? callRoutine(routine, call.args, scope, call)
    : FILE_READERS.test(name)
      ? readFile(call, scope)
      : null;
  if (given)
    return spelled.length > 0
      ? new DerivedRelation(renameColumns(given.columns(recorder.source, call), spelled), given)
      : given;
  if (QUERY_RUNNERS.has(name)) noteRemoteQuery(call, scope);

  const rows = new Flow();
  const base = new Flow();
  const passed: Column[] = [];
  // The first argument of OPENQUERY is a server, not a column.
  const values = (name === "openquery" ? [] : call.args).map((arg) => argumentValue(arg, scope, rows, base, passed));
  const all = new Flow(recorder.source, call);
  all.transparent = UNNESTS.has(name) || name.startsWith("explode") || name.startsWith("inline");
  for (const value of values) all.add(value, "transformation");
  if (call.name.length > 1) all.add(methodReceiver(call, scope), "transformation");
  for (const key of call.steering) collect(key, scope, "conditional", all);
  // The rows multiply with the list's length, whether or not an element is selected.
  rows.add(new Flow(recorder.source, call).add(all, "join"), "identity");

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
  const fixed = recorder.session.options.dialect.quotedFallsBackToString ? undefined : FIXED_COLUMNS.get(name);
  if (fixed)
    return new DerivedRelation(
      fixed.map((alias) => column(alias, all)),
      facts,
    );
  // ClickHouse's ARRAY JOIN list: the list's name now means its element.
  const [list] = call.args;
  if (item.alias?.name === "" && list?.kind === "column")
    scope.locals = [...scope.locals, column(list.parts.at(-1) as Identifier, all)];
  const columns = all.transparent ? fieldsOf(all, scope, call) : [...passed, wildcard(all)];
  return new DerivedRelation([...columns, ...counter], { ...facts, element: passed.length > 0 ? null : all });
}

/** A table given as an argument passes its columns on, as far as we can tell. */
function argumentValue(arg: Expression, scope: Scope, rows: Flow, base: Flow, passed: Column[]): Flow {
  const inner = arg.kind === "labelled" ? arg.value : arg;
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
  return new DerivedRelation(fieldsOf(element, scope, span), { rows, base: NOTHING, starred: [], element });
}

function readFile(call: Call, scope: Scope): Relation {
  const { recorder } = scope;
  const [first] = call.args;
  const listed = first?.kind === "operation" && first.operator === "array" ? first.operands : first ? [first] : [];
  const paths = listed.flatMap((arg) => {
    const texts = constantTexts(arg.kind === "labelled" ? arg.value : arg, scope);
    return texts.exact ? texts.values : [];
  });
  const relations = (paths.length > 0 ? paths : [`a file read by ${call.name.at(-1)?.name}`]).map((path) =>
    recorder.read(recorder.session.names.file(path), call),
  );
  const merged = (pick: (relation: Relation) => Flow): Flow => either(relations.map(pick));
  const star = wildcard(merged(({ wildcards }) => wildcards[0]?.flow ?? NOTHING));
  return new DerivedRelation([star], {
    rows: merged(({ rows }) => rows),
    base: merged(({ base }) => base),
    starred: [],
  });
}

function noteRemoteQuery(call: Call, scope: Scope): void {
  const { recorder } = scope;
  recorder.gap("dynamic-sql", call, {
    message: `${call.name.at(-1)?.name} gives the rows of a query that is not read here`,
    fix: "Declare what it reads as a step in lineage.yaml.",
    touches: [],
    mentions: mentionedNames(recorder.source.text.slice(call.start, call.end)),
  });
}
