// Joining partial names to fuller ones, so that one table is one node.

import { meaningOf, writtenKey } from "../../model/bound-keys.ts";
import { addTo, getOrAdd } from "../../model/collections.ts";
import { hasDottedName } from "../../model/dataset.ts";
import { type InputFacts, isResourceKey } from "../../model/input.ts";
import { endsWithParts, lastPart, suffixesOf } from "../../model/names.ts";
import { Resources } from "./resources.ts";

const PLACEHOLDER = /[{(]|(?:^|\.)[:&$%]/;

export function holdsPlaceholder(key: string): boolean {
  return PLACEHOLDER.test(writtenKey(key));
}

/** The keys that end in one last part. Only they can join each other. */
interface Family {
  readonly keys: Set<string>;
  /** For each key, the fuller keys that end in it. */
  readonly fuller: Map<string, string[]>;
  readonly apart: Set<string>;
}

export class Names {
  readonly resources = new Resources();
  private readonly families = new Map<string, Family>();
  /** By the key that they stand for. */
  private readonly aliases = new Map<string, Set<string>>();

  add({ datasets, apart, resources = [] }: InputFacts): void {
    for (const resource of resources) this.resources.add(resource);
    for (const { key } of datasets) {
      if (isResourceKey(key)) this.resources.use(key);
      const target = meaningOf(key)?.alias;
      if (target) getOrAdd(this.aliases, target, () => new Set()).add(key);
      const family =
        hasDottedName({ key }) && !holdsPlaceholder(key) && !isResourceKey(key) && !target ? this.familyOf(key) : null;
      if (!family || family.keys.has(key)) continue;
      family.keys.add(key);
      for (const suffix of suffixesOf(key)) addTo(family.fuller, suffix, key);
    }
    for (const [a, b] of apart) this.familyOf(a).apart.add(`${a}\0${b}`).add(`${b}\0${a}`);
  }

  /** The fullest names that a key could mean, up to `most`. None means that it stands for itself. */
  candidates(key: string, most = Number.POSITIVE_INFINITY): string[] {
    const family = this.families.get(lastPart(key));
    const homes = this.resources.fullerThan(key);
    if (homes.length === 0 && !family?.fuller.has(key)) return [];
    const listed = family?.fuller.get(key) ?? [];
    const fuller = homes.length > 0 ? [...listed, ...homes] : listed;
    const mayExclude = (family?.apart.size ?? 0) > 0 || this.resources.claimsAt(key).length > 0;
    const excluded = (mayExclude ? [...fuller] : []).filter(
      (other) => family?.apart.has(`${key}\0${other}`) || this.resources.areApart(key, other),
    );
    const found = new Set<string>();
    for (const other of fuller) {
      const node = this.nodeOf(other);
      if (!excluded.some((name) => endsWithParts(other, name) || this.nodeOf(name) === node)) found.add(node);
      if (found.size >= most) break;
    }
    return [...found];
  }

  /** dbt's sources that differ from a model's `schema.table` only by a database, and that the model does not read. */
  undecided(key: string): string[] {
    const { resources } = this;
    const isOpen = (other: string): boolean =>
      resources.areApart(key, other) &&
      !this.families.get(lastPart(key))?.apart.has(`${key}\0${other}`) &&
      resources.claimsAt(other).every(({ resource }) => !resource.built);
    return key.includes(".") ? resources.fullerThan(key).filter(isOpen) : [];
  }

  /** The key of the node that a key belongs to. */
  nodeOf(key: string): string {
    const target = meaningOf(key)?.alias;
    if (target) return this.nodeOf(target);
    const claim = this.resources.claimOf(key);
    const home = claim && this.resources.homeOf(claim);
    if (claim) return home ? this.nodeOf(home.key) : claim.resource.key;
    const candidates = this.candidates(key, 2);
    return candidates.length === 1 ? (candidates[0] as string) : key;
  }

  /** Every key that belongs to the same node as this one. */
  spellings(key: string): string[] {
    const keys = this.spellingsOf(key);
    return this.aliases.size === 0 ? keys : keys.flatMap((name) => [name, ...(this.aliases.get(name) ?? [])]);
  }

  private spellingsOf(key: string): string[] {
    const node = this.nodeOf(key);
    const claim = this.resources.claimOf(node);
    if (claim) return [...claim.keys];
    // A suffix that no input has written can have nothing said of it.
    const written = this.families.get(lastPart(node))?.keys;
    const isSpelling = (suffix: string): boolean =>
      (written?.has(suffix) || !this.resources.isEmpty) && this.nodeOf(suffix) === node;
    const keys = [node, ...(hasDottedName({ key }) ? suffixesOf(node).filter(isSpelling) : [])];
    return this.resources.isEmpty
      ? keys
      : keys.flatMap((name) => [name, ...this.resources.claimsAt(name).flatMap((found) => found.keys)]);
  }

  private familyOf(key: string): Family {
    return getOrAdd(this.families, lastPart(key), () => ({ keys: new Set(), fuller: new Map(), apart: new Set() }));
  }
}
