// What an input says about its own datasets: dbt's owners, descriptions, tags and sources. lineage.yaml is applied over it.

import { unique } from "../../model/collections.ts";
import { type ColumnNotes, isComplete, spelling } from "../../model/dataset.ts";
import type { GapList } from "../gaps/gap-list.ts";
import type { LinkedInput } from "./definitions.ts";
import type { Names } from "./names.ts";
import { columnsOf, type Node, type Nodes } from "./nodes.ts";

export function applyOwnNotes(inputs: readonly LinkedInput[], nodes: Nodes, gaps: GapList): void {
  for (const { path, facts } of inputs) {
    for (const { key, source, filled, notes } of facts.datasets) {
      const node = nodes.byKey.get(key) as Node;
      // One project's source may be another's model, and is then no origin.
      if (source && (filled || !node.filled)) node.source = true;
      if (!notes) continue;
      Object.assign(node, { owner: node.owner ?? notes.owner }, together(node, notes));
      const known = columnsOf(node);
      for (const [written, own] of notes.columns ?? []) {
        // A field of a struct passes its tags to its column.
        const [outer = written] = spelling(known, written) ? [written] : written.split(".");
        const column =
          spelling(known, outer.replace(/^["`]|["`]$/g, "")) ?? (isComplete(node.defined) ? undefined : outer);
        if (column === undefined) noteLostTags(node, written, own, path, gaps);
        else {
          node.used.push(column);
          node.columnNotes = {
            ...node.columnNotes,
            [column]: together(node.columnNotes?.[column] ?? {}, outer === written ? own : { tags: own.tags }),
          };
        }
      }
    }
  }
}

function together(first: ColumnNotes, second: ColumnNotes): ColumnNotes {
  const tags = unique([...(first.tags ?? []), ...(second.tags ?? [])]);
  return { description: first.description ?? second.description, tags: tags.length > 0 ? tags : undefined };
}

/** A description of a column that is gone does no harm. A `pii` tag on one leaves the real column unmarked. */
function noteLostTags(node: Node, column: string, { tags }: ColumnNotes, file: string, gaps: GapList): void {
  if (!tags) return;
  gaps.add({
    kind: "stale-declaration",
    cause: { type: "no-such-column", dataset: node.key, column },
    message: `${node.name} has no column ${column}, which its properties tag as ${tags.join(", ")}`,
    fix: "Correct the column's name in the properties file, or remove it.",
    file,
    touches: [{ dataset: node, column }],
  });
}

/** Tables of dbt's that are kept apart from others only because part of a name is not known. */
export function addContestedGaps(nodes: Nodes, names: Names, gaps: GapList): void {
  const { resources } = names;
  for (const node of resources.isEmpty ? [] : nodes.all) {
    // It goes by its own key where another of dbt's tables has all that is known of its name.
    const contested = resources.claimOf(node.key)?.resource.home;
    const others = contested
      ? nodes.index
          .related(contested.name.toLowerCase())
          .filter(({ key }) => !resources.claimOf(key) && resources.claimsAt(key).length === 0)
      : names.undecided(node.key).flatMap((key) => nodes.byKey.get(key) ?? []);
    if (others.length === 0) continue;
    const place = [node, ...others].find(({ readAt }) => readAt)?.readAt;
    gaps.add({
      kind: "ambiguous-name",
      cause: { type: "contested-name", dataset: node.key },
      message: `${node.name} may be ${others
        .map(({ name }) => name)
        .sort()
        .join(" or ")}, since dbt's target is not known in full`,
      fix: "Set `defaults` (database, schema) in a lineage.yaml in the dbt project's folder, or import dbt's manifest.",
      ...place,
      onlyInWalks: place ? undefined : true,
      touches: [
        { dataset: node, hides: contested ? undefined : "downstream" },
        ...others.map((dataset) => ({ dataset, hides: contested ? undefined : ("upstream" as const) })),
      ],
    });
  }
}
