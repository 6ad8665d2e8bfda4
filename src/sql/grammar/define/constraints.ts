// What names a table, its columns or a function, and moves no data: indexes, policies, foreign keys and defaults.

import { append, unique } from "../../../model/collections.ts";
import type { Identifier } from "../../ast.ts";
import type { Cursor } from "../../cursor.ts";
import type { StatementNode } from "../../statements.ts";
import type { Token } from "../../tokens.ts";
import { skipStatement } from "../inert.ts";
import { isName, startsAnotherStatement } from "../keywords.ts";
import { parseAnyName, parseTableName, toIdentifier } from "../names.ts";
import { skipIfExists, skipOption } from "../skip.ts";

/** From the kind of object in `CREATE INDEX i ON t (a)` or `CREATE POLICY p ON t USING (…)`. Null at any other. */
export function parseIndexOrPolicy(p: Cursor): StatementNode | null {
  const object = [p.token, p.peek(), p.peek(2)].find(({ key }) => key === "INDEX" || key === "POLICY");
  if (!object) return null;
  while (p.previous !== object) p.advance();
  p.accept("CONCURRENTLY");
  skipIfExists(p);
  // SQL Server's policy names its columns first: `ADD FILTER PREDICATE f(region) ON t`.
  const earlier: Identifier[] = [];
  while (p.key !== "ON" && p.key !== "AS" && !p.atEnd() && !startsAnotherStatement(p)) {
    const first = p.token;
    skipPathAndArguments(p);
    if (p.previous.key === ")") append(earlier, namesSince(p, first));
  }
  const { start } = p.token;
  if (!p.accept("ON")) return skipStatement(p);
  if (!p.accept("ONLY")) p.accept("TABLE");
  const table = parseTableName(p).parts;
  const first = p.token;
  const node = skipStatement(p);
  const words = unique([...namesSince(p, first), ...earlier].map(({ key }) => key));
  p.notes.push({ kind: object.key === "INDEX" ? "index" : "policy", start, table, words });
  return node;
}

/** Passes one option of a column or of a table's constraint. */
export function parseConstraintOption(p: Cursor): void {
  const first = p.token;
  if (p.acceptIf(first.key === "REFERENCES" && isName(p.peek()))) {
    const table = parseTableName(p).parts;
    const words = p.key === "(" ? p.parenthesized(parseAnyName).map(({ key }) => key) : [];
    const cascades = p.key === "ON" && [2, 5, 6].some((ahead) => ["CASCADE", "SET"].includes(p.peek(ahead).key));
    p.notes.push({ kind: "foreign key", start: first.start, table, words, cascades });
    return;
  }
  skipOption(p);
  if (first.key !== "DEFAULT" && first.key !== "CHECK") return;
  const value = p.token;
  if (value.key === "(" || (isName(value) && (p.peek().key === "(" || p.peek().key === "."))) skipPathAndArguments(p);
  namesSince(p, value);
}

/** Passes `a.f(…)`, or else one item. */
function skipPathAndArguments(p: Cursor): void {
  do skipOption(p);
  while (p.previous.key !== ")" && (p.key === "(" || p.key === "." || p.previous.key === "."));
}

/** The names in text that was passed over. Those that it calls are noted, since dropping the function would break it. */
function namesSince(p: Cursor, first: Token): Identifier[] {
  const names: Identifier[] = [];
  let path: Identifier[] = [];
  for (let token = first; token.start < p.token.start; token = p.after(token)) {
    if (token.kind !== "word" && token.kind !== "quoted") continue;
    const name = toIdentifier(p, token);
    const { key } = p.after(token);
    names.push(name);
    path.push(name);
    if (key === "(") p.notes.push({ kind: "call", start: token.start, name: path });
    if (key !== ".") path = [];
  }
  return names;
}
