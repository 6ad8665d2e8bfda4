// Whether files of bare SELECTs fill the tables that they are named after.

import { posix } from "node:path";
import { groupBy, unique } from "../../model/collections.ts";
import type { Dataset } from "../../model/dataset.ts";
import { enclosing, folderOf } from "../../model/folders.ts";
import type { GraphReader } from "../../model/graph-reader.ts";
import { lastWord, stemOf } from "../../model/names.ts";

/** So many bare SELECTs that are named in one way are a convention. */
const LEAST_QUERY_FILES = 5;

export function likelyTargets(graph: GraphReader): string[] {
  const patterns = byFolder(graph);
  return patterns.length > 0 ? patterns : byFileName(graph);
}

/** Each table that nothing fills, with a query such as `score/sofa.sql` that has its name and does not read it. */
export function queriesNamedAsTables(graph: GraphReader): { readonly table: string; readonly file: string }[] {
  const queries = groupBy(
    graph.datasets().filter(({ kind }) => kind === "query"),
    ({ name }) => stemOf(name)?.toLowerCase(),
  );
  const unfilled = graph.gaps().flatMap(({ kind, datasets }) => (kind === "unknown-origin" ? datasets : []));
  return unfilled.flatMap((table) =>
    (queries.get(lastWord(table)) ?? [])
      .filter(({ name }) => !graph.neighbours(name, "upstream").includes(table))
      .map(({ name: file }) => ({ table, file })),
  );
}

function byFileName(graph: GraphReader): string[] {
  const files = unique(queriesNamedAsTables(graph).map(({ file }) => file));
  if (files.length < LEAST_QUERY_FILES) return [];
  const around = enclosing(folderOf(files[0] ?? "")).find((folder) =>
    files.every((file) => file.startsWith(`${folder}/`)),
  );
  return [`${around === undefined ? "" : `${around}/**/`}{table}.sql`];
}

/** `sales/orders/query.sql` fills `sales.orders`, if other SQL reads tables that are named so. */
function byFolder(graph: GraphReader): string[] {
  const datasets = graph.datasets();
  const tables = new Set(
    datasets.flatMap(({ name }) => [2, 3].map((parts) => name.toLowerCase().split(".").slice(-parts).join("."))),
  );
  const queries = groupBy(
    datasets.filter(({ kind }) => kind === "query"),
    ({ name }) => posix.basename(name),
  );
  const named = (own: readonly Dataset[], parts: number): number =>
    own.filter(({ name }) =>
      tables.has(
        name
          .toLowerCase()
          .split("/")
          .slice(-parts - 1, -1)
          .join("."),
      ),
    ).length;
  // Only the commonest, since a table's checks and tests may lie beside its query.
  const [[fileName, own] = ["", []]] = [...queries].sort(([, a], [, b]) => named(b, 2) - named(a, 2));
  if (named(own, 2) < LEAST_QUERY_FILES) return [];
  return [`${named(own, 3) * 2 > named(own, 2) ? "{database}/" : ""}{schema}/{table}/${fileName}`];
}
