import { isUnread } from "../model/gap.ts";
import type { ScanSummary } from "../scan/summary.ts";
import { gapCounts, kindLabel } from "./gaps.ts";
import { counted, location, type Paint, printable, shellWord } from "./text.ts";

const MAX_UNREAD_SHOWN = 3;

/** `flags` are repeated in the suggested commands, so that they work as printed. */
export function formatScan(summary: ScanSummary, flags: string, paint: Paint): string {
  const { files, statements, gaps, example } = summary;
  const unread = gaps.filter(({ kind }) => isUnread(kind));
  const row = (label: string, text: string): string[] =>
    text === "" ? [] : [`${paint("bold", label.padEnd(9))}${text}`];
  const next = [
    example === undefined ? "" : `lineage upstream ${shellWord(example)}${flags}`,
    gaps.length > 0 ? `lineage gaps${flags}` : "",
  ];
  const lines = [
    ...row(
      "Read",
      summary.paths.length === 0
        ? ""
        : files.total === 0
          ? `no SQL files under ${printable(summary.paths.join(", "))}`
          : readLine(summary),
    ),
    ...row("Dialect", summary.dialects.map((dialect) => dialectLabel(dialect, summary.dialects.length > 1)).join(", ")),
    ...row("Removed", files.retired > 0 ? counted(files.retired, "file") : ""),
    ...row("Skipped", skippedLine(summary)),
    ...row("Not read", statements.unread > 0 ? `${counted(statements.unread, "statement")} in full, such as:` : ""),
    ...(statements.unread > 0 ? unread : [])
      .slice(0, MAX_UNREAD_SHOWN)
      .map((gap) => `         ${location(gap)}  ${kindLabel(gap, paint)}: ${printable(gap.message)}`),
    ...row(
      "Graph",
      `${counted(summary.datasets, "dataset")}${summary.manualSteps > 0 ? `, ${counted(summary.manualSteps, "hand-written step")}` : ""} (snapshot ${summary.snapshot}${summary.changed ? "" : ", unchanged"})`,
    ),
    ...row("Gaps", gaps.length === 0 ? "none" : gapCounts(gaps, paint)),
    ...row("Next", next.filter(Boolean).join("\n         ")),
  ];
  return `${lines.join("\n")}\n`;
}

function readLine({ files, statements }: ScanSummary): string {
  const redone = files.read < files.total ? ` (${files.read.toLocaleString("en")} new, changed or affected)` : "";
  return `${counted(files.total, "file")}${redone}, ${counted(statements.total, "statement")}`;
}

function dialectLabel({ name, inferred, files }: ScanSummary["dialects"][number], several: boolean): string {
  const notes = [
    several ? counted(files, "file") : "",
    inferred ? (name === "ansi" ? "no sign of another" : "inferred") : "",
  ].filter(Boolean);
  return notes.length > 0 ? `${name} (${notes.join(", ")})` : name;
}

function skippedLine({ skipped }: ScanSummary): string {
  const reasons = [
    [skipped.ignored, "ignored by .gitignore or as node_modules"],
    [skipped.excluded, "excluded by lineage.yaml"],
    [skipped.otherCode, "in other languages, which may hold SQL"],
  ] as const;
  return reasons
    .filter(([paths]) => paths.length > 0)
    .map(
      ([paths, reason]) =>
        `${paths.length.toLocaleString("en")} ${reason} (${printable(paths[0] ?? "")}${paths.length > 1 ? ", …" : ""})`,
    )
    .join("\n         ");
}
