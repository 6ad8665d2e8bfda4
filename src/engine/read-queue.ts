// The order in which changed inputs are read. One that is read before what it uses has to be read again.

import { SuffixIndex } from "../model/names.ts";

/** One read waits on the call stack for another. */
const MAX_WAITING = 30;

export type Progress = (done: number, total: number) => void;

interface Read {
  readonly run: () => void;
  /** Reads it again if it is out of date. */
  readonly review: () => void;
}

export class ReadQueue {
  private readonly waiting = new Set<Read>();
  private readonly running = new Set<Read>();
  private readonly definers = new SuffixIndex<Read>();
  private readonly hurried = new Set<string>();
  private readonly reviewed = new Set<Read>();

  add(read: Read, names: readonly string[] = []): void {
    this.waiting.add(read);
    for (const name of names) this.definers.add(name.toLowerCase(), read);
  }

  /** Brings forward the reads that seem to define a table or a routine. */
  hurry(key: string): void {
    if (this.waiting.size === 0 || this.running.size >= MAX_WAITING || this.hurried.has(key)) return;
    this.hurried.add(key);
    const reads = this.definers.related(key.toLowerCase());
    for (const read of reads) this.run(read);
    if (reads.length < 2) return;
    // The first of several definitions was read before it was known to have rivals. Mended now, it misleads no reader.
    if (reads.some((read) => this.running.has(read))) this.hurried.delete(key);
    else for (const read of reads) if (!this.reviewed.has(read)) this.review(read);
  }

  runAll(onProgress?: Progress): void {
    const total = this.waiting.size;
    for (const read of this.waiting) {
      this.run(read);
      onProgress?.(total - this.waiting.size, total);
    }
  }

  private run(read: Read): void {
    if (this.waiting.delete(read)) this.during(read, read.run);
  }

  private review(read: Read): void {
    this.reviewed.add(read);
    this.during(read, read.review);
  }

  private during(read: Read, work: () => void): void {
    this.running.add(read);
    work();
    this.running.delete(read);
  }
}
