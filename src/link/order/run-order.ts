// Which scripts are known to run before which: by a runner that includes them, by their source's word, or by their numbers.

import { posix } from "node:path";
import { addTo, compareText, getOrAdd } from "../../model/collections.ts";
import type { Include } from "../../model/input.ts";
import { isMigration, runningKey, seriesOf } from "../../model/migrations.ts";
import type { Runs } from "../../model/runs.ts";
import type { LinkedInput } from "../names/definitions.ts";

/** Where a script runs. One that nothing orders is a series by itself. */
export interface Turn {
  readonly series: string;
  /** Its position in the series, then the time of each include that leads down to it. */
  readonly position: SeriesPosition;
  /** Migrations run once. `numbered` scripts and all others may run again. */
  readonly sort: "migration" | "numbered" | "script";
  /** A runner includes it at a point that is not known: twice, or under a condition. */
  readonly floats: boolean;
}

export type SeriesPosition = readonly (string | number)[];

interface Site extends Include {
  readonly runner: string;
}

/** Zero where one is part of the other, as an included script is of its runner. */
export function comparePositions(a: SeriesPosition, b: SeriesPosition): number {
  const at = a.findIndex((part, index) => part !== b[index]);
  const [first, second] = [a[at], b[at]];
  if (first === undefined || second === undefined) return 0;
  if (typeof first === "number") return first - Number(second);
  return compareText(first, String(second));
}

export class RunOrder {
  private readonly inputs = new Map<string, LinkedInput>();
  /** Paths, by each ending of their stems. */
  private readonly byEnding = new Map<string, string[]>();
  /** By the last part of the stem that is included, then by runner. */
  private readonly sites = new Map<string, Map<string, Site[]>>();
  /** By the last part of the stem, then by path. An entry goes when a script or an include of that name changes. */
  private readonly includers = new Map<string, Map<string, Site[]>>();

  private readonly turns = new Map<string, Turn>();

  set(input: LinkedInput): void {
    const { path, facts } = input;
    const old = this.inputs.get(path);
    this.inputs.set(path, input);
    if (old?.facts.includes || facts.includes || (!old && this.sites.size > 0)) this.turns.clear();
    else this.turns.delete(path);
    if (!old && !input.runs && input.kind !== "searched") {
      for (const ending of endingsOf(includeKey(path))) addTo(this.byEnding, ending, path);
      this.includers.delete(nameOf(path));
    }
    for (const include of [...(old?.facts.includes ?? []), ...(facts.includes ?? [])]) {
      this.sites.get(nameOf(include.path))?.delete(path);
      this.includers.delete(nameOf(include.path));
    }
    for (const include of facts.includes ?? []) {
      const byRunner = getOrAdd(this.sites, nameOf(include.path), () => new Map());
      addTo(byRunner, path, { ...include, runner: path });
    }
  }

  /** The scanned scripts that an include may mean. What a relative path starts from differs between clients. */
  included(runner: string, written: string): readonly string[] {
    const [stem = "", ...shorter] = endingsOf(includeKey(written));
    const fuller = this.byEnding.get(stem) ?? [];
    const exactly = (wanted: string): string[] =>
      this.byEnding.get(wanted)?.filter((path) => includeKey(path) === wanted) ?? [];
    const beside = exactly(includeKey(`${posix.dirname(runner)}/${written}`));
    return [beside, fuller, ...shorter.map(exactly)].find((found) => found.length > 0) ?? [];
  }

  runsOf(path: string): Runs | undefined {
    return this.inputs.get(path)?.runs;
  }

  turnOf(path: string): Turn {
    return getOrAdd(this.turns, path, () => this.findTurn(path));
  }

  private findTurn(path: string): Turn {
    const [chain, within] = [new Set([path]), [] as number[]];
    for (let script = path; ; ) {
      const [site, another] = this.includersOf(script);
      if (!site || another || site.at === undefined || chain.has(site.runner)) {
        const turn = this.outermost(script, site !== undefined);
        return { ...turn, position: [...turn.position, ...within.reverse()] };
      }
      within.push(site.at);
      script = site.runner;
      chain.add(script);
    }
  }

  private outermost(path: string, floats: boolean): Turn {
    const { kind = "sql", facts } = this.inputs.get(path) ?? {};
    const folder = kind === "sql" && !facts?.resources ? seriesOf(path) : undefined;
    if (folder !== undefined && isMigration(path))
      return { series: `migrations ${folder}`, position: [runningKey(path)], sort: "migration", floats: false };
    if (facts?.order && !floats)
      return { series: `order ${facts.order.series}`, position: [facts.order.position], sort: "script", floats };
    if (folder !== undefined && !floats)
      return { series: `folder ${folder}`, position: [runningKey(path)], sort: "numbered", floats };
    return { series: `script ${path}`, position: [], sort: "script", floats };
  }

  private includersOf(path: string): readonly Site[] {
    if (this.sites.size === 0) return [];
    const name = nameOf(path);
    const byPath = getOrAdd(this.includers, name, () => {
      const found = new Map<string, Site[]>();
      for (const site of [...(this.sites.get(name)?.values() ?? [])].flat()) {
        const paths = this.included(site.runner, site.path);
        for (const each of paths) addTo(found, each, paths.length > 1 ? { ...site, at: undefined } : site);
      }
      return found;
    });
    return byPath.get(path) ?? [];
  }
}

/** `a/b` for `..\A\b.sql`. */
function includeKey(path: string): string {
  const plain = posix.normalize(path.replaceAll("\\", "/").toLowerCase());
  return plain.replace(/\.sql$/, "").replace(/^(?:\.\.\/|\/)+/, "");
}

function nameOf(path: string): string {
  return posix.basename(includeKey(path));
}

/** Longest first. */
function endingsOf(stem: string): string[] {
  return stem.split("/").map((_, at, parts) => parts.slice(at).join("/"));
}
