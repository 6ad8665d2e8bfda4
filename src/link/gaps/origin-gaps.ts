// The gaps that only the whole graph shows.

import { hasDottedName, isSystemTable } from "../../model/dataset.ts";
import { noteAmbiguousName } from "../declarations/declarations.ts";
import { holdsPlaceholder, type Names } from "../names/names.ts";
import type { Node, Nodes } from "../names/nodes.ts";
import type { GapList } from "./gap-list.ts";

/** `explained` are nodes that another gap accounts for. */
export function addOriginGaps(nodes: Nodes, names: Names, explained: ReadonlySet<Node>, gaps: GapList): void {
  for (const node of nodes.all) {
    if (explained.has(node)) continue;
    const candidates = names.candidates(node.key).flatMap((key) => nodes.byKey.get(key) ?? []);
    const matched = wildcardMatches(node, nodes);
    if (candidates.length > 1) noteAmbiguousName(gaps, node, candidates, node.readAt);
    else if (matched.length > 0) {
      gaps.add({
        kind: "ambiguous-name",
        cause: { type: "wildcard-name", dataset: node.key },
        message: `${node.name} may read ${matched
          .slice(0, 3)
          .map(({ name }) => name)
          .join(", ")}${matched.length > 3 ? ` and ${matched.length - 3} more` : ""}`,
        fix: "Add a step to lineage.yaml that reads those tables and writes the wildcard's name.",
        ...node.readAt,
        touches: [
          { dataset: node, hides: "upstream" },
          ...matched.map((dataset) => ({ dataset, hides: "downstream" as const })),
        ],
      });
    } else if (node.typedInAt && lacksOrigin(node)) {
      gaps.add({
        kind: "unmapped-import",
        cause: { type: "typed-in-rows", dataset: node.key },
        message: `${node.name} is filled only by rows typed into an INSERT, and no step says where they come from`,
        fix: "Add a step to lineage.yaml that writes the table. If data begins there, list it under `sources`.",
        ...node.typedInAt,
        touches: [{ dataset: node, hides: "upstream" }],
      });
    } else if (lacksOrigin(node)) {
      gaps.add({
        kind: "unknown-origin",
        cause: { type: "unfilled", dataset: node.key },
        message: node.readAt ? `${node.name} is read, but no known step fills it` : `No known step fills ${node.name}`,
        fix: "Scan the SQL that fills it, or add the step that does to lineage.yaml. If data begins there, list it under `sources`.",
        ...node.readAt,
        onlyInWalks: node.readAt ? undefined : true,
        touches: [{ dataset: node, hides: "upstream" }],
      });
    }
  }
}

/** The tables that BigQuery's `dataset.prefix*` takes in, where no step says which it does. */
function wildcardMatches({ key, filled }: Node, nodes: Nodes): Node[] {
  if (filled || !key.endsWith("*") || !hasDottedName({ key })) return [];
  const prefix = key.slice(0, -1);
  return nodes.all.filter(
    (other) => other.key !== key && hasDottedName(other) && `.${other.key}`.includes(`.${prefix}`),
  );
}

/** Files and placeholders have gaps of their own. */
function lacksOrigin(node: Node): boolean {
  if (node.filled || node.source) return false;
  return hasDottedName(node) && !isSystemTable(node.name) && !holdsPlaceholder(node.key);
}
