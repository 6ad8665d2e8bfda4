// Bundles the page and the command, after tsc has built the library. Each carries the licences of what ends up inside.

import { appendFileSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const manifest = (folder) => JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
const SHARED = { bundle: true, metafile: true, legalComments: "none", logLevel: "warning" };
/** Every run loads these, and as hundreds of small files they would take longer than most answers. */
const BUNDLED = ["yargs", "yaml", "zod", "glob", "minimatch", "ignore", "@exodus/bytes"];

function licences({ metafile }) {
  const inside = Object.values(metafile.outputs).flatMap(({ inputs }) => Object.keys(inputs));
  const folders = new Set(inside.flatMap((path) => /.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
  // A package's own build may have its dependencies inside it.
  for (const folder of folders) {
    for (const name of Object.keys(manifest(folder).dependencies ?? {}))
      folders.add([`${folder}/node_modules/${name}`, `node_modules/${name}`].find((path) => existsSync(path)));
  }
  const notices = [...folders].sort().map((folder) => {
    const { name, version } = manifest(folder);
    const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
    if (!file) throw new Error(`${name} has no licence file to put in the bundle`);
    return `${name} ${version}\n\n${readFileSync(`${folder}/${file}`, "utf8")}`;
  });
  // A browser reads CR LF as LF, which would change the script's hash.
  return [`lineage\n\n${readFileSync("LICENSE", "utf8")}`, ...notices].join("\n\n").replace(/\r/g, "");
}

const page = await build({ ...SHARED, entryPoints: ["src/viewer/main.tsx"], outdir: "dist/viewer", minify: true });
appendFileSync("dist/viewer/main.js", `/*! This page includes:\n\n${licences(page)}*/\n`);

for (const old of readdirSync("dist").filter((name) => name.startsWith("command-"))) rmSync(`dist/${old}`);
// Its files lie directly in dist, as version.js does, so that both find the package's folder in the same way.
const command = await build({
  ...SHARED,
  entryPoints: { command: "src/cli/main.ts" },
  outdir: "dist",
  chunkNames: "command-[name]-[hash]",
  platform: "node",
  target: "node20",
  format: "esm",
  splitting: true,
  // Names stay, so that a stack trace can be read.
  minifyWhitespace: true,
  lineLimit: 200,
  external: Object.keys(manifest(".").dependencies).filter((name) => !BUNDLED.includes(name)),
  banner: {
    js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
  },
});
writeFileSync("dist/command-licences.txt", licences(command));
