import { isUnread } from "../model/gap.ts";
import type { ScanSummary } from "../scan/summary.ts";
import { gapCounts, kindLabel } from "./gaps.ts";
import { counted, location, type Paint, periodText, printable, shellWord } from "./text.ts";

const MAX_UNREAD_SHOWN = 3;

/** A line of a summary, or none where there is nothing to say. */
export function row(label: string, text: string, paint: Paint): string[] {
  return text === "" ? [] : [`${paint("bold", label.padEnd(9))}${text}`];
}

export function formatScan(summary: ScanSummary, flags: string, paint: Paint): string {
  const { files, statements, gaps, paths } = summary;
  const unread = statements.unread > 0 ? gaps.filter(({ kind }) => isUnread(kind)).slice(0, MAX_UNREAD_SHOWN) : [];
  const read = files.total === 0 ? `no SQL files under ${printable(paths.join(", "))}` : readLine(summary);
  const lines = [
    ...row("Read", paths.length === 0 ? "" : read, paint),
    ...row(
      "Dialect",
      summary.dialects.map((dialect) => dialectLabel(dialect, summary.dialects.length > 1)).join(", "),
      paint,
    ),
    ...row("Removed", files.retired > 0 ? counted(files.retired, "file") : "", paint),
    ...(summary.forgottenLogs ?? []).flatMap((log) =>
      row("Removed", `${printable(log.name)} (${periodText(log)})`, paint),
    ),
    ...row("Skipped", skippedLine(summary), paint),
    ...row(
      "Not read",
      statements.unread > 0 ? `${counted(statements.unread, "statement")} in full, such as:` : "",
      paint,
    ),
    ...unread.flatMap((gap) => row("", `${location(gap)}  ${kindLabel(gap, paint)}: ${printable(gap.message)}`, paint)),
    ...graphRows(summary, flags, paint),
  ];
  return `${lines.join("\n")}\n`;
}

type GraphSummary = Pick<ScanSummary, "datasets" | "manualSteps" | "snapshot" | "changed" | "gaps" | "example">;

/** `flags` are repeated in the suggested commands. */
export function graphRows(
  { datasets, manualSteps, snapshot, changed, gaps, example }: GraphSummary,
  flags: string,
  paint: Paint,
): string[] {
  const declared = manualSteps > 0 ? `, ${counted(manualSteps, "hand-written step")}` : "";
  const next = [
    example === undefined ? "" : `lineage upstream ${shellWord(example)}${flags}`,
    gaps.length > 0 ? `lineage gaps${flags}` : "",
  ];
  return [
    ...row(
      "Graph",
      `${counted(datasets, "dataset")}${declared} (snapshot ${snapshot}${changed ? "" : ", unchanged"})`,
      paint,
    ),
    ...row("Gaps", gaps.length === 0 ? "none" : gapCounts(gaps, paint), paint),
    ...next.filter(Boolean).flatMap((command, at) => row(at === 0 ? "Next" : "", command, paint)),
  ];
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
    [skipped.rollbacks, "for rolling a migration back"],
  ] as const;
  return reasons
    .filter(([paths]) => paths.length > 0)
    .map(
      ([paths, reason]) =>
        `${paths.length.toLocaleString("en")} ${reason} (${printable(paths[0] ?? "")}${paths.length > 1 ? ", …" : ""})`,
    )
    .join("\n         ");
}
