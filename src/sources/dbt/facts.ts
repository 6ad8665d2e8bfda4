// From compiled nodes to what they add to the graph.

import type { Action } from "../../model/action.ts";
import { getOrAdd, unique } from "../../model/collections.ts";
import { type ColumnList, type DatasetRef, hasDottedName, isSystemTable } from "../../model/dataset.ts";
import { obscured } from "../../model/digest.ts";
import { STAR } from "../../model/edge.ts";
import { isUnread } from "../../model/gap.ts";
import { type InputFacts, type InputGap, type InputStep, joinedFacts, NO_FACTS } from "../../model/input.ts";
import { endsWithParts } from "../../model/names.ts";
import type { StepFacts } from "../../model/step.ts";
import type { Catalog, Edge, ResolvedStatement, ResolveOptions } from "../../resolve/lineage.ts";
import { boundedRows } from "../../resolve/row-effects.ts";
import { scalesAlike } from "../../resolve/scaling.ts";
import { SET_VARS } from "../../resolve/unread.ts";
import { scriptFacts } from "../files/facts.ts";
import { COMPILE_IT, type CompiledNode, type Problem } from "./node.ts";
import { NodeSql, refOf } from "./node-sql.ts";

export interface NodeFacts {
  readonly facts: InputFacts;
  readonly steps: readonly InputStep[];
}

export type NodeOptions = Pick<ResolveOptions, "dialect" | "defaults" | "crossCheck"> & { readonly catalog: Catalog };

/** `nodes` are those of the file at `path`. */
export function factsOf(nodes: readonly CompiledNode[], path: string, options: NodeOptions): NodeFacts {
  const each = nodes.map((node) =>
    node.type === "source"
      ? sourceFacts(node)
      : nodeFacts(node, nodes.length > 1 ? `${path}#${node.name}` : path, path, options),
  );
  return { facts: joinedFacts(each.map(({ facts }) => facts)), steps: each.flatMap(({ steps }) => steps) };
}

function sourceFacts({ self, notes }: CompiledNode): NodeFacts {
  if (!self) return { facts: NO_FACTS, steps: [] };
  const use = { ...refOf(self), columns: [], notes, source: !self.resource.built || undefined };
  return { facts: { ...NO_FACTS, datasets: [use], resources: [self.resource] }, steps: [] };
}

function nodeFacts(node: CompiledNode, stepPrefix: string, path: string, options: NodeOptions): NodeFacts {
  const sql = new NodeSql(node, options);
  const result = node.self
    ? refOf(node.self)
    : { name: path, key: `query:${path}`, kind: node.type === "test" ? "test" : "query" };
  const main = new MainStatement(node, sql, result).build();
  const statements = node.type === "operation" ? sql.others : [main, ...sql.others];
  const script = { statements, datasets: sql.datasets, routines: [], includes: [], constraints: [] };
  const { facts, steps } = scriptFacts(script, stepPrefix, { result });
  const [first] = steps;
  // Reading its own table says nothing of where rows begin, but a full refresh or a gap does.
  const beginsHere = !sql.isWhole || sql.queries.some(({ reads }) => reads.length === 0);
  const own = facts.datasets.map((use) =>
    use.key === node.self?.resource.key
      ? {
          ...use,
          notes: node.notes,
          source: node.type === "seed" || undefined,
          filled: use.filled ?? (beginsHere || undefined),
        }
      : use,
  );
  const resources = [node.self, ...node.dependencies.map(({ table }) => table)].flatMap(
    (table) => table?.resource ?? [],
  );
  const home = node.self?.resource.home?.key ?? "";
  const read = [
    ...own.filter(({ readAt }) => readAt !== undefined),
    ...node.dependencies.flatMap(({ table }) => table.resource.home ?? []),
  ].map(({ key }) => key);
  const fed = node.type === "operation" ? [] : [result.key];
  return {
    steps,
    facts: {
      ...facts,
      resources,
      constraints: node.constraints?.map((constraint) => ({ ...constraint, dataset: result.key, line: node.line })),
      datasets: own,
      gaps: [
        ...node.problems.map((problem) => problemGap(problem, fed, sql)),
        ...facts.gaps.map((gap) => asDbtGap(gap, fed)),
      ],
      writers: [
        ...(node.self && first && node.type !== "exposure"
          ? [{ step: first.id, reads: first.reads, writes: first.writes, signature: "", builds: true as const }]
          : []),
        ...facts.writers.filter(({ step }) => !node.self || step !== first?.id),
      ],
      // A model that reads `legacy.orders` is not that table, although its own name may be just `orders`.
      apart: [
        ...facts.apart,
        ...read.filter((key) => key !== home && endsWithParts(key, home)).map((key) => [home, key] as const),
      ],
    },
  };
}

function problemGap({ reshapes, mentions = [], ...text }: Problem, fed: readonly string[], sql: NodeSql): InputGap {
  return {
    ...text,
    touches: fed.map((dataset) => ({ dataset, hides: "upstream" })),
    mentions: [...mentions, ...sql.mentions.map(obscured)],
    onlyReads: sql.mentions.length === 0 || undefined,
    projectWide: fed.length === 0 || (text.kind === "template" && sql.hidesTables),
  };
}

function asDbtGap(gap: InputGap, fed: readonly string[]): InputGap {
  if (gap.kind === "unexpanded-star")
    return { ...gap, fix: "Give its columns with --schema, or run `dbt docs generate` and `lineage import target`." };
  if (!isUnread(gap.kind)) return gap;
  const isQuery = fed.length > 0 && gap.writes?.includes(fed[0] as string);
  return {
    ...gap,
    fix: gap.kind === "template" ? `${SET_VARS} Failing that: ${COMPILE_IT}` : gap.fix,
    onlyReads: isQuery || undefined,
  };
}

/** The node as one statement: every way that its query renders, and what it declares but is not seen to read. */
class MainStatement {
  private readonly node: CompiledNode;
  private readonly sql: NodeSql;
  private readonly result: DatasetRef;
  private readonly target: string | null;
  private readonly edges = new Map<string, Edge>();
  private readonly gaps = new Map<string, InputGap>();

  constructor(node: CompiledNode, sql: NodeSql, result: DatasetRef) {
    this.node = node;
    this.sql = sql;
    this.result = result;
    this.target = node.self ? sql.nameOf(node.self) : null;
  }

  build(): ResolvedStatement {
    const { node, sql, target } = this;
    for (const { edges, gaps } of sql.queries) {
      for (const edge of edges) this.add({ ...edge, to: { dataset: target, column: edge.to.column } });
      for (const gap of gaps) this.gaps.set(gap.message, this.gaps.get(gap.message) ?? gap);
    }
    this.compare();
    const edges = [...this.edges.values()];
    const columns: ColumnList = node.columns ?? unique([...sql.columns, ...(sql.isWhole ? [] : [STAR])]);
    const isTable = target !== null && node.type !== "exposure";
    const reads = unique(edges.map(({ from }) => from.dataset));
    return {
      line: node.line,
      lastLine: Math.max(node.lastLine ?? node.line, ...sql.queries.map(({ lastLine = 0 }) => lastLine)),
      action: this.action(),
      facts: this.facts(),
      reads,
      writes: target === null ? [] : [target],
      fills: target === null ? [] : [target],
      edges,
      gaps: [...this.gaps.values()],
      events: isTable ? [{ kind: "create", dataset: target, columns, temporary: false }] : [],
      results: target === null ? columns : null,
      routine: null,
      inLoop: false,
    };
  }

  /** An ephemeral model is a SELECT that is never run by itself. */
  private action(): Action {
    const { type } = this.node;
    if (type === "snapshot" || type === "seed" || type === "exposure") return type;
    if (type !== "model" || this.result.kind === "ephemeral") return "select";
    return this.result.kind === "view" ? "create view" : "create table";
  }

  private facts(): StepFacts | undefined {
    const all = this.sql.queries.flatMap(({ facts }) => facts ?? []);
    if (all.length === 0) return undefined;
    const sources = unique(all.flatMap(({ rowSources }) => rowSources));
    const effects = all.flatMap(({ rowEffects }) => rowEffects);
    return boundedRows(sources, this.sql.isWhole ? effects : [...effects, { type: "unknown", over: sources }]);
  }

  private add(edge: Edge): void {
    const { from, to, kind, path, certain, opaque, scaling } = edge;
    const key = [from.dataset, from.column, to.column, kind, path, certain, opaque].join("\0");
    const first = getOrAdd(this.edges, key, () => edge);
    // Two ways of rendering may scale it differently.
    if (!scalesAlike(first.scaling, scaling)) this.edges.set(key, { ...first, scaling: undefined });
  }

  /** Holds what the node declares against what its SQL reads. */
  private compare(): void {
    const { node, sql, target } = this;
    const read = new Set([...this.edges.values()].map(({ from }) => from.dataset));
    const usedElsewhere = new Set(sql.others.flatMap(({ reads, writes }) => [...reads, ...writes]));
    const declared = new Set(node.dependencies.map(({ table }) => sql.nameOf(table)));
    for (const { table, line, unreached, inspected, guessed } of node.dependencies) {
      const name = sql.nameOf(table);
      if (name === target || (sql.isWhole && read.has(name))) continue;
      const opaque = !sql.isWhole || undefined;
      this.add({
        from: { dataset: name, column: null },
        to: { dataset: target, column: null },
        kind: "table",
        certain: !guessed && !(unreached && sql.isWhole),
        opaque,
        line,
      });
      if (sql.isWhole && !unreached && !inspected && !usedElsewhere.has(name) && node.problems.length === 0) {
        this.mismatch(
          `${node.name} depends on ${name}, which its SQL does not read`,
          line,
          [{ dataset: name, hides: "downstream" }],
          "If that is only to order the build, accept the gap in lineage.yaml. Otherwise remove the ref or source.",
        );
      }
    }
    for (const { from, line = node.line } of node.type === "analysis" ? [] : this.edges.values()) {
      const table = sql.datasets.get(from.dataset) as DatasetRef;
      if (declared.has(from.dataset) || from.dataset === target || table.kind === "file" || !hasDottedName(table))
        continue;
      if (isSystemTable(table.name) || table.name.includes("{{")) continue;
      this.mismatch(
        `${node.name} reads ${table.name} with no ref or source, so dbt does not know of it`,
        line,
        [],
        "Name the table with ref or source.",
      );
    }
  }

  private mismatch(message: string, line: number, touches: InputGap["touches"], fix: string): void {
    getOrAdd(
      this.gaps,
      message,
      (): InputGap => ({ kind: "declared-mismatch", message, fix, line, touches, concerns: [this.result.key] }),
    );
  }
}
