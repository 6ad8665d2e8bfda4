// A project's files as they are now.

import { readdirSync, statSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import ignore, { type Ignore } from "ignore";
import { getOrAdd } from "../model/collections.ts";
import { readBytes, textOf, UnreadableFile } from "../text/read-file.ts";
import { Bounds, realPathOf } from "./bounds.ts";
import type { FileStatus, FolderEntry, ProjectFiles } from "./files.ts";
import { trackedFiles } from "./git.ts";
import { isInside } from "./paths.ts";

/** The coarsest clock of a common file system. A second edit within one tick would leave a file's times as they are. */
const CLOCK_TICK_MS = 2000;

export class DiskFiles implements ProjectFiles {
  readonly bounds: Bounds;
  private readonly root: string;

  constructor(root: string, bounds = new Bounds(root)) {
    this.root = root;
    this.bounds = bounds;
  }

  status(path: string): FileStatus | undefined {
    try {
      const stats = statSync(path, { throwIfNoEntry: false });
      if (!stats) return undefined;
      // The change time cannot be set back, so an edit that keeps the size and the modified time still shows.
      const { size, mtimeMs, ctimeMs } = stats;
      const stamp = Date.now() - ctimeMs < CLOCK_TICK_MS ? undefined : `${size}:${mtimeMs}:${ctimeMs}`;
      return { isFolder: stats.isDirectory(), size, stamp };
    } catch {
      return undefined;
    }
  }

  realPath(path: string): string {
    return realPathOf(path);
  }

  list(folder: string): FolderEntry[] | undefined {
    try {
      if (!this.bounds.holds(folder)) return undefined;
      return readdirSync(folder, { withFileTypes: true }).map((entry) => ({
        name: entry.name,
        kind: entry.isDirectory() ? "folder" : entry.isSymbolicLink() ? "link" : "file",
      }));
    } catch {
      return undefined;
    }
  }

  read(path: string, shown: string): Buffer {
    if (this.bounds.holds(path)) return readBytes(path, shown);
    throw new UnreadableFile(
      `Cannot read ${shown}: it leads out of ${this.bounds.name}, and was not named on the command line.`,
    );
  }

  ignoredAmong(paths: readonly string[], folder: string): Set<string> {
    const ignored = new Set(paths.filter(this.gitignoreTest(folder)));
    if (ignored.size > 0) for (const file of trackedFiles(folder)) ignored.delete(file);
    return ignored;
  }

  private gitignoreTest(folder: string): (file: string) => boolean {
    const top = isInside(folder, this.root) ? this.root : folder;
    const rulesOf = new Map<string, Ignore | null>();
    const load = (directory: string): Ignore | null => {
      const path = join(directory, ".gitignore");
      const rules =
        this.status(path) && this.bounds.holds(path) ? ignore().add(textOf(this.read(path, path)).text) : null;
      // Rules that hide the very folder that was asked for do not apply.
      return directory !== folder && isInside(folder, directory) && rules?.ignores(`${relative(directory, folder)}/`)
        ? null
        : rules;
    };
    return (file) => {
      for (let directory = dirname(file); file !== folder; directory = dirname(directory)) {
        const verdict = getOrAdd(rulesOf, directory, () => load(directory))?.test(relative(directory, file));
        if (verdict?.ignored || verdict?.unignored) return verdict.ignored;
        if (directory === top || directory === dirname(directory)) break;
      }
      return false;
    };
  }
}
