import { posix } from "node:path";
import { groupBy } from "../model/collections.ts";
import type { InputGap } from "../model/input.ts";
import type { Input } from "./file-reader.ts";

/** The inputs, each with a gap for every script that it runs and that is not in the scan. */
export function withIncludeGaps(inputs: readonly Input[]): Input[] {
  if (inputs.every(({ reading }) => reading.includes.length === 0)) return [...inputs];
  const stem = (path: string): string =>
    posix
      .normalize(path.replaceAll("\\", "/").toLowerCase())
      .replace(/\.sql$/, "")
      .replace(/^(?:\.\.\/)+/, "");
  const scanned = groupBy(
    inputs.map(({ path }) => `/${stem(path)}`),
    (path) => posix.basename(path),
  );
  const isScanned = (included: string): boolean => {
    const wanted = `/${stem(included)}`;
    return scanned.get(posix.basename(wanted))?.some((path) => path.endsWith(wanted) || wanted.endsWith(path)) ?? false;
  };
  return inputs.map((input) => {
    const gaps = input.reading.includes
      .filter(({ path }) => !isScanned(path))
      .map(
        ({ path, line }): InputGap => ({
          kind: "dynamic-sql",
          message: `It runs ${path}, which is not in the scan`,
          fix: "Add that file to the scan.",
          line,
          touches: [],
        }),
      );
    return gaps.length === 0 ? input : { ...input, facts: { ...input.facts, gaps: [...input.facts.gaps, ...gaps] } };
  });
}
