import { repositoryPaths } from "../project/git.ts";
import type { ProjectOptions } from "../project/location.ts";
import type { Check, CheckOptions } from "../questions/gaps/check.ts";
import { openGraph } from "./lineage-graph.ts";
import { bringUpToDate } from "./own-store.ts";

export interface ProjectCheck extends Check {
  /** Turns a gap's file into a path from the top of the git repository. */
  inRepository(path: string): string;
}

/** It scans first, so that it never passes on an old graph. */
export async function checkProject(options: ProjectOptions & CheckOptions = {}): Promise<ProjectCheck> {
  await bringUpToDate(options);
  const graph = openGraph(options);
  try {
    return { ...graph.check(options), inRepository: repositoryPaths(graph.root) };
  } finally {
    graph.close();
  }
}
