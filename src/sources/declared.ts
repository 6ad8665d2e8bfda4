import type { Config } from "../project/declarations/config.ts";
import type { LoadedRecords } from "../project/records.ts";

/** Facts that name datasets as people do, by any suffix or by a file's path, so that they are settled when linking. */
export type Declared = { readonly config: Config } | { readonly records: LoadedRecords };

export function configsIn(declared: readonly Declared[]): Config[] {
  return declared.flatMap((each) => ("config" in each ? each.config : []));
}

export const NO_RECORDS: LoadedRecords = { root: "", files: [], receipts: [], runs: [], damaged: [] };
