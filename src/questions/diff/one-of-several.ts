// A table that several files create has the columns of them all. Yet when one file loses a column, the table lacks it
// whenever that file has run last.

import { addTo, groupBy } from "../../model/collections.ts";
import { type ColumnList, isComplete, spelling } from "../../model/dataset.ts";
import type { ComparedGraph } from "../../model/graph-reader.ts";
import { seriesOf } from "../../model/migrations.ts";
import type { Change } from "./changes.ts";

interface Creation {
  readonly file: string;
  readonly columns: ColumnList;
}

/** The columns that an edit takes out of one file's CREATE, while another file's still has them. */
export function lostByOneCreator(before: ComparedGraph, after: ComparedGraph): Change[] {
  const [old, current] = [creationsIn(before), creationsIn(after)];
  const checksums = new Map(before.files().map(({ path, sha256 }) => [path, sha256]));
  const edited = new Set(after.files().flatMap(({ path, sha256 }) => (checksums.get(path) === sha256 ? [] : path)));
  const filesWith = (column: string, creations: readonly Creation[]): string[] =>
    creations.filter(({ columns }) => spelling(columns, column) !== undefined).map(({ file }) => file);
  return [...current].flatMap(([dataset, creations]) => {
    const isEdited = ({ file, columns }: Creation): boolean => edited.has(file) && isComplete(columns);
    const columns = creations.some(isEdited) ? (after.dataset(dataset)?.columns ?? []) : [];
    return columns.flatMap((column): Change[] => {
      const [had, keptIn] = [filesWith(column, old.get(dataset) ?? []), filesWith(column, creations)];
      const losers = creations.filter((own) => isEdited(own) && had.includes(own.file) && !keptIn.includes(own.file));
      return keptIn.length > 0 ? losers.map(({ file }) => ({ dataset, column, change: "removed", file, keptIn })) : [];
    });
  });
}

/** By dataset. Migrations are left out, since their order says which CREATE stands. */
function creationsIn(graph: ComparedGraph): Map<string, Creation[]> {
  const creations = new Map<string, Creation[]>();
  for (const { file, facts } of graph.scripts()) {
    const added = groupBy(
      facts.events.flatMap((event) => (event.kind === "add" ? event : [])),
      ({ dataset }) => dataset,
    );
    for (const event of seriesOf(file) === undefined ? facts.events : []) {
      if (event.kind !== "create" || event.observed) continue;
      const name = graph.nameOf(event.dataset) ?? event.dataset;
      addTo(creations, name, {
        file,
        columns: [...event.columns, ...(added.get(event.dataset) ?? []).map(({ column }) => column)],
      });
    }
  }
  return creations;
}
