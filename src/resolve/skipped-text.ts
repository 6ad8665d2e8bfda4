// A gap for the tables that a statement names only in text that was passed over.

import { unique } from "../model/collections.ts";
import type { InputGap } from "../model/input.ts";
import { endsWithParts } from "../model/names.ts";
import { skippedNames } from "../sql/grammar/skipped-names.ts";
import type { Statement } from "../sql/statements.ts";
import type { Recorder } from "./recorder.ts";
import type { ResolvedStatement } from "./resolved.ts";
import { mentionedNames } from "./routine/constant-strings.ts";

/** It counts only if linking finds that one of the names is a table. */
export function skippedNameGap(statement: Statement, resolved: ResolvedStatement, recorder: Recorder): InputGap | null {
  const { names, options } = recorder.session;
  const skipped = unique(skippedNames(statement, options.dialect).flatMap(mentionedNames));
  if (skipped.length === 0) return null;
  const tables = [...resolved.reads, ...resolved.writes].flatMap((name) => names.datasets.get(name) ?? []);
  const columns = new Set([
    ...tables.flatMap(({ known }) => known?.keys ?? []),
    ...resolved.edges.flatMap(({ from, to }) => [from.column?.toLowerCase(), to.column?.toLowerCase()]),
  ]);
  const isOwn = (name: string): boolean =>
    columns.has(name) || tables.some((table) => endsWithParts(table.name.toLowerCase(), name));
  const mentions = skipped.filter((name) => !isOwn(name));
  if (mentions.length === 0) return null;
  return {
    kind: "unfollowed",
    cause: { type: "skipped-name", tokens: recorder.outline(statement) },
    line: resolved.line,
    message: "The statement names a table in a clause that is not followed",
    fix: "If rows move to or from that table, declare a step in lineage.yaml. Otherwise accept the gap.",
    touches: [],
    mentions,
    writes: resolved.writes,
    onlyIfTouching: true,
  };
}
