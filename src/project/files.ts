// The one way to a project's files, so that a commit is read like the disk.

import { join, resolve } from "node:path";
import { hasMagic } from "glob";
import { Minimatch } from "minimatch";
import type { Bounds } from "./bounds.ts";
import { STORE_FOLDER } from "./location.ts";
import { fromRoot, isInside } from "./paths.ts";

export interface FileStatus {
  readonly isFolder: boolean;
  readonly size: number;
  /** It changes whenever the contents do. Undefined where the file is too new for that to be sure. */
  readonly stamp: string | undefined;
}

export interface FolderEntry {
  readonly name: string;
  readonly kind: "file" | "folder" | "link";
}

/** Paths are absolute. */
export interface ProjectFiles {
  /** Nothing outside them is listed or read. */
  readonly bounds: Bounds;
  /** Follows links. Undefined where nothing is there. */
  status(path: string): FileStatus | undefined;
  /** The path with its links resolved. */
  realPath(path: string): string;
  /** Undefined for a folder that may not be listed. */
  list(folder: string): readonly FolderEntry[] | undefined;
  /** Throws an InputError that calls the file `shown`. */
  read(path: string, shown: string): Buffer;
  /** Those of `paths`, which were found under `folder`, that git ignores. */
  ignoredAmong(paths: readonly string[], folder: string): ReadonlySet<string>;
}

export interface FolderContents {
  readonly files: string[];
  /** Folders that may not be listed. */
  readonly closed: string[];
  /** Each node_modules, which is not entered. */
  readonly packages: string[];
}

/** Everything below a folder, at any depth that `enters` allows. */
export function contentsOf(
  files: ProjectFiles,
  top: string,
  enters: (folder: string) => boolean = () => true,
): FolderContents {
  const contents: FolderContents = { files: [], closed: [], packages: [] };
  const walked = [files.realPath(top)];
  const folders = files.status(top)?.isFolder ? [top] : [];
  // A link into a folder that is being walked, or around one, leads only to files that are found anyway.
  const leadsToNew = (link: string): boolean => {
    const target = files.realPath(link);
    return !walked.some((seen) => isInside(target, seen) || isInside(seen, target)) && walked.push(target) > 0;
  };
  for (const folder of folders) {
    const entries = files.list(folder);
    if (!entries) contents.closed.push(folder);
    for (const { name, kind } of entries ?? []) {
      const path = join(folder, name);
      if (kind === "file" || (kind === "link" && !files.status(path)?.isFolder)) contents.files.push(path);
      else if (name === "node_modules") contents.packages.push(path);
      else if (name !== ".git" && name !== STORE_FOLDER && enters(path) && (kind === "folder" || leadsToNew(path)))
        folders.push(path);
    }
  }
  return contents;
}

export function isPattern(path: string): boolean {
  return hasMagic(path, { magicalBraces: true });
}

/** The files and folders that a glob pattern matches, in order. The pattern starts at `folder`, with forward slashes. */
export function pathsMatching(files: ProjectFiles, folder: string, pattern: string): string[] {
  const parts = pattern.split("/");
  const fixed = parts.findIndex((part) => part.includes("{") || isPattern(part));
  const top = resolve(folder, parts.slice(0, fixed).join("/"));
  const matcher = new Minimatch(parts.slice(fixed).join("/"));
  const folders: string[] = [];
  const inside = contentsOf(
    files,
    top,
    (inner) => folders.push(inner) > 0 && matcher.match(fromRoot(top, inner), true),
  );
  return [...folders, ...inside.files].filter((path) => matcher.match(fromRoot(top, path))).sort();
}
