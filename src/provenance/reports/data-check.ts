import { groupBy } from "../../model/collections.ts";
import { code, named, place } from "../../report/answers/parts.ts";
import { type Document, type Item, type Line, span } from "../../report/document.ts";
import { counted, figure, minute } from "../../report/text.ts";
import type { DataCheck, RuleResult } from "../rules/data-check.ts";
import { downstreamLine, rowLine } from "./parts.ts";

const ROWS_SHOWN = 5;
const LABELS = { passed: span("green", "ok"), failed: span("red", "FAILED"), error: span("red", "ERROR") };

export function dataCheckDocument({ passed, now, results }: DataCheck, limit: number): Document {
  const count = (status: RuleResult["status"]): number => results.filter((result) => result.status === status).length;
  const untested = count("error") > 0 ? `, ${count("error")} could not be tested` : "";
  const summary = `: ${count("passed")} of ${counted(results.length, "rule")} passed, ${count("failed")} failed${untested}, at ${minute(now)} UTC.`;
  return [
    ...[...groupBy(results, ({ dataset }) => dataset)].map(([dataset, own]) => {
      // A table that cannot be read fails each of its rules in the same words.
      const isUnread =
        own.length > 1 && own.every(({ status, message }) => status === "error" && message === own[0]?.message);
      const items = isUnread
        ? [{ line: [LABELS.error, `${counted(own.length, "rule")}: ${own[0]?.message}`] }]
        : own.map((result) => ruleItem(result, limit));
      return { heading: [named(dataset)], items };
    }),
    { lines: [[passed ? span("green", "Passed") : span("red", "Failed"), summary]] },
  ];
}

export function ruleName({ rule }: RuleResult): string {
  return [rule.kind, rule.columns.join(", ")].filter(Boolean).join(" ");
}

function ruleItem(result: RuleResult, limit: number): Item {
  const { rule, status, message, rows, count, downstream, complete } = result;
  const shown = rows.slice(0, Number.isFinite(limit) ? ROWS_SHOWN : limit);
  const more = (count ?? 0) - shown.length;
  const details: (Line | false)[] = [
    rule.kind === "baseline" && rule.of !== "each" && rows.length > 0 && ["The rows that pull it furthest:"],
    ...shown.map(rowLine),
    more > 0 && [`and ${figure(more)} more`],
    downstreamLine(downstream, complete, limit),
  ];
  return {
    line: [LABELS[status], code(ruleName(result)), `: ${message}`, status !== "passed" && place(rule)],
    details: status === "failed" ? details : [],
  };
}
