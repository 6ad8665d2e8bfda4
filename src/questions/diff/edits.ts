// What the digests of a dataset's statements say of an edit, where its edges say nothing.

import { ACTIONS } from "../../model/action.ts";
import { wordSet } from "../../model/collections.ts";
import { spelling } from "../../model/dataset.ts";
import { inRunningOrder } from "../../model/migrations.ts";
import type { ColumnDemands, DefinedColumn, Step } from "../../model/step.ts";
import type { Change, Definition } from "./changes.ts";

const COMPARES_ROWS = wordSet("distinct union intersect except");

export function isEdited(was: Definition, now: Definition): boolean {
  return digestsOf(was.steps, "digest").join() !== digestsOf(now.steps, "digest").join();
}

/** The columns, in lower case, that are NOT NULL and have no default once all its migrations have run. */
export function requiredIn({ steps }: Definition): Set<string> {
  const demands = new Map<string, ColumnDemands>();
  const defining = steps.filter(({ action }) => ACTIONS[action].defines);
  for (const { action, facts } of defining.sort((a, b) => inRunningOrder(a.file, b.file))) {
    for (const { name = "", notNull, filled } of facts?.columns ?? []) {
      const earlier = ACTIONS[action].creates ? undefined : demands.get(name);
      demands.set(name, { notNull: notNull ?? earlier?.notNull, filled: filled ?? earlier?.filled });
    }
  }
  return new Set([...demands].flatMap(([name, { notNull, filled }]) => (notNull && !filled ? [name] : [])));
}

function digestsOf(steps: readonly Step[], which: "digest" | "frame"): string[] {
  return steps.flatMap(({ facts }) => facts?.[which] ?? []);
}

function columnsIn({ steps }: Definition): DefinedColumn[] {
  return steps.flatMap(({ facts }) => facts?.columns ?? []);
}

/**
 * True where the changes to single columns account for all of an edit. Edges do not show a constant, a type, a LIMIT or
 * the kind of a join, so an edit to one of those counts for the whole dataset.
 */
export function isExplained(
  was: Definition,
  now: Definition,
  changes: readonly Change[],
  added: readonly string[],
): boolean {
  if (changes.length + added.length === 0) return false;
  // A new ALTER or UPDATE is judged by the columns that it names, below.
  const [before, after] = [was, now].map(({ steps }) => steps.filter(({ action }) => action !== "alter")) as [
    Step[],
    Step[],
  ];
  const oldFrames = digestsOf(before, "frame");
  const kept = after.filter(({ action, facts }) => action !== "update" || oldFrames.includes(facts?.frame ?? ""));
  if (oldFrames.join() !== digestsOf(kept, "frame").join()) return false;
  // `unnest(tags) AS tag` is a column that also multiplies the rows.
  const expansions = ({ steps }: Definition): number =>
    steps.flatMap(({ facts }) => facts?.rowEffects ?? []).filter(({ type }) => type === "expand").length;
  if (expansions(was) !== expansions(now)) return false;
  const removed = changes.flatMap(({ change, column }) => (change === "removed" && column) || []);
  if (decidesRows(now, added) || decidesRows(was, removed)) return false;

  const [old, fresh] = [columnsIn(was), columnsIn(now)];
  const isOnlyAdding = changes.length === 0;
  if (
    isOnlyAdding &&
    !isSubsequence(
      old.map(({ digest }) => digest),
      fresh.map(({ digest }) => digest),
    )
  )
    return false;
  const [oldDigests, oldNames] = [new Set(old.map(({ digest }) => digest)), new Set(old.map(({ name }) => name))];
  const isRedefining = changes.some(({ change }) => change === "redefined");
  return fresh.every(({ name, digest }) => {
    if (oldDigests.has(digest)) return true;
    const column = name === undefined ? undefined : spelling(was.columns, name);
    if (column !== undefined) return changes.some((change) => change.column === column);
    // It is unnamed, or a CTE's, so which column it feeds is not known.
    return isRedefining || (name === undefined ? added.length > 0 : !oldNames.has(name) || isOnlyAdding);
  });
}

/** Under DISTINCT or UNION, one column more or less changes which rows count as the same. */
function decidesRows({ steps, edges }: Definition, columns: readonly string[]): boolean {
  const sources = new Set(columns.flatMap((column) => edges.get(column)?.map(({ from }) => from.dataset) ?? []));
  return steps.some(({ facts }) =>
    facts?.rowEffects.some(({ type, over }) => COMPARES_ROWS.has(type) && over.some((name) => sources.has(name))),
  );
}

function isSubsequence(shorter: readonly string[], longer: readonly string[]): boolean {
  return longer.reduce((matched, token) => matched + Number(token === shorter[matched]), 0) === shorter.length;
}
