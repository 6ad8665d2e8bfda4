// Statements that the new version's own errors show to fail, and the changes that they fail by.

import { gapId } from "../../link/gaps/gap-list.ts";
import { groupBy, unique } from "../../model/collections.ts";
import { spelling } from "../../model/dataset.ts";
import type { GraphGap } from "../../model/gap.ts";
import type { ComparedGraph, GraphReader } from "../../model/graph-reader.ts";
import type { InputGap } from "../../model/input.ts";
import { holdsLine, type Step } from "../../model/step.ts";
import { isStarred } from "../impact/breaks.ts";
import { walk } from "../walk/walk.ts";
import type { Findings } from "./verdict.ts";

export function asError(file: string, { kind, cause, message, fix, line }: Omit<InputGap, "touches">): GraphGap {
  const id = gapId(kind, cause, file);
  return {
    id,
    kind,
    cause,
    severity: "error",
    message,
    fix,
    file,
    line,
    datasets: [],
    touches: [],
    projectWide: false,
  };
}

/** What an engine would now refuse in the files that both versions have. A fault that was there before is our misreading. */
export function newRefusals(before: ComparedGraph, after: ComparedGraph): GraphGap[] {
  const refusalsIn = (graph: ComparedGraph): GraphGap[] =>
    graph.scripts().flatMap(({ file, facts: { refusals = [] } }) => refusals.map((gap) => asError(file, gap)));
  const sortOf = ({ file, cause }: GraphGap): string =>
    JSON.stringify([file, cause.type === "refused" && (cause.reason === "widths" ? cause.names[0] : cause)]);
  const old = refusalsIn(before);
  const known = new Set(old.map(sortOf));
  const isShifted = shiftTest(old, before, after);
  const oldFiles = new Set(before.scripts().map(({ file }) => file));
  // A schema dump may be updated along with a new migration, so only a column that the old version had is a repeat.
  const wasThere = ([table, column]: readonly (string | number)[]): boolean =>
    spelling(before.dataset(String(table))?.columns ?? [], String(column)) !== undefined &&
    before
      .steps()
      .some(({ action, origin, writes }) => action === "create table" && origin === "file" && writes[0] === table);
  const isTrusted = ({ file = "", cause }: GraphGap): boolean =>
    oldFiles.has(file) ||
    (cause.type === "refused" &&
      (cause.reason === "name-taken" || (cause.reason === "repeated-name" && wasThere(cause.names))));
  return refusalsIn(after).filter((gap) => isTrusted(gap) && !known.has(sortOf(gap)) && (isShifted(gap) ?? true));
}

/** Whether a place that goes by position now gets other columns, and not just new names. Undefined for other refusals. */
function shiftTest(
  old: readonly GraphGap[],
  before: ComparedGraph,
  after: ComparedGraph,
): (gap: GraphGap) => boolean | undefined {
  const placeOf = ({ file, cause }: GraphGap) =>
    cause.type === "refused" && cause.taken
      ? { key: JSON.stringify([file, cause.taken.site, cause.names]), tables: cause.names, ...cause.taken }
      : undefined;
  const earlier = new Map(old.flatMap((gap) => placeOf(gap) ?? []).map(({ key, columns }) => [key, columns]));
  return (gap) => {
    const place = placeOf(gap);
    if (!place) return undefined;
    const [was = [], now] = [earlier.get(place.key), place.columns];
    const has = (graph: ComparedGraph, taken: readonly string[], column: string): boolean =>
      taken.includes(column) ||
      place.tables.some((table) =>
        spelling(graph.dataset(graph.nameOf(String(table).toLowerCase()) ?? "")?.columns ?? [], column),
      );
    return was.some((name, at) => name !== now[at] && (has(after, now, name) || has(before, was, now[at] ?? "")));
  };
}

/** Adds the errors in the statements that define the changed table, or that its columns reach by name or through stars. */
export function withMisfits(change: Findings, errors: readonly GraphGap[], graph: GraphReader): Findings {
  const { dataset, column, to } = change;
  const names = [column, to].map((name) => name?.toLowerCase());
  const concerns = ({ cause }: GraphGap): boolean => {
    // A list of aliases goes by position, so it may now hide a column that is still there.
    const isHidden =
      cause.type === "missing-column" &&
      cause.tables.includes(dataset) &&
      spelling(graph.dataset(dataset)?.columns ?? [], cause.column);
    if (isHidden) return change.change === "added" || change.change === "removed";
    if (cause.type === "missing-column") return change.change !== "added" && names.includes(cause.column.toLowerCase());
    if (cause.type === "refused" && !["widths", "position", "shifted"].includes(cause.reason))
      return (
        cause.names.some((name) => names.includes(String(name))) ||
        (cause.reason === "no-such-name" && change.change === "removed" && cause.names[1] === dataset)
      );
    const isOfWidth = cause.type === "refused" || cause.type === "uneven-insert" || cause.type === "uneven-set";
    if (cause.type === "refused" && cause.reason === "position") return change.change !== "redefined";
    return isOfWidth && (change.change === "added" || change.change === "removed");
  };
  const candidates = column === null ? [] : errors.filter(concerns);
  if (candidates.length === 0) return change;
  const { start, nodes } = walk(graph, { dataset, column: null }, "downstream", { follows: isStarred });
  const edges = [start, ...nodes].flatMap((node) => [
    ...graph.edgesAt(node.dataset, "downstream"),
    ...graph.edgesAt(node.dataset, "upstream"),
  ]);
  const stepsIn = groupBy(graph.stepsNamed(unique(edges.map(({ step }) => step))), ({ file }) => file);
  const told = change.impact?.breaks.map(({ step }) => step) ?? [];
  const misfits = candidates.filter(({ file = "", line = 0, cause }) => {
    const holdsIt = (step: Step): boolean => step.file === file && holdsLine(step, line);
    // A statement that fills a scratch table, or only defines one, has no edge.
    const isNear =
      stepsIn.has(file) || file === change.file || (cause.type === "refused" && cause.names.includes(dataset));
    return isNear && !told.some(holdsIt);
  });
  return misfits.length > 0 ? { ...change, misfits } : change;
}
