// The statements that fail when a table or a column is renamed or dropped.

import { ACTIONS } from "../../model/action.ts";
import { groupBy, unique } from "../../model/collections.ts";
import type { Constraint } from "../../model/dataset.ts";
import { type Endpoint, type GraphEdge, STAR } from "../../model/edge.ts";
import type { GraphReader } from "../../model/graph-reader.ts";
import type { Activity } from "../../model/runs.ts";
import type { Step } from "../../model/step.ts";
import { columnUsage } from "../walk/usage.ts";
import type { Walk, WalkNode } from "../walk/walk.ts";

export interface Break {
  readonly step: Step;
  /** The subject, or its copy further down. */
  readonly names: Endpoint;
  /** The datasets that `SELECT *` carries it through to get there. */
  readonly through: readonly string[];
  /**
   * `position` is an INSERT from a star or a file: it survives a new name, and not a dropped column. The last two are
   * only in `diff`: its values land in other columns than before, or it leaves out a required one.
   */
  readonly how: "reads" | "writes" | "calls" | "position" | "shifts" | "omits";
  readonly line: number;
  /** The name is one of several that the statement may mean. */
  readonly uncertain?: true | undefined;
}

/** Plain SELECTs in the logs that name it. */
export interface Selection extends Activity {
  readonly names: Endpoint;
}

/** An index, a foreign key, a policy or a type that names it. */
export interface Tie extends Pick<Constraint, "kind" | "file" | "line"> {
  /** In `diff`, a migration may have dropped it. */
  readonly uncertain?: true | undefined;
  readonly names: Endpoint;
}

/** The subject and its copies by `SELECT *`, each with the datasets on the way. */
export type Carriers = ReadonlyMap<Endpoint, readonly string[]>;

export function isStarred({ starred, from }: GraphEdge): boolean {
  return starred === true || from.column === STAR;
}

export function findBreaks(graph: GraphReader, walk: Walk): { breaks: Break[]; carriers: Carriers } {
  const linksFrom = groupBy(walk.links, ({ from }) => from);
  const carriers = new Map<WalkNode, readonly string[]>([[walk.start, []]]);
  const breaks: Break[] = [];
  for (const [node, through] of carriers) {
    const names = { dataset: node.dataset, column: node.column };
    const links = linksFrom.get(node) ?? [];
    const own = ownEdges(graph, node);
    const steps = stepsOf(graph, [...links.flatMap(({ edges }) => edges), ...own]);
    const traitsOf = (edge: GraphEdge) => ACTIONS[(steps.get(edge.step) as Step).action];
    const add = (edge: GraphEdge, how: Break["how"]): void => {
      const step = steps.get(edge.step) as Step;
      breaks.push({ step, names, through, how, line: edge.line ?? step.line, uncertain: !edge.certain || undefined });
    };
    for (const { to, edges } of links) {
      // A table takes its partitions with it.
      if (node.column === null && graph.dataset(node.dataset)?.partitions?.includes(to.dataset))
        carriers.set(to, through);
      for (const edge of edges) {
        const isPositional = !edge.assumed && edge.to.column !== STAR && traitsOf(edge).fillsByPosition;
        if (node.column === null || !(isStarred(edge) || edge.opaque)) add(edge, "reads");
        else if (edge.opaque || edge.kind !== "identity") continue;
        else if (isPositional) add(edge, "position");
        else if (to.column?.toLowerCase() === node.column.toLowerCase() && !carriers.has(to))
          carriers.set(to, [...through, to.dataset]);
      }
    }
    const writing = own.filter((edge) => !traitsOf(edge).defines);
    for (const edge of writing) if (!edge.assumed || node.column === null) add(edge, "writes");
    for (const edge of writing) if (edge.assumed && node.column !== null) add(edge, "position");
  }
  return {
    breaks: [...groupBy(breaks, ({ step }) => step.id).values()].map(
      (all) => all.find(({ uncertain }) => !uncertain) ?? (all[0] as Break),
    ),
    carriers,
  };
}

/** The edges of statements that write the subject, which a walk downstream does not meet. */
export function ownEdges(graph: GraphReader, { dataset, column }: Endpoint): GraphEdge[] {
  return graph.edgesAt(dataset, "upstream").filter((edge) => {
    const isConstant = edge.kind === "reference" && edge.from.dataset === dataset && edge.from.column === column;
    if (column === null || isConstant) return true;
    return edge.to.column === column && (edge.assumed ? graph.dataset(dataset)?.columnsKnown : !isStarred(edge));
  });
}

function stepsOf(graph: GraphReader, edges: readonly GraphEdge[]): Map<string, Step> {
  const ids = unique(edges.map(({ step }) => step));
  return new Map(ids.length === 0 ? [] : graph.stepsNamed(ids).map((step) => [step.id, step]));
}

export function selectionsOf(graph: GraphReader, ends: Iterable<Endpoint>): Selection[] {
  return [...ends].flatMap(({ dataset, column }) => {
    const usage = graph.dataset(dataset)?.usage;
    const activity = column === null ? usage : usage?.starred.includes(column) ? undefined : columnUsage(usage, column);
    if (!activity) return [];
    const { count, first, last, users, clients } = activity;
    return [{ names: { dataset, column }, count, first, last, users, clients }];
  });
}

export function isPartOfTable(kind: Constraint["kind"]): boolean {
  return kind === "table constraint" || kind === "partition key";
}

export function constraintsOn(graph: GraphReader, ends: readonly Endpoint[]): Tie[] {
  return ends.flatMap(({ dataset, column }) =>
    (graph.dataset(dataset)?.constraints ?? [])
      // A publication goes on with one table less.
      .filter(({ kind }) => kind !== "publication")
      .filter(({ kind, words }) => (column === null ? !isPartOfTable(kind) : words.includes(column.toLowerCase())))
      .map(({ kind, file, line }) => ({ kind, file, line, names: { dataset, column } })),
  );
}
