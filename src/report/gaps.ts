import { groupBy, unique } from "../model/collections.ts";
import { GAP_KINDS, type GraphGap, type Severity } from "../model/gap.ts";
import { counted, location, type Paint, printable, type Style } from "./text.ts";

const COLOURS: Readonly<Record<Severity, Style>> = { error: "red", warning: "yellow", info: "cyan" };

export function kindLabel({ kind, severity }: Pick<GraphGap, "kind" | "severity">, paint: Paint): string {
  return paint(COLOURS[severity], kind);
}

/** "2 unparsed, 1 unknown-origin" */
export function gapCounts(gaps: readonly GraphGap[], paint: Paint): string {
  return [...groupBy(gaps, ({ kind }) => kind).values()]
    .map((group) => `${group.length.toLocaleString("en")} ${kindLabel(group[0] as GraphGap, paint)}`)
    .join(", ");
}

/** Grouped by kind, worst first, with at most `limit` of each. */
export function formatGaps(gaps: readonly GraphGap[], limit: number, paint: Paint): string {
  if (gaps.length === 0) return "No gaps.\n";
  const sections = [...groupBy(gaps, ({ kind }) => kind)].map(([kind, group]) => {
    const shown = group.slice(0, limit);
    const fixes = unique(shown.map(({ fix }) => fix));
    const lines = [
      `${kindLabel(shown[0] as GraphGap, paint)} (${group.length.toLocaleString("en")}): ${GAP_KINDS[kind].meaning}`,
    ];
    for (const gap of shown) {
      lines.push(`  ${printable(gap.message)}  ${paint("dim", `${location(gap)} [${gap.id}]`)}`);
      for (const line of gap.excerpt?.split("\n") ?? []) lines.push(`      ${printable(line)}`);
      if (fixes.length > 1) lines.push(paint("dim", `    ${printable(gap.fix)}`));
    }
    if (group.length > limit)
      lines.push(`  and ${(group.length - limit).toLocaleString("en")} more: lineage gaps --kind ${kind}`);
    if (fixes.length === 1) lines.push(paint("dim", `  ${printable(fixes[0] as string)}`));
    return lines.join("\n");
  });
  return `${sections.join("\n\n")}\n\n${counted(gaps.length, "gap")}.\n`;
}
