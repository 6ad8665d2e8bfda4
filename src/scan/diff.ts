// The working tree against a commit. Each is scanned into a copy of the store, so both have its paths and its logs.

import { cpSync, existsSync, lstatSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join, parse, relative, resolve } from "node:path";
import type { Version } from "../graph/changes.ts";
import { diff as compare, type Diff } from "../graph/diff.ts";
import { getOrAdd } from "../model/collections.ts";
import { InputError } from "../model/errors.ts";
import { codeOwners } from "../sources/codeowners.ts";
import { isInside, SQL_FILE } from "../sources/files/find.ts";
import { commitOf, contentsOf, filesAt, repositoryOf, type TreeFile } from "../sources/git.ts";
import { findProject, type ProjectOptions } from "../sources/project.ts";
import { readText } from "../sources/read-file.ts";
import { StoreReader } from "../store/reader.ts";
import { copyTo } from "../store/writer.ts";
import { scan } from "./scan.ts";
import { inTemporaryFolder } from "./temporary.ts";

/** What a scan may read besides SQL: settings, declarations, schemas and seeds. */
const MAY_BE_READ = /\.(?:ya?ml|csv|tsv|txt|json|jsonl|ndjson|xlsx|py|jinja2?|j2|dbtignore)$/i;
/** A larger one is data, unless the working tree's scan has read it. */
const MAX_OTHER_BYTES = 8 << 20;

/** Neither the working tree nor the store is changed. */
export async function diff(ref: string, options: ProjectOptions = {}): Promise<Diff> {
  const project = findProject(options);
  return inTemporaryFolder(async (folder) => {
    const [oldDb, newDb] = [join(folder, "before.db"), join(folder, "after.db")];
    const storedRoot = existsSync(project.db) ? await copyTo(project.db, newDb) : undefined;
    const root = storedRoot && existsSync(storedRoot) ? storedRoot : project.root;
    const repository = repositoryOf(root);
    if (repository === undefined)
      throw new InputError(`${root} is not in a git repository, or git is not installed. diff compares with a commit.`);
    const commit = commitOf(repository, ref);
    const { dbt } = await scan({ cwd: root, root, db: newDb });
    await copyTo(newDb, oldDb);
    const readers: StoreReader[] = [];
    const open = (db: string, at: string): Version & { readonly graph: StoreReader } => {
      const graph = new StoreReader(db);
      readers.push(graph);
      return {
        graph,
        files: graph.files().flatMap(({ path, kind }) => (kind === "config" ? [] : [path])),
        routines: graph.routines(),
        linesOf: (file) =>
          existsSync(resolve(at, file)) ? readText(resolve(at, file), file).text.split(/\r\n?|\n/) : [],
      };
    };
    try {
      const after = open(newDb, root);
      // The copy has the shape of the whole disk, so that a path that leads out of the repository stays inside it.
      const mirrored = (path: string): string => join(folder, "tree", relative(parse(path).root, path));
      layOut(
        repository,
        commit,
        after.graph.files().map(({ path, kind }) => ({ kind, path: resolve(root, path) })),
        mirrored,
      );
      for (const path of dbt.flatMap(({ setUp }) => setUp).map((path) => resolve(root, path)))
        if (!existsSync(mirrored(path))) cpSync(path, mirrored(path), { recursive: true, filter: mayBeRead });
      await scanOld(mirrored(root), oldDb, ref);
      return compare(open(oldDb, mirrored(root)), after, codeOwners(root));
    } finally {
      for (const reader of readers) reader.close();
    }
  });
}

function mayBeRead(path: string): boolean {
  const stats = lstatSync(path);
  return stats.isDirectory() || (stats.isFile() && (SQL_FILE.test(path) || MAY_BE_READ.test(path)));
}

/** `inputs` are the files that the working tree's scan read. */
function layOut(
  repository: string,
  commit: string,
  inputs: readonly { path: string; kind: string }[],
  mirrored: (path: string) => string,
): void {
  const read = new Set(inputs.map(({ path }) => path));
  const isWanted = ({ path, size, isLink }: TreeFile): boolean =>
    !path.split("/").includes("..") &&
    (isLink ||
      SQL_FILE.test(path) ||
      read.has(join(repository, path)) ||
      (MAY_BE_READ.test(path) && size <= MAX_OTHER_BYTES));
  const links: (readonly [string, string])[] = [];
  mkdirSync(mirrored(repository), { recursive: true });
  for (const [{ path, isLink }, bytes] of contentsOf(repository, filesAt(repository, commit).filter(isWanted))) {
    const original = join(repository, path);
    mkdirSync(dirname(mirrored(original)), { recursive: true });
    if (isLink) links.push([mirrored(resolve(dirname(original), bytes.toString())), mirrored(original)]);
    else writeFileSync(mirrored(original), bytes);
  }
  for (const [target, link] of links) if (existsSync(target) && !existsSync(link)) symlinkSync(target, link);
  // What the commit cannot have a version of is taken as it is now: settings that are new, and files of other repositories.
  const isForeign = (path: string): boolean =>
    !isInside(path, repository) || repositoryOf(dirname(path)) !== repository;
  const foreign = new Map<string, boolean>();
  for (const { path, kind } of inputs) {
    if (existsSync(mirrored(path)) || !existsSync(path)) continue;
    if (kind !== "sql" || getOrAdd(foreign, dirname(path), () => isForeign(path)))
      cpSync(path, mirrored(path), { dereference: true });
  }
}

async function scanOld(root: string, db: string, ref: string): Promise<void> {
  mkdirSync(root, { recursive: true });
  try {
    await scan({ cwd: root, root, db, mayLackPaths: true });
  } catch (error) {
    throw error instanceof InputError ? new InputError(`At ${ref}: ${error.message}`) : error;
  }
}
