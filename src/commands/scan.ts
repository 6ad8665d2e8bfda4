// `scan`: which paths are in the graph.

import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { Progress } from "../engine/read-queue.ts";
import { unique } from "../model/collections.ts";
import { InputError } from "../model/errors.ts";
import { listedPaths, rootConfig } from "../project/configs.ts";
import { contentsOf, isPattern } from "../project/files.ts";
import { findProject, type ProjectOptions } from "../project/location.ts";
import { fromRoot } from "../project/paths.ts";
import { expanded } from "../project/scanned-paths.ts";
import { type PathOptions, targetPattern } from "../project/settings.ts";
import { findDialect } from "../sql/dialects.ts";
import { SQL_FILE } from "../text/file-kinds.ts";
import type { ScanSummary } from "./summary.ts";
import { type Before, type StoreTarget, type Updated, updateStore } from "./update-store.ts";

export interface ScanOptions extends ProjectOptions, PathOptions {
  /** Files, folders or glob patterns. With none, the paths scanned before; failing those, `paths` or the root. */
  readonly paths?: readonly string[] | undefined;
  readonly onProgress?: Progress | undefined;
}

export async function scan(options: ScanOptions = {}): Promise<ScanSummary> {
  return (await scanInto({ ...findProject(options), onProgress: options.onProgress }, options)).summary;
}

export async function scanInto(
  target: StoreTarget,
  options: Omit<ScanOptions, keyof ProjectOptions> = {},
): Promise<Updated> {
  const { paths = [], schema, targets, crossCheck } = options;
  for (const pattern of targets ?? []) targetPattern(pattern);
  requireFiles(target.cwd, schema);
  const given = [...paths, ...(schema ?? [])].map((path) => folderOfPattern(resolve(target.cwd, path)));
  return updateStore({ ...target, given }, "scan", async (before) => {
    const stored = (path: string): string => fromRoot(before.root, resolve(target.cwd, path));
    // A path that was scanned before and is gone now is scanned, so that its files leave the graph.
    for (const path of paths) if (!before.scanPaths.has(stored(path))) requirePath(before, stored(path), path);
    const scanning = paths.length > 0 ? paths.map(stored) : await defaultPaths(before, target);
    const dialect = options.dialect === undefined ? undefined : findDialect(options.dialect).name;
    const said = Object.entries({ dialect, schema: schema?.map(stored), targets, crossCheck });
    const changes = Object.fromEntries(said.filter(([, value]) => value !== undefined));
    const scanPaths = new Map(before.scanPaths);
    for (const path of scanning) scanPaths.set(path, { ...before.scanPaths.get(path), ...changes });
    return { scanning, scanPaths };
  });
}

/** `/data/sql` for `/data/sql/*.sql`. Any other path stays as it is. */
function folderOfPattern(path: string): string {
  return isPattern(path) && !existsSync(path) ? folderOfPattern(dirname(path)) : path;
}

async function defaultPaths(before: Before, { filesOf }: StoreTarget): Promise<string[]> {
  const { root, files, scanPaths } = before;
  const config = await rootConfig(files, root);
  const configured = config ? listedPaths(config, "paths", files, root) : [];
  // At an earlier commit, a path may not exist yet.
  for (const [at, path] of filesOf ? [] : configured.entries())
    requirePath(before, path, `${config?.path}:${config?.lineOf("paths", at)}: ${path}`);
  const paths = unique([...scanPaths.keys(), ...configured]);
  return paths.length > 0 ? paths : ["."];
}

function requirePath({ root, files }: Before, path: string, shown: string): void {
  if (files.status(resolve(root, path))) return;
  if (!isPattern(path)) throw new InputError(`${shown} does not exist. Check the path.`);
  const matches = expanded(files, root, path).flatMap((match) => [match, ...contentsOf(files, match).files]);
  if (!matches.some((match) => SQL_FILE.test(match)))
    throw new InputError(`${shown} matches no SQL file. Check the path.`);
}

export function requireFiles(cwd: string, paths: readonly string[] = []): void {
  const missing = paths.find((path) => !existsSync(resolve(cwd, path)));
  if (missing !== undefined) throw new InputError(`${missing} does not exist. Check the path.`);
}
