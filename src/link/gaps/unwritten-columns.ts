// Columns of a filled table that nothing is seen to write. They are always null, or something unknown fills them.

import { groupBy } from "../../model/collections.ts";
import { isComplete } from "../../model/dataset.ts";
import { STAR } from "../../model/edge.ts";
import type { LinkedInput } from "../names/definitions.ts";
import type { Nodes } from "../names/nodes.ts";
import type { GapList } from "./gap-list.ts";

/** `declared` are the keys of what hand-written steps and recorded runs write, which have gaps of their own. */
export function addUnwrittenColumnGaps(
  inputs: readonly LinkedInput[],
  declared: readonly string[],
  nodes: Nodes,
  gaps: GapList,
): void {
  const explained = new Set(declared.map((key) => nodes.byKey.get(key)));
  const uses = inputs.flatMap(({ facts }) => facts.datasets.filter(({ given, filled }) => given || filled));
  for (const [node, own] of groupBy(uses, ({ key }) => nodes.byKey.get(key))) {
    if (!node?.filled || node.source || node.kind !== "table" || explained.has(node) || !isComplete(node.defined))
      continue;
    // Its rows may come through a partition, a program or a person, and no statement.
    if (node.partitions || !own.some(({ filled }) => filled)) continue;
    const given = new Set(own.flatMap((use) => use.given ?? STAR));
    const columns = given.has(STAR) ? [] : node.defined.filter((column) => !given.has(column.toLowerCase()));
    if (columns.length === 0) continue;
    gaps.add({
      kind: "unmapped-column",
      cause: { type: "unwritten-columns", dataset: node.key },
      severity: "info",
      onlyInWalks: true,
      message: `No known step writes ${columns.slice(0, 3).join(", ")}${columns.length > 3 ? ` and ${columns.length - 3} more` : ""} of ${node.name}`,
      fix: "Scan or import the SQL that does, or add the step to lineage.yaml. If nothing does, accept the gap.",
      touches: columns.map((column) => ({ dataset: node, column, hides: "upstream" })),
    });
  }
}
