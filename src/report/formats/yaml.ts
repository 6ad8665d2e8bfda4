// Users' text inside the YAML that we write.

import { stringify } from "yaml";
import { printable } from "../text.ts";

/** A name or a list of names, on one line. */
export function inline(value: string | readonly string[]): string {
  return stringify(value, {
    collectionStyle: "flow",
    flowCollectionPadding: false,
    lineWidth: 0,
    compat: "yaml-1.1",
    blockQuote: false,
    singleQuote: false,
    doubleQuotedAsJSON: true,
    // Double quotes keep a line break on one line, and show that a pattern such as "raw.*" is text.
    defaultStringType: /[^\p{L}\p{N}_./ -]/u.test([value].flat().join("")) ? "QUOTE_DOUBLE" : "PLAIN",
  }).trimEnd();
}

export function comment(text: string): string {
  return `# ${printable(text).replace(/[\u2028\u2029]/g, " ")}`.trimEnd();
}
