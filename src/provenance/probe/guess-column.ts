import { figure } from "../../report/text.ts";
import type { DataFlow } from "../data-flow.ts";
import { isIdLike } from "./keys.ts";
import type { Meter } from "./meter.ts";
import type { Stop } from "./stops.ts";

/**
 * Where a script gives its column a new name, the graph knows only the dataset that it came from. This gives the stop
 * the column that the data points to, and then a note that says so.
 */
export async function guessColumn(stop: Stop, child: Stop, flow: DataFlow, meter: Meter): Promise<string | undefined> {
  const { table } = stop;
  // A count has no column behind it, and needs none.
  const isCount = child.edges.some(({ kind, from }) => kind === "aggregation" && from.column === null);
  if (stop.column !== null || child.column === null || !table || isCount) return undefined;
  const { columns = [] } = flow.derivation(child.dataset, child.column, stop.dataset) ?? {};
  if (columns.length === 1) stop.column = columns[0] as string;
  if (columns.length > 0 || !child.table || !child.traits.isScript) return undefined;

  const whole = async (at: Stop): Promise<number | undefined> => (await meter.totals({ ...at, conditions: [] })).sum;
  const wanted = await whole(child);
  if (wanted === undefined) return undefined;
  const sums = new Map<string, number>();
  for (const column of table.columns.filter((name) => !isIdLike(name))) {
    const sum = await whole({ ...stop, column });
    if (sum !== undefined) sums.set(column, sum);
  }
  const equal = [...sums].filter(([, sum]) => figure(sum) === figure(wanted));
  const [only, other] = equal.length > 0 ? equal : sums;
  const advice = `State it with \`run --column ${child.column}=…\`.`;
  if (!only || other) return `Nothing says which of its columns ${child.column} is made from. ${advice}`;
  stop.column = only[0];
  const reason = equal.length > 0 ? "their sums are equal" : "it has no other numbers";
  return `That ${child.column} is made from ${only[0]} is a guess, because ${reason}. ${advice}`;
}
