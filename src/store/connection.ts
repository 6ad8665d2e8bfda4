// Opening the store, and turning SQLite's failures into causes that a user can act on.

import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import Database from "better-sqlite3";
import { InputError } from "../model/errors.ts";
import { STORE_FOLDER } from "../project/location.ts";
import { APPLICATION_ID, MIGRATIONS, type Migration, SCHEMA } from "./schema.ts";

export type Connection = Database.Database;

const LOCK_WAIT_MS = 3000;

/** Another command is writing the store, so trying again may work. */
export class StoreInUse extends InputError {}

const NOT_OURS = "is not a lineage store. Choose another file with --db";
const CAUSES: readonly (readonly [RegExp, string])[] = [
  [/^SQLITE_NOTADB/, NOT_OURS],
  [
    /Could not locate the bindings file|^ERR_DLOPEN_FAILED/,
    "cannot be opened, because better-sqlite3 is not built for this Node. Allow its install script, and run `npm rebuild better-sqlite3` where lineage is installed",
  ],
  [/^SQLITE_(?:CORRUPT|ERROR no such (?:table|column))/, "is damaged. Delete it, then scan and import again"],
  // A damaged row can claim to be of any length.
  [/^SQLITE_(?:NOMEM|TOOBIG)/, "needs more memory than there is. If memory is not short, the file is damaged"],
  [
    /^(?:SQLITE_(?:FULL|IOERR_(?:WRITE|SHMSIZE))|ENOSPC|EDQUOT|EFBIG)/,
    "cannot be written, because the disk or your quota is full. Free some space and try again",
  ],
  [
    /^(?:SQLITE_(?:READONLY|CANTOPEN|PERM|IOERR)|EACCES|EROFS|ENOTDIR|EEXIST|EPERM)/,
    "cannot be opened or written. Check its permissions and its folder's, or choose another file with --db",
  ],
];

/** The error to show for a failure while using the store at `path`. */
export function explained(error: unknown, path: string): unknown {
  const { code, message } = error as NodeJS.ErrnoException;
  if (/^SQLITE_(?:BUSY|LOCKED)/.test(code ?? ""))
    return new StoreInUse(`${path} is locked by another process. Try again when that has finished.`);
  const cause = CAUSES.find(([pattern]) => pattern.test(`${code} ${message}`))?.[1];
  return cause ? new InputError(`${path} ${cause}.`) : error;
}

/** Opens a store, creating it if need be, and brings it to the current format. */
export function connect(path: string, migrations: readonly Migration[] = MIGRATIONS): Connection {
  let db: Connection | undefined;
  try {
    if (!existsSync(path)) createFolder(dirname(path));
    db = new Database(path, { timeout: LOCK_WAIT_MS });
    if (formatOf(db, path, migrations.length + 1) <= migrations.length) migrate(db, path, migrations);
    db.pragma("synchronous = NORMAL");
    return db;
  } catch (error) {
    db?.close();
    throw explained(error, path);
  }
}

export function createFolder(folder: string): void {
  mkdirSync(folder, { recursive: true });
  if (basename(folder) === STORE_FOLDER) replaceFile(join(folder, ".gitignore"), "*\n");
}

/** A repository may hold a link where the file goes, which must not be written through. */
export function replaceFile(path: string, text: string): void {
  rmSync(path, { force: true });
  writeFileSync(path, text);
}

function formatOf(db: Connection, path: string, newest: number): number {
  const owner = db.pragma("application_id", { simple: true });
  const isEmpty = owner === 0 && db.prepare("SELECT 1 FROM sqlite_schema").get() === undefined;
  if (owner !== APPLICATION_ID && !isEmpty) throw new InputError(`${path} ${NOT_OURS}.`);
  const format = isEmpty ? 0 : (db.pragma("user_version", { simple: true }) as number);
  if (format > newest)
    throw new InputError(
      `${path} has format ${format}, and this version of lineage reads up to ${newest}. Upgrade lineage.`,
    );
  return format;
}

function migrate(db: Connection, path: string, migrations: readonly Migration[]): void {
  db.pragma("page_size = 16384");
  // Readers go on while a scan writes.
  db.pragma("journal_mode = WAL");
  // A migration may replace a table that others refer to.
  db.pragma("foreign_keys = OFF");
  db.transaction(() => {
    // Another process may have migrated it while this one waited for the lock.
    const format = formatOf(db, path, migrations.length + 1);
    if (format === 0) db.exec(SCHEMA);
    else for (const migration of migrations.slice(format - 1)) migration(db);
    db.pragma(`application_id = ${APPLICATION_ID}`);
    db.pragma(`user_version = ${migrations.length + 1}`);
  }).immediate();
  db.pragma("foreign_keys = ON");
}

export function latestSnapshot(db: Connection, path: string): { snapshot: number; root: string } | undefined {
  const row = db
    .prepare<[], { id: number; root: string }>("SELECT id, root FROM snapshots ORDER BY id DESC LIMIT 1")
    .get();
  return row && { snapshot: row.id, root: resolve(dirname(path), row.root) };
}
