import type { Severity } from "../../model/gap.ts";
import type { Check } from "../../questions/gaps/check.ts";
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

/** One of GitHub's workflow commands. */
export function annotation(level: string, title: string, text: string, file?: string, line = 1): string {
  const data = (given: string): string => given.replace(/[%\r\n]/g, encodeURIComponent);
  const property = (given: string): string => data(given).replace(/[:,]/g, encodeURIComponent);
  const at = file === undefined ? "" : `file=${property(file)},line=${line},`;
  return `::${level} ${at}title=${property(title)}::${data(text)}\n`;
}

/** `inRepository` turns a path from the project root into one from the repository's. */
export function annotations({ failing, coverage }: Check, inRepository: (path: string) => string): string {
  const lines = failing
    .flatMap(({ gaps }) => gaps)
    .map(({ id, kind, severity, file, line, message, fix }) =>
      annotation(LEVELS[severity], `${kind} (${id})`, `${message}.\n${fix}`, file && inRepository(file), line),
    );
  const isLow = coverage && coverage.percent < coverage.minimum;
  return lines.join("") + (isLow ? annotation("error", "coverage", coverageText(coverage)) : "");
}
