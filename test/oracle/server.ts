// Runs a project in PostgreSQL, and rolls it back.

import { emptyPostgres } from "../support/postgres.ts";
import { textOf } from "./projects.ts";

const SET_UP = `
  SET jit = off;
  CREATE SCHEMA app;
  CREATE SCHEMA outside;
  CREATE PROCEDURE outside.load(name text, rows jsonb) LANGUAGE plpgsql AS $$
  DECLARE columns text := (
    SELECT string_agg(attname, ', ') FROM pg_attribute
    WHERE attrelid = to_regclass(name) AND attnum > 0 AND attgenerated = '' AND rows -> 0 ? attname);
  BEGIN
    IF columns IS NULL THEN RETURN; END IF;
    EXECUTE format('INSERT INTO %s (%s) SELECT %2$s FROM jsonb_populate_recordset(NULL::%1$s, $1)', name, columns) USING rows;
  END $$;
  CREATE FUNCTION outside.contents(OUT name text, OUT rows json) RETURNS SETOF record LANGUAGE plpgsql AS $$
  BEGIN
    FOR name IN SELECT oid::regclass FROM pg_class
      WHERE relnamespace IN ('public'::regnamespace, 'app'::regnamespace) AND relkind IN ('r', 'v', 'm', 'p')
    LOOP
      EXECUTE format('SELECT coalesce(json_agg(whole), ''[]'') FROM %s whole', name) INTO rows;
      RETURN NEXT;
    END LOOP;
  END $$;`;

/** Each rollback leaves dead rows in the catalog, so a database is replaced before they slow it down. */
const RUNS_PER_DATABASE = 400;

export class Server {
  private db;
  private runs = 0;

  /** Gives the first `error`, or else the `rows` of each table and view. */
  async run({ schema, loads, jobs }) {
    if (this.runs++ % RUNS_PER_DATABASE === 0) {
      await this.close();
      this.db = await emptyPostgres();
      await this.db.exec(SET_UP);
    }
    const loading = loads.map(({ name, values }) => {
      const rows = values.id.map((_, at) =>
        Object.fromEntries(Object.entries(values).map(([column, all]) => [column, all?.[at]])),
      );
      return `CALL outside.load('${name}', '${JSON.stringify(rows)}')`;
    });
    const statements = ["BEGIN", ...schema, ...loading, ...jobs, "SELECT * FROM outside.contents()"];
    try {
      const results = await this.db.exec(statements.filter(Boolean).map(textOf).join(";\n"));
      return { rows: new Map(results.at(-1).rows.map(({ name, rows }) => [name, rows])) };
    } catch (error) {
      if (!error.code) throw error;
      return { error };
    } finally {
      await this.db.exec("ROLLBACK");
    }
  }

  async close() {
    await this.db?.close();
  }
}
