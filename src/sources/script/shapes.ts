// A script is read once for each way that its tables may look, since a column's position differs between them.

import { groupBy, unique, uniqueValues } from "../../model/collections.ts";
import { distinct } from "../../model/dataset.ts";
import type { InputGap, TableEvent } from "../../model/input.ts";
import type { Catalog, Edge, ResolvedScript, ResolvedStatement } from "../../resolve/resolved.ts";

/** What any of the readings finds, in one script. Most tables have one shape, and most scripts one reading. */
export function readInEachShape(catalog: Catalog, read: (catalog: Catalog) => ResolvedScript): ResolvedScript {
  const readings: ResolvedScript[] = [];
  for (let count = 1; readings.length < count; ) {
    const columns: Catalog["columns"] = (table) => {
      const all = catalog.columns(table);
      const shapes = all && catalog.shapes?.(table);
      count = Math.max(count, shapes?.length ?? 0);
      return shapes ? (shapes[readings.length] ?? shapes.at(-1)) : all;
    };
    readings.push(read({ ...catalog, columns }));
  }
  return readings.reduce(together);
}

function together(one: ResolvedScript, other: ResolvedScript): ResolvedScript {
  const isAligned = one.statements.length === other.statements.length;
  const routines = new Map(other.routines.map((routine) => [routine.name.key, routine]));
  return {
    ...one,
    statements: isAligned
      ? one.statements.map((statement, at) => either(statement, other.statements[at] as ResolvedStatement))
      : [...one.statements, ...other.statements].map((statement) => ({ ...statement, timing: undefined })),
    datasets: new Map([...other.datasets, ...one.datasets]),
    routines: one.routines.map((routine) => {
      const { edges = [], datasets = [], resultColumns = [] } = routines.get(routine.name.key) ?? {};
      return {
        ...routine,
        edges: eitherEdges(routine.edges, edges),
        datasets: uniqueValues([...routine.datasets, ...datasets]),
        resultColumns: distinct([...routine.resultColumns, ...resultColumns]),
      };
    }),
  };
}

function either(one: ResolvedStatement, other: ResolvedStatement): ResolvedStatement {
  const causeOf = ({ cause }: InputGap): string => JSON.stringify(cause);
  const [first, second] = [one, other].map(({ gaps }) => new Set(gaps.map(causeOf))) as [Set<string>, Set<string>];
  const isMissing = ({ kind }: InputGap): boolean => kind === "missing-column";
  // A statement that fails in only one order is taken to run in another. A view must outlast every ALTER.
  const stands = (gap: InputGap): boolean => !isMissing(gap) || second.has(causeOf(gap));
  const isNew = (gap: InputGap): boolean =>
    !first.has(causeOf(gap)) && (!isMissing(gap) || one.action === "create view");
  return {
    ...one,
    reads: unique([...one.reads, ...other.reads]),
    writes: unique([...one.writes, ...other.writes]),
    edges: eitherEdges(one.edges, other.edges),
    gaps: [...one.gaps.filter(stands), ...other.gaps.filter(isNew)],
    events: one.events.map((event, at) => widened(event, other.events[at])),
    results: one.results && distinct([...one.results, ...(other.results ?? [])]),
  };
}

function widened(event: TableEvent, other: TableEvent | undefined): TableEvent {
  if (event.kind !== "create" || other?.kind !== "create") return event;
  return { ...event, columns: distinct([...event.columns, ...other.columns]) };
}

/** An edge that only one order gives is uncertain. */
function eitherEdges(one: readonly Edge[], other: readonly Edge[]): Edge[] {
  const alike = groupBy([...one, ...other], ({ from, to, kind }) => JSON.stringify([from, to, kind]));
  return Array.from(alike.values(), (same) => ({
    ...(same[0] as Edge),
    certain: same.length > 1 && same.every(({ certain }) => certain),
  }));
}
