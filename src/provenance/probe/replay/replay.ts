// Works out from a step's sources, as they are now, the rows that its SQL gives. The data's engine does the work.

import { getOrAdd } from "../../../model/collections.ts";
import type { RowPlan } from "../../../model/row-plan.ts";
import { identifier } from "../../data/engine.ts";
import { DataTable } from "../../data/table.ts";
import type { DataFlow, Unread } from "../../data-flow.ts";
import { problemIn } from "../../workspace.ts";
import { fillersOf } from "../traits.ts";
import { type BoundRows, bind, CannotReplay, placeIn, type Scan, scansIn, stacked } from "./bind.ts";
import { type Marks, QueryWriter, type ReplayOptions } from "./query-writer.ts";

export interface Replayed {
  /** It has those of the columns asked for that could be worked out. */
  readonly table: DataTable;
  /** For each of the others, why not. */
  readonly missing: ReadonlyMap<string, string>;
  /** What is unknown in a filter that was left out, so that the table may have too many rows. */
  readonly leftOut: string | undefined;
}

export interface MarkCount {
  /** How many marked rows reach the result, or the sums and counts in it. */
  readonly rows: number;
  /** How many rows of the result have a mark. A total counts as one, so a later join that drops it shows here. */
  readonly results: number;
  /** How many marked rows had reached the result already. */
  readonly repeats: number;
  readonly choice: number;
}

/** Finds the data of datasets, and binds their steps to it. */
export class Replays {
  private readonly flow: DataFlow;
  private readonly scans = new Map<string, Promise<Scan | Unread>>();
  private readonly steps = new Map<string, Promise<BoundRows | string>>();

  constructor(flow: DataFlow) {
    this.flow = flow;
  }

  /** An ephemeral model has no table, so its rows are worked out. `waiting` are the ones that need it. */
  scanOf(dataset: string, having: readonly string[] = [], waiting: readonly string[] = []): Promise<Scan | Unread> {
    return getOrAdd(this.scans, dataset, async (): Promise<Scan | Unread> => {
      if (this.flow.dataset(dataset)?.kind === "ephemeral") return this.ephemeral(dataset, waiting);
      const table = await this.flow.read(dataset, having);
      if (!(table instanceof DataTable)) return table;
      const { columns } = table;
      return { kind: "scan", dataset, table, names: columns, columns, values: await table.values() };
    });
  }

  /** What the steps that fill a dataset give, or why that is unknown. */
  rowsOf(dataset: string, waiting: readonly string[] = []): Promise<BoundRows | string> {
    return getOrAdd(this.steps, dataset, async () => {
      const fillers = fillersOf(dataset, this.flow);
      const plans = fillers.flatMap(({ facts }) => facts?.plan ?? []);
      if (plans.length === 0 || plans.length < fillers.length) return "its SQL does more than select, join and group";
      if (fillers.filter(({ action }) => action !== "insert").length > 1) return "several statements create it";
      const scans = new Map<string, Scan | string>();
      for (const name of plans.flatMap(datasetsIn)) {
        if (name === dataset || waiting.includes(name)) scans.set(name, "it reads its own earlier rows");
        else if (this.flow.dataset(name)) {
          const found = await this.scanOf(name, [], [...waiting, dataset]);
          scans.set(name, "kind" in found ? found : `${name} could not be read`);
        }
      }
      try {
        const rows = stacked(plans.map((plan) => bind(plan, (name) => scans.get(name) ?? `${name} is not known`)));
        return scansIn(rows).length > 0 ? rows : "its rows come from no table";
      } catch (error) {
        return problemIn(error);
      }
    });
  }

  private async ephemeral(dataset: string, waiting: readonly string[]): Promise<Scan | Unread> {
    const rows = await this.rowsOf(dataset, waiting);
    const found = typeof rows === "string" ? rows : await replayed(rows, rows.names).catch(problemIn);
    if (typeof rows === "string" || typeof found === "string" || found.leftOut)
      return noTable(dataset, typeof found === "string" ? found : `a filter uses ${found.leftOut}`);
    const table = new DataTable(found.table.engine, { ...found.table.relation, isView: true }, found.table.columns, {
      ...found.table.location,
      table: undefined,
    });
    this.flow.hold(dataset, table);
    const values = rows.names.map((name) => (found.missing.has(name) ? undefined : identifier(name)));
    return { kind: "scan", dataset, table, names: rows.names, columns: rows.names, values };
  }
}

export function noTable(name: string, reason: string): Unread {
  const problem = `${name} is in an ephemeral model, and cannot be worked out because ${reason}. Build the model as a view.`;
  return { problem, failed: false };
}

function datasetsIn({ tables }: RowPlan): string[] {
  return tables.flatMap((table) => (typeof table === "string" ? table : datasetsIn(table)));
}

/** Throws an InputError where not even the rows can be worked out. */
export async function replayed(
  rows: BoundRows,
  columns: readonly string[],
  variant: ReplayOptions = {},
): Promise<Replayed> {
  const missing = new Map<string, string>();
  const tried = async (names: readonly string[]): Promise<Replayed> => {
    const writer = new QueryWriter(firstTable(rows).engine, variant);
    const places = names.map((name) => placeIn(rows.names, name));
    if (places.includes(-1)) throw new CannotReplay("its SQL does not give that column");
    const list = names.map((name, at) => `c${places[at]} AS ${identifier(name)}`).join() || "1 AS one";
    const table = tableOver(`SELECT ${list} FROM (${writer.query(rows, places)}) AS placed`, names, rows);
    await askedOf(table.count("1 = 0"));
    return { table, missing, leftOut: writer.leftOut };
  };
  try {
    return await tried(columns);
  } catch (error) {
    problemIn(error);
    for (const name of columns) await tried([name]).catch((failure) => missing.set(name, problemIn(failure)));
    return tried(columns.filter((name) => !missing.has(name)));
  }
}

/** Follows the source rows of `column` through a step. Of the ranges that it may follow, it takes the least repeated. */
export async function countMarks(
  rows: BoundRows,
  column: string | null,
  marks: Omit<Marks, "choice">,
  only?: number,
): Promise<MarkCount> {
  let best: MarkCount | undefined;
  const isSettled = (): boolean => best?.repeats === 0 && (best.rows > 0 || !marks.isOfOneSource);
  for (let choice = only ?? 0, choices = choice + 1; choice < choices && !isSettled(); choice++) {
    const writer = new QueryWriter(firstTable(rows).engine, { marks: { ...marks, choice } });
    const result = writer.query(rows, [], column === null ? [] : [placeIn(rows.names, column)]);
    const count = { rows: 0, results: 0, repeats: 0, choice };
    for (const sql of [...writer.addedMarks, result]) {
      const [all, different] = await askedOf(tableOver(sql, [], rows).figures(["count(mark)", "count(DISTINCT mark)"]));
      // Unless it has been added up on the way, a row arrives in the result.
      if (sql !== result || writer.addedMarks.length === 0) count.rows += Number(all);
      if (sql === result) count.results = Number(all);
      count.repeats += Number(all) - Number(different);
    }
    if (!best?.rows || (count.rows > 0 && count.repeats < best.repeats)) best = count;
    if (only === undefined) choices = writer.choices;
  }
  return best as MarkCount;
}

function firstTable(rows: BoundRows): DataTable {
  return (scansIn(rows)[0] as Scan).table;
}

function tableOver(query: string, columns: readonly string[], rows: BoundRows): DataTable {
  const { engine, location, relation } = firstTable(rows);
  const own = { ...location, decimal: relation.isText ? undefined : location.decimal };
  return new DataTable(engine, { name: "", sql: `(${query}) AS replayed` }, columns, own);
}

/** The SQL may have been written for another engine than the one that holds the data. */
export function askedOf<Answer>(question: Promise<Answer>): Promise<Answer> {
  return question.catch((error) => {
    if (error instanceof CannotReplay) throw error;
    throw new CannotReplay(`the database refuses it (${problemIn(error).replace(/^Cannot read .*?: (.*)\.$/s, "$1")})`);
  });
}
