import type { Coverage, CoveredColumn } from "../../graph/coverage.ts";
import { groupBy } from "../../model/collections.ts";
import { type Document, type Item, span } from "../document.ts";
import { counted, endpointName } from "../text.ts";
import { groundsSection, list, named, section, sql } from "./parts.ts";

/** A longer list is shown only when it is asked for. */
const MOST_LISTED = 60;

export function coverageDocument(answer: Coverage, limit: number): Document {
  const { columns, total, mapped, percent, withoutRule } = answer;
  const count = (status: CoveredColumn["status"]): string =>
    `${columns.filter((column) => column.status === status).length.toLocaleString("en")} ${status}`;
  const byDataset = groupBy(
    columns.filter(({ status }) => status !== "unmapped"),
    ({ dataset }) => dataset,
  );
  const isListed = total <= MOST_LISTED || byDataset.size === 1 || !Number.isFinite(limit);
  const summary = `${mapped.toLocaleString("en")} of ${counted(total, "derived column")} mapped (${percent}%): ${count("copied")}, ${count("calculated")}, ${count("constant")}.`;
  return [
    ...(isListed
      ? [...byDataset].map(([dataset, own]) => ({ heading: [named(dataset)], items: own.map(columnItem) }))
      : []),
    section(
      ["Not mapped"],
      columns.filter(({ status }) => status === "unmapped"),
      limit,
      (column) => ({ line: [named(column), `: ${column.reason}`] }),
    ),
    section(
      ["Datasets with columns that have no rule"],
      [...groupBy(withoutRule, ({ dataset }) => dataset)],
      limit,
      ([dataset, own]) => ({
        line: [
          named(dataset),
          ":",
          ...list(
            own.map(({ column }) => span("code", `${column}`)),
            limit,
          ),
        ],
      }),
    ),
    {
      lines: [
        [total === 0 ? "There are no derived columns." : summary],
        !isListed && ["For each column's sources, give a dataset's name or --all."],
      ],
    },
    groundsSection(answer, limit),
  ];
}

function columnItem({ column, status, sources, expression }: CoveredColumn): Item {
  const from = list(
    sources.map((end) => span("code", endpointName(end))),
    6,
  );
  return {
    line: [
      span("code", column),
      `: ${status}`,
      sources.length > 0 && "from",
      ...from,
      status === "calculated" && expression !== undefined && "as",
      status === "calculated" && sql(expression),
    ],
  };
}
