// Which files make up a dbt project: its own, and those of its packages.

import { basename, dirname, join, resolve } from "node:path";
import ignore from "ignore";
import { compareText, unique } from "../../../model/collections.ts";
import { DECLARATION_FILE } from "../../../project/declarations/read.ts";
import { contentsOf, type ProjectFiles, pathsMatching } from "../../../project/files.ts";
import { fromRoot } from "../../../project/paths.ts";
import { piecesOf } from "../../../template/pieces.ts";
import { writtenCalls } from "../../../template/written-calls.ts";
import { DBT_PROJECT_FILE } from "../../../text/file-kinds.ts";
import { textOf } from "../../../text/read-file.ts";
import { type Fields, fieldsOf, listOf, textIn, textsIn } from "../node.ts";
import { readYaml, type YamlFile } from "./yaml-file.ts";

export type FileRole =
  "project" | "model" | "snapshot" | "seed" | "analysis" | "test" | "macro" | "properties" | "docs";

export interface DbtFile {
  /** Absolute. */
  readonly path: string;
  readonly role: FileRole;
  /** The folders between the configured path, such as `models`, and the file. */
  readonly folders: readonly string[];
  readonly package: Package;
}

export interface Package {
  readonly name: string;
  readonly folder: string;
  /** The package's dbt_project.yml. */
  readonly settings: YamlFile;
}

export interface ProjectLayout {
  /** Where its files are read from. */
  readonly tree: ProjectFiles;
  /** The project itself comes first. */
  readonly packages: readonly [Package, ...Package[]];
  readonly files: readonly DbtFile[];
  readonly profiles: readonly string[];
  /** The project lists packages that may have models, and `dbt deps` has not been run. */
  readonly lacksPackages: boolean;
  /** Folders that dbt writes. Nothing in them is read, except through `files`. */
  readonly generated: readonly string[];
  /** The generated folders that `dbt deps` fills. */
  readonly installed: readonly string[];
  /** Files that .dbtignore lists. */
  readonly ignored: readonly string[];
}

/** For each role: the setting that lists its folders, the setting's name before dbt 1.0, and the default. */
const PATHS = [
  ["macro", "macro-paths", "", "macros"],
  ["snapshot", "snapshot-paths", "", "snapshots"],
  ["seed", "seed-paths", "data-paths", "seeds"],
  ["analysis", "analysis-paths", "", "analyses"],
  ["test", "test-paths", "", "tests"],
  ["model", "model-paths", "source-paths", "models"],
] as const;

const ONLY_MACROS = /\/(?:dbt[-_])?(?:utils|date|codegen|audit[-_]helper|expectations|external[-_]tables)(?:\.git)?$/;

export function layoutOf(tree: ProjectFiles, folder: string): ProjectLayout {
  const root = packageAt(tree, folder);
  const setting = (key: string, usual: string): string => resolve(folder, literal(root.settings.fields[key]) ?? usual);
  const installed = [setting("packages-install-path", "dbt_packages"), setting("modules-path", "dbt_modules")];
  const found = installed.flatMap((cwd) => pathsMatching(tree, cwd, `*/${DBT_PROJECT_FILE}`));
  // `dbt deps` only links a local package, so its own folder serves with or without that.
  const packages = new Map([[root.name, root]]);
  for (const path of [...localPackages(tree, folder), ...found.map(dirname)]) {
    const other = packageAt(tree, path);
    if (!packages.has(other.name)) packages.set(other.name, other);
  }
  const listed = [...packages.values()].map((own) => filesOf(tree, own));
  return {
    tree,
    packages: [root, ...[...packages.values()].slice(1)],
    files: listed.flatMap(({ files }) => files),
    installed,
    lacksPackages:
      found.length === 0 &&
      [...packages.values()]
        .flatMap((own) => listedPackages(tree, own.folder))
        .some((entry) => !entry.local && !ONLY_MACROS.test(String(entry.package ?? entry.git))),
    ignored: listed.flatMap(({ ignored }) => ignored),
    profiles: pathsMatching(tree, folder, "{,*/,.*/}profiles.yml").sort(
      (a, b) => a.length - b.length || compareText(a, b),
    ),
    generated: [setting("target-path", "target"), join(folder, "target"), ...installed].filter(
      (path) => path !== folder,
    ),
  };
}

/** A path that is written as `{{ env_var("X", "default") }}` is its default. */
function literal(setting: unknown): string | undefined {
  const parts = piecesOf(textIn(setting) ?? "").map((piece) =>
    piece.kind === "text" ? piece.body : writtenCalls([piece], "env_var", "var")[0]?.args[1],
  );
  return parts.length > 0 && parts.every((part) => typeof part === "string") ? parts.join("") : undefined;
}

function packageAt(tree: ProjectFiles, folder: string): Package {
  const settings = readYaml(tree, join(folder, DBT_PROJECT_FILE));
  return { name: (literal(settings.fields.name) ?? basename(folder)).replaceAll(".", "_"), folder, settings };
}

function listedPackages(tree: ProjectFiles, folder: string): Fields[] {
  return ["packages.yml", "dependencies.yml"]
    .flatMap((name) => listOf(readYaml(tree, join(folder, name)).fields.packages))
    .map(fieldsOf);
}

function localPackages(tree: ProjectFiles, folder: string): string[] {
  const found = new Set([folder]);
  for (const from of found) {
    for (const path of listedPackages(tree, from).flatMap(({ local }) => literal(local) ?? []))
      if (tree.status(resolve(from, path, DBT_PROJECT_FILE))) found.add(resolve(from, path));
  }
  return [...found].slice(1);
}

function filesOf(tree: ProjectFiles, owner: Package): { files: DbtFile[]; ignored: string[] } {
  const { folder, settings } = owner;
  const rules = join(folder, ".dbtignore");
  const unwanted = ignore({ allowRelativePaths: true }).add(
    tree.status(rules) ? textOf(tree.read(rules, rules)).text : "",
  );
  const projectFile = join(folder, DBT_PROJECT_FILE);
  const files = new Map<string, DbtFile>([
    [projectFile, { path: projectFile, role: "project", folders: [], package: owner }],
  ]);
  const ignored: string[] = [];
  for (const [folderRole, key, oldKey, usual] of PATHS) {
    const configured = settings.fields[key] ?? settings.fields[oldKey] ?? usual;
    for (const cwd of unique(textsIn(configured).map((path) => resolve(folder, literal(path) ?? usual)))) {
      const { files: found, closed } = contentsOf(tree, cwd);
      // A folder that cannot be listed is a gap, as a model that cannot be read is.
      for (const path of closed) files.set(path, { path, role: "model", folders: [], package: owner });
      for (const path of found.sort()) {
        const local = fromRoot(cwd, path);
        const role = /(?:^|\/)\./.test(local) ? undefined : roleOf(local, folderRole);
        if (!role || files.has(path)) continue;
        if (unwanted.ignores(fromRoot(folder, path))) ignored.push(path);
        else files.set(path, { path, role, folders: local.split("/").slice(0, -1), package: owner });
      }
    }
  }
  return { files: [...files.values()], ignored };
}

function roleOf(local: string, folderRole: FileRole): FileRole | undefined {
  const ending = /\.(\w+)$/.exec(local.replace(/(?<=\.sql|\.md)\.(?:jinja2?|j2)$/, ""))?.[1];
  if (DECLARATION_FILE.test(local)) return undefined;
  if (ending === "md") return "docs";
  if (ending === "yml" || ending === "yaml") return "properties";
  if (folderRole === "seed") return ending === "csv" ? folderRole : undefined;
  if (ending !== "sql") return ending === "py" && folderRole === "model" ? folderRole : undefined;
  if (folderRole !== "test") return folderRole;
  return local.startsWith("generic/") ? "macro" : local.startsWith("fixtures/") ? undefined : folderRole;
}
