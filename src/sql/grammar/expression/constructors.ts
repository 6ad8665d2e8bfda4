// Values built from others: arrays, structs, maps and local names.

import {
  type Expression,
  type Identifier,
  literal,
  type Operation,
  operation,
  type SelectItem,
  unnamed,
} from "../../ast.ts";
import type { Cursor } from "../../cursor.ts";
import { atClause } from "../keywords.ts";
import { parseAnyName, parseName } from "../names.ts";
import { parseType, skipAngleBrackets } from "../skip.ts";
import { parseCall } from "./calls.ts";
import { parseExpression } from "./expressions.ts";

export function parseConstructor(p: Cursor): Expression {
  const { start } = p.token;
  const name = parseAnyName(p);
  const fields = p.key === "<" ? parseFieldNames(p) : [];
  if (p.key === "[") {
    const array = parseArray(p, start);
    return { ...array, operands: array.operands.map((element) => withFieldNames(element, fields)) };
  }
  if (p.key === "(") return withFieldNames(parseCall(p, [name], start), fields);
  return p.key === "{"
    ? parseBraces(p)
    : literal("other", start, p.token.kind === "string" ? p.advance().end : p.fail("a value"));
}

/** The `a` and `b` of STRUCT<a INT64, b STRING> or ARRAY<STRUCT<a INT64, b STRING>>. */
function parseFieldNames(p: Cursor): Identifier[] {
  const isArray = p.previous.key === "ARRAY";
  const names: Identifier[] = [];
  if (isArray ? p.peek().key !== "STRUCT" : p.previous.key !== "STRUCT") {
    skipAngleBrackets(p);
    return names;
  }
  if (isArray) p.accept("<", "STRUCT");
  p.expect("<");
  while (p.key !== ">") {
    if (p.peek().kind !== "symbol") names.push(parseAnyName(p));
    parseType(p);
    if (!p.accept(",")) break;
  }
  p.expect(">");
  if (isArray) p.expect(">");
  return names;
}

function withFieldNames(value: Expression, names: readonly Identifier[]): Expression {
  const isCall = value.kind === "call" && value.name[0]?.key === "struct";
  const fields = value.kind === "struct" ? value.fields : isCall ? value.args.map(unnamed) : [];
  if (names.length === 0 || fields.length !== names.length) return value;
  return {
    kind: "struct",
    start: value.start,
    end: value.end,
    fields: fields.map(({ expression }, at) => ({ expression, alias: names[at] ?? null })),
  };
}

export function parseArray(p: Cursor, start: number): Operation {
  p.expect("[");
  const elements: Expression[] = [];
  while (p.key !== "]") {
    const element = parseExpression(p);
    elements.push(p.key === "FOR" ? parseComprehension(p, element) : element);
    if (!p.accept(",")) break;
  }
  p.expect("]");
  return operation("array", elements, { start, end: p.end });
}

/** DuckDB's `[x * 2 FOR x IN list IF x > 0]` */
function parseComprehension(p: Cursor, element: Expression): Expression {
  p.advance();
  const parameters = p.list(parseName);
  p.expect("IN");
  const list = parseExpression(p);
  const inner = p.accept("IF") ? [element, parseExpression(p)] : [element];
  const span = { start: element.start, end: p.end };
  return operation(
    "other",
    [list, { kind: "lambda", ...span, parameters, body: operation("other", inner, span) }],
    span,
  );
}

/** `{'a': 1}`, Snowflake's `{*}`, and ODBC's `{fn f(x)}` and `{d '2020-01-01'}`. */
export function parseBraces(p: Cursor): Expression {
  const { start } = p.advance();
  const fields: SelectItem[] = [];
  if (p.token.kind === "word" && !atClause(p) && p.peek().kind !== "symbol") p.advance();
  while (p.key !== "}") {
    const alias = p.peek().key === ":" ? parseAnyName(p) : null;
    if (alias) p.advance();
    fields.push({ expression: parseExpression(p), alias });
    if (!p.accept(",") && !p.accept(":")) break;
  }
  p.expect("}");
  return { kind: "struct", start, end: p.end, fields };
}

/** BigQuery's WITH(a AS x + 1, a * 2), whose names are bound as a lambda's are. */
export function parseLocalValues(p: Cursor): Expression {
  const { start } = p.advance();
  const parameters: Identifier[] = [];
  const values = p.parenthesized(() => {
    if (p.peek().key === "AS") {
      parameters.push(parseName(p));
      p.expect("AS");
    }
    return parseExpression(p);
  });
  const span = { start, end: p.end };
  return { kind: "lambda", ...span, parameters, body: operation("other", values, span) };
}
