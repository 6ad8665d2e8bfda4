// Some dialects take `"x"` for a name or for a string. A shape keeps such a word only where the grammar shows a name.

import { wordSet } from "../../../model/collections.ts";
import type { ColumnRef, Expression, FromSource, Identifier, Query, SelectItem, TableName } from "../../../sql/ast.ts";
import { type Dialect, findDialect } from "../../../sql/dialects.ts";
import { parseScript } from "../../../sql/grammar/script.ts";
import { Lexer } from "../../../sql/lexer.ts";
import { unquote } from "../../../sql/literals.ts";
import { SqlText } from "../../../sql/sql-text.ts";
import type { Statement } from "../../../sql/statements.ts";
import { SOME_STRING, shapeOf, type ValueFinder } from "./shape.ts";

/** Stands for a word that the grammar passes over, as in `DEFAULT "x"`, where a string might not parse. */
const SOME_NAME = '"?"';
const BEFORE_TABLE = wordSet("FROM JOIN INTO UPDATE TABLE REFERENCES");

/**
 * Where a lone word stands. Columns usually stand in a `subject`: `SELECT "x"`, `WHERE "x" = 1`, `sum("x")`. Values
 * usually stand in an `operand`: `SET a = "x"`, `a IN ("x")`, `THEN "x"`. Only a value can stand in a `row` of VALUES.
 */
type OperandPlace = "subject" | "operand" | "row";

export interface Masked {
  readonly text: string;
  /** A word that was taken out could have been a column. */
  readonly mayHideColumns: boolean;
}

/** This parses the shape, so it is asked once for each shape and not for each entry. */
export function withoutQuotedValues(shape: string, dialect: Dialect): Masked {
  if (!dialect.doubleQuotedValues || !shape.includes('"')) return { text: shape, mayHideColumns: false };
  const finder = new QuotedValues(dialect);
  return { text: shapeOf(shape, dialect, finder), mayHideColumns: finder.mayHideColumns };
}

/** For a statement of a store from before these words were taken out. */
export function maskedAgain(sql: string, dialect: string): { sql: string; mayHideColumns: true | undefined } {
  const { text, mayHideColumns } = withoutQuotedValues(sql, findDialect(dialect));
  return { sql: text, mayHideColumns: mayHideColumns || undefined };
}

class QuotedValues implements ValueFinder {
  mayHideColumns = false;
  private readonly dialect: Dialect;

  constructor(dialect: Dialect) {
    this.dialect = dialect;
  }

  replacementsIn(text: string): Map<number, string> {
    const replacements = new Map<number, string>();
    const lexer = new Lexer(text, this.dialect);
    for (const statement of parseScript(new SqlText(text), this.dialect)) {
      const words = new QuotedWords(statement);
      const values = words.possibleValues();
      this.mayHideColumns ||= [...values.values()].some((position) => position !== "row");
      let [beforePrevious, previous] = ["", ""];
      for (let token = lexer.scan(statement.start); token.start < statement.end; token = lexer.scan(token.end)) {
        const { start, end } = token;
        if (values.has(start)) replacements.set(start, SOME_STRING);
        else if (text[start] === '"' && !words.names.has(unquote(text.slice(start, end)).toLowerCase())) {
          // A statement that does not parse still shows its tables.
          const isTable = BEFORE_TABLE.has(previous) && beforePrevious !== "DISTINCT";
          if (!isTable && previous !== "." && text[end] !== ".") replacements.set(start, SOME_NAME);
        }
        [beforePrevious, previous] = [previous, token.key];
      }
    }
    return replacements;
  }
}

/** How one statement uses its words. */
class QuotedWords {
  /** Every word that the grammar took as a name of any kind, in lower case. */
  readonly names = new Set<string>();
  /** The words that are a column or an alias beyond doubt: `t."x"`, `SET "x" =`, `AS "x"`. */
  private readonly columns = new Set<string>();
  private readonly lone = new Map<ColumnRef, OperandPlace>();
  private readonly source: SqlText;
  private hasBareName = false;
  private hasTable = false;

  constructor({ node, source }: Statement) {
    this.source = source;
    this.visit(node, "subject");
  }

  /** By offset. There are none where a tool has quoted every name, and no word stands where values usually do. */
  possibleValues(): Map<number, OperandPlace> {
    const unproven = [...this.lone].filter(
      ([{ parts }, position]) => position === "row" || !this.columns.has(parts[0]?.key ?? ""),
    );
    const quotesOnlyNames =
      this.hasTable && !this.hasBareName && unproven.every(([, position]) => position === "subject");
    if (quotesOnlyNames) for (const [{ parts }] of unproven) this.visit(parts, "subject");
    return new Map(quotesOnlyNames ? [] : unproven.map(([{ start }, position]) => [start, position]));
  }

  /** Walks every field, so that a new kind of node cannot hide a word. */
  private visit(value: unknown, position: OperandPlace): void {
    if (typeof value !== "object" || value === null) return;
    if ("node" in value) {
      // SQL inside a string is shaped by itself.
      if ((value as Statement).source === this.source) this.visit(value.node, "subject");
      return;
    }
    if ("name" in value && typeof value.name === "string") this.names.add(value.name.toLowerCase());
    if ("form" in value) this.columns.add((value as Identifier).key);
    else if ("kind" in value) this.visitNode(value as Expression | Query | FromSource, position);
    else if ("parts" in value) this.addTable(value as TableName);
    else if ("targets" in value) this.visitFields(value, "operand");
    else this.visitFields(value instanceof Map ? [...value] : value, position);
  }

  private visitFields(holder: object, position: OperandPlace): void {
    for (const field of Object.values(holder)) this.visit(field, position);
  }

  private visitNode(node: Expression | Query | FromSource, position: OperandPlace): void {
    const later = position === "row" ? "row" : "operand";
    const visitList = (list: readonly Expression[]): void =>
      list.forEach((item, at) => void this.visit(item, at === 0 ? position : later));
    switch (node.kind) {
      case "column":
        this.addColumn(node, position);
        break;
      case "operation":
        if (node.operator === "logic") this.visit(node.operands, position);
        else visitList(node.operands);
        break;
      case "call":
        visitList(node.args);
        this.visitFields({ ...node, args: null }, position);
        break;
      case "select":
        // A constant in a select list usually has an alias, or no table beside it.
        for (const item of node.items)
          this.visit(item, node.from.length === 0 || isAliasedWord(item) ? "operand" : "subject");
        this.visitFields({ ...node, items: null }, "subject");
        break;
      case "values":
        this.visit(node.rows, "row");
        break;
      case "pivot":
        // PIVOT's values become the names of columns.
        for (const { expression } of node.values ?? [])
          if (expression.kind === "column") this.visit(expression.parts, position);
        this.visitFields(node, position);
        break;
      case "query":
      case "update":
      case "delete":
        this.visitFields(node, "subject");
        break;
      default:
        this.visitFields(node, later);
    }
  }

  private addColumn(ref: ColumnRef, position: OperandPlace): void {
    this.hasBareName ||= ref.parts.at(-1)?.form === "plain";
    if (ref.parts.length > 1 || this.source.text[ref.start] !== '"') this.visit(ref.parts, position);
    else this.lone.set(ref, position);
  }

  private addTable({ parts, end }: TableName): void {
    for (const { key } of parts) this.names.add(key);
    this.hasTable = true;
    this.hasBareName ||= this.source.text[end - 1] !== '"';
  }
}

function isAliasedWord({ expression, alias }: SelectItem): boolean {
  return alias !== null && expression.kind === "column";
}
