// What a logged query adds to the graph.

import { unique } from "../../model/collections.ts";
import type { DatasetRef } from "../../model/dataset.ts";
import { digest } from "../../model/digest.ts";
import type { InputGap, InputStep } from "../../model/input.ts";
import { keyFor } from "../../model/keys.ts";
import { endsWithParts } from "../../model/names.ts";
import { isoTime, type Runs } from "../../model/runs.ts";
import { SCRATCH } from "../../resolve/flow/table.ts";
import { splitName } from "../../resolve/names/table-names.ts";
import type { Catalog, ResolvedScript, RoutineSummary } from "../../resolve/resolved.ts";
import { mentionedNames } from "../../resolve/routine/constant-strings.ts";
import { type Interlude, runStatements } from "../../resolve/statements.ts";
import { CUT_SHORT } from "../../resolve/unread.ts";
import { NONE } from "../../sql/ast.ts";
import { type Dialect, findDialect } from "../../sql/dialects.ts";
import { readTables } from "../../sql/second-reader.ts";
import { SqlText } from "../../sql/sql-text.ts";
import type { StatementNode } from "../../sql/statements.ts";
import type { BuiltFacts } from "../facts.ts";
import { readScripts } from "../script/read-script.ts";
import type { Script } from "../script/script.ts";
import { gatherScript } from "../script/script-facts.ts";
import type { Sink } from "./entry.ts";
import type { SessionDefaults } from "./replay/connection.ts";
import type { Name, QualifiedStatement } from "./replay/qualifier.ts";
import type { ReplayedQuery } from "./replay/sequences.ts";
import { resolveReport } from "./reports/resolve-report.ts";
import { SOME_NUMBER } from "./shapes/shape.ts";
import type { StatementText } from "./shapes/statements.ts";
import { suspectedScriptGaps } from "./suspected-scripts.ts";

/** Enough to analyse a logged query again when the tables that it uses change. */
export interface QueryScript {
  readonly dialect: string;
  readonly statements: readonly (StatementText & SessionDefaults)[];
  readonly scratch: readonly Name[];
  readonly sink?: Sink | undefined;
  readonly doubtful: boolean;
  /** Set for an INSERT of constants, with whether it has several rows. */
  readonly literalRows?: "one" | "several" | undefined;
  /** As in `ReplayedQuery`. */
  readonly readBefore?: QueryScript["statements"] | undefined;
}

export interface LoggedQuery {
  readonly id: string;
  readonly script: QueryScript;
  readonly runs: Runs;
}

export function loggedQuery({
  sequence,
  sink,
  doubtful,
  count,
  total,
  first,
  lastTime,
  actors,
  readBefore,
}: ReplayedQuery): LoggedQuery {
  const { statements, scratch } = sequence;
  const values = statements.length === 1 ? statements[0]?.logged.values : undefined;
  // Totals have every constant turned into a parameter.
  const isLiteral = values && (!values.bound || (first.outcome === "total" && values.several));
  const script: QueryScript = {
    dialect: first.actor.dialect,
    statements: statements.map(textOf),
    readBefore: readBefore.length > 0 ? readBefore.map(textOf) : undefined,
    scratch,
    sink,
    doubtful,
    literalRows: isLiteral ? (values.several ? "several" : "one") : undefined,
  };
  const { file, line, id, time } = first;
  const everyone = (role: "user" | "client"): string[] =>
    unique([...actors].flatMap((actor) => actor[role] ?? [])).sort();
  const runs = {
    count: Math.max(count, total),
    first: isoTime(time),
    last: isoTime(lastTime),
    users: everyone("user"),
    clients: everyone("client"),
    file,
    line,
    query: id ?? undefined,
  };
  return { id: `log:${sink ? digest([sequence.key, sink.name]) : sequence.key}`, script, runs };
}

function textOf({ logged, context }: QualifiedStatement): StatementText & SessionDefaults {
  const { sql, report, unread, cut, mayHideColumns } = logged;
  return { sql, report, unread, cut, mayHideColumns, ...context };
}

interface QueryFacts extends BuiltFacts {
  readonly routines: readonly RoutineSummary[];
}

const STANDARD_INPUT = keyFor("import", "standard input");
const USAGE: DatasetRef = { name: "(usage)", key: keyFor("query", "(usage)"), kind: "query" };

export function queryFacts(id: string, query: QueryScript, catalog: Catalog): QueryFacts {
  const script = resolveQueryScript(query, catalog);
  const { sink, literalRows } = query;
  const result = !sink
    ? USAGE
    : sink.kind === "dashboard"
      ? { ...sink, key: sink.name.toLowerCase() }
      : { name: sink.name, key: keyFor("export", sink.name), kind: "file" };
  const facts = gatherScript(script, id, { result, isInOrder: !query.doubtful });
  if (query.statements.some(({ mayHideColumns }) => mayHideColumns)) facts.gaps.push(...quotedWordGaps(facts.steps));
  const selects = (query.readBefore ?? []).map((select) =>
    resolveQueryScript({ ...query, statements: [select], scratch: [] }, catalog),
  );
  // A load from a named file has a gap of its own, and can be paired with an export.
  const suspected = facts.transfers.every(({ from }) => from === STANDARD_INPUT)
    ? suspectedScriptGaps(
        facts.steps,
        selects,
        literalRows === "several" || query.scratch.length + facts.transfers.length > 0,
      )
    : [];
  for (const use of literalRows ? facts.uses.values() : [])
    if (use.filled) Object.assign(use, { filled: undefined, literalRows });
  for (const { reads, writes } of facts.steps)
    if (writes.includes(result.key)) for (const key of reads) facts.at(key).selected = true;
  facts.writers = facts.writers.filter(({ writes }) => !writes.includes(result.key));
  // A report of the tables under a view is no statement that ran, so `drift` must pass over it.
  facts.steps = facts.steps.map((step) => (step.action === "reported" ? { ...step, reported: true } : step));
  // A plain SELECT is usage of what it reads, and no step.
  facts.steps = facts.steps.filter(({ writes }) => !writes.includes(USAGE.key));
  facts.uses.delete(USAGE.key);
  if (facts.uses.has(result.key)) facts.at(result.key).filled = true;
  const built = facts.finish();
  const suspectedScripts = suspected.length > 0 ? suspected : undefined;
  return { ...built, facts: { ...built.facts, suspectedScripts }, routines: script.routines };
}

function quotedWordGaps(steps: readonly InputStep[]): InputGap[] {
  const touches = steps.flatMap(({ reads, writes }) => [
    ...reads.map((dataset) => ({ dataset, hides: "downstream" as const })),
    ...writes.filter((dataset) => dataset !== USAGE.key).map((dataset) => ({ dataset })),
  ]);
  if (touches.length === 0) return [];
  return [
    {
      kind: "ambiguous-column",
      cause: { type: "quoted-word" },
      message: "A word in double quotes could be a column or a value, so it was not stored",
      fix: "Put the table's name before such a column, and write values in single quotes. If double quotes hold only names in this warehouse, import the log with its --dialect.",
      touches,
    },
  ];
}

function resolveQueryScript(query: QueryScript, catalog: Catalog): ResolvedScript {
  const dialect = findDialect(query.dialect);
  const parts = query.statements.flatMap((statement) => partsOf(statement, dialect));
  const script = readScripts(parts, {
    dialect,
    catalog,
    defaults: { guess: true },
    details: true,
    parametersAreValues: true,
    secondReader: readTables,
  });
  const datasets = [...script.datasets.values()];
  for (const { written, full } of query.scratch) {
    const exact = datasets.filter(({ key }) => key === written || key === full);
    for (const ref of exact.length > 0 ? exact : datasets.filter(({ key }) => endsWithParts(key, written)))
      ref.kind = SCRATCH;
  }
  const shown = <Text extends string | undefined>(text: Text): Text => text?.replaceAll(SOME_NUMBER, "?") as Text;
  // A connection string or a command is a value, so the shape has lost it. The table's name keeps two such places apart.
  const unnamed = script.datasets.get("./?");
  const table = datasets.find((ref) => ref !== unnamed)?.name ?? "a query";
  const renamed = unnamed
    ? [["./?", { name: `a system outside, for ${table}`, key: unnamed.key, kind: "file" }] as const]
    : [];
  const last = query.statements.at(-1);
  const read = last?.report ? (script.statements.at(-1)?.reads ?? []) : [];
  const touches = read.map((dataset) => ({ dataset, hides: "downstream" as const }));
  // Cut text may still parse, without the sources that came after the cut.
  const cutGap: InputGap[] =
    last?.cut && !last.unread
      ? [{ ...CUT_SHORT, cause: { type: "cut-entry" }, touches, mentions: mentionedNames(last.sql) }]
      : [];
  return {
    ...script,
    datasets: new Map([...script.datasets, ...renamed]),
    statements: script.statements.map((statement, at) => ({
      ...statement,
      edges: statement.edges.map((edge) => ({
        ...edge,
        certain: edge.certain && !query.doubtful,
        expression: shown(edge.expression),
        line: undefined,
      })),
      gaps: [...statement.gaps, ...(at === script.statements.length - 1 ? cutGap : [])].map((gap) => ({
        ...gap,
        excerpt: gap.excerpt?.split("\n")[0]?.replaceAll(SOME_NUMBER, "?"),
      })),
    })),
  };
}

/** A USE that sets the connection's defaults, then the statement. */
function partsOf(
  { sql, report, unread, cut, database, schemas }: QueryScript["statements"][number],
  dialect: Dialect,
): (Script | Interlude)[] {
  const lineOf = (): number => 1;
  const whole = { start: 0, end: sql.length };
  const statement =
    (node: StatementNode): Interlude =>
    (session) =>
      runStatements([{ ...whole, node, source: new SqlText(sql, lineOf), skipped: NONE }], session);
  const use = statement({
    kind: "use",
    database: splitName(database ?? "", dialect)[0] ?? null,
    schemas: schemas.length > 0 || database === null ? schemas.flatMap((schema) => splitName(schema, dialect)) : null,
  });
  if (report) return [use, (session) => resolveReport(report, session)];
  if (unread === undefined) return [use, { text: sql, lineOf, dialect }];
  return [use, statement({ kind: "unreadable", cause: cut ? "truncated" : "syntax", reason: unread, at: whole })];
}
