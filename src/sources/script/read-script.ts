// From a file's text to its resolved statements: render, parse, resolve.

import { groupBy, uniqueValues } from "../../model/collections.ts";
import type { ResolvedScript, ResolvedStatement, ResolveOptions } from "../../resolve/resolved.ts";
import { mentionedNames } from "../../resolve/routine/constant-strings.ts";
import { resolveScript } from "../../resolve/statements.ts";
import { joinedStepFacts } from "../../resolve/step-facts.ts";
import { unreadStatement } from "../../resolve/unread.ts";
import { parseScript } from "../../sql/grammar/script.ts";
import { readTables } from "../../sql/second-reader.ts";
import { Source } from "../../sql/source.ts";
import type { Note } from "../../template/errors.ts";
import { needsRendering, renderPlainSql } from "../../template/plain-sql.ts";
import { sourceOf } from "../../template/rendered.ts";

export function readScript(text: string, options: Omit<ResolveOptions, "secondReader">): ResolvedScript {
  const read = (source: Source): ResolvedScript =>
    resolveScript(parseScript(source, options.dialect), { ...options, secondReader: readTables });
  if (!needsRendering(text, options.vars)) return read(new Source(text));
  const { texts, problems } = renderPlainSql(text, options.vars ?? {});
  const variants = texts.map(sourceOf).map(read);
  // The variants differ in a few statements, and repeat the rest.
  const alike = groupBy(
    variants.flatMap((variant) => variant.statements),
    (statement) => JSON.stringify({ ...statement, facts: undefined, calls: undefined }),
  );
  return {
    statements: [
      ...(variants.length === 1 ? (variants[0]?.statements ?? []) : Array.from(alike.values(), asOne)),
      ...problems.map((problem) => templateProblem(problem, text)),
    ],
    datasets: new Map(variants.flatMap((variant) => [...variant.datasets])),
    routines: variants.flatMap((variant) => variant.routines),
    definitions: uniqueValues(variants.flatMap(({ definitions = [] }) => definitions)),
    constraints: variants[0]?.constraints ?? [],
    includes: variants.flatMap((variant) => variant.includes),
  };
}

/** Variants of a statement that have the same edges. */
function asOne(variants: readonly ResolvedStatement[]): ResolvedStatement {
  const all = variants.flatMap(({ facts }) => facts ?? []);
  const calls = variants.flatMap(({ calls = [] }) => calls);
  return { ...(variants[0] as ResolvedStatement), facts: all.length > 0 ? joinedStepFacts(all) : undefined, calls };
}

function templateProblem({ cause, message, line }: Note, text: string): ResolvedStatement {
  const gap = {
    kind: "template",
    cause,
    line,
    message: `The template was not read in full: ${message}`,
    fix: "Give its values under `vars` in lineage.yaml, or scan the SQL that it renders to.",
    touches: [],
    mentions: mentionedNames(text),
  } as const;
  return unreadStatement(line, gap);
}
