// What a scan says of a dbt project.

import type { CompiledNode } from "./node.ts";

/** What a scanned file's input remembers of the project that it is in. A manifest's parts have none. */
export interface DbtMemo {
  readonly project: string;
  readonly folder: string;
  readonly types: readonly CompiledNode["type"][];
  readonly disabled: number;
  /** `used` where the manifest's SQL made up for our rendering. */
  readonly manifest?: "used" | "outdated" | undefined;
}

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
