import type { DocumentReader } from "../../documents.ts";

/** dbt writes this first, and a tool that sorts the keys moves it to the end. */
const SIGN = /(?<!\\)"dbt_schema_version"\s*:\s*"[^"]*getdbt\.com/;

export const manifestReader: DocumentReader = {
  recognises: ({ head, tail }) => /^\s*[{[]/.test(head) && (SIGN.test(head) || SIGN.test(tail)),
  standsForFolder: "manifest.json",
  read: async (file, options) => (await import("./read-manifest.ts")).readManifest(file, options),
};
