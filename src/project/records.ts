// The append-only files of receipts and runs.

import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { compareText } from "../model/collections.ts";
import { digest } from "../model/digest.ts";
import { InputError } from "../model/errors.ts";
import {
  type DamagedLine,
  RECEIPTS_FILE,
  RECORDS_FOLDER,
  type Receipt,
  type RecordedRun,
  type Records,
  RUNS_FILE,
} from "../model/records.ts";
import { textOf } from "../text/read-file.ts";
import { writable } from "./bounds.ts";
import { DiskFiles } from "./disk-files.ts";
import type { ProjectFiles } from "./files.ts";

const GIT_FILES = {
  ".gitattributes": "*.jsonl merge=union\nraw/** binary\n",
  ".gitignore": "*.part\n/raw/*\n",
};

export interface LoadedRecords extends Records {
  readonly root: string;
  /** Those of the two that exist. */
  readonly files: readonly { readonly path: string; readonly sha256: string }[];
}

export function readRecords(root: string, from: ProjectFiles = new DiskFiles(root)): LoadedRecords {
  const damaged: DamagedLine[] = [];
  const files: LoadedRecords["files"][number][] = [];
  const read = <Entry extends Receipt | RecordedRun>(file: string, ownKey: keyof Entry): Entry[] => {
    if (!from.status(join(root, file))) return [];
    const { text, sha256 } = textOf(from.read(join(root, file), file));
    files.push({ path: file, sha256 });
    // A merge may repeat a line.
    const byId = new Map<string, Entry>();
    for (const [at, source] of text.split(/\r\n?|\n/).entries()) {
      if (source.trim() === "") continue;
      const entry = parsed<Entry>(source, ownKey);
      if (typeof entry === "string") damaged.push({ file, line: at + 1, cause: entry });
      else if (!byId.has(entry.id)) byId.set(entry.id, { ...entry, line: at + 1 });
    }
    return [...byId.values()].sort((a, b) => compareText(a.recorded, b.recorded));
  };
  const receipts = read<Receipt>(RECEIPTS_FILE, "retrieved");
  return { root, receipts, runs: read<RecordedRun>(RUNS_FILE, "exitStatus"), damaged, files };
}

/** A line whose digest is right is one that we wrote, so its fields need no checking. Any other gives its fault. */
function parsed<Entry>(source: string, ownKey: keyof Entry): Entry | string {
  let entry: Record<PropertyKey, unknown> | null;
  try {
    entry = JSON.parse(source);
  } catch {
    return "it is not complete JSON";
  }
  if (entry?.[ownKey] === undefined) return "it is not a record of this file's kind";
  const { id, ...content } = entry;
  return id === digest(content) ? (entry as Entry) : "it was changed after it was written";
}

export function damageText({ file, line, cause }: DamagedLine): string {
  return `${file}:${line}: This record was left out, because ${cause}. Restore the line from git, or remove it.`;
}

/** Gives its path. */
export function makeRecordsFolder(root: string): string {
  const folder = writable(root, join(root, RECORDS_FOLDER));
  try {
    mkdirSync(folder, { recursive: true });
    for (const [name, text] of Object.entries(GIT_FILES))
      if (!existsSync(join(folder, name))) writeFileSync(writable(root, join(folder, name)), text);
  } catch (error) {
    throw new InputError(`Cannot write ${RECORDS_FOLDER}: ${(error as Error).message}.`);
  }
  return folder;
}

/** One write, so that commands which run side by side never mix their lines. */
export function appendRecord<Entry extends Receipt | RecordedRun>(
  root: string,
  file: string,
  fields: Omit<Entry, "id" | "line" | "recorded">,
): Entry {
  makeRecordsFolder(root);
  const path = writable(root, join(root, file));
  const content = { ...fields, recorded: new Date().toISOString() };
  const text = JSON.stringify({ id: digest(content), ...content });
  try {
    const before = readFileSync(path, { encoding: "latin1", flag: "a+" });
    // A line that a crash cut short must not take this one with it.
    const lead = before === "" || before.endsWith("\n") ? "" : "\n";
    appendFileSync(path, `${lead}${text}\n`, { flush: true });
    return { ...JSON.parse(text), line: (before + lead).split("\n").length };
  } catch (error) {
    throw new InputError(`Cannot write ${file}: ${(error as Error).message}.`);
  }
}
