// Names with bytes that are not UTF-8. Each such byte was read as U+FFFD, so two names may have become one, or one two.

import { groupBy, unique } from "../../model/collections.ts";
import { lastPart } from "../../model/names.ts";
import { LOST_BYTE, NAME_THE_ENCODING } from "../../text/encodings.ts";
import { type LinkedInput, placeIn } from "../names/definitions.ts";
import type { Node, Nodes } from "../names/nodes.ts";
import type { GapList } from "./gap-list.ts";

/** One gap for each file or log, on its tables and on every table that one of their names could be. */
export function addGarbledNameGaps(inputs: readonly LinkedInput[], nodes: Nodes, gaps: GapList): void {
  const garbled = groupBy(
    inputs.flatMap((input) => garbledNames(input).map((name) => ({ name, input }))),
    ({ input }) => placeIn(input, undefined).file,
  );
  if (garbled.size === 0) return;
  const lookalikes = groupBy(nodes.all, ({ key }) => outlineOf(key));
  for (const [file, found] of garbled) {
    const { name, input } = found[0] as (typeof found)[number];
    const keys = unique(found.map(({ input }) => input)).flatMap(({ facts }) => facts.datasets.map(({ key }) => key));
    const touched = unique(keys).flatMap((key) =>
      key.includes(LOST_BYTE) ? (lookalikes.get(outlineOf(key)) ?? []) : (nodes.byKey.get(key) as Node),
    );
    gaps.add({
      kind: "unparsed",
      cause: { type: "wrong-encoding", file },
      message: `${file} is not in UTF-8, so names such as ${name} could not be read`,
      fix: NAME_THE_ENCODING,
      ...placeIn(input, undefined),
      touches: unique(touched).map((dataset) => ({ dataset })),
    });
  }
}

function garbledNames({ facts }: LinkedInput): string[] {
  const isGarbled = (name: string): boolean => name.includes(LOST_BYTE);
  return [
    ...facts.datasets.flatMap(({ name, columns }) => (isGarbled(name) ? name : columns.filter(isGarbled))),
    ...facts.gaps.flatMap(({ cause }) => (cause.type === "garbled-name" ? cause.name : [])),
    ...facts.events.flatMap((event) => (event.kind === "create" ? event.columns.filter(isGarbled) : [])),
  ];
}

/**
 * What is left of a table's name in any encoding: its start, up to the first letter that is not ASCII. In Shift JIS and
 * its kin, the bytes after that letter may look like ASCII and be part of it.
 */
function outlineOf(key: string): string {
  return lastPart(key)
    .toLowerCase()
    .replace(/\P{ASCII}.*/su, LOST_BYTE);
}
