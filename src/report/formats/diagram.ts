// The boxes and arrows that Mermaid and DOT both draw.

import { getOrAdd, groupBy } from "../../model/collections.ts";
import { type Endpoint, isValueKind } from "../../model/edge.ts";
import { GAP_KINDS, type GapKind } from "../../model/gap.ts";
import type { GraphStream } from "../../questions/walk/extract.ts";
import { keyOf } from "../../questions/walk/walk.ts";
import { counted, endpointName, printable } from "../text.ts";

export type Grain = "dataset" | "column";

export interface DiagramNode {
  /** Never a user's text, so it needs no quoting. */
  readonly id: string;
  readonly label: string;
  readonly shape: "table" | "view" | "outside" | "gap";
}

export interface Arrow {
  readonly from: string;
  readonly to: string;
  readonly label: string;
  readonly style: "solid" | "dashed" | "broken";
}

export function diagram(data: GraphStream, grain: Grain): { boxes: DiagramNode[]; arrows: Arrow[] } {
  const { centre, truncated, datasets, steps, edges, gaps } = data;
  // A dataset's key never starts with a NUL, and any other box's does.
  const boxes = new Map<string, DiagramNode>();
  const box = (key: string, label: string, shape: DiagramNode["shape"]): string =>
    getOrAdd(boxes, key, () => ({ id: `n${boxes.size + 1}`, label: printable(label), shape })).id;
  const kinds = new Map(datasets.map(({ name, kind }) => [name, kind]));
  const boxOf = (end: Endpoint): string => {
    const shown = grain === "column" ? end : { ...end, column: null };
    const known = boxes.get(keyOf(shown));
    if (known) return known.id;
    const kind = kinds.get(end.dataset);
    return box(keyOf(shown), endpointName(shown), kind === "table" || kind === "view" ? kind : "outside");
  };
  if (centre) boxOf(centre);
  if (grain === "dataset") for (const { name } of datasets) boxOf({ dataset: name, column: null });
  const manualNames = new Map(
    steps.filter(({ origin }) => origin === "declared").map(({ id, name }) => [id, name ?? ""]),
  );

  const joined = new Map<string, { from: string; to: string; labels: Set<string>; isFirm: boolean }>();
  for (const { from: source, to: target, step, kind, certain } of edges) {
    const [from, to] = [boxOf(source), boxOf(target)];
    if (from === to) continue;
    const arrow = getOrAdd(joined, `${from} ${to}`, () => ({ from, to, labels: new Set<string>(), isFirm: false }));
    arrow.labels.add(manualNames.get(step) ?? (grain === "column" ? kind : ""));
    arrow.isFirm ||= certain && (grain === "dataset" || isValueKind(kind));
  }
  const arrows = [...joined.values()].map(
    ({ from, to, labels, isFirm }): Arrow => ({
      from,
      to,
      label: printable([...labels].filter(Boolean).join(", ")),
      style: isFirm ? "solid" : "dashed",
    }),
  );
  const firstBoxes = new Map([...boxes].toReversed().map(([key, { id }]) => [key.split("\0")[0], id]));
  const drawn = gaps.filter(({ kind }) => grain === "column" || showsBetweenDatasets(kind));
  const touches = drawn.flatMap(({ kind, touches }) => touches.map((touch) => ({ kind, ...touch })));
  for (const { kind, dataset, column = null, hides } of touches) {
    const key = `\0${kind} ${dataset}`;
    if (boxes.has(key) || !kinds.has(dataset)) continue;
    const target =
      boxes.get(keyOf({ dataset, column }))?.id ?? firstBoxes.get(dataset) ?? boxOf({ dataset, column: null });
    const gap = box(key, `? ${kind}`, "gap");
    const [from, to] = hides === "upstream" ? [gap, target] : [target, gap];
    arrows.push({ from, to, label: "", style: "broken" });
  }
  const unplaced = drawn.filter((gap) => gap.touches.length === 0 && !gap.projectWide);
  for (const [kind, group] of groupBy(unplaced, (gap) => gap.kind))
    box(`\0${kind}`, `? ${group.length} ${kind}`, "gap");
  if (truncated) box("\0truncated", "? More lies beyond this depth", "gap");
  const projectWide = gaps.filter((gap) => gap.projectWide).length;
  if (projectWide > 0)
    box("\0project-wide", `? ${counted(projectWide, "piece")} of unread SQL may involve any table`, "gap");
  return { boxes: [...boxes.values()], arrows };
}

export function showsBetweenDatasets(kind: GapKind): boolean {
  return GAP_KINDS[kind].grain === "dataset" || GAP_KINDS[kind].severity === "error";
}
