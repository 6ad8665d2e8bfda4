// Which files a scan covers, and the settings of each.

import { existsSync, statSync } from "node:fs";
import { dirname, isAbsolute, join, posix, resolve } from "node:path";
import { minimatch } from "minimatch";
import { compareText, getOrAdd, unique } from "../model/collections.ts";
import { InputError } from "../model/errors.ts";
import type { ImportedLog } from "../model/runs.ts";
import type { Part } from "../sources/documents.ts";
import { type Found, findFiles, isInside, isPattern } from "../sources/files/find.ts";
import { type FileSettings, goesByFile, isExcluded, type PathOptions, settingsFor } from "../sources/files/settings.ts";
import type { Config } from "../sources/manual/config.ts";
import { DECLARATION_FILE } from "../sources/manual/read.ts";
import { CONFIG_NAMES, fromRoot } from "../sources/project.ts";
import { type LoadedConfig, loadConfigs, rootConfig } from "./configs.ts";
import { type DbtPlan, planDbt } from "./dbt-plan.ts";
import type { DbtScan } from "./dbt-reader.ts";
import type { Input } from "./file-reader.ts";
import { isManifestPart } from "./part-reader.ts";

export interface PlannedFile {
  readonly path: string;
  readonly kind: "sql" | "schema";
  /** The widest scanned path that takes it in. Its files share an inferred dialect. */
  readonly group: string;
  readonly settings: FileSettings;
  /** The dbt project that it is part of. */
  readonly dbt?: DbtScan | undefined;
}

export interface Skipped {
  /** By .gitignore, or as node_modules. */
  readonly ignored: readonly string[];
  /** By `exclude` in lineage.yaml. */
  readonly excluded: readonly string[];
  /** Scripts and notebooks, which may hold SQL. */
  readonly otherCode: readonly string[];
  /** What dbt wrote or installed and does not build from, and what .dbtignore lists. */
  readonly byDbt: readonly string[];
}

export interface Plan {
  /** The files under the paths being scanned, and their schema files. */
  readonly files: ReadonlyMap<string, PlannedFile>;
  /** The SQL files that earlier scans found under other paths. They are read again only if what they use changes. */
  readonly elsewhere: ReadonlyMap<string, PlannedFile>;
  /** The parts of imported documents, less those that scanned files speak for. */
  readonly parts: readonly Part[];
  readonly dbt: DbtPlan;
  readonly configs: readonly LoadedConfig[];
  readonly skipped: Skipped;
}

/** True where a scanned path, which may be a pattern, takes in a file. */
export function covers(root: string, scanned: string, file: string): boolean {
  if (scanned === "." ? !file.startsWith("..") && !isAbsolute(file) : file.startsWith(`${scanned}/`)) return true;
  if (isInside(resolve(root, file), resolve(root, scanned))) return true;
  return (
    /[*?[{]/.test(scanned) &&
    (minimatch(file, scanned, { dot: true }) || minimatch(file, `${scanned}/**`, { dot: true }))
  );
}

/** The scanned paths that take in a file, widest first. */
export function ownersOf(root: string, file: string, scanned: Iterable<string>): string[] {
  return [...scanned]
    .filter((path) => covers(root, path, file))
    .sort((a, b) => resolve(root, a).length - resolve(root, b).length || compareText(a, b));
}

/** `known` are the inputs that earlier scans found outside the paths being scanned, or in a dbt project. */
export async function planScan(
  root: string,
  scanning: readonly string[],
  all: ReadonlyMap<string, PathOptions>,
  known: readonly Input[],
  logs: readonly ImportedLog[],
  parts: readonly Part[],
): Promise<Plan> {
  const relative = (paths: readonly string[]): string[] =>
    unique(paths.map((path) => fromRoot(root, path))).sort(compareText);
  const knownPaths = (kind: Input["kind"]): string[] =>
    known.filter((input) => input.kind === kind && !input.reading?.dbt).map(({ path }) => path);
  // A path inside a scanned one is searched too: it may name a file that the wider search would ignore.
  const searched = [...all.keys()].filter((path) => ownersOf(root, path, scanning).length > 0);
  const found = searched.map((path) => findFiles(resolve(root, path), root));
  const above = [...all.keys()].flatMap((path) => configsAbove(resolve(root, path), root));
  // An included file stays only while it is included.
  const kept = knownPaths("config").filter((path) => DECLARATION_FILE.test(path) || all.has(path));
  const candidates = [...kept, ...relative([...found.flatMap(({ configs }) => configs), ...above])];
  const configs = await loadConfigs(root, await withoutExcluded(root, candidates));

  // Options are inherited from the paths around, whichever was scanned first.
  const shared = new Map<string, FileSettings>();
  const planned = (path: string): PlannedFile => {
    const owners = ownersOf(root, path, all.keys());
    const options: PathOptions = Object.assign({}, ...owners.map((owner) => all.get(owner)));
    const key = goesByFile(options, configs) ? path : `${owners}\0${path.slice(0, path.lastIndexOf("/") + 1)}`;
    return {
      path,
      kind: "sql",
      group: owners[0] ?? path,
      settings: getOrAdd(shared, key, () => settingsFor(path, options, configs)),
    };
  };
  const dbt = await planDbt(found, searched, unique(known.flatMap(({ reading }) => reading?.dbt?.folder ?? [])), {
    root,
    scanPaths: [...all.keys()],
    manifests: parts.filter(isManifestPart),
    isExcluded: (path) => isExcluded(path, configs),
    settingsOf: (path) => planned(path).settings,
  });
  const isDbts = (path: string): boolean => !all.has(path) && dbt.projects.some((project) => project.claims(path));
  const files = new Map<string, PlannedFile>();
  const excluded = new Set(dbt.scanning.flatMap((project) => project.excluded));
  for (const [path, project] of dbt.files)
    if (dbt.scanning.includes(project))
      files.set(path, { path, kind: "sql", group: project.folder, settings: {}, dbt: project });
  const unplanned = (list: (each: Found) => string[]): string[] =>
    relative(found.flatMap(list)).filter((path) => !files.has(path));
  const byDbt = unplanned(({ sql, ignored }) => [...sql, ...ignored]).filter(isDbts);
  for (const path of unplanned(({ sql }) => sql).filter((path) => !isDbts(path))) {
    if (!all.has(path) && isExcluded(path, configs)) excluded.add(path);
    else files.set(path, planned(path));
  }
  const elsewhere = new Map(knownPaths("sql").map((path) => [path, planned(path)]));
  for (const { path, reading } of known) {
    const project = dbt.projects.find(({ folder }) => folder === reading?.dbt?.folder);
    const isRescanned = project !== undefined && dbt.scanning.includes(project);
    const isGone =
      reading?.dbt && !project && !ownersOf(root, path, all.keys()).some((owner) => !scanning.includes(owner));
    if (reading?.dbt && !isRescanned && !isGone)
      elsewhere.set(path, { path, kind: "sql", group: "", settings: {}, dbt: project });
  }
  for (const scanned of [...all.keys()].sort(compareText)) {
    for (const path of [...(all.get(scanned)?.schema ?? []), ...configuredSchemas(root, configs)]) {
      if (files.has(path)) continue;
      // It is in the dialect of the SQL that it describes, wherever it lies.
      const { group, settings } = planned(isFolder(resolve(root, scanned)) ? posix.join(scanned, "_") : scanned);
      const { dialect, defaults } = settings;
      files.set(path, elsewhere.get(path) ?? { path, kind: "schema", group, settings: { dialect, defaults } });
    }
  }
  for (const { name, dialect, schema } of logs) {
    for (const path of [...schema, ...configuredSchemas(root, configs)]) {
      if (!files.has(path))
        files.set(
          path,
          elsewhere.get(path) ?? { path, kind: "schema", group: name, settings: { dialect, defaults: {} } },
        );
    }
  }
  const skipped = {
    ignored: unplanned(({ ignored }) => ignored).filter((path) => !isDbts(path)),
    excluded: [...excluded],
    otherCode: unplanned(({ otherCode }) => otherCode).filter((path) => !isDbts(path)),
    byDbt,
  };
  const isSuperseded = (part: Part): boolean =>
    files.has(part.path) ||
    elsewhere.has(part.path) ||
    (isManifestPart(part) && dbt.projects.some((project) => project.supersedes(part)));
  return { files, elsewhere, parts: parts.filter((part) => !isSuperseded(part)), dbt, configs, skipped };
}

function configuredSchemas(root: string, configs: readonly Config[]): string[] {
  return configs.flatMap(({ path, schema }) =>
    schema.map((file) => fromRoot(root, resolve(root, dirname(path), file))),
  );
}

function isFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory();
}

/** The root's `exclude` can keep out another project's lineage.yaml, such as a test fixture's. */
async function withoutExcluded(root: string, configs: readonly string[]): Promise<string[]> {
  const own = configs.some((path) => path.includes("/")) ? await rootConfig(root) : undefined;
  return configs.filter((path) => !own || !isExcluded(path, [own]));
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
