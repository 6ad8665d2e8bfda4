// Bundles src/viewer into dist/viewer/main.{js,css}, with the licence of each package that ends up inside.

import { appendFileSync, readdirSync, readFileSync } from "node:fs";
import { build } from "esbuild";

const { metafile } = await build({
  entryPoints: ["src/viewer/main.tsx"],
  outdir: "dist/viewer",
  bundle: true,
  minify: true,
  metafile: true,
  legalComments: "none",
  logLevel: "warning",
});

const manifest = (name) => JSON.parse(readFileSync(`node_modules/${name}/package.json`, "utf8"));
const bundled = Object.keys(metafile.outputs["dist/viewer/main.js"].inputs);
const packages = new Set(bundled.flatMap((path) => /.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(path)?.[1] ?? []));
// A package's own build may have its dependencies inside it.
for (const name of packages) for (const inner of Object.keys(manifest(name).dependencies ?? {})) packages.add(inner);

const notices = [...packages].sort().map((name) => {
  const file = readdirSync(`node_modules/${name}`).find((entry) => /^licen[cs]e/i.test(entry));
  if (!file) throw new Error(`${name} has no licence file to put in the page`);
  return `${name} ${manifest(name).version}\n\n${readFileSync(`node_modules/${name}/${file}`, "utf8")}`;
});
const text = [`lineage\n\n${readFileSync("LICENSE", "utf8")}`, ...notices].join("\n\n");
// A browser reads CR LF as LF, which would change the script's hash.
appendFileSync("dist/viewer/main.js", `/*! This page includes:\n\n${text.replace(/\r/g, "")}*/\n`);
