// Small dbt projects and manifests.

import { createHash } from "node:crypto";
import { project, scanned } from "../support/project.ts";

const BASE = {
  "dbt_project.yml": "name: p\nprofile: p\n",
  "profiles.yml": "p: { target: prod, outputs: { prod: { type: postgres, dbname: dw, schema: s } } }",
  "models/sources.yml": "sources: [{ name: raw, tables: [{ name: a }, { name: b }] }]",
};

export const A = "{{ source('raw', 'a') }}";
export const B = "{{ source('raw', 'b') }}";

export const dbtFiles = (files) => ({ ...BASE, ...files });
export const dbtProject = (files) => scanned(dbtFiles(files));

/** Edges into one dataset, without the database and schema. */
export function into(made, name) {
  return [...new Set(made.edges())]
    .map((edge) => edge.replace(/\bdw\.\w+\./g, ""))
    .filter((edge) => new RegExp(`-> ${name}[. ]`).test(edge));
}

export const gapTexts = (made) => made.gaps().map(({ kind, message }) => `${kind}: ${message}`);

/** `models` maps names to `raw`, `compiled`, `parents` and any other fields. */
export function manifest(models, { version = 12, time = "2026-01-01T00:00:00Z", ...sections } = {}) {
  const ending = version < 7 ? "sql" : "code";
  const nodes = Object.entries(models).map(([name, { raw = "", compiled, parents = [], ...fields }]) => [
    `${fields.resource_type ?? "model"}.p.${name}`,
    {
      resource_type: "model",
      package_name: "p",
      name,
      alias: name,
      database: "dw",
      schema: "s",
      original_file_path: `models/${name}.sql`,
      checksum: { checksum: createHash("sha256").update(raw).digest("hex") },
      config: { materialized: "view" },
      depends_on: { nodes: parents },
      [`raw_${ending}`]: raw,
      [`compiled_${ending}`]: compiled,
      ...fields,
    },
  ]);
  const sources = ["a", "b"].map((name) => [
    `source.p.raw.${name}`,
    {
      resource_type: "source",
      package_name: "p",
      source_name: "raw",
      name,
      database: "dw",
      schema: "raw",
      original_file_path: "models/sources.yml",
    },
  ]);
  return JSON.stringify({
    metadata: {
      dbt_schema_version: `https://schemas.getdbt.com/dbt/manifest/v${version}.json`,
      generated_at: time,
      adapter_type: "postgres",
      project_name: version < 10 ? undefined : "p",
    },
    nodes: Object.fromEntries(nodes),
    sources: Object.fromEntries(sources),
    ...sections,
  });
}

export async function importedManifest(models, options, files = {}) {
  const made = project({ "manifest.json": manifest(models, options), ...files });
  await made.import(["manifest.json"]);
  return made;
}
