// For the commands that pass judgement on this project, which they must never do from another's store or an old graph.

import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { InputError } from "../model/errors.ts";
import { realPathOf } from "../project/bounds.ts";
import { repositoryOf } from "../project/git.ts";
import {
  defaultStore,
  findProject,
  markedFolder,
  type ProjectLocation,
  type ProjectOptions,
} from "../project/location.ts";
import { isInside } from "../project/paths.ts";
import { readingStore } from "../store/reader.ts";
import { scanInto } from "./scan.ts";
import { updateStore } from "./update-store.ts";

/** Scans first. A store that holds only logs gains no scanned path. */
export async function bringUpToDate(options: ProjectOptions): Promise<void> {
  const location = findProject(options);
  requireOwnStore(location);
  const evidence = existsSync(location.db) ? readingStore(location.db, (store) => store.evidence()) : undefined;
  if (evidence?.files === 0 && evidence.logs.length > 0) await updateStore(location, "scan", () => ({}));
  else await scanInto(location);
}

/** Gives the project's root. A store is this folder's if it was made here, or for a folder around it in the same checkout. */
export function requireOwnStore({ cwd, root, db }: ProjectLocation): string {
  if (!existsSync(db)) return root;
  const [madeFor, scanned] = readingStore(db, (store) => [store.root(), store.scannedPaths()] as const);
  if (madeFor === undefined || !existsSync(madeFor)) return root;
  const here = realPathOf(cwd);
  const isAround = (folder: string): boolean => isInside(here, folder) && repositoryOf(folder) === repositoryOf(here);
  const folders = [...scanned, ...(markedFolder(cwd) ? [] : ["."])].map((path) => realPathOf(resolve(madeFor, path)));
  if (realPathOf(madeFor) === realPathOf(root) || (db !== defaultStore(root) && folders.some(isAround))) return madeFor;
  throw new InputError(
    `${db} was made for another folder, ${madeFor}. Run the command there, or give this folder a store of its own.`,
  );
}
