// Where a project and its store are.

import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { RECORDS_FOLDER } from "../model/records.ts";
import { writable } from "./bounds.ts";

export const CONFIG_NAMES: readonly string[] = ["lineage.yaml", "lineage.yml"];
export const STORE_FOLDER = ".lineage";

export interface ProjectOptions {
  /** The folder that relative paths start from. By default the working directory. */
  readonly cwd?: string | undefined;
  /** The store. By default `.lineage/lineage.db` under the project root. */
  readonly db?: string | undefined;
}

export interface ProjectLocation {
  readonly cwd: string;
  readonly root: string;
  readonly db: string;
}

/** The root is the nearest folder upward with a lineage.yaml, a .lineage or records, or else the working directory. */
export function findProject(options: ProjectOptions): ProjectLocation {
  const cwd = resolve(options.cwd ?? ".");
  const root = markedFolder(cwd) ?? cwd;
  return { cwd, root, db: options.db === undefined ? writable(root, defaultStore(root)) : resolve(cwd, options.db) };
}

export function markedFolder(folder: string): string | undefined {
  if ([...CONFIG_NAMES, STORE_FOLDER, RECORDS_FOLDER].some((name) => existsSync(join(folder, name)))) return folder;
  return folder === dirname(folder) ? undefined : markedFolder(dirname(folder));
}

export function defaultStore(root: string): string {
  return join(root, STORE_FOLDER, "lineage.db");
}
