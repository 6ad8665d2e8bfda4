// Most edits change no name and no gap. Linking only the inputs around them shows that, and spares linking the rest.

import { isDeepStrictEqual } from "node:util";
import type { LinkedInput } from "../link/definitions.ts";
import type { LinkedGraph } from "../link/link.ts";
import type { Dataset } from "../model/dataset.ts";
import type { GraphReader } from "../model/graph-reader.ts";
import type { InputFacts } from "../model/input.ts";
import { lastPart, SuffixIndex } from "../model/names.ts";

export interface Edit {
  readonly old: LinkedInput;
  readonly current: LinkedInput;
}

/** Linking more than this twice would cost about what linking everything once does. */
const mostNearby = (all: number): number => Math.max(200, all / 4);

function keysOf({ facts: { datasets, constraints, removals } }: LinkedInput): string[] {
  const keys = datasets.map(({ key }) => key);
  return constraints || removals
    ? [...keys, ...[...(constraints ?? []), ...(removals ?? [])].map(({ dataset }) => dataset)]
    : keys;
}

/** With every key that could be the same dataset as one of them, or could make one of them ambiguous. */
function withRelatives(keys: readonly string[], inputs: readonly LinkedInput[]): Set<string> {
  const words = new Set(keys.map(lastPart));
  const namesakes = new Set<string>();
  for (const input of inputs) for (const key of keysOf(input)) if (words.has(lastPart(key))) namesakes.add(key);
  const index = new SuffixIndex([...namesakes].map((key) => [key.toLowerCase(), key] as const));
  const found = new Set(keys);
  for (const key of found) for (const relative of index.related(key.toLowerCase())) found.add(relative);
  return found;
}

/** These may concern tables that the input does not use. */
function reachesFurther({ gaps, constraints, removals }: InputFacts): string {
  return JSON.stringify([gaps, constraints, removals]);
}

/**
 * The graph of the nearby inputs, with only the datasets that the edits change. Undefined where anything else differs,
 * or where the nearby inputs alone do not give those datasets as they are stored.
 */
export function linkNearby(
  edits: readonly Edit[],
  inputs: readonly LinkedInput[],
  stored: GraphReader,
  link: (inputs: readonly LinkedInput[]) => LinkedGraph,
): LinkedGraph | undefined {
  if (edits.some(({ old, current }) => reachesFurther(old.facts) !== reachesFurther(current.facts))) return undefined;
  // dbt's tables go by their identity, and not by their names.
  if (edits.length > 0 && inputs.some(({ facts }) => facts.resources)) return undefined;
  const all = edits.length === 0 ? [] : inputs;
  const keys = withRelatives(
    edits.flatMap(({ old, current }) => [...keysOf(old), ...keysOf(current)]),
    all,
  );
  const nearby = all.filter((input) => keysOf(input).some((key) => keys.has(key)));
  if (nearby.length > mostNearby(inputs.length)) return undefined;
  const edited = new Set(edits.map(({ old }) => old.path));
  const others = nearby.filter(({ path }) => !edited.has(path));
  const { datasets: were, ...before } = link([...others, ...edits.map(({ old }) => old)]);
  const { datasets, ...after } = link([...others, ...edits.map(({ current }) => current)]);
  if (!isDeepStrictEqual(before, after)) return undefined;
  const concerned = new Set([...after.names].flatMap(([key, name]) => (keys.has(key) ? [name] : [])));
  const isSame = (a: Dataset | undefined, b: Dataset | undefined): boolean => JSON.stringify(a) === JSON.stringify(b);
  const holds = were.every((was, at) => isSame(was, concerned.has(was.name) ? stored.dataset(was.name) : datasets[at]));
  return holds ? { ...after, datasets: datasets.filter(({ name }) => concerned.has(name)) } : undefined;
}
