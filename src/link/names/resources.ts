// Tables that dbt knows by an identity of its own, while their names in the warehouse may be known only in part.

import { addTo, compareText, getOrAdd, groupBy, unique } from "../../model/collections.ts";
import type { DatasetRef } from "../../model/dataset.ts";
import type { Resource } from "../../model/input.ts";
import { lastPart, suffixesOf } from "../../model/names.ts";

/** One table, under every key that scans and manifests give it. */
export interface Claim {
  readonly keys: readonly string[];
  /** The best account of it: a manifest's, or else the fullest. */
  readonly resource: Resource;
}

/** The claims on the names that end in one last part. */
interface ClaimFamily {
  /** By the name's key. A contested name is left out. */
  readonly homes: ReadonlyMap<string, readonly Claim[]>;
  /** For each key, the fuller homes that end in it. */
  readonly fuller: ReadonlyMap<string, readonly string[]>;
}

const NO_FAMILY: ClaimFamily = { homes: new Map(), fuller: new Map() };
const FULL_NAME_PARTS = 3;

export class Resources {
  private readonly byKey = new Map<string, Resource>();
  private readonly byId = new Map<string, Resource[]>();
  private readonly byLastPart = new Map<string, Set<string>>();
  /** The keys that some input uses. A manifest also names tables that have since been deleted. */
  private readonly used = new Set<string>();
  private readonly claims = new Map<string, Claim>();
  private readonly families = new Map<string, ClaimFamily>();

  get isEmpty(): boolean {
    return this.byKey.size === 0;
  }

  add(resource: Resource): void {
    const { key, id, home } = resource;
    const known = this.byId.get(id) ?? [];
    if (known.some((other) => other.key === key && other.home?.key === home?.key && other.kind === resource.kind))
      return;
    this.byKey.set(key, resource);
    addTo(this.byId, id, resource);
    if (home) getOrAdd(this.byLastPart, lastPart(home.key), () => new Set()).add(key);
    this.forget(id);
  }

  use(key: string): void {
    if (this.used.has(key)) return;
    this.used.add(key);
    this.forget(this.byKey.get(key)?.id ?? "");
  }

  /** A key with no folder belongs to the scanned project of its name, if there is just one. */
  claimOf(key: string): Claim | undefined {
    const own = this.byKey.get(key);
    return (
      own &&
      getOrAdd(this.claims, key, () => {
        const all = this.byId.get(own.id) ?? [];
        const isOneProject = unique(all.flatMap(({ folder }) => folder ?? [])).length <= 1;
        const accounts = all.filter(({ folder }) => isOneProject || folder === own.folder).sort(byAuthority);
        return { keys: unique(accounts.map((account) => account.key)), resource: accounts[0] as Resource };
      })
    );
  }

  /** The name that a claim holds. Undefined where it has none, or another table may be meant by it as well. */
  homeOf({ resource: { home } }: Claim): DatasetRef | undefined {
    return home && this.familyOf(home.key).homes.has(home.key) ? home : undefined;
  }

  claimsAt(name: string): readonly Claim[] {
    return this.familyOf(name).homes.get(name) ?? [];
  }

  fullerThan(name: string): readonly string[] {
    return this.familyOf(name).fuller.get(name) ?? [];
  }

  /** True where dbt has one table at a name, and another at a fuller one. */
  areApart(name: string, fuller: string): boolean {
    const others = this.claimsAt(fuller);
    return this.claimsAt(name).some((claim) => others.some((other) => areDifferent(claim, other)));
  }

  private forget(id: string): void {
    for (const { key, home } of this.byId.get(id) ?? []) {
      this.claims.delete(key);
      this.families.delete(lastPart(home?.key ?? ""));
    }
  }

  private familyOf(name: string): ClaimFamily {
    if (this.isEmpty) return NO_FAMILY;
    const last = lastPart(name);
    const keys = this.byLastPart.get(last);
    if (!keys) return NO_FAMILY;
    return getOrAdd(this.families, last, () => {
      const claims = new Map(
        [...keys].map((key) => this.claimOf(key) as Claim).map((claim) => [claim.resource.key, claim]),
      );
      const present = [...claims.values()].filter(
        ({ keys, resource }) => lastPart(resource.home?.key ?? "") === last && keys.some((key) => this.used.has(key)),
      );
      const homes = groupBy(present, ({ resource }) => resource.home?.key ?? "");
      const fuller = new Map<string, string[]>();
      for (const [home, all] of homes) {
        if (all.some((claim, at) => all.slice(at + 1).some((other) => areDifferent(claim, other)))) homes.delete(home);
        else for (const suffix of suffixesOf(home)) addTo(fuller, suffix, home);
      }
      return { homes, fuller };
    });
  }
}

function partsOf({ home }: Resource): number {
  return home?.key.split(".").length ?? 0;
}

function byAuthority(a: Resource, b: Resource): number {
  return (
    Number(b.observed ?? false) - Number(a.observed ?? false) ||
    partsOf(b) - partsOf(a) ||
    compareText(a.key + a.home?.key, b.key + b.home?.key)
  );
}

/**
 * `partial` has the shorter name, or the same. A source with the schema and name of another project's model is that
 * model's table. With no schema to go by it is not, and neither is a second model.
 */
function areDifferent({ resource: partial }: Claim, { resource: other }: Claim): boolean {
  if (partsOf(partial) >= FULL_NAME_PARTS) return false;
  const isOwnSource = partial.built !== other.built && projectOf(partial) === projectOf(other);
  return partsOf(partial) === 1 || (partial.built && other.built) || (isOwnSource && partsOf(partial) < partsOf(other));
}

function projectOf({ id }: Resource): string {
  return id.slice(0, id.indexOf("/"));
}
