// Telling a last row of totals from a last row of data.

import { type Cell, identifier } from "./engine.ts";

/** Gives the first row of a query. */
export type FirstRow = (sql: string) => Promise<readonly Cell[]>;

const LABEL =
  /^(?:(?:grand|sub)[ -]?)?(?:totals?|totale|totaal|totalt|sum|summe|summa|suma|somme|soma|gesamt(?:summe)?|insgesamt|razem|celkem|итого|всего|合计|合計|总计)(?: g[eé]n[eé]ral)?:?$/i;
const AMOUNT = /^[-+]?\p{Sc}? ?-?\d[\d.,' \u00a0]*\p{Sc}?$/u;
/** With a point for decimals, and with a comma. */
const READINGS = [
  (cell: string) => `replace(${cell}, ',', '')`,
  (cell: string) => `replace(replace(${cell}, '.', ''), ',', '.')`,
];
/** That a number is the sum of fewer than these could be chance. */
const FEWEST_TERMS = 4;

/** Its numbers are the sums of the rest. The less its label looks like a total's, the more of them must be. */
export async function endsInTotals(rows: string, names: readonly string[], firstRow: FirstRow): Promise<boolean> {
  const count = Number(await firstRow(`SELECT count(*) FROM ${rows}`));
  if (count < 2) return false;
  const last = (await firstRow(`SELECT * FROM ${rows} LIMIT 1 OFFSET ${count - 1}`)).map((cell) => cell?.trim() ?? "");
  const isLabelled = last.some((cell) => LABEL.test(cell));
  const label = last[0] ?? "";
  const amounts = names.filter((_, at) => AMOUNT.test(last[at] ?? ""));
  if (amounts.length === 0 || (!isLabelled && /\d/.test(label))) return false;

  const first = identifier(names[0] as string);
  const [filled, numbered] = await firstRow(
    `SELECT count(${first}), count(*) FILTER (regexp_matches(${first}, '^[0-9][-0-9/.: ]*$')) FROM ${rows}`,
  );
  const standsOut = Number(label === "" ? filled : numbered) === count - 1;
  // Among ids or dates, such a label can be no record's, even if its figures are out of date.
  if (standsOut && LABEL.test(label)) return true;
  const fewest = isLabelled ? 1 : standsOut ? 2 : FEWEST_TERMS;
  const needed = isLabelled ? 1 : Math.floor(amounts.length / 2) + 1;
  let [sums, others] = [0, 0];
  for (const name of amounts) {
    if (await isSumOfRest(rows, name, count, fewest, firstRow)) sums++;
    else others++;
    if (sums >= needed || amounts.length - others < needed) break;
  }
  return sums >= needed;
}

async function isSumOfRest(
  rows: string,
  name: string,
  count: number,
  fewest: number,
  firstRow: FirstRow,
): Promise<boolean> {
  const digits = `translate(${identifier(name)}, '$€£¥'' \u00a0', '')`;
  for (const reading of READINGS) {
    const numbers = `(SELECT TRY_CAST(${reading(digits)} AS DOUBLE) AS n FROM ${rows})`;
    const own = `(SELECT n FROM ${numbers} LIMIT 1 OFFSET ${count - 1})`;
    const figures = await firstRow(`SELECT ${own}, sum(n), count(*) FILTER (n <> 0) FROM ${numbers}`);
    const [last = 0, all = 0, terms = 0] = figures.map(Number);
    // The rows may be shown to the cent, and their total made before that.
    const margin = Number.isInteger(all) ? 0 : Math.min(0.005 * count, Math.abs(last) / 1000);
    if (last !== 0 && terms > fewest && Math.abs(all - 2 * last) <= margin) return true;
  }
  return false;
}
