// Tables and columns that nothing is seen to use, and whether that is enough to drop them.

import { ACTIONS } from "../../model/action.ts";
import { compareText, groupBy, unique } from "../../model/collections.ts";
import type { Constraint, Dataset } from "../../model/dataset.ts";
import { type Endpoint, type GraphEdge, STAR } from "../../model/edge.ts";
import { GAP_KINDS, type GraphGap } from "../../model/gap.ts";
import type { GraphReader, SurveyReader } from "../../model/graph-reader.ts";
import { seriesOf } from "../../model/migrations.ts";
import type { Activity, ImportedLog } from "../../model/runs.ts";
import { ownEdges } from "../impact/breaks.ts";
import { type Grounds, groundsOf, hides } from "../walk/evidence.ts";
import { columnUsage } from "../walk/usage.ts";

export interface UnusedOptions {
  /** How far back a read counts. 90 by default. */
  readonly days?: number | undefined;
  /** Also list the unused columns of tables that are in use. */
  readonly columns?: boolean | undefined;
  /** The end of the period. Now, by default. */
  readonly until?: Date | undefined;
}

export interface Idle extends Endpoint {
  readonly kind: string;
  readonly owner?: string | undefined;
  /** The last logged SELECT, which is before the period. */
  readonly lastRead?: string | undefined;
  readonly safeToDrop: boolean;
  /** Why it is not safe. */
  readonly reasons: readonly string[];
  /** The ids of the gaps that touch it. */
  readonly gaps: readonly string[];
}

export interface Unused extends Grounds {
  readonly period: { readonly days: number; readonly first: string; readonly last: string };
  /** Nothing is downstream, nothing read it in the period, and no gap touches it. */
  readonly unused: readonly Idle[];
  /** Nothing is seen to use it, but a gap could hide a reader. */
  readonly cannotTell: readonly Idle[];
  /** Why none of them is safe to drop. */
  readonly doubts: readonly string[];
}

const DAY_MS = 86_400_000;
/** A log's period runs from its first statement to its last, so a quiet day may pass between two that leave nothing out. */
const QUIET_MS = 1.5 * DAY_MS;

export function unused(graph: SurveyReader, { days = 90, columns = false, until = new Date() }: UnusedOptions): Unused {
  const since = until.getTime() - days * DAY_MS;
  const isRecent = (reads: Activity | undefined): boolean =>
    reads !== undefined && (reads.last === undefined || Date.parse(reads.last) >= since);
  const isTable = (dataset: Dataset): boolean =>
    (dataset.kind === "table" || dataset.kind === "view") && !isDropped(dataset);
  const ends = graph.leaves();
  const tested = onlyTested(graph, ends);
  const leaves = [...ends, ...[...tested.keys()].flatMap((name) => graph.dataset(name) ?? [])].sort((a, b) =>
    compareText(a.name, b.name),
  );
  const leafNames = new Set(leaves.map(({ name }) => name));
  const tables = (columns ? graph.datasets() : leaves).filter(isTable);
  const selected = graph.datasetsWith("usage").filter(isTable);
  const doubts = generalDoubts(graph, selected, since, until.getTime());
  const logged = new Set(selected.map(({ name }) => databaseOf(name)));
  const met: GraphGap[] = [];
  const idle = (table: Dataset, column: string | null, reads: Activity | undefined): Idle => {
    const { name, kind, owner } = table;
    const gaps = graph.gapsAt(name).filter((gap) => mayHideReader(gap, name, column));
    const database = databaseOf(name);
    const reasons = [
      ...unique(gaps.map((gap) => `${gap.kind} touches it`)),
      ...(table.constraints ?? [])
        .filter((constraint) => needsIt(constraint, column))
        .slice(0, 3)
        .map((constraint) => `a ${constraint.kind} depends on it (${constraint.file}:${constraint.line})`),
      ...(column === null && tested.has(name) ? [`${tested.get(name)} tests it, and must go first`] : []),
      ...(column === null ? [] : writersOf(graph, { dataset: name, column })),
      ...doubts,
      ...(doubts.length === 0 && database !== "" && !logged.has(database)
        ? [`the logs show no SELECT in ${database}`]
        : []),
    ];
    met.push(...gaps);
    return {
      dataset: name,
      column,
      kind,
      owner,
      lastRead: reads?.last,
      safeToDrop: reasons.length === 0,
      reasons,
      gaps: gaps.map(({ id }) => id),
    };
  };
  const found = tables.flatMap((table) => {
    if (leafNames.has(table.name) && !isRecent(table.usage)) return [idle(table, null, table.usage)];
    if (!columns || isRecent(columnUsage(table.usage, STAR))) return [];
    return unreadColumns(table, graph.edgesAt(table.name, "downstream"))
      .filter((column) => !isRecent(columnUsage(table.usage, column)))
      .map((column) => idle(table, column, columnUsage(table.usage, column)));
  });
  return {
    period: { days, first: new Date(since).toISOString(), last: until.toISOString() },
    unused: found.filter(({ gaps }) => gaps.length === 0),
    cannotTell: found.filter(({ gaps }) => gaps.length > 0),
    doubts,
    ...groundsOf(graph, met),
  };
}

/** A table that only dbt's tests read serves nobody. Each comes with one of those tests. */
function onlyTested(graph: GraphReader, leaves: readonly Dataset[]): Map<string, string> {
  const tests = new Set(leaves.filter(({ kind }) => kind === "test").map(({ name }) => name));
  const tested = new Map(
    [...tests].flatMap((test) => graph.edgesAt(test, "upstream").map(({ from }) => [from.dataset, test] as const)),
  );
  const hasNoOtherReader = (table: string): boolean =>
    graph.edgesAt(table, "downstream").every(({ to }) => to.dataset === table || tests.has(to.dataset));
  return new Map([...tested].filter(([table]) => hasNoOtherReader(table)));
}

function isDropped({ removals = [] }: Dataset): boolean {
  return removals.some(({ column, file }) => column === null && seriesOf(file) !== undefined);
}

/** An index goes with its column, and most other constraints with their table. A foreign key with no list may mean any column. */
function needsIt({ kind, words }: Constraint, column: string | null): boolean {
  return (
    kind !== "index" &&
    (column === null
      ? kind === "foreign key" || kind === "type"
      : words.includes(column.toLowerCase()) || (words.length === 0 && kind === "foreign key"))
  );
}

function mayHideReader(gap: GraphGap, table: string, column: string | null): boolean {
  // A column that a star or a guess may read has an edge already. A missing one may be this one, misspelt.
  if (gap.kind === "missing-column") return column !== null && gap.datasets.includes(table);
  return (
    (GAP_KINDS[gap.kind].grain === "dataset" || (column !== null && gap.kind !== "unexpanded-star")) &&
    hides(gap, table, "downstream", column ?? undefined)
  );
}

/** A load that names a column, or fills it by position, fails without it. */
function writersOf(graph: GraphReader, subject: Endpoint): string[] {
  const ids = unique(ownEdges(graph, subject).map(({ step }) => step));
  return (ids.length === 0 ? [] : graph.stepsNamed(ids))
    .filter(({ action }) => !ACTIONS[action].defines)
    .slice(0, 3)
    .map(({ file, line }) => `${file}:${line} writes it, and must change first`);
}

function unreadColumns({ name, columns }: Dataset, edges: readonly GraphEdge[]): string[] {
  // Filling a column with a constant is no use of it.
  const uses = groupBy(
    edges.filter(({ kind, to }) => kind !== "reference" || to.dataset !== name),
    ({ from, opaque }) => (opaque ? STAR : from.column),
  );
  const throughStar = (column: string): boolean =>
    uses.get(STAR)?.some(({ except }) => !except?.includes(column.toLowerCase())) ?? false;
  return columns.filter((column) => !uses.has(column) && !throughStar(column));
}

function generalDoubts(graph: GraphReader, selected: readonly Dataset[], since: number, until: number): string[] {
  const logs = graph.logs();
  const missing = uncovered(logs, since, until);
  const caveats = graph.projectWideGaps().length;
  const day = (time: number): string => new Date(time).toISOString().slice(0, 10);
  const holes = missing
    .slice(0, 3)
    .map(([from, to]) => `${day(from)} to ${day(to)}`)
    .join(", ");
  return [
    logs.length === 0 ? "no query history has been imported, so there are no logs to cover the period" : "",
    logs.length > 0 && missing.length > 0
      ? `the logs do not cover ${holes}${missing.length > 3 ? ` and ${missing.length - 3} more stretches` : ""}`
      : "",
    logs.length > 0 && selected.length === 0 ? "the logs hold no plain SELECT, so they may record only writes" : "",
    caveats > 0 ? `${caveats === 1 ? "1 gap" : `${caveats} gaps`} could involve any table` : "",
  ].filter(Boolean);
}

/** The stretches of the period that no log reaches. */
function uncovered(logs: readonly ImportedLog[], since: number, until: number): (readonly [number, number])[] {
  const quiet = Math.min(QUIET_MS, (until - since) / 2);
  const periods = logs
    .flatMap(({ first, last }) => (first && last ? [{ first, last }] : []))
    .sort((a, b) => compareText(a.first, b.first));
  const holes: (readonly [number, number])[] = [];
  let reached = since;
  for (const [first, last] of [
    ...periods.map((period) => [Date.parse(period.first), Date.parse(period.last)] as const),
    [until, until] as const,
  ]) {
    if (Math.min(first, until) - reached > quiet) holes.push([reached, Math.min(first, until)]);
    reached = Math.max(reached, last);
  }
  return holes;
}

/** Empty for a name that is not written in full. */
function databaseOf(name: string): string {
  const parts = name.split(".");
  return parts.length > 2 ? (parts[0] as string) : "";
}
