// Table functions that read a file, another server's table, or a query in a string.

import { wordSet } from "../../model/collections.ts";
import {
  type Call,
  type Expression,
  type Identifier,
  NONE,
  plainIdentifier,
  type Query,
  unlabelled,
} from "../../sql/ast.ts";
import { findDialect } from "../../sql/dialects.ts";
import { parseScript } from "../../sql/grammar/script.ts";
import type { SqlText } from "../../sql/sql-text.ts";
import { either, Flow, NOTHING, uncertain } from "../flow/flow.ts";
import { asStruct, column, DerivedRelation, type Relation, wildcard } from "../flow/relation.ts";
import { range, Scope } from "../names/scope.ts";
import { splitName } from "../names/table-names.ts";
import { constantTexts, mentionedNames, onlyText } from "../routine/constant-strings.ts";
import { collect, resolveValue } from "./expressions.ts";
import { resolveQuery } from "./queries.ts";

const FILE_READERS =
  /^(?:read_\w+|(?:parquet|csv|delta|iceberg|sqlite|postgres|mysql)_scan|st_read|cloud_files|s3|s3cluster|gcs|url|file|hdfs|azureblobstorage|mysql|postgresql|jdbc|odbc|openrowset|opendatasource)$/;
/** The first argument names a server, and the second is its query. */
const REMOTE_QUERIES = wordSet("openquery external_query dblink postgres_query mysql_query");
const LOCAL_QUERIES = wordSet("query to_query crosstab result_scan");
/** ClickHouse's, which name a table of its cluster after the servers. */
const CLUSTER_TABLES = wordSet("remote remotesecure cluster clusterallreplicas");
/** The other server's dialect is not stated. */
const LIKELY_DIALECTS = ["ansi", "mysql", "tsql"];
/** What Delta's `table_changes` adds to a table's own. */
const CHANGE_COLUMNS = ["_change_type", "_commit_version", "_commit_timestamp"].map(plainIdentifier);
const LOOKUPS = /^(?:dictget|joinget|dicthas$)/;
const MAX_DEPTH = 3;

/** Null for any other function. */
export function readOutside(call: Call, scope: Scope): Relation | null {
  const name = call.name.at(-1)?.key ?? "";
  const [first, second, third] = call.args.map(unlabelled);
  if (FILE_READERS.test(name)) return readFiles(call, scope);
  if (REMOTE_QUERIES.has(name)) return readQuery(call, second, first ? serverName(first, scope) : NONE, scope);
  const asksForLast = first?.kind === "call" && first.name[0]?.key === "last_query_id" && first.args.length === 0;
  const { lastResult } = scope.recorder.session;
  if (name === "result_scan" && asksForLast && lastResult) return lastResult;
  if (LOCAL_QUERIES.has(name)) {
    const relation = readQuery(call, first, NONE, scope);
    return name === "crosstab"
      ? new DerivedRelation([wildcard(new Flow().add(asStruct(relation, null, null), "aggregation"))], relation)
      : relation;
  }
  const written =
    name === "query_table" || name === "table_changes" ? first : CLUSTER_TABLES.has(name) ? second : undefined;
  if (!written) return null;
  const parts = [...nameIn(written, scope)];
  if (parts.length === 1 && third && written === second) parts.push(...nameIn(third, scope));
  if (parts.length === 0) return unreadQuery(call, scope);
  const table = scope.recorder.read(scope.recorder.session.names.table(parts), call);
  if (name !== "table_changes") return table;
  const added = CHANGE_COLUMNS.map((each) => column(each, NOTHING));
  return new DerivedRelation([...table.columns(scope.recorder.source, call), ...added], table);
}

/** ClickHouse's `dictGet('d', 'column', key)` and `joinGet`. Null for any other function. */
export function lookUp(call: Call, name: string, scope: Scope): Flow | null {
  const [table, attribute, ...keys] = LOOKUPS.test(name) ? call.args : NONE;
  const parts = table ? nameIn(table, scope) : NONE;
  if (!attribute || parts.length === 0) return null;
  const { recorder } = scope;
  const relation = recorder.read(recorder.session.names.table(parts), call);
  const flow = new Flow(recorder.source, call).add(relation.rows, "identity");
  const isOneColumn = name !== "dicthas" && attribute.kind === "literal";
  const [wanted] = isOneColumn ? nameIn(attribute, scope) : NONE;
  const value = wanted && scope.among([range(NONE, relation)], wanted, call);
  flow.add(value ?? uncertain(asStruct(relation, recorder.source, call)), "transformation");
  // The last argument of dictGetOrDefault is a value, and the others choose the row.
  const fallback = name.endsWith("ordefault") ? keys.pop() : undefined;
  for (const key of [attribute, ...keys]) collect(key, scope, "conditional", flow);
  return fallback ? flow.add(resolveValue(fallback, scope), "transformation") : flow;
}

function nameIn(argument: Expression, scope: Scope): readonly Identifier[] {
  const text = onlyText(constantTexts(argument, scope));
  if (text !== undefined) return splitName(text, scope.recorder.session.options.dialect);
  return argument.kind === "column" ? argument.parts : NONE;
}

/** A connection string holds credentials, so only its database is kept. */
function serverName(argument: Expression, scope: Scope): readonly Identifier[] {
  const text = onlyText(constantTexts(argument, scope)) ?? "";
  if (!/[=@?]/.test(text)) return nameIn(argument, scope);
  return splitName(/\bdbname=(\w+)/.exec(text)?.[1] ?? "remote", scope.recorder.session.options.dialect);
}

function readFiles(call: Call, scope: Scope): Relation {
  const { recorder } = scope;
  const [first] = call.args.map(unlabelled);
  const listed = first?.kind === "operation" && first.operator === "array" ? first.operands : first ? [first] : [];
  const paths = listed.flatMap((path) => onlyText(constantTexts(path, scope)) ?? []);
  const relations = (paths.length > 0 ? paths : [`a file read by ${call.name.at(-1)?.name}`]).map((path) =>
    recorder.read(recorder.session.names.file(path), call),
  );
  const merged = (pick: (relation: Relation) => Flow): Flow => either(relations.map(pick));
  const star = wildcard(merged(({ wildcards }) => wildcards[0]?.flow ?? NOTHING));
  return new DerivedRelation([star], {
    rows: merged(({ rows }) => rows),
    base: merged(({ base }) => base),
    starred: NONE,
  });
}

/** The tables of a query on another server get the server's name before their own. */
function readQuery(call: Call, sql: Expression | undefined, server: readonly Identifier[], scope: Scope): Relation {
  const { recorder } = scope;
  const { session } = recorder;
  const text = sql && session.dynamicDepth < MAX_DEPTH ? onlyText(constantTexts(sql, scope)) : undefined;
  const source = sql && text !== undefined ? recorder.source.embed(text, sql.start, sql.kind === "literal") : undefined;
  const query = source && parseOneQuery(source, server.length > 0 ? LIKELY_DIALECTS : [session.options.dialect.name]);
  if (!source || !query) return unreadQuery(call, scope);
  const outerServer = session.names.server;
  session.dynamicDepth++;
  session.names.server = [...outerServer, ...server];
  try {
    return recorder.within(source, () => resolveQuery(query, new Scope(recorder, null)));
  } finally {
    session.dynamicDepth--;
    session.names.server = outerServer;
  }
}

function parseOneQuery(source: SqlText, dialects: readonly string[]): Query | undefined {
  for (const dialect of dialects) {
    const [statement, another] = parseScript(source, findDialect(dialect));
    if (statement?.node.kind === "query" && !another && statement.skipped.length === 0) return statement.node.query;
  }
  return undefined;
}

function unreadQuery(call: Call, scope: Scope): Relation {
  const { recorder } = scope;
  recorder.gap("dynamic-sql", call, {
    cause: recorder.dynamicCause(call),
    message: `${call.name.at(-1)?.name} gives the rows of a query that could not be read`,
    fix: "Declare what it reads as a step in lineage.yaml.",
    touches: [],
    mentions: call.args.flatMap((arg) => constantTexts(unlabelled(arg), scope).values.flatMap(mentionedNames)),
  });
  return new DerivedRelation([wildcard(NOTHING)]);
}
