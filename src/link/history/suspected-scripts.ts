// One gap for each table that a logged connection seems to fill from what it has just read.

import { groupBy, unique, uniqueValues } from "../../model/collections.ts";
import { parentOf } from "../../model/names.ts";
import type { Step } from "../../model/step.ts";
import type { Declarations } from "../declarations/declarations.ts";
import { type LinkedInput, placeIn } from "../names/definitions.ts";
import type { Node } from "../names/nodes.ts";

/** Call it before the gaps of origins are found. `declared` are the hand-written steps and recorded runs. */
export function addSuspectedScriptGaps(
  inputs: readonly LinkedInput[],
  declared: readonly Pick<Step, "writes">[],
  declarations: Declarations,
): void {
  const { nodes, gaps } = declarations;
  const found = inputs.flatMap((input) =>
    (input.facts.suspectedScripts ?? []).flatMap((gap) =>
      gap.cause.type === "suspected-script" ? [{ gap, input, table: nodes.byKey.get(gap.cause.table) as Node }] : [],
    ),
  );
  const explained = new Set(declared.flatMap(({ writes }) => writes.map((key) => nodes.byKey.get(key))));
  for (const [table, all] of groupBy(found, ({ table }) => table)) {
    // An application reads and writes the tables of its own schema, where data begins.
    const isApplications = (source: Node): boolean =>
      declarations.isSource(table) && parentOf(source.name) === parentOf(table.name);
    const read = uniqueValues(all.flatMap(({ gap }) => gap.touches)).flatMap((touch) => {
      const dataset = nodes.byKey.get(touch.dataset);
      return dataset && dataset !== table && !isApplications(dataset) ? [{ ...touch, dataset }] : [];
    });
    const [first] = all;
    if (!first || read.length === 0 || explained.has(table)) continue;
    // This gap takes the place of those for typed-in rows and an unknown origin.
    table.filled = true;
    const sources = unique(read.map(({ dataset }) => dataset.name));
    gaps.add({
      ...first.gap,
      cause: { type: "suspected-script", table: table.key },
      message: `A script probably fills ${table.name} from ${sources.slice(0, 3).join(" and ")}: ${first.gap.message}`,
      ...placeIn(first.input, undefined),
      concerns: [table],
      touches: [{ dataset: table, hides: "upstream" }, ...read],
    });
  }
}
