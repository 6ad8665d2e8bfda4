// Holds a table against what its SQL gives from its sources as they are now.

import { unique } from "../../../model/collections.ts";
import { counted, figure } from "../../../report/text.ts";
import { DataTable } from "../../data/table.ts";
import type { Totals } from "../meter.ts";
import { type BoundRows, CannotReplay, placeIn } from "../replay/bind.ts";
import type { ReplayOptions } from "../replay/query-writer.ts";
import { askedOf, replayed } from "../replay/replay.ts";
import type { Bench, Stop } from "../stops.ts";
import { changerOf, hasEffect } from "../traits.ts";
import { columnsIn } from "../where.ts";
import type { Judgement, Verdict } from "./outcome.ts";

const TRUNCATED =
  "Dividing whole numbers drops each remainder, which is right only if it is meant to. Divide by a number with a point, such as 100.0.";

/** With a digest of each column that steers later steps: a stale `status` spoils a figure as a stale amount does. */
interface Figures extends Totals {
  readonly digests: readonly number[];
}

export async function reconcile(stop: Stop, rows: BoundRows, { flow, meter }: Bench): Promise<Judgement> {
  const { traits } = stop;
  const own = stop.table as DataTable;
  // A column that the SQL does not fill has its table's default.
  const steering = own.relation.isView ? [] : stop.steering.filter((name) => placeIn(rows.names, name) >= 0);
  const wanted = unique([stop.column ?? [], stop.conditions.flatMap(columnsIn), steering].flat());
  const changer = changerOf(stop.dataset, wanted, flow);
  if (changer)
    throw new CannotReplay(
      `the ${changer.action.toUpperCase()} at ${changer.file}:${changer.line} changes it in place`,
    );
  const { table, missing, leftOut } = await replayed(rows, wanted);
  const unknownValue = missing.get(stop.column ?? "");
  const selection = {
    column: unknownValue ? null : stop.column,
    conditions: stop.conditions.filter((one) => !columnsIn(one).some((name) => missing.has(name))),
  };
  // Two engines may spell one value differently.
  const compared = table.engine === own.engine ? steering.filter((name) => !missing.has(name)) : [];
  const figuresOf = async (of: DataTable): Promise<Figures> => {
    const digests: number[] = [];
    for (const name of compared) digests.push(await meter.digest({ ...selection, table: of }, name));
    return { ...(await meter.totals({ ...selection, table: of })), digests };
  };
  const expecting = async (variant: ReplayOptions): Promise<Figures> =>
    askedOf(figuresOf((await replayed(rows, table.columns, variant)).table));
  const [actual, expected] = [await figuresOf(own), await askedOf(figuresOf(table))];
  // A view cannot be out of date, so what cannot be worked out of it is its SQL's own doing.
  const unlessView = (reason: string): Judgement => (own.relation.isView ? undefined : reason);
  const rowsText = `Its SQL gives ${counted(expected.rows, "row")} from its sources, and it has ${figure(actual.rows)}`;

  if (leftOut && actual.rows <= expected.rows)
    return unlessView(`Its rows cannot be worked out from its sources, because a filter uses ${leftOut}.`);
  const { truncation = 0 } = traits.scaling ?? {};
  const isSame = agree(actual, expected);
  if (isSame && unknownValue)
    return unlessView(`Its rows are right, but its sum cannot be worked out, because ${unknownValue}.`);
  const blind = steering.find((name) => missing.has(name));
  const sound = blind && `Later steps go by its ${blind}, which cannot be worked out, because ${missing.get(blind)}.`;
  if (isSame && truncation === 0) return sound;

  const inOwnZone = ({ engine, relation, columns, location }: DataTable): Promise<Figures> =>
    figuresOf(new DataTable(engine.inOwnZone ?? engine, relation, columns, location));
  if (
    !isSame &&
    !leftOut &&
    !unknownValue &&
    table.engine.inOwnZone &&
    agree(await inOwnZone(own), await inOwnZone(table))
  )
    return sound;

  // Engines differ in how they divide whole numbers, and the data may have been copied from another.
  const exact = await expecting({ keepsRemainders: true });
  if (agree(actual, exact)) return sound;
  const short = Math.abs(exact.sum ?? 0) - Math.abs(actual.sum ?? 0);
  const parents = stop.parents.filter((parent) => parent.table);
  const rowsIn: number[] = [];
  for (const parent of parents) rowsIn.push((await meter.totals(parent)).rows);
  if (isSame || (actual.rows === exact.rows && short > 0 && short <= truncation * Math.max(...rowsIn)))
    return { kind: "sum-changed", certain: false, message: `${sumsText(actual, exact)}. ${TRUNCATED}` };

  const hasSum = !sumsAgree(actual, expected);
  const isGrouped = hasEffect(traits, "group");
  const passed = `${counted(expected.rows, "row")} go in and ${figure(actual.rows)} come out`;
  const figures = [
    actual.rows !== expected.rows && (rowsIn.includes(expected.rows) && !isGrouped ? passed : rowsText),
    hasSum && sumsText(actual, expected),
  ].filter(Boolean);
  const other = compared.find((_, at) => actual.digests[at] !== expected.digests[at]);
  const difference =
    figures.join(". ") || `Later steps go by its ${other}, whose values are not those that its sources give`;
  if (hasEffect(traits, "upsert"))
    return `${difference}. That it skips or replaces the rows that it already has may account for that.`;
  const ties = [await expecting({ ties: "ASC" }), await expecting({ ties: "DESC" })] as const;
  const isTied = !agree(...ties);
  if (isTied && isAmong(actual, [expected, ...ties]))
    return unlessView("It keeps one of several rows that its ORDER BY does not tell apart, and which is not known.");

  const moved = actual.rows > expected.rows ? "rows-added" : "rows-lost";
  const kind =
    hasSum && (isGrouped || actual.rows === expected.rows)
      ? "sum-changed"
      : figures.length > 0
        ? moved
        : "values-changed";
  // A table that was built in yet another time zone has the same sum in other groups.
  const certain = traits.isRebuilt && !leftOut && !isTied && (hasSum || (!isGrouped && figures.length > 0));
  return { kind, certain, message: `${difference}. ${causeOf(stop, kind)}` };
}

function causeOf({ table, traits }: Stop, kind: Verdict["kind"]): string {
  if (table?.relation.isView) return "The view in the database is not the one that this SQL defines.";
  return traits.isRebuilt || kind === "rows-lost"
    ? "It is out of date, or something else has changed it."
    : "It is out of date or was loaded more than once, unless it keeps earlier loads.";
}

function sumsAgree(actual: Totals, expected: Totals): boolean {
  const margin = actual.hasFractionsOfCents ? Math.min(expected.margin, expected.fineMargin) : expected.margin;
  return Math.abs((actual.sum ?? 0) - (expected.sum ?? 0)) <= margin;
}

function agree(actual: Figures, expected: Figures): boolean {
  return (
    actual.rows === expected.rows && sumsAgree(actual, expected) && String(actual.digests) === String(expected.digests)
  );
}

function isAmong(actual: Totals, bounds: readonly Totals[]): boolean {
  const isWithin = (pick: (totals: Totals) => number): boolean =>
    bounds.some((one) => pick(one) <= pick(actual)) && bounds.some((one) => pick(one) >= pick(actual));
  return isWithin(({ rows }) => rows) && isWithin(({ sum = 0 }) => sum);
}

function sumsText({ sum: actual = 0 }: Totals, { sum: expected = 0 }: Totals): string {
  return `Its sum is ${figure(actual)}, where its sources give ${figure(expected)}`;
}
