// The syntax tree of queries and expressions. It keeps only what lineage needs: operators, for one, have no
// precedence, because `a + b * c` and `(a + b) * c` depend on the same columns.

import type { Delete, Insert, Merge, MultiInsert, Update } from "./statements.ts";

export interface Span {
  readonly start: number;
  readonly end: number;
}

export interface Identifier {
  /** Unquoted, and folded as the dialect folds it. */
  readonly name: string;
  /** `name` in lower case. */
  readonly key: string;
  /** `placeholder` is a name that is, or holds, a template's placeholder or a variable. */
  readonly form: "plain" | "quoted" | "placeholder";
}

export interface TableName extends Span {
  readonly parts: readonly Identifier[];
  /** Snowflake's and Spark's `IDENTIFIER(expression)`. */
  readonly computed?: Expression;
}

export type Expression =
  ColumnRef | Literal | Variable | Operation | Case | Call | Subquery | Access | Struct | Lambda | Star | Labelled;

export interface ColumnRef extends Span {
  readonly kind: "column";
  readonly parts: readonly Identifier[];
}

export interface Literal extends Span {
  readonly kind: "literal";
  readonly type: "string" | "number" | "other";
}

/** `@x`, `:x`, `$1`, `?` or a template's placeholder. */
export interface Variable extends Span {
  readonly kind: "variable";
  /** In lower case, with its sigil. */
  readonly name: string;
}

export interface Operation extends Span {
  readonly kind: "operation";
  /** `logic` is a chain of AND and OR, and `concat` one of `+` or `||`. */
  readonly operator: "logic" | "concat" | "cast" | "array" | "other";
  readonly operands: readonly Expression[];
  /**
   * The operator before each operand, and then any that follows the last: `-a * b` has `-` and `*`, `a = b` has an
   * empty one and `=`. The list is empty where the operands are not joined by operators, as in an array.
   */
  readonly signs: readonly string[];
  /** The types that a cast goes through: `a::text::numeric(10, 2)`. */
  readonly types: readonly CastType[];
}

export interface CastType {
  /** Its first word, in upper case. */
  readonly name: string;
  /** The 2 of `numeric(10, 2)`. */
  readonly scale: number | null;
  /** The names in `ROW(x int, y int)`. */
  readonly fields?: readonly Identifier[];
}

export interface Case extends Span {
  readonly kind: "case";
  readonly conditions: readonly Expression[];
  readonly results: readonly Expression[];
}

export interface Call extends Span {
  readonly kind: "call";
  readonly name: readonly Identifier[];
  /** A named argument is `labelled`. */
  readonly args: readonly Expression[];
  /** `sum(DISTINCT a)` */
  readonly distinct: boolean;
  /** FILTER, HAVING MAX and the ORDER BY inside an aggregate. */
  readonly steering: readonly Expression[];
  readonly window: Window | null;
  /** Output columns that the call spells out, as JSON_TABLE does. */
  readonly columns: readonly Identifier[];
}

export interface Window {
  /** The named window that it is, or builds on. */
  readonly base: Identifier | null;
  readonly partitionBy: readonly Expression[];
  /** ORDER BY, and the bounds of the frame. */
  readonly orderBy: readonly Expression[];
}

export interface Subquery extends Span {
  readonly kind: "subquery";
  readonly query: Query;
  /** `exists` ignores the select list; `table` is `TABLE t` as a function's argument. */
  readonly use: "value" | "exists" | "table";
}

/** `base.field`, `base:field`, `base -> 'field'` or `base[index]`. */
export interface Access extends Span {
  readonly kind: "access";
  readonly base: Expression;
  readonly steps: readonly (Identifier | { readonly index: Expression })[];
}

export interface Struct extends Span {
  readonly kind: "struct";
  readonly fields: readonly SelectItem[];
}

export interface Lambda extends Span {
  readonly kind: "lambda";
  readonly parameters: readonly Identifier[];
  readonly body: Expression;
}

export interface Star extends Span {
  readonly kind: "star";
  /** What stands before `.*` */
  readonly of: Expression | null;
  readonly except: readonly Identifier[];
  readonly replace: readonly SelectItem[];
  readonly rename: readonly (readonly [from: Identifier, to: Identifier])[];
  /** `* ILIKE '%id'` and `COLUMNS('regex')` keep the names that match. */
  readonly pattern: NamePattern | null;
  /** A function is applied to each column. */
  readonly transformed: boolean;
  /** DuckDB's COLUMNS(…): the expression around it is repeated for each column. */
  readonly repeats?: boolean;
}

export interface NamePattern {
  /** `computed` cannot be tried, so any column may match. */
  readonly syntax: "like" | "regex" | "computed";
  readonly text: string;
  readonly negated: boolean;
}

/** `name => value` or `value AS name` inside parentheses, and `@variable := value`. */
export interface Labelled extends Span {
  readonly kind: "labelled";
  readonly label: Identifier;
  readonly value: Expression;
}

export interface SelectItem {
  readonly expression: Expression;
  readonly alias: Identifier | null;
  /** `explode(m) AS (key, value)` */
  readonly aliases?: readonly Identifier[];
}

export type Query = Select | SetOperation | Values | With | Pipeline | Insert | MultiInsert | Update | Delete | Merge;

export interface Select {
  readonly kind: "select";
  items: readonly SelectItem[];
  /** `SELECT DISTINCT`, or the keys of `DISTINCT ON (a)` or `LIMIT 1 BY a`, which are in `orderBy` too. */
  distinct: boolean | readonly Expression[];
  from: FromItem[];
  /** WHERE, and its kin that see the same columns: PREWHERE, START WITH, CONNECT BY. */
  readonly where: Expression[];
  groupBy: readonly Expression[] | "all";
  /** ROLLUP, CUBE or GROUPING SETS count a row in several groups. */
  subtotals: boolean;
  /** HAVING and QUALIFY. */
  readonly having: Expression[];
  windows: Map<string, Window> | null;
  /** ORDER BY, DISTINCT ON, CLUSTER BY and the like. */
  readonly orderBy: Expression[];
  /** LIMIT, OFFSET, FETCH, TOP and USING SAMPLE. */
  readonly limits: Expression[];
  into: Into | null;
  /** BigQuery's SELECT AS STRUCT and SELECT AS VALUE; T-SQL's FOR JSON and FOR XML. */
  packing: "struct" | "value" | "document" | null;
  /** With CONNECT BY, `level` is no column. */
  hierarchical: boolean;
}

export type Into =
  | { readonly kind: "names"; readonly names: readonly TableName[]; readonly temporary: boolean }
  | { readonly kind: "file"; readonly location: string };

export interface SetOperation {
  readonly kind: "set";
  readonly first: Query;
  readonly rest: readonly SetArm[];
  readonly orderBy: Expression[];
  readonly limits: Expression[];
}

export interface SetArm {
  readonly operator: "union" | "intersect" | "except";
  /** `UNION ALL` */
  readonly all: boolean;
  readonly byName: boolean;
  readonly query: Query;
}

export interface Values {
  readonly kind: "values";
  readonly rows: readonly (readonly Expression[])[];
}

export interface With {
  readonly kind: "with";
  readonly recursive: boolean;
  readonly ctes: readonly Cte[];
  /** ClickHouse's `WITH expression AS name`. */
  readonly scalars: readonly SelectItem[];
  readonly body: Query;
}

export interface Cte {
  readonly name: Identifier;
  readonly columns: readonly Identifier[];
  readonly query: Query;
  /** Columns that SEARCH and CYCLE add. */
  readonly added: readonly Identifier[];
}

/** Pipe syntax. Each stage is a query over the `previous` one. */
export interface Pipeline {
  readonly kind: "pipeline";
  readonly input: Query;
  readonly stages: readonly Query[];
}

export interface FromItem {
  source: FromSource;
  alias: Identifier | null;
  columnAliases: readonly Identifier[];
  /** Null for the first item, and after a comma. */
  join: Join | null;
  /** Expressions that say which version of the source to read. */
  settings: readonly Expression[];
  /** `t TABLESAMPLE (10)` */
  sampled: boolean;
  /** After LATERAL or APPLY. */
  lateral: boolean;
}

export interface Join {
  /** Whose value a USING column takes. A semi or anti join shows no column of its right side. */
  readonly side: "inner" | "left" | "right" | "full" | "semi";
  readonly natural: boolean;
  /** It does not give each pair that its condition holds for: ASOF, ANY, POSITIONAL, APPLY. */
  readonly isSpecial?: boolean;
  readonly on: Expression[];
  using: readonly Identifier[];
}

export type FromSource =
  | { readonly kind: "table"; readonly name: TableName }
  | { readonly kind: "query"; readonly query: Query }
  | { readonly kind: "group"; readonly items: readonly FromItem[] }
  | { readonly kind: "file"; readonly location: string }
  | { readonly kind: "previous" }
  | TableFunction
  | Pivot
  | Unpivot
  | MatchRecognize;

export interface TableFunction {
  readonly kind: "function";
  readonly call: Call;
  /** Output columns that the SQL spells out, in the call or after it. */
  columns: readonly Identifier[];
  /** What its element is called, where that is not its alias. */
  defaultColumn?: Identifier;
  /** The column that WITH OFFSET, WITH ORDINALITY or AT adds. */
  position: Identifier | null;
}

export interface Pivot {
  readonly kind: "pivot";
  readonly input: readonly FromItem[];
  readonly aggregates: readonly SelectItem[];
  readonly keys: readonly Expression[];
  /** Null where the data decides them. */
  readonly values: readonly SelectItem[] | null;
  /** Null stands for every column that is neither a key nor aggregated. */
  readonly groupBy: readonly Expression[] | null;
}

export interface Unpivot {
  readonly kind: "unpivot";
  readonly input: readonly FromItem[];
  readonly valueColumns: readonly Identifier[];
  readonly nameColumns: readonly Identifier[];
  /** Each group holds one expression for each value column. */
  readonly groups: readonly (readonly Expression[])[];
}

export interface MatchRecognize {
  readonly kind: "match";
  readonly input: readonly FromItem[];
  readonly partitionBy: readonly Expression[];
  readonly orderBy: readonly Expression[];
  readonly measures: readonly SelectItem[];
  readonly definitions: readonly Expression[];
  /** The pattern's variables, each of which stands for the input. */
  readonly variables: readonly Identifier[];
  readonly allRows: boolean;
}

export const NONE: readonly never[] = [];

export function newSelect(items: readonly SelectItem[], from: FromItem[]): Select {
  return {
    kind: "select",
    items,
    distinct: false,
    from,
    where: [],
    groupBy: NONE,
    subtotals: false,
    having: [],
    windows: null,
    orderBy: [],
    limits: [],
    into: null,
    packing: null,
    hierarchical: false,
  };
}

export function fromItem(source: FromSource, alias: Identifier | null = null): FromItem {
  return { source, alias, columnAliases: NONE, join: null, settings: NONE, sampled: false, lateral: false };
}

export function newStar({ start, end }: Span, of: Expression | null = null): Star {
  return { kind: "star", start, end, of, except: NONE, replace: NONE, rename: NONE, pattern: null, transformed: false };
}

/** `SELECT * FROM …` */
export function selectAll(from: FromItem[], span: Span): Select {
  return newSelect([{ expression: newStar(span), alias: null }], from);
}

export function plainIdentifier(name: string): Identifier {
  return { name, key: name.toLowerCase(), form: "plain" };
}

export function operation(
  operator: Operation["operator"],
  operands: readonly Expression[],
  { start, end }: Span,
  signs: readonly string[] = NONE,
  types: readonly CastType[] = NONE,
): Operation {
  return { kind: "operation", start, end, operator, operands, signs, types };
}

/** The parts of `a = b`, or of any other lone operator between two operands. */
export function asComparison(expression: Expression): [left: Expression, sign: string, right: Expression] | null {
  if (expression.kind !== "operation" || expression.signs.length !== 2 || expression.signs[0] !== "") return null;
  const [left, right] = expression.operands;
  return left && right ? [left, expression.signs[1] as string, right] : null;
}

/** Stands for a clause that chooses rows and names no column, such as `FETCH FIRST ROW ONLY`. */
export function clauseAt({ start, end }: Span): Literal {
  return literal("other", start, end);
}

export function windowKeys({ partitionBy, orderBy }: Window): Expression[] {
  return [...partitionBy, ...orderBy];
}

export function literal(type: Literal["type"], start: number, end: number): Literal {
  return { kind: "literal", start, end, type };
}

export function subquery(query: Query, use: Subquery["use"], start: number, end: number): Subquery {
  return { kind: "subquery", start, end, query, use };
}

export function unnamed(expression: Expression): SelectItem {
  return { expression, alias: null };
}

/** `SELECT * FROM name` */
export function selectTable(name: TableName): Select {
  return selectAll([fromItem({ kind: "table", name })], name);
}

export function selectFile(location: string, span: Span): Select {
  return selectAll([fromItem({ kind: "file", location })], span);
}

export function unlabelled(argument: Expression): Expression {
  return argument.kind === "labelled" ? argument.value : argument;
}
