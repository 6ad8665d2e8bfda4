// The pieces that answers share.

import type { Endpoint } from "../../model/edge.ts";
import type { GraphGap } from "../../model/gap.ts";
import type { Evidence } from "../../model/graph-reader.ts";
import { periodOf } from "../../model/runs.ts";
import type { Grounds } from "../../questions/walk/evidence.ts";
import { type Item, type Line, type Phrase, type Section, span } from "../document.ts";
import { COLOURS } from "../gaps.ts";
import { counted, endpointName, few, location, minute, periodText, shortened } from "../text.ts";

const MAX_EXPRESSION = 80;
const MAX_GAPS_SHOWN = 5;

export function named(end: Endpoint | string): Phrase {
  return span("name", typeof end === "string" ? end : endpointName(end));
}

export function code(end: Endpoint | string): Phrase {
  return span("code", typeof end === "string" ? end : endpointName(end));
}

export function place(at: Parameters<typeof location>[0]): Phrase {
  return span("dim", at.file === undefined ? "" : `(${location(at)})`);
}

export function sql(expression: string | undefined): Phrase {
  return span("code", shortened(expression ?? "", MAX_EXPRESSION));
}

/** `a, b and 3 more` */
export function list(spans: readonly Phrase[], limit: number): Phrase[] {
  const shown = spans.slice(0, limit).flatMap((item, at) => (at === 0 ? [item] : [",", item]));
  return spans.length > limit ? [...shown, `and ${(spans.length - limit).toLocaleString("en")} more`] : shown;
}

/** A list of datasets or columns, each as code. */
export function names(all: readonly (Endpoint | string)[], limit = Number.POSITIVE_INFINITY): Phrase[] {
  return list(all.map(code), limit);
}

/** The item that ends a list which was cut short. */
export function andMore(count: number): Item[] {
  return count > 0 ? [{ line: [`and ${count.toLocaleString("en")} more (--all)`] }] : [];
}

export function route(path: readonly Endpoint[], arrow: string): Phrase[] {
  return path.flatMap((end, at) => [at === 0 ? "" : arrow, code(end)]);
}

/** A heading with a count, and at most `limit` items. With none, nothing. */
export function section<Entry>(
  title: Line,
  entries: readonly Entry[],
  limit: number,
  itemOf: (entry: Entry) => Item,
  count = entries.length,
): Section | false {
  return (
    entries.length > 0 && {
      heading: [...title, `(${count.toLocaleString("en")})`],
      items: [...entries.slice(0, limit).map(itemOf), ...andMore(count - limit)],
    }
  );
}

/** Our messages put commands and keys between backticks. */
export function prose(text: string): Phrase[] {
  return text.split(/ ?`([^`]+)` ?/).map((part, at) => (at % 2 === 0 ? span("dim", part) : span("literal", part)));
}

export function gapLine(gap: GraphGap): Line {
  const { kind, severity, message, accepted } = gap;
  return [span(COLOURS[severity], kind), ":", message, place(gap), accepted !== undefined && `Accepted: ${accepted}`];
}

function searchedText({ files, paths }: Evidence["searched"]): string {
  const isPart = paths.length > 0 && !paths.includes(".");
  if (files === 0) return isPart ? `nothing searched outside ${few(paths)}` : "";
  return `${counted(files, "other file")} ${isPart ? `in ${few(paths)} ` : ""}searched for names`;
}

export function evidenceLine({ files, searched, declarations, records, logs, documents, updated }: Evidence): Line {
  const parts = [
    files > 0 || logs.length + documents.length === 0 ? counted(files, "file") : "",
    searchedText(searched),
    few(documents),
    declarations > 0 ? `${counted(declarations, "file")} of declarations` : "",
    records ? `${counted(records, "file")} of records` : "",
    logs.length > 0 ? `${counted(logs.length, "log")} (${periodText(periodOf(logs))})` : "no query history",
  ];
  return [span("dim", `Evidence: ${parts.filter(Boolean).join(", ")}. Last changed ${minute(updated)} UTC.`)];
}

/** The end of every answer: what it rests on, and the gaps that could make it wrong. */
export function groundsSection({ evidence, gaps, caveats }: Grounds, limit: number, leftOut?: string): Section {
  const all = [...gaps, ...caveats];
  const shown = all.slice(0, Number.isFinite(limit) ? MAX_GAPS_SHOWN : limit);
  const elsewhere = caveats.length > 0 && `${counted(caveats.length, "gap")} elsewhere may involve any table.`;
  const verdict: Line =
    gaps.length === 0 && leftOut === undefined
      ? [span("green", "Complete"), ": no known gap touches this answer.", elsewhere]
      : [
          span("yellow", "Incomplete"),
          ":",
          leftOut,
          gaps.length > 0 && `${counted(gaps.length, "gap")} could make this wrong.`,
          elsewhere,
        ];
  return {
    lines: [evidenceLine(evidence), verdict],
    items: [...shown.map((gap) => ({ line: gapLine(gap) })), ...andMore(all.length - shown.length)],
  };
}
