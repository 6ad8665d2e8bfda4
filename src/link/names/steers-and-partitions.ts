// What ties one table's rows to another's without an edge of its own.

import { uniqueValues } from "../../model/collections.ts";
import type { Steer } from "../../model/dataset.ts";
import type { LinkedInput } from "./definitions.ts";
import type { Node, Nodes } from "./nodes.ts";

/** It runs once all that fills a table is known, and before the gaps for tables that nothing fills. */
export function applySteersAndPartitions(inputs: readonly LinkedInput[], nodes: Nodes): void {
  const parents = new Map<Node, Node>();
  for (const { facts } of inputs) {
    for (const { key, steers = [] } of facts.datasets)
      for (const { column, dataset } of steers) steer(nodes.byKey.get(key), column, nodes.byKey.get(dataset));
    for (const event of facts.events) {
      if (event.kind !== "inherit" || !event.isPartition) continue;
      const [partition, parent] = [nodes.byKey.get(event.dataset), nodes.byKey.get(event.parent)];
      if (partition && parent && partition !== parent) parents.set(partition, parent);
    }
  }
  for (const [partition, parent] of parents) {
    parent.partitions ??= [];
    parent.partitions.push(partition.name);
    for (const { kind, words } of parent.constraints ?? [])
      for (const column of kind === "partition key" ? words : []) steer(parent, column, partition);
    const isLoaded = partition.filled || partition.source;
    for (let above: Node | undefined = parent; isLoaded && above && !above.filled; above = parents.get(above))
      above.filled = true;
  }
  // A partition's rows come from its parent, so only the topmost table can lack an origin.
  for (const partition of parents.keys()) partition.filled = true;
  for (const node of nodes.all) if (node.steers) node.steers = uniqueValues<Steer>(node.steers);
}

function steer(source: Node | undefined, column: string | null, target: Node | undefined): void {
  if (!source || !target) return;
  source.steers ??= [];
  source.steers.push({ column, dataset: target.name });
}
