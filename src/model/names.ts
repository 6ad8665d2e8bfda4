// Matching dotted names that are qualified to different depths.

import { addTo } from "./collections.ts";

/** True where `name` is `suffix`, or `suffix` with more parts before it. */
export function endsWithParts(name: string, suffix: string): boolean {
  return name === suffix || (name.endsWith(suffix) && name.charAt(name.length - suffix.length - 1) === ".");
}

export function lastPart(name: string): string {
  return name.slice(name.lastIndexOf(".") + 1);
}

/** All but the last part. Empty for a name of one part. */
export function parentOf(name: string): string {
  return name.slice(0, Math.max(0, name.lastIndexOf(".")));
}

/** A file's name, without its folder or its ending. */
export function stemOf(path: string): string | undefined {
  return /([^/]*)\.\w+$/.exec(path)?.[1];
}

/** `b.c` and `c` for `a.b.c`. */
export function suffixesOf(name: string): string[] {
  const suffixes: string[] = [];
  for (let dot = name.indexOf("."); dot >= 0; dot = name.indexOf(".", dot + 1)) suffixes.push(name.slice(dot + 1));
  return suffixes;
}

/** `a`, `a.b` and `a.b.c` for `a.b.c`. */
export function prefixesOf(name: string): string[] {
  return name.split(".").map((_, at, parts) => parts.slice(0, at + 1).join("."));
}

/** A lookup costs no more where a thousand schemas each have a table of one name. */
export class SuffixIndex<Value> {
  private readonly exact = new Map<string, Value[]>();
  private readonly longer = new Map<string, Value[]>();

  constructor(entries: Iterable<readonly [string, Value]> = []) {
    for (const [name, value] of entries) this.add(name, value);
  }

  add(name: string, value: Value): void {
    addTo(this.exact, name, value);
    for (const suffix of suffixesOf(name)) addTo(this.longer, suffix, value);
  }

  /** A second name for a value, which only fits where it is written whole. */
  addWhole(name: string, value: Value): void {
    addTo(this.exact, name, value);
  }

  /** The entries with this name, or else those that end in it, or else the fullest ones that it ends in. */
  matches(name: string): readonly Value[] {
    return this.exact.get(name) ?? this.longer.get(name) ?? this.shorter(name)[0] ?? [];
  }

  only(name: string): Value | undefined {
    const found = this.matches(name);
    return found.length === 1 ? found[0] : undefined;
  }

  /** Every entry that could be the same thing as `name`. */
  related(name: string): Value[] {
    return [this.longer.get(name) ?? [], this.exact.get(name) ?? [], ...this.shorter(name)].flat(1) as Value[];
  }

  private shorter(name: string): Value[][] {
    return suffixesOf(name)
      .map((suffix) => this.exact.get(suffix))
      .filter((found) => found !== undefined);
  }
}

/** The end of a dotted name or a path, in lower case. Every suffix of a name has the same one. */
export function lastWord(name: string): string {
  return name.slice(Math.max(name.lastIndexOf("."), name.lastIndexOf("/")) + 1).toLowerCase();
}
