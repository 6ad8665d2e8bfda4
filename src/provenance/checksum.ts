import { createHash } from "node:crypto";
import { createReadStream, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { globSync } from "glob";
import { readFailure } from "../sources/read-file.ts";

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

/** SQLite keeps its latest changes beside the file until a checkpoint, so the file's own bytes are not the data. */
export function hasPendingWrites(root: string, file: string): boolean {
  return (statSync(resolve(root, `${file}-wal`), { throwIfNoEntry: false })?.size ?? 0) > 0;
}
