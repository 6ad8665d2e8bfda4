// The graph as OpenLineage's events, for the library and the command.

import type { WalkOptions } from "../questions/walk/walk.ts";
import { type OpenLineageOptions, openLineageEvents } from "../report/openlineage/events.ts";
import type { LineageGraph } from "./lineage-graph.ts";

export interface EventOptions extends WalkOptions, Omit<OpenLineageOptions, "sqlOf"> {
  /** Only what is upstream and downstream of this dataset or column. */
  readonly name?: string | undefined;
}

/** The graph must stay open until the last event is taken. */
export function graphEvents(graph: LineageGraph, options: EventOptions = {}): Iterable<object> {
  return openLineageEvents(graph.extract(options.name, options), {
    ...options,
    dialect: options.dialect ?? graph.dialect,
    sqlOf: (step) => graph.sqlOf(step),
  });
}
