// Callers in plain JavaScript have no compiler, and a record is for good, so options are checked before one is made.

import { InputError } from "../../model/errors.ts";

const isText = (value: unknown): value is string => typeof value === "string";
const isNames = (value: unknown): boolean =>
  Array.isArray(value) && [...value].every((item) => isText(item) && item.trim() !== "");
const isObject = (value: unknown): value is object => Object.prototype.toString.call(value) === "[object Object]";

const SHAPES = {
  text: [isText, "a string"],
  switch: [(value: unknown) => typeof value === "boolean", "true or false"],
  names: [isNames, 'a list of names, such as ["a.csv"]'],
  texts: [(value: unknown) => isObject(value) && Object.values(value).every(isText), "an object of strings"],
  lists: [
    (value: unknown) => isObject(value) && Object.values(value).every(isNames),
    'an object of lists, such as { total: ["price", "quantity"] }',
  ],
} as const;

/** An option that is left out passes. */
export function requireShapes<Options extends object>(
  options: Options,
  shapes: { readonly [Name in keyof Options]?: keyof typeof SHAPES },
): void {
  if (!isObject(options)) throw new InputError("Nothing was recorded: the options must be an object.");
  for (const [name, shape] of Object.entries(shapes)) {
    const [fits, wanted] = SHAPES[shape as keyof typeof SHAPES];
    const value = options[name as keyof Options];
    if (value !== undefined && !fits(value)) throw new InputError(`Nothing was recorded: ${name} must be ${wanted}.`);
  }
}
