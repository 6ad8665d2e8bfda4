import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Check, CheckOptions } from "../graph/check.ts";
import { type LineageGraph, openGraph } from "../lineage-graph.ts";
import { repositoryOf } from "../sources/git.ts";
import { findProject, fromRoot, type ProjectOptions } from "../sources/project.ts";
import { scan } from "./scan.ts";

export interface ProjectCheck extends Check {
  /** Turns a gap's file into a path from the top of the git repository. */
  inRepository(path: string): string;
}

/** It scans first, so that it never passes on an old graph. A store that holds only logs is checked as it is. */
export async function checkProject(options: ProjectOptions & CheckOptions = {}): Promise<ProjectCheck> {
  const { cwd, db } = options;
  const ask = <Answer>(question: (graph: LineageGraph) => Answer): Answer => {
    const graph = openGraph(options);
    try {
      return question(graph);
    } finally {
      graph.close();
    }
  };
  const onlyLogs =
    existsSync(findProject(options).db) && ask((graph) => graph.evidence().files === 0 && graph.logs().length > 0);
  if (!onlyLogs) await scan({ cwd, db });
  return ask((graph) => {
    const { root } = graph;
    const top = repositoryOf(root) ?? root;
    return { ...graph.check(options), inRepository: (path) => fromRoot(top, resolve(root, path)) };
  });
}
