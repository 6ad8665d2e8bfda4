// What the steps into a dataset may rightly do to its rows and to a column's sum.

import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Endpoint, GraphEdge } from "../../model/edge.ts";
import { lastWord } from "../../model/names.ts";
import { RUNS_FILE } from "../../model/records.ts";
import { tokensOf } from "../../model/sql-text.ts";
import type { Step } from "../../model/step.ts";
import { givesValue } from "../../questions/walk/origins.ts";
import { readText } from "../../text/read-file.ts";
import type { Flow } from "../data-flow.ts";
import { type Scaling, scalingOf } from "./scaling.ts";

export interface Traits {
  /** Not SQL, so it may do anything. */
  readonly isScript: boolean;
  /** It only copies a file into a table. */
  readonly isLoad: boolean;
  /** The table is made afresh, so it holds nothing but what the step gave it. */
  readonly isRebuilt: boolean;
  /** Rows of several statements or branches are put together. */
  readonly combines: boolean;
  /** It may rightly turn one row into several. */
  readonly expands: boolean;
  readonly groups: boolean;
  /** The column adds up, or counts, the rows of each group. */
  readonly adds: boolean;
  readonly joins: boolean;
  /** It may rightly leave rows out. This is true too where its SQL could not be seen. */
  readonly selects: boolean;
  readonly deduplicates: boolean;
  /** How many duplicates its script says it removed. */
  readonly reported?: number | undefined;
  /** Its one filter keeps the first of each group, and its name does not speak of a choice among different records. */
  readonly onlyDeduplicates: boolean;
  /** The column's sum should be its source's, scaled so. */
  readonly keepsSum?: Scaling | undefined;
}

export const COPY: Scaling = { factor: 1, slack: 0, truncation: 0 };

const SELECTS =
  / (?:where|having|qualify|distinct|limit|top|fetch|sample|tablesample|except|minus|intersect|ignore|conflict|replace into|semi|anti|\{) /;
const EXPANDS =
  / (?:unnest|explode\w*|flatten|lateral|apply|unpivot|rollup|cube|grouping sets|cross join|generate_\w+|recursive|json_each|array join) /;
const DISTINCT = /select distinct | union (?!all )/;
const RANKS = / (?:row_number|rank|dense_rank) \(/;
const NAMED_FOR_IT = /de-?_?dup|distinct|uniq/i;
const FIRST_RANK = /^(?:[\w.]+|(?:row_number|rank|dense_rank)\s*\(.*\))\s*=\s*1$/is;
const PICKS_ONE = /latest|last|first|top|current|newest|oldest|recent|best|largest|max|min|per_|by_/;
const ADDS = /\b(?:sum|count|avg|total)\s*\(/i;

/** `edges` give the column its value. `writers` are all the steps that write the dataset. */
export function traitsOf(at: Endpoint, edges: readonly GraphEdge[], writers: readonly Step[], flow: Flow): Traits {
  const isFile = (name: string): boolean => flow.dataset(name).kind === "file";
  const all = flow.edgesInto(at.dataset);
  const has = (kind: GraphEdge["kind"]): boolean => all.some((edge) => edge.kind === kind);
  const fillers = writers.filter(
    ({ id, kind }) => kind === "insert" || all.some((edge) => edge.step === id && givesValue(edge)),
  );
  const isScript = fillers.some(({ origin }) => origin === "declared");
  const text = fillers.map((step) => wordsOf(step, flow)).join("");
  // Where a source is not named in it, the statement is only the last of several.
  const isSeen = edges.every(({ from }) => isFile(from.dataset) || text.includes(` ${lastWord(from.dataset)} `));
  const changes = writers
    .filter(({ kind }) => /^(?:update|merge|delete)$/.test(kind))
    .map((step) => wordsOf(step, flow));
  const isChanged = changes.some((words) => !/^ delete from (?:\S+ \. )*\S+ $/.test(words));
  const isAggregate = edges.some(({ kind }) => kind === "aggregation") && !/ over \(/.test(text);
  // A grouping in a table that is only looked up leaves this one's rows as they are.
  const isGrouped = all.some(
    ({ kind, from }) => kind === "group_by" && edges.some((edge) => edge.from.dataset === from.dataset),
  );
  const groups = isAggregate || isGrouped;
  const adds = groups && edges.some(({ kind, expression }) => kind === "aggregation" && ADDS.test(expression ?? ""));
  const filters = all.filter(({ kind }) => kind === "filter");
  const [reported] = fillers.flatMap((step) => reportedDuplicates(step, flow));
  const combines = !isScript && (fillers.length > 1 || / union /.test(text) || isChanged);
  return {
    isScript,
    isLoad: !isScript && edges.length > 0 && edges.every(({ from }) => isFile(from.dataset)) && !SELECTS.test(text),
    isRebuilt: fillers.length === 1 && fillers.every(({ kind }) => kind.startsWith("create")),
    combines,
    expands: EXPANDS.test(text),
    groups,
    adds,
    joins: has("join") || / join /.test(text) || (!isScript && !combines && flow.parentsOf(at.dataset).length > 1),
    selects: isScript || !isSeen || text === "" || isChanged || has("filter") || SELECTS.test(text),
    deduplicates:
      DISTINCT.test(text) ||
      (RANKS.test(text) && has("filter")) ||
      (isGrouped && !adds) ||
      NAMED_FOR_IT.test(ownName(at.dataset, flow)) ||
      fillers.some(({ name = "" }) => NAMED_FOR_IT.test(name)) ||
      reported !== undefined,
    reported,
    onlyDeduplicates:
      RANKS.test(text) &&
      filters.length > 0 &&
      filters.every(({ expression = "" }) => FIRST_RANK.test(expression)) &&
      !PICKS_ONE.test(ownName(at.dataset, flow)),
    keepsSum: isScript || isChanged ? undefined : sumRule(at, edges, text, groups),
  };
}

/** In lower case, without its schema, or its folder and ending. */
export function ownName(dataset: string, flow: Flow): string {
  return lastWord(flow.dataset(dataset).kind === "file" ? dataset.replace(/\.[^/]*$/, "") : dataset);
}

/** The duplicates that a recorded run says it removed. */
function reportedDuplicates({ file, line }: Step, flow: Flow): number[] {
  const run = file === RUNS_FILE ? flow.workspace.records.runs.find((one) => one.line === line) : undefined;
  return Object.entries(run?.counts ?? {}).flatMap(([name, count]) => (/dup/i.test(name) ? count : []));
}

/** A statement's words in lower case, with a space around each and no strings. Empty where it is not in a file. */
function wordsOf({ origin, file, line, lastLine = line }: Step, { workspace }: Flow): string {
  const path = resolve(workspace.root, file);
  if (origin !== "file" || !existsSync(path)) return "";
  const lines = readText(path, file).text.split(/\r\n?|\n/);
  const words = tokensOf(lines.slice(line - 1, lastLine).join("\n")).filter((word) => !word.startsWith("'"));
  return ` ${words.join(" ")} `;
}

function sumRule({ column }: Endpoint, edges: readonly GraphEdge[], text: string, groups: boolean): Traits["keepsSum"] {
  if (column === null || edges.length === 0) return undefined;
  if (edges.every(({ kind }) => kind === "identity")) return groups ? undefined : COPY;
  const { expression = "", from, kind } = edges[0] as GraphEdge;
  const source = from.column?.toLowerCase() ?? "";
  // An edge keeps one expression, so an inner query that gives a value the source's name hides another.
  const aliases = text.split(` as ${source} `).length - 1 - Number(source === column.toLowerCase());
  const isSum = /\b(?:sum|total)\s*\(/i.test(expression);
  if (edges.length > 1 || aliases > 0 || isSum !== groups || isSum !== (kind === "aggregation")) return undefined;
  return scalingOf(expression, source);
}
