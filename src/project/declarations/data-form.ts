// The keys of lineage.yaml that say where data is and what is expected of it.

import * as z from "zod";
import { DATE_ORDERS, type Tolerance } from "../../model/data.ts";
import { isZoneName } from "../../text/time-zones.ts";
import { fields, list, mapOf, optionalText, text } from "./form.ts";

const HOURS_IN: Readonly<Record<string, number>> = { m: 1 / 60, h: 1, d: 24, w: 168 };
const DURATION = /^(\d+(?:\.\d+)?)\s*(m|min(?:ute)?s?|h|hrs?|hours?|d|days?|w|weeks?)$/i;
const NUMBER = /^[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?$/i;
const TOLERANCE = /^(\d+(?:\.\d+)?)\s*(%?)$/;

/** Text or a number, as what `read` makes of it. Undefined from `read` is a mistake. */
function readAs<Value>(read: (given: string) => Value | undefined, error: string): z.ZodType<Value> {
  return z.union([z.string(), z.number()], { error }).transform((given, context) => {
    const value = read(String(given).trim());
    if (value === undefined) context.addIssue({ code: "custom", message: error });
    return value as Value;
  });
}

const number = readAs((given) => (NUMBER.test(given) ? Number(given) : undefined), "must be a number, such as 1250.5");

const hours = readAs((given) => {
  const [, amount, unit] = DURATION.exec(given) ?? [];
  return unit === undefined ? undefined : Number(amount) * (HOURS_IN[unit.charAt(0).toLowerCase()] as number);
}, "must be a length of time, such as 90m, 24h or 7d");

const zone = readAs((given) => (isZoneName(given) ? given : undefined), "must be a time zone, such as Europe/Berlin");

const tolerance = readAs((given): Tolerance | undefined => {
  const [, amount, percent] = TOLERANCE.exec(given) ?? [];
  return amount === undefined ? undefined : { amount: Number(amount), isPercent: percent === "%" };
}, "must be a share, such as 10%, or an amount, such as 2.5");

const columnName = readAs((given) => (/.\.\D/.test(given) ? given : undefined), "must name a column as dataset.column");

const figure = readAs<number | string>(
  (given) => (NUMBER.test(given) ? Number(given) : /.\.\D/.test(given) ? given : undefined),
  "must be a number, such as 1250.5, or a dataset.column",
);

const bounds = fields({
  min: number.optional().describe("At least this"),
  max: number.optional().describe("At most this"),
  above: number.optional().describe("More than this"),
  below: number.optional().describe("Less than this"),
})
  .refine((given) => Object.keys(given).length > 0, "needs min, max, above or below")
  .refine(
    ({ min, max, above, below }) => (min ?? above ?? -Infinity) <= (max ?? below ?? Infinity),
    "has its lower bound over its upper one",
  );

const baseline = fields({
  average: figure.optional().describe("The usual average, or the dataset.column whose average it should have"),
  sum: figure.optional().describe("The usual sum, or the dataset.column whose sum it should have"),
  each: number.optional().describe("The value that each row should be near"),
  tolerance: tolerance.describe("How far off it may be: 10%, or an amount"),
}).refine((given) => Object.keys(given).length === 2, "needs a tolerance, and one of average, sum and each");

export const expectForm = fields({
  fresh: fields({
    column: text.describe("The column of times"),
    within: hours.describe("How old its newest value may be: 90m, 24h, 7d"),
    zone: zone.optional().describe("The zone of times that have none. By default UTC"),
    date_order: z
      .enum(DATE_ORDERS, { error: "must be dmy, mdy or ymd" })
      .optional()
      .describe("How to read dates such as 03/04/2026, where none in the column shows it"),
  })
    .optional()
    .describe("How recent the data must be"),
  rows: bounds.optional().describe("How many rows there may be"),
  not_null: list.describe("Columns that every row must fill"),
  unique: z
    .preprocess((given) => (Array.isArray(given) ? given : given === null ? [] : [given]), z.array(list))
    .meta({ type: ["array", "string", "number", "null"] })
    .default([])
    .describe("Columns that each repeat no value. A list within the list is unique together"),
  range: mapOf(bounds).describe("For each column, the bounds of its values"),
  references: mapOf(columnName).describe("For each column, the dataset.column that must have its values"),
  baseline: mapOf(baseline).describe("For each column, a figure that it must stay near"),
});

const location = fields({
  // `text` hides a URL's password, so that no message can repeat it.
  file: text
    .refine(
      (path) => !/:\/\/|^\$/.test(path),
      "must be a file. For Postgres, put the URL in an environment variable and write { env: ITS_NAME }",
    )
    .optional()
    .describe("A CSV, Parquet, JSON, SQLite or DuckDB file, from this file's folder"),
  env: readAs(
    (given) => /^\$?\{?([A-Za-z_]\w*)\}?$/.exec(given)?.[1],
    "must be the name of an environment variable, and not its value",
  )
    .optional()
    .describe("The environment variable that holds a postgres:// URL"),
  table: optionalText.describe("The table in that database. By default the dataset's name"),
  decimal: z.enum([".", ","], { error: 'must be "." or ","' }).optional().describe("The decimal mark of its numbers"),
}).refine(({ file, env }) => file === undefined || env === undefined, "takes file or env, and not both");

/** `shop.db#orders` is short for a file and a table. */
export const dataForm = z
  .preprocess((given) => {
    if (typeof given !== "string") return given;
    const [, file = given, table] = /^(.*\.(?:db|sqlite3?|duckdb|ddb))#(.+)$/is.exec(given.trim()) ?? [];
    return { file, table };
  }, location)
  .meta({ type: ["object", "string", "null"] });
