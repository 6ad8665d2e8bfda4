import { posix } from "node:path";
import { groupBy, once } from "../../model/collections.ts";
import type { InputGap } from "../../model/input.ts";
import type { LinkedInput } from "../names/definitions.ts";

/** The inputs, each with a gap for every script that it runs and that is not in the scan. */
export function withIncludeGaps(inputs: readonly LinkedInput[]): LinkedInput[] {
  const scanned = once(() =>
    groupBy(
      inputs.filter(({ kind }) => kind !== "searched").map(({ path }) => stemOf(path)),
      (path) => posix.basename(path),
    ),
  );
  const isScanned = (wanted: string): boolean =>
    scanned()
      .get(posix.basename(wanted))
      ?.some((path) => path.endsWith(wanted) || wanted.endsWith(path)) ?? false;
  return inputs.map((input) => {
    const gaps = (input.facts.includes ?? [])
      .filter(({ path }) => !isScanned(stemOf(path)))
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

/** `/a/b` for `..\A\b.sql`. */
function stemOf(path: string): string {
  const plain = posix.normalize(path.replaceAll("\\", "/").toLowerCase());
  return `/${plain.replace(/\.sql$/, "").replace(/^(?:\.\.\/)+/, "")}`;
}
