// Finding and reading lineage.yaml and the other files of declarations.

import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { globSync } from "glob";
import { compareText, unique } from "../model/collections.ts";
import { InputError } from "../model/errors.ts";
import { isPattern } from "../sources/files/find.ts";
import type { Config } from "../sources/manual/config.ts";
import { readDeclarations } from "../sources/manual/read.ts";
import { CONFIG_NAMES, fromRoot } from "../sources/project.ts";

export type LoadedConfig = Config & { readonly sha256: string };

export async function rootConfig(root: string): Promise<LoadedConfig | undefined> {
  const path = CONFIG_NAMES.find((name) => existsSync(resolve(root, name)));
  return path === undefined ? undefined : readDeclarations(resolve(root, path), path);
}

/** The root's, those of `paths` that exist, and all that they include. */
export async function loadConfigs(root: string, paths: readonly string[]): Promise<LoadedConfig[]> {
  const wanted = new Set(unique([...CONFIG_NAMES, ...paths]).filter((path) => existsSync(resolve(root, path))));
  const configs: LoadedConfig[] = [];
  for (const path of wanted) {
    const config = await readDeclarations(resolve(root, path), path);
    configs.push(config);
    for (const included of includedBy(config, root)) wanted.add(included);
  }
  return configs.sort((a, b) => compareText(a.path, b.path));
}

function includedBy({ path, include, lineOf }: Config, root: string): string[] {
  return include.flatMap((pattern, at) => {
    const full = resolve(root, dirname(path), pattern);
    // Excel leaves a lock file beside an open workbook.
    const files = isPattern(full) ? globSync(full, { nodir: true, ignore: "/**/~$*" }) : existsSync(full) ? [full] : [];
    if (files.length === 0)
      throw new InputError(`${path}:${lineOf("include", at)}: ${pattern} matches no file. Check the path.`);
    return files.map((file) => fromRoot(root, file));
  });
}
