// Kills scan and import at random moments, and checks that each leaves the graph before it or the graph after it.
// Usage: node bench/kills.js [KILLS=200] [SEED=1]

import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import Database from "better-sqlite3";
import { formatGraph, openGraph } from "../dist/index.js";
import { writeHistory } from "./generate/history.js";
import { seeded } from "./generate/random.js";
import { writeWarehouse } from "./generate/warehouse.js";

const [kills = 200, seed = 1] = process.argv.slice(2).map(Number);
const random = seeded(seed);
const COMMAND = fileURLToPath(new URL("../bin/lineage.js", import.meta.url));
const cwd = mkdtempSync(join(tmpdir(), "lineage-kills-"));
const [store, saved] = [join(cwd, ".lineage"), join(cwd, "saved")];

function run(args) {
  const started = performance.now();
  const { status, stderr } = spawnSync(process.execPath, [COMMAND, ...args], { cwd, encoding: "utf8" });
  if (status !== 0) throw new Error(`${args[0]} failed: ${stderr}`);
  return performance.now() - started;
}

function stored() {
  const db = new Database(join(store, "lineage.db"));
  const state = [db.pragma("integrity_check", { simple: true }), db.prepare("SELECT count(*) FROM runs").pluck().get()];
  db.close();
  const graph = openGraph({ cwd });
  const text = [...formatGraph(graph.stream(), "json")].join("");
  graph.close();
  return `${state}\n${text}`;
}

function restore() {
  rmSync(store, { recursive: true });
  cpSync(saved, store, { recursive: true });
}

try {
  writeWarehouse(cwd, 200);
  writeHistory(join(cwd, "old.csv"), 2000, 100);
  run(["scan", "models"]);
  run(["import", "old.csv"]);
  cpSync(store, saved, { recursive: true });
  const before = stored();
  rmSync(join(cwd, "models"), { recursive: true });
  writeWarehouse(cwd, 1000, { seed: 2 });
  writeHistory(join(cwd, "new.csv"), 20_000, 500, 2);
  const commands = [["scan"], ["import", "new.csv"]].map((args) => {
    restore();
    return { args, milliseconds: run(args), after: stored() };
  });
  const counts = { before: 0, after: 0, lost: 0 };
  for (let killed = 0; killed < kills; ) {
    const { args, milliseconds, after } = commands[killed % commands.length];
    restore();
    const child = spawn(process.execPath, [COMMAND, ...args], { cwd, stdio: "ignore" });
    const exit = once(child, "exit");
    // Half of the kills fall in the last quarter, where the store is written.
    await setTimeout(milliseconds * (random.below(2) === 0 ? random.below(1000) : 750 + random.below(250)) * 0.001);
    child.kill("SIGKILL");
    if ((await exit)[1] !== "SIGKILL") continue;
    killed++;
    const left = stored();
    run(args);
    counts[stored() !== after ? "lost" : left === before ? "before" : left === after ? "after" : "lost"]++;
  }
  console.log(
    `${kills} kills: ${counts.before} left the graph before, ${counts.after} the graph after, ${counts.lost} lost`,
  );
  process.exitCode = counts.lost > 0 ? 1 : 0;
} finally {
  rmSync(cwd, { recursive: true });
}
