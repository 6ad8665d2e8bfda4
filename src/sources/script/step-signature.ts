// What a step does, apart from how it is written, so that a statement in a file can be found in a log.

import { getOrAdd, unique } from "../../model/collections.ts";
import { lastPart } from "../../model/names.ts";
import type { ResolvedScript, ResolvedStatement } from "../../resolve/resolved.ts";
import { mixed } from "../../sql/digests.ts";

export function signatureOf({ action, edges, facts }: ResolvedStatement, { datasets }: ResolvedScript): string {
  const hashes = new Map<string | null, number>();
  // A file that psql names is standard output to the server, so files do not count by name.
  const hashOf = (name: string | null): number =>
    getOrAdd(hashes, name, () => {
      const dataset = datasets.get(name ?? "");
      return mixed(1, dataset && dataset.kind !== "file" ? lastPart(dataset.key).toLowerCase() : "");
    });
  // A sum, so that the order of the edges does not count.
  let sum = 0;
  for (const { from, to, kind, outline = 0 } of edges) {
    if (kind === "reference") continue;
    const source = mixed(hashOf(from.dataset) ^ outline, from.column?.toLowerCase() ?? "");
    sum += mixed(mixed(Math.imul(source, 31) ^ hashOf(to.dataset), to.column?.toLowerCase() ?? ""), kind) >>> 0;
  }
  // Two windows over the same columns give the same edges. psql's `\copy` is one token, so its orderings are not known.
  for (const outline of action === "export" ? [] : unique(facts?.orderings ?? [])) sum += mixed(1, outline) >>> 0;
  // These change which rows come out, and leave the edges as they are.
  const effects = (facts?.rowEffects ?? []).flatMap((effect) => {
    // A log has no values, so its `rn = 1` is a filter like any other.
    if (effect.type === "deduplicate") return "filter";
    return effect.type === "join"
      ? effect.side
      : effect.type === "unknown" || effect.type === "rank"
        ? []
        : effect.type;
  });
  return sum === 0 ? action : `${sum.toString(36)} ${unique(effects).sort().join()}`;
}
