// From what a node's renderings could not do to the problems that the user sees.

import { obscured } from "../../../model/digest.ts";
import { mentionedNames } from "../../../resolve/routine/constant-strings.ts";
import { SET_VARS } from "../../../resolve/unread.ts";
import { pastLimit } from "../../../template/errors.ts";
import type { Variants } from "../../../template/variants.ts";
import { redact } from "../../../text/secrets/redact.ts";
import { COMPILE_IT, type Problem } from "../node.ts";
import type { Code } from "./compile.ts";

/** One problem for all of a template's reasons. Without `code`, the template is a hook's. */
export function templateProblems({ variants, untried }: Variants<unknown>, code?: Code): Problem[] {
  const notes = [...new Map(variants.flatMap(({ run }) => run.notes).map((note) => [note.message, note])).values()];
  // A way that ends in the template's own error is one that dbt never takes.
  const renders = variants.some(({ failure }) => !failure);
  const { failure, run } =
    variants.find(({ failure }) => failure && !(renders && failure.cause.type === "template-raises")) ?? {};
  // A failure after something unknown is most likely its consequence.
  if (failure && run && notes.length === 0) notes.push(failure.at(run.line));
  if (untried) notes.push(pastLimit("branches").at(code?.line ?? 1));
  const [first] = notes;
  if (!first) return [];
  const causes = notes.map(({ cause }) => cause);
  // An unknown macro's placeholder keeps the SQL around it right, and the resolver judges what it hides.
  const reshapes = failure !== undefined || causes.some(({ type }) => type !== "unknown-macro");
  const shown = notes.slice(0, 2);
  const remedy = shown.some(({ cause }) => cause.type === "unknown-macro")
    ? "Run `dbt deps` and scan again."
    : shown.some(({ cause }) => cause.type === "unknown-value" && isVariable(cause.name)) && SET_VARS;
  const mentions = failure && code && mentionedNames(code.text).filter((name) => name.includes("."));
  return [
    {
      kind: "template",
      cause: first.cause,
      otherCauses: causes.length > 1 ? causes.slice(1) : undefined,
      message: redact(
        `${code ? "The template" : "A hook"} was not rendered in full: ${shown.map(({ message }) => message).join(", and ")}`,
      ),
      fix: remedy ? `${remedy} Failing that: ${COMPILE_IT}` : COMPILE_IT,
      line: first.line,
      reshapes: (reshapes && code !== undefined) || undefined,
      mentions: mentions?.map(obscured),
    },
  ];
}

/** An unknown value is named after the call that gave it: `var.start_date`. */
function isVariable(name: string): boolean {
  return name.startsWith("var.") || name.startsWith("env_var.");
}

/** `written` is the `ref` or `source` as the user would write it. With `isCertain`, dbt would refuse it too. */
export function unresolvedProblem(written: string, name: string, line: number, isCertain: boolean): Problem {
  return isCertain
    ? {
        kind: "stale-declaration",
        cause: { type: "missing-ref", name },
        message: `${written} names nothing in the project`,
        fix: "Correct the name, or restore what it named.",
        line,
      }
    : {
        kind: "template",
        cause: { type: "unavailable-ref", name },
        message: `${written} names nothing that is enabled in the project or its installed packages`,
        fix: `Correct the name, or run \`dbt deps\` and scan again. Failing that: ${COMPILE_IT}`,
        line,
      };
}
