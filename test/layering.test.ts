import { readdirSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { globSync } from "glob";
import { expect, test } from "vitest";
import { REPOSITORY } from "./support/project.ts";

const SOURCE = join(REPOSITORY, "src");
const IMPORT =
  /(?:^(?:import|export|\}).* from |^import |\bimport\(|\brequire\(|import\.meta\.url\)\()["`]([^"`\s]+)["`]/gm;

/** `target` is a folder of src/, or a package. */
const imports = globSync("**/*.{ts,tsx}", { cwd: SOURCE, posix: true }).flatMap((file) =>
  [...readFileSync(join(SOURCE, file), "utf8").matchAll(IMPORT)].map(([, name]) => {
    const isOurs = name.startsWith(".");
    const target = isOurs ? posix.join(posix.dirname(file), name).split("/")[0] : name;
    return { file, name, layer: file.split("/")[0], target, isOurs };
  }),
);

/** Each may import only those before it. */
const LAYERS = [
  "version.ts",
  "model",
  "text",
  "sql",
  "template",
  "resolve",
  "project",
  "sources",
  "link",
  "store",
  "engine",
  "questions",
  "report",
  "commands",
  "provenance",
  "cli",
  "index.ts",
  "viewer",
];

test("every folder has its place", () => {
  expect(readdirSync(SOURCE).sort()).toEqual(LAYERS.toSorted());
});

test.each(LAYERS)("%s imports nothing that comes after it", (layer) => {
  const later = LAYERS.slice(LAYERS.indexOf(layer) + 1);
  const upward = imports.filter((found) => found.layer === layer && later.includes(found.target));
  expect(upward.map(({ file, name }) => `${file} ${name}`)).toEqual([]);
});

test("the engine names no source", () => {
  const named = imports.filter(({ layer, target }) => layer === "engine" && target === "sources");
  expect(new Set(named.map(({ name }) => name))).toEqual(new Set(["../sources/source.ts"]));
});

test.each(["link", "questions", "engine"])("%s reads no SQL", (layer) => {
  const readers = imports.filter((found) => found.layer === layer && ["sql", "template"].includes(found.target));
  expect(readers).toEqual([]);
});

test("model, sql, resolve, link and questions do no I/O", () => {
  // The second reader loads its grammars on demand, and runs them under a time limit.
  const pure = /^(?:node:(?:crypto|module|path|vm)|node-sql-parser.*|fastest-levenshtein)$/;
  const packages = imports.filter(
    ({ layer, isOurs }) => /^(?:model|sql|resolve|link|questions)$/.test(layer) && !isOurs,
  );
  expect(packages.filter(({ target }) => !pure.test(target))).toEqual([]);
});

test("only the store and the reader of users' data know SQLite, and only that reader knows DuckDB", () => {
  const outsideStore = (name) =>
    imports.filter(({ layer, target }) => target.includes(name) && layer !== "store").map(({ file }) => file);
  expect(outsideStore("sqlite3")).toEqual(["provenance/data/sqlite.ts"]);
  expect(outsideStore("@duckdb")).toEqual(["provenance/data/duckdb.ts"]);
});
