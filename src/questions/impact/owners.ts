// Who to tell about a change.

import { compareText, getOrAdd } from "../../model/collections.ts";
import type { GraphReader } from "../../model/graph-reader.ts";
import type { Step } from "../../model/step.ts";

export interface Owner {
  readonly name: string;
  /** Where each was found: declared, in CODEOWNERS, or as a user in the logs. */
  readonly from: "declared" | "codeowners" | "logs";
  /** The affected datasets that they own, fill or read. */
  readonly datasets: readonly string[];
}

/** The owners of a file, by its path from the project root. */
export type FileOwners = (path: string) => readonly string[];

const SOURCES: readonly Owner["from"][] = ["declared", "codeowners", "logs"];

export function ownersOf(
  graph: GraphReader,
  datasets: Iterable<string>,
  steps: readonly Step[],
  ownersOfFile: FileOwners,
): Owner[] {
  const owners = new Map<string, { name: string; from: Owner["from"]; datasets: Set<string> }>();
  const add = (names: readonly (string | undefined)[], from: Owner["from"], concerned: readonly string[]): void => {
    for (const name of names.filter((given) => given !== undefined)) {
      const owner = getOrAdd(owners, `${from} ${name}`, () => ({ name, from, datasets: new Set() }));
      for (const dataset of concerned) owner.datasets.add(dataset);
    }
  };
  for (const name of datasets) {
    const { owner, usage } = graph.dataset(name) ?? {};
    add([owner], "declared", [name]);
    add(usage?.users ?? [], "logs", [name]);
  }
  for (const { owner, origin, file, runs, writes } of steps) {
    add([owner], "declared", writes);
    add(origin === "log" ? [] : ownersOfFile(file), "codeowners", writes);
    add(runs?.users ?? [], "logs", writes);
  }
  return [...owners.values()]
    .map((owner) => ({ ...owner, datasets: [...owner.datasets] }))
    .sort(
      (a, b) =>
        SOURCES.indexOf(a.from) - SOURCES.indexOf(b.from) ||
        b.datasets.length - a.datasets.length ||
        compareText(a.name, b.name),
    );
}
