// YAML as dbt reads it.

import { parse, type ScalarTag, YAMLError } from "yaml";
import { InputError } from "../../../model/errors.ts";
import type { ProjectFiles } from "../../../project/files.ts";
import { textOf } from "../../../text/read-file.ts";
import { type Fields, fieldsOf, type Problem } from "../node.ts";

export interface YamlFile {
  readonly text: string;
  readonly fields: Fields;
  /** Why it has no fields. */
  readonly problem?: Problem;
}

/** As PyYAML has them. YAML 1.1 itself would also take a column named `y` for true. */
const WORDS_FOR_TRUTH: ScalarTag = {
  tag: "tag:yaml.org,2002:bool",
  default: true,
  test: /^(?:[Yy]es|YES|[Oo]n|ON|[Nn]o|NO|[Oo]ff|OFF)$/,
  resolve: (word) => /^(?:yes|on)$/i.test(word),
};

/** dbt allows a repeated key, and projects lean on anchors. */
const OPTIONS = {
  merge: true,
  uniqueKeys: false,
  maxAliasCount: 10_000,
  logLevel: "error",
  customTags: [WORDS_FOR_TRUTH],
} satisfies Parameters<typeof parse>[2];

export function parseYaml(text: string): unknown {
  return parse(text.replace(/\r(?!\n)/g, "\n"), OPTIONS);
}

/** A file that is not there has no fields, and no problem. */
export function readYaml(files: ProjectFiles, path: string): YamlFile {
  try {
    const text = files.status(path) ? textOf(files.read(path, "the file")).text : "";
    return { text, fields: fieldsOf(parseYaml(text)) };
  } catch (error) {
    // The library's own message quotes the file, which may hold credentials.
    const message = error instanceof InputError ? error.message.replace(/\.$/, "") : "The YAML could not be read";
    const line = (error instanceof YAMLError && error.linePos?.[0].line) || 1;
    return { text: "", fields: {}, problem: unreadableFile(message, line) };
  }
}

export function unreadableFile(message: string, line: number): Problem {
  return { kind: "unparsed", cause: { type: "unreadable-dbt-file" }, message, fix: "Correct the file.", line };
}
