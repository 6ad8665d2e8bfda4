// A project in a temporary folder, with the library and the command pointed at it.

import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { forget, formatGraph, importLogs, openGraph, scan } from "../../src/index.ts";
import { run } from "./command.ts";

export { COMMAND } from "./command.ts";

export const REPOSITORY = fileURLToPath(new URL("../..", import.meta.url));

export function nameOf({ dataset, column }) {
  return column === null ? dataset : `${dataset}.${column}`;
}

export function kindsOf(gaps) {
  return gaps.map(({ kind }) => kind);
}

/** `files` maps paths to contents. The folder is removed when the test ends. */
export function project(files = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "lineage-")));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  const path = (name) => join(root, name);
  const ask = (question) => {
    const graph = openGraph({ cwd: root });
    try {
      return question(graph);
    } finally {
      graph.close();
    }
  };
  const self = {
    root,
    path,
    ask,
    db: path(".lineage/lineage.db"),
    /** A content of null deletes the file. */
    write(changes) {
      for (const [name, content] of Object.entries(changes)) {
        mkdirSync(dirname(path(name)), { recursive: true });
        if (content === null) rmSync(path(name), { recursive: true, force: true });
        else writeFileSync(path(name), content);
      }
      return self;
    },
    scan: (options = {}) => scan({ cwd: root, ...options }),
    import: (sources, options = {}) => importLogs(sources, { cwd: root, ...options }),
    forget: (...paths) => forget(paths, { cwd: root }),
    graph: () => ask((graph) => graph.extract()),
    gaps: () => ask((graph) => graph.gaps()),
    names: () => self.graph().datasets.map(({ name }) => name),
    dataset: (name) => ask((graph) => graph.dataset(name)),
    /** Each as "a.x -> b.y kind", sorted. */
    edges: () =>
      self
        .graph()
        .edges.map(({ from, to, kind }) => `${nameOf(from)} -> ${nameOf(to)} ${kind}`)
        .sort(),
    upstream: (name, options) => ask((graph) => outline(graph.upstream(name, options))),
    downstream: (name, options) => ask((graph) => outline(graph.downstream(name, options))),
    exported: (format, name, grain) => ask((graph) => [...formatGraph(graph.extract(name), format, grain)].join("")),
    run: (...args) => run(self, args),
  };
  return self.write(files);
}

/**
 * For a project that is slow to build. `build` runs once, and resolves to `[made, result]`. Each call of the function
 * that is returned resolves to a copy of that project, and the same result.
 */
export function builtOnce(build) {
  let built: Promise<unknown[]> | undefined;
  return async () => {
    built ??= build().then(([made, result]) => [filesOf(made), result]);
    const [files, result] = await built;
    return [project(files), result];
  };
}

function filesOf({ root, path }) {
  const names = readdirSync(root, { recursive: true }).filter((name) => statSync(path(name)).isFile());
  return Object.fromEntries(names.map((name) => [name, readFileSync(path(name))]));
}

function outline({ nodes, complete, gaps, caveats }) {
  return { nodes: nodes.map(nameOf).sort(), complete, gaps: kindsOf(gaps), caveats: kindsOf(caveats) };
}

export async function scanned(files, options = {}) {
  const made = project(files);
  await made.scan(options);
  return made;
}

/** A scanned copy of one of the repository's folders. */
export async function scannedCopy(folder) {
  const made = project();
  cpSync(join(REPOSITORY, folder), made.root, { recursive: true, filter: (path) => !path.endsWith(".lineage") });
  await made.scan();
  return made;
}

/** Everything in the store's folder, as text. */
export function storedBytes({ db }) {
  return readdirSync(dirname(db))
    .map((name) => readFileSync(join(dirname(db), name), "latin1"))
    .join("");
}

/** A project with one log, imported. */
export async function imported(log, options = {}) {
  const made = project({ "history.log": log });
  await made.import(["history.log"], options);
  return made;
}

/** Each as "a -> b", in lower case, with "?" after one that is uncertain. */
export function tableEdges({ edges }) {
  const between = edges.filter(({ from, to }) => from.dataset !== to.dataset);
  return [
    ...new Set(
      between.map(({ from, to, certain }) => `${from.dataset} -> ${to.dataset}${certain ? "" : "?"}`.toLowerCase()),
    ),
  ].sort();
}
