// A script that may hold Jinja: each way that it renders is read, and the readings are joined.

import { groupBy, uniqueValues } from "../../model/collections.ts";
import type { ResolvedScript, ResolvedStatement } from "../../resolve/resolved.ts";
import { mentionedNames } from "../../resolve/routine/constant-strings.ts";
import { joinedStepFacts } from "../../resolve/step-facts.ts";
import { unreadStatement } from "../../resolve/unread.ts";
import { readTables } from "../../sql/second-reader.ts";
import type { TemplateProblem } from "../../template/errors.ts";
import { needsRendering, renderPlainSql } from "../../template/plain-sql.ts";
import { lineIn } from "../../template/rendered.ts";
import { type ReadOptions, readScript } from "./read-script.ts";
import type { Script } from "./script.ts";

export function readTemplate(script: Script, options: ReadOptions): ResolvedScript {
  const { text, lineOf = (line: number): number => line } = script;
  const read = (part: Script): ResolvedScript => readScript(part, { ...options, secondReader: readTables });
  if (!needsRendering(text, options.vars)) return read(script);
  const { texts, problems } = renderPlainSql(text, options.vars ?? {});
  const variants = texts.map((each) =>
    read({ ...script, text: each.text, lineOf: (line) => lineOf(lineIn(each, line)) }),
  );
  // The variants differ in a few statements, and repeat the rest.
  const alike = groupBy(
    variants.flatMap((variant) => variant.statements),
    (statement) => JSON.stringify({ ...statement, facts: undefined, calls: undefined, timing: undefined }),
  );
  return {
    statements: [
      ...(variants.length === 1 ? (variants[0]?.statements ?? []) : Array.from(alike.values(), asOne)),
      ...problems.map((problem) => templateProblem({ ...problem, line: lineOf(problem.line) }, text)),
    ],
    datasets: new Map(variants.flatMap((variant) => [...variant.datasets])),
    routines: variants.flatMap((variant) => variant.routines),
    definitions: uniqueValues(variants.flatMap(({ definitions = [] }) => definitions)),
    constraints: uniqueValues(variants.flatMap((variant) => variant.constraints)),
    includes: variants.flatMap((variant) => variant.includes),
  };
}

/** Variants of a statement that have the same edges. Joined variants are in no order, so it has no timing. */
function asOne(variants: readonly ResolvedStatement[]): ResolvedStatement {
  const all = variants.flatMap(({ facts }) => facts ?? []);
  const calls = variants.flatMap(({ calls = [] }) => calls);
  return {
    ...(variants[0] as ResolvedStatement),
    facts: all.length > 0 ? joinedStepFacts(all) : undefined,
    calls,
    timing: undefined,
  };
}

function templateProblem({ cause, message, line }: TemplateProblem, text: string): ResolvedStatement {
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
