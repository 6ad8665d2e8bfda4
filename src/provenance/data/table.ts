// One table or file of data, and the few questions that are put to it. The engine does the counting.

import { createHash, hash } from "node:crypto";
import { type DataLocation, locationName } from "../../model/data.ts";
import { spelling } from "../../model/dataset.ts";
import { InputError } from "../../model/errors.ts";
import { closest } from "../../model/spelling.ts";
import { allRows, type Cell, type DataRelation, type Engine, identifier, literal } from "./engine.ts";
import { isIsoTime, isPlainNumber, MIDNIGHT, numberPattern, POINTED_THOUSANDS, paddedTime } from "./values.ts";

export interface DataRow {
  /** From 1, in the order of the file or of the table's storage. A header does not count. */
  readonly row: number;
  readonly values: Readonly<Record<string, Cell>>;
}

export type Comparison = "=" | "<>" | "<" | "<=" | ">" | ">=";

const AMOUNT = "^[^0-9A-Za-z]{0,4}[0-9][0-9., ]*[^0-9A-Za-z]{0,4}$";
const ROW = identifier("lineage row");
/** A double holds whole numbers of up to 15 digits. */
const LONG_NUMBER = /^[+-]?\d{16}/;
const TIME = "^[0-9]{4}-[0-9]{2}-[0-9]{2}([ T][0-9]{2}:[0-9]{2}(:[0-9]{2}([.]0+)?(Z|[+]00(:00)?)?)?)?$";

export class DataTable {
  readonly location: DataLocation;
  readonly columns: readonly string[];
  readonly engine: Engine;
  readonly relation: DataRelation;
  private readonly from: string;
  private readonly unclear: readonly string[];
  /** SQL for what is read as a column, and is not one. */
  private formula: string | undefined;
  private typed: Promise<string[]> | undefined;

  constructor(engine: Engine, relation: DataRelation, columns: readonly string[], location: DataLocation) {
    this.engine = engine;
    this.relation = relation;
    this.from = relation.sql;
    this.unclear = (location.decimal === undefined && relation.unclear) || [];
    this.columns = columns;
    this.location = location;
  }

  get name(): string {
    return locationName(this.location);
  }

  /** The same rows, with one column, `name`, whose value is `sql`. */
  computing(name: string, sql: string): DataTable {
    const table = new DataTable(this.engine, this.relation, [name], this.location);
    table.formula = `(${sql})`;
    return table;
  }

  /** The column as the data spells it. */
  column(name: string): string {
    const found = spelling(this.columns, name);
    if (found !== undefined) return found;
    const [nearest] = closest(name, this.columns, 1);
    throw new InputError(
      `${this.name} has no column ${name}. ${nearest ? `Did you mean ${nearest}?` : `It has: ${this.columns.join(", ")}.`}`,
    );
  }

  /** SQL for a column's text without the spaces around it, and NULL where it is blank. */
  text(column: string): string {
    return `NULLIF(TRIM(${this.cell(column)}), '')`;
  }

  /** SQL for a column's number, and NULL where it is none. */
  number(column: string): string {
    const [name, text, { decimal }] = [this.stored(column), this.text(column), this.location];
    const unclear = this.unclear.includes(this.column(column))
      ? `WHEN ${this.engine.matches(text, POINTED_THOUSANDS)} THEN NULL`
      : "";
    const stored = this.engine.isNumber ? `WHEN ${this.engine.isNumber(name)} THEN ${name}` : "";
    const written = `WHEN ${this.engine.matches(text, numberPattern(decimal))} THEN ${this.withPoint(text)}`;
    return `CAST(CASE ${stored} ${unclear} ${written} END AS DOUBLE PRECISION)`;
  }

  /** SQL for a column's value as a key: 7.0 is 7 and a date is its midnight, but 1.10 is not 1.1, nor 1E5 100000. */
  key(column: string): string {
    const [text, { decimal }] = [this.text(column), this.location];
    const isNumber = this.engine.matches(text, numberPattern(decimal));
    return this.asKey(decimal ? `CASE WHEN ${isNumber} THEN ${this.withPoint(text)} ELSE ${text} END` : text);
  }

  /** SQL for the rows of one key. A column that gives every value the same decimals has 32.6 as 32.60. */
  async hasKey(column: string, value: string): Promise<string> {
    const [key, text] = [this.key(column), this.text(column)];
    const asWritten = `(${text} = ${literal(value)} OR ${key} = ${this.asKey(`CAST(${literal(value)} AS TEXT)`)})`;
    const [, decimals] = /^-?\d+\.(\d*[1-9]\d*)$/.exec(value) ?? [];
    if (decimals === undefined) return asWritten;
    const places = `LENGTH(${text}) - LENGTH(RTRIM(${text}, '0123456789'))`;
    const [fewest, most] = await this.figures([`min(${places})`, `max(${places})`]);
    if (fewest !== most || Number(most) <= decimals.length) return asWritten;
    return `${key} = ${literal(value + "0".repeat(Number(most) - decimals.length))}`;
  }

  /** SQL for whether a value is there, and is not of the sort that `like` is: a number, or an ISO date. */
  isUnlike(column: string, like: string): string {
    if (isIsoTime(like)) return `${this.text(column)} NOT LIKE '____-__-__%'`;
    return isPlainNumber(like) ? `(${this.text(column)} IS NOT NULL AND ${this.number(column)} IS NULL)` : "1 = 0";
  }

  /** SQL that compares as numbers, as times or as text, by what `value` is. */
  compare(column: string, operator: Comparison, value: string): string {
    const text = this.text(column);
    if (operator === "<>") return `(${text} IS NOT NULL AND NOT COALESCE(${this.compare(column, "=", value)}, 1 = 0))`;
    if (isIsoTime(value)) return `${toTheSecond(text)} ${operator} ${literal(paddedTime(value))}`;
    if (!isPlainNumber(value) || (operator === "=" && LONG_NUMBER.test(value)))
      return `${text} ${operator} ${literal(value)}`;
    const numeric = `${this.number(column)} ${operator} ${Number(value)}`;
    return operator === "=" ? `(${numeric} AND NOT ${this.engine.matches(text, "^0[0-9]")})` : numeric;
  }

  /** SQL for each column as a query would use it. In a CSV file, a column that holds only numbers gives numbers. */
  values(): Promise<string[]> {
    const { columns, relation } = this;
    const words = columns.map((column) => `count(CASE WHEN ${this.isUnlike(column, "0")} THEN 1 END)`);
    this.typed ??= (relation.isText ? this.figures(words) : Promise.resolve([])).then((counts) =>
      columns.map((column, at) => (counts[at] === "0" ? this.number(column) : identifier(column))),
    );
    return this.typed;
  }

  /** One row of aggregates. */
  async figures(aggregates: readonly string[], where = "1 = 1"): Promise<Cell[]> {
    return [...((await this.all(`SELECT ${aggregates} FROM ${this.from} WHERE ${where}`))[0] ?? [])];
  }

  async count(where?: string): Promise<number> {
    return Number((await this.figures(["count(*)"], where))[0]);
  }

  /**
   * The rows, the sum, the sum of what is positive, how many rows have a value and a number, the least, the most, and
   * how many numbers have a fraction of a cent.
   */
  async sums(column: string, where: string): Promise<readonly Cell[]> {
    const values = `SELECT ${this.number(column)} AS n, ${this.text(column)} AS t FROM ${this.from} WHERE ${where}`;
    const sql = `SELECT count(*), sum(n), sum(CASE WHEN n > 0 THEN n END), count(t), count(n), min(n), max(n),
      count(CASE WHEN abs(n * 100 - round(n * 100)) > 1e-6 THEN 1 END) FROM (${values}) AS numbers`;
    return (await this.all(sql))[0] ?? [];
  }

  /** For each value that the SQL `text` has: that value, its rows, and the sum of `column`. */
  sumsBy(text: string, column: string | null, where: string): Promise<(readonly Cell[])[]> {
    const sum = column === null ? "NULL" : `sum(${this.number(column)})`;
    return this.all(`SELECT ${text}, count(*), ${sum} FROM ${this.from} WHERE ${where} GROUP BY 1`);
  }

  /** The end of a sentence about `count` values that are not numbers, with the first of them. */
  async nonNumbers(column: string, count: number, where = this.isUnlike(column, "0")): Promise<string> {
    const [first] = await this.rows(where, 1);
    const value = first?.values[this.column(column)] ?? "";
    const advice = /^\s*[-+]?[\d.,]+\s*$/.test(value)
      ? ' State the decimal mark in lineage.yaml: data: { decimal: "," } or ".".'
      : new RegExp(AMOUNT).test(value.trim())
        ? " Save them as digits alone."
        : "";
    const what = count === 1 ? "1 value that is not a plain number" : `${count} values that are not plain numbers`;
    return `${what}, such as "${value}" in row ${first?.row}.${advice}`;
  }

  /** SQL for whether a value is digits with at most a sign or a currency around them. */
  looksLikeNumber(column: string): string {
    return this.engine.matches(this.text(column), AMOUNT);
  }

  hasOnlyDigitsAndMarks(column: string): string {
    return this.engine.matches(this.text(column), "^[-+]?[0-9][0-9.,]*$");
  }

  /** For each number of times that a combination of values occurs, how many combinations do. */
  async repeats(columns: readonly string[], where = "1 = 1"): Promise<Map<number, number>> {
    const groups = `SELECT count(*) AS times FROM ${this.from} WHERE ${where} GROUP BY ${this.keys(columns)}`;
    const rows = await this.all(`SELECT times, count(*) FROM (${groups}) AS combinations GROUP BY times`);
    return new Map(rows.map(([times, count]) => [Number(times), Number(count)]));
  }

  /** SQL for whether another row has the same values. As in SQL, a missing value equals nothing. */
  isRepeated(columns: readonly string[]): string {
    const keys = this.keys(columns);
    return `(${keys}) IN (SELECT ${keys} FROM ${this.from} GROUP BY ${keys} HAVING count(*) > 1)`;
  }

  /** Visits each value that `text` has, with the number of its rows. It is SQL from `text` or `key`. */
  async eachValue(text: string, visit: (value: string, rows: number) => void, where = "1 = 1"): Promise<void> {
    const sql = `SELECT ${text}, count(*) FROM ${this.from} WHERE ${text} IS NOT NULL AND ${where} GROUP BY 1`;
    await this.each(sql, ([value, rows]) => visit(value as string, Number(rows)));
  }

  async rows(where: string, limit: number, order = ROW): Promise<DataRow[]> {
    const numbered = `SELECT row_number() OVER () AS ${ROW}, * FROM ${this.from}`;
    const cells = this.columns.map((column) => this.cell(column));
    const sql = `SELECT ${ROW}, ${cells} FROM (${numbered}) AS numbered WHERE ${where} ORDER BY ${order} LIMIT ${limit}`;
    return (await this.all(sql)).map(([row, ...values]) => ({
      row: Number(row),
      values: Object.fromEntries(this.columns.map((column, at) => [column, values[at] ?? null])),
    }));
  }

  /** A table has no bytes or order of its own, so its rows' digests are added up. */
  async checksum(): Promise<{ sha256: string; rows: number }> {
    let [sum, rows] = [0n, 0];
    await this.each(`SELECT ${this.columns.map((column) => this.cell(column))} FROM ${this.from}`, (cells) => {
      sum += BigInt(`0x${hash("sha256", JSON.stringify(cells))}`);
      rows++;
    });
    return {
      sha256: createHash("sha256")
        .update(`${JSON.stringify(this.columns)} ${sum}`)
        .digest("hex"),
      rows,
    };
  }

  private stored(column: string): string {
    return this.formula ?? identifier(this.column(column));
  }

  private cell(column: string): string {
    return this.engine.cell(this.stored(column));
  }

  private keys(columns: readonly string[]): string {
    return columns.map((column) => this.key(column)).join(", ");
  }

  /** LIKE comes first because it is quicker. */
  private asKey(text: string): string {
    const isWhole = `${text} LIKE '%.0%' AND ${this.engine.matches(text, "^-?[0-9]+[.]0+$")}`;
    const isTime = `${text} LIKE '____-__-__%' AND ${this.engine.matches(text, TIME)}`;
    return `CASE WHEN ${isWhole} THEN RTRIM(RTRIM(${text}, '0'), '.') WHEN ${isTime} THEN ${toTheSecond(text)} ELSE ${text} END`;
  }

  /** SQL for a number's text with no marks for thousands, and a point for decimals. */
  private withPoint(text: string): string {
    const { decimal } = this.location;
    if (decimal === undefined) return text;
    return decimal === "," ? `REPLACE(REPLACE(${text}, '.', ''), ',', '.')` : `REPLACE(${text}, ',', '')`;
  }

  private all(sql: string): Promise<(readonly Cell[])[]> {
    return reading(this.name, () => allRows(this.engine, sql));
  }

  private each(sql: string, visit: (cells: readonly Cell[]) => void): Promise<void> {
    return reading(this.name, async () => {
      for await (const batch of this.engine.query(sql)) for (const cells of batch) visit(cells);
    });
  }
}

function toTheSecond(time: string): string {
  return `SUBSTR(REPLACE(${time}, 'T', ' ') || SUBSTR('${MIDNIGHT}', LENGTH(${time}) + 1), 1, ${MIDNIGHT.length})`;
}

/** What an engine throws is about the data or the connection, and so is for the user. */
export async function reading<Result>(name: string, read: () => Promise<Result>): Promise<Result> {
  try {
    return await read();
  } catch (error) {
    if (error instanceof InputError) throw error;
    const { message, code } = error as NodeJS.ErrnoException;
    // DuckDB's further lines quote the data, and advise on options that users cannot set.
    throw new InputError(`Cannot read ${name}: ${(message || String(code)).replace(/\.?(?:\n.*)?$/s, "")}.`);
  }
}
