// Reading and checking lineage.yaml. It is loaded only where there is one, because its libraries are slow to load.

import { isMap, isScalar, LineCounter, type Node, parseDocument } from "yaml";
import { z } from "zod";
import { InputError } from "../../model/errors.ts";
import { gapKind } from "../../model/gap.ts";
import { redact } from "../../model/secrets.ts";
import { closest } from "../../model/spelling.ts";
import { findDialect } from "../../sql/dialects.ts";
import { targetPattern } from "../files/settings.ts";

const text = z.union([z.string().trim().min(1).transform(redact), z.number().transform(String)], {
  error: "must be text",
});
const list = listOf(text);
const dialect = checkedBy(findDialect);

/** One name may stand for a list of one, and an empty key for an empty list. */
function listOf(item: z.ZodType<string>): z.ZodType<string[]> {
  return z.preprocess((value) => (value === null ? [] : Array.isArray(value) ? value : [value]), z.array(item));
}

/** Text that `check` accepts. What it throws is reported with the line. */
function checkedBy(check: (value: string) => unknown): z.ZodType<string> {
  return text.superRefine((value, context) => {
    try {
      check(value);
    } catch (error) {
      context.addIssue({ code: "custom", message: (error as Error).message });
    }
  });
}

function mapOf<Value extends z.ZodType>(value: Value): z.ZodType<Record<string, z.output<Value>>> {
  return z.preprocess((given) => given ?? {}, z.record(z.string(), value, { error: "must be a map of names" }));
}

function fields<Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<z.output<z.ZodObject<Shape>>> {
  const known = Object.keys(shape);
  const error = (issue: z.core.$ZodRawIssue): string => {
    if (issue.code !== "unrecognized_keys") return `must be a map with keys such as ${known.slice(0, 3).join(", ")}`;
    const [key = ""] = issue.keys;
    const [nearest] = closest(key, known, 1);
    return `Unknown key "${key}". ${nearest ? `Did you mean "${nearest}"?` : `Use one of: ${known.join(", ")}.`}`;
  };
  return z.preprocess((given) => given ?? {}, z.strictObject(shape, { error }));
}

const notes = { description: text.optional(), tags: list.optional() };
const columnNotes = z.preprocess(
  (given) => (Array.isArray(given) ? Object.fromEntries(given.map((name) => [name, null])) : given),
  mapOf(fields(notes)),
);

const step = fields({
  name: text,
  kind: text.default("manual"),
  owner: text.optional(),
  description: text.optional(),
  reads: list.default([]),
  writes: list.default([]),
  columns: mapOf(list).default({}),
  closes: list.default([]),
}).refine(
  ({ writes, columns }) => writes.length + Object.keys(columns).length > 0,
  "needs `writes`: the dataset, sheet or dashboard that it fills",
);

const acceptance = fields({
  gap: text.optional(),
  kind: checkedBy(gapKind).optional(),
  dataset: text.optional(),
  reason: text,
}).refine(
  ({ gap, kind }) => gap !== undefined || kind !== undefined,
  "needs `gap`, an id from `lineage gaps`, or a `kind`",
);

const config = fields({
  dialect: dialect.optional(),
  dialects: mapOf(dialect).default({}),
  paths: list.default([]),
  exclude: list.default([]),
  include: list.default([]),
  schema: list.default([]),
  defaults: fields({ database: text.optional(), schema: text.optional() }).optional(),
  targets: listOf(checkedBy(targetPattern)).default([]),
  vars: mapOf(z.unknown()).default({}),
  sources: list.default([]),
  datasets: mapOf(
    fields({ kind: text.optional(), owner: text.optional(), ...notes, columns: columnNotes.default({}) }),
  ).default({}),
  steps: z
    .preprocess((given) => given ?? [], z.array(step, { error: "must be a list of steps, each starting with a dash" }))
    .default([]),
  accept: z
    .preprocess(
      (given) => given ?? [],
      z.array(acceptance, { error: "must be a list, each item starting with a dash" }),
    )
    .default([]),
});

export type DeclaredStep = z.output<typeof step>;

export interface Config extends z.output<typeof config> {
  /** Relative to the project root. */
  readonly path: string;
  /** The line of a key or list item, or of the nearest thing around it. */
  lineOf(...keys: readonly PropertyKey[]): number;
}

export function parseConfig(source: string, path: string): Config {
  const lineCounter = new LineCounter();
  // A lone carriage return ends a line in YAML, but the library would take it as part of a comment.
  const document = parseDocument(source.replace(/\r\n?/g, "\n"), { lineCounter, merge: true, prettyErrors: false });
  const [fault] = document.errors;
  if (fault)
    throw new InputError(
      `${path}:${lineCounter.linePos(fault.pos[0]).line}: ${fault.message}. Correct the YAML there.`,
    );
  const lineOf = (...keys: readonly PropertyKey[]): number => {
    const parent = document.getIn(keys.slice(0, -1), true);
    const node = isMap(parent)
      ? parent.items.find(({ key }) => isScalar(key) && String(key.value) === keys.at(-1))?.key
      : document.getIn(keys, true);
    const offset = (node as Node | undefined)?.range?.[0];
    return offset !== undefined ? lineCounter.linePos(offset).line : keys.length > 0 ? lineOf(...keys.slice(0, -1)) : 1;
  };
  let data: unknown;
  try {
    data = document.toJS();
  } catch (error) {
    throw new InputError(`${path}: ${(error as Error).message}. A value that starts with * needs quotes.`);
  }
  const parsed = config.safeParse(data);
  if (parsed.success) return { ...parsed.data, path, lineOf };
  const issue =
    parsed.error.issues.find(({ code }) => code === "unrecognized_keys") ??
    (parsed.error.issues[0] as z.core.$ZodIssue);
  const line = lineOf(...issue.path, ...(issue.code === "unrecognized_keys" ? issue.keys.slice(0, 1) : []));
  const subject =
    issue.path.map((key) => (typeof key === "number" ? `item ${key + 1}` : String(key))).join(" > ") || "the file";
  throw new InputError(
    `${path}:${line}: ${/^[A-Z]/.test(issue.message) ? issue.message : `${subject} ${issue.message}.`}`,
  );
}
