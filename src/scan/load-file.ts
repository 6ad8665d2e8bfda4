// A planned file's text, and a cheap way to tell that it has not changed.

import { statSync } from "node:fs";
import { resolve } from "node:path";
import { digest } from "../model/digest.ts";
import { InputError } from "../model/errors.ts";
import { type FileText, readText } from "../sources/read-file.ts";
import type { PlannedFile } from "./plan.ts";

/** A larger file is a dump, not a query. It is a gap, and is not loaded. */
const MAX_FILE_MEGABYTES = 64;
/** A stray NUL costs only its statement. */
const MAX_NULS = 4;
/** The coarsest clock of a common file system. */
const CLOCK_TICK_MS = 2000;

export interface Loaded extends FileText {
  readonly stamp: string;
  /** Why there is no text. */
  readonly problem?: string;
}

/**
 * Empty where there is no file. The change time cannot be set back, so an edit that keeps the size and the modified
 * time still shows.
 */
export function stampOf(root: string, path: string): string {
  try {
    const { size, mtimeMs, ctimeMs } = statSync(resolve(root, path));
    return `${size}:${mtimeMs}:${ctimeMs}`;
  } catch {
    return "";
  }
}

/** A second edit within one tick would leave the stamp as it is, so a new file's is not to be trusted next time. */
export function isRecent(stamp: string): boolean {
  return Date.now() - Number(stamp.split(":")[2] ?? 0) < CLOCK_TICK_MS;
}

/** A SQL file that cannot be read is a gap. A schema file that cannot would make the whole scan wrong. */
export function loadFile(root: string, { path, kind }: Pick<PlannedFile, "path" | "kind">): Loaded {
  const current = stampOf(root, path);
  const [size = 0] = current.split(":").map(Number);
  const stamp = isRecent(current) ? "recent" : current;
  const without = (problem: string): Loaded => ({ text: "", sha256: digest(problem), stamp, problem });
  if (kind === "sql" && size > MAX_FILE_MEGABYTES * 2 ** 20)
    return without(`The file is over the limit of ${MAX_FILE_MEGABYTES} MB`);
  try {
    const loaded = { ...readText(resolve(root, path), path), stamp };
    const isBinary = kind === "sql" && loaded.text.slice(0, 8000).split("\0", MAX_NULS + 2).length > MAX_NULS + 1;
    return isBinary ? without("The file is not text, or is UTF-16 with no byte-order mark") : loaded;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    if (kind === "sql") return without(error.message.replace(/\.$/, ""));
    throw new InputError(`${error.message} Restore this schema file, or take it out of lineage.yaml or \`forget\` it.`);
  }
}
