import { pg_stat_statements } from "@electric-sql/pglite/contrib/pg_stat_statements";
import { PGLiteSocketServer } from "@electric-sql/pglite-socket";
import { expect, onTestFinished, test } from "vitest";
import { emptyPostgres } from "../support/postgres.ts";
import { project, storedBytes, tableEdges } from "../support/project.ts";

test("a live server gives its columns, its views and its statistics, and is left as it was", async () => {
  const db = await emptyPostgres({ extensions: { pg_stat_statements } });
  const server = new PGLiteSocketServer({ db, host: "127.0.0.1", port: 0 });
  await server.start();
  onTestFinished(() => db.close());
  await db.exec(`
    CREATE SCHEMA raw; CREATE TABLE raw.orders (id int, "Total" numeric, note text); CREATE TABLE totals (total numeric);
    CREATE VIEW big AS SELECT * FROM raw.orders WHERE note <> 'Zq7hush'`);
  const url = `postgres://postgres:hunter2@${server.getServerConn()}/postgres`;
  const made = project();

  const { logs } = await made.import([url]);
  expect(logs[0].caveat).toContain("pg_stat_statements extension is not installed");
  expect(made.dataset("postgres.raw.orders")).toMatchObject({ columns: ["id", "Total", "note"], columnsKnown: true });
  expect(made.upstream("big.Total").nodes).toEqual(["postgres.raw.orders.Total"]);

  await db.exec("CREATE EXTENSION pg_stat_statements; SELECT pg_stat_statements_reset()");
  for (const id of [1, 2]) await db.exec(`INSERT INTO totals SELECT sum("Total") FROM big WHERE id > ${id}`);
  await made.import([url]);
  await made.import([url]);
  expect(tableEdges(made.graph())).toEqual([
    "postgres.public.big -> postgres.public.totals",
    "postgres.raw.orders -> postgres.public.big",
  ]);
  expect(made.graph().steps.find(({ kind }) => kind === "insert").runs.count).toBe(2);
  expect(made.ask((graph) => graph.logs())).toHaveLength(1);
  expect(storedBytes(made)).not.toMatch(/hunter2|Zq7hush/);
  expect((await db.query("SELECT count(*) FROM totals")).rows).toEqual([{ count: 2 }]);

  await server.stop();
  await expect(made.import([url])).rejects.toThrow(/^Cannot read postgres:\/\/127.0.0.1:\d+\/postgres: .*ECONNREFUSED/);
});
