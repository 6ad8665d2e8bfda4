// Finding and reading lineage.yaml and the other files of declarations.

import { basename, dirname, posix, resolve } from "node:path";
import { compareText } from "../model/collections.ts";
import { InputError } from "../model/errors.ts";
import { DBT_PROJECT_FILE } from "../text/file-kinds.ts";
import type { Config } from "./declarations/config.ts";
import { DECLARATION_ENDING, DECLARATION_FILE, readDeclarations } from "./declarations/read.ts";
import { isPattern, type ProjectFiles, pathsMatching } from "./files.ts";
import { CONFIG_NAMES } from "./location.ts";
import { fromRoot } from "./paths.ts";
import type { ScannedPaths } from "./scanned-paths.ts";
import { isExcluded } from "./settings.ts";

export type LoadedConfig = Config & { readonly sha256: string };

export async function rootConfig(files: ProjectFiles, root: string): Promise<LoadedConfig | undefined> {
  const path = CONFIG_NAMES.find((name) => files.status(resolve(root, name)));
  return path === undefined ? undefined : readDeclarations(files, root, path);
}

/** Named outright, any file with a fitting ending is one of declarations. */
export function namesDeclarations(path: string): boolean {
  return DECLARATION_ENDING.test(path) && basename(path) !== DBT_PROJECT_FILE;
}

/** The root's, those in or above the scanned paths, and all that they include. `known` are those in the store. */
export async function loadConfigs(scanned: ScannedPaths, known: readonly string[]): Promise<LoadedConfig[]> {
  const { root, files, options } = scanned;
  const own = await rootConfig(files, root);
  const candidates = [
    // An included file stays only while it is included.
    ...known.filter((path) => scanned.isHeld(path) && (DECLARATION_FILE.test(path) || options.has(path))),
    ...scanned.find(DECLARATION_FILE).paths,
    ...scanned.named.filter(namesDeclarations),
    ...[...options.keys()].flatMap(configsAbove),
    // The root's `exclude` can keep out another project's lineage.yaml, such as a test fixture's.
  ].filter((path) => !own || !isExcluded(path, [own]));
  const wanted = new Set([...CONFIG_NAMES, ...candidates].filter((path) => files.status(resolve(root, path))));
  const configs: LoadedConfig[] = [];
  for (const path of wanted) {
    const config = path === own?.path ? own : await readDeclarations(files, root, path, own?.encoding);
    configs.push(config);
    for (const included of listedPaths(config, "include", files, root)) wanted.add(included);
  }
  return configs.sort((a, b) => compareText(a.path, b.path));
}

/** A lineage.yaml between the root and a scanned path applies to it. */
function configsAbove(path: string): string[] {
  const folder = posix.dirname(path);
  if (folder === "." || path.startsWith("../") || posix.isAbsolute(path)) return [];
  return [...CONFIG_NAMES.map((name) => `${folder}/${name}`), ...configsAbove(folder)];
}

/** The paths from the root that a setting lists. None may lead out of bounds. The patterns of `include` are expanded. */
export function listedPaths(
  config: Config,
  key: "paths" | "schema" | "include",
  files: ProjectFiles,
  root: string,
): string[] {
  const folder = resolve(root, dirname(config.path));
  return config[key].flatMap((written, at) => {
    const refuse = (why: string): never => {
      throw new InputError(`${config.path}:${config.lineOf(key, at)}: ${written} ${why}`);
    };
    const path = resolve(folder, written);
    const how = `lineage scan ${key === "schema" ? "--schema " : config.paths.length === 0 ? ". " : ""}${fromRoot(root, path)}`;
    if (!files.bounds.holds(path))
      refuse(`leads out of ${files.bounds.name}. To read it all the same, name it on the command line: ${how}`);
    if (key !== "include" || files.status(path)) return fromRoot(root, path);
    // Excel leaves a lock file beside an open workbook.
    const matches = (isPattern(written) ? pathsMatching(files, folder, written) : []).filter(
      (match) => !files.status(match)?.isFolder && !basename(match).startsWith("~$"),
    );
    return matches.length > 0
      ? matches.map((match) => fromRoot(root, match))
      : refuse("matches no file. Check the path.");
  });
}
