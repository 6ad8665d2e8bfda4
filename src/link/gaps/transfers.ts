// Data that comes from a file that nothing writes, or goes to one that nothing reads.

import { groupBy } from "../../model/collections.ts";
import { roleOf, transferredFile } from "../../model/keys.ts";
import type { LinkedInput } from "../names/definitions.ts";
import { placeIn } from "../names/definitions.ts";
import type { Node, Nodes, Place } from "../names/nodes.ts";
import { type GapList, gapId } from "./gap-list.ts";

export interface Crossing {
  readonly kind: "unmapped-import" | "unmapped-export";
  /** Of the gap that it is while no step accounts for it. */
  readonly id: string;
  /** The file, which is where the trail ends. */
  readonly outside: Node;
  readonly table: Node;
  readonly place: Place;
}

/** One for each file and table that rows go between, in each direction. */
export function findCrossings(inputs: readonly LinkedInput[], nodes: Nodes): Crossing[] {
  const found = new Map<string, Crossing>();
  const add = (kind: Crossing["kind"], outsideKey: string, tableKey: string, place: Place): void => {
    const [outside, table] = [nodes.byKey.get(outsideKey) as Node, nodes.byKey.get(tableKey) as Node];
    const id = gapId(kind, { type: "open-transfer", outside: outside.key, table: table.key });
    if (!found.has(id)) found.set(id, { kind, id, outside, table, place });
  };
  const transfers = inputs.flatMap((input) =>
    input.facts.transfers.map((transfer) => ({ ...transfer, place: placeIn(input, transfer.line) })),
  );
  const isFile = (key: string): boolean => transferredFile(key) !== undefined;
  const copies = transfers.filter(({ from, to }) => isFile(from) && isFile(to));
  const [copiedTo, copiedFrom] = [groupBy(copies, ({ to }) => to), groupBy(copies, ({ from }) => from)];
  // A stage that a file is put on, or fetched from, is only a stop on the way. The trail ends at that file.
  for (const { from, to, place } of transfers) {
    if (roleOf(from) === "import" && !(isFile(to) && nodes.byKey.get(to)?.readAt)) {
      for (const file of copiedTo.get(from)?.map((copy) => copy.from) ?? [from])
        add("unmapped-import", file, to, place);
    }
    if (roleOf(to) === "export" && !(isFile(from) && nodes.byKey.get(from)?.filled)) {
      for (const file of copiedFrom.get(to)?.map((copy) => copy.to) ?? [to]) add("unmapped-export", file, from, place);
    }
  }
  return [...found.values()];
}

interface Accounted {
  readonly reads: readonly Node[];
  readonly writes: readonly Node[];
  readonly closes: readonly Crossing[];
}

export function addTransferGaps(crossings: readonly Crossing[], steps: readonly Accounted[], gaps: GapList): void {
  const closed = new Set(steps.flatMap(({ closes }) => closes));
  const open = (kind: Crossing["kind"], named: readonly Node[]): Crossing[] =>
    notAccountedFor(
      crossings.filter((crossing) => crossing.kind === kind),
      new Set(named),
    ).filter((crossing) => !closed.has(crossing));

  const written = steps.flatMap(({ writes }) => writes);
  for (const { kind, outside, table, place } of open("unmapped-import", written)) {
    if (outside.filled || outside.source || table.source) continue;
    gaps.add({
      kind,
      cause: { type: "open-transfer", outside: outside.key, table: table.key },
      message: `${table.name} is loaded from ${outside.name}, and no step says where that comes from`,
      fix: "Add a step to lineage.yaml that writes the file or the table. If data begins there, give the file a receipt, or list either under `sources`.",
      ...place,
      concerns: [table],
      touches: [{ dataset: outside, hides: "upstream" }],
    });
  }
  const read = steps.flatMap(({ reads }) => reads);
  for (const { kind, outside, table, place } of open("unmapped-export", read)) {
    if (outside.readAt) continue;
    gaps.add({
      kind,
      cause: { type: "open-transfer", outside: outside.key, table: table.key },
      message: `${table.name} is exported to ${outside.name}, and no step says where that goes`,
      fix: "Add a step to lineage.yaml that reads the file or the table, and writes the sheet, dashboard or table that it ends up in.",
      ...place,
      concerns: [table],
      touches: [{ dataset: outside, hides: "downstream" }],
    });
  }
}

/** A step that names a table accounts for its file, if it has just one. */
function notAccountedFor(crossings: readonly Crossing[], named: ReadonlySet<Node>): Crossing[] {
  return [...groupBy(crossings, ({ table }) => table)].flatMap(([table, own]) =>
    own.length === 1 && named.has(table) ? [] : own,
  );
}
