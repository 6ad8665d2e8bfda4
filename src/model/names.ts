// Matching dotted names that are qualified to different depths.

import { addTo } from "./collections.ts";

/** True where `name` is `suffix`, or `suffix` with more parts before it. */
export function endsWithParts(name: string, suffix: string): boolean {
  return name === suffix || (name.endsWith(suffix) && name.charAt(name.length - suffix.length - 1) === ".");
}

export function lastPart(name: string): string {
  return name.slice(name.lastIndexOf(".") + 1);
}

export class SuffixIndex<Value> {
  private readonly byLastPart = new Map<string, (readonly [string, Value])[]>();

  constructor(entries: Iterable<readonly [string, Value]> = []) {
    for (const [name, value] of entries) this.add(name, value);
  }

  add(name: string, value: Value): void {
    addTo(this.byLastPart, lastPart(name), [name, value]);
  }

  /** The entries with this name, or else those that end in it, or else the fullest ones that it ends in. */
  matches(name: string): Value[] {
    const entries = this.byLastPart.get(lastPart(name));
    if (!entries) return [];
    let found = entries.filter(([other]) => other === name);
    if (found.length === 0) found = entries.filter(([other]) => endsWithParts(other, name));
    if (found.length === 0) {
      const shorter = entries.filter(([other]) => endsWithParts(name, other));
      const longest = Math.max(...shorter.map(([other]) => other.length));
      found = shorter.filter(([other]) => other.length === longest);
    }
    return found.map(([, value]) => value);
  }

  only(name: string): Value | undefined {
    const found = this.matches(name);
    return found.length === 1 ? found[0] : undefined;
  }

  /** Every entry that could be the same thing as `name`. */
  related(name: string): Value[] {
    const entries = this.byLastPart.get(lastPart(name)) ?? [];
    return entries
      .filter(([other]) => endsWithParts(other, name) || endsWithParts(name, other))
      .map(([, value]) => value);
  }
}

/** The end of a dotted name or a path, in lower case. Every suffix of a name has the same one. */
export function lastWord(name: string): string {
  return name.slice(Math.max(name.lastIndexOf("."), name.lastIndexOf("/")) + 1).toLowerCase();
}
