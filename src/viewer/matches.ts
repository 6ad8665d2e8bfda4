// The datasets and columns that fit what has been typed.

import type { Dataset } from "../model/dataset.ts";
import type { Endpoint } from "../model/edge.ts";
import { endsWithParts } from "../model/names.ts";

/** Each word must be somewhere in the name. Exact endings come first, then datasets before columns, then short names. */
export function matches(
  datasets: readonly Dataset[],
  typed: string,
  limit: number,
): { best: Endpoint[]; count: number } {
  const words = typed.toLowerCase().match(/\S+/g) ?? [];
  const last = words.at(-1);
  if (last === undefined) return { best: [], count: 0 };
  const tail = last.slice(last.lastIndexOf(".") + 1);
  let kept: { end: Endpoint; order: number }[] = [];
  const keepBest = (): void => {
    kept = kept.sort((a, b) => a.order - b.order).slice(0, limit);
  };
  let count = 0;
  const consider = (dataset: string, column: string | null, name: string): void => {
    if (!words.every((word) => name.includes(word))) return;
    const fit = endsWithParts(name, last) ? 0 : name.startsWith(tail, name.lastIndexOf(".") + 1) ? 1 : 2;
    const rank = fit === 0 ? Number(column !== null) : fit + (column === null ? 1 : 3);
    if (kept.push({ end: { dataset, column }, order: rank * 1e6 + name.length }) > 8 * limit) keepBest();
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
  keepBest();
  return { best: kept.map(({ end }) => end), count };
}
