// Each derived column with its sources, and the share whose sources are known.

import { ACTIONS } from "../../model/action.ts";
import { append, groupBy, unique } from "../../model/collections.ts";
import { type Dataset, spelling } from "../../model/dataset.ts";
import { type Endpoint, type GraphEdge, STAR } from "../../model/edge.ts";
import { type GraphGap, isUnread } from "../../model/gap.ts";
import type { GraphReader, SurveyReader } from "../../model/graph-reader.ts";
import { type Grounds, groundsOf, hides } from "../walk/evidence.ts";
import { hopsFrom } from "../walk/hops.ts";
import { keyOf } from "../walk/walk.ts";

const STATUSES = ["copied", "calculated", "constant", "unmapped"] as const;

/** How many columns have each status. */
type Tally = Record<(typeof STATUSES)[number], number>;

export interface CoveredColumn {
  readonly dataset: string;
  /** `*` stands for those that are not known by name. */
  readonly column: string;
  /** A `constant` has no source: a literal, a clock, or a value that is declared to be typed in. */
  readonly status: keyof Tally;
  readonly sources: readonly Endpoint[];
  readonly expression?: string | undefined;
  /** Why it is not mapped. */
  readonly reason?: string | undefined;
}

export interface Coverage extends Grounds {
  readonly total: number;
  readonly mapped: number;
  /** From 0 to 100, rounded down. With no derived column it is 100. */
  readonly percent: number;
  readonly counts: Tally;
  /** With a limit, and more than a few in all, only the first of those that are not mapped. */
  readonly columns: readonly CoveredColumn[];
  /** The columns, derived or not, that no rule of `check --data` tests. With a limit, it stops one dataset past that. */
  readonly withoutRule: readonly { readonly dataset: string; readonly columns: readonly string[] }[];
}

const FEW_COLUMNS = 60;

/** With a name, only that dataset or column. */
export function coverage(graph: SurveyReader, only?: Endpoint, limit = Number.POSITIVE_INFINITY): Coverage {
  const listsAll = only !== undefined || !Number.isFinite(limit);
  const counts: Tally = { copied: 0, calculated: 0, constant: 0, unmapped: 0 };
  const columns: CoveredColumn[] = [];
  const met: GraphGap[] = [];
  const withoutRule: Coverage["withoutRule"][number][] = [];
  for (const dataset of only ? [graph.dataset(only.dataset) as Dataset] : graph.datasets()) {
    const { name } = dataset;
    const untested = withoutRule.length > limit ? [] : untestedIn(dataset, only);
    if (untested.length > 0) withoutRule.push({ dataset: name, columns: untested });
    const own = columnsOf(graph, name, listsAll).filter(({ column }) => (only?.column ?? column) === column);
    for (const { status } of own) counts[status]++;
    if (own.some(({ status }) => status === "unmapped")) append(met, gapsInto(graph, name));
    for (const column of own)
      if (listsAll || (column.status === "unmapped" && columns.length < limit)) columns.push(column);
  }
  const total = STATUSES.reduce((sum, status) => sum + counts[status], 0);
  if (!listsAll && total <= FEW_COLUMNS) return coverage(graph);
  const mapped = total - counts.unmapped;
  const percent = total === 0 ? 100 : Math.floor((1000 * mapped) / total) / 10;
  const unread = only ? [] : graph.gaps().filter(({ kind, projectWide }) => isUnread(kind) && !projectWide);
  return { total, mapped, percent, counts, columns, withoutRule, ...groundsOf(graph, [...met, ...unread]) };
}

function untestedIn({ kind, columns, rules = [] }: Dataset, only: Endpoint | undefined): string[] {
  if (kind === "query" || kind === "routine") return [];
  const tested = rules.flatMap((rule) => rule.columns);
  return columns.filter((column) => (only?.column ?? column) === column && spelling(tested, column) === undefined);
}

function gapsInto(graph: GraphReader, name: string): GraphGap[] {
  return graph
    .gapsAt(name)
    .filter(
      ({ kind, touches }) =>
        (isUnread(kind) || kind === "unmapped-column" || kind === "ambiguous-column") &&
        touches.some((touch) => touch.dataset === name && touch.hides === "upstream"),
    );
}

/** Empty where the dataset is not derived. Working out the sources takes longer than the rest, so they may be left out. */
function columnsOf(graph: GraphReader, name: string, withSources: boolean): CoveredColumn[] {
  const { kind, source, columns, columnsKnown, recordedAs } = graph.dataset(name) as Dataset;
  if (source || (kind === "file" && recordedAs === undefined) || kind === "routine") return [];
  const edges = graph.edgesAt(name, "upstream");
  const gaps = gapsInto(graph, name);
  if (!edges.some(({ from }) => from.dataset !== name) && !gaps.some((gap) => isUnread(gap.kind))) return [];
  const into = groupBy(edges, ({ to, opaque }) => (opaque ? STAR : to.column));
  const starred = into.get(STAR) ?? [];
  const isConstant = (column: string): boolean =>
    edges.some((edge) => edge.kind === "reference" && edge.from.dataset === name && edge.from.column === column);
  // A query, or a hand-written step with no gap, accounts for every column. An INSERT may leave some out.
  let isWhole: boolean | undefined;
  const isWritten = (column: string): boolean => {
    isWhole ??= graph
      .stepsNamed(unique(edges.map(({ step }) => step)))
      .some((step) => step.reads.length > 0 && !ACTIONS[step.action].mayLeaveColumnsOut);
    return isWhole || isConstant(column);
  };
  const reasonFor = (column: string, near: readonly GraphEdge[], named: readonly GraphEdge[]): string | undefined => {
    if (column === STAR) return "its columns are not all known";
    if (named.length > 0) return named.some(({ certain }) => certain) ? undefined : "its source is uncertain";
    const gap = gaps.find((candidate) => hides(candidate, name, "upstream", column));
    if (gap && gap.cause.type !== "unwritten-columns") return `${gap.kind}: ${gap.message}`;
    return near.length > 0 ? "only its source tables are known" : isWritten(column) ? undefined : "no step writes it";
  };
  const hasUnnamed = !columnsKnown && (starred.length > 0 || columns.length === 0);
  return (hasUnnamed ? [...columns, STAR] : columns).map((column) => {
    const own = column === STAR ? [] : (into.get(column) ?? []);
    const hops =
      starred.length > 0 || withSources
        ? hopsFrom({ dataset: name, column }, [...own, ...starred], "upstream", false)
        : [];
    const near = starred.length > 0 ? hops.map(({ edge }) => edge) : own;
    const named = starred.length > 0 ? near.filter(({ opaque }) => !opaque) : near;
    const reason = reasonFor(column, near, named);
    const isCopy = named.every((edge) => edge.kind === "identity");
    const status = reason ? "unmapped" : named.length === 0 ? "constant" : isCopy ? "copied" : "calculated";
    const sources = hops.length === 0 ? [] : [...new Map(hops.map(({ to }) => [keyOf(to), to])).values()];
    const expression = named.find((edge) => edge.expression !== undefined)?.expression;
    return { dataset: name, column, status, sources, expression, reason };
  });
}
