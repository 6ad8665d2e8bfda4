// The values of string expressions, as far as constants decide them. This is how dynamic SQL is read.

import { unique } from "../../model/collections.ts";
import { asComparison, type Call, type Case, type Expression } from "../../sql/ast.ts";
import { stringValue } from "../../sql/literals.ts";
import type { Scope } from "../names/scope.ts";

export interface Texts {
  /** One for each way through the branches before it. */
  readonly values: readonly string[];
  /** False where some part is unknown. The values then hold the known parts, for the names in them. */
  readonly exact: boolean;
}

export const UNKNOWN_TEXT: Texts = { values: [" "], exact: false };

const MAX_VARIANTS = 8;
const MAX_TEXT = 1_000_000;
const DOTTED_NAME = /[\p{L}_#][\p{L}\p{N}_$#-]*(?:\.[\p{L}\p{N}_$#*-]+)*/gu;

export function exactText(text: string): Texts {
  return { values: [text], exact: true };
}

export function eitherText(a: Texts, b: Texts): Texts {
  return a === b ? a : bounded(unique([...a.values, ...b.values]), a.exact && b.exact);
}

function bounded(values: readonly string[], exact: boolean): Texts {
  if (values.length <= MAX_VARIANTS && values.every((value) => value.length <= MAX_TEXT)) return { values, exact };
  return { values: [unique(values.flatMap(mentionedNames)).join(" ")], exact: false };
}

function joined(parts: readonly Texts[]): Texts {
  return parts.reduce(
    (all, part) =>
      bounded(
        all.values.flatMap((head) => part.values.map((tail) => head + tail)),
        all.exact && part.exact,
      ),
    exactText(""),
  );
}

export function constantTexts(expression: Expression, scope: Scope): Texts {
  const { source, session } = scope.recorder;
  const of = (inner: Expression): Texts => constantTexts(inner, scope);
  switch (expression.kind) {
    case "literal": {
      const written = source.text.slice(expression.start, expression.end);
      if (expression.type === "other") return UNKNOWN_TEXT;
      return exactText(expression.type === "string" ? stringValue(written, session.options.dialect) : written);
    }
    case "variable":
      return (
        session.variables.texts(expression.name) ?? session.variables.texts(expression.name.slice(1)) ?? UNKNOWN_TEXT
      );
    case "column":
      return (
        (expression.parts.length === 1 ? session.variables.texts(expression.parts[0]?.key ?? "") : undefined) ??
        UNKNOWN_TEXT
      );
    case "operation": {
      const parts = expression.operands.map(of);
      const isSum = parts.length > 1 && parts.every(({ values }) => values.every((value) => /^[\d.-]+$/.test(value)));
      return (expression.operator === "concat" && !isSum) || expression.operator === "cast"
        ? joined(parts)
        : inexact(parts);
    }
    case "case":
      return possibleResults(expression, scope).map(of).reduce(eitherText);
    case "call":
      return callTexts(expression, expression.args.map(of));
    default:
      return UNKNOWN_TEXT;
  }
}

/** The results of a CASE, less those that constant conditions rule out. */
function possibleResults({ conditions, results }: Case, scope: Scope): readonly Expression[] {
  const possible: Expression[] = [];
  for (const [at, result] of results.entries()) {
    const holds = conditions.length <= results.length && conditions[at] ? constantTruth(conditions[at], scope) : null;
    if (holds !== false) possible.push(result);
    if (holds) break;
  }
  return possible.length > 0 ? possible : results;
}

/** `a = b` or `a <> b` between constants. Null for anything else. */
function constantTruth(condition: Expression, scope: Scope): boolean | null {
  const comparison = asComparison(condition);
  if (!comparison) return null;
  const [left, operator, right] = comparison;
  const [a, b] = [left, right].map((side) => onlyText(constantTexts(side, scope)));
  // Whether case counts depends on the collation.
  if (a === undefined || b === undefined || (a !== b && a.trim().toLowerCase() === b.trim().toLowerCase())) return null;
  return operator === "=" ? a === b : operator === "<>" || operator === "!=" ? a !== b : null;
}

export function onlyText(texts: Texts | undefined): string | undefined {
  return texts?.exact && texts.values.length === 1 ? texts.values[0] : undefined;
}

function inexact(parts: readonly Texts[]): Texts {
  return bounded([` ${parts.flatMap(({ values }) => values).join(" ")} `], false);
}

function callTexts({ name }: Call, args: readonly Texts[]): Texts {
  const [first = UNKNOWN_TEXT, ...others] = args;
  const [text, second, third] = args.map(onlyText);
  switch (name.at(-1)?.key) {
    case "concat":
      return joined(args);
    case "coalesce":
    case "isnull":
    case "ifnull":
    case "nvl":
      return first.exact ? first : inexact(args);
    case "quotename":
      return joined([exactText("["), first, exactText("]")]);
    case "quote_ident":
      return joined([exactText('"'), first, exactText('"')]);
    case "char":
    case "nchar":
    case "chr":
      return /^\d{1,4}$/.test(text ?? "") ? exactText(String.fromCharCode(Number(text))) : UNKNOWN_TEXT;
    case "replace":
      if (second === undefined || third === undefined || third.length * (text?.length ?? 0) > MAX_TEXT * 10)
        return inexact(args);
      return bounded(
        first.values.map((value) => value.replaceAll(second, () => third)),
        first.exact,
      );
    case "format":
      return text === undefined || /%(?![sIdtL])/.test(text) ? inexact(args) : formatted(text, others);
    default:
      return inexact(args);
  }
}

/** Postgres's and BigQuery's FORMAT. %L makes a literal, so its value cannot change what the SQL reads. */
function formatted(pattern: string, args: readonly Texts[]): Texts {
  const pieces = pattern.split(/(%[sIdtL])/);
  return joined(
    pieces.map((piece, at) =>
      at % 2 === 0 ? exactText(piece) : piece === "%L" ? exactText("''") : (args[at >> 1] ?? UNKNOWN_TEXT),
    ),
  );
}

/** Every dotted name in a text, in lower case and without quotes. */
export function mentionedNames(text: string): string[] {
  return unique(
    text
      .toLowerCase()
      .replace(/["`[\]]/g, "")
      .match(DOTTED_NAME) ?? [],
  );
}
