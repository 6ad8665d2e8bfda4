// The totals of a column, with each question put to the data once.

import { hash } from "node:crypto";
import { getOrAdd } from "../../model/collections.ts";
import type { DataTable } from "../data/table.ts";
import { comparable, rounded } from "../data/values.ts";
import { type WhereCondition, whereSql } from "./where.ts";

/** A column of some of a table's rows. */
export interface MeasuredRows {
  readonly table?: DataTable | undefined;
  /** As the data spells it. Null where only the rows count, or the column is not known. */
  readonly column: string | null;
  readonly conditions: readonly WhereCondition[];
}

export interface Totals {
  readonly rows: number;
  /** Undefined where the column holds no number. */
  readonly sum?: number | undefined;
  /** What no choice among the rows can add up to more than. */
  readonly ceiling: number;
  /** Bounds on what one row adds to the sum. Zero is within them. */
  readonly least: number;
  readonly most: number;
  readonly notNumbers: number;
  /** How far the sum may move on its way into a table: a column's type may round to cents, and binary fractions blur. */
  readonly margin: number;
  /** The margin on its way into a table that is seen to keep fractions of a cent. */
  readonly fineMargin: number;
  readonly hasFractionsOfCents: boolean;
}

/** Of the rows that have the first of some columns. */
export interface KeyCount {
  readonly keys: number;
  /** The rows beyond the first of each key. */
  readonly repeats: number;
  /** How often the rarest key occurs. */
  readonly fewest: number;
}

export const HALF_CENT = 0.005;

export class Meter {
  private readonly known = new Map<DataTable, Map<string, Promise<unknown>>>();

  async totals({ table, column, conditions }: MeasuredRows): Promise<Totals> {
    const figures = await this.once(table as DataTable, column, conditions, (own, where) =>
      column === null ? own.figures(["count(*)"], where) : own.sums(column, where),
    );
    const [rows = 0, sum = 0, ceiling = 0, filled = 0, numbers = 0, least = 0, most = 0, unrounded = 0] =
      figures.map(Number);
    return {
      rows,
      sum: numbers > 0 ? rounded(sum) : undefined,
      ceiling,
      least: Math.min(0, least),
      most: Math.max(0, most),
      notNumbers: filled - numbers,
      margin: HALF_CENT * unrounded + 1e-9 * (2 * ceiling - sum),
      fineMargin: (HALF_CENT / 10) * unrounded + 1e-7 * (2 * ceiling - sum),
      hasFractionsOfCents: unrounded > 0,
    };
  }

  async keys({ table, conditions }: MeasuredRows, columns: readonly string[]): Promise<KeyCount> {
    const groups = await this.once(table as DataTable, columns, conditions, (own, where) =>
      own.repeats(columns, `${where} AND ${own.text(columns[0] as string)} IS NOT NULL`),
    );
    const count = { keys: 0, repeats: 0, fewest: groups.size > 0 ? Number.POSITIVE_INFINITY : 0 };
    for (const [times, keys] of groups) {
      count.keys += keys;
      count.repeats += keys * (times - 1);
      count.fewest = Math.min(count.fewest, times);
    }
    return count;
  }

  /** The same for two selections where a column has the same values, each as often. */
  digest({ table, conditions }: MeasuredRows, column: string): Promise<number> {
    return this.once(table as DataTable, { digest: column }, conditions, async (own, where) => {
      let digest = 0;
      const add = (value: string, rows: number): void => {
        // A column's type may round its numbers.
        const text = comparable(value, own.location.decimal);
        const plain = /^-?\d+\.\d+$/.test(text) ? String(Math.round(Number(text) * 100) / 100) : text;
        digest = (digest + Math.imul(hash("md5", plain, "buffer").readInt32LE(), rows)) | 0;
      };
      await own.eachValue(own.text(column), add, where);
      return digest;
    });
  }

  private async once<Answer>(
    table: DataTable,
    about: unknown,
    conditions: readonly WhereCondition[],
    ask: (table: DataTable, where: string) => Promise<Answer>,
  ): Promise<Answer> {
    const where = await whereSql(table, conditions);
    const answers = getOrAdd(this.known, table, () => new Map());
    return getOrAdd(answers, JSON.stringify([about, where]), () => ask(table, where)) as Promise<Answer>;
  }
}
