// What a statement says about when it runs, and about what it leaves of a table's earlier rows.

import { MAIN } from "../model/timeline.ts";
import type { Statement, StatementNode } from "../sql/statements.ts";
import type { ResolvedStatement } from "./resolved.ts";
import type { Session } from "./session.ts";

export interface Timing {
  /** `MAIN`, or a label for the routine's body that it is in. */
  readonly body: string;
  /** A view runs `when read`. What is prepared, refreshed by the engine, or not understood, runs at `any time`. */
  readonly runs: "now" | "when read" | "any time";
  /** The tables whose values reach it through variables. */
  readonly readEarlier: readonly string[];
  /** It makes its `table` afresh, or removes all its `rows`. */
  readonly resets?: "table" | "rows" | undefined;
  /** With a GOTO, a ROLLBACK, psql's `\if`, time travel or recursion, the body's statements may take effect in any order. */
  readonly jumps?: true | undefined;
  /** It runs another script. */
  readonly includes?: true | undefined;
}

export function timingOf(
  { node, notes = [] }: Statement,
  { calls = [] }: ResolvedStatement,
  readEarlier: readonly string[],
  session: Session,
): Timing {
  const { routine, definitions, optional, dynamicDepth } = session;
  const undoes =
    node.kind === "session" && node.changes.some(({ kind }) => kind === "rollback" || kind === "rollbackTo");
  const recurs =
    routine !== null && calls.some(({ name }) => `.${routine.name.name.toLowerCase()}`.endsWith(`.${name}`));
  return {
    // Two routines of one name are told apart by how many were defined before them.
    body: routine ? `${definitions.length}:${routine.name.name}` : MAIN,
    runs: whenRun(node),
    readEarlier,
    // A string may have several values, of which only one is run.
    resets: dynamicDepth === 0 ? resetBy(node) : undefined,
    // A ROLLBACK under a condition is taken for the handling of an error.
    jumps: notes.some(({ kind }) => kind === "jump") || (undoes && !optional) || recurs || undefined,
    includes: node.kind === "include" || undefined,
  };
}

function whenRun(node: StatementNode): Timing["runs"] {
  if (node.kind === "createTable") {
    // With no query, its edges are those of a generated column, a partition or an external file.
    if (!node.query || node.destination || node.selfFilling) return "any time";
    return node.object === "view" ? "when read" : "now";
  }
  if (node.kind === "alterTable") return node.changes.some(({ kind }) => kind === "add") ? "any time" : "now";
  return node.kind === "prepare" || node.kind === "unreadable" || node.kind === "execute" ? "any time" : "now";
}

function resetBy(node: StatementNode): Timing["resets"] {
  if (node.kind === "createTable") return node.location === null && !node.selfFilling ? "table" : undefined;
  if (node.kind === "truncate") return node.partly ? undefined : "rows";
  if (node.kind === "rename") return "table";
  if (node.kind !== "query") return undefined;
  const { query } = node;
  if (query.kind !== "delete") return "table";
  const [only, another] = query.targets;
  const isWhole = query.conditions.length + query.from.length + query.returning.length === 0;
  return isWhole && !another && only?.source.kind === "table" ? "rows" : undefined;
}
