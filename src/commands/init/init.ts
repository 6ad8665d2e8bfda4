// Looks at a repository, and writes the lineage.yaml that it seems to need.

import { existsSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { escape as escapePattern } from "minimatch";
import { compareText, groupBy, unique } from "../../model/collections.ts";
import { InputError } from "../../model/errors.ts";
import { dialectInPath } from "../../model/folders.ts";
import { writable } from "../../project/bounds.ts";
import { CONFIG_NAMES, STORE_FOLDER } from "../../project/location.ts";
import { fromRoot } from "../../project/paths.ts";
import { inTemporaryFolder } from "../../project/temporary-folder.ts";
import { type Starter, starterYaml } from "../../report/starter.ts";
import { createFolder, replaceFile } from "../../store/connection.ts";
import { readingStore, type StoreReader } from "../../store/reader.ts";
import { type ScanOptions, scanInto } from "../scan.ts";
import { likelyScopes } from "./likely-scopes.ts";
import { likelySources } from "./likely-sources.ts";
import { likelyTargets } from "./likely-targets.ts";

export interface InitOptions extends Pick<ScanOptions, "cwd" | "paths" | "dialect" | "schema" | "targets"> {
  /** Only give the text. */
  readonly dryRun?: boolean | undefined;
}

export interface Initialised extends Starter {
  readonly path: string;
  readonly files: number;
  readonly text: string;
}

interface ScannedFile {
  readonly path: string;
  readonly dialect: string;
}

const JSON_SCHEMA = `${STORE_FOLDER}/lineage.schema.json`;
/** With more top folders than this, the root is the simpler thing to say. */
const MOST_PATHS = 6;

/** The file goes in the working directory. One that is there is never replaced. */
export async function init(options: InitOptions = {}): Promise<Initialised> {
  const root = resolve(options.cwd ?? ".");
  const existing = CONFIG_NAMES.find((name) => existsSync(join(root, name)));
  if (existing && !options.dryRun)
    throw new InputError(`${existing} already exists. To see what init would write, add --dry-run.`);
  const found = await inTemporaryFolder((folder) => survey(root, folder, options));
  const [path, text] = [join(root, "lineage.yaml"), starterYaml(found)];
  if (!options.dryRun) {
    createFolder(writable(root, join(root, STORE_FOLDER)));
    const { configJsonSchema } = await import("../../project/declarations/json-schema.ts");
    replaceFile(join(root, JSON_SCHEMA), JSON.stringify(configJsonSchema(), null, 2));
    writeFileSync(path, text, { flag: "wx" });
  }
  return { ...found, path, text };
}

async function survey(
  root: string,
  folder: string,
  options: InitOptions,
): Promise<Starter & { readonly files: number }> {
  const stored = (paths: readonly string[] = []): string[] => paths.map((path) => fromRoot(root, resolve(root, path)));
  const look = async <Seen>(name: string, settings: ScanOptions, see: (graph: StoreReader) => Seen): Promise<Seen> => {
    const db = join(folder, name);
    await scanInto({ cwd: root, root, db }, { ...options, ...settings });
    return readingStore(db, see);
  };
  const sqlFiles = (graph: StoreReader): ScannedFile[] => graph.files().filter(({ kind }) => kind === "sql");
  const given = stored(options.paths);
  const { paths, targets } = await look("first.db", { paths: given.length > 0 ? given : ["."] }, (graph) => {
    const tops = unique(
      sqlFiles(graph).map(({ path }) => (path.includes("/") ? path.slice(0, path.indexOf("/")) : ".")),
    );
    if (tops.length === 0)
      throw new InputError(
        `There are no SQL files under ${given.join(", ") || root}. Run init where they are, or name their folder.`,
      );
    const found = tops.includes(".") || tops.length > MOST_PATHS ? ["."] : tops.sort(compareText);
    return { paths: given.length > 0 ? given : found, targets: options.targets ?? likelyTargets(graph) };
  });
  // Again with those settings, so that each path has its own dialect and each query its table.
  return look("second.db", { paths, targets }, (graph) => {
    const files = sqlFiles(graph);
    const dialect = commonest(files);
    const guesses = likelySources(graph);
    return {
      files: files.length,
      paths,
      dialect,
      dialects: dialect === undefined ? {} : Object.fromEntries(exceptions(files, "", dialect)),
      schema: stored(options.schema),
      targets,
      scopes: likelyScopes(graph),
      sources: guesses.filter(({ evidence }) => evidence),
      possibleSources: guesses.filter(({ evidence }) => !evidence),
      jsonSchema: JSON_SCHEMA,
    };
  });
}

function commonest(files: readonly ScannedFile[]): string | undefined {
  const counted = [...groupBy(files, ({ dialect }) => dialect)].sort(([, a], [, b]) => b.length - a.length);
  return counted.find(([name]) => name !== "ansi")?.[0];
}

/** The fewest folders and files to name, deepest first, where `around` is the dialect that `folder` would otherwise have. */
function exceptions(files: readonly ScannedFile[], folder: string, around: string): [string, string][] {
  if (files.every(({ dialect }) => dialect === around)) return [];
  const children = groupBy(files, ({ path }) => folder + (/^[^/]*\/?/.exec(path.slice(folder.length))?.[0] ?? ""));
  return [...children].flatMap(([child, own]): [string, string][] => {
    const dialect = commonest(own) ?? (dialectInPath(child) === "ansi" ? "ansi" : around);
    const pattern = escapePattern(child, { magicalBraces: true });
    const inner = child.endsWith("/") ? exceptions(own, child, dialect) : [];
    return dialect === around ? inner : [...inner, [child.endsWith("/") ? `${pattern}**` : pattern, dialect]];
  });
}
