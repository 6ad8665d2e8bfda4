// A manifest's compiled SQL, made fit to store and to point at the model's own lines.

import type { Dialect } from "../../../sql/dialects.ts";
import { Lexer } from "../../../sql/lexer.ts";
import { hiddenString } from "../../../text/secrets/arguments.ts";
import { redact } from "../../../text/secrets/redact.ts";
import { withSafeUrls } from "../../../text/secrets/url.ts";
import type { Sql } from "../node.ts";

/** How much SQL before a string can mark it as a credential. */
const CONTEXT_LENGTH = 300;
const MAX_LINES_SKIPPED = 200;

/**
 * Without comments, and with credentials masked. Only strings change, so that the SQL still reads the same tables.
 * Where its `templates` read the environment, any string that is not written in them may be a secret.
 */
export function withoutSecrets({ text, lines }: Sql, dialect: Dialect, templates: string): Sql {
  // Any mention counts, and not only a call that parses, since a miss would store a secret.
  const readsEnvironment = templates.includes("env_var");
  const lexer = new Lexer(text, dialect);
  const isClean = redact(text) === text;
  const parts: string[] = [];
  let end = 0;
  for (let token = lexer.scan(0); token.kind !== "end"; token = lexer.scan(end)) {
    const [between, written] = [text.slice(end, token.start), text.slice(token.start, token.end)];
    parts.push(between.includes("\n") ? between.replace(/[^\n]+/g, "") : between && " ");
    if (token.kind === "unclosed") return { text: `${parts.join("")}'`, lines };
    const before = text.slice(Math.max(0, token.start - CONTEXT_LENGTH), token.start);
    const isForeign = token.kind === "string" && readsEnvironment && !templates.includes(written.slice(1, -1));
    if (isForeign) parts.push(hiddenString(written));
    else if (isClean) parts.push(written);
    else if (token.kind === "string") parts.push(safeString(before, written, dialect));
    else parts.push(token.kind === "quoted" ? withSafeUrls(written) : written);
    end = Math.max(token.end, end + 1);
  }
  return { text: parts.join(""), lines };
}

/** What `redact` leaves of a string after the SQL `before` it, provided that this is still one string. */
function safeString(before: string, written: string, dialect: Dialect): string {
  const [lead, whole] = [redact(before), redact(before + written)];
  if (whole.endsWith(written)) return written;
  const safe = whole.startsWith(lead) ? whole.slice(lead.length) : "";
  const { kind, end } = new Lexer(safe, dialect).scan(0);
  return kind === "string" && end === safe.length ? safe : hiddenString(written);
}

/** A compiled line is the next line of the template with the same text. Any other is put just after the last match. */
export function aligned(compiled: string, template: string): Sql {
  const written = template.split("\n").map((line) => line.trim());
  let next = 0;
  const lines = compiled.split("\n").map((line) => {
    const text = line.trim();
    while (text !== "" && written[next] === "") next++;
    // A short line, such as `)`, is too common to show a jump.
    const reach = text === "" ? 0 : text.length < 12 ? 3 : MAX_LINES_SKIPPED;
    const found = written.slice(next, next + reach).indexOf(text);
    if (found < 0) return Math.max(1, Math.min(next + 1, written.length));
    next += found + 1;
    return next;
  });
  return { text: compiled, lines };
}
