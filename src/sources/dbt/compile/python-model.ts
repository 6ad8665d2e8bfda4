// What can be told of a Python model without running it.

import { digest, obscured } from "../../../model/digest.ts";
import { mentionedNames } from "../../../resolve/routine/constant-strings.ts";
import { writtenCalls } from "../../../template/written-calls.ts";
import type { Dependency, Fields, Problem } from "../node.ts";
import type { Code, Compilation } from "./compile.ts";

const DBT_CALL = /\bdbt\.(?:ref|source|config)\([^()]*\)/g;
const STRING = /"""[\s\S]*?"""|'''[\s\S]*?'''|"[^"\n]*"|'[^'\n]*'/g;

/** Python writes a call as Jinja does. So without its comments and long strings, a program can be searched as one tag. */
export function pythonCode(text: string): Code {
  const body = text.replace(new RegExp(`${STRING.source}|#.*`, "g"), (found) =>
    found.startsWith("#") ? "" : /^(?:"""|''')/.test(found) ? `""${found.replace(/.+/g, "")}` : found,
  );
  return { text, line: 1, pieces: [{ kind: "print", body, line: 1 }] };
}

/** dbt allows only constants in `dbt.config`, and reads them without running the model too. */
export function pythonConfig({ pieces }: Code): Fields {
  const calls = writtenCalls(pieces, "config").filter(({ owner }) => owner === "dbt");
  return Object.fromEntries(calls.flatMap(({ named }) => [...named].filter(([, value]) => value !== undefined)));
}

/** The model's strings may name tables that it reads through the session. */
export function pythonModel(code: string, dependencies: readonly Dependency[]): Compilation {
  const strings = code.replace(DBT_CALL, "").match(STRING) ?? [];
  const problem: Problem = {
    kind: "dynamic-sql",
    cause: { type: "python-model" },
    message: "The model is written in Python, so only its ref and source calls were read",
    fix: "Declare where its columns come from as a step in lineage.yaml.",
    line: 1,
    reshapes: true,
    mentions: mentionedNames(strings.join(" ")).map(obscured),
  };
  return { queries: [], statements: [], dependencies, problems: [problem], digest: digest(code) };
}
