import { addTo, append, compareText } from "../model/collections.ts";
import type { CompiledNode } from "../sources/dbt/node.ts";

/** Paths in groups, each after the groups that it depends on. Paths share a group where they depend on each other. */
export function dependencyGroups(dependencies: ReadonlyMap<string, readonly string[]>): string[][] {
  const dependents = new Map<string, string[]>();
  for (const [path, needed] of dependencies) for (const other of needed) addTo(dependents, other, path);
  // Kosaraju's algorithm, with its own stacks because a chain of files can be longer than the call stack.
  const grouped = new Set<string>();
  const groups: string[][] = [];
  for (const first of postOrder(dependencies).reverse()) {
    if (grouped.has(first)) continue;
    const group = new Set([first]);
    for (const path of group) {
      grouped.add(path);
      for (const other of dependents.get(path) ?? []) if (!grouped.has(other)) group.add(other);
    }
    groups.push([...group].sort(compareText));
  }
  return groups.reverse();
}

/** Each file after those that build what it refers to, so that nearly all find their columns known at the first reading. */
export function inBuildOrder<File extends { readonly path: string }>(
  files: readonly File[],
  nodesIn: (file: File) => readonly CompiledNode[],
): File[] {
  const byPath = new Map(files.map((file) => [file.path, file]));
  const builders = new Map(
    files.flatMap((file) =>
      nodesIn(file).flatMap(({ self }) => (self ? [[self.resource.key, file.path] as const] : [])),
    ),
  );
  const needed = (file: File): string[] =>
    nodesIn(file).flatMap(({ dependencies }) =>
      dependencies.flatMap(({ table }) => builders.get(table.resource.key) ?? []),
    );
  const ordered = postOrder(new Map(files.map((file) => [file.path, needed(file)]))).map(
    (path) => byPath.get(path) as File,
  );
  return ordered.sort((a, b) => Number(nodesIn(a).length > 0) - Number(nodesIn(b).length > 0));
}

function postOrder(dependencies: ReadonlyMap<string, readonly string[]>): string[] {
  const ordered: string[] = [];
  const seen = new Set<string>();
  const stack: (string | { readonly finished: string })[] = [...dependencies.keys()].sort(compareText).reverse();
  for (let top = stack.pop(); top !== undefined; top = stack.pop()) {
    if (typeof top !== "string") ordered.push(top.finished);
    else if (!seen.has(top)) {
      seen.add(top);
      stack.push({ finished: top });
      append(stack, dependencies.get(top) ?? []);
    }
  }
  return ordered;
}
