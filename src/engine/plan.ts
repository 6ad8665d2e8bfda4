// Asks each source for its inputs.

import { groupBy } from "../model/collections.ts";
import type { ScannedProject } from "../project/scanned-project.ts";
import type { Imports, Input, PlannedInput, Source, SourcePlan } from "../sources/source.ts";

export type SourcedInput = PlannedInput & { readonly source: string };

export interface Plan {
  /** By path, in the order of their sources. */
  readonly inputs: ReadonlyMap<string, SourcedInput>;
  /** By the source's name. */
  readonly sources: ReadonlyMap<string, SourcePlan>;
}

export async function planInputs(
  sources: readonly Source[],
  project: ScannedProject,
  imports: Imports,
  stored: Iterable<Input>,
): Promise<Plan> {
  const [inputs, plans] = [new Map<string, SourcedInput>(), new Map<string, SourcePlan>()];
  const storedBySource = groupBy(stored, ({ source }) => source);
  for (const { name, plan } of sources) {
    const earlier = [...plans.values()];
    const isPlanned = (path: string): boolean => (inputs.get(path)?.source ?? name) !== name;
    const own = await plan({
      project,
      imports,
      stored: new Map(storedBySource.get(name)?.map((input) => [input.path, input])),
      planned: inputs,
      isTaken: (path) => isPlanned(path) || earlier.some(({ claims }) => claims?.(path)),
      isAccountedFor: (path) =>
        isPlanned(path) || earlier.some(({ claims, handsOver }) => claims?.(path) && !handsOver?.(path)),
    });
    plans.set(name, own);
    for (const input of own.inputs) if (!inputs.has(input.path)) inputs.set(input.path, { ...input, source: name });
  }
  return { inputs, sources: plans };
}
