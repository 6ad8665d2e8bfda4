// Folders that each create a table of one name, where nothing says whether that is one table or several.

import { boundKey, writtenKey } from "../../model/bound-keys.ts";
import { compareText, getOrAdd, groupBy, unique } from "../../model/collections.ts";
import { listed } from "../../model/listed.ts";
import type { Candidate, Dispute } from "../names/choice.ts";
import { type LinkedInput, placeIn } from "../names/definitions.ts";
import type { Node, Nodes, Place } from "../names/nodes.ts";
import { isAbsent } from "../names/rivals.ts";
import type { Scopes } from "../names/scopes.ts";
import type { FoundGap, GapList } from "./gap-list.ts";

const MOST_NAMED = 3;

interface Met extends Dispute {
  readonly nodes: Set<Node>;
  /** Where the name is first read. */
  place: Place | undefined;
}

/** It gives back the nodes of names that are no nearer to one table than to another. These gaps account for them. */
export function addSharedNameGaps(
  inputs: readonly LinkedInput[],
  scopes: Scopes,
  nodes: Nodes,
  gaps: GapList,
): ReadonlySet<Node> {
  const disputes = new Map<Dispute, Met>();
  const undecided = new Set<Node>();
  for (const input of inputs) {
    const { datasets, resources } = input.facts;
    const homes = new Map(resources?.map(({ key, built, home }) => [key, built ? undefined : home?.key]));
    for (const { key, readAt } of datasets) {
      const written = homes.get(key) ?? writtenKey(key);
      const { open, key: bound } = scopes.bind(input.path, written) ?? {};
      // dbt itself says which table a `ref` or a `source` means, as far as its own go.
      if (!open || (homes.has(key) && !open.isSplit)) continue;
      const node = nodes.byKey.get(key) as Node;
      const met = getOrAdd(disputes, open, (): Met => {
        const made = new Set(open.tables.flatMap((table) => nodesOf(table, nodes)));
        return { ...open, nodes: made, place: undefined };
      });
      met.nodes.add(node);
      if (readAt !== undefined) met.place ??= placeIn(input, readAt);
      if (bound === written) undecided.add(node);
    }
  }
  const real = [...disputes.values()]
    .filter(({ tables }) => tables.filter((table) => !isAbsent(table)).length > 1)
    .sort((a, b) => compareText(a.name, b.name));
  // One gap for each set of folders, however many names they share.
  for (const alike of groupBy(real, ({ isSplit, folders }) => [isSplit, ...folders].join("\0")).values()) {
    const touches = unique(alike.flatMap((met) => [...met.nodes])).map((dataset) => ({ dataset }));
    gaps.add({ kind: "ambiguous-name", ...wording(alike as [Met]), touches });
  }
  return undecided;
}

function wording(alike: readonly [Met, ...Met[]]): Omit<FoundGap, "kind" | "touches"> {
  const [{ tables, folders, isSplit, name, nodes, place }] = alike;
  const names = unique(alike.map((met) => met.name));
  const where = place ?? { file: tables[0]?.makers[0]?.path };
  if (!isSplit) {
    const others = names.length > 1 ? `, and likewise for ${listed(names.slice(1), "and", MOST_NAMED)}` : "";
    return {
      cause: { type: "nearest-table", folders },
      message: `${name} could be ${listed(
        [...nodes].map((node) => node.name),
        "or",
        MOST_NAMED,
      )}, and is taken to be the nearest${others}`,
      fix: "Write the name in full, or set `defaults` (database, schema) in a lineage.yaml in the file's folder.",
      ...where,
    };
  }
  return {
    cause: { type: "shared-names", folders },
    message: `Files in ${listed(folders, "and", MOST_NAMED)} each create ${names.length > 1 ? "tables" : "a table"} called ${listed(names, "and", MOST_NAMED)}. They are kept apart, and each file is taken to mean the nearest`,
    fix: tables.every(({ isDeclared }) => isDeclared)
      ? "The file is in none of their `scopes`. Move it into one, or write the table's name in full."
      : "Under `scopes` in lineage.yaml, list each folder that has a database of its own. If they share one, list the folder above them.",
    ...where,
  };
}

function nodesOf({ makers, meaning }: Candidate, nodes: Nodes): Node[] {
  return makers.flatMap(
    ({ key }) => nodes.byKey.get(!meaning ? key : "alias" in meaning ? meaning.alias : boundKey(key, meaning)) ?? [],
  );
}
