// After `JOIN days d ON d.day = m.born_on`, whatever is made from `d.day` holds the values of `m.born_on` too.

import { addTo, getOrAdd, groupBy, unique } from "../../model/collections.ts";
import { type Endpoint, type GraphEdge, isValueKind, STAR } from "../../model/edge.ts";
import type { GraphReader } from "../../model/graph-reader.ts";
import type { Step } from "../../model/step.ts";
import { hopsFrom } from "../walk/hops.ts";
import { keyOf } from "../walk/walk.ts";

/** The same graph, with an edge from each column to what a statement makes from the columns that it equates with it. */
export function withMatchedValues(graph: GraphReader): GraphReader {
  const known = new Map<string, readonly GraphEdge[]>();
  const edgesAt: GraphReader["edgesAt"] = (name, direction) =>
    direction === "upstream"
      ? graph.edgesAt(name, direction)
      : getOrAdd(known, name, () => withMatchedEdges(graph, name));
  return Object.assign(Object.create(graph), { edgesAt });
}

function withMatchedEdges(graph: GraphReader, dataset: string): GraphEdge[] {
  const edges = graph.edgesAt(dataset, "downstream");
  const ids = unique(edges.filter(({ kind }) => kind === "join" || kind === "filter").map(({ step }) => step));
  return [...edges, ...graph.stepsNamed(ids).flatMap((step) => matchedEdges(graph, step, dataset))];
}

function matchedEdges(graph: GraphReader, step: Step, dataset: string): GraphEdge[] {
  const { matches = [], rowEffects = [] } = step.facts ?? {};
  const ends = new Map(matches.flat(2).map((end) => [keyOf(end), end]));
  const partners = new Map<string, Endpoint[]>();
  for (const [left, right] of matches)
    for (const one of left)
      for (const other of right) {
        addTo(partners, keyOf(one), ends.get(keyOf(other)) as Endpoint);
        addTo(partners, keyOf(other), ends.get(keyOf(one)) as Endpoint);
      }
  const own = [...ends.values()].filter((end) => end.dataset === dataset && end.column !== STAR);
  if (own.length === 0) return [];
  const values = groupBy(
    step.writes
      .flatMap((target) => graph.edgesAt(target, "upstream"))
      .filter((edge) => edge.step === step.id && isValueKind(edge.kind)),
    ({ from }) => from.dataset,
  );
  return own.flatMap((from) => {
    const equals = new Set([from]);
    for (const end of equals) for (const other of partners.get(keyOf(end)) ?? []) equals.add(other);
    equals.delete(from);
    return [...equals].flatMap((other) => {
      // Under an outer or an anti join, `other` may also have values that match nothing.
      const isExact = rowEffects.some(
        (effect) =>
          effect.type === "join" &&
          (effect.side === "inner" || (effect.side === "left" && effect.joined.includes(other.dataset))) &&
          effect.equal.flat().some((end) => keyOf(end) === keyOf(other)),
      );
      return hopsFrom(other, values.get(other.dataset) ?? [], "downstream", false).map(
        ({ edge, to }): GraphEdge => ({ ...edge, from, to, except: undefined, certain: edge.certain && isExact }),
      );
    });
  });
}
