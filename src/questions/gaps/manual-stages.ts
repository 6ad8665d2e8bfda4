// Exports and imports that look like the two ends of one stage done by hand. A suspicion never becomes an edge.

import { wordSet } from "../../model/collections.ts";
import type { OpenTransfer } from "./transfers.ts";

export interface SuspectedStage {
  readonly exported: OpenTransfer;
  readonly imported: OpenTransfer;
  readonly reasons: readonly string[];
  readonly score: number;
}

/** Words that say nothing of what a file holds. */
const FILLER = wordSet(
  "csv tsv txt json parquet xlsx xls gz final new old copy export import upload data file out tmp temp edited",
);
/** Every table has them. */
const COMMON_COLUMNS = wordSet("id name date type status created_at updated_at");
const ENOUGH = 2;
const DAY_MS = 86_400_000;
const MOST_DAYS_BETWEEN = 7;

/** What is compared of a transfer, worked out once. */
interface Traits {
  readonly transfer: OpenTransfer;
  readonly path: string;
  readonly folder: string;
  readonly fileName: string;
  readonly words: ReadonlySet<string>;
  readonly columns: ReadonlySet<string>;
}

type Sign = readonly [weight: number, reason: string];

/** For each import, the export that it is most like, if any is enough like it. Likeliest first. */
export function suspectedStages(exports: readonly OpenTransfer[], imports: readonly OpenTransfer[]): SuspectedStage[] {
  const candidates = exports.map(traitsOf);
  const stages = imports.map(traitsOf).flatMap((imported) => {
    let best: SuspectedStage | undefined;
    for (const exported of candidates) {
      const signs = signsOf(exported, imported);
      const score = signs.reduce((sum, [weight]) => sum + weight, 0);
      if (score >= ENOUGH && score > (best?.score ?? 0))
        best = {
          exported: exported.transfer,
          imported: imported.transfer,
          score,
          reasons: signs.map(([, reason]) => reason),
        };
    }
    return best ?? [];
  });
  return stages.sort((a, b) => b.score - a.score);
}

function traitsOf(transfer: OpenTransfer): Traits {
  // Standard output and a spreadsheet client are no file's name.
  const path = /[/\\.]/.test(transfer.outside ?? "") ? (transfer.outside ?? "") : "";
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

function signsOf(exported: Traits, imported: Traits): Sign[] {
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

function fileSigns(exported: Traits, imported: Traits, isSameFile: boolean): Sign[] {
  if (isSameFile) return [[4, "it is the same file"]];
  if (exported.words.size > 0 && exported.fileName === imported.fileName) return [[3, "the files have the same name"]];
  const shared = [...exported.words].filter((word) => imported.words.has(word));
  if (shared.length === 0) return [];
  const isWhole = shared.length === Math.min(exported.words.size, imported.words.size);
  return [[isWhole ? 2 : 1, `both files are named for ${shared.join(" ")}`]];
}

function columnSigns(exported: Traits, imported: Traits): Sign[] {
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
