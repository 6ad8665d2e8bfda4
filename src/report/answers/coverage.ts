import { groupBy } from "../../model/collections.ts";
import type { Coverage, CoveredColumn } from "../../questions/survey/coverage.ts";
import type { Document, Item } from "../document.ts";
import { counted } from "../text.ts";
import { code, groundsSection, named, names, section, sql } from "./parts.ts";

export function coverageDocument(answer: Coverage, limit: number): Document {
  const { columns, counts, total, mapped, percent, withoutRule } = answer;
  const count = (status: CoveredColumn["status"]): string => `${counts[status].toLocaleString("en")} ${status}`;
  const byDataset = groupBy(
    columns.filter(({ status }) => status !== "unmapped"),
    ({ dataset }) => dataset,
  );
  const isListed = columns.length === total;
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
      counts.unmapped,
    ),
    withoutRule.length > 0 && {
      heading: ["Columns that have no rule"],
      items: [
        ...withoutRule.slice(0, limit).map(({ dataset, columns: own }) => ({
          line: [named(dataset), ":", ...names(own, limit)],
        })),
        ...(withoutRule.length > limit ? [{ line: ["and more (--all)"] }] : []),
      ],
    },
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
  return {
    line: [
      code(column),
      `: ${status}`,
      sources.length > 0 && "from",
      ...names(sources, 6),
      status === "calculated" && expression !== undefined && "as",
      status === "calculated" && sql(expression),
    ],
  };
}
