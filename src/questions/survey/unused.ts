// Tables and columns that nothing is seen to use, and whether that is enough to drop them.

import { compareText, groupBy } from "../../model/collections.ts";
import type { Dataset } from "../../model/dataset.ts";
import { type Endpoint, type GraphEdge, STAR } from "../../model/edge.ts";
import type { GraphReader, SurveyReader } from "../../model/graph-reader.ts";
import { seriesOf } from "../../model/migrations.ts";
import { type Activity, DAY_MS } from "../../model/runs.ts";
import { type Grounds, groundsOf } from "../walk/evidence.ts";
import { columnUsage } from "../walk/usage.ts";
import { DropProof, type Failure, isRelation } from "./drop-proof.ts";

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
  /** The same, each with its condition and how to get the proof. */
  readonly failed: readonly Failure[];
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

export function unused(graph: SurveyReader, { days = 90, columns = false, until = new Date() }: UnusedOptions): Unused {
  const since = until.getTime() - days * DAY_MS;
  const proof = new DropProof(graph, { since, until: until.getTime() });
  const isTable = (dataset: Dataset): boolean => isRelation(dataset) && !isDropped(dataset);
  const ends = graph.leaves();
  const tested = onlyTested(graph, ends);
  const leaves = [...ends, ...[...tested.keys()].flatMap((name) => graph.dataset(name) ?? [])].sort((a, b) =>
    compareText(a.name, b.name),
  );
  const leafNames = new Set(leaves.map(({ name }) => name));
  const tables = (columns ? graph.datasets() : leaves).filter(isTable);
  const met = [
    ...proof.unknownRoutines,
    ...proof.unknownRelations.flatMap((name) => graph.gapsAt(name).filter(({ kind }) => kind === "unknown-origin")),
  ];
  const idle = (table: Dataset, column: string | null, reads: Activity | undefined): Idle => {
    const { name, kind, owner } = table;
    const candidate = { dataset: name, column, table, test: tested.get(name) };
    const [gaps, failed] = [proof.gapsOn(candidate), proof.failuresOf(candidate)];
    met.push(...gaps);
    return {
      dataset: name,
      column,
      kind,
      owner,
      lastRead: reads?.last,
      safeToDrop: failed.length === 0,
      reasons: failed.map(({ reason }) => reason),
      failed,
      gaps: gaps.map(({ id }) => id),
    };
  };
  const found = tables.flatMap((table) => {
    if (leafNames.has(table.name) && !proof.isRecent(table.usage)) return [idle(table, null, table.usage)];
    if (!columns || proof.isRecent(columnUsage(table.usage, STAR))) return [];
    return unreadColumns(table, graph.edgesAt(table.name, "downstream"))
      .filter((column) => !proof.isRecent(columnUsage(table.usage, column)))
      .map((column) => idle(table, column, columnUsage(table.usage, column)));
  });
  return {
    period: { days, first: new Date(since).toISOString(), last: until.toISOString() },
    unused: found.filter(({ gaps }) => gaps.length === 0),
    cannotTell: found.filter(({ gaps }) => gaps.length > 0),
    doubts: proof.general.map(({ reason }) => reason),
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
