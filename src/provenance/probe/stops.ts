// The columns that a figure passes through, and their totals.

import { getOrAdd, groupBy, unique } from "../../model/collections.ts";
import { type GraphEdge, STAR } from "../../model/edge.ts";
import { sourcesFirst } from "../../model/order.ts";
import type { Walk, WalkNode } from "../../questions/walk/walk.ts";
import { Table } from "../data/table.ts";
import { rounded } from "../data/values.ts";
import type { Flow, Unread } from "../data-flow.ts";
import { type Traits, traitsOf } from "./traits.ts";
import { type Condition, whereSql } from "./where.ts";

export interface Key {
  readonly columns: readonly string[];
  /** `named` after the table, as `order_id` is for `orders`; or `guessed` on less. */
  readonly from: "given" | "declared" | "grouping" | "named" | "guessed";
  /** lineage.yaml says that this very dataset has one row for each. */
  readonly isPromised?: boolean;
}

export interface Stop {
  readonly dataset: string;
  readonly depth: number;
  /** As the data spells it. Null where only the rows count, or the column is not known. */
  column: string | null;
  table?: Table | undefined;
  unread?: Unread | undefined;
  readonly parents: Stop[];
  readonly children: Stop[];
  /** Those that give it its value. */
  readonly edges: readonly GraphEdge[];
  readonly traits: Traits;
  conditions: readonly Condition[];
  key?: Key | undefined;
  /** It holds amounts that could not be read as numbers. */
  hasPartialSum?: boolean;
}

export interface Totals {
  readonly rows: number;
  readonly keys?: number | undefined;
  /** The rows beyond the first of each key. */
  readonly repeats: number;
  /** Undefined where the column holds no number. */
  readonly sum?: number | undefined;
  /** What no choice among the rows can add up to more than. */
  readonly ceiling: number;
  /** Bounds on what one row adds to the sum. Zero is within them. */
  readonly least: number;
  readonly most: number;
  readonly notNumbers: number;
}

/** Origins first. */
export async function stopsOf(walk: Walk, flow: Flow): Promise<Stop[]> {
  const linksFrom = groupBy(walk.links, ({ from }) => from);
  const nodes = sourcesFirst([walk.start], (node) => linksFrom.get(node)?.map(({ to }) => to) ?? []);
  const writers = groupBy(
    flow.workspace.graph.steps().flatMap((step) => step.writes.map((name) => ({ name, step }))),
    ({ name }) => name,
  );
  const stops = new Map<WalkNode, Stop>();
  for (const node of nodes) {
    const { dataset, depth } = node;
    const links = linksFrom.get(node) ?? [];
    const edges = links.flatMap((link) => link.edges);
    // Any that is not there yet is on a cycle.
    const parents = links.flatMap(({ to }) => (to.dataset === dataset ? [] : (stops.get(to) ?? [])));
    const steps = writers.get(dataset)?.map(({ step }) => step) ?? [];
    const traits = traitsOf(node, edges, steps, flow);
    const stop: Stop = { dataset, depth, column: null, parents, children: [], edges, traits, conditions: [] };
    const read = await flow.read(dataset, unique([node.column ?? walk.start.column ?? ""]));
    if (read instanceof Table) stop.table = read;
    else stop.unread = read;
    const arrival = walk.links.find(({ to }) => to === node)?.edges[0];
    const column = node.column === STAR ? null : node.column;
    stop.column = (arrival && flow.realName(dataset, column, arrival)) ?? column;
    for (const parent of parents) parent.children.push(stop);
    stops.set(node, stop);
  }
  return [...stops.values()];
}

/** The same condition on a source, or why there is none. */
export function carried(condition: Condition, child: Stop, parent: Stop, flow: Flow): Condition | string {
  const { column } = condition;
  const found = flow.counterpart(child.dataset, column, parent.dataset);
  if (!found) return `${child.dataset}.${column} does not come from ${parent.dataset}`;
  if (found.how !== "computed") return { ...condition, column: found.columns[0] as string };
  return `${child.dataset}.${column} is computed${found.expression ? ` (${found.expression})` : ""}`;
}

/** Each question is put to the data once. */
export class Meter {
  private readonly known = new Map<string, Promise<unknown>>();

  async totals(stop: Stop, conditions = stop.conditions, key = stop.key?.columns): Promise<Totals> {
    const table = stop.table as Table;
    const where = whereSql(table, conditions);
    const [rows, sum, ceiling, filled, numbers, least, most] = await this.once(
      [stop.dataset, stop.column, where],
      () => (stop.column === null ? table.figures(["count(*)"], where) : table.sums(stop.column, where)),
    );
    const groups = key && [...(await this.repeats(stop, key, conditions))];
    const total = (count: (times: number) => number): number | undefined =>
      groups?.reduce((all, [times, keys]) => all + count(times) * keys, 0);
    return {
      rows: Number(rows),
      keys: total(() => 1),
      repeats: total((times) => times - 1) ?? 0,
      sum: sum ? rounded(Number(sum)) : undefined,
      ceiling: Number(ceiling ?? 0),
      least: Math.min(0, Number(least ?? 0)),
      most: Math.max(0, Number(most ?? 0)),
      notNumbers: Number(filled ?? 0) - Number(numbers ?? 0),
    };
  }

  /** How many combinations occur once, twice and so on, among the rows that have the first of the columns. */
  repeats(stop: Stop, columns: readonly string[], conditions = stop.conditions): Promise<Map<number, number>> {
    const table = stop.table as Table;
    const where = `${whereSql(table, conditions)} AND ${table.text(columns[0] as string)} IS NOT NULL`;
    return this.once([stop.dataset, columns, where], () => table.repeats(columns, where));
  }

  private once<Answer>(question: readonly unknown[], ask: () => Promise<Answer>): Promise<Answer> {
    return getOrAdd(this.known, JSON.stringify(question), ask) as Promise<Answer>;
  }
}
