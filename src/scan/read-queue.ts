// The order in which changed files are read. A file that is read before what it uses has to be read again.

import { SuffixIndex } from "../model/names.ts";

const CREATED =
  /\bcreate\s+(?:(?!temp)\w+\s+){0,4}?(?:table|view|function|procedure|proc|macro)\s+(?:if\s+not\s+exists\s+)?([\w.\-"`[\]]+)/gi;
/** One read waits on the call stack for another. */
const MAX_WAITING = 30;

/** What a file seems to create. A wrong guess costs only time. */
export function likelyDefined(text: string): string[] {
  return Array.from(text.matchAll(CREATED), ([, name = ""]) => name.replace(/["`[\]]/g, ""));
}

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

  runAll(onProgress?: (done: number, total: number) => void): void {
    const total = this.waiting.size;
    for (const read of this.waiting) {
      this.run(read);
      onProgress?.(total - this.waiting.size, total);
    }
  }

  run(read: () => void): void {
    if (!this.waiting.delete(read)) return;
    this.depth++;
    read();
    this.depth--;
  }
}
