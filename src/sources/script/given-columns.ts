import { ACTIONS } from "../../model/action.ts";
import { STAR } from "../../model/edge.ts";
import type { ResolvedStatement } from "../../resolve/resolved.ts";

/** The columns of a table, in lower case, that a statement gives a value or a default. A `*` stands for all. */
export function givenColumns({ action, edges, fills, facts, gaps }: ResolvedStatement, table: string): string[] {
  const own = edges.filter(({ to }) => to.dataset === table);
  const isWhole = fills.includes(table) && (action === "unread" || !ACTIONS[action || "read"].mayLeaveColumnsOut);
  if (isWhole || own.some(({ assumed, from }) => assumed && from.column === STAR)) return [STAR];
  const insertions = facts?.insertions?.filter(({ dataset }) => dataset === table) ?? [];
  return [
    // A column that is set to a constant has only a reference to itself.
    ...own.map(({ from, to, kind }) => (kind === "reference" && from.dataset === table ? from.column : to.column)),
    ...insertions.flatMap(({ columns }) => columns),
    ...(facts?.columns ?? []).map(({ name, filled }) => (filled || action === "update" ? name : undefined)),
    ...gaps.flatMap(({ touches }) => touches.map(({ dataset, column }) => (dataset === table ? column : undefined))),
  ].flatMap((column) => column?.toLowerCase() ?? []);
}
