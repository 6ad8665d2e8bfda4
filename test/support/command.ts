// The two ways to run the command: in this process, which is quick, and in its own, for tests of the process itself.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { Readable, Writable } from "node:stream";
import { fileURLToPath } from "node:url";
import { format } from "node:util";
import { vi } from "vitest";
import { main } from "../../src/cli/main.ts";

export const COMMAND = fileURLToPath(new URL("../../bin/lineage.js", import.meta.url));

let lastRun = Promise.resolve();

/**
 * Resolves to `{ status, stdout, stderr }`. Standard input is empty, and what a script prints under `lineage run` is not
 * captured. Runs take turns, since each borrows the working directory, environment and streams of the whole process.
 */
export function run({ root }, args, env = {}) {
  const result = lastRun.then(() => runAlone(root, args, env));
  lastRun = result.catch(() => {});
  return result;
}

async function runAlone(root, args, env) {
  const [stdout, stderr] = [collector(), collector()];
  const spies = [
    vi.spyOn(process, "stdin", "get").mockReturnValue(Readable.from([])),
    vi.spyOn(process, "stdout", "get").mockReturnValue(stdout.stream),
    vi.spyOn(process, "stderr", "get").mockReturnValue(stderr.stream),
    // yargs prints help through the console.
    vi.spyOn(console, "log").mockImplementation(stdout.log),
    vi.spyOn(console, "error").mockImplementation(stderr.log),
  ];
  const folder = process.cwd();
  const borrowed = { argv: process.argv, env: process.env, exitCode: process.exitCode };
  try {
    process.chdir(root);
    Object.assign(process, { argv: [process.execPath, COMMAND, ...args], env: environment(env), exitCode: 0 });
    await main(args);
    return { status: process.exitCode, stdout: stdout.text(), stderr: stderr.text() };
  } finally {
    Object.assign(process, borrowed);
    process.chdir(folder);
    for (const spy of spies) spy.mockRestore();
  }
}

/** Starts the built executable. `done` resolves as `run` does. */
export function start({ root }, args, env = {}) {
  const child = spawn(process.execPath, [COMMAND, ...args], { cwd: root, env: environment(env) });
  const [stdout, stderr] = [collector(), collector()];
  child.stdout.pipe(stdout.stream);
  child.stderr.pipe(stderr.stream);
  const done = once(child, "close").then(([status]) => ({ status, stdout: stdout.text(), stderr: stderr.text() }));
  return { child, done };
}

/** `check` changes its format under GitHub Actions, where these tests may run. */
function environment(changes) {
  const { GITHUB_ACTIONS: _, ...inherited } = process.env;
  return { ...inherited, ...changes };
}

function collector() {
  const chunks = [];
  const stream = new Writable({
    write(chunk, _encoding, done) {
      chunks.push(chunk);
      done();
    },
  });
  return {
    stream,
    log: (...values) => stream.write(`${format(...values)}\n`),
    text: () => Buffer.concat(chunks).toString(),
  };
}
