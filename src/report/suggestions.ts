// The YAML that would close each gap.

import { unique } from "../model/collections.ts";
import { STAR } from "../model/edge.ts";
import { type GraphGap, isUnread } from "../model/gap.ts";
import { lastPart } from "../model/names.ts";
import type { GapReport } from "../questions/gaps/gap-report.ts";
import type { SuspectedStage } from "../questions/gaps/manual-stages.ts";
import type { OpenTransfer } from "../questions/gaps/transfers.ts";
import { comment, inline } from "./formats/yaml.ts";
import { location } from "./text.ts";

export interface Suggestion {
  /** The ids of the gaps that it closes. */
  readonly gaps: readonly string[];
  /** The lines to add under each key of lineage.yaml. */
  readonly entries: Partial<Record<(typeof KEYS)[number], readonly string[]>>;
}

const KEYS = ["sources", "datasets", "steps", "accept"] as const;

export function suggestions({ groups, suspected, exports, imports }: GapReport): Suggestion[] {
  const paired = new Set(suspected.flatMap(({ exported, imported }) => [exported, imported]));
  const transfers = [
    ...suspected.map(stageStep),
    ...exports.filter((transfer) => !paired.has(transfer)).map(exportStep),
    ...imports.filter((transfer) => !paired.has(transfer)).map(importStep),
  ];
  const scripts = groups
    .filter(({ gaps: [first] }) => first?.cause.type === "named-in-unread-file" && first.accepted === undefined)
    .map(({ gaps }) => scriptStep(gaps));
  const covered = new Set([...transfers, ...scripts].flatMap(({ gaps }) => gaps));
  const others = groups
    .flatMap(({ gaps }) => gaps)
    .filter(({ id, accepted }) => accepted === undefined && !covered.has(id));
  return [...transfers, ...scripts, ...others.map(otherSuggestion)];
}

/** One document. A key with only comments under it is an empty list. */
export function suggestedYaml(all: readonly Suggestion[]): string {
  const sections = KEYS.flatMap((key) => {
    const lines = all.flatMap(({ entries }) => entries[key] ?? []);
    return lines.length === 0 ? [] : [`${key}:\n${lines.map((line) => `  ${line}\n`).join("")}`];
  });
  return sections.join("\n");
}

function idsOf(...transfers: readonly OpenTransfer[]): string[] {
  return transfers.flatMap(({ gaps }) => gaps.map(({ id }) => id));
}

/** Typed-in rows need no `closes`: writing their table does it. */
function closing(...transfers: readonly OpenTransfer[]): string[] {
  return idsOf(...transfers.filter(({ outside }) => outside !== undefined));
}

function step(
  name: string,
  kind: string,
  reads: readonly string[],
  writes: readonly string[],
  closes: readonly string[],
  columns: readonly string[] = [],
): string[] {
  return [
    `- name: ${inline(name)}`,
    `  kind: ${kind}`,
    `  reads: ${inline(reads)}`,
    `  writes: ${inline(writes)}`,
    ...(closes.length > 0 ? [`  closes: ${inline(closes)}`] : []),
    ...(columns.length > 0 ? ["  columns:", ...columns.map((line) => `    ${line}`)] : []),
  ];
}

/** The table's columns behind one of the export's, or behind any. */
function behind({ edges }: OpenTransfer, column?: string): string[] {
  const into = edges.filter(
    ({ to }) => to.column !== null && (column === undefined || to.column.toLowerCase() === column.toLowerCase()),
  );
  return unique(into.flatMap(({ from }) => (from.column === null ? [] : [`${from.dataset}.${from.column}`])));
}

/** The file at one end of a stage, where the step can name it: rows go straight between it and the table. */
function fileOf({ path, outside, edges }: OpenTransfer): string | undefined {
  return edges.some(({ from, to }) => from.dataset === outside || to.dataset === outside) ? path : undefined;
}

/** What a stage reads for one of the export's columns, or for any. */
function stageInputs(exported: OpenTransfer, column?: string): string[] {
  const file = fileOf(exported);
  if (file === undefined) return behind(exported, column);
  const all = unique(exported.edges.flatMap(({ to }) => to.column ?? []));
  const wanted = column === undefined ? all : all.filter((name) => name.toLowerCase() === column.toLowerCase());
  return wanted.map((name) => `${file}.${name}`);
}

/** What a stage writes, each with the column of the table that it is loaded into. */
function stageOutputs(imported: OpenTransfer): Map<string, string> {
  const file = fileOf(imported);
  const { tables, columns, edges } = imported;
  if (file === undefined) return new Map(columns.map((column) => [`${tables[0]}.${column}`, column]));
  const loaded = edges.flatMap(({ from, to }): (readonly [string, string])[] => {
    if (from.column === null || to.column === null) return [];
    if (from.column !== STAR) return [[from.column, to.column]];
    return (to.column === STAR ? columns : [to.column]).map((column) => [column, column]);
  });
  return new Map(loaded.map(([own, column]) => [`${file}.${own}`, column]));
}

/** The step goes from file to file, so that the export, the stage and the load make one chain. */
function stageStep({ exported, imported, reasons }: SuspectedStage): Suggestion {
  const [table = ""] = imported.tables;
  const [from, anyInput] = [fileOf(exported), stageInputs(exported)];
  const [columns, guesses]: [string[], string[]] = [[], []];
  for (const [output, column] of anyInput.length > 0 ? stageOutputs(imported) : []) {
    const namesakes = stageInputs(exported, column);
    if (namesakes.length > 0) columns.push(`${inline(output)}: ${inline(namesakes)}`);
    else guesses.push(`    ${inline(output)}: ${inline(anyInput)}`);
  }
  const lines = step(
    `From ${exported.tables.map(lastPart).join(" and ")} to ${lastPart(table)} by hand`,
    "spreadsheet",
    from === undefined ? exported.tables : [from],
    [fileOf(imported) ?? table],
    closing(exported, imported),
    columns,
  );
  const advice = "A guess stays uncertain. Move it to `columns` with its true sources, or [] if it is typed in.";
  return {
    gaps: idsOf(exported, imported),
    entries: {
      steps: [
        comment(`Suspected, because ${reasons.join("; ")}. Ask whoever does it.`),
        ...lines,
        ...(guesses.length > 0 ? [`  guesses: ${comment(advice)}`, ...guesses] : []),
      ],
    },
  };
}

function exportStep(exported: OpenTransfer): Suggestion {
  const { tables, outside = "", columns } = exported;
  const gaps = idsOf(exported);
  // With no dot, its columns cannot be mistaken for a table's. The id keeps two exports of one table apart.
  const sheet = `${tables.map(lastPart).join(" and ").replace(/[.*]/g, "")} sheet ${gaps[0]?.slice(1, 5)}`;
  const mapped = [...columns, STAR]
    .filter((column) => behind(exported, column).length > 0)
    .map((column) => `${inline(`${sheet}.${column}`)}: ${inline(behind(exported, column))}`);
  return {
    gaps,
    entries: {
      datasets: [
        `${inline(sheet)}: { kind: spreadsheet } ${comment("Give it its real name and an owner, here and in its step.")}`,
      ],
      steps: [
        comment(`What becomes of ${outside}?`),
        ...step(`Export to ${sheet}`, "spreadsheet", tables, [sheet], gaps, mapped),
      ],
    },
  };
}

function importStep(imported: OpenTransfer): Suggestion {
  const { tables, outside = "the typed-in rows" } = imported;
  const gaps = idsOf(imported);
  const question = comment(`Who makes ${outside}? With nothing under reads, this says that data begins there.`);
  return {
    gaps,
    entries: {
      steps: [
        question,
        ...step(`Fill ${tables.map(lastPart).join(" and ")} by hand`, "manual", [], tables, closing(imported)),
      ],
    },
  };
}

/** One step for all the mentions in a file. Its name ties it to the file, so it needs no `closes`. */
function scriptStep(gaps: readonly GraphGap[]): Suggestion {
  const lines = step(gaps[0]?.file ?? "", "script", unique(gaps.flatMap(({ datasets }) => datasets)), [], []);
  const onlyReads = gaps.every(({ touches }) => touches.every(({ hides }) => hides === "downstream"));
  const steps = onlyReads
    ? [comment("It seems only to read these. If it fills a table or a file, add that to `writes`."), ...lines]
    : ["Move what it writes to `writes`, add its other outputs, then take the comment marks off.", ...lines].map(
        comment,
      );
  return { gaps: gaps.map(({ id }) => id), entries: { steps } };
}

/** Only a person can say what unread SQL does, or that a fault does not matter. Those are left as comments to fill in. */
function otherSuggestion(gap: GraphGap): Suggestion {
  const { id, kind, message, fix, datasets, touches } = gap;
  if (kind === "unknown-origin")
    return {
      gaps: [id],
      entries: { sources: [`- ${inline(datasets[0] ?? "")} ${comment("Only if data truly begins here.")}`] },
    };
  const about = comment(`${kind} at ${location(gap)}: ${message}. ${fix}`);
  if (!isUnread(kind) && kind !== "unfollowed" && kind !== "unmapped-export")
    return { gaps: [id], entries: { accept: [about, comment(`- { gap: ${id}, reason: "" }`)] } };
  const writes = unique(touches.filter(({ hides }) => hides === "upstream").map(({ dataset }) => dataset));
  const lines = step(
    `The SQL at ${location(gap)}`,
    "sql",
    datasets.filter((name) => !writes.includes(name)),
    writes,
    [id],
  );
  return {
    gaps: [id],
    entries: {
      steps: [about, comment("Complete its reads and writes, then take the comment marks off."), ...lines.map(comment)],
    },
  };
}
