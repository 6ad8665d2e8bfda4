// The open exports and imports, with what is known of each.

import { groupBy, unique } from "../../model/collections.ts";
import { type GraphEdge, STAR } from "../../model/edge.ts";
import type { GraphGap } from "../../model/gap.ts";
import type { GraphReader } from "../../model/graph-reader.ts";
import { type Activity, combined } from "../../model/runs.ts";

/** One statement that takes rows out of the warehouse or brings them in. */
export interface OpenTransfer {
  /** One for each table. */
  readonly gaps: readonly GraphGap[];
  readonly tables: readonly string[];
  /** The file or spreadsheet. Typed-in rows have none. */
  readonly outside: string | undefined;
  /** That file's path as the SQL writes it. Standard output and a spreadsheet client have none. */
  readonly path: string | undefined;
  /** As the file has them, or the table that it is loaded into. */
  readonly columns: readonly string[];
  readonly edges: readonly GraphEdge[];
  readonly runs: Activity | undefined;
}

export function openTransfers(
  graph: GraphReader,
  gaps: readonly GraphGap[],
  kind: "unmapped-export" | "unmapped-import",
): OpenTransfer[] {
  const open = gaps.filter((gap) => gap.kind === kind && gap.datasets.length > 0 && gap.accepted === undefined);
  const isExport = kind === "unmapped-export";
  const typedIn = open.some(({ datasets }) => datasets.length === 1)
    ? graph.steps({ withFacts: false }).filter(({ runs, reads }) => runs && reads.length === 0)
    : [];
  const byStatement = groupBy(open, ({ id, datasets, file, line }) =>
    isExport ? `${datasets[1]}\0${file}:${line}` : id,
  );
  return [...byStatement.values()].map((own) => {
    const tables = unique(own.map(({ datasets }) => datasets[0] as string));
    const outside = own[0]?.datasets[1];
    const edges =
      outside === undefined ? [] : tables.flatMap((table) => crossingEdges(graph, table, outside, isExport));
    const steps =
      outside === undefined
        ? typedIn.filter(({ writes }) => writes.includes(tables[0] as string))
        : graph.stepsNamed(unique(edges.map(({ step }) => step)));
    const runs = steps.flatMap((step) => step.runs ?? []);
    const columns = isExport
      ? edges.flatMap(({ to }) => to.column ?? [])
      : (graph.dataset(tables[0] as string)?.columns ?? []);
    return {
      gaps: own,
      tables,
      outside,
      // A file that is also loaded is two datasets, and the name of one says which it is.
      path: /[/\\.]/.test(outside ?? "") ? outside?.replace(/ \(exported\)$/, "") : undefined,
      edges,
      columns: unique(columns).filter((name) => name !== STAR),
      runs: runs.length > 0 ? combined(runs) : undefined,
    };
  });
}

/** A file on a stage is one hop further off than the table's own edges go. */
function crossingEdges(graph: GraphReader, table: string, outside: string, isExport: boolean): GraphEdge[] {
  const edges = graph.edgesAt(table, isExport ? "downstream" : "upstream");
  const far = ({ from, to }: GraphEdge): string => (isExport ? to : from).dataset;
  const direct = edges.filter((edge) => far(edge) === outside);
  return direct.length > 0 ? direct : edges.filter((edge) => graph.dataset(far(edge))?.kind === "file");
}
