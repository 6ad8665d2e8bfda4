// What a change to a table or a column would break, and whose values and rows it would change.

import { groupBy, unique } from "../../model/collections.ts";
import { type Endpoint, STAR } from "../../model/edge.ts";
import type { GraphReader } from "../../model/graph-reader.ts";
import { type Grounds, groundsOf } from "../walk/evidence.ts";
import { keyOf, type Walk, type WalkLink, type WalkNode, walk } from "../walk/walk.ts";
import { type Break, constraintsOn, findBreaks, type Selection, selectionsOf, type Tie } from "./breaks.ts";
import { type FileOwners, type Owner, ownersOf } from "./owners.ts";

export interface Impact extends Grounds {
  readonly subjects: readonly Endpoint[];
  /** These fail if it is renamed or dropped. */
  readonly breaks: readonly Break[];
  readonly selections: readonly Selection[];
  readonly constraints: readonly Tie[];
  /** Columns, or for a whole dataset datasets, whose values come from it. Nearest first. */
  readonly values: readonly Endpoint[];
  /** Those of `values` that it reaches only by a guess. */
  readonly uncertain?: readonly Endpoint[];
  /** Datasets whose rows it chooses. */
  readonly rows: readonly string[];
  /** The datasets in all three lists, by kind. */
  readonly counts: Readonly<Record<string, number>>;
  readonly owners: readonly Owner[];
}

export function impact(graph: GraphReader, subjects: readonly Endpoint[], ownersOfFile: FileOwners): Impact {
  const walks = subjects.map((subject) => walk(graph, subject, "downstream"));
  const found = walks.map((each) => findBreaks(graph, each));
  const breaks = [
    ...new Map(
      found
        .flatMap((each) => each.breaks)
        .toReversed()
        .map((item) => [item.step.id, item]),
    ).values(),
  ].reverse();
  const changes = walks.map(changesIn);
  const values = new Map(
    changes
      .flatMap((each) => each.values)
      .map(({ dataset, column }) => [keyOf({ dataset, column }), { dataset, column }]),
  );
  const certain = new Set(walks.flatMap(certainlyReached).map(keyOf));
  const steered = steeredWalks(graph, walks);
  const whole = new Set(subjects.filter(({ column }) => column === null).map(({ dataset }) => dataset));
  const rows = unique([
    ...changes.flatMap((each) => each.rows),
    ...steered.flatMap(({ start, nodes }) => [start, ...nodes]).map(({ dataset }) => dataset),
  ]).filter((name) => !whole.has(name));
  const own = new Set(subjects.map(({ dataset }) => dataset));
  const affected = unique([
    ...breaks.flatMap(({ step }) => step.writes),
    ...[...values.values()].map(({ dataset }) => dataset),
    ...rows,
  ]).filter((name) => !own.has(name));
  const crossed = unique(walks.flatMap(({ links }) => links.flatMap(({ edges }) => edges.map(({ step }) => step))));
  const steps = [...breaks.map(({ step }) => step), ...graph.stepsNamed(crossed)];

  return {
    subjects,
    breaks,
    selections: selectionsOf(
      graph,
      found.flatMap(({ carriers }) => [...carriers.keys()]),
    ),
    constraints: constraintsOn(graph, subjects),
    values: [...values.values()],
    uncertain: [...values].flatMap(([key, end]) => (certain.has(key) ? [] : end)),
    rows,
    counts: countByKind(graph, affected),
    owners: ownersOf(graph, [...own, ...affected], steps, ownersOfFile),
    ...groundsOf(
      graph,
      [...walks, ...steered].flatMap(({ gaps }) => gaps),
    ),
  };
}

/** A walk from each further dataset whose rows are steered by what `walks` reach. No dataset is in two of them. */
function steeredWalks(graph: GraphReader, walks: readonly Walk[]): Walk[] {
  const all = [...walks];
  const passing = ({ start, links }: Walk): WalkNode[] =>
    unique([start, ...links.filter(passesOn).map(({ to }) => to)]);
  const seen = new Set(walks.flatMap(passing).flatMap(({ dataset, column }) => (column === null ? dataset : [])));
  for (const each of all) {
    for (const { dataset, column } of passing(each)) {
      const fits = (own: string | null): boolean =>
        column === null ||
        (own !== null && ([own, column].includes(STAR) || own.toLowerCase() === column.toLowerCase()));
      for (const steer of graph.dataset(dataset)?.steers ?? []) {
        if (seen.has(steer.dataset) || !fits(steer.column)) continue;
        const next = walk(graph, { dataset: steer.dataset, column: null }, "downstream", {
          follows: ({ to }) => !seen.has(to.dataset),
        });
        for (const node of [next.start, ...next.nodes]) seen.add(node.dataset);
        all.push(next);
      }
    }
  }
  return all.slice(walks.length);
}

/** Only naming a column changes nothing. */
function passesOn({ from, edges }: WalkLink): boolean {
  return from.column === null || edges.some(({ kind }) => kind !== "reference");
}

export function countByKind(graph: GraphReader, datasets: readonly string[]): Record<string, number> {
  const byKind = groupBy(datasets, (name) => graph.dataset(name)?.kind ?? "table");
  return Object.fromEntries([...byKind].map(([kind, names]) => [kind, names.length]));
}

function certainlyReached({ start, links }: Walk): WalkNode[] {
  const linksFrom = groupBy(links, ({ from }) => from);
  const reached = new Set([start]);
  for (const node of reached)
    for (const { to, edges } of linksFrom.get(node) ?? []) if (edges.some(({ certain }) => certain)) reached.add(to);
  return [...reached];
}

function changesIn({ start, nodes, links }: Walk): { values: WalkNode[]; rows: string[] } {
  const linksFrom = groupBy(links, ({ from }) => from);
  const valued = new Set([start]);
  for (const node of valued) {
    for (const { to, edges } of linksFrom.get(node) ?? [])
      if (start.column === null ? edges.some((edge) => edge.to.column !== null) : to.column !== null) valued.add(to);
  }
  const passedOn = new Set(links.filter(passesOn).map(({ to }) => to));
  return {
    values: nodes.filter((node) => valued.has(node)),
    rows: nodes
      .filter((node) => node.column === null && passedOn.has(node) && !valued.has(node))
      .map(({ dataset }) => dataset),
  };
}
