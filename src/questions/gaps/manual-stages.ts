// Exports and imports that look like the two ends of one stage done by hand. A suspicion never becomes an edge.

import { getOrAdd, groupBy, wordSet } from "../../model/collections.ts";
import type { GraphReader } from "../../model/graph-reader.ts";
import { DAY_MS } from "../../model/runs.ts";
import type { OpenTransfer } from "./transfers.ts";

export interface SuspectedStage {
  readonly exported: OpenTransfer;
  readonly imported: OpenTransfer;
  readonly reasons: readonly string[];
  readonly score: number;
}

/** What the project's other files show. Paths are from its root. */
export interface TransferEvidence {
  /** The project's own file that a script loads by this path. */
  keptFile(written: string, script: string): string | undefined;
  /** True where something runs one script and then the other, with no pause between. */
  runsInTurn(first: string, second: string): boolean;
}

/** Words that say nothing of what a file holds. */
const FILLER = wordSet(
  "csv tsv txt json parquet xlsx xls gz final new old copy export import upload data file out tmp temp edited",
);
/** Every table has them. */
const COMMON_COLUMNS = wordSet("id name date type status created_at updated_at");
const ENOUGH = 2;
const MOST_DAYS_BETWEEN = 7;
/** Nobody edits a file in less time. */
const MIN_EDIT_MS = 20_000;

/** What is compared of a transfer, worked out once. */
interface TransferTraits {
  readonly transfer: OpenTransfer;
  readonly path: string;
  readonly folder: string;
  readonly fileName: string;
  readonly words: ReadonlySet<string>;
  readonly columns: ReadonlySet<string>;
}

type Sign = readonly [weight: number, reason: string];

interface Pair extends SuspectedStage {
  /** Only its columns speak for it. */
  readonly byColumns: boolean;
}

/** For each import, the export that it is most like, if any is enough like it. Likeliest first. */
export function suspectedStages(
  graph: GraphReader,
  exports: readonly OpenTransfer[],
  imports: readonly OpenTransfer[],
  project: TransferEvidence | undefined,
): SuspectedStage[] {
  const [outs, ins] = [exports.map(traitsOf), imports.map(traitsOf)];
  const [outsByPath, insByPath] = [groupBy(outs, ({ path }) => path), groupBy(ins, ({ path }) => path)];
  // A file that is both written and loaded is accounted for, so neither end pairs with another file.
  const unmatched = outs.filter(({ path }) => path === "" || !insByPath.has(path));
  const feeders = new Map<OpenTransfer, ReadonlySet<string>>();
  const feeds = (imported: OpenTransfer, exported: OpenTransfer): boolean =>
    imported.tables.some((table) => getOrAdd(feeders, exported, () => upstreamOf(graph, exported.tables)).has(table));
  const pairs = ins.flatMap((imported) => {
    const same = imported.path === "" ? undefined : outsByPath.get(imported.path);
    if (same?.some((exported) => isScripted(exported.transfer, imported.transfer, project))) return [];
    const all = (same ?? unmatched).flatMap((exported) => pairOf(exported, imported, feeds) ?? []);
    const [best, next] = all.sort((a, b) => b.score - a.score);
    return best && !(best.byColumns && next?.score === best.score) ? best : [];
  });
  // Columns that several loads share are a common layout, and no sign of one stage.
  const byExport = groupBy(pairs, ({ exported }) => exported);
  return pairs
    .filter(
      (pair) =>
        !pair.byColumns || byExport.get(pair.exported)?.every((other) => other === pair || other.score < pair.score),
    )
    .map(({ byColumns: _, ...stage }) => stage)
    .sort((a, b) => b.score - a.score);
}

function pairOf(
  exported: TransferTraits,
  imported: TransferTraits,
  feeds: (imported: OpenTransfer, exported: OpenTransfer) => boolean,
): Pair | undefined {
  const signs = signsOf(exported, imported);
  const score = signs.reduce((sum, [weight]) => sum + weight, 0);
  if (score < ENOUGH) return undefined;
  const { runs: before } = exported.transfer;
  const isOnePerson = before?.users.some((user) => imported.transfer.runs?.users.includes(user)) ?? false;
  const isSameFile = exported.path !== "" && exported.path === imported.path;
  // An input looks like the output that is made from it. It came back only if it is named after that output.
  const isNamedAfter =
    exported.words.size > 0 &&
    imported.fileName.length > exported.fileName.length &&
    [...exported.words].every((word) => imported.words.has(word));
  if (!isSameFile && !isNamedAfter && !isOnePerson && feeds(imported.transfer, exported.transfer)) return undefined;
  return {
    exported: exported.transfer,
    imported: imported.transfer,
    score,
    reasons: signs.map(([, reason]) => reason),
    byColumns: !isOnePerson && fileSigns(exported, imported, isSameFile).length === 0,
  };
}

/** These tables, and all that feeds them. */
function upstreamOf(graph: GraphReader, tables: readonly string[]): Set<string> {
  const reached = new Set(tables);
  for (const name of reached) for (const source of graph.neighbours(name, "upstream")) reached.add(source);
  return reached;
}

/** The load follows the export with no time for a person between: in one script or runner, or within seconds in a log. */
function isScripted(exported: OpenTransfer, imported: OpenTransfer, project: TransferEvidence | undefined): boolean {
  const waits = (["first", "last"] as const).map(
    (end) => Date.parse(imported.runs?.[end] ?? "") - Date.parse(exported.runs?.[end] ?? ""),
  );
  if (!waits.some(Number.isNaN)) return waits.every((wait) => wait >= 0 && wait < MIN_EDIT_MS);
  const [out, back] = [exported.gaps[0], imported.gaps[0]];
  if (out?.file === undefined || back?.file === undefined) return false;
  return out.file === back.file
    ? (out.line ?? 0) <= (back.line ?? 0)
    : (project?.runsInTurn(out.file, back.file) ?? false);
}

function traitsOf(transfer: OpenTransfer): TransferTraits {
  const path = transfer.path?.replace(/^\.\//, "") ?? "";
  const slash = Math.max(path.lastIndexOf("/"), path.lastIndexOf("\\"));
  const fileName = path.slice(slash + 1).toLowerCase();
  const words = (fileName.match(/\p{L}{3,}/gu) ?? []).filter((word) => !FILLER.has(word));
  const columns = transfer.columns.map((name) => name.toLowerCase()).filter((name) => !COMMON_COLUMNS.has(name));
  return {
    transfer,
    path,
    folder: path.slice(0, Math.max(0, slash)),
    fileName,
    words: new Set(words),
    columns: new Set(columns),
  };
}

function signsOf(exported: TransferTraits, imported: TransferTraits): Sign[] {
  const [before, after] = [exported.transfer.runs, imported.transfer.runs];
  const waited = before?.first && after?.last ? Date.parse(after.last) - Date.parse(before.first) : undefined;
  const isSameFile = exported.path !== "" && exported.path === imported.path;
  if (waited !== undefined && waited < 0 && !isSameFile) return [];
  const user = before?.users.find((name) => after?.users.includes(name));
  const soon =
    waited !== undefined &&
    waited >= 0 &&
    Date.parse(after?.first ?? "") - Date.parse(before?.last ?? "") < MOST_DAYS_BETWEEN * DAY_MS;
  const alike = [...fileSigns(exported, imported, isSameFile), ...columnSigns(exported, imported)];
  // Who and when tie two files together only if they look alike. A spreadsheet or typed-in rows offer no name to compare.
  const isPersonal = exported.path === "" || imported.path === "";
  if (alike.length === 0 && !isPersonal) return [];
  // One word in common and one folder are true of most files that a team exports.
  if (user === undefined && alike.reduce((sum, [weight]) => sum + weight, 0) <= 1) return [];
  const signs: Sign[] = [...alike];
  if (exported.folder !== "" && exported.folder === imported.folder && !isSameFile)
    signs.push([1, `both files are in ${exported.folder}`]);
  if (user !== undefined) signs.push([1, `${user} ran both`]);
  if (soon) signs.push([user === undefined ? 0.5 : 1, "the import ran after the export"]);
  return signs;
}

function fileSigns(exported: TransferTraits, imported: TransferTraits, isSameFile: boolean): Sign[] {
  if (isSameFile) return [[4, "it is the same file"]];
  if (exported.words.size > 0 && exported.fileName === imported.fileName) return [[3, "the files have the same name"]];
  const shared = [...exported.words].filter((word) => imported.words.has(word));
  if (shared.length === 0) return [];
  const isWhole = shared.length === Math.min(exported.words.size, imported.words.size);
  return [[isWhole ? 2 : 1, `both files are named for ${shared.join(" ")}`]];
}

function columnSigns(exported: TransferTraits, imported: TransferTraits): Sign[] {
  const shared = [...exported.columns].filter((name) => imported.columns.has(name));
  if (shared.length === 0) return [];
  const share = shared.length / Math.min(exported.columns.size, imported.columns.size);
  return [
    [
      shared.length > 1 && share >= 0.5 ? 1.5 + share : 1,
      `both have ${shared.length === 1 ? "the column" : "the columns"} ${shared.slice(0, 5).join(", ")}`,
    ],
  ];
}
