// Upstream and downstream walks, and whether their answer is complete.

import { append, getOrAdd, groupBy, unique } from "../../model/collections.ts";
import { spelling } from "../../model/dataset.ts";
import { type Endpoint, type GraphEdge, STAR } from "../../model/edge.ts";
import { type Direction, GAP_KINDS, type GraphGap, isUnread, rankOf, type Touch } from "../../model/gap.ts";
import type { GraphReader } from "../../model/graph-reader.ts";
import type { ReceiptSummary } from "../../model/records.ts";
import { Clock, type Time } from "./clock.ts";
import { spares, withProjectWide } from "./evidence.ts";
import { type Hop, hopsFrom } from "./hops.ts";

export interface WalkOptions {
  /** How many hops to follow. By default all. */
  readonly depth?: number | undefined;
  /** Upstream of a column, also follow what chooses its rows: filters, joins and groupings. */
  readonly rows?: boolean | undefined;
  /** Follow only these edges. */
  readonly follows?: (edge: GraphEdge) => boolean;
}

export interface WalkNode extends Endpoint {
  readonly depth: number;
}

/** All the edges that lead from one node of a walk to another. */
export interface WalkLink {
  readonly from: WalkNode;
  readonly to: WalkNode;
  readonly edges: readonly GraphEdge[];
}

export interface Walk {
  readonly direction: Direction;
  readonly start: WalkNode;
  /** Nearest first, without the start. */
  readonly nodes: readonly WalkNode[];
  readonly links: readonly WalkLink[];
  /** No gap could hide more of it, and `depth` cut nothing off. */
  readonly complete: boolean;
  readonly truncated: boolean;
  /** Each with the nodes where it was met. */
  readonly gaps: readonly (GraphGap & { readonly at: readonly WalkNode[] })[];
  /** Gaps that name no dataset. They stand under every answer. */
  readonly caveats: readonly GraphGap[];
  /** Upstream, the receipts of the datasets that it reaches. */
  readonly receipts: readonly (ReceiptSummary & { readonly dataset: string })[];
}

export function walk(graph: GraphReader, from: Endpoint, direction: Direction, options: WalkOptions = {}): Walk {
  const { depth: limit = Number.POSITIVE_INFINITY, rows = false, follows = () => true } = options;
  const start = { ...from, depth: 0 };
  const reached = new Map([[keyOf(start), start]]);
  const links = new Map<string, WalkLink>();
  const edgesAt = new Map<string, readonly GraphEdge[]>();
  const hopsAt = new Map<WalkNode, readonly Hop[]>();
  const clock = new Clock(graph, direction);
  // A node is visited again when the walk reaches it at a time from which more can be seen.
  const visits: { readonly node: WalkNode; readonly time: Time; readonly depth: number }[] = [];
  const visit = (node: WalkNode, arrival: Time, depth: number): void => {
    const time = clock.visit(keyOf(node), node.dataset, arrival);
    if (time !== undefined) visits.push({ node, time, depth });
  };
  let truncated = false;
  visit(start, null, 0);
  for (const { node, time, depth } of visits) {
    const edges = getOrAdd(edgesAt, node.dataset, () => graph.edgesAt(node.dataset, direction).filter(follows));
    const hops = getOrAdd(hopsAt, node, () =>
      spellingsAt(node, edges, direction, graph)
        .flatMap((column) => hopsFrom({ ...node, column }, edges, direction, rows))
        .map((hop) => spelled(hop, graph)),
    );
    for (const [key, group] of groupBy(clock.openHops(hops, time), ({ to }) => keyOf(to))) {
      if (depth >= limit) {
        truncated ||= !reached.has(key);
        continue;
      }
      const to = getOrAdd(reached, key, () => ({ ...(group[0] as Hop).to, depth: depth + 1 }));
      const pair = `${keyOf(node)}\0\0${key}`;
      const crossed = [...(links.get(pair)?.edges ?? []), ...group.map(({ edge }) => edge)];
      links.set(pair, { from: node, to, edges: unique(crossed) });
      // A statement that only names a column breaks without it, but passes nothing on.
      for (const hop of group)
        if (node.column === null || hop.edge.kind !== "reference") visit(to, hop.time, depth + 1);
    }
    // A table that is rebuilt from itself is no hop between whole datasets, but it carries its rows past a reset.
    for (const edge of node.column === null && time ? edges : []) {
      const then = edge.from.dataset === edge.to.dataset ? clock.across(edge, time) : undefined;
      if (then !== undefined) visit(node, then, depth);
    }
  }
  const { gaps, caveats } = withProjectWide(
    graph,
    gapsMet(graph, hopsAt.keys(), [...links.values()], direction),
    (gap) => ({ ...gap, at: [start] }),
  );
  return {
    direction,
    start,
    nodes: [...reached.values()].slice(1),
    links: [...links.values()],
    complete: gaps.length === 0 && !truncated,
    truncated,
    gaps,
    caveats,
    receipts: [...(direction === "upstream" ? edgesAt.keys() : [])].flatMap((dataset) => {
      const receipt = graph.dataset(dataset)?.receipt;
      return receipt ? { dataset, ...receipt } : [];
    }),
  };
}

export function keyOf({ dataset, column }: Endpoint): string {
  return column === null ? dataset : `${dataset}\0${column}`;
}

/** A column that its dataset does not list has no one spelling, so each file's counts. */
function spellingsAt(
  at: Endpoint,
  edges: readonly GraphEdge[],
  direction: Direction,
  graph: GraphReader,
): (string | null)[] {
  const { dataset, column } = at;
  if (column === null || graph.dataset(dataset)?.columns.includes(column)) return [column];
  const near = edges.map((edge) => (direction === "upstream" ? edge.to : edge.from).column);
  return unique([column, ...near.filter((other) => other?.toLowerCase() === column.toLowerCase())]);
}

/** A name carried through a star takes the spelling of the dataset that it arrives at. */
function spelled(hop: Hop, graph: GraphReader): Hop {
  const { dataset, column } = hop.to;
  if (column === null || hop.edge.from.column !== STAR) return hop;
  const { columns = [], columnsKnown } = graph.dataset(dataset) ?? {};
  // An INSERT goes by position, so a name that the table lacks may have landed in any of its columns.
  return {
    ...hop,
    to: { dataset, column: spelling(columns, column) ?? (columnsKnown && hop.edge.assumed ? STAR : column) },
  };
}

function gapsMet(
  graph: GraphReader,
  nodes: Iterable<WalkNode>,
  links: readonly WalkLink[],
  direction: Direction,
): Walk["gaps"] {
  const met = new Map<string, GraphGap & { at: WalkNode[] }>();
  const columnLinks = links.filter(({ from }) => from.column !== null);
  const crossed = groupBy(
    columnLinks.flatMap(({ edges }) => edges),
    ({ from }) => from.dataset,
  );
  const visited = groupBy(nodes, (node) => node.dataset);
  for (const [dataset, here] of visited) {
    for (const gap of graph.gapsAt(dataset)) {
      // Many tables go to standard output. One's gap says nothing of another's walk.
      if (isTransfer(gap) && here.every(({ depth }) => depth > 0) && !gap.datasets.every((name) => visited.has(name)))
        continue;
      const touches = gap.touches.filter(
        (touch) => touch.dataset === dataset && (touch.hides ?? direction) === direction,
      );
      const affected = here.filter((node) =>
        touches.some((touch) => affects(gap, touch, node, crossed.get(dataset) ?? [])),
      );
      if (affected.length > 0) append(getOrAdd(met, gap.id, () => ({ ...gap, at: [] })).at, affected);
    }
  }
  // A column that enters a step which was not read in full may be named there, and may come out anywhere.
  for (const { to, edges } of direction === "downstream" ? columnLinks : []) {
    const files = edges.flatMap(({ opaque, file }) => (opaque ? [file] : []));
    for (const gap of files.length > 0 ? graph.gapsAt(to.dataset) : []) {
      if (!files.includes(gap.file ?? "") || !(isUnread(gap.kind) || gap.kind === "unfollowed")) continue;
      const { at } = getOrAdd(met, gap.id, () => ({ ...gap, at: [] }));
      if (!at.includes(to)) at.push(to);
    }
  }
  return [...met.values()].sort((a, b) => rankOf(a.kind) - rankOf(b.kind));
}

function isTransfer({ kind }: GraphGap): boolean {
  return kind === "unmapped-import" || kind === "unmapped-export";
}

/** `crossed` are the edges out of the node's dataset that the walk used. */
function affects(gap: GraphGap, touch: Touch<string>, { column }: WalkNode, crossed: readonly GraphEdge[]): boolean {
  if (column === null) return GAP_KINDS[gap.kind].grain === "dataset";
  if (touch.column === undefined) return !spares(touch, column);
  const isColumn = touch.column === STAR || touch.column.toLowerCase() === column.toLowerCase();
  // These two make one file's edges approximate, and say nothing of other routes through the table.
  if (gap.kind === "unexpanded-star")
    return crossed.some((edge) => edge.file === gap.file && edge.from.column === STAR);
  const isGuess = ({ file, certain, from }: GraphEdge): boolean =>
    file === gap.file && !certain && from.column?.toLowerCase() === column.toLowerCase();
  if (gap.kind === "ambiguous-column" && touch.hides === undefined) return isColumn && crossed.some(isGuess);
  return isColumn;
}
