// Statements that the grammar could not read, and what the second reader makes of them.

import { unique } from "../model/collections.ts";
import { digest } from "../model/digest.ts";
import type { InputGap } from "../model/input.ts";
import { lastPart } from "../model/names.ts";
import type { Span } from "../sql/ast.ts";
import { garbledNameIn } from "../sql/digests.ts";
import type { Statement, Unreadable } from "../sql/statements.ts";
import { LOST_BYTE, NAME_THE_ENCODING } from "../text/encodings.ts";
import { redact } from "../text/secrets/redact.ts";
import { unknownFlow } from "./flow/flow.ts";
import type { Table } from "./flow/table.ts";
import { splitName } from "./names/table-names.ts";
import type { Recorder } from "./recorder.ts";
import type { ResolvedStatement } from "./resolved.ts";
import { mentionedNames } from "./routine/constant-strings.ts";
import { maySet } from "./routine/opaque-calls.ts";
import type { Session } from "./session.ts";

const PLACEHOLDER_NAME = /[\w.]+/;
const VARIABLE = /(?<!@)@?\w+/g;
const DECLARE_IT = "declare what it reads and writes as a step in lineage.yaml";
export const SET_VARS = "Give the placeholder's value under `vars` in lineage.yaml.";

export const CUT_SHORT = {
  kind: "truncated",
  message: "The log cut this statement short, so some of what it reads may be missing",
  fix: "Export the history from a view that keeps the whole text, or scan the file that the statement is in.",
} as const;

/** It stands for SQL that was never seen, and holds only the gap that says so. */
export function unreadStatement(line: number, gap: InputGap): ResolvedStatement {
  const nothing = { reads: [], writes: [], fills: [], edges: [], events: [], results: null, routine: null };
  return { ...nothing, line, action: "unread", gaps: [gap], inLoop: false };
}

export function resolveUnreadable(node: Unreadable, recorder: Recorder): void {
  const { source, span } = recorder;
  const text = source.text.slice(span.start, span.end);
  const gap = noteUnreadable(node, text, recorder);
  maySet(unique(text.toLowerCase().match(VARIABLE) ?? []), unknownFlow(gap), recorder);
}

function noteUnreadable({ cause, reason, at }: Unreadable, text: string, recorder: Recorder): InputGap {
  const { source, span, session } = recorder;
  const unread = { type: "unread-sql", tokens: recorder.outline(span) } as const;
  const facts = {
    cause: cause === "dynamic" ? recorder.dynamicCause(span) : unread,
    excerpt: source.excerpt(at.start, at.end),
    touches: [],
    mentions: mentionedNames(text),
  };
  recorder.action = "unread";
  if (cause === "dynamic")
    return recorder.gap("dynamic-sql", at, {
      ...facts,
      message: capitalized(reason),
      fix: `${capitalized(DECLARE_IT)}.`,
    });
  if (cause === "placeholder") {
    const message = "A placeholder stands for part of the statement, which cannot be read without it";
    return recorder.gap("template", at, { ...facts, message, fix: SET_VARS });
  }
  const found = cause !== "limit" && addSecondReading(text, recorder);
  if (cause === "truncated") return recorder.gap("truncated", at, { ...facts, ...CUT_SHORT });
  return recorder.gap(found ? "partly-parsed" : "unparsed", at, {
    ...facts,
    message: found
      ? `Only the statement's tables could be read: ${reason}`
      : `The statement could not be read: ${reason}`,
    // In Shift JIS and its kin, part of a letter can look like a backslash or a bracket.
    fix: text.includes(LOST_BYTE)
      ? `The file is not in UTF-8. ${NAME_THE_ENCODING}`
      : `Correct the SQL, or name its dialect if that is not ${session.options.dialect.name}. If it is valid, ${DECLARE_IT}.`,
  });
}

function addSecondReading(text: string, recorder: Recorder): boolean {
  const { names, options } = recorder.session;
  const lists = options.secondReader?.(text, options.dialect);
  if (!lists || lists.reads.length + lists.writes.length === 0) return false;
  const tableOf = (parts: readonly string[]): Table => names.table(splitName(parts.join("."), options.dialect));
  const sources = lists.reads.map((parts) => recorder.read(tableOf(parts), recorder.span));
  for (const parts of lists.writes) {
    const target = recorder.target(tableOf(parts));
    target.fills = sources.length > 0;
    for (const { rows } of sources) target.rows.add(rows, "identity");
  }
  return true;
}

/** Two aliases that differ only in bytes which were lost read as one, so even a name that no table has counts. */
export function noteGarbledName(statement: Statement, recorder: Recorder): void {
  const name = garbledNameIn(statement, recorder.session.options.dialect);
  if (name === undefined) return;
  const cause = { type: "garbled-name", name } as const;
  const message = `${name} has bytes that are not UTF-8`;
  recorder.gap("unfollowed", statement, { cause, message, fix: NAME_THE_ENCODING, touches: [], onlyIfTouching: true });
}

/** Placeholders that a statement was read without. Each may have held a clause. */
export function noteSkipped({ skipped, source }: Statement, recorder: Recorder): void {
  for (const span of skipped) {
    const text = source.text.slice(span.start, span.end);
    notePlaceholder(
      recorder,
      span,
      text,
      mentionedNames(text),
      (shown) => `The statement was read without ${shown}, which may add to it`,
    );
  }
}

/** `written` is the placeholder's own text, and `message` words the gap around it. */
export function notePlaceholder(
  recorder: Recorder,
  span: Span,
  written: string,
  mentions: readonly string[],
  message: (shown: string) => string,
): void {
  const shown = redact(written).replace(/\s+/g, " ");
  recorder.gap("template", span, {
    cause: { type: "placeholder", name: PLACEHOLDER_NAME.exec(shown)?.[0] ?? "", tokens: digest(shown) },
    message: message(shown.slice(0, 60)),
    fix: SET_VARS,
    excerpt: recorder.source.excerpt(span.start, span.end),
    touches: [],
    mentions,
  });
}

/** A gap where the second reader finds other tables in a statement than the first did. */
export function crossCheck(
  { source, start, end }: Statement,
  resolved: ResolvedStatement,
  { options, notTables }: Session,
): InputGap | null {
  const text = source.text.slice(start, end);
  const lists = options.secondReader?.(text, options.dialect);
  if (!lists) return null;
  const ours = [
    ...resolved.reads,
    ...resolved.writes,
    ...notTables,
    ...resolved.events.map(({ dataset }) => dataset),
    "dual",
  ];
  const theirs = [...lists.reads, ...lists.writes].map((parts) => parts.join("."));
  const missed = theirs.filter(
    (name) => !ours.some((own) => lastPart(own).toLowerCase() === lastPart(name).toLowerCase()),
  );
  if (missed.length === 0) return null;
  return {
    kind: "reader-mismatch",
    cause: { type: "reader-mismatch", tables: missed },
    message: `node-sql-parser also finds ${missed.join(", ")} in this statement`,
    fix: `If that is a table, ${DECLARE_IT}.`,
    line: resolved.line,
    touches: [],
    mentions: missed.map((name) => name.toLowerCase()),
  };
}

function capitalized(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
