// A scanned file's lines, made fit to leave the machine in a page or an event.

import { InputError } from "../model/errors.ts";
import { readText } from "../text/read-file.ts";
import { redact, redactComments } from "../text/secrets/redact.ts";

/** These may hold data or settings, which `redact` does not understand. */
export const NOT_SQL = /\.(?:csv|json|ya?ml|py)$/i;
const LINE_END = /\r\n?|\n/;

/** `scanned` is its checksum at the scan, and `logs` are those of imported logs, whose values are never shown. */
export function shownLines(
  path: string,
  scanned: string,
  logs: ReadonlySet<string>,
): string[] | "changed" | "withheld" {
  if (logs.has(scanned)) return "withheld";
  try {
    const { text, sha256 } = readText(path, path);
    if (sha256 !== scanned) return "changed";
    // The whole file at once, since a credential and the word that marks it may be on different lines.
    const lines = redactComments(redact(text)).split(LINE_END);
    return lines.length === text.split(LINE_END).length ? lines : "withheld";
  } catch (error) {
    if (error instanceof InputError) return "changed";
    throw error;
  }
}
