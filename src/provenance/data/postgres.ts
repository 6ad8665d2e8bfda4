import pg from "pg";
import { allRows, BATCH_ROWS, type Cell, type Engine, literal, relationsFrom } from "./engine.ts";

const CONNECT_TIMEOUT_MS = 10_000;

/** The settings that `literal` and the reading of times rely on, whatever the server's are. */
const BEGIN = `BEGIN READ ONLY; SET LOCAL standard_conforming_strings = on;
  SET LOCAL DateStyle = 'ISO'; SET LOCAL cursor_tuple_fraction = 1`;

const TABLES = `
  SELECT nspname, relname, CASE relkind WHEN 'v' THEN 'VIEW' END FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace
  WHERE relkind IN ('r', 'p', 'f', 'v', 'm') AND nspname !~ '^pg_' AND nspname <> 'information_schema' ORDER BY 1, 2`;

export async function openPostgres(url: string): Promise<Engine> {
  const client = new pg.Client({
    connectionString: url,
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    types: { getTypeParser: () => String },
  });
  // The query that is running fails too, and reports it.
  client.on("error", () => {});
  await client.connect();
  const rowsOf = async (text: string): Promise<Cell[][]> =>
    (await client.query<Cell[]>({ text, rowMode: "array" })).rows;
  return postgresEngine(rowsOf, () => client.end());
}

/** `rowsOf` runs SQL on one connection, and gives every value as text. */
export function postgresEngine(
  rowsOf: (sql: string) => Promise<Cell[][]>,
  close: () => Promise<void>,
  isUtc = true,
): Engine {
  const engine: Engine = {
    inOwnZone: isUtc ? postgresEngine(rowsOf, close, false) : undefined,
    relations: async () => relationsFrom(await allRows(engine, TABLES)),
    async columnsOf({ sql }) {
      const columns = `SELECT attname FROM pg_attribute
        WHERE attrelid = ${literal(sql)}::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum`;
      return (await allRows(engine, columns)).map(([name]) => `${name}`);
    },
    // Each query has its own transaction, so that one that fails costs no other.
    async *query(sql) {
      await rowsOf(isUtc ? `${BEGIN}; SET LOCAL TimeZone = 'UTC'` : BEGIN);
      try {
        await rowsOf(`DECLARE answer NO SCROLL CURSOR FOR ${sql}`);
        for (let isFull = true; isFull; ) {
          const rows = await rowsOf(`FETCH ${BATCH_ROWS} FROM answer`);
          isFull = rows.length === BATCH_ROWS;
          yield rows;
        }
      } finally {
        await rowsOf("COMMIT");
      }
    },
    // Money's own text has a currency and the server's marks.
    cell: (column) =>
      `CASE WHEN pg_typeof(${column}) = 'money'::regtype THEN ${column}::text::money::numeric::text ELSE ${column}::text END`,
    matches: (text, pattern) => `${text} ~ ${literal(pattern)}`,
    close,
  };
  return engine;
}
