// Jinja in plain SQL files. What `vars` decide is rendered; what they do not is kept in sight, never guessed.

import { createRequire } from "node:module";
import type * as MiniJinja from "minijinja-js";
import { Source } from "../../sql/source.ts";
import { type Choices, MARK, type Plan, Planner, type Problem, TAG } from "./jinja-plan.ts";

export interface Rendering {
  /** Several where a condition is unknown: between them they hold every branch. */
  readonly sources: readonly Source[];
  readonly problems: readonly Problem[];
}

export interface Rendered {
  readonly text: string;
  /** For each of its lines, the line of the file. */
  readonly lines: readonly number[];
}

type Vars = Readonly<Record<string, unknown>>;

/** Instructions that a template may run, so that a loop cannot go on for ever. */
const FUEL = 1_000_000;
const MAX_VARIANTS = 8;
const STATEMENT_TAG =
  /\{%[-+]?\s*(?:if|for|set|macro|with|include|import|from|extends|raw|call|do|block|filter)\b|\{#\s|\{#-/;

/** A lone `{{ x }}` with no value needs no rendering: the grammar reads it as a placeholder. */
export function needsRendering(text: string, vars: Vars | undefined): boolean {
  if (!text.includes("{")) return false;
  if (STATEMENT_TAG.test(text) || /\{\{-?\s*config\s*\(/.test(text)) return true;
  // Only names inside the braces count, since '{{1,2},{3,4}}' is an array.
  const names = (text.match(/\{\{[^{}]*\}\}/g) ?? []).flatMap((tag) => tag.match(/\w+/g) ?? []);
  return names.some((name) => Object.hasOwn(vars ?? {}, name));
}

export function renderJinja(text: string, vars: Vars = {}): Rendering {
  const plan = new Planner(Object.keys(vars)).plan(text);
  const variants = coveringChoices(plan.branches);
  const problems = [...plan.problems];
  if (variants.length > MAX_VARIANTS)
    problems.push({ line: 1, reason: "it has too many unknown conditions to try every branch" });
  try {
    const rendered = variants.slice(0, MAX_VARIANTS).map((choices) => render(plan, choices, vars));
    return {
      sources: [...new Set(rendered)].map((marked) => sourceOf(unmarked(marked, 1, plan.placeholders))),
      problems,
    };
  } catch (error) {
    // The SQL between the tags still says a great deal.
    const bare = text.replace(TAG, (tag, opener) => (opener === "{" ? tag : tag.replace(/[^\n]/g, " ")));
    const cause = String((error as Error).message ?? error)
      .split("\n")[0]
      ?.replace(/ \(in <string>.*/, "");
    return {
      sources: [new Source(bare)],
      problems: [...problems, { line: 1, reason: `it does not render (${cause})` }],
    };
  }
}

/** As few sets of choices as, between them, reach every branch. */
function coveringChoices(branches: readonly Choices[]): Choices[] {
  const variants: Choices[] = [new Map()];
  for (const branch of branches) {
    const fitting = variants.find((variant) =>
      [...branch].every(([condition, value]) => (variant.get(condition) ?? value) === value),
    );
    if (!fitting) variants.push(new Map(branch));
    else for (const [condition, value] of branch) fitting.set(condition, value);
  }
  return variants;
}

function render({ template, conditions }: Plan, choices: Choices, vars: Vars): string {
  const { Environment } = createRequire(import.meta.url)("minijinja-js") as typeof MiniJinja;
  const environment = new Environment();
  environment.fuel = FUEL;
  environment.undefinedBehavior = "chainable";
  environment.enablePyCompat();
  try {
    return environment.renderStr(template, {
      ...vars,
      unknown_conditions: conditions.map((condition) => choices.get(condition) ?? false),
    });
  } finally {
    environment.free();
  }
}

/** A rendering without its marks, and for each of its lines the line of the file. */
export function unmarked(marked: string, firstLine: number, placeholders: readonly string[] = []): Rendered {
  const fileLines: number[] = [];
  const lines = marked.split("\n").map((line, at) =>
    line.replace(MARK, (_, kind: string, number: string) => {
      if (kind === "P") return placeholders[Number(number)] ?? "";
      fileLines[at] ??= Number(number);
      return "";
    }),
  );
  for (let at = 0; at < lines.length; at++) fileLines[at] ??= fileLines[at - 1] ?? firstLine;
  return { text: lines.join("\n"), lines: fileLines };
}

/** Lines past the end of the list come from its last. */
export function sourceOf({ text, lines }: Rendered): Source {
  return new Source(text, (line) => lines[line - 1] ?? lines.at(-1) ?? 1);
}
