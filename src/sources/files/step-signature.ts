// What a step does, apart from how it is written, so that a statement in a file can be found in a log.

import { getOrAdd } from "../../model/collections.ts";
import { FNV_PRIME, fnv1a } from "../../model/digest.ts";
import type { InputStep } from "../../model/input.ts";
import { lastPart } from "../../model/names.ts";
import { rowWords } from "../../model/sql-text.ts";

const VALUE = /'(?:[^']|'')*(?:'|$)|(?<![\w$])-?\d[\w.]*|[$@]\w+|(?<![:\w]):\w+|%\(\w+\)s|%s|\$?\{+[^{}]*\}+/g;
const NOISE = /\/\*.*?\*\/|(?:\b\w+|"[^"]*"|`[^`]*`|\[[^\]]*\])\.|[\s"`[\]]+/g;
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

/** A signature only has to tell one table's few writers apart, so a short hash is enough. */
function mixed(seed: number, text: string | null): number {
  return Math.imul(fnv1a(text ?? "", seed, true), FNV_PRIME);
}

/** A file that psql names is standard output to the server, so files do not count by name. */
export function signatureOf({ action, edges }: InputStep, sql: string): string {
  const [tables, expressions] = [new Map<string, number>(), new Map<string, number>()];
  const tableHash = (key: string): number =>
    getOrAdd(tables, key, () => mixed(1, /^(?:im|ex)port:/.test(key) ? "" : lastPart(key)));
  // A sum, so that the order of the edges does not count.
  let sum = 0;
  for (const { from, to, kind, expression } of edges) {
    if (kind === "reference") continue;
    const how = expression === undefined ? 0 : getOrAdd(expressions, expression, () => mixed(1, essence(expression)));
    const source = mixed(tableHash(from.dataset) ^ how, from.column);
    sum += mixed(mixed(Math.imul(source, 31) ^ tableHash(to.dataset), to.column), kind) >>> 0;
  }
  return sum === 0 ? action : `${sum.toString(36)} ${rowWords(sql).join()}`;
}
