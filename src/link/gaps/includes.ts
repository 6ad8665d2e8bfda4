import { once } from "../../model/collections.ts";
import type { InputGap } from "../../model/input.ts";
import type { LinkedInput } from "../names/definitions.ts";
import { RunOrder } from "../order/run-order.ts";

/** The inputs, each with a gap for every script that it runs and that is not in the scan. */
export function withIncludeGaps(inputs: readonly LinkedInput[]): LinkedInput[] {
  const order = once(() => {
    const all = new RunOrder();
    for (const input of inputs) all.set(input);
    return all;
  });
  return inputs.map((input) => {
    const gaps = (input.facts.includes ?? [])
      .filter(({ path }) => order().included(input.path, path).length === 0)
      .map(
        ({ path, line }): InputGap => ({
          kind: "dynamic-sql",
          cause: { type: "missing-script", path },
          message: `It runs ${path}, which is not in the scan`,
          fix: "Add that file to the scan.",
          line,
          touches: [],
        }),
      );
    return gaps.length === 0 ? input : { ...input, facts: { ...input.facts, gaps: [...input.facts.gaps, ...gaps] } };
  });
}
