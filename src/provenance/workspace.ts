// The graph, the records and the data, open together.

import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { bringUpToDate } from "../commands/own-store.ts";
import { InputError } from "../model/errors.ts";
import type { GraphReader } from "../model/graph-reader.ts";
import { Bounds, realPathOf } from "../project/bounds.ts";
import { findProject, type ProjectOptions } from "../project/location.ts";
import { type LoadedRecords, readRecords } from "../project/records.ts";
import { StoreInUse } from "../store/connection.ts";
import { StoreReader } from "../store/reader.ts";
import { DataSources } from "./data/sources.ts";

export interface Workspace {
  readonly cwd: string;
  readonly root: string;
  readonly graph: GraphReader;
  readonly records: LoadedRecords;
  readonly data: DataSources;
}

export interface WorkspaceOptions extends ProjectOptions {
  /** Where this is set, data outside the repository is read only from these files and folders. */
  readonly allow?: readonly string[] | undefined;
}

const MAX_TRIES = 8;

/** It scans first, so that a fresh clone or a pulled record needs no step of its own. */
export async function inWorkspace<Result>(
  options: WorkspaceOptions,
  work: (workspace: Workspace) => Result | Promise<Result>,
): Promise<Result> {
  await scanInTurn(options);
  return inScannedWorkspace(options, work);
}

export async function inScannedWorkspace<Result>(
  options: WorkspaceOptions,
  work: (workspace: Workspace) => Result | Promise<Result>,
): Promise<Result> {
  const { cwd, db } = findProject(options);
  const graph = new StoreReader(db);
  const root = graph.root() as string;
  const allowed = options.allow?.map((path) => realPathOf(resolve(cwd, path)));
  const data = new DataSources(root, allowed && new Bounds(root, allowed));
  try {
    return await work({ cwd, root, graph, records: readRecords(root), data });
  } finally {
    graph.close();
    await data.close();
  }
}

/** A pipeline starts several runs at once, and only one at a time can write the store. */
export async function scanInTurn(options: ProjectOptions): Promise<void> {
  for (let tries = 1; ; tries++) {
    try {
      return await bringUpToDate(options);
    } catch (error) {
      if (tries === MAX_TRIES || !(error instanceof StoreInUse)) throw error;
      await sleep(100 * tries);
    }
  }
}

/** The message of an error that is the input's fault, so that one bad item does not cost the rest. */
export function problemIn(error: unknown): string {
  if (error instanceof InputError) return error.message;
  throw error;
}
