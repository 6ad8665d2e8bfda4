import { CLASSES, type ClassedChange, type Diff } from "../../graph/diff.ts";
import { unique } from "../../model/collections.ts";
import { type Document, type Item, type Line, span } from "../document.ts";
import { counted } from "../text.ts";
import { breakLine, countsText, ownersLine, selectionLine } from "./impact.ts";
import { gapLine, groundsSection, list, named, place, section, sql } from "./parts.ts";

const TITLES = { breaking: "Breaking", changing: "Changing", harmless: "Harmless" } as const;

export function diffDocument(diff: Diff, ref: string, limit: number): Document {
  const { changes, newGaps, closedGaps, breaking } = diff;
  const ofClass = (wanted: ClassedChange["class"]): ClassedChange[] =>
    changes.filter((change) => change.class === wanted);
  const counts = [
    ...CLASSES.map((name) => `${ofClass(name).length} ${name}`),
    counted(newGaps.length, "new gap"),
    `${closedGaps.length} closed`,
  ];
  const verdict = breaking ? span("red", "This breaks something") : span("green", "Nothing known breaks");
  return [
    {
      heading: ["Lineage changes since", span("code", ref)],
      lines: [
        changes.length + newGaps.length + closedGaps.length === 0
          ? ["No table or column has changed."]
          : [verdict, `: ${counts.join(", ")}.`],
      ],
    },
    ...CLASSES.map((name) => section([TITLES[name]], ofClass(name), limit, (change) => changeItem(change, limit))),
    section(["New gaps"], newGaps, limit, (gap) => ({ line: gapLine(gap), excerpt: gap.excerpt })),
    groundsSection(diff, limit),
  ];
}

function changeItem(found: ClassedChange, limit: number): Item {
  const { change, to, before, after, impact } = found;
  const how: Line =
    to !== undefined
      ? ["to", named(to)]
      : before !== undefined
        ? ["from", sql(before), "to", sql(after)]
        : [after !== undefined && `as ${after}`];
  const line = [named(found), `is ${change}`, ...how, place(found)];
  if (!impact) return { line };
  const { breaks, selections, values, rows, counts, owners, gaps } = impact;
  const reached = unique([...values.map(({ dataset }) => dataset), ...rows]);
  return {
    line,
    details: [
      ...breaks.slice(0, limit).map((item): Line => ["Breaks:", ...breakLine(item)]),
      breaks.length > limit && [`and ${counted(breaks.length - limit, "more statement")} (--all)`],
      ...selections.map((selection): Line => ["Breaks:", ...selectionLine(selection)]),
      reached.length > 0 && [
        `Reaches ${countsText(counts)}:`,
        ...list(
          reached.map((name) => span("code", name)),
          limit,
        ),
      ],
      gaps.length > 0 && [
        `${counted(gaps.length, "gap")} could hide more (${unique(gaps.map(({ kind }) => kind)).join(", ")})`,
      ],
      found.class !== "harmless" && ownersLine(owners),
    ],
  };
}
