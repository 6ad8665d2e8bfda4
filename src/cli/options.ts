import type { Options } from "yargs";
import type { LineageGraph } from "../commands/lineage-graph.ts";
import { InputError } from "../model/errors.ts";
import { shellWord } from "../report/text.ts";

export interface GlobalOptions {
  readonly db: string | undefined;
}

/** An option that takes one value. Given twice, the last counts. */
export function textOption(describe: string): {
  type: "string";
  requiresArg: true;
  describe: string;
  coerce(value: string | string[]): string;
} {
  return { type: "string", requiresArg: true, describe, coerce: (value) => [value].flat().at(-1) as string };
}

/** An option that may be repeated, with one value each time, so that it never swallows a path after it. */
export function listOption(describe: string): {
  type: "string";
  requiresArg: true;
  describe: string;
  coerce(value: string | string[]): string[];
} {
  return { type: "string", requiresArg: true, describe, coerce: (value) => [value].flat() };
}

export const NAME = { type: "string", describe: "A dataset or dataset.column, by any unique suffix" } as const;
export const JSON_OPTION = { type: "boolean", describe: "Print JSON" } as const satisfies Options;

export function wholeNumberOption(
  flag: string,
  describe: string,
): { type: "number"; requiresArg: true; describe: string; coerce(value: number): number } {
  const coerce = (value: number): number => {
    if (Number.isInteger(value) && value > 0) return value;
    throw new InputError(`${flag} takes a whole number from 1 up.`);
  };
  return { type: "number", requiresArg: true, describe, coerce };
}

export const DEPTH_OPTION = wholeNumberOption("--depth", "Follow at most this many hops");
export const AS_OF_OPTION = textOption("Replay the imported logs only up to this date or time");

/** yargs drops a lone dash, which stands for standard input. */
export function withDash(paths: readonly string[]): readonly string[] {
  return process.argv.includes("-") && !paths.includes("-") ? [...paths, "-"] : paths;
}

/** To repeat in a suggested command, so that it works as printed. */
export function dbFlag(db: string | undefined): string {
  return db === undefined ? "" : ` --db ${shellWord(db)}`;
}

export async function withGraph(
  { db, asOf }: GlobalOptions & { readonly asOf: string | undefined },
  use: (graph: LineageGraph) => Promise<void>,
): Promise<void> {
  const graph =
    asOf === undefined
      ? (await import("../commands/lineage-graph.ts")).openGraph({ db })
      : await (await import("../commands/as-of.ts")).openGraphAsOf(asOf, { db });
  try {
    await use(graph);
  } finally {
    graph.close();
  }
}
