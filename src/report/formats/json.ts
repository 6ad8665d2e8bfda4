// The JSON shapes of the command line's contract.

import type { GraphEdge } from "../../model/edge.ts";
import type { GraphGap } from "../../model/gap.ts";
import { publicStep, type Step } from "../../model/step.ts";
import type { GapReport } from "../../questions/gaps/gap-report.ts";
import type { OpenTransfer } from "../../questions/gaps/transfers.ts";
import type { GraphStream } from "../../questions/walk/extract.ts";
import type { Walk } from "../../questions/walk/walk.ts";
import { type Suggestion, suggestedYaml } from "../suggestions.ts";

export function publicGap({
  id,
  kind,
  severity,
  datasets,
  message,
  fix,
  file,
  line,
  excerpt,
  projectWide,
  accepted,
}: GraphGap): Omit<GraphGap, "cause" | "touches" | "onlyInWalks"> {
  return { id, kind, severity, datasets, message, fix, file, line, excerpt, projectWide, accepted };
}

function* publicEdges(edges: Iterable<GraphEdge>): Iterable<GraphEdge> {
  for (const edge of edges)
    yield edge.scaling || edge.digest || edge.recodes
      ? { ...edge, scaling: undefined, digest: undefined, recodes: undefined }
      : edge;
}

/** One line for each item of a list, which reads, diffs and greps well at any size. */
export function* jsonDocument(
  fields: Readonly<Record<string, unknown>>,
  replacer?: (key: string, value: GraphGap & Step) => unknown,
): Generator<string> {
  let separator = "{";
  for (const [name, value] of Object.entries(fields).filter(([, given]) => given !== undefined)) {
    yield `${separator}\n  ${JSON.stringify(name)}: `;
    separator = ",";
    let opening = "[";
    if (typeof value !== "object" || value === null || !(Symbol.iterator in value))
      yield JSON.stringify(value, replacer);
    else {
      for (const item of value as Iterable<unknown>) {
        yield `${opening}\n    ${JSON.stringify(item, replacer)}`;
        opening = ",";
      }
      yield opening === "[" ? "[]" : "\n  ]";
    }
  }
  yield "\n}\n";
}

export function walkJson({
  direction,
  start,
  nodes,
  links,
  complete,
  truncated,
  gaps,
  caveats,
  receipts,
}: Walk): Iterable<string> {
  const edges = [...new Set(links.flatMap((link) => link.edges))];
  return jsonDocument({
    direction,
    start,
    complete,
    truncated,
    nodes,
    edges: publicEdges(edges),
    gaps: gaps.map(publicGap),
    caveats: caveats.map(publicGap),
    receipts: receipts.length > 0 ? receipts : undefined,
  });
}

export function graphJson({ truncated, datasets, steps, edges, gaps }: GraphStream): Iterable<string> {
  return jsonDocument({
    truncated,
    datasets,
    steps: steps.map(publicStep),
    edges: publicEdges(edges),
    gaps: gaps.map(publicGap),
  });
}

/** Any answer, without the fields of its gaps and steps that are only for our own use. */
export function answerJson(answer: object): Iterable<string> {
  return jsonDocument({ ...answer }, (_, value) => {
    if (Array.isArray(value?.touches)) return publicGap(value);
    return value?.action && value.writes ? publicStep(value) : value;
  });
}

export function gapReportJson(
  { groups, suspected, keptByHand, evidence }: GapReport,
  suggested: readonly Suggestion[] | undefined,
): Iterable<string> {
  const end = ({ gaps, tables, outside }: OpenTransfer): object => ({
    gaps: gaps.map(({ id }) => id),
    tables,
    outside,
  });
  return answerJson({
    gaps: groups.flatMap(({ gaps }) => gaps),
    causes: groups.map(({ kind, affected, gaps }) => ({ kind, affected, gaps: gaps.map(({ id }) => id) })),
    keptByHand,
    suspected: suspected.map(({ exported, imported, reasons }) => ({
      exported: end(exported),
      imported: end(imported),
      reasons,
    })),
    suggestions: suggested?.map((suggestion) => ({ gaps: suggestion.gaps, yaml: suggestedYaml([suggestion]) })),
    evidence,
  });
}
