// What can be seen to be wrong in the first data that a figure comes from.

import { unique } from "../../../model/collections.ts";
import { versionsIn } from "../../../model/records.ts";
import { counted, figure } from "../../../report/text.ts";
import type { DataTable } from "../../data/table.ts";
import { isIdLike } from "../keys.ts";
import type { Bench, Stop } from "../stops.ts";
import { type Judgement, repeatsText, type Verdict } from "./outcome.ts";
import { reachesFigure } from "./repeats.ts";

/** With fewer kinds of row, that each occurs twice could be chance. */
const FEWEST_KINDS = 4;
const SUSPECT_GROWTH = 1.5;

/** Retries repeat some of a source's records. Only a repeated load repeats them all. */
export async function judgeSource(stop: Stop, bench: Bench): Promise<Judgement> {
  const { meter } = bench;
  const { key } = stop;
  const { columns } = stop.table as DataTable;
  const value = stop.column === null ? [] : [stop.column];
  const copies = async (among: readonly string[], kinds: number): Promise<number> => {
    const { keys, fewest } = among.length > 0 ? await meter.keys(stop, unique(among)) : { keys: 0, fewest: 0 };
    return fewest > 1 && keys >= kinds ? fewest : 0;
  };
  const times = (count: number): string => (count === 2 ? "at least twice" : `at least ${count} times`);
  const found = (certain: boolean, message: string): Verdict => ({ kind: "source-repeated", certain, message });
  const count = key && (await meter.keys(stop, key.columns));
  if (!count || count.fewest > 1) {
    const whole = await copies([...(key?.columns ?? []), ...columns], key ? 1 : FEWEST_KINDS);
    if (whole) return found(key !== undefined, `Each of its rows is there ${times(whole)}, as after a repeated load.`);
    const same = key && (await copies([...key.columns, ...value], 2));
    if (same)
      return found(
        await reachesFigure(stop, key.columns, bench),
        `Each ${key.columns.join(", ")} is there ${times(same)} with the same value, as after a repeated load.`,
      );
  }
  if (key?.isPromised && count?.repeats)
    return found(true, `${repeatsText(count.repeats, key)}, though lineage.yaml says that it has one row for each.`);
  const ids = unique([...(key?.columns ?? []), ...columns.filter(isIdLike).slice(0, 1)]);
  const renumbered = key && (await copies([...value, ...columns.filter((name) => !ids.includes(name))], FEWEST_KINDS));
  if (renumbered === 2 || renumbered === 3)
    return found(
      false,
      `Apart from ${ids.join(" and ")}, each of its rows is there ${times(renumbered)}, as if loaded again under new ids.`,
    );
  const grown = await growth(stop, bench);
  const whole = unique([...value, ...columns]);
  if (grown || key || !(await reachesFigure(stop, whole, bench))) return grown;
  const { repeats } = await meter.keys(stop, whole);
  return `It has ${counted(repeats, "row")} just like another, and no key that says whether they are one record. Give it \`key\` in lineage.yaml.`;
}

async function growth(stop: Stop, { flow, meter }: Bench): Promise<Verdict | undefined> {
  const { recordedAs = "" } = flow.dataset(stop.dataset);
  const versions = versionsIn(flow.workspace.records).get(recordedAs) ?? [];
  if (versions.length === 0) return undefined;
  const { rows } = await meter.totals({ ...stop, conditions: [] });
  const { rows: earlier, version } = versions.at(versions.at(-1)?.rows === rows ? -2 : -1) ?? {};
  if (!earlier || rows < earlier * SUSPECT_GROWTH) return undefined;
  const message = `It has ${counted(rows, "row")}, where version ${version} had ${figure(earlier)}. That may be true growth.`;
  return { kind: "source-grew", certain: false, message };
}
