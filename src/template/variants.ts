// Rendering a template for every outcome of the tests that cannot be decided.

import { getOrAdd } from "../model/collections.ts";
import { pastLimit, TemplateError } from "./errors.ts";
import { Rendering } from "./run.ts";

const MAX_VARIANTS = 16;

/** One way that a template can go. A failure stops only that way. */
export interface Variant<Result> {
  readonly run: Rendering;
  readonly result?: Result;
  readonly failure?: TemplateError;
}

export interface Variants<Result> {
  /** The first takes every undecided test to be false. */
  readonly variants: readonly Variant<Result>[];
  /** What the limit left out: some branches, or only some combinations of branches that were each taken. */
  readonly untried?: "branches" | "combinations" | undefined;
}

/** A rendering that is still to do. It answers as an earlier one did, up to one question that it answers the other way. */
interface PendingVariant {
  readonly earlier: readonly (readonly [question: string, answer: boolean])[];
  readonly differsAt: number;
  /** The places that ask that question. */
  readonly places: readonly unknown[];
}

export function variantsOf<Result>(render: (run: Rendering) => Result): Variants<Result> {
  const variants: Variant<Result>[] = [];
  const waiting: PendingVariant[] = [{ earlier: [], differsAt: -1, places: [] }];
  /** The outcomes that each place has had. */
  const outcomes = new Map<unknown, Set<boolean>>();
  const isOneSided = (place: unknown): boolean => outcomes.get(place)?.size === 1;
  while (waiting.length > 0) {
    // A new branch comes before a new combination.
    const fresh = waiting.findIndex(({ places }) => places.some(isOneSided));
    if (variants.length === MAX_VARIANTS) return { variants, untried: fresh < 0 ? "combinations" : "branches" };
    const [{ earlier, differsAt }] = waiting.splice(Math.max(0, fresh), 1) as [PendingVariant];
    const answers = new Map(
      earlier.slice(0, differsAt + 1).map(([question, answer], at) => [question, answer !== (at === differsAt)]),
    );
    const before = new Map(earlier);
    const places = new Map<string, Set<unknown>>();
    const run = new Rendering((question, given) => {
      const place = given ?? question;
      // A later test takes its untried branch. Failing that it goes as before, towards any untried branch inside it.
      const answer = getOrAdd(answers, question, () =>
        isOneSided(place) ? !outcomes.get(place)?.has(true) : (before.get(question) ?? false),
      );
      getOrAdd(places, question, () => new Set()).add(place);
      return answer;
    });
    const variant = attempt(run, render);
    variants.push(variant);
    if (variant.failure?.cause.type === "template-limit") break;
    const asked = [...answers];
    for (const [at, [question, answer]] of asked.entries()) {
      const askedAt = [...(places.get(question) ?? [])];
      for (const place of askedAt) getOrAdd(outcomes, place, () => new Set()).add(answer);
      if (at > differsAt) waiting.push({ earlier: asked, differsAt: at, places: askedAt });
    }
  }
  return { variants };
}

function attempt<Result>(run: Rendering, render: (run: Rendering) => Result): Variant<Result> {
  try {
    return { run, result: render(run) };
  } catch (error) {
    // Values can nest deeper than the stack, or grow longer than a string.
    if (error instanceof RangeError) return { run, failure: pastLimit("size") };
    if (error instanceof TemplateError) return { run, failure: error };
    throw error;
  }
}
