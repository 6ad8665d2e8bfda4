// The form of lineage.yaml, and its checking. It is loaded only where there is one, because zod is slow to load.

import * as z from "zod";
import { InputError } from "../../model/errors.ts";
import { GAP_KINDS, gapKind } from "../../model/gap.ts";
import { DIALECT_NAMES, findDialect } from "../../sql/dialects.ts";
import { encodingNamed } from "../../text/read-file.ts";
import { redact } from "../../text/secrets/redact.ts";
import { targetPattern } from "../settings.ts";
import { dataForm, expectForm } from "./data-form.ts";
import { checkedBy, fields, itemsOf, list, listOf, mapOf, optionalText, text, withOneOf } from "./form.ts";
import type { StepRows } from "./rows.ts";
import { type Located, parseLocated } from "./yaml.ts";

const dialect = checkedBy(findDialect);
const owner = optionalText.describe("The team or person to ask");
const description = optionalText.describe("Free text");
const notes = { description, tags: list.describe("Labels, such as pii") };

const dataset = fields({
  kind: optionalText.describe("Declares a dataset that no SQL names: spreadsheet, file, dashboard or any other word"),
  owner,
  ...notes,
  columns: z
    .preprocess(
      (given) => (Array.isArray(given) ? Object.fromEntries(given.map((name) => [name, null])) : given),
      mapOf(fields(notes)),
    )
    .meta({ type: ["object", "array", "null"], items: { type: ["string", "number"] } })
    .default({})
    .describe("Notes for each column, or a list of columns"),
  data: dataForm.optional().describe("Where its data is: a file, or a map with file or env, and table"),
  key: list.describe("The columns that together name one row"),
  expect: expectForm.optional().describe("Rules for `lineage check --data`"),
});

const step = fields({
  name: text.describe("What people call the step"),
  kind: optionalText.describe("Any word, such as spreadsheet. The default is manual"),
  owner,
  description,
  reads: list.describe("The tables, files or declared datasets that it reads. With none, it is an origin"),
  writes: list.describe("The tables, files or declared datasets that it fills. With none, the trail ends at the step"),
  columns: mapOf(list).describe("For each output column, the columns that it comes from, or [] if it is typed in"),
  guesses: mapOf(list).describe("As `columns`, for sources that nobody has confirmed. They stay uncertain in answers"),
  closes: list.describe("Ids of the gaps that it accounts for, from `lineage gaps`"),
})
  .refine(
    ({ reads, writes, columns }) => reads.length + writes.length + Object.keys(columns).length > 0,
    "needs `reads` or `writes`: the datasets, sheets or dashboards that it uses or fills",
  )
  .meta(withOneOf("reads", "writes", "columns"));

const acceptance = fields({
  gap: optionalText.describe("A gap's id, from `lineage gaps`"),
  kind: checkedBy(gapKind)
    .meta({ enum: Object.keys(GAP_KINDS) })
    .optional()
    .describe("Every gap of this kind"),
  dataset: optionalText.describe("Only the gaps at datasets that match this name or pattern"),
  reason: text.describe("Why it can stay"),
})
  .refine(
    ({ gap, kind }) => gap !== undefined || kind !== undefined,
    "needs `gap`, an id from `lineage gaps`, or a `kind`",
  )
  .meta(withOneOf("gap", "kind"));

const topLevel = {
  dialect: dialect.optional().describe(`The SQL dialect of the files: ${DIALECT_NAMES.join(", ")}`),
  dialects: mapOf(dialect).describe("A dialect for each path pattern"),
  encoding: checkedBy(encodingNamed)
    .optional()
    .describe("The encoding of the files that are not UTF-8, such as windows-1252"),
  paths: list.describe("What `lineage scan` reads when given no path"),
  exclude: list.describe("Path patterns to leave out"),
  include: list.describe("More files of declarations: YAML, CSV, TSV, xlsx or JSON. Globs are allowed"),
  schema: list.describe("Files that list tables' columns, as for --schema"),
  defaults: fields({
    database: optionalText.describe("For names with no database"),
    schema: optionalText.describe("For names with no schema"),
  })
    .optional()
    .describe("What completes partial names"),
  scopes: list.describe(
    "Folders whose SQL runs in a database of its own, so that a table of one name in two is two tables",
  ),
  targets: listOf(checkedBy(targetPattern)).describe(
    "Path patterns that name the table a bare SELECT fills, such as sql/{schema}/{table}.sql",
  ),
  vars: mapOf(z.unknown()).describe("Values for Jinja and other placeholders"),
  data: dataForm.optional().describe("The database that holds the tables, unless `datasets` says otherwise"),
  sources: list.describe("The tables and files where data truly begins. * matches anything"),
  datasets: mapOf(dataset).describe("Kinds, owners, descriptions and tags, by name or pattern"),
  steps: itemsOf(step).describe("What happens outside SQL"),
  accept: itemsOf(acceptance).describe("Gaps that do not fail `lineage check`. They still show in answers"),
  $schema: optionalText.describe("Where an editor finds this schema"),
};

export const CONFIG_KEYS: readonly string[] = Object.keys(topLevel);
export const configForm = fields(topLevel);

export type DeclaredStep = z.output<typeof step>;

export interface Config extends z.output<typeof configForm>, StepRows, Pick<Located, "lineOf"> {
  /** Relative to the project root. */
  readonly path: string;
}

export function parseConfig(source: string, path: string): Config {
  return checkedConfig(parseLocated(source, path, "YAML"), path);
}

/** A file that holds only rows. `lineOf("rows", index)` gives a row's line. */
export function rowsConfig(rows: StepRows, path: string): Config {
  const lineOf = (_?: PropertyKey, index?: PropertyKey): number => rows.rows[Number(index)]?.place.line ?? 1;
  return { ...checkedConfig({ data: {}, lineOf }, path), ...rows };
}

export function checkedConfig({ data, lineOf }: Located, path: string): Config {
  const parsed = configForm.safeParse(data);
  if (parsed.success) return { ...parsed.data, rows: [], strayRows: [], path, lineOf };
  const issue =
    parsed.error.issues.find(({ code }) => code === "unrecognized_keys") ??
    (parsed.error.issues[0] as z.core.$ZodIssue);
  const line = lineOf(...issue.path, ...(issue.code === "unrecognized_keys" ? issue.keys.slice(0, 1) : []));
  const subject =
    issue.path.map((key) => (typeof key === "number" ? `item ${key + 1}` : String(key))).join(" > ") || "the file";
  const message = /^[A-Z]/.test(issue.message) ? issue.message : `${subject} ${issue.message}.`;
  throw new InputError(`${path}:${line}: ${redact(message)}`);
}
