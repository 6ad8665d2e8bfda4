// How the page words names, gaps and verdicts.

import type { Dataset } from "../model/dataset.ts";
import type { GapKind, GraphGap } from "../model/gap.ts";
import type { Step } from "../model/step.ts";
import { groundsOf } from "../questions/walk/evidence.ts";
import { evidenceLine } from "../report/answers/parts.ts";
import { asText } from "../report/document.ts";
import { isCut } from "../report/page/contents.ts";
import { counted, minute, PLAIN, printable } from "../report/text.ts";
import type { LitRoute } from "./lit-route.ts";
import type { Page } from "./page.ts";

/** On one line, with no character that would hide or reorder others. */
export function plain(text: string): string {
  return printable(text.replace(/\s+/g, " "));
}

/** A schema and a table, or a folder and a file. */
export function splitName({ name, kind }: Pick<Dataset, "name" | "kind">): [place: string, own: string] {
  const isPath = kind === "file" || kind === "query" || /\/|\.(?:xlsx?|csv)$/i.test(name);
  const at = isPath ? Math.max(name.lastIndexOf("/"), name.lastIndexOf("\\")) : name.lastIndexOf(".");
  const isWhole = at <= 0 || at === name.length - 1 || /\{[{%]/.test(name);
  return isWhole ? ["", plain(name)] : [plain(name.slice(0, isPath ? at + 1 : at)), plain(name.slice(at + 1))];
}

const GAP_TITLES: Partial<Record<GapKind, string>> = {
  unparsed: "Unreadable SQL",
  "partly-parsed": "SQL read in part",
  truncated: "SQL cut short",
  "dynamic-sql": "Dynamic SQL",
  template: "Unfilled template",
  "unread-mention": "Named in an unread file",
  "unexpanded-star": "Unexpanded SELECT *",
};

export function gapTitle(gap: GraphGap): string {
  if (isCut(gap)) return "Not in this page";
  return GAP_TITLES[gap.kind] ?? gap.kind.replace(/^./, (first) => first.toUpperCase()).replaceAll("-", " ");
}

/** The class that gives it its colour. */
export function gapTone(gap: GraphGap): string {
  return isCut(gap) || gap.accepted !== undefined ? "quiet" : gap.severity;
}

export function evidenceText({ graph, asOf }: Page): string {
  const evidence = asText([{ lines: [evidenceLine(graph.evidence())] }], PLAIN).trim();
  return asOf === undefined ? evidence : `${evidence} The logs are replayed up to ${minute(asOf)} UTC.`;
}

export interface Banner {
  readonly tone: "good" | "warning" | "quiet";
  readonly title: string;
  readonly detail: string;
}

/** `drawn` are the gaps that the picture has a mark for. */
export function verdictOf({ graph, isPart }: Page, trace: LitRoute | undefined, drawn: ReadonlySet<string>): Banner {
  if (trace && !trace.isFinished)
    return { tone: "quiet", title: "Tracing", detail: "Following the rest of the route…" };
  const all = trace?.gaps ?? groundsOf(graph, graph.gaps()).gaps;
  const gaps = all.filter((gap) => !isCut(gap));
  const undrawn = gaps.filter(({ id }) => !drawn.has(id)).length;
  const caveats = trace?.walks.upstream.caveats.length ?? 0;
  const isCutShort = trace ? gaps.length < all.length : isPart;
  const isComplete = gaps.length === 0 && !isCutShort;
  const sentences = [
    isComplete && (trace ? "No known gap touches this route." : "No known gaps."),
    gaps.length > 0 && `${counted(gaps.length, "gap")} could hide more${undrawn > 0 ? `, ${undrawn} not drawn` : ""}.`,
    isCutShort && "It goes on outside this page.",
    caveats > 0 && `${counted(caveats, "gap")} elsewhere may involve any table.`,
  ];
  return {
    tone: isComplete ? "good" : "warning",
    title: isComplete ? "Complete" : "Incomplete",
    detail: sentences.filter(Boolean).join(" "),
  };
}

/** Who does a step that no SQL shows. */
export function doneBy({ kind }: Pick<Step, "kind">): string {
  return kind === "run" ? "Script" : "By hand";
}
