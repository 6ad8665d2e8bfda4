// Datasets with their data, and what a column of one is called in the next.

import { getOrAdd, groupBy, unique } from "../model/collections.ts";
import { type Dataset, spelling } from "../model/dataset.ts";
import type { GraphEdge } from "../model/edge.ts";
import type { Step } from "../model/step.ts";
import { hopsFrom } from "../questions/walk/hops.ts";
import { givesValue } from "../questions/walk/origins.ts";
import { NoData } from "./data/engine.ts";
import type { DataTable } from "./data/table.ts";
import { problemIn, type Workspace } from "./workspace.ts";

/** A step, as an answer names it. */
export interface StepRef extends Pick<Step, "id" | "file" | "line"> {
  /** A script's or hand-written step's name, or a statement's place. */
  readonly name: string;
}

/** Why a dataset's rows are not shown. */
export interface Unread {
  readonly problem: string;
  /** False where nothing is wrong, and we were only not told where the data is. */
  readonly failed: boolean;
}

/** The columns of one source that a column's value comes from. */
export interface Derivation {
  readonly columns: readonly string[];
  /** `named`: a step that is not SQL has a column of that name, or says so, and may change its values. */
  readonly how: "copied" | "named" | "computed";
  readonly expression?: string | undefined;
}

export class DataFlow {
  readonly workspace: Workspace;
  private readonly edges = new Map<string, readonly GraphEdge[]>();
  private readonly steps = new Map<string, Step>();
  private readonly tables = new Map<string, DataTable>();
  private writers: Map<string, { readonly step: Step }[]> | undefined;

  constructor(workspace: Workspace) {
    this.workspace = workspace;
  }

  dataset(name: string): Dataset {
    return this.workspace.graph.dataset(name) as Dataset;
  }

  /** From here on, the dataset's columns are those that its data has. */
  async read(name: string, having?: readonly string[]): Promise<DataTable | Unread> {
    try {
      const table = await this.workspace.data.of(this.dataset(name), having);
      this.tables.set(name, table);
      return table;
    } catch (error) {
      return unreadBy(error);
    }
  }

  /** For a dataset whose rows are worked out, and not read. */
  hold(name: string, table: DataTable): void {
    this.tables.set(name, table);
  }

  /** The steps that write a dataset. Some, such as a DELETE, may have no edge. */
  writersOf(name: string): Step[] {
    this.writers ??= groupBy(
      this.workspace.graph.steps().flatMap((step) => step.writes.map((written) => ({ written, step }))),
      ({ written }) => written,
    );
    return this.writers.get(name)?.map(({ step }) => step) ?? [];
  }

  columnsOf(name: string): readonly string[] {
    return (this.tables.get(name) ?? this.dataset(name)).columns;
  }

  /** Those from other datasets, without the ones that only name a column, or add nothing to the others. */
  edgesInto(name: string): readonly GraphEdge[] {
    return getOrAdd(this.edges, name, () => {
      const edges = this.workspace.graph
        .edgesAt(name, "upstream")
        .filter(({ from, kind }) => from.dataset !== name && kind !== "reference");
      const detailed = new Set(edges.filter(({ kind }) => kind !== "table").map(({ from }) => from.dataset));
      return edges.filter(({ kind, opaque, from }) => kind !== "table" || opaque || !detailed.has(from.dataset));
    });
  }

  parentsOf(name: string): string[] {
    return unique(this.edgesInto(name).map(({ from }) => from.dataset));
  }

  step(id: string): Step {
    return getOrAdd(this.steps, id, () => this.workspace.graph.stepsNamed([id])[0] as Step);
  }

  stepsOf(edges: readonly GraphEdge[]): StepRef[] {
    return unique(edges.map(({ step }) => step)).map((id) => {
      const { origin, name = id, file, line } = this.step(id);
      return { id, name: origin === "declared" ? name : `${file}:${line}`, file, line };
    });
  }

  stepsBetween(parent: string, child: string): StepRef[] {
    return this.stepsOf(this.edgesInto(child).filter(({ from }) => from.dataset === parent));
  }

  /** Undefined where `parent` gives the column nothing. */
  derivation(child: string, column: string, parent: string): Derivation | undefined {
    const at = { dataset: child, column: spelling(this.dataset(child).columns, column) ?? column };
    const hops = hopsFrom(at, this.edgesInto(child), "upstream", false).filter(
      ({ to, edge }) => to.dataset === parent && givesValue(edge),
    );
    const sources = hops.flatMap(({ to, edge }) => this.realName(parent, edge.opaque ? column : to.column, edge) ?? []);
    if (sources.length === 0) return undefined;
    const columns = unique(sources);
    if (hops.every(({ edge }) => edge.opaque || this.step(edge.step).origin === "declared"))
      return { columns, how: columns.length === 1 ? "named" : "computed" };
    const computed = hops.find(({ edge }) => edge.kind !== "identity");
    return {
      columns,
      how: computed || columns.length > 1 ? "computed" : "copied",
      expression: computed?.edge.expression,
    };
  }

  /** The same, or else the column of `parent` that a join makes equal to it. */
  counterpart(child: string, column: string, parent: string): Derivation | undefined {
    const direct = this.derivation(child, column, parent);
    if (direct) return direct;
    const pairs = unique(this.edgesInto(child).map(({ step }) => step))
      .flatMap((id) => this.step(id).facts?.rowEffects ?? [])
      .flatMap((effect) => (effect.type === "join" ? effect.equal : []));
    for (const [own, other] of [...pairs, ...pairs.map(([one, two]) => [two, one] as const)]) {
      const found = own.dataset === parent ? this.derivation(child, column, other.dataset) : undefined;
      const name = spelling(this.columnsOf(parent), own.column ?? "");
      if (name && found?.how === "copied" && spelling(found.columns, other.column ?? ""))
        return { columns: [name], how: "copied" };
    }
    return undefined;
  }

  /** The column of `child` that holds the values of a column of `parent`. */
  heir(parent: string, column: string, child: string): string | undefined {
    const heirs = this.columnsOf(child).filter((name) => {
      const found = this.derivation(child, name, parent);
      return found !== undefined && found.how !== "computed" && spelling(found.columns, column) !== undefined;
    });
    return spelling(heirs, column) ?? heirs[0];
  }

  /** A load goes by position, so the graph has only assumed that the file's column has the name of the table's. */
  realName(dataset: string, column: string | null, edge: GraphEdge): string | undefined {
    const table = this.tables.get(dataset);
    if (column === null || !table) return column ?? undefined;
    const isLoad = edge.assumed && this.dataset(dataset).kind === "file";
    const loaded = isLoad
      ? this.edgesInto(edge.to.dataset).filter(({ step, assumed }) => step === edge.step && assumed)
      : [];
    const byPosition = table.columns[loaded.findIndex(({ from }) => from.column === column)];
    return spelling(table.columns, column) ?? (loaded.length === table.columns.length ? byPosition : undefined);
  }
}

export function unreadBy(error: unknown): Unread {
  return { problem: problemIn(error), failed: !(error instanceof NoData) };
}
