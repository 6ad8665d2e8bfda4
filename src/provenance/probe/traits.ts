// What the steps into a dataset may rightly do to its rows and to a column's sum.

import { ACTIONS } from "../../model/action.ts";
import type { Endpoint, GraphEdge, Scaling } from "../../model/edge.ts";
import { lastWord } from "../../model/names.ts";
import { RUNS_FILE } from "../../model/records.ts";
import type { RowEffect } from "../../model/row-effect.ts";
import type { Step } from "../../model/step.ts";
import { givesValue } from "../../questions/walk/origins.ts";
import type { Flow } from "../data-flow.ts";

export interface Traits {
  /** Not SQL, so it may do anything. */
  readonly isScript: boolean;
  /** It only copies a file into a table. */
  readonly isLoad: boolean;
  /** The table is made afresh, so it holds nothing but what the step gave it. */
  readonly isRebuilt: boolean;
  /** Rows of several statements or branches are put together. */
  readonly combines: boolean;
  /** It may rightly turn one row into several. */
  readonly expands: boolean;
  readonly groups: boolean;
  /** The column adds up, or counts, the rows of each group. */
  readonly adds: boolean;
  readonly joins: boolean;
  /** It may rightly leave rows out. This is true too where its SQL could not be seen. */
  readonly selects: boolean;
  readonly deduplicates: boolean;
  /** How many duplicates its script says it removed. */
  readonly reported?: number | undefined;
  /** Its one filter keeps the first of each group. */
  readonly onlyDeduplicates: boolean;
  /** The column's sum should be its source's, scaled so. */
  readonly keepsSum?: Scaling | undefined;
}

export const COPY: Scaling = { factor: 1, slack: 0, truncation: 0 };

const NAMED_FOR_IT = /de-?_?dup|distinct|uniq/i;

/** `edges` give the column its value. `writers` are all the steps that write the dataset. */
export function traitsOf(at: Endpoint, edges: readonly GraphEdge[], writers: readonly Step[], flow: Flow): Traits {
  const all = flow.edgesInto(at.dataset);
  const fillers = writers.filter(
    ({ id, action }) => action === "insert" || all.some((edge) => edge.step === id && givesValue(edge)),
  );
  const isScript = fillers.some(({ origin }) => origin === "declared");
  const effects = fillers.flatMap(({ facts }) => facts?.rowEffects ?? []);
  // What is done to a table that is only looked up leaves this one's rows as they are.
  const own = effects.filter(({ over }) => edges.some(({ from }) => over.includes(from.dataset)));
  const has = (among: readonly RowEffect[], ...types: RowEffect["type"][]): boolean =>
    among.some(({ type }) => types.includes(type));
  const isChanged = writers.some(
    ({ action, facts }) =>
      action === "update" || action === "merge" || (action === "delete" && facts?.rowEffects.length !== 0),
  );
  const groups = has(own, "group");
  const adds = groups && edges.some(({ masked }) => masked === "summary");
  const [reported] = fillers.flatMap((step) => reportedDuplicates(step, flow));
  const filters = has(effects, "filter", "limit", "intersect", "except", "upsert", "unknown");
  const removesRepeats = has(own, "distinct", "union", "deduplicate", "rank");
  const isSeen = fillers.length > 0 && fillers.every(({ facts }) => facts);
  return {
    isScript,
    isLoad: !isScript && edges.length > 0 && edges.every(({ from }) => flow.dataset(from.dataset).kind === "file"),
    isRebuilt: fillers.length === 1 && fillers.every(({ action }) => ACTIONS[action].creates),
    combines: !isScript && (fillers.length > 1 || has(effects, "union", "union all") || isChanged),
    expands: has(effects, "expand"),
    groups,
    adds,
    joins: has(effects, "join"),
    selects: !isSeen || isChanged || filters || removesRepeats,
    deduplicates:
      removesRepeats ||
      (groups && !adds) ||
      (isScript && fillers.some(({ name = "" }) => NAMED_FOR_IT.test(name))) ||
      reported !== undefined,
    reported,
    onlyDeduplicates: has(own, "deduplicate") && !filters,
    keepsSum: isScript || isChanged || at.column === null ? undefined : sumRule(edges, groups),
  };
}

/** In lower case, without its schema, or its folder and ending. */
export function ownName(dataset: string, flow: Flow): string {
  return lastWord(flow.dataset(dataset).kind === "file" ? dataset.replace(/\.[^/]*$/, "") : dataset);
}

/** The duplicates that a recorded run says it removed. */
function reportedDuplicates({ file, line }: Step, flow: Flow): number[] {
  const run = file === RUNS_FILE ? flow.workspace.records.runs.find((one) => one.line === line) : undefined;
  return Object.entries(run?.counts ?? {}).flatMap(([name, count]) => (/dup/i.test(name) ? count : []));
}

function sumRule(edges: readonly GraphEdge[], groups: boolean): Traits["keepsSum"] {
  const [first, second] = edges;
  if (first && edges.every(({ kind }) => kind === "identity")) return groups ? undefined : COPY;
  return !second && groups === (first?.scaling?.summed ?? false) ? first?.scaling : undefined;
}
