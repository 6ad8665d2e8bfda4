// The two walks from the selection.

import { useEffect, useMemo, useState } from "preact/hooks";
import { getOrAdd } from "../model/collections.ts";
import type { Endpoint } from "../model/edge.ts";
import type { Direction, GraphGap } from "../model/gap.ts";
import type { GraphReader } from "../model/graph-reader.ts";
import { type Walk, walk } from "../questions/walk/walk.ts";

export const DIRECTIONS: readonly Direction[] = ["upstream", "downstream"];

/** A walk takes the nearest first, so this many edges each way are enough to draw from. */
const EDGES_BEFORE_DRAWING = 4000;

export interface LitRoute {
  readonly subject: Endpoint;
  readonly walks: Readonly<Record<Direction, Walk>>;
  /** The datasets on the route, each with its columns that are. */
  readonly route: ReadonlyMap<string, ReadonlySet<string>>;
  /** For each dataset, those that the route goes on to. */
  readonly next: Readonly<Record<Direction, ReadonlyMap<string, ReadonlySet<string>>>>;
  readonly gaps: readonly GraphGap[];
  /** False while the walks have stopped short. They then say nothing of completeness. */
  readonly isFinished: boolean;
}

export function bothWays<Value>(of: (direction: Direction) => Value): Record<Direction, Value> {
  return { upstream: of("upstream"), downstream: of("downstream") };
}

function traceOf(graph: GraphReader, subject: Endpoint, budget = Number.POSITIVE_INFINITY): LitRoute {
  let isFinished = true;
  const walks = bothWays((direction) => {
    let spent = 0;
    const sparing: GraphReader = Object.create(graph);
    sparing.edgesAt = (name) => {
      isFinished &&= spent < budget;
      const edges = spent < budget ? graph.edgesAt(name, direction) : [];
      spent += edges.length;
      return edges;
    };
    return walk(sparing, subject, direction);
  });
  const route = new Map<string, Set<string>>();
  for (const { dataset, column } of [subject, ...walks.upstream.nodes, ...walks.downstream.nodes]) {
    const columns = getOrAdd(route, dataset, () => new Set());
    if (column !== null) columns.add(column);
  }
  const next = bothWays((direction) => {
    const onward = new Map<string, Set<string>>();
    for (const { from, to } of walks[direction].links) getOrAdd(onward, from.dataset, () => new Set()).add(to.dataset);
    return onward;
  });
  const gaps = new Map([...walks.upstream.gaps, ...walks.downstream.gaps].map((gap) => [gap.id, gap]));
  return { subject, walks, route, next, gaps: [...gaps.values()], isFinished };
}

/** The near part of a long route at once, and all of it when that has been drawn. */
export function useTrace(graph: GraphReader, subject: Endpoint | undefined): LitRoute | undefined {
  const near = useMemo(
    () => subject && traceOf(graph, subject, EDGES_BEFORE_DRAWING),
    [graph, subject?.dataset, subject?.column],
  );
  const whole = useAfterDrawing(() => near && (near.isFinished ? near : traceOf(graph, near.subject)), near);
  return whole ?? near;
}

/** Undefined until the browser has painted, so that slow work does not hold up the picture. */
export function useAfterDrawing<Value>(work: () => Value, key: unknown): Value | undefined {
  const [done, setDone] = useState<{ key: unknown; value: Value }>();
  useEffect(() => {
    const timer = setTimeout(() => setDone({ key, value: work() }), 30);
    return () => clearTimeout(timer);
  }, [key]);
  return done && done.key === key ? done.value : undefined;
}
