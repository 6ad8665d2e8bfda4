// The shorthands that the form of lineage.yaml is made of. Each states the JSON types that it takes, for the schema
// that editors use.

import * as z from "zod";
import { closest } from "../../model/spelling.ts";
import { redact } from "../../text/secrets/redact.ts";

export const text = z.union([z.string().trim().min(1).transform(redact), z.number().transform(String)], {
  error: "must be text",
});
export const optionalText = z
  .preprocess((given) => given ?? undefined, text.optional())
  .meta({ anyOf: undefined, type: ["string", "number", "null"], minLength: 1 })
  .optional();
export const list = listOf(text);

/** One name may stand for a list of one, and an empty key for an empty list. */
export function listOf(item: z.ZodType<string>): z.ZodDefault<z.ZodType<string[]>> {
  return z
    .preprocess((given) => (given === null ? [] : Array.isArray(given) ? given : [given]), z.array(item))
    .meta({ type: ["array", "string", "number", "null"], minLength: 1 })
    .default([]);
}

/** Text that `check` accepts. What it throws is reported with the line. */
export function checkedBy(check: (value: string) => unknown): z.ZodType<string> {
  return text.superRefine((value, context) => {
    try {
      check(value);
    } catch (error) {
      context.addIssue({ code: "custom", message: (error as Error).message });
    }
  });
}

export function itemsOf<Item extends z.ZodType>(item: Item): z.ZodDefault<z.ZodType<z.output<Item>[]>> {
  return z
    .preprocess((given) => given ?? [], z.array(item, { error: "must be a list, each item starting with a dash" }))
    .meta({ type: ["array", "null"] })
    .default([]);
}

export function mapOf<Value extends z.ZodType>(value: Value): z.ZodDefault<z.ZodType<Record<string, z.output<Value>>>> {
  return z
    .preprocess((given) => given ?? {}, z.record(z.string(), value, { error: "must be a map of names" }))
    .meta({ type: ["object", "null"] })
    .default({});
}

export function fields<Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<z.output<z.ZodObject<Shape>>> {
  const known = Object.keys(shape);
  const error = (issue: z.core.$ZodRawIssue): string => {
    if (issue.code !== "unrecognized_keys") return `must be a map with keys such as ${known.slice(0, 3).join(", ")}`;
    const [key = ""] = issue.keys;
    const [nearest] = closest(key, known, 1);
    return `Unknown key "${key}". ${nearest ? `Did you mean "${nearest}"?` : `Use one of: ${known.join(", ")}.`}`;
  };
  return z.preprocess((given) => given ?? {}, z.strictObject(shape, { error })).meta({ type: ["object", "null"] });
}

export function withOneOf(...keys: string[]): z.GlobalMeta {
  return { type: "object", anyOf: keys.map((key) => ({ required: [key] })) };
}
