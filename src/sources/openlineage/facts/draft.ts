// An OpenLineage job is one step. A draft gathers its datasets and edges.

import { isAction } from "../../../model/action.ts";
import { unique } from "../../../model/collections.ts";
import type { ColumnList } from "../../../model/dataset.ts";
import type { InputEdge } from "../../../model/input.ts";
import type { Runs } from "../../../model/runs.ts";
import { type BuiltFacts, FactsBuilder } from "../../facts.ts";
import type { Job } from "../jobs.ts";

export interface JobInput extends BuiltFacts {
  /** `openlineage:NAMESPACE/NAME` */
  readonly path: string;
  readonly runs: Runs;
}

export class Draft extends FactsBuilder {
  readonly reads = new Set<string>();
  readonly writes = new Set<string>();
  readonly schemas = new Map<string, ColumnList>();
  private readonly byIdentity = new Map<string, InputEdge>();
  private readonly job: Job;

  constructor(job: Job) {
    super();
    this.job = job;
  }

  get edges(): InputEdge[] {
    return [...this.byIdentity.values()];
  }

  addEdge(edge: InputEdge): void {
    this.noteEdge(edge, this.job.line);
    this.byIdentity.set(JSON.stringify(edge), { ...edge, certain: edge.certain && this.job.certain });
  }

  /** An edge behind which any column may flow. */
  addOpaqueEdge(from: string, to: string, certain: boolean): void {
    const ends = { from: { dataset: from, column: null }, to: { dataset: to, column: null } };
    this.addEdge({ ...ends, kind: "table", certain, opaque: true });
  }

  toInput(): JobInput {
    const { path, name, file, line, runs, owner, integration, jobType, own } = this.job;
    const [reads, writes] = [[...this.reads], [...this.writes]];
    const kind = unique([own ? undefined : integration, jobType ?? "job"].filter(Boolean)).join(" ");
    const action = own && isAction(kind) ? kind : "reported";
    if (reads.length + writes.length > 0)
      this.addStep({ id: path, action, kind, name, owner, line, reads, writes, edges: this.edges, reported: true });
    for (const [dataset, columns] of this.schemas)
      this.events.push({ dataset, kind: "create", columns, temporary: false });
    this.gaps = this.gaps.map((gap) => ({ ...gap, line }));
    // A job that is only declared has no runs, but its evidence is still a line of the events.
    return { path, ...this.finish(), runs: runs ?? { count: 0, users: [], clients: [], file, line } };
  }
}
