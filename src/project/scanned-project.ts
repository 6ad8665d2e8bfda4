// What every source is told of the project: its files, and the settings of each.

import { posix, resolve } from "node:path";
import { compareText, getOrAdd } from "../model/collections.ts";
import { digest } from "../model/digest.ts";
import type { ImportedLog } from "../model/runs.ts";
import { type FileText, textOf, UnreadableFile } from "../text/read-file.ts";
import { type LoadedConfig, listedPaths } from "./configs.ts";
import type { FileStatus, ProjectFiles } from "./files.ts";
import type { ScannedPaths } from "./scanned-paths.ts";
import { type FileSettings, goesByFile, isExcluded, type PathOptions, settingsFor } from "./settings.ts";

/** A file, with what decides how it is read. */
export interface ConfiguredFile {
  readonly path: string;
  /** The widest scanned path that takes it in. The files of a group share an inferred dialect. */
  readonly group: string;
  readonly settings: FileSettings;
}

export interface LoadedFile extends FileText {
  /** Why there is no text. */
  readonly problem?: string;
  /** The problem is that it is binary or huge, as data often is. */
  readonly isNotText?: boolean;
}

/** A larger file is a dump, not a query. It is a gap, and is not loaded. */
const MAX_FILE_MEGABYTES = 64;
/** A stray NUL costs only its statement. */
const MAX_NULS = 4;

/** Paths are from the project root. */
export class ScannedProject {
  readonly root: string;
  readonly files: ProjectFiles;
  readonly scanned: ScannedPaths;
  readonly configs: readonly LoadedConfig[];
  private readonly sharedSettings = new Map<string, FileSettings>();

  constructor(scanned: ScannedPaths, configs: readonly LoadedConfig[]) {
    this.root = scanned.root;
    this.files = scanned.files;
    this.scanned = scanned;
    this.configs = configs;
  }

  status(path: string): FileStatus | undefined {
    return this.files.status(resolve(this.root, path));
  }

  /** By `exclude` in lineage.yaml. A file that is named outright never is. */
  isExcluded(path: string): boolean {
    return !this.scanned.options.has(path) && isExcluded(path, this.configs);
  }

  configured(path: string): ConfiguredFile {
    const { scanned, configs } = this;
    // Options are inherited from the paths around, whichever was scanned first.
    const owners = scanned.ownersOf(path);
    const options: PathOptions = Object.assign({}, ...owners.map((owner) => scanned.options.get(owner)));
    const key = goesByFile(options, configs) ? path : `${owners}\0${posix.dirname(path)}`;
    const settings = getOrAdd(this.sharedSettings, key, () => settingsFor(path, options, configs));
    return { path, group: owners[0] ?? path, settings };
  }

  /** The files of --schema and of `schema`. Each is in the dialect of the SQL that it describes, wherever it lies. */
  schemaFiles(logs: readonly ImportedLog[]): ConfiguredFile[] {
    const listed = this.configs.flatMap((config) => listedPaths(config, "schema", this.files, this.root));
    const found = new Map<string, ConfiguredFile>();
    const add = (paths: readonly string[], group: string, { dialect, defaults }: FileSettings): void => {
      for (const path of [...paths, ...listed]) {
        const { encoding } = this.configured(path).settings;
        getOrAdd(found, path, () => ({ path, group, settings: { dialect, defaults, encoding } }));
      }
    };
    for (const [path, { schema = [] }] of [...this.scanned.options].sort(([a], [b]) => compareText(a, b))) {
      const { group, settings } = this.configured(this.status(path)?.isFolder ? posix.join(path, "_") : path);
      add(schema, group, settings);
    }
    for (const { name, dialect, schema } of logs) add(schema, name, { dialect, defaults: {} });
    return [...found.values()];
  }

  /** Throws where it cannot be read. */
  text(path: string, encoding: string | undefined): FileText {
    return textOf(this.files.read(resolve(this.root, path), path), encoding);
  }

  /** A file of code that cannot be read is a gap, and never stops a scan. */
  load(path: string, encoding: string | undefined): LoadedFile {
    const without = (problem: string, isNotText = true): LoadedFile => ({
      text: "",
      sha256: digest(problem),
      problem,
      isNotText,
    });
    if ((this.status(path)?.size ?? 0) > MAX_FILE_MEGABYTES * 2 ** 20)
      return without(`The file is over the limit of ${MAX_FILE_MEGABYTES} MB`);
    try {
      const loaded = this.text(path, encoding);
      const isBinary = loaded.text.slice(0, 8000).split("\0", MAX_NULS + 2).length > MAX_NULS + 1;
      return isBinary ? without("The file is not text, or is UTF-16 with no byte-order mark") : loaded;
    } catch (error) {
      if (error instanceof UnreadableFile) return without(error.message.replace(/\.$/, ""), false);
      throw error;
    }
  }

  /** A schema file that cannot be read would make the whole scan wrong. */
  loadSchema({ path, settings }: ConfiguredFile): FileText {
    try {
      return this.text(path, settings.encoding);
    } catch (error) {
      if (error instanceof UnreadableFile)
        error.message += " Restore this schema file, or take it out of lineage.yaml or `forget` it.";
      throw error;
    }
  }
}
