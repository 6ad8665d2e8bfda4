import { code, groundsSection, list, named, names, sql } from "../../report/answers/parts.ts";
import { type Document, type Item, type Line, type Phrase, span } from "../../report/document.ts";
import { counted, figure } from "../../report/text.ts";
import type { Drop, Trace, TraceHop } from "../trace/trace.ts";
import type { ValueChange } from "../trace/trace-changes.ts";
import { OUT_OF_STEP, pairsText, rowLine, stepNames, unreadLine, valueText, warningSection } from "./parts.ts";

const MAX_VALUES = 5;

export function traceDocument(trace: Trace, limit: number): Document {
  const { hops, warnings } = trace;
  const followed = hops.filter(({ status }) => status !== "no-key");
  const [beside, way] = [
    followed.filter(({ role }) => role === "sibling"),
    followed.filter(({ role }) => role !== "sibling"),
  ];
  const keyless = hops.filter(({ status }) => status === "no-key").map(({ dataset }) => dataset);
  const item = (hop: TraceHop): Item => hopItem(hop, trace, limit);
  return [
    { heading: [code(pairsText(trace.key)), "on its way to", named(trace.dataset)], items: way.map(item) },
    beside.length > 0 && { heading: ["Beside it"], items: beside.map(item) },
    {
      lines: [
        ...verdict(trace),
        keyless.length > 0 && [
          "Not looked for in",
          ...names(keyless, limit),
          ": no column there is known to hold the key.",
        ],
      ],
    },
    warningSection(warnings),
    groundsSection(trace, limit, warnings.length > 0 ? OUT_OF_STEP : undefined),
  ];
}

function hopItem(hop: TraceHop, trace: Trace, limit: number): Item {
  const { dataset, status, count, rows, before, steps, changes, key, role } = hop;
  if (status === "unread") return { line: unreadLine(hop) };
  const renamed = pairsText(key) !== pairsText(trace.key) && span("dim", `(as ${Object.keys(key).join(", ")})`);
  const by: Phrase[] = stepNames(steps, "or");
  const earlier = before.reduce((most, source) => Math.max(most, source.count), 0);
  if (status === "absent") {
    const isLeftOut = earlier > 0 && role !== "sibling";
    return { line: [named(dataset), ": not there", renamed, ...(isLeftOut ? [", left out by", ...by] : [])] };
  }
  const numbers = list(
    rows.map(({ row }) => String(row)),
    MAX_VALUES,
  );
  const shown =
    earlier === 0 || !Number.isFinite(limit) ? rows.slice(0, Number.isFinite(limit) ? MAX_VALUES : limit) : [];
  return {
    line: [
      named(dataset),
      `: ${count === 1 ? "once, in row" : `${figure(count)} times, in rows`}`,
      ...numbers,
      renamed,
    ],
    details: [
      before.length > 0 && earlier === 0 && ["first seen here, after", ...by],
      earlier > 0 && earlier !== count && [`${counted(earlier, "row")} → ${counted(count, "row")}, by`, ...by],
      ...changes.map((change): Line => [...changeLine(change), ", by", ...by]),
      ...shown.map(rowLine),
      count > rows.length && ["It has too many rows for their values to be compared."],
    ],
  };
}

function changeLine({ column, values, from, expression }: ValueChange): Line {
  const shown = (cells: ValueChange["values"]): Phrase[] => names(cells.map(valueText), MAX_VALUES);
  const isRenamed = from.length > 1 || from.some((source) => source.column !== column);
  const sources = from.flatMap((source, at) => [
    at > 0 && "and",
    isRenamed && code(source.column),
    ...shown(source.values),
  ]);
  return [
    code(column),
    ":",
    ...(from.length === 0 ? ["added as"] : [...sources, "→"]),
    ...shown(values),
    ...(expression ? ["as", sql(expression)] : []),
  ];
}

function verdict({ hops, dropped, dataset }: Trace): Line[] {
  const start = hops.find(({ role }) => role === "start") as TraceHop;
  if (start.status === "found") return [[span("green", "Found"), "in", named(dataset), "."]];
  const line = ({ dataset: lacking, from, steps, wentTo }: Drop): Line => [
    span("yellow", "Dropped out"),
    "at",
    ...stepNames(steps, "or"),
    ": it is in",
    ...names(from),
    "and not in",
    code(lacking),
    ...(wentTo.length > 0 ? [". It is in", ...names(wentTo)] : []),
    ".",
  ];
  if (dropped.length > 0) return dropped.map(line);
  const read = hops.filter(({ status }) => status === "absent").length;
  return hops.some(({ status }) => status === "found")
    ? [[span("yellow", "Unknown"), ": the way to", named(dataset), "could not all be read."]]
    : [[span("yellow", "Not found"), `in the ${counted(read, "dataset")} that could be read.`]];
}
