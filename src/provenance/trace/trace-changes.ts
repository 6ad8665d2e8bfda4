// What a step did to the values of one record.

import type { DataLocation } from "../../model/data.ts";
import { spelling } from "../../model/dataset.ts";
import type { Cell } from "../data/engine.ts";
import type { DataRow } from "../data/table.ts";
import { comparable } from "../data/values.ts";
import type { DataFlow, Derivation } from "../data-flow.ts";

/** A record's rows in one dataset. */
export interface RecordRows {
  readonly dataset: string;
  readonly count: number;
  readonly rows: readonly DataRow[];
  readonly decimal?: DataLocation["decimal"];
}

export interface ValueChange {
  readonly column: string;
  /** Its distinct values in the record's rows. */
  readonly values: readonly Cell[];
  /** Empty for a column that is new here. */
  readonly from: readonly { readonly dataset: string; readonly column: string; readonly values: readonly Cell[] }[];
  readonly expression?: string | undefined;
}

/** Of several rows that differ, keeping one is a change too: it says which one the step chose. */
export function changesBetween(earlier: readonly RecordRows[], here: RecordRows, flow: DataFlow): ValueChange[] {
  const holders = earlier.filter(({ count }) => count > 0);
  // Part of a record's rows would show changes that are not there.
  if (holders.length === 0 || [here, ...holders].some(({ count, rows }) => count > rows.length)) return [];
  return Object.keys(here.rows[0]?.values ?? {}).flatMap((column) => {
    const after = valuesOf(here, column);
    const derived = holders.map((source) => ({ source, ...derivationOf(here, column, source, flow) }));
    const from = derived.flatMap(({ source, columns = [] }) =>
      columns.map((name) => ({ dataset: source.dataset, column: name, found: valuesOf(source, name) })),
    );
    const isSame = (values: ReadonlyMap<string, Cell>): boolean =>
      values.size === after.size && [...after.keys()].every((value) => values.has(value));
    // A union's rows come from several sources between them.
    if (from.some(({ found }) => isSame(found)) || isSame(new Map(from.flatMap(({ found }) => [...found])))) return [];
    return {
      column,
      values: [...after.values()],
      from: from.map(({ found, ...source }) => ({ ...source, values: [...found.values()] })),
      expression: derived.find(({ expression }) => expression)?.expression,
    };
  });
}

function derivationOf(
  here: RecordRows,
  column: string,
  source: RecordRows,
  flow: DataFlow,
): Partial<Derivation> | undefined {
  if (flow.parentsOf(here.dataset).includes(source.dataset))
    return flow.derivation(here.dataset, column, source.dataset);
  const name = spelling(flow.columnsOf(source.dataset), column);
  return name === undefined ? undefined : { columns: [name] };
}

function valuesOf({ rows, decimal }: RecordRows, column: string): Map<string, Cell> {
  return new Map(rows.map(({ values }) => [comparable(values[column] ?? null, decimal), values[column] ?? null]));
}
