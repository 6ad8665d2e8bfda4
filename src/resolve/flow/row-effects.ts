// Finds what a statement does to rows. Each effect is noted on the flow of the rows that it acts on, so that only
// those on the way to a target count, and not those of a scalar subquery or an unused CTE.

import { addTo, append, unique, wordSet } from "../../model/collections.ts";
import { isRowKind } from "../../model/edge.ts";
import {
  equalPairs,
  type Match,
  type PlainEffect,
  type RowEffect,
  type RowFacts,
  type RowKey,
} from "../../model/row-effect.ts";
import { asComparison, type Expression, type FromItem, type Join, NONE, type Select } from "../../sql/ast.ts";
import type { Range } from "../names/scope.ts";
import { boundedRows, MAX_EFFECTS } from "../step-facts.ts";
import { either, Flow } from "./flow.ts";
import { trace } from "./trace.ts";

/** A WHERE or an ON, with the flow of each part between its ANDs or ORs. */
export interface Condition {
  readonly expression: Expression;
  readonly parts: readonly Flow[];
}

/** How a join matches rows. */
export interface Matching {
  readonly using: readonly FlowPair[];
  readonly on: readonly Condition[];
}

type FlowPair = readonly [Flow, Flow];

/** What a SELECT's clauses turned out to hold. `groups` and `order` have the value of each key. */
interface Clauses {
  readonly groups: readonly Flow[];
  readonly order: readonly Flow[];
  readonly aggregates: boolean;
  readonly expands: boolean;
}

const RANKINGS = wordSet("row_number rank dense_rank");
/** What holds only for the first of a ranking, with `#` in the ranking's place. */
const FIRST_RANK = wordSet("#=1 #==1 #<=1 #<2 1=# 1==# 1>=# 2>#");

const EQUATING = wordSet("= == <=> IN ISNOTDISTINCTFROM");

export class RowEffects {
  /** An effect is worked out at the end, when a FROM list or a recursive CTE has all its tables. */
  private readonly noted = new Map<Flow, (() => RowEffect)[]>();
  /** For each `row_number() OVER (…)`, the effect of keeping only its first rows. */
  private readonly rankings = new Map<Flow, () => RowEffect>();
  /** For `FROM a, b`, what takes the pairs that the WHERE holds equal. */
  private readonly commaJoins = new Map<Flow, FlowPair[]>();
  /** The two sides of each `=` and IN. */
  private readonly equated: FlowPair[] = [];

  /** `base` leads to the tables that the effect is over. */
  note(rows: Flow, base: Flow, type: PlainEffect): void {
    addTo(this.noted, rows, () => ({ type, over: datasetsOf(base) }));
  }

  keyed(rows: Flow, base: Flow, type: "group" | "deduplicate", key: readonly Flow[]): void {
    addTo(this.noted, rows, () => ({ type, over: datasetsOf(base), key: keyOf(key) }));
  }

  select(rows: Flow, base: Flow, { distinct, orderBy, subtotals }: Select, clauses: Clauses): void {
    const { groups, order, aggregates, expands } = clauses;
    if (groups.length > 0 || aggregates) this.keyed(rows, base, "group", groups);
    if (subtotals || expands) this.note(rows, base, "expand");
    if (distinct === true) this.note(rows, base, "distinct");
    else if (distinct)
      this.keyed(
        rows,
        base,
        "deduplicate",
        distinct.flatMap((key) => order[orderBy.indexOf(key)] ?? []),
      );
  }

  window(value: Flow, name: string, base: Flow, partition: readonly Flow[]): void {
    if (!RANKINGS.has(name)) return;
    const keepsTies = name !== "row_number" || undefined;
    this.rankings.set(value, () => ({ type: "deduplicate", over: datasetsOf(base), key: keyOf(partition), keepsTies }));
  }

  where(rows: Flow, base: Flow, condition: Condition): void {
    if (this.sortParts(rows, condition, this.commaJoins.get(rows))) this.note(rows, base, "filter");
  }

  /** `right` are the ranges that the item has added to those on its `left`. */
  fromItem(
    rows: Flow,
    item: FromItem,
    left: readonly Range[],
    right: readonly Range[],
    matching: Matching | null,
  ): void {
    if (item.sampled) this.note(rows, baseOf(right), "limit");
    // UNNEST and its kin have an effect of their own.
    const isList =
      (item.source.kind === "function" || right[0]?.relation.element) && datasetsOf(baseOf(right)).length === 0;
    if (left.length > 0 && !isList)
      this.join(rows, item.join?.side ?? "inner", left, right, matching ?? { using: NONE, on: NONE });
  }

  join(rows: Flow, side: Join["side"], left: readonly Range[], right: readonly Range[], { using, on }: Matching): void {
    const isBare = side === "inner" && using.length + on.length === 0;
    const pairs = isBare ? (this.commaJoins.get(rows) ?? []) : [...using];
    append(this.equated, using);
    if (isBare) this.commaJoins.set(rows, pairs);
    for (const condition of on)
      if (this.sortParts(rows, condition, pairs) && side === "inner")
        this.note(rows, baseOf([...left, ...right]), "filter");
    addTo(this.noted, rows, () => {
      const [over, joined] = [datasetsOf(baseOf(left)), datasetsOf(baseOf(right))];
      const equal = pairs
        .flatMap(([one, other]) => equalPairs(keyOf([one]), keyOf([other])))
        // The WHERE of `FROM a, b, c` has the pairs of both joins.
        .filter((pair) => !isBare || pair.some(({ dataset }) => joined.includes(dataset)));
      return { type: "join", side: isBare && pairs.length === 0 ? "cross" : side, over, joined, equal };
    });
  }

  /** Takes out the parts that de-duplicate or, with `pairs`, hold two columns equal. True where any other is left. */
  private sortParts(rows: Flow, { expression, parts }: Condition, pairs: FlowPair[] | undefined): boolean {
    for (const { span, inputs } of parts) {
      const [left, sign = "", right] = asComparison(span as Expression) ?? NONE;
      if (inputs.length === 2 && EQUATING.has(sign) && left?.kind !== "literal" && right?.kind !== "literal")
        this.equated.push([inputs[0] as Flow, inputs[1] as Flow]);
    }
    if (
      parts.length > 1 &&
      expression.kind === "operation" &&
      expression.signs.some((sign) => sign !== "" && sign !== "AND")
    )
      return true;
    const others = parts.filter((part) => {
      const [left, sign, right] = asComparison(part.span as Expression) ?? NONE;
      const [one, other] = part.inputs;
      if (!left || !right || !one) return true;
      if (pairs && other && sign === "=" && left.kind === "column" && right.kind === "column")
        return !pairs.push([one, other]);
      const shown = ({ kind, start, end }: Expression): string =>
        kind === "literal" ? (part.source?.text.slice(start, end) ?? "") : kind === "operation" ? "" : "#";
      const ranking = this.rankings.get(copiedFrom(one));
      const isFirst = FIRST_RANK.has(shown(left) + sign + shown(right));
      if (ranking) addTo(this.noted, rows, isFirst ? ranking : () => ({ type: "rank", over: ranking().over }));
      return !(ranking && isFirst);
    });
    return others.length > 0;
  }

  /** `targets` are the flows of the rows that the statement writes. Unless it `isSeenWhole`, it may do more to them. */
  finish(targets: readonly Flow[], isSeenWhole: boolean): RowFacts {
    const sources = new Set<string>();
    const found: (() => RowEffect)[] = [];
    const reached = new Set(targets);
    for (const flow of reached) {
      append(found, this.noted.get(flow) ?? NONE);
      flow.inputs.forEach((input, at) => {
        if (flow.kinds[at] === "identity") reached.add(input);
        else if (flow.kinds[at] === "table" && input.origin) sources.add(input.origin.table.name);
      });
    }
    const rowSources = [...sources];
    const effects = found.length > MAX_EFFECTS ? [] : found.map((effect) => effect());
    if (!isSeenWhole || found.length > MAX_EFFECTS) effects.push({ type: "unknown", over: rowSources });
    const matches = this.equated
      .slice(0, MAX_EFFECTS)
      .map(([one, other]): Match => [keyOf([one]).columns, keyOf([other]).columns])
      .filter((sides) => sides.every((columns) => columns.length > 0));
    return { ...boundedRows(rowSources, effects), matches: matches.length > 0 ? matches : undefined };
  }
}

/** The value of one key of a GROUP BY or a PARTITION BY, from the flows of the columns and calls in it. */
export function keyPart(key: Expression, inputs: readonly Flow[]): Flow {
  const value = new Flow();
  for (const input of inputs) value.add(input, key.kind === "operation" ? "transformation" : "identity");
  return value;
}

function keyOf(parts: readonly Flow[]): RowKey {
  const traces = trace(either(parts), "identity").filter(
    ({ origin, kind }) => origin.column !== null && !isRowKind(kind),
  );
  const columns = unique(traces.map(({ origin }) => origin)).map(({ table, column }) => ({
    dataset: table.name,
    column,
  }));
  return { columns, computed: traces.some(({ kind }) => kind !== "identity") || undefined };
}

function baseOf(ranges: readonly Range[]): Flow {
  return either(ranges.map(({ relation }) => relation.base));
}

function datasetsOf(base: Flow): string[] {
  return unique(trace(base, "identity").map(({ origin }) => origin.table.name));
}

/** The flow that a value is a plain copy of. */
function copiedFrom(value: Flow): Flow {
  const copies = new Set([value]);
  let last = value;
  for (last of copies) if (last.inputs.length === 1 && last.kinds[0] === "identity") copies.add(last.inputs[0] as Flow);
  return last;
}
