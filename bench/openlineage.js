// Scans each folder, validates its events against OpenLineage's schemas, and imports them into an empty store.
// Usage: node bench/openlineage.js SPEC_FOLDER FOLDER...

import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import Ajv from "ajv/dist/2020.js";
import addFormats from "ajv-formats";
import { globSync } from "glob";
import { graphEvents, importLogs, openGraph, scan } from "../dist/index.js";
import { inTemporaryFolder } from "../dist/project/temporary-folder.js";
import { isExpressible } from "../dist/report/openlineage/facets.js";

const OWN_FACET = "sqlLineage_details";
const [spec, ...folders] = process.argv.slice(2);
const ajv = addFormats(new Ajv({ strict: false }));
for (const path of globSync("{OpenLineage,facets/*}.json", { cwd: spec, absolute: true }))
  ajv.addSchema(JSON.parse(readFileSync(path, "utf8")));

/** The event, and each standard facet, by the schema that it names. */
function isValid(value) {
  if (typeof value !== "object" || value === null) return true;
  const url = value.schemaURL ?? value._schemaURL;
  return (
    (!url || ajv.validate(url, value)) &&
    Object.entries(value).every(([key, inner]) => key === OWN_FACET || isValid(inner))
  );
}

const outline = ({ from, to, kind }) => JSON.stringify([from, to, kind]);
const inFull = (edge) =>
  outline(edge) +
  JSON.stringify(["certain", "assumed", "starred", "opaque", "masked", "path", "except"].map((key) => edge[key]));

function kept(edges, back, describe) {
  const [wanted, found] = [edges, back].map((all) => new Set(all.map(describe)));
  return `${[...wanted].filter((edge) => found.has(edge)).length} of ${wanted.size}`;
}

for (const cwd of folders.map((folder) => resolve(folder))) {
  await inTemporaryFolder(async (folder) => {
    const restored = async (name, events, replacer) => {
      const [path, db] = [join(folder, `${name}.jsonl`), join(folder, `${name}.db`)];
      writeFileSync(path, events.map((event) => JSON.stringify(event, replacer)).join("\n"));
      await importLogs([path], { cwd: folder, db });
      const graph = openGraph({ db });
      const { edges } = graph.extract();
      graph.close();
      return edges;
    };
    const db = join(folder, "scanned.db");
    await scan({ cwd, root: cwd, db });
    const graph = openGraph({ db });
    const [{ edges }, events] = [graph.extract(), JSON.parse(JSON.stringify([...graphEvents(graph)]))];
    graph.close();
    const standard = await restored("standard", events, (key, value) => (key === OWN_FACET ? undefined : value));
    console.log(cwd, {
      valid: `${events.filter(isValid).length} of ${events.length}`,
      restored: kept(edges, await restored("all", events), inFull),
      withoutOwnFacet: kept(edges.filter(isExpressible), standard, outline),
    });
  });
}
