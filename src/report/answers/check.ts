import type { Check } from "../../graph/check.ts";
import type { Severity } from "../../model/gap.ts";
import { type Document, span } from "../document.ts";
import { counted } from "../text.ts";
import { gapSections } from "./gaps.ts";
import { evidenceLine } from "./parts.ts";

const LEVELS: Readonly<Record<Severity, string>> = { error: "error", warning: "warning", info: "notice" };

export function checkDocument({ passed, failing, others, coverage, evidence }: Check, limit: number): Document {
  const count = failing.reduce((sum, { gaps }) => sum + gaps.length, 0);
  const accepted = others.filter((gap) => gap.accepted !== undefined).length;
  const notes = [
    count > 0 ? `${counted(count, "gap")} to close or accept` : "no gap fails the check",
    accepted > 0 ? `${accepted} accepted` : "",
    others.length > accepted ? `${others.length - accepted} below --fail-on` : "",
    coverage ? coverageText(coverage) : "",
  ];
  return [
    ...gapSections(failing, limit),
    {
      lines: [
        evidenceLine(evidence),
        [passed ? span("green", "Passed") : span("red", "Failed"), `: ${notes.filter(Boolean).join("; ")}.`],
      ],
    },
  ];
}

function coverageText({ percent, minimum }: NonNullable<Check["coverage"]>): string {
  return `${percent}% of derived columns are mapped, ${percent < minimum ? "under" : "which meets"} the minimum of ${minimum}%`;
}

/** GitHub's workflow commands. `inRepository` turns a path from the project root into one from the repository's. */
export function annotations({ failing, coverage }: Check, inRepository: (path: string) => string): string {
  const data = (text: string): string => text.replace(/[%\r\n]/g, encodeURIComponent);
  const property = (text: string): string => data(text).replace(/[:,]/g, encodeURIComponent);
  const lines = failing
    .flatMap(({ gaps }) => gaps)
    .map(({ id, kind, severity, file, line = 1, message, fix }) => {
      const at = file === undefined ? "" : `file=${property(inRepository(file))},line=${line},`;
      return `::${LEVELS[severity]} ${at}title=${property(`${kind} (${id})`)}::${data(`${message}.\n${fix}`)}\n`;
    });
  return (
    lines.join("") +
    (coverage && coverage.percent < coverage.minimum ? `::error title=coverage::${data(coverageText(coverage))}\n` : "")
  );
}
