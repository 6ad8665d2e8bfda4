// What a project may make us read or write. `check` and `diff` run on strangers' pull requests, so no link or setting
// in a repository may lead out of it.

import { lstatSync, readlinkSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve, sep } from "node:path";
import { InputError } from "../model/errors.ts";
import { repositoryOf } from "./git.ts";
import { isInside } from "./paths.ts";

/** As many as Linux follows. */
const MOST_LINKS = 40;

export class Bounds {
  /** "the repository", or "the project" where there is no git. */
  readonly name: string;
  readonly given: readonly string[];
  private readonly top: string;

  /** `given` are the real paths of files and folders that the user named, which may be anywhere. */
  constructor(root: string, given: readonly string[] = []) {
    const repository = repositoryOf(root);
    this.name = repository === undefined ? "the project" : "the repository";
    this.top = realPathOf(repository ?? root);
    this.given = given;
  }

  holds(path: string): boolean {
    const real = realPathOf(path);
    // In CI, .git/config holds the job's token.
    const isOwn = isInside(real, this.top) && !real.slice(this.top.length).toLowerCase().split(sep).includes(".git");
    return isOwn || this.given.some((folder) => isInside(real, folder));
  }
}

/** Gives the path back, unless a link would make a write to it land outside the project's bounds. */
export function writable(root: string, path: string): string {
  const bounds = new Bounds(root);
  if (bounds.holds(path)) return path;
  throw new InputError(`Cannot use ${path}: a link leads out of ${bounds.name}. Remove the link.`);
}

/** Where a path leads, even if nothing is there yet. */
export function realPathOf(path: string, links = 0): string {
  try {
    return realpathSync.native(path);
  } catch {
    if (path === dirname(path) || links > MOST_LINKS) return path;
    const folder = realPathOf(dirname(path), links);
    const own = join(folder, basename(path));
    return isLink(own) ? realPathOf(resolve(folder, readlinkSync(own)), links + 1) : own;
  }
}

function isLink(path: string): boolean {
  try {
    return lstatSync(path).isSymbolicLink();
  } catch {
    return false;
  }
}
