// What the project's other files say of an export or a load: that the loaded file is kept here, or that a script runs both.

import { basename, dirname, join } from "node:path";
import { getOrAdd } from "../model/collections.ts";
import { DiskFiles } from "./disk-files.ts";
import { contentsOf } from "./files.ts";
import { fromRoot, isInside } from "./paths.ts";

const RUNNER = /(?:\.(?:sh|bash|bat|cmd|ps1|mk|py|ya?ml|p?sql)|[/\\](?:makefile|justfile))$/i;
const MAX_RUNNER_BYTES = 1 << 20;
/** The runner waits here, so a person may be at work on the file. */
const PAUSE = /^\s*(?:read\s|pause\b|\\prompt\b)|\binput\(|\bRead-Host\b/im;

export class TransferFiles {
  private readonly root: string;
  private readonly files: DiskFiles;
  private runners: readonly string[] | undefined;
  private readonly texts = new Map<string, string>();

  constructor(root: string) {
    this.root = root;
    this.files = new DiskFiles(root);
  }

  /** The project's file that a script means by a path. It may be run from any folder above it, or inside a container. */
  keptFile(written: string, script: string): string | undefined {
    if (/^(?:\w{2,}:|@)/.test(written)) return undefined;
    const parts = written.split(/[/\\]/);
    for (const tail of parts.map((_, at) => parts.slice(at))) {
      for (let folder = dirname(join(this.root, script)); isInside(folder, this.root); folder = dirname(folder)) {
        const path = join(folder, ...tail);
        if (isInside(path, this.root) && this.files.status(path)?.isFolder === false)
          return this.files.ignoredAmong([path], this.root).size === 0 ? fromRoot(this.root, path) : undefined;
        if (folder === this.root) break;
      }
    }
    return undefined;
  }

  /** True where some file runs one script and then the other, with no pause between. */
  runsInTurn(first: string, second: string): boolean {
    const nameOf = (path: string): string =>
      path
        .split("/")
        .slice(basename(first) === basename(second) ? -2 : -1)
        .join("/");
    this.runners ??= contentsOf(this.files, this.root).files.filter(
      (path) => RUNNER.test(path) && (this.files.status(path)?.size ?? 0) < MAX_RUNNER_BYTES,
    );
    return this.runners.some((path) => {
      const text = getOrAdd(this.texts, path, () => this.textOf(path));
      const from = text.indexOf(nameOf(first));
      const to = from < 0 ? -1 : text.indexOf(nameOf(second), from + nameOf(first).length);
      return to >= 0 && !PAUSE.test(text.slice(from, to));
    });
  }

  private textOf(path: string): string {
    try {
      return this.files
        .read(path, path)
        .toString()
        .replace(/^\s*(?:#|--).*/gm, "");
    } catch {
      // A file that cannot be read leaves the pair suspected.
      return "";
    }
  }
}
