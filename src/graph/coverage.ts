// Each derived column with its sources, and the share whose sources are known.

import { groupBy, unique } from "../model/collections.ts";
import { type Dataset, spelling } from "../model/dataset.ts";
import { type Endpoint, type GraphEdge, STAR } from "../model/edge.ts";
import { type GraphGap, isUnread } from "../model/gap.ts";
import type { GraphReader } from "../model/graph-reader.ts";
import type { Step } from "../model/step.ts";
import { type Grounds, groundsOf, hides } from "./grounds.ts";
import { hopsFrom } from "./hops.ts";
import { keyOf } from "./walk.ts";

export interface CoveredColumn {
  readonly dataset: string;
  /** `*` stands for those that are not known by name. */
  readonly column: string;
  /** A `constant` has no source: a literal, a clock, or a value that is declared to be typed in. */
  readonly status: "copied" | "calculated" | "constant" | "unmapped";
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
  readonly columns: readonly CoveredColumn[];
  /** The columns, derived or not, that no rule of `check --data` tests. */
  readonly withoutRule: readonly Endpoint[];
}

/** With a name, only that dataset or column. */
export function coverage(graph: GraphReader, only?: Endpoint): Coverage {
  const fillers = groupBy(
    graph.steps().flatMap((step) => step.writes.map((name) => ({ name, step }))),
    ({ name }) => name,
  );
  const unread = graph.gaps().filter(({ kind }) => isUnread(kind));
  const unreadTargets = new Set(
    unread.flatMap(({ touches }) =>
      touches.filter((touch) => touch.hides === "upstream").map(({ dataset }) => dataset),
    ),
  );
  const met: GraphGap[] = [];
  const columns = graph.datasets().flatMap((dataset) => {
    const { name, kind, source } = dataset;
    const steps = fillers.get(name)?.map(({ step }) => step) ?? [];
    const isDerived = unreadTargets.has(name) || steps.some(({ reads }) => reads.some((read) => read !== name));
    const isExport = kind === "file" && dataset.recordedAs === undefined;
    if (!isDerived || source || isExport || kind === "routine" || (only?.dataset ?? name) !== name) return [];
    const gaps = graph
      .gapsAt(name)
      .filter(
        (gap) =>
          (isUnread(gap.kind) && isInto(gap, name)) ||
          gap.kind === "unmapped-column" ||
          gap.kind === "ambiguous-column",
      );
    const own = columnsOf(dataset, graph.edgesAt(name, "upstream"), steps, gaps).filter(
      ({ column }) => (only?.column ?? column) === column,
    );
    if (own.some(({ status }) => status === "unmapped")) met.push(...gaps.filter((gap) => isInto(gap, name)));
    return own;
  });
  const mapped = columns.filter(({ status }) => status !== "unmapped").length;
  const percent = columns.length === 0 ? 100 : Math.floor((1000 * mapped) / columns.length) / 10;
  return {
    total: columns.length,
    mapped,
    percent,
    columns,
    withoutRule: graph.datasets().flatMap((dataset) => withoutRule(dataset, only)),
    ...groundsOf(graph, [...met, ...(only ? [] : unread.filter(({ projectWide }) => !projectWide))]),
  };
}

function withoutRule({ name, kind, columns, rules = [] }: Dataset, only: Endpoint | undefined): Endpoint[] {
  if (kind === "query" || kind === "routine" || (only?.dataset ?? name) !== name) return [];
  const tested = rules.flatMap((rule) => rule.columns);
  return columns
    .filter((column) => (only?.column ?? column) === column && spelling(tested, column) === undefined)
    .map((column) => ({ dataset: name, column }));
}

function isInto({ touches }: GraphGap, dataset: string): boolean {
  return touches.some((touch) => touch.dataset === dataset && touch.hides === "upstream");
}

function columnsOf(
  dataset: Dataset,
  edges: readonly GraphEdge[],
  steps: readonly Step[],
  gaps: readonly GraphGap[],
): CoveredColumn[] {
  const { name, columns, columnsKnown } = dataset;
  const into = groupBy(edges, ({ to, opaque }) => (opaque ? STAR : to.column));
  const constants = new Set(
    edges.filter(({ kind, from }) => kind === "reference" && from.dataset === name).map(({ from }) => from.column),
  );
  // A query, or a hand-written step with no gap, accounts for every column. An INSERT may leave some out.
  const isWhole = steps.some(
    ({ kind, origin, reads }) =>
      reads.length > 0 && (origin === "declared" || !/^(?:insert|update|merge|delete|unread)$/.test(kind)),
  );
  const hasUnnamed = !columnsKnown && (into.has(STAR) || columns.length === 0);
  return [...columns, ...(hasUnnamed ? [STAR] : [])].map((column) => {
    const near = column === STAR ? (into.get(STAR) ?? []) : [...(into.get(column) ?? []), ...(into.get(STAR) ?? [])];
    const hops = hopsFrom({ dataset: name, column }, near, "upstream", false);
    const named = hops.filter(({ edge }) => !edge.opaque);
    const sources = [...new Map(hops.map(({ to }) => [keyOf(to), to])).values()];
    const gap = gaps.find((candidate) => isInto(candidate, name) && hides(candidate, name, "upstream", column));
    const reasons = [
      column === STAR && "its columns are not all known",
      named.length === 0 && gap && `${gap.kind}: ${gap.message}`,
      named.length === 0 && hops.length > 0 && "only its source tables are known",
      named.length > 0 && !named.some(({ edge }) => edge.certain) && "its source is uncertain",
      hops.length === 0 && !isWhole && !constants.has(column) && "no step writes it",
    ];
    const reason = reasons.find((found) => found) || undefined;
    const isCopy = named.every(({ edge }) => edge.kind === "identity");
    const status = reason ? "unmapped" : named.length === 0 ? "constant" : isCopy ? "copied" : "calculated";
    const [expression] = unique(named.flatMap(({ edge }) => edge.expression ?? []));
    return { dataset: name, column, status, sources, expression, reason };
  });
}
