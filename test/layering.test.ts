import { readFileSync } from "node:fs";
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
    return { file, layer: file.split("/")[0], target, isOurs };
  }),
);

test.each([
  ["model", []],
  ["text", ["model"]],
  ["sql", ["model", "text"]],
  ["template", ["model", "text", "sql"]],
  ["resolve", ["model", "text", "sql"]],
  ["graph", ["model"]],
  ["sources", ["model", "text", "sql", "template", "resolve", "project"]],
  ["link", ["model", "text", "sources"]],
  ["store", ["model", "text", "resolve", "sources", "link"]],
  ["viewer", ["model", "graph", "report", "store"]],
])("%s imports only %j", (layer, allowed) => {
  const own = imports.filter((found) => found.layer === layer && found.isOurs);
  expect(own).not.toEqual([]);
  expect(own.filter(({ target }) => target !== layer && !allowed.includes(target))).toEqual([]);
});

test("model, sql, resolve, link and graph do no I/O", () => {
  // The second reader loads its grammars on demand, and runs them under a time limit.
  const pure = /^(?:node:(?:crypto|module|path|vm)|node-sql-parser.*|fastest-levenshtein)$/;
  const packages = imports.filter(({ layer, isOurs }) => /^(?:model|sql|resolve|link|graph)$/.test(layer) && !isOurs);
  expect(packages.filter(({ target }) => !pure.test(target))).toEqual([]);
});

test("only the store and the reader of users' data know SQLite, and only that reader knows DuckDB", () => {
  const outsideStore = (name) =>
    imports.filter(({ layer, target }) => target.includes(name) && layer !== "store").map(({ file }) => file);
  expect(outsideStore("sqlite3")).toEqual(["provenance/data/sqlite.ts"]);
  expect(outsideStore("@duckdb")).toEqual(["provenance/data/duckdb.ts"]);
});

test("nothing imports the command line", () => {
  expect(imports.filter(({ layer, target }) => target === "cli" && layer !== "cli")).toEqual([]);
});
