// Checks the dbt projects and manifests in a folder against what their own files say.
// Usage: node bench/dbt.js scan|manifests|rendering FOLDER

import { copyFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { globSync } from "glob";
import { parse } from "yaml";
import { importLogs, openGraph, scan } from "../dist/index.js";
import { inTemporaryFolder } from "../dist/project/temporary-folder.js";

const [mode, given] = process.argv.slice(2);
const cwd = resolve(given);
const QUERIES =
  /\b(?:run_query|load_result|get_column_values|get_single_value|get_query_results_as_dict|get_relations_by_\w+|get_(?:filtered_)?columns_in_relation)\s*\(/;

const find = (pattern) => globSync(pattern, { cwd, ignore: "**/dbt_packages/**" }).sort();
const read = (path) => readFileSync(join(cwd, path), "utf8").replace(/\{#.*?#\}/gs, "");
const list = (title, items) => console.log(`${title}: ${items.length}${items.map((item) => `\n  ${item}`).join("")}`);

function graphAfter(change) {
  return inTemporaryFolder(async (folder) => {
    const db = join(folder, "lineage.db");
    const summary = await change({ cwd, root: cwd, db });
    const graph = openGraph({ db });
    const data = graph.extract();
    graph.close();
    return { ...data, summary };
  });
}

/** A pattern for the calls of macros that query the warehouse, directly or through others. */
function queryingCalls(project) {
  const macros = find(`${project}/macros/**/*.sql`).flatMap((path) => [
    ...read(path).matchAll(/macro\s+(\w+)\s*\((.*?)endmacro/gs),
  ]);
  const patterns = new Set([QUERIES.source]);
  for (const pattern of patterns)
    for (const [, name, body] of macros) if (new RegExp(pattern).test(body)) patterns.add(`\\b${name}\\s*\\(`);
  return new RegExp([...patterns].join("|"));
}

/** By source and table. */
function identifiers(project) {
  const sources = find(`${project}/models/**/*.y?(a)ml`).flatMap(
    (path) => parse(read(path), { uniqueKeys: false, maxAliasCount: -1 })?.sources ?? [],
  );
  return new Map(
    sources.flatMap(({ name, tables = [] }) =>
      tables.map((table) => [`${name} ${table.name}`, table.identifier ?? table.name]),
    ),
  );
}

async function checkScan() {
  const { steps, edges, gaps, summary } = await graphAfter((options) =>
    scan({ ...options, paths: find("**/dbt_project.yml").map(dirname) }),
  );
  const models = summary.dbt.flatMap(({ folder }) => {
    const [queries, tables] = [queryingCalls(folder), identifiers(folder)];
    const own = steps.filter(({ file }) => folder === "." || file.startsWith(`${folder}/`));
    return find(`${folder}/models/**/*.sql`).flatMap((file) => {
      const step = own.find((step) => step.file === file);
      if (!step) return [];
      const into = edges.filter((edge) => edge.file === file);
      const isEdge = ([, call, first, second]) =>
        into.some(({ from }) =>
          call === "source"
            ? `.${from.dataset}`
                .toLowerCase()
                .replaceAll('"', "")
                .endsWith(`.${tables.get(`${first} ${second}`)}`.toLowerCase().replaceAll('"', ""))
            : own.some(
                ({ file, name, writes }) =>
                  (basename(file).startsWith(`${second ?? first}.`) || name === first) && writes.includes(from.dataset),
              ),
        );
      const tags = (read(file).match(/\{\{.*?\}\}|\{%.*?%\}/gs) ?? []).join("");
      const calls = [...tags.matchAll(/\b(ref|source)\s*\(\s*["']([^"']+)["']\s*(?:,\s*["']([^"']+)["']\s*)?\)/g)];
      const kinds = gaps.filter((gap) => gap.file === file).map(({ kind }) => kind);
      return {
        file,
        calls: calls.length,
        missed: calls.filter((call) => !isEdge(call)).map(([call]) => `${file} ${call}`),
        queries: queries.test(read(file)),
        isUnread: kinds.some((kind) => /template|parsed/.test(kind)),
        hasColumns: into.some(({ from, to }) => from.column && to.column) || step.reads.length === 0,
      };
    });
  });
  const files = (test) => models.filter(test).map(({ file }) => file);
  console.log(`Enabled models: ${models.length}`);
  console.log(`Literal refs and sources: ${models.reduce((sum, { calls }) => sum + calls, 0)}`);
  list(
    "Of those, no edge",
    models.flatMap(({ missed }) => missed),
  );
  console.log(`Models that can reach a call of the warehouse: ${files(({ queries }) => queries).length}`);
  list(
    "Of those, no gap",
    files(({ queries, isUnread }) => queries && !isUnread),
  );
  list(
    "Of the others, a gap or no column lineage",
    files(({ queries, isUnread, hasColumns }) => !queries && (isUnread || !hasColumns)),
  );
}

async function checkManifests() {
  const totals = { manifests: 0, dependencies: 0, missed: [], extra: [] };
  for (const path of find("**/manifest.json")) {
    const { nodes, sources } = JSON.parse(readFileSync(join(cwd, path), "utf8"));
    const { edges, datasets } = await graphAfter((options) => importLogs([path], options));
    // Some manifests are cut down, or edited by hand. Such tables go by their last part.
    const table = (id) => {
      const node = nodes[id] ?? sources[id];
      return (node ? (node.identifier ?? node.alias ?? node.name) : id.split(".").at(-1)).toLowerCase();
    };
    const nameOf = (id) => {
      const written = (nodes[id] ?? sources[id])?.relation_name?.replace(/["`]/g, "").toLowerCase();
      return written?.endsWith(`.${table(id)}`) ? written : `.${table(id)}`;
    };
    const built = Object.entries(nodes).filter(([, { resource_type: type }]) => /model|snapshot/.test(type));
    const declared = built.flatMap(([id, node]) =>
      [...new Set(node.depends_on.nodes)].map((parent) => [nameOf(parent), nameOf(id)]),
    );
    const tables = new Set(datasets.filter(({ kind }) => /table|view|ephemeral/.test(kind)).map(({ name }) => name));
    const between = edges.filter(({ from, to }) => from.dataset !== to.dataset && tables.has(to.dataset));
    const found = [...new Set(between.map(({ from, to }) => `${from.dataset} ${to.dataset}`.toLowerCase()))].map(
      (pair) => pair.split(" "),
    );
    const fits = (wanted, got) =>
      wanted.every((name, at) => (name.startsWith(".") ? got[at].endsWith(name) : got[at] === name));
    totals.manifests++;
    totals.dependencies += declared.length;
    totals.missed.push(
      ...declared.filter((pair) => !found.some((got) => fits(pair, got))).map((pair) => `${path} ${pair}`),
    );
    totals.extra.push(
      ...found.filter((got) => !declared.some((pair) => fits(pair, got))).map((pair) => `${path} ${pair}`),
    );
  }
  console.log(`Manifests: ${totals.manifests}\nDependencies of models and snapshots: ${totals.dependencies}`);
  list("Of those, no edge", totals.missed);
  list("Edges that are no dependency", totals.extra);
}

/** dbt's compiled SQL is the truth for our rendering of the same templates, macros and catalog. */
async function checkRendering() {
  const totals = { models: 0, same: 0, withGap: 0, wrong: [] };
  for (const path of find("**/manifest.json")) {
    const manifest = JSON.parse(readFileSync(join(cwd, path), "utf8"));
    const compiled = await graphAfter((options) => importLogs([path], options));
    const rendered = await graphAfter((options) => {
      const [copy, catalog] = [join(dirname(options.db), "manifest.json"), join(cwd, dirname(path), "catalog.json")];
      writeFileSync(
        copy,
        JSON.stringify(manifest, (key, value) => (/^compiled_(?:code|sql)$/.test(key) ? undefined : value)),
      );
      if (existsSync(catalog)) copyFileSync(catalog, join(dirname(copy), "catalog.json"));
      return importLogs([copy], options);
    });
    for (const node of Object.values(manifest.nodes)) {
      if (node.resource_type !== "model" || !(node.compiled_code ?? node.compiled_sql)) continue;
      const isOwn = ({ file }) => file?.endsWith(node.original_file_path);
      const sources = ({ edges }) =>
        new Set(
          edges
            .filter((edge) => isOwn(edge) && edge.to.column)
            .map(({ from, to }) => `${from.dataset}.${from.column} ${to.column}`.toLowerCase()),
        );
      const [wanted, found] = [sources(compiled), sources(rendered)];
      const differing = [...wanted, ...found].filter((edge) => !wanted.has(edge) || !found.has(edge));
      totals.models++;
      if (differing.length === 0) totals.same++;
      else if (rendered.gaps.some(isOwn)) totals.withGap++;
      else
        totals.wrong.push(
          `${path} ${node.name}: ${differing.slice(0, 2).map((edge) => (found.has(edge) ? `+${edge}` : `-${edge}`))}`,
        );
    }
  }
  console.log(
    `Compiled models: ${totals.models}\nThe same column edges: ${totals.same}\nOthers, with a gap: ${totals.withGap}`,
  );
  list("Others, with none", totals.wrong);
}

await { scan: checkScan, manifests: checkManifests, rendering: checkRendering }[mode]();
