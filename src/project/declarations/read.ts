// Reading a file of declarations. Each reader loads only when there is a file of its kind.

import { resolve } from "node:path";
import { InputError } from "../../model/errors.ts";
import { textOf } from "../../text/read-file.ts";
import type { ProjectFiles } from "../files.ts";
import type { Config } from "./config.ts";

/**
 * Named outright, such a file is one of declarations. In a folder it also needs `.lineage` before its ending.
 * Workbooks of other formats are among them so that they are refused, and not read as SQL.
 */
export const DECLARATION_ENDING = /\.(?:ya?ml|csv|tsv|json|xls[xmb]?|ods)$/i;
export const DECLARATION_FILE =
  /(?:^|[/\\])(?!~\$)(?:(?:[^/\\]*\.)?lineage\.ya?ml|[^/\\]*\.lineage\.(?:csv|tsv|json|xls[xmb]?|ods))$/i;

/** `shown` is its path from the project root. */
export async function readDeclarations(
  files: ProjectFiles,
  root: string,
  shown: string,
  encoding?: string,
): Promise<Config & { readonly sha256: string }> {
  const path = resolve(root, shown);
  if (/\.(?:xls|xlsb|ods)$/i.test(path))
    throw new InputError(`${shown} is in a format that cannot be read. Save it as .xlsx or CSV.`);
  if (/\.xls[xm]$/i.test(path)) {
    const [{ readWorkbook }, { sheetConfig }] = await Promise.all([import("./workbook.ts"), import("./sheet.ts")]);
    const { sheets, sha256 } = await readWorkbook(files, path, shown);
    return { ...sheetConfig(sheets, shown), sha256 };
  }
  const { text, sha256 } = textOf(files.read(path, shown), encoding);
  if (/\.[ct]sv$/i.test(path)) return { ...(await import("./sheet.ts")).parseCsv(text, shown), sha256 };
  if (/\.json$/i.test(path)) return { ...(await import("./json-map.ts")).parseJson(text, shown), sha256 };
  return { ...(await import("./config.ts")).parseConfig(text, shown), sha256 };
}
