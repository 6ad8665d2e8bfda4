// Real PostgreSQL, in this process.

import { PGlite } from "@electric-sql/pglite";

let emptyCluster: Promise<Blob> | undefined;

async function createCluster() {
  const db = await PGlite.create();
  const files = await db.dumpDataDir("none");
  await db.close();
  return files;
}

/** A database of the caller's own, to close. It starts from a copy of an empty cluster, since making one takes seconds. */
export async function emptyPostgres(options = {}) {
  emptyCluster ??= createCluster();
  return PGlite.create({ ...options, loadDataDir: await emptyCluster });
}
