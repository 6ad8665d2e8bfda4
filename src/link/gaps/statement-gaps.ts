// The gaps that the inputs found in their own statements, placed on the graph's datasets.

import type { GapCause } from "../../model/causes/index.ts";
import { addTo, unique, uniqueValues } from "../../model/collections.ts";
import { hasDottedName } from "../../model/dataset.ts";
import { isUnread, type Touch } from "../../model/gap.ts";
import type { InputGap } from "../../model/input.ts";
import { lastPart, prefixesOf, SuffixIndex } from "../../model/names.ts";
import { type LinkedInput, placeIn } from "../names/definitions.ts";
import type { Node, Nodes } from "../names/nodes.ts";
import type { FoundGap, GapList } from "./gap-list.ts";

/** Each of these is one gap, however many files meet it. The last two are common in SQL that is sound. */
const SHARED_CAUSES: { readonly [Type in GapCause["type"]]?: Pick<FoundGap, "severity" | "onlyInWalks"> } = {
  "unknown-routine": {},
  "partly-read-routine": {},
  "unknown-variable": { severity: "info" },
  "uncalled-routine": { severity: "info", onlyInWalks: true },
};

export function addStatementGaps(inputs: readonly LinkedInput[], nodes: Nodes, gaps: GapList): void {
  const shared = new Map<string, FoundGap[]>();
  const called = new SuffixIndex(
    unique(inputs.flatMap(({ facts }) => facts.calls ?? []).map(({ name }) => name)).map(
      (name) => [name, name] as const,
    ),
  );
  for (const input of inputs) {
    for (const gap of input.facts.gaps) {
      const found = placed(gap, input, nodes);
      const { cause } = gap;
      if (gap.onlyIfTouching && onNodes(gap.touches, nodes).length + mentioned(gap, nodes).length === 0) continue;
      if (cause.type === "uncalled-routine" && called.related(cause.routine.toLowerCase()).length > 0) continue;
      if (SHARED_CAUSES[cause.type])
        addTo(shared, JSON.stringify(cause).toLowerCase(), { ...found, ...SHARED_CAUSES[cause.type] });
      else gaps.add(found, input.path);
    }
  }
  for (const all of shared.values()) {
    const touches = all.flatMap((call) => call.touches.map((touch) => ({ ...touch, dataset: touch.dataset.key })));
    gaps.add({
      ...((all.find(({ kind }) => isUnread(kind)) ?? all[0]) as FoundGap),
      touches: onNodes(uniqueValues(touches), nodes),
      projectWide: all.some(({ projectWide }) => projectWide),
    });
  }
}

function placed(gap: InputGap, input: LinkedInput, nodes: Nodes): FoundGap {
  const hides = gap.onlyReads && ("downstream" as const);
  const named = mentioned(gap, nodes).map((dataset) => ({ dataset, hides }));
  const fed = (gap.writes ?? []).map((dataset) => ({ dataset, hides: "upstream" as const }));
  const namesNothing =
    (isUnread(gap.kind) || (gap.touches.length === 0 && gap.kind === "unmapped-export")) && named.length === 0;
  return {
    ...gap,
    ...placeIn(input, gap.line),
    ...(gap.file !== undefined && { file: gap.file }),
    touches: [
      ...onNodes(gap.touches, nodes),
      ...named,
      ...onNodes(fed, nodes),
      ...(gap.within ?? []).flatMap((schema) => tablesIn(schema, nodes)),
    ],
    concerns: (gap.concerns ?? []).flatMap((key) => nodes.byKey.get(key) ?? []),
    projectWide: gap.projectWide ?? namesNothing,
  };
}

function onNodes(touches: readonly Touch<string>[], nodes: Nodes): Touch<Node>[] {
  return touches.flatMap((touch) => {
    const dataset = nodes.byKey.get(touch.dataset);
    return dataset ? [{ ...touch, dataset }] : [];
  });
}

function tablesIn({ dataset: schema, hides }: Touch<string>, nodes: Nodes): Touch<Node>[] {
  const part = `.${lastPart(schema).toLowerCase()}.`;
  return nodes.all
    .filter((node) => hasDottedName(node) && `.${node.name.toLowerCase()}`.includes(part))
    .map((dataset) => ({ dataset, hides }));
}

/** In `orders.id` the table is not the last part, so each run of parts from the start is tried. */
function mentioned({ mentions = [], touches }: InputGap, nodes: Nodes): Node[] {
  const prefixes = mentions.flatMap(prefixesOf);
  return unique(unique(prefixes).flatMap((name) => nodes.mentionedAs(name))).filter(
    ({ key }) => !touches.some(({ dataset, hides }) => dataset === key && hides !== "downstream"),
  );
}
