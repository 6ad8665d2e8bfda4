// From compiled nodes to what they add to the graph.

import type { Action } from "../../model/action.ts";
import { getOrAdd, unique, uniqueValues } from "../../model/collections.ts";
import { type ColumnList, type DatasetRef, hasDottedName, isSystemTable } from "../../model/dataset.ts";
import { obscured } from "../../model/digest.ts";
import { STAR } from "../../model/edge.ts";
import { isUnread } from "../../model/gap.ts";
import { type InputGap, joinedFacts, joinedGaps, NO_FACTS } from "../../model/input.ts";
import { keyFor } from "../../model/keys.ts";
import { endsWithParts } from "../../model/names.ts";
import type { StepFacts } from "../../model/step.ts";
import { scalesAlike } from "../../resolve/flow/scaling.ts";
import type { Catalog, Edge, ResolvedStatement, ResolveOptions } from "../../resolve/resolved.ts";
import { joinedStepFacts, NO_STEP_FACTS } from "../../resolve/step-facts.ts";
import { SET_VARS } from "../../resolve/unread.ts";
import type { BuiltFacts } from "../facts.ts";
import { gatherScript } from "../script/script-facts.ts";
import { COMPILE_IT, type CompiledNode, type Problem } from "./node.ts";
import { NodeSql, refOf } from "./node-sql.ts";

export type NodeFacts = BuiltFacts;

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
    : { name: path, key: keyFor("query", path), kind: node.type === "test" ? "test" : "query" };
  const main = new MainStatement(node, sql, result).build();
  const statements = node.type === "operation" ? sql.others : [main, ...sql.others];
  const script = {
    statements,
    datasets: sql.datasets,
    routines: [],
    includes: [],
    constraints: uniqueValues(sql.constraints),
  };
  const facts = gatherScript(script, stepPrefix, { result });
  const own = node.self && facts.uses.get(node.self.resource.key);
  if (own) {
    own.notes = node.notes;
    if (node.type === "seed") own.source = true;
    // Reading its own table says nothing of where rows begin, but a full refresh or a gap does.
    if (!sql.isWhole || sql.queries.some(({ reads }) => reads.length === 0)) own.filled = true;
  }
  for (const table of [node.self, ...node.dependencies.map(({ table }) => table)])
    if (table) facts.resources.push(table.resource);
  for (const constraint of node.constraints ?? [])
    facts.constraints.push({ ...constraint, dataset: result.key, line: node.line });
  const fed = node.type === "operation" ? [] : [result.key];
  facts.gaps = [
    ...node.problems.map((problem) => problemGap(problem, fed, sql)),
    ...facts.gaps.map((gap) => asDbtGap(gap, fed)),
  ];
  const [first] = facts.steps;
  if (node.self && first) {
    const { id, reads, writes } = first;
    facts.writers = facts.writers.filter(({ step }) => step !== id);
    if (node.type !== "exposure")
      facts.writers.unshift({
        step: id,
        reads,
        writes,
        signature: "",
        orderings: first.facts?.orderings,
        builds: true,
      });
  }
  // A model that reads `legacy.orders` is not that table, although its own name may be just `orders`.
  const home = node.self?.resource.home?.key ?? "";
  const read = [
    ...[...facts.uses.values()].filter(({ readAt }) => readAt !== undefined),
    ...node.dependencies.flatMap(({ table }) => table.resource.home ?? []),
  ];
  for (const { key } of read) if (key !== home && endsWithParts(key, home)) facts.apart.push([home, key]);
  return facts.finish();
}

function problemGap(
  { reshapes, otherCauses, mentions = [], ...text }: Problem,
  fed: readonly string[],
  sql: NodeSql,
): InputGap {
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
      for (const gap of gaps) this.addGap(gap);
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
      calls: sql.queries.flatMap(({ calls = [] }) => calls),
      reads,
      writes: target === null ? [] : [target],
      fills: target === null ? [] : [target],
      edges,
      implied: sql.queries.flatMap(({ implied = [] }) =>
        implied.map((edge) => ({ ...edge, to: { dataset: target, column: null } })),
      ),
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
    const { node, sql } = this;
    const unseen = node.digest === undefined ? [] : [{ ...NO_STEP_FACTS, digest: node.digest, frame: node.digest }];
    const all = [...sql.queries.flatMap(({ facts }) => facts ?? []), ...unseen];
    if (all.length === 0) return undefined;
    const facts = sql.isWhole ? joinedStepFacts(all) : joinedStepFacts(all, "unknown");
    // An incremental model should hold what a full refresh gives. Of other ways to render, any may be the one that ran.
    const [first, ...others] = sql.queries.slice(0, sql.usualQueries);
    const isSettled = others.length === 0 || others.some(({ reads }) => reads.includes(this.target ?? ""));
    const plan = sql.isWhole && isSettled && node.type === "model" ? first?.facts?.plan : undefined;
    return { ...facts, plan, onSchemaChange: node.onSchemaChange };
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
        this.addGap({
          kind: "declared-mismatch",
          cause: { type: "unread-dependency", node: node.name, table: name },
          message: `${node.name} depends on ${name}, which its SQL does not read`,
          fix: "If that is only to order the build, accept the gap in lineage.yaml. Otherwise remove the ref or source.",
          line,
          touches: [{ dataset: name, hides: "downstream" }],
          concerns: [this.result.key],
        });
      }
    }
    for (const { from, line = node.line } of node.type === "analysis" ? [] : this.edges.values()) {
      const table = sql.datasets.get(from.dataset) as DatasetRef;
      if (declared.has(from.dataset) || from.dataset === target || table.kind === "file" || !hasDottedName(table))
        continue;
      if (isSystemTable(table.name) || table.name.includes("{{")) continue;
      this.addGap({
        kind: "declared-mismatch",
        cause: { type: "undeclared-dependency", node: node.name, table: table.name },
        message: `${node.name} reads ${table.name} with no ref or source, so dbt does not know of it`,
        fix: "Name the table with ref or source.",
        line,
        touches: [],
        concerns: [this.result.key],
      });
    }
  }

  /** Each way of rendering repeats most of the others' gaps. */
  private addGap(gap: InputGap): void {
    const cause = JSON.stringify(gap.cause);
    this.gaps.set(cause, joinedGaps([this.gaps.get(cause) ?? [], gap].flat()));
  }
}
