// What a step does, apart from how it is written, so that a statement in a file can be found in a log.

import { getOrAdd } from "../../model/collections.ts";
import { digest } from "../../model/digest.ts";
import type { InputEdge, InputStep } from "../../model/input.ts";
import { lastPart } from "../../model/names.ts";
import { rowWords } from "../../model/sql-text.ts";

const VALUE = /'(?:[^']|'')*(?:'|$)|(?<![\w$])-?\d[\w.]*|[$@]\w+|(?<![:\w]):\w+|%\(\w+\)s|%s|\$?\{+[^{}]*\}+/g;
const NOISE = /\/\*.*?\*\/|(?:\w+|"[^"]*"|`[^`]*`|\[[^\]]*\])\.|[\s"`[\]]/g;
/** Long evidence is cut, at a different place once its values are gone. */
const COMPARED_LENGTH = 60;

function essence(expression: string): string {
  return expression
    .replace(VALUE, "?")
    .replace(NOISE, "")
    .replace(/\?(?:,\?)+/g, "?")
    .toLowerCase()
    .slice(0, COMPARED_LENGTH);
}

/** A file that psql names is standard output to the server, so files do not count by name. */
export function signatureOf({ kind, edges }: InputStep, sql: string): string {
  const essences = new Map<string | undefined, string>();
  const end = ({ dataset, column }: InputEdge["from"]): string =>
    `${/^(?:im|ex)port:/.test(dataset) ? "" : lastPart(dataset)} ${column}`;
  const described = edges
    .filter((edge) => edge.kind !== "reference")
    .map(({ from, to, kind, expression }) =>
      `${end(from)} ${end(to)} ${kind} ${getOrAdd(essences, expression, () => essence(expression ?? ""))}`.toLowerCase(),
    );
  if (described.length === 0) return digest(kind);
  return digest([described.sort(), rowWords(sql)]);
}
