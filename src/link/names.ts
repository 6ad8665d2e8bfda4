// Joining partial names to fuller ones, so that one table is one node.

import { getOrAdd, unique } from "../model/collections.ts";
import { hasDottedName } from "../model/dataset.ts";
import type { InputFacts } from "../model/input.ts";
import { endsWithParts, lastPart } from "../model/names.ts";

const PLACEHOLDER = /[{(]|(?:^|\.)[:&$%]/;

export function holdsPlaceholder(key: string): boolean {
  return PLACEHOLDER.test(key);
}

/** The keys that end in one last part. Only they can join each other. */
interface Family {
  readonly keys: Set<string>;
  /** For each key, the fuller keys that end in it. */
  readonly fuller: Map<string, Set<string>>;
  readonly apart: Set<string>;
}

export class Names {
  private readonly families = new Map<string, Family>();

  add({ datasets, apart }: InputFacts): void {
    for (const { key } of datasets) {
      const family = hasDottedName({ key }) && !holdsPlaceholder(key) ? this.familyOf(key) : null;
      if (!family || family.keys.has(key)) continue;
      family.keys.add(key);
      for (let dot = key.indexOf("."); dot >= 0; dot = key.indexOf(".", dot + 1))
        getOrAdd(family.fuller, key.slice(dot + 1), () => new Set()).add(key);
    }
    for (const [a, b] of apart) this.familyOf(a).apart.add(`${a}\0${b}`).add(`${b}\0${a}`);
  }

  /** The fullest names that a key could mean. None means that it stands for itself. */
  candidates(key: string): string[] {
    const family = this.families.get(lastPart(key));
    if (!family?.fuller.has(key)) return [];
    const fuller = [...(family.fuller.get(key) ?? [])];
    const excluded = fuller.filter((other) => family.apart.has(`${key}\0${other}`));
    const possible = fuller.filter(
      (other) => !excluded.some((name) => endsWithParts(other, name) || this.nodeOf(name) === this.nodeOf(other)),
    );
    return unique(possible.map((other) => this.nodeOf(other)));
  }

  /** The key of the node that a key belongs to. */
  nodeOf(key: string): string {
    const candidates = this.candidates(key);
    return candidates.length === 1 ? (candidates[0] as string) : key;
  }

  /** Every key that belongs to the same node as this one. */
  spellings(key: string): string[] {
    const node = this.nodeOf(key);
    const keys = [node];
    for (let dot = node.indexOf("."); dot >= 0; dot = node.indexOf(".", dot + 1)) {
      if (hasDottedName({ key }) && this.nodeOf(node.slice(dot + 1)) === node) keys.push(node.slice(dot + 1));
    }
    return keys;
  }

  private familyOf(key: string): Family {
    return getOrAdd(this.families, lastPart(key), () => ({ keys: new Set(), fuller: new Map(), apart: new Set() }));
  }
}
