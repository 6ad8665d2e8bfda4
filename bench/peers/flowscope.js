// FlowScope only analysing each file under a folder: no names joined, nothing stored.
// Usage: node bench/peers/flowscope.js FOLDER DIALECT

import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { analyze_sql_json, initSync } from "@pondpilot/flowscope-core/wasm/flowscope_wasm.js";

const [folder, name] = process.argv.slice(2);
const dialect = { tsql: "mssql", spark: "databricks", trino: "generic", oracle: "generic" }[name] ?? name;
const wasm = createRequire(import.meta.url).resolve("@pondpilot/flowscope-core/wasm/flowscope_wasm_bg.wasm");
initSync({ module: readFileSync(wasm) });

const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter(
  (entry) => entry.isFile() && entry.name.endsWith(".sql"),
);
let read = 0;
for (const file of files) {
  const sql = readFileSync(join(file.parentPath, file.name), "utf8");
  const { issues } = JSON.parse(
    analyze_sql_json(JSON.stringify({ sql, dialect, options: { enableColumnLineage: true } })),
  );
  if (!issues.some(({ code }) => code === "PARSE_ERROR")) read++;
}
console.log(`parsed ${read} of ${files.length} files`);
