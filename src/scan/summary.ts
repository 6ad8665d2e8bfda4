import type { LinkedGraph } from "../link/link.ts";
import { groupBy } from "../model/collections.ts";
import type { GraphGap } from "../model/gap.ts";
import type { ImportedDocument, ImportedLog } from "../model/runs.ts";
import type { StoreReader } from "../store/reader.ts";
import type { DbtScan } from "./dbt-reader.ts";
import type { Input } from "./file-reader.ts";
import type { Plan, Skipped } from "./plan.ts";

export interface DbtSummary {
  readonly name: string;
  readonly folder: string;
  /** How many nodes there are of each type. */
  readonly counts: Readonly<Record<string, number>>;
  /** Models, snapshots, seeds and tests that are not enabled, and so not in the graph. */
  readonly disabled: number;
  /** Files whose SQL was not rendered or read in full. */
  readonly incomplete: number;
  /** Its installed packages and its profiles, which are seldom committed. */
  readonly setUp: readonly string[];
  /** Files for which an imported manifest's SQL was used. */
  readonly fromManifest: number;
  /** Files that have changed or gone since that manifest was made. */
  readonly newerThanManifest: readonly string[];
}

export interface ScanSummary {
  readonly db: string;
  readonly snapshot: number;
  /** False where nothing had changed, so that no snapshot was added. */
  readonly changed: boolean;
  readonly paths: readonly string[];
  /** Under those paths. `read` counts those that were new, changed, or affected by a change. */
  readonly files: { readonly total: number; readonly read: number; readonly retired: number };
  readonly statements: { readonly total: number; readonly unread: number };
  readonly dialects: readonly { readonly name: string; readonly inferred: boolean; readonly files: number }[];
  readonly skipped: Skipped & { readonly rollbacks: readonly string[] };
  readonly dbt: readonly DbtSummary[];
  /** The imports that `forget` took out. */
  readonly forgottenLogs?: readonly ImportedLog[];
  readonly forgottenDocuments?: readonly ImportedDocument[];
  /** The rest describes the whole graph. */
  readonly datasets: number;
  readonly manualSteps: number;
  /** Distinct ones, in the imported logs. */
  readonly queries: number;
  readonly gaps: readonly GraphGap[];
  /** A dataset at the end of a trail, to try a question on. */
  readonly example: string | undefined;
}

interface Outcome {
  readonly scanning: readonly string[];
  readonly plan: Plan;
  readonly inputs: ReadonlyMap<string, Input>;
  readonly fresh: ReadonlyMap<string, Input>;
  readonly retired: readonly Input[];
  readonly outline: Outline;
}

interface Outline extends Pick<ScanSummary, "datasets" | "manualSteps" | "gaps"> {
  nameOf(key: string): string | undefined;
}

/** `stored` stands for the rest, where only part of the graph was linked. */
export function outlineOf(graph: LinkedGraph, stored: StoreReader | undefined): Outline {
  return {
    datasets: stored?.countDatasets() ?? graph.datasets.length,
    manualSteps: [...graph.manualSteps.values()].flat().length,
    gaps: stored?.gaps() ?? graph.gaps.filter(({ onlyInWalks }) => !onlyInWalks),
    nameOf: (key) => (stored ? stored.nameOf(key) : graph.names.get(key)),
  };
}

export function summarize({
  scanning,
  plan,
  inputs,
  fresh,
  retired,
  outline: { nameOf, ...outline },
}: Outcome): Omit<ScanSummary, "snapshot" | "changed" | "db"> {
  const files = [...plan.files.keys()].flatMap((path) => inputs.get(path) ?? []);
  const isFile = ({ kind }: Input): boolean => kind === "sql" || kind === "schema";
  const jobs = [...inputs.values()].filter(({ kind }) => kind === "log");
  const sum = (count: (input: Input) => number): number => files.reduce((total, input) => total + count(input), 0);
  const dialects = files.map(({ reading: { dialect, headerDialect, scores } }) => ({
    name: headerDialect ?? dialect,
    inferred: headerDialect === undefined && scores !== undefined,
  }));
  const byDialect = groupBy(dialects, ({ name, inferred }) => `${name} ${inferred}`);
  return {
    paths: scanning,
    files: {
      total: files.length,
      read: [...fresh.values()].filter(isFile).length,
      retired: retired.filter(isFile).length,
    },
    queries: jobs.length,
    statements: { total: sum(({ reading }) => reading.statements), unread: sum(({ reading }) => reading.unread) },
    dialects: [...byDialect.values()]
      .map((group) => ({ ...(group[0] as (typeof dialects)[number]), files: group.length }))
      .sort((a, b) => b.files - a.files),
    skipped: { ...plan.skipped, rollbacks: files.filter(({ reading }) => reading.rollback).map(({ path }) => path) },
    dbt: plan.dbt.scanning.map((project) => dbtSummary(project, files)),
    ...outline,
    example: nameOf(
      bestExample(scanning.length > 0 ? files : [...inputs.values()].filter((input) => !isFile(input))) ?? "",
    ),
  };
}

function dbtSummary(project: DbtScan, files: readonly Input[]): DbtSummary {
  const own = files.flatMap(({ path, reading: { dbt, unread } }) =>
    dbt?.folder === project.folder ? [{ path, unread, ...dbt }] : [],
  );
  const types = groupBy(
    own.flatMap(({ types }) => types),
    (type) => type,
  );
  return {
    name: project.name,
    folder: project.folder,
    counts: Object.fromEntries([...types].map(([type, all]) => [type, all.length])),
    disabled: own.reduce((total, { disabled }) => total + disabled, 0),
    incomplete: own.filter(({ unread }) => unread > 0).length,
    setUp: project.setUp,
    fromManifest: own.filter(({ manifest }) => manifest === "used").length,
    newerThanManifest: [
      ...own.filter(({ manifest }) => manifest === "outdated").map(({ path }) => path),
      ...project.deleted(),
    ],
  };
}

/** Enough to find a good example among. */
const MOST_SEARCHED = 1000;

/** The table whose file reads the most tables that are themselves derived. */
function bestExample(all: readonly Input[]): string | undefined {
  const files = all.slice(0, MOST_SEARCHED);
  const made = new Set(
    files.flatMap(({ facts }) => facts.datasets.filter(({ filled }) => filled).map(({ key }) => key)),
  );
  let best: readonly [string | undefined, number] = [undefined, -1];
  for (const { facts } of files) {
    const target = facts.datasets.findLast(({ filled, kind }) => filled && kind !== "file" && kind !== "dashboard");
    const depth = facts.datasets.filter(({ key, readAt }) => readAt !== undefined && made.has(key)).length;
    if (target && depth > best[1]) best = [target.key, depth];
  }
  return best[0];
}
