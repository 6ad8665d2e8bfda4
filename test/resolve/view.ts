import { analyze } from "../../src/commands/analyze.ts";

export const sourceOf = ({ from }) => `${from.dataset}.${from.column}`;

/** The lineage of a PostgreSQL view, called `report`, over the query. */
export function analyzeView(query, schema) {
  return analyze(`CREATE VIEW report AS ${query}`, { dialect: "postgres", schema }).statements[0];
}
