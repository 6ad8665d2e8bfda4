// What can be told of a Python model without running it.

import { obscured } from "../../../model/digest.ts";
import { mentionedNames } from "../../../resolve/texts.ts";
import type { Dependency, Fields, Problem } from "../node.ts";
import type { Compilation } from "./compile.ts";

const CONFIG_CALL = /^[^#\n]*\bdbt\.config\(([^()]*)\)/gm;
const SETTING = /(\w+)\s*=\s*(?:"([^"]*)"|'([^']*)'|(True|False)\b)/g;
const DBT_CALL = /\bdbt\.(?:ref|source|config)\([^()]*\)/g;
const STRING = /"""[\s\S]*?"""|'''[\s\S]*?'''|"[^"\n]*"|'[^'\n]*'/g;

/** dbt allows only constants in `dbt.config`, and reads them without running the model too. */
export function pythonConfig(code: string): Fields {
  const settings = [...code.matchAll(CONFIG_CALL)].flatMap(([, list = ""]) => [...list.matchAll(SETTING)]);
  return Object.fromEntries(
    settings.map(([, key, double, single, flag]) => [key, double ?? single ?? flag === "True"]),
  );
}

/** Its strings may name tables that it reads through the session. */
export function pythonModel(code: string, dependencies: readonly Dependency[]): Compilation {
  const strings = code.replace(DBT_CALL, "").match(STRING) ?? [];
  const problem: Problem = {
    kind: "dynamic-sql",
    message: "The model is written in Python, so only its ref and source calls were read",
    fix: "Declare where its columns come from as a step in lineage.yaml.",
    line: 1,
    reshapes: true,
    mentions: mentionedNames(strings.join(" ")).map(obscured),
  };
  return { queries: [], statements: [], dependencies, problems: [problem] };
}
