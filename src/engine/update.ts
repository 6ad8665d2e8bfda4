// From the sources and the stored inputs to what the store must take: plan, read what changed, and link.

import { type LinkedGraph, link } from "../link/link.ts";
import { digest } from "../model/digest.ts";
import type { ScannedProject } from "../project/scanned-project.ts";
import type { Imports, Input, Source } from "../sources/source.ts";
import { packStep } from "../store/edge-rows.ts";
import type { FreshInput } from "../store/inputs.ts";
import { type Plan, planInputs } from "./plan.ts";
import type { Progress } from "./read-queue.ts";
import { refresh } from "./refresh.ts";

export interface GraphUpdate {
  readonly plan: Plan;
  /** All that are now in the graph. */
  readonly inputs: ReadonlyMap<string, Input>;
  /** Each takes the place of the stored input with its path. */
  readonly fresh: readonly FreshInput[];
  readonly removed: readonly Input[];
  /** Inputs that are the same, with a new stamp or new runs. */
  readonly touched: readonly Input[];
  /** Undefined where no input has changed, so that the stored graph stands. */
  readonly graph: LinkedGraph | undefined;
}

export async function planUpdate(
  sources: readonly Source[],
  project: ScannedProject,
  imports: Imports,
  stored: ReadonlyMap<string, Input>,
  onProgress?: Progress,
): Promise<GraphUpdate> {
  const plan = await planInputs(sources, project, imports, stored.values());
  const { inputs, fresh, touched } = refresh(plan, stored.values(), onProgress);
  // A file that is now only searched has left the graph too.
  const removed = [...stored.values()].filter(({ path, kind }) => {
    const now = inputs.get(path)?.kind;
    return now === undefined || (now === "searched" && kind !== now);
  });
  const hasNewRuns = touched.some(({ path, runs }) => runs !== stored.get(path)?.runs);
  if (fresh.size + removed.length === 0 && !hasNewRuns)
    return { plan, inputs, fresh: [], removed, touched, graph: undefined };

  const declaring = [...plan.inputs.values()].filter(({ declares }) => declares);
  const graph = link(
    [...inputs.values()],
    declaring.flatMap(({ declares }) => declares ?? []),
  );
  const written = new Map(fresh);
  // Declared steps depend on the names that were scanned, so they can change while their file does not.
  for (const { path } of declaring) {
    const steps = graph.declaredSteps.get(path) ?? [];
    const input = { ...(inputs.get(path) as Input), stamp: digest(steps), steps: steps.map(packStep) };
    if (fresh.has(path) || input.stamp !== stored.get(path)?.stamp) written.set(path, input);
  }
  return { plan, inputs, fresh: [...written.values()], removed, touched, graph };
}
