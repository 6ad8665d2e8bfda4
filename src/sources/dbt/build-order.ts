import { sourcesFirst } from "../../model/topological-order.ts";
import type { CompiledNode } from "./node.ts";

/** Each file after those that build what it refers to, so that nearly all find their columns known at the first reading. */
export function inBuildOrder<File>(files: readonly File[], nodesIn: (file: File) => readonly CompiledNode[]): File[] {
  const builders = new Map(
    files.flatMap((file) => nodesIn(file).map(({ self }) => [self?.resource.key, file] as const)),
  );
  const needed = (file: File): File[] =>
    nodesIn(file).flatMap(({ dependencies }) =>
      dependencies.flatMap(({ table }) => builders.get(table.resource.key) ?? []),
    );
  // A file with no nodes may say what tables are called, as a manifest's list of names does.
  return sourcesFirst([...files.filter((file) => nodesIn(file).length === 0), ...files], needed);
}
