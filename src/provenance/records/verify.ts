// Listing receipts, and holding the files against them.

import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { InputError } from "../../model/errors.ts";
import { currentReceipts, type DamagedLine, type Receipt } from "../../model/records.ts";
import { isIgnored } from "../../project/git.ts";
import { findProject, type ProjectOptions } from "../../project/location.ts";
import { fromRoot } from "../../project/paths.ts";
import { readRecords } from "../../project/records.ts";
import { checksumOf, hasPendingWrites } from "./checksum.ts";
import { rawCopyOf } from "./raw-copies.ts";

export interface ListedReceipt extends Receipt {
  /** No later one supersedes it. */
  readonly current: boolean;
  /** The raw copy's path from the project root. */
  readonly copy: string;
}

export interface ReceiptList {
  /** Oldest first. */
  readonly receipts: readonly ListedReceipt[];
  readonly damaged: readonly DamagedLine[];
}

export type FileState = "matches" | "changed" | "missing";

export interface VerifiedReceipt {
  readonly receipt: ListedReceipt;
  /** Absent for a superseded receipt, which only its copy can match. */
  readonly file?: FileState | undefined;
  readonly copy: FileState;
  /** The copy is missing because git does not carry it. It is on the machine that made the receipt. */
  readonly copyElsewhere: boolean;
  readonly passed: boolean;
}

export interface Verification {
  readonly passed: boolean;
  readonly receipts: readonly VerifiedReceipt[];
  readonly damaged: readonly DamagedLine[];
}

/** With no `files`, every receipt. */
export function listReceipts(files: readonly string[] = [], options: ProjectOptions = {}): ReceiptList {
  const { cwd, root } = findProject(options);
  const records = readRecords(root);
  const current = currentReceipts(records);
  const wanted = files.map((file) => fromRoot(root, resolve(cwd, file)));
  const unknown = wanted.find((file) => !current.has(file));
  if (unknown !== undefined) throw new InputError(`${unknown} has no receipt. See \`lineage receipt list\`.`);
  const receipts = records.receipts
    .filter(({ file }) => wanted.length === 0 || wanted.includes(file))
    .map((receipt) => ({ ...receipt, current: current.get(receipt.file) === receipt, copy: rawCopyOf(receipt) }));
  return { receipts, damaged: records.damaged };
}

export async function verifyReceipts(
  files: readonly string[] = [],
  options: ProjectOptions = {},
): Promise<Verification> {
  const { root } = findProject(options);
  const { receipts, damaged } = listReceipts(files, options);
  if (receipts.length + damaged.length === 0)
    throw new InputError("There is no receipt to verify. Run `lineage receipt add FILE` first.");
  const verified: VerifiedReceipt[] = [];
  for (const receipt of receipts) {
    const file = receipt.current ? await matchOf(root, receipt.file, receipt.sha256) : undefined;
    const copy = await matchOf(root, receipt.copy, receipt.sha256);
    // A copy that was committed at first may have been taken out of git since.
    const copyElsewhere = copy === "missing" && (receipt.ignored === true || isIgnored(root, receipt.copy));
    const isCopyRight = copy === "matches" || copyElsewhere;
    verified.push({ receipt, file, copy, copyElsewhere, passed: isCopyRight && (file ?? "matches") === "matches" });
  }
  return { passed: damaged.length === 0 && verified.every(({ passed }) => passed), receipts: verified, damaged };
}

export async function matchOf(root: string, file: string, sha256: string): Promise<FileState> {
  if (!existsSync(resolve(root, file))) return "missing";
  return !hasPendingWrites(root, file) && (await checksumOf(root, file)) === sha256 ? "matches" : "changed";
}
