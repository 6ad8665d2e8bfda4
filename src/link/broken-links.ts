// The gaps that only the whole graph shows.

import { groupBy, unique } from "../model/collections.ts";
import { hasDottedName } from "../model/dataset.ts";
import { isUnread, type Touch } from "../model/gap.ts";
import type { InputGap } from "../model/input.ts";
import { noteAmbiguousName } from "./declarations.ts";
import type { LinkedInput } from "./definitions.ts";
import { type GapList, gapId } from "./gap-list.ts";
import type { ManualStep } from "./manual-steps.ts";
import { holdsPlaceholder, type Names } from "./names.ts";
import type { Node, Nodes, Place } from "./nodes.ts";

/** The engine fills these itself. */
const SYSTEM_TABLE =
  /(?:^|\.)(?:information_schema|pg_catalog|sys|account_usage|performance_schema)\.|^(?:system\.|pg_|svv_|stl_|sqlite_)|\.__tables__$/i;

export function addStatementGaps({ path, facts }: LinkedInput, nodes: Nodes, gaps: GapList): void {
  const nodesOf = (touches: readonly Touch<string>[]): Touch<Node>[] =>
    touches.flatMap((touch) => {
      const dataset = nodes.byKey.get(touch.dataset);
      return dataset ? [{ ...touch, dataset }] : [];
    });
  for (const gap of facts.gaps) {
    const named = mentioned(gap, nodes).map((dataset) => ({ dataset }));
    const fed = nodesOf((gap.writes ?? []).map((dataset) => ({ dataset, hides: "upstream" })));
    const projectWide = isUnread(gap.kind) && named.length === 0;
    gaps.add([path, gap.message, gap.excerpt], {
      ...gap,
      file: path,
      touches: [...nodesOf(gap.touches), ...named, ...fed],
      projectWide,
    });
  }
}

/** In `orders.id` the table is not the last part, so each run of parts from the start is tried. */
function mentioned({ mentions = [], touches }: InputGap, nodes: Nodes): Node[] {
  const prefixes = mentions.flatMap((name) => name.split(".").map((_, at, parts) => parts.slice(0, at + 1).join(".")));
  return unique(unique(prefixes).flatMap((name) => nodes.index.related(name))).filter(
    ({ key }) => !touches.some(({ dataset }) => dataset === key),
  );
}

export function addOriginGaps(nodes: Nodes, names: Names, gaps: GapList): void {
  for (const node of nodes.all) {
    const candidates = names.candidates(node.key).flatMap((key) => nodes.byKey.get(key) ?? []);
    if (candidates.length > 1) noteAmbiguousName(gaps, node, candidates, node.readAt);
    else if (
      node.readAt &&
      !node.filled &&
      !node.source &&
      hasDottedName(node) &&
      !SYSTEM_TABLE.test(node.name) &&
      !holdsPlaceholder(node.key)
    ) {
      gaps.add([node.key], {
        kind: "unknown-origin",
        message: `${node.name} is read, but no known step fills it`,
        fix: "Scan the SQL that fills it, or add the step that does to lineage.yaml. If data begins there, list it under `sources`.",
        ...node.readAt,
        touches: [{ dataset: node, hides: "upstream" }],
      });
    }
  }
}

interface Crossing extends Place {
  /** The file, which is where the trail ends. */
  readonly outside: Node;
  readonly table: Node;
}

/** Data that comes from a file that nothing writes, or goes to one that nothing reads. */
export function addTransferGaps(
  inputs: readonly LinkedInput[],
  nodes: Nodes,
  steps: readonly ManualStep[],
  gaps: GapList,
): void {
  const transfers = inputs.flatMap(({ path, facts }) =>
    facts.transfers.map(({ from, to, line }) => ({
      from: nodes.byKey.get(from) as Node,
      to: nodes.byKey.get(to) as Node,
      file: path,
      line,
    })),
  );
  const imports = transfers
    .filter(({ from }) => from.key.startsWith("import:"))
    .map(({ from, to, ...place }) => ({ outside: from, table: to, ...place }));
  const exports = transfers
    .filter(({ to }) => to.key.startsWith("export:"))
    .map(({ from, to, ...place }) => ({ outside: to, table: from, ...place }));
  const closed = new Set(steps.flatMap(({ declared }) => declared.closes));

  const written = new Set(steps.flatMap(({ writes }) => writes));
  for (const { outside, table, ...place } of stillOpen(imports, written)) {
    if (
      outside.filled ||
      outside.source ||
      table.source ||
      closed.has(gapId("unmapped-import", [outside.key, table.key]))
    )
      continue;
    gaps.add([outside.key, table.key], {
      kind: "unmapped-import",
      message: `${table.name} is loaded from ${outside.name}, and no step says where that comes from`,
      fix: "Add a step to lineage.yaml that writes the file or the table. If data begins there, list either under `sources`.",
      ...place,
      concerns: [table],
      touches: [{ dataset: outside, hides: "upstream" }],
    });
  }
  const read = new Set(steps.flatMap(({ reads }) => reads));
  for (const { outside, table, ...place } of stillOpen(exports, read)) {
    if (outside.readAt || closed.has(gapId("unmapped-export", [outside.key, table.key]))) continue;
    gaps.add([outside.key, table.key], {
      kind: "unmapped-export",
      message: `${table.name} is exported to ${outside.name}, and no step says where that goes`,
      fix: "Add a step to lineage.yaml that reads the file or the table, and writes the sheet, dashboard or table that it ends up in.",
      ...place,
      concerns: [table],
      touches: [{ dataset: outside, hides: "downstream" }],
    });
  }
}

/** A step that names a table accounts for its file, if it has just one. */
function stillOpen(crossings: readonly Crossing[], declared: ReadonlySet<Node>): Crossing[] {
  return [...groupBy(crossings, ({ table }) => table)].flatMap(([table, own]) => {
    const distinct = [...groupBy(own, ({ outside }) => outside).values()].map(([first]) => first as Crossing);
    return distinct.length === 1 && declared.has(table) ? [] : distinct;
  });
}
