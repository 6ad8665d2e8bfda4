// A file that names a table which several folders create means the nearest. The others stay, as uncertain edges.

import type { Binding } from "../link/names/choice.ts";
import { writtenKey } from "../model/bound-keys.ts";
import { unique } from "../model/collections.ts";
import { isComplete, spelling } from "../model/dataset.ts";
import { type Endpoint, STAR } from "../model/edge.ts";
import type { DatasetUse, InputEdge, InputStep } from "../model/input.ts";
import type { Catalog } from "../resolve/resolved.ts";
import type { Reading } from "../sources/source.ts";

export function withOtherTables(
  reading: Reading,
  catalog: Catalog,
  bindingOf: (written: string) => Binding | undefined,
): Reading {
  const othersOf = new Map<string, DatasetUse[]>();
  for (const { key, name, readAt } of reading.facts.datasets) {
    const binding = bindingOf(writtenKey(key));
    if (binding?.key !== key || binding.others.length === 0) continue;
    othersOf.set(
      key,
      binding.others.map((other) => ({ key: other, name, kind: "table", columns: [], readAt })),
    );
  }
  if (othersOf.size === 0) return reading;

  /** A table that lacks the column cannot be the one. */
  const otherEnds = ({ dataset, column }: Endpoint): Endpoint[] =>
    (othersOf.get(dataset) ?? []).flatMap((other) => {
      const columns = catalog.columns(other) ?? [];
      const lacksIt = column !== null && column !== STAR && isComplete(columns) && !spelling(columns, column);
      return lacksIt ? [] : { dataset: other.key, column };
    });
  const guessesFor = (edge: InputEdge): InputEdge[] => {
    if (edge.from.dataset === edge.to.dataset) return [];
    // A write goes to the others only where none is nearer.
    const targets = writtenKey(edge.to.dataset) === edge.to.dataset ? otherEnds(edge.to) : [];
    return [
      ...otherEnds(edge.from).map((from) => ({ ...edge, from, certain: false })),
      ...targets.map((to) => ({ ...edge, to, certain: false })),
    ];
  };
  const steps = reading.steps.map((step): InputStep => {
    const guesses = step.edges.flatMap(guessesFor);
    return {
      ...step,
      reads: unique([...step.reads, ...guesses.map(({ from }) => from.dataset)]),
      writes: unique([...step.writes, ...guesses.map(({ to }) => to.dataset)]),
      edges: [...step.edges, ...guesses],
    };
  });
  const datasets = [...reading.facts.datasets, ...[...othersOf.values()].flat()];
  return { ...reading, steps, facts: { ...reading.facts, datasets } };
}
