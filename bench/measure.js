// Timing whole processes, with their CPU time and peak memory.

import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const here = (path) => fileURLToPath(new URL(path, import.meta.url));
export const COMMAND = here("../bin/lineage.js");
export const SCRATCH = mkdtempSync(join(tmpdir(), "lineage-bench-"));
process.on("exit", () => rmSync(SCRATCH, { recursive: true, force: true }));

const [USAGE, PRELOAD] = [join(SCRATCH, "usage"), join(SCRATCH, "usage.cjs")];
const report = `require("fs").writeFileSync(${JSON.stringify(USAGE)}, JSON.stringify(process.resourceUsage()))`;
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
    if (!isNode) return { seconds, stdout };
    const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(readFileSync(USAGE, "utf8"));
    return { seconds, stdout, cpu: (userCPUTime + systemCPUTime) / 1e6, megabytes: maxRSS / 1024 };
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

function shown(seconds) {
  return seconds < 1 ? `${(seconds * 1000).toFixed(seconds < 0.01 ? 1 : 0)} ms` : `${seconds.toFixed(2)} s`;
}

export function row(label, { seconds, cpu, megabytes }, note = "") {
  const usage = cpu === undefined ? "" : `${shown(cpu)} CPU${`${Math.round(megabytes)} MB`.padStart(10)}`;
  console.log(`  ${label.padEnd(34)}${shown(seconds).padStart(10)}${usage.padStart(24)}  ${note}`.trimEnd());
}

/** "0.22x FlowScope" */
export function ratio(value, of) {
  return `${value.toPrecision(3)}x ${of}`;
}
