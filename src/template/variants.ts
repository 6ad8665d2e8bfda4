// Rendering a template for every outcome of the tests that cannot be decided.

import { getOrAdd } from "../model/collections.ts";
import { Run } from "./run.ts";

const MAX_VARIANTS = 16;

/** The first takes every such test to be false. `isFinal` says of a result that no other is worth having. */
export function variantsOf<Result>(
  render: (run: Run) => Result,
  isFinal?: (result: Result) => boolean,
): { results: Result[]; complete: boolean } {
  const results: Result[] = [];
  const waiting = [new Map<string, boolean>()];
  for (const fixed of waiting) {
    if (results.length === MAX_VARIANTS) return { results, complete: false };
    const answers = new Map(fixed);
    const result = render(new Run((question) => getOrAdd(answers, question, () => false)));
    results.push(result);
    if (isFinal?.(result)) break;
    const asked = [...answers];
    asked.forEach(([question], at) => {
      if (at >= fixed.size) waiting.push(new Map([...asked.slice(0, at), [question, true]]));
    });
  }
  return { results, complete: true };
}
