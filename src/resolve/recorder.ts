// Gathers what one statement reads and writes, and at its end turns the flows into edges.

import { ACTIONS, type Action } from "../model/action.ts";
import type { StatementCause } from "../model/causes/statement.ts";
import { addTo, getOrAdd, unique } from "../model/collections.ts";
import { type Endpoint, type Every, isValueKind, type Mask, type Scaling, STAR } from "../model/edge.ts";
import { type GapKind, isUnread } from "../model/gap.ts";
import { type InputGap, joinedGaps, type TableEvent } from "../model/input.ts";
import type { Insertion, StepFacts, TokenFacts } from "../model/step.ts";
import type { Expression, Identifier, Into, Span } from "../sql/ast.ts";
import { expressionDigests, outlineOf } from "../sql/digests.ts";
import type { SqlText } from "../sql/sql-text.ts";
import { either, Flow, unknownFlow } from "./flow/flow.ts";
import { type Relation, TableRelation } from "./flow/relation.ts";
import { RowEffects } from "./flow/row-effects.ts";
import { scalingsIn } from "./flow/scaling.ts";
import { type Origin, RESULT, type Table } from "./flow/table.ts";
import { masksIn, recodedIn, type TracedOrigin, trace } from "./flow/trace.ts";
import { RowPlans } from "./plan/row-plans.ts";
import type { Edge, ResolvedStatement } from "./resolved.ts";
import type { Texts } from "./routine/constant-strings.ts";
import { implied } from "./routine/control.ts";
import type { Variables } from "./routine/variables.ts";
import type { Session } from "./session.ts";

type GapDetails = Omit<InputGap, "kind" | "line" | "cause"> & { readonly cause: StatementCause };

interface WrittenColumn {
  readonly name: string;
  readonly flow: Flow;
  assumed: boolean;
}

/** A dataset that the statement feeds. Null is the result of a bare SELECT. */
export class Target {
  readonly table: Table | null;
  readonly rows = new Flow();
  readonly columns = new Map<string, WrittenColumn>();
  fills = false;

  constructor(table: Table | null) {
    this.table = table;
  }

  feed(name: string, flow: Flow, assumed = false): void {
    getOrAdd(this.columns, name, () => ({ name, flow: new Flow(), assumed })).flow.add(flow, "identity");
  }
}

export class Recorder {
  readonly session: Session;
  source: SqlText;
  span: Span;
  action: Action | "" = "";
  /** Null without `details`. */
  readonly rowEffects: RowEffects | null;
  readonly rowPlans: RowPlans | null;
  /** What the calls in the SELECT that is being read do to its rows: `sum(a)` aggregates, and `unnest(a)` expands. */
  listCalls = { aggregates: false, expands: false };
  hasStar = false;
  /** The tables that any of its stars covers, whether or not their columns go further. */
  readonly starred = new Set<Table>();
  readonly masks = new Set<Mask>();
  createsIfAbsent = false;
  /** Every column that the SQL names, whether or not an output depends on it. */
  readonly named = new Flow();
  /** The condition that it evaluates, or what decides the rows that its query finds. */
  readonly tested = new Flow();
  readonly events: TableEvent[] = [];
  readonly insertions: Insertion[] = [];
  /** Variables that its expressions set, which take their values when it ends. */
  readonly assignments: (readonly [name: string, value: Flow, texts: Texts])[] = [];
  /** Set where it defines a routine. */
  bodyVariables: Variables | null = null;
  /** Where a SELECT … INTO inside it sends its rows. */
  into: Into | null = null;
  /** ClickHouse's `WITH expression AS name`. */
  macros: Map<string, Expression> | null = null;
  /** The row that an upsert tried to insert, which MySQL's `VALUES(column)` reads. */
  proposedRow: Relation | null = null;
  /** The rows that it gives back. */
  result: Relation | null = null;
  /** How many columns its INSERT lists. */
  insertedWidth = 0;
  /** The columns of the rows that it gives back, in order. */
  results: readonly string[] | null = null;
  private readonly gaps = new Map<string, InputGap[]>();
  private readonly reads = new Map<Table, Flow>();
  private readonly targets = new Map<Table | null, Target>();
  private readonly steered = new Map<Table | null, Flow>();
  private readonly edges: Edge[] = [];
  private readonly calls: { name: string; line: number }[] = [];
  private readonly digests = new Map<Span, ReturnType<typeof expressionDigests>>();
  private readonly outlines = new Map<Span, string>();
  /** Set where a star may have brought others. */
  private namedOrigins: ReadonlySet<Origin> | null = null;

  constructor(session: Session, source: SqlText, span: Span) {
    this.session = session;
    this.source = source;
    this.span = span;
    this.rowEffects = session.options.details ? new RowEffects() : null;
    this.rowPlans = session.options.details ? new RowPlans(session.options.dialect) : null;
  }

  /** Resolves SQL that stands in one of the statement's strings. */
  within<Result>(inner: SqlText, resolve: () => Result): Result {
    const { source, span } = this;
    this.source = inner;
    this.span = { start: 0, end: inner.text.length };
    const result = resolve();
    this.source = source;
    this.span = span;
    return result;
  }

  /** The table as a source of columns. It does not count as read until `read` or an edge says so. */
  open(table: Table, span: Span): TableRelation {
    return new TableRelation(table, this.session.names.columnsOf(table), this.source, span);
  }

  read(table: Table, span: Span): TableRelation {
    const relation = this.open(table, span);
    if (!this.reads.has(table)) this.reads.set(table, relation.base);
    return relation;
  }

  target(table: Table | null): Target {
    return getOrAdd(this.targets, table, () => new Target(table));
  }

  /** Notes that `cause` decides a table's rows, without making the statement a writer of that table. */
  steer(table: Table | null, cause: Flow): void {
    if (this.session.options.details) getOrAdd(this.steered, table, () => new Flow()).add(cause, "implied");
  }

  /** What decides the rows that it found or changed. */
  outcome(): Flow {
    return implied(this.tested, ...Array.from(this.targets.values(), ({ rows }) => rows), ...this.reads.values());
  }

  hasOutcome(): boolean {
    return this.tested.inputs.length + this.targets.size + this.reads.size > 0;
  }

  leaf(table: Table, name: Pick<Identifier, "name" | "key">, span: Span): Flow {
    return new Flow(this.source, span, table.origin(name.name, name.key));
  }

  /** One cause is one gap, however often the statement meets it. */
  gap(kind: GapKind, span: Span, details: GapDetails): InputGap {
    const gap = { kind, line: this.source.lineAt(span.start), ...details };
    addTo(this.gaps, JSON.stringify(details.cause), gap);
    return gap;
  }

  /** Notes a gap, and gives the value that it hides. The gap then touches every column that the value reaches. */
  unknownValue(kind: GapKind, span: Span, details: GapDetails): Flow {
    return unknownFlow(this.gap(kind, span, details));
  }

  /** The cause of a gap for SQL that is put together as it runs. */
  dynamicCause(span: Span): StatementCause {
    return { type: "dynamic-sql", tokens: this.outline(span), routine: this.session.routine?.name.name };
  }

  outline(span: Span): string {
    return outlineOf(this.source, span, this.session.options.dialect);
  }

  /** Of the whole statement. It is worked out once, since a long one may ask for it many times. */
  ownOutline(): string {
    return getOrAdd(this.outlines, this.span, () => this.outline(this.span));
  }

  noteCall(name: readonly Identifier[], offset: number): void {
    if (this.session.options.details)
      this.calls.push({ name: name.map(({ key }) => key).join("."), line: this.source.lineAt(offset) });
  }

  /** With its `tokens`, the statement gets its facts. */
  finish(tokens?: TokenFacts): ResolvedStatement {
    const linked = new Set<Table>();
    // Before the columns are traced, which adds the rows of their subqueries to the targets'.
    const facts = tokens && this.facts(tokens);
    if (this.hasStar && this.session.options.details)
      this.namedOrigins = new Set(trace(this.named, "reference").map(({ origin }) => origin));
    for (const target of this.targets.values()) this.emitTarget(target, linked);
    const main = [...this.targets.keys()].at(-1) ?? null;
    for (const found of trace(this.named, "reference", { unusedIn: this })) {
      if (found.origin.column !== null) this.emit(found, main, null, linked);
    }
    for (const [table, base] of this.reads) {
      if (linked.has(table)) continue;
      for (const found of trace(base, "table")) this.emit(found, main, null, linked);
    }
    const writes: string[] = [];
    const fills: string[] = [];
    for (const target of this.targets.values()) {
      if (target.table) writes.push(target.table.name);
      if (target.table && target.fills) fills.push(target.table.name);
    }
    const { action, edges, events, results, session } = this;
    const gaps = Array.from(this.gaps.values(), joinedGaps);
    const reads = [...linked].map((table) => table.name);
    const line = this.source.lineAt(this.span.start);
    return {
      line,
      lastLine: this.source.lineAt(Math.max(this.span.start, this.span.end - 1)),
      action,
      facts,
      calls: this.calls,
      reads,
      writes,
      fills,
      edges,
      implied: this.impliedEdges(),
      gaps,
      events,
      results,
      routine: session.routine?.name.name ?? null,
      inLoop: session.inLoop,
      optional: session.optional,
    };
  }

  private impliedEdges(): Edge[] | undefined {
    if (!this.session.options.details) return undefined;
    const edgesInto = (table: Table | null, flow: Flow): Edge[] =>
      trace(flow, "identity", { withImplied: true })
        .filter(({ kind }) => kind === "implied")
        .map(({ origin, kind }) => ({
          from: { dataset: origin.table.name, column: origin.column },
          to: { dataset: table?.name ?? null, column: null },
          kind,
          certain: true,
        }));
    const { current } = this.session.control;
    const edges = [
      ...[...this.targets.values()].flatMap(({ table, rows }) => edgesInto(table, either([rows, current]))),
      ...[...this.steered].flatMap(([table, causes]) => edgesInto(table, causes)),
    ];
    return edges.length > 0 ? edges : undefined;
  }

  private facts(tokens: TokenFacts): StepFacts | undefined {
    const isSeenWhole = this.action !== "call" && ![...this.gaps.values()].flat().some(({ kind }) => isUnread(kind));
    const rows = this.rowEffects?.finish(
      Array.from(this.targets.values(), ({ rows }) => rows),
      isSeenWhole,
    );
    const { start, end } = this.span;
    const insertions = this.insertions.length > 0 ? this.insertions : undefined;
    const plan = isSeenWhole ? this.rowPlans?.finish([...this.targets.values()], this) : undefined;
    const starred =
      this.action === "create view" && this.starred.size > 0 ? [...this.starred].map(({ name }) => name) : undefined;
    return (
      rows && {
        ...rows,
        ...tokens,
        plan,
        insertions,
        starred,
        span: this.source.isVerbatim ? { start, end } : undefined,
      }
    );
  }

  private emitTarget(target: Target, linked: Set<Table>): void {
    const { table } = target;
    const feeding = new Set<Table>();
    for (const written of target.columns.values()) {
      const traces = this.knownSources(written.flow, target, written.name);
      const maskOf =
        this.masks.size > 0 && traces.some(({ kind }) => kind !== "identity")
          ? masksIn(written.flow, this.masks)
          : null;
      const scalings =
        this.rowEffects && traces.some(({ kind }) => kind !== "identity") ? scalingsIn(written.flow) : null;
      const recoded =
        this.rowEffects && traces.some(({ kind }) => kind === "conditional") ? recodedIn(written.flow) : null;
      for (const found of traces) {
        const isValue = isValueKind(found.kind);
        this.emit(
          found,
          table,
          written,
          feeding,
          isValue ? maskOf?.(found) : undefined,
          isValue ? scalings?.get(found.origin) : undefined,
          found.kind === "conditional" && recoded?.has(found.origin),
        );
      }
      if (traces.length === 0 && table) this.emitConstant(table, written);
    }
    const { trigger } = this.session.routine ?? {};
    if (trigger && table) target.rows.add(new Flow(this.source, this.span, trigger.table.rows), "table");
    const traces = this.knownSources(target.rows, target);
    for (const found of traces) if (found.kind !== "table") this.emit(found, table, null, feeding);
    for (const found of traces) {
      if (found.kind === "table" && !feeding.has(found.origin.table)) this.emit(found, table, null, feeding);
    }
    for (const source of feeding) linked.add(source);
  }

  /** Traces one of a target's columns, or its rows. Each unknown value on the way becomes a touch of its gap. */
  private knownSources(flow: Flow, { table, rows }: Target, column?: string): TracedOrigin[] {
    const traces = trace(
      flow,
      "identity",
      column === undefined ? { withUnknowns: true } : { rows, withUnknowns: true },
    );
    if (!traces.some(({ origin }) => origin.gap)) return traces;
    const touches = [{ dataset: table?.name ?? RESULT, column, hides: "upstream" as const }];
    const hasSource = column === undefined || traces.some(({ origin, kind }) => !origin.gap && isValueKind(kind));
    for (const { origin, kind } of traces) {
      const { gap, countsOnlyAlone } = origin;
      if (gap && !(countsOnlyAlone && (hasSource || !isValueKind(kind))))
        addTo(this.gaps, JSON.stringify(gap.cause), { ...gap, touches });
    }
    return traces.filter(({ origin }) => !origin.gap);
  }

  /** A column that is set to a constant is still named, so renaming it breaks the statement. */
  private emitConstant({ name: dataset, kind }: Table, { name: column, assumed }: WrittenColumn): void {
    if (column !== STAR && !assumed && kind !== "file" && !(this.action && ACTIONS[this.action].creates))
      this.nameOwn(dataset, column);
  }

  /** Each column of `from`, even one that is added later, is its namesake in `to`. */
  shareColumns(from: Table, to: Table, certain: boolean): void {
    const [source, target] = [from, to].map(({ name }) => ({ dataset: name, column: STAR })) as [Endpoint, Endpoint];
    this.edges.push({ from: source, to: target, kind: "identity", certain, line: this.source.lineAt(this.span.start) });
  }

  /** Notes that the statement names a column of the table that it writes. */
  nameOwn(dataset: string, column: string): void {
    const line = this.source.lineAt(this.span.start);
    this.edges.push({
      from: { dataset, column },
      to: { dataset, column: null },
      kind: "reference",
      certain: true,
      line,
    });
  }

  private emit(
    found: TracedOrigin,
    target: Table | null,
    written: WrittenColumn | null,
    linked: Set<Table>,
    masked?: Mask,
    scaling?: Scaling,
    recodes?: boolean,
  ): void {
    const { origin, kind, evidence } = found;
    const { source, span } = evidence;
    origin.usedIn = this;
    linked.add(origin.table);
    const isStar = origin.column === STAR;
    if (isStar && written) this.noteStar(origin.table, span && source === this.source ? span : this.span);
    const isShown = source && span && kind !== "identity" && kind !== "table";
    // A USING column's evidence is the whole statement, and no expression.
    const digests =
      isShown && this.rowEffects && span !== this.span
        ? getOrAdd(this.digests, span, () => expressionDigests(source, span, this.session.options.dialect))
        : undefined;
    this.edges.push({
      from: { dataset: origin.table.name, column: origin.column },
      to: { dataset: target ? target.name : null, column: written ? written.name : null },
      kind,
      certain: found.certain && !origin.table.guessed && !target?.guessed,
      assumed: written?.assumed || undefined,
      starred: (origin.column !== null && this.namedOrigins?.has(origin) === false) || undefined,
      masked,
      recodes: recodes || undefined,
      scaling: kind === "identity" ? undefined : scaling,
      path: found.path ?? undefined,
      except: isStar ? this.leftOut(found, target, written) : undefined,
      expression: isShown ? source.quote(span.start, span.end) : undefined,
      digest: digests?.exact,
      outline: digests?.outline,
      line: source && span ? source.lineAt(span.start) : this.source.lineAt(this.span.start),
    } satisfies Every<Omit<Edge, "opaque">>);
  }

  /** A star brings none of the columns that the statement names beside it. */
  private leftOut({ except }: TracedOrigin, target: Table | null, written: WrittenColumn | null): string[] | undefined {
    const beside =
      written?.name === STAR ? [...this.target(target).columns.keys()].filter((name) => name !== STAR) : [];
    const keys = unique([...(except ?? []), ...beside.map((name) => name.toLowerCase())]);
    return keys.length > 0 ? keys : undefined;
  }

  noteStar(table: Table, span: Span): void {
    if (table.kind === "stand-in" || table.kind === "file") return;
    this.gap("unexpanded-star", span, {
      cause: { type: "unknown-columns", table: table.name },
      message: `The columns of ${table.name} are not all known, so a star over it is followed by name`,
      fix: `Give its columns with --schema, or add its CREATE TABLE to the scan.`,
      touches: [{ dataset: table.name, column: STAR }],
    });
  }
}
