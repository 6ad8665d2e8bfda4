// From an expression to its formula. The tree leaves out much that decides a value, such as DESC or an interval's
// unit, so a formula follows the tokens, and takes from the tree only what it must tell apart or respell.

import { append, wordSet } from "../../model/collections.ts";
import { type Formula, type FormulaPiece, isSafePiece, type PlanNode, type SortKey } from "../../model/row-plan.ts";
import { type Call, type CastType, type Expression, type Query, type Span, windowKeys } from "../../sql/ast.ts";
import type { Dialect } from "../../sql/dialects.ts";
import { Lexer } from "../../sql/lexer.ts";
import { stringValue } from "../../sql/literals.ts";
import type { SqlText } from "../../sql/sql-text.ts";
import { redact } from "../../text/secrets/redact.ts";

const MAX_PIECES = 400;
const DIRECTIONS = wordSet("ASC DESC NULLS FIRST LAST");
const TRUNCATIONS = wordSet("date_trunc datetrunc timestamp_trunc datetime_trunc");
const PERIODS = wordSet("year quarter month week day hour");
/** As strings, these read the clock. */
const CLOCK_WORDS = wordSet("now today yesterday tomorrow");
const SYNONYMS: Readonly<Record<string, string>> = { IFNULL: "COALESCE", NVL: "COALESCE", IFF: "IF" };
const TYPES: readonly (readonly [names: RegExp, type: string])[] = [
  [/^(?:N?VARCHAR2?|TEXT|STRING)$/, "TEXT"],
  [/^(?:(?:SMALL|BIG)?INT(?:EGER|\d*))$/, "BIGINT"],
  [/^(?:FLOAT\d*|DOUBLE|REAL)$/, "DOUBLE PRECISION"],
  [/^(?:DECIMAL|NUMERIC|NUMBER)$/, "NUMERIC"],
  [/^(?:TIMESTAMP\w*|DATETIME2?)$/, "TIMESTAMP"],
  [/^BOOL(?:EAN)?$/, "BOOLEAN"],
];

export class Formulas {
  private readonly source: SqlText;
  private readonly dialect: Dialect;
  private readonly lexer: Lexer;
  private readonly planOf: (query: Query) => PlanNode | undefined;

  constructor(source: SqlText, dialect: Dialect, planOf: (query: Query) => PlanNode | undefined) {
    this.source = source;
    this.dialect = dialect;
    this.lexer = new Lexer(source.text, dialect);
    this.planOf = planOf;
  }

  of(expression: Expression): Formula {
    const pieces = this.pieces(expression);
    const unknown = pieces.find((piece) => typeof piece === "object" && "unknown" in piece);
    if (unknown || pieces.length > MAX_PIECES) return [unknown ?? { unknown: "a very long expression" }];
    if (pieces.every((piece) => typeof piece === "string" || "column" in piece)) return pieces;
    const written = this.source.text.slice(expression.start, expression.end);
    return redact(written) !== written ? [{ unknown: "what may be a secret" }] : pieces;
  }

  sortKey(key: Expression): SortKey {
    const direction: string[] = [];
    let token = this.lexer.scan(key.end);
    // `ORDER BY (a + b) DESC`
    for (let at = key.start - 1; token.key === ")" && this.source.text[at] === "("; at--)
      token = this.lexer.scan(token.end);
    for (; DIRECTIONS.has(token.key); token = this.lexer.scan(token.end)) direction.push(token.key);
    return [this.of(key), direction];
  }

  private pieces(expression: Expression): FormulaPiece[] {
    switch (expression.kind) {
      case "column": {
        const { parts } = expression;
        if (parts.some(({ form }) => form === "placeholder")) return [{ unknown: "a placeholder" }];
        return [{ column: parts.at(-1)?.name ?? "", of: parts.at(-2)?.key }];
      }
      case "subquery": {
        const query = this.planOf(expression.query);
        if (!query) return [{ unknown: "a subquery" }];
        return expression.use === "exists" ? ["EXISTS", { query }] : [{ query }];
      }
      case "operation": {
        const { operator, operands, types } = expression;
        const [first, second] = operands;
        if (operator !== "cast") return this.around(expression, operands);
        return first && !second && types.length > 0 ? types.reduce(cast, this.pieces(first)) : [{ unknown: "a cast" }];
      }
      case "call":
        return this.call(expression);
      case "case":
        return this.around(expression, [...expression.conditions, ...expression.results]);
      case "struct":
        return this.around(
          expression,
          expression.fields.map((field) => field.expression),
        );
      case "literal":
      case "star":
        return this.tokens(expression);
      default:
        return [{ unknown: expression.kind === "variable" ? "a parameter" : "a field or an element" }];
    }
  }

  private call(call: Call): FormulaPiece[] {
    const { name, args, steering, window } = call;
    const key = name.map((part) => part.key).join(".");
    if (TRUNCATIONS.has(key)) return this.truncation(call);
    if (name.length > 1) return [{ unknown: key }];
    const pieces = this.around(call, [...args, ...steering, ...(window ? windowKeys(window) : [])]);
    if (key !== "row_number" || !window) return pieces;
    return pieces.toSpliced(-1, 0, { ties: window.orderBy.length > 0 ? "," : "ORDER BY" });
  }

  /** `date_trunc('month', a)`, `DATETRUNC(month, a)` and `DATE_TRUNC(a, MONTH)` get one spelling. */
  private truncation(call: Call): FormulaPiece[] {
    const value = call.args.findLast(({ kind }) => kind !== "literal") ?? call;
    const { text } = this.source;
    const [before, after] = [text.slice(text.indexOf("(", call.start), value.start), text.slice(value.end, call.end)];
    const period = (before + after).replace(/\W/g, "").toLowerCase();
    // BigQuery, which names the period last, starts its weeks on another day.
    if (value === call || !PERIODS.has(period) || /week/i.test(after)) return [{ unknown: "date_trunc" }];
    return ["DATE_TRUNC", "(", { text: period }, ",", "CAST", "(", ...this.pieces(value), "AS", "TIMESTAMP", ")", ")"];
  }

  /** The pieces of `parts`, and of the tokens between them. */
  private around(whole: Span, parts: readonly Expression[]): FormulaPiece[] {
    const pieces: FormulaPiece[] = [];
    let start = whole.start;
    for (const part of parts.length > 1 ? parts.toSorted((a, b) => a.start - b.start) : parts) {
      if (start < part.start) append(pieces, this.tokens({ start, end: part.start }));
      // `= ANY (SELECT …)` is `IN (SELECT …)`, which every engine has.
      const list = pieces.at(-1) === "=" ? subqueryOfAny(part) : undefined;
      if (list) pieces.splice(-1, 1, "IN");
      append(pieces, this.pieces(list ?? part));
      start = part.end;
    }
    if (start < whole.end) append(pieces, this.tokens({ start, end: whole.end }));
    return pieces;
  }

  private tokens({ start, end }: Span): FormulaPiece[] {
    const pieces: FormulaPiece[] = [];
    const { lexer } = this;
    for (let token = lexer.scan(start); token.start < end && token.kind !== "end"; token = lexer.scan(token.end)) {
      const written = lexer.text.slice(token.start, token.end);
      const last = pieces.at(-1);
      if (token.kind === "string") {
        const text = stringValue(written, this.dialect);
        // SQLite has no `DATE '2026-08-01'`, and every engine compares a date with the bare string.
        if (last === "DATE" || last === "TIMESTAMP") pieces.pop();
        pieces.push(CLOCK_WORDS.has(text.toLowerCase()) ? { unknown: "the clock" } : { text });
        continue;
      }
      // The lexer gives `<=` as two signs.
      const pair = token.kind === "symbol" ? lexer.text.slice(token.start, token.end + 1) : "";
      if (pair.length === 2 && isSafePiece(pair)) {
        pieces.push(pair);
        token = lexer.scan(token.end);
        continue;
      }
      const piece = token.kind === "number" ? written : (SYNONYMS[token.key] ?? token.key);
      pieces.push(isSafePiece(piece) ? piece : { unknown: token.key.toLowerCase() || "a parameter" });
    }
    return pieces;
  }
}

function subqueryOfAny(expression: Expression): Expression | undefined {
  if (expression.kind !== "call" || !["any", "some"].includes(expression.name[0]?.key ?? "")) return undefined;
  return expression.args.find(({ kind }) => kind === "subquery");
}

function cast(value: FormulaPiece[], { name, scale }: CastType): FormulaPiece[] {
  // SQLite would cast a date to its year.
  if (name === "DATE") return ["DATE", "(", ...value, ")"];
  const type = TYPES.find(([names]) => names.test(name))?.[1];
  if (!type) return [{ unknown: `a cast to ${name.toLowerCase()}` }];
  const size = type === "NUMERIC" && scale !== null ? ["(", "38", ",", String(scale), ")"] : [];
  return ["CAST", "(", ...value, "AS", ...type.split(" "), ...size, ")"];
}
