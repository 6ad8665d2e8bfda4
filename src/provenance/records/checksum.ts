import { createHash } from "node:crypto";
import { createReadStream, existsSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { globSync } from "glob";
import { readFailure } from "../../text/read-file.ts";

/** The SHA-256 of a file's bytes or, for a folder, of its files' paths and checksums. `file` is from the root. */
export async function checksumOf(root: string, file: string): Promise<string> {
  const path = resolve(root, file);
  const hash = createHash("sha256");
  try {
    if (statSync(path).isDirectory()) {
      for (const inner of globSync("**", { cwd: path, nodir: true, posix: true }).sort())
        hash.update(`${await checksumOf(root, join(file, inner))}  ${inner}\n`);
    } else for await (const chunk of createReadStream(path, { highWaterMark: 1 << 20 })) hash.update(chunk);
  } catch (error) {
    throw readFailure(error, file);
  }
  return hash.digest("hex");
}

/** It changes with any write to a file, to a folder's files or to a database's log, even one of the same bytes. */
export function writeStampOf(root: string, file: string): string {
  const path = resolve(root, file);
  const logs = [`${path}-wal`, `${path}.wal`];
  const stamps = [path, ...logs, ...globSync("**", { cwd: path, nodir: true, absolute: true }).sort()].map((one) => {
    const stats = existsSync(one) ? statSync(one, { bigint: true }) : undefined;
    // Reading a database makes an empty log too.
    return stats && (stats.size > 0 || !logs.includes(one)) ? `${stats.ino} ${stats.size} ${stats.ctimeNs}` : "";
  });
  return stamps.join();
}

/** SQLite keeps its latest changes beside the file until a checkpoint, so the file's own bytes are not the data. */
export function hasPendingWrites(root: string, file: string): boolean {
  return (statSync(resolve(root, `${file}-wal`), { throwIfNoEntry: false })?.size ?? 0) > 0;
}
