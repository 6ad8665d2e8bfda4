import type { Options } from "yargs";
import type { LineageGraph } from "../lineage-graph.ts";
import { InputError } from "../model/errors.ts";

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

export const JSON_OPTION = { type: "boolean", describe: "Print JSON" } as const satisfies Options;

export const DEPTH_OPTION = {
  type: "number",
  requiresArg: true,
  describe: "Follow at most this many hops",
  coerce: (depth: number): number => {
    if (Number.isInteger(depth) && depth > 0) return depth;
    throw new InputError("--depth takes a whole number from 1 up.");
  },
} as const satisfies Options;

export async function withGraph(options: GlobalOptions, use: (graph: LineageGraph) => Promise<void>): Promise<void> {
  const { openGraph } = await import("../lineage-graph.ts");
  const graph = openGraph({ db: options.db });
  try {
    await use(graph);
  } finally {
    graph.close();
  }
}
