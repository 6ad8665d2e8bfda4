// A project's files as a commit has them, read from git and never written out.

import { basename, dirname, extname, join, resolve } from "node:path";
import { getOrAdd, groupBy } from "../model/collections.ts";
import { readFailure } from "../text/read-file.ts";
import type { Bounds } from "./bounds.ts";
import type { FileStatus, FolderEntry, ProjectFiles } from "./files.ts";
import { blobsOf, filesAt, type TreeFile } from "./git.ts";
import { isInside } from "./paths.ts";

/** A larger file is fetched only when it is asked for. */
const MOST_BYTES_AHEAD = 1 << 20;
const MOST_LINKS = 40;

export class CommitFiles implements ProjectFiles {
  readonly bounds: Bounds;
  private readonly repository: string;
  private readonly disk: ProjectFiles;
  private readonly tree: ReadonlyMap<string, TreeFile>;
  private readonly folders = new Map<string, Map<string, FolderEntry>>();
  private readonly borrowed: ReadonlySet<string>;
  /** Starting git costs as much as reading a thousand files, so all those with one ending are fetched together. */
  private readonly unfetched: Map<string, TreeFile[]>;
  private readonly blobs = new Map<string, Buffer>();

  /** `wanted` are files and folders that are taken from the disk if the commit lacks them. So is all outside the repository. */
  constructor(repository: string, commit: string, disk: ProjectFiles, wanted: readonly string[]) {
    this.repository = repository;
    this.disk = disk;
    this.bounds = disk.bounds;
    const files = filesAt(repository, commit).filter(({ path }) => !path.split("/").includes(".."));
    this.tree = new Map(files.map((file) => [join(repository, file.path), file]));
    this.folders.set(repository, new Map());
    for (const [path, { isLink }] of this.tree) this.enter(path, isLink ? "link" : "file");
    this.borrowed = new Set(
      wanted.filter((path) => this.isInRepository(path) && !this.tree.has(path) && !this.folders.has(path)),
    );
    for (const path of this.borrowed) this.enter(path, disk.status(path)?.isFolder ? "folder" : "file");
    this.unfetched = groupBy(
      files.filter(({ size }) => size <= MOST_BYTES_AHEAD),
      ({ path }) => extname(path),
    );
  }

  status(path: string): FileStatus | undefined {
    const real = this.realPath(path);
    if (this.isOnDisk(real)) return this.disk.status(real);
    const file = this.tree.get(real);
    if (file) return { isFolder: false, size: file.size, stamp: file.id };
    return this.folders.has(real) ? { isFolder: true, size: 0, stamp: undefined } : undefined;
  }

  realPath(path: string, links = 0): string {
    if (!this.isInRepository(path) || links > MOST_LINKS) return path;
    const folder = this.realPath(dirname(path), links);
    const own = join(folder, basename(path));
    const file = this.tree.get(own);
    return file?.isLink ? this.realPath(resolve(folder, this.bytesOf(file).toString()), links + 1) : own;
  }

  list(folder: string): readonly FolderEntry[] | undefined {
    const real = this.realPath(folder);
    return this.isOnDisk(real) ? this.disk.list(real) : [...(this.folders.get(real)?.values() ?? [])];
  }

  read(path: string, shown: string): Buffer {
    const real = this.realPath(path);
    if (this.isOnDisk(real)) return this.disk.read(real, shown);
    const file = this.tree.get(real);
    if (!file || file.isLink) throw readFailure({ code: file ? "ELOOP" : "ENOENT" }, shown);
    return this.bytesOf(file);
  }

  ignoredAmong(paths: readonly string[], folder: string): ReadonlySet<string> {
    return this.disk.ignoredAmong(
      paths.filter((path) => this.isOnDisk(path)),
      folder,
    );
  }

  private isInRepository(path: string): boolean {
    return path !== this.repository && isInside(path, this.repository);
  }

  private isOnDisk(path: string): boolean {
    if (!this.isInRepository(path)) return path !== this.repository;
    return this.borrowed.has(path) || this.isOnDisk(dirname(path));
  }

  private enter(path: string, kind: FolderEntry["kind"]): void {
    const [folder, name] = [dirname(path), basename(path)];
    if (!this.folders.has(folder)) this.enter(folder, "folder");
    getOrAdd(this.folders, folder, () => new Map()).set(name, { name, kind });
  }

  private bytesOf(file: TreeFile): Buffer {
    if (!this.blobs.has(file.id)) {
      const ending = extname(file.path);
      for (const [{ id }, bytes] of blobsOf(this.repository, [file, ...(this.unfetched.get(ending) ?? [])]))
        this.blobs.set(id, bytes);
      this.unfetched.delete(ending);
    }
    return this.blobs.get(file.id) as Buffer;
  }
}
