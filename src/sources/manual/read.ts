// Reading a file of declarations. Each reader loads only when there is a file of its kind.

import { readText } from "../read-file.ts";
import type { Config } from "./config.ts";

/** Named outright, such a file is one of declarations. In a folder it also needs `.lineage` before its ending. */
export const DECLARATION_ENDING = /\.(?:ya?ml|csv|tsv|xlsx|json)$/i;
export const DECLARATION_FILE = /(?:^|[./\\])lineage\.(?:ya?ml)$|\.lineage\.(?:csv|tsv|xlsx|json)$/i;

/** `path` is where the file is, and `shown` its path from the project root. */
export async function readDeclarations(path: string, shown: string): Promise<Config & { readonly sha256: string }> {
  const { text, sha256 } = readText(path, shown);
  const { parseConfig } = await import("./config.ts");
  return { ...parseConfig(text, shown), sha256 };
}
