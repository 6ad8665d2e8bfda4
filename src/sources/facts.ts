// The one builder of an input's facts. SQL scripts, dbt's nodes, logs and OpenLineage's jobs all feed it.

import { ACTIONS } from "../model/action.ts";
import { writtenKey } from "../model/bound-keys.ts";
import { getOrAdd } from "../model/collections.ts";
import type { DatasetRef } from "../model/dataset.ts";
import { isValueKind, STAR } from "../model/edge.ts";
import type {
  Calls,
  DatasetUse,
  DefinedRoutine,
  InputConstraint,
  InputEdge,
  InputFacts,
  InputGap,
  InputRemoval,
  InputStep,
  Resource,
  TableEvent,
  Transfer,
  Writer,
} from "../model/input.ts";
import { endsWithParts } from "../model/names.ts";
import type { Timeline } from "../model/timeline.ts";

/** A `DatasetUse` that is still being gathered. */
export type GatheredUse = {
  -readonly [Field in keyof DatasetUse]: Field extends "columns" ? Set<string> : DatasetUse[Field];
} & {
  /** The columns that are read by name, and not only by a star. */
  readonly named: Set<string>;
};

export interface BuiltFacts {
  readonly facts: InputFacts;
  readonly steps: readonly InputStep[];
}

export class FactsBuilder {
  /** By key. */
  readonly uses = new Map<string, GatheredUse>();
  steps: InputStep[] = [];
  gaps: InputGap[] = [];
  writers: Writer[] = [];
  readonly events: TableEvent[] = [];
  readonly transfers: Transfer[] = [];
  readonly constraints: InputConstraint[] = [];
  readonly removals: InputRemoval[] = [];
  readonly resources: Resource[] = [];
  readonly routines: DefinedRoutine[] = [];
  readonly calls: Calls[] = [];
  readonly scratch: string[] = [];
  readonly apart: [string, string][] = [];
  timeline: Timeline | undefined;

  use({ name, key, kind }: DatasetRef): GatheredUse {
    return getOrAdd(this.uses, key, () => ({ name, key, kind, columns: new Set(), named: new Set() }));
  }

  /** The use of a dataset that has been added. */
  at(key: string): GatheredUse {
    return this.uses.get(key) as GatheredUse;
  }

  /** Notes what an edge shows of the datasets at its ends. */
  noteEdge({ from, to, certain, starred }: InputEdge, line: number): void {
    const [source, target] = [this.at(from.dataset), this.at(to.dataset)];
    if (source !== target) source.readAt ??= line;
    if (from.column !== null && from.column !== STAR && certain) source.columns.add(from.column);
    if (from.column !== null && !starred) source.named.add(from.column);
    if (to.column !== null && to.column !== STAR) target.columns.add(to.column);
  }

  addStep(step: InputStep): void {
    this.steps.push(step);
    const isTable = (key: string): boolean => this.at(key).kind !== "file";
    for (const from of step.reads.filter(isTable)) {
      for (const to of step.writes.filter(isTable)) {
        const [read, written] = [writtenKey(from), writtenKey(to)];
        const mayJoin = read !== written && (endsWithParts(read, written) || endsWithParts(written, read));
        if (mayJoin && !this.looksAtItself(step, from, to)) this.apart.push([from, to]);
      }
    }
  }

  /** `INSERT INTO s.t … WHERE NOT EXISTS (SELECT … FROM t)` is no copy from one table to another. */
  private looksAtItself({ action, facts, edges }: InputStep, from: string, to: string): boolean {
    if (!facts || !ACTIONS[action].changesRows || facts.rowSources.includes(from)) return false;
    // A script that fills a new table may work out later rows from earlier ones.
    if (action === "insert" && this.events.some(({ kind, dataset }) => kind === "create" && dataset === to))
      return true;
    return !edges.some((edge) => edge.from.dataset === from && isValueKind(edge.kind));
  }

  finish(): BuiltFacts {
    const datasets = [...this.uses.values()].map(({ named, ...use }) => {
      const starred = use.readAt === undefined ? [] : [...use.columns].filter((column) => !named.has(column));
      return { ...use, columns: [...use.columns], starred: starred.length > 0 ? starred : undefined };
    });
    const isRefusal = ({ cause }: InputGap): boolean => cause.type === "refused";
    const [gaps, refusals] = [this.gaps.filter((gap) => !isRefusal(gap)), this.gaps.filter(isRefusal)];
    const { events, transfers, writers, apart, constraints, removals, resources, routines, calls, steps } = this;
    const rare = {
      ...(refusals.length > 0 && { refusals }),
      ...(this.scratch.length > 0 && { scratch: this.scratch }),
      ...(constraints.length > 0 && { constraints }),
      ...(removals.length > 0 && { removals }),
      ...(resources.length > 0 && { resources }),
      ...(routines.length > 0 && { routines }),
      ...(calls.length > 0 && { calls }),
      ...(this.timeline && { timeline: this.timeline }),
    };
    return { facts: { datasets, events, gaps, transfers, writers, apart, ...rare }, steps };
  }
}
