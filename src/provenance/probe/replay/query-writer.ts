// Writes a bound plan as one query that all three engines understand. Only the columns that are asked for are worked
// out, so one that cannot be costs the others nothing.

import { getOrAdd, unique } from "../../../model/collections.ts";
import { type Formula, isSafePiece } from "../../../model/row-plan.ts";
import { type Engine, literal } from "../../data/engine.ts";
import type { DataTable } from "../../data/table.ts";
import {
  type BoundRange,
  type BoundRows,
  type BoundSelect,
  type BoundTerm,
  CannotReplay,
  isSum,
  placeIn,
  refsIn,
  type Scan,
  scansIn,
  valueRefsIn,
} from "./bind.ts";

/** Ways to run a plan other than as written. */
export interface ReplayOptions {
  /** Rows that the SQL's order leaves tied are sorted by their values. */
  readonly ties?: "ASC" | "DESC";
  /** Dividing whole numbers keeps the remainder. */
  readonly keepsRemainders?: boolean;
  readonly marks?: Marks;
}

/** Each source row that a value comes from gets a mark, which shows how often that row reaches the result. */
export interface Marks {
  /** SQL for a row's mark. Rows whose mark is NULL are not followed. */
  readonly of: (scan: Scan) => string;
  /** Where a value comes from several joined ranges, as `price * quantity` does, which of them to follow. */
  readonly choice: number;
  /** The value is never added up, so it may rightly be looked up for many rows. */
  readonly mayBeLookedUp: boolean;
  /** Only one source has marks, so a range that gives none is not the one to follow. */
  readonly isOfOneSource?: boolean;
  /** An inner join to these datasets keeps the rows that find no match. */
  readonly keepsUnmatched?: (dataset: string) => boolean;
  /** Conditions to use in place of the plan's own. */
  readonly replaced?: ReadonlyMap<BoundTerm, BoundTerm> | undefined;
}

/** The places of the columns whose source rows are marked. With none, the rows themselves count. */
type Followed = readonly number[] | undefined;

export class QueryWriter {
  /** Queries for the marks of the rows that each sum or count adds up. */
  readonly addedMarks: string[] = [];
  /** What is unknown in a filter that was left out, so that the query may give too many rows. */
  leftOut: string | undefined;
  /** The most ranges that `choice` had to choose from. */
  choices = 1;
  private readonly engine: Engine;
  private readonly variant: ReplayOptions;
  private readonly ranges = new Map<BoundRange, { readonly alias: string; readonly wanted: Set<number> }>();
  private aliases = 0;

  constructor(engine: Engine, variant: ReplayOptions) {
    this.engine = engine;
    this.variant = variant;
  }

  /** Its columns are `c0`, `c1` and so on, by their places in `rows`, and then `mark`. */
  query(rows: BoundRows, wanted: readonly number[], followed?: Followed): string {
    if (rows.kind === "select") return this.select(rows, wanted, followed);
    if (rows.kind === "union") return rows.arms.map((arm) => this.query(arm, wanted, followed)).join(" UNION ALL ");
    const { table, dataset, names, values } = rows;
    if (table.engine !== this.engine) throw new CannotReplay("its sources are not in one database");
    const columns = wanted.map((at) => `${values[at] ?? unknown(`${dataset}.${names[at]}`)} AS c${at}`);
    const mark = followed === undefined ? "NULL" : this.variant.marks?.of(rows);
    return `SELECT ${[...columns, `CAST(${mark} AS TEXT) AS mark`]} FROM ${table.relation.unordered ?? table.relation.sql}`;
  }

  private select(select: BoundSelect, wanted: readonly number[], followed: Followed): string {
    const { ranges, items, groupBy, distinct } = select;
    for (const range of ranges) this.ranges.set(range, { alias: `r${this.aliases++}`, wanted: new Set() });
    const listed = distinct ? [...items.keys()] : wanted;
    const plain = listed
      .map((at) => items[at] ?? [])
      .filter((item) => !item.includes("OVER") && refsIn(item).length > 0);
    const sql = (term: BoundTerm): string => this.term(term, plain);
    const columns = listed.map((at) => `${sql(items[at] ?? [{ unknown: "a missing column" }])} AS c${at}`);
    const ranks = select.having.filter((term) => term.includes("OVER"));
    const where = this.conditions(select.where, sql);
    const having = this.conditions(
      select.having.filter((term) => !ranks.includes(term)),
      sql,
    );
    const kept = this.conditions(ranks, sql);
    const keys = groupBy?.filter((key) => !key.every(isConstant)).map(sql) ?? [];

    const value = followed?.flatMap((at) => items[at] ?? []) ?? [];
    const marked = followed === undefined ? undefined : this.markedRange(select, value);
    const from = this.from(select, marked, value);
    const mark = marked ? `${this.ranges.get(marked)?.alias}.mark` : "CAST(NULL AS TEXT)";
    const adds = groupBy !== undefined && marked !== undefined && isSum(value);
    const source = `${from}${where && ` WHERE ${where}`}`;
    if (adds) this.addedMarks.push(`SELECT ${mark} AS mark ${source}`);
    // A total is a new record, which a later join may repeat in its turn.
    const total = `CASE WHEN count(${mark}) > 0 THEN 'total ${this.aliases} ' || row_number() OVER () END`;
    columns.push(`${adds ? total : groupBy ? `min(${mark})` : mark} AS mark`);
    // A count makes it an aggregate even where no column that is asked for does.
    if (groupBy && keys.length === 0) columns.push("count(*) AS size");
    if (kept) columns.push(`(${kept}) AS kept`);
    const inner = `SELECT ${columns} ${source}${keys.length > 0 ? ` GROUP BY ${keys}` : ""}${having && ` HAVING ${having}`}`;
    const outputs = [...wanted.map((at) => `c${at}`), distinct ? "min(mark) AS mark" : "mark"];
    const merged = distinct ? ` GROUP BY ${listed.map((at) => `c${at}`)}` : "";
    return `SELECT ${outputs} FROM (${inner}) AS selected${kept && " WHERE kept"}${merged}`;
  }

  private from({ ranges }: BoundSelect, marked: BoundRange | undefined, value: BoundTerm): string {
    const conditions = ranges.map(({ on }) => (on ? this.term(on, []) : "1 = 1"));
    const joined = ranges.map((range, at) => {
      const { alias, wanted = [] } = this.ranges.get(range) ?? {};
      const followed =
        range === marked ? valueRefsIn(value).flatMap((ref) => (ref.range === range ? ref.at : [])) : undefined;
      const source = `(${this.query(range.rows, [...wanted], followed)}) AS ${alias}`;
      return at === 0 ? `FROM ${source}` : `${this.sideOf(range, ranges, marked)} JOIN ${source} ON ${conditions[at]}`;
    });
    return joined.join(" ");
  }

  private sideOf(range: BoundRange, ranges: readonly BoundRange[], marked: BoundRange | undefined): string {
    const { plan } = range;
    const on = range.on && (this.variant.marks?.replaced?.get(range.on) ?? range.on);
    if (plan.join === "left" || plan.join === "right" || plan.join === "full") return plan.join;
    if (!marked || !on || !onlyMatches(on) || ranges.indexOf(range) < ranges.indexOf(marked)) return "inner";
    const others = range === marked ? ranges.slice(0, ranges.indexOf(range)) : [range];
    const keeps = others.every(
      ({ rows }) => rows.kind === "scan" && this.variant.marks?.keepsUnmatched?.(rows.dataset),
    );
    return keeps ? (range === marked ? "right" : "left") : "inner";
  }

  /** The range whose rows must not be repeated. */
  private markedRange({ ranges, groupBy }: BoundSelect, value: BoundTerm): BoundRange | undefined {
    const { choice = 0, mayBeLookedUp } = this.variant.marks ?? {};
    if (value.some((piece) => typeof piece === "object" && "rows" in piece)) unknown("a subquery");
    const own = unique(valueRefsIn(value).map(({ range }) => range));
    const used = ranges.filter((range) => own.includes(range));
    const isLookedUp = mayBeLookedUp && !groupBy && used.length === 1 && used[0] !== ranges[0];
    // In `amount - refund`, a row of either range counts in full however the other is matched.
    const isDifference = value.includes("+") || value.includes("-");
    const all = used.length === 0 ? ranges : isLookedUp ? [...used, ...ranges.slice(0, 1)] : used;
    // A range with no marks has no repeats, whatever the join does.
    const hasMarks = (rows: BoundRows): boolean =>
      scansIn(rows).some((scan) => this.variant.marks?.of(scan) !== "NULL");
    // A left join's right side has no row for some of the result's, so that it has no repeats shows nothing.
    const candidates = all.filter(
      ({ plan, rows }, at) => at === 0 || (plan.join !== "left" && (isLookedUp || !isDifference) && hasMarks(rows)),
    );
    this.choices = Math.max(this.choices, candidates.length);
    return candidates[Math.min(choice, candidates.length - 1)];
  }

  private conditions(terms: readonly BoundTerm[], sql: (term: BoundTerm) => string): string {
    const known = terms.filter((term) => {
      const found = term.find((piece) => typeof piece === "object" && "unknown" in piece);
      this.leftOut ??= found?.unknown;
      return !found;
    });
    return known.map((term) => `(${sql(term)})`).join(" AND ");
  }

  /** `tied` are the values to sort tied rows by. */
  private term(term: BoundTerm, tied: readonly BoundTerm[]): string {
    const { ties, keepsRemainders, marks } = this.variant;
    const parts = (marks?.replaced?.get(term) ?? term).map((piece, at, pieces): string => {
      if (typeof piece === "string") return piece === "/" && keepsRemainders ? "* 1.0 /" : word(piece, this.engine);
      if ("text" in piece) return literal(piece.text);
      if ("unknown" in piece) return unknown(piece.unknown);
      if ("rows" in piece) {
        const wanted = piece.rows.names.length === 1 || pieces[at - 1] === "IN" ? [...piece.rows.names.keys()] : [];
        return `(SELECT ${wanted.map((place) => `c${place}`).join() || "1"} FROM (${this.query(piece.rows, wanted)}) AS r${this.aliases++})`;
      }
      if ("ties" in piece) {
        const keys = ties ? tied.map((item) => `${this.term(item, [])} ${ties}`) : [];
        return keys.length > 0 ? `${piece.ties === "," ? "," : "ORDER BY"} ${keys}` : "";
      }
      const { alias, wanted } = getOrAdd(this.ranges, piece.range, () => unknown("an outer query's column"));
      wanted.add(piece.at);
      return `${alias}.c${piece.at}`;
    });
    return parts.join(" ");
  }
}

/** A formula over the columns of one table, with `values` as in a `Scan`. */
export function formulaSql(formula: Formula, { engine, columns }: DataTable, values: Scan["values"]): string {
  const parts = formula.map((piece) => {
    if (typeof piece === "string") return word(piece, engine);
    if ("text" in piece) return literal(piece.text);
    return ("column" in piece && values[placeIn(columns, piece.column)]) || unknown("a column that is not in the data");
  });
  return parts.join(" ");
}

function word(piece: string, { timeType = "TIMESTAMP" }: Engine): string {
  return piece === "TIMESTAMP" ? timeType : isSafePiece(piece) ? piece : unknown(piece);
}

function unknown(what: string): never {
  throw new CannotReplay(`it uses ${what}`);
}

function isConstant(piece: BoundTerm[number]): boolean {
  return typeof piece === "string" || "text" in piece;
}

/** Whether a join's condition only holds its two sides equal, and so is not there to choose rows. */
function onlyMatches(on: BoundTerm): boolean {
  const parts: BoundTerm[number][][] = [[]];
  for (const piece of on) {
    if (piece === "AND") parts.push([]);
    else parts.at(-1)?.push(piece);
  }
  return parts.every(
    (part) => part.includes("=") && !part.includes("OR") && unique(refsIn(part).map(({ range }) => range)).length > 1,
  );
}
