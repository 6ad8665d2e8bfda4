// The JSON shapes of the command line's contract.

import type { GraphData } from "../graph/extract.ts";
import type { Walk } from "../graph/walk.ts";
import type { GraphGap } from "../model/gap.ts";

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
}: GraphGap): Omit<GraphGap, "touches" | "onlyInWalks"> {
  return { id, kind, severity, datasets, message, fix, file, line, excerpt, projectWide, accepted };
}

/** One line for each item of a list, which reads, diffs and greps well at any size. */
export function* jsonDocument(fields: Readonly<Record<string, unknown>>): Generator<string> {
  let separator = "{";
  for (const [name, value] of Object.entries(fields).filter(([, given]) => given !== undefined)) {
    yield `${separator}\n  ${JSON.stringify(name)}: `;
    separator = ",";
    if (!Array.isArray(value) || value.length === 0) yield JSON.stringify(value);
    else {
      for (const [at, item] of value.entries()) yield `${at === 0 ? "[" : ","}\n    ${JSON.stringify(item)}`;
      yield "\n  ]";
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
}: Walk): Iterable<string> {
  const edges = [...new Set(links.flatMap((link) => link.edges))];
  return jsonDocument({
    direction,
    start,
    complete,
    truncated,
    nodes,
    edges,
    gaps: gaps.map(publicGap),
    caveats: caveats.map(publicGap),
  });
}

export function graphJson({ truncated, datasets, steps, edges, gaps }: GraphData): Iterable<string> {
  return jsonDocument({ truncated, datasets, steps, edges, gaps: gaps.map(publicGap) });
}
