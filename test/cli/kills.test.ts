// Kills the command at each stage of writing the store. bench/kills.js does so at random moments, hundreds of times.

import { cpSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout } from "node:timers/promises";
import Database from "better-sqlite3";
import { expect, test } from "vitest";
import { writeHistory } from "../../bench/generate/history.js";
import { writeWarehouse } from "../../bench/generate/warehouse.js";
import { start } from "../support/command.ts";
import { project } from "../support/project.ts";

const stateOf = (path) => statSync(path, { throwIfNoEntry: false });

/** SQLite opens its write-ahead log, fills it, and then copies it into the store. */
const STAGES = {
  "has opened the store": (db) => stateOf(`${db}-wal`) !== undefined,
  "writes the write-ahead log": (db) => stateOf(`${db}-wal`)?.size > 0,
  "copies the write-ahead log": (db, untouched) => stateOf(db).mtimeMs !== untouched.mtimeMs,
};

function stored(made) {
  const db = new Database(made.db);
  const state = [db.pragma("integrity_check", { simple: true }), db.prepare("SELECT count(*) FROM runs").pluck().get()];
  db.close();
  return `${state}\n${made.exported("json")}`;
}

/** False if the command got to its end first, as it may on a busy machine. */
async function wasKilled(made, args, hasReached) {
  const untouched = stateOf(made.db);
  const { child, done } = start(made, args);
  while (child.exitCode === null && child.signalCode === null && !hasReached(made.db, untouched)) await setTimeout(1);
  child.kill("SIGKILL");
  const { status, stderr } = await done;
  if (child.signalCode !== "SIGKILL" && status !== 0) throw new Error(`${args[0]} failed: ${stderr}`);
  return child.signalCode === "SIGKILL";
}

test.for(["scan", "import new.csv"])("%s that is killed leaves the graph before it or after it", async (command) => {
  const args = command.split(" ");
  const made = project();
  writeWarehouse(made.root, 100);
  writeHistory(made.path("old.csv"), 500, 50);
  await made.scan({ paths: ["models"] });
  await made.import(["old.csv"]);
  const before = stored(made);
  const saved = project().root;
  cpSync(dirname(made.db), saved, { recursive: true });
  const restore = () => cpSync(saved, dirname(made.write({ ".lineage": null }).db), { recursive: true });

  writeWarehouse(made.write({ models: null }).root, 200, { seed: 2 });
  writeHistory(made.path("new.csv"), 2000, 200, 2);
  expect((await made.run(...args)).status).toBe(0);
  const after = stored(made);
  expect(after === before).toBe(false);

  // A difference between two whole graphs would be too long to print.
  const outcome = () => ["before", "after"][[before, after].indexOf(stored(made))] ?? "lost";
  for (const [stage, hasReached] of Object.entries(STAGES)) {
    do restore();
    while (!(await wasKilled(made, args, hasReached)));
    expect(outcome(), `killed as it ${stage}`).not.toBe("lost");
    expect((await made.run(...args)).status).toBe(0);
    expect(outcome(), `run again, after it was killed as it ${stage}`).toBe("after");
  }
});
