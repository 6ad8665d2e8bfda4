// The boxes and arrows that Mermaid and DOT both draw.

import type { GraphData } from "../graph/extract.ts";
import { getOrAdd, groupBy, unique } from "../model/collections.ts";
import { type Endpoint, isValueKind } from "../model/edge.ts";
import { GAP_KINDS } from "../model/gap.ts";
import { counted, endpointName, printable } from "./text.ts";

export type Grain = "dataset" | "column";

export interface Box {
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

export function diagram({ datasets, steps, edges, gaps }: GraphData, grain: Grain): { boxes: Box[]; arrows: Arrow[] } {
  const boxes = new Map<string, Box>();
  const box = (key: string, label: string, shape: Box["shape"]): string =>
    getOrAdd(boxes, key, () => ({ id: `n${boxes.size + 1}`, label: printable(label), shape })).id;
  const kinds = new Map(datasets.map(({ name, kind }) => [name, kind]));
  const boxOf = (end: Endpoint): string => {
    const shown = grain === "column" ? end : { ...end, column: null };
    const kind = kinds.get(end.dataset);
    return box(
      JSON.stringify([shown.dataset, shown.column]),
      endpointName(shown),
      kind === "table" || kind === "view" ? kind : "outside",
    );
  };
  if (grain === "dataset") for (const { name } of datasets) boxOf({ dataset: name, column: null });
  const manualNames = new Map(
    steps.filter(({ id, file, name }) => id.startsWith(`${file}:${name}`)).map(({ id, name }) => [id, name ?? ""]),
  );

  const arrows: Arrow[] = [];
  for (const [pair, between] of groupBy(edges, ({ from, to }) => `${boxOf(from)} ${boxOf(to)}`)) {
    const [from = "", to = ""] = pair.split(" ");
    if (from === to) continue;
    const labels = between.map(({ step, kind }) => manualNames.get(step) ?? (grain === "column" ? kind : ""));
    const isFirm = between.some(({ certain, kind }) => certain && (grain === "dataset" || isValueKind(kind)));
    arrows.push({
      from,
      to,
      label: printable(unique(labels).filter(Boolean).join(", ")),
      style: isFirm ? "solid" : "dashed",
    });
  }
  const boxesOf = groupBy(boxes, ([key]) => JSON.parse(key)[0] as string);
  const drawn = gaps.filter(
    ({ kind }) => grain === "column" || GAP_KINDS[kind].grain === "dataset" || GAP_KINDS[kind].severity === "error",
  );
  const touches = drawn.flatMap(({ kind, touches }) => touches.map(({ dataset, hides }) => ({ kind, dataset, hides })));
  for (const [key, [touch]] of groupBy(touches, ({ kind, dataset }) => `${kind} ${dataset}`)) {
    const target = touch && boxesOf.get(touch.dataset)?.[0]?.[1].id;
    if (!touch || !target) continue;
    const gap = box(key, `? ${touch.kind}`, "gap");
    arrows.push({
      from: touch.hides === "upstream" ? gap : target,
      to: touch.hides === "upstream" ? target : gap,
      label: "",
      style: "broken",
    });
  }
  const projectWide = gaps.filter((gap) => gap.projectWide).length;
  if (projectWide > 0)
    box("project-wide", `? ${counted(projectWide, "piece")} of unread SQL may involve any table`, "gap");
  return { boxes: [...boxes.values()], arrows };
}
