// The facts of a step that several statements make: a scratch table's writers and its reader, or a template's variants.

import { unique, uniqueValues } from "../model/collections.ts";
import { digest } from "../model/digest.ts";
import type { PlainEffect, RowEffect, RowFacts } from "../model/row-effect.ts";
import type { StepFacts, TokenFacts } from "../model/step.ts";

/** Each effect is traced back to its sources, which for all of a long chain of CTEs would take quadratic time. */
export const MAX_EFFECTS = 200;

export const NO_STEP_FACTS: StepFacts = { rowSources: [], rowEffects: [], digest: "", frame: "", columns: [] };

export function boundedRows(rowSources: readonly string[], effects: readonly RowEffect[]): RowFacts {
  const rowEffects = uniqueValues(effects);
  return {
    rowSources,
    rowEffects: rowEffects.length > MAX_EFFECTS ? [{ type: "unknown", over: rowSources }] : rowEffects,
  };
}

/** Digests that change when any of theirs does. */
export function joinedTokens(all: readonly TokenFacts[]): TokenFacts {
  const joined = (digests: readonly string[]): string => digest(unique(digests)).slice(0, 8);
  const orderings = unique(all.flatMap(({ orderings = [] }) => orderings));
  return {
    orderings: orderings.length > 0 ? orderings : undefined,
    digest: joined(all.map((one) => one.digest)),
    frame: joined(all.map(({ frame }) => frame)),
    columns: unique(all.flatMap(({ columns }) => columns)),
  };
}

/** `more` are effects that come from putting them together. */
export function joinedStepFacts(all: readonly StepFacts[], ...more: PlainEffect[]): StepFacts {
  const over = unique(all.flatMap(({ rowSources }) => rowSources));
  const effects = [...all.flatMap(({ rowEffects }) => rowEffects), ...more.map((type) => ({ type, over }))];
  const matches = uniqueValues(all.flatMap(({ matches = [] }) => matches));
  return { ...boundedRows(over, effects), matches: matches.length > 0 ? matches : undefined, ...joinedTokens(all) };
}
