// Ties a plan to the data: each table to its rows and real columns, and each name in a formula to where it comes from.

import { distinct, spelling } from "../../../model/dataset.ts";
import { InputError } from "../../../model/errors.ts";
import {
  ADDING,
  AGGREGATING,
  type ColumnPiece,
  type Formula,
  type FormulaPiece,
  type PlanNode,
  type PlanRange,
  type PlanSelect,
  type RowPlan,
} from "../../../model/row-plan.ts";
import type { DataTable } from "../../data/table.ts";

/** A table, as a plan reads it. */
export interface Scan {
  readonly kind: "scan";
  readonly dataset: string;
  readonly table: DataTable;
  readonly names: readonly string[];
  /** The dataset's own names for them, which the plan may have changed. */
  readonly columns: readonly string[];
  /** SQL for each column's value. An ephemeral model may have columns that cannot be worked out. */
  readonly values: readonly (string | undefined)[];
}

export interface Union {
  readonly kind: "union";
  readonly names: readonly string[];
  readonly arms: readonly BoundRows[];
}

export interface BoundSelect {
  readonly kind: "select";
  readonly names: readonly string[];
  readonly ranges: readonly BoundRange[];
  /** One for each name, with the stars written out. */
  readonly items: readonly BoundTerm[];
  readonly where: readonly BoundTerm[];
  readonly groupBy?: readonly BoundTerm[] | undefined;
  /** With QUALIFY, and with DISTINCT ON or LIMIT as a test of each row's number. */
  readonly having: readonly BoundTerm[];
  readonly distinct?: true | undefined;
}

export type BoundRows = Scan | Union | BoundSelect;

export interface BoundRange {
  readonly rows: BoundRows;
  readonly plan: Omit<PlanRange, "source">;
  on?: BoundTerm | undefined;
}

/** A column of a range, by its place. */
export interface Ref {
  readonly range: BoundRange;
  readonly at: number;
}

/** A formula whose columns and subqueries are bound. */
export type BoundTerm = readonly (
  | Exclude<FormulaPiece, ColumnPiece | { query: PlanNode }>
  | Ref
  | { readonly rows: BoundRows }
)[];

/** Why a step's rows cannot be worked out. The message ends a sentence that starts with "because". */
export class CannotReplay extends InputError {}

/** `scanOf` gives a dataset's data, or why there is none. */
export function bind({ tables, query }: RowPlan, scanOf: (dataset: string) => Scan | string): BoundRows {
  /** `outer` are the ranges of the queries around a subquery, innermost first. */
  function rowsOf(node: PlanNode, outer: readonly (readonly BoundRange[])[]): BoundRows {
    const rows = unnamed(node, outer);
    if (node.names && node.names.length !== rows.names.length)
      throw new CannotReplay("its sources do not have the number of columns that its SQL expects");
    return { ...rows, names: node.names ?? rows.names };
  }

  function unnamed(node: PlanNode, outer: readonly (readonly BoundRange[])[]): BoundRows {
    if ("items" in node) return selectOf(node, outer);
    if ("arms" in node) {
      const arms = node.arms.map((arm) => rowsOf(arm, outer));
      return { kind: "union", arms, names: arms[0]?.names ?? [] };
    }
    const table = tables[node.table] as string | RowPlan;
    const found = typeof table === "string" ? scanOf(table) : bind(table, scanOf);
    if (typeof found === "string") throw new CannotReplay(found);
    return found;
  }

  function selectOf(plan: PlanSelect, outer: readonly (readonly BoundRange[])[]): BoundSelect {
    const ranges = plan.from.map((range): BoundRange => ({ plan: range, rows: rowsOf(range.source, outer) }));
    const [names, items]: [string[], BoundTerm[]] = [[], []];
    const aliased = ({ column, of }: ColumnPiece): BoundTerm | undefined => {
      const item = of === undefined ? items[placeIn(names, column)] : undefined;
      return item && ["(", ...item, ")"];
    };
    const termOf = (formula: Formula): BoundTerm =>
      formula.flatMap((piece): BoundTerm => {
        if (typeof piece === "string") return [piece];
        if ("query" in piece) return [subquery(piece.query, [ranges, ...outer])];
        if (!("column" in piece)) return [piece];
        const found = refIn(ranges, piece) ?? aliased(piece) ?? outer.map((one) => refIn(one, piece)).find(Boolean);
        return found ?? [{ unknown: `${piece.column}, which is not in the data` }];
      });
    /** A key may be an item's place or, where `prefersItems`, its name. */
    const keyOf = (formula: Formula, prefersItems: boolean): BoundTerm => {
      const [only] = formula.length === 1 ? formula : [];
      const isName = prefersItems && typeof only === "object" && "column" in only;
      return (isName ? aliased(only) : typeof only === "string" && items[Number(only) - 1]) || termOf(formula);
    };
    for (const [at, range] of ranges.entries()) {
      const { on, using } = range.plan;
      const side = (among: readonly BoundRange[], column: string): BoundTerm =>
        refIn(among, { column }) ?? [{ unknown: column }];
      const pairs = using?.flatMap(
        (name): BoundTerm => ["AND", ...side(ranges.slice(0, at), name), "=", ...side([range], name)],
      );
      range.on = on ? termOf(on) : pairs?.slice(1);
    }
    for (const item of plan.items) {
      const listed =
        "star" in item
          ? starred(item.star, ranges)
          : [[item.name, termOf(item.value ?? [{ column: item.name, of: item.of }])] as const];
      for (const [name, term] of listed) {
        if ("except" in item && item.except.includes(name.toLowerCase())) continue;
        names.push(name);
        items.push(term);
      }
    }
    const { where = [], groupBy, having = [], first } = plan;
    const listed = (start: string, keys: readonly BoundTerm[]): BoundTerm =>
      keys.flatMap((key, at) => [...(at === 0 ? [start, "BY"] : [","]), ...key]);
    const window = first && [
      ...listed(
        "PARTITION",
        first.by.map((key) => keyOf(key, true)),
      ),
      ...listed(
        "ORDER",
        first.order.map(([key, direction]) => [...keyOf(key, true), ...direction]),
      ),
      { ties: first.order.length > 0 ? "," : "ORDER BY" } as const,
    ];
    const limits = window ? [["ROW_NUMBER", "(", ")", "OVER", "(", ...window, ")", "<=", String(first.most)]] : [];
    return {
      kind: "select",
      names,
      ranges,
      items,
      where: where.map(termOf).filter((term) => !movesToJoin(term, ranges)),
      groupBy: groupBy === "all" ? items.filter((item) => !aggregates(item)) : groupBy?.map((key) => keyOf(key, false)),
      having: [...having.map(termOf), ...limits],
      distinct: plan.distinct,
    };
  }

  function subquery(node: PlanNode, outer: readonly (readonly BoundRange[])[]): BoundTerm[number] {
    try {
      return { rows: rowsOf(node, outer) };
    } catch (error) {
      if (error instanceof CannotReplay) return { unknown: "a subquery" };
      throw error;
    }
  }

  return rowsOf(query, []);
}

/** The rows of several statements that fill one table. A column that one of them leaves out is NULL there. */
export function stacked(all: readonly BoundRows[]): BoundRows {
  if (all.length === 1) return all[0] as BoundRows;
  const names = distinct(all.flatMap((rows) => rows.names));
  const arms = all.map((rows): BoundSelect => {
    const range = { rows, plan: { alias: "" } };
    const items = names.map((column) => refIn([range], { column }) ?? ["NULL"]);
    return { kind: "select", names, ranges: [range], items, where: [], having: [] };
  });
  return { kind: "union", names, arms };
}

export function placeIn(names: readonly string[], column: string): number {
  const name = spelling(names, column);
  return name === undefined ? -1 : names.indexOf(name);
}

/** `FROM a, b WHERE a.x = b.y` is `a JOIN b ON a.x = b.y`. */
function movesToJoin(term: BoundTerm, ranges: readonly BoundRange[]): boolean {
  const places = refsIn(term).map(({ range }) => ranges.indexOf(range));
  const range = ranges[Math.max(...places)];
  const isLink = term.length === 3 && term[1] === "=" && new Set(places).size === 2 && !places.includes(-1);
  if (!isLink || !range || range.plan.join || ranges.some(({ plan }) => plan.join === "right" || plan.join === "full"))
    return false;
  range.on = range.on ? [...range.on, "AND", ...term] : term;
  return true;
}

/** A USING column is the first range's. */
function refIn(ranges: readonly BoundRange[], { column, of }: ColumnPiece): [Ref] | undefined {
  const range = ranges.find(({ plan, rows }) => (of ?? plan.alias) === plan.alias && placeIn(rows.names, column) >= 0);
  return range && [{ range, at: placeIn(range.rows.names, column) }];
}

/** The columns of a star. A bare one has each USING column once, and first. */
function starred(alias: string, ranges: readonly BoundRange[]): (readonly [name: string, BoundTerm])[] {
  const chosen = ranges.filter(({ plan }) => alias === "" || plan.alias === alias);
  if (chosen.length === 0) throw new CannotReplay("it has a star over the fields of a value");
  let columns: (readonly [string, BoundTerm])[] = [];
  for (const range of chosen) {
    const isShared = ([name]: readonly [string, BoundTerm]): boolean =>
      alias === "" && placeIn(range.plan.using ?? [], name) >= 0;
    const right = range.rows.names.map((name, at) => [name, [{ range, at }]] as const);
    columns = [...columns.filter(isShared), ...[...columns, ...right].filter((column) => !isShared(column))];
  }
  return columns;
}

export function isSubquery(piece: BoundTerm[number]): piece is { readonly rows: BoundRows } {
  return typeof piece === "object" && "rows" in piece;
}

export function refsIn(term: BoundTerm): Ref[] {
  return term.filter((piece) => typeof piece === "object" && "range" in piece);
}

/** Without those that only steer it, after WHEN, FILTER or OVER. */
export function valueRefsIn(term: BoundTerm): Ref[] {
  const steers = [false];
  return refsIn(
    term.filter((piece, at) => {
      if (piece === "(") steers.push(steers.at(-1) || term[at - 1] === "FILTER" || term[at - 1] === "OVER");
      else if (piece === "CASE") steers.push(true);
      else if (piece === ")" || piece === "END") steers.pop();
      else if (piece === "WHEN" || piece === "THEN" || piece === "ELSE")
        steers[steers.length - 1] = piece === "WHEN" || (steers.at(-2) ?? false);
      return !steers.at(-1);
    }),
  );
}

export function aggregates(term: BoundTerm): boolean {
  return term.some((piece) => typeof piece === "string" && AGGREGATING.has(piece)) || term.includes("OVER");
}

/** Whether a value counts a row again where it is repeated. */
export function isSum(value: BoundTerm): boolean {
  return value.some((piece, at) => typeof piece === "string" && ADDING.has(piece) && value[at + 2] !== "DISTINCT");
}

/** The columns of a dataset that each GROUP BY with no sum or count goes by, as in `max(amount) … GROUP BY id`. */
export function pickingGroups(rows: BoundRows, dataset: string): string[][] {
  const inner = partsOf(rows).flatMap((part) => pickingGroups(part, dataset));
  if (rows.kind !== "select" || !rows.groupBy || rows.items.some(isSum)) return inner;
  const keys = rows.groupBy.map((key) => {
    const [only, more] = formulaOver({ ...rows, items: [key] }, 0, dataset) ?? [];
    return typeof only === "object" && "column" in only && !more ? only.column : undefined;
  });
  return keys.every((key) => key !== undefined) ? [keys, ...inner] : inner;
}

/** A column's value as a formula over one dataset's columns. Undefined where it takes more than one row of that. */
export function formulaOver(rows: BoundRows, at: number, dataset: string): Formula | undefined {
  if (rows.kind === "scan") return rows.dataset === dataset ? [{ column: rows.columns[at] ?? "" }] : undefined;
  if (rows.kind === "union") {
    const each = rows.arms
      .filter((arm) => scansIn(arm).some((scan) => scan.dataset === dataset))
      .map((arm) => formulaOver(arm, at, dataset));
    return new Set(each.map((formula) => JSON.stringify(formula))).size === 1 ? each[0] : undefined;
  }
  const item = rows.items[at];
  const parts = item?.map((piece): Formula | undefined => {
    if (typeof piece === "string" || "text" in piece) return [piece];
    return "range" in piece ? enclosed(formulaOver(piece.range.rows, piece.at, dataset)) : undefined;
  });
  return item && !aggregates(item) && parts?.every((part) => part !== undefined) ? parts.flat() : undefined;
}

export function enclosed(formula: Formula | undefined): Formula | undefined {
  return formula && formula.length > 1 ? ["(", ...formula, ")"] : formula;
}

/** The tables that its rows are made of. */
export function scansIn(rows: BoundRows): Scan[] {
  return rows.kind === "scan" ? [rows] : partsOf(rows).flatMap(scansIn);
}

export function partsOf(rows: BoundRows): readonly BoundRows[] {
  return rows.kind === "scan" ? [] : rows.kind === "union" ? rows.arms : rows.ranges.map((range) => range.rows);
}
