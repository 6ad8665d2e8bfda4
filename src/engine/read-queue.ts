// The order in which changed inputs are read. One that is read before what it uses has to be read again.

import { SuffixIndex } from "../model/names.ts";

/** One read waits on the call stack for another. */
const MAX_WAITING = 30;

export type Progress = (done: number, total: number) => void;

export class ReadQueue {
  private readonly waiting = new Set<() => void>();
  private readonly definers = new SuffixIndex<() => void>();
  private depth = 0;

  add(read: () => void, names: readonly string[] = []): void {
    this.waiting.add(read);
    for (const name of names) this.definers.add(name.toLowerCase(), read);
  }

  /** Brings forward the reads that seem to define a table or a routine. */
  hurry(key: string): void {
    if (this.waiting.size > 0 && this.depth < MAX_WAITING)
      for (const read of this.definers.matches(key.toLowerCase())) this.run(read);
  }

  runAll(onProgress?: Progress): void {
    const total = this.waiting.size;
    for (const read of this.waiting) {
      this.run(read);
      onProgress?.(total - this.waiting.size, total);
    }
  }

  private run(read: () => void): void {
    if (!this.waiting.delete(read)) return;
    this.depth++;
    read();
    this.depth--;
  }
}
