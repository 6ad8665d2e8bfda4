import Database from "better-sqlite3";
import { expect, test } from "vitest";
import { openGraph } from "../../src/index.ts";
import { connect } from "../../src/store/connection.ts";
import { MIGRATIONS } from "../../src/store/schema.ts";
import { scanned } from "../support/project.ts";

const FILES = { "a.sql": "SELECT x FROM t", "b.sql": "SELECT y FROM u" };

function rows(path, sql) {
  const db = new Database(path);
  try {
    return db.prepare(sql).raw().all();
  } finally {
    db.close();
  }
}

test("a rescan keeps nothing of an input's earlier version", async () => {
  const made = await scanned(FILES);
  expect((await made.write({ "a.sql": "SELECT z FROM t" }).scan()).snapshot).toBe(2);
  expect((await made.write({ "b.sql": null }).scan()).snapshot).toBe(3);
  expect(rows(made.db, "SELECT path FROM inputs")).toEqual([["a.sql"]]);
  expect(rows(made.db, "SELECT (SELECT count(*) FROM steps), (SELECT count(*) FROM links)")).toEqual([[1, 1]]);
  expect(rows(made.db, "SELECT key FROM names ORDER BY key")).toEqual([["query:a.sql"], ["t"]]);
  expect(made.edges()).toEqual(["t.z -> a.sql.z identity"]);
});

test("an open graph keeps its snapshot while a scan writes the next", async () => {
  const made = await scanned(FILES);
  const graph = openGraph({ cwd: made.root });
  await made.write({ "a.sql": null }).scan();
  expect(graph.downstream("t").nodes).toHaveLength(1);
  graph.close();
  expect(made.names()).not.toContain("t");
});

test("a migration runs once, and keeps the data", async () => {
  const made = await scanned(FILES);
  const next = [...MIGRATIONS, (db) => db.exec("ALTER TABLE snapshots ADD COLUMN note TEXT DEFAULT 'none'")];
  connect(made.db, next).close();
  connect(made.db, next).close();
  expect(rows(made.db, "SELECT id, note FROM snapshots")).toEqual([[1, "none"]]);
  expect(rows(made.db, "PRAGMA user_version")).toEqual([[next.length + 1]]);
});

test("a migration that fails leaves the old format", async () => {
  const made = await scanned(FILES);
  const before = made.exported("json");
  expect(() =>
    connect(made.db, [...MIGRATIONS, (db) => db.exec("DELETE FROM datasets; SELECT * FROM absent")]),
  ).toThrow();
  expect(made.exported("json")).toBe(before);
});
