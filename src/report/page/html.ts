// The page: one file with the graph, the viewer and nothing to fetch.

import { hash } from "node:crypto";
import { basename } from "node:path";
import { gzipSync } from "node:zlib";
import { unique } from "../../model/collections.ts";
import type { Endpoint } from "../../model/edge.ts";
import type { GraphReader } from "../../model/graph-reader.ts";
import { codeOwners } from "../../project/codeowners.ts";
import { findEndpoint } from "../../questions/walk/find-name.ts";
import { walk } from "../../questions/walk/walk.ts";
import { packageFile } from "../../version.ts";
import type { LineNumber, PageContents } from "./contents.ts";
import { excerptsOf, type FileVersion } from "./excerpts.ts";
import { packGraph } from "./pack.ts";

export interface PageOptions {
  /** The dataset or column that the page opens on. */
  readonly name?: string | undefined;
  /** Hold only what is upstream and downstream of `name`. */
  readonly part?: boolean | undefined;
  /** How many hops of that to hold. By default all. */
  readonly depth?: number | undefined;
}

interface PageOrigin {
  readonly root: string;
  readonly files: readonly FileVersion[];
  readonly asOf: Date | undefined;
}

export function graphPage(reader: GraphReader, { root, files, asOf }: PageOrigin, options: PageOptions): string {
  const start = options.name === undefined ? undefined : findEndpoint(reader, options.name);
  const part = start && options.part ? datasetsAround(reader, start, options.depth) : undefined;
  const graph = packGraph(reader, part);
  const ownersOf = codeOwners(root);
  const committed = unique(graph.steps.flatMap(({ origin, file }) => (origin === "log" ? [] : file)));
  const lines: string[] = [];
  const setAside = (json: string): LineNumber => lines.push(json);
  const contents: PageContents = {
    project: basename(root),
    graph: {
      ...graph,
      links: graph.links.map(([source, target, step, edges, ...query]) => [
        source,
        target,
        step,
        setAside(edges),
        ...query,
      ]),
    },
    excerpts: excerptsOf(graph, root, files).map(([file, excerpt]) => [file, setAside(JSON.stringify(excerpt))]),
    fileOwners: committed.map((file) => [file, ownersOf(file)] as const).filter(([, owners]) => owners.length > 0),
    start,
    isPart: part !== undefined,
    asOf: asOf?.toISOString(),
  };
  return html(`${[JSON.stringify(contents), ...lines].join("\n")}\n`);
}

function datasetsAround(graph: GraphReader, centre: Endpoint, depth: number | undefined): Set<string> {
  const walks = [walk(graph, centre, "upstream", { depth }), walk(graph, centre, "downstream", { depth })];
  return new Set([centre, ...walks.flatMap(({ nodes }) => nodes)].map(({ dataset }) => dataset));
}

/** Users' text is only in the base64, where it cannot be taken for markup. */
function html(contents: string): string {
  const built = (name: string): string => packageFile(`dist/viewer/${name}`);
  const script = built("main.js");
  const policy = [
    "default-src 'none'",
    `script-src 'sha256-${hash("sha256", script, "base64")}'`,
    "style-src 'unsafe-inline'",
    "img-src data:",
    "base-uri 'none'",
    "form-action 'none'",
  ];
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>lineage</title>
<link rel="icon" href="data:,">
<style>${built("main.css")}</style>
</head>
<body>
<div id="app"><p class="notice">Opening the graph. If this stays, download the file and open it in a browser that runs scripts.</p></div>
<script id="contents" type="application/octet-stream">${gzipSync(contents).toString("base64")}</script>
<script>${script}</script>
</body>
</html>
`;
}
