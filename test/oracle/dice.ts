// Seeded choices. Each project has dice of its own, so any one of them can be made again from its seed.

import { createHash } from "node:crypto";

export class Dice {
  private state: number;

  constructor(seed: string) {
    this.state = createHash("sha256").update(seed).digest().readUInt32BE();
  }

  /** From 0 up to `limit`, by mulberry32. */
  below(limit: number): number {
    this.state = (this.state + 0x6d2b79f5) | 0;
    let bits = Math.imul(this.state ^ (this.state >>> 15), this.state | 1);
    bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
    return Math.floor((((bits ^ (bits >>> 14)) >>> 0) / 2 ** 32) * limit);
  }

  chance(percent: number): boolean {
    return this.below(100) < percent;
  }

  pick(items) {
    return items[this.below(items.length)];
  }

  /** Calls one of the functions. One that gives nothing does not apply, so another is tried. */
  oneOf(...makers) {
    for (const make of this.some(makers, makers.length)) {
      const made = make();
      if (made) return made;
    }
  }

  /** Different items, in any order. */
  some(items, count: number) {
    const left = [...items];
    return Array.from({ length: Math.min(count, left.length) }, () => left.splice(this.below(left.length), 1)[0]);
  }
}
