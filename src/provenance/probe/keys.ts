// Which columns name one record at each stop. What people say comes first, and a guess is marked as one.

import { unique } from "../../model/collections.ts";
import { spelling } from "../../model/dataset.ts";
import type { Flow } from "../data-flow.ts";
import type { Key, Meter, Stop } from "./stops.ts";
import { ownName } from "./traits.ts";

const STAGE = /^(?:raw|src|source|stg|staging|clean(?:ed)?|dedup\w*|final|all|new|valid|extract|export|v?\d+)$/;

export function isIdLike(column: string): boolean {
  return /(?:^|[_ ])(?:id|key|uuid|no|number|ref)$/i.test(column) || /[a-z]I[dD]$/.test(column);
}

/** The nearest stops choose first, since the figure is made of their records. */
export async function chooseKey(
  stop: Stop,
  given: readonly string[],
  flow: Flow,
  meter: Meter,
): Promise<Key | undefined> {
  const own = (columns: readonly string[]): string[] | undefined => {
    const found = columns.flatMap((column) => spelling(flow.columnsOf(stop.dataset), column) ?? []);
    return found.length > 0 && found.length === columns.length ? found : undefined;
  };
  const declared = own(flow.dataset(stop.dataset).rules?.find(({ kind }) => kind === "unique")?.columns ?? []);
  const asked = own(given);
  if (asked) return { columns: asked, from: "given", isPromised: String(asked) === String(declared) };
  if (declared) return { columns: declared, from: "declared", isPromised: true };
  const inherited = stop.children.flatMap((child): Key | [] => {
    const columns = child.key && !child.traits.adds && keyIn(stop, child, flow);
    return columns ? { columns, from: (child.key as Key).from } : [];
  });
  const firm = inherited.find(({ from }) => from === "given" || from === "declared");
  const grouping = stop.traits.adds ? own(groupingOf(stop, flow)) : undefined;
  if (grouping) return { columns: grouping, from: "grouping" };
  const named = namedKey(stop, flow);
  const isAfterScript = stop.children.every(({ traits }) => traits.isScript);
  if (firm && !(named && isAfterScript && firm.from === "declared")) return firm;
  if (named) return { columns: [named], from: "named" };
  const id = own(["id"]);
  return inherited[0] ?? (id ? { columns: id, from: "named" } : await guessedKey(stop, flow, meter));
}

/** A child's key, by a parent's names. */
export function keyIn(parent: Stop, child: Stop, flow: Flow): string[] | undefined {
  const columns = child.key?.columns.map((column) => flow.derivation(child.dataset, column, parent.dataset));
  return columns?.every((found) => found?.columns.length === 1)
    ? columns.map((found) => found?.columns[0] as string)
    : undefined;
}

/** The outputs of a grouping that are not aggregates. Empty where they do not hold all that it groups by. */
function groupingOf({ dataset }: Stop, flow: Flow): string[] {
  const edges = flow.edgesInto(dataset);
  const aggregates = new Set(edges.filter(({ kind }) => kind === "aggregation").map(({ to }) => to.column));
  const plain = edges.filter(({ to }) => to.column !== null && !aggregates.has(to.column));
  const isWhole = edges
    .filter(({ kind }) => kind === "group_by")
    .every(({ from }) => plain.some((edge) => edge.from.dataset === from.dataset && edge.from.column === from.column));
  return isWhole ? unique(plain.map(({ to }) => to.column as string)) : [];
}

/** `order_id` in `stg_orders`, or in what is made row by row from it. */
function namedKey(stop: Stop, flow: Flow): string | undefined {
  const ids = flow.columnsOf(stop.dataset).filter(isIdLike);
  const line = new Set([stop]);
  for (const { dataset, traits, parents } of line) {
    const subject = ownName(dataset, flow)
      .split(/[^a-z\d]+/)
      .findLast((word) => word !== "" && !STAGE.test(word));
    const found = ids.find((column) => {
      const stem = column.toLowerCase().replace(/[_ ]?(?:id|key|uuid|no|number|ref)$/, "");
      return [stem, `${stem}s`, `${stem}es`, stem.replace(/y$/, "ies")].includes(subject ?? "") && stem !== "";
    });
    if (found) return found;
    if (!traits.joins && !traits.adds && !traits.expands) for (const parent of parents) line.add(parent);
  }
  return undefined;
}

/** The first id by which a step de-duplicates, or whose rows are alike wherever it repeats. */
async function guessedKey(stop: Stop, flow: Flow, meter: Meter): Promise<Key | undefined> {
  const ids = stop.table?.columns.filter(isIdLike) ?? [];
  const choosing = flow.edgesInto(stop.dataset).filter(({ kind, to }) => to.column === null && kind !== "join");
  const chosen = ids.find((id) =>
    choosing.some(({ from }) => flow.heir(from.dataset, from.column ?? "", stop.dataset) === id),
  );
  if (stop.traits.deduplicates && chosen) return { columns: [chosen], from: "guessed" };
  const count = async (columns: readonly string[]): Promise<number> =>
    [...(await meter.repeats(stop, columns)).values()].reduce((sum, combinations) => sum + combinations, 0);
  for (const id of ids) {
    if ((await count([id])) === (await count(unique([id, ...ids, stop.column ?? id]))))
      return { columns: [id], from: "guessed" };
  }
  return undefined;
}
