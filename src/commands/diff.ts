// The working tree against a commit. Each is scanned into a copy of the store, so both have its paths and its logs.

import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { getOrAdd } from "../model/collections.ts";
import { InputError } from "../model/errors.ts";
import { codeOwners } from "../project/codeowners.ts";
import { CommitFiles } from "../project/commit-files.ts";
import type { ProjectFiles } from "../project/files.ts";
import { commitOf, repositoryOf } from "../project/git.ts";
import { findProject, type ProjectOptions } from "../project/location.ts";
import { inTemporaryFolder } from "../project/temporary-folder.ts";
import { diff as compare, type Diff } from "../questions/diff/diff.ts";
import { SOURCES } from "../sources/index.ts";
import { readingStore, type StoreReader } from "../store/reader.ts";
import { copyStore } from "../store/writer.ts";
import { absentTables } from "./absent-tables.ts";
import { requireOwnStore } from "./own-store.ts";
import { scanInto } from "./scan.ts";
import type { StoreTarget } from "./update-store.ts";

/** Neither the working tree nor the store is changed. */
export async function diff(ref: string, options: ProjectOptions = {}): Promise<Diff> {
  return diffIn(findProject(options), ref);
}

export async function diffIn(target: StoreTarget, ref: string): Promise<Diff> {
  const root = requireOwnStore(target);
  const repository = repositoryOf(root);
  if (repository === undefined)
    throw new InputError(`${root} is not in a git repository. diff compares with a commit.`);
  const commit = commitOf(repository, ref);
  return inTemporaryFolder(async (folder) => {
    const [oldDb, newDb] = [join(folder, "before.db"), join(folder, "after.db")];
    if (existsSync(target.db)) await copyStore(target.db, newDb);
    const { setUp, acceptances } = await scanInto({ ...target, root, db: newDb });
    await copyStore(newDb, oldDb);
    const lent = [...setUp, ...readingStore(newDb, (store) => takenAsNow(store, root, repository))];
    const filesOf = (disk: ProjectFiles): ProjectFiles =>
      new CommitFiles(
        repository,
        commit,
        disk,
        lent.map((path) => resolve(root, path)),
      );
    await scanInto({ ...target, root, db: oldDb, filesOf }).catch((error) => {
      throw error instanceof InputError ? new InputError(`At ${ref}: ${error.message}`) : error;
    });
    const [old = [], current = []] = [oldDb, newDb].map((db) => readingStore(db, (store) => store.scripts()));
    for (const [version, absent] of [
      [{ db: oldDb, filesOf }, absentTables(old, current)],
      [{ db: newDb }, absentTables(current, old)],
    ] as const)
      if (absent) await scanInto({ ...target, ...version, root, sources: [...(target.sources ?? SOURCES), absent] });
    return readingStore(oldDb, (before) =>
      readingStore(newDb, (after) => compare(before, after, codeOwners(root), acceptances)),
    );
  });
}

/** The files that are taken as they are now where the commit lacks them: settings, and the SQL of a nested repository. */
function takenAsNow(store: StoreReader, root: string, repository: string): string[] {
  const repositories = new Map<string, string | undefined>();
  const isNested = (folder: string): boolean =>
    getOrAdd(repositories, folder, () => repositoryOf(folder)) !== repository;
  return store
    .files()
    .filter(({ path, kind }) => kind !== "sql" || isNested(dirname(resolve(root, path))))
    .map(({ path }) => path);
}
