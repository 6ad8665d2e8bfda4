// The store's format. A change to a released format is a migration.

import type { Connection } from "./connection.ts";
import { toFormatTwo } from "./format-2/index.ts";

/** "LNGE", which tells our files from other SQLite databases. */
export const APPLICATION_ID = 0x4c4e4745;

/** Entry n takes a store from format n + 1 to the next. A released migration is never edited. */
export const MIGRATIONS: readonly Migration[] = [toFormatTwo];

export type Migration = (db: Connection) => void;

/** The tables of a new store. */
export const SCHEMA = `
  -- One for each scan that changed something. root is the project's folder, seen from the store's.
  CREATE TABLE snapshots (id INTEGER PRIMARY KEY, created_at TEXT NOT NULL, command TEXT NOT NULL, root TEXT NOT NULL);
  CREATE TABLE scan_paths (path TEXT PRIMARY KEY, options TEXT NOT NULL);
  -- Paths outside the repository that the user named, and where each led then.
  CREATE TABLE given_paths (path TEXT PRIMARY KEY, real_path TEXT NOT NULL);

  -- Facts. Only an input's stamp and runs are changed in place.
  CREATE TABLE inputs (
    id INTEGER PRIMARY KEY,
    path TEXT NOT NULL,
    source TEXT NOT NULL,
    kind TEXT NOT NULL,
    version TEXT NOT NULL,
    stamp TEXT,
    fingerprint TEXT NOT NULL,
    sha256 TEXT,
    dialect TEXT,
    runs TEXT,
    -- The long values come last, so that reading the others does not page through them.
    sql TEXT,
    routines TEXT,
    -- JSON that only the engine and the input's source read.
    reading TEXT NOT NULL,
    facts TEXT NOT NULL,
    checksum INTEGER
  );
  CREATE UNIQUE INDEX inputs_by_path ON inputs (path);
  CREATE INDEX inputs_by_kind ON inputs (kind);
  CREATE TABLE steps (id INTEGER PRIMARY KEY, input INTEGER NOT NULL REFERENCES inputs, name TEXT NOT NULL, details TEXT NOT NULL, facts TEXT);
  CREATE INDEX steps_by_input ON steps (input);
  CREATE INDEX steps_by_name ON steps (name);
  -- A name as SQL wrote it. Which dataset that is can change as other inputs come and go.
  CREATE TABLE names (id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, dataset TEXT);
  CREATE INDEX names_by_dataset ON names (dataset);
  -- All the edges of one step between two names.
  CREATE TABLE links (
    step INTEGER NOT NULL REFERENCES steps,
    source INTEGER NOT NULL REFERENCES names,
    target INTEGER NOT NULL REFERENCES names,
    edges TEXT NOT NULL
  );
  CREATE INDEX links_by_step ON links (step);
  CREATE INDEX links_by_source ON links (source, target, step);
  CREATE INDEX links_by_target ON links (target, source, step);

  -- Query history, with no data values. The jobs among the inputs are what a replay of all of it gives.
  CREATE TABLE imports (id INTEGER PRIMARY KEY, details TEXT NOT NULL);
  CREATE TABLE shapes (id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, details TEXT NOT NULL);
  CREATE TABLE actors (id INTEGER PRIMARY KEY, details TEXT NOT NULL UNIQUE);
  -- position is the line in the log, negative where the log is newest first.
  CREATE TABLE runs (
    session INTEGER, time INTEGER, import INTEGER, position INTEGER, arrival INTEGER,
    id TEXT, shape INTEGER, actor INTEGER, outcome INTEGER, count INTEGER, duration INTEGER,
    PRIMARY KEY (session, time, import, position, arrival)
  ) WITHOUT ROWID;

  -- Other imports, such as dbt's manifests. Their parts are among the inputs.
  CREATE TABLE documents (
    kind TEXT NOT NULL, subject TEXT NOT NULL, name TEXT NOT NULL, details TEXT NOT NULL, PRIMARY KEY (kind, subject)
  );

  -- Derived from the current inputs.
  CREATE TABLE twins (logged TEXT PRIMARY KEY, committed TEXT NOT NULL) WITHOUT ROWID;
  CREATE INDEX twins_by_committed ON twins (committed);
  -- Steps that define a view which a later migration defines again.
  CREATE TABLE superseded (step TEXT PRIMARY KEY) WITHOUT ROWID;
  CREATE TABLE datasets (name TEXT PRIMARY KEY, last_word TEXT NOT NULL, details TEXT NOT NULL);
  CREATE INDEX datasets_by_last_word ON datasets (last_word);
  CREATE TABLE gaps (position INTEGER PRIMARY KEY, project_wide INTEGER NOT NULL, details TEXT NOT NULL);
  CREATE INDEX project_wide_gaps ON gaps (position) WHERE project_wide;
  CREATE TABLE gap_datasets (dataset TEXT NOT NULL, gap INTEGER NOT NULL, PRIMARY KEY (dataset, gap)) WITHOUT ROWID;
`;
