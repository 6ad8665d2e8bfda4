// Which column a name means.

import { append, unique } from "../../model/collections.ts";
import { type ColumnRef, type Identifier, NONE, type Span, type Window } from "../../sql/ast.ts";
import { carrier, either, type Flow, field, NOTHING, uncertain } from "../flow/flow.ts";
import { asStruct, type Column, findColumn, type Relation } from "../flow/relation.ts";
import type { Table } from "../flow/table.ts";
import { trace } from "../flow/trace.ts";
import { noteUnknownColumns } from "../query/placeholders.ts";
import type { Recorder } from "../recorder.ts";
import { outsideValue } from "../routine/unknown-variables.ts";
import {
  checkField,
  noteAmbiguous,
  noteMissing,
  noteRefusal,
  noteTakenByPosition,
  noteUnknownQualifier,
} from "./column-gaps.ts";

/** One item of a FROM list. */
export interface Range {
  /** The alias, or the parts of the table's name. */
  readonly names: readonly Identifier[];
  readonly aliased: boolean;
  readonly relation: Relation;
  /** `qualified` is reached only through its name. */
  readonly reach: "all" | "qualified";
  /** Columns, in lower case, that USING has merged with another table's. */
  merged: readonly string[];
}

export function range(names: readonly Identifier[], relation: Relation, reach: Range["reach"] = "all"): Range {
  return { names, aliased: true, relation, reach, merged: NONE };
}

export function itemRange(alias: Identifier | null, written: readonly Identifier[], relation: Relation): Range {
  return { names: alias ? [alias] : written, aliased: alias !== null, relation, reach: "all", merged: NONE };
}

/** The columns that an item's COLUMNS(…) chose, and the one that it stands for now. */
export interface Repetition {
  columns: readonly Column[];
  at: number;
}

/** Fields of a key-value list, which is what UNNEST is most often given. */
const ELEMENT_FIELDS = new Set(["key", "value"]);

/** Snowflake's `t.$3`. */
const POSITION = /^\$\d+$/;

export class Scope {
  readonly recorder: Recorder;
  readonly parent: Scope | null;
  ranges: Range[] = [];
  /** Names that win over every table's: a lambda's parameters, ARRAY JOIN's elements. */
  locals: readonly Column[] = NONE;
  /** The columns that USING and NATURAL have merged. */
  shared: readonly Column[] = NONE;
  /** Wildcards in a NATURAL join, which may have any column that another table is known to have. */
  possiblyShared: readonly Column[] = NONE;
  /** The tables with known columns that its stars have expanded. */
  readonly starred: Table[] = [];
  /** How many columns its own clauses have named, and how many of those were bare names of an outer query's. */
  readonly references = { all: 0, outer: 0 };
  /** Set while a subquery in its FROM list is read that may not see the other items, since it is not LATERAL. */
  isClosed = false;
  /** The calls in its select list that give several rows: `unnest(tags)`. */
  readonly expanding: Flow[] = [];
  /** The select list's aliases so far. */
  aliases: Map<string, Flow> | null = null;
  /** An alias wins over a table whose columns are unknown. */
  prefersAliases = false;
  ctes: Map<string, () => Relation> | null = null;
  windows: ReadonlyMap<string, Window> | null = null;
  /** What `count(*)` counts. */
  base: Flow = NOTHING;
  /** The stage before this one in a pipeline, and the tables that it can still be reached by. */
  previous: { readonly relation: Relation; readonly ranges: readonly Range[] } | null = null;
  /** Set in a select list. */
  repetition: Repetition | null = null;
  /** The scope of the last SELECT resolved under this one. */
  lastSelect: Scope | null = null;

  constructor(recorder: Recorder, parent: Scope | null) {
    this.recorder = recorder;
    this.parent = parent;
  }

  child(): Scope {
    return new Scope(this.recorder, this);
  }

  alias(key: string, flow: Flow): void {
    this.aliases ??= new Map();
    this.aliases.set(key, flow);
    // In `pre || id AS id` the table is seen to have the column, which then wins over the alias.
    if (!this.prefersAliases || flow.origin || this.ranges.length !== 1) return;
    for (const { origin } of flow.inputs) if (origin?.column?.toLowerCase() === key) origin.proven = true;
  }

  /** The nearest value of a setting, looking outward. */
  nearest<Value>(pick: (scope: Scope) => Value | null | undefined): Value | null {
    for (let scope: Scope | null = this; scope; scope = scope.parent) {
      const found = pick(scope);
      if (found) return found;
    }
    return null;
  }

  column(ref: ColumnRef): Flow {
    const last = ref.parts[ref.parts.length - 1] as Identifier;
    if (last.form === "placeholder" && ref.parts.length > 1 && this.findRange(ref.parts, ref.parts.length - 1)) {
      noteUnknownColumns(ref, last.name, this);
      return NOTHING;
    }
    const flow = ref.parts.length === 1 ? this.unqualified(ref.parts[0] as Identifier, ref) : this.qualified(ref);
    this.references.all++;
    // A whole row is like a star: it names none of its columns.
    if (flow.shape && this.recorder.session.options.details && this.findRange(ref.parts)?.relation === flow.shape)
      this.recorder.hasStar = true;
    else this.recorder.named.add(flow, "identity");
    return flow;
  }

  /** `$3`, among known columns. */
  columnAt(relation: Relation, written: string, span: Span): Flow {
    const { recorder } = this;
    const position = Number(written.slice(1));
    const found = relation.columns(recorder.source, span)[position - 1];
    if (found) noteTakenByPosition(recorder, written, [found], relation.starred);
    else noteRefusal(recorder, "position", `There is no column ${written}`, position);
    return found?.flow ?? NOTHING;
  }

  /** The row of the FROM item of this name, unless some table is known to have such a column. */
  wholeRow(name: Identifier, span: Span): Flow | null {
    const found = this.known(this.ranges, name, span) ? null : this.rangeValue(name, span, true);
    if (found?.shape && this.recorder.session.options.details) this.recorder.hasStar = true;
    else if (found) this.recorder.named.add(found, "identity");
    return found;
  }

  /** The FROM item that `parts` name, looking outward. */
  findRange(parts: readonly Identifier[], length = parts.length): Range | null {
    for (let scope: Scope | null = this; scope; scope = scope.parent) {
      for (const candidate of scope.ranges) if (isNamed(candidate, parts, length)) return candidate;
    }
    return null;
  }

  /** A column of one of these FROM items, or null where none can have it. */
  among(ranges: readonly Range[], name: Identifier, span: Span): Flow | null {
    return this.known(ranges, name, span) ?? this.guessed(ranges, name, span);
  }

  /** What a bare name means, or null where nothing has it. */
  find(name: Identifier, span: Span): Flow | null {
    const { session } = this.recorder;
    const { wholeRows, pseudoColumns, colonVariables } = session.options.dialect;
    let lastResort: Flow | undefined;
    for (let scope: Scope | null = this; scope; scope = scope.parent) {
      const local = scope.locals.length > 0 ? findColumn(scope.locals, name) : undefined;
      if (local) return local.flow;
      if (scope.ranges.length === 0 && !scope.aliases) continue;
      const alias = scope.aliases?.get(name.key);
      const found =
        findColumn(scope.shared, name)?.flow ??
        scope.knownHere(name, span) ??
        (scope.prefersAliases && !scope.provesColumn(name) ? alias : null) ??
        scope.rangeValue(name, span, wholeRows === "first") ??
        (colonVariables && !session.routine?.isExpression ? null : session.variables.value(name.key)) ??
        (pseudoColumns.has(name.key) && name.form === "plain" ? NOTHING : null) ??
        (wholeRows === true && scope.isAlias(name) ? scope.rangeValue(name, span, true) : null) ??
        scope.guessed(scope.ranges, name, span) ??
        scope.rangeValue(name, span, true);
      if (found && scope !== this && this.ranges.length > 0) this.references.outer++;
      if (found && scope.isClosed && this.ranges.length > 0 && !session.variables.value(name.key))
        noteRefusal(this.recorder, "no-such-name", `The subquery's own tables have no column ${name.name}`, name.key);
      if (found) return found;
      lastResort ??= alias;
    }
    const { strictAliases, lateralAliases } = session.options.dialect;
    if (lastResort && strictAliases && !lateralAliases)
      noteRefusal(this.recorder, "no-such-name", `${name.name} is only an alias, which cannot be used there`, name.key);
    return (
      lastResort ??
      session.variables.value(name.key) ??
      session.variables.row(name.key) ??
      (pseudoColumns.has(name.key) ? NOTHING : null)
    );
  }

  private unqualified(name: Identifier, span: Span): Flow {
    const found = this.find(name, span);
    if (found) return found;
    const { dialect } = this.recorder.session.options;
    if (name.form === "quoted" && dialect.quotedFallsBackToString) return NOTHING;
    const ranges = this.nearest((scope) => (scope.ranges.length > 0 ? scope.ranges : null));
    // With no table in sight it is a constant or variable that was declared elsewhere.
    const isOutside =
      !ranges || name.form === "placeholder" || (dialect.plsql && this.recorder.session.findRoutine([name]));
    return isOutside ? outsideValue([name], span, this) : noteMissing(this.recorder, ranges, name, span);
  }

  private qualified(ref: ColumnRef): Flow {
    const { parts } = ref;
    const { source, session } = this.recorder;
    const first = parts[0] as Identifier;
    let flow = this.nearest((scope) => findColumn(scope.locals, first)?.flow);
    let used = 1;
    let lacking: readonly [Range, number] | null = null;
    for (let length = Math.min(parts.length - 1, 4); !flow && length >= 1; length--) {
      const found = this.findRange(parts, length);
      // In `orders.orders.id` with structs, the second part is the column.
      if (!found || (length > found.names.length && this.findRange(parts, 1))) continue;
      flow = this.inRange(found, parts[length] as Identifier, ref);
      if (flow) used = length + 1;
      else lacking ??= [found, length];
    }
    if (!flow) {
      const record = session.variables.path(parts);
      if (record) {
        checkField(this.recorder, session.variables.value(first.key) ?? NOTHING, parts[1] as Identifier);
        return record;
      }
      const mayBeStruct = session.options.dialect.structPaths && (!lacking || this.known(this.ranges, first, ref));
      flow = mayBeStruct ? this.find(first, ref) : null;
    }
    if (!flow && lacking) return noteMissing(this.recorder, [lacking[0]], parts[lacking[1]] as Identifier, ref);
    if (!flow) return this.withUnknownQualifier(ref);
    for (let at = used; at < parts.length; at++) flow = field(flow, parts[at] as Identifier, source, ref);
    return flow;
  }

  private withUnknownQualifier(ref: ColumnRef): Flow {
    const ranges = this.nearest((scope) => (scope.ranges.length > 0 ? scope.ranges : null));
    // In a routine it is most likely a package's constant.
    if (!ranges || this.recorder.session.routine) return outsideValue(ref.parts, ref, this);
    const unknown = ref.parts[0]?.form === "placeholder" ? NOTHING : noteUnknownQualifier(this.recorder, ref);
    const likely = this.among(ranges, ref.parts.at(-1) as Identifier, ref);
    return uncertain(likely ? carrier().add(likely, "identity").add(unknown, "identity") : unknown);
  }

  private inRange({ relation }: Range, name: Identifier, span: Span): Flow | null {
    const { source, session } = this.recorder;
    const named = relation.named(name, source, span);
    if (named) return named;
    if (POSITION.test(name.key) && relation.wildcards.length === 0) return this.columnAt(relation, name.key, span);
    if (session.options.dialect.pseudoColumns.has(name.key)) return NOTHING;
    const flow = this.fromWildcards(relation.wildcards, name, span);
    if (flow?.origin) flow.origin.proven = true;
    return flow;
  }

  private knownHere(name: Identifier, span: Span): Flow | null {
    const known = this.known(this.ranges, name, span);
    const other = known && this.fromWildcards(this.possiblyShared, name, span);
    if (!known || !other) return known;
    noteAmbiguous(this.recorder, either([known, other]), name, span);
    return either([known, uncertain(other)]);
  }

  private known(ranges: readonly Range[], name: Identifier, span: Span): Flow | null {
    let found: Flow | null = null;
    for (const candidate of ranges) {
      if (candidate.reach === "qualified" || (candidate.merged.length > 0 && candidate.merged.includes(name.key)))
        continue;
      const flow = candidate.relation.named(name, this.recorder.source, span);
      if (flow && found)
        noteRefusal(this.recorder, "ambiguous-name", `${name.name} is a column of two tables in FROM`, name.key);
      if (flow && found && (flow.origin === null || flow.origin !== found.origin) && flow !== found)
        return this.oneOf([found, flow], name, span);
      found ??= flow;
    }
    return found;
  }

  private guessed(ranges: readonly Range[], name: Identifier, span: Span): Flow | null {
    const open: Column[] = [];
    for (const { reach, relation } of ranges) if (reach === "all") append(open, relation.wildcards);
    if (open.length <= 1) return this.fromWildcards(open, name, span);
    const likely = ELEMENT_FIELDS.has(name.key) ? open : open.filter(({ weak }) => !weak);
    return this.fromWildcards(likely, name, span) ?? this.fromWildcards(open, name, span);
  }

  fromWildcards(wildcards: readonly Column[], name: Identifier, span: Span): Flow | null {
    const [first] = wildcards;
    if (!first) return null;
    if (wildcards.length === 1 && first.flow.origin && !first.flow.except)
      return field(first.flow, name, this.recorder.source, span);
    const flows = unique(wildcards.map((star) => star.flow))
      .map((star) => field(star, name, this.recorder.source, span))
      .filter(
        (flow, at, all) =>
          flow !== NOTHING && (!flow.origin || all.findIndex((other) => other.origin === flow.origin) === at),
      );
    if (flows.length <= 1) return flows[0] ?? (wildcards.some((star) => star.flow === NOTHING) ? NOTHING : null);
    // SQL that runs names no column that two tables have, so a table that is seen to have it is the one.
    const proven = flows.filter((flow) => flow.origin?.proven && flow.path === null);
    return proven.length === 1 ? (proven[0] as Flow) : this.oneOf(flows, name, span);
  }

  private oneOf(flows: readonly Flow[], name: Identifier, span: Span): Flow {
    // Whichever is meant, the same columns may be behind it.
    if (unique(flows.map(originsKey)).length === 1) return flows[0] as Flow;
    const flow = uncertain(either(flows));
    noteAmbiguous(this.recorder, flow, name, span);
    return flow;
  }

  private provesColumn(name: Identifier): boolean {
    return this.ranges.some(({ relation }) =>
      relation.wildcards.some((star) => star.flow.origin?.table.proves(name.key)),
    );
  }

  /** True for `t` in `FROM orders t`. A table's own name is too often a column's as well. */
  private isAlias(name: Identifier): boolean {
    return this.ranges.some((item) => item.aliased && isNamed(item, [name], 1));
  }

  private rangeValue(name: Identifier, span: Span, wholeRow: boolean): Flow | null {
    const found = this.ranges.find((candidate) => isNamed(candidate, [name], 1));
    if (!found) return null;
    return found.relation.element ?? (wholeRow ? asStruct(found.relation, this.recorder.source, span) : null);
  }
}

/** `sales.orders.id` and `orders.id` both reach `FROM sales.orders`, and so does `db.sales.orders.id`. */
function isNamed({ names, aliased }: Range, parts: readonly Identifier[], length: number): boolean {
  if (aliased && length > names.length) return false;
  // BigQuery's `project.dataset.t`.column has the whole path as one part.
  if (
    length === 1 &&
    names.length > 1 &&
    parts[0]?.form === "quoted" &&
    parts[0].key === names.map(({ key }) => key).join(".")
  )
    return true;
  const shared = Math.min(names.length, length);
  for (let back = 1; back <= shared; back++) {
    if (names[names.length - back]?.key !== parts[length - back]?.key) return false;
  }
  return shared > 0;
}

function originsKey(flow: Flow): string {
  return trace(flow, "identity")
    .map(({ origin, kind }) => `${origin.table.key}\0${origin.column}\0${kind}`)
    .sort()
    .join("\0");
}
