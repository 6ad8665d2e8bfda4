#!/usr/bin/env node
import { main } from "../dist/command.js";

/** These flags hold for the whole process, so only the executable sets them. A newer V8 may not know them, and would complain. */
async function tuneEngine() {
  if (Number.parseInt(process.versions.v8, 10) > 13) return;
  const { setFlagsFromString } = await import("node:v8");
  // Inlining all of the parser's small functions costs a seventh of the time on two thousand files, and gains nothing on more.
  setFlagsFromString("--max-inlined-bytecode-size-cumulative=100");
  // A scan is spread over thousands of functions. Optimising those that are merely warm costs more than it saves.
  setFlagsFromString("--interrupt-budget=500000");
  // V8 takes syntax trees for long-lived, and lets the dead ones pile up: a third of the memory of a large scan.
  setFlagsFromString("--no-allocation-site-pretenuring");
}

await main(process.argv.slice(2), tuneEngine);
