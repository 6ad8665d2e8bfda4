// The reports of `import` and `drift`.

import type { ImportSummary } from "../../commands/import.ts";
import type { DocumentReport } from "../../commands/import-documents.ts";
import { type LogLines, type LogStretch, periodOf } from "../../model/runs.ts";
import type { Step } from "../../model/step.ts";
import type { Drift } from "../../questions/survey/drift.ts";
import { activityText, counted, few, location, type Paint, periodText, printable } from "../../report/text.ts";
import type { JobCounts } from "../../sources/openlineage/jobs.ts";
import { guessedZoneText } from "../../text/times.ts";
import { countsText, dbtRows, graphRows, row } from "./scan.ts";

const MAX_PROBLEMS_SHOWN = 5;

export function formatImport(summary: ImportSummary, flags: string, paint: Paint): string {
  const lines = summary.logs.flatMap((log) => {
    const { name, entries, failed, guessedZone } = log;
    const zoneNote =
      guessedZone &&
      `Its ${guessedZoneText(guessedZone)}. If they are not, import it again with --time-zone, such as Europe/Berlin.`;
    const counts = `${counted(entries, "statement")}${failed > 0 ? ` (${failed.toLocaleString("en")} failed)` : ""}, ${periodText(log)}`;
    return [
      ...row(
        "Read",
        `${printable(name)} as ${log.format} (${log.dialect}): ${log.repeated ? "imported before, so nothing is added" : counts}`,
        paint,
      ),
      ...row("Lines", log.repeated ? "" : linesText(log.lines), paint),
      ...brokenRows(log, "row", paint),
      ...row("Note", partialText(log.stretches), paint),
      ...row("Note", log.caveat ?? "", paint),
      ...row("Note", zoneNote ?? "", paint),
    ];
  });
  const queries =
    summary.logs.length > 0 ? `${summary.queries.toLocaleString("en")} distinct, in all the logs imported` : "";
  return `${[
    ...lines,
    ...summary.documents.flatMap((document) => documentRows(document, paint)),
    ...summary.dbt.flatMap((project) => dbtRows(project, paint)),
    ...(summary.jobs ? jobRows(summary.jobs, paint) : []),
    ...row("Queries", queries, paint),
    ...graphRows(summary, flags, paint),
  ].join("\n")}\n`;
}

function linesText({ used, passedOver, gaps }: LogLines): string {
  const shown = (count: number): string => count.toLocaleString("en");
  const reasons = Object.entries(passedOver).sort(([, a], [, b]) => b - a);
  const total = reasons.reduce((sum, [, count]) => sum + count, 0);
  const why = total > 0 ? ` (${reasons.map(([reason, count]) => `${reason}: ${shown(count)}`).join(", ")})` : "";
  return `${shown(used)} used, ${shown(total)} passed over${why}, ${counted(gaps, "gap")}`;
}

function partialText(stretches: readonly LogStretch[]): string {
  const partial = stretches.find(({ holds }) => holds === "slow" || holds === "sample");
  if (!partial) return "";
  return `It seems to hold only ${partial.holds === "slow" ? "slow statements" : "a sample"}, so it cannot show that a table is unused.`;
}

function brokenRows(
  { name, broken = 0, problems = [] }: Pick<DocumentReport, "name" | "broken" | "problems">,
  noun: string,
  paint: Paint,
): string[] {
  const heading = `${counted(broken, `broken ${noun}`)}${broken > MAX_PROBLEMS_SHOWN ? ", such as" : ""}:`;
  return [
    ...row("Not read", broken > 0 ? heading : "", paint),
    ...problems
      .slice(0, MAX_PROBLEMS_SHOWN)
      .flatMap(({ line, reason }) => row("", `${location({ file: name, line })}  ${reason}`, paint)),
  ];
}

function jobRows({ jobs, runs, onlyFailed, withoutDatasets }: JobCounts, paint: Paint): string[] {
  const outcomes = Object.entries(runs).flatMap(([outcome, count]) =>
    count > 0 ? counted(count, `${outcome} run`) : [],
  );
  const leftOut = [
    onlyFailed > 0 ? `${counted(onlyFailed, "job")} that only ever failed` : "",
    withoutDatasets > 0 ? `${counted(withoutDatasets, "job")} with no dataset` : "",
  ];
  return [
    ...row("Jobs", `${[counted(jobs, "job"), ...outcomes].join(", ")}, in all the events imported`, paint),
    ...row("Left out", leftOut.filter(Boolean).join(", "), paint),
  ];
}

function documentRows(document: DocumentReport, paint: Paint): string[] {
  const { name, subject, format, counts, notes, outcome, other = "" } = document;
  const contents = {
    added: countsText(counts) || "no lineage",
    replaced: `${countsText(counts) || "no lineage"}, in place of the earlier ${printable(other)}`,
    repeated: "imported before, so nothing is added",
    older: `left out, since ${printable(other)} is a later one of ${printable(subject)}. To use this one, \`lineage forget\` that one first`,
  };
  return [
    ...row("Read", `${printable(name)} as ${format}: ${contents[outcome]}`, paint),
    ...brokenRows(document, "event", paint),
    ...(outcome === "older" ? [] : notes.flatMap((note) => row("Note", printable(note), paint))),
  ];
}

export function formatDrift({ logs, uncommitted, neverRun, matching, unread }: Drift, paint: Paint): string {
  const section = (title: string, steps: readonly Step[], others: readonly Step[], twin: string): string[] => {
    const alsoWritten = new Set(others.flatMap(({ writes }) => writes));
    const lines = steps.map(({ kind, writes, runs, file, line }) => {
      const notes = [
        runs && runs.count > 0 ? `ran ${activityText(runs)}` : "",
        writes.some((name) => alsoWritten.has(name)) ? twin : "",
      ];
      return [`  ${paint("bold", few(writes))}`, kind, ...notes, paint("dim", location({ file, line }))]
        .filter(Boolean)
        .join("  ");
    });
    return steps.length === 0 ? [] : [`${title} (${steps.length.toLocaleString("en")})`, ...lines, ""];
  };
  return `${[
    ...section("Ran, but not committed", uncommitted, neverRun, "(the repository writes it differently)"),
    ...section("Committed, but not seen to run", neverRun, uncommitted, "(the logs write it differently)"),
    `${counted(matching, "write")} in both the repository and ${counted(logs.length, "log")} (${periodText(periodOf(logs))}).`,
    ...(unread > 0
      ? [`${counted(unread, "piece")} of SQL could not be read in full, and so not compared (lineage gaps).`]
      : []),
  ].join("\n")}\n`;
}
