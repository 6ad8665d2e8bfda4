// The class of a change. "Harmless" is a proof, and these are all of its conditions. docs/questions.md lists them too.

import type { GraphGap } from "../../model/gap.ts";
import type { Break } from "../impact/breaks.ts";
import type { Impact } from "../impact/impact.ts";
import type { Change } from "./changes.ts";
import type { Refresh } from "./kept-tables.ts";

export const CLASSES = ["breaking", "changing", "harmless"] as const;

export type Effect = Omit<Impact, "evidence" | "caveats" | "subjects">;

/** A change, and all that was found to follow from it. */
export interface Findings extends Change {
  /** Other errors that it brings about, such as a UNION whose sides now have different numbers of columns. */
  readonly misfits?: readonly GraphGap[] | undefined;
  /** The gaps of unread files and unread SQL that still name what is gone. */
  readonly mentions?: readonly GraphGap[] | undefined;
  /** Incremental models and snapshots whose tables no longer match their queries. */
  readonly refreshes?: readonly Refresh[] | undefined;
  /** Its `breaks` are those that the new version has not mended. Something harmless that is added has none. */
  readonly impact?: Effect | undefined;
}

export interface ClassedChange extends Findings {
  readonly class: (typeof CLASSES)[number];
  /** The conditions of "harmless" that do not hold. */
  readonly unmet: readonly HarmlessCondition[];
}

/** `breaks` where something is known to fail, and `doubts` where the condition is only not proven. */
type ConditionResult = "holds" | "doubts" | "breaks";

const outcome = (breaks: boolean, doubts = false): ConditionResult => (breaks ? "breaks" : doubts ? "doubts" : "holds");

const broken = ({ impact }: Findings, ...ways: Break["how"][]): Break[] =>
  impact?.breaks.filter(({ how }) => ways.includes(how)) ?? [];

const misfits = (found: Findings, ofName: boolean): boolean =>
  found.misfits?.some(
    ({ cause }) =>
      (cause.type === "missing-column" || (cause.type === "refused" && cause.reason === "no-such-name")) === ofName,
  ) ?? false;

export const CONDITIONS = {
  unused: {
    failure: "something still uses it",
    test(found: Findings): ConditionResult {
      const { selections = [], constraints = [] } = found.impact ?? {};
      const others = [...broken(found, "calls"), ...(found.change === "added" ? [] : constraints)];
      const named = broken(found, "reads", "writes").length + selections.length;
      return outcome(
        named > 0 || others.some(({ uncertain }) => !uncertain) || misfits(found, true),
        others.length > 0,
      );
    },
  },
  unnamed: {
    failure: "SQL or a file that was not read still names it",
    test: ({ mentions = [] }: Findings): ConditionResult =>
      outcome(mentions.some(({ accepted }) => accepted === undefined)),
  },
  "lines-up": {
    failure: "columns no longer line up",
    test: (found: Findings): ConditionResult =>
      outcome(
        broken(found, "position", "shifts", "omits").length > 0 ||
          misfits(found, false) ||
          (found.change === "added" && (found.impact?.constraints.length ?? 0) > 0),
      ),
  },
  "no-refresh": {
    failure: "a table that dbt adds to no longer matches its query",
    test: ({ refreshes = [] }: Findings): ConditionResult =>
      outcome(
        refreshes.some(({ fails }) => fails),
        refreshes.length > 0,
      ),
  },
  "same-data": {
    failure: "what a table holds may change",
    test: ({ change, impact }: Findings): ConditionResult =>
      outcome(
        false,
        change === "redefined" ||
          change === "unfilled" ||
          (impact?.values.length ?? 0) + (impact?.rows.length ?? 0) > 0,
      ),
  },
  "no-gap": {
    failure: "a gap could hide a use of it",
    test: ({ impact }: Findings): ConditionResult => outcome(false, (impact?.gaps.length ?? 0) > 0),
  },
} as const;

export type HarmlessCondition = keyof typeof CONDITIONS;

export function classed(found: Findings): ClassedChange {
  const outcomes = (Object.keys(CONDITIONS) as HarmlessCondition[]).map((name) => ({
    name,
    is: CONDITIONS[name].test(found),
  }));
  const [breaking, doubted] = ["breaks", "doubts"].map((wanted) =>
    outcomes.filter(({ is }) => is === wanted).map(({ name }) => name),
  ) as [HarmlessCondition[], HarmlessCondition[]];
  return {
    ...found,
    class: breaking.length > 0 ? "breaking" : doubted.length > 0 ? "changing" : "harmless",
    unmet: [...breaking, ...doubted],
  };
}
