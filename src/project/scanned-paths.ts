// The paths that a store remembers, and the files that they take in.

import { isAbsolute, posix, resolve } from "node:path";
import { minimatch } from "minimatch";
import { compareText, getOrAdd, unique } from "../model/collections.ts";
import { contentsOf, type FolderContents, isPattern, type ProjectFiles, pathsMatching } from "./files.ts";
import { CONFIG_NAMES } from "./location.ts";
import { fromRoot, isInside } from "./paths.ts";
import type { PathOptions } from "./settings.ts";

/** Paths are from the project root, in order. */
export interface FoundPaths {
  readonly paths: readonly string[];
  /** Those that were wanted, and that git ignores. */
  readonly ignored: readonly string[];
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

/** The files and folders that a scanned path stands for, as absolute paths. */
export function expanded(files: ProjectFiles, root: string, scanned: string): string[] {
  const path = resolve(root, scanned);
  return files.status(path) ? [path] : isPattern(scanned) ? pathsMatching(files, root, scanned) : [];
}

/** All that belongs to the project: the scanned paths, and the folder of each lineage.yaml. None is inside another. */
export function projectPaths(root: string, scanned: readonly string[], configs: readonly string[]): string[] {
  const folders = configs.filter((path) => CONFIG_NAMES.includes(posix.basename(path))).map(posix.dirname);
  const all = unique([...folders, ...scanned]).sort(compareText);
  return all.filter((path) => !all.some((other) => other !== path && covers(root, other, path)));
}

export class ScannedPaths {
  readonly root: string;
  readonly files: ProjectFiles;
  /** Every path in the graph, from the root, with what the command line said about it. */
  readonly options: ReadonlyMap<string, PathOptions>;
  /** Those that this command looks at afresh. A path inside one is among them: it may name a file that git ignores. */
  readonly scanning: readonly string[];
  /** Files that are a scanned path themselves. They are read whatever their names, and whatever would leave them out. */
  readonly named: readonly string[];
  private readonly matched: string[] = [];
  private readonly folders = new Map<string, FolderContents>();

  constructor(root: string, files: ProjectFiles, options: ReadonlyMap<string, PathOptions>, asked: readonly string[]) {
    this.root = root;
    this.files = files;
    this.options = options;
    this.scanning = [...options.keys()].filter((path) => asked.some((other) => covers(root, other, path)));
    for (const path of this.scanning.flatMap((scanned) => expanded(files, root, scanned))) {
      if (files.status(path)?.isFolder) getOrAdd(this.folders, path, () => contentsOf(files, path));
      else this.matched.push(fromRoot(root, path));
    }
    this.named = this.matched.filter((path) => options.has(path));
  }

  /** The files under the paths being scanned whose names fit. */
  find(name: RegExp): FoundPaths {
    return this.gather(
      ({ files }) => files.filter((file) => name.test(file)),
      this.matched.filter((path) => name.test(path)),
    );
  }

  /** Folders under the paths being scanned that may not be listed. */
  closedFolders(): FoundPaths {
    return this.gather(({ closed }) => closed);
  }

  packageFolders(): string[] {
    return [...this.folders.values()].flatMap(({ packages }) => packages.map((path) => fromRoot(this.root, path)));
  }

  /** The scanned paths that take in a file, widest first. */
  ownersOf(file: string): string[] {
    const { root } = this;
    return [...this.options.keys()]
      .filter((path) => covers(root, path, file))
      .sort((a, b) => resolve(root, a).length - resolve(root, b).length || compareText(a, b));
  }

  /** True for a file that is in the graph through a path which this command does not look at. */
  isHeld(file: string): boolean {
    return !this.scanning.some((path) => covers(this.root, path, file)) && this.ownersOf(file).length > 0;
  }

  private gather(pick: (contents: FolderContents) => readonly string[], outright: readonly string[] = []): FoundPaths {
    const [paths, ignored] = [[...outright], [] as string[]];
    for (const [folder, contents] of this.folders) {
      const picked = pick(contents);
      const hidden = this.files.ignoredAmong(picked, folder);
      for (const path of picked) (hidden.has(path) ? ignored : paths).push(fromRoot(this.root, path));
    }
    const found = new Set(paths.sort(compareText));
    return { paths: [...found], ignored: unique(ignored.filter((path) => !found.has(path))).sort(compareText) };
  }
}
