// dbt's incremental models and snapshots add to the table that earlier runs left, which keeps its old columns.

import { unique } from "../../model/collections.ts";
import type { Endpoint } from "../../model/edge.ts";
import type { GraphReader } from "../../model/graph-reader.ts";
import type { SchemaPolicy, Step } from "../../model/step.ts";

/** A column that such a table has and its query no longer gives, or the other way round. */
export interface Refresh extends Endpoint {
  readonly policy: SchemaPolicy;
  /** What dbt does at the next run, unless that is a full refresh. */
  readonly outcome: RefreshOutcome;
  /** That run fails, or a reader of the column does. */
  readonly fails: boolean;
  readonly file: string;
  readonly line: number;
}

export type ColumnEdit = "added" | "removed" | "renamed";

export const OUTCOMES = {
  fails: "the next run fails",
  "not added": "the column is not added to the table",
  "left empty": "the column stays, and is empty in new rows",
  "history lost": "earlier rows have no value under the new name",
  "new versions": "each row gets a new version",
  unknown: "what the next run does is unknown",
} as const;

type RefreshOutcome = keyof typeof OUTCOMES;

/** With no entry, dbt brings the table into line and nothing is lost. */
const BY_POLICY: Readonly<Record<SchemaPolicy, Partial<Record<ColumnEdit, RefreshOutcome>>>> = {
  ignore: { added: "not added", removed: "fails", renamed: "fails" },
  fail: { added: "fails", removed: "fails", renamed: "fails" },
  append_new_columns: { removed: "left empty", renamed: "history lost" },
  sync_all_columns: { renamed: "history lost" },
  snapshot: { removed: "left empty", renamed: "history lost" },
  "snapshot of all": { added: "new versions", removed: "left empty", renamed: "new versions" },
  custom: { added: "unknown", removed: "unknown", renamed: "unknown" },
};

/** `ends` are the changed column and its copies by `SELECT *`. */
export function refreshesFor(
  change: ColumnEdit,
  ends: readonly Endpoint[],
  before: GraphReader,
  builderOf: (dataset: string) => Step | undefined,
  isRead: (end: Endpoint) => boolean,
): Refresh[] {
  return unique(ends).flatMap(({ dataset, column }): Refresh[] => {
    const builder = builderOf(dataset);
    const policy = builder?.facts?.onSchemaChange;
    const outcome = policy && BY_POLICY[policy][change];
    // A model that is new, or was a view, is built afresh.
    const kind = before.dataset(dataset)?.kind;
    if (!builder || !policy || !outcome || column === null || [undefined, "view", "ephemeral"].includes(kind))
      return [];
    const fails = outcome === "fails" || (outcome === "not added" && isRead({ dataset, column }));
    return [{ dataset, column, policy, outcome, fails, file: builder.file, line: builder.line }];
  });
}
