// Telling whether a file is still the one that a manifest was made from.

import { hash } from "node:crypto";

/** dbt's versions differ in the white space that they trim before they take a checksum. */
export function checksumsOf(text: string): string[] {
  return [text, text.trim(), text.trim().split(/\s+/).join(" ")].map((form) => hash("sha256", form));
}

export function isSameFile(text: string, recorded: readonly string[]): boolean {
  return checksumsOf(text).some((checksum) => recorded.includes(checksum));
}
