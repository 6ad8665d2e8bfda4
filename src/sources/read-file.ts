import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { InputError } from "../model/errors.ts";

export interface FileText {
  readonly text: string;
  readonly sha256: string;
}

const CAUSES: Readonly<Record<string, string>> = {
  ENOENT: "it does not exist",
  EACCES: "permission is denied",
  EISDIR: "it is a folder",
  ELOOP: "it is a link that leads back to itself",
};

/** UTF-8, or UTF-16 with a byte-order mark. `shown` is the path as the user knows it. */
export function readText(path: string, shown: string): FileText {
  try {
    const bytes = readFileSync(path);
    return { text: legacyHookDecode(bytes), sha256: createHash("sha256").update(bytes).digest("hex") };
  } catch (error) {
    throw readFailure(error, shown);
  }
}

export function readFailure(error: unknown, shown: string): InputError {
  const { code = "", message } = error as NodeJS.ErrnoException;
  return new InputError(`Cannot read ${shown}: ${CAUSES[code] ?? message}.`);
}
