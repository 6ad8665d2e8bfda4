import { resolve } from "node:path";
import type { Check, CheckOptions } from "../graph/check.ts";
import { openGraph } from "../lineage-graph.ts";
import { repositoryOf } from "../sources/git.ts";
import { fromRoot, type ProjectOptions } from "../sources/project.ts";
import { bringUpToDate } from "./current.ts";

export interface ProjectCheck extends Check {
  /** Turns a gap's file into a path from the top of the git repository. */
  inRepository(path: string): string;
}

/** It scans first, so that it never passes on an old graph. */
export async function checkProject(options: ProjectOptions & CheckOptions = {}): Promise<ProjectCheck> {
  await bringUpToDate(options);
  const graph = openGraph(options);
  try {
    const { root } = graph;
    const top = repositoryOf(root) ?? root;
    return { ...graph.check(options), inRepository: (path) => fromRoot(top, resolve(root, path)) };
  } finally {
    graph.close();
  }
}
