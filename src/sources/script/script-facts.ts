// From a resolved script to what it adds to the graph.

import { ACTIONS } from "../../model/action.ts";
import { writtenKey } from "../../model/bound-keys.ts";
import { append, groupBy, unique } from "../../model/collections.ts";
import type { DatasetRef } from "../../model/dataset.ts";
import { obscured } from "../../model/digest.ts";
import { STAR } from "../../model/edge.ts";
import { isUnread } from "../../model/gap.ts";
import { type InputEdge, type InputStep, joinedGaps } from "../../model/input.ts";
import { keyFor } from "../../model/keys.ts";
import { endsWithParts, lastPart } from "../../model/names.ts";
import { renamedFacts } from "../../model/step.ts";
import { RESULT } from "../../resolve/flow/table.ts";
import type { Edge, ResolvedScript, ResolvedStatement } from "../../resolve/resolved.ts";
import { collapseScratch, impliedEdges } from "../../resolve/write/scratch.ts";
import { type BuiltFacts, FactsBuilder, type GatheredUse } from "../facts.ts";
import { givenColumns } from "./given-columns.ts";
import { removalsIn } from "./removals.ts";
import { signatureOf } from "./step-signature.ts";
import { TimelineBuilder } from "./timeline.ts";

interface ScriptEnds {
  /** The table that the file is meant to fill. */
  readonly target?: DatasetRef | undefined;
  /** What a bare SELECT feeds. By default a query named by the path. */
  readonly result?: DatasetRef;
  /** True where a table's columns are all known, so that those which the script names say nothing new. */
  readonly isDefined?: (table: DatasetRef) => boolean;
  /** Its statements are known to run, and in the order that they are given. */
  readonly isInOrder?: boolean;
}

export function scriptFacts(script: ResolvedScript, path: string, ends: ScriptEnds): BuiltFacts {
  return gatherScript(script, path, ends).finish();
}

/** For a source that has more to add than its script says. */
export function gatherScript(script: ResolvedScript, path: string, ends: ScriptEnds): FactsBuilder {
  return new ScriptGatherer(script, path, ends).gather();
}

class ScriptGatherer {
  private readonly facts = new FactsBuilder();
  private readonly script: ResolvedScript;
  private readonly path: string;
  private readonly ends: ScriptEnds;
  private readonly ownReferences = new Set<string>();
  private readonly stepsOnLine = new Map<number, number>();

  constructor(script: ResolvedScript, path: string, ends: ScriptEnds) {
    this.script = script;
    this.path = path;
    this.ends = ends;
  }

  gather(): FactsBuilder {
    const { facts, script } = this;
    const statements = withoutSpentReads(collapseScratch(script.statements, script.datasets));
    const timeline = new TimelineBuilder(this.ends.isInOrder ? script.statements : []);
    for (const [at, statement] of statements.entries()) {
      const step = this.addStatement(statement, timeline.amongIncludes(at));
      const keyOf = (name: string): string | undefined => facts.uses.get(script.datasets.get(name)?.key ?? "")?.key;
      timeline.add(at, statement, step, keyOf);
    }
    facts.timeline = timeline.finish();
    const scratch = scratchWords(script.statements, statements);
    for (const statement of statements) this.addGaps(statement, scratch);
    // A variable or a scratch table carries a gap on to later statements, where it is still the same gap.
    const repeats = groupBy(facts.gaps.splice(0), ({ line, cause }) => JSON.stringify([line, cause]));
    for (const same of repeats.values()) facts.gaps.push(joinedGaps(same));
    for (const use of facts.uses.values()) if (this.ends.isDefined?.(use)) use.columns.clear();
    this.addSteers(statements);
    append(facts.constraints, script.constraints);
    const made = script.statements.flatMap(({ events }) => events.filter(({ kind }) => kind === "create"));
    const isScratch = (name: string): boolean => scratch.has(lastPart(name.toLowerCase()));
    append(facts.scratch, unique(made.map(({ dataset }) => dataset).filter(isScratch)));
    append(facts.routines, script.definitions ?? []);
    const calls = statements.flatMap((statement) => statement.calls ?? []);
    for (const [name, all] of groupBy(calls, (call) => call.name))
      facts.calls.push({ name, lines: unique(all.map(({ line }) => line)) });
    append(
      facts.removals,
      removalsIn(statements, (name) => script.datasets.get(name)?.key ?? name),
    );
    return facts;
  }

  /** A file that is exported and later imported may have been edited between, so the two are separate datasets. */
  private refOf(name: string | null, statement: ResolvedStatement, side: "import" | "export"): DatasetRef {
    const ref = this.script.datasets.get(name ?? statement.routine ?? "");
    if (!ref) return this.ends.result ?? { name: this.path, key: keyFor("query", this.path), kind: "query" };
    if (ref.kind !== "file") return ref;
    const { reads, writes } = statement;
    // PUT and GET copy a file, on its way in to a stage or out from one.
    const copies =
      [...reads, ...writes].every((other) => this.script.datasets.get(other)?.kind === "file") && reads.length > 0;
    return {
      name: ref.name,
      key: keyFor(copies ? (writes[0]?.startsWith("@") ? "import" : "export") : side, ref.name),
      kind: "file",
    };
  }

  private use(name: string | null, statement: ResolvedStatement, side: "import" | "export"): GatheredUse {
    // Most edges lie between tables, which need no more than this.
    const table = name === null ? undefined : this.facts.uses.get(this.script.datasets.get(name)?.key ?? "");
    return table ?? this.facts.use(this.refOf(name, statement, side));
  }

  /** Gives the id of the step that it makes. `at` is its time, in a script that includes others. */
  private addStatement(statement: ResolvedStatement, at: number | undefined): string | undefined {
    const { line, routine, results, facts } = statement;
    const action = statement.action || "read";
    for (const event of statement.events) {
      if (event.kind === "inherit") {
        const [dataset = "", parent = ""] = [event.dataset, event.parent].map(
          (name) => this.use(name, statement, "export").key,
        );
        this.facts.events.push({ ...event, dataset, parent });
      } else if (event.kind !== "drop")
        this.facts.events.push({ ...event, dataset: this.use(event.dataset, statement, "export").key, at });
    }
    if (statement.edges.length + statement.writes.length === 0) return undefined;
    const edges = statement.edges
      .filter((edge) => !this.repeatsReference(edge))
      .map((edge) => this.addEdge(edge, statement));
    for (const name of statement.fills) {
      // Rows that a table takes from itself do not say where they began.
      if (statement.reads.length === 0 || statement.reads.some((read) => read !== name))
        this.use(name, statement, "export").filled = true;
    }
    if (results && edges.length > 0)
      for (const column of results) if (column !== STAR) this.use(null, statement, "export").columns.add(column);
    const reads = statement.reads.map((name) => this.use(name, statement, "import").key);
    const writes = unique([
      ...statement.writes.map((name) => this.use(name, statement, "export").key),
      ...edges.map(({ to }) => to.dataset),
    ]);
    for (const from of reads) for (const to of writes) this.addTransfer(from, to, line);
    for (const name of statement.writes) {
      const use = this.use(name, statement, "export");
      use.given = unique([...(use.given ?? []), ...givenColumns(statement, name)]);
      if (action === "create view") this.use(name, statement, "export").bases = reads;
      else if (ACTIONS[action].changesRows) this.use(name, statement, "export").changedAt ??= line;
    }
    const count = (this.stepsOnLine.get(line) ?? 0) + 1;
    this.stepsOnLine.set(line, count);
    const step: InputStep = {
      id: `${this.path}:${line}${count > 1 ? `#${count}` : ""}`,
      action,
      kind: action,
      line,
      lastLine: statement.lastLine,
      name: routine ?? undefined,
      reads,
      writes,
      edges,
      facts: facts && renamedFacts(facts, (name) => this.refOf(name, statement, "import").key),
    };
    this.facts.addStep(step);
    if (action !== "select")
      this.facts.writers.push({
        step: step.id,
        reads,
        writes,
        signature: signatureOf(statement, this.script),
        orderings: facts?.orderings,
      });
    return step.id;
  }

  private addSteers(statements: readonly ResolvedStatement[]): void {
    const seen = new Set<string>();
    impliedEdges(this.script.statements, this.script.datasets).forEach((edges, at) => {
      const statement = statements[at] as ResolvedStatement;
      for (const { from, to } of edges) {
        const source = this.facts.uses.get(this.refOf(from.dataset, statement, "import").key);
        const { key: dataset } = this.refOf(to.dataset, statement, "export");
        const key = `${source?.key}\0${from.column}\0${dataset}`;
        if (!source || seen.has(key) || (from.column === null && source.key === dataset)) continue;
        seen.add(key);
        source.steers ??= [];
        source.steers.push({ column: from.column, dataset });
      }
    });
  }

  /** A seed script names the same columns in thousands of INSERTs, and the first says it all. */
  private repeatsReference({ kind, from, to }: Edge): boolean {
    if (kind !== "reference" || from.dataset !== to.dataset) return false;
    const key = `${from.dataset}\0${from.column}`;
    return this.ownReferences.has(key) || !this.ownReferences.add(key);
  }

  private addEdge(edge: Edge, statement: ResolvedStatement): InputEdge {
    const from = this.use(edge.from.dataset, statement, "import");
    const to = this.use(edge.to.dataset, statement, "export");
    if (edge.assumed && edge.to.column !== null && from.kind !== "file") {
      to.assumed ??= { columns: [], line: statement.line };
      if (!to.assumed.columns.includes(edge.to.column)) to.assumed.columns.push(edge.to.column);
    }
    const opaque = edge.opaque || (edge.kind === "table" && statement.action === "unread") || undefined;
    const keyed = {
      ...edge,
      from: { dataset: from.key, column: edge.from.column },
      to: { dataset: to.key, column: edge.to.column },
      opaque,
    };
    this.facts.noteEdge(keyed, edge.line ?? statement.line);
    return keyed;
  }

  private addTransfer(from: string, to: string, line: number): void {
    if (from !== to && (this.facts.at(from).kind === "file" || this.facts.at(to).kind === "file"))
      this.facts.transfers.push({ from, to, line });
  }

  private addGaps(statement: ResolvedStatement, scratch: ReadonlySet<string>): void {
    const keyOf = (name: string | null): string => this.refOf(name === RESULT ? null : name, statement, "export").key;
    for (const gap of statement.gaps) {
      const touches = gap.touches.map((touch) => ({ ...touch, dataset: keyOf(touch.dataset) }));
      const mentions = gap.mentions?.map(obscured);
      if (!isUnread(gap.kind)) {
        this.facts.gaps.push({ ...gap, touches, mentions, writes: gap.writes?.map(keyOf) });
        continue;
      }
      const fed = unique([...statement.writes, ...statement.edges.map(({ to }) => to.dataset)]).map(keyOf);
      // A scratch table is no node, so a gap on one falls on all that the script may pass through it.
      const namesScratch = statement.action === "unread" && gap.mentions?.some((name) => scratch.has(lastPart(name)));
      if (namesScratch) {
        for (const dataset of unique(this.facts.steps.flatMap(({ reads }) => reads)))
          touches.push({ dataset, hides: "downstream" });
      }
      const feedsScratch = namesScratch || (fed.length === 0 && statement.intoScratch);
      const writes = [...fed, ...(feedsScratch ? this.facts.steps.flatMap((step) => step.writes) : [])];
      if (statement.action === "unread" && this.ends.target) writes.push(this.filledTarget(this.ends.target));
      this.facts.gaps.push({ ...gap, touches, mentions, writes: unique(writes) });
    }
  }

  /** The statement that was not read may be the one that fills the target, which is then known only by name. */
  private filledTarget(target: DatasetRef): string {
    const known = [...this.facts.uses.keys()].find((key) => endsWithParts(writtenKey(key), target.key)) ?? target.key;
    this.facts.use({ ...target, key: known }).filled = true;
    return known;
  }
}

/** The last parts, in lower case, of the tables that collapsing took out. */
function scratchWords(original: readonly ResolvedStatement[], collapsed: readonly ResolvedStatement[]): Set<string> {
  const gone = original.flatMap(({ writes }, at) => writes.filter((name) => !collapsed[at]?.writes.includes(name)));
  return new Set(gone.map((name) => lastPart(name.toLowerCase())));
}

/** A read into a variable needs no edge of its own where the value is seen to go on somewhere. */
function withoutSpentReads(statements: readonly ResolvedStatement[]): readonly ResolvedStatement[] {
  const isDeadEnd = (edge: Edge, { results }: ResolvedStatement): boolean => edge.to.dataset === null && !results;
  if (!statements.some((statement) => statement.edges.some((edge) => isDeadEnd(edge, statement)))) return statements;
  const keysOf = ({ from }: Edge, { routine }: ResolvedStatement): string[] =>
    [from.column, null].map((column) => `${routine}\0${from.dataset}\0${column}`);
  const onward = new Set(
    statements.flatMap((statement) =>
      statement.edges.filter((edge) => !isDeadEnd(edge, statement)).flatMap((edge) => keysOf(edge, statement)),
    ),
  );
  return statements.map((statement) => {
    const edges = statement.edges.filter(
      (edge) => !isDeadEnd(edge, statement) || !onward.has(keysOf(edge, statement)[0] as string),
    );
    return edges.length === statement.edges.length
      ? statement
      : { ...statement, edges, reads: unique(edges.map(({ from }) => from.dataset)) };
  });
}
