// Rendering a node's template into SQL, as `dbt compile` would with a warehouse.

import { getOrAdd, wordSet } from "../../../model/collections.ts";
import { digest } from "../../../model/digest.ts";
import type { Dialect } from "../../../sql/dialects.ts";
import { parseScript } from "../../../sql/grammar/script.ts";
import { tokensOf } from "../../../sql/lexer.ts";
import { SqlText } from "../../../sql/sql-text.ts";
import { type Piece, piecesOf } from "../../../template/pieces.ts";
import { isGiven, textOf } from "../../../template/values.ts";
import { type Variants, variantsOf } from "../../../template/variants.ts";
import { writtenCalls } from "../../../template/written-calls.ts";
import {
  type CompiledNode,
  type Dependency,
  type Fields,
  fieldsOf,
  listOf,
  type OtherSql,
  type Sql,
  textIn,
} from "../node.ts";
import { withQualifiedStars } from "../stand-ins/stars.ts";
import { JinjaContext } from "./context.ts";
import { type ColumnSource, NodeRendering, type Project, type Subject } from "./node-rendering.ts";
import { type OtherRuns, otherRuns, type Renderable } from "./other-runs.ts";
import { templateProblems, unresolvedProblem } from "./problems.ts";

/** The settings that decide which rows a model or a snapshot ends up with. */
const ROW_SETTINGS = wordSet(`materialized unique_key incremental_strategy incremental_predicates merge_update_columns
  merge_exclude_columns on_schema_change partition_by event_time lookback strategy check_cols updated_at hard_deletes
  invalidate_hard_deletes`);

export type Compilation = Pick<
  CompiledNode,
  "queries" | "statements" | "otherRuns" | "dependencies" | "problems" | "approximate" | "digest"
> & {
  /** The SQL depends on which columns are known. */
  readonly askedColumns?: boolean;
  /** What `config()` is given in other runs. */
  readonly otherConfigs?: readonly Fields[];
};

export type Attempts<Result> = Variants<Result> & { readonly renderings: readonly NodeRendering[] };

/** A node's template, or a Python model's program. */
export interface Code {
  readonly text: string;
  readonly line: number;
  readonly pieces: readonly Piece[];
}

const WRITING_WORDS = wordSet("INSERT UPDATE DELETE MERGE CREATE ALTER DROP TRUNCATE COPY UNLOAD EXPORT CALL EXECUTE");

export function codeAt(text: string, line: number): Code {
  return { text, line, pieces: piecesOf(text, line) };
}

/** Runs `work` for each way that a template can go. `renderings` record what each way did, even one that failed. */
export function attempts<Result>(
  project: Project,
  subject: Subject,
  work: (context: JinjaContext) => Result,
  columns?: ColumnSource,
): Attempts<Result> {
  const renderings: NodeRendering[] = [];
  const variants = variantsOf((run) => {
    const rendering = new NodeRendering(project, subject, run, columns);
    renderings.push(rendering);
    return work(new JinjaContext(rendering));
  });
  return { ...variants, renderings };
}

export function compile(
  code: Code | undefined,
  project: Project,
  subject: Subject,
  columns: ColumnSource,
  line: number,
): Compilation {
  const { dialect } = project;
  const others: OtherRuns[] = [];
  const rendered = (role: OtherSql["role"], text: string, work: (context: JinjaContext) => Sql): Attempts<Sql> => {
    const pieces = role === "query" ? code?.pieces : undefined;
    const render: Renderable["render"] = (unsettled) =>
      attempts(project, { ...subject, pieces, unsettled }, work, columns);
    const usual = render();
    // An installed package has switches by the dozen, and the project has set those that it wants.
    const other =
      subject.package === project.name && otherRuns({ role, written: { text, lines: [line] }, render }, usual, project);
    if (other) others.push(other);
    return usual;
  };
  const body = code && rendered("query", code.text, (context) => context.render(code));
  const hooks = hooksOf(subject.config).map((hook) =>
    rendered("statement", hook, (context) => ({ text: textOf(context.evaluate(hook)), lines: [line] })),
  );
  const renderings = [body ?? [], hooks].flat().flatMap((attempt) => attempt.renderings);
  const statements = [
    ...hooks.flatMap(({ variants }) => variants.flatMap(({ result }) => result ?? [])),
    ...renderings.flatMap(({ sent }) => sent.filter(({ text }) => mayWrite(text, dialect))),
  ];
  const distinct = <Each extends Sql>(all: readonly Each[]): Each[] =>
    [...new Map(all.map((sql) => [sql.text, sql])).values()].map((sql) => ({
      ...sql,
      text: withQualifiedStars(sql.text, dialect),
    }));
  const dependencies = new Map<string, Dependency>();
  for (const found of [
    ...renderings.flatMap((rendering) => rendering.dependencies),
    ...(code ? writtenDependencies(code, project, subject) : []),
    ...others.flatMap((other) => other.dependencies),
  ])
    getOrAdd(dependencies, found.table.resource.key, () => ({
      ...found,
      inspected: renderings.some(({ inspected }) => inspected.has(found.table)) || undefined,
    }));
  const unresolved = [...new Map(renderings.flatMap((rendering) => [...rendering.unresolved]))].map(
    ([written, { name, line }]) => {
      // dbt would refuse it, unless it is in a branch that dbt does not take.
      const isAlwaysCalled = body?.renderings.every((rendering) => rendering.unresolved.has(written)) ?? false;
      return unresolvedProblem(written, name, line, isAlwaysCalled && project.lacks(name));
    },
  );
  const queries = distinct(body?.variants.flatMap(({ result }) => result ?? []) ?? []);
  const problems = [
    ...(body ? templateProblems(body, code) : []),
    ...hooks.flatMap((hook) => templateProblems(hook)),
    ...unresolved,
    ...others.flatMap((other) => other.problems),
  ];
  const usual = new Set([...queries, ...distinct(statements)].map(({ text }) => text));
  const otherSql = distinct(others.flatMap(({ sql }) => sql)).filter(({ text }) => !usual.has(text));
  const otherRenderings = others.flatMap((other) => other.renderings);
  const isRendered = queries.length > 0 && !problems.some(({ reshapes }) => reshapes);
  return {
    queries,
    statements: distinct(statements),
    otherRuns: otherSql.length > 0 ? otherSql : undefined,
    otherConfigs: otherRenderings.flatMap(({ configs }) => configs),
    dependencies: [...dependencies.values()],
    problems,
    digest: code && digest([[...ROW_SETTINGS].map((key) => subject.config[key]), isRendered || code.text]),
    approximate: renderings.some(({ approximate }) => approximate),
    askedColumns: [...renderings, ...otherRenderings].some(({ inspected }) => inspected.size > 0),
  };
}

function hooksOf(config: Fields): string[] {
  return [config["pre-hook"], config["post-hook"]]
    .flatMap(listOf)
    .flatMap((hook) => textIn(fieldsOf(hook).sql ?? hook) ?? []);
}

/**
 * Macros mostly send queries, which are no steps. The resolver tells those from writes, but a query that cannot be
 * parsed would be a false gap. So SQL that cannot be parsed counts only if it has a keyword that writes.
 */
function mayWrite(sql: string, dialect: Dialect): boolean {
  const isRead = [...parseScript(new SqlText(sql), dialect)].every(({ node }) => node.kind !== "unreadable");
  return isRead || tokensOf(sql, dialect).some(({ key }) => WRITING_WORDS.has(key));
}

/** Each `ref` and `source` that is written with constants, whether or not a rendering comes to it. */
export function writtenDependencies({ pieces }: Code, project: Project, subject: Subject): Dependency[] {
  return writtenCalls(pieces, "ref", "source").flatMap(({ name: call, args, named, line }): Dependency[] => {
    if (!args.every((arg) => typeof arg === "string")) return [];
    const [name = "", owner] = args.toReversed();
    const version = named.get("version") ?? named.get("v");
    const relation =
      call === "source"
        ? project.source(owner ?? "", name)
        : project.ref(name, owner, isGiven(version) ? String(version) : undefined, subject.package);
    return relation?.table ? [{ table: relation.table, line, unreached: true }] : [];
  });
}
