import { groupBy, unique } from "../../model/collections.ts";
import { GAP_KINDS, type GraphGap } from "../../model/gap.ts";
import { lastPart, parentOf } from "../../model/names.ts";
import { type GapGroup, MOST_COUNTED } from "../../questions/gaps/gap-groups.ts";
import type { GapReport } from "../../questions/gaps/gap-report.ts";
import type { KeptFile } from "../../questions/gaps/kept-files.ts";
import type { SuspectedStage } from "../../questions/gaps/manual-stages.ts";
import type { OpenTransfer } from "../../questions/gaps/transfers.ts";
import { asText, type Document, type Item, type Line, type Section, span } from "../document.ts";
import { COLOURS } from "../gaps.ts";
import { counted, location } from "../text.ts";
import { code, evidenceLine, list, named, names, place, prose, section } from "./parts.ts";

const MAX_ALIKE_SHOWN = 3;
const LINES_ON_A_SCREEN = 50;

/** It shows up to `limit` causes of each kind, and fewer where they would not fit one screen. With no limit, every gap has its own line. */
export function gapsDocument(report: GapReport, limit: number, ofKind = false): Document {
  const document = fullDocument(report, limit, ofKind);
  if (!Number.isFinite(limit) || asText(document, (_, text) => text).split("\n").length <= LINES_ON_A_SCREEN)
    return document;
  if (limit > 1) return gapsDocument(report, limit - 1, ofKind);
  const brief = document.map(
    (part) => part && { ...part, items: (part.items ?? []).slice(0, 1).map(({ line }) => ({ line })) },
  );
  return [...brief, { lines: [["This is the first of each kind. For the rest:", code("lineage gaps --kind KIND")]] }];
}

function fullDocument(
  { groups, suspected, keptByHand, evidence }: GapReport,
  limit: number,
  ofKind: boolean,
): Document {
  const gaps = groups.flatMap((group) => group.gaps);
  const accepted = gaps.filter((gap) => gap.accepted !== undefined).length;
  const total =
    gaps.length === 0
      ? `No gaps${ofKind ? " of that kind" : ""}.`
      : `${counted(gaps.length, "gap")}${accepted > 0 ? `, ${accepted.toLocaleString("en")} of them accepted` : ""}.`;
  return [
    section(["Suspected manual stages"], suspected, limit, stageItem),
    section(
      ["Probably kept by hand: files that are loaded, and that nothing known produces"],
      keptByHand,
      limit,
      keptItem,
    ),
    ...gapSections(groups, limit),
    {
      lines: [
        evidenceLine(evidence),
        [
          total,
          gaps.length > accepted && "To close them, see",
          gaps.length > accepted && code("lineage gaps --suggest"),
        ],
      ],
    },
  ];
}

function keptItem({ file, tables }: KeptFile): Item {
  return { line: [code(file), "fills", ...list(tables.map(named), 3)] };
}

function stageItem({ exported, imported, reasons }: SuspectedStage): Item {
  const end = ({ outside, gaps }: OpenTransfer): Line => [code(outside ?? "typed-in rows"), place(gaps[0] as GraphGap)];
  return {
    line: [...list(exported.tables.map(named), 3), "may come back by hand as", ...imported.tables.map(named)],
    details: [["Out to", ...end(exported), ", in from", ...end(imported)], [`Why: ${reasons.join("; ")}`]],
  };
}

export function gapSections(groups: readonly GapGroup[], limit: number): Section[] {
  const byKind = groupBy(groups, ({ kind, severity, gaps }) =>
    gaps[0]?.accepted === undefined ? `${kind} ${severity}` : "accepted",
  );
  return [...byKind].map(([key, causes]) => {
    const { kind, severity } = causes[0] as GapGroup;
    const count = `(${causes.reduce((sum, { gaps }) => sum + gaps.length, 0).toLocaleString("en")})`;
    const shown = Number.isFinite(limit)
      ? causes.slice(0, limit)
      : causes.flatMap((cause) =>
          cause.gaps.map((gap) => ({ ...cause, gaps: [gap], affected: cause.gaps.length > 1 ? 0 : cause.affected })),
        );
    const [fix, otherFix] = unique(shown.map(({ gaps }) => gaps[0]?.fix ?? ""));
    const isAccepted = key === "accepted";
    const more = causes.length > limit && [
      `and ${counted(causes.length - limit, "more cause")}:`,
      code(`lineage gaps ${isAccepted ? "--all" : `--kind ${kind}`}`),
    ];
    return {
      heading: isAccepted
        ? ["Accepted", count]
        : [span(COLOURS[severity], kind), `${count}: ${GAP_KINDS[kind].meaning}`],
      lines: [!isAccepted && otherFix === undefined && prose(fix ?? "")],
      items: [...shown.map((cause) => causeItem(cause, otherFix !== undefined)), ...(more ? [{ line: more }] : [])],
    };
  });
}

function causeItem({ kind, gaps, affected }: GapGroup, showsFix: boolean): Item {
  const [first, ...others] = gaps as [GraphGap, ...GraphGap[]];
  const reach =
    affected > 1 &&
    span("dim", `Affects ${counted(affected, "dataset")}${affected >= MOST_COUNTED ? " or more" : ""}.`);
  const note: Line | false =
    first.accepted === undefined ? showsFix && prose(first.fix) : [`${kind}, accepted: ${first.accepted}`];
  if (kind === "unknown-origin" && others.length > 0) {
    const tables = gaps.map(({ datasets }) => datasets[0] ?? "");
    return {
      line: [
        `${counted(tables.length, "table")} in`,
        named(parentOf(tables[0] ?? "")),
        ":",
        ...names(tables.map(lastPart), 5),
        ".",
        reach,
      ],
      details: [note],
    };
  }
  return {
    line: [first.message, span("dim", `(${[location(first), first.id].filter(Boolean).join(", ")})`), reach],
    details: [
      others.length > 0 && [
        span("dim", `And ${others.length.toLocaleString("en")} like it:`),
        ...list(
          unique(others.map(location))
            .filter(Boolean)
            .map((at) => span("dim", at)),
          MAX_ALIKE_SHOWN,
        ),
      ],
      note,
    ],
    excerpt: first.excerpt,
  };
}
