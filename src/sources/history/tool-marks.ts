// The marks that BI tools and spreadsheets leave on their queries.

import type { LogEntry, Sink } from "./entry.ts";

interface Signature {
  readonly tool: string;
  readonly kind: Sink["kind"];
  /** In a comment or an alias. */
  readonly inSql?: RegExp;
  /** In the client's name, the query's tag or labels, or its id. */
  readonly inContext?: RegExp;
  /** What to call the thing inside the tool, and where its id is. The first that is there counts. */
  readonly items?: readonly (readonly [noun: string, id: RegExp])[];
}

const field = (name: string): RegExp => new RegExp(String.raw`\b${name}\\?"?\s*[:=]\s*\\?"?([\w-]{1,64})`, "i");

const SIGNATURES: readonly Signature[] = [
  {
    tool: "Metabase",
    kind: "dashboard",
    inSql: /Metabase::|partner: "metabase"/,
    inContext: /metabase/i,
    items: [
      ["dashboard", field("dashboard_?id")],
      ["question", field("(?:chart|card)_?id")],
    ],
  },
  {
    tool: "Looker Studio",
    kind: "dashboard",
    inContext: /looker_studio/i,
    items: [["report", field("looker_studio_report_id")]],
  },
  {
    tool: "Looker",
    kind: "dashboard",
    inSql: /-- Looker Query Context/,
    inContext: /looker/i,
    items: [["dashboard", field("dashboard_id")]],
  },
  {
    tool: "Mode",
    kind: "dashboard",
    inSql: /modeanalytics\.com\/|app\.mode\.com\//,
    items: [["report", /\/reports\/(\w{1,64})/]],
  },
  {
    tool: "Tableau",
    kind: "dashboard",
    inSql: /tableau-query-origins|Custom SQL Query["`\]]/,
    inContext: /tableau/i,
    items: [["workbook", field("workbook-luid")]],
  },
  { tool: "Superset", kind: "dashboard", inSql: /\) AS ["`]?virtual_table\b/, inContext: /\bsuperset\b/i },
  {
    tool: "Databricks",
    kind: "dashboard",
    inContext: /"(?:legacy_)?dashboard_id":\s*"/,
    items: [["dashboard", field("(?:legacy_)?dashboard_id")]],
  },
  { tool: "Redash", kind: "dashboard", inContext: /redash/i },
  {
    tool: "Google Sheets",
    kind: "spreadsheet",
    inContext: /sheets_dataconnector|connected_sheets|google sheets/i,
    items: [["document", field("docId")]],
  },
  { tool: "Excel", kind: "spreadsheet", inContext: /\bexcel\b|microsoft office/i },
  // Power Query in Excel looks the same.
  { tool: "Power BI", kind: "dashboard", inSql: /["[]\$Table["\]]/, inContext: /power ?bi|mashup engine/i },
];

const union = (patterns: readonly (RegExp | undefined)[], flags: string): RegExp =>
  new RegExp(patterns.flatMap((pattern) => pattern?.source ?? []).join("|"), flags);
const ANY_IN_SQL = union(
  SIGNATURES.map(({ inSql }) => inSql),
  "",
);
const ANY_IN_CONTEXT = union(
  SIGNATURES.map(({ inContext }) => inContext),
  "i",
);

const COMMENT_OR_STRING = /--[^\n]*|\/\*[\s\S]*?\*\/|'[^']*'/g;

export function sinkOf({ sql, client, tag, user }: LogEntry): Sink | undefined {
  const context = tag === undefined ? (client ?? "") : `${client ?? ""} ${tag}`;
  if (!ANY_IN_SQL.test(sql) && (context === "" || !ANY_IN_CONTEXT.test(context))) return undefined;
  const code = sql.replace(COMMENT_OR_STRING, (found) => (found.startsWith("'") ? "" : found));
  const signature =
    SIGNATURES.find(({ inSql }) => inSql?.test(code)) ?? SIGNATURES.find(({ inContext }) => inContext?.test(context));
  if (!signature) return undefined;
  const { tool, kind, items = [] } = signature;
  // Only a comment is searched for an id: `WHERE dashboard_id = 7` is a data value, and so are Metabase's filters.
  const signed = `${context} ${
    code
      .match(/--[^\n]*|\/\*[\s\S]*?\*\//g)
      ?.join(" ")
      .replace(/"filter_values".*/, "") ?? ""
  }`;
  const [item] = items.flatMap(([noun, id]) => (id.test(signed) ? [`${noun} ${id.exec(signed)?.[1]}`] : []));
  return { kind, name: item ? `${tool} ${item}` : kind === "spreadsheet" && user ? `${tool} of ${user}` : tool };
}
