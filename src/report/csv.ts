import { stringify } from "csv-stringify/sync";
import type { GraphData } from "../graph/extract.ts";
import { groupBy, unique } from "../model/collections.ts";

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
const BATCH = 5000;

/** One row for each edge. `gaps` names the kinds of gap on the datasets at its two ends. */
export function* graphCsv({ edges, gaps }: GraphData): Generator<string> {
  const touching = groupBy(
    gaps.flatMap(({ kind, datasets }) => datasets.map((dataset) => ({ kind, dataset }))),
    ({ dataset }) => dataset,
  );
  const kindsAt = new Map([...touching].map(([dataset, found]) => [dataset, unique(found.map(({ kind }) => kind))]));
  yield stringify([HEADER]);
  for (let start = 0; start < edges.length; start += BATCH) {
    const rows = edges
      .slice(start, start + BATCH)
      .map(({ from, to, kind, certain, assumed, expression, step, file, line }) => {
        const kinds = unique([...(kindsAt.get(from.dataset) ?? []), ...(kindsAt.get(to.dataset) ?? [])]).join(" ");
        return [
          from.dataset,
          from.column,
          to.dataset,
          to.column,
          kind,
          String(certain),
          String(assumed ?? false),
          expression,
          step,
          file,
          line,
          kinds,
        ];
      });
    yield stringify(rows, { escape_formulas: true });
  }
}
