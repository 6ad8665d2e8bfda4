// Which columns name one record at each stop. What people and the SQL say comes first. A guess is marked as one, and
// can only raise a suspicion: where a guess shows repeats that another key hides, the guess is taken.

import { unique } from "../../model/collections.ts";
import { spelling } from "../../model/dataset.ts";
import { lastWord } from "../../model/names.ts";
import type { DataTable } from "../data/table.ts";
import { isIsoTime } from "../data/values.ts";
import type { DataFlow } from "../data-flow.ts";
import { pickingGroups } from "./replay/bind.ts";
import { type Bench, holdsBelow, type Stop } from "./stops.ts";
import { whereSql } from "./where.ts";

export interface Key {
  readonly columns: readonly string[];
  /** A step's `grouping` or `deduplication` goes by it. It is `named` after the table, as `order_id` is for `orders`. */
  readonly from: "given" | "declared" | "grouping" | "deduplication" | "named" | "guessed";
  /** lineage.yaml says that this very dataset has one row for each. */
  readonly isPromised?: boolean;
  /** A de-duplication goes by this column as well, which keeps copies of one record apart. */
  readonly surplus?: string | undefined;
}

const STAGE = /^(?:raw|src|source|stg|staging|clean(?:ed)?|dedup\w*|final|all|new|valid|extract|export|v?\d+)$/;
/** A key has at most this many rows for each of its values, on average. */
const MOST_COPIES = 3;

export function isIdLike(column: string): boolean {
  return /(?:^|[_ ])(?:id|key|uuid|no|number|ref)$/i.test(column) || /[a-z]I[dD]$/.test(column);
}

export function isStated({ from }: Key): boolean {
  return from === "given" || from === "declared";
}

/** `stops` has the origins first. */
export async function chooseKeys(stops: readonly Stop[], given: readonly string[], bench: Bench): Promise<void> {
  const { flow } = bench;
  // What people and the SQL say of a dataset holds for the rows that it is made from too.
  const said = new Map<Stop, Key[]>();
  for (const stop of stops.toReversed()) {
    const inherited = stop.children
      .flatMap((child) =>
        child.traits.adds ? [] : (said.get(child) ?? []).map((key) => keyAbove(key, child, stop, flow)),
      )
      .filter((key) => key !== undefined);
    const stated = [...statedKeys(stop, given, flow), ...inherited.filter(isStated)];
    const own = await deduplicationKeys(stop, bench);
    const unsaid = [...own, ...inherited].filter((key) => !isStated(key));
    said.set(stop, [
      ...stated,
      ...unsaid.filter(({ from }) => stated.length === 0 || (from !== "guessed" && given.length === 0)),
    ]);
  }
  for (const stop of stops.filter(({ table }) => table)) {
    const keys = said.get(stop) ?? [];
    const grouping = stop.traits.adds ? present(groupingOf(stop, flow), stop, flow) : undefined;
    if (grouping && !keys.some(isStated)) keys.unshift({ columns: grouping, from: "grouping" });
    if (!stop.traits.adds && !keys.some(isStated)) {
      keys.push(...stop.parents.flatMap((parent) => keyBelow(parent, stop, flow) ?? []));
      const isOrigin = !stop.parents.some(({ table }) => table);
      if (keys.length === 0 || (isOrigin && !(await firstRepeating(stop, keys, bench))))
        keys.push(...(await guesses(stop, keys, bench)));
    }
    stop.key = (await firstRepeating(stop, keys, bench)) ?? keys[0];
  }
}

async function firstRepeating(stop: Stop, keys: readonly Key[], { meter }: Bench): Promise<Key | undefined> {
  for (const key of keys) if ((await meter.keys(stop, key.columns)).repeats > 0) return key;
  return undefined;
}

/** The columns as the dataset spells them, where it has them all. */
function present(columns: readonly string[], { dataset }: Stop, flow: DataFlow): string[] | undefined {
  const found = columns.flatMap((column) => spelling(flow.columnsOf(dataset), column) ?? []);
  return found.length > 0 && found.length === columns.length ? found : undefined;
}

function statedKeys(stop: Stop, given: readonly string[], flow: DataFlow): Key[] {
  const rule = flow.dataset(stop.dataset).rules?.find(({ kind }) => kind === "unique");
  const [declared, asked] = [present(rule?.columns ?? [], stop, flow), present(given, stop, flow)];
  if (asked) return [{ columns: asked, from: "given", isPromised: String(asked) === String(declared) }];
  return declared ? [{ columns: declared, from: "declared", isPromised: true }] : [];
}

/** A child's key, by a parent's names. */
export function keyAbove(key: Key | undefined, child: Stop, parent: Stop, flow: DataFlow): Key | undefined {
  const found = key?.columns.map((column) => flow.derivation(child.dataset, column, parent.dataset)?.columns);
  if (!key || !found?.every((columns) => columns?.length === 1)) return undefined;
  return { ...key, columns: found.map((columns) => columns?.[0] as string), isPromised: false };
}

/** A parent's key, by a child's names. A table that the child only looks up does not name its records. */
function keyBelow({ dataset, key }: Stop, child: Stop, flow: DataFlow): Key | undefined {
  const columns = key?.columns.map((column) => flow.heir(dataset, column, child.dataset));
  const isLookedUp = child.traits.effects.some((effect) => effect.type === "join" && effect.joined.includes(dataset));
  if (!key || isLookedUp || !columns?.every((column) => column !== undefined)) return undefined;
  return { ...key, columns, isPromised: false };
}

/** The outputs of a grouping that are not aggregates. Empty where they do not hold all that it groups by. */
function groupingOf({ dataset }: Stop, flow: DataFlow): string[] {
  const edges = flow.edgesInto(dataset);
  const aggregates = new Set(edges.filter(({ kind }) => kind === "aggregation").map(({ to }) => to.column));
  const plain = edges.filter(({ to }) => to.column !== null && !aggregates.has(to.column));
  const isWhole = edges
    .filter(({ kind }) => kind === "group_by")
    .every(({ from }) => plain.some((edge) => edge.from.dataset === from.dataset && edge.from.column === from.column));
  return isWhole ? unique(plain.map(({ to }) => to.column as string)) : [];
}

/** The columns of `parent` by which `child` keeps one row of several. */
export function deduplicatedBy(child: Stop, parent: Stop, flow: DataFlow): string[][] {
  const { traits, replay } = child;
  const inner = traits.adds && typeof replay !== "string" ? pickingGroups(replay, parent.dataset) : [];
  const own = traits.effects.flatMap((effect) => {
    const keepsOne = effect.type === "deduplicate" || (effect.type === "group" && !child.traits.adds);
    if (
      !keepsOne ||
      effect.key.computed ||
      effect.key.columns.some(({ dataset }) => !child.parents.some((one) => one.dataset === dataset))
    )
      return [];
    const named = effect.key.columns.flatMap(({ dataset, column }) => (dataset === parent.dataset && column) || []);
    const columns = present(unique(named), parent, flow);
    return columns ? [columns] : [];
  });
  return [...own, ...inner.filter((columns) => columns.length > 0)];
}

/** `PARTITION BY charge_id, loaded_at` says that a record is a charge, if the data shows that `loaded_at` is surplus. */
async function deduplicationKeys(stop: Stop, bench: Bench): Promise<Key[]> {
  const keys: Key[] = [];
  for (const child of stop.table ? stop.children : []) {
    for (const whole of deduplicatedBy(child, stop, bench.flow)) {
      for (const surplus of whole.length > 1 ? whole : []) {
        const columns = whole.filter((column) => column !== surplus);
        const areCopies = await hasCopies(stop, columns, bench, surplus);
        if (!areCopies && !(await hasVersions(stop, columns, surplus, bench))) continue;
        // Rows that only a column which the step drops tells apart come out as plain repeats.
        const isSure = areCopies && !bench.flow.heir(stop.dataset, surplus, child.dataset);
        keys.push({ columns, surplus, from: isSure ? "deduplication" : "guessed" });
      }
      keys.push({ columns: whole, from: "deduplication" });
    }
  }
  return keys;
}

/** Whether most records have one row, and the others one for each of several times. */
async function hasVersions(stop: Stop, key: readonly string[], time: string, { meter }: Bench): Promise<boolean> {
  const { keys, repeats } = await meter.keys(stop, key);
  if (repeats === 0 || repeats * 2 > keys || key.length > 1 || !key.every(isIdLike)) return false;
  const table = stop.table as DataTable;
  const [first] = await table.figures([`min(${table.text(time)})`], await whereSql(table, stop.conditions));
  return isIsoTime(first?.slice(0, 16) ?? "");
}

/** Whether the rows that share a key look like copies of one record, each with its own row id or load time. */
async function hasCopies(stop: Stop, key: readonly string[], { meter }: Bench, surplus?: string): Promise<boolean> {
  const { keys, repeats } = await meter.keys(stop, key);
  if (repeats === 0 || keys + repeats > keys * MOST_COPIES) return false;
  const agrees = async (column: string): Promise<boolean> =>
    (await meter.keys(stop, unique([...key, column]))).keys - keys <= repeats / 2;
  if (stop.column !== null && (key.includes(stop.column) || !(await agrees(stop.column)))) return false;
  const others = (stop.table as DataTable).columns.filter((column) => !key.includes(column) && column !== surplus);
  let [differing, isTelling] = [0, false];
  for (const column of others) {
    // That rows agree on a column with few values may be chance.
    if (await agrees(column)) isTelling ||= (await meter.keys(stop, [column])).keys > keys / 4;
    else if (++differing > Math.max(2, others.length / 3)) return false;
    else if (isIdLike(column) && (await meter.keys(stop, [column])).repeats > 0) return false;
  }
  return isTelling;
}

/** `order_id` in `stg_orders`. */
export function namedKey({ dataset }: Pick<Stop, "dataset">, flow: DataFlow): string | undefined {
  const subject = lastWord(flow.dataset(dataset).kind === "file" ? dataset.replace(/\.[^/]*$/, "") : dataset)
    .split(/[^a-z\d]+/)
    .findLast((word) => word !== "" && !STAGE.test(word));
  return flow.columnsOf(dataset).find((column) => {
    const stem = isIdLike(column) && column.toLowerCase().replace(/[_ ]?(?:id|key|uuid|no|number|ref)$/, "");
    return stem && [stem, `${stem}s`, `${stem}es`, stem.replace(/y$/, "ies")].includes(subject ?? "");
  });
}

/** A column that is part of a `known` key is not expected to be one by itself. */
async function guesses(stop: Stop, known: readonly Key[], bench: Bench): Promise<Key[]> {
  const { flow, meter } = bench;
  const [first, ...others] = unique([namedKey(stop, flow), spelling(flow.columnsOf(stop.dataset), "id")])
    .filter((column) => column !== undefined)
    .filter((column) => !known.some(({ columns }) => columns.includes(column)));
  const keys: Key[] = first ? [first, ...others].map((column) => ({ columns: [column], from: "named" })) : [];
  // That a later step removes repeats is reason to look for them by every column, whatever it is called.
  const isSought = stop.column !== null && holdsBelow(stop, ({ deduplicates }) => deduplicates);
  const ids = (stop.table as DataTable).columns.filter((column) => (isSought || isIdLike(column)) && column !== first);
  for (const id of ids) {
    const { repeats } = await meter.keys(stop, [id]);
    if ((repeats === 0 && isIdLike(id)) || (await hasCopies(stop, [id], bench)))
      keys.push({ columns: [id], from: "guessed" });
  }
  return keys;
}
