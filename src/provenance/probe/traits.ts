// What the steps into a dataset do to its rows, and to one of its columns.

import { ACTIONS } from "../../model/action.ts";
import { spelling } from "../../model/dataset.ts";
import type { GraphEdge, Scaling } from "../../model/edge.ts";
import { RUNS_FILE } from "../../model/records.ts";
import type { RowEffect } from "../../model/row-effect.ts";
import type { Step } from "../../model/step.ts";
import { givesValue } from "../../questions/walk/origins.ts";
import type { DataFlow } from "../data-flow.ts";

export interface Traits {
  /** Not SQL, so it may do anything. */
  readonly isScript: boolean;
  /** It only copies a file into a table. */
  readonly isLoad: boolean;
  /** The table is made afresh, so it holds nothing but what the step gave it. */
  readonly isRebuilt: boolean;
  /** What it does to the rows that the column comes from, and not to those that it only looks up. */
  readonly effects: readonly RowEffect[];
  /** The column adds up, or counts, the rows of each group. */
  readonly adds: boolean;
  /** Its SQL, or a script's name or counts, say that it removes repeats. */
  readonly deduplicates: boolean;
  /** How many duplicates its script says it removed. */
  readonly reported?: number | undefined;
  /** The column is its source's, scaled so. */
  readonly scaling?: Scaling | undefined;
}

const COPY: Scaling = { factor: 1, slack: 0, truncation: 0 };
const NAMED_FOR_IT = /de-?_?dup|distinct|uniq/i;

/** The steps that give a dataset rows, less those whose rows their script then throws away. */
export function fillersOf(dataset: string, flow: DataFlow): Step[] {
  const giving = new Set(flow.edgesInto(dataset).flatMap((edge) => (givesValue(edge) ? edge.step : [])));
  const writers = flow.writersOf(dataset);
  const emptiers = writers.filter(
    (step) => step.action === "truncate" || (step.action === "delete" && !changesRows(step)),
  );
  const isBefore = (one: Step, other: Step): boolean => one.file === other.file && one.line < other.line;
  const isReplaced = (step: Step): boolean =>
    emptiers.some((emptier) => isBefore(step, emptier) && writers.some((later) => isBefore(emptier, later)));
  return writers
    .filter((step) => !isReplaced(step))
    .filter(({ id, action }) => action === "insert" || (action !== "update" && giving.has(id)));
}

export function hasEffect({ effects }: Pick<Traits, "effects">, ...types: RowEffect["type"][]): boolean {
  return effects.some(({ type }) => types.includes(type));
}

/** `edges` give the column its value. */
export function traitsOf(dataset: string, edges: readonly GraphEdge[], flow: DataFlow): Traits {
  const fillers = fillersOf(dataset, flow);
  const isScript = fillers.some(({ origin }) => origin === "declared");
  const sources = edges.map(({ from }) => from.dataset);
  const effects = fillers
    .flatMap(
      ({ facts }): readonly RowEffect[] => facts?.rowEffects ?? (isScript ? [] : [{ type: "unknown", over: sources }]),
    )
    .filter((effect) => effect.type === "join" || effect.over.some((name) => sources.includes(name)));
  const has = (...types: RowEffect["type"][]): boolean => hasEffect({ effects }, ...types);
  const adds = has("group") && edges.some(({ masked }) => masked === "summary");
  const [reported] = fillers.flatMap((step) => reportedDuplicates(step, flow));
  const scalings = edges.map(({ kind, scaling }) => (kind === "identity" ? COPY : scaling));
  return {
    isScript,
    isLoad: !isScript && sources.length > 0 && sources.every((name) => flow.dataset(name).kind === "file"),
    isRebuilt: fillers.length === 1 && fillers.every(({ action }) => ACTIONS[action].creates),
    effects,
    adds,
    deduplicates:
      has("distinct", "union", "deduplicate", "rank") ||
      (has("group") && !adds) ||
      (isScript && fillers.some(({ name = "" }) => NAMED_FOR_IT.test(name))) ||
      reported !== undefined,
    reported,
    scaling: scalings.every((one) => one && one.factor === scalings[0]?.factor) ? scalings[0] : undefined,
  };
}

/** A statement that deletes or merges some of a dataset's rows, or updates one of `columns`. */
export function changerOf(dataset: string, columns: readonly string[], flow: DataFlow): Step | undefined {
  const sets = ({ id, facts }: Step): boolean => {
    const edges = flow.workspace.graph.edgesAt(dataset, "upstream").filter(({ step }) => step === id);
    const names = [...edges.map(({ to }) => to.column), ...(facts?.columns.map(({ name }) => name) ?? [])];
    return !facts || names.some((name) => name && spelling(columns, name));
  };
  return flow.writersOf(dataset).find((step) => changesRows(step) && (step.action !== "update" || sets(step)));
}

/** A DELETE of every row only makes way for the next load. */
function changesRows({ action, facts }: Step): boolean {
  return action === "update" || action === "merge" || (action === "delete" && facts?.rowEffects.length !== 0);
}

/** The duplicates that a recorded run says it removed. */
function reportedDuplicates({ file, line }: Step, flow: DataFlow): number[] {
  const run = file === RUNS_FILE ? flow.workspace.records.runs.find((one) => one.line === line) : undefined;
  return Object.entries(run?.counts ?? {}).flatMap(([name, count]) => (/dup/i.test(name) ? count : []));
}
