import type { Fork, Route, Routes } from "../../questions/survey/routes.ts";
import { type Document, type Item, type Section, span } from "../document.ts";
import { counted, endpointName, shellWord } from "../text.ts";
import { groundsSection, list, named, route, sql } from "./parts.ts";

export function routesDocument(answer: Routes, limit: number): Document {
  const { forks, more } = answer;
  return [
    forks.length + more === 0 && { lines: [["No two columns of one name are known to come from different origins."]] },
    ...forks.map(forkSection),
    more > 0 && {
      lines: [
        [
          `${counted(more, forks.length > 0 ? "more name" : "name")}, such as keys and dates, less likely to matter (--all, or give the name).`,
        ],
      ],
    },
    groundsSection(answer, limit),
  ];
}

function forkSection({ name, routes, moreRoutes, partAt }: Fork): Section {
  return {
    heading: [named(name), `has ${routes.length + moreRoutes} routes`],
    lines: [partAt.length > 0 ? ["They part after", ...list(partAt.map(named), 4)] : ["They share no column."]],
    items: [
      ...routes.map(routeItem),
      ...(moreRoutes > 0
        ? [{ line: [`and ${moreRoutes} more:`, span("code", `lineage routes ${shellWord(name)}`)] }]
        : []),
    ],
  };
}

function routeItem({ datasets, origins, path, expression, uncertain }: Route): Item {
  const from =
    path.length > 1
      ? [
          "from",
          ...list(
            origins.map((end) => span("code", endpointName(end))),
            4,
          ),
        ]
      : ["is where it begins"];
  return {
    line: [...list(datasets.map(named), 3), ...from, uncertain && "(uncertain)"],
    details: [expression !== undefined && [sql(expression)], path.length > 2 && route(path, "←")],
  };
}
