// Gathers one job's datasets and edges into an input.

import { type Action, isAction } from "../../model/action.ts";
import { getOrAdd, unique } from "../../model/collections.ts";
import type { ColumnList, DatasetRef } from "../../model/dataset.ts";
import { STAR } from "../../model/edge.ts";
import type { InputEdge, InputFacts, InputGap, InputStep, Transfer } from "../../model/input.ts";
import { endsWithParts } from "../../model/names.ts";
import type { Runs } from "../../model/runs.ts";
import type { Job } from "./jobs.ts";

export interface JobInput {
  /** `openlineage:NAMESPACE/NAME` */
  readonly path: string;
  readonly facts: InputFacts;
  readonly steps: readonly InputStep[];
  /** The event that describes it. */
  readonly file: string;
  readonly line: number;
  /** Absent for a job that is only declared. */
  readonly runs: Runs | undefined;
}

interface Use extends DatasetRef {
  readonly columns: Set<string>;
  readAt?: number;
  filled?: true;
}

export class Draft {
  readonly reads = new Set<string>();
  readonly writes = new Set<string>();
  readonly schemas = new Map<string, ColumnList>();
  readonly gaps: InputGap[] = [];
  readonly transfers: Transfer[] = [];
  readonly apart: [string, string][] = [];
  private readonly uses = new Map<string, Use>();
  private readonly byIdentity = new Map<string, InputEdge>();
  private readonly job: Job;

  constructor(job: Job) {
    this.job = job;
  }

  get edges(): InputEdge[] {
    return [...this.byIdentity.values()];
  }

  use({ name, key, kind }: DatasetRef): Use {
    return getOrAdd(this.uses, key, () => ({ name, key, kind, columns: new Set() }));
  }

  at(key: string): Use {
    return this.uses.get(key) as Use;
  }

  addEdge(edge: InputEdge): void {
    const [from, to] = [this.at(edge.from.dataset), this.at(edge.to.dataset)];
    if (from !== to) from.readAt = this.job.line;
    if (edge.from.column !== null && edge.from.column !== STAR && edge.certain) from.columns.add(edge.from.column);
    if (edge.to.column !== null && edge.to.column !== STAR) to.columns.add(edge.to.column);
    this.byIdentity.set(JSON.stringify(edge), { ...edge, certain: edge.certain && this.job.certain });
  }

  /** An edge behind which any column may flow. */
  addOpaqueEdge(from: string, to: string, certain: boolean): void {
    const ends = { from: { dataset: from, column: null }, to: { dataset: to, column: null } };
    this.addEdge({ ...ends, kind: "table", certain, opaque: true });
  }

  finish(): JobInput {
    const { path, name, file, line, runs, owner, integration, jobType, own } = this.job;
    const { edges, transfers, apart } = this;
    const [reads, writes] = [[...this.reads], [...this.writes]];
    for (const from of reads)
      for (const to of writes)
        if (from !== to && (endsWithParts(from, to) || endsWithParts(to, from))) apart.push([from, to]);
    const kind = unique([own ? undefined : integration, jobType ?? "job"].filter(Boolean)).join(" ");
    const facts: InputFacts = {
      datasets: [...this.uses.values()].map((use) => ({ ...use, columns: [...use.columns] })),
      events: [...this.schemas].map(([dataset, columns]) => ({ dataset, kind: "create", columns, temporary: false })),
      gaps: this.gaps.map((gap) => ({ ...gap, line })),
      transfers,
      writers: [],
      apart,
    };
    const action: Action = own && isAction(kind) ? kind : "reported";
    const steps =
      reads.length + writes.length > 0 ? [{ id: path, action, kind, name, owner, line, reads, writes, edges }] : [];
    return { path, facts, steps, file, line, runs };
  }
}
