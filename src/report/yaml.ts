// Users' text inside the YAML that we write.

import { printable } from "./text.ts";

const PLAIN = /^[\p{L}_][\p{L}\p{N}_./ -]*$/u;
const MEANS_MORE = /^(?:true|false|null|yes|no|on|off|y|n)$| $/i;

/** JSON's strings are YAML's too. */
export function scalar(text: string): string {
  return PLAIN.test(text) && !MEANS_MORE.test(text) ? text : JSON.stringify(text);
}

export function flowList(items: readonly string[]): string {
  return `[${items.map(scalar).join(", ")}]`;
}

export function comment(text: string): string {
  return `# ${printable(text).replace(/[\u2028\u2029]/g, " ")}`.trimEnd();
}
