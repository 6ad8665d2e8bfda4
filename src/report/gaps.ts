import { groupBy } from "../model/collections.ts";
import type { GraphGap, Severity } from "../model/gap.ts";
import type { Paint, Style } from "./text.ts";

export const COLOURS: Readonly<Record<Severity, Style>> = { error: "red", warning: "yellow", info: "cyan" };

export function kindLabel({ kind, severity }: Pick<GraphGap, "kind" | "severity">, paint: Paint): string {
  return paint(COLOURS[severity], kind);
}

/** "2 unparsed, 1 unknown-origin" */
export function gapCounts(gaps: readonly GraphGap[], paint: Paint): string {
  return [...groupBy(gaps, ({ kind }) => kind).values()]
    .map((group) => `${group.length.toLocaleString("en")} ${kindLabel(group[0] as GraphGap, paint)}`)
    .join(", ");
}
