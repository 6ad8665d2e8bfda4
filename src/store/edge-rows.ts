// An edge inside a link's JSON: an array, since there are millions and their field names would outweigh them.

import type { EdgeFacts, EdgeKind } from "../model/edge.ts";
import type { InputEdge } from "../model/input.ts";
import { parseStored } from "./json.ts";

type Rare = { readonly certain: false | undefined } & Partial<
  Pick<EdgeFacts, "assumed" | "path" | "except" | "opaque" | "starred" | "masked">
>;
type EdgeRow = [
  from: string | null,
  to: string | null,
  kind: EdgeKind,
  line: number | null,
  expression: number | null,
  rare?: Rare,
];

/** Many edges share one expression, so each is stored once. */
export function packEdges(edges: readonly InputEdge[]): string {
  const expressions = new Map<string, number>();
  const rows = edges.map(
    ({ from, to, kind, line, expression, certain, assumed, path, except, opaque, starred, masked }): EdgeRow => {
      if (expression !== undefined && !expressions.has(expression)) expressions.set(expression, expressions.size);
      const row: EdgeRow = [
        from.column,
        to.column,
        kind,
        line ?? null,
        expression === undefined ? null : (expressions.get(expression) ?? null),
      ];
      if (!certain || assumed || path || except || opaque || starred || masked)
        row.push({ certain: certain ? undefined : false, assumed, path, except, opaque, starred, masked });
      return row;
    },
  );
  return JSON.stringify([[...expressions.keys()], rows]);
}

export function unpackEdges(packed: string, source: string, target: string): InputEdge[] {
  const [expressions, rows] = parseStored(packed) as [string[], EdgeRow[]];
  return rows.map(([from, to, kind, line, expression, rare]) => ({
    from: { dataset: source, column: from },
    to: { dataset: target, column: to },
    kind,
    expression: expression === null ? undefined : expressions[expression],
    line: line ?? undefined,
    ...rare,
    certain: rare?.certain ?? true,
  }));
}
