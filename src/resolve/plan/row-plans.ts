// Makes a statement's plan from its tree, and from what the resolver found each FROM item to be.

import { unique } from "../../model/collections.ts";
import { STAR } from "../../model/edge.ts";
import type { Formula, PlanItem, PlanNode, PlanRange, PlanSelect, RowPlan } from "../../model/row-plan.ts";
import type { Expression, FromItem, Query, Select, SelectItem, SetOperation } from "../../sql/ast.ts";
import type { Dialect } from "../../sql/dialects.ts";
import type { SqlText } from "../../sql/sql-text.ts";
import { SECRET_WORD } from "../../text/secrets/hidden.ts";
import type { Flow } from "../flow/flow.ts";
import type { Relation } from "../flow/relation.ts";
import { impliedName } from "../query/select-list.ts";
import type { Recorder, Target } from "../recorder.ts";
import { Formulas } from "./formula.ts";

/** A CTE is written out at each use, so a plan could grow exponentially. */
const MAX_QUERIES = 60;
const SECRET = new RegExp(SECRET_WORD, "i");
/** A constant such as `'web' AS channel`. Any other may be people's data or a key, and is not stored. */
const LABEL = /^[\p{L} _-]{0,24}$/u;
const NO_DATA = /\bwith\s+no\s+data[\s;]*$/i;
const ALL_COLUMNS: readonly PlanItem[] = [{ star: "", except: [] }];

export class RowPlans {
  /** By the flow of its rows, which a renamed relation shares. */
  private readonly queries = new Map<Flow, { query: Query; relation: Relation; source: SqlText }>();
  private readonly items = new Map<FromItem, Relation>();
  private readonly selects = new Map<Select, Recorder["listCalls"]>();
  private readonly tables: string[] = [];
  private readonly dialect: Dialect;
  private queriesLeft = MAX_QUERIES;

  constructor(dialect: Dialect) {
    this.dialect = dialect;
  }

  noteQuery(query: Query, relation: Relation, source: SqlText): void {
    this.queries.set(relation.rows, { query, relation, source });
  }

  noteItem(item: FromItem, relation: Relation): void {
    this.items.set(item, relation);
  }

  noteSelect(select: Select, calls: Recorder["listCalls"]): void {
    this.selects.set(select, calls);
  }

  /** Undefined unless the statement fills one table from a query that a plan can hold. */
  finish([target, second]: readonly Target[], { action, source, span }: Recorder): RowPlan | undefined {
    const [rows] = target?.rows.inputs ?? [];
    const query =
      target?.table && target.fills && !second && rows ? this.renamed(rows, [...target.columns.keys()]) : undefined;
    if (!query || this.tables.length === 0) return undefined;
    const isEmpty = action === "create table" && NO_DATA.test(source.text.slice(Math.max(0, span.end - 40), span.end));
    const none = { from: [{ source: query, alias: "" }], items: ALL_COLUMNS, where: [["FALSE"]] };
    return { tables: this.tables, query: isEmpty ? none : query };
  }

  /** The query that gave `rows`, with its columns called `names`. */
  private renamed(rows: Flow, names: readonly string[]): PlanNode | undefined {
    const { query, relation, source } = this.queries.get(rows) ?? {};
    const node = query && source && this.node(query, source);
    if (!node || String(unique(namesOf(relation as Relation))) === String(unique(names))) return node;
    return names.includes(STAR) ? undefined : { ...node, names };
  }

  private node(query: Query, source: SqlText): PlanNode | undefined {
    if (this.queriesLeft-- <= 0) return undefined;
    if (query.kind === "with") return this.node(query.body, source);
    if (query.kind === "set") return this.union(query, source);
    return query.kind === "select" ? this.select(query, source) : undefined;
  }

  private union({ first, rest, limits }: SetOperation, source: SqlText): PlanNode | undefined {
    let node = limits.length === 0 ? this.node(first, source) : undefined;
    for (const { operator, all, byName, query } of rest) {
      const arm = operator === "union" && !byName ? this.node(query, source) : undefined;
      if (!node || !arm) return undefined;
      node = { arms: [...("arms" in node ? node.arms : [node]), arm] };
      if (!all) node = { from: [{ source: node, alias: "" }], items: ALL_COLUMNS, distinct: true };
    }
    return node;
  }

  private select(select: Select, source: SqlText): PlanSelect | undefined {
    const { groupBy, distinct } = select;
    const { aggregates, expands = true } = this.selects.get(select) ?? {};
    if (expands || select.subtotals || select.hierarchical || select.packing) return undefined;
    const formulas = new Formulas(source, this.dialect, (query) => this.node(query, source));
    const each = (list: readonly Expression[]): Formula[] => list.map((expression) => formulas.of(expression));
    const most = mostRows(select, source);
    const from = most === undefined ? undefined : allOrNone(select.from, (item) => this.range(item, formulas));
    const items = from && allOrNone(select.items, (item) => itemOf(item, formulas));
    if (most === undefined || !from || !items) return undefined;
    const by = typeof distinct === "boolean" ? [] : distinct;
    const order = (): Expression[] => select.orderBy.filter((key) => !by.includes(key));
    return {
      from,
      items,
      where: select.where.length > 0 ? each(select.where.flatMap(conjuncts)) : undefined,
      groupBy: groupBy === "all" ? groupBy : groupBy.length > 0 || aggregates ? each(groupBy) : undefined,
      having: select.having.length > 0 ? each(select.having) : undefined,
      distinct: distinct === true || undefined,
      ...(Number.isFinite(most) && {
        first: { most, by: each(by), order: order().map((key) => formulas.sortKey(key)) },
      }),
    };
  }

  private range(item: FromItem, formulas: Formulas): PlanRange | undefined {
    const { source, join, columnAliases } = item;
    const relation = this.items.get(item);
    const isPlain = !item.lateral && !item.sampled && item.settings.length === 0 && source.kind !== "previous";
    if (!relation || !isPlain || join?.natural || join?.isSpecial) return undefined;
    const { side, on: [on, lateOn] = [], using = [] } = join ?? {};
    if (side === "semi") return undefined;
    // These would need a USING column that takes its value from either side.
    if (lateOn || (using.length > 0 && (side === "right" || side === "full"))) return undefined;
    const table = relation.rows.inputs[0] === relation.base ? relation.base.origin?.table.name : undefined;
    if (table !== undefined && !this.tables.includes(table)) this.tables.push(table);
    const names = columnAliases.length > 0 ? columnAliases.map(({ name }) => name) : undefined;
    const node =
      table === undefined
        ? this.renamed(relation.rows, namesOf(relation))
        : { table: this.tables.indexOf(table), names };
    return (
      node && {
        source: node,
        alias: (item.alias ?? (source.kind === "table" ? source.name.parts.at(-1) : undefined))?.key ?? "",
        join: side,
        on: on && formulas.of(on),
        using: using.length > 0 ? using.map(({ name }) => name) : undefined,
      }
    );
  }
}

/** Stops at the first part that a plan cannot hold. */
function allOrNone<Part, Planned>(
  parts: readonly Part[],
  planOf: (part: Part) => Planned | undefined,
): Planned[] | undefined {
  const all: Planned[] = [];
  for (const part of parts) {
    const planned = planOf(part);
    if (planned === undefined) return undefined;
    all.push(planned);
  }
  return all;
}

function conjuncts(condition: Expression): readonly Expression[] {
  const isAnd =
    condition.kind === "operation" &&
    condition.operator === "logic" &&
    condition.signs.slice(1).every((sign) => sign === "AND");
  return isAnd ? condition.operands : [condition];
}

function namesOf(relation: Relation): string[] {
  return relation.columns(null, null).map(({ name }) => name);
}

function itemOf({ expression, alias, aliases }: SelectItem, formulas: Formulas): PlanItem | undefined {
  if (expression.kind === "star") {
    const { of, except, replace, rename, pattern, transformed } = expression;
    if (replace.length + rename.length > 0 || pattern || transformed || (of && of.kind !== "column")) return undefined;
    return { star: of?.parts.at(-1)?.key ?? "", except: except.map(({ key }) => key) };
  }
  const { name } = alias ?? impliedName(expression, []);
  const value = formulas.of(expression);
  const [only] = value;
  if (value.length === 1 && typeof only === "object" && "column" in only && only.column === name)
    return { name, of: only.of };
  const pieces = value.filter((piece) => typeof piece === "object");
  const isPrivate =
    !pieces.some((piece) => "column" in piece) &&
    pieces.some((piece) => "text" in piece && (!LABEL.test(piece.text) || SECRET.test(name + piece.text)));
  return aliases ? undefined : { name, value: isPrivate ? [{ unknown: "a constant that is not stored" }] : value };
}

/** How many rows its LIMIT or its DISTINCT ON keeps. Undefined for any other kind of limit. */
function mostRows({ limits: [limit, second], distinct, having }: Select, { text }: SqlText): number | undefined {
  const isOn = typeof distinct !== "boolean";
  if (!limit && !isOn) return Number.POSITIVE_INFINITY;
  if (having.length > 0 || second) return undefined;
  if (!limit) return 1;
  const around = text.slice(Math.max(0, limit.start - 20), limit.end + 20);
  const [, count] = /\b(?:limit|first|next)\s+(\d+)\b(?!\s*(?:%|percent|by\b|rows?\s+with))/i.exec(around) ?? [];
  return count === text.slice(limit.start, limit.end) && !distinct ? Number(count) : undefined;
}
