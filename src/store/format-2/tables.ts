import { RECEIPTS_FILE, RUNS_FILE } from "../../model/records.ts";
import type { Connection } from "../connection.ts";

/** Format 1 kept every earlier version of an input, although no command could read one. */
export function dropRetiredInputs(db: Connection): void {
  db.exec(`
    DELETE FROM links WHERE step IN (SELECT steps.id FROM steps JOIN inputs ON inputs.id = input WHERE retired_in IS NOT NULL);
    DELETE FROM steps WHERE input IN (SELECT id FROM inputs WHERE retired_in IS NOT NULL);
    DELETE FROM inputs WHERE retired_in IS NOT NULL;
  `);
}

/** Each input gets its source, and columns for what questions ask of it. Its old version has it read again where it can be. */
export function reshapeTables(db: Connection): void {
  db.exec(`
    DROP TABLE tallies;
    DROP INDEX current_inputs;
    DROP INDEX current_kinds;
    ALTER TABLE steps ADD COLUMN facts TEXT;
    CREATE INDEX links_by_step ON links (step);
    CREATE TABLE given_paths (path TEXT PRIMARY KEY, real_path TEXT NOT NULL);
    INSERT INTO given_paths SELECT path, path FROM (
      SELECT path FROM scan_paths
      UNION SELECT value FROM scan_paths, json_each(options, '$.schema')
      UNION SELECT value FROM imports, json_each(details, '$.schema')
    ) WHERE path = '..' OR path GLOB '../*';

    CREATE TABLE new_inputs (
      id INTEGER PRIMARY KEY, path TEXT NOT NULL, source TEXT NOT NULL, kind TEXT NOT NULL, version TEXT NOT NULL,
      stamp TEXT, fingerprint TEXT NOT NULL, sha256 TEXT, dialect TEXT, runs TEXT, sql TEXT, routines TEXT,
      reading TEXT NOT NULL, facts TEXT NOT NULL
    );
    CREATE TEMP TABLE parts AS
      SELECT value ->> 'path' AS path,
        iif(value ->> '$.dbt.compiled' AND json_array_length(value, '$.dbt.nodes') = 1,
          value ->> '$.dbt.nodes[0].queries[0].text', NULL) AS sql
      FROM documents, json_each(details, '$.parts');
    CREATE INDEX temp.parts_by_path ON parts (path);
    INSERT INTO new_inputs SELECT
      id,
      path,
      CASE
        WHEN path IN ('${RECEIPTS_FILE}', '${RUNS_FILE}') THEN 'records'
        WHEN kind = 'config' THEN 'declarations'
        WHEN kind = 'log' THEN 'history'
        WHEN reading -> 'dbt' IS NOT NULL OR (kind = 'imported' AND path IN (SELECT path FROM parts)) THEN 'dbt'
        WHEN kind = 'imported' THEN 'openlineage'
        ELSE 'sql files'
      END,
      iif(path IN ('${RECEIPTS_FILE}', '${RUNS_FILE}'), 'records', kind),
      '0.1.0',
      NULL,
      '',
      nullif(sha256, ''),
      coalesce(reading ->> 'headerDialect', reading ->> 'dialect'),
      runs,
      iif(kind = 'imported', (SELECT sql FROM parts WHERE parts.path = inputs.path), (
        SELECT replace(group_concat(value ->> 'sql', ';' || char(10)), '0_0', '?') FROM json_each(reading, '$.script.statements')
        WHERE value ->> 'sql' <> ''
      )),
      nullif(reading -> 'routines', '[]'),
      json_object(
        'lookups', json(coalesce(reading -> 'lookups', '{}')),
        'memo', json(coalesce(reading -> 'script', reading -> 'dbt', iif(kind IN ('sql', 'schema'), json_object('scores', reading -> 'scores'), NULL)))
      ),
      iif(json_array_length(reading, '$.includes') > 0, json_set(facts, '$.includes', reading -> 'includes'), facts)
    FROM inputs;
    DROP TABLE parts;
    DROP TABLE inputs;
    ALTER TABLE new_inputs RENAME TO inputs;
    ALTER TABLE inputs ADD COLUMN checksum INTEGER;
    CREATE UNIQUE INDEX inputs_by_path ON inputs (path);
    CREATE INDEX inputs_by_kind ON inputs (kind);
  `);
}
