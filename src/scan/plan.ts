// Which files a scan covers, and the settings of each.

import { existsSync } from "node:fs";
import { dirname, join, posix, resolve } from "node:path";
import { minimatch } from "minimatch";
import { append, compareText, unique } from "../model/collections.ts";
import { InputError } from "../model/errors.ts";
import { findFiles, isInside, isPattern } from "../sources/files/find.ts";
import { type FileSettings, isExcluded, type PathOptions, settingsFor } from "../sources/files/settings.ts";
import type { Config } from "../sources/manual/config.ts";
import { CONFIG_NAMES, fromRoot } from "../sources/project.ts";
import { readText } from "../sources/read-file.ts";

export interface PlannedFile {
  readonly path: string;
  readonly kind: "sql" | "schema";
  /** The scanned path that it belongs to. Its files share an inferred dialect. */
  readonly group: string;
  readonly settings: FileSettings;
}

export interface Skipped {
  /** By .gitignore, or as node_modules. */
  readonly ignored: readonly string[];
  /** By `exclude` in lineage.yaml. */
  readonly excluded: readonly string[];
  /** Scripts and notebooks, which may hold SQL. */
  readonly otherCode: readonly string[];
}

export interface Plan {
  /** The files under the paths being scanned, and their schema files. */
  readonly files: ReadonlyMap<string, PlannedFile>;
  readonly configs: readonly (Config & { readonly sha256: string })[];
  readonly skipped: Skipped;
}

/** True where a scanned path, which may be a pattern, takes in a file. */
export function covers(root: string, scanned: string, file: string): boolean {
  if (isInside(resolve(root, file), resolve(root, scanned))) return true;
  return (
    /[*?[{]/.test(scanned) &&
    (minimatch(file, scanned, { dot: true }) || minimatch(file, `${scanned}/**`, { dot: true }))
  );
}

/** The narrowest scanned path that takes in a file. */
export function ownerOf(root: string, file: string, scanned: Iterable<string>): string | undefined {
  return [...scanned]
    .filter((path) => covers(root, path, file))
    .sort((a, b) => b.replace(/^\.$/, "").length - a.replace(/^\.$/, "").length)[0];
}

export async function loadConfigs(root: string, paths: readonly string[]): Promise<Plan["configs"]> {
  const existing = unique([...CONFIG_NAMES, ...paths]).filter((path) => existsSync(resolve(root, path)));
  if (existing.length === 0) return [];
  const { parseConfig } = await import("../sources/manual/config.ts");
  return existing.sort(compareText).map((path) => {
    const { text, sha256 } = readText(resolve(root, path), path);
    return { ...parseConfig(text, path), sha256 };
  });
}

/** `knownConfigs` were found by earlier scans of other paths, and still apply. */
export async function planScan(
  root: string,
  scanning: readonly string[],
  all: ReadonlyMap<string, PathOptions>,
  knownConfigs: readonly string[],
): Promise<Plan> {
  const relative = (paths: readonly string[]): string[] =>
    unique(paths.map((path) => fromRoot(root, path))).sort(compareText);
  const found = scanning.map((path) => findFiles(resolve(root, path), root));
  const above = scanning.flatMap((path) => configsAbove(resolve(root, path), root));
  const candidates = relative([...found.flatMap(({ configs }) => configs), ...above]);
  const loaded = await loadConfigs(root, [...knownConfigs, ...(await withoutExcluded(root, candidates))]);

  const files = new Map<string, PlannedFile>();
  const excluded: string[] = [];
  for (const path of relative(found.flatMap(({ sql }) => sql))) {
    const group = ownerOf(root, path, all.keys()) ?? path;
    if (path !== group && isExcluded(path, loaded)) excluded.push(path);
    else files.set(path, { path, kind: "sql", group, settings: settingsFor(path, all.get(group) ?? {}, loaded) });
  }
  for (const [group, options] of all) {
    const schemas = [...(options.schema ?? [])];
    for (const config of loaded)
      append(
        schemas,
        config.schema.map((path) => posix.join(posix.dirname(config.path), path)),
      );
    for (const path of schemas.filter((schema) => !files.has(schema))) {
      // It is in the dialect of the SQL that it describes, wherever it lies.
      const { dialect, defaults } = settingsFor(posix.join(group, "_"), options, loaded);
      files.set(path, { path, kind: "schema", group, settings: { dialect, defaults } });
    }
  }
  const skipped = {
    ignored: relative(found.flatMap(({ ignored }) => ignored)),
    excluded,
    otherCode: relative(found.flatMap(({ otherCode }) => otherCode)),
  };
  return { files, configs: loaded, skipped };
}

/** The root's `exclude` can keep out another project's lineage.yaml, such as a test fixture's. */
async function withoutExcluded(root: string, configs: readonly string[]): Promise<string[]> {
  const own = configs.some((path) => path.includes("/")) ? await loadConfigs(root, []) : [];
  return configs.filter((path) => !isExcluded(path, own));
}

/** A lineage.yaml between the root and a scanned path applies to it. */
function configsAbove(path: string, root: string): string[] {
  const folders = [dirname(path)];
  for (let folder = dirname(path); isInside(folder, root) && folder !== root; folder = dirname(folder))
    folders.push(dirname(folder));
  return isInside(path, root) && path !== root
    ? folders.flatMap((folder) => CONFIG_NAMES.map((name) => join(folder, name)))
    : [];
}

export function requirePath(path: string, shown: string): void {
  if (isPattern(path) ? findFiles(path, dirname(path)).sql.length > 0 : existsSync(path)) return;
  throw new InputError(`${shown} ${isPattern(path) ? "matches no SQL file" : "does not exist"}. Check the path.`);
}
