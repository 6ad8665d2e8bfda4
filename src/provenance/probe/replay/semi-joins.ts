// `x IN (SELECT …)` and `EXISTS (…)` drop rows for two reasons: the subquery's filters reject the match, or there is no
// match at all. This writes conditions that tell the second from the first.

import { unique, wordSet } from "../../../model/collections.ts";
import {
  aggregates,
  type BoundRange,
  type BoundRows,
  type BoundSelect,
  type BoundTerm,
  isSubquery,
  partsOf,
  placeIn,
  refsIn,
  type Scan,
} from "./bind.ts";

export interface SemiJoins {
  /** Each condition with semi-joins, where they ask only that there is a value to look for. */
  readonly withValue: Map<BoundTerm, BoundTerm>;
  /** The same conditions, where they ask that some row has the value, whatever the filters say. */
  readonly withMatch: Map<BoundTerm, BoundTerm>;
  /** The tables in which the values are looked for. */
  readonly searched: SearchedTable[];
}

export interface SearchedTable {
  readonly dataset: string;
  readonly columns: readonly string[];
}

/** What a table's SQL gives, where that SQL filters. It is a string where that cannot be worked out. */
type FilteredBy = (dataset: string) => Promise<BoundRows | string | undefined>;

const BEFORE_OPERAND = wordSet("( , AND OR NOT WHEN THEN ELSE");

export async function semiJoinsIn(rows: BoundRows, filteredBy: FilteredBy): Promise<SemiJoins> {
  const found: SemiJoins = { withValue: new Map(), withMatch: new Map(), searched: [] };
  const selects = selectsIn(rows);
  for (const term of selects.flatMap(({ where, having, ranges }) => [
    ...where,
    ...having,
    ...ranges.map(({ on = [] }) => on),
  ])) {
    // From the right, so that the places of the others stay as they are.
    for (const [at, piece] of [...term.entries()].reverse()) {
      if (!isSubquery(piece)) continue;
      const word = term[at - 1];
      const start = word === "IN" ? operandStart(term, at - 1) : word === "EXISTS" ? at - 1 : at;
      const operand = word === "IN" ? term.slice(start, at - 1) : [];
      const isAnti = start < at && (isNegated(term, start) || (term[at - 2] === "NOT" && word === "IN"));
      if (isAnti || operand.some(isSubquery)) continue;
      const [values, keys] = compared(operand, piece.rows);
      const searched: SearchedTable[] = [];
      const all = values.length > 0 && (await unfiltered(keys, [...values.keys()], filteredBy, searched));
      if (!all) continue;
      const replace = (among: SemiJoins["withValue"], test: BoundTerm): void => {
        const own = among.get(term) ?? term;
        // A subquery that looks up one value is no test by itself, so the test goes beside the whole condition.
        among.set(
          term,
          start === at ? [...own, "OR", ...test] : own.toSpliced(start, at + 1 - start, "(", ...test, ")"),
        );
      };
      replace(found.withValue, values.flatMap((value) => ["AND", "(", ...value, ")", "IS", "NOT", "NULL"]).slice(1));
      replace(found.withMatch, ["(", ...values.flatMap((value) => [",", ...value]).slice(1), ")", "IN", { rows: all }]);
      found.searched.push(...searched);
    }
  }
  // Under a LIMIT or a ranking, other rows would take the places of the unmatched ones.
  for (const term of selects.flatMap(({ having }) => having).filter((one) => one.includes("OVER")))
    for (const among of [found.withValue, found.withMatch]) among.set(term, ["TRUE"]);
  return found;
}

/**
 * In `JOIN customers c ON … WHERE c.region = 'EU'` the filter would also drop the orders that have no customer, and so
 * hide them. This gives the conditions without their tests of such looked-up tables.
 */
export function withoutLookupFilters(
  rows: BoundRows,
  isLookup: (rows: BoundRows) => boolean,
): Map<BoundTerm, BoundTerm> {
  const replaced = new Map<BoundTerm, BoundTerm>();
  for (const { where, ranges } of selectsIn(rows).filter(({ ranges }) => ranges.length > 1)) {
    const isLookupFilter = (test: BoundTerm): boolean => {
      const [range, other] = unique(refsIn(test).map(({ range }) => range));
      return range !== undefined && !other && ranges.includes(range) && isLookup(range.rows);
    };
    for (const term of [...where, ...ranges.map(({ on = [] }) => on)]) {
      const tests = split(term, "OR").length > 1 || term.includes("BETWEEN") ? [term] : split(term, "AND");
      const others = tests.filter((test) => !isLookupFilter(test)).flatMap((test) => ["AND", ...test]);
      if (tests.some(isLookupFilter)) replaced.set(term, others.length > 0 ? others.slice(1) : ["TRUE"]);
    }
  }
  return replaced;
}

function selectsIn(rows: BoundRows): BoundSelect[] {
  return [...(rows.kind === "select" ? [rows] : []), ...partsOf(rows).flatMap(selectsIn)];
}

function nesting(piece: BoundTerm[number] | undefined): number {
  return piece === "(" || piece === "CASE" ? 1 : piece === ")" || piece === "END" ? -1 : 0;
}

/** Where the operand that ends before `end` starts. */
function operandStart(term: BoundTerm, end: number): number {
  let start = end;
  for (let depth = 0; start > 0; start--) {
    const piece = term[start - 1];
    if (depth === 0 && typeof piece === "string" && BEFORE_OPERAND.has(piece)) break;
    depth += nesting(piece);
  }
  return start;
}

/** An anti-join keeps the rows that have no match. */
function isNegated(term: BoundTerm, start: number): boolean {
  const negated = [false];
  for (const [at, piece] of term.slice(0, start + 1).entries()) {
    const here = negated.at(-1) !== (term[at - 1] === "NOT");
    if (at === start) return here;
    if (piece === "(") negated.push(here);
    else if (piece === ")") negated.pop();
  }
  return false;
}

/** The parts of a term between each `sign` that is outside brackets. */
function split(term: BoundTerm, sign: string): BoundTerm[] {
  const parts: BoundTerm[number][][] = [[]];
  let depth = 0;
  for (const piece of term) {
    depth += nesting(piece);
    if (depth === 0 && piece === sign) parts.push([]);
    else parts.at(-1)?.push(piece);
  }
  return parts;
}

/** The outer query's values, and the subquery with a column for each that must equal it. Only IN has an `operand`. */
function compared(operand: BoundTerm, rows: BoundRows): [values: BoundTerm[], keys: BoundRows] {
  const values = operand.length === 0 ? [] : rows.names.length > 1 ? split(operand.slice(1, -1), ",") : [operand];
  if (rows.kind !== "select") return [values, rows];
  const items = rows.items.slice(0, values.length);
  const isAll = (side: BoundTerm, isInner: boolean): boolean =>
    refsIn(side).length > 0 && refsIn(side).every(({ range }) => rows.ranges.includes(range) === isInner);
  for (const term of rows.where.filter((one) => !one.includes("OR") && !one.includes("NOT"))) {
    const sides = split(term, "=");
    const [inner, outer] = [true, false].map((isInner) => sides.find((side) => isAll(side, isInner)));
    if (!inner || !outer) continue;
    items.push(inner);
    values.push(outer);
  }
  return [values, { ...rows, items, names: items.map(() => "") }];
}

/**
 * The `wanted` columns before any filter, join or limit. Undefined where they are not values of one table's rows, as
 * `max(id)` is not. `passed` are the filtered tables on the way here.
 */
async function unfiltered(
  rows: BoundRows,
  wanted: readonly number[],
  filteredBy: FilteredBy,
  searched: SearchedTable[],
  passed: readonly string[] = [],
): Promise<BoundRows | undefined> {
  if (rows.kind === "union") {
    const arms: (BoundRows | undefined)[] = [];
    for (const arm of rows.arms) arms.push(await unfiltered(arm, wanted, filteredBy, searched, passed));
    return arms.every((arm) => arm !== undefined) ? { ...rows, arms } : undefined;
  }
  if (rows.kind === "scan") {
    const { dataset, columns } = rows;
    const source = await filteredBy(dataset);
    if (typeof source === "string" || passed.includes(dataset)) return undefined;
    if (source) return unfiltered(inPlaceOf(rows, source), wanted, filteredBy, searched, [...passed, dataset]);
    searched.push({ dataset, columns: wanted.map((at) => columns[at] ?? "") });
    return rows;
  }
  const items = wanted.map((at) => rows.items[at] ?? [{ unknown: "a missing column" }]);
  const refs = items.flatMap(refsIn);
  const [old, other] = unique(refs.map(({ range }) => range));
  if (other || items.some(aggregates) || (old && !rows.ranges.includes(old))) return undefined;
  const bare = { kind: "select", names: rows.names, where: [], having: [] } as const;
  if (!old) return { ...bare, ranges: [], items: rows.items };
  const source = await unfiltered(old.rows, unique(refs.map(({ at }) => at)), filteredBy, searched, passed);
  if (!source) return undefined;
  const range: BoundRange = { rows: source, plan: { alias: "" } };
  const moved = (item: BoundTerm): BoundTerm =>
    item.map((piece) => (typeof piece === "object" && "range" in piece ? { ...piece, range } : piece));
  return { ...bare, ranges: [range], items: rows.items.map(moved) };
}

/** What a table's SQL gives, with the columns in the table's order. */
function inPlaceOf({ names, columns }: Scan, rows: BoundRows): BoundSelect {
  const range = { rows, plan: { alias: "" } };
  const items = columns.map((column) => [{ range, at: placeIn(rows.names, column) }]);
  return { kind: "select", names, ranges: [range], items, where: [], having: [] };
}
