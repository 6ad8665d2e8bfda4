// The untouched copy of a file that has a receipt. It may hold people's data, so git ignores it unless the user asks.

import { appendFileSync, existsSync, mkdirSync, readFileSync, statSync } from "node:fs";
import { chmod, rename } from "node:fs/promises";
import { join } from "node:path";
import { RECORDS_FOLDER, type Receipt } from "../../model/records.ts";
import { isIgnored, repositoryOf } from "../../project/git.ts";
import { checksumOf } from "./checksum.ts";

export interface RawCopy {
  /** From the project root. */
  readonly path: string;
  /** git has the copy, or will take it. */
  readonly inGit: boolean;
}

const RAW_FOLDER = `${RECORDS_FOLDER}/raw`;
/** It is committed, and tells `verify` in a clone that a missing copy was never sent. */
const SHARED_RULES = `${RECORDS_FOLDER}/.gitignore`;
/** No .gitignore above can overrule this one. It ignores itself too, so that branches never conflict over it. */
const LOCAL_RULES = `${RAW_FOLDER}/.gitignore`;

/** From the project root. */
export function rawCopyOf({ sha256 }: Pick<Receipt, "sha256">): string {
  return `${RAW_FOLDER}/${sha256}`;
}

/** Moves `partial` into place, after the rules that hide it from git. */
export async function keepCopy(root: string, partial: string, sha256: string): Promise<void> {
  mkdirSync(join(root, RAW_FOLDER), { recursive: true });
  addRule(join(root, SHARED_RULES), "/raw/*");
  addRule(join(root, LOCAL_RULES), "*");
  const copy = rawCopyOf({ sha256 });
  if (existsSync(join(root, copy)) && (await checksumOf(root, copy)) === sha256) return;
  await chmod(partial, statSync(partial).mode & 0o444);
  await rename(partial, join(root, copy));
}

export function offerCopyToGit(root: string, sha256: string): RawCopy {
  addRule(join(root, LOCAL_RULES), `!${sha256}`);
  return describeCopy(root, sha256);
}

export function describeCopy(root: string, sha256: string): RawCopy {
  const path = rawCopyOf({ sha256 });
  const inGit =
    repositoryOf(root) === undefined ? rulesIn(join(root, LOCAL_RULES)).includes(`!${sha256}`) : !isIgnored(root, path);
  return { path, inGit };
}

function rulesIn(file: string): string[] {
  return existsSync(file) ? readFileSync(file, "utf8").split(/\r?\n/) : [""];
}

function addRule(file: string, rule: string): void {
  const rules = rulesIn(file);
  if (!rules.includes(rule)) appendFileSync(file, `${rules.at(-1) === "" ? "" : "\n"}${rule}\n`);
}
