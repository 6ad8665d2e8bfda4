import { existsSync } from "node:fs";
import { parse, YAMLError } from "yaml";
import { InputError } from "../../model/errors.ts";
import { readText } from "../read-file.ts";
import { type Fields, fieldsOf, type Problem } from "./node.ts";

export interface YamlFile {
  readonly text: string;
  readonly fields: Fields;
  /** Why it has no fields. */
  readonly problem?: Problem;
}

/** dbt allows a repeated key, and projects lean on anchors. */
const OPTIONS = { merge: true, uniqueKeys: false, maxAliasCount: 10_000, logLevel: "error" } as const;

/** A file that is not there has no fields, and no problem. */
export function readYaml(path: string): YamlFile {
  try {
    const text = existsSync(path) ? readText(path, "the file").text : "";
    return { text, fields: fieldsOf(parse(text, OPTIONS)) };
  } catch (error) {
    // The library's own message quotes the file, which may hold credentials.
    const message = error instanceof InputError ? error.message.replace(/\.$/, "") : "The YAML could not be read";
    const line = (error instanceof YAMLError && error.linePos?.[0].line) || 1;
    return { text: "", fields: {}, problem: { kind: "unparsed", message, fix: "Correct the file.", line } };
  }
}
