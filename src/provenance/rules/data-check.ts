// `check --data`: every rule of lineage.yaml against the data.

import { unique } from "../../model/collections.ts";
import type { Rule } from "../../model/data.ts";
import { type Dataset, spelling } from "../../model/dataset.ts";
import { InputError } from "../../model/errors.ts";
import { repositoryPaths } from "../../project/git.ts";
import type { ProjectOptions } from "../../project/location.ts";
import { walk } from "../../questions/walk/walk.ts";
import { parseTime } from "../../text/times.ts";
import type { DataRow } from "../data/table.ts";
import { inWorkspace, problemIn, type Workspace } from "../workspace.ts";
import { type Measured, measure } from "./rules.ts";

export interface DataCheckOptions extends ProjectOptions {
  /** The time to judge freshness at. With no zone it is UTC. By default the clock's. */
  readonly now?: string | Date | undefined;
  /** Files and folders outside the repository whose data may be read. */
  readonly allow?: readonly string[] | undefined;
}

export interface RuleResult extends Omit<Measured, "passed" | "where" | "order"> {
  readonly dataset: string;
  readonly rule: Rule;
  /** With `error` the rule could not be tested, and `message` says why. */
  readonly status: "passed" | "failed" | "error";
  /** The first 100 that break it, each with the dataset's key and the rule's columns. */
  readonly rows: readonly DataRow[];
  /** For a failure, the datasets that the rule's columns reach, nearest first. */
  readonly downstream: readonly string[];
  /** No gap could hide more of them. */
  readonly complete: boolean;
}

export interface DataCheck {
  readonly passed: boolean;
  readonly now: string;
  readonly results: readonly RuleResult[];
  /** Turns a rule's file into a path from the top of the git repository. */
  inRepository(path: string): string;
}

const MOST_ROWS = 100;

export async function checkData(options: DataCheckOptions = {}): Promise<DataCheck> {
  const now = momentOf(options.now);
  return inWorkspace({ ...options, allow: options.allow ?? [] }, async (workspace) => {
    const results: RuleResult[] = [];
    for (const dataset of workspace.graph.datasets())
      for (const rule of dataset.rules ?? []) results.push(await resultOf(dataset, rule, now, workspace));
    if (results.length === 0)
      throw new InputError("There is no rule to check. Give a dataset `expect` in lineage.yaml.");
    return {
      passed: results.every(({ status }) => status === "passed"),
      now: new Date(now).toISOString(),
      results,
      inRepository: repositoryPaths(workspace.root),
    };
  });
}

function momentOf(given: DataCheckOptions["now"]): number {
  try {
    return Date.parse(new Date(given === undefined ? Date.now() : parseTime(given)).toISOString());
  } catch {
    throw new InputError(`--now takes a time, such as "2026-08-16 09:00" or 2026-08-16T09:00+02:00, and not ${given}.`);
  }
}

async function resultOf(dataset: Dataset, rule: Rule, now: number, workspace: Workspace): Promise<RuleResult> {
  const base = { dataset: dataset.name, rule, rows: [], downstream: [], complete: true };
  try {
    const table = await workspace.data.of(dataset);
    const { passed, where, order, ...measured } = await measure(rule, table, now, workspace);
    if (passed) return { ...base, status: "passed", ...measured };
    const key = dataset.rules?.find(({ kind }) => kind === "unique")?.columns ?? table.columns.slice(0, 1);
    const shown = new Set([...key, ...rule.columns].map((column) => column.toLowerCase()));
    // Other columns may be personal, and this ends up in the logs of CI.
    const rows = (where === undefined ? [] : await table.rows(where, MOST_ROWS, order)).map(({ row, values }) => ({
      row,
      values: Object.fromEntries(Object.entries(values).filter(([column]) => shown.has(column.toLowerCase()))),
    }));
    return { ...base, status: "failed", ...measured, rows, ...downstreamOf(dataset, rule, workspace) };
  } catch (error) {
    return { ...base, status: "error", message: problemIn(error) };
  }
}

/** Rows that are old, missing or repeated touch all that reads the dataset. A wrong value goes only where its column does. */
function downstreamOf(
  { name, columns }: Dataset,
  rule: Rule,
  { graph }: Workspace,
): Pick<RuleResult, "downstream" | "complete"> {
  const [own] = rule.kind === "fresh" || rule.kind === "unique" ? [] : rule.columns;
  const column = own === undefined ? null : (spelling(columns, own) ?? own);
  const { nodes, complete } = walk(graph, { dataset: name, column }, "downstream");
  return { downstream: unique(nodes.map(({ dataset }) => dataset)).filter((other) => other !== name), complete };
}
