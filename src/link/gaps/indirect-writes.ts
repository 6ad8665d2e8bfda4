// Writes whose real destination the statement does not say: by position, or through a view.

import { groupBy, unique } from "../../model/collections.ts";
import { isComplete } from "../../model/dataset.ts";
import { STAR } from "../../model/edge.ts";
import type { DatasetUse } from "../../model/input.ts";
import { type LinkedInput, placeIn } from "../names/definitions.ts";
import { columnsOf, type Node, type Nodes } from "../names/nodes.ts";
import type { GapList } from "./gap-list.ts";

interface InputUse extends DatasetUse {
  readonly input: LinkedInput;
}

interface StepEnds {
  readonly reads: readonly string[];
  readonly writes: readonly string[];
}

export function addIndirectWriteGaps(
  inputs: readonly LinkedInput[],
  declared: readonly StepEnds[],
  nodes: Nodes,
  gaps: GapList,
): void {
  const nodesOf = (keys: readonly string[]): Node[] => unique(keys.flatMap((key) => nodes.byKey.get(key) ?? []));
  const uses = inputs.flatMap((input) =>
    input.facts.datasets
      .filter(({ assumed, bases, changedAt }) => assumed || bases || changedAt)
      .map((use) => ({ ...use, input })),
  );
  for (const [node, own] of groupBy(uses, ({ key }) => nodes.byKey.get(key) as Node)) {
    notePositions(node, own, gaps);
    const change = node.kind === "view" && own.find(({ changedAt }) => changedAt !== undefined);
    if (!change) continue;
    const bases = nodesOf(own.flatMap((use) => use.bases ?? []));
    // An INSTEAD OF trigger, or a hand-written step, says where the rows go.
    const isFollowed = [...inputs.flatMap(({ facts }) => facts.writers), ...declared].some(
      ({ reads, writes }) =>
        nodesOf(reads).includes(node) && nodesOf(writes).some((written) => bases.includes(written)),
    );
    if (!isFollowed && bases.length > 0) noteView(node, bases, change, gaps);
  }
}

/** Readers that use other names than the INSERT's show that its assumed names are not the table's. */
function notePositions(node: Node, uses: readonly InputUse[], gaps: GapList): void {
  const assumed = uses.flatMap((use) => use.assumed?.columns ?? []);
  const first = uses.find((use) => use.assumed);
  if (!first || assumed.includes(STAR) || isComplete(node.defined)) return;
  const keys = new Set(assumed.map((column) => column.toLowerCase()));
  const others = columnsOf(node).filter((column) => !keys.has(column.toLowerCase()));
  if (others.length === 0) return;
  gaps.add({
    kind: "ambiguous-column",
    cause: { type: "filled-by-position", dataset: node.key },
    message: `${node.name} is filled by position and its columns are unknown, so any value may be its ${others.slice(0, 3).join(" or ")}`,
    fix: "List the columns in the INSERT, add the table's CREATE TABLE to the scan, or give its columns with --schema.",
    ...placeIn(first.input, first.assumed?.line),
    touches: [
      ...others.map((column) => ({ dataset: node, column, hides: "upstream" as const })),
      ...unique(assumed).map((column) => ({ dataset: node, column, hides: "downstream" as const })),
    ],
  });
}

function noteView(view: Node, bases: readonly Node[], change: InputUse, gaps: GapList): void {
  gaps.add({
    kind: "unfollowed",
    cause: { type: "written-view", dataset: view.key },
    message: `${view.name} is a view, so what is written to it lands in ${bases.map(({ name }) => name).join(" or ")}`,
    fix: "Add a step to lineage.yaml that reads the view and writes the table under it.",
    ...placeIn(change.input, change.changedAt),
    touches: [
      { dataset: view, hides: "downstream" },
      ...bases.map((dataset) => ({ dataset, hides: "upstream" as const })),
    ],
  });
}
