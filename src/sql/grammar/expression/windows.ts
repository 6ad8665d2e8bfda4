import { append, wordSet } from "../../../model/collections.ts";
import { type Expression, NONE, type Window } from "../../ast.ts";
import type { Cursor } from "../../cursor.ts";
import { isName } from "../keywords.ts";
import { parseName } from "../names.ts";
import { parseOrdering } from "../query/ordering.ts";
import { parseConjunct } from "./expressions.ts";

const KEY_WORDS = wordSet("PARTITION ORDER DISTRIBUTE SORT CLUSTER");
const FRAME_UNITS = wordSet("ROWS RANGE GROUPS");
const FRAME_WORDS = wordSet("BETWEEN AND UNBOUNDED PRECEDING FOLLOWING CURRENT ROW EXCLUDE NO OTHERS TIES GROUP");

export function parseOver(p: Cursor): Window {
  p.expect("OVER");
  return parseWindow(p);
}

/** A window's name, or its definition in parentheses. */
export function parseWindow(p: Cursor): Window {
  if (!p.accept("(")) return { base: parseName(p), partitionBy: NONE, orderBy: NONE };
  const base = isName(p.token) && !KEY_WORDS.has(p.key) && !FRAME_UNITS.has(p.key) ? parseName(p) : null;
  const partitionBy: Expression[] = [];
  const orderBy: Expression[] = [];
  while (p.acceptAny(KEY_WORDS)) {
    const keys = p.previous.key === "ORDER" || p.previous.key === "SORT" ? orderBy : partitionBy;
    p.expect("BY");
    append(keys, parseOrdering(p));
  }
  if (p.acceptAny(FRAME_UNITS)) {
    while (p.key !== ")") if (!p.acceptAny(FRAME_WORDS)) orderBy.push(parseConjunct(p));
  }
  p.expect(")");
  return { base, partitionBy, orderBy };
}
