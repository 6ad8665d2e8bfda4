// The pieces that the reports on data share.

import type { DataState } from "../../model/records.ts";
import { code, named, names } from "../../report/answers/parts.ts";
import { type Line, type Phrase, type Section, span } from "../../report/document.ts";
import { counted, shortened } from "../../report/text.ts";
import type { Cell } from "../data/engine.ts";
import type { DataRow } from "../data/table.ts";
import type { StepRef } from "../data-flow.ts";
import type { TraceHop } from "../trace/trace.ts";

const MAX_VALUE = 60;

/** In quotes where its ends could not be seen otherwise. */
export function valueText(cell: Cell): string {
  if (cell === null || cell === "") return "(empty)";
  return shortened(/^\s|\s$|[\n\t]|, /.test(cell) ? JSON.stringify(cell) : cell, MAX_VALUE);
}

export function pairsText(values: Readonly<Record<string, Cell>>): string {
  return Object.entries(values)
    .map(([column, cell]) => `${column}=${valueText(cell)}`)
    .join(", ");
}

export function rowLine({ row, values }: DataRow): Line {
  return [span("dim", `row ${row}:`), code(pairsText(values))];
}

export function unreadLine({ dataset, failed, problem }: Pick<TraceHop, "dataset" | "failed" | "problem">): Line {
  return [named(dataset), ":", failed ? span("red", "error") : span("yellow", "not read"), ":", problem];
}

export function stepNames(steps: readonly StepRef[], conjunction = "and"): Phrase[] {
  return steps.flatMap(({ name }, at) => [at === 0 ? "" : conjunction, code(name)]);
}

/** "version 2, 40 rows" */
export function stateText({ version, rows, untouched }: DataState): string {
  const parts = [
    version === undefined ? "not read" : `version ${version}`,
    rows === undefined ? "" : counted(rows, "row"),
    untouched && "not touched by this run",
  ];
  return parts.filter(Boolean).join(", ");
}

export function downstreamLine(downstream: readonly string[], complete: boolean, limit: number): Line {
  return [
    "Downstream:",
    ...(downstream.length > 0 ? names(downstream, limit) : ["nothing known"]),
    !complete && span("yellow", "(a gap could hide more)"),
  ];
}

/** Why an answer with warnings is not complete. */
export const OUT_OF_STEP = "the data is out of step with its records.";

export function warningSection(warnings: readonly string[]): Section | false {
  return warnings.length > 0 && { lines: warnings.map((warning) => [span("yellow", "Warning"), ":", warning]) };
}
