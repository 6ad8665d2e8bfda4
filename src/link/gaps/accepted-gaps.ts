// The gaps that lineage.yaml closes with a step, or accepts with a reason.

import type { GraphGap } from "../../model/gap.ts";
import { closest } from "../../model/spelling.ts";
import type { Config } from "../../project/declarations/config.ts";
import { matchesPattern } from "../declarations/patterns.ts";
import { withOneCaveatPerCause } from "./caveats.ts";
import type { GapList } from "./gap-list.ts";
import type { Crossing } from "./transfers.ts";

export type Acceptance = Config["accept"][number];
type AcceptableGap = Pick<GraphGap, "id" | "kind" | "datasets">;

export function settledGaps(list: GapList, configs: readonly Config[], crossings: readonly Crossing[]): GraphGap[] {
  const known = new Set([...list.gaps, ...crossings].map(({ id }) => id));
  const closed = new Set<string>();
  const reasons = new Map<string, string>();
  for (const { path: file, steps, accept, lineOf } of configs) {
    // It is no error, since a gap of the logs is absent wherever they are not imported, as in CI.
    const noteStale = (what: string, line: number): void =>
      list.add({
        kind: "stale-declaration",
        cause: { type: "no-such-gap", file, gap: what },
        severity: "info",
        message: `No gap matches ${what}`,
        fix: `${closest(what, known, 1)
          .map((id) => `Did you mean ${id}? `)
          .join("")}Take the id from \`lineage gaps\`, or remove it.`,
        file,
        line,
        touches: [],
      });
    steps.forEach(({ closes }, index) => {
      for (const [at, id] of closes.entries()) {
        if (known.has(id)) closed.add(id);
        else noteStale(id, lineOf("steps", index, "closes", at));
      }
    });
    accept.forEach((acceptance, index) => {
      const { gap: id, kind, dataset, reason } = acceptance;
      const accepted = list.gaps.filter((gap) => fits(gap, acceptance));
      for (const gap of accepted) reasons.set(gap.id, reason);
      if (accepted.length === 0) noteStale([id, kind, dataset].filter(Boolean).join(" "), lineOf("accept", index));
    });
  }
  return withOneCaveatPerCause(
    list.gaps.filter(({ id }) => !closed.has(id)).map((gap) => ({ ...gap, accepted: reasons.get(gap.id) })),
  );
}

export function reasonToAccept(gap: AcceptableGap, acceptances: readonly Acceptance[]): string | undefined {
  return acceptances.findLast((acceptance) => fits(gap, acceptance))?.reason;
}

function fits(gap: AcceptableGap, { gap: id, kind, dataset }: Acceptance): boolean {
  return (
    (id ?? gap.id) === gap.id &&
    (kind ?? gap.kind) === gap.kind &&
    (dataset === undefined || gap.datasets.some((name) => matchesPattern({ name, key: name }, dataset)))
  );
}
