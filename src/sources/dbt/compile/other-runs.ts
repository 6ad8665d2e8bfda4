// The ways that a template goes in other runs. A variable's default and the chosen target are what one run has, so a
// branch that they rule out may still run elsewhere.

import { isTrue, type Value } from "../../../template/values.ts";
import type { Dependency, OtherSql, Problem, Sql } from "../node.ts";
import type { Attempts } from "./compile.ts";
import type { NodeRendering, Project } from "./node-rendering.ts";
import { templateProblems, unresolvedProblem } from "./problems.ts";

export interface OtherRuns {
  readonly sql: readonly OtherSql[];
  readonly dependencies: readonly Dependency[];
  readonly problems: readonly Problem[];
  readonly renderings: readonly NodeRendering[];
}

/** A node's template or one of its hooks. */
export interface Renderable {
  readonly role: OtherSql["role"];
  readonly written: Sql;
  /** Renders it with these run settings unknown. */
  render(unsettled?: ReadonlySet<string>): Attempts<Sql>;
}

/** Undefined where no run setting steers the template. `usual` is its rendering with every setting as assumed. */
export function otherRuns(template: Renderable, usual: Attempts<Sql>, project: Project): OtherRuns | undefined {
  const found = withSteeringUnknown(template, usual);
  if (found === usual) return undefined;
  const { variants, renderings, untried } = found;
  const sql = variants.flatMap(({ result, failure }, at): OtherSql[] => {
    const { run, unresolved, sent } = renderings[at] as NodeRendering;
    if (failure?.cause.type === "template-raises") return [];
    const isWhole = result !== undefined && run.notes.length + unresolved.size === 0;
    return [
      { ...(result ?? template.written), role: template.role, isWhole },
      ...sent.map((each): OtherSql => ({ ...each, role: "statement", isWhole })),
    ];
  });
  // A node that is only disabled may be switched on by the same variable.
  const missing = [...new Map(renderings.flatMap(({ unresolved }) => [...unresolved]))]
    .filter(([written]) => !usual.renderings.some(({ unresolved }) => unresolved.has(written)))
    .filter(([, { name }]) => project.lacks(name));
  return {
    sql,
    renderings,
    dependencies: renderings.flatMap(({ dependencies, unresolved }) =>
      unresolved.size > 0 ? [] : dependencies.map((each): Dependency => ({ ...each, unreached: true })),
    ),
    problems: [
      ...missing.map(([written, { name, line }]) => unresolvedProblem(written, name, line, true)),
      ...(untried === "branches" && !usual.untried ? templateProblems({ variants: [], untried }) : []),
    ],
  };
}

/** Each setting is tried as an unknown. One that is only printed keeps its value, so that the SQL keeps its names. */
function withSteeringUnknown({ render }: Renderable, usual: Attempts<Sql>): Attempts<Sql> {
  const unsettled = new Set<string>();
  let found = usual;
  // A branch that one setting opens may test another.
  for (let before: Attempts<Sql> | undefined; before !== found; ) {
    before = found;
    for (const [name, value] of new Map(before.renderings.flatMap(({ assumed }) => [...assumed]))) {
      if (unsettled.has(name)) continue;
      const trial = render(new Set([...unsettled, name]));
      if (!steers(name, value, trial)) continue;
      unsettled.add(name);
      found = trial;
    }
  }
  return found;
}

/** True where the setting is tested, or is an empty list whose loop never ran. */
function steers(name: string, value: Value, { variants }: Attempts<Sql>): boolean {
  const holdsName = (text: string): boolean => text.split(name).some((rest, at) => at > 0 && !/^\w/.test(rest));
  return variants.some(
    ({ run }) =>
      [...run.tested].some(holdsName) ||
      (!isTrue(value) && run.notes.some(({ cause }) => cause.type === "unknown-value" && holdsName(cause.name))),
  );
}
