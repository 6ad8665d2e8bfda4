import { groupBy, unique } from "../../model/collections.ts";
import type { GraphStream } from "../../questions/walk/extract.ts";
import { csvText } from "../../text/csv/reader.ts";

const HEADER = [
  "from_dataset",
  "from_column",
  "to_dataset",
  "to_column",
  "kind",
  "certain",
  "assumed",
  "expression",
  "step",
  "file",
  "line",
  "gaps",
];
const BATCH = 1000;
/** The start of a cell that a spreadsheet would run. */
const FORMULA = /^[-=+@\t\r＝＋－＠]/;

/** One row for each edge. `gaps` names the kinds of gap on the datasets at its two ends. */
export function* graphCsv({ edges, gaps }: GraphStream): Generator<string> {
  const touching = groupBy(
    gaps.flatMap(({ kind, datasets }) => datasets.map((dataset) => ({ kind, dataset }))),
    ({ dataset }) => dataset,
  );
  const kindsAt = new Map([...touching].map(([dataset, found]) => [dataset, unique(found.map(({ kind }) => kind))]));
  let rows: unknown[][] = [HEADER];
  for (const { from, to, kind, certain, assumed = false, expression, step, file, line } of edges) {
    const kinds = unique([...(kindsAt.get(from.dataset) ?? []), ...(kindsAt.get(to.dataset) ?? [])]).join(" ");
    const ends = [from.dataset, from.column, to.dataset, to.column];
    if (rows.push([...ends, kind, String(certain), String(assumed), expression, step, file, line, kinds]) < BATCH)
      continue;
    yield csvText(rows, FORMULA);
    rows = [];
  }
  yield csvText(rows, FORMULA);
}
