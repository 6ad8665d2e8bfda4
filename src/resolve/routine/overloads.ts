// Routines that share a name and differ in their parameters.

import type { Expression } from "../../sql/ast.ts";
import { PARAMETERS, RESULT } from "../flow/table.ts";
import type { Edge, RoutineSummary } from "../resolved.ts";

/** A definition replaces an earlier one with the same parameters, and stands beside any other. */
export function overloaded(later: RoutineSummary, earlier: RoutineSummary | undefined): RoutineSummary {
  if (!earlier) return later;
  const kept = [earlier, later].flatMap(versionsOf);
  const overloads = [...new Map(kept.map((version) => [signatureOf(version), version])).values()];
  return overloads.length > 1 ? { ...later, overloads } : later;
}

function versionsOf(routine: RoutineSummary): readonly RoutineSummary[] {
  return routine.overloads ?? [routine];
}

function signatureOf({ parameters }: RoutineSummary): string {
  return parameters.map(({ type }) => type).join();
}

/** Types are not followed, so where several take this many arguments, the call may do what any of them does. */
export function overloadFor(routine: RoutineSummary, args: readonly Expression[]): RoutineSummary {
  if (!routine.overloads) return routine;
  const labels = args.flatMap((arg) => (arg.kind === "labelled" ? arg.label.key : []));
  const possible = routine.overloads.filter(
    ({ parameters }) =>
      parameters.length >= args.length && labels.every((label) => parameters.some(({ name }) => name === label)),
  );
  const exact = possible.filter(({ parameters }) => parameters.length === args.length);
  const fitting = exact.length > 0 ? exact : possible;
  const [first = routine] = fitting;
  if (fitting.length < 2) return first;
  return {
    ...first,
    edges: fitting.flatMap((version) => version.edges.map((edge) => inTermsOf(first, version, edge))),
    datasets: fitting.flatMap(({ datasets }) => datasets),
    partial: fitting.some(({ partial }) => partial),
    hasUnknowns: fitting.some(({ hasUnknowns }) => hasUnknowns) || undefined,
  };
}

/** The edge with the names that `model` gives to the parameters and the result. */
function inTermsOf(model: RoutineSummary, own: RoutineSummary, edge: Edge): Edge {
  const renamed = ({ dataset, column }: Edge["to"]): string | null => {
    if (dataset === PARAMETERS)
      return model.parameters[own.parameters.findIndex(({ name }) => name === column)]?.name ?? column;
    const isValue = dataset === RESULT && column !== null && own.resultColumns.length === 1;
    return isValue && model.resultColumns.length === 1 ? (model.resultColumns[0] ?? column) : column;
  };
  const { from, to } = edge;
  return { ...edge, from: { ...from, column: renamed(from) }, to: { ...to, column: renamed(to) }, certain: false };
}
