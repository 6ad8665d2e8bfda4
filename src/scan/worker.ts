// A thread of `ReadAhead`.

import { workerData } from "node:worker_threads";
import { ScanCatalog } from "./catalog.ts";
import { type PackedInput, packed, readInput } from "./file-reader.ts";
import type { Assignment } from "./read-ahead.ts";
import { ReadQueue } from "./read-queue.ts";

const BATCH = 25;

const { tasks, known, taken, port } = workerData as Assignment;
const queue = new ReadQueue();
const catalog = new ScanCatalog(known, (key) => queue.hurry(key));
const done: PackedInput[] = [];
const reads = tasks.map(({ file, loaded, choice, names }) => {
  const read = (): void => {
    const { steps, ...input } = packed(readInput(file, loaded, choice, catalog));
    catalog.set(input);
    done.push({ ...input, steps });
  };
  queue.add(read, names);
  return read;
});

// Schema files do not say which tables they describe, so they cannot wait to be asked for.
for (const read of reads.filter((_, at) => tasks[at]?.file.kind === "schema")) queue.run(read);
for (let end = reads.length; end > 0; ) {
  end = reads.length - Atomics.add(taken, 0, BATCH);
  for (const read of reads.slice(Math.max(0, end - BATCH), Math.max(0, end))) queue.run(read);
  port.postMessage(done.splice(0));
}
