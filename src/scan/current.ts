import { existsSync } from "node:fs";
import { openGraph } from "../lineage-graph.ts";
import { findProject, type ProjectOptions } from "../sources/project.ts";
import { scan } from "./scan.ts";
import { update } from "./update.ts";

/** For a command that must never answer from an old graph. A store that holds only logs gains no scanned path. */
export async function bringUpToDate({ cwd, db }: ProjectOptions): Promise<void> {
  const project = findProject({ cwd, db });
  if (existsSync(project.db) && holdsOnlyLogs({ cwd, db }))
    await update(project, {}, async ({ scanPaths }) => ({ command: "scan", scanning: [], scanPaths }));
  else await scan({ cwd, db });
}

function holdsOnlyLogs(options: ProjectOptions): boolean {
  const graph = openGraph(options);
  try {
    return graph.evidence().files === 0 && graph.logs().length > 0;
  } finally {
    graph.close();
  }
}
