// Timing whole processes, with their peak memory.

import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const here = (path) => fileURLToPath(new URL(path, import.meta.url));
export const COMMAND = here("../bin/lineage.js");
export const SCRATCH = mkdtempSync(join(tmpdir(), "lineage-bench-"));
process.on("exit", () => rmSync(SCRATCH, { recursive: true, force: true }));

const [PEAK, PRELOAD] = [join(SCRATCH, "peak"), join(SCRATCH, "peak.cjs")];
const report = `require("fs").writeFileSync(${JSON.stringify(PEAK)}, String(process.resourceUsage().maxRSS))`;
writeFileSync(PRELOAD, `process.on("exit", () => ${report});`);

/** The median of `runs`. `before` is not timed. Status 1 is an answer: `check` or `diff` found something. */
export function timed(args, { cwd, runs = 3, before, program = process.execPath } = {}) {
  const isNode = program === process.execPath;
  const results = Array.from({ length: runs }, () => {
    before?.();
    const started = performance.now();
    const { status, stdout, stderr } = spawnSync(program, isNode ? ["-r", PRELOAD, ...args] : args, {
      cwd,
      encoding: "utf8",
      maxBuffer: 2 ** 30,
    });
    const seconds = (performance.now() - started) / 1000;
    if (status !== 0 && (status !== 1 || args[0] !== COMMAND)) throw new Error(`${args.join(" ")} failed:\n${stderr}`);
    return { seconds, stdout, megabytes: isNode ? Number(readFileSync(PEAK, "utf8")) / 1024 : undefined };
  });
  return results.sort((a, b) => a.seconds - b.seconds)[runs >> 1];
}

export const lineage = (args, options) => timed([COMMAND, ...args], options);

/** With no preload, which would flatter every ratio. */
export function nodeStartUp() {
  const times = Array.from({ length: 15 }, () => {
    const started = performance.now();
    spawnSync(process.execPath, ["-e", "0"]);
    return (performance.now() - started) / 1000;
  });
  return times.sort((a, b) => a - b)[7];
}

export function heading(text) {
  console.log(`\n${text}`);
}

export function row(label, { seconds, megabytes }, note = "") {
  const time = seconds < 1 ? `${(seconds * 1000).toFixed(seconds < 0.01 ? 1 : 0)} ms` : `${seconds.toFixed(2)} s`;
  const memory = megabytes === undefined ? "" : `${Math.round(megabytes)} MB`;
  console.log(`  ${label.padEnd(34)}${time.padStart(10)}${memory.padStart(10)}  ${note}`.trimEnd());
}

/** "0.22x FlowScope (goal 0.25x: met)" */
export function ratio(value, of, goal) {
  const verdict = goal === undefined ? "" : ` (goal ${goal}x: ${value <= goal ? "met" : "MISSED"})`;
  return `${value.toPrecision(3)}x ${of}${verdict}`;
}
