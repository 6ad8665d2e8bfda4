import { type Expression, literal, NONE, newStar, operation } from "../../ast.ts";
import type { Cursor } from "../../cursor.ts";
import type { Merge, MergeAction } from "../../statements.ts";
import { parseExpression, parseInsertedValue } from "../expression/expressions.ts";
import { parseName } from "../names.ts";
import { parseFrom } from "../query/from.ts";
import { skipQueryOptions } from "../query/query.ts";
import { parseStar } from "../query/star.ts";
import { parseTableReference } from "../query/tables.ts";
import { parseInsertedColumn } from "./insert.ts";
import { parseAssignments, parseReturning, parseVerb, skipErrorLogging } from "./update-delete.ts";

export function parseMerge(p: Cursor): Merge {
  parseVerb(p);
  if (p.accept("WITH", "SCHEMA")) p.expect("EVOLUTION");
  p.accept("INTO");
  const target = parseTableReference(p);
  p.expect("USING");
  const using = parseFrom(p);
  const on = parseMatchCondition(p);
  const actions: MergeAction[] = [];
  // Redshift's shorthand for an upsert of whole rows.
  if (p.accept("REMOVE", "DUPLICATES")) {
    actions.push({
      sees: "source",
      conditions: NONE,
      effect: { kind: "copy", star: newStar(p.previous), byName: false },
    });
  } else {
    do actions.push(parseAction(p));
    while (p.key === "WHEN");
  }
  const returning = parseReturning(p);
  skipErrorLogging(p);
  skipQueryOptions(p);
  return { kind: "merge", target, using, on, actions, returning };
}

function parseMatchCondition(p: Cursor): Expression {
  const { start } = p.token;
  if (!p.accept("USING")) {
    p.expect("ON");
    return parseExpression(p);
  }
  // DuckDB's USING (id)
  p.parenthesized(parseName);
  return operation("other", [literal("other", start, p.end)], { start, end: p.end });
}

function parseAction(p: Cursor): MergeAction {
  p.expect("WHEN");
  const unmatched = p.accept("NOT");
  p.expect("MATCHED");
  const sees = p.accept("BY", "SOURCE") ? "target" : unmatched ? "source" : "both";
  p.accept("BY", "TARGET");
  const conditions = p.accept("AND") ? [parseExpression(p)] : [];
  p.expect("THEN");
  const effect = parseEffect(p);
  // Oracle's UPDATE … WHERE … DELETE WHERE …
  while (p.accept("WHERE") || p.accept("DELETE", "WHERE")) conditions.push(parseExpression(p));
  return { sees, conditions, effect };
}

function parseEffect(p: Cursor): MergeAction["effect"] {
  if (p.accept("DELETE") || p.accept("DO", "NOTHING") || p.accept("INSERT", "DEFAULT", "VALUES"))
    return { kind: "none" };
  const updates = p.accept("UPDATE");
  if (!updates) p.expect("INSERT");
  const listsAssignments = updates && p.accept("SET");
  if (p.key === "*") return { kind: "copy", star: parseStar(p, null), byName: true };
  if (listsAssignments) return { kind: "update", assignments: parseAssignments(p) };
  const byName = p.accept("ALL", "BY", "NAME") || p.accept("BY", "NAME");
  const columns = p.key === "(" ? p.parenthesized(parseInsertedColumn) : NONE;
  if (p.accept("OVERRIDING")) p.accept(p.key, "VALUE");
  if (byName || p.accept("ROW") || p.accept("BY", "POSITION") || p.key === "WHEN" || p.key === ";") {
    return { kind: "copy", star: newStar(p.previous), byName };
  }
  p.expect("VALUES");
  return {
    kind: "insert",
    columns,
    values: p.key === "(" ? p.parenthesized(parseInsertedValue) : [parseExpression(p)],
  };
}
