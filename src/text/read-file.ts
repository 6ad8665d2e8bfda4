// From a file on the disk to its bytes, and from bytes to text.

import { isUtf8 } from "node:buffer";
import { hash } from "node:crypto";
import { readFileSync } from "node:fs";
import { legacyHookDecode, normalizeEncoding } from "@exodus/bytes/encoding.js";
import { InputError } from "../model/errors.ts";

export interface FileText {
  readonly text: string;
  readonly sha256: string;
}

/** One file cannot be read. Where it holds SQL, that is a gap and the scan goes on. */
export class UnreadableFile extends InputError {}

const CAUSES: Readonly<Record<string, string>> = {
  ENOENT: "it does not exist",
  EACCES: "permission is denied",
  EISDIR: "it is a folder",
  ELOOP: "it is a link that leads back to itself",
};

export function encodingNamed(label: string): string {
  const name = normalizeEncoding(label);
  if (name !== null && name !== "replacement") return name;
  throw new InputError(
    `There is no encoding called ${label}. Use a name such as windows-1252, iso-8859-2 or shift_jis.`,
  );
}

/** `encoding` is that of the files which are not UTF-8 and have no byte-order mark. */
export function textOf(bytes: Uint8Array, encoding?: string): FileText {
  const text = legacyHookDecode(bytes, encoding === undefined || isUtf8(bytes) ? "utf-8" : encodingNamed(encoding));
  return { text, sha256: hash("sha256", bytes) };
}

/** `shown` is the path as the user knows it. */
export function readBytes(path: string, shown: string): Buffer {
  try {
    return readFileSync(path);
  } catch (error) {
    throw readFailure(error, shown);
  }
}

export function readText(path: string, shown: string): FileText {
  return textOf(readBytes(path, shown));
}

export function readFailure(error: unknown, shown: string): UnreadableFile {
  const { code = "", message } = error as NodeJS.ErrnoException;
  return new UnreadableFile(`Cannot read ${shown}: ${CAUSES[code] ?? message}.`);
}
