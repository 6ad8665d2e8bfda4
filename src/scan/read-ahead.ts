// Other cores read the files from the end of the list, while the scan reads from its start.
// The scan never waits for them, and checks each result as it would its own, so they can change only its speed.

import { availableParallelism } from "node:os";
import { MessageChannel, type MessagePort, receiveMessageOnPort, Worker } from "node:worker_threads";
import { packageUrl } from "../version.ts";
import type { Input, PackedInput, Reading } from "./file-reader.ts";
import type { Loaded } from "./load-file.ts";
import type { PlannedFile } from "./plan.ts";

export interface Task {
  readonly file: PlannedFile;
  readonly loaded: Loaded;
  readonly choice: Pick<Reading, "dialect" | "scores">;
  /** What it seems to define. */
  readonly names: readonly string[];
}

export interface Assignment {
  readonly tasks: readonly Task[];
  /** The inputs whose definitions they start from. */
  readonly known: readonly Input[];
  /** How many tasks, counted from the end, the workers have taken. */
  readonly taken: Int32Array;
  readonly port: MessagePort;
}

/** A worker compiles the parser afresh, which pays only with this much SQL for each. */
const CHARACTERS_PER_WORKER = 8_000_000;
const MAX_WORKERS = 3;

export class ReadAhead {
  private readonly workers: { readonly worker: Worker; readonly port: MessagePort }[];
  private readonly results = new Map<string, PackedInput>();

  constructor(tasks: readonly Task[], inputs: ReadonlyMap<string, Input>) {
    const size = tasks.reduce((sum, { loaded }) => sum + loaded.text.length, 0);
    const count = Math.min(MAX_WORKERS, availableParallelism() - 1, Math.floor(size / CHARACTERS_PER_WORKER));
    const taken = new Int32Array(new SharedArrayBuffer(4));
    this.workers = Array.from({ length: count }, () => {
      const { port1, port2 } = new MessageChannel();
      const known = [...inputs.values()].filter(
        ({ facts, reading }) => facts.events.length + reading.routines.length > 0,
      );
      const worker = new Worker(packageUrl("dist/command-worker.js"), {
        workerData: { tasks, known, taken, port: port2 } satisfies Assignment,
        transferList: [port2],
        execArgv: [],
        resourceLimits: { maxYoungGenerationSizeMb: 96 },
      });
      // The scan meets any fault of a file again when it reads that file itself.
      worker.on("error", () => undefined);
      return { worker, port: port1 };
    });
  }

  /** Undefined where no worker has read it yet. */
  take(path: string): PackedInput | undefined {
    for (const { port } of this.workers) {
      for (let sent = receiveMessageOnPort(port); sent; sent = receiveMessageOnPort(port))
        for (const input of sent.message as PackedInput[]) this.results.set(input.path, input);
    }
    return this.results.get(path);
  }

  stop(): void {
    for (const { worker, port } of this.workers) {
      port.close();
      void worker.terminate();
    }
  }
}
