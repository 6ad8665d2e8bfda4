// Resolving a node's SQL, with dbt's tables known by their identity and not by their names.

import type { TemplateCause } from "../../model/causes/template.ts";
import { append, unique } from "../../model/collections.ts";
import { type ColumnList, type DatasetRef, distinct, isSystemTable } from "../../model/dataset.ts";
import { GAP_KINDS, isUnread } from "../../model/gap.ts";
import type { InputConstraint, InputGap } from "../../model/input.ts";
import { endsWithParts } from "../../model/names.ts";
import { wordsOf } from "../../model/unread-text.ts";
import { splitName } from "../../resolve/names/table-names.ts";
import type { Catalog, Edge, ResolvedScript, ResolvedStatement } from "../../resolve/resolved.ts";
import { unreadStatement } from "../../resolve/unread.ts";
import type { Identifier } from "../../sql/ast.ts";
import { readTables } from "../../sql/second-reader.ts";
import { lineIn } from "../../template/rendered.ts";
import { readScript } from "../script/read-script.ts";
import type { NodeOptions } from "./facts.ts";
import type { CompiledNode, DbtTable, OtherSql, Sql } from "./node.ts";

/** The name that this gives a table is for messages. Its name in the graph is settled when the inputs are linked. */
export function refOf({ resource: { key, home, name, kind, built } }: DbtTable): DatasetRef {
  return { key, kind, name: home && (built || home.name.includes(".")) ? home.name : name };
}

export class NodeSql {
  /** The tables that the node's SQL uses, each by a name that is unique among all of the node's scripts. */
  readonly datasets = new Map<string, DatasetRef>();
  /** The statement that gives the node's rows, once for each way that it renders. */
  readonly queries: ResolvedStatement[] = [];
  readonly others: ResolvedStatement[] = [];
  /** How many of `queries` are for the assumed target and variables. Those come first. */
  readonly usualQueries: number;
  readonly constraints: InputConstraint[] = [];
  columns: ColumnList = [];
  /** Nothing about the query is missing. */
  isWhole: boolean;
  /** The node may read tables that its SQL does not name. */
  hidesTables = false;
  /** Dotted names in the arguments of unknown macros that stand for whole statements. */
  readonly mentions: string[] = [];
  private readonly node: CompiledNode;
  private readonly options: NodeOptions;
  /** The causes of all the node's problems. */
  private readonly causes: readonly TemplateCause[];
  /** The query may be other than what was rendered. */
  private readonly isReshaped: boolean;
  private readonly tables: (readonly [written: string, ref: DatasetRef])[] = [];
  private readonly names = new Map<string, string>();

  constructor(node: CompiledNode, options: NodeOptions) {
    this.node = node;
    this.options = options;
    for (const table of [node.self, ...node.dependencies.map(({ table }) => table)]) if (table) this.declare(table);
    this.causes = node.problems.flatMap(({ cause, otherCauses = [] }) => [cause, ...otherCauses]);
    this.isReshaped = node.problems.some(({ reshapes }) => reshapes);
    this.isWhole = !this.isReshaped && node.queries.length > 0;
    for (const sql of node.queries) this.addQuery(this.kept(this.resolve(sql, node.self?.text)));
    for (const sql of node.statements) this.addOthers(this.kept(this.resolve(sql, undefined)));
    this.usualQueries = this.queries.length;
    for (const sql of node.otherRuns ?? []) this.addOtherRun(sql);
    // What a macro made of an answer from the warehouse is never seen here.
    if (this.isReshaped && this.queries.every(({ edges }) => edges.length === 0))
      this.hidesTables ||=
        node.dependencies.length === 0 || this.causes.some(({ type }) => type === "warehouse-answer");
  }

  nameOf({ resource }: DbtTable): string {
    return this.names.get(resource.key) as string;
  }

  private declare(table: DbtTable): void {
    const ref = refOf(table);
    const name = this.names.get(ref.key) ?? (this.datasets.has(ref.name) ? table.resource.name : ref.name);
    this.names.set(ref.key, name);
    this.datasets.set(name, { ...ref, name });
    this.tables.push([writtenName(splitName(table.text, this.options.dialect)), { ...ref, name }]);
  }

  /** A name may leave out the database, but a lone word is no `ref`. */
  private readonly declared = (parts: readonly Identifier[]): DatasetRef | undefined => {
    const name = writtenName(parts);
    const found =
      this.tables.find(([written]) => written === name) ??
      this.tables.find(([written]) => parts.length > 1 && endsWithParts(written, name));
    return found?.[1];
  };

  private resolve(sql: Sql, target: string | undefined): ResolvedScript {
    const { catalog, dialect, defaults } = this.options;
    const ownKey = this.node.self?.resource.key;
    // An incremental run reads the table that a full refresh made.
    const own: Catalog = {
      ...catalog,
      columns: (table) =>
        table.key === ownKey && this.isWhole && this.columns.length > 0 ? this.columns : catalog.columns(table),
    };
    const secondReader = this.node.problems.length === 0 ? readTables : undefined;
    return readScript(
      { text: sql.text, lineOf: (line) => lineIn(sql, line), dialect, scope: defaults },
      {
        ...this.options,
        catalog: own,
        declared: this.declared,
        target,
        secondReader,
        details: true,
      },
    );
  }

  private kept(script: ResolvedScript): readonly ResolvedStatement[] {
    for (const [name, ref] of script.datasets) if (!this.datasets.has(name)) this.datasets.set(name, ref);
    append(this.constraints, script.constraints);
    return script.statements;
  }

  /**
   * Another run's SQL was rendered without the values that it would have. If it reads as well as the usual SQL, it
   * counts like that. Otherwise its gaps would be of our own making, so it only ties the columns that it may name.
   */
  private addOtherRun(sql: OtherSql): void {
    const script = this.resolve(sql, sql.role === "query" ? this.node.self?.text : undefined);
    const { statements, datasets } = script;
    const known = new Set([...this.queries, ...this.others].flatMap(({ gaps }) => gaps.map(causeOf)));
    const isRead =
      sql.isWhole &&
      statements.every(({ action, gaps }) => action !== "unread" && gaps.every((gap) => known.has(causeOf(gap)))) &&
      [...datasets.keys()].every((name) => this.datasets.has(name) || !name.includes("{{"));
    if (!isRead) this.tieWords(sql, [...datasets.values()]);
    else if (sql.role === "statement") this.addOthers(this.kept(script));
    else if (statements.length > 0) this.addQuery(this.kept(script));
  }

  /** Ties the words of the lines that the usual SQL lacks, on each table that the node or this SQL reads. */
  private tieWords(sql: OtherSql, named: readonly DatasetRef[]): void {
    const usual = new Set(this.node.queries.flatMap(({ text }) => text.split("\n").map((row) => row.trim())));
    const rows = sql.text.split("\n").map((row) => (usual.has(row.trim()) ? "" : row));
    const line = lineIn(sql, rows.findIndex((row) => row.trim() !== "") + 1);
    const all = unique(
      wordsOf(
        rows
          .join("\n")
          .replace(/\{\{.*?\}\}|'[^'\n]*'|--.*/g, " ")
          .toLowerCase(),
      ),
    );
    const edges = this.queries.flatMap(({ edges }) => edges);
    const tables = new Map([...this.tables.map(([, ref]) => ref), ...named].map((table) => [table.key, table]));
    if (sql.role === "query") tables.delete(this.node.self?.resource.key ?? "");
    for (const { key, name } of tables.values()) {
      const used = new Set(edges.map(({ from }) => from.dataset === name && from.column?.toLowerCase()));
      const words = all.filter((word) => !used.has(word));
      this.constraints.push({ kind: "template branch", dataset: key, words, line });
    }
  }

  private addQuery(statements: readonly ResolvedStatement[]): void {
    const { self } = this.node;
    const main = statements.findLast(
      ({ action, writes }) => action === "unread" || (self ? writes.includes(this.nameOf(self)) : action === "select"),
    );
    this.addOthers(statements.filter((statement) => statement !== main));
    this.isWhole &&= main !== undefined && main.action !== "unread";
    if (!main) {
      if (this.node.problems.length === 0) this.queries.push(noQuery(this.node.line));
      // An unknown macro writes all of the query.
      else this.hidesTables ||= !this.isReshaped;
      return;
    }
    const created = main.events.find((event) => event.kind === "create");
    this.columns = distinct([...this.columns, ...(created?.columns ?? main.results ?? [])]);
    this.hidesTables ||= main.action === "unread" && !this.isReshaped;
    this.queries.push(this.node.problems.length > 0 ? this.withoutGuesses(main) : main);
  }

  private addOthers(statements: readonly ResolvedStatement[]): void {
    const own = this.node.self && this.nameOf(this.node.self);
    for (const given of statements) {
      // dbt makes the node's table again, so a DROP of it does not show that it is scratch.
      const events = given.events.filter(({ kind, dataset }) => kind !== "drop" || dataset !== own);
      const statement = given.action === "select" ? asReferences(given) : { ...given, events };
      this.others.push(this.isReshaped ? this.withoutGuesses(statement) : this.withoutUnknownMacros(statement));
    }
  }

  /** The node's own gap already names each unknown macro, so the resolver's gaps about them are left out. */
  private withoutUnknownMacros(statement: ResolvedStatement): ResolvedStatement {
    const isRepeat = ({ cause }: InputGap): boolean =>
      cause.type === "placeholder" &&
      this.causes.some((own) => own.type === "unknown-macro" && own.macro === cause.name);
    this.mentions.push(...statement.gaps.filter(isRepeat).flatMap(({ mentions = [] }) => mentions));
    return { ...statement, gaps: statement.gaps.filter((gap) => !isRepeat(gap)) };
  }

  /** The node's own gap says why its SQL is odd. Further gaps, and tables with no name, would only repeat it. */
  private withoutGuesses(statement: ResolvedStatement): ResolvedStatement {
    const isNameless = (name: string | null): boolean => /\}\}[^.]*$/.test(name ?? "");
    const named = (names: readonly string[]): string[] => names.filter((name) => !isNameless(name));
    const { reads, writes, fills, edges, events, gaps } = statement;
    this.hidesTables ||= reads.some(isNameless);
    // A placeholder that stood for a clause or for columns may have brought in anything.
    const isPartial = gaps.some(({ kind }) => isUnread(kind));
    this.isWhole &&= !isPartial;
    return {
      ...statement,
      reads: named(reads),
      writes: named(writes),
      fills: named(fills),
      edges: edges.filter(
        ({ from, to }) =>
          !isNameless(from.dataset) && !isNameless(to.dataset) && !isNameless(from.column) && !isNameless(to.column),
      ),
      events: events.filter(({ dataset }) => !isNameless(dataset)),
      gaps: gaps.filter(
        ({ kind, cause, touches }) =>
          !isUnread(kind) &&
          cause.type !== "unknown-variable" &&
          !((this.isReshaped || isPartial) && kind === "missing-column") &&
          !touches.some(({ dataset }) => isNameless(dataset)),
      ),
    };
  }
}

/** The rows of a hook's or a macro's SELECT are not the node's, but the node fails without what that SELECT names. */
function asReferences(statement: ResolvedStatement): ResolvedStatement {
  const edges = statement.edges
    .filter(({ from }) => !isSystemTable(from.dataset))
    .map(({ from, certain, line }): Edge => {
      const kind = from.column === null ? "table" : "reference";
      return { from, to: { dataset: null, column: null }, kind, certain, line };
    });
  const reads = statement.reads.filter((name) => !isSystemTable(name));
  const gaps = statement.gaps.filter(({ kind }) => GAP_KINDS[kind].grain === "dataset");
  return { ...statement, action: "read", results: null, edges, reads, gaps };
}

function causeOf({ cause }: InputGap): string {
  return JSON.stringify(cause);
}

function writtenName(parts: readonly Identifier[]): string {
  return parts.map(({ name }) => name.toLowerCase().replaceAll('"', "")).join(".");
}

function noQuery(line: number): ResolvedStatement {
  const gap = {
    kind: "unparsed",
    cause: { type: "no-query" },
    message: "It renders to no SELECT",
    fix: "Declare what it reads and writes as a step in lineage.yaml.",
    line,
    touches: [],
    projectWide: false,
  } as const;
  return unreadStatement(line, gap);
}
