// What a table, a subquery or a struct offers to the SQL around it.

import { STAR } from "../../model/edge.ts";
import { type Identifier, NONE, type Span } from "../../sql/ast.ts";
import type { SqlText } from "../../sql/sql-text.ts";
import { Flow, NOTHING, shapeOf } from "./flow.ts";
import type { KnownColumns, Table } from "./table.ts";

/** A named column or, with the name `*`, any number of unknown ones. */
export interface Column {
  readonly name: string;
  readonly key: string;
  readonly flow: Flow;
  /** A wildcard for the fields of an aliased list element, which a bare name means only where nothing else fits. */
  readonly weak?: boolean;
}

export interface Relation {
  /** Everything that decides which rows it has. */
  readonly rows: Flow;
  /** The tables whose rows it is made of, which is what `count(*)` counts. */
  readonly base: Flow;
  /** Tables with known columns that reach it through stars: where a missing column was meant to be. */
  readonly starred: readonly Table[];
  readonly wildcards: readonly Column[];
  /** What its alias means as a value, where that is not its whole row: the element of an UNNEST. */
  readonly element: Flow | null;
  named(name: Identifier, source: SqlText | null, span: Span | null): Flow | null;
  /** In order, wildcards included. */
  columns(source: SqlText | null, span: Span | null): readonly Column[];
}

/** Above this many columns a map is faster than a scan. */
const WIDE = 48;

export function wildcard(flow: Flow): Column {
  return { name: STAR, key: STAR, flow };
}

export function isWildcard(column: Column): boolean {
  return column.key === STAR;
}

export function column({ name, key }: Pick<Identifier, "name" | "key">, flow: Flow): Column {
  return { name, key, flow };
}

export class TableRelation implements Relation {
  readonly table: Table;
  readonly rows: Flow;
  readonly base: Flow;
  readonly starred: readonly Table[];
  readonly wildcards: readonly Column[];
  readonly element = null;
  private readonly known: KnownColumns;
  private positions: Map<string, number> | null = null;

  constructor(table: Table, known: KnownColumns, source: SqlText, span: Span) {
    this.table = table;
    this.known = known;
    this.base = new Flow(source, span, table.rows);
    this.rows = new Flow().add(this.base, "table");
    this.starred = known.open ? NONE : [table];
    this.wildcards = known.open ? [wildcard(this.unknownColumns(source, span))] : NONE;
  }

  named(name: Identifier, source: SqlText | null, span: Span | null): Flow | null {
    const { names, keys } = this.known;
    if (keys.length > WIDE) this.positions ??= new Map(keys.map((key, at) => [key, at] as const).reverse());
    const first = this.positions ? (this.positions.get(name.key) ?? -1) : keys.indexOf(name.key);
    if (first < 0) return null;
    // "Pay" and pay can both exist.
    const exact = names[first] === name.name ? first : names.indexOf(name.name);
    return this.leaf(exact < 0 ? first : exact, source, span);
  }

  columns(source: SqlText | null, span: Span | null): readonly Column[] {
    const { names, keys } = this.known;
    if (names.length === 0) return this.wildcards;
    return names.map((name, at) =>
      name === STAR
        ? (this.wildcards[0] as Column)
        : { name, key: keys[at] as string, flow: this.leaf(at, source, span) },
    );
  }

  private leaf(at: number, source: SqlText | null, span: Span | null): Flow {
    const name = this.known.names[at] as string;
    const key = this.known.keys[at] as string;
    const origin = this.table.origin(name, key);
    return new Flow(
      source,
      span,
      origin.column === name || this.known.keys.indexOf(key) === this.known.keys.lastIndexOf(key)
        ? origin
        : this.table.origin(name, `"${name}`),
    );
  }

  private unknownColumns(source: SqlText, span: Span): Flow {
    const star = new Flow(source, span, this.table.origin(STAR, STAR));
    if (this.known.keys.length > 1) star.except = this.known.keys.filter((key) => key !== STAR);
    return star;
  }
}

interface RelationFacts {
  readonly rows: Flow;
  readonly base: Flow;
  readonly starred: readonly Table[];
  readonly element?: Flow | null;
}

const NO_ROWS: RelationFacts = { rows: NOTHING, base: NOTHING, starred: NONE };

export class DerivedRelation implements Relation {
  readonly rows: Flow;
  readonly base: Flow;
  readonly starred: readonly Table[];
  readonly wildcards: readonly Column[];
  readonly element: Flow | null;
  private readonly list: readonly Column[];
  /** Other spellings of its columns, which a star does not show. */
  private readonly hidden: readonly Column[];
  private byKey: Map<string, Column> | null = null;

  constructor(
    list: readonly Column[],
    { rows, base, starred, element = null }: RelationFacts = NO_ROWS,
    hidden: readonly Column[] = NONE,
  ) {
    this.list = list;
    this.hidden = hidden;
    this.rows = rows;
    this.base = base;
    this.starred = starred;
    this.element = element;
    this.wildcards = list.some(isWildcard) ? list.filter(isWildcard) : NONE;
  }

  named(name: Identifier): Flow | null {
    return (this.listed(name) ?? findColumn(this.hidden, name))?.flow ?? null;
  }

  private listed(name: Identifier): Column | undefined {
    if (this.list.length <= WIDE) return findColumn(this.list, name);
    this.byKey ??= new Map(this.list.map((found) => [found.key, found] as const).reverse());
    const found = this.byKey.get(name.key);
    return found && found.name !== name.name && name.form === "quoted" ? findColumn(this.list, name) : found;
  }

  columns(): readonly Column[] {
    return this.list;
  }
}

/** The column spelled the same, or failing that the first that differs only in case. */
export function findColumn(columns: readonly Column[], name: Identifier): Column | undefined {
  let loose: Column | undefined;
  for (const candidate of columns) {
    if (candidate.key !== name.key) continue;
    if (candidate.name === name.name) return candidate;
    loose ??= candidate;
  }
  return loose;
}

export const EMPTY_RELATION: Relation = new DerivedRelation(NONE);

/** A row as one value. */
export function asStruct(relation: Relation, source: SqlText | null, span: Span | null): Flow {
  const struct = new Flow(source, span);
  for (const { flow } of relation.columns(source, span)) struct.add(flow, "transformation");
  struct.shape = relation;
  return struct;
}

/** Structs in one array, or in one column of a union, match by position and take the first one's field names. */
export function shapedLike(struct: Flow, first: Flow): Flow {
  const own = struct === first ? undefined : struct.shape?.columns(null, null);
  const model = own && shapeOf(first)?.columns(null, null);
  if (!own || model?.length !== own.length || own.some(isWildcard) || model.some(isWildcard)) return struct;
  return asStruct(
    new DerivedRelation(own.map(({ flow }, at) => column(model[at] as Column, flow))),
    struct.source,
    struct.span,
  );
}

/** Several columns travelling together, each as it is. */
export function asRow(columns: readonly Column[], starred: readonly Table[] = NONE): Flow {
  const row = asStruct(new DerivedRelation(columns, { ...NO_ROWS, starred }), null, null);
  row.kinds.fill("identity");
  return row;
}
