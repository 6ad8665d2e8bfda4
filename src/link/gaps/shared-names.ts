// Folders that each create a table of one name, where nothing says whether that is one table or several.

import { boundKey, writtenKey } from "../../model/bound-keys.ts";
import { compareText, getOrAdd, groupBy, unique } from "../../model/collections.ts";
import type { Candidate, Dispute } from "../names/choice.ts";
import type { LinkedInput } from "../names/definitions.ts";
import type { Node, Nodes } from "../names/nodes.ts";
import type { Scopes } from "../names/scopes.ts";
import type { GapList } from "./gap-list.ts";

const MOST_NAMED = 3;

/** One gap for each set of folders, however many names they share. It gives back the nodes that stand for no table of their own. */
export function addSharedNameGaps(
  inputs: readonly LinkedInput[],
  scopes: Scopes,
  nodes: Nodes,
  gaps: GapList,
): ReadonlySet<Node> {
  const disputes = new Map<Dispute, Set<Node>>();
  const undecided = new Set<Node>();
  for (const { path, facts } of inputs) {
    const sources = new Map(facts.resources?.map(({ key, built, home }) => [key, built ? undefined : home?.key]));
    for (const { key } of facts.datasets) {
      const written = sources.get(key) ?? writtenKey(key);
      const { open, key: bound } = scopes.bind(path, written) ?? {};
      const node = nodes.byKey.get(key) as Node;
      if (!open || (sources.has(key) && open.tables.every(({ makers }) => makers[0]?.model))) continue;
      getOrAdd(disputes, open, () => new Set(open.tables.flatMap((table) => nodeOf(table, nodes) ?? []))).add(node);
      if (bound === key && key === written) undecided.add(node);
    }
  }
  for (const alike of groupBy(disputes, ([{ folders }]) => folders.join("\0")).values()) {
    alike.sort(([a], [b]) => compareText(a.name, b.name));
    const [{ tables, folders }] = alike[0] as [Dispute, unknown];
    const names = unique(alike.map(([{ name }]) => name));
    gaps.add({
      kind: "ambiguous-name",
      cause: { type: "shared-names", folders },
      message: `Files in ${few(folders)} each create ${names.length > 1 ? `tables called ${few(names)}` : `a table called ${names[0]}`}. They are kept apart, and each file is taken to mean the nearest`,
      fix: `Under \`scopes\` in lineage.yaml, list each folder that has a database of its own. If they share one, list the folder above them. For a file outside these folders, write the table's name in full.`,
      file: tables[0]?.makers[0]?.path,
      touches: unique(alike.flatMap(([, touched]) => [...touched])).map((dataset) => ({ dataset })),
    });
  }
  return undecided;
}

function nodeOf({ makers: [maker], meaning }: Candidate, nodes: Nodes): Node | undefined {
  const key = maker?.key ?? "";
  return nodes.byKey.get(!meaning ? key : "alias" in meaning ? meaning.alias : boundKey(key, meaning));
}

function few(names: readonly string[]): string {
  const shown =
    names.length > MOST_NAMED + 1 ? [...names.slice(0, MOST_NAMED), `${names.length - MOST_NAMED} more`] : names;
  return shown.length === 1 ? String(shown[0]) : `${shown.slice(0, -1).join(", ")} and ${shown.at(-1)}`;
}
