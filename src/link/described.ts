// What an input says about its own datasets: dbt's owners, descriptions, tags and sources. lineage.yaml is applied over it.

import { unique } from "../model/collections.ts";
import { type ColumnNotes, isComplete, spelling } from "../model/dataset.ts";
import { lastPart } from "../model/names.ts";
import type { LinkedInput } from "./definitions.ts";
import type { GapList } from "./gap-list.ts";
import type { Names } from "./names.ts";
import { columnsOf, type Node, type Nodes } from "./nodes.ts";

export function applyOwnNotes(inputs: readonly LinkedInput[], nodes: Nodes, gaps: GapList): void {
  for (const { path, facts } of inputs) {
    for (const { key, source, notes } of facts.datasets) {
      const node = nodes.byKey.get(key) as Node;
      if (source) node.source = true;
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
  gaps.add([node.key, column], {
    kind: "stale-declaration",
    message: `${node.name} has no column ${column}, which its properties tag as ${tags.join(", ")}`,
    fix: "Correct the column's name in the properties file, or remove it.",
    file,
    touches: [{ dataset: node, column }],
  });
}

/** Tables of dbt's that share all that is known of their names. Any other table of that name may be one of them. */
export function addContestedGaps(nodes: Nodes, names: Names, gaps: GapList): void {
  for (const node of nodes.all) {
    const home = names.resources.claimOf(node.key)?.resource.home;
    if (!home) continue;
    const others = nodes.index
      .related(home.name.toLowerCase())
      .filter(({ key }) => !names.resources.claimOf(key) && names.resources.claimsAt(key).length === 0);
    if (others.length === 0) continue;
    gaps.add([node.key, "contested"], {
      kind: "ambiguous-name",
      message: `${node.name} may be ${others
        .map(({ name }) => name)
        .sort()
        .join(" or ")}, but dbt has another table called ${lastPart(home.name)}`,
      fix: "Import dbt's manifest, or set `defaults` (database, schema) in a lineage.yaml in each project's folder.",
      touches: [node, ...others].map((dataset) => ({ dataset })),
    });
  }
}
