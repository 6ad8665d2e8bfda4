// What a command that changed the graph says of it.

import type { GraphUpdate } from "../engine/update.ts";
import { compareText, groupBy } from "../model/collections.ts";
import type { GraphGap } from "../model/gap.ts";
import { isFileKind } from "../model/input.ts";
import type { ImportedDocument, ImportedLog } from "../model/runs.ts";
import type { DbtSummary } from "../sources/dbt/summary.ts";
import type { Input, Skipped } from "../sources/source.ts";
import type { StoreReader } from "../store/reader.ts";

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
  readonly skipped: Skipped;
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

/** `store` already holds the update. */
export function summarize(
  scanning: readonly string[],
  { plan, inputs, fresh, removed }: GraphUpdate,
  store: StoreReader,
): Omit<ScanSummary, "snapshot" | "changed" | "db"> {
  const isFile = ({ kind }: Input): boolean => isFileKind(kind);
  const lookedAt = [...plan.inputs.values()].flatMap(({ path, held }) => (!held && inputs.get(path)) || []);
  const files = lookedAt.filter(isFile);
  const bySource = groupBy(lookedAt, ({ source }) => source);
  const parts = [...plan.sources].map(([name, { summary }]) => summary?.(bySource.get(name) ?? []) ?? {});
  const skipped = (reason: keyof Skipped): string[] =>
    parts.flatMap((part) => part.skipped?.[reason] ?? []).sort(compareText);
  const sum = (field: "statements" | "unread"): number =>
    files.reduce((total, { counts }) => total + (counts?.[field] ?? 0), 0);
  const byDialect = groupBy(files, ({ dialect, counts }) => `${dialect} ${counts?.isDialectInferred}`);
  return {
    paths: scanning,
    files: { total: files.length, read: fresh.filter(isFile).length, retired: removed.filter(isFile).length },
    queries: parts.reduce((total, { queries = 0 }) => total + queries, 0),
    statements: { total: sum("statements"), unread: sum("unread") },
    dialects: [...byDialect.values()]
      .map((group) => ({
        name: group[0]?.dialect ?? "ansi",
        inferred: group[0]?.counts?.isDialectInferred ?? false,
        files: group.length,
      }))
      .sort((a, b) => b.files - a.files),
    skipped: {
      ignored: skipped("ignored"),
      excluded: skipped("excluded"),
      otherCode: skipped("otherCode"),
      byDbt: skipped("byDbt"),
      rollbacks: skipped("rollbacks"),
    },
    dbt: parts.flatMap(({ dbt = [] }) => dbt),
    datasets: store.countDatasets(),
    manualSteps: store.countManualSteps(),
    gaps: store.gaps(),
    example: store.nameOf(
      bestExample(scanning.length > 0 ? files : [...inputs.values()].filter((input) => !isFile(input))) ?? "",
    ),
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
