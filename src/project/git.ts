// Reading a repository's other versions, without touching its working tree or its index.

import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { InputError } from "../model/errors.ts";
import { fromRoot } from "./paths.ts";

export interface TreeFile {
  /** From the top of the repository. */
  readonly path: string;
  readonly id: string;
  readonly size: number;
  readonly isLink: boolean;
}

/** Null where git refuses. */
function git(folder: string, args: readonly string[], input?: string): Buffer | null {
  // A repository's own fsmonitor setting names a program, which must not be run.
  const { status, stdout, error } = spawnSync("git", ["-c", "core.fsmonitor=false", ...args], {
    cwd: folder,
    input,
    maxBuffer: 2 ** 31 - 1,
  });
  if ((error as NodeJS.ErrnoException | undefined)?.code === "ENOENT") return null;
  if (error) throw error;
  return status === 0 ? stdout : null;
}

/** The top of the work tree that a folder is in. */
export function repositoryOf(folder: string): string | undefined {
  if (existsSync(join(folder, ".git"))) return folder;
  return folder === dirname(folder) ? undefined : repositoryOf(dirname(folder));
}

/** Absolute paths of the files in a folder that git tracks. */
export function trackedFiles(folder: string): string[] {
  const names = git(folder, ["ls-files", "-z"])?.toString().split("\0") ?? [];
  return names.filter(Boolean).map((name) => resolve(folder, name));
}

/** Turns a path from the project root into one from the top of its repository. */
export function repositoryPaths(root: string): (path: string) => string {
  const top = repositoryOf(root) ?? root;
  return (path) => fromRoot(top, resolve(root, path));
}

/** `main...` is the commit where this branch left main, as for `git diff`. */
export function commitOf(repository: string, ref: string): string {
  if (!git(repository, ["rev-parse", "--git-dir"]))
    throw new InputError(`git cannot read ${repository}, or is not installed. diff compares with a commit.`);
  const base = /^(.+)\.\.\.(?:HEAD)?$/.exec(ref)?.[1];
  const found = git(repository, ["rev-parse", "--verify", "--quiet", "--end-of-options", `${base ?? ref}^{commit}`])
    ?.toString()
    .trim();
  if (!found)
    throw new InputError(
      `git knows no commit called ${base ?? ref}. Check the name; in CI, fetch it first (fetch-depth: 0).`,
    );
  const commit = base === undefined ? found : git(repository, ["merge-base", found, "HEAD"])?.toString().trim();
  if (!commit)
    throw new InputError(`${base} and HEAD have no commit in common. In CI, fetch the whole history (fetch-depth: 0).`);
  return commit;
}

export function filesAt(repository: string, commit: string): TreeFile[] {
  const entries = git(repository, ["ls-tree", "-r", "-z", "--long", commit])?.toString().split("\0") ?? [];
  return entries.flatMap((entry) => {
    const [, mode, id = "", size, path = ""] = /^(\d+) blob (\w+) +(\S+)\t(.*)$/s.exec(entry) ?? [];
    return mode ? [{ path, id, size: Number(size) || 0, isLink: mode === "120000" }] : [];
  });
}

/** The bytes as committed: no filter of the repository's is run. */
export function* blobsOf(repository: string, files: readonly TreeFile[]): Generator<readonly [TreeFile, Buffer]> {
  const output = git(repository, ["cat-file", "--batch"], files.map(({ id }) => `${id}\n`).join("")) ?? Buffer.alloc(0);
  let at = 0;
  for (const file of files) {
    const start = output.indexOf("\n", at) + 1;
    const size = Number(/ blob (\d+)\n/.exec(output.toString("latin1", at, start))?.[1]);
    if (Number.isNaN(size))
      throw new InputError(`git does not have the contents of ${file.path} at that commit. Fetch it in full.`);
    yield [file, output.subarray(start, start + size)];
    at = start + size + 1;
  }
}

/** The current commit, and whether any of `files` differs from it or is not in it. */
export function headOf(folder: string, files: readonly string[]): { commit: string; dirty: boolean } | undefined {
  const commit = git(folder, ["rev-parse", "--verify", "--quiet", "HEAD"])?.toString().trim();
  if (!commit) return undefined;
  const status = ["--no-optional-locks", "--literal-pathspecs", "status", "--porcelain", "--ignored", "--", ...files];
  return { commit, dirty: files.length > 0 && git(folder, status)?.length !== 0 };
}

export function isIgnored(folder: string, file: string): boolean {
  return git(folder, ["check-ignore", "--quiet", "--", file]) !== null;
}

export function isTracked(file: string): boolean {
  return git(dirname(file), ["--literal-pathspecs", "ls-files", "--error-unmatch", "--", basename(file)]) !== null;
}
