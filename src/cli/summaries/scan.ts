import type { ScanSummary } from "../../commands/summary.ts";
import { isUnread } from "../../model/gap.ts";
import { gapCounts, kindLabel } from "../../report/gaps.ts";
import { counted, few, location, type Paint, periodText, printable, shellWord } from "../../report/text.ts";
import type { DbtSummary } from "../../sources/dbt/summary.ts";

const MAX_UNREAD_SHOWN = 3;
const NOUN_ORDER = ["model", "snapshot", "seed", "source", "exposure", "test", "analysis"];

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
    ...summary.dbt.flatMap((project) => dbtRows(project, paint)),
    ...row(
      "Dialect",
      summary.dialects.map((dialect) => dialectLabel(dialect, summary.dialects.length > 1)).join(", "),
      paint,
    ),
    ...row("Removed", files.retired > 0 ? counted(files.retired, "file") : "", paint),
    ...(summary.forgottenLogs ?? []).flatMap((log) =>
      row("Removed", `${printable(log.name)} (${periodText(log)})`, paint),
    ),
    ...(summary.forgottenDocuments ?? []).flatMap(({ name, format }) =>
      row("Removed", `${printable(name)} (${format})`, paint),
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

/** "3 models, 1 seed" */
export function countsText(counts: Readonly<Record<string, number>>): string {
  const place = (noun: string): number => NOUN_ORDER.indexOf(noun);
  return Object.entries(counts)
    .filter(([noun]) => noun !== "operation")
    .sort(([a], [b]) => place(a) - place(b))
    .map(([noun, count]) => counted(count, noun).replace(/siss$/, "ses"))
    .join(", ");
}

export function dbtRows(
  { name, folder, counts, disabled, incomplete, fromManifest, newerThanManifest: newer }: DbtSummary,
  paint: Paint,
): string[] {
  return [
    `${printable(name)}${folder === "." ? "" : ` in ${printable(folder)}`}: ${countsText(counts) || "no models"}`,
    disabled > 0 ? `${counted(disabled, "node")} left out as disabled (\`vars\` in lineage.yaml stand for --vars)` : "",
    incomplete > 0 ? `${counted(incomplete, "file")} not read in full` : "",
    fromManifest > 0
      ? `${counted(fromManifest, "file")} read as the imported manifest has ${fromManifest === 1 ? "it" : "them"}`
      : "",
    newer.length > 0
      ? `The imported manifest is older than ${counted(newer.length, "file")}, and is not used for ${few(newer)}`
      : "",
  ].flatMap((text, at) => row(at === 0 ? "dbt" : "", text, paint));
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
    [skipped.byDbt, "that dbt wrote or does not use"],
    [skipped.otherCode, "in other languages or paths, only searched for names"],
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
