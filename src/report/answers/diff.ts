import { unique } from "../../model/collections.ts";
import type { GraphGap } from "../../model/gap.ts";
import type { Diff } from "../../questions/diff/diff.ts";
import { OUTCOMES, type Refresh } from "../../questions/diff/kept-tables.ts";
import { CLASSES, type ClassedChange, CONDITIONS } from "../../questions/diff/verdict.ts";
import { type Document, type Item, type Line, span } from "../document.ts";
import { counted, location } from "../text.ts";
import { breakLine, constraintLine, countsText, ownersLine, selectionLine } from "./impact.ts";
import { code, gapLine, groundsSection, named, names, place, section, sql } from "./parts.ts";

const TITLES = { breaking: "Breaking", changing: "Changing", harmless: "Harmless" } as const;

export function diffDocument(diff: Diff, ref: string, limit: number): Document {
  const { changes, newGaps, closedGaps, breaking } = diff;
  const ofClass = (wanted: ClassedChange["class"]): ClassedChange[] =>
    changes.filter((change) => change.class === wanted);
  const errors = newGaps.filter(({ severity }) => severity === "error").length;
  const counts = [
    ...CLASSES.map((name) => `${ofClass(name).length} ${name}`),
    counted(newGaps.length, "new gap") + (errors > 0 ? ` (${counted(errors, "error")})` : ""),
    `${closedGaps.length} closed`,
  ];
  // Each reader of a deleted model has a gap for its `ref`, and is under "Breaks" already.
  const brokenFiles = new Set(changes.flatMap(({ impact }) => impact?.breaks.map(({ step }) => step.file) ?? []));
  const isListed = ({ cause, file = "" }: GraphGap): boolean => cause.type === "missing-ref" && brokenFiles.has(file);
  const verdict = breaking ? span("red", "This breaks something") : span("green", "Nothing known breaks");
  return [
    {
      heading: ["Lineage changes since", code(ref)],
      lines: [
        changes.length + newGaps.length + closedGaps.length === 0
          ? ["No table or column has changed."]
          : [verdict, `: ${counts.join(", ")}.`],
        diff.filesBefore === 0 &&
          changes.length > 0 && [
            "The scanned paths held no SQL at that commit, so everything counts as added. If the project has moved, compare with a commit after the move.",
          ],
      ],
    },
    ...CLASSES.map((name) => section([TITLES[name]], ofClass(name), limit, (change) => changeItem(change, limit))),
    section(
      ["New gaps"],
      newGaps.filter((gap) => !isListed(gap)),
      limit,
      (gap) => ({ line: gapLine(gap), excerpt: gap.excerpt }),
    ),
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
  const what = change === "unfilled" ? "is no longer filled by any statement in the repository" : `is ${change}`;
  const kept: Line = found.keptIn ? ["from one of the files that create the table"] : [];
  const line = [found.routine && "The routine", named(found), what, ...kept, ...how, place(found)];
  const misfits = (found.misfits ?? []).map((gap): Line => ["Breaks:", gap.message, place(gap)]);
  if (!impact) return { line, details: misfits };
  const { breaks, selections, constraints, values, rows, counts, owners, gaps } = impact;
  const reached = unique([...values.map(({ dataset }) => dataset), ...rows]);
  return {
    line,
    details: [
      ...breaks.slice(0, limit).map((item): Line => ["Breaks:", ...breakLine(item)]),
      breaks.length > limit && [`and ${counted(breaks.length - limit, "more statement")} (--all)`],
      ...selections.map((selection): Line => ["Breaks:", ...selectionLine(selection)]),
      ...misfits,
      ...(found.mentions ?? []).slice(0, limit).map(mentionLine),
      ...(found.refreshes ?? []).slice(0, limit).map(refreshLine),
      ...constraints
        .slice(0, limit)
        .map(
          (tie): Line =>
            change === "added" ? ["Breaks: The contract lacks", code(tie.names), place(tie)] : constraintLine(tie),
        ),
      reached.length > 0 && [`Reaches ${countsText(counts)}:`, ...names(reached, limit)],
      gaps.length > 0 && [
        `${counted(gaps.length, "gap")} could hide more (${unique(gaps.map(({ kind }) => kind)).join(", ")})`,
      ],
      found.unmet.length > 0 && [`Not harmless: ${found.unmet.map((name) => CONDITIONS[name].failure).join("; ")}.`],
      found.class !== "harmless" && ownersLine(owners),
    ],
  };
}

function mentionLine(gap: GraphGap): Line {
  const what =
    gap.accepted === undefined ? `Mend it, or accept ${gap.id} in lineage.yaml.` : `Accepted: ${gap.accepted}`;
  return ["Still named in", code(location(gap)), ".", what];
}

function refreshLine(refresh: Refresh): Line {
  const { dataset, policy, outcome, fails } = refresh;
  const isSnapshot = policy === "snapshot" || policy === "snapshot of all";
  const what = isSnapshot
    ? "is a snapshot"
    : policy === "custom"
      ? "has a materialization of the project's own"
      : `is incremental, with on_schema_change ${policy}`;
  const remedy = isSnapshot ? "" : ". It needs --full-refresh";
  return [fails && "Breaks:", named(dataset), `${what}, so ${OUTCOMES[outcome]}${remedy}`, place(refresh)];
}
