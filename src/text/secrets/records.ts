// What receipts and runs may hold. They are committed and never rewritten, so they keep the least.

import { safeCommand, safeShell } from "./command.ts";
import { HIDDEN } from "./hidden.ts";
import { safeNote } from "./notes.ts";
import { redact } from "./redact.ts";
import { safePath, safeQuery } from "./url.ts";

const HARMLESS_HEADER = /^(?:accept(?:-language|-encoding)?|content-type|user-agent|range)$/i;
const SECRET_VARIABLE = /passw|secret|token|credential|_key$|_pass$|_pwd$/i;
const MIN_SECRET_LENGTH = 6;

/** The flags, parameters and headers whose values the user asked to keep. `--limit` may be given as `limit`. */
export function keptNames(keep: readonly string[] = []): Set<string> {
  return new Set(keep.map((name) => name.replace(/^-+/, "")));
}

/** `keep` may also name a word itself, such as a subcommand of the user's own script. */
export function recordedCommand(
  command: readonly string[],
  keep: ReadonlySet<string>,
  isOwnPath: (word: string) => boolean,
): string[] {
  return safeCommand(command, ({ value, flag, isSuspect }) => {
    if (keep.has(flag ?? value) || (!isSuspect && keep.has(value))) return withoutOwnSecrets(redact(value));
    return !isSuspect && isOwnPath(value) ? value : undefined;
  });
}

/** A whole command may have been given as one word, by mistake. */
export function recordedProgram(program: string): string {
  return safeShell(program, () => undefined);
}

export function recordedUrl(url: URL, keep: ReadonlySet<string>): string {
  const query = url.search === "" ? "" : `?${safeQuery(url.search.slice(1), keep)}`;
  return withoutOwnSecrets(url.origin + safePath(url.hostname, url.pathname) + query);
}

export function recordedHeaders(
  headers: Readonly<Record<string, string>>,
  keep: ReadonlySet<string>,
): Record<string, string> {
  const isKept = (name: string): boolean =>
    HARMLESS_HEADER.test(name) || [...keep].some((kept) => kept.toLowerCase() === name.toLowerCase());
  return Object.fromEntries(
    Object.entries(headers).map(([name, value]) => [name, isKept(name) ? withoutOwnSecrets(value) : HIDDEN]),
  );
}

/** For a name, a publisher, a licence or a reason. */
export function recordedNote(text: string): string {
  return redact(safeNote(withoutOwnSecrets(text)));
}

/** A request is often a pasted command. */
export function recordedRequest(text: string): string {
  return redact(safeNote(withoutOwnSecrets(text), true));
}

/** A shell has put `$API_TOKEN` into the text before we see it, but the variable still says what it was. */
function withoutOwnSecrets(text: string): string {
  let safe = text;
  for (const [name, value = ""] of Object.entries(process.env))
    if (SECRET_VARIABLE.test(name) && value.length >= MIN_SECRET_LENGTH) safe = safe.replaceAll(value, HIDDEN);
  return safe;
}
