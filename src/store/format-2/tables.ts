import type { Connection } from "../connection.ts";

/** Format 1 kept every earlier version of an input, although no command could read one. */
export function dropRetiredInputs(db: Connection): void {
  db.exec(`
    DELETE FROM links WHERE step IN (SELECT steps.id FROM steps JOIN inputs ON inputs.id = input WHERE retired_in IS NOT NULL);
    DELETE FROM steps WHERE input IN (SELECT id FROM inputs WHERE retired_in IS NOT NULL);
    DELETE FROM inputs WHERE retired_in IS NOT NULL;
  `);
}
