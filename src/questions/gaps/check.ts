// The gate for CI.

import { InputError } from "../../model/errors.ts";
import { type GraphGap, gapKind, SEVERITIES, type Severity } from "../../model/gap.ts";
import type { Evidence, SurveyReader } from "../../model/graph-reader.ts";
import { type Coverage, coverage } from "../survey/coverage.ts";
import { isNothingRead } from "../walk/evidence.ts";
import { type GapGroup, groupGaps } from "./gap-groups.ts";

export interface CheckOptions {
  /** Severities, each with those worse than it, and kinds of gap; or `none`. By default `warning`. */
  readonly failOn?: readonly string[] | undefined;
  /** A percentage. */
  readonly minCoverage?: number | undefined;
}

export interface Check {
  readonly passed: boolean;
  readonly failing: readonly GapGroup[];
  /** The gaps that fail nothing: accepted, or not among those asked for. */
  readonly others: readonly GraphGap[];
  readonly coverage?: (Pick<Coverage, "total" | "mapped" | "percent"> & { readonly minimum: number }) | undefined;
  readonly evidence: Evidence;
}

export function check(graph: SurveyReader, { failOn = ["warning"], minCoverage: minimum }: CheckOptions): Check {
  if (minimum !== undefined && !(minimum >= 0 && minimum <= 100))
    throw new InputError("The minimum coverage is a percentage, from 0 to 100.");
  const tests = failOn.map(testFor);
  const fails = (gap: GraphGap): boolean => gap.accepted === undefined && tests.some((test) => test(gap));
  const gaps = graph.gaps();
  const failing = groupGaps(graph, gaps.filter(fails));
  const evidence = graph.evidence();
  if (isNothingRead(graph, evidence))
    throw new InputError("There is nothing to check: no SQL was found. Run `lineage scan PATH`.");
  const others = gaps.filter((gap) => !fails(gap));
  if (minimum === undefined) return { passed: failing.length === 0, failing, others, evidence };
  const { total, mapped, percent } = coverage(graph, undefined, 0);
  return {
    passed: failing.length === 0 && percent >= minimum,
    failing,
    others,
    coverage: { total, mapped, percent, minimum },
    evidence,
  };
}

function testFor(word: string): (gap: GraphGap) => boolean {
  if (word === "none") return () => false;
  const worst = SEVERITIES.indexOf(word as Severity);
  if (worst >= 0) return ({ severity }) => SEVERITIES.indexOf(severity) <= worst;
  const wanted = gapKind(word, [...SEVERITIES, "none"]);
  return ({ kind }) => kind === wanted;
}
