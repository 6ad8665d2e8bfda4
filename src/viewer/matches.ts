// The datasets and columns that fit what has been typed.

import type { Dataset } from "../model/dataset.ts";
import type { Endpoint } from "../model/edge.ts";
import { endsWithParts } from "../model/names.ts";

/** Each word must be somewhere in the name. Exact endings come first, and datasets before columns. */
export function matches(
  datasets: readonly Dataset[],
  typed: string,
  limit: number,
): { best: Endpoint[]; count: number } {
  const words = typed.toLowerCase().match(/\S+/g) ?? [];
  const last = words.at(-1);
  if (last === undefined) return { best: [], count: 0 };
  const tail = last.slice(last.lastIndexOf(".") + 1);
  const ranks: Endpoint[][] = [[], [], [], [], [], []];
  let count = 0;
  const consider = (dataset: string, column: string | null, name: string): void => {
    if (!words.every((word) => name.includes(word))) return;
    const fit = endsWithParts(name, last) ? 0 : name.startsWith(tail, name.lastIndexOf(".") + 1) ? 1 : 2;
    const rank = ranks[fit === 0 ? Number(column !== null) : fit + (column === null ? 1 : 3)] as Endpoint[];
    if (rank.length < limit) rank.push({ dataset, column });
    count++;
  };
  for (const { name, columns } of datasets) {
    const lower = name.toLowerCase();
    consider(name, null, lower);
    for (const column of columns) {
      const own = column.toLowerCase();
      // Its dataset's name alone does not make a column a match.
      if (own.includes(tail) || words.some((word) => own.includes(word))) consider(name, column, `${lower}.${own}`);
    }
  }
  return { best: ranks.flat().slice(0, limit), count };
}
