// `--where`, read as conditions on single columns, so that each can be carried upstream and stays a value.

import { InputError } from "../../model/errors.ts";
import type { Formula } from "../../model/row-plan.ts";
import { literal } from "../data/engine.ts";
import type { Comparison, DataTable } from "../data/table.ts";
import { formulaSql } from "./replay/query-writer.ts";

export interface WhereCondition {
  readonly column: string;
  /** Upstream of a step that computes the column: how to compute it from this dataset's own. */
  readonly formula?: Formula | undefined;
  readonly operator: Comparison | "in" | "not in" | "like" | "not like" | "is null" | "is not null";
  readonly values: readonly string[];
  /** As it was typed. */
  readonly text: string;
}

const QUOTED = `'(?:[^']|'')*'|"(?:[^"]|"")*"`;
const END = String.raw`(?=\s+and\s|\s*$)`;
/** With no quotes around it, a value is all up to the next AND, unless it looks like an expression. */
const VALUE = String.raw`(?:(?:date|timestamp)\s+(?='))?(${QUOTED}|(?!["'\s])(?:(?!\s(?:and|or|[-+*/])(?:\s|$))[^=<>()])+?)${END}`;
const CONDITION = new RegExp(
  String.raw`\s*("(?:[^"]|"")+"|[^=<>!()'"]+?)(?:\s*(==?|<>|!=|<=|>=|<|>)\s*${VALUE}` +
    String.raw`|\s+((?:not\s+)?like)\s+${VALUE}|\s+(is\s+(?:not\s+)?null)${END}` +
    String.raw`|\s+((?:not\s+)?in)\s*\(((?:${QUOTED}|[^()'"])+)\)${END}` +
    String.raw`|\s+between\s+${VALUE}\s+and\s+${VALUE})(?:\s+and\s+(?=\S)|\s*$)`,
  "iy",
);
const ITEM = new RegExp(String.raw`${QUOTED}|[^,\s][^,]*`, "g");

export function parseWhere(where: string): WhereCondition[] {
  const conditions: WhereCondition[] = [];
  CONDITION.lastIndex = 0;
  do {
    const [whole, name = "", sign, value, like, pattern, isNull, among, list, low, high] = CONDITION.exec(where) ?? [];
    if (whole === undefined)
      throw new InputError(
        `--where takes conditions on single columns, joined by AND, such as "month = '2026-08' AND region IN ('EU', 'UK')". It cannot read: ${where}`,
      );
    const add = (operator: string, ...values: string[]): void =>
      void conditions.push({
        column: unquoted(name),
        operator: operator.toLowerCase().replace(/\s+/g, " ") as WhereCondition["operator"],
        values: values.map(unquoted),
        text: whole.replace(/\s+and\s+$/i, "").trim(),
      });
    if (sign && /^null$/i.test(value?.trim() ?? "")) add(sign.startsWith("=") ? "is null" : "is not null");
    else if (sign) add(sign.replace("==", "=").replace("!=", "<>"), value as string);
    else if (like) add(like, pattern as string);
    else if (isNull) add(isNull);
    else if (among) add(among, ...(list?.match(ITEM) ?? [""]));
    else {
      add(">=", low as string);
      add("<=", high as string);
    }
  } while (CONDITION.lastIndex < where.length);
  return conditions;
}

function unquoted(given: string): string {
  const text = given.trim();
  const [, quote, inner] = /^(['"])(.*)\1$/s.exec(text) ?? [];
  return quote === undefined || inner === undefined ? text : inner.replaceAll(quote + quote, quote);
}

/** What a condition tests, or what a period is read from. */
export type TestedValue = Pick<WhereCondition, "column" | "formula">;

export function columnsIn({ column, formula = [{ column }] }: TestedValue): string[] {
  return formula.flatMap((piece) => (typeof piece === "object" && "column" in piece ? piece.column : []));
}

/** The table, with the subject as one of its columns. */
export async function holding(table: DataTable, { column, formula }: TestedValue): Promise<DataTable> {
  return formula ? table.computing(column, formulaSql(formula, table, await table.values())) : table;
}

export async function whereSql(whole: DataTable, conditions: readonly WhereCondition[]): Promise<string> {
  const parts = conditions.map(async (condition) => {
    const { column, operator, values } = condition;
    const table = await holding(whole, condition);
    const each = (sign: Comparison): string[] => values.map((value) => table.compare(column, sign, value));
    if (operator === "in") return `(${each("=").join(" OR ")})`;
    if (operator === "not in") return each("<>").join(" AND ");
    if (operator === "is null" || operator === "is not null") return `${table.text(column)} ${operator}`;
    // SQLite's LIKE ignores case, so all do.
    if (operator === "like" || operator === "not like")
      return `LOWER(${table.text(column)}) ${operator} LOWER(${literal(values[0] ?? "")})`;
    return each(operator).join();
  });
  return (await Promise.all(parts)).join(" AND ") || "1 = 1";
}
