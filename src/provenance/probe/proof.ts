// When `probe` may say "Nothing moves unexpectedly". docs/provenance.md lists the same conditions.

import type { GraphGap } from "../../model/gap.ts";
import { counted } from "../../report/text.ts";
import type { Probe } from "./probe.ts";

type ProbeEvidence = Pick<Probe, "hops" | "gaps" | "warnings" | "unjudged" | "findings">;

/** Each condition, with the things that break it and how to say so. */
const CONDITIONS = {
  /** The data of every hop was read. */
  read: ({ hops }) =>
    said(
      hops.filter(({ problem }) => problem),
      "hop",
      "could not be read",
    ),
  /** No gap could hide a step between the origins and the figure. */
  traced: (evidence) => said(openGaps(evidence), "gap", "could hide a step"),
  /** The data is what the recorded runs read and wrote. */
  current: ({ warnings }) => (warnings.length > 0 ? "the data is out of step with its records" : undefined),
  /** For every step it is known what it should give. */
  judged: ({ unjudged }) => said(unjudged, "hop", "could not be judged"),
  /** Every step gives that, and every record counts once. */
  sound: ({ findings }) => said(findings, "finding", "must be looked at"),
} satisfies Record<string, (evidence: ProbeEvidence) => string | undefined>;

export interface Unmet {
  readonly condition: keyof typeof CONDITIONS;
  readonly reason: string;
}

export function unmetConditions(evidence: ProbeEvidence): Unmet[] {
  return Object.entries(CONDITIONS).flatMap(([condition, test]) => {
    const reason = test(evidence);
    return reason ? { condition: condition as Unmet["condition"], reason } : [];
  });
}

/** Those that the data does not settle. */
function openGaps({ gaps, hops }: ProbeEvidence): GraphGap[] {
  const unfilled = gaps.flatMap(({ kind, datasets }) => (kind === "unknown-origin" ? datasets : []));
  return gaps.filter(({ kind, datasets, accepted }) => {
    // The verdict names the origins, and says nothing of what fills them. With no step at all, it would say nothing.
    if (kind === "unknown-origin") return hops.length === 1;
    // Had an unread file changed a table that a step fills, the table would not match that step's SQL.
    if (kind === "unread-mention" && !datasets.some((name) => unfilled.includes(name))) return false;
    return kind !== "unexpanded-star" && kind !== "ambiguous-column" && accepted === undefined;
  });
}

function said(faults: readonly unknown[], noun: string, what: string): string | undefined {
  return faults.length > 0 ? `${counted(faults.length, noun)} ${what}` : undefined;
}
